//! An item's fields as the rows of a card, alone or against what they were.

use anyhow::Result;
use serde_json::Value;

use super::{Part, Row, Text};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{self, Field, Fields, FieldsExt, Kind, PreviewContext, Role},
    review::{Workspace, tree},
    store::{Bodies, Item, Store},
};

/// Deeper levels are drawn at this one, so that a long chain stays readable.
const DEEPEST_INDENT: usize = 16;

pub fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT))
}

pub(super) fn title(old: Option<&Fields>, new: &Fields) -> Part {
    Part::Title(Text::compare(old.map(FieldsExt::title), new.title()))
}

pub(super) fn body(kind: Kind, old: Option<&Fields>, new: &Fields) -> Option<Part> {
    let text = Text::compare(old.map(|old| old.text(kind.body)), new.text(kind.body));
    if text.is_empty() {
        None
    } else if kind.is_markdown {
        Some(Part::Markdown(text))
    } else {
        Some(Part::Verbatim(text))
    }
}

/// The rows that the kind works out, and then one for each field but the title and the body.
pub(super) fn rows(
    workspace: &Workspace,
    kind: Kind,
    old: Option<&Fields>,
    new: &Fields,
    origin: &Origin,
) -> Result<Vec<Row>> {
    let context = PreviewContext {
        now: time::now(),
        config: &workspace.config,
        origin,
    };
    let mut rows = Vec::new();
    for (label, value) in (kind.explain)(new, &context) {
        rows.push(Row::new(label, value));
    }
    for field in kind.fields {
        if field.is_hidden || field.role == Role::Title || field.name == kind.body {
            continue;
        }
        let old_value = match old {
            Some(old) => Some(shown_value(&workspace.store, kind, old, field)?),
            None => None,
        };
        let new_value = shown_value(&workspace.store, kind, new, field)?;
        rows.push(Row::new(
            field.label,
            Text::compare(old_value.as_deref(), &new_value),
        ));
    }
    Ok(rows)
}

fn shown_value(store: &Store, kind: Kind, fields: &Fields, field: &Field) -> Result<String> {
    match (field.role, fields.parent()) {
        (Role::Parent, Some(parent)) => match store.item(parent, Bodies::Without)? {
            Some(item) => Ok(format!("{parent} {}", item.fields.title())),
            None => Ok(format!("{parent} (deleted)")),
        },
        (Role::Children, _) => {
            let mut outline = String::new();
            write_children(&mut outline, kind, 0, fields);
            Ok(outline.trim_end().to_owned())
        }
        _ => Ok(kind::display(
            fields.get(field.name).unwrap_or(&Value::Null),
        )),
    }
}

fn write_children(outline: &mut String, kind: Kind, depth: usize, parent: &Fields) {
    for child in parent.children() {
        write_entry(outline, kind, depth, None, child);
        write_children(outline, kind, depth + 1, child);
    }
}

/// A row that holds these items as a tree.
pub(super) fn outline_row(label: &str, items: &[Item]) -> Row {
    let mut outline = String::new();
    for (depth, item) in tree(items) {
        write_entry(&mut outline, item.kind, depth, Some(item.id), &item.fields);
    }
    Row::new(label, outline.trim_end())
}

fn write_entry(outline: &mut String, kind: Kind, depth: usize, id: Option<Id>, fields: &Fields) {
    let indent = indent(depth);
    outline.push_str(&format!("{indent}{} ", (kind.mark)(fields)));
    if let Some(id) = id {
        outline.push_str(&format!("{id} "));
    }
    outline.push_str(fields.title());
    let tags = fields.tags();
    if !tags.is_empty() {
        outline.push_str(&format!("  [{}]", tags.join(", ")));
    }
    outline.push('\n');
    for line in fields.text(kind.body).lines() {
        outline.push_str(&format!("{indent}  {line}\n"));
    }
}
