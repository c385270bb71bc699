//! Making drafts: from a script, from an agent, or by asking the model.

use anyhow::{Result, bail};

use super::{Checked, Workspace};
use crate::{
    base::{
        id::Id,
        origin::{self, Origin},
        process::Cancel,
    },
    kind::{Kind, Operation},
    model::{
        Model, Prompt,
        prompt::{Attachment, Request},
    },
    store::{self, Action, Author, Content, Draft, NewSession, Tx},
};

/// What a person asks the model for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DraftRequest {
    pub text: String,
    /// Only drafts of this kind.
    pub kind: Option<Kind>,
    /// Items whose whole text the model is given.
    pub material: Vec<Id>,
    pub attachments: Vec<Attachment>,
}

/// The model gave no draft that could be used.
#[derive(Debug)]
pub struct NoDrafts {
    /// What was still wrong after the repair round. With none, it proposed nothing.
    pub problems: Vec<String>,
}

/// The model's answer to a request, not stored yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub request: String,
    operations: Vec<Operation>,
    rejected: Vec<String>,
    model: String,
    /// The latest change in the log when the model was shown the library.
    shown_at: i64,
}

/// The drafts that a request led to.
#[derive(Clone, Debug, PartialEq)]
pub struct Asked {
    pub drafts: Vec<Draft>,
    /// One line for each operation that was still invalid after the repair round.
    pub rejected: Vec<String>,
}

impl Workspace {
    /// Stores all of the operations as one review session, or none of them.
    pub fn propose(&self, prompt: Option<&str>, operations: &[Checked]) -> Result<Vec<Draft>> {
        // The pi extension tells the agent's shell which run it is in, so those drafts join the tools' drafts.
        let run = match self.caller.agent() {
            Some(agent) => origin::variable("DRAFTS_TUI_RUN").or(agent.session.clone()),
            None => None,
        };
        let session = NewSession {
            prompt: prompt.unwrap_or_default(),
            origin: &self.here,
            run: run.as_deref(),
        };
        self.propose_in_session(session, operations)
    }

    pub fn propose_in_session(
        &self,
        session: NewSession,
        operations: &[Checked],
    ) -> Result<Vec<Draft>> {
        let action = Action::by_agent("propose", &session.origin.project);
        self.propose_as(action, session, operations)
    }

    pub(super) fn propose_as(
        &self,
        action: Action,
        session: NewSession,
        operations: &[Checked],
    ) -> Result<Vec<Draft>> {
        // Redacting and compressing come before the lock is taken.
        let contents = contents_of(operations)?;
        self.store.write(action, |tx| {
            let drafts = insert_drafts(tx, session, operations, &contents)?;
            self.note_author(tx, &drafts)?;
            Ok(drafts)
        })
    }

    /// Asks the model, and stores what it proposes as one review session.
    pub fn ask(&self, request: &DraftRequest, cancel: &Cancel) -> Result<Asked> {
        self.save_proposal(&self.ask_model(request, cancel)?)
    }

    /// The slow half of [`Self::ask`]. It writes nothing.
    pub fn ask_model(&self, request: &DraftRequest, cancel: &Cancel) -> Result<Proposal> {
        let model = Model::find(&self.config)?;
        let kinds: Vec<Kind> = match request.kind {
            Some(only) => vec![only],
            None => Kind::all().collect(),
        };
        let shown_at = self.store.last_change()?;
        let asked_for = Request {
            text: &request.text,
            kinds: &kinds,
            material: &request.material,
            attachments: &request.attachments,
        };
        let prompt = Prompt::for_request(&self.store, &self.config.model, &self.here, &asked_for)?;
        let demand = |operation: &Operation, _| match request.kind {
            Some(only) if operation.kind != only => bail!("kind: only {only} was asked for"),
            _ => operation.ensure_can_be_proposed(),
        };
        let reply = self.consult(&model, &prompt, &self.here, cancel, &demand)?;
        if reply.valid.is_empty() {
            bail!(NoDrafts {
                problems: reply.problems
            });
        }
        Ok(Proposal {
            request: request.text.clone(),
            operations: reply
                .valid
                .into_iter()
                .map(Checked::into_operation)
                .collect(),
            rejected: reply.problems,
            model: reply.model,
            shown_at,
        })
    }

    pub fn save_proposal(&self, proposal: &Proposal) -> Result<Asked> {
        let mut rejected = proposal.rejected.clone();
        let mut operations = Vec::new();
        for operation in &proposal.operations {
            match Checked::new(&self.store, operation.clone()) {
                Ok(checked) => operations.push(checked.shown_at(&self.store, proposal.shown_at)?),
                Err(error) if store::is_store_failure(&error) => return Err(error),
                Err(error) => rejected.push(format!("{error:#}")),
            }
        }
        let origin = Origin {
            model: Some(proposal.model.clone()),
            ..self.here.clone()
        };
        let session = NewSession {
            prompt: &proposal.request,
            origin: &origin,
            run: None,
        };
        let drafts = self.propose_in_session(session, &operations)?;
        Ok(Asked { drafts, rejected })
    }
}

/// Stores operations as drafts of one session, as part of a larger transaction.
pub fn propose_in(tx: &Tx, session: NewSession, operations: &[Checked]) -> Result<Vec<Draft>> {
    insert_drafts(tx, session, operations, &contents_of(operations)?)
}

fn contents_of(operations: &[Checked]) -> Result<Vec<Content>> {
    operations.iter().map(Checked::content).collect()
}

fn insert_drafts(
    tx: &Tx,
    session: NewSession,
    operations: &[Checked],
    contents: &[Content],
) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    let mut opened_session = None;
    for (checked, content) in operations.iter().zip(contents) {
        let op = checked.op();
        let target = checked.target_id();
        // An agent that repeats itself gets its pending draft back.
        if session.run.is_some()
            && let Some(twin) = tx.pending_twin(op, target, content, &session.origin.project)?
        {
            drafts.push(twin);
            continue;
        }
        let session_id = match opened_session {
            Some(id) => id,
            None => tx.open_session(session, tx.now)?,
        };
        opened_session = Some(session_id);
        let id = tx.new_id()?;
        let first = checked.as_revision(content, Author::Proposer, tx.now);
        tx.insert_draft(id, session_id, op, target, &first)?;
        drafts.push(tx.existing_draft(id)?);
    }
    Ok(drafts)
}
