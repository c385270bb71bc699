//! Reviewing the plan of an agent's plan mode. This is the one hook that waits.

use std::time::Duration;

use anyhow::Result;

use super::{
    Session,
    adapter::{Adapter, PlanAnswer},
};
use crate::{
    base::process::Cancel,
    host::{
        screen::{self, NoScreen},
        upkeep,
    },
    kind::source,
    present, redact,
    review::{NoVerdict, PlanOutcome, PlanRequest, PlanVerdict},
    store::Store,
};

/// The agent is told to give the hook this long.
pub const PLAN_TIME_LIMIT: Duration = Duration::from_secs(4 * 24 * 3600);
/// We end first, so that the agent sees no hook that timed out.
const TIME_TO_WAIT: Duration = PLAN_TIME_LIMIT.saturating_sub(Duration::from_secs(600));

pub fn review<A: Adapter>(session: &Session, event: &A, text: &str) -> Result<()> {
    let approved = session.remember(|memory| memory.approved_plan.take())?;
    if approved.flatten() == Some(digest(text)) {
        return Ok(());
    }
    let submitted = Store::open(&session.config.data).and_then(|store| {
        let workspace = session.workspace_on(store);
        let plan = workspace.submit_plan(&PlanRequest {
            text,
            prompt: "",
            has_own_dialog: true,
        })?;
        Ok((workspace, plan))
    });
    let (workspace, plan) = match submitted {
        Ok(submitted) => submitted,
        Err(error) => {
            let cause = present::explain(&error);
            let notice = format!("This plan could not be put up for review: {cause}");
            return event.plan_reply(PlanAnswer::Leave(notice)).send();
        }
    };
    upkeep::start(&workspace.store);

    let cancel = Cancel::default();
    let no_screen = screen::summon(&workspace, &cancel).err();
    let outcome = workspace.wait_for_plan(&plan, TIME_TO_WAIT, A::WITHOUT_SCREEN, &cancel)?;
    let Some(answer) = answer_to(&outcome, no_screen) else {
        return Ok(());
    };
    if let PlanAnswer::Approve { text, .. } = &answer {
        session.remember(|memory| memory.approved_plan = Some(digest(text)))?;
    }
    event.plan_reply(answer).send()?;
    workspace.record_handed_over(plan, &outcome)
}

/// Tells an approved plan when the model repeats it. It gives no handle on a secret.
fn digest(plan: &str) -> String {
    source::content_hash(&redact::text(plan)).to_string()
}

/// None if nobody listens any longer.
fn answer_to(outcome: &PlanOutcome, no_screen: Option<NoScreen>) -> Option<PlanAnswer> {
    Some(match &outcome.verdict {
        PlanVerdict::Approved {
            text,
            is_edited,
            notes,
        } if notes.is_empty() => PlanAnswer::Approve {
            text: text.clone(),
            is_edited: *is_edited,
        },
        // An approval carries nothing but the plan.
        PlanVerdict::Approved { text, notes, .. } => PlanAnswer::Approve {
            text: format!("{}\n\n## The user's notes\n\n{notes}\n", text.trim_end()),
            is_edited: true,
        },
        PlanVerdict::SentBack { .. } | PlanVerdict::Declined { .. } => {
            PlanAnswer::Refuse(outcome.to_string())
        }
        PlanVerdict::NotYet(NoVerdict::Withdrawn | NoVerdict::Replaced) => return None,
        PlanVerdict::NotYet(_) => {
            let queued = present::plan_is_queued(outcome.draft.id);
            PlanAnswer::Leave(match no_screen {
                None | Some(NoScreen::NoCommand) => queued,
                Some(failure) => format!("{failure}. {queued}"),
            })
        }
    })
}
