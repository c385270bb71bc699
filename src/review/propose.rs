//! Making drafts: from a script, from an agent, or by asking the model.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::{Checked, Desk};
use crate::{
    base::{
        id::Id,
        origin::{self, Origin},
        process::Cancel,
        text,
    },
    kind::{FieldsExt, Kind, Operation},
    model::{Model, Prompt, prompt, reply},
    redact,
    store::{Action, Actor, Author, Draft, NewSession, Tx},
};

/// What a person asks the model for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub text: String,
    /// Only drafts of this kind.
    pub kind: Option<Kind>,
    /// Items whose whole text the model is given.
    pub material: Vec<Id>,
}

pub struct Asked {
    pub drafts: Vec<Draft>,
    /// One line for each operation that was still invalid after the repair round.
    pub rejected: Vec<String>,
}

/// A reply sorted into what can be used and what cannot.
#[derive(Default)]
pub(super) struct Sorted {
    pub valid: Vec<Checked>,
    pub problems: Vec<String>,
    pub model: String,
}

/// Stores operations as drafts of one session. In an agent's run, one that is already pending is given back, not added.
pub fn propose_in(tx: &Tx, session: NewSession, operations: &[Checked]) -> Result<Vec<Draft>> {
    let mut session_id = None;
    let mut store_one = |checked: &Checked| {
        let (op, target) = (checked.op, checked.target_id());
        if session.run.is_some()
            && let Some(twin) =
                tx.pending_twin(op, target, &checked.content, &session.origin.project)?
        {
            return Ok(twin);
        }
        let session_id =
            *session_id.insert(session_id.map_or_else(|| tx.open_session(session, tx.now), Ok)?);
        let id = tx.new_id()?;
        tx.insert_draft(
            id,
            session_id,
            op,
            target,
            &checked.as_revision(Author::Proposer, tx.now),
        )?;
        tx.existing_draft(id)
    };
    operations.iter().map(&mut store_one).collect()
}

impl Desk {
    /// Stores all of the operations as one review session, or none of them.
    pub fn propose(&self, prompt: Option<&str>, operations: &[Checked]) -> Result<Vec<Draft>> {
        // The pi extension tells the agent's shell which run it is in, so those drafts join the tools' drafts.
        let run = origin::variable("DRAFTS_TUI_RUN")
            .or(self.here.session.clone())
            .filter(|_| self.is_agent);
        let session = NewSession {
            prompt: prompt.unwrap_or_default(),
            origin: &self.here,
            run: run.as_deref(),
        };
        self.propose_as(Actor::Agent, session, operations)
    }

    pub fn propose_as(
        &self,
        actor: Actor,
        session: NewSession,
        operations: &[Checked],
    ) -> Result<Vec<Draft>> {
        let action = Action {
            actor,
            name: "propose",
            project: &session.origin.project,
        };
        self.store
            .write(action, |tx| propose_in(tx, session, operations))
    }

    /// Asks the model, and stores what it proposes as one review session.
    pub fn ask(&self, request: &Request, cancel: &Cancel) -> Result<Asked> {
        let model = Model::find(&self.config)?;
        let kinds: Vec<Kind> = Kind::all()
            .filter(|kind| request.kind.is_none_or(|only| only == *kind))
            .collect();
        let prompt = prompt::request(
            &self.store,
            &self.here,
            &request.text,
            &kinds,
            &request.material,
        )?;
        let sorted = self.consult(
            &model,
            &prompt,
            &self.here,
            cancel,
            |operation, _| match request.kind {
                Some(only) if operation.kind != only => bail!("kind: only {only} was asked for"),
                _ => Ok(()),
            },
        )?;
        if sorted.valid.is_empty() && !sorted.problems.is_empty() {
            bail!(
                "the model's reply was invalid, also after a repair round: {}",
                sorted.problems.join("; ")
            );
        }
        ensure!(
            !sorted.valid.is_empty(),
            "the model proposed no drafts; try saying more"
        );
        let origin = Origin {
            model: Some(sorted.model),
            ..self.here.clone()
        };
        let session = NewSession {
            prompt: &request.text,
            origin: &origin,
            run: None,
        };
        Ok(Asked {
            drafts: self.propose_as(Actor::Agent, session, &sorted.valid)?,
            rejected: sorted.problems,
        })
    }

    /// Calls the model, with one repair round if its reply has problems. `fits` sees each operation and how many there are.
    pub(super) fn consult(
        &self,
        model: &Model,
        prompt: &Prompt,
        origin: &Origin,
        cancel: &Cancel,
        fits: impl Fn(&Operation, usize) -> Result<()>,
    ) -> Result<Sorted> {
        let answer = model.call(prompt, origin, cancel)?;
        let mut first = Sorted {
            model: answer.model,
            ..self.sort(&answer.text, &fits)
        };
        if !first.problems.is_empty() {
            match model.call(
                &prompt::repair(prompt, &answer.text, &first.problems),
                origin,
                cancel,
            ) {
                Ok(repaired) => first.take_repair(self.sort(&repaired.text, &fits)),
                Err(error) if first.valid.is_empty() || cancel.is_cancelled() => return Err(error),
                Err(error) => first
                    .problems
                    .push(format!("the repair round failed: {error:#}")),
            }
        }
        cancel.check()?;
        Ok(first)
    }

    fn sort(&self, reply: &str, fits: &impl Fn(&Operation, usize) -> Result<()>) -> Sorted {
        let mut sorted = Sorted::default();
        let values = reply::operations(reply).unwrap_or_else(|error| {
            sorted.problems.push(error.to_string());
            Vec::new()
        });
        let total = values.len();
        for (value, number) in values.into_iter().zip(1..) {
            let title = value
                .pointer("/input/title")
                .and_then(Value::as_str)
                .filter(|title| !title.is_empty());
            let name = title
                .map(|title| format!(" ({})", text::clip(&redact::text(title), 60)))
                .unwrap_or_default();
            match Operation::parse(value).and_then(|operation| {
                fits(&operation, total).and_then(|()| Checked::new(&self.store, operation))
            }) {
                Ok(checked) => sorted.valid.push(checked),
                Err(error) => sorted
                    .problems
                    .push(format!("draft {number}{name}: {error:#}")),
            }
        }
        sorted
    }
}

impl Sorted {
    /// A repair may resend everything, send only the mended drafts, or give up on some. None may vanish unreported.
    fn take_repair(&mut self, mut repair: Self) {
        let expected = self.valid.len() + self.problems.len();
        if repair.valid.len() + repair.problems.len() < expected
            || repair.valid.len() < self.valid.len()
        {
            let name = |checked: &Checked| {
                (
                    checked.content.kind(),
                    checked.target_id(),
                    checked.outcome().title().to_owned(),
                )
            };
            self.valid.retain(|earlier| {
                repair
                    .valid
                    .iter()
                    .all(|later| name(later) != name(earlier))
            });
            self.valid.append(&mut repair.valid);
            if self.valid.len() >= expected {
                self.problems.clear();
            }
            self.problems
                .retain(|earlier| !repair.problems.contains(earlier));
            self.problems.append(&mut repair.problems);
        } else {
            (self.valid, self.problems) = (repair.valid, repair.problems);
        }
    }
}
