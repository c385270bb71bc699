//! Search over items and pending drafts: one implementation for the screen, the command line and the agent.

mod corpus;
mod highlight;
mod index;
mod phrases;
mod query;
mod rank;
mod related;
mod schema;
mod sieve;
mod spellings;
mod words;

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    time::SystemTime,
};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::Serialize;

use self::{
    corpus::Corpus,
    index::{Commit, Lock},
};
pub use self::{
    highlight::{Excerpt, Highlighter, sections},
    query::{Clause, Query, labels},
    schema::Findable,
};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{FieldsExt, Kind},
    store::{Store, Upkeep},
};

/// A tail this small is quicker to cover in memory than to commit.
const SMALL_TAIL: usize = 24;
const SMALL_TAIL_BYTES: usize = 200_000;

thread_local! {
    static EXPECTING_PANIC: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub id: Id,
    pub kind: Kind,
    pub title: String,
    pub tags: Vec<String>,
    pub source_url: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source_type: String,
    pub score: f32,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// A pending draft.
    pub unreviewed: bool,
    pub project: String,
    pub created_at: Timestamp,
}

impl Hit {
    /// Its source type, or else its kind.
    pub fn nature(&self) -> &str {
        if self.source_type.is_empty() {
            self.kind.name
        } else {
            &self.source_type
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// How many there are without the limit.
    pub total: usize,
    pub highlighter: Highlighter,
    /// Says which filter value nothing has.
    pub note: Option<String>,
    pub likely_duplicate: Option<(Id, String)>,
}

/// Keeps the index open between searches. It holds no lock while idle.
#[derive(Default)]
pub struct Engine {
    /// The corpus, with the last change and the commit that it was made from.
    open: Option<(Corpus, i64, Option<SystemTime>)>,
}

impl Engine {
    /// Sees every save before it. `here` is the session and project that win close calls.
    pub fn search(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
    ) -> Result<Results> {
        self.run(store, query, here, limit, false)
    }

    /// What bears on a piece of prose, by score alone.
    pub fn about(
        &mut self,
        store: &Store,
        prose: &str,
        here: &Origin,
        limit: usize,
    ) -> Result<Results> {
        self.run(store, &Query::about(prose), here, limit, true)
    }

    fn run(
        &mut self,
        store: &Store,
        query: &Query,
        here: &Origin,
        limit: usize,
        lenient: bool,
    ) -> Result<Results> {
        let mut attempt = |trust_disk: bool| {
            let ranking = unpanicked(|| {
                rank::rank(self.corpus(store, trust_disk)?, query, here, limit, lenient)
            });
            ranking.inspect_err(|_| self.open = None)
        };
        let ranking = attempt(true).or_else(|_| {
            let discarded = Lock::try_take(store)
                .is_some_and(|lock| unpanicked(|| lock.discard_if_damaged()).is_ok());
            attempt(discarded).or_else(|_| attempt(false))
        })?;
        let mut hits = Vec::with_capacity(ranking.top.len());
        store.read(|| {
            for (id, score) in &ranking.top {
                hits.extend(
                    Findable::load(store, *id)?
                        .map(|found| hit(found, *score, &ranking.highlighter)),
                );
            }
            Ok(())
        })?;
        let note = ranking
            .unknown_labels
            .first()
            .map(|label| format!("nothing has {label}"));
        Ok(Results {
            hits,
            total: ranking.total,
            highlighter: ranking.highlighter,
            note,
            likely_duplicate: None,
        })
    }

    fn corpus(&mut self, store: &Store, trust_disk: bool) -> Result<&Corpus> {
        let last = store.last_change()?;
        let current = self
            .open
            .take()
            .filter(|(_, change, at)| *change == last && *at == index::committed_at(store));
        let open = current.map_or_else(|| Self::open_corpus(store, last, trust_disk), Ok)?;
        Ok(&self.open.insert(open).0)
    }

    fn open_corpus(
        store: &Store,
        last: i64,
        trust_disk: bool,
    ) -> Result<(Corpus, i64, Option<SystemTime>)> {
        let look = || -> Result<_> {
            let at = index::committed_at(store);
            let commit = trust_disk.then(|| Commit::open(store).ok()).flatten();
            let tail = store.changed_since(commit.as_ref().map_or(0, |commit| commit.change))?;
            Ok((at, commit, tail))
        };
        let (mut at, mut commit, mut tail) = look()?;
        let is_small = tail.len() <= SMALL_TAIL && store.body_bytes(&tail)? <= SMALL_TAIL_BYTES;
        let is_missing = commit.is_none() && !tail.is_empty();
        if trust_disk
            && (is_missing || !is_small)
            && let Some(lock) = Lock::try_take(store)
        {
            // On a full disk the tail stays in memory, and search still works.
            let _ = lock.catch_up();
            (at, commit, tail) = look()?;
        }
        commit
            .iter()
            .for_each(|commit| merge_in_background(store, commit));
        let readers = commit.map(|commit| commit.readers).unwrap_or_default();
        Ok((Corpus::new(store, readers, &tail)?, last, at))
    }
}

fn hit(found: Findable, score: f32, highlighter: &Highlighter) -> Hit {
    let fields = &found.fields;
    // A bookmark or a tree of todos may have little body, so their other text stands in.
    let others: Vec<&str> = [fields.text("summary")]
        .into_iter()
        .chain(fields.children().map(FieldsExt::title))
        .collect();
    let mut excerpt = highlighter.excerpt(found.body());
    if excerpt.offset.is_none() {
        let other = highlighter.excerpt(&others.join("\n"));
        if other.offset.is_some() || excerpt.snippet.is_empty() {
            excerpt = Excerpt {
                offset: None,
                ..other
            };
        }
    }
    Hit {
        id: found.id,
        kind: found.kind,
        title: fields.title().to_owned(),
        tags: fields.list("tags").into_iter().map(str::to_owned).collect(),
        source_url: found.kind.url_of(fields).map(str::to_owned),
        source_type: fields.text("sourceType").to_owned(),
        score,
        excerpt,
        unreviewed: found.unreviewed,
        project: found.origin.project,
        created_at: found.created_at,
    }
}

/// Brings the index up to date after many writes, and leaves any merge to a process of its own.
pub fn catch_up(store: &Store) -> Result<()> {
    let Some(lock) = Lock::try_take(store) else {
        return Ok(());
    };
    unpanicked(|| lock.catch_up())?;
    drop(lock);
    merge_in_background(store, &Commit::open(store)?);
    Ok(())
}

/// No keystroke or one-shot search waits for a merge.
fn merge_in_background(store: &Store, commit: &Commit) {
    if commit.wants_merge() && Lock::try_take(store).is_some() {
        store.want_upkeep(Upkeep::MergeIndex);
    }
}

/// Brings the index up to date and merges it if it needs that. It does nothing while another process is at it.
pub fn tidy(store: &Store) -> Result<()> {
    let Some(lock) = Lock::try_take(store) else {
        return Ok(());
    };
    unpanicked(|| {
        lock.catch_up()?;
        if Commit::open(store)?.wants_merge() {
            lock.merge()
        } else {
            Ok(())
        }
    })
}

/// Removes the index and builds it again, so that it holds no word of what has gone.
pub fn rebuild(store: &Store) -> Result<()> {
    let lock = Lock::wait_for(store)?;
    lock.wipe()?;
    lock.catch_up()?;
    lock.merge()
}

/// Reads the whole index and mends it.
pub fn verify(store: &Store) -> Result<()> {
    let lock = Lock::wait_for(store)?;
    unpanicked(|| lock.discard_if_damaged())?;
    lock.catch_up()
}

/// True while this thread reads an index whose damage may show as a panic, which is then handled.
pub fn panic_is_expected() -> bool {
    EXPECTING_PANIC.get()
}

fn unpanicked<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = EXPECTING_PANIC.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    EXPECTING_PANIC.set(outer);
    result.unwrap_or_else(|_| {
        Err(anyhow!(
            "the search index is damaged; run drafts-tui reindex"
        ))
    })
}
