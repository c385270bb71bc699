//! When each job should run next, and whether that is happening.

use std::fs::File;

use anyhow::Result;
use jiff::Timestamp;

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
        Ok(Self {
            next_run: next_run(store, &item, &job)?,
            last_run: store.runs(item.id, 1)?.pop(),
            item,
            job,
        })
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

pub fn neglect(workspace: &Workspace, now: Timestamp) -> Result<Option<String>> {
    let store = &workspace.store;
    let mut late_jobs = 0;
    for overview in list(store)? {
        // Jobs run one after another, so the rest may be waiting for this one.
        if overview.unfinished_run().is_some() && try_lock(store, overview.item.id)?.is_none() {
            return Ok(None);
        }
        if let Some(due) = overview.next_run
            && now.as_second() - due.as_second() > GRACE_SECONDS
        {
            late_jobs += 1;
        }
    }
    if late_jobs == 0 {
        return Ok(None);
    }
    let neglect = Neglect {
        late_jobs,
        crontab_line: crontab_line(&workspace.config),
    };
    Ok(Some(neglect.to_string()))
}

/// A runner holds this lock for as long as the job runs, and loses it when it dies.
pub(super) fn try_lock(store: &Store, job: Id) -> Result<Option<File>> {
    let lock = store.lock_file(&format!("job-{}.lock", job.0))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(_) => Ok(None),
    }
}
