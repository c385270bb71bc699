//! Writes what happened in Delta's format, and queues it. A record is a numbered envelope around one update.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::consent;
use crate::{
    base::text,
    store::{Payload, RedactedText, Thread, Tx},
};

/// Delta refuses a record over 16 MiB, and JSON escapes can make a text six times longer.
const PIECE_BYTES: usize = 2 * text::MIB;
const TITLE_UPDATE: &str = "session_info_update";

/// Something that happened, to be appended to a thread.
pub enum Entry {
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

/// Queues an entry if the thread is recording, and says whether it did. `title` names a thread that has none.
pub fn queue(tx: &Tx, key: &str, title: Option<&str>, entry: Entry) -> Result<bool> {
    if !consent::is_recording(tx, key)? {
        return Ok(false);
    }
    tx.touch_thread(key)?;
    if let Some(title) = title
        && !tx.thread_has_title(key)?
    {
        queue_title(tx, key, title)?;
    }
    for update in updates(entry) {
        queue_update(tx, key, update)?;
    }
    Ok(true)
}

/// Moves the unsent records to a new thread. It is the remedy for a thread that Delta refuses for good.
pub fn move_to_new_thread(tx: &Tx, thread: &Thread) -> Result<()> {
    let records = tx.reset_thread(thread)?;
    if let Some(title) = &thread.title {
        queue_title(tx, &thread.key, title)?;
    }
    for record in records {
        if let Some(update) = record.into_member("update")
            && update.as_json()["sessionUpdate"] != TITLE_UPDATE
        {
            queue_update(tx, &thread.key, update)?;
        }
    }
    Ok(())
}

fn queue_title(tx: &Tx, key: &str, title: &str) -> Result<()> {
    let title = as_title(title);
    if title.as_str().is_empty() {
        return Ok(());
    }
    tx.set_thread_title(key, &title)?;
    let update = Payload::object([
        ("sessionUpdate", TITLE_UPDATE.into()),
        ("title", title.into()),
    ]);
    queue_update(tx, key, update)
}

fn as_title(text: &str) -> RedactedText {
    const COLUMNS: usize = 100;
    const CHARACTERS: usize = 200;
    RedactedText::new(text).clip(COLUMNS, CHARACTERS)
}

fn queue_update(tx: &Tx, key: &str, mut update: Payload) -> Result<()> {
    tx.enqueue(key, |sequence| {
        // A message replaces an earlier one with the same id, so each is named after its number.
        update.replace_member("messageId", Payload::id(&format!("m{sequence}")));
        Payload::object([
            ("schemaVersion", 1.into()),
            ("sequence", sequence.into()),
            ("update", update),
        ])
    })
}

/// Text that is too long for one update goes on in further messages.
fn updates(entry: Entry) -> Vec<Payload> {
    match entry {
        Entry::Message(role, text) => messages(role, &RedactedText::new(&text)),
        Entry::ToolCall { id, name, input } => {
            let input = Payload::redacting(input);
            let as_text = input.to_text();
            if as_text.as_str().len() <= PIECE_BYTES {
                return vec![tool_call(&id, &name, input)];
            }
            let mut updates = vec![tool_call(&id, &name, Payload::NULL)];
            updates.extend(messages(Role::Assistant, &as_text));
            updates
        }
        Entry::ToolResult { id, output, failed } => {
            let status = if failed { "failed" } else { "completed" };
            let mut pieces = RedactedText::new(&output).pieces(PIECE_BYTES).into_iter();
            let first = pieces.next().unwrap_or_default();
            let mut updates = vec![tool_result(&id, status, first)];
            updates.extend(pieces.map(|piece| message(Role::Assistant, piece)));
            updates
        }
    }
}

fn messages(role: Role, text: &RedactedText) -> Vec<Payload> {
    let pieces = text.pieces(PIECE_BYTES).into_iter();
    pieces.map(|piece| message(role, piece)).collect()
}

fn message(role: Role, text: RedactedText) -> Payload {
    let kind = match role {
        Role::User => "user_message",
        Role::Assistant => "agent_message",
        Role::Thought => "agent_thought",
    };
    Payload::object([
        ("sessionUpdate", kind.into()),
        ("messageId", Payload::NULL),
        ("content", Payload::array([text_block(text)])),
    ])
}

fn tool_call(id: &str, name: &str, input: Payload) -> Payload {
    let name = Payload::from(as_title(name));
    Payload::object([
        ("sessionUpdate", "tool_call_update".into()),
        ("toolCallId", Payload::id(id)),
        ("name", name.clone()),
        ("title", name),
        ("kind", "other".into()),
        ("status", "in_progress".into()),
        ("rawInput", input),
    ])
}

fn tool_result(id: &str, status: &'static str, output: RedactedText) -> Payload {
    let content = Payload::object([("type", "content".into()), ("content", text_block(output))]);
    Payload::object([
        ("sessionUpdate", "tool_call_update".into()),
        ("toolCallId", Payload::id(id)),
        ("status", status.into()),
        ("content", Payload::array([content])),
    ])
}

fn text_block(text: RedactedText) -> Payload {
    Payload::object([("type", "text".into()), ("text", text.into())])
}
