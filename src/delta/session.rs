//! A pi session's messages as entries of its thread.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    TOOL_NAMES, consent, flush,
    record::{self, Entry, Role},
};
use crate::{
    base::text,
    kind::from_value,
    store::{Action, Fingerprint, Store, Tx, Upkeep},
};

const LONGEST_CALL_ID: usize = 1024;

/// pi's news that a message is complete.
pub struct MessageEvent<'a> {
    /// An event that was not acknowledged is sent again under the same id.
    pub id: &'a str,
    pub session: &'a str,
    pub session_file: Option<&'a str>,
    pub at: Timestamp,
    pub message: &'a Value,
}

#[derive(Deserialize)]
#[serde(
    tag = "role",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum Message {
    User {
        content: UserContent,
    },
    Assistant {
        content: Vec<Block>,
    },
    ToolResult {
        tool_call_id: String,
        tool_name: String,
        content: Vec<Block>,
        is_error: bool,
    },
    /// Extensions add roles of their own.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`content` is neither a text nor a list of blocks"
)]
enum UserContent {
    Text(String),
    Blocks(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    ToolCall {
        id: String,
        name: String,
        arguments: Value,
    },
    Image,
    #[serde(other)]
    Other,
}

/// Carries over a "no" from pi-delta-db, and retries what earlier sessions left unsent.
pub fn start(store: &Store, session: &str) -> Result<()> {
    consent::keep_old_refusal(store, session)?;
    store.want_upkeep(Upkeep::SendDueRecords);
    flush::prune(store)
}

pub fn record(store: &Store, event: &MessageEvent) -> Result<()> {
    consent::keep_old_refusal(store, event.session)?;
    store.want_upkeep(Upkeep::SendDueRecords);
    // An event can wait a long time for the bridge, and what happened while recording was off stays unsent.
    let since = consent::recording_since(store, event.session)?;
    if since.is_none_or(|since| event.at < since) {
        return Ok(());
    }
    let message: Message = from_value(event.message.clone())
        .context("a message of pi's could not be read, and was not recorded to Delta")?;
    store.write(Action::UNLOGGED, |tx| {
        let fingerprint = Fingerprint::of(&[event.session, event.id]);
        if tx.times_recorded(fingerprint)? == 0 {
            tx.note_recorded(fingerprint)?;
            queue_message(tx, event.session, message)?;
        }
        if let Some(file) = event.session_file {
            tx.set_session_file(event.session, file)?;
        }
        Ok(())
    })
}

fn queue_message(tx: &Tx, session: &str, message: Message) -> Result<()> {
    match message {
        Message::User { content } => {
            let text = match content {
                UserContent::Text(text) => text,
                UserContent::Blocks(blocks) => text_of(&blocks),
            };
            let entry = Entry::Message(Role::User, text.clone());
            record::queue(tx, session, Some(&text), entry)?;
        }
        Message::Assistant { content } => {
            for block in content {
                queue_assistant_block(tx, session, block)?;
            }
        }
        Message::ToolResult {
            tool_call_id,
            tool_name,
            content,
            is_error,
        } => {
            let output = if is_delta_tool(&tool_name) {
                "(not recorded)".to_owned()
            } else {
                text_of(&content)
            };
            let entry = Entry::ToolResult {
                id: latest_use(tx, session, &tool_call_id)?,
                output,
                failed: is_error,
            };
            record::queue(tx, session, None, entry)?;
        }
        Message::Other => {}
    }
    Ok(())
}

fn queue_assistant_block(tx: &Tx, session: &str, block: Block) -> Result<()> {
    let entry = match block {
        Block::Text { text } => Entry::Message(Role::Assistant, text),
        Block::Thinking { thinking } => Entry::Message(Role::Thought, thinking),
        Block::ToolCall {
            id,
            name,
            arguments,
        } => {
            tx.note_recorded(call_fingerprint(session, &id))?;
            Entry::ToolCall {
                id: latest_use(tx, session, &id)?,
                input: if is_delta_tool(&name) {
                    Value::Null
                } else {
                    arguments
                },
                name,
            }
        }
        Block::Image | Block::Other => return Ok(()),
    };
    record::queue(tx, session, None, entry)?;
    Ok(())
}

/// A tool that is served through MCP has its server's name in front.
fn is_delta_tool(name: &str) -> bool {
    TOOL_NAMES.iter().any(|own| name.ends_with(own))
}

fn text_of(blocks: &[Block]) -> String {
    let mut parts = Vec::new();
    for block in blocks {
        match block {
            Block::Text { text } => parts.push(text.as_str()),
            Block::Image => parts.push("[image]"),
            Block::Thinking { .. } | Block::ToolCall { .. } | Block::Other => {}
        }
    }
    parts.join("\n")
}

/// Some providers reuse a tool call's id, and Delta would merge the calls. So each later use gets a number.
fn latest_use(tx: &Tx, session: &str, id: &str) -> Result<String> {
    let uses = tx.times_recorded(call_fingerprint(session, id))?;
    let id = usable_id(id);
    Ok(if uses > 1 {
        format!("{id}#{uses}")
    } else {
        id.to_owned()
    })
}

fn call_fingerprint(session: &str, id: &str) -> Fingerprint {
    Fingerprint::of(&[session, "tool call", usable_id(id)])
}

fn usable_id(id: &str) -> &str {
    if id.is_empty() {
        "call"
    } else {
        text::head(id, LONGEST_CALL_ID)
    }
}
