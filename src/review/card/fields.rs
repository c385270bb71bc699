//! An item's fields as the rows of a card, alone or against what they were.

use std::fmt::Write;

use anyhow::Result;
use serde_json::Value;

use super::{Part, Text};
use crate::{
    base::{origin::Origin, time},
    kind::{self, Fields, FieldsExt, Kind, Setting},
    review::Desk,
    store::{Bodies, Item},
};

/// Deeper levels are drawn at this one, so that a long chain stays readable.
const DEEPEST_INDENT: usize = 16;

pub fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT))
}

pub(super) fn compare(old: Option<String>, new: String) -> Text {
    Text {
        old: old.filter(|old| *old != new),
        new,
    }
}

pub(super) fn title(old: Option<&Fields>, new: &Fields) -> Part {
    Part::Title(compare(
        old.map(|old| old.title().to_owned()),
        new.title().to_owned(),
    ))
}

pub(super) fn body(kind: Kind, old: Option<&Fields>, new: &Fields) -> Option<Part> {
    let text = compare(
        old.map(|old| old.text(kind.body).to_owned()),
        new.text(kind.body).to_owned(),
    );
    (text != Text::default()).then_some(if kind.is_markdown {
        Part::Markdown(text)
    } else {
        Part::Verbatim(text)
    })
}

/// `sourceType` reads as `type`, and `maxRuns` as `max runs`.
fn label(name: &str) -> String {
    let name = name.strip_prefix("source").unwrap_or(name);
    let spaced: String = name
        .chars()
        .flat_map(|letter| {
            letter
                .is_uppercase()
                .then_some(' ')
                .into_iter()
                .chain(letter.to_lowercase())
        })
        .collect();
    match name {
        "parentId" => "under".to_owned(),
        "children" => "steps".to_owned(),
        _ => spaced.trim().to_owned(),
    }
}

impl Desk {
    pub(super) fn rows(
        &self,
        kind: Kind,
        old: Option<&Fields>,
        new: &Fields,
        origin: &Origin,
    ) -> Result<Vec<(String, Text)>> {
        let setting = Setting {
            now: time::now(),
            config: &self.config,
            origin,
        };
        let mut rows: Vec<(String, Text)> = (kind.explain)(new, &setting)
            .into_iter()
            .map(|(label, value)| (label.to_owned(), value.into()))
            .collect();
        let dropped = old
            .into_iter()
            .flat_map(Fields::keys)
            .filter(|name| !new.contains_key(*name));
        for name in new
            .keys()
            .chain(dropped)
            .filter(|name| !["title", "armedAt", kind.body].contains(&name.as_str()))
        {
            let old = old.map(|old| self.shown(kind, old, name)).transpose()?;
            rows.push((label(name), compare(old, self.shown(kind, new, name)?)));
        }
        rows.retain(|(_, text)| *text != Text::default());
        Ok(rows)
    }

    fn shown(&self, kind: Kind, fields: &Fields, name: &str) -> Result<String> {
        Ok(match (name, fields.parent()) {
            ("parentId", Some(parent)) => {
                let item = self.store.item(parent, Bodies::Without)?;
                format!(
                    "{parent} {}",
                    item.as_ref()
                        .map_or("(deleted)", |item| item.fields.title())
                )
            }
            ("children", _) => {
                let mut lines = String::new();
                let mut stack: Vec<(usize, &Fields)> =
                    fields.children().rev().map(|child| (0, child)).collect();
                while let Some((depth, child)) = stack.pop() {
                    write_entry(&mut lines, kind, depth, "", child);
                    stack.extend(
                        child
                            .children()
                            .rev()
                            .map(|grandchild| (depth + 1, grandchild)),
                    );
                }
                lines.trim_end().to_owned()
            }
            _ => kind::display(fields.get(name).unwrap_or(&Value::Null)),
        })
    }
}

/// A row that holds a tree of items, if there are any.
pub(super) fn outline_row(label: &str, tree: Vec<(usize, &Item)>) -> Option<(String, Text)> {
    let mut lines = String::new();
    tree.into_iter().for_each(|(depth, item)| {
        write_entry(
            &mut lines,
            item.kind,
            depth,
            &format!("{} ", item.id),
            &item.fields,
        )
    });
    (!lines.is_empty()).then(|| (label.to_owned(), lines.trim_end().into()))
}

fn write_entry(lines: &mut String, kind: Kind, depth: usize, id: &str, fields: &Fields) {
    let (indent, tags) = (indent(depth), fields.list("tags").join(", "));
    let tags = if tags.is_empty() {
        tags
    } else {
        format!("  [{tags}]")
    };
    let _ = writeln!(
        lines,
        "{indent}{} {id}{}{tags}",
        (kind.mark)(fields),
        fields.title()
    );
    for line in fields.text(kind.body).lines() {
        let _ = writeln!(lines, "{indent}  {line}");
    }
}
