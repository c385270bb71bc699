//! The `job` commands.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    console::{Console, Stop},
    todo::{Ids, quick_edit},
};
use crate::{
    base::{id::Id, text, time},
    jobs,
    kind::{
        FieldsExt,
        job::{self, Job, KIND},
    },
    review::Workspace,
    store::{Bodies, Item, Run},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the jobs with their next run
    List,
    /// Run a job now, apart from its schedule
    Run { id: Id },
    /// Run what is due. This is what cron calls
    RunDue,
    /// Let jobs run
    Enable(Ids),
    /// Stop jobs from running
    Disable(Ids),
    /// Show a job's latest runs
    History {
        id: Id,
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Print the crontab line that runs the jobs
    Crontab,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    #[serde(flatten)]
    item: Item,
    when: String,
    next_run_at: Option<Timestamp>,
    last_run: Option<Run>,
}

fn job_line(job: &Listed) -> String {
    let next = job.next_run_at.map_or("no next run".to_owned(), |next| {
        format!(
            "next {}",
            Job::of(&job.item.fields).map_or_else(|_| time::local(next), |job| job.in_zone(next))
        )
    });
    let failure = job
        .last_run
        .as_ref()
        .and_then(|run| run.error.as_ref())
        .map(|error| format!("\n        the last run failed: {error}"));
    let (mark, title) = (
        (KIND.mark)(&job.item.fields),
        text::clip(job.item.fields.title(), 60),
    );
    let state = if (KIND.is_open)(&job.item.fields) {
        next
    } else {
        "disabled".to_owned()
    };
    format!(
        "{:>5} {mark} {title} · {} · {state}{}",
        job.item.id,
        job.when,
        failure.unwrap_or_default()
    )
}

fn run_line(run: &Run) -> String {
    let outcome = match (&run.error, run.draft_id) {
        (Some(error), _) => format!("failed: {error}"),
        (None, Some(draft)) => format!("succeeded; its result is draft {draft}"),
        (None, None) => "is running".to_owned(),
    };
    format!(
        "{}  job {} {outcome}",
        time::local(run.started_at),
        run.job_id
    )
}

fn report_runs(console: &mut Console, runs: &[Run]) -> Result<()> {
    // cron mails whatever is printed, so with nothing due nothing is.
    let printed = console.present(&runs, |console| {
        runs.iter().try_for_each(|run| console.say(run_line(run)))
    });
    ensure!(runs.iter().all(|run| run.error.is_none()), Stop::Reported);
    printed
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    let store = &workspace.store;
    match command {
        Command::List => {
            let listed = |item: Item| -> Result<Listed> {
                let (when, next_run_at) = (
                    Job::of(&item.fields)?.schedule_in_words(),
                    jobs::next_run(store, &item)?,
                );
                Ok(Listed {
                    when,
                    next_run_at,
                    last_run: store.runs(item.id, 1)?.pop(),
                    item,
                })
            };
            console.list(
                &store
                    .items(KIND, Bodies::With)?
                    .into_iter()
                    .map(listed)
                    .collect::<Result<Vec<_>>>()?,
                "No jobs.",
                job_line,
            )?;
            jobs::neglect(workspace, time::now())?
                .into_iter()
                .for_each(|advice| console.note(advice));
            Ok(())
        }
        Command::Run { id } => report_runs(console, &[jobs::run_now(workspace, id)?]),
        Command::RunDue => report_runs(console, &jobs::run_due(workspace, time::now())?),
        Command::Enable(Ids { ids }) => quick_edit(workspace, console, KIND, &job::ENABLE, &ids),
        Command::Disable(Ids { ids }) => quick_edit(workspace, console, KIND, &job::DISABLE, &ids),
        Command::History { id, limit } => {
            store.existing_item(id)?;
            console.list(
                &store.runs(id, limit as usize)?,
                "It has not run yet.",
                run_line,
            )
        }
        Command::Crontab => console.report(&jobs::crontab_line(&workspace.config)),
    }
}
