//! What an import did.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{admit::Outcome, read::remark::Remark};
use crate::{
    base::{
        id::Id,
        text::{self, LimitPassed},
    },
    kind::Op,
    redact,
};

/// The rest are only counted, since a file of the wrong sort has an error on every line.
const FAILURES_KEPT: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub imported: usize,
    /// Items and drafts that got a new revision, or were mended.
    pub revised: usize,
    /// Items and drafts that are here already. Rules are not counted, as an export does not count them.
    pub duplicates: usize,
    /// Left out because the person deleted them earlier.
    pub deleted: usize,
    /// Captures left out because capture is off in their project.
    pub capture_off: usize,
    /// The items that followed a changed file.
    pub replaced: Vec<Replacement>,
    pub differences: Vec<Difference>,
    /// How many rules came for each project. They wait for the person's approval.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unapproved_rules: BTreeMap<String, usize>,
    pub redacted: Vec<Redactions>,
    /// One line for each of the first broken entries.
    pub failed: Vec<String>,
    pub failed_count: usize,
    /// What was not understood in the notes that were read.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub id: Id,
    pub title: String,
    pub path: String,
    /// The revision that holds the text from before.
    pub earlier_revision: u32,
}

/// A way in which an item differs from its file or from another store's copy.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub id: Id,
    pub title: String,
    /// The draft that would take it over.
    pub draft_id: Id,
    pub op: Op,
    /// For an update, the labels of the fields.
    pub fields: Vec<&'static str>,
    pub reason: DifferenceReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceReason {
    Changed,
    Deleted,
    /// The item is an earlier version of a file that another item follows.
    Superseded,
    /// The id is a pending draft's, which was revised on both machines. The new draft is the other machine's version.
    RevisedOnBoth,
}

#[derive(Clone, Debug, Serialize)]
pub struct Redactions {
    pub file: String,
    pub count: usize,
}

impl Report {
    pub(super) fn count(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Added => self.imported += 1,
            Outcome::Revised => self.revised += 1,
            Outcome::Merged | Outcome::Known => self.duplicates += 1,
            Outcome::Deleted => self.deleted += 1,
            // These are listed or counted when their draft or item is written.
            Outcome::Differs | Outcome::Postponed => {}
        }
    }

    /// A file's entries come one after another.
    pub(super) fn count_redactions(&mut self, file: &str, count: usize) {
        if count == 0 {
            return;
        }
        let file = redact::text(file).into_owned();
        match self.redacted.last_mut() {
            Some(last) if last.file == file => last.count += count,
            _ => self.redacted.push(Redactions { file, count }),
        }
    }

    pub(super) fn fail(&mut self, name: &str, error: &anyhow::Error) {
        self.failed_count += 1;
        // The limit comes last, and is the only word that the rest was not read.
        if self.failed.len() < FAILURES_KEPT || error.is::<LimitPassed>() {
            // The line starts with the file's name, so the cause need not repeat it.
            let cause = format!("{error:#}").replacen(&format!("cannot read {name}: "), "", 1);
            let line = format!("{name}: {}", text::without_error_numbers(&cause));
            self.failed.push(redact::text(&line).into_owned());
        }
    }
}
