//! The outbox: records that wait to be sent to a thread.
//!
//! A record gets its number and its final bytes in the transaction of whatever it tells of, and stays until it is
//! released. So a sender can be killed at any moment: the next one sends the same bytes under the same numbers, and the
//! receiver drops those that it already has. What the bytes mean is the business of `delta`.

mod payload;
mod threads;

use anyhow::{Context, Result};
use rusqlite::params;

pub use self::{
    payload::{Payload, RedactedText},
    threads::{Delivery, RecordingChoice, Thread},
};
use super::{Fingerprint, Store, Tx, Upkeep, rows};

pub struct QueuedRecord {
    pub sequence: i64,
    pub json: String,
}

fn last_offered_setting(thread: &Thread) -> String {
    format!("delta.offered.{}", thread.external_id)
}

impl Store {
    /// The oldest records, up to `bytes` in all, but at least one.
    pub fn queued_records(&self, key: &str, bytes: usize) -> Result<Vec<QueuedRecord>> {
        let sql = "
            SELECT sequence, record FROM outbox WHERE thread = ?1 AND sequence IN (
                SELECT sequence FROM (
                    SELECT sequence,
                        row_number() OVER running AS place,
                        sum(octet_length(record) + 1) OVER running AS bytes
                    FROM (SELECT * FROM outbox WHERE thread = ?1 ORDER BY sequence LIMIT 1000)
                    WINDOW running AS (ORDER BY sequence))
                WHERE place = 1 OR bytes <= ?2)
            ORDER BY sequence";
        self.all(sql, params![key, bytes], |row| {
            Ok(QueuedRecord {
                sequence: row.get(0)?,
                json: row.get(1)?,
            })
        })
    }

    /// The highest number that the receiver has ever been handed for this thread.
    pub fn last_offered(&self, thread: &Thread) -> Result<i64> {
        let last = self.setting(&last_offered_setting(thread))?;
        Ok(last.and_then(|last| last.parse().ok()).unwrap_or(0))
    }

    pub fn note_offered(&self, thread: &Thread, through: i64) -> Result<()> {
        if through > self.last_offered(thread)? {
            self.set_setting(&last_offered_setting(thread), &through.to_string())?;
        }
        Ok(())
    }

    fn forget_offered(&self, thread: &Thread) -> Result<()> {
        let sql = "DELETE FROM settings WHERE name = ?";
        self.execute(sql, [last_offered_setting(thread)])?;
        Ok(())
    }

    pub fn release_records(&self, key: &str, through: i64) -> Result<()> {
        let sql = "DELETE FROM outbox WHERE thread = ? AND sequence <= ?";
        self.execute(sql, params![key, through])?;
        Ok(())
    }
}

impl Tx<'_> {
    /// Queues the record that `numbered` makes from the thread's next number.
    pub fn enqueue(&self, key: &str, numbered: impl FnOnce(i64) -> Payload) -> Result<()> {
        let sql = "UPDATE threads SET next_sequence = next_sequence + 1 WHERE key = ?
            RETURNING next_sequence - 1";
        let sequence: i64 = self
            .one(sql, [key], |row| row.get(0))?
            .context("a record was queued for a thread that does not exist")?;
        let record = numbered(sequence).as_json().to_string();
        self.execute(
            "INSERT INTO outbox VALUES (?, ?, ?)",
            params![key, sequence, record],
        )?;
        self.want_upkeep(Upkeep::SendDueRecords);
        Ok(())
    }

    /// Makes the thread a new one, numbered from 1, and gives back the records that were queued.
    pub fn reset_thread(&self, thread: &Thread) -> Result<Vec<Payload>> {
        let key = thread.key.as_str();
        let sql = "SELECT record FROM outbox WHERE thread = ? ORDER BY sequence";
        let records = self.all(sql, [key], |row| rows::json(row, 0).map(Payload::stored))?;
        self.release_records(key, i64::MAX)?;
        self.forget_offered(thread)?;
        let sql = "UPDATE threads SET external_id = lower(hex(randomblob(16))), next_sequence = 1
            WHERE key = ?";
        self.execute(sql, [key])?;
        self.save_delivery(key, &Delivery::default())?;
        Ok(records)
    }

    /// How often this has been recorded.
    pub fn times_recorded(&self, what: Fingerprint) -> Result<u64> {
        let sql = "SELECT times FROM recorded WHERE key = ?";
        let times = self.one(sql, [what.key()], |row| row.get(0))?;
        Ok(times.unwrap_or(0))
    }

    pub fn note_recorded(&self, what: Fingerprint) -> Result<()> {
        let sql = "INSERT INTO recorded VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1";
        self.execute(sql, [what.key()])?;
        Ok(())
    }
}
