//! The words in which an agent hears the verdict on its plan, and in which the person hears where that plan is.

use std::fmt::{Display, Formatter, Result};

use super::gate::line_diff;
use crate::{
    base::id::Id,
    host::screen::NoScreen,
    redact,
    review::{EditedText, NoVerdict, PlanOutcome, PlanVerdict},
};

/// What an agent is to do about a plan that was sent back, whichever way it submits plans.
pub(super) const SUBMIT_AGAIN: &str = "Do not start on the plan. Change only what was asked, and present the whole plan \
    again in the same way as before.";

pub(super) const MASKS: &str = "A mask such as [REDACTED-1] or [REDACTED] stands for the value that you wrote there. Use \
    that value, and never the mask.";

pub(super) const DO_NOT_CARRY_OUT: &str = "Do not carry it out.";

/// For the person, in the agent's own window.
pub fn plan_is_queued(draft: Id) -> String {
    format!("This plan is in the review queue as {draft}. Run drafts-tui to review it.")
}

/// For the agent.
impl Display for PlanOutcome {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let id = self.draft.id;
        match &self.verdict {
            PlanVerdict::Approved {
                text,
                is_edited,
                notes,
            } => {
                write!(out, "The user approved plan {id}")?;
                if *is_edited {
                    write!(
                        out,
                        " with edits. Follow this version:\n\n{}",
                        text.trim_end()
                    )?;
                } else {
                    write!(out, " as you wrote it. Go ahead.")?;
                }
                if !notes.is_empty() {
                    write!(out, "\n\nThey left these notes on it:\n\n{notes}")?;
                }
                Ok(())
            }
            PlanVerdict::SentBack { correction, edits } => {
                writeln!(out, "The user sent plan {id} back.\n")?;
                if !correction.is_empty() {
                    writeln!(out, "{correction}\n")?;
                }
                if let Some(EditedText { before, after }) = edits {
                    writeln!(out, "They edited it. Keep these edits:")?;
                    writeln!(out, "{}", line_diff(before, after))?;
                    if redact::masks(after).next().is_some() {
                        writeln!(out, "{MASKS}")?;
                    }
                }
                write!(out, "{SUBMIT_AGAIN}")
            }
            PlanVerdict::Declined { remarks } => {
                write!(out, "The user declined plan {id}. {DO_NOT_CARRY_OUT}")?;
                if !remarks.is_empty() {
                    write!(out, " They said:\n\n{remarks}")?;
                }
                Ok(())
            }
            PlanVerdict::NotYet(reason) => write_no_verdict(out, id, *reason),
        }
    }
}

/// For an agent that takes only `limit` bytes from a hook. What finds no room is left for it to fetch with a tool.
impl PlanOutcome {
    /// Asks the model to present the `approved` text in place of the one that it `submitted`.
    pub fn request_to_repeat(&self, submitted: &str, approved: &str, limit: usize) -> String {
        let start = "The user approved your plan with edits.";
        let whole =
            format!("{start} Present this version as your plan, word for word:\n\n{approved}");
        if whole.len() <= limit {
            return whole;
        }
        let diff = line_diff(submitted, approved);
        let edits = format!(
            "{start} Present the whole plan again with these edits, and otherwise word for word:\n\n{diff}"
        );
        if edits.len() <= limit {
            return edits;
        }
        let id = self.draft.id;
        let mut words = format!(
            "{start} Call read_draft for {id}, and present the text of that version as your plan, word for word. {MASKS}"
        );
        if matches!(&self.verdict, PlanVerdict::Approved { notes, .. } if !notes.is_empty()) {
            words.push_str(" Call draft_verdicts for the notes that they left. Heed those, and do not add them to the plan.");
        }
        words
    }

    /// The words for a plan that was sent back or declined.
    pub fn refusal_within(&self, limit: usize) -> String {
        let whole = self.to_string();
        if whole.len() <= limit {
            return whole;
        }
        let id = self.draft.id;
        let fetch =
            format!("What they said is too long to give here. Call draft_verdicts for {id}.");
        let PlanVerdict::SentBack { correction, edits } = &self.verdict else {
            return format!("The user declined plan {id}. {DO_NOT_CARRY_OUT} {fetch}");
        };
        let edited = match edits {
            Some(_) => format!("They edited it. Call read_draft for {id}, and keep their edits. "),
            None => String::new(),
        };
        let saying = |said: &str| {
            format!("The user sent plan {id} back.\n\n{said}\n\n{edited}{MASKS}\n{SUBMIT_AGAIN}")
        };
        let words = saying(correction);
        if words.len() <= limit {
            return words;
        }
        saying(&fetch)
    }
}

fn write_no_verdict(out: &mut Formatter<'_>, id: Id, reason: NoVerdict) -> Result {
    match reason {
        NoVerdict::Withdrawn => return write!(out, "Plan {id} was withdrawn from review."),
        NoVerdict::Replaced => {
            return write!(
                out,
                "Plan {id} was submitted again, and that call gets the verdict."
            );
        }
        NoVerdict::NoScreen => write!(out, "Plan {id} is queued, and no review screen is open.")?,
        NoVerdict::TimedOut | NoVerdict::Cancelled => write!(out, "Plan {id} has no verdict yet.")?,
    }
    write!(
        out,
        " Do not start on it. End your turn, and tell the user that they can review it by running drafts-tui. If \
         you have not been told the verdict when they next write, call draft_verdicts."
    )
}

impl Display for NoScreen {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let setting = "`screen.open_command`";
        match self {
            Self::NoCommand => write!(out, "no screen is open, and {setting} is not set"),
            Self::CommandFailed { status, complaint } if complaint.is_empty() => {
                write!(out, "{setting} failed ({status})")
            }
            Self::CommandFailed { status, complaint } => {
                write!(out, "{setting} failed ({status}): {complaint}")
            }
            Self::CannotStart(cause) => write!(out, "{setting} could not be started: {cause}"),
            Self::NoneAppeared => write!(out, "{setting} opened no screen on this library"),
        }
    }
}
