//! A pi session's messages as records of its thread.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::flush;
use crate::{
    base::{id::Id, text},
    store::{Action, Arrival, Record, Role, Store, Tx},
};

/// What these tools carry is in Delta already, and may be another thread's.
const OWN_TOOLS: [&str; 3] = ["delta_store", "delta_read", "delta_db"];

/// One finalized message of a pi session.
pub struct Message<'a> {
    pub session: &'a str,
    pub session_file: Option<&'a str>,
    /// Names the event, which is sent again if its first delivery was not acknowledged.
    pub event: &'a str,
    pub at: Timestamp,
    pub body: &'a Value,
}

/// Carries over a "no" from pi-delta-db, and retries what earlier sessions left unsent.
pub fn start(store: &Store, session: &str) -> Result<()> {
    keep_old_refusal(store, session)?;
    store.want_upkeep(crate::store::Upkeep::SendDueRecords);
    flush::prune(store)
}

/// Its files may be deleted, so the "no" is copied.
fn keep_old_refusal(store: &Store, session: &str) -> Result<()> {
    if store.has_old_refusal(session)? {
        store.write(Action::UNLOGGED, |tx| tx.set_recording(session, false))?;
    }
    Ok(())
}

pub fn record(store: &Store, message: &Message) -> Result<()> {
    let Message { session, body, .. } = *message;
    keep_old_refusal(store, session)?;
    // An event can wait a long time for the bridge, and what happened while recording was off stays unsent.
    if store
        .recording_since(session)?
        .is_some_and(|since| since <= message.at)
    {
        let title = (body["role"] == "user").then(|| text::of_blocks(&body["content"]));
        let arrival = Arrival::of(&[session, message.event]);
        store.write(Action::UNLOGGED, |tx| {
            if tx.arrived(arrival)?.is_none() {
                tx.note_arrival(arrival, Id(0))?;
                for mut record in records(body) {
                    distinguish_call(tx, session, &mut record)?;
                    tx.record(session, title.as_deref(), record)?;
                }
            }
            message
                .session_file
                .map_or(Ok(()), |file| tx.set_session_file(session, file))
        })?;
    }
    store.want_upkeep(crate::store::Upkeep::SendDueRecords);
    Ok(())
}

/// Some providers reuse a tool call's id, and Delta would merge the later call into the earlier one.
fn distinguish_call(tx: &Tx, session: &str, record: &mut Record) -> Result<()> {
    let (id, is_call) = match record {
        Record::ToolCall { id, .. } => (id, true),
        Record::ToolResult { id, .. } => (id, false),
        Record::Message(..) => return Ok(()),
    };
    // The count is kept below zero, where it cannot be taken for an item's id.
    let arrival = Arrival::of(&[session, "tool call", id]);
    let uses = tx.arrived(arrival)?.map_or(0, |count| -count.0) + i64::from(is_call);
    if is_call {
        tx.note_arrival(arrival, Id(-uses))?;
    }
    if uses > 1 {
        *id = format!("{id}#{uses}");
    }
    Ok(())
}

fn records(message: &Value) -> Vec<Record> {
    let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let id = |value: &Value| {
        Some(text::head(&string(value), 1024).to_owned())
            .filter(|id| !id.is_empty())
            .unwrap_or("call".into())
    };
    let is_own = |name: &Value| {
        OWN_TOOLS
            .iter()
            .any(|own| name.as_str().is_some_and(|name| name.ends_with(own)))
    };
    let block = |block: &Value| match block["type"].as_str()? {
        "text" => Some(Record::Message(Role::Assistant, string(&block["text"]))),
        "thinking" => Some(Record::Message(Role::Thought, string(&block["thinking"]))),
        "toolCall" => {
            let input = if is_own(&block["name"]) {
                Value::Null
            } else {
                block["arguments"].clone()
            };
            Some(Record::ToolCall {
                id: id(&block["id"]),
                name: string(&block["name"]),
                input,
            })
        }
        _ => None,
    };
    match message["role"].as_str() {
        Some("user") => vec![Record::Message(
            Role::User,
            text::of_blocks(&message["content"]),
        )],
        Some("assistant") => message["content"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(block)
            .collect(),
        Some("toolResult") => {
            let output = if is_own(&message["toolName"]) {
                "(not recorded)".to_owned()
            } else {
                text::of_blocks(&message["content"])
            };
            vec![Record::ToolResult {
                id: id(&message["toolCallId"]),
                output,
                failed: message["isError"] == true,
            }]
        }
        _ => Vec::new(),
    }
}
