//! Giving a correction to the agent that wrote a draft, and that agent's revision of it.

use anyhow::Result;

use super::{
    Checked, Refusal, Seen, Workspace, correction_with_notes,
    revise::{advance, correction_for},
    unsent_notes,
};
use crate::{
    base::{caller, id::Id},
    kind::{Fields, FieldsExt, Op, Operation},
    model::Model,
    store::{
        Action, Author, Content, Draft, NewRevision, Note, NoteId, Progress, ReviewState,
        SendBackId, Tx, Unsent,
    },
};

/// Who is given a correction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipient {
    Model,
    Author,
}

/// The author of a draft, where a correction can reach it.
#[derive(Clone, Debug, PartialEq)]
pub enum ReachableAuthor {
    /// The program that waits at a gate, and has asked for corrections.
    Caller,
    /// The agent whose answer the person has opened for notes.
    Answerer,
    /// A session of the agent with this name.
    Agent(String),
    /// The same, while it is blocked until this draft has a verdict.
    WaitingAgent(String),
}

pub struct SentBack {
    pub draft: Draft,
    pub has_author_left: bool,
}

impl Recipient {
    /// The author if it is waiting or there is no model, and otherwise the model.
    pub fn usual(author: Option<&ReachableAuthor>, has_model: bool) -> Self {
        match author {
            None => Self::Model,
            Some(ReachableAuthor::Agent(_)) if has_model => Self::Model,
            Some(_) => Self::Author,
        }
    }
}

impl Workspace {
    /// Records that the calling agent's session, if there is one, has proposed these drafts.
    pub(super) fn note_author(&self, tx: &Tx, drafts: &[Draft]) -> Result<()> {
        if let Some(agent) = self.caller.agent()
            && let Some(session) = &agent.session
        {
            let name = Some(agent.name.as_str()).filter(|_| !caller::is_in_job());
            for draft in drafts {
                tx.add_author(draft, name, session)?;
            }
        }
        Ok(())
    }

    pub fn usual_recipient(&self, draft: Id) -> Result<Recipient> {
        let has_model = Model::find(&self.config).is_ok();
        Ok(Recipient::usual(
            self.reachable_author(draft)?.as_ref(),
            has_model,
        ))
    }

    /// Whether the calling agent has a correction of this draft to answer.
    pub fn is_sent_back_to_caller(&self, draft: Id) -> Result<bool> {
        let Some(session) = self.agent_session() else {
            return Ok(false);
        };
        Ok(self.store.told(session, draft)?.is_some()
            && !self.store.open_send_backs(draft)?.is_empty())
    }

    pub fn reachable_author(&self, draft: Id) -> Result<Option<ReachableAuthor>> {
        if let Some(terms) = self.store.gate_terms(draft)? {
            if terms.is_answer {
                return Ok(Some(ReachableAuthor::Answerer));
            }
            return Ok(terms.sends_back.then_some(ReachableAuthor::Caller));
        }
        let Some(name) = self.store.author_name(draft)? else {
            return Ok(None);
        };
        if self.store.is_waited_for(draft)? {
            return Ok(Some(ReachableAuthor::WaitingAgent(name)));
        }
        Ok(Some(ReachableAuthor::Agent(name)))
    }

    /// Whether agents proposed the draft, and none of them can hear of it any more.
    pub fn has_author_left(&self, draft: Id) -> Result<bool> {
        let authors = self.store.author_sessions(draft)?;
        for author in &authors {
            if !self.store.has_ended_for_good(&author.session)? {
                return Ok(false);
            }
        }
        Ok(!authors.is_empty())
    }

    /// Gives the typed text and the unsent notes to the draft's author. An agent's draft stays in the queue meanwhile.
    pub fn send_back(&self, seen: &Seen, typed: &str) -> Result<SentBack> {
        if let Some(gated) = self.send_back_if_asked(seen, typed)? {
            return Ok(SentBack {
                draft: gated,
                has_author_left: false,
            });
        }
        self.store.write(self.person_action("send-back")?, |tx| {
            let draft = seen.confirm(tx)?;
            if self.reachable_author(draft.id)?.is_none() {
                return Err(Refusal::NoAuthor(draft.id).into());
            }
            correction_for(&draft, typed)?;
            let notes: Vec<NoteId> = unsent_notes(&draft).iter().map(|note| note.id).collect();
            tx.insert_send_back(&draft, typed.trim(), &notes)?;
            tx.set_correction_progress(draft.id, &Progress::NotSent)?;
            tx.forget_sent(Unsent::Correction(draft.id), typed)?;
            Ok(SentBack {
                draft: tx.existing_draft(draft.id)?,
                has_author_left: self.has_author_left(draft.id)?,
            })
        })
    }

    /// Replaces some fields of a pending draft that the calling agent proposed.
    ///
    /// `based_on` is the revision that the agent has read. By default it is the last that it wrote or was told of. Any
    /// newer one makes this a refusal. The revision answers those corrections that the agent has been told.
    pub fn revise_as_author(
        &self,
        id: Id,
        based_on: Option<u32>,
        changes: &Fields,
    ) -> Result<Draft> {
        let session = self.agent_session().ok_or(Refusal::NotTheAuthor(id))?;
        let action = Action::by_agent("revise", &self.here.project);
        self.store.write(action, |tx| {
            let draft = Seen::current(id).confirm(tx)?;
            let told = tx.told(session, id)?.ok_or(Refusal::NotTheAuthor(id))?;
            if tx.plan(id)?.is_some() {
                return Err(Refusal::IsPlan(id).into());
            }
            if based_on.unwrap_or(told.revision) != draft.state.revision {
                return Err(Refusal::EditedByPerson(id).into());
            }
            if draft.operation.op == Op::Delete {
                return Err(Refusal::NothingToEdit(id).into());
            }
            let operation = Operation {
                input: draft.operation.input.patched(changes),
                ..draft.operation.clone()
            };
            let checked = Checked::new(tx, operation)?;
            let content = checked.content()?;
            self.advance_as_author(tx, &draft, &told, &checked, &content)?;
            tx.existing_draft(id)
        })
    }

    /// Adds the calling agent's revision, which answers the corrections that it has been `told`, and gives its number.
    pub(super) fn advance_as_author(
        &self,
        tx: &Tx,
        draft: &Draft,
        told: &ReviewState,
        checked: &Checked,
        content: &Content,
    ) -> Result<u32> {
        let session = self
            .agent_session()
            .ok_or(Refusal::NotTheAuthor(draft.id))?;
        let is_told = |send_back| Some(send_back) <= told.send_back;
        let correction = correction_of(draft, is_told);
        let new = NewRevision {
            // The agent may not have read the target again, so a conflict stays for the person to judge.
            base: draft.base,
            correction: Some(correction.as_str()).filter(|text| !text.is_empty()),
            model: self.here.model.as_deref(),
            ..checked.as_revision(content, Author::Proposer, tx.now)
        };
        let revision = advance(tx, draft, new)?.state.revision;
        answer_send_backs(tx, draft, revision, is_told)?;
        let known = ReviewState {
            send_back: None,
            ..tx.review_state(draft.id)?
        };
        tx.set_told(session, &known)?;
        Ok(revision)
    }
}

/// One correction, made of those of a draft's open send-backs that are wanted.
pub fn correction_of(draft: &Draft, is_wanted: impl Fn(SendBackId) -> bool) -> String {
    let mut typed = Vec::new();
    for send_back in &draft.send_backs {
        if is_wanted(send_back.id) && !send_back.text.is_empty() {
            typed.push(send_back.text.as_str());
        }
    }
    let notes: Vec<&Note> = draft
        .notes
        .iter()
        .filter(|note| note.send_back.is_some_and(&is_wanted))
        .collect();
    correction_with_notes(&typed.join("\n\n"), &notes)
}

/// A correction for the model also holds all that the author was sent and has not answered.
pub(super) fn correction_for_model(draft: &Draft, typed: &str) -> Result<String> {
    if draft.send_backs.is_empty() {
        return correction_for(draft, typed);
    }
    let mut texts: Vec<&str> = draft
        .send_backs
        .iter()
        .map(|one| one.text.as_str())
        .collect();
    texts.push(typed);
    texts.retain(|text| !text.is_empty());
    let mut notes: Vec<&Note> = draft.notes.iter().collect();
    notes.retain(|note| note.answered_by.is_none());
    Ok(correction_with_notes(&texts.join("\n\n"), &notes))
}

/// Records that a revision answers these of a draft's open send-backs, and their notes.
pub(super) fn answer_send_backs(
    tx: &Tx,
    draft: &Draft,
    revision: u32,
    is_answered: impl Fn(SendBackId) -> bool,
) -> Result<()> {
    // A note that was removed after it had been sent still tells what was asked for.
    for note in tx.notes(draft.id)? {
        if note.send_back.is_some_and(&is_answered) {
            tx.mark_answered(note.id, revision)?;
        }
    }
    // These come last, because a note names its send-back only while that is open.
    for send_back in &draft.send_backs {
        if is_answered(send_back.id) {
            tx.close_send_back(send_back.id)?;
        }
    }
    Ok(())
}
