//! When each job should run next, and whether that is happening.

use std::fs::File;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::crontab_line;
use crate::{
    base::id::Id,
    kind::job::{self, Job},
    review::Workspace,
    store::{Bodies, Item, Run, Store},
};

/// cron calls once a minute, so a job that is later than this is not being run.
const GRACE_SECONDS: i64 = 90;

/// A job with what its runs say about it.
pub struct Overview {
    pub item: Item,
    pub job: Job,
    pub next_run: Option<Timestamp>,
    pub last_run: Option<Run>,
    /// For a one-off job that could not start, a digest of how it was set up then.
    pub(super) failed_setup: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Scheduled,
    Running,
    /// Its one run could not start, and is still owed.
    Held,
    /// It has had all its runs.
    Done,
    Disabled,
}

/// Jobs are due, and nothing runs them.
#[derive(Clone, Debug, PartialEq)]
pub struct Neglect {
    pub late_jobs: usize,
    pub crontab_line: String,
}

pub fn list(store: &Store) -> Result<Vec<Overview>> {
    let mut overviews = Vec::new();
    for item in store.items(job::KIND, Bodies::With)? {
        overviews.push(Overview::of(store, item)?);
    }
    Ok(overviews)
}

impl Overview {
    pub fn of(store: &Store, item: Item) -> Result<Self> {
        let job = Job::of(&item.fields)?;
        let next_run = next_run(store, &item, &job)?;
        let failed_setup = match next_run {
            Some(due) => store.setting(&failed_setup_key(item.id, due))?,
            None => None,
        };
        Ok(Self {
            next_run,
            failed_setup,
            last_run: store.runs(item.id, 1)?.pop(),
            item,
            job,
        })
    }

    pub fn state(&self) -> State {
        if !self.job.enabled {
            State::Disabled
        } else if self.unfinished_run().is_some() {
            State::Running
        } else if self.next_run.is_none() {
            State::Done
        } else if self.failed_setup.is_some() {
            State::Held
        } else {
            State::Scheduled
        }
    }

    /// The scheduled time that a run at `now` would answer.
    pub(super) fn due_by(&self, now: Timestamp) -> Option<Timestamp> {
        self.next_run.filter(|due| *due <= now)
    }

    /// A run that is going on, or whose runner died.
    pub(super) fn unfinished_run(&self) -> Option<&Run> {
        self.last_run
            .as_ref()
            .filter(|run| run.finished_at.is_none())
    }
}

pub(super) fn failed_setup_key(job: Id, due: Timestamp) -> String {
    format!("job.{}.failed-setup.{}", job.0, due.as_millisecond())
}

/// A time in the past means that the job is due. That one time stands for all the runs that it missed.
fn next_run(store: &Store, item: &Item, job: &Job) -> Result<Option<Timestamp>> {
    let (covered, succeeded) = store.schedule_progress(item.id)?;
    if !job.enabled || job.max_runs.is_some_and(|most| succeeded >= most) {
        return Ok(None);
    }
    match job.once() {
        Some(once) if store.has_run_for(item.id, once)? => Ok(None),
        Some(once) => Ok(Some(once)),
        None => {
            let armed_at = job.armed_at.unwrap_or(item.created_at);
            Ok(job.next_after(armed_at.max(covered.unwrap_or_default())))
        }
    }
}

/// Reads only the store, so that the screen can ask often.
pub fn neglect(workspace: &Workspace, now: Timestamp) -> Result<Option<Neglect>> {
    let store = &workspace.store;
    let mut late_jobs = 0;
    for overview in list(store)? {
        // Jobs run one after another, so the rest may be waiting for this one.
        if overview.unfinished_run().is_some() && try_lock(store, overview.item.id)?.is_none() {
            return Ok(None);
        }
        if let Some(due) = overview.next_run
            && overview.failed_setup.is_none()
            && now.as_second() - due.as_second() > GRACE_SECONDS
        {
            late_jobs += 1;
        }
    }
    if late_jobs == 0 {
        return Ok(None);
    }
    Ok(Some(Neglect {
        late_jobs,
        crontab_line: crontab_line(&workspace.config),
    }))
}

/// A runner holds this lock for as long as the job runs, and loses it when it dies.
pub(super) fn try_lock(store: &Store, job: Id) -> Result<Option<File>> {
    let lock = store.lock_file(&format!("job-{}.lock", job.0))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(_) => Ok(None),
    }
}
