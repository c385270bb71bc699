//! The order in which drafts are reviewed, and what is said when a session ends.

use std::collections::HashSet;

use anyhow::Result;
use fuzzy_matcher::{FuzzyMatcher, skim::SkimMatcherV2};

use super::Desk;
use crate::{
    base::id::Id,
    search::{self, Query},
    store::{Entry, Session},
};

const COMPLETE: &str = "Session complete. No drafts remaining.";
const LATER: &str = "Review them later with drafts-tui drafts.";

/// One sitting's pass over the pending drafts.
#[derive(Debug, Default)]
pub struct Queue {
    /// This project's first, then the oldest first.
    pub sessions: Vec<Session>,
    /// Skipped in this sitting, and so not offered again in it.
    pub passed: HashSet<Id>,
}

impl Desk {
    /// The sessions with pending drafts in the order of review, or only the one named.
    pub fn sessions(&self, only: Option<i64>) -> Result<Vec<Session>> {
        let mut sessions = self.store.open_sessions()?;
        sessions.retain(|session| only.is_none_or(|only| only == session.id));
        sessions.sort_by_key(|session| session.origin.project != self.here.project);
        Ok(sessions)
    }

    fn resume_setting(&self) -> String {
        format!("resume.{}", blake3::hash(self.here.project.as_bytes()))
    }

    /// The draft that was on screen when the person last quit in this project.
    pub fn stopped_at(&self) -> Option<Id> {
        self.store
            .setting(&self.resume_setting())
            .ok()??
            .parse()
            .ok()
    }

    pub fn stop_at(&self, id: Option<Id>) -> Result<()> {
        if id == self.stopped_at() {
            return Ok(());
        }
        self.store.set_setting(
            &self.resume_setting(),
            &id.map(|id| id.0.to_string()).unwrap_or_default(),
        )
    }
}

impl Queue {
    pub fn pending(&self) -> impl Iterator<Item = (&Session, &Entry)> {
        let entries = self
            .sessions
            .iter()
            .flat_map(|session| session.entries.iter().map(move |entry| (session, entry)));
        entries.filter(|(_, entry)| entry.is_pending())
    }

    pub fn find(&self, id: Id) -> Option<(&Session, &Entry)> {
        self.pending().find(|(_, entry)| entry.id == id)
    }

    /// Where to start: where the person stopped, unless that was in another project and this one has drafts waiting.
    pub fn start(&self, stopped_at: Option<Id>, project: &str) -> Option<Id> {
        let first = self.next_session().and_then(|id| self.find(id))?;
        let stopped = stopped_at.and_then(|id| self.find(id));
        let stopped = stopped.filter(|(session, _)| {
            session.origin.project == project || first.0.origin.project != project
        });
        Some(stopped.unwrap_or(first).1.id)
    }

    /// The draft after `current` in its session. Drafts skipped earlier come up only while going through those.
    pub fn next_in_session(&self, session: i64, current: Id, was_skipped: bool) -> Option<Id> {
        let entries = &self.sessions.iter().find(|own| own.id == session)?.entries;
        let (before, after) =
            entries.split_at(entries.partition_point(|entry| entry.id <= current));
        let is_due = |entry: &&Entry| {
            entry.is_pending()
                && !self.passed.contains(&entry.id)
                && (was_skipped || !entry.standing.skipped)
        };
        after
            .iter()
            .chain(before)
            .find(is_due)
            .map(|entry| entry.id)
    }

    /// The first draft that has not been seen, else the first that was skipped in an earlier sitting.
    pub fn next_session(&self) -> Option<Id> {
        let open = self
            .pending()
            .map(|(_, entry)| entry)
            .filter(|entry| !self.passed.contains(&entry.id));
        open.min_by_key(|entry| entry.standing.skipped)
            .map(|entry| entry.id)
    }

    /// What is said when a session ends, or, with no session, when the person quits.
    pub fn farewell(&self, session: Option<i64>) -> String {
        let remaining = self
            .pending()
            .filter(|(own, _)| session.is_none_or(|session| own.id == session));
        let (skipped, unseen): (Vec<_>, Vec<_>) =
            remaining.partition(|(_, entry)| entry.standing.skipped);
        match (skipped.len(), unseen.len()) {
            (0, 0) => COMPLETE.to_owned(),
            (skipped, 0) => format!("Session finished. {skipped} skipped draft(s) remain. {LATER}"),
            (skipped, unseen) => format!(
                "Session paused. {} draft(s) remain. {LATER}",
                skipped + unseen
            ),
        }
    }

    /// The drafts with every word in their title, tags or request. Only if there are none are titles matched fuzzily,
    /// since a verdict on all that is shown should not sweep up near misses.
    pub fn select(&self, query: &Query) -> HashSet<Id> {
        let lower = |clauses: &[search::Clause]| -> Vec<String> {
            clauses
                .iter()
                .map(|clause| clause.typed.to_lowercase())
                .collect()
        };
        let (wanted, unwanted) = (lower(&query.clauses), lower(&query.excluded));
        let (mut exact, mut fuzzy) = (HashSet::new(), HashSet::new());
        let matcher = SkimMatcherV2::default().ignore_case();
        for (session, entry) in self.pending() {
            let labels = search::labels(
                entry.kind,
                &entry.source_type,
                entry.tags.split(','),
                &session.origin,
            );
            let text = format!(
                "{} {} {} {}",
                entry.id, entry.title, entry.tags, session.prompt
            )
            .to_lowercase();
            if !query.admits_time(session.created_at)
                || !query.admits_labels(&labels)
                || unwanted.iter().any(|word| text.contains(word))
            {
                continue;
            }
            if wanted.iter().all(|word| text.contains(word)) {
                exact.insert(entry.id);
            } else if exact.is_empty()
                && wanted
                    .iter()
                    .all(|word| matcher.fuzzy_match(&entry.title, word).is_some())
            {
                fuzzy.insert(entry.id);
            }
        }
        if exact.is_empty() { fuzzy } else { exact }
    }
}
