//! The result of Codex's web tool: plain text, with a line of dashes between one page or hit and the next.

use std::iter;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::{kind::from_value, transfer::capture::WebResult};

const SEPARATOR_LENGTH: usize = 80;

/// One call may ask for several things, also of sorts that are not kept, such as the weather.
#[derive(Deserialize)]
struct Input {
    search_query: Option<Vec<Query>>,
    open: Option<Vec<Open>>,
    click: Option<Value>,
}

#[derive(Deserialize)]
struct Query {
    q: String,
}

#[derive(Deserialize)]
struct Open {
    /// An address, or the name of an earlier hit.
    ref_id: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    InputText {
        text: String,
    },
    #[serde(other)]
    Other,
}

pub fn results(input: &Value, response: &Value) -> Result<Vec<WebResult>> {
    let input: Input = from_value(input.clone())?;
    let mut whole = String::new();
    for block in from_value::<Vec<Block>>(response.clone())? {
        if let Block::InputText { text } = block {
            whole.push_str(&text);
            whole.push('\n');
        }
    }
    let separator = format!("\n{}\n", "-".repeat(SEPARATOR_LENGTH));
    let mut parts: Vec<&str> = whole.split(&separator).map(str::trim).collect();
    let part_count = parts.len();
    parts.retain(|part| !part.is_empty() && !is_failure(part));

    let queries = input.search_query.unwrap_or_default();
    let opened = input.open.unwrap_or_default();
    let opens_pages = !opened.is_empty() || input.click.is_some();
    if !queries.is_empty() {
        let queries: Vec<String> = queries.into_iter().map(|query| query.q).collect();
        let mut hits = Vec::new();
        let mut pages = Vec::new();
        for part in parts {
            match page(part).filter(|_| opens_pages) {
                Some(page) => pages.push(page),
                None => hits.push(part),
            }
        }
        let search = WebResult::Search {
            query: queries.join("; "),
            text: hits.join("\n\n"),
        };
        return Ok(iter::once(search).chain(pages).collect());
    }
    if !opens_pages {
        return Ok(Vec::new());
    }
    let asked_for = match opened.as_slice() {
        [only] if part_count == 1 && is_address(&only.ref_id) => Some(only.ref_id.as_str()),
        _ => None,
    };
    Ok(parts.iter().map(|part| excerpt(part, asked_for)).collect())
}

/// The tool has no status, and reports a 404 as a page.
fn is_failure(part: &str) -> bool {
    part.starts_with("Internal Error") || part.contains("\nL0: Failed to fetch http")
}

fn is_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// A text that is not laid out as a page is kept as it is.
fn excerpt(part: &str, asked_for: Option<&str>) -> WebResult {
    page(part).unwrap_or_else(|| WebResult::Excerpt {
        url: asked_for.map(str::to_owned),
        title: asked_for.unwrap_or(part).to_owned(),
        text: part.to_owned(),
    })
}

/// A page is `TITLE (URL)`, a line that differs on every call, and numbered lines.
fn page(part: &str) -> Option<WebResult> {
    let mut lines = part.lines();
    let (title, url) = title_and_address(lines.next()?)?;
    if !lines.next()?.contains("Total lines: ") {
        return None;
    }
    let text: Vec<&str> = lines.map(without_number).collect();
    Some(WebResult::Excerpt {
        url: Some(url.to_owned()),
        title: if title.is_empty() { url } else { title }.to_owned(),
        text: text.join("\n"),
    })
}

fn title_and_address(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_suffix(')')?;
    let (title, url) = line.split_at(line.rfind("(http")?);
    let url = url.strip_prefix('(')?;
    is_address(url).then_some((title.trim(), url))
}

/// `L12: text` gives `text`.
fn without_number(line: &str) -> &str {
    if let Some(numbered) = line.strip_prefix('L')
        && let Some((number, rest)) = numbered.split_once(':')
        && number.parse::<u32>().is_ok()
    {
        return rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}
