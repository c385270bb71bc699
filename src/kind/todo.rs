//! A todo: a task, which may have tasks under it.

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Fields, FieldsExt, Kind, Spec, fields, to_fields};
use crate::base::id::Id;

/// How deep the `children` of one create may nest.
const DEPTH_LIMIT: usize = 32;

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "todo",
    purpose: "a task; give its steps as children",
    nests: true,
    schema: Todo::json_schema,
    check: |fields| fields::check_as(fields, |todo| tidy(todo, 0)),
    settle,
    cascade,
    mark: |fields| match fields.text("status") {
        "in_progress" => "◐",
        "done" => "☑",
        "cancelled" => "☒",
        _ => "☐",
    },
    is_open,
    ..Spec::PLAIN
};

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Todo {
    pub title: String,
    /// Markdown.
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub status: Status,
    /// The existing todo that this one goes under.
    pub parent_id: Option<Id>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Todo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub completed_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Status {
    #[default]
    Pending,
    InProgress,
    Done,
    Cancelled,
}

fn tidy(todo: &mut Todo, depth: usize) -> Result<()> {
    ensure!(
        depth <= DEPTH_LIMIT,
        "children: nested deeper than {DEPTH_LIMIT} levels"
    );
    ensure!(
        depth == 0 || todo.parent_id.is_none(),
        "parentId: a child goes under the todo that holds it"
    );
    fields::tidy_heading(&mut todo.title, &mut todo.tags)?;
    for (index, child) in todo.children.iter_mut().enumerate() {
        tidy(child, depth + 1).map_err(|error| match depth {
            ..4 => anyhow!("children[{index}].{error}"),
            _ => error,
        })?;
    }
    Ok(())
}

fn is_open(fields: &Fields) -> bool {
    !matches!(fields.text("status"), "done" | "cancelled")
}

fn settle(_: Option<&Fields>, todo: &mut Fields, now: Timestamp) {
    if todo.text("status") == "done" {
        todo.entry("completedAt").or_insert(json!(now));
    } else {
        todo.shift_remove("completedAt");
    }
}

/// Closing a todo closes the open ones under it in the same way.
fn cascade(before: &Fields, after: &Fields, descendant: &Fields) -> Option<Fields> {
    let closes = !is_open(after) && before.text("status") != after.text("status");
    let status = Value::from(after.text("status"));
    (closes && is_open(descendant))
        .then(|| descendant.patched(&to_fields(json!({"status": status}))))
}
