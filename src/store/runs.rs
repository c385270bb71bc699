//! The runs of jobs.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::{Store, Tx, rows};
use crate::base::id::Id;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(skip)]
    pub number: i64,
    pub job_id: Id,
    /// The scheduled time that it answers. A run by hand has none.
    pub due_at: Option<Timestamp>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub error: Option<String>,
    /// The draft that holds its result.
    pub draft_id: Option<Id>,
}

impl Store {
    /// A job's latest runs, newest first.
    pub fn runs(&self, job: Id, limit: usize) -> Result<Vec<Run>> {
        let sql = "SELECT id, due_at, started_at, finished_at, error, draft FROM runs WHERE job = ? ORDER BY id DESC LIMIT ?";
        self.all(sql, params![job, limit], |row| {
            Ok(Run {
                number: row.get(0)?,
                job_id: job,
                due_at: rows::optional_time(row, 1)?,
                started_at: rows::time(row, 2)?,
                finished_at: rows::optional_time(row, 3)?,
                error: row.get(4)?,
                draft_id: row.get(5)?,
            })
        })
    }

    pub fn has_run_for(&self, job: Id, due_at: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM runs WHERE job = ? AND due_at = ?";
        self.exists(sql, params![job, due_at.as_millisecond()])
    }

    /// The latest moment that a scheduled run has covered, and how many scheduled runs succeeded.
    pub fn schedule_progress(&self, job: Id) -> Result<(Option<Timestamp>, u32)> {
        let sql =
            "SELECT max(max(due_at, started_at)), count(*) FILTER (WHERE finished_at IS NOT NULL AND error IS NULL)
            FROM runs WHERE job = ? AND due_at IS NOT NULL";
        Ok(self
            .one(sql, [job], |row| {
                Ok((rows::optional_time(row, 0)?, row.get(1)?))
            })?
            .unwrap_or_default())
    }
}

impl Tx<'_> {
    pub fn start_run(&self, job: Id, due_at: Option<Timestamp>, now: Timestamp) -> Result<i64> {
        let values = params![
            job,
            due_at.map(|due| due.as_millisecond()),
            now.as_millisecond()
        ];
        self.insert(
            "INSERT INTO runs (job, due_at, started_at) VALUES (?, ?, ?)",
            values,
        )
    }

    /// Leaves the run on record, but as one that answered no scheduled time.
    pub fn give_back_turn(&self, number: i64) -> Result<()> {
        self.execute("UPDATE runs SET due_at = NULL WHERE id = ?", [number])?;
        Ok(())
    }

    pub fn finish_run(&self, number: i64, error: Option<&str>, draft: Option<Id>) -> Result<()> {
        let values = params![
            self.now.as_millisecond(),
            rows::redacted(error),
            draft,
            number
        ];
        let sql = "UPDATE runs SET finished_at = ?, error = ?, draft = ? WHERE id = ?";
        self.execute(sql, values)?;
        Ok(())
    }
}
