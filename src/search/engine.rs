//! Runs searches, on an index that mends itself.
//!
//! The index holds nothing that the store does not, so it is never worth an error. Each commit names the last change that
//! it holds. What was saved since, the tail, is committed if it is long and indexed in memory otherwise. If reading the
//! index fails, it is checked, thrown away and built again. If that fails too, the whole store is searched as one tail.

use std::time::SystemTime;

use anyhow::Result;

use super::{
    Findable, Hit, Note, Query, Results,
    corpus::Corpus,
    filter::Filter,
    index::{
        self, Commit, Lock,
        upkeep::{catch_panic, request_merge},
    },
    interpret::{Interpretation, interpret},
    meaning::{Meaning, VectorCache},
    query::SHORT_QUERY,
    rank::{self, Mode, Ranking},
};
use crate::{
    base::{id::Id, origin::Origin},
    kind::Kind,
    store::Store,
};

/// A tail this small is quicker to cover in memory than to commit.
const SMALL_TAIL: usize = 24;
const SMALL_TAIL_BYTES: usize = 200_000;

/// Keeps the index open between searches. It holds no lock while idle.
#[derive(Default)]
pub struct Engine {
    cached: Option<CachedCorpus>,
    pub(super) vectors: VectorCache,
}

/// A corpus, which is good until the store or the index is written to.
struct CachedCorpus {
    corpus: Corpus,
    last_change: i64,
    committed_at: Option<SystemTime>,
}

#[derive(Clone, Copy, PartialEq)]
enum DiskIndex {
    Use,
    Ignore,
}

/// The index on disk at one moment, and what it lacks.
struct IndexState {
    commit: Option<Commit>,
    committed_at: Option<SystemTime>,
    tail: Vec<Id>,
}

impl Engine {
    /// Sees every save before it. `here` is the session and project that win close calls. It fails with a
    /// [`WrongFilter`](super::WrongFilter) that was plainly meant as a filter.
    pub fn search(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
    ) -> Result<Results> {
        let meaning = Meaning::of(store, &self.vectors)?;
        if let Some(meaning) = &meaning
            && query.clauses.len() > SHORT_QUERY
        {
            meaning.prepare();
        }
        self.interpret_and_run(store, query, here, limit, meaning.as_ref())
    }

    /// What a [`search`](Self::search) can say without the model, for a screen to show meanwhile.
    pub fn search_by_words(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
    ) -> Result<Results> {
        let mut results = self.interpret_and_run(store, query, here, limit, None)?;
        results.can_be_refined =
            results.can_be_refined && Meaning::of(store, &self.vectors)?.is_some();
        Ok(results)
    }

    fn interpret_and_run(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
        meaning: Option<&Meaning>,
    ) -> Result<Results> {
        if query.is_plain() {
            return self.run(store, query, here, limit, Mode::Typed, meaning);
        }
        let (query, mut note) = match self.with_corpus(store, |corpus| interpret(corpus, query))? {
            Interpretation::Understood(query, note) => (query, *note),
            Interpretation::Refused(wrong) => return Err(wrong.into()),
        };
        let mut results = self.run(store, &query, here, limit, Mode::Typed, meaning)?;
        if let Some(ranked) = results.note {
            note.unknown_label = ranked.unknown_label;
            note.meaning_problem = ranked.meaning_problem;
        }
        results.note = (note != Note::default()).then_some(note);
        Ok(results)
    }

    /// The items of these kinds that bear on a piece of prose, by score alone. Another project's are left out, unless
    /// their kind spans projects.
    pub fn about(
        &mut self,
        store: &Store,
        prose: &str,
        kinds: &[Kind],
        here: &Origin,
        limit: usize,
    ) -> Result<Results> {
        let mut query = Query::about(prose);
        query.filters = vec![
            Filter::only_items(),
            Filter::of_kinds(kinds),
            Filter::shared_with(&here.project),
        ];
        let meaning = Meaning::of(store, &self.vectors)?;
        self.run(store, &query, here, limit, Mode::Prose, meaning.as_ref())
    }

    fn run(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
        mode: Mode,
        meaning: Option<&Meaning>,
    ) -> Result<Results> {
        let ranking = self.with_corpus(store, |corpus| {
            rank::rank(corpus, query, here, limit, mode, meaning)
        })?;
        let hits = load_hits(store, &ranking)?;
        let note = Note {
            unknown_label: ranking.unknown_label,
            meaning_problem: ranking.meaning_problem,
            ..Note::default()
        };
        Ok(Results {
            hits,
            total: ranking.total,
            highlighter: ranking.highlighter,
            note: (note != Note::default()).then_some(note),
            can_be_refined: ranking.wants_meaning && meaning.is_none(),
            likely_duplicate: None,
        })
    }

    /// Reads the corpus, and mends the index if that fails.
    pub(super) fn with_corpus<T>(
        &mut self,
        store: &Store,
        read: impl Fn(&Corpus) -> Result<T>,
    ) -> Result<T> {
        let mut attempt = |disk: DiskIndex| {
            let answer = catch_panic(|| read(self.corpus(store, disk)?));
            if answer.is_err() {
                self.cached = None;
            }
            answer
        };
        if let Ok(answer) = attempt(DiskIndex::Use) {
            return Ok(answer);
        }
        if discard_damaged_index(store)
            && let Ok(answer) = attempt(DiskIndex::Use)
        {
            return Ok(answer);
        }
        attempt(DiskIndex::Ignore)
    }

    fn corpus(&mut self, store: &Store, disk: DiskIndex) -> Result<&Corpus> {
        let last_change = store.last_change()?;
        let current = self.cached.take().filter(|cached| {
            cached.last_change == last_change && cached.committed_at == index::committed_at(store)
        });
        let cached = match current {
            Some(cached) => cached,
            None => CachedCorpus::open(store, last_change, disk)?,
        };
        Ok(&self.cached.insert(cached).corpus)
    }
}

pub(super) fn load_hits(store: &Store, ranking: &Ranking) -> Result<Vec<Hit>> {
    store.read(|| {
        let mut hits = Vec::with_capacity(ranking.top.len());
        for scored in &ranking.top {
            if let Some(found) = Findable::load(store, scored.id)? {
                hits.push(Hit::new(
                    found,
                    scored.score,
                    &scored.found,
                    &ranking.highlighter,
                ));
            }
        }
        Ok(hits)
    })
}

/// Says whether the index is now whole or gone. It cannot tell while another process is writing.
fn discard_damaged_index(store: &Store) -> bool {
    match Lock::try_take(store) {
        Some(lock) => catch_panic(|| lock.discard_if_damaged()).is_ok(),
        None => false,
    }
}

impl CachedCorpus {
    fn open(store: &Store, last_change: i64, disk: DiskIndex) -> Result<Self> {
        let mut state = IndexState::read(store, disk)?;
        if disk == DiskIndex::Use
            && state.is_worth_committing(store)?
            && let Some(lock) = Lock::try_take(store)
        {
            // On a full disk the tail stays in memory, and search still works.
            let _ = lock.catch_up();
            state = IndexState::read(store, disk)?;
        }
        let mut readers = Vec::new();
        if let Some(commit) = state.commit {
            request_merge(store, &commit);
            readers = commit.readers;
        }
        Ok(Self {
            corpus: Corpus::new(store, readers, &state.tail)?,
            last_change,
            committed_at: state.committed_at,
        })
    }
}

impl IndexState {
    fn read(store: &Store, disk: DiskIndex) -> Result<Self> {
        let committed_at = index::committed_at(store);
        let commit = match disk {
            DiskIndex::Use => Commit::open(store).ok(),
            DiskIndex::Ignore => None,
        };
        let last_indexed = commit.as_ref().map_or(0, |commit| commit.last_change);
        Ok(Self {
            commit,
            committed_at,
            tail: store.changed_since(last_indexed)?,
        })
    }

    fn is_worth_committing(&self, store: &Store) -> Result<bool> {
        if self.commit.is_none() {
            return Ok(!self.tail.is_empty());
        }
        Ok(self.tail.len() > SMALL_TAIL || store.body_bytes(&self.tail)? > SMALL_TAIL_BYTES)
    }
}
