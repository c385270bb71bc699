//! The user's pi as a model, with its tools, MCP servers, skills and context files off.

use std::{path::Path, process::Command};

use serde::Deserialize;

use super::{Answer, Failure, agents};
use crate::base::{api_keys, config::ModelConfig, text};

/// One line of `pi --mode json`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageEnd {
        message: Message,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message {
    Assistant(Reply),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    content: Vec<Block>,
    provider: String,
    model: String,
    stop_reason: String,
    error_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

pub fn command(program: &Path, config: &ModelConfig, system: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(["-p", "--mode", "json", "--system-prompt", system])
        .args(agents::safe_flags_of_pi());
    // Extensions may provide the user's model, and without them pi would quietly use another.
    if config.pi_extensions == Some(false) {
        command.arg("--no-extensions");
    }
    if let Some(name) = &config.name {
        command.args(["--model", name]);
    }
    command
}

/// In JSON mode pi exits with 0 even when the call failed, so its last message is what tells.
pub fn answer(events: &str) -> Result<Answer, Failure> {
    let reply = last_reply(events)?;
    match reply.stop_reason.as_str() {
        "stop" => {}
        "length" => return Err(Failure::ReplyCut),
        reason => {
            let message = reply.error_message.as_deref().unwrap_or(reason);
            return Err(Failure::Reported(api_keys::redact_with(message, &[])));
        }
    }
    let mut answer = String::new();
    for block in reply.content {
        if let Block::Text { text } = block {
            answer.push_str(&text);
        }
    }
    Ok(Answer {
        text: answer,
        model: format!("{}/{}", reply.provider, reply.model),
    })
}

fn last_reply(events: &str) -> Result<Reply, Failure> {
    for line in events.lines().rev() {
        match text::parse_json(line) {
            Ok(Event::MessageEnd {
                message: Message::Assistant(reply),
            }) => return Ok(reply),
            Err(error) if error.is_data() && line.contains("\"message_end\"") => {
                return Err(Failure::Unexpected(error.to_string()));
            }
            // An extension may print lines of its own.
            Ok(_) | Err(_) => {}
        }
    }
    Err(Failure::EmptyReply)
}
