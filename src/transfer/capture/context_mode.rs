//! The output of code and the indexed material, as context-mode's tools handle them.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::{Found, Session, ToolResult};
use crate::{
    base::{origin, text},
    kind::{
        SIZE_LIMIT,
        source::{self, Source},
    },
    transfer::incoming::Capture,
};

/// These only name the output, and each tool has some of them.
#[derive(Deserialize)]
struct RunInput {
    intent: Option<String>,
    commands: Option<Vec<Command>>,
    path: Option<String>,
    code: Option<String>,
    language: Option<String>,
}

/// A tool that the person named in the settings may list its commands in another way.
#[derive(Deserialize)]
#[serde(untagged)]
enum Command {
    Labelled { label: String },
    Other(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct IndexInput {
    content: Option<String>,
    path: Option<String>,
    source: Option<String>,
    language: Option<String>,
}

pub(super) fn output(result: &ToolResult) -> Result<Vec<Found>> {
    let input: RunInput = result.input()?;
    let mut labels = Vec::new();
    for command in input.commands.unwrap_or_default() {
        if let Command::Labelled { label } = command {
            labels.push(label);
        }
    }
    let names = [
        input.intent,
        Some(labels.join(", ")),
        input.path,
        input.code,
    ];
    let name = names.iter().flatten().find(|name| !name.trim().is_empty());
    let found = found(result, name, result.text(), input.language);
    Ok(vec![found])
}

/// What was handed to the tool. Its result is only a receipt.
pub(super) fn material(result: &ToolResult, folder: &Path, session: Session) -> Result<Vec<Found>> {
    let input: IndexInput = result.input()?;
    let capture = if input.content.is_some() {
        Capture::ModelText
    } else {
        Capture::Result
    };
    let content = match (input.content, &input.path) {
        (Some(content), _) => content,
        (None, Some(path)) => {
            let file = folder.join(origin::expand_tilde(path));
            if session == Session::Saved || !file.is_file() {
                return Ok(Vec::new());
            }
            text::read_file(&file, SIZE_LIMIT)?
        }
        (None, None) => bail!("input: missing field `content` or `path`"),
    };
    let name = input.source.or(input.path);
    let found = found(result, name.as_ref(), content, input.language);
    Ok(vec![Found { capture, ..found }])
}

fn found(
    result: &ToolResult,
    name: Option<&String>,
    content: String,
    language: Option<String>,
) -> Found {
    let mut tags = vec![result.tool_name.clone()];
    tags.extend(language);
    Found {
        source: Source {
            title: source::title_from(name.unwrap_or(&content)),
            content,
            tags,
            ..Source::default()
        },
        capture: Capture::Result,
        key: String::new(),
    }
}
