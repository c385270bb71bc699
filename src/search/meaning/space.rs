//! Finds the texts whose passages lie nearest to a vector.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;

use super::{
    Installed, Problem, Vector,
    baseline::Baseline,
    model::QueryModel,
    passages,
    vectors::{self, Entry, StoredPassage, Vectors},
};
use crate::{
    base::{id::Id, text},
    search::{Findable, corpus::Corpus},
    store::Store,
};

/// The signs pick this many times as many texts as are wanted, for the bytes to put in order.
const OVERSAMPLING: usize = 4;
/// A pasted page is known by its start, which bounds the cost of embedding it.
const QUERY_BYTES: usize = 1000;

/// Keeps the vectors mapped between searches.
#[derive(Clone, Default)]
pub struct VectorCache(Arc<Mutex<Option<CachedVectors>>>);

struct CachedVectors {
    installed: Installed,
    last_change: i64,
    vectors: Arc<Vectors>,
}

/// Meaning is on. Nothing is read or loaded until it is asked for.
pub struct Meaning<'a> {
    store: &'a Store,
    installed: Installed,
    cache: VectorCache,
}

/// The embedded texts, and the model that embedded them.
pub struct Space<'a> {
    pub store: &'a Store,
    pub baseline: Baseline,
    model: Arc<QueryModel>,
    vectors: Arc<Vectors>,
}

/// A text's passage that is nearest to some vector.
#[derive(Clone, Debug)]
pub struct Nearness {
    pub similarity: f32,
    /// Its place in the body.
    pub range: Range<usize>,
    /// Its place among the text's passages.
    passage: usize,
}

pub struct Neighbour {
    pub document: usize,
    pub nearness: Nearness,
}

/// What a draft or an item is about.
pub struct Gist {
    pub vector: Vector,
    /// False if only its first passage went into the vector.
    pub is_of_whole_text: bool,
}

struct Candidate {
    differing_signs: u32,
    document: u32,
}

impl<'a> Meaning<'a> {
    /// `None` while meaning is off.
    pub fn of(store: &'a Store, cache: &VectorCache) -> Result<Option<Self>> {
        Ok(Installed::load(store)?.map(|installed| Self {
            store,
            installed,
            cache: cache.clone(),
        }))
    }

    /// Has the model loaded on another thread, for a query that is sure to need it.
    pub fn prepare(&self) {
        QueryModel::shared(&self.installed).start_loading();
    }

    /// `None` while nothing is embedded. It may fail with a [`Problem`].
    pub fn space(&self) -> Result<Option<Space<'a>>> {
        let vectors = self.vectors().inspect_err(|error| {
            if error.is::<Problem>() {
                vectors::report_damage(self.store);
            }
        })?;
        let vectors = vectors.filter(|vectors| vectors.entries().next().is_some());
        Ok(vectors.map(|vectors| Space {
            store: self.store,
            baseline: self.installed.baseline,
            model: QueryModel::shared(&self.installed),
            vectors,
        }))
    }

    fn vectors(&self) -> Result<Option<Arc<Vectors>>> {
        let last_change = self.store.last_change()?;
        let mut cache = self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.take_if(|cached| {
            cached.last_change != last_change
                || cached.installed != self.installed
                || !cached.vectors.is_up_to_date()
        });
        if cache.is_none() {
            let opened = Vectors::open_current(self.store, &self.installed)?;
            *cache = opened.map(|vectors| CachedVectors {
                installed: self.installed.clone(),
                last_change,
                vectors: Arc::new(vectors),
            });
        }
        Ok(cache.as_ref().map(|cached| Arc::clone(&cached.vectors)))
    }
}

impl Space<'_> {
    pub fn embed_query(&self, query: &str) -> Result<Vector, Problem> {
        self.model.embed(text::head(query, QUERY_BYTES))
    }

    /// How many of these words mean nothing to the model.
    pub fn count_unknown(&self, words: &[&str]) -> Result<usize, Problem> {
        self.model.count_unknown(words)
    }

    /// The similarity that a text must have to a query to be a hit by meaning alone.
    pub fn beyond_chance(&self) -> f32 {
        self.baseline
            .beyond_chance(self.vectors.manifest.passages as usize)
    }

    /// The admitted documents that are nearest, in order.
    pub fn nearest(
        &self,
        corpus: &Corpus,
        target: &Vector,
        is_admitted: impl Fn(usize) -> bool,
        count: usize,
    ) -> Result<Vec<Neighbour>, Problem> {
        let mut candidates = Vec::with_capacity(corpus.alive_count);
        // The newest were embedded first, so this reads the signs mostly in order.
        for document in (0..corpus.alive.len()).rev() {
            if is_admitted(document)
                && let Some(entry) = self.vectors.entry(corpus.id(document))
                && let Some(differing_signs) = self.fewest_differing_signs(&entry, target)
            {
                candidates.push(Candidate {
                    differing_signs,
                    document: document as u32,
                });
            }
        }
        let wanted = count * OVERSAMPLING;
        if candidates.len() > wanted {
            candidates
                .select_nth_unstable_by_key(wanted, |one| (one.differing_signs, one.document));
            candidates.truncate(wanted);
        }

        let mut neighbours = Vec::with_capacity(candidates.len());
        for candidate in candidates {
            let document = candidate.document as usize;
            if let Some(nearness) = self.nearness(corpus.id(document), target) {
                neighbours.push(Neighbour { document, nearness });
            }
        }
        neighbours.sort_by(|a, b| b.nearness.similarity.total_cmp(&a.nearness.similarity));
        neighbours.truncate(count);
        for neighbour in &neighbours {
            self.ensure_intact(corpus.id(neighbour.document))?;
        }
        Ok(neighbours)
    }

    fn fewest_differing_signs(&self, entry: &Entry, target: &Vector) -> Option<u32> {
        let passages = self.vectors.signs(entry);
        passages.map(|signs| target.differing_signs(signs)).min()
    }

    fn ensure_intact(&self, id: Id) -> Result<(), Problem> {
        if self
            .vectors
            .entry(id)
            .is_some_and(|entry| !self.vectors.is_intact(&entry))
        {
            vectors::report_damage(self.store);
            return Err(Problem::VectorsDamaged);
        }
        Ok(())
    }

    pub fn is_embedded(&self, id: Id) -> bool {
        self.vectors.entry(id).is_some()
    }

    /// `None` if the text is not embedded.
    pub fn nearness(&self, id: Id, target: &Vector) -> Option<Nearness> {
        let entry = self.vectors.entry(id)?;
        let passages = self.vectors.passages(&entry).enumerate();
        let all = passages.map(|(passage, stored)| Nearness {
            similarity: target.similarity_to(stored.bytes, stored.scale),
            range: stored.range,
            passage,
        });
        all.max_by(|a, b| a.similarity.total_cmp(&b.similarity))
    }

    pub fn vector_of_passage(&self, id: Id, nearness: &Nearness) -> Option<Vector> {
        let entry = self.vectors.entry(id)?;
        let stored = self.vectors.passages(&entry).nth(nearness.passage)?;
        Some(vector_of(&stored))
    }

    /// The mean of a text's passages. `None` if it is not embedded.
    pub fn vector_of_text(&self, id: Id) -> Option<Vector> {
        let entry = self.vectors.entry(id)?;
        let passages = self.vectors.passages(&entry);
        let vectors: Vec<Vector> = passages.map(|stored| vector_of(&stored)).collect();
        Some(Vector::blend(vectors.iter().map(|vector| (vector, 1.0))))
    }

    /// Only a text that the worker has not come to yet needs the model.
    pub fn gist(&self, found: &Findable) -> Result<Gist, Problem> {
        if let Some(vector) = self.vector_of_text(found.id) {
            return Ok(Gist {
                vector,
                is_of_whole_text: true,
            });
        }
        let passages = passages::of(found);
        let opening = passages.first().map_or("", |passage| &passage.text);
        Ok(Gist {
            vector: self.model.embed(opening)?,
            is_of_whole_text: passages.len() == 1,
        })
    }
}

fn vector_of(stored: &StoredPassage) -> Vector {
    let values = stored
        .bytes
        .iter()
        .map(|byte| f32::from(byte.cast_signed()));
    Vector::new(&values.collect::<Vec<_>>())
}
