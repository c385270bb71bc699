//! Restores what makes a pending text an agent's plan.

use anyhow::{Result, ensure};

use super::draft::IncomingDraft;
use crate::{
    base::id::Id,
    kind::{Op, text},
    store::{Plan, PlanVersion, Tx},
    transfer::backup::{DraftRecord, PlanRecord},
};

pub fn check_plan(record: &DraftRecord) -> Result<()> {
    let is_text = record.kind == text::KIND;
    if record.plan.is_none() {
        ensure!(!is_text, "kind: a text in a backup must be a plan");
        return Ok(());
    }
    ensure!(
        is_text && record.op == Op::Create && record.authors.len() == 1,
        "plan: only a new text with one author can be a plan"
    );
    Ok(())
}

impl IncomingDraft<'_> {
    /// For a draft that has just been inserted, with the numbers that its revisions had.
    pub(super) fn restore_plan(&self, tx: &Tx, id: Id) -> Result<()> {
        let (Some(theirs), Some(author)) = (&self.record.plan, self.record.authors.first()) else {
            return Ok(());
        };
        let plan = Plan {
            draft: id,
            submissions: 1,
            version: self.version_of(theirs, theirs.revision),
            is_in_dialog: false,
        };
        tx.put_plan(&author.session, &plan)
    }

    /// For a draft that has just been given their current revision. A later version of a plan has masks of its own, which
    /// every edit of it is checked against.
    pub(super) fn update_plan(&self, tx: &Tx, id: Id, revision: u32) -> Result<()> {
        let (Some(theirs), Some(author)) = (&self.record.plan, self.record.authors.first()) else {
            return Ok(());
        };
        let version = self.version_of(theirs, revision);
        match tx.plan(id)? {
            Some(ours) if version.masks.end > ours.version.masks.end => {
                tx.put_plan(&author.session, &Plan { version, ..ours })
            }
            _ => Ok(()),
        }
    }

    fn version_of(&self, theirs: &PlanRecord, revision_here: u32) -> PlanVersion {
        let submitted = self
            .revisions()
            .find(|(revision, _)| revision.number == theirs.revision);
        // `compact` may have erased it. No plan is empty, so then none counts as the same text again.
        let text = submitted.map_or("", |(_, content)| text::content(content.fields()));
        let masks = theirs.masks.start as usize..theirs.masks.end as usize;
        PlanVersion::new(revision_here, text, masks)
    }
}
