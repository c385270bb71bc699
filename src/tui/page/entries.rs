//! Lists what a page holds, from top to bottom.

use std::ops::Range;

use super::{Form, Options};
use crate::{
    document::{Document, Fate, Pair, Shape, Zone},
    present::card::{Card, Part, Row},
    review::{Cause, Comparison},
};

/// How many unchanged blocks stay in view on each side of a change or a note.
const CONTEXT: usize = 2;
/// Fewer blocks than this are not worth a fold.
const SHORTEST_FOLD: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Gap,
    Warning(Box<str>),
    Heading(Box<str>),
    /// One line of one of the card's rows. Only the first has the label.
    Row {
        label: Box<str>,
        line: Box<str>,
        is_quote: bool,
    },
    /// A block that is shown as it is.
    Block(usize),
    /// Part of the change with this index.
    Changed(usize, Pair),
    /// Says something about the change with this index.
    Remark(usize),
    /// Stands for these unchanged blocks.
    Fold(Range<usize>),
    Note(usize),
}

/// The entries, and where in the document each stands.
pub(super) fn list(card: &Card, options: &Options) -> (Vec<Entry>, Vec<usize>) {
    let comparison = &card.comparison;
    let shows_changes = options.form == Form::Changes;
    let has_others_changes = comparison
        .causes
        .iter()
        .any(|cause| *cause != Cause::Person);
    let mut lister = Lister {
        comparison,
        options,
        shows_changes,
        // A person who strikes a line is still reading, so that alone folds nothing.
        folds: shows_changes && has_others_changes && !options.is_unfolded,
        entries: Vec::new(),
        anchors: Vec::new(),
        wants_gap: false,
        noted_blocks: options
            .notes
            .iter()
            .map(|note| comparison.new.blocks_of(&note.place))
            .collect(),
        notes_by_end: (0..options.notes.len()).collect(),
    };
    lister
        .notes_by_end
        .sort_by_key(|note| std::cmp::Reverse(options.notes[*note].place.end));
    for part in &card.parts {
        lister.add_part(part);
    }
    lister.add_notes_up_to(usize::MAX);
    (lister.entries, lister.anchors)
}

struct Lister<'a> {
    comparison: &'a Comparison,
    options: &'a Options,
    shows_changes: bool,
    folds: bool,
    entries: Vec<Entry>,
    anchors: Vec<usize>,
    /// A gap comes before the next entry, if there is one.
    wants_gap: bool,
    /// The blocks of each note, which no fold may hide.
    noted_blocks: Vec<Range<usize>>,
    /// The notes that are still to be placed, the last first.
    notes_by_end: Vec<usize>,
}

impl Lister<'_> {
    fn push(&mut self, entry: Entry, anchor: usize) {
        let last = self.anchors.last().copied().unwrap_or(0);
        if std::mem::take(&mut self.wants_gap) && !self.entries.is_empty() {
            self.entries.push(Entry::Gap);
            self.anchors.push(last);
        }
        self.entries.push(entry);
        self.anchors.push(anchor.max(last));
    }

    fn add_part(&mut self, part: &Part) {
        self.wants_gap |= !matches!(part, Part::Warning(_));
        match part {
            Part::Title => {
                self.add_zone(Zone::Title);
                if let Some(warning) = &self.options.extra_warning {
                    self.push(Entry::Warning(warning.as_str().into()), 0);
                }
            }
            Part::Warning(warning) => self.push(Entry::Warning(warning.as_str().into()), 0),
            Part::Heading(heading) => self.push(Entry::Heading(heading.as_str().into()), 0),
            Part::Rows(rows) => self.add_rows(rows),
            Part::Fields(rows) => {
                self.add_zone(Zone::Fields);
                self.add_rows(rows);
            }
            Part::Body => {
                self.add_zone(Zone::Body);
                self.wants_gap = true;
                self.add_zone(Zone::Steps);
            }
        }
    }

    fn add_rows(&mut self, rows: &[Row]) {
        for row in rows {
            for (index, line) in row.value.lines().enumerate() {
                let entry = Entry::Row {
                    label: if index == 0 { row.label.as_str() } else { "" }.into(),
                    line: line.into(),
                    is_quote: row.is_quote,
                };
                self.push(entry, 0);
            }
        }
    }

    fn add_zone(&mut self, zone: Zone) {
        let blocks = self.comparison.new.blocks_in(zone);
        let mut next = blocks.start;
        for (index, change) in self.comparison.changes.iter().enumerate() {
            if self.shows_changes && change.zone == zone {
                self.add_unchanged(next..change.new_blocks.start, zone, &blocks);
                self.add_change(index);
                next = change.new_blocks.end;
            }
        }
        self.add_unchanged(next..blocks.end, zone, &blocks);
    }

    /// Adds the blocks, with what lies far from any change or note folded.
    /// `all` are the blocks of their zone.
    fn add_unchanged(&mut self, blocks: Range<usize>, zone: Zone, all: &Range<usize>) {
        let mut next = blocks.start;
        if self.folds && zone >= Zone::Body {
            let is_here =
                |noted: &&Range<usize>| noted.start < blocks.end && blocks.start < noted.end;
            let mut kept: Vec<Range<usize>> =
                self.noted_blocks.iter().filter(is_here).cloned().collect();
            kept.push(blocks.end..blocks.end);
            for wanted in kept {
                let start = if next == all.start {
                    next
                } else {
                    next + CONTEXT
                };
                let end = if wanted.start == all.end {
                    all.end
                } else {
                    wanted.start.saturating_sub(CONTEXT)
                };
                self.add_blocks(next..start.min(wanted.start));
                self.add_hidden(
                    start.min(wanted.start).max(next)..end,
                    wanted.start < all.end,
                );
                self.add_blocks(
                    end.max(start.min(wanted.start)).max(next)..wanted.end.min(blocks.end),
                );
                next = next.max(wanted.end.min(blocks.end));
            }
        }
        self.add_blocks(next..blocks.end);
    }

    /// Folds the blocks. Where more follows, their last heading stays, to say where that is.
    fn add_hidden(&mut self, blocks: Range<usize>, more_follows: bool) {
        let all = self.comparison.new.blocks();
        let heading = blocks
            .clone()
            .rfind(|block| matches!(all[*block].shape, Shape::Heading { .. }));
        match heading {
            Some(heading) if more_follows => {
                self.add_fold(blocks.start..heading);
                self.add_blocks(heading..heading + 1);
                self.add_fold(heading + 1..blocks.end);
            }
            _ => self.add_fold(blocks),
        }
    }

    fn add_fold(&mut self, blocks: Range<usize>) {
        if blocks.len() < SHORTEST_FOLD {
            return self.add_blocks(blocks);
        }
        let document = &*self.comparison.new;
        self.wants_gap |= follows_blank_line(document, blocks.start);
        self.push(
            Entry::Fold(blocks.clone()),
            document.blocks()[blocks.start].range.start,
        );
    }

    fn add_blocks(&mut self, blocks: Range<usize>) {
        let document = &*self.comparison.new;
        for block in blocks {
            let range = &document.blocks()[block].range;
            self.wants_gap |= follows_blank_line(document, block);
            self.push(Entry::Block(block), range.start);
            self.add_notes_up_to(range.end);
        }
    }

    fn add_change(&mut self, index: usize) {
        let Comparison { old, new, .. } = self.comparison;
        let change = &self.comparison.changes[index];
        let mut needs_remark = super::change::remark(self.comparison, index).is_some();
        let mut last_was_removed = false;
        for pair in &change.pairs {
            let (anchor, end) = match *pair {
                Pair::Removed(block) => {
                    self.wants_gap |= follows_blank_line(old, block);
                    (change.new.start, None)
                }
                Pair::Added(block) | Pair::Edited { new: block, .. } => {
                    self.wants_gap |= follows_blank_line(new, block) && !last_was_removed;
                    (
                        new.blocks()[block].range.start,
                        Some(new.blocks()[block].range.end),
                    )
                }
            };
            last_was_removed = end.is_none();
            if std::mem::take(&mut needs_remark) {
                self.push(Entry::Remark(index), change.new.start);
            }
            self.push(Entry::Changed(index, *pair), anchor);
            if let Some(end) = end {
                self.add_notes_up_to(end);
            }
        }
        if needs_remark {
            self.push(Entry::Remark(index), change.new.start);
        }
        self.add_notes_of_removed(change.new.end);
    }

    /// Adds the notes whose text ends by this byte.
    fn add_notes_up_to(&mut self, end: usize) {
        let notes = &self.options.notes;
        // A note whose text was removed goes under the removed text, where that is shown.
        let waits_for_change = |note: usize| {
            self.shows_changes && notes[note].fate == Fate::Removed && notes[note].place.end == end
        };
        let mut due = Vec::new();
        while let Some(note) = self
            .notes_by_end
            .pop_if(|note| notes[*note].place.end <= end && !waits_for_change(*note))
        {
            due.push(note);
        }
        due.sort_unstable();
        for note in due {
            self.push(Entry::Note(note), 0);
        }
    }

    fn add_notes_of_removed(&mut self, end: usize) {
        let notes = &self.options.notes;
        while let Some(note) = self
            .notes_by_end
            .pop_if(|note| notes[*note].place.end <= end)
        {
            self.push(Entry::Note(note), 0);
        }
    }
}

fn follows_blank_line(document: &Document, block: usize) -> bool {
    let blocks = document.blocks();
    let Some(previous) = block.checked_sub(1) else {
        return false;
    };
    let between =
        &document.text().as_bytes()[blocks[previous].range.end..blocks[block].range.start];
    // Most blocks follow one line break, and then a long text need not be read.
    between.len() > 1
        && between
            .iter()
            .filter(|byte| **byte == b'\n')
            .nth(1)
            .is_some()
}
