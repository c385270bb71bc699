//! A card as plain lines, for `show` and `review --plain`.

use std::fmt::{Display, Formatter, Result};

use super::{Card, Part, Row, indent};
use crate::{
    base::text,
    document::{Change, Document, Shape, Zone},
    present::diff::{self, Side},
    review::Comparison,
};

const SHORT_VALUE: usize = 60;

impl Display for Card {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let comparison = &self.comparison;
        let (old, new) = (&*comparison.old, &*comparison.new);
        let width = self.label_width();
        writeln!(out, "{}", self.header)?;
        for part in &self.parts {
            match part {
                Part::Title if old.text_of(0) == new.text_of(0) => {
                    writeln!(out, "{}", new.text_of(0))?
                }
                Part::Title => writeln!(out, "{}", with_arrow(old.text_of(0), new.text_of(0)))?,
                Part::Warning(warning) => writeln!(out, "! {warning}")?,
                Part::Heading(heading) => writeln!(out, "\n{heading}:")?,
                Part::Rows(rows) => write_rows(out, rows, width)?,
                Part::Fields(rows) => {
                    write_rows(out, &field_rows(old, new), width)?;
                    write_rows(out, rows, width)?;
                }
                Part::Body => write_body(out, comparison)?,
            }
        }
        Ok(())
    }
}

fn write_rows(out: &mut Formatter<'_>, rows: &[Row], width: usize) -> Result {
    let next_line = format!("\n  {:width$}", "");
    for row in rows {
        writeln!(
            out,
            "  {:width$}{}",
            row.label,
            row.value.replace('\n', &next_line)
        )?;
    }
    Ok(())
}

/// The body, the steps and the notes, with an empty line around each.
fn write_body(out: &mut Formatter<'_>, comparison: &Comparison) -> Result {
    let (old, new) = (&*comparison.old, &*comparison.new);
    let mut notes = String::new();
    for placed in &comparison.notes {
        let note = &placed.note;
        let label = if note.is_unsent() {
            "note"
        } else {
            "sent note"
        };
        notes.push_str(&format!(
            "{label} on “{}”: {}\n",
            text::clip(&note.quote, 60),
            note.comment
        ));
    }
    let mut sections = vec![
        body_with_brackets(comparison),
        with_brackets(&numbered_steps(old), &numbered_steps(new)),
        notes,
    ];
    sections.retain(|section| !section.is_empty());
    for section in &sections {
        writeln!(out, "\n{}", section.trim_end())?;
    }
    if sections.is_empty() {
        Ok(())
    } else {
        writeln!(out)
    }
}

/// Only the places that have changed are compared word by word.
fn body_with_brackets(comparison: &Comparison) -> String {
    let (old, new) = (comparison.old.text(), comparison.new.text());
    let body = comparison.new.body();
    let mut marked = String::with_capacity(body.len());
    let mut copied = body.start;
    for change in &comparison.changes {
        if change.zone == Zone::Body {
            marked.push_str(&new[copied..change.new.start]);
            marked.push_str(&with_brackets(
                &old[change.old.clone()],
                &new[change.new.clone()],
            ));
            copied = change.new.end;
        }
    }
    marked + &new[copied..body.end]
}

fn field_rows(old: &Document, new: &Document) -> Vec<Row> {
    let old_fields = labelled_fields(old);
    let new_fields = labelled_fields(new);
    let value_in = |fields: &[Row], label: &str| {
        let found = fields.iter().find(|field| field.label == label);
        found.map(|field| field.value.clone()).unwrap_or_default()
    };
    let mut rows: Vec<Row> = Vec::new();
    for field in new_fields.iter().chain(&old_fields) {
        if rows.iter().any(|row| row.label == field.label) {
            continue;
        }
        let before = value_in(&old_fields, &field.label);
        let after = value_in(&new_fields, &field.label);
        rows.push(Row::new(&field.label, field_change(&before, &after)));
    }
    rows
}

fn labelled_fields(document: &Document) -> Vec<Row> {
    let mut fields = Vec::new();
    for index in document.blocks_in(Zone::Fields) {
        if let Shape::Field { label, .. } = document.blocks()[index].shape {
            fields.push(Row::new(label, document.text_of(index)));
        }
    }
    fields
}

fn numbered_steps(document: &Document) -> String {
    let mut steps = String::new();
    for block in &document.blocks()[document.blocks_in(Zone::Steps)] {
        if let Shape::Step { depth, number } = block.shape {
            let mark = format!("{}{number}. ", indent(depth));
            let next_line = format!("\n{}", " ".repeat(mark.len()));
            let words = document.text()[block.content..block.range.end].replace('\n', &next_line);
            steps.push_str(&format!("{mark}{words}\n"));
        }
    }
    steps
}

/// `old → new`. Only an edit within a long value is in brackets, since it would be hard to find otherwise.
pub fn field_change(old: &str, new: &str) -> String {
    let is_long = |value: &str| value.chars().count() > SHORT_VALUE;
    if old == new || (is_long(old) && is_long(new)) {
        with_brackets(old, new)
    } else {
        with_arrow(old, new)
    }
}

/// The field or the part that a change is in.
pub fn label_of_change(comparison: &Comparison, change: &Change) -> &'static str {
    let block = if change.new_blocks.is_empty() {
        comparison.old.blocks().get(change.old_blocks.start)
    } else {
        comparison.new.blocks().get(change.new_blocks.start)
    };
    match (change.zone, block.map(|block| &block.shape)) {
        (Zone::Fields, Some(Shape::Field { label, .. })) => label,
        (Zone::Title, _) => "title",
        (Zone::Steps, _) => "steps",
        _ => "text",
    }
}

pub(super) fn with_arrow(old: &str, new: &str) -> String {
    format!("{} → {}", or_none(old), or_none(new))
}

fn or_none(text: &str) -> &str {
    if text.is_empty() { "(none)" } else { text }
}

/// The new text, with `[-what went-]` and `{+what came+}`.
pub fn with_brackets(old: &str, new: &str) -> String {
    if old == new {
        return new.to_owned();
    }
    let mut marked = String::new();
    for (side, text) in diff::words(old, new) {
        match side {
            Side::Both => marked.push_str(text),
            Side::Old => marked.push_str(&format!("[-{text}-]")),
            Side::New => marked.push_str(&format!("{{+{text}+}}")),
        }
    }
    marked
}
