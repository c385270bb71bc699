//! The words for jobs, their runs and their scheduler.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
    path::Path,
};

use jiff::{Timestamp, tz::TimeZone};

use super::model::{exit_in_words, gave_up_in_words};
use crate::{
    base::{origin::tilde, text, time},
    jobs::{
        CrontabChange, CrontabError, JobRefusal, Neglect, Obstacle, Overview, RunFailure, State,
    },
    store::Run,
};

const INSTALL: &str = "`drafts-tui job crontab --install`";
const NO_COMMAND: &str = "a job needs tools, and the model's command has none; set jobs.command";

impl Error for CrontabError {}
impl Error for JobRefusal {}

impl Display for CrontabChange {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(match self {
            Self::Added => "Added the line to your crontab.",
            Self::Updated => "Updated the line in your crontab.",
            Self::AlreadyThere => "Your crontab has the line already.",
            Self::Removed => "Took the line out of your crontab.",
            Self::NotThere => "Your crontab has no line for these jobs.",
        })
    }
}

impl Display for CrontabError {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::NotInstalled => write!(
                out,
                "there is no crontab program; install cron, or have another scheduler call `drafts-tui job run-due` every minute"
            ),
            Self::Failed(complaint) => write!(out, "crontab failed ({complaint})"),
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if self.is_certain() {
            write!(out, "nothing will run yet: ")?;
        }
        match self {
            Self::NoCrontab(error) => error.fmt(out),
            Self::NoLine => write!(
                out,
                "your crontab has no line for the jobs; add it with {INSTALL}"
            ),
            Self::ProgramMoved(program) => write!(
                out,
                "your crontab names {program}, which is gone; update it with {INSTALL}"
            ),
            Self::CronIsSilent(since) => write!(
                out,
                "cron has not called since {}; check that its daemon is running",
                time::local(*since)
            ),
            Self::NoCommand => write!(out, "{NO_COMMAND}"),
            Self::FolderGone(folder) => {
                write!(out, "the job's folder {} is gone", tilde(folder))
            }
            Self::MissingProgram(program) => write!(out, "{}", missing_program(program)),
            Self::BadEnvFile(file) => write!(out, "{}", bad_env_file(file)),
            Self::NoRepository(folder) => write!(
                out,
                "Codex refuses to work in {}, which is no Git repository; add --skip-git-repo-check to jobs.command",
                tilde(folder)
            ),
            Self::LineLacks(variables) => write!(
                out,
                "your crontab's line lacks this shell's {}; update it with {INSTALL}",
                variables.join(", ")
            ),
            Self::MissingSecrets {
                variables,
                env_file,
            } => write!(
                out,
                "cron will not have this shell's {}; in {}, write NAME=value for each that the job needs and `unset NAME` for the rest",
                variables.join(", "),
                tilde(env_file)
            ),
        }
    }
}

fn missing_program(program: &str) -> String {
    format!("{program} was not found; install it, or set jobs.command")
}

fn bad_env_file(file: &Path) -> String {
    let file = tilde(file);
    format!("the shell cannot read {file}; `sh {file}` shows why")
}

impl Display for RunFailure {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if self.is_before_start() {
            write!(out, "it could not start: ")?;
        }
        match self {
            Self::FolderGone(folder) => write!(out, "its folder {} is gone", tilde(folder)),
            Self::NoCommand => write!(out, "{NO_COMMAND}"),
            Self::MissingProgram(program) => write!(out, "{}", missing_program(program)),
            Self::BadEnvFile(file) => write!(out, "{}", bad_env_file(file)),
            Self::CannotStart(cause) => write!(out, "{cause}"),
            Self::Exited { status, complaint } => {
                write!(out, "its command {}", exit_in_words(*status, complaint))
            }
            Self::GaveUp(gave_up) => write!(out, "its command {}", gave_up_in_words(*gave_up)),
            Self::PrintedNothing => write!(out, "its command printed nothing"),
            Self::Unusable(cause) => write!(out, "its result cannot be kept: {cause}"),
            Self::Interrupted => write!(out, "it was interrupted"),
        }
    }
}

impl Display for JobRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::NotAJob { id, kind } => write!(out, "{id} is a {kind}, not a job"),
            Self::AlreadyRunning(id) => write!(out, "{id} is running already"),
        }
    }
}

impl Overview {
    pub fn mark(&self) -> &'static str {
        let has_failed = self
            .last_run
            .as_ref()
            .is_some_and(|run| run.error.is_some());
        match self.state() {
            State::Scheduled | State::Running => "●",
            State::Held => "!",
            State::Done if has_failed => "✗",
            State::Done => "✓",
            State::Disabled => "○",
        }
    }

    /// Its next and its last run in a narrow line, such as `next Mon 09:00 · ran 2d ago`.
    pub fn runs_in_brief(&self, now: Timestamp) -> String {
        let next = match (self.state(), self.next_run) {
            (State::Disabled, _) => "disabled".to_owned(),
            (State::Running, _) => return "running now".to_owned(),
            (State::Held, _) => "held".to_owned(),
            (State::Scheduled, Some(next)) if next <= now => "due now".to_owned(),
            (State::Scheduled, Some(next)) => format!("next {}", time_ahead(next, now)),
            (State::Done, _) | (State::Scheduled, None) => "done".to_owned(),
        };
        let Some(run) = &self.last_run else {
            return format!("{next} · never ran");
        };
        let verb = if run.error.is_some() { "failed" } else { "ran" };
        if now.duration_since(run.started_at).as_mins() < 1 {
            return format!("{next} · just {verb}");
        }
        format!("{next} · {verb} {} ago", time::age(run.started_at, now))
    }
}

/// As little of a time to come as tells it apart, in the person's own zone.
fn time_ahead(time: Timestamp, now: Timestamp) -> String {
    let format = match time.duration_since(now).as_hours() / 24 {
        ..6 => "%a %H:%M",
        6..300 => "%-d %b %H:%M",
        _ => "%-d %b %Y",
    };
    let local = time.to_zoned_datetime(TimeZone::system());
    local.strftime(format).to_string()
}

/// A job's entry in `job list`.
impl Display for Overview {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let item = &self.item;
        let error = self.last_run.as_ref().and_then(|run| run.error.as_ref());
        let mark = self.mark();
        let title = text::clip(&self.job.title, 60);
        let when = self.job.schedule_in_words();
        write!(out, "{:>5} {mark} {title} · {when} · ", item.id)?;
        match (self.state(), self.next_run) {
            (State::Disabled, _) => write!(out, "disabled")?,
            (State::Running, _) => write!(out, "running")?,
            (State::Held, _) => write!(out, "held until it can start")?,
            (State::Scheduled, Some(next)) => write!(out, "next {}", self.job.in_zone(next))?,
            (State::Done, _) if error.is_some() => write!(out, "failed")?,
            (State::Done, _) | (State::Scheduled, None) => write!(out, "done")?,
        }
        if let Some(error) = error {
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
            "{} due and not being run. Check that cron is running, and that your crontab has this line, which {INSTALL} adds:\n{}",
            text::count(self.late_jobs, "job"),
            self.crontab_line
        )
    }
}
