//! Reviewing the plan of an agent's plan mode. This is the one hook that waits.

use std::{mem, sync::mpsc, thread, time::Duration};

use anyhow::{Context, Result};

use super::{
    Session,
    adapter::{Adapter, PlanAnswer},
    spool,
};
use crate::{
    agent::plan::{PlanCall, PlanReply},
    base::process::Cancel,
    kind::source,
    present,
    review::{NoVerdict, PlanRequest, PlanVerdict, Workspace},
    store::Store,
};

/// The agent is told to give the hook this long.
pub const PLAN_TIME_LIMIT: Duration = Duration::from_secs(4 * 24 * 3600);
/// We end first, so that the agent sees no hook that timed out.
const TIME_TO_WAIT: Duration = PLAN_TIME_LIMIT.saturating_sub(Duration::from_secs(600));
/// A locked store holds up the agent for no longer than this.
const TIME_TO_SUBMIT: Duration = Duration::from_secs(5);

pub fn review<A: Adapter>(session: &Session, event: &A, text: &str) -> Result<()> {
    let expected = session.remember(|memory| mem::take(&mut memory.plans_to_repeat))?;
    if expected.unwrap_or_default().contains(&digest(text)) {
        return Ok(());
    }
    let call = match submit(session, text) {
        Ok(call) => call,
        Err(error) => {
            let cause = present::explain(&error);
            let notice = format!("This plan could not be put up for review: {cause}");
            return event.plan_reply(PlanAnswer::Leave(notice)).send();
        }
    };
    let result = call.wait(TIME_TO_WAIT, A::WITHOUT_SCREEN, &Cancel::default())?;
    let Some(answer) = answer_to(&result, text) else {
        return Ok(());
    };
    let reply = event.plan_reply(answer);
    if reply.block.is_some()
        && let PlanVerdict::Approved { text, notes, .. } = &result.outcome.verdict
    {
        let digests = vec![digest(text), digest(&with_notes(text, notes))];
        session.remember(|memory| memory.plans_to_repeat = digests)?;
    }
    reply.send()?;
    // A verdict that only the person was shown is still news to the model.
    if !reply.reaches_model() {
        return Ok(());
    }
    let receipt = result.outcome.receipt();
    if result.record_without_waiting().is_err() {
        session.remember(|memory| memory.delivered.merge(&receipt))?;
        let entry = spool::Entry::told(&session.envelope.session_id, receipt);
        spool::add(&session.config.data, &entry)?;
    }
    Ok(())
}

/// Takes out of the queue what the person has answered in the agent's own dialog.
pub fn withdraw(session: &Session, workspace: &Workspace) -> Result<()> {
    for plan in workspace.plans_in_dialog()? {
        let withdrawn = workspace.withdraw_plan(plan.draft, plan.submissions);
        if withdrawn.is_err() {
            let entry = spool::Entry::withdrawal(session, &plan);
            spool::add(&session.config.data, &entry)?;
        }
    }
    Ok(())
}

/// Both opening and writing may wait for a lock, so they are done on a thread that can be left behind.
fn submit(session: &Session, text: &str) -> Result<PlanCall> {
    let (session, text) = (session.clone(), text.to_owned());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let request = PlanRequest {
            text: &text,
            prompt: "",
            has_own_dialog: true,
        };
        let store = Store::open(&session.config.data);
        let call = store.and_then(|store| PlanCall::submit(session.workspace_on(store), &request));
        let _ = sender.send(call);
    });
    let submitted = receiver.recv_timeout(TIME_TO_SUBMIT).ok();
    submitted.context("the store is locked")?
}

/// It covers the secrets too, since a plan with other values is not the one that was approved.
fn digest(plan: &str) -> String {
    source::content_hash(plan).to_string()
}

/// An approval carries nothing but the plan.
fn with_notes(plan: &str, notes: &str) -> String {
    if notes.is_empty() {
        return plan.to_owned();
    }
    format!("{}\n\n## The user's notes\n\n{notes}\n", plan.trim_end())
}

/// None if nobody listens any longer.
fn answer_to<'a>(result: &'a PlanReply, submitted: &'a str) -> Option<PlanAnswer<'a>> {
    let outcome = &result.outcome;
    Some(match &outcome.verdict {
        PlanVerdict::Approved {
            text,
            is_edited,
            notes,
        } => PlanAnswer::Approve {
            outcome,
            submitted,
            text: with_notes(text, notes),
            is_edited: *is_edited || !notes.is_empty(),
        },
        PlanVerdict::SentBack { .. } | PlanVerdict::Declined { .. } => PlanAnswer::Refuse(outcome),
        PlanVerdict::NotYet(NoVerdict::Withdrawn | NoVerdict::Replaced) => return None,
        PlanVerdict::NotYet(_) => {
            let mut notice = present::plan_is_queued(outcome.draft.id);
            if let Some(failure) = &result.screen_failure {
                notice = format!("{failure}. {notice}");
            }
            if let Some(declined) = &result.declined {
                notice.push_str(&format!(" It is {declined}"));
            }
            PlanAnswer::Leave(notice)
        }
    })
}
