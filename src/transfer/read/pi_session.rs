//! The tool results in a saved pi session.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use serde_json::Value;

use super::{Reader, entry::Entry};
use crate::{
    base::{origin::Origin, text, time},
    kind::from_value,
    transfer::capture::{self, ToolResult},
};

impl Reader<'_> {
    pub(super) fn pi_session(
        &mut self,
        name: &str,
        header: &Value,
        lines: impl Iterator<Item = (usize, Result<String>)>,
    ) {
        let string = |value: &Value| value.as_str().map(str::to_owned);
        let folder = header["cwd"].as_str().map_or_else(
            || self.here.clone(),
            |folder| Origin::of_folder(Path::new(folder)),
        );
        let mut origin = Origin {
            session: string(&header["id"]),
            model: None,
            ..folder
        };
        let cues = [
            capture::tool_names(self.capture),
            vec!["session_info".into(), "web-search-results".into()],
        ]
        .concat();
        let (mut inputs, mut searches) = (HashMap::new(), HashMap::new());
        // Most of a session has nothing to do with these tools, and is not worth parsing.
        let may_matter = |line: &String| {
            !line.trim_end().ends_with('}') || cues.iter().any(|cue| line.contains(cue))
        };
        for (number, line) in lines.filter(|(_, line)| line.as_ref().map_or(true, may_matter)) {
            let (place, bytes) = (
                format!("{name} line {number}"),
                line.as_ref().map_or(0, String::len),
            );
            let mut entry = match line.and_then(|line| text::parse_json_line(&line)) {
                Ok(entry) if entry.is_object() => entry,
                Ok(_) => continue,
                Err(error) => {
                    self.fail(place, error);
                    continue;
                }
            };
            let message = entry["message"].take();
            match (entry["type"].as_str(), message["role"].as_str()) {
                (Some("session_info"), _) => origin.session_name = string(&entry["name"]),
                (Some("custom"), _) if entry["data"]["type"] == "search" => {
                    searches.insert(string(&entry["data"]["id"]), entry["data"].take());
                }
                (_, Some("assistant")) => {
                    origin.model = string(&message["provider"])
                        .zip(string(&message["model"]))
                        .map(|(by, model)| format!("{by}/{model}"));
                    let calls = message["content"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter(|block| block["type"] == "toolCall");
                    inputs
                        .extend(calls.map(|call| (string(&call["id"]), call["arguments"].clone())));
                }
                (_, Some("toolResult")) => {
                    // Without its call, nothing says that it was not a logged-in fetch.
                    let Some(input) = inputs.remove(&string(&message["toolCallId"])) else {
                        continue;
                    };
                    let structured_content = searches
                        .remove(&string(&message["details"]["searchId"]))
                        .unwrap_or_default();
                    let at = entry["timestamp"]
                        .as_str()
                        .and_then(|time| time.parse().ok())
                        .unwrap_or_else(time::now);
                    let (config, origin) = (self.capture.clone(), origin.clone());
                    self.task(place, bytes, move || {
                        let result = ToolResult {
                            input,
                            structured_content,
                            ..from_value(message)?
                        };
                        result
                            .sources(&config, &origin, at, false)
                            .into_iter()
                            .map(|source| Ok(Entry::Item(source?.into())))
                            .collect()
                    });
                }
                _ => {}
            }
        }
    }
}
