//! An agent's plan in review. It is a gated text with an author: it stays in the queue when nobody waits any longer, and a
//! verdict that was not handed over reaches the agent later as news.
//!
//! An adapter, whose workspace has the agent's session as its caller, takes these steps:
//!
//! 1. [`Workspace::submit_plan`]. If that fails, nothing was queued.
//! 2. `host::screen::summon`, which opens a screen if none is open and the settings say how.
//! 3. [`Workspace::wait_for_plan`], which gives the [`PlanOutcome`]. `present` has the words for it.
//! 4. It gives the outcome to the agent, and only then calls [`Workspace::record_handed_over`]. If the agent has stopped
//!    listening, it drops the [`SubmittedPlan`] instead.
//!
//! Where the agent asks in a dialog of its own too, every later event of that session calls [`Workspace::withdraw_plan`]
//! for each of [`Workspace::plans_in_dialog`], before it takes the news.

mod submit;

use std::time::Duration;

use anyhow::Result;

pub use self::submit::PlanRequest;
use super::{
    Receipt, Workspace, correction_of, correction_with_notes,
    gate::{MaskedText, has_settled_verdict},
    unsent_notes,
};
use crate::{
    base::{
        id::Id,
        process::{Cancel, GaveUp},
    },
    kind::text,
    store::{Action, Attending, Draft, Plan, ReviewState, Status, Tx},
};

/// A plan that this process waits for. It holds the plan's secrets, and the screen marks the draft for as long as it lives.
pub struct SubmittedPlan {
    pub draft: Id,
    /// The title of the plan whose place this one took, unless it is the next version that the person asked for.
    pub replaced_title: Option<String>,
    submission: u32,
    masked: MaskedText,
    /// This version was not stored, because it would have replaced edits that the agent must hear of first.
    held_back: Option<PlanOutcome>,
    _waiting: Attending,
}

/// What to do while no screen is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WithoutScreen {
    /// For an agent that shows a dialog of its own meanwhile, so that the person sees what it waits for.
    KeepWaiting,
    /// For an agent that would seem to hang. The plan stays in the queue.
    StopWaiting,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanOutcome {
    /// As the store has it, with its masks.
    pub draft: Draft,
    pub verdict: PlanVerdict,
    /// What the agent knows once it has been given this.
    told: Option<ReviewState>,
}

/// Its texts have the secrets of the submitted version in place of their masks.
#[derive(Clone, Debug, PartialEq)]
pub enum PlanVerdict {
    Approved {
        /// The whole plan, as the person left it.
        text: String,
        is_edited: bool,
        /// The notes that the person pinned and did not send, each under its quote. It is usually empty.
        notes: String,
    },
    /// The agent is to submit another version.
    SentBack {
        /// What the person typed, and each note under its quote. It is empty if there are only edits.
        correction: String,
        edits: Option<EditedText>,
    },
    Declined {
        /// The reason, and each note under its quote. It may be empty.
        remarks: String,
    },
    NotYet(NoVerdict),
}

#[derive(Clone, Debug, PartialEq)]
pub struct EditedText {
    pub before: String,
    pub after: String,
}

/// Why a wait ended without a verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoVerdict {
    TimedOut,
    Cancelled,
    /// No screen was open, or the last one was closed.
    NoScreen,
    /// The person answered in the agent's own dialog.
    Withdrawn,
    /// The session has submitted the plan again, and that submission gets the verdict.
    Replaced,
}

impl Workspace {
    /// Waits until the plan has a verdict or has been sent back. A skip is neither. It writes nothing.
    pub fn wait_for_plan(
        &self,
        plan: &SubmittedPlan,
        limit: Duration,
        without_screen: WithoutScreen,
        cancel: &Cancel,
    ) -> Result<PlanOutcome> {
        if let Some(outcome) = &plan.held_back {
            return Ok(outcome.clone());
        }
        // If the store fails, reading the outcome says how.
        let is_undecided = || self.is_undecided(plan).unwrap_or(false);
        let has_screen = || self.store.attendance().is_ok_and(|all| all.has_screen);
        let may_wait = || without_screen == WithoutScreen::KeepWaiting || has_screen();
        let is_over = || has_settled_verdict(is_undecided) || !may_wait();
        let if_undecided = match cancel.wait_for(limit, is_over) {
            Ok(()) => NoVerdict::NoScreen,
            Err(GaveUp::Cancelled) => NoVerdict::Cancelled,
            Err(_) => NoVerdict::TimedOut,
        };
        self.store.read(|| self.outcome_of(plan, if_undecided))
    }

    fn is_undecided(&self, plan: &SubmittedPlan) -> Result<bool> {
        let state = self.store.review_state(plan.draft)?;
        Ok(state.status == Status::Pending
            && state.send_back.is_none()
            && !self.is_replaced(plan)?)
    }

    fn is_replaced(&self, plan: &SubmittedPlan) -> Result<bool> {
        let stored = self.store.plan(plan.draft)?;
        Ok(stored.is_none_or(|stored| stored.submissions != plan.submission))
    }

    fn outcome_of(&self, plan: &SubmittedPlan, if_undecided: NoVerdict) -> Result<PlanOutcome> {
        let mut draft = self.store.existing_draft(plan.draft)?;
        self.locate_notes(&mut draft)?;
        let masked = &plan.masked;
        let with_secrets = |text: &str| masked.secrets.put_back(text);
        let current = text::content(&draft.operation.input);
        let is_edited = current != masked.text;
        let reason = draft.reason.as_deref().unwrap_or_default();
        let remarks = with_secrets(&correction_with_notes(reason, &unsent_notes(&draft)));

        let verdict = match draft.state.status {
            _ if self.is_replaced(plan)? => PlanVerdict::NotYet(NoVerdict::Replaced),
            Status::Accepted => PlanVerdict::Approved {
                text: masked.approved(&draft)?,
                is_edited,
                notes: remarks,
            },
            Status::Declined => PlanVerdict::Declined { remarks },
            Status::Withdrawn => PlanVerdict::NotYet(NoVerdict::Withdrawn),
            Status::Pending if draft.send_backs.is_empty() => PlanVerdict::NotYet(if_undecided),
            Status::Pending => PlanVerdict::SentBack {
                correction: with_secrets(&correction_of(&draft, |_| true)),
                edits: is_edited.then(|| EditedText {
                    before: with_secrets(&masked.text),
                    after: with_secrets(current),
                }),
            },
        };
        let told = match verdict {
            PlanVerdict::NotYet(_) => None,
            _ => self.state_once_told(draft.id)?,
        };
        Ok(PlanOutcome {
            draft,
            verdict,
            told,
        })
    }

    fn state_once_told(&self, draft: Id) -> Result<Option<ReviewState>> {
        let Some(session) = self.agent_session() else {
            return Ok(None);
        };
        let current = self.store.review_state(draft)?;
        let before = self.store.told(session, draft)?;
        Ok(before.map(|before| current.once_told(&before)))
    }

    /// Records that the agent has been given this outcome, so that it does not come again as news.
    pub fn record_handed_over(&self, plan: SubmittedPlan, outcome: &PlanOutcome) -> Result<()> {
        let (Some(session), Some(told)) = (self.agent_session(), &outcome.told) else {
            return Ok(());
        };
        self.store.write(Action::UNLOGGED, |tx| {
            tx.set_told(session, told)?;
            tx.end_plan_dialog(plan.draft)
        })
    }

    /// Whether the draft is a plan that the calling agent's session submitted.
    pub fn is_own_plan(&self, draft: Id) -> Result<bool> {
        let Some(session) = self.agent_session() else {
            return Ok(false);
        };
        Ok(self.store.plan(draft)?.is_some() && self.store.told(session, draft)?.is_some())
    }

    /// The plans about which the calling agent has been asking in its own dialog. It is one indexed read.
    pub fn plans_in_dialog(&self) -> Result<Vec<Plan>> {
        match self.agent_session() {
            Some(session) => self.store.plans_in_dialog(session),
            None => Ok(Vec::new()),
        }
    }

    /// Takes out of the queue a plan that the person has answered in the calling agent's own dialog, and says whether it
    /// did. Whoever still waits for it stops. One that was decided or sent back here, or submitted again since, stays.
    pub fn withdraw_plan(&self, draft: Id, submission: u32) -> Result<bool> {
        let Some(session) = self.agent_session() else {
            return Ok(false);
        };
        let action = Action::by_agent("withdraw", &self.here.project);
        self.store.write(action, |tx| {
            let is_meant = |plan: Plan| plan.is_in_dialog && plan.submissions == submission;
            if !tx.plan(draft)?.is_some_and(is_meant) {
                return Ok(false);
            }
            tx.end_plan_dialog(draft)?;
            let mut draft = tx.existing_draft(draft)?;
            if !draft.is_pending() || !draft.send_backs.is_empty() {
                return Ok(false);
            }
            draft.state.status = Status::Withdrawn;
            tx.set_draft_state(draft.id, draft.state)?;
            record_own_change(tx, session, draft.id)?;
            Ok(true)
        })
    }
}

impl PlanOutcome {
    /// What the agent has been told with this, for when [`Workspace::record_handed_over`] fails.
    pub fn receipt(&self) -> Receipt {
        Receipt(Vec::from_iter(self.told))
    }
}

/// The agent has itself taken the draft out of the queue or put it back, so that is no news. It has not heard of any edits.
fn record_own_change(tx: &Tx, session: &str, draft: Id) -> Result<()> {
    let Some(told) = tx.told(session, draft)? else {
        return Ok(());
    };
    let state = ReviewState {
        revision: told.revision,
        ..tx.review_state(draft)?
    };
    tx.set_told(session, &state)
}
