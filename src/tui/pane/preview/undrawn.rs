//! What is left to do on each draft that has been previewed, above all which changes have not been drawn yet.

use std::collections::{HashMap, HashSet};

use crate::{
    base::id::Id,
    document::{Change, Pair},
    review::{Cause, Comparison, PlacedNote},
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
    /// The latest revision that the person did not make.
    last_given: u32,
    drawn: HashMap<u64, HashSet<Piece>>,
    waiting: HashSet<u64>,
    unsent_notes: usize,
    undone_edits: usize,
}

/// What the person should hear of before they accept a draft.
#[derive(Default)]
pub struct LooseEnds {
    pub undrawn_changes: usize,
    pub unsent_notes: usize,
    pub undone_edits: usize,
}

/// One block of a change, counted from the change's start.
#[derive(Eq, Hash, PartialEq)]
enum Piece {
    Old(usize),
    New(usize),
    /// The remark that stands for a change of blank lines alone.
    Remark,
}

impl Tally {
    fn has_drawn(&self, change: &Change) -> bool {
        let pieces = self.drawn.get(&change.fingerprint);
        pieces.is_some_and(|pieces| pieces.len() >= change.pairs.len())
    }
}

impl Undrawn {
    /// Takes in a draft's usual comparison.
    pub fn expect(&mut self, draft: Id, revision: u32, comparison: &Comparison) {
        let tally = self.drafts.entry(draft).or_default();
        if tally.last_given != comparison.last_given {
            tally.drawn.clear();
        }
        tally.revision = revision;
        tally.last_given = comparison.last_given;
        tally.undone_edits = comparison.hidden_reversals;
        tally.waiting.clear();
        if comparison.is_seen {
            return;
        }
        for (change, cause) in comparison.changes.iter().zip(&comparison.causes) {
            if *cause != Cause::Person && !tally.has_drawn(change) {
                tally.waiting.insert(change.fingerprint);
            }
        }
    }

    pub fn note_drawn(&mut self, draft: Id, change: &Change, pair: Option<Pair>) {
        let piece = match pair {
            Some(Pair::Removed(old)) => Piece::Old(old - change.old_blocks.start),
            Some(Pair::Added(new) | Pair::Edited { new, .. }) => {
                Piece::New(new - change.new_blocks.start)
            }
            None => Piece::Remark,
        };
        let tally = self.drafts.entry(draft).or_default();
        tally
            .drawn
            .entry(change.fingerprint)
            .or_default()
            .insert(piece);
        if tally.has_drawn(change)
            && tally.waiting.remove(&change.fingerprint)
            && tally.waiting.is_empty()
        {
            self.newly_seen.push((draft, tally.revision));
        }
    }

    pub fn count_notes(&mut self, draft: Id, notes: &[PlacedNote]) {
        let unsent = notes.iter().filter(|placed| placed.note.is_unsent());
        self.drafts.entry(draft).or_default().unsent_notes = unsent.count();
    }

    pub fn loose_ends(&self, draft: Id) -> LooseEnds {
        match self.drafts.get(&draft) {
            Some(tally) => LooseEnds {
                undrawn_changes: tally.waiting.len(),
                unsent_notes: tally.unsent_notes,
                undone_edits: tally.undone_edits,
            },
            None => LooseEnds::default(),
        }
    }

    pub fn has_newly_seen(&self) -> bool {
        !self.newly_seen.is_empty()
    }

    pub fn take_newly_seen(&mut self) -> Vec<(Id, u32)> {
        std::mem::take(&mut self.newly_seen)
    }
}
