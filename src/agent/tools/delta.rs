//! The tools for Delta threads.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, page};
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

pub fn store(caller: &mut Caller, arguments: Store) -> Result<String> {
    let (desk, Store { text, title, role }) = (&caller.desk, arguments);
    delta::store_text(
        &desk.store,
        desk.here.session.as_deref(),
        title.as_deref(),
        role,
        &text,
    )
}

pub fn read(caller: &mut Caller, arguments: Read) -> Result<String> {
    let delta = Delta::find(&caller.desk.config)?;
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

pub fn database(caller: &mut Caller, arguments: Database) -> Result<String> {
    let root = match arguments.action {
        Inspection::Stats => None,
        Inspection::Root => Some(arguments.id.context("id: root needs one")?),
    };
    page(
        &Delta::find(&caller.desk.config)?
            .database(root.as_deref())?
            .to_string(),
        arguments.page,
    )
}
