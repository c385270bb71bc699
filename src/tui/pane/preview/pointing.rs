//! Pointing at part of the text: what is under the cursor, and getting there by outline, search or mouse.

use std::ops::Range;

use regex::RegexBuilder;

use super::PreviewPane;
use crate::{
    document::{Change, Document, Fate, Shape},
    review::{Passage, PlacedNote},
    store::{Note, NoteId},
    tui::page::{Entry, Form, Page},
};

/// What the cursor is on.
pub enum Pointed<'a> {
    /// The selection, or the block under the cursor.
    Text {
        passage: Passage,
        /// The same with all that belongs to it, such as a heading's section.
        with_extent: Passage,
    },
    Note(&'a PlacedNote),
    /// A fold, removed text, or nothing in view.
    Nothing,
}

impl PreviewPane {
    pub fn pointed(&self) -> Pointed<'_> {
        let reading = &self.reading;
        let document = reading.page.document();
        let place = match (reading.place(), reading.entry()) {
            _ if !reading.is_cursor_in_view() => return Pointed::Nothing,
            (None, Some(Entry::Note(note))) => {
                return Pointed::Note(&reading.page.options().notes[*note]);
            }
            (None, _) => return Pointed::Nothing,
            (Some(place), _) => place,
        };
        let mut extent = place.clone();
        if document.is_whole_blocks(&place) {
            for block in &document.blocks()[document.blocks_of(&place)] {
                extent.end = extent.end.max(block.extent.end);
            }
        }
        Pointed::Text {
            passage: Passage::of(document, place),
            with_extent: Passage::of(document, extent),
        }
    }

    pub fn change_under_cursor(&self) -> Option<&Change> {
        let change = self.reading.entry()?.change()?;
        self.reading
            .is_cursor_in_view()
            .then(|| &self.reading.page.card().comparison.changes[change])
    }

    pub fn notes(&self) -> &[PlacedNote] {
        &self.options.notes
    }

    /// Shows a note that has just been saved, without waiting for the card to be read again.
    pub fn show_note(&mut self, note: Note, replaces: Option<NoteId>) {
        let is_on_this_text = self
            .card
            .comparison
            .new
            .text()
            .get(note.place.clone())
            .is_some()
            && self
                .card
                .pending_draft()
                .is_some_and(|draft| draft.state.revision == note.revision);
        let notes = &mut self.options.notes;
        notes.retain(|placed| Some(placed.note.id) != replaces && placed.note.id != note.id);
        if is_on_this_text {
            let index = notes.partition_point(|placed| placed.place.start <= note.place.start);
            let place = note.place.clone();
            notes.insert(
                index,
                PlacedNote {
                    note,
                    place,
                    fate: Fate::Unchanged,
                },
            );
        }
        if let Some(draft) = self.card.pending_draft() {
            self.undrawn.count_notes(draft.id, notes);
        }
    }

    pub fn clear_selection(&mut self) -> bool {
        self.reading.clear_selection()
    }

    /// Clears the selection, or else what is looked for, and says whether there was either.
    pub fn back(&mut self) -> bool {
        if self.reading.clear_selection() {
            return true;
        }
        let was_seeking = !self.sought.is_empty();
        if was_seeking {
            self.sought.clear();
            self.reading.set_matches(Vec::new(), None);
        }
        was_seeking
    }

    /// Where in the document the cursor is.
    pub fn cursor_offset(&self) -> usize {
        self.reading.page.anchor(self.reading.cursor())
    }

    /// Marks every place where `text` stands, and goes to the first from `offset` on. With none, it goes to `offset`.
    pub fn seek(&mut self, text: &str, offset: usize) {
        text.clone_into(&mut self.sought);
        let matches = places_of(text, self.reading.page.document());
        if matches.is_empty() {
            let entry = self.reading.page.entry_at(offset);
            self.reading.jump_to(entry);
        } else {
            self.unfold();
        }
        self.reading.set_matches(matches, Some(offset));
    }

    /// The headings and the main steps, each indented by its level and with its place.
    pub fn outline(&self) -> Vec<(String, usize)> {
        let document = self.reading.page.document();
        let mut outline = Vec::new();
        for block in document.blocks() {
            let words = document.text()[block.content..block.range.end]
                .lines()
                .next()
                .unwrap_or_default();
            let line = match block.shape {
                Shape::Title => words.to_owned(),
                Shape::Heading { level } => {
                    format!("{}{words}", "  ".repeat(level.saturating_sub(1).max(1)))
                }
                Shape::Step { depth: 0, number } => format!("  {number}. {words}"),
                _ => continue,
            };
            outline.push((line, block.range.start));
        }
        outline
    }

    /// Puts the block at this place at the top of the view, with the cursor on it.
    pub fn go_to(&mut self, offset: usize) {
        let is_folded = |page: &Page| {
            matches!(
                page.entries().get(page.entry_at(offset)),
                Some(Entry::Fold(_))
            )
        };
        if is_folded(&self.reading.page) {
            self.unfold();
        }
        let entry = self.reading.page.entry_at(offset);
        self.reading.viewport.top = super::viewport::Spot::top_of(entry);
        self.reading.jump_to(entry);
    }

    fn unfold(&mut self) {
        if self.options.form == Form::Changes && !self.options.is_unfolded {
            self.options.is_unfolded = true;
            self.turn_page(self.reading.page.full_width(), false);
        }
    }

    /// `row` and `column` count from the first character of the page.
    pub fn click(&mut self, row: usize, column: usize) {
        if self.shows_cursor {
            self.reading.click(row);
            self.drag_start = self.reading.word_at(row, column).map(|(_, word)| word);
            if matches!(self.reading.entry(), Some(Entry::Fold(_))) {
                self.unfold();
            }
        }
    }

    pub fn drag(&mut self, row: usize, column: usize) {
        if let Some(start) = self.drag_start.clone() {
            self.reading.drag(start, row, column);
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.drag_start.is_some()
    }

    pub fn end_drag(&mut self) {
        if self.drag_start.take().is_some() {
            self.reading.finish_selection();
        }
    }
}

/// Case and wrapping do not count.
pub(super) fn places_of(text: &str, document: &Document) -> Vec<Range<usize>> {
    let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
    let pattern = RegexBuilder::new(&words.join(r"\s+"))
        .case_insensitive(true)
        .build();
    match pattern {
        Ok(pattern) if !words.is_empty() => pattern
            .find_iter(document.text())
            .map(|found| found.range())
            .collect(),
        _ => Vec::new(),
    }
}
