//! Turns a tool's result into sources. A live pi session, a saved one and the hooks all come through here.

mod context_mode;
mod deferred;
mod tool_result;
mod web;
mod web_access;

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;

pub use self::{
    deferred::{Deferred, Returned},
    tool_result::ToolResult,
    web::WebResult,
};
use super::{
    admit::admit,
    incoming::{Capture, Incoming},
};
use crate::{
    base::{
        caller::Person,
        config::{CaptureAs, CaptureConfig},
        origin::Origin,
        time,
    },
    kind::{
        self,
        source::{self, Source},
    },
    store::{Action, Fingerprint, Store},
};

const TOOLS: [(&str, CaptureAs); 6] = [
    ("web_search", CaptureAs::Search),
    ("fetch_content", CaptureAs::Pages),
    ("ctx_execute", CaptureAs::Output),
    ("ctx_execute_file", CaptureAs::Output),
    ("ctx_batch_execute", CaptureAs::Output),
    ("ctx_index", CaptureAs::Input),
];

/// One source from a result.
struct Found {
    source: Source,
    capture: Capture,
    /// The query or address that tells it from the other sources of its result.
    key: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Session {
    Live,
    /// A file that a result names may have changed since, so it is not read.
    Saved,
}

/// How a tool's results are read, if they are captured.
pub fn rule(config: &CaptureConfig, tool: &str) -> Option<CaptureAs> {
    let bare_name = without_mcp_prefix(tool);
    let rule = match config.tools.get(tool).or(config.tools.get(bare_name)) {
        Some(configured) => *configured,
        None => built_in_rule(bare_name)?,
    };
    if rule == CaptureAs::Off {
        return None;
    }
    Some(rule)
}

fn built_in_rule(tool: &str) -> Option<CaptureAs> {
    let (_, rule) = TOOLS.iter().find(|(name, _)| *name == tool)?;
    Some(*rule)
}

/// A tool that is served through MCP is called `mcp__SERVER__TOOL`.
fn without_mcp_prefix(tool: &str) -> &str {
    if let Some(rest) = tool.strip_prefix("mcp__")
        && let Some((_server, name)) = rest.rsplit_once("__")
    {
        return name;
    }
    tool
}

/// The names that [`rule`] may know.
pub fn tool_names(config: &CaptureConfig) -> Vec<String> {
    let mut names: Vec<String> = TOOLS.iter().map(|(name, _)| name.to_string()).collect();
    names.extend(config.tools.keys().cloned());
    names
}

fn setting_name(project: &str) -> String {
    format!("capture.{}", blake3::hash(project.as_bytes()))
}

pub fn is_on(store: &Store, project: &str) -> Result<bool> {
    Ok(store.setting(&setting_name(project))?.as_deref() != Some("off"))
}

pub fn turn(store: &Store, _: Person, project: &str, on: bool) -> Result<()> {
    store.set_setting(&setting_name(project), if on { "on" } else { "off" })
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
    let sources = sources(result, config, origin, time::now(), Session::Live)?;
    admit_all(store, &origin.project, sources)
}

fn admit_all(store: &Store, project: &str, sources: Vec<Result<Incoming>>) -> Result<()> {
    let mut readable = Vec::new();
    let mut failures = Vec::new();
    for source in sources {
        match source {
            Ok(incoming) => readable.push(incoming),
            Err(error) => failures.push(error),
        }
    }
    if !readable.is_empty() {
        store.write(Action::by_agent("capture", project), |tx| {
            for incoming in &readable {
                admit(tx, incoming)?;
            }
            Ok(())
        })?;
    }
    match failures.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// The sources in a result. Each may be refused alone, for its size, say.
pub(super) fn sources(
    result: &ToolResult,
    config: &CaptureConfig,
    origin: &Origin,
    at: Timestamp,
    session: Session,
) -> Result<Vec<Result<Incoming>>> {
    let mut all_found = found_in(result, config, origin, session)?;
    all_found.retain(Found::has_text);
    if all_found.is_empty() {
        return Ok(Vec::new());
    }
    let call_id = result.details()?.call_id();
    let incoming = |found: Found| found.into_incoming(call_id.as_deref(), origin, at);
    Ok(all_found.into_iter().map(incoming).collect())
}

fn found_in(
    result: &ToolResult,
    config: &CaptureConfig,
    origin: &Origin,
    session: Session,
) -> Result<Vec<Found>> {
    let Some(rule) = rule(config, &result.tool_name) else {
        return Ok(Vec::new());
    };
    let unreadable = || format!("cannot read the result of {}", result.tool_name);
    if !result.may_be_kept().with_context(unreadable)? {
        return Ok(Vec::new());
    }
    let all_found = match rule {
        CaptureAs::Search => web_access::searches(result),
        CaptureAs::Pages => web_access::pages(result),
        CaptureAs::Output => context_mode::output(result),
        CaptureAs::Input => context_mode::material(result, Path::new(&origin.folder), session),
        CaptureAs::Off => Ok(Vec::new()),
    };
    all_found.with_context(unreadable)
}

impl Found {
    fn has_text(&self) -> bool {
        !self.source.content.trim().is_empty()
    }

    fn into_incoming(
        self,
        call_id: Option<&str>,
        origin: &Origin,
        at: Timestamp,
    ) -> Result<Incoming> {
        let title = self.source.title.clone();
        let fields = kind::to_fields(self.source);
        let mut incoming =
            Incoming::new(source::KIND, fields, origin.clone(), at).context(title)?;
        incoming.capture = self.capture;
        if let Some(call_id) = call_id {
            incoming.fingerprint = Fingerprint::of(&[call_id, &self.key]);
        }
        Ok(incoming)
    }
}
