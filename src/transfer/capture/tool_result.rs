//! What pi says of any tool's result.

use anyhow::{Context, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::kind::from_value;

/// pi's `tool_result` event. Each tool gives its own shape to the parts that are a [`Value`].
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub tool_name: String,
    /// A saved session has this with the call, and not with the result.
    #[serde(default)]
    pub input: Value,
    content: Vec<Block>,
    #[serde(default)]
    details: Value,
    #[serde(default)]
    pub structured_content: Value,
    is_error: bool,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Block {
    Text {
        text: String,
    },
    Image,
    #[serde(other)]
    Other,
}

/// What pi-web-access adds to a result. Other tools have none of it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    error: Flag,
    successful_queries: Option<u64>,
    response_id: Option<String>,
    pub search_id: Option<String>,
    pub title: Option<String>,
    pub truncated: Flag,
}

#[derive(Deserialize)]
struct Login {
    #[serde(default)]
    auth: Flag,
}

/// A field that may be `true`, a message or a name when it is set, and null, `false` or empty when it is not.
#[derive(Default, Deserialize)]
pub struct Flag(Value);

impl Flag {
    pub fn is_set(&self) -> bool {
        match &self.0 {
            Value::Null | Value::Bool(false) => false,
            Value::String(text) => !text.is_empty(),
            _ => true,
        }
    }
}

impl Details {
    /// pi-web-access gives each call an id that is the same live, in the session file and in its forks.
    pub fn call_id(self) -> Option<String> {
        self.response_id.or(self.search_id)
    }
}

impl ToolResult {
    /// The result of a call over MCP that succeeded. `content` is its list of blocks.
    pub fn of_mcp(tool_name: String, input: Value, content: Value) -> Result<Self> {
        Ok(Self {
            tool_name,
            input,
            content: from_value(content).context("content")?,
            details: Value::Null,
            structured_content: Value::Null,
            is_error: false,
        })
    }

    pub(super) fn input<T: DeserializeOwned>(&self) -> Result<T> {
        from_value(self.input.clone()).context("input")
    }

    pub fn details(&self) -> Result<Details> {
        if !self.details.is_object() {
            return Ok(Details::default());
        }
        from_value(self.details.clone()).context("details")
    }

    /// False for a call that failed, and for one that used the person's login.
    pub(super) fn may_be_kept(&self) -> Result<bool> {
        if self.is_error {
            return Ok(false);
        }
        // pi-web-access reports some failures only in the details.
        let details = self.details()?;
        if details.error.is_set() || details.successful_queries == Some(0) {
            return Ok(false);
        }
        Ok(!self.input::<Login>()?.auth.is_set())
    }

    /// The result's text without the tools' own notices, which differ on every call and would hide a repeat.
    pub(super) fn text(&self) -> String {
        let mut parts = Vec::new();
        for block in &self.content {
            match block {
                Block::Text { text } => parts.push(text.as_str()),
                Block::Image => parts.push("[image]"),
                Block::Other => {}
            }
        }
        let whole = parts.join("\n");
        let text = without_paging_hint(without_update_notice(&whole));
        text.trim_end().to_owned()
    }
}

fn without_update_notice(text: &str) -> &str {
    match text.split_once("\n\n") {
        Some((notice, rest)) if notice.starts_with("⚠️ context-mode") => rest,
        _ => text,
    }
}

fn without_paging_hint(text: &str) -> &str {
    match text.rsplit_once("\n---\n") {
        Some((rest, hint)) if hint.len() < 600 && hint.contains("responseId") => rest,
        _ => text,
    }
}
