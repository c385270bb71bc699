//! The commands that only read.

use serde_json::{Value, json};

use crate::{
    Outcome, find,
    invocation::Invocation,
    refusal,
    world::{Thread, World, text_of},
};

fn row((index, thread): (usize, &Thread)) -> Value {
    json!({"id": thread.id, "name": thread.title(), "summary": thread.summary, "index": index,
        "archived": thread.archived, "join_id": null, "generated_title": null})
}

pub fn list(world: &World) -> Value {
    world.threads.iter().enumerate().map(row).collect()
}

pub fn search(world: &World, invocation: &Invocation) -> Outcome {
    let limit = invocation.flag("--limit").unwrap_or("10").parse();
    let limit = limit
        .ok()
        .filter(|limit| *limit > 0)
        .ok_or_else(|| refusal("invalid_invocation", "a bad limit"))?;
    let within = |scope: &str| -> Vec<Value> {
        let is_match = |(_, thread): &(usize, &Thread)| {
            let text = match scope {
                "messages" => thread
                    .entries()
                    .iter()
                    .map(text_of)
                    .collect::<Vec<_>>()
                    .join("\n"),
                _ => [thread.title(), thread.summary.as_deref()]
                    .map(Option::unwrap_or_default)
                    .join("\n"),
            };
            let text = text.to_lowercase();
            invocation.operands.iter().all(|term| {
                term.to_lowercase()
                    .split('|')
                    .any(|word| text.contains(word))
            })
        };
        world
            .threads
            .iter()
            .enumerate()
            .filter(is_match)
            .take(limit)
            .map(row)
            .collect()
    };
    let found = within(invocation.flag("--scope").unwrap_or("metadata"));
    Ok(
        if found.is_empty() && invocation.flag("--scope").is_none() {
            within("messages")
        } else {
            found
        }
        .into(),
    )
}

pub fn show(world: &mut World, invocation: &Invocation) -> Outcome {
    let thread = find(world, invocation)?;
    if std::env::var("DELTA_CURRENT_THREAD_ID").is_ok_and(|current| current == thread.id) {
        return Ok(json!([]));
    }
    let (mut buffer, mut messages) = (String::new(), Vec::new());
    for (entry, number) in thread.entries().iter().zip(1..) {
        let role = if entry["sessionUpdate"] == "user_message" {
            "user"
        } else {
            "assistant"
        };
        let start = buffer.len();
        buffer += &(text_of(entry) + "\n");
        messages.push(
            json!({"number": number, "role": role, "start_byte": start, "end_byte": buffer.len()}),
        );
    }
    Ok(json!([{"id": thread.id, "name": thread.title(), "buffer": buffer, "messages": messages}]))
}

pub fn database(world: &World, invocation: &Invocation) -> Outcome {
    match invocation.operands.first() {
        _ if !world.has_db => Err(refusal(
            "invalid_invocation",
            "unrecognized subcommand 'db'",
        )),
        None => Ok(
            json!({"schema_version": 70, "node_count": 12, "node_compressed_bytes": 3400,
            "node_types": [{"type": "Threads", "count": 12, "compressed_bytes": 3400}],
            "roots": [{"id": "r1", "type": "Threads"}]}),
        ),
        Some(id) if id == "r1" => Ok(json!({"type": "Threads", "count": world.threads.len()})),
        Some(_) => Err(refusal("invalid_reference", "no such root")),
    }
}
