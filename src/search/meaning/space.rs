//! Finds the texts whose passages lie nearest to a vector.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::{
    Familiarity, Installed, Problem, Vector,
    baseline::Baseline,
    model::QueryModel,
    passages::{self, Place},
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
    pub store: &'a Store,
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
    pub place: Place,
    /// Its number among the text's passages.
    passage: usize,
}

pub struct Neighbour {
    pub document: usize,
    pub nearness: Nearness,
}

/// What a draft or an item is about.
pub struct Gist {
    pub vector: Vector,
    /// False if only some of its passages went into the vector.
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
            if error.downcast_ref() == Some(&Problem::VectorsDamaged) {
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
    /// `None` if the model cannot read it.
    fn embed(&self, text: &str) -> Result<Option<Vector>, Problem> {
        if !self.model.can_read(text)? {
            return Ok(None);
        }
        self.model.embed(text).map(Some)
    }

    pub fn embed_query(&self, query: &str) -> Result<Option<Vector>, Problem> {
        self.embed(text::head(query, QUERY_BYTES))
    }

    pub fn familiarities(&self, words: &[&str]) -> Result<Vec<Familiarity>, Problem> {
        self.model.familiarities(words)
    }

    /// What a text gains in similarity just by having many passages to be near with.
    pub fn luck_of_length(&self, id: Id) -> f32 {
        let passages = self
            .vectors
            .entry(id)
            .map_or(1, |entry| entry.passage_count);
        self.baseline.luck_of(passages)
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

    /// False too for a text that the model could read nothing of.
    pub fn is_embedded(&self, id: Id) -> bool {
        let entry = self.vectors.entry(id);
        entry.is_some_and(|entry| self.vectors.passages(&entry).any(|it| !it.is_blank()))
    }

    /// `None` if the text is not embedded.
    pub fn nearness(&self, id: Id, target: &Vector) -> Option<Nearness> {
        let entry = self.vectors.entry(id)?;
        let mut nearest: Option<Nearness> = None;
        // Those of the body come first.
        let mut in_body = 0;
        for (passage, stored) in self.vectors.passages(&entry).enumerate() {
            let place = if stored.range.is_empty() {
                Place::OtherFields(passage - in_body)
            } else {
                in_body += 1;
                Place::Body(stored.range.clone())
            };
            let similarity = target.similarity_to(stored.bytes, stored.scale);
            if !stored.is_blank()
                && nearest
                    .as_ref()
                    .is_none_or(|it| similarity >= it.similarity)
            {
                nearest = Some(Nearness {
                    similarity,
                    place,
                    passage,
                });
            }
        }
        nearest
    }

    pub fn vector_of_passage(&self, id: Id, nearness: &Nearness) -> Option<Vector> {
        let entry = self.vectors.entry(id)?;
        let stored = self.vectors.passages(&entry).nth(nearness.passage)?;
        Some(vector_of(&stored))
    }

    /// The mean of a text's passages. `None` if it is not embedded, or the model could not read its opening.
    pub fn stored_gist(&self, id: Id) -> Option<Gist> {
        let entry = self.vectors.entry(id)?;
        let passages: Vec<StoredPassage> = self.vectors.passages(&entry).collect();
        if passages.first()?.is_blank() {
            return None;
        }
        let vectors: Vec<Vector> = passages.iter().map(vector_of).collect();
        Some(Gist {
            vector: Vector::blend(vectors.iter().map(|vector| (vector, 1.0))),
            is_of_whole_text: !passages.iter().any(StoredPassage::is_blank),
        })
    }

    /// `None` if the model cannot read its opening. Only a text that the worker has not come to yet needs the model.
    pub fn gist(&self, found: &Findable) -> Result<Option<Gist>, Problem> {
        if self.vectors.entry(found.id).is_some() {
            return Ok(self.stored_gist(found.id));
        }
        let passages = passages::of(found);
        let opening = passages.first().map_or("", |passage| &passage.text);
        Ok(self.embed(opening)?.map(|vector| Gist {
            vector,
            is_of_whole_text: passages.len() == 1,
        }))
    }
}

fn vector_of(stored: &StoredPassage) -> Vector {
    let values = stored
        .bytes
        .iter()
        .map(|byte| f32::from(byte.cast_signed()));
    Vector::new(&values.collect::<Vec<_>>())
}
