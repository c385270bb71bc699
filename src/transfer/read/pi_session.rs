//! The tool results in a saved pi session.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{EntryName, Reader, entry::Entry};
use crate::{
    base::{
        config::CaptureConfig,
        origin::Origin,
        text::{self, Record},
    },
    kind::from_value,
    transfer::capture::{self, Session, ToolResult},
};

/// The first line.
#[derive(Deserialize)]
struct Header {
    id: String,
    cwd: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    SessionInfo {
        name: Option<String>,
    },
    /// An extension's own entry, of any shape.
    Custom {
        #[serde(default)]
        data: Value,
    },
    Message {
        timestamp: Timestamp,
        message: Message,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(
    tag = "role",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum Message {
    Assistant {
        provider: String,
        model: String,
        content: Vec<Block>,
    },
    ToolResult {
        tool_call_id: String,
        #[serde(flatten)]
        result: Box<ToolResult>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Block {
    ToolCall {
        id: String,
        arguments: Value,
    },
    #[serde(other)]
    Other,
}

/// What the lines so far have said.
struct State {
    origin: Origin,
    /// The input of each tool call that has no result yet, by the call's id.
    inputs: HashMap<String, Value>,
    /// The whole results that pi-web-access saves beside a search, by the search's id.
    searches: HashMap<String, Value>,
}

/// A result, joined to what earlier lines said of it.
struct Saved {
    result: Box<ToolResult>,
    origin: Origin,
    at: Timestamp,
}

pub fn is_header(line: &Value) -> bool {
    line["type"] == "session"
}

impl Reader<'_> {
    pub(super) fn pi_session(
        &mut self,
        name: &str,
        header: Value,
        lines: impl Iterator<Item = Record>,
    ) -> Result<()> {
        let header: Header = from_value(header).context("the session's first line")?;
        let mut state = State::new(header);
        let mut cues = capture::tool_names(self.capture);
        cues.push("session_info".to_owned());
        cues.push("web-search-results".to_owned());
        for record in lines {
            let place = || EntryName::at(name, record.place);
            let line = match record.json {
                Ok(line) if may_matter(&line, &cues) => line,
                Ok(_) => continue,
                Err(error) => {
                    self.fail(place(), error);
                    continue;
                }
            };
            match state.read(&line, self.capture) {
                Ok(Some(saved)) => {
                    let config = self.capture.clone();
                    self.task(place(), line.len(), move || saved.entries(&config));
                }
                Ok(None) => {}
                Err(error) => self.fail(place(), error),
            }
        }
        Ok(())
    }
}

/// Most of a session has nothing to do with the captured tools, and is not worth parsing.
fn may_matter(line: &str, cues: &[String]) -> bool {
    let is_torn = !line.trim_end().ends_with('}');
    is_torn || cues.iter().any(|cue| line.contains(cue))
}

impl State {
    fn new(header: Header) -> Self {
        let mut origin = Origin::of_folder(Path::new(&header.cwd));
        origin.session = Some(header.id);
        Self {
            origin,
            inputs: HashMap::new(),
            searches: HashMap::new(),
        }
    }

    fn read(&mut self, line: &str, config: &CaptureConfig) -> Result<Option<Saved>> {
        let json = text::parse_json_line(line)?;
        let has_result = json["message"]["toolCallId"].is_string();
        match from_value(json)? {
            Line::Other
            | Line::Message {
                message: Message::Other,
                ..
            } if has_result => {
                bail!("this tool result has a `type` or a `role` that is not known");
            }
            Line::SessionInfo { name } => self.origin.session_name = name,
            Line::Custom { data } => {
                if data["type"] == "search"
                    && let Some(id) = data["id"].as_str()
                {
                    self.searches.insert(id.to_owned(), data);
                }
            }
            Line::Message { timestamp, message } => {
                return self.read_message(message, timestamp, config);
            }
            Line::Other => {}
        }
        Ok(None)
    }

    fn read_message(
        &mut self,
        message: Message,
        at: Timestamp,
        config: &CaptureConfig,
    ) -> Result<Option<Saved>> {
        match message {
            Message::Assistant {
                provider,
                model,
                content,
            } => {
                self.origin.model = Some(format!("{provider}/{model}"));
                for block in content {
                    if let Block::ToolCall { id, arguments } = block {
                        self.inputs.insert(id, arguments);
                    }
                }
                Ok(None)
            }
            Message::ToolResult {
                tool_call_id,
                mut result,
            } => {
                let input = self.inputs.remove(&tool_call_id);
                if capture::rule(config, &result.tool_name).is_none() {
                    return Ok(None);
                }
                // Without its call, nothing says that it was not a logged-in fetch.
                let Some(input) = input else {
                    bail!("this result of {} has no call before it", result.tool_name);
                };
                result.input = input;
                if let Some(id) = result.details()?.search_id
                    && let Some(search) = self.searches.remove(&id)
                {
                    result.structured_content = search;
                }
                let origin = self.origin.clone();
                Ok(Some(Saved { result, origin, at }))
            }
            Message::Other => Ok(None),
        }
    }
}

impl Saved {
    fn entries(self, config: &CaptureConfig) -> Result<Vec<Entry>> {
        let sources =
            capture::sources(&self.result, config, &self.origin, self.at, Session::Saved)?;
        let mut entries = Vec::new();
        for source in sources {
            entries.push(Entry::Item(Box::new(source?)));
        }
        Ok(entries)
    }
}
