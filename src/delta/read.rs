//! Listing, searching and reading threads.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::{
    Delta,
    reply::{Row, Shown},
};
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

fn title(row: &Row) -> String {
    let mut names = [&row.name, &row.generated_title].into_iter().flatten();
    match names.find(|name| !name.trim().is_empty()) {
        Some(name) => name.clone(),
        None => "Untitled thread".to_owned(),
    }
}

impl From<Row> for Listed {
    fn from(row: Row) -> Self {
        Self {
            title: title(&row),
            id: row.id,
            summary: row.summary.unwrap_or_default(),
            archived: row.archived.unwrap_or(false),
        }
    }
}

/// Gives nothing if there is no message, or if one's place is not in the text.
fn with_headings(thread: &Shown) -> Option<String> {
    if thread.messages.is_empty() {
        return None;
    }
    let mut sections = Vec::new();
    for message in &thread.messages {
        let text = thread.buffer.get(message.start_byte..message.end_byte)?;
        sections.push(format!(
            "## {}. {}\n\n{}\n",
            message.number,
            message.role,
            text.trim()
        ));
    }
    Some(sections.join("\n"))
}

impl Delta {
    pub fn list(&self) -> Result<Vec<Listed>> {
        let rows: Vec<Row> = self.ask(&["thread", "list"])?;
        Ok(rows.into_iter().map(Listed::from).collect())
    }

    /// Left to itself Delta reads the messages only when no title matches, so both scopes are asked.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Listed>> {
        ensure!(!query.trim().is_empty(), "query: give at least one word");
        let most = limit.max(1).to_string();
        let mut found: Vec<Listed> = Vec::new();
        for scope in ["metadata", "messages"] {
            let mut arguments = vec!["thread", "search", "--scope", scope, "--limit", &most, "--"];
            arguments.extend(query.split_whitespace());
            for row in self.ask::<Vec<Row>>(&arguments)? {
                if found.iter().all(|known| known.id != row.id) {
                    found.push(row.into());
                }
            }
        }
        found.truncate(limit);
        Ok(found)
    }

    /// The whole thread. The `summarize` format would leave parts out.
    pub fn show(&self, thread: &str) -> Result<Transcript> {
        let shown: Vec<Shown> = self.ask(&["thread", "show", "--format", "full", "--", thread])?;
        let Some(shown) = shown.into_iter().next() else {
            bail!("Delta shows no thread `{thread}`");
        };
        Ok(Transcript {
            title: title(&shown.row),
            text: with_headings(&shown).unwrap_or(shown.buffer),
            id: shown.row.id,
        })
    }

    /// `db stats`, or `db root` for an id. Neither is part of Delta's contract, so the answer is passed on as it is.
    pub fn database(&self, root: Option<&str>) -> Result<Value> {
        let answer = match root {
            Some(root) => self.ask(&["db", "root", "--", root]),
            None => self.ask(&["db", "stats"]),
        };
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
