//! Submitting a plan and waiting for its verdict, as both the tool and the hook do.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{
    base::{caller, process::Cancel, text},
    host::{
        screen::{self, NoScreen},
        upkeep,
    },
    review::{
        DeclinedBefore, NoVerdict, PlanOutcome, PlanRequest, PlanVerdict, SubmittedPlan,
        WithoutScreen, Workspace,
    },
};

/// A call whose plan is in the queue. Dropping it leaves the verdict to come as news.
pub struct PlanCall {
    /// With a connection of its own.
    workspace: Workspace,
    plan: SubmittedPlan,
}

/// The result of a call, before the agent has it.
pub struct PlanReply {
    pub outcome: PlanOutcome,
    /// Set if there is no verdict, and the command that opens a screen failed.
    pub screen_failure: Option<NoScreen>,
    /// Set if there is no verdict, and a plan much like this one was declined.
    pub declined: Option<DeclinedBefore>,
    call: PlanCall,
}

impl PlanCall {
    pub fn submit(workspace: Workspace, request: &PlanRequest) -> Result<Self> {
        let plan = workspace.submit_plan(request)?;
        upkeep::start(&workspace.store);
        Ok(Self { workspace, plan })
    }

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
        let mut no_screen = None;
        // A job runs while nobody watches, and its time is limited.
        if is_undecided(&outcome) && !caller::is_in_job() {
            no_screen = screen::summon(workspace, cancel).err();
            outcome = look(limit.saturating_sub(started.elapsed()))?;
        }
        let (mut screen_failure, mut declined) = (None, None);
        if is_undecided(&outcome) {
            screen_failure = no_screen.filter(|cause| *cause != NoScreen::NoCommand);
            declined = workspace.declined_like(&outcome.draft)?;
        }
        Ok(PlanReply {
            outcome,
            screen_failure,
            declined,
            call: self,
        })
    }
}

fn is_undecided(outcome: &PlanOutcome) -> bool {
    matches!(outcome.verdict, PlanVerdict::NotYet(_))
}

impl PlanReply {
    /// As a tool's result.
    pub fn text(&self) -> String {
        let mut text = self.outcome.to_string();
        if let Some(failure) = &self.screen_failure {
            text.push_str(&format!(" Tell them too that {failure}."));
        }
        // A job never waits, so it would only call again and again.
        if self.outcome.verdict == PlanVerdict::NotYet(NoVerdict::TimedOut) && !caller::is_in_job()
        {
            text.push_str(
                " If the user has asked you to keep waiting, call submit_plan again with the same text instead.",
            );
        }
        if let Some(title) = &self.call.plan.replaced_title {
            text.push_str(&format!(
                "\nA session has one plan in review at a time, so this one has replaced your earlier plan \"{}\".",
                text::clip(title, 80)
            ));
        }
        if let Some(declined) = &self.declined {
            text.push_str(&format!("\nThis is {declined}"));
        }
        text
    }

    /// If this fails, the worst is that the agent hears the verdict twice.
    pub fn record_handed_over(self) -> Result<()> {
        let PlanCall { workspace, plan } = self.call;
        workspace.record_handed_over(plan, &self.outcome)
    }

    /// The same, but it fails at once if the store is locked.
    pub fn record_without_waiting(self) -> Result<()> {
        self.call.workspace.store.never_wait_for_locks()?;
        self.record_handed_over()
    }
}
