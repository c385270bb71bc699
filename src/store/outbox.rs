//! Delta threads and their outbox: records in their final bytes, numbered, and kept until a receipt releases them.

mod consent;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::consent::recording_is_forbidden;
use super::{Draft, Store, Tx, rows};
use crate::{base::text, redact};

/// Delta refuses a record over 16 MiB, and JSON escapes can make a text six times longer.
const PIECE: usize = 2 * text::MIB;
const TITLE_CHARACTERS: usize = 200;

/// Something that happened, to be appended to a thread.
pub enum Record {
    Message(Role, String),
    ToolCall {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        id: String,
        output: String,
        failed: bool,
    },
}

#[derive(
    Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Role {
    User,
    #[default]
    #[serde(alias = "agent")]
    Assistant,
    Thought,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    /// The pi session's id, `review-N` or `note-N`.
    #[serde(rename = "session")]
    pub key: String,
    pub recording: bool,
    pub title: Option<String>,
    pub queued: usize,
    #[serde(flatten)]
    pub delivery: Delivery,
    #[serde(skip)]
    pub external_id: String,
    #[serde(skip)]
    pub next_sequence: i64,
    #[serde(skip)]
    pub session_file: Option<String>,
    #[serde(skip)]
    pub touched_at: Timestamp,
}

/// How sending a thread has gone. Only the process that holds the flush lock writes it.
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

fn offered_setting(external_id: &str) -> String {
    format!("delta.offered.{external_id}")
}

impl Store {
    fn select_threads(&self, condition: &str, params: impl Params) -> Result<Vec<Thread>> {
        let default = self.records_by_default()?;
        let sql = format!(
            "SELECT key, recording, title, (SELECT count(*) FROM outbox WHERE thread = key), external_id, next_sequence,
                session_file, touched_at, thread_id, url, error, paused, failures, retry_at
             FROM threads WHERE {condition} ORDER BY touched_at DESC, rowid DESC"
        );
        self.all(&sql, params, |row| {
            Ok(Thread {
                key: row.get(0)?,
                recording: row.get::<_, Option<bool>>(1)?.unwrap_or(default)
                    && !recording_is_forbidden(),
                title: row.get(2)?,
                queued: row.get(3)?,
                external_id: row.get(4)?,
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
        })
    }

    /// The threads that have had a record, the latest used first.
    pub fn threads(&self) -> Result<Vec<Thread>> {
        self.select_threads("next_sequence > 1", [])
    }

    pub fn thread(&self, key: &str) -> Result<Option<Thread>> {
        Ok(self.select_threads("key = ?", [key])?.pop())
    }

    /// The oldest unconfirmed records, up to `bytes` in all, but at least one.
    pub fn queued_records(&self, key: &str, bytes: usize) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT sequence, record FROM outbox WHERE thread = ?1 AND sequence IN (SELECT sequence FROM (
                SELECT sequence, row_number() OVER running AS place, sum(octet_length(record) + 1) OVER running AS bytes
                FROM (SELECT * FROM outbox WHERE thread = ?1 ORDER BY sequence LIMIT 1000) WINDOW running AS (ORDER BY sequence))
            WHERE place = 1 OR bytes <= ?2) ORDER BY sequence";
        self.all(sql, params![key, bytes], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    /// The highest number that Delta has ever been handed for this thread.
    pub fn last_offered(&self, thread: &Thread) -> Result<i64> {
        Ok(self
            .setting(&offered_setting(&thread.external_id))?
            .and_then(|last| last.parse().ok())
            .unwrap_or(0))
    }

    pub fn note_offered(&self, thread: &Thread, through: i64) -> Result<()> {
        if through <= self.last_offered(thread)? {
            return Ok(());
        }
        self.set_setting(&offered_setting(&thread.external_id), &through.to_string())
    }

    fn forget_offered(&self, thread: &Thread) -> Result<()> {
        self.execute(
            "DELETE FROM settings WHERE name = ?",
            [offered_setting(&thread.external_id)],
        )
        .map(drop)
    }

    pub fn release_records(&self, key: &str, through: i64) -> Result<()> {
        self.execute(
            "DELETE FROM outbox WHERE thread = ? AND sequence <= ?",
            params![key, through],
        )
        .map(drop)
    }

    pub fn save_delivery(&self, key: &str, delivery: &Delivery) -> Result<()> {
        let Delivery {
            thread_id,
            url,
            error,
            paused,
            failures,
            retry_at,
        } = delivery;
        let sql = "UPDATE threads SET thread_id = ?, url = ?, error = ?, paused = ?, failures = ?, retry_at = ? WHERE key = ?";
        let error = rows::redacted(error.as_deref());
        self.execute(
            sql,
            params![
                thread_id,
                url,
                error,
                paused,
                failures,
                retry_at.as_millisecond(),
                key
            ],
        )
        .map(drop)
    }

    /// Removes a binding, unless records or verdicts are still to come, or it remembers a "no".
    pub fn forget_thread(&self, thread: &Thread) -> Result<()> {
        let sql = "DELETE FROM threads WHERE key = ?1 AND recording IS NOT 0
            AND NOT EXISTS (SELECT 1 FROM outbox WHERE thread = ?1)
            AND NOT EXISTS (SELECT 1 FROM sessions s JOIN drafts ON session_id = s.id
                WHERE coalesce(session, 'review-' || s.id) = ?1 AND status = 'pending')";
        if self.execute(sql, [&thread.key])? > 0 {
            self.forget_offered(thread)
        } else {
            Ok(())
        }
    }
}

impl Tx<'_> {
    /// The external id has a random part, so a binding that is made again never meets the old thread's counter.
    fn bind(&self, key: &str) -> Result<()> {
        let sql = "INSERT INTO threads (key, external_id, touched_at) VALUES (?1, lower(hex(randomblob(16))), ?2)
            ON CONFLICT DO UPDATE SET touched_at = ?2";
        self.execute(sql, params![key, self.now.as_millisecond()])
            .map(drop)
    }

    pub fn set_session_file(&self, key: &str, file: &str) -> Result<()> {
        self.execute(
            "UPDATE threads SET session_file = ? WHERE key = ?",
            [file, key],
        )
        .map(drop)
    }

    /// Queues a record if the thread is recording, and says whether it did. `title` names a thread that has none.
    pub fn record(&self, key: &str, title: Option<&str>, record: Record) -> Result<bool> {
        if !self.is_recording(key)? {
            return Ok(false);
        }
        self.bind(key)?;
        // Combining marks take no column, so a clipped line can still have too many characters.
        let shorten = |title| {
            text::clip(&redact::text(title), 100)
                .chars()
                .take(TITLE_CHARACTERS)
                .collect::<String>()
        };
        let title = title.map(shorten).filter(|title| !title.is_empty());
        if self.execute(
            "UPDATE threads SET title = ?1 WHERE key = ?2 AND title IS NULL AND ?1 IS NOT NULL",
            params![title, key],
        )? > 0
        {
            self.enqueue(
                key,
                json!({"sessionUpdate": "session_info_update", "title": title}),
            )?;
        }
        updates(record)
            .into_iter()
            .try_for_each(|update| self.enqueue(key, update))?;
        Ok(true)
    }

    /// Records a verdict or correction in the thread of the agent session that proposed the draft.
    pub fn record_review(&self, draft: &Draft, message: String) -> Result<()> {
        let unrecorded = self.one(
            "SELECT unrecorded FROM sessions WHERE id = ?",
            [draft.session_id],
            |row| row.get(0),
        )?;
        let key = draft
            .origin
            .session
            .clone()
            .unwrap_or_else(|| format!("review-{}", draft.session_id));
        if unrecorded == Some(false) {
            self.record(
                &key,
                Some(&format!("Review: {}", draft.title)),
                Record::Message(Role::User, message),
            )?;
        }
        Ok(())
    }

    fn enqueue(&self, key: &str, mut update: Value) -> Result<()> {
        let sql = "UPDATE threads SET next_sequence = next_sequence + 1 WHERE key = ? RETURNING next_sequence - 1";
        let sequence: i64 = self.one(sql, [key], |row| row.get(0))?.unwrap_or_default();
        if let Some(id) = update.get_mut("messageId") {
            *id = format!("m{sequence}").into();
        }
        self.want_upkeep(super::Upkeep::SendDueRecords);
        let record =
            json!({"schemaVersion": 1, "sequence": sequence, "update": update}).to_string();
        self.execute(
            "INSERT INTO outbox VALUES (?, ?, ?)",
            params![key, sequence, record],
        )
        .map(drop)
    }

    /// Moves the unsent records to a new thread, numbered from its start. It is the remedy for a thread that Delta refuses for good.
    pub fn restart_thread(&self, thread: &Thread) -> Result<()> {
        let key = thread.key.as_str();
        let records: Vec<Value> = self.all(
            "SELECT record FROM outbox WHERE thread = ? ORDER BY sequence",
            [key],
            |row| rows::json(row, 0),
        )?;
        self.release_records(key, i64::MAX)?;
        self.forget_offered(thread)?;
        self.execute(
            "UPDATE threads SET external_id = lower(hex(randomblob(16))), next_sequence = 1 WHERE key = ?",
            [key],
        )?;
        self.save_delivery(key, &Delivery::default())?;
        let title = thread
            .title
            .as_ref()
            .map(|title| json!({"sessionUpdate": "session_info_update", "title": title}));
        let rest = records
            .into_iter()
            .map(|mut record| record["update"].take())
            .filter(|update| Some(update) != title.as_ref());
        title
            .clone()
            .into_iter()
            .chain(rest)
            .try_for_each(|update| self.enqueue(key, update))
    }
}

/// A record in Delta's words. Text that is too long for one update goes on in further messages.
fn updates(record: Record) -> Vec<Value> {
    let block = |text: &str| json!({"type": "text", "text": text});
    let message = |kind: &str, text: &str| json!({"sessionUpdate": kind, "messageId": null, "content": [block(text)]});
    let (first, kind, rest) = match record {
        Record::Message(Role::User, text) => {
            (None, "user_message", redact::text(&text).into_owned())
        }
        Record::Message(Role::Assistant, text) => {
            (None, "agent_message", redact::text(&text).into_owned())
        }
        Record::Message(Role::Thought, text) => {
            (None, "agent_thought", redact::text(&text).into_owned())
        }
        Record::ToolCall {
            id,
            name,
            mut input,
        } => {
            redact::json(&mut input);
            let overflow = Some(input.to_string()).filter(|json| json.len() > PIECE);
            let (name, input) = (
                text::clip(&redact::text(&name), 100),
                if overflow.is_some() {
                    Value::Null
                } else {
                    input
                },
            );
            let call = json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "name": name, "title": name,
                "kind": "other", "status": "in_progress", "rawInput": input});
            (Some(call), "agent_message", overflow.unwrap_or_default())
        }
        Record::ToolResult { id, output, failed } => {
            let output = redact::text(&output);
            let (head, status) = (
                text::head(&output, PIECE),
                if failed { "failed" } else { "completed" },
            );
            let result = json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status,
                "content": [{"type": "content", "content": block(head)}]});
            (
                Some(result),
                "agent_message",
                output[head.len()..].to_owned(),
            )
        }
    };
    let mut updates = Vec::from_iter(first);
    let mut rest = rest.as_str();
    while !rest.is_empty() {
        let piece = text::head(rest, PIECE);
        updates.push(message(kind, piece));
        rest = &rest[piece.len()..];
    }
    updates
}
