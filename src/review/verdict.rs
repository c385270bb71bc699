//! Accept, decline and skip. A verdict holds only for the revision that the person saw.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Checked, Question, Refusal, Workspace, apply::apply, assess::recheck, conflict, gate};
use crate::{
    base::id::Id,
    delta::{self, ReviewEvent},
    kind::text,
    store::{Draft, Status, Store, Tx, Unsent},
};

/// How often `wait` looks at the store.
const WAIT_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Verdict {
    Accept,
    Decline,
    Skip,
}

/// A draft as the person saw it.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub id: Id,
    /// None stands for whichever revision is current.
    pub revision: Option<u32>,
    pub consent: Consent,
}

/// What the person has agreed to beyond the draft itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Consent {
    None,
    /// This question, for as long as it would still be asked in the same way.
    To(Question),
    Any,
}

/// A draft, together with how its review stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Decided {
    pub draft: Draft,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::Decline => "decline",
            Self::Skip => "skip",
        }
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
            revision: Some(revision),
            ..Self::current(id)
        }
    }

    pub fn of(draft: &Draft) -> Self {
        Self::at(draft.id, draft.state.revision)
    }

    /// The draft, if it is still pending and still the one that was seen.
    pub(super) fn confirm(&self, store: &Store) -> Result<Draft> {
        let id = self.id;
        let draft = store.existing_draft(id)?;
        if !draft.is_pending() {
            let status = draft.state.status;
            return Err(Refusal::AlreadyDecided { id, status }.into());
        }
        let current = draft.state.revision;
        match self.revision {
            Some(seen) if seen != current => {
                Err(Refusal::StaleRevision { id, seen, current }.into())
            }
            _ => Ok(draft),
        }
    }
}

impl Consent {
    fn answers(&self, question: &Question) -> bool {
        match self {
            Self::None => false,
            Self::To(agreed) => agreed == question,
            Self::Any => true,
        }
    }
}

impl Decided {
    /// None for a draft that still waits for its first verdict, or was withdrawn without one.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.draft.state.status {
            Status::Accepted => Some(Verdict::Accept),
            Status::Declined => Some(Verdict::Decline),
            Status::Pending if self.draft.state.skipped => Some(Verdict::Skip),
            Status::Pending | Status::Withdrawn => None,
        }
    }
}

impl Serialize for Decided {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shape<'a> {
            verdict: &'static str,
            reason: Option<&'a str>,
            #[serde(flatten)]
            draft: &'a Draft,
        }
        let verdict = match self.verdict() {
            Some(Verdict::Accept) => "accepted",
            Some(Verdict::Decline) => "declined",
            Some(Verdict::Skip) => "skipped",
            None if self.draft.state.status == Status::Withdrawn => "withdrawn",
            None => "pending",
        };
        let draft = &self.draft;
        let reason = draft.reason.as_deref();
        Shape {
            verdict,
            reason,
            draft,
        }
        .serialize(serializer)
    }
}

impl Workspace {
    /// Gives one verdict on each draft, in one transaction that undoes as one step. A draft that is refused stays as it was.
    pub fn decide(
        &self,
        verdict: Verdict,
        drafts: &[Seen],
    ) -> Result<Vec<Result<Decided, Refusal>>> {
        self.store.write(self.person_action(verdict.name())?, |tx| {
            drafts
                .iter()
                .map(|seen| decide(tx, verdict, seen, None))
                .collect()
        })
    }

    /// Declines each draft, and keeps the reason for its author.
    pub fn decline_because(
        &self,
        drafts: &[Seen],
        reason: &str,
    ) -> Result<Vec<Result<Decided, Refusal>>> {
        let verdict = Verdict::Decline;
        let reason = Some(reason.trim()).filter(|reason| !reason.is_empty());
        self.store.write(self.person_action(verdict.name())?, |tx| {
            drafts
                .iter()
                .map(|seen| decide(tx, verdict, seen, reason))
                .collect()
        })
    }

    pub fn decide_one(&self, verdict: Verdict, seen: &Seen) -> Result<Result<Decided, Refusal>> {
        let action = self.person_action(verdict.name())?;
        self.store
            .write(action, |tx| decide(tx, verdict, seen, None))
    }

    /// Waits until none of the drafts is pending, or until the time is up, and gives them as they stand.
    /// An agent also stops waiting when one is sent back to it, since the person now waits for the agent.
    /// `before_waiting` is called once the drafts are marked as waited for, unless there is no need to wait.
    pub fn wait(
        &self,
        ids: &[Id],
        limit: Duration,
        before_waiting: impl FnOnce(),
    ) -> Result<Vec<Decided>> {
        for id in ids {
            if self.store.draft_state(*id)?.is_none() {
                self.store.existing_draft(*id)?;
            }
        }
        // An agent's sandbox may let it read the store and not write there. It can wait all the same.
        let _waiting = match self.caller.agent() {
            Some(_) => self.store.attend_as_waiting(ids).ok(),
            None => None,
        };
        let started = Instant::now();
        if !limit.is_zero() && self.must_wait_for(ids)? {
            before_waiting();
        }
        while self.must_wait_for(ids)? && started.elapsed() < limit {
            thread::sleep(WAIT_INTERVAL);
            self.close_abandoned_gates()?;
        }
        self.store.read(|| {
            let mut all = Vec::new();
            for id in ids {
                let draft = self.store.existing_draft(*id)?;
                all.push(Decided { draft });
            }
            Ok(all)
        })
    }

    fn must_wait_for(&self, ids: &[Id]) -> Result<bool> {
        let mut any_is_pending = false;
        for id in ids {
            let state = self.store.draft_state(*id)?;
            if state.is_some_and(|state| state.status == Status::Pending) {
                if self.is_sent_back_to_caller(*id)? {
                    return Ok(false);
                }
                any_is_pending = true;
            }
        }
        Ok(any_is_pending)
    }
}

/// A refusal comes before any write, and lets the transaction go on. An error ends it.
fn decide(
    tx: &Tx,
    verdict: Verdict,
    seen: &Seen,
    reason: Option<&str>,
) -> Result<Result<Decided, Refusal>> {
    let mut draft = match seen.confirm(tx) {
        Ok(draft) => draft,
        Err(error) => return Ok(Err(Refusal::from_error(error)?)),
    };
    tx.set_subject(draft.id);
    match verdict {
        Verdict::Accept => {
            let checked = match check_for_accept(tx, &draft, &seen.consent)? {
                Ok(checked) => checked,
                Err(refusal) => return Ok(Err(refusal)),
            };
            draft.state.item_id = if checked.kind == text::KIND {
                gate::keep_if_asked(tx, &draft)?
            } else {
                Some(apply(tx, &checked, Some(draft.id), &draft.origin)?)
            };
            draft.state.status = Status::Accepted;
        }
        Verdict::Decline => {
            draft.state.status = Status::Declined;
            draft.reason = tx.set_reason(draft.id, reason)?;
            tx.discard_unsent(Unsent::Reason(draft.id))?;
        }
        Verdict::Skip => draft.state.skipped = true,
    }
    tx.set_draft_state(draft.id, draft.state)?;
    delta::record_review(tx, &draft, ReviewEvent::Decided)?;
    Ok(Ok(Decided { draft }))
}

fn check_for_accept(tx: &Tx, draft: &Draft, consent: &Consent) -> Result<Result<Checked, Refusal>> {
    let checked = match recheck(tx, draft)? {
        Ok(checked) => checked,
        Err(cause) => {
            return Ok(Err(Refusal::CannotApply {
                id: draft.id,
                cause,
            }));
        }
    };
    match conflict::question(tx, draft, &checked, tx.now)? {
        Some(question) if !consent.answers(&question) => Ok(Err(Refusal::NeedsConsent(question))),
        _ => Ok(Ok(checked)),
    }
}
