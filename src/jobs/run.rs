//! Running a job: once for each due time, within a time limit, with the result coming back as a draft.
//!
//! A run that fails is not repeated, since it may have done half of its work. One that could not start did none, so a
//! one-off job keeps its turn. It is tried again when its setup has changed, and not every minute.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitStatus,
};

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use super::{
    command, env_file,
    environment::Needs,
    execute::execute,
    readiness::{self, Calls},
    schedule::{self, Overview},
};
use crate::{
    base::{
        caller::Person,
        config::Config,
        id::Id,
        origin::{self, Origin},
        process::GaveUp,
        text, time,
    },
    kind::{
        self, Kind, Operation, job,
        source::{self, Source},
    },
    redact,
    review::{Checked, Workspace, propose_in},
    store::{Action, Bodies, NewSession, Run, Store},
};

#[derive(Clone, Debug, PartialEq)]
pub enum JobRefusal {
    NotAJob { id: Id, kind: Kind },
    AlreadyRunning(Id),
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunFailure {
    FolderGone(String),
    NoCommand,
    BadEnvFile(PathBuf),
    MissingProgram(String),
    CannotStart(String),
    Exited {
        status: ExitStatus,
        complaint: String,
    },
    GaveUp(GaveUp),
    PrintedNothing,
    /// What it printed cannot be a draft, for this cause.
    Unusable(String),
    Interrupted,
}

impl RunFailure {
    /// Whether the agent never got as far as the work.
    pub fn is_before_start(&self) -> bool {
        match self {
            Self::FolderGone(_)
            | Self::NoCommand
            | Self::BadEnvFile(_)
            | Self::MissingProgram(_)
            | Self::CannotStart(_) => true,
            Self::Exited { .. }
            | Self::GaveUp(_)
            | Self::PrintedNothing
            | Self::Unusable(_)
            | Self::Interrupted => false,
        }
    }
}

#[derive(Clone, Copy)]
enum Trigger {
    /// The scheduler called at this time.
    Schedule(Timestamp),
    ByHand,
}

/// Runs each job that is due at `now`, and gives the runs.
pub fn run_due(workspace: &Workspace, _: Person, now: Timestamp) -> Result<Vec<Run>> {
    Calls::record(&workspace.config, now);
    let mut runs = Vec::new();
    for overview in schedule::list(&workspace.store)? {
        if overview.unfinished_run().is_some() || overview.due_by(now).is_some() {
            runs.extend(run(workspace, overview.item.id, Trigger::Schedule(now))?);
        }
    }
    Ok(runs)
}

/// Runs a job at once, apart from its schedule. A job that is held has its owed run.
pub fn run_now(workspace: &Workspace, _: Person, id: Id) -> Result<Run> {
    let kind = workspace.store.existing_item(id)?.kind;
    ensure!(kind == job::KIND, JobRefusal::NotAJob { id, kind });
    match run(workspace, id, Trigger::ByHand)? {
        Some(run) => Ok(run),
        None => bail!(JobRefusal::AlreadyRunning(id)),
    }
}

/// Gives no run if another runner has the job, or has dealt with it meanwhile.
fn run(workspace: &Workspace, id: Id, trigger: Trigger) -> Result<Option<Run>> {
    let store = &workspace.store;
    let Some(_lock) = schedule::try_lock(store, id)? else {
        return Ok(None);
    };
    let Some(item) = store.item(id, Bodies::With)? else {
        return Ok(None);
    };
    let overview = Overview::of(store, item)?;
    if let Some(lost) = overview.unfinished_run() {
        finish(store, &overview, lost.number, Err(RunFailure::Interrupted))?;
    }
    let (due, started_at) = match trigger {
        Trigger::ByHand if overview.failed_setup.is_some() => (overview.next_run, time::now()),
        Trigger::ByHand => (None, time::now()),
        Trigger::Schedule(now) => match overview.due_by(now) {
            Some(due) if !is_held_as_before(&workspace.config, &overview) => (Some(due), now),
            _ => return Ok(None),
        },
    };
    // The run is on record before it starts, so a crash cannot make it happen twice.
    let number = store.write(Action::UNLOGGED, |tx| tx.start_run(id, due, started_at))?;
    let report = execute(&workspace.config, &overview);
    if let Some(due) = due
        && overview.job.once().is_some()
        && report.as_ref().is_err_and(RunFailure::is_before_start)
    {
        let setup = setup_digest(&workspace.config, &overview);
        store.write(Action::UNLOGGED, |tx| {
            tx.give_back_turn(number)?;
            tx.set_setting(&schedule::failed_setup_key(id, due), &setup)
        })?;
    }
    finish(store, &overview, number, report)?;
    Ok(store.runs(id, 1)?.pop())
}

fn is_held_as_before(config: &Config, overview: &Overview) -> bool {
    match &overview.failed_setup {
        Some(failed) => *failed == setup_digest(config, overview),
        None => false,
    }
}

/// Changes when something changes that decides whether the job can start. No key goes into it.
fn setup_digest(config: &Config, overview: &Overview) -> String {
    let folder = Path::new(&overview.item.origin.folder);
    let env_file = fs::metadata(env_file::path(config));
    let setup = (
        overview.item.revision,
        command::command_line(config),
        readiness::command_obstacle(config, folder),
        origin::variable("PATH"),
        Needs::of(config),
        env_file.and_then(|file| file.modified()).ok(),
    );
    blake3::hash(format!("{setup:?}").as_bytes()).to_string()
}

pub(super) fn session_name(job: Id) -> String {
    format!("job-{}", job.0)
}

/// Closes the run and proposes its result, or the news of its failure, in one transaction.
fn finish(
    store: &Store,
    overview: &Overview,
    number: i64,
    report: Result<String, RunFailure>,
) -> Result<()> {
    let item = &overview.item;
    let name = text::clip(&overview.job.title, 200);
    let result = report.and_then(|report| {
        let title = format!("{name}, {}", time::local(time::now()));
        source_draft(store, title, report)
            .map_err(|error| RunFailure::Unusable(format!("{error:#}")))
    });
    let (draft, failure) = match result {
        Ok(draft) => (draft, None),
        Err(failure) => {
            let mut cause = redact::text(&failure.to_string()).into_owned();
            if failure.is_before_start() {
                cause.push_str(&format!(
                    "; once that is mended, try `drafts-tui job run {}`",
                    item.id.0
                ));
            }
            let news = format!("Job {} failed: {cause}", item.id);
            let draft = source_draft(store, format!("Job failed: {name}"), news)?;
            (draft, Some(cause))
        }
    };
    let origin = Origin {
        session: None,
        session_name: None,
        model: None,
        ..item.origin.clone()
    };
    let prompt = format!("job {} {name}", item.id);
    let run = session_name(item.id);
    let session = NewSession {
        prompt: &prompt,
        origin: &origin,
        run: Some(&run),
    };
    store.write(Action::by_agent("propose", &origin.project), |tx| {
        let drafts = propose_in(tx, session, &[draft])?;
        let result = drafts.first().map(|draft| draft.id);
        tx.finish_run(number, failure.as_deref(), result)
    })
}

fn source_draft(store: &Store, title: String, content: String) -> Result<Checked> {
    let source = Source {
        title,
        content,
        tags: vec!["job".to_owned()],
        ..Source::default()
    };
    let operation = Operation::create(source::KIND, kind::to_fields(source));
    Checked::new(store, operation)
}
