//! The commands that give a verdict, wait for one, or take one back.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::json;

use super::{
    console::{Console, Stop},
    job,
};
use crate::{
    base::{id::Id, process::Cancel, text},
    host::screen::{self, NoScreen},
    kind::{self, FieldsExt},
    present,
    review::{Consent, Decided, Refusal, Seen, Verdict, Workspace},
    store::Status,
};

#[derive(clap::Args)]
pub struct Accept {
    /// The drafts to accept
    #[arg(required = true)]
    ids: Vec<Id>,
    /// Refuse any other revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Apply a draft that is in conflict
    #[arg(long)]
    force: bool,
}

pub fn accept(workspace: &Workspace, console: &mut Console, arguments: &Accept) -> Result<()> {
    let consent = if arguments.force || console.yes {
        Consent::Any
    } else {
        Consent::None
    };
    let mut drafts = Vec::new();
    for id in &arguments.ids {
        drafts.push(Seen {
            id: *id,
            revision: arguments.revision,
            consent: consent.clone(),
        });
    }
    let mut results = workspace.decide(Verdict::Accept, &drafts)?;
    if console.can_ask {
        results = results
            .into_iter()
            .map(|result| ask_for_consent(workspace, console, result))
            .collect::<Result<_>>()?;
    }
    let mut accepted = results.iter().flatten();
    if accepted.any(|decided| decided.draft.operation.kind == kind::job::KIND) {
        job::warn_of_obstacles(workspace, console)?;
    }
    console.report_each(&arguments.ids, &results)
}

pub fn decline(
    workspace: &Workspace,
    console: &mut Console,
    ids: &[Id],
    reason: &str,
) -> Result<()> {
    console.report_each(ids, &workspace.decline_because(&as_they_are(ids), reason)?)
}

pub fn skip(workspace: &Workspace, console: &mut Console, ids: &[Id]) -> Result<()> {
    console.report_each(ids, &workspace.decide(Verdict::Skip, &as_they_are(ids))?)
}

fn as_they_are(ids: &[Id]) -> Vec<Seen> {
    ids.iter().copied().map(Seen::current).collect()
}

/// Where an accept was refused only for want of a yes, asks for it and accepts again.
pub fn ask_for_consent(
    workspace: &Workspace,
    console: &mut Console,
    result: Result<Decided, Refusal>,
) -> Result<Result<Decided, Refusal>> {
    if let Err(Refusal::NeedsConsent(question)) = &result
        && console.read_yes(&present::ask_consent(question))?
    {
        return workspace.decide_one(Verdict::Accept, &question.agreed());
    }
    Ok(result)
}

pub fn time_limit(timeout: Option<f64>) -> Result<Duration> {
    match timeout.map(Duration::try_from_secs_f64) {
        None => Ok(Duration::MAX),
        Some(Ok(limit)) => Ok(limit),
        Some(Err(_)) => bail!(Stop::Usage("--timeout takes seconds".to_owned())),
    }
}

pub fn wait(
    workspace: &Workspace,
    console: &mut Console,
    ids: &[Id],
    timeout: Option<f64>,
) -> Result<()> {
    let all = workspace.wait(ids, time_limit(timeout)?, || {
        if workspace.caller.agent().is_some() {
            summon_screen(workspace, console, &Cancel::default());
        }
    })?;
    // A closed pipe must not hide that a draft was declined.
    let printed = console.present(&all, |console| {
        for decided in &all {
            console.say(decided)?;
            let operation = &decided.draft.operation;
            let body = operation.input.text(operation.kind.body);
            if !body.is_empty() {
                console.say(body)?;
            }
        }
        Ok(())
    });
    for Decided { draft } in &all {
        if draft.is_pending() && workspace.is_sent_back_to_caller(draft.id)? {
            if let Some(news) = present::news_for_agent(&workspace.take_news()?) {
                console.note(news);
            }
            bail!("{} was sent back to you", draft.id);
        }
    }
    let count = |status| {
        all.iter()
            .filter(|one| one.draft.state.status == status)
            .count()
    };
    match (count(Status::Pending), count(Status::Declined)) {
        (0, 0) => match count(Status::Withdrawn) {
            0 => printed,
            withdrawn => bail!("{} withdrawn", text::count(withdrawn, "draft")),
        },
        (0, declined) => bail!("{} declined", text::count(declined, "draft")),
        (pending, _) => bail!(
            "timed out with {} still pending",
            text::count(pending, "draft")
        ),
    }
}

/// A screen that cannot be opened is no reason not to wait.
pub(super) fn summon_screen(workspace: &Workspace, console: &mut Console, cancel: &Cancel) {
    match screen::summon(workspace, cancel) {
        Ok(()) | Err(NoScreen::NoCommand) => {}
        Err(failure) => console.note(format!("warning: {failure}")),
    }
}

pub fn undo(workspace: &Workspace, console: &mut Console, id: Option<Id>) -> Result<()> {
    let undo = workspace.plan_undo(id)?;
    if let Some(question) = present::ask_to_undo(&undo) {
        console.confirm(&question)?;
    }
    workspace.undo(&undo)?;
    let data = json!({"action": undo.action, "ids": undo.ids, "description": undo.to_string()});
    console.present(&data, |console| console.say(present::undid(&undo)))
}
