//! The threads that records are queued for, and how sending each has gone.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::Serialize;

use super::RedactedText;
use crate::{
    base::time,
    store::{Draft, Store, Tx, rows},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    /// The agent session's id, `review-N` or `note-N`.
    pub key: String,
    /// The name that the receiver knows it by.
    pub external_id: String,
    pub choice: RecordingChoice,
    pub title: Option<String>,
    pub queued: usize,
    pub next_sequence: i64,
    pub session_file: Option<String>,
    pub touched_at: Timestamp,
    pub delivery: Delivery,
}

/// What the person chose for one thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecordingChoice {
    FollowDefault,
    Off,
    OnSince(Timestamp),
}

/// How sending a thread has gone. Only the process that holds the sender's lock writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    pub thread_id: Option<String>,
    pub url: Option<String>,
    #[serde(rename = "lastError")]
    pub error: Option<String>,
    /// Retrying cannot mend the error, so only the person starts the next attempt.
    pub paused: bool,
    #[serde(skip)]
    pub failures: u32,
    #[serde(skip)]
    pub retry_at: Timestamp,
}

impl RecordingChoice {
    fn from_column(column: Option<i64>) -> Self {
        match column {
            None => Self::FollowDefault,
            Some(0) => Self::Off,
            Some(since) => Self::OnSince(time::from_millis(since)),
        }
    }

    fn to_column(self) -> Option<i64> {
        match self {
            Self::FollowDefault => None,
            Self::Off => Some(0),
            Self::OnSince(since) => Some(since.as_millisecond()),
        }
    }
}

fn read_thread(row: &Row) -> rusqlite::Result<Thread> {
    Ok(Thread {
        key: row.get(0)?,
        external_id: row.get(1)?,
        choice: RecordingChoice::from_column(row.get(2)?),
        title: row.get(3)?,
        queued: row.get(4)?,
        next_sequence: row.get(5)?,
        session_file: row.get(6)?,
        touched_at: rows::time(row, 7)?,
        delivery: Delivery {
            thread_id: row.get(8)?,
            url: row.get(9)?,
            error: row.get(10)?,
            paused: row.get(11)?,
            failures: row.get(12)?,
            retry_at: rows::time(row, 13)?,
        },
    })
}

impl Store {
    fn select_threads(&self, condition: &str, params: impl Params) -> Result<Vec<Thread>> {
        let sql = format!(
            "SELECT key, external_id, recording, title, (SELECT count(*) FROM outbox WHERE thread = key),
                next_sequence, session_file, touched_at, thread_id, url, error, paused, failures, retry_at
             FROM threads WHERE {condition} ORDER BY touched_at DESC, rowid DESC"
        );
        self.all(&sql, params, read_thread)
    }

    /// The threads that have had a record, the latest used first.
    pub fn threads(&self) -> Result<Vec<Thread>> {
        self.select_threads("next_sequence > 1", [])
    }

    pub fn thread(&self, key: &str) -> Result<Option<Thread>> {
        Ok(self.select_threads("key = ?", [key])?.pop())
    }

    /// The thread that hears of a draft's review, unless its session must never be recorded.
    pub fn thread_key_of(&self, draft: &Draft) -> Result<Option<String>> {
        let sql = "SELECT coalesce(session, 'review-' || id) FROM sessions WHERE id = ? AND NOT unrecorded";
        self.one(sql, [draft.session_id], |row| row.get(0))
    }

    pub fn recording_choice(&self, key: &str) -> Result<RecordingChoice> {
        let sql = "SELECT recording FROM threads WHERE key = ?";
        let column = self.one(sql, [key], |row| row.get(0))?;
        Ok(RecordingChoice::from_column(column.flatten()))
    }

    pub fn thread_has_title(&self, key: &str) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM threads WHERE key = ? AND title IS NOT NULL",
            [key],
        )
    }

    pub fn save_delivery(&self, key: &str, delivery: &Delivery) -> Result<()> {
        let sql = "UPDATE threads SET thread_id = ?, url = ?, error = ?, paused = ?, failures = ?, retry_at = ?
            WHERE key = ?";
        let values = params![
            delivery.thread_id,
            delivery.url,
            rows::redacted(delivery.error.as_deref()),
            delivery.paused,
            delivery.failures,
            delivery.retry_at.as_millisecond(),
            key
        ];
        self.execute(sql, values)?;
        Ok(())
    }

    /// Removes a thread, unless records or verdicts are still to come, or it remembers a "no".
    pub fn forget_thread(&self, thread: &Thread) -> Result<()> {
        let sql = "DELETE FROM threads WHERE key = ?1 AND recording IS NOT 0
            AND NOT EXISTS (SELECT 1 FROM outbox WHERE thread = ?1)
            AND NOT EXISTS (SELECT 1 FROM sessions s JOIN drafts ON session_id = s.id
                WHERE coalesce(session, 'review-' || s.id) = ?1 AND status = 'pending')";
        if self.execute(sql, [&thread.key])? > 0 {
            self.forget_offered(thread)?;
        }
        Ok(())
    }
}

impl Tx<'_> {
    /// Makes the thread if there is none, and notes that it is in use.
    /// The external id is random, so a thread that is made again never meets the old one's numbers.
    pub fn touch_thread(&self, key: &str) -> Result<()> {
        let sql = "INSERT INTO threads (key, external_id, touched_at) VALUES (?1, lower(hex(randomblob(16))), ?2)
            ON CONFLICT DO UPDATE SET touched_at = ?2";
        self.execute(sql, params![key, self.now.as_millisecond()])?;
        Ok(())
    }

    pub fn set_recording_choice(&self, key: &str, choice: RecordingChoice) -> Result<()> {
        self.touch_thread(key)?;
        let sql = "UPDATE threads SET recording = ? WHERE key = ?";
        self.execute(sql, params![choice.to_column(), key])?;
        Ok(())
    }

    pub fn set_thread_title(&self, key: &str, title: &RedactedText) -> Result<()> {
        self.execute(
            "UPDATE threads SET title = ? WHERE key = ?",
            [title.as_str(), key],
        )?;
        Ok(())
    }

    pub fn set_session_file(&self, key: &str, file: &str) -> Result<()> {
        self.execute(
            "UPDATE threads SET session_file = ? WHERE key = ?",
            [file, key],
        )?;
        Ok(())
    }
}
