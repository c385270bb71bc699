//! `thread append`: validation, numbering and receipts.

use serde_json::{Value, json};

use crate::{
    Outcome, find,
    invocation::Invocation,
    refusal,
    world::{Thread, World},
};

const RECORD_BYTES: usize = 16 << 20;
const BATCH_BYTES: usize = 2_000_000;

/// A batch is not atomic: what was stored before a failure stays, with its receipts.
pub fn append<'a>(
    world: &mut World,
    invocation: &Invocation,
    lines: impl Iterator<Item = &'a str>,
    receipts: &mut Vec<Value>,
) -> Outcome<()> {
    let lines: Vec<&str> = lines.collect();
    if lines.len() > 1 && lines.iter().map(|line| line.len() + 1).sum::<usize>() > BATCH_BYTES {
        world
            .violations
            .push("a batch of several records was over 2,000,000 bytes".into());
    }
    if world.offline && invocation.flag("--acknowledge") != Some("local") {
        return Err(refusal("app_unavailable", "the server cannot be reached"));
    }
    let lenient = world.lenient_resends;
    let thread = find(world, invocation)?;
    if !invocation.is_producer_of(thread) {
        return Err(refusal(
            "invalid_reference",
            "the thread has another producer",
        ));
    }
    if thread.organization.is_none() || thread.visibility.is_none() {
        return Err(refusal(
            "not_shared",
            "share the thread or record an upload intent first",
        ));
    }
    if let Some(code) = &thread.refusal {
        return Err(refusal(code, "the thread takes no records"));
    }
    lines
        .into_iter()
        .try_for_each(|line| store(thread, line, lenient).map(|receipt| receipts.push(receipt)))
}

fn store(thread: &mut Thread, line: &str, lenient: bool) -> Outcome {
    let (sequence, record) = validate(line).map_err(|why| refusal("invalid_record", why))?;
    let turn = record["turnSequence"].as_u64();
    let disposition = match thread.records.get(sequence as usize - 1) {
        Some(old) if *old == record || lenient => "duplicate",
        Some(_) => return Err(refusal("invalid_record", "an old number with new content")),
        None if sequence > thread.records.len() as u64 + 1 => {
            return Err(refusal("sequence_gap", "a number is missing"));
        }
        None => {
            let state = record["update"]["state"].clone();
            thread.records.push(record);
            if turn == Some(sequence) {
                thread.running_turn = turn;
            }
            if turn.is_some() && turn != thread.running_turn {
                thread.fenced.push(sequence);
                "fenced"
            } else {
                thread.running_turn = thread
                    .running_turn
                    .filter(|_| turn.is_none() || state != "idle");
                "recorded"
            }
        }
    };
    Ok(json!({
        "operation": "appended", "thread_id": thread.id, "sequence": sequence, "next_sequence": thread.records.len() + 1,
        "duplicate": disposition == "duplicate", "disposition": disposition, "turn_sequence": turn,
        "version": format!("v{}", thread.records.len()),
    }))
}

fn validate(line: &str) -> Result<(u64, Value), &'static str> {
    let require = |holds: bool, why| if holds { Ok(()) } else { Err(why) };
    require(line.len() <= RECORD_BYTES, "over 16 MiB")?;
    let record: Value = serde_json::from_str(line).map_err(|_| "not JSON")?;
    let is_known = |key: &String| {
        ["schemaVersion", "sequence", "turnSequence", "update"].contains(&key.as_str())
    };
    require(
        record
            .as_object()
            .is_some_and(|record| record.keys().all(is_known)),
        "an unknown envelope key",
    )?;
    require(record["schemaVersion"] == 1, "another schema version")?;
    let sequence = record["sequence"]
        .as_u64()
        .filter(|sequence| *sequence > 0)
        .ok_or("a bad sequence")?;
    let update = &record["update"];
    if let Some(turn) = record.get("turnSequence") {
        let latest = if update["state"] == "running" {
            sequence
        } else {
            sequence - 1
        };
        require(
            turn.as_u64()
                .is_some_and(|turn| (1..=latest).contains(&turn)),
            "a bad turnSequence",
        )?;
    }
    let is_named = |key: &str| update[key].as_str().is_some_and(|name| !name.is_empty());
    let is_among = |key: &str, all: &[&str]| {
        update
            .get(key)
            .is_none_or(|value| all.iter().any(|one| value == one))
    };
    let is_block = |block: &Value| match block["type"].as_str() {
        Some("text") => block["text"].is_string(),
        Some("image") => block["data"].is_string() && block["mimeType"].is_string(),
        _ => false,
    };
    let blocks = update["content"].as_array();
    match update["sessionUpdate"].as_str().unwrap_or_default() {
        "user_message" | "agent_message" | "agent_thought" => {
            require(is_named("messageId"), "no messageId")?;
            require(
                blocks.is_some_and(|blocks| blocks.iter().all(is_block)),
                "content is not an array of blocks",
            )
        }
        "tool_call_update" => {
            require(is_named("toolCallId"), "no toolCallId")?;
            require(
                is_among("status", &["in_progress", "completed", "failed"]),
                "an unknown status",
            )?;
            require(
                is_among(
                    "kind",
                    &["read", "edit", "execute", "search", "fetch", "other"],
                ),
                "an unknown kind",
            )?;
            let is_wrapped =
                |block: &Value| block["type"] == "content" && is_block(&block["content"]);
            let is_valid = update.get("content").is_none()
                || blocks.is_some_and(|all| all.iter().all(is_wrapped));
            require(is_valid, "content is not an array of wrapped blocks")
        }
        "state_update" => require(
            is_named("state") && is_among("state", &["running", "idle"]),
            "an unknown state",
        ),
        "session_info_update" => {
            let fits = |title: &str| !title.contains('\n') && title.chars().count() <= 200;
            require(
                update["title"].as_str().is_some_and(fits),
                "a title is one line of up to 200 characters",
            )
        }
        _ => Err("an unknown sessionUpdate"),
    }?;
    Ok((sequence, record))
}
