//! The order in which drafts are reviewed. The screen and `review --plain` both walk a [`Queue`].

use std::collections::HashSet;

use anyhow::Result;
use fuzzy_matcher::{FuzzyMatcher, skim::SkimMatcherV2};

use super::{Decided, Undo, Verdict, Workspace};
use crate::{
    base::id::Id,
    search::{self, Clause, Query},
    store::{Draft, DraftSummary, ReviewSession},
};

/// One sitting's pass over the pending drafts.
#[derive(Debug, Default)]
pub struct Queue {
    /// Those with a draft that is waited for come first, then this project's, then the oldest first.
    sessions: Vec<ReviewSession>,
    /// Skipped in this sitting, and so not offered again in it.
    passed: HashSet<Id>,
}

/// A draft's place in the queue before its verdict, from which the next one is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub id: Id,
    session: i64,
    was_skipped: bool,
}

/// Where the review goes after a verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advance {
    pub next: Option<Id>,
    /// What is left of the session, if the verdict was its last.
    pub session_ended: Option<Remaining>,
}

/// How many drafts are still pending.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Remaining {
    pub skipped: usize,
    pub unseen: usize,
    /// Where one session is counted, those of the others.
    pub elsewhere: usize,
}

impl Position {
    pub fn of(draft: &Draft) -> Self {
        Self {
            id: draft.id,
            session: draft.session_id,
            was_skipped: draft.state.skipped,
        }
    }
}

impl Workspace {
    /// The sessions with pending drafts in the order of review, or only the one named.
    pub fn sessions(&self, only: Option<i64>) -> Result<Vec<ReviewSession>> {
        let mut sessions = self.store.open_sessions()?;
        if let Some(only) = only {
            sessions.retain(|session| session.id == only);
        }
        let waited_for = self.store.attendance()?.waited_for;
        for draft in sessions.iter_mut().flat_map(|session| &mut session.drafts) {
            draft.is_waited_for =
                draft.is_pending() && !draft.is_sent_back && waited_for.contains(&draft.id);
        }
        sessions.sort_by_cached_key(|session| {
            let is_waited_for = session.drafts.iter().any(|draft| draft.is_waited_for);
            (!is_waited_for, session.origin.project != self.here.project)
        });
        Ok(sessions)
    }

    fn resume_setting(&self) -> String {
        format!("resume.{}", blake3::hash(self.here.project.as_bytes()))
    }

    /// The draft that was on screen when the person last quit in this project.
    pub fn stopped_at(&self) -> Result<Option<Id>> {
        let setting = self.store.setting(&self.resume_setting())?;
        Ok(setting.and_then(|id| id.parse().ok()))
    }

    pub fn stop_at(&self, id: Option<Id>) -> Result<()> {
        if id == self.stopped_at()? {
            return Ok(());
        }
        let value = id.map(|id| id.0.to_string()).unwrap_or_default();
        self.store.set_setting(&self.resume_setting(), &value)
    }
}

impl Queue {
    pub fn new(sessions: Vec<ReviewSession>) -> Self {
        Self {
            sessions,
            passed: HashSet::new(),
        }
    }

    pub fn sessions(&self) -> &[ReviewSession] {
        &self.sessions
    }

    pub fn set_sessions(&mut self, sessions: Vec<ReviewSession>) {
        self.sessions = sessions;
    }

    pub fn pending(&self) -> impl Iterator<Item = (&ReviewSession, &DraftSummary)> {
        self.sessions.iter().flat_map(|session| {
            let pending = session.drafts.iter().filter(|draft| draft.is_pending());
            pending.map(move |draft| (session, draft))
        })
    }

    pub fn waited_for(&self) -> impl Iterator<Item = &DraftSummary> {
        let pending = self.pending().map(|(_, draft)| draft);
        pending.filter(|draft| draft.is_waited_for)
    }

    /// The draft, if it is pending.
    pub fn find(&self, id: Id) -> Option<&DraftSummary> {
        self.pending()
            .map(|(_, draft)| draft)
            .find(|draft| draft.id == id)
    }

    /// Where a pending draft stands.
    pub fn position(&self, id: Id) -> Option<Position> {
        let (session, draft) = self.pending().find(|(_, draft)| draft.id == id)?;
        Some(Position {
            id,
            session: session.id,
            was_skipped: draft.state.skipped,
        })
    }

    /// Whether the person skipped it in this sitting.
    pub fn is_passed(&self, id: Id) -> bool {
        self.passed.contains(&id)
    }

    /// A draft that was skipped is offered again, since somebody has started to wait for it.
    pub fn offer_again(&mut self, id: Id) {
        self.passed.remove(&id);
    }

    pub fn note_verdict(&mut self, decided: &Decided) {
        if decided.verdict() == Some(Verdict::Skip) {
            self.passed.insert(decided.draft.id);
        }
    }

    /// Offers again what an undo has brought back, and gives the first such draft.
    pub fn note_undo(&mut self, undo: &Undo) -> Option<Id> {
        for id in &undo.ids {
            self.passed.remove(id);
        }
        let pending: HashSet<Id> = self.pending().map(|(_, draft)| draft.id).collect();
        undo.ids.iter().copied().find(|id| pending.contains(id))
    }

    /// Where to start: at a draft that is waited for. Otherwise where the person stopped, unless that was in another
    /// project and this one has pending drafts.
    pub fn start(&self, stopped_at: Option<Id>, project: &str) -> Option<Id> {
        let first = self.first_open()?;
        if self.waited_for().next().is_some() {
            return Some(first);
        }
        let is_here = |id: Id| {
            let mut pending = self.pending();
            pending.any(|(session, draft)| draft.id == id && session.origin.project == project)
        };
        match stopped_at {
            Some(id) if self.find(id).is_some() && (is_here(id) || !is_here(first)) => Some(id),
            _ => Some(first),
        }
    }

    /// The first draft that is waited for, else the first that has not been seen, else the first that was skipped in an earlier sitting.
    pub fn first_open(&self) -> Option<Id> {
        let pending = self.pending().map(|(_, draft)| draft);
        let open = pending.filter(|draft| !self.is_passed(draft.id));
        open.min_by_key(|draft| (!draft.is_waited_for, draft.is_put_off()))
            .map(|draft| draft.id)
    }

    /// Goes on in the same session while it has drafts to offer, and then to the next.
    pub fn advance(&self, from: Position) -> Advance {
        match self.next_in_session(from) {
            Some(next) => Advance {
                next: Some(next),
                session_ended: None,
            },
            None => Advance {
                next: self.first_open(),
                session_ended: Some(self.remaining(Some(from.session))),
            },
        }
    }

    /// Drafts that were skipped earlier come up only while the person is going through those.
    fn next_in_session(&self, from: Position) -> Option<Id> {
        let session = self
            .sessions
            .iter()
            .find(|session| session.id == from.session)?;
        let split = session.drafts.partition_point(|draft| draft.id <= from.id);
        let (before, after) = session.drafts.split_at(split);
        for draft in after.iter().chain(before) {
            let is_due = from.was_skipped || !draft.is_put_off();
            if draft.is_pending() && is_due && !self.is_passed(draft.id) {
                return Some(draft.id);
            }
        }
        None
    }

    /// What is pending in one session, or in all.
    pub fn remaining(&self, only: Option<i64>) -> Remaining {
        let mut remaining = Remaining::default();
        for (session, draft) in self.pending() {
            if only.is_some_and(|only| only != session.id) {
                remaining.elsewhere += 1;
                continue;
            }
            if draft.state.skipped {
                remaining.skipped += 1;
            } else {
                remaining.unseen += 1;
            }
        }
        remaining
    }

    /// The drafts with every word in their title, tags or request, and those that a search has `found_by_text`. Only if
    /// there are none are titles matched fuzzily, since a verdict on all that is shown should not sweep up near misses.
    pub fn matching(&self, query: &Query, found_by_text: &HashSet<Id>) -> HashSet<Id> {
        let wanted = lower_case(&query.clauses);
        let unwanted = lower_case(&query.excluded);
        let matcher = SkimMatcherV2::default().ignore_case();
        let mut exact = HashSet::new();
        let mut fuzzy = HashSet::new();
        let filters_by_fields = query.filters_by_fields();
        for (session, draft) in self.pending() {
            if filters_by_fields && !found_by_text.contains(&draft.id) {
                continue;
            }
            let tags = draft.tags.iter().map(String::as_str);
            let labels = search::labels(draft.kind, &draft.subtype, tags, &session.origin);
            if !query.admits_time(session.created_at) || !query.admits_labels(&labels) {
                continue;
            }
            let tags = draft.tags.join(",");
            let text =
                format!("{} {} {tags} {}", draft.id, draft.title, session.prompt).to_lowercase();
            if unwanted.iter().any(|word| text.contains(word)) {
                continue;
            }
            let is_near_title = |word: &String| matcher.fuzzy_match(&draft.title, word).is_some();
            if found_by_text.contains(&draft.id) || wanted.iter().all(|word| text.contains(word)) {
                exact.insert(draft.id);
            } else if exact.is_empty() && wanted.iter().all(is_near_title) {
                fuzzy.insert(draft.id);
            }
        }
        if exact.is_empty() { fuzzy } else { exact }
    }
}

fn lower_case(clauses: &[Clause]) -> Vec<String> {
    clauses
        .iter()
        .map(|clause| clause.typed.to_lowercase())
        .collect()
}
