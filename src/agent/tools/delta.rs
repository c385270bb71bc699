//! The tools for Delta threads.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Toolbox, page};
use crate::{
    base::text,
    delta::{self, Delta, read::Listed},
    store::Role,
};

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
    let (workspace, Store { text, title, role }) = (&toolbox.workspace, arguments);
    delta::store_text(
        &workspace.store,
        workspace.here.session.as_deref(),
        title.as_deref(),
        role,
        &text,
    )
}

pub fn read(toolbox: &mut Toolbox, arguments: Read) -> Result<String> {
    let delta = Delta::find(&toolbox.workspace.config)?;
    let line = |row: &Listed| {
        format!(
            "{} {} {}\n",
            row.id,
            text::clip(&row.title, 100),
            text::clip(&row.summary, 160)
        )
    };
    let lines = |rows: Vec<Listed>| {
        if rows.is_empty() {
            "No threads.".to_owned()
        } else {
            rows.iter().map(line).collect()
        }
    };
    let reply = match arguments.action {
        Reading::List => lines(delta.list()?),
        Reading::Search => {
            lines(delta.search(&arguments.query.context("query: search needs one")?, 20)?)
        }
        Reading::Show => delta
            .show(&arguments.thread.context("thread: show needs one")?)
            .map(|shown| format!("# {}\n\n{}", shown.title, shown.text))?,
    };
    page(&reply, arguments.page)
}

pub fn database(toolbox: &mut Toolbox, arguments: Database) -> Result<String> {
    let root = match arguments.action {
        Inspection::Stats => None,
        Inspection::Root => Some(arguments.id.context("id: root needs one")?),
    };
    page(
        &Delta::find(&toolbox.workspace.config)?
            .database(root.as_deref())?
            .to_string(),
        arguments.page,
    )
}
