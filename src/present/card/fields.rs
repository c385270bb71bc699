//! The rows of a card that say more than an item's own fields do.

use super::{Row, job};
use crate::{
    base::origin::Origin,
    kind::{self, Fields, FieldsExt, Kind},
    review::{Workspace, tree},
    store::Item,
};

/// Deeper levels are drawn at this one, so that a long chain stays readable.
const DEEPEST_INDENT: usize = 16;

pub fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT))
}

/// The rows that the kind works out.
pub(super) fn explained(
    workspace: &Workspace,
    kind: Kind,
    fields: &Fields,
    origin: &Origin,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for (label, value) in (kind.explain)(fields) {
        rows.push(Row::new(label, value));
    }
    if kind == kind::job::KIND {
        rows.extend(job::rows(workspace, fields, origin));
    }
    rows
}

/// A row that holds these items as a tree.
pub(super) fn outline_row(label: &str, items: &[Item]) -> Row {
    let mut outline = String::new();
    for (depth, item) in tree(items) {
        let fields = &item.fields;
        let indent = indent(depth);
        let mark = item.kind.mark(fields);
        outline.push_str(&format!("{indent}{mark} {} {}", item.id, fields.title()));
        let tags = fields.tags();
        if !tags.is_empty() {
            outline.push_str(&format!("  [{}]", tags.join(", ")));
        }
        outline.push('\n');
        for line in fields.text(item.kind.body).lines() {
            outline.push_str(&format!("{indent}  {line}\n"));
        }
    }
    Row::new(label, outline.trim_end())
}
