//! The tool that submits a plan. Its wait may be long, so a server does that apart from its other calls.

use std::time::{Duration, Instant};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Reply};
use crate::{
    base::{caller, process::Cancel},
    host::{
        screen::{self, NoScreen},
        upkeep,
    },
    review::{PlanOutcome, PlanRequest, PlanVerdict, SubmittedPlan, WithoutScreen, Workspace},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submit {
    /// The whole plan in Markdown, starting with a heading that names it.
    plan: String,
}

/// A call whose plan is in the queue. Dropping it leaves the verdict to come as news.
pub struct PlanCall {
    /// With a connection of its own.
    workspace: Workspace,
    plan: SubmittedPlan,
}

/// The result of a call, before the agent has it.
pub struct PlanReply {
    pub text: String,
    call: PlanCall,
    outcome: PlanOutcome,
}

impl Submit {
    pub(super) fn submit(self, call: &Call) -> Result<Reply> {
        let workspace = call.workspace.reopen()?;
        let plan = workspace.submit_plan(&PlanRequest {
            text: &self.plan,
            prompt: &call.run.prompt,
            has_own_dialog: false,
        })?;
        upkeep::start(&workspace.store);
        Ok(Reply::Waiting(Box::new(PlanCall { workspace, plan })))
    }
}

impl PlanCall {
    /// What the agent's own window shows the person meanwhile.
    pub fn progress(&self) -> String {
        format!("Waiting for your verdict on plan {}.", self.plan.draft)
    }

    /// Opens a screen if the settings say how, and waits for the verdict. The `limit` covers both.
    pub fn wait(
        self,
        limit: Duration,
        without_screen: WithoutScreen,
        cancel: &Cancel,
    ) -> Result<PlanReply> {
        let workspace = &self.workspace;
        let look = |limit| workspace.wait_for_plan(&self.plan, limit, without_screen, cancel);
        let started = Instant::now();
        let mut outcome = look(Duration::ZERO)?;
        let mut screen = Ok(());
        // A job runs while nobody watches, and its time is limited.
        if is_undecided(&outcome) && !caller::is_in_job() {
            screen = screen::summon(workspace, cancel);
            outcome = look(limit.saturating_sub(started.elapsed()))?;
        }
        let mut text = match screen {
            Err(failure) if failure != NoScreen::NoCommand && is_undecided(&outcome) => {
                format!("{outcome} Tell them too that {failure}.")
            }
            _ => outcome.to_string(),
        };
        if is_undecided(&outcome)
            && let Some(declined) = workspace.declined_like(&outcome.draft)?
        {
            text.push_str(&format!("\nThis is {declined}"));
        }
        Ok(PlanReply {
            text,
            call: self,
            outcome,
        })
    }
}

fn is_undecided(outcome: &PlanOutcome) -> bool {
    matches!(outcome.verdict, PlanVerdict::NotYet(_))
}

impl PlanReply {
    /// If this fails, the worst is that the agent hears the verdict twice.
    pub fn record_handed_over(self) {
        let PlanCall { workspace, plan } = self.call;
        let _ = workspace.record_handed_over(plan, &self.outcome);
    }
}
