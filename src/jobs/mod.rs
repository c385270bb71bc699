//! Running accepted jobs: once for each due time, within a time limit, with the result coming back as a draft.

mod crontab;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

pub use self::crontab::crontab_line;
use crate::{
    base::{
        id::Id,
        origin::{self, Origin},
        process::{self, Cancel},
        text, time,
    },
    kind::{
        self, FieldsExt, Operation,
        job::{self, Job},
        source::{self, Source},
    },
    redact,
    review::{Checked, Workspace, propose_in},
    store::{Action, Bodies, Item, NewSession, Run, Store},
};

const DEFAULT_TIMEOUT: u64 = 15 * 60;
/// cron calls once a minute, so a job that is later than this is not being run.
const GRACE_SECONDS: i64 = 90;

/// When the job should next run. A time in the past means that it is due; all the runs that it missed are that one.
pub fn next_run(store: &Store, item: &Item) -> Result<Option<Timestamp>> {
    let job = Job::of(&item.fields)?;
    let (covered, succeeded) = store.schedule_progress(item.id)?;
    if !job.enabled || job.max_runs.is_some_and(|most| succeeded >= most) {
        return Ok(None);
    }
    Ok(match job.once() {
        Some(once) => (!store.has_run_for(item.id, once)?).then_some(once),
        None => job.next_after(
            job.armed_at
                .unwrap_or(item.created_at)
                .max(covered.unwrap_or_default()),
        ),
    })
}

/// Says so, with the remedy, when due jobs are not being run.
pub fn neglect(workspace: &Workspace, now: Timestamp) -> Result<Option<String>> {
    let (mut late, mut is_busy) = (0, false);
    for item in workspace.store.items(job::KIND, Bodies::With)? {
        let is_late = next_run(&workspace.store, &item)?
            .is_some_and(|due| now.as_second() - due.as_second() > GRACE_SECONDS);
        late += usize::from(is_late);
        is_busy |= workspace
            .store
            .runs(item.id, 1)?
            .iter()
            .any(|run| run.finished_at.is_none())
            && !is_idle(&workspace.store, item.id);
    }
    let advice = || {
        format!(
            "{} due and not being run. Add this line, which `drafts-tui job crontab` prints, with crontab -e:\n{}",
            text::count(late, "job"),
            crontab_line(&workspace.config)
        )
    };
    Ok((late > 0 && !is_busy).then(advice))
}

/// A runner holds this lock for as long as the job runs, and loses it when it dies.
fn lock_name(job: Id) -> String {
    format!("job-{}.lock", job.0)
}

fn is_idle(store: &Store, job: Id) -> bool {
    store
        .lock_file(&lock_name(job))
        .is_ok_and(|lock| lock.try_lock().is_ok())
}

/// Runs each job that is due at `now`, and gives the runs.
pub fn run_due(workspace: &Workspace, now: Timestamp) -> Result<Vec<Run>> {
    workspace.person("job run-due")?;
    let mut runs = Vec::new();
    for item in workspace.store.items(job::KIND, Bodies::With)? {
        let is_unfinished = workspace
            .store
            .runs(item.id, 1)?
            .iter()
            .any(|run| run.finished_at.is_none());
        if is_unfinished || next_run(&workspace.store, &item)?.is_some_and(|due| due <= now) {
            runs.extend(run(workspace, item.id, Some(now))?);
        }
    }
    Ok(runs)
}

/// Runs a job at once, apart from its schedule.
pub fn run_now(workspace: &Workspace, id: Id) -> Result<Run> {
    workspace.person("job run")?;
    let kind = workspace.store.existing_item(id)?.kind;
    ensure!(kind == job::KIND, "{id} is a {kind}, not a job");
    run(workspace, id, None)?.with_context(|| format!("{id} is running already"))
}

/// With `due_by`, runs the job only if it is still due then.
fn run(workspace: &Workspace, id: Id, due_by: Option<Timestamp>) -> Result<Option<Run>> {
    let (store, began) = (&workspace.store, time::now());
    let lock = store.lock_file(&lock_name(id))?;
    let Some(item) = lock.try_lock().ok().and(store.item(id, Bodies::With)?) else {
        return Ok(None);
    };
    if let Some(lost) = store
        .runs(id, 1)?
        .into_iter()
        .find(|run| run.finished_at.is_none())
    {
        finish(
            workspace,
            &item,
            lost.number,
            Err(anyhow::anyhow!("it was interrupted")),
        )?;
    }
    let due = next_run(store, &item)?.filter(|due| due_by.is_some_and(|now| *due <= now));
    if due.is_none() && due_by.is_some() {
        return Ok(None);
    }
    // The run is on record before it starts, so a crash cannot make it happen twice.
    let number = store.write(Action::UNLOGGED, |tx| {
        tx.start_run(id, due, due_by.unwrap_or(began))
    })?;
    finish(workspace, &item, number, execute(workspace, &item))?;
    Ok(store.runs(id, 1)?.pop())
}

fn execute(workspace: &Workspace, item: &Item) -> Result<String> {
    let folder = std::path::Path::new(&item.origin.folder);
    ensure!(
        folder.is_dir(),
        "its folder {} is gone",
        origin::tilde(folder)
    );
    let input = format!(
        "{}\n{}\n",
        include_str!("../../assets/prompts/job.md"),
        item.fields.text("prompt")
    );
    let limit = Duration::from_secs(
        workspace
            .config
            .jobs
            .timeout_seconds
            .unwrap_or(DEFAULT_TIMEOUT)
            .min(7 * 24 * 3600),
    );
    let mut command = process::shell(workspace.config.job_command());
    // Whatever the command is, what it runs is an agent's work and can only propose.
    command
        .current_dir(folder)
        .env("PI_SESSION_ID", format!("job-{}", item.id.0));
    let output =
        process::run(&mut command, input.into_bytes(), limit, &Cancel::default())?.into_stdout()?;
    ensure!(!output.trim().is_empty(), "its command printed nothing");
    Ok(output)
}

/// Closes the run and proposes its result, or the news of its failure, in one transaction.
fn finish(workspace: &Workspace, item: &Item, number: i64, output: Result<String>) -> Result<()> {
    let name = text::clip(item.fields.title(), 200);
    let note = |title: String, content: String| {
        let source = Source {
            title,
            content,
            tags: vec!["job".to_owned()],
            ..Source::default()
        };
        Checked::new(
            &workspace.store,
            Operation::create(source::KIND, kind::to_fields(source)),
        )
    };
    let (checked, error) = match output
        .and_then(|output| note(format!("{name}, {}", time::local(time::now())), output))
    {
        Ok(checked) => (checked, None),
        Err(error) => {
            let error = redact::text(&format!("{error:#}")).into_owned();
            (
                note(
                    format!("Job failed: {name}"),
                    format!("Job {} failed: {error}", item.id),
                )?,
                Some(error),
            )
        }
    };
    let (prompt, run) = (
        format!("job {} {name}", item.id),
        format!("job-{}", item.id.0),
    );
    let origin = Origin {
        session: None,
        session_name: None,
        model: None,
        ..item.origin.clone()
    };
    workspace
        .store
        .write(Action::by_agent("propose", &origin.project), |tx| {
            let drafts = propose_in(
                tx,
                NewSession {
                    prompt: &prompt,
                    origin: &origin,
                    run: Some(&run),
                },
                &[checked],
            )?;
            tx.finish_run(
                number,
                error.as_deref(),
                drafts.first().map(|draft| draft.id),
            )
        })
}
