//! Brings together a draft that is pending in both stores.
//!
//! If only the other store has revised it, that revision becomes the current one. If both have, the other store's
//! version becomes a draft of its own, `UID+TIME`, since an earlier revision would neither be reviewed nor outlast `compact`.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    draft::{IncomingDraft, add_note, new_revision},
    uids::Uids,
};
use crate::{
    base::id::Id,
    store::{Bodies, Content, Draft, DraftState, Fingerprint, NewRevision, Presence, Revision, Tx},
    transfer::{Difference, DifferenceReason, Report, admit::Outcome},
};

impl IncomingDraft<'_> {
    pub fn update(&self, tx: &Tx, id: Id, report: &mut Report) -> Result<Outcome> {
        let mut outcome = Outcome::Known;
        for (_, content) in self.revisions() {
            if tx.mend_body(content)? {
                outcome = Outcome::Revised;
            }
        }
        let (Some(ours), Some((theirs, content))) = (tx.draft(id)?, self.current()) else {
            return Ok(outcome);
        };
        let known = tx.revisions(&ours, Bodies::With)?;
        let is_known = theirs.number == 1 || known.iter().any(|one| is_same(one, theirs, content));
        if ours.is_damaged || !is_known {
            if !ours.is_damaged && !self.supersedes(&ours, &known) {
                return self.keep_beside(tx, &ours, theirs, report);
            }
            let heading = self.heading(content);
            let next = NewRevision {
                previous: Some(ours.state.revision),
                ..new_revision(theirs, content, &heading, self.base(tx)?)
            };
            let revision = tx.add_revision(id, &next)?;
            tx.set_draft_state(
                id,
                DraftState {
                    revision,
                    ..ours.state
                },
            )?;
            self.update_plan(tx, id, revision)?;
            outcome = Outcome::Revised;
        }
        if self.add_missing_notes(tx, id)? {
            outcome = Outcome::Revised;
        }
        // A revision that only this store has may have answered them.
        let ours = tx.existing_draft(id)?;
        if ours.operation.input == *content.fields() && self.add_missing_send_backs(tx, &ours)? {
            outcome = Outcome::Revised;
        }
        Ok(outcome)
    }

    /// Whether this is the draft that the other store made of a revision of this store's.
    pub fn is_own_version(&self, tx: &Tx, uids: &Uids) -> Result<bool> {
        let Some((original, _)) = self.record.uid.rsplit_once('+') else {
            return Ok(false);
        };
        let (Some(id), Some((theirs, content))) = (uids.id_of(tx, original)?, self.current())
        else {
            return Ok(false);
        };
        let Some(ours) = tx.draft(id)? else {
            return Ok(false);
        };
        let known = tx.revisions(&ours, Bodies::With)?;
        Ok(known.iter().any(|one| is_same(one, theirs, content)))
    }

    /// Whether our draft has never been revised, or the other store has had its current revision.
    fn supersedes(&self, ours: &Draft, known: &[Revision]) -> bool {
        match known.iter().find(|one| one.number == ours.state.revision) {
            Some(current) if current.number > 1 => self
                .revisions()
                .any(|(theirs, content)| is_same(current, theirs, content)),
            _ => true,
        }
    }

    fn keep_beside(
        &self,
        tx: &Tx,
        ours: &Draft,
        theirs: &Revision,
        report: &mut Report,
    ) -> Result<Outcome> {
        let uid = format!("{}+{}", self.record.uid, theirs.created_at.as_millisecond());
        let id = match tx.id_of_uid(&uid)? {
            Some(id) => id,
            None => tx.adopt_id(&uid, None)?,
        };
        match tx.presence(id)? {
            Presence::Unused => self.insert(tx, id)?,
            Presence::PendingDraft if self.add_missing_notes(tx, id)? => {
                return Ok(Outcome::Revised);
            }
            _ => return Ok(Outcome::Known),
        }
        report.differences.push(Difference {
            id: ours.id,
            title: ours.title.clone(),
            draft_id: id,
            op: self.record.op,
            fields: Vec::new(),
            reason: DifferenceReason::RevisedOnBoth,
        });
        Ok(Outcome::Differs)
    }

    /// Says whether there were any. A note that was removed here is not missing.
    fn add_missing_notes(&self, tx: &Tx, id: Id) -> Result<bool> {
        let Some(ours) = tx.draft(id)? else {
            return Ok(false);
        };
        let mut present = HashSet::new();
        for note in tx.notes(id)? {
            present.insert(Fingerprint::of_note(id, &note.quote, &note.comment));
        }
        let mut missing = Vec::new();
        for note in &self.record.notes {
            let fingerprint = Fingerprint::of_note(id, &note.quote, &note.comment);
            if !present.contains(&fingerprint) && tx.imported_as(fingerprint)?.is_none() {
                missing.push(note);
            }
        }
        if missing.is_empty() {
            return Ok(false);
        }
        let known = tx.revisions(&ours, Bodies::With)?;
        let number_here = |number: u32| {
            for (theirs, content) in self.revisions() {
                if theirs.number == number
                    && let Some(same) = known.iter().find(|one| is_same(one, theirs, content))
                {
                    return same.number;
                }
            }
            ours.state.revision
        };
        for note in missing {
            add_note(tx, id, note, number_here)?;
        }
        Ok(true)
    }
}

/// Keeps a backup from bringing back the removed notes that `compact` is about to erase.
pub fn remember_closed_notes(tx: &Tx) -> Result<()> {
    for id in tx.pending_ids()? {
        for note in tx.notes(id)? {
            if note.is_closed {
                tx.note_imported(Fingerprint::of_note(id, &note.quote, &note.comment), id)?;
            }
        }
    }
    Ok(())
}

/// One revision has the same time in both stores, even if they redacted it differently.
fn is_same(ours: &Revision, theirs: &Revision, content: &Content) -> bool {
    ours.input == *content.fields()
        || (ours.created_at == theirs.created_at && ours.author == theirs.author)
}
