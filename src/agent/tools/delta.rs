//! The tools for Delta threads.

use std::fmt::Write;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Call, page::page};
use crate::{
    base::text,
    delta::{self, Delta, Note, Role, read::Listed},
    present,
};

const MOST_THREADS: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Store {
    text: String,
    title: Option<String>,
    #[serde(default)]
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    action: Reading,
    /// For search.
    query: Option<String>,
    /// For show: a thread's id.
    thread: Option<String>,
    /// From 1.
    page: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Reading {
    List,
    Search,
    Show,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Database {
    action: Inspection,
    /// For root.
    id: Option<String>,
    /// From 1.
    page: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Inspection {
    Stats,
    Root,
}

impl Arguments for Store {
    fn run(self, call: &mut Call) -> Result<String> {
        let workspace = call.workspace;
        let note = Note {
            title: self.title.as_deref(),
            role: self.role,
            text: &self.text,
        };
        let queued = delta::queue_note(&workspace.store, workspace.here.session.as_deref(), &note)?;
        Ok(queued.to_string())
    }
}

impl Arguments for Read {
    fn run(self, call: &mut Call) -> Result<String> {
        let delta = Delta::find(&call.workspace.config)?;
        let reply = match self.action {
            Reading::List => thread_lines(&delta.list()?)?,
            Reading::Search => {
                let query = self.query.context("query: search needs one")?;
                thread_lines(&delta.search(&query, MOST_THREADS)?)?
            }
            Reading::Show => {
                let thread = self.thread.context("thread: show needs one")?;
                delta.show(&thread)?.to_string()
            }
        };
        page(&reply, self.page)
    }
}

fn thread_lines(threads: &[Listed]) -> Result<String> {
    if threads.is_empty() {
        return Ok(present::NO_THREADS.to_owned());
    }
    let mut lines = String::new();
    for thread in threads {
        let title = text::clip(&thread.title, 100);
        let summary = text::clip(&thread.summary, 160);
        writeln!(lines, "{} {title} {summary}", thread.id)?;
    }
    Ok(lines)
}

impl Arguments for Database {
    fn run(self, call: &mut Call) -> Result<String> {
        let root = match self.action {
            Inspection::Stats => None,
            Inspection::Root => Some(self.id.context("id: root needs one")?),
        };
        let answer = Delta::find(&call.workspace.config)?.database(root.as_deref())?;
        page(&answer.to_string(), self.page)
    }
}
