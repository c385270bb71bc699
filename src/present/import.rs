//! The words for what an import did.

use std::fmt::{Display, Formatter, Result};

use crate::{
    base::{origin, text},
    transfer::{Cause, Difference, DifferenceReason, Remark, Replacement, Report},
};

const SHOWN_PROBLEMS: usize = 10;
/// Most notes have keys of their own, so fewer of those are named.
const SHOWN_ROUTINE: usize = 3;

/// The summary, in one line.
impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "Imported {}", self.imported)?;
        let counts = [
            (self.revised, "updated"),
            (self.differences.len(), "waiting for review"),
            (self.duplicates, "already here"),
            (
                self.deleted,
                "left out because you deleted them (--restore-deleted brings them back)",
            ),
            (
                self.capture_off,
                "left out because capture is off in their project",
            ),
            (self.failed_count, "failed"),
        ];
        for (count, what) in counts {
            if count > 0 {
                write!(out, ", {count} {what}")?;
            }
        }
        let redacted: usize = self.redacted.iter().map(|file| file.count).sum();
        if redacted > 0 {
            write!(out, "; {} redacted", text::count(redacted, "value"))?;
        }
        Ok(())
    }
}

impl Display for Replacement {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(
            out,
            "Replaced {} {} with {}; `restore {} {}` brings the earlier text back",
            self.id,
            text::clip(&self.title, 60),
            origin::tilde(&self.path),
            self.id.0,
            self.earlier_revision
        )
    }
}

impl Display for Difference {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let item = format!("{} {}", self.id, text::clip(&self.title, 60));
        let draft = self.draft_id;
        match self.reason {
            DifferenceReason::Changed => {
                let fields = self.fields.join(", ");
                write!(
                    out,
                    "{item} differs in its {fields}; draft {draft} would update it"
                )
            }
            DifferenceReason::Deleted => write!(
                out,
                "{item} was deleted in the backup; draft {draft} would delete it here"
            ),
            DifferenceReason::Superseded => write!(
                out,
                "{item} is an earlier version of a file; draft {draft} would delete it"
            ),
            DifferenceReason::RevisedOnBoth => write!(
                out,
                "{item} was revised on both machines; draft {draft} is the backup's version"
            ),
        }
    }
}

impl Display for Remark {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(
            out,
            "{}: {}, so the front matter stays in the text",
            self.file, self.cause
        )
    }
}

impl Display for Cause {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::AmbiguousDate { key, value } => {
                write!(out, "`{key}: {value}` could be more than one date")
            }
            Self::UnreadableDate { key, value } => {
                write!(out, "`{key}: {value}` cannot be read as a date")
            }
            Self::UnreadableValue { key } => write!(out, "the value of `{key}` cannot be used"),
            Self::UnreadableLine { value } => write!(out, "the line `{value}` has no key"),
            Self::InvalidJson { line } => write!(out, "line {line} is not valid JSON"),
            Self::SecondValue { key } => write!(out, "`{key}` gives a field a second value"),
            Self::UnclosedFrontMatter => write!(out, "the closing line is missing"),
            Self::OversizedFrontMatter => write!(out, "the block is too large to read"),
            Self::OtherKeys { keys } => {
                write!(out, "a source has no field for {}", keys.join(", "))
            }
        }
    }
}

/// What an import has to say beside its results: redactions, front matter that was not understood, and failures.
pub fn import_notes(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for redactions in &report.redacted {
        let values = text::count(redactions.count, "value");
        lines.push(format!("note: {}: {values} redacted", redactions.file));
    }
    for (project, count) in &report.unapproved_rules {
        lines.push(format!(
            "note: {} of {} will not be sent without your approval; `drafts-tui top-of-mind` there lists them",
            text::count(*count, "rule"),
            origin::tilde(project)
        ));
    }
    let (routine, problems): (Vec<_>, Vec<_>) = report
        .remarks
        .iter()
        .partition(|remark| remark.is_routine());
    lines.extend(remark_lines("note", &routine, SHOWN_ROUTINE));
    lines.extend(remark_lines("warning", &problems, SHOWN_PROBLEMS));
    for failure in &report.failed {
        lines.push(format!("error: {failure}"));
    }
    let unlisted = report.failed_count - report.failed.len();
    if unlisted > 0 {
        lines.push(format!("error: {unlisted} more could not be read either"));
    }
    lines
}

fn remark_lines(label: &str, remarks: &[&Remark], shown: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for remark in remarks.iter().take(shown) {
        lines.push(format!("{label}: {remark}"));
    }
    if remarks.len() > shown {
        let more = remarks.len() - shown;
        lines.push(format!(
            "{label}: and {more} more like these; --json lists them all"
        ));
    }
    lines
}
