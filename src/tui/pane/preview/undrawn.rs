//! Which changes of each draft the person has not been shown yet.

use std::collections::{HashMap, HashSet};

use crate::{
    base::id::Id,
    review::{Cause, Comparison},
};

#[derive(Default)]
pub struct Undrawn {
    drafts: HashMap<Id, Tally>,
    /// The revisions whose last change has just been drawn.
    newly_seen: Vec<(Id, u32)>,
}

/// Changes are known by their fingerprints, which last through the person's own edits.
#[derive(Default)]
struct Tally {
    revision: u32,
    drawn: HashSet<u64>,
    waiting: HashSet<u64>,
}

impl Undrawn {
    /// Takes in a draft's default comparison.
    pub fn expect(&mut self, draft: Id, revision: u32, comparison: &Comparison) {
        let tally = self.drafts.entry(draft).or_default();
        tally.revision = revision;
        tally.waiting.clear();
        if comparison.is_seen {
            return;
        }
        for (change, cause) in comparison.changes.iter().zip(&comparison.causes) {
            if *cause != Cause::Person && !tally.drawn.contains(&change.fingerprint) {
                tally.waiting.insert(change.fingerprint);
            }
        }
    }

    pub fn note_drawn(&mut self, draft: Id, fingerprint: u64) {
        let tally = self.drafts.entry(draft).or_default();
        tally.drawn.insert(fingerprint);
        if tally.waiting.remove(&fingerprint) && tally.waiting.is_empty() {
            self.newly_seen.push((draft, tally.revision));
        }
    }

    pub fn count(&self, draft: Id) -> usize {
        self.drafts
            .get(&draft)
            .map_or(0, |tally| tally.waiting.len())
    }

    pub fn has_newly_seen(&self) -> bool {
        !self.newly_seen.is_empty()
    }

    pub fn take_newly_seen(&mut self) -> Vec<(Id, u32)> {
        std::mem::take(&mut self.newly_seen)
    }
}
