//! The words for Delta's recording, its threads and its troubles.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
};

use super::status::{labelled_lines, on_or_off};
use crate::{
    base::origin,
    delta::{
        Delta, NotInstalled, NoteRefusal, Queued, Remedy, Scope, Status, Switched, Unfit,
        read::Transcript,
    },
};

const WHERE_THREADS_GO: &str =
    "Threads are stored on Delta's servers and cannot be erased. Secrets are redacted first.";
pub const SENDING_IN_BACKGROUND: &str = "Sending in the background.";
pub const NO_THREADS: &str = "No threads.";

impl Error for NotInstalled {}
impl Error for NoteRefusal {}

impl Status {
    /// Labels and values. The empty values are not worth showing.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let mut recording = on_or_off(self.recording).to_owned();
        if self.is_forbidden {
            recording.push_str(" (PI_DELTA_RECORD=0)");
        }
        let queued = match self.held() {
            0 => self.queued.to_string(),
            held => format!("{} ({held} held while recording is off)", self.queued),
        };
        vec![
            ("recording", recording),
            ("queued", queued),
            ("thread", self.thread_id.clone().unwrap_or_default()),
            ("title", self.title.clone().unwrap_or_default()),
            ("url", self.url.clone().unwrap_or_default()),
            ("last error", self.last_error.clone().unwrap_or_default()),
        ]
    }
}

/// The status, and where Delta was found or why it was not.
pub fn delta_status(status: &Status, found: &anyhow::Result<Delta>) -> String {
    let program = match found {
        Ok(delta) => delta.program.display().to_string(),
        Err(not_installed) => not_installed.to_string(),
    };
    let mut rows = status.rows();
    rows.push(("delta", program));
    labelled_lines(rows).join("\n")
}

impl Display for Switched {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::NeedsConsent => {
                write!(
                    out,
                    "Record pi sessions and reviews to Delta? {WHERE_THREADS_GO}"
                )
            }
            Self::Off(scope) => write!(out, "Delta recording is off {scope}."),
            Self::On {
                scope,
                is_first_time,
                is_forbidden,
            } => {
                write!(out, "Delta recording is on {scope}.")?;
                if *is_first_time {
                    write!(out, " {WHERE_THREADS_GO}")?;
                }
                if *is_forbidden {
                    write!(out, " PI_DELTA_RECORD=0 keeps it off in this environment.")?;
                }
                Ok(())
            }
        }
    }
}

impl Display for Scope {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(match self {
            Self::Default => "by default",
            Self::Session(_) => "for this session",
        })
    }
}

impl Display for Queued {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str("Queued for Delta.")
    }
}

impl Display for NoteRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let remedy = match self {
            Self::Empty => return out.write_str("text: must not be empty"),
            Self::Forbidden => "PI_DELTA_RECORD=0 keeps it off",
            Self::OffForSession => "the user can turn it on with `/delta on`",
            Self::OffByDefault => "the user can turn it on with `drafts-tui delta on`",
        };
        write!(
            out,
            "Delta recording is off, so nothing was stored; {remedy}"
        )
    }
}

impl Display for NotInstalled {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "Delta is not installed")?;
        let Some((program, unfit)) = &self.closest else {
            return Ok(());
        };
        let reason = match unfit {
            Unfit::CannotStart => "cannot be started",
            Unfit::Silent => "does not answer",
            Unfit::TooOld => "is too old: update it to 0.22 or later",
            Unfit::TooNew => "is too new for this drafts-tui",
            Unfit::AnotherProgram => "is another program, such as git-delta",
        };
        write!(out, " ({} {reason})", origin::tilde(program))
    }
}

impl Display for Remedy {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let first_step = match self {
            Self::Wait => return out.write_str("it will be tried again"),
            Self::NewThread => {
                return out.write_str(
                    "`drafts-tui delta flush` tries again, and with --new-thread sends the rest to a new thread",
                );
            }
            Self::SignIn => "sign in with `delta auth login`",
            Self::JoinOrganization => "join an organization in Delta",
            Self::Reload => "choose Fork & Restore or Discard Changes in Delta",
            Self::Update => "update Delta and drafts-tui",
        };
        write!(out, "{first_step}, then run `drafts-tui delta flush`")
    }
}

impl Display for Transcript {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "# {}\n\n{}", self.title, self.text.trim_end())
    }
}
