//! A page as it is being read: what is in view, the cursor, the selection and the matches.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use super::viewport::{Spot, Viewport};
use crate::tui::page::{Entry, Page};

/// A match this soon after the best place in a text is that place.
const NEAR_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Forward,
    Back,
}

#[derive(Default)]
pub struct Reading {
    pub page: Page,
    pub viewport: Viewport,
    /// The entry that the cursor is on.
    cursor: usize,
    /// The word that it has been narrowed to.
    word: Option<Range<usize>>,
    /// Where the selection began.
    anchor: Option<Range<usize>>,
    /// In order.
    matches: Vec<Range<usize>>,
    current_match: usize,
}

impl Reading {
    /// Starts on a page: at its first change, if it has any.
    pub fn open(&mut self, page: Page) {
        self.page = page;
        self.viewport.top = Spot::default();
        self.cursor = 0;
        self.clear_selection();
        self.viewport.fill(&mut self.page);
        if let Some(first) = self
            .page
            .entries()
            .iter()
            .position(|entry| entry.change().is_some())
        {
            self.jump_to(first);
        } else if let Some(start) = self.page.document().body_that_repeats_title() {
            // Otherwise an edit that was meant for the text's first line would go to its title.
            self.cursor = self.page.entry_at(start);
        }
    }

    /// Goes on in a new page of the same draft, as near as can be to the same place.
    pub fn carry_on(&mut self, mut page: Page) {
        page.inherit_colours(&mut self.page);
        let is_same_text = page.has_same_text_as(&self.page);
        let counterpart = |entry: usize| {
            let old = self.page.entries().get(entry)?;
            let near = page.entry_at(self.page.anchor(entry));
            let mut nearby = near.saturating_sub(40)..page.entries().len().min(near + 40);
            let same = nearby
                .find(|index| is_same_text && *old != Entry::Gap && page.entries()[*index] == *old);
            Some(same.unwrap_or(near))
        };
        if self.viewport.top.entry > 0 {
            let entry = counterpart(self.viewport.top.entry).unwrap_or(0);
            self.viewport.top.entry = entry;
        }
        self.cursor = counterpart(self.cursor).unwrap_or(0);
        if !is_same_text {
            self.clear_selection();
        }
        self.page = page;
        self.viewport.fill(&mut self.page);
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.page.entries().get(self.cursor)
    }

    pub fn matches(&self) -> &[Range<usize>] {
        &self.matches
    }

    pub fn current_match(&self) -> usize {
        self.current_match
    }

    fn cursor_place(&self) -> Option<Range<usize>> {
        self.word
            .clone()
            .or_else(|| self.page.place_of(self.cursor))
    }

    /// What is selected beyond the plain cursor: a word, or all from the anchor to the cursor.
    pub fn selection(&self) -> Option<Range<usize>> {
        match (&self.anchor, self.cursor_place()) {
            (Some(anchor), Some(cursor)) => {
                Some(anchor.start.min(cursor.start)..anchor.end.max(cursor.end))
            }
            (Some(anchor), None) => Some(anchor.clone()),
            (None, _) => self.word.clone(),
        }
    }

    /// The selection, or else the block under the cursor.
    pub fn place(&self) -> Option<Range<usize>> {
        self.selection().or_else(|| self.cursor_place())
    }

    pub fn toggle_selection(&mut self) {
        if self.anchor.take().is_none() {
            self.anchor = self.cursor_place();
        }
    }

    /// Keeps what is selected, but only until the cursor moves.
    pub fn finish_selection(&mut self) {
        self.word = self.selection();
        self.anchor = None;
    }

    /// Says whether there was one.
    pub fn clear_selection(&mut self) -> bool {
        let had_anchor = self.anchor.take().is_some();
        self.word.take().is_some() || had_anchor
    }

    /// The nearest entry after or before `from` that `is_wanted` takes.
    fn find(
        &self,
        from: usize,
        direction: Direction,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        match direction {
            Direction::Forward => {
                (from + 1..self.page.entries().len()).find(|entry| is_wanted(*entry))
            }
            Direction::Back => (0..from).rfind(|entry| is_wanted(*entry)),
        }
    }

    fn next_stop(&self, direction: Direction) -> Option<usize> {
        self.find(self.cursor, direction, |entry| self.page.is_stop(entry))
    }

    /// Goes to the next block. What lies between, or does not fit in the view, is scrolled through first.
    pub fn step(&mut self, direction: Direction) {
        let in_view = self.viewport.entries();
        let is_near = |entry: usize| entry + 3 >= in_view.start && entry < in_view.end + 3;
        let hides_part_of_cursor = match direction {
            Direction::Forward => self
                .viewport
                .rows()
                .last()
                .is_some_and(|last| last.spot.entry == self.cursor && !last.ends_its_entry()),
            Direction::Back => self.viewport.top.entry == self.cursor && self.viewport.top.row > 0,
        };
        match self.next_stop(direction) {
            Some(next) if is_near(next) && !hides_part_of_cursor => {
                self.word = None;
                self.cursor = next;
                self.reveal_cursor();
            }
            _ => self.scroll(if direction == Direction::Forward {
                3
            } else {
                -3
            }),
        }
    }

    pub fn step_word(&mut self, direction: Direction) {
        let mut entry = self.cursor;
        loop {
            let mut words = self.words_of(entry).into_iter();
            let next = match (direction, &self.word) {
                (Direction::Forward, current) => {
                    words.find(|word| current.as_ref().is_none_or(|own| word.start > own.start))
                }
                (Direction::Back, current) => {
                    words.rfind(|word| current.as_ref().is_none_or(|own| word.start < own.start))
                }
            };
            if let Some(word) = next {
                self.cursor = entry;
                let spot = self.spot_of(word.start);
                self.word = Some(word);
                return self.viewport.reveal(spot, spot, &mut self.page);
            }
            match self.find(entry, direction, |entry| {
                self.page.place_of(entry).is_some()
            }) {
                Some(further) => entry = further,
                None => return,
            }
        }
    }

    fn words_of(&self, entry: usize) -> Vec<Range<usize>> {
        let Some(block) = self.page.entries().get(entry).and_then(Entry::block) else {
            return Vec::new();
        };
        let block = &self.page.document().blocks()[block];
        let mut words = Vec::new();
        let mut start = block.content;
        for piece in self.page.document().text()[block.content..block.range.end]
            .split_inclusive(char::is_whitespace)
        {
            let word = piece.trim_end();
            if word.contains(|letter: char| letter.is_alphabetic() && letter.width() == Some(2)) {
                // Chinese and Japanese have no spaces between their words.
                let parts = word.split_word_bound_indices();
                words.extend(
                    parts.map(|(offset, part)| start + offset..start + offset + part.len()),
                );
            } else if !word.is_empty() && word != "|" {
                words.push(start..start + word.len());
            }
            start += piece.len();
        }
        words
    }

    /// Goes to the next change, round at the end, and says whether there is any.
    pub fn step_change(&mut self, direction: Direction) -> bool {
        let entries = self.page.entries();
        let own = self.entry().and_then(Entry::change);
        let is_other = |entry: usize| {
            entries[entry]
                .change()
                .is_some_and(|change| Some(change) != own)
        };
        let Some(change) = self
            .find_round(direction, is_other)
            .and_then(|entry| entries[entry].change())
            .or(own)
        else {
            return false;
        };
        let first = entries
            .iter()
            .position(|entry| entry.change() == Some(change));
        self.jump_to(first.unwrap_or(0));
        true
    }

    /// Goes to the next note, round at the end, and says whether there is any.
    pub fn step_note(&mut self, direction: Direction) -> bool {
        let found = self.find_round(direction, |entry| {
            matches!(self.page.entries()[entry], Entry::Note(_))
        });
        if let Some(entry) = found {
            self.jump_to(entry);
        }
        found.is_some()
    }

    fn find_round(&self, direction: Direction, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let mut all = (0..self.page.entries().len()).filter(|entry| is_wanted(*entry));
        self.find(self.cursor, direction, &is_wanted)
            .or_else(|| match direction {
                Direction::Forward => all.next(),
                Direction::Back => all.next_back(),
            })
    }

    /// Puts the cursor on this entry, or on the first stop after it.
    pub fn jump_to(&mut self, entry: usize) {
        let stop = (entry..self.page.entries().len()).find(|entry| self.page.is_stop(*entry));
        let Some(stop) = stop else {
            return;
        };
        self.word = None;
        self.cursor = stop;
        let last = Spot::bottom_of(stop, &mut self.page);
        // An edit may lie far down a long paragraph.
        let first = match self
            .page
            .rows(stop)
            .iter()
            .position(|row| row.sign.is_some())
        {
            Some(row) if row > self.viewport.height / 2 => Spot { entry: stop, row },
            _ => Spot::top_of(entry),
        };
        self.viewport.jump(first, last, &mut self.page);
    }

    pub fn reveal_cursor(&mut self) {
        if self.cursor < self.page.entries().len() {
            let last = Spot::bottom_of(self.cursor, &mut self.page);
            self.viewport
                .reveal(Spot::top_of(self.cursor), last, &mut self.page);
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.viewport.scroll(rows, &mut self.page);
    }

    pub fn go_to_top(&mut self) {
        self.viewport.top = Spot::default();
        self.viewport.fill(&mut self.page);
        self.word = None;
        self.cursor = 0;
    }

    pub fn go_to_end(&mut self) {
        self.viewport.top = Spot {
            entry: usize::MAX,
            row: usize::MAX,
        };
        self.viewport.fill(&mut self.page);
        self.word = None;
        let length = self.page.entries().len();
        self.cursor = self
            .find(length, Direction::Back, |entry| self.page.is_stop(entry))
            .unwrap_or(0);
    }

    /// After scrolling, the cursor moves to the nearest block in view, so that no key acts on unseen text.
    pub fn bring_cursor_into_view(&mut self) {
        let in_view = self.viewport.entries();
        if in_view.contains(&self.cursor) {
            return;
        }
        let mut stops = in_view.clone().filter(|entry| self.page.is_stop(*entry));
        let nearest = if self.cursor < in_view.start {
            stops.next()
        } else {
            stops.next_back()
        };
        if let Some(entry) = nearest {
            self.word = None;
            self.cursor = entry;
        }
    }

    pub fn is_cursor_in_view(&self) -> bool {
        self.viewport.entries().contains(&self.cursor)
    }

    /// The row that shows this byte of the document.
    fn spot_of(&mut self, offset: usize) -> Spot {
        let entry = self.page.entry_at(offset);
        let rows = self.page.rows(entry);
        let row = rows
            .iter()
            .position(|row| row.source().is_some_and(|source| offset < source.end));
        Spot {
            entry,
            row: row.unwrap_or(0),
        }
    }

    /// Takes new matches, and goes to the first one from `offset` on, if an offset is given.
    pub fn set_matches(&mut self, matches: Vec<Range<usize>>, offset: Option<usize>) {
        let first = matches.partition_point(|found| found.start < offset.unwrap_or(0));
        self.current_match = if first < matches.len() { first } else { 0 };
        self.matches = matches;
        if offset.is_some() {
            self.go_to_match();
        }
    }

    /// A hit by meaning opens at a passage, which need not have a match.
    pub fn go_to_passage(&mut self, offset: usize) {
        let current = self.matches.get(self.current_match);
        if current.is_none_or(|found| !(offset..offset + NEAR_BYTES).contains(&found.start)) {
            self.go_to_top();
            self.jump_to_offset(offset);
        }
    }

    pub fn step_match(&mut self, direction: Direction) {
        let count = self.matches.len().max(1);
        self.current_match = match direction {
            Direction::Forward => (self.current_match + 1) % count,
            Direction::Back => (self.current_match + count - 1) % count,
        };
        self.go_to_match();
    }

    fn go_to_match(&mut self) {
        if let Some(found) = self.matches.get(self.current_match) {
            self.jump_to_offset(found.start);
        }
    }

    fn jump_to_offset(&mut self, offset: usize) {
        let spot = self.spot_of(offset);
        self.word = None;
        self.cursor = spot.entry;
        self.viewport.jump(spot, spot, &mut self.page);
    }

    /// A click puts the cursor on a block.
    pub fn click(&mut self, row: usize) {
        if let Some(entry) = self
            .viewport
            .rows()
            .get(row)
            .map(|visible| visible.spot.entry)
            && self.page.is_stop(entry)
        {
            self.clear_selection();
            self.cursor = entry;
        }
    }

    /// The word that is drawn here, with its entry.
    pub fn word_at(&self, row: usize, column: usize) -> Option<(usize, Range<usize>)> {
        let visible = self.viewport.rows().get(row)?;
        let offset = visible
            .row()
            .source_at(column.saturating_sub(self.page.sign_width()))?;
        let words = self.words_of(visible.spot.entry);
        let word = words
            .iter()
            .rfind(|word| word.start <= offset)
            .or(words.first())?;
        Some((visible.spot.entry, word.clone()))
    }

    /// A drag selects from the word at which it began to the word under the mouse.
    pub fn drag(&mut self, from: Range<usize>, row: usize, column: usize) {
        if let Some((entry, word)) = self.word_at(row, column) {
            self.anchor = Some(from);
            self.cursor = entry;
            self.word = Some(word);
        }
    }
}
