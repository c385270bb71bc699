//! Turns a tool's result into sources. A live pi session and a saved one both come through here.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::admit::{Capture, Incoming, admit};
use crate::{
    base::{
        config::{CaptureAs, CaptureConfig},
        origin::{self, Origin},
        text, time,
    },
    kind::{
        self, SIZE_LIMIT,
        source::{self, Source, SourceType},
    },
    store::{Action, Arrival, Store},
};

const TOOLS: [(&str, CaptureAs); 6] = [
    ("web_search", CaptureAs::Search),
    ("fetch_content", CaptureAs::Pages),
    ("ctx_execute", CaptureAs::Output),
    ("ctx_execute_file", CaptureAs::Output),
    ("ctx_batch_execute", CaptureAs::Output),
    ("ctx_index", CaptureAs::Input),
];

/// pi's `tool_result` event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    pub tool_name: String,
    pub input: Value,
    pub content: Value,
    pub details: Value,
    pub structured_content: Value,
    pub is_error: bool,
}

/// One source from a result, with how whole it is and what tells it from the result's others.
type Found = (Source, Capture, String);

/// How a tool's results are read. A tool served through MCP is known by the last part of its name.
pub fn rule(config: &CaptureConfig, tool: &str) -> Option<CaptureAs> {
    let bare = tool
        .strip_prefix("mcp__")
        .and_then(|rest| rest.rsplit_once("__"))
        .map_or(tool, |(_, bare)| bare);
    let configured = config.tools.get(tool).or(config.tools.get(bare)).copied();
    configured
        .or(TOOLS
            .iter()
            .find(|(name, _)| *name == bare)
            .map(|(_, rule)| *rule))
        .filter(|rule| *rule != CaptureAs::Off)
}

/// The names that [`rule`] may know.
pub fn tool_names(config: &CaptureConfig) -> Vec<String> {
    TOOLS
        .iter()
        .map(|(name, _)| (*name).to_owned())
        .chain(config.tools.keys().cloned())
        .collect()
}

fn switch(project: &str) -> String {
    format!("capture.{}", blake3::hash(project.as_bytes()))
}

pub fn is_on(store: &Store, project: &str) -> Result<bool> {
    Ok(store.setting(&switch(project))?.as_deref() != Some("off"))
}

pub fn turn(store: &Store, _: crate::base::caller::Person, project: &str, on: bool) -> Result<()> {
    store.set_setting(&switch(project), if on { "on" } else { "off" })
}

/// Saves what a tool has just returned. One page that cannot be saved does not stop the others.
pub fn save(
    store: &Store,
    config: &CaptureConfig,
    result: &ToolResult,
    origin: &Origin,
) -> Result<()> {
    if !is_on(store, &origin.project)? {
        return Ok(());
    }
    let (good, bad): (Vec<_>, Vec<_>) = result
        .sources(config, origin, time::now(), true)
        .into_iter()
        .partition(Result::is_ok);
    if !good.is_empty() {
        let action = Action::by_agent("capture", &origin.project);
        store.write(action, |tx| {
            good.iter()
                .flatten()
                .try_for_each(|incoming| admit(tx, incoming).map(drop))
        })?;
    }
    bad.into_iter().try_for_each(|failure| failure.map(drop))
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn is_set(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "")
}

fn found(title: &str, content: String, source_type: SourceType, key: &str) -> Found {
    (
        Source {
            title: source::title_from(title),
            content,
            source_type,
            ..Source::default()
        },
        Capture::Result,
        key.to_owned(),
    )
}

impl ToolResult {
    /// Only a `live` result may read the file that it names: a saved session's may have changed since.
    pub(super) fn sources(
        &self,
        config: &CaptureConfig,
        origin: &Origin,
        at: Timestamp,
        live: bool,
    ) -> Vec<Result<Incoming>> {
        let all = match rule(config, &self.tool_name)
            .filter(|_| !self.has_failed() && !is_set(&self.input["auth"]))
        {
            Some(CaptureAs::Search) => self.searches(),
            Some(CaptureAs::Pages) => self.pages(),
            Some(CaptureAs::Output) => Vec::from_iter(self.output()),
            Some(CaptureAs::Input) => match self.material(Path::new(&origin.folder), live) {
                Ok(material) => Vec::from_iter(material),
                Err(error) => return vec![Err(error)],
            },
            Some(CaptureAs::Off) | None => Vec::new(),
        };
        // pi-web-access gives each call an id that is the same live, in the session file and in its forks.
        let call = self.details["responseId"]
            .as_str()
            .or(self.details["searchId"].as_str());
        let prepare = |(source, capture, key): Found| {
            let title = source.title.clone();
            let incoming = Incoming::new(source::KIND, kind::to_fields(source), origin.clone(), at)
                .context(title)?;
            Ok(Incoming {
                capture,
                arrival: call.map_or(incoming.arrival, |call| Arrival::of(&[call, &key])),
                ..incoming
            })
        };
        all.into_iter()
            .filter(|(source, ..)| !source.content.trim().is_empty())
            .map(prepare)
            .collect()
    }

    /// pi-web-access reports some failures only in the details.
    fn has_failed(&self) -> bool {
        self.is_error || is_set(&self.details["error"]) || self.details["successfulQueries"] == 0
    }

    /// The result's text without the tools' own notices, which differ on every call and would defeat deduplication.
    fn plain_text(&self) -> String {
        let text = text::of_blocks(&self.content);
        let text = text
            .strip_prefix("⚠️ context-mode")
            .and_then(|rest| rest.split_once("\n\n"))
            .map_or(&*text, |(_, rest)| rest);
        let hint = text
            .rsplit_once("\n---\n")
            .filter(|(_, hint)| hint.len() < 600 && hint.contains("responseId"));
        hint.map_or(text, |(text, _)| text).trim_end().to_owned()
    }

    fn searches(&self) -> Vec<Found> {
        let search = |query: &str, content: String| {
            found(
                &format!("Web search: {query}"),
                content,
                SourceType::WebSearch,
                query,
            )
        };
        if !self.structured_content["queries"].is_array() {
            let queries: Vec<&str> = each(&self.input["queries"])
                .chain([&self.input["query"]])
                .filter_map(Value::as_str)
                .collect();
            return vec![search(&queries.join("; "), self.plain_text())];
        }
        let answered =
            each(&self.structured_content["queries"]).filter(|query| !is_set(&query["error"]));
        let written = answered.map(|query| {
            let result = |result: &Value| {
                format!(
                    "\n\n## {}\n\n{}\n\n{}",
                    string(&result["title"]),
                    string(&result["url"]),
                    string(&result["snippet"])
                )
            };
            let content = string(&query["answer"]).to_owned()
                + &each(&query["results"]).map(result).collect::<String>();
            search(string(&query["query"]), content.trim().to_owned())
        });
        written.collect()
    }

    fn pages(&self) -> Vec<Found> {
        let page = |url: &str, title: &Value, content: String, capture: Capture| {
            let title = title
                .as_str()
                .filter(|title| title.contains(char::is_alphanumeric))
                .unwrap_or(url);
            // In this mode a model's answer stands in place of the page, so it must not replace one.
            let (title, source_type, capture) = match self.input["mode"] == "answer" {
                true => (
                    format!("Answer from {title}"),
                    SourceType::UserSource,
                    Capture::Result,
                ),
                false => (title.to_owned(), SourceType::FetchContent, capture),
            };
            let (source, _, key) = found(&title, content, source_type, url);
            (
                Source {
                    source_url: Some(url.to_owned()),
                    ..source
                },
                capture,
                key,
            )
        };
        if self.structured_content["urls"].is_array() {
            let fetched =
                each(&self.structured_content["urls"]).filter(|one| !is_set(&one["error"]));
            return fetched
                .map(|one| {
                    page(
                        string(&one["url"]),
                        &one["title"],
                        string(&one["content"]).into(),
                        Capture::WholePage,
                    )
                })
                .collect();
        }
        // Without the structured result, several addresses give only their titles and sizes.
        let mut urls: Vec<&str> = each(&self.input["urls"])
            .chain([&self.input["url"]])
            .filter_map(Value::as_str)
            .collect();
        urls.dedup();
        match urls[..] {
            [""] => Vec::new(),
            [url] if self.details["truncated"] == true => {
                let content = format!(
                    "{}\n\n*The rest of this page was not saved in the pi session.*",
                    self.plain_text()
                );
                vec![page(
                    url,
                    &self.details["title"],
                    content,
                    Capture::PartOfPage,
                )]
            }
            [url] => vec![page(
                url,
                &self.details["title"],
                self.plain_text(),
                Capture::WholePage,
            )],
            _ => Vec::new(),
        }
    }

    fn tagged(&self, title: &str, content: String) -> Found {
        let (source, capture, key) = found(title, content, SourceType::UserSource, "");
        let tags = vec![
            self.tool_name.clone(),
            string(&self.input["language"]).to_owned(),
        ];
        (Source { tags, ..source }, capture, key)
    }

    fn output(&self) -> Option<Found> {
        let labels: Vec<&str> = each(&self.input["commands"])
            .map(|command| string(&command["label"]))
            .collect();
        let (labels, content) = (labels.join(", "), self.plain_text());
        let names = [
            string(&self.input["intent"]),
            &labels,
            string(&self.input["path"]),
            string(&self.input["code"]),
            &content,
        ];
        Some(self.tagged(
            names.into_iter().find(|name| !name.trim().is_empty())?,
            content.clone(),
        ))
    }

    /// What was handed to the tool. Its result is only a receipt.
    fn material(&self, folder: &Path, live: bool) -> Result<Option<Found>> {
        let path = self.input["path"]
            .as_str()
            .map(|path| folder.join(origin::expand_tilde(path)));
        let content = match (
            self.input["content"].as_str(),
            path.filter(|path| live && path.is_file()),
        ) {
            (Some(content), _) => content.to_owned(),
            (None, Some(path)) => text::read_file(&path, SIZE_LIMIT)?,
            (None, None) => return Ok(None),
        };
        let title = self.input["source"]
            .as_str()
            .or(self.input["path"].as_str())
            .unwrap_or(&content);
        Ok(Some(self.tagged(title, content.clone())))
    }
}
