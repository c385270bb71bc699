//! The `job` commands.

use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    console::{Console, Stop},
    todo::{Ids, quick_edit},
};
use crate::{
    base::{id::Id, time},
    jobs::{self, CrontabChange, Obstacle, State},
    kind::job::{self, KIND},
    review::Workspace,
    store::{Item, Run},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the jobs with their next run
    List,
    /// Run a job now, apart from its schedule
    Run {
        /// The job
        id: Id,
    },
    /// Run what is due. This is what cron calls
    RunDue,
    /// Let jobs run
    Enable(Ids),
    /// Stop jobs from running
    Disable(Ids),
    /// Show a job's latest runs
    History {
        /// The job
        id: Id,
        /// The most runs to show
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Print the crontab line that runs the jobs, add it or take it out
    Crontab {
        /// Add it to your crontab, or bring it up to date
        #[arg(long)]
        install: bool,
        /// Take it out of your crontab
        #[arg(long, alias = "remove", conflicts_with = "install")]
        uninstall: bool,
    },
}

/// A job in `job list --json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    #[serde(flatten)]
    item: &'a Item,
    when: String,
    state: State,
    next_run_at: Option<Timestamp>,
    last_run: Option<&'a Run>,
    #[serde(skip)]
    line: String,
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    match command {
        Command::List => list(workspace, console),
        Command::Run { id } => {
            let run = jobs::run_now(workspace, workspace.person("job run")?, id)?;
            report_runs(console, &[run])
        }
        Command::RunDue => {
            let runs = jobs::run_due(workspace, workspace.person("job run-due")?, time::now())?;
            report_runs(console, &runs)
        }
        Command::Enable(Ids { ids }) => {
            quick_edit(workspace, console, KIND, &job::ENABLE, &ids)?;
            warn_of_obstacles(workspace, console)
        }
        Command::Disable(Ids { ids }) => quick_edit(workspace, console, KIND, &job::DISABLE, &ids),
        Command::History { id, limit } => {
            workspace.item_of_kind(KIND, id)?;
            let runs = workspace.store.runs(id, limit as usize)?;
            console.list(&runs, "It has not run yet.", Run::to_string)
        }
        Command::Crontab { install: true, .. } => install(workspace, console),
        Command::Crontab {
            uninstall: true, ..
        } => {
            let person = workspace.person("job crontab --uninstall")?;
            report_change(console, jobs::uninstall(&workspace.config, person)?)
        }
        Command::Crontab { .. } => print_line(workspace, console),
    }
}

fn install(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let person = workspace.person("job crontab --install")?;
    report_change(console, jobs::install(&workspace.config, person)?)?;
    let folder = Path::new(&workspace.here.folder);
    warn(
        console,
        jobs::obstacles(&workspace.config, folder, time::now()),
    );
    Ok(())
}

fn report_change(console: &mut Console, change: CrontabChange) -> Result<()> {
    console.report(&change.to_string())?;
    if jobs::has_own_runner() {
        console.note(
            "A line of your own calls `job run-due` and was left as it is, so it still runs jobs.",
        );
    }
    Ok(())
}

fn print_line(workspace: &Workspace, console: &mut Console) -> Result<()> {
    console.report(&jobs::crontab_line(&workspace.config))?;
    let folder = Path::new(&workspace.here.folder);
    warn(
        console,
        jobs::obstacles_with_line(&workspace.config, folder),
    );
    Ok(())
}

/// Says what would keep the jobs that are scheduled from running.
pub fn warn_of_obstacles(workspace: &Workspace, console: &mut Console) -> Result<()> {
    warn(
        console,
        jobs::obstacles_to_scheduled(workspace, time::now())?,
    );
    Ok(())
}

fn warn(console: &mut Console, obstacles: Vec<Obstacle>) {
    for obstacle in obstacles {
        console.note(format!("warning: {obstacle}"));
    }
}

fn list(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let overviews = jobs::list(&workspace.store)?;
    let mut rows = Vec::new();
    for overview in &overviews {
        rows.push(Listed {
            item: &overview.item,
            when: overview.job.schedule_in_words(),
            state: overview.state(),
            next_run_at: overview.next_run,
            last_run: overview.last_run.as_ref(),
            line: overview.to_string(),
        });
    }
    console.list(&rows, "No jobs.", |row| row.line.clone())?;
    if let Some(neglect) = jobs::neglect(workspace, time::now())? {
        console.note(neglect);
    }
    warn_of_obstacles(workspace, console)
}

fn report_runs(console: &mut Console, runs: &[Run]) -> Result<()> {
    // cron mails whatever is printed, so with nothing due nothing is.
    let printed = console.present(&runs, |console| {
        for run in runs {
            console.say(run)?;
        }
        Ok(())
    });
    ensure!(runs.iter().all(|run| run.error.is_none()), Stop::Reported);
    printed
}
