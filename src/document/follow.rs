//! Where a place in one document is in a later one.

use std::ops::Range;

use serde::Serialize;

use super::{Change, Document, Pair, Zone};

/// Each line that is traced costs a pass over the old text.
const MOST_LINES_TRACED: usize = 10;

/// What has become of a text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Unchanged,
    /// Its place now holds what it was changed into.
    Changed,
    /// Its place is the empty one where it stood.
    Removed,
}

/// Follows a place through the changes between two documents.
pub fn follow(
    place: &Range<usize>,
    old: &Document,
    new: &Document,
    changes: &[Change],
) -> (Range<usize>, Fate) {
    let mapped = map_place(place, old, new, changes);
    if new.text[mapped.clone()] == old.text[place.clone()] {
        return (mapped, Fate::Unchanged);
    }
    if let Some(same) = renumbered(place, old, new, &mapped) {
        return (same, Fate::Unchanged);
    }
    if let Some(same) = moved(place, old, new).or_else(|| survived(place, old, new, &mapped)) {
        return (same, Fate::Unchanged);
    }
    if new.text[mapped.clone()].trim().is_empty()
        || is_other_text(place, old, &new.text[mapped.clone()])
    {
        return (mapped.start..mapped.start, Fate::Removed);
    }
    (mapped, Fate::Changed)
}

/// Whether what now stands in a place was moved there: it has a line from elsewhere, and none of the place's own.
fn is_other_text(place: &Range<usize>, old: &Document, now: &str) -> bool {
    let own = old.blocks_of(place);
    let start = old.blocks[own.start].range.start;
    let end = old.blocks[own.end - 1].range.end.max(start);
    let lines = || {
        now.lines()
            .map(str::trim)
            .filter(|line| line.contains(char::is_alphanumeric))
    };
    let was_elsewhere =
        |line: &str| old.text[..start].contains(line) || old.text[end..].contains(line);
    lines().take(MOST_LINES_TRACED).any(was_elsewhere)
        && !lines().any(|line| old.text[start..end].contains(line))
}

/// The same place in the new document. An end that lies in a change goes to that end of what the change made of it.
pub fn map_place(
    place: &Range<usize>,
    old: &Document,
    new: &Document,
    changes: &[Change],
) -> Range<usize> {
    let start = map_byte(place.start, old, new, changes).start;
    if place.is_empty() {
        return start..start;
    }
    start..map_byte(place.end - 1, old, new, changes).end.max(start)
}

/// What one byte has become: itself, or the text that took the place of its block.
fn map_byte(offset: usize, old: &Document, new: &Document, changes: &[Change]) -> Range<usize> {
    let after = changes.partition_point(|change| change.old.start <= offset);
    let Some(change) = after.checked_sub(1).map(|index| &changes[index]) else {
        return offset..offset + 1;
    };
    if offset >= change.old.end {
        // A field that came or went has a line break of its own, which is no part of its change.
        let line_break =
            |blocks: &Range<usize>| usize::from(change.zone == Zone::Fields && !blocks.is_empty());
        let moved = (offset + change.new.end + line_break(&change.new_blocks))
            .saturating_sub(change.old.end + line_break(&change.old_blocks));
        return moved..moved + 1;
    }
    let own = old.block_at(offset);
    if let Some(other_end) = change.other_end.map(|index| &changes[index]) {
        let mut counterparts = change.removed_blocks().zip(other_end.added_blocks());
        if let Some((_, moved)) = counterparts.find(|(removed, _)| *removed == own) {
            return new.blocks[moved].range.clone();
        }
    }
    for pair in &change.pairs {
        if let Pair::Edited {
            old,
            new: counterpart,
        } = *pair
            && old == own
        {
            return new.blocks[counterpart].range.clone();
        }
    }
    let mut added = change.added_blocks().map(|block| &new.blocks[block].range);
    match added.next() {
        Some(first) => first.start..added.next_back().unwrap_or(first).end,
        None => change.new.start..change.new.start,
    }
}

/// The place in a list item that has only got another number.
fn renumbered(
    place: &Range<usize>,
    old: &Document,
    new: &Document,
    mapped: &Range<usize>,
) -> Option<Range<usize>> {
    let (old_blocks, new_blocks) = (old.blocks_of(place), new.blocks_of(mapped));
    if mapped.is_empty()
        || old_blocks.len() > 1
        || !old.is_renumbered(old_blocks.start, new, new_blocks.start)
    {
        return None;
    }
    let (before, after) = (&old.blocks[old_blocks.start], &new.blocks[new_blocks.start]);
    if place.start < before.content || place.end > before.range.end {
        return Some(after.range.clone());
    }
    let start = after.range.end - (before.range.end - place.start);
    Some(start..start + place.len())
}

/// The place in a block that was moved: one whose lines stand once in that zone of each document.
fn moved(place: &Range<usize>, old: &Document, new: &Document) -> Option<Range<usize>> {
    let blocks = old.blocks_of(place);
    let whole =
        old.blocks[blocks.start].range.start..old.blocks[blocks.end - 1].range.end.max(place.end);
    let text = &old.text[whole.clone()];
    let zone = old.blocks[blocks.start].zone();
    only_place_of(text, old, old.place_of(zone))?;
    let found = only_place_of(text, new, new.place_of(zone))?;
    let starts_line = found.start == 0 || new.text[..found.start].ends_with('\n');
    let ends_line = new.text[found.end..].starts_with(['\r', '\n']);
    let start = found.start + (place.start - whole.start);
    (starts_line && ends_line).then_some(start..start + place.len())
}

/// A few words can outlive an edit of their block. They are the same words only if there is no other choice.
fn survived(
    place: &Range<usize>,
    old: &Document,
    new: &Document,
    edited: &Range<usize>,
) -> Option<Range<usize>> {
    let block = &old.blocks[old.block_at(place.start)];
    let is_whole_block = place.start <= block.content && place.end >= block.range.end;
    if is_whole_block || place.end > block.range.end {
        return None;
    }
    let quote = &old.text[place.clone()];
    only_place_of(quote, old, block.range.clone())?;
    only_place_of(quote, new, edited.clone())
}

fn only_place_of(text: &str, document: &Document, within: Range<usize>) -> Option<Range<usize>> {
    let mut found = document.text[within.clone()].match_indices(text);
    let (offset, _) = found.next()?;
    let start = within.start + offset;
    (found.next().is_none() && !text.is_empty()).then_some(start..start + text.len())
}
