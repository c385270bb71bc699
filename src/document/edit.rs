//! The fields that a document would have with part of it struck, replaced or taken back.

use std::ops::Range;

use anyhow::Result;
use serde_json::Value;

use super::{
    Change, Document, Shape, Source, Zone,
    steps::{self, Step},
};
use crate::kind::{Fields, FieldsExt, Kind, Role, form};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CannotEdit {
    /// It is no draft or item.
    NoFields,
    Title,
    /// The place takes in more than one field or step, or more than the body.
    SeveralParts,
}

/// A document taken apart for changing.
struct Parts {
    kind: Kind,
    fields: Fields,
    body: String,
    steps: Vec<Step>,
}

impl Parts {
    fn into_fields(mut self) -> Fields {
        self.fields.insert(self.kind.body.into(), self.body.into());
        if self.kind.nests {
            self.fields.set_children(steps::nest(&self.steps));
        }
        self.fields
    }
}

impl Document {
    fn source(&self) -> Result<&Source, CannotEdit> {
        self.source.as_ref().ok_or(CannotEdit::NoFields)
    }

    fn parts(&self) -> Result<Parts, CannotEdit> {
        let source = self.source()?;
        Ok(Parts {
            kind: source.kind,
            fields: source.fields.clone(),
            body: self.text[self.body()].to_owned(),
            steps: source.steps.clone(),
        })
    }

    fn name_of_field(&self, block: usize) -> Option<&'static str> {
        match self.blocks[block].shape {
            Shape::Field { name, .. } => Some(name),
            Shape::Title => {
                let mut fields = self.source.as_ref()?.kind.fields.iter();
                Some(fields.find(|field| field.role == Role::Title)?.name)
            }
            _ => None,
        }
    }

    /// Whether a place starts and ends where blocks do.
    pub fn is_whole_blocks(&self, place: &Range<usize>) -> bool {
        let blocks = self.blocks_of(place);
        place.start <= self.blocks[blocks.start].content
            && place.end >= self.blocks[blocks.end - 1].range.end
    }

    /// The fields without the text at `place`.
    pub fn strike(&self, place: &Range<usize>) -> Result<Fields> {
        if !self.is_whole_blocks(place) {
            return self.strike_words(place);
        }
        let mut parts = self.parts()?;
        let blocks = self.blocks_of(place);
        let own = |zone| {
            let all = self.blocks_in(zone);
            blocks.start.clamp(all.start, all.end)..blocks.end.clamp(all.start, all.end)
        };
        if !own(Zone::Title).is_empty() {
            return Err(CannotEdit::Title.into());
        }
        for name in own(Zone::Fields).filter_map(|block| self.name_of_field(block)) {
            parts.fields.insert(name.into(), Value::Null);
        }
        if !own(Zone::Body).is_empty() {
            parts
                .body
                .replace_range(self.in_body(self.with_separator(own(Zone::Body))), "");
        }
        parts.steps.drain(self.as_steps(own(Zone::Steps)));
        Ok(parts.into_fields())
    }

    /// The space on one side of the words goes with them.
    fn strike_words(&self, place: &Range<usize>) -> Result<Fields> {
        let mut place = place.clone();
        let block = &self.blocks[self.block_at(place.start)];
        if place.start > block.content && self.text[..place.start].ends_with(' ') {
            place.start -= 1;
        } else if self.text[place.end..].starts_with(' ') {
            place.end += 1;
        }
        self.splice(&place, "")
    }

    /// Blocks of the body with the line breaks on one side: the fewer, so that their neighbours stay as far apart as they were.
    fn with_separator(&self, blocks: Range<usize>) -> Range<usize> {
        let all = self.blocks_in(Zone::Body);
        let start = self.blocks[blocks.start].range.start;
        let end = self.blocks[blocks.end - 1].range.end;
        let before = (blocks.start > all.start).then(|| self.blocks[blocks.start - 1].range.end);
        let after = (blocks.end < all.end).then(|| self.blocks[blocks.end].range.start);
        match (before, after) {
            (Some(before), Some(after)) if start - before < after - end => before..end,
            (_, Some(after)) => start..after,
            (Some(before), None) => before..end,
            (None, None) => self.body(),
        }
    }

    fn in_body(&self, place: Range<usize>) -> Range<usize> {
        place.start - self.body.start..place.end - self.body.start
    }

    /// Indexes of blocks as indexes of steps.
    fn as_steps(&self, blocks: Range<usize>) -> Range<usize> {
        let first = self.blocks_in(Zone::Steps).start;
        blocks.start - first..blocks.end - first
    }

    /// What can be edited by itself around a place: its blocks of the body, or the one field or step that it is in.
    pub fn editable_place(&self, place: &Range<usize>) -> Result<Range<usize>, CannotEdit> {
        let source = self.source()?;
        let blocks = self.blocks_of(place);
        let first = &self.blocks[blocks.start];
        let last = &self.blocks[blocks.end - 1];
        match first.zone() {
            Zone::Body if last.zone() == Zone::Body => Ok(first.range.start..last.range.end),
            _ if blocks.len() > 1 => Err(CannotEdit::SeveralParts),
            Zone::Steps => {
                let step = &source.steps[self.as_steps(blocks).start];
                Ok(first.content..first.content + steps::editable_text(source.kind, step).len())
            }
            _ => Ok(first.range.clone()),
        }
    }

    /// The fields with `text` in place of what is at `place`.
    pub fn splice(&self, place: &Range<usize>, text: &str) -> Result<Fields> {
        let mut parts = self.parts()?;
        let editable = self.editable_place(place)?;
        if place.start < editable.start || place.end > editable.end {
            return Err(CannotEdit::SeveralParts.into());
        }
        let edited = format!(
            "{}{text}{}",
            &self.text[editable.start..place.start],
            &self.text[place.end..editable.end]
        );
        let block = self.block_at(place.start);
        if let Some(name) = self.name_of_field(block) {
            // A parent is shown with its title after its id.
            let is_parent = parts
                .kind
                .field(name)
                .is_some_and(|field| field.role == Role::Parent);
            let typed = if is_parent {
                edited.split(' ').next().unwrap_or_default()
            } else {
                &edited
            };
            parts
                .fields
                .insert(name.into(), form::read_value(parts.kind, name, typed)?);
        } else if self.blocks[block].zone() == Zone::Steps {
            let (title, body) = edited.split_once('\n').unwrap_or((&edited, ""));
            let step = &mut parts.steps[self.as_steps(block..block + 1).start];
            step.fields.set_title(title);
            step.fields.insert(parts.kind.body.into(), body.into());
        } else {
            parts.body.replace_range(self.in_body(editable), &edited);
        }
        Ok(parts.into_fields())
    }
}

/// The new document's fields, with these changes taken back. They must be in the order of the text.
pub fn revert(old: &Document, new: &Document, changes: &[&Change]) -> Result<Fields, CannotEdit> {
    let before = old.source()?;
    let mut parts = new.parts()?;
    // From the end, so that each leaves the places of the rest as they were.
    for change in changes.iter().rev() {
        match change.zone {
            Zone::Body => parts.body.replace_range(
                new.in_body(change.new.clone()),
                &old.text[change.old.clone()],
            ),
            Zone::Steps => {
                let earlier = &before.steps[old.as_steps(change.old_blocks.clone())];
                parts.steps.splice(
                    new.as_steps(change.new_blocks.clone()),
                    earlier.iter().cloned(),
                );
            }
            Zone::Title | Zone::Fields => {
                let name = if change.new_blocks.is_empty() {
                    old.name_of_field(change.old_blocks.start)
                } else {
                    new.name_of_field(change.new_blocks.start)
                };
                if let Some(name) = name {
                    parts.fields.insert(
                        name.into(),
                        before.fields.get(name).cloned().unwrap_or(Value::Null),
                    );
                }
            }
        }
    }
    Ok(parts.into_fields())
}
