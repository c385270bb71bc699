//! The words for jobs, their runs and their scheduler.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
};

use crate::{
    base::{text, time},
    jobs::{JobRefusal, Neglect, Overview},
    store::Run,
};

impl Error for JobRefusal {}

impl Display for JobRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::NotAJob { id, kind } => write!(out, "{id} is a {kind}, not a job"),
            Self::AlreadyRunning(id) => write!(out, "{id} is running already"),
        }
    }
}

/// A job's entry in `job list`.
impl Display for Overview {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let item = &self.item;
        let mark = (item.kind.mark)(&item.fields);
        let title = text::clip(&self.job.title, 60);
        let when = self.job.schedule_in_words();
        write!(out, "{:>5} {mark} {title} · {when} · ", item.id)?;
        match self.next_run {
            Some(next) => write!(out, "next {}", self.job.in_zone(next))?,
            None if self.job.enabled => write!(out, "no next run")?,
            None => write!(out, "disabled")?,
        }
        if let Some(run) = &self.last_run
            && let Some(error) = &run.error
        {
            write!(out, "\n        the last run failed: {error}")?;
        }
        Ok(())
    }
}

impl Display for Run {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(
            out,
            "{}  job {} ",
            time::local(self.started_at),
            self.job_id
        )?;
        match (&self.error, self.draft_id) {
            (Some(error), _) => write!(out, "failed: {error}"),
            (None, Some(draft)) => write!(out, "succeeded; its result is draft {draft}"),
            (None, None) => write!(out, "is running"),
        }
    }
}

impl Display for Neglect {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(
            out,
            "{} due and not being run. Add this line, which `drafts-tui job crontab` prints, with crontab -e:\n{}",
            text::count(self.late_jobs, "job"),
            self.crontab_line
        )
    }
}
