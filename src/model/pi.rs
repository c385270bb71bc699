//! The user's pi as a model, with its tools, skills and context files off.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::Answer;
use crate::base::{config::ModelConfig, text};

pub fn command(program: &Path, config: &ModelConfig, system: &str) -> Command {
    let mut command = Command::new(program);
    command.args([
        "-p",
        "--mode",
        "json",
        "--no-session",
        "--no-tools",
        "--no-skills",
        "--no-prompt-templates",
    ]);
    command.args([
        "--no-context-files",
        "--no-approve",
        "--offline",
        "--append-system-prompt",
        "",
    ]);
    command.args(["--system-prompt", system]);
    // Extensions may provide the user's model, and without them pi would quietly use another.
    if config.pi_extensions == Some(false) {
        command.arg("--no-extensions");
    }
    command.args(config.name.iter().flat_map(|name| ["--model", name]));
    // The extensions that we replace would record this call, or add to it.
    command
        .env("PI_DELTA_RECORD", "0")
        .env("PI_TOP_OF_MIND_ENABLED", "0");
    command
}

/// In JSON mode pi exits with 0 even when the call failed, so its last message is what tells.
pub fn answer(events: &str) -> Result<Answer> {
    let ended = events
        .split('\n')
        .rev()
        .filter(|line| line.contains("message_end"));
    let message = ended
        .filter_map(|line| text::parse_json::<Value>(line).ok())
        .find(|event| event["type"] == "message_end" && event["message"]["role"] == "assistant")
        .map(|mut event| event["message"].take())
        .context("pi gave no reply")?;
    let field = |name: &str| message[name].as_str().unwrap_or_default();
    match field("stopReason") {
        "stop" => {}
        "length" => bail!("its reply was cut off at the output limit"),
        reason => bail!(
            "{}",
            text::clip(message["errorMessage"].as_str().unwrap_or(reason), 400)
        ),
    }
    let blocks = message["content"].as_array().into_iter().flatten();
    let text = blocks
        .filter(|block| block["type"] == "text")
        .filter_map(|block| block["text"].as_str())
        .collect();
    Ok(Answer {
        text,
        model: format!("{}/{}", field("provider"), field("model")),
    })
}
