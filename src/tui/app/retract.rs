//! Takes back a verdict or an undo whose key turns out to have begun a slow paste.
//!
//! Such a paste shows itself only with its second key. These two actions are too common to wait for that, and each has
//! an exact inverse.

use std::time::{Duration, Instant};

use crate::{
    base::id::Id,
    review::{Seen, Verdict},
    tui::{
        keys::{PASTE_GAP, PAUSE_IN_PASTE},
        message::Write,
    },
};

/// How long after its key a verdict can still turn out to be part of a paste.
const RETRACTABLE_FOR: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Retractable {
    verdicts: Vec<RecentVerdict>,
    /// The write that a plain undo would now reverse, if that is a verdict by a single key.
    latest: Option<Write>,
    undo: Option<RecentUndo>,
}

struct RecentVerdict {
    draft: Id,
    key_at: Instant,
    is_saved: bool,
    was_pasted: bool,
}

struct RecentUndo {
    key_at: Instant,
    verdict: Write,
}

impl Retractable {
    pub fn note_verdict(&mut self, verdict: Verdict, seen: Seen, key_at: Instant) {
        self.verdicts
            .retain(|recent| recent.was_pasted || key_at < recent.key_at + RETRACTABLE_FOR);
        self.verdicts.push(RecentVerdict {
            draft: seen.id,
            key_at,
            is_saved: false,
            was_pasted: false,
        });
        self.latest = Some(Write::Decide(verdict, vec![seen]));
    }

    pub fn note_saved(&mut self, draft: Id) {
        for recent in &mut self.verdicts {
            recent.is_saved |= recent.draft == draft;
        }
    }

    /// A verdict that is neither saved nor still `being_saved` was refused, so there is nothing of it to take back.
    pub fn forget_refused(&mut self, being_saved: &[Id]) {
        self.verdicts
            .retain(|recent| recent.is_saved || being_saved.contains(&recent.draft));
    }

    pub fn note_undo(&mut self, key_at: Instant) {
        let latest = self.latest.take();
        self.undo = latest.map(|verdict| RecentUndo { key_at, verdict });
    }

    /// After any other write, or a verdict that was refused, it is not known what an undo would reverse.
    pub fn forget_latest(&mut self) {
        self.latest = None;
    }

    pub fn covers_undo(&self) -> bool {
        self.latest.is_some()
    }

    /// When the latest verdict can no longer turn out to be the first key of a paste.
    pub fn verdicts_settle_at(&self) -> Option<Instant> {
        let latest = self.verdicts.last()?;
        Some(latest.key_at + PAUSE_IN_PASTE + PASTE_GAP)
    }

    /// Gives the writes that take back what a paste has done, as far as that has been saved.
    pub fn note_paste(&mut self, since: Instant) -> Vec<Write> {
        for recent in &mut self.verdicts {
            recent.was_pasted |= since <= recent.key_at + PAUSE_IN_PASTE;
        }
        let mut writes = self.take_pasted_verdicts();
        if let Some(undo) = self.undo.take_if(|undo| since <= undo.key_at) {
            writes.push(undo.verdict);
        }
        writes
    }

    /// The writes that undo the pasted verdicts that have been saved, the newest first.
    pub fn take_pasted_verdicts(&mut self) -> Vec<Write> {
        let is_due = |recent: &mut RecentVerdict| recent.was_pasted && recent.is_saved;
        let mut writes = Vec::new();
        for recent in self.verdicts.extract_if(.., is_due) {
            writes.insert(0, Write::Retract(recent.draft));
        }
        writes
    }
}
