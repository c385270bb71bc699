//! Changing a draft in place: by the model, or back to an earlier revision.

use anyhow::{Context, Result, bail, ensure};

use super::{Checked, Desk, Seen};
use crate::{
    base::process::Cancel,
    kind::{Op, Operation},
    model::{Model, prompt},
    store::{Author, Draft, NewRevision, Standing, Tx, Unsent},
};

impl Desk {
    /// Has the model apply a correction. The correction is stored first, so a failure or a crash cannot lose it.
    pub fn revise(&self, seen: Seen, correction: &str, cancel: &Cancel) -> Result<Draft> {
        let action = self.action("revise")?;
        ensure!(!correction.trim().is_empty(), "say what should change");
        let draft = seen.confirm(&self.store)?;
        self.store
            .keep_sending(Unsent::Correction(draft.id), correction)?;
        let model = Model::find(&self.config)?;
        let Operation {
            kind, op, target, ..
        } = draft.operation;
        let base = target
            .map(|target| self.store.digest(target, op == Op::Delete))
            .transpose()?;
        let prompt = prompt::revision(&self.store, &draft, correction)?;
        let sorted = self.consult(&model, &prompt, &draft.origin, cancel, |revised, total| {
            ensure!(
                total == 1,
                "a revision holds exactly one draft, not {total}"
            );
            let of_target = target
                .map(|target| format!(" with target {}", target.0))
                .unwrap_or_default();
            ensure!(
                (revised.kind, revised.op, revised.target) == (kind, op, target),
                "it must stay a {kind} {op}{of_target}"
            );
            Ok(())
        })?;
        let Some(checked) = sorted.valid.first() else {
            let problem = sorted
                .problems
                .last()
                .map_or("it holds no draft", String::as_str);
            bail!("the model's reply was invalid, so nothing changed: {problem}");
        };
        self.store.write(action, |tx| {
            let draft = Seen::at(draft.id, draft.standing.revision).confirm(tx)?;
            let (correction, model) = (Some(correction), Some(sorted.model.as_str()));
            tx.forget_unsent(Unsent::Correction(draft.id), correction.unwrap_or_default())?;
            advance(
                tx,
                &draft,
                NewRevision {
                    base,
                    correction,
                    model,
                    ..checked.as_revision(Author::Model, tx.now)
                },
            )
        })
    }

    /// Makes a copy of an earlier revision the current one.
    pub fn restore(&self, seen: Seen, number: u32) -> Result<Draft> {
        self.store.write(self.action("restore")?, |tx| {
            let draft = seen.confirm(tx)?;
            let earlier = tx
                .revision(&draft, number)?
                .with_context(|| format!("{} has no revision {number}", draft.id))?;
            let checked = Checked::new(
                tx,
                Operation {
                    input: earlier.input,
                    ..draft.operation.clone()
                },
            )?;
            advance_by_hand(tx, &draft, &checked, &format!("restored revision {number}"))
        })
    }
}

/// Only the model is shown the target as it is now, so a change by hand leaves a conflict standing.
pub(super) fn advance_by_hand(
    tx: &Tx,
    draft: &Draft,
    checked: &Checked,
    note: &str,
) -> Result<Draft> {
    advance(
        tx,
        draft,
        NewRevision {
            base: draft.base,
            correction: Some(note),
            ..checked.as_revision(Author::Person, tx.now)
        },
    )
}

pub(super) fn advance(tx: &Tx, draft: &Draft, new: NewRevision) -> Result<Draft> {
    let revision = tx.add_revision(
        draft.id,
        &NewRevision {
            previous: Some(draft.standing.revision),
            ..new
        },
    )?;
    tx.set_standing(
        draft.id,
        Standing {
            revision,
            ..draft.standing
        },
    )?;
    tx.record_review(
        draft,
        format!(
            "Revised {} {}: {}",
            draft.id,
            draft.title,
            new.correction.unwrap_or_default()
        ),
    )?;
    tx.existing_draft(draft.id)
}
