//! Accept, decline and skip. A verdict holds only for the revision that the person saw.

use std::{fmt, thread, time::Duration};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Checked, Concern, Desk, apply::apply};
use crate::{
    base::{id::Id, process::Cancel, text},
    kind::Op,
    store::{Digest, Draft, Standing, Status, Store, Tx},
};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Verdict {
    Accept,
    Decline,
    Skip,
}

/// A draft as the person saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    pub id: Id,
    /// None stands for whichever revision is current.
    pub revision: Option<u32>,
    pub consent: Consent,
}

/// The person's answer to a [`Concern::Ask`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Consent {
    None,
    /// Go ahead, if the target is still as it was shown.
    To(Option<Digest>),
    Any,
}

/// A draft with its verdict.
#[derive(Debug, Serialize)]
pub struct Decided {
    pub verdict: &'static str,
    #[serde(flatten)]
    pub draft: Draft,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["accept", "decline", "skip"][self as usize]
    }

    pub fn past(self) -> &'static str {
        ["Accepted", "Declined", "Skipped"][self as usize]
    }
}

impl Seen {
    /// Whichever revision is current.
    pub fn current(id: Id) -> Self {
        Self {
            id,
            revision: None,
            consent: Consent::None,
        }
    }

    pub fn at(id: Id, revision: u32) -> Self {
        Self {
            id,
            revision: Some(revision),
            consent: Consent::None,
        }
    }

    /// The draft, if it is still pending and still the one that was seen.
    pub(super) fn confirm(&self, store: &Store) -> Result<Draft> {
        let draft = store.existing_draft(self.id)?;
        let Standing {
            status, revision, ..
        } = draft.standing;
        ensure!(draft.is_pending(), "{} was already {status}", self.id);
        let seen = self.revision.unwrap_or(revision);
        ensure!(
            seen == revision,
            "{} has changed: it is at revision {revision}, not {seen}",
            self.id
        );
        Ok(draft)
    }
}

impl From<Draft> for Decided {
    fn from(draft: Draft) -> Self {
        let verdict = match draft.standing.status {
            Status::Accepted => "accepted",
            Status::Declined => "declined",
            Status::Pending if draft.standing.skipped => "skipped",
            Status::Pending => "pending",
        };
        Self { verdict, draft }
    }
}

impl fmt::Display for Decided {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Draft {
            id,
            operation,
            title,
            standing,
            ..
        } = &self.draft;
        let (initial, rest) = self.verdict.split_at(1);
        write!(
            formatter,
            "{}{rest} {id} {}",
            initial.to_uppercase(),
            text::clip(title, 80)
        )?;
        match (standing.item_id, operation.op) {
            (Some(item), Op::Create) if item != *id => {
                write!(formatter, " (already saved as {item})")
            }
            (Some(item), Op::Update) => write!(formatter, " (updated {item})"),
            (Some(item), Op::Delete) => write!(formatter, " (deleted {item})"),
            _ => Ok(()),
        }
    }
}

impl Desk {
    /// Gives one verdict on each draft, in one transaction that undoes as one step. A draft that is refused stays as it was.
    pub fn decide(&self, verdict: Verdict, drafts: &[Seen]) -> Result<Vec<Result<Decided>>> {
        self.store.write(self.action(verdict.name())?, |tx| {
            drafts
                .iter()
                .map(|seen| decide(tx, verdict, seen))
                .collect()
        })
    }

    /// Waits until none of the drafts is pending, or until the time is up, and gives them as they stand.
    pub fn wait(&self, ids: &[Id], limit: Duration) -> Result<Vec<Decided>> {
        let is_decided = |id: &Id| {
            !matches!(
                self.store.standing(*id),
                Ok(Some(Standing {
                    status: Status::Pending,
                    ..
                }))
            )
        };
        ids.iter()
            .try_for_each(|id| self.store.existing_draft(*id).map(drop))?;
        let _ = Cancel::default().wait_for(limit, || {
            let done = ids.iter().all(is_decided);
            thread::sleep(Duration::from_millis(if done { 0 } else { 20 }));
            done
        });
        self.store.read(|| {
            ids.iter()
                .map(|id| Ok(self.store.existing_draft(*id)?.into()))
                .collect()
        })
    }
}

/// The inner error is a refusal, which comes before any write. The outer one ends the transaction.
fn decide(tx: &Tx, verdict: Verdict, seen: &Seen) -> Result<Result<Decided>> {
    let mut draft = match seen.confirm(tx) {
        Ok(draft) => draft,
        Err(refusal) => return Ok(Err(refusal)),
    };
    tx.concerning(draft.id);
    match verdict {
        Verdict::Accept => match vet(tx, &draft, seen.consent)? {
            Ok(checked) => {
                let item = apply(tx, &checked, Some(draft.id), &draft.origin)?;
                draft.standing = Standing {
                    status: Status::Accepted,
                    item_id: Some(item),
                    ..draft.standing
                };
            }
            Err(concern) => {
                return Ok(Err(
                    anyhow::Error::new(concern).context(format!("{} was not accepted", draft.id))
                ));
            }
        },
        Verdict::Decline => draft.standing.status = Status::Declined,
        Verdict::Skip => draft.standing.skipped = true,
    }
    tx.set_standing(draft.id, draft.standing)?;
    let decided = Decided::from(draft);
    tx.record_review(&decided.draft, decided.to_string())?;
    Ok(Ok(decided))
}

fn vet(tx: &Tx, draft: &Draft, consent: Consent) -> Result<Result<Checked, Concern>> {
    let checked = match Checked::of_draft(tx, draft)? {
        Ok(checked) => checked,
        impossible => return Ok(impossible),
    };
    let is_answered = consent == Consent::Any || consent == Consent::To(checked.base);
    Ok(checked
        .question(tx, draft, tx.now)?
        .filter(|_| !is_answered)
        .map_or(Ok(checked), Err))
}
