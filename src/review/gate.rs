//! Putting a text up for review, and handing what was approved to the program that waits for it.
//!
//! The store gets the text with its secrets masked. They stay in the waiting process, in its [`Gate`]. Closing a gate
//! is a write that cannot be undone, so a verdict that has been handed over is never taken back or used twice.

mod endings;
mod masked;
mod revision;

use std::{thread, time::Duration};

use anyhow::Result;

pub use self::revision::MaskRefusal;
pub(super) use self::{masked::MaskedText, revision::fit_revision};
use super::{
    Checked, Seen, Workspace,
    apply::apply,
    revise::{advance, correction_for},
};
use crate::{
    base::{
        id::Id,
        process::{Cancel, GaveUp},
    },
    delta::{self, ReviewEvent},
    kind::{Fields, FieldsExt, Op, Operation, text},
    redact::Secrets,
    store::{
        Action, Attending, Author, Content, Draft, DraftState, GateTerms, NewSession, Status, Tx,
        Unsent,
    },
};

/// A screen takes back at once a verdict that turns out to be the first key of a paste. It has this long to do so.
const TIME_TO_SETTLE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct GateRequest<'a> {
    pub text: &'a str,
    /// Without one, the text's first line is the title.
    pub title: Option<&'a str>,
    pub is_markdown: bool,
    pub terms: GateTerms,
}

/// A text that this process waits for. Its draft leaves the queue when this is closed or dropped.
pub struct Gate {
    pub draft: Id,
    pub session: i64,
    masked: MaskedText,
    _waiting: Attending,
}

impl Gate {
    pub fn secrets(&self) -> &Secrets {
        &self.masked.secrets
    }
}

/// How a gate ended, with its draft as the store has it.
pub struct ClosedGate {
    pub draft: Draft,
    pub ending: Ending,
    /// The text as it came, masked.
    pub original: String,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    /// The approved text, with its secrets.
    Accepted(String),
    Declined,
    /// What the person typed beside their notes. It may be empty.
    SentBack(String),
    NoVerdict,
}

impl Workspace {
    /// Queues the text. One that was gated before in this project comes back with its notes and revisions, and
    /// without its verdict.
    pub fn open_gate(&self, request: &GateRequest) -> Result<Gate> {
        let masked = MaskedText::new(request.text, 1)?;
        let title = request
            .title
            .map(|title| masked.secrets.mask_repeats(title));
        let request = &GateRequest {
            title: title.as_deref(),
            ..*request
        };
        let fields = as_requested(masked.fields(), request);
        let (checked, content) = masked.prepare(&self.store, fields)?;

        let action = Action::by_agent("gate", &self.here.project);
        self.store.write(action, |tx| {
            close_abandoned(tx)?;
            let session = NewSession {
                prompt: "",
                origin: &self.here,
                run: None,
            };
            let session = tx.open_session(session, tx.now)?;
            let draft = match tx.closed_gate(&masked.text, &self.here.project)? {
                Some(earlier) => self.reopen_draft(tx, earlier, session, request)?,
                None => insert_draft(tx, session, &checked, &content)?,
            };
            Ok(Gate {
                draft,
                session,
                _waiting: tx.open_gate(draft, &masked.text, request.terms)?,
                masked,
            })
        })
    }

    fn reopen_draft(&self, tx: &Tx, id: Id, session: i64, request: &GateRequest) -> Result<Id> {
        tx.move_to_session(id, session)?;
        let mut draft = tx.existing_draft(id)?;
        draft.state = DraftState {
            status: Status::Pending,
            skipped: false,
            revision: draft.state.revision,
            item_id: None,
        };
        tx.set_draft_state(id, draft.state)?;

        let fields = as_requested(draft.operation.input.clone(), request);
        let checked = Checked::new(tx, Operation::create(text::KIND, fields))?;
        let content = checked.content()?;
        if *content.fields() != draft.operation.input {
            let revision = checked.as_revision(&content, Author::Proposer, tx.now);
            advance(tx, &draft, revision)?;
        }
        Ok(id)
    }

    /// Waits until the text has a verdict or has been sent back. A skip is neither.
    pub fn wait_at_gate(
        &self,
        gate: &Gate,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<(), GaveUp> {
        // If the store fails, closing the gate says how.
        let is_pending = || {
            let state = self.store.draft_state(gate.draft);
            matches!(state, Ok(Some(state)) if state.status == Status::Pending)
        };
        cancel.wait_for(limit, || has_settled_verdict(is_pending))
    }

    /// Takes the verdict as it stands. With none, the draft leaves the queue.
    pub fn close_gate(&self, gate: Gate) -> Result<ClosedGate> {
        let action = Action::by_agent("close", &self.here.project);
        self.store.write(action, |tx| {
            let draft = tx.existing_draft(gate.draft)?;
            let ending = match (draft.state.status, tx.gate_correction(draft.id)?) {
                (Status::Accepted, _) => Ending::Accepted(gate.masked.approved(&draft)?),
                (Status::Declined, _) => Ending::Declined,
                (Status::Withdrawn, Some(typed)) => Ending::SentBack(typed),
                (Status::Withdrawn | Status::Pending, _) => Ending::NoVerdict,
            };
            close(tx, draft.id)?;
            let mut draft = tx.existing_draft(draft.id)?;
            self.locate_notes(&mut draft)?;
            Ok(ClosedGate {
                draft,
                ending,
                original: gate.masked.text.clone(),
            })
        })
    }

    /// Takes out of the queue the texts whose process was killed, and says whether there were any.
    pub fn close_abandoned_gates(&self) -> Result<bool> {
        if self.store.abandoned_gates()?.is_empty() {
            return Ok(false);
        }
        let action = Action::by_agent("close", &self.here.project);
        self.store.write(action, close_abandoned)?;
        Ok(true)
    }

    /// Gives a correction and the unsent notes to the program that waits for the draft, if that asked for them.
    /// Otherwise it does nothing, and they are for the model.
    pub(super) fn send_back_if_asked(&self, seen: &Seen, typed: &str) -> Result<Option<Draft>> {
        let terms = self.store.gate_terms(seen.id)?;
        if !terms.is_some_and(|terms| terms.sends_back) {
            return Ok(None);
        }
        self.store.write(self.person_action("revise")?, |tx| {
            let mut draft = seen.confirm(tx)?;
            correction_for(&draft, typed)?;
            // If the same text comes again, then so does what was said of it.
            tx.keep_sending(Unsent::Correction(draft.id), typed)?;
            tx.set_gate_correction(draft.id, typed.trim())?;
            draft.state.status = Status::Withdrawn;
            tx.set_draft_state(draft.id, draft.state)?;
            delta::record_review(tx, &draft, ReviewEvent::Decided)?;
            Ok(Some(draft))
        })
    }
}

/// Whether there is a verdict, and it still stands a moment later.
pub(super) fn has_settled_verdict(is_undecided: impl Fn() -> bool) -> bool {
    if is_undecided() {
        return false;
    }
    thread::sleep(TIME_TO_SETTLE);
    !is_undecided()
}

/// The fields, with the title and the way of showing them that the caller wants.
fn as_requested(mut fields: Fields, request: &GateRequest) -> Fields {
    if let Some(title) = request.title {
        fields.set_title(title);
    }
    text::set_markdown(&mut fields, request.is_markdown);
    fields
}

pub(super) fn insert_draft(
    tx: &Tx,
    session: i64,
    checked: &Checked,
    content: &Content,
) -> Result<Id> {
    let id = tx.new_id()?;
    let first = checked.as_revision(content, Author::Proposer, tx.now);
    tx.insert_draft(id, session, Op::Create, None, &first)?;
    Ok(id)
}

fn close_abandoned(tx: &Tx) -> Result<()> {
    for id in tx.abandoned_gates()? {
        close(tx, id)?;
    }
    Ok(())
}

fn close(tx: &Tx, id: Id) -> Result<()> {
    if let Some(mut state) = tx.draft_state(id)? {
        if state.status == Status::Pending {
            state.status = Status::Withdrawn;
        }
        // Even an unchanged state is written, because that write is what stops an undo.
        tx.set_draft_state(id, state)?;
    }
    tx.close_gate(id)
}

/// Saves an accepted text as a source if it is a plan or its caller asked for that, and gives the item.
pub(super) fn keep_if_asked(tx: &Tx, draft: &Draft) -> Result<Option<Id>> {
    let is_asked = tx.gate_terms(draft.id)?.is_some_and(|terms| terms.keeps);
    if !is_asked && tx.plan(draft.id)?.is_none() {
        return Ok(None);
    }
    let checked = Checked::new(tx, text::to_source(&draft.operation.input))?;
    // The item gets an id of its own, since the draft may be pending again one day.
    let item = apply(tx, &checked, None, &draft.origin)?;
    tx.set_subject(draft.id);
    Ok(Some(item))
}
