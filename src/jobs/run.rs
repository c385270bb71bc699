//! Running a job: once for each due time, within a time limit, with the result coming back as a draft.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;

use super::schedule::{self, Overview};
use crate::{
    base::{
        caller::Person,
        id::Id,
        origin::{self, Origin},
        process::{self, Cancel},
        text, time,
    },
    kind::{
        self, FieldsExt, Kind, Operation, job,
        source::{self, Source},
    },
    redact,
    review::{Checked, Workspace, propose_in},
    store::{Action, Bodies, Item, NewSession, Run, Store},
};

const INSTRUCTIONS: &str = include_str!("../../assets/prompts/job.md");

#[derive(Clone, Debug, PartialEq)]
pub enum JobRefusal {
    NotAJob { id: Id, kind: Kind },
    AlreadyRunning(Id),
}

#[derive(Clone, Copy)]
enum Trigger {
    /// The scheduler called at this time.
    Schedule(Timestamp),
    ByHand,
}

/// Runs each job that is due at `now`, and gives the runs.
pub fn run_due(workspace: &Workspace, _: Person, now: Timestamp) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for overview in schedule::list(&workspace.store)? {
        if overview.unfinished_run().is_some() || overview.due_by(now).is_some() {
            runs.extend(run(workspace, overview.item.id, Trigger::Schedule(now))?);
        }
    }
    Ok(runs)
}

/// Runs a job at once, apart from its schedule.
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
    let item = &overview.item;
    if let Some(lost) = overview.unfinished_run() {
        finish(store, item, lost.number, Err(anyhow!("it was interrupted")))?;
    }
    let (due, started_at) = match trigger {
        Trigger::ByHand => (None, time::now()),
        Trigger::Schedule(now) => match overview.due_by(now) {
            Some(due) => (Some(due), now),
            None => return Ok(None),
        },
    };
    // The run is on record before it starts, so a crash cannot make it happen twice.
    let number = store.write(Action::UNLOGGED, |tx| tx.start_run(id, due, started_at))?;
    finish(store, item, number, execute(workspace, &overview))?;
    Ok(store.runs(id, 1)?.pop())
}

fn execute(workspace: &Workspace, overview: &Overview) -> Result<String> {
    let config = &workspace.config;
    let folder = Path::new(&overview.item.origin.folder);
    ensure!(
        folder.is_dir(),
        "its folder {} is gone",
        origin::tilde(folder)
    );
    let input = format!("{INSTRUCTIONS}\n{}\n", overview.job.prompt);
    let mut command = process::shell(config.job_command());
    // Whatever the command is, what it runs is an agent's work and can only propose.
    command
        .current_dir(folder)
        .env("PI_SESSION_ID", session_name(overview.item.id));
    let limit = config.jobs.timeout();
    let output = process::run(&mut command, input.into_bytes(), limit, &Cancel::default())?;
    let report = output.into_stdout()?;
    ensure!(!report.trim().is_empty(), "its command printed nothing");
    Ok(report)
}

fn session_name(job: Id) -> String {
    format!("job-{}", job.0)
}

/// Closes the run and proposes its result, or the news of its failure, in one transaction.
fn finish(store: &Store, item: &Item, number: i64, report: Result<String>) -> Result<()> {
    let name = text::clip(item.fields.title(), 200);
    let title = format!("{name}, {}", time::local(time::now()));
    let (draft, failure) = match report.and_then(|report| source_draft(store, title, report)) {
        Ok(draft) => (draft, None),
        Err(error) => {
            let failure = redact::text(&format!("{error:#}")).into_owned();
            let title = format!("Job failed: {name}");
            let news = format!("Job {} failed: {failure}", item.id);
            (source_draft(store, title, news)?, Some(failure))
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
