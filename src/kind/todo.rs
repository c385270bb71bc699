//! A todo: a task, which may have tasks under it.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Choice, Field, Fields, FieldsExt, Format, Kind, QuickEdit, QuickKey, Role, Sharing, Spec,
    State, View, fields, to_fields,
    view::{Contents, Detail, QuickAdd, Test},
};
use crate::base::id::Id;

/// How deep the `children` of one create may nest.
const DEPTH_LIMIT: usize = 32;

const OPEN: Test = Test::NoneOf("status", &["done", "cancelled"]);

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "todo",
    purpose: "a task; give its steps as children",
    fields: &[
        Field::TITLE,
        Field::prose("description", "description"),
        Field::TAGS,
        Field::value("status", "status").with_format(Format::Choice(&[
            Choice::new("pending", "to do"),
            Choice::new("in_progress", "in progress"),
            Choice::new("done", "done"),
            Choice::new("cancelled", "cancelled"),
        ])),
        Field::value("parentId", "under").with_role(Role::Parent),
        Field::prose("children", "steps").with_role(Role::Children),
        Field::time("completedAt", "completed at").shared_as(Sharing::Derived),
    ],
    states: &[&PENDING, &IN_PROGRESS, &DONE, &CANCELLED],
    state: |fields| match fields.text("status") {
        "pending" => Some(&PENDING),
        "in_progress" => Some(&IN_PROGRESS),
        "done" => Some(&DONE),
        "cancelled" => Some(&CANCELLED),
        _ => None,
    },
    view: Some(View {
        tab: "Todos",
        title: "open todos",
        rank: 1,
        when_empty: "No todo is open.",
        contents: Contents::Matching(OPEN),
        detail: Detail::Project,
        quick_add: Some(QuickAdd {
            asks_for: "title",
            fields: from_text,
        }),
    }),
    nests: true,
    schema: Todo::json_schema,
    check: |fields| fields::check_as(fields, |todo| tidy(todo, 0)),
    derive_fields: set_completed_at,
    cascade,
    is_open,
    ..Spec::PLAIN
};

static PENDING: State = State {
    names: &["to-do", "pending", "open"],
    label: "to do",
    mark: "☐",
    is_settled: false,
    keys: &[
        (QuickKey::Tick, &FINISH),
        (QuickKey::Start, &START),
        (QuickKey::Drop, &CANCEL),
    ],
};

static IN_PROGRESS: State = State {
    names: &["in-progress", "open"],
    label: "in progress",
    mark: "◐",
    is_settled: false,
    keys: &[
        (QuickKey::Tick, &FINISH),
        (QuickKey::Start, &PAUSE),
        (QuickKey::Drop, &CANCEL),
    ],
};

static DONE: State = State {
    names: &["done"],
    label: "done",
    mark: "☑",
    is_settled: true,
    keys: &[(QuickKey::Tick, &REOPEN), (QuickKey::Start, &START)],
};

static CANCELLED: State = State {
    names: &["cancelled"],
    label: "cancelled",
    mark: "☒",
    is_settled: true,
    keys: &[(QuickKey::Tick, &REOPEN), (QuickKey::Start, &START)],
};

static PAUSE: QuickEdit = QuickEdit {
    name: "pause",
    label: "pause",
    past_tense: "Paused",
    patch: |_| status_patch(Status::Pending),
};

pub static START: QuickEdit = QuickEdit {
    name: "start",
    label: "start",
    past_tense: "Started",
    patch: |_| status_patch(Status::InProgress),
};

pub static FINISH: QuickEdit = QuickEdit {
    name: "finish",
    label: "finish",
    past_tense: "Finished",
    patch: |_| status_patch(Status::Done),
};

pub static CANCEL: QuickEdit = QuickEdit {
    name: "cancel",
    label: "cancel",
    past_tense: "Cancelled",
    patch: |_| status_patch(Status::Cancelled),
};

pub static REOPEN: QuickEdit = QuickEdit {
    name: "reopen",
    label: "reopen",
    past_tense: "Reopened",
    patch: |_| status_patch(Status::Pending),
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

fn status_patch(status: Status) -> Fields {
    to_fields(json!({"status": status}))
}

/// The first line is the title, and any others are the description.
fn from_text(text: &str) -> Fields {
    let (title, description) = text.split_once('\n').unwrap_or((text, ""));
    to_fields(Todo {
        title: title.to_owned(),
        description: description.trim_start_matches('\n').to_owned(),
        ..Todo::default()
    })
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
        match tidy(child, depth + 1) {
            Ok(()) => {}
            // A longer path would bury the cause.
            Err(error) if depth >= 4 => return Err(error),
            Err(error) => bail!("children[{index}].{error}"),
        }
    }
    Ok(())
}

fn is_open(fields: &Fields) -> bool {
    OPEN.passes(fields)
}

fn set_completed_at(_: Option<&Fields>, todo: &mut Fields, now: Timestamp) {
    if todo.text("status") == "done" {
        todo.entry("completedAt").or_insert(json!(now));
    } else {
        todo.shift_remove("completedAt");
    }
}

/// Closing a todo closes the open ones under it in the same way.
fn cascade(before: &Fields, after: &Fields, descendant: &Fields) -> Option<Fields> {
    let closes = !is_open(after) && before.text("status") != after.text("status");
    if !closes || !is_open(descendant) {
        return None;
    }
    let mut closed = descendant.clone();
    closed.insert("status".into(), after.text("status").into());
    Some(closed)
}
