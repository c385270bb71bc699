//! Listing, searching and reading threads.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::Delta;
use crate::kind::{
    self, Operation,
    source::{self, Source},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed {
    pub id: String,
    pub title: String,
    pub summary: String,
    pub archived: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Transcript {
    pub id: String,
    pub title: String,
    /// Markdown, with a `##` heading for each message.
    pub text: String,
}

fn title(row: &Value) -> String {
    let named = [&row["name"], &row["generated_title"]]
        .into_iter()
        .filter_map(Value::as_str)
        .find(|name| !name.trim().is_empty());
    named.unwrap_or("Untitled thread").to_owned()
}

fn rows(answer: &Value) -> Result<Vec<Listed>> {
    let listed = |row: &Value| {
        let summary = row["summary"].as_str().unwrap_or_default().to_owned();
        Some(Listed {
            id: row["id"].as_str()?.to_owned(),
            title: title(row),
            summary,
            archived: row["archived"] == true,
        })
    };
    Ok(answer
        .as_array()
        .context("Delta's answer was not a list")?
        .iter()
        .filter_map(listed)
        .collect())
}

impl Delta {
    pub fn list(&self) -> Result<Vec<Listed>> {
        rows(&self.ask(&["thread", "list"])?)
    }

    /// Left to itself Delta reads the messages only when no title matches, so both scopes are asked.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Listed>> {
        let (terms, most) = (
            query.split_whitespace().collect::<Vec<_>>(),
            limit.max(1).to_string(),
        );
        ensure!(!terms.is_empty(), "query: give at least one word");
        let mut found: Vec<Listed> = Vec::new();
        for scope in ["metadata", "messages"] {
            let mut more = rows(
                &self.ask(
                    &[
                        &["thread", "search", "--scope", scope, "--limit", &most, "--"],
                        &terms[..],
                    ]
                    .concat(),
                )?,
            )?;
            more.retain(|row| found.iter().all(|known| known.id != row.id));
            found.extend(more);
        }
        found.truncate(limit);
        Ok(found)
    }

    /// The whole thread. The `summarize` format would leave parts out.
    pub fn show(&self, thread: &str) -> Result<Transcript> {
        let answer = self.ask(&["thread", "show", "--format", "full", "--", thread])?;
        let found = answer
            .get(0)
            .with_context(|| format!("Delta shows no thread `{thread}`"))?;
        let buffer = found["buffer"].as_str().unwrap_or_default();
        let message = |message: &Value| {
            let (start, end) = (
                message["start_byte"].as_u64()? as usize,
                message["end_byte"].as_u64()? as usize,
            );
            Some(format!(
                "## {}. {}\n\n{}\n",
                message["number"],
                message["role"].as_str()?,
                buffer.get(start..end)?.trim()
            ))
        };
        let messages: Option<Vec<String>> = found["messages"]
            .as_array()
            .and_then(|messages| messages.iter().map(message).collect());
        let text = messages
            .filter(|messages| !messages.is_empty())
            .map_or_else(|| buffer.to_owned(), |messages| messages.join("\n"));
        Ok(Transcript {
            id: found["id"].as_str().unwrap_or(thread).to_owned(),
            title: title(found),
            text,
        })
    }

    /// `db stats`, or `db root` for an id. Neither is part of Delta's contract, so the answer is passed on as it is.
    pub fn database(&self, root: Option<&str>) -> Result<Value> {
        let answer = root.map_or_else(
            || self.ask(&["db", "stats"]),
            |root| self.ask(&["db", "root", "--", root]),
        );
        answer.context("cannot inspect Delta's database")
    }
}

impl Transcript {
    /// The create that keeps it in the library.
    pub fn to_source(&self) -> Operation {
        let tags = vec!["delta".to_owned()];
        let source = Source {
            title: source::title_from(&self.title),
            content: self.text.clone(),
            tags,
            ..Source::default()
        };
        Operation::create(source::KIND, kind::to_fields(source))
    }
}
