//! The tools for Delta threads.

use std::fmt::Write;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Toolbox, page};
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

pub fn store(toolbox: &mut Toolbox, arguments: Store) -> Result<String> {
    let workspace = &toolbox.workspace;
    let note = Note {
        title: arguments.title.as_deref(),
        role: arguments.role,
        text: &arguments.text,
    };
    let queued = delta::queue_note(&workspace.store, workspace.here.session.as_deref(), &note)?;
    Ok(queued.to_string())
}

pub fn read(toolbox: &mut Toolbox, arguments: Read) -> Result<String> {
    let delta = Delta::find(&toolbox.workspace.config)?;
    let reply = match arguments.action {
        Reading::List => thread_lines(&delta.list()?)?,
        Reading::Search => {
            let query = arguments.query.context("query: search needs one")?;
            thread_lines(&delta.search(&query, MOST_THREADS)?)?
        }
        Reading::Show => {
            let thread = arguments.thread.context("thread: show needs one")?;
            delta.show(&thread)?.to_string()
        }
    };
    page(&reply, arguments.page)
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

pub fn database(toolbox: &mut Toolbox, arguments: Database) -> Result<String> {
    let root = match arguments.action {
        Inspection::Stats => None,
        Inspection::Root => Some(arguments.id.context("id: root needs one")?),
    };
    let answer = Delta::find(&toolbox.workspace.config)?.database(root.as_deref())?;
    page(&answer.to_string(), arguments.page)
}
