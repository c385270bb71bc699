//! Searches and fetched pages, as pi-web-access returns them.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Found, ToolResult, built_in_rule,
    tool_result::Flag,
    web::{found_search, found_summary},
};
use crate::{
    kind::{
        from_value,
        source::{self, Source, SourceType},
    },
    transfer::incoming::Capture,
};

#[derive(Deserialize)]
struct SearchInput {
    query: Option<String>,
    queries: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Search {
    query: String,
    answer: Option<String>,
    results: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    title: String,
    url: String,
    snippet: String,
}

#[derive(Deserialize)]
struct FetchInput {
    url: Option<String>,
    urls: Option<Vec<String>>,
    mode: Option<String>,
}

#[derive(Deserialize)]
struct Page {
    url: String,
    title: Option<String>,
    content: String,
}

/// One query or address of a batch, of which some may have failed.
#[derive(Deserialize)]
struct Attempt {
    #[serde(default)]
    error: Flag,
    #[serde(flatten)]
    outcome: Value,
}

/// What worked, out of the list called `name` in the structured result. None means that only the text is there.
fn successes<T: serde::de::DeserializeOwned>(
    result: &ToolResult,
    name: &str,
) -> Result<Option<Vec<T>>> {
    let list = &result.structured_content[name];
    if !list.is_array() {
        // A tool that the person named in the settings may have a structured result of any shape.
        if built_in_rule(&result.tool_name).is_some() && !result.structured_content.is_null() {
            bail!("structuredContent: missing field `{name}`");
        }
        return Ok(None);
    }
    let place = || format!("structuredContent.{name}");
    let attempts: Vec<Attempt> = from_value(list.clone()).with_context(place)?;
    let mut successes = Vec::new();
    for attempt in attempts {
        if !attempt.error.is_set() {
            successes.push(from_value(attempt.outcome).with_context(place)?);
        }
    }
    Ok(Some(successes))
}

pub(super) fn searches(result: &ToolResult) -> Result<Vec<Found>> {
    let Some(searches) = successes::<Search>(result, "queries")? else {
        let input: SearchInput = result.input()?;
        let mut queries = input.queries.unwrap_or_default();
        queries.extend(input.query);
        return Ok(vec![found_search(queries.join("; "), result.text())]);
    };
    let mut found = Vec::new();
    for search in searches {
        let mut content = search.answer.unwrap_or_default();
        for hit in search.results {
            content += &format!("\n\n## {}\n\n{}\n\n{}", hit.title, hit.url, hit.snippet);
        }
        found.push(found_search(search.query, content.trim().to_owned()));
    }
    Ok(found)
}

pub(super) fn pages(result: &ToolResult) -> Result<Vec<Found>> {
    let input: FetchInput = result.input()?;
    if let Some(pages) = successes::<Page>(result, "urls")? {
        let mut found = Vec::new();
        for page in pages {
            found.push(found_page(page, Capture::WholePage, &input));
        }
        return Ok(found);
    }
    let mut urls: Vec<&String> = input.urls.iter().flatten().chain(&input.url).collect();
    urls.dedup();
    let url = match urls[..] {
        [] => bail!("input: missing field `url`"),
        [url] if !url.is_empty() => url,
        // For several addresses, the text has only their titles and sizes.
        _ => return Ok(Vec::new()),
    };
    let details = result.details()?;
    let mut page = Page {
        url: url.clone(),
        title: details.title,
        content: result.text(),
    };
    let mut capture = Capture::WholePage;
    if details.truncated.is_set() {
        page.content += "\n\n*The rest of this page was not saved in the pi session.*";
        capture = Capture::PartOfPage;
    }
    Ok(vec![found_page(page, capture, &input)])
}

fn found_page(page: Page, capture: Capture, input: &FetchInput) -> Found {
    let title = match &page.title {
        Some(title) if title.contains(char::is_alphanumeric) => title,
        _ => &page.url,
    };
    // In this mode a model's answer stands in place of the page.
    if input.mode.as_deref() == Some("answer") {
        return found_summary(title, &page.url, page.content.clone());
    }
    Found {
        source: Source {
            title: source::title_from(title),
            content: page.content,
            source_type: SourceType::FetchContent,
            source_url: Some(page.url.clone()),
            ..Source::default()
        },
        capture,
        key: page.url.clone(),
    }
}
