//! Changing a draft in place: by the model, or back to an earlier revision.
//!
//! A revision by the model takes three steps, so that the screen can do the two writes on its writer and the call
//! elsewhere. [`Workspace::revise`] does all three.

use anyhow::{Result, bail, ensure};

use super::{
    Checked, NoDrafts, Seen, Workspace, correction_with_notes,
    gate::fit_revision,
    send_back::{answer_send_backs, correction_for_model},
    unsent_notes,
};
use crate::{
    base::process::Cancel,
    delta::{self, ReviewEvent},
    kind::{FieldsExt, Operation},
    model::{Model, Prompt},
    store::{self, Author, Draft, DraftState, NewRevision, Progress, Tx, Unsent},
};

/// A correction that is on record as being with the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Revising {
    pub draft: Draft,
    /// What was typed, and then the notes.
    pub correction: String,
    typed: String,
}

/// The model's answer to a correction, not stored yet.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelRevision {
    operation: Operation,
    model: String,
    /// The latest change in the log when the model was shown the target.
    shown_at: i64,
}

impl Workspace {
    /// Has the model apply a correction. If that fails, the correction and the failure stay on the draft.
    pub fn revise(&self, seen: &Seen, correction: &str, cancel: &Cancel) -> Result<Draft> {
        let revising = self.start_revision(seen, correction)?;
        match self.ask_for_revision(&revising, cancel) {
            Ok(revision) => self.save_revision(&revising, &revision),
            Err(error) => Err(self.note_failure(&revising, error)),
        }
    }

    /// Makes one correction of the typed text and the unsent notes. It is stored first, so that no failure can lose it.
    pub fn start_revision(&self, seen: &Seen, typed: &str) -> Result<Revising> {
        let action = self.person_action("revise")?;
        self.store.write(action, |tx| {
            let mut draft = seen.confirm(tx)?;
            self.locate_notes(&mut draft)?;
            let correction = correction_for_model(&draft, typed)?;
            tx.keep_sending(Unsent::Correction(draft.id), typed)?;
            tx.set_correction_progress(draft.id, &Progress::WithModel)?;
            Ok(Revising {
                draft,
                correction,
                typed: typed.to_owned(),
            })
        })
    }

    /// Calls the model. It writes nothing.
    pub fn ask_for_revision(&self, revising: &Revising, cancel: &Cancel) -> Result<ModelRevision> {
        let draft = &revising.draft;
        let model = Model::find(&self.config)?;
        let shown_at = self.store.last_change()?;
        let prompt =
            Prompt::for_revision(&self.store, &self.config.model, draft, &revising.correction)?;
        let demand = |revised: &Operation, total| {
            ensure!(
                total == 1,
                "a revision holds exactly one draft, not {total}"
            );
            ensure_same_subject(&draft.operation, revised)?;
            fit_revision(&self.store, draft, revised.clone())?;
            Ok(())
        };
        let mut reply = self.consult(&model, &prompt, &draft.origin, cancel, &demand)?;
        if reply.valid.is_empty() {
            bail!(NoDrafts {
                problems: reply.problems
            });
        }
        let mut operation = reply.valid.remove(0).into_operation();
        keep_line_endings(&draft.operation, &mut operation);
        Ok(ModelRevision {
            operation,
            model: reply.model,
            shown_at,
        })
    }

    pub fn save_revision(&self, revising: &Revising, revision: &ModelRevision) -> Result<Draft> {
        let saved = self.store.write(self.person_action("revise")?, |tx| {
            let draft = Seen::of(&revising.draft).confirm(tx)?;
            let operation = fit_revision(tx, &draft, revision.operation.clone())?;
            let checked = Checked::new(tx, operation)?.shown_at(tx, revision.shown_at)?;
            let content = checked.content()?;
            tx.set_correction_progress(draft.id, &Progress::NotSent)?;
            tx.forget_sent(Unsent::Correction(draft.id), &revising.typed)?;
            let new = NewRevision {
                correction: Some(&revising.correction),
                model: Some(&revision.model),
                ..checked.as_revision(&content, Author::Model, tx.now)
            };
            let number = advance(tx, &draft, new)?.state.revision;
            for note in unsent_notes(&revising.draft) {
                tx.mark_answered(note.id, number)?;
            }
            let sent = &revising.draft.send_backs;
            answer_send_backs(tx, &draft, number, |id| sent.iter().any(|one| one.id == id))?;
            tx.existing_draft(draft.id)
        });
        saved.map_err(|error| self.note_failure(revising, error))
    }

    /// Leaves the failure on the draft, and gives it back.
    fn note_failure(&self, revising: &Revising, error: anyhow::Error) -> anyhow::Error {
        if !store::is_store_failure(&error) {
            let failure = Progress::Failed(format!("{error:#}"));
            // The first error is the one worth reporting.
            let _ = self
                .store
                .set_correction_progress(revising.draft.id, &failure);
        }
        error
    }

    /// Makes a copy of an earlier revision the current one.
    pub fn restore(&self, seen: &Seen, number: u32) -> Result<Draft> {
        self.store.write(self.person_action("restore")?, |tx| {
            let draft = seen.confirm(tx)?;
            let operation = Operation {
                input: self.draft_at(&draft, number)?.input,
                ..draft.operation.clone()
            };
            advance_by_hand(
                tx,
                &draft,
                operation,
                &format!("restored revision {number}"),
            )
        })
    }
}

/// Models write LF whatever they were given, which would make every line of a CRLF text a change.
fn keep_line_endings(original: &Operation, revised: &mut Operation) {
    let body = original.kind.body;
    let before = original.input.text(body);
    let has_only_crlf =
        before.contains("\r\n") && before.matches("\r\n").count() == before.matches('\n').count();
    if has_only_crlf && revised.input.contains_key(body) {
        let text = revised
            .input
            .text(body)
            .replace("\r\n", "\n")
            .replace('\n', "\r\n");
        revised.input.insert(body.into(), text.into());
    }
}

/// What was typed, and then the draft's unsent notes. There must be one or the other.
pub(super) fn correction_for(draft: &Draft, typed: &str) -> Result<String> {
    let correction = correction_with_notes(typed, &unsent_notes(draft));
    ensure!(
        !correction.is_empty(),
        "say what should change, or pin a note first"
    );
    Ok(correction)
}

fn ensure_same_subject(original: &Operation, revised: &Operation) -> Result<()> {
    if revised.kind == original.kind
        && revised.op == original.op
        && revised.target == original.target
    {
        return Ok(());
    }
    match original.target {
        Some(target) => bail!(
            "it must stay a {} {} with target {}",
            original.kind,
            original.op,
            target.0
        ),
        None => bail!("it must stay a {} {}", original.kind, original.op),
    }
}

/// Only the model is shown the target as it is now, so a change by hand leaves a conflict in place.
pub(super) fn advance_by_hand(
    tx: &Tx,
    draft: &Draft,
    operation: Operation,
    note: &str,
) -> Result<Draft> {
    let checked = Checked::by_hand(tx, fit_revision(tx, draft, operation)?)?;
    let content = checked.content()?;
    let new = NewRevision {
        base: draft.base,
        correction: Some(note),
        ..checked.as_revision(&content, Author::Person, tx.now)
    };
    advance(tx, draft, new)
}

/// Adds a revision and makes it the current one.
pub(super) fn advance(tx: &Tx, draft: &Draft, mut new: NewRevision) -> Result<Draft> {
    new.previous = Some(draft.state.revision);
    let revision = tx.add_revision(draft.id, &new)?;
    tx.set_draft_state(
        draft.id,
        DraftState {
            revision,
            ..draft.state
        },
    )?;
    let correction = new.correction.unwrap_or_default();
    delta::record_review(tx, draft, ReviewEvent::Revised { correction })?;
    tx.existing_draft(draft.id)
}
