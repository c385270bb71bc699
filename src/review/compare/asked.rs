//! Whether a change lies within the notes that were sent.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::{
    base::text,
    document::{Change, Document, Pair, touches},
};

/// One revision, and the places in the document before it that its notes were on.
pub struct Asked<'a> {
    pub old: &'a Document,
    pub new: &'a Document,
    pub changes: &'a [Change],
    pub noted: Vec<Range<usize>>,
}

impl Asked<'_> {
    pub fn covers(&self, change: &Change) -> bool {
        // A move is asked for by a note on the text that was moved.
        if let Some(other_end) = change.other_end {
            let mut moved = change
                .removed_blocks()
                .chain(self.changes[other_end].removed_blocks());
            return moved.any(|block| self.is_noted(block));
        }
        if change.pairs.is_empty() {
            return self.follows_a_note(change);
        }
        let replaces_something = change.removed_blocks().next().is_some();
        let may_add = replaces_something || self.follows_a_note(change);
        change.pairs.iter().all(|pair| match *pair {
            Pair::Removed(block) => self.is_noted(block),
            Pair::Added(_) => may_add,
            Pair::Edited { old, new } => {
                self.old.is_renumbered(old, self.new, new) || self.covers_edit(old, new)
            }
        })
    }

    fn is_noted(&self, block: usize) -> bool {
        self.noted
            .iter()
            .any(|place| self.old.blocks_of(place).contains(&block))
    }

    /// Text that was added straight after a noted block answers the note, unless an edit of that block already does.
    fn follows_a_note(&self, change: &Change) -> bool {
        let Some(above) = change.old_blocks.start.checked_sub(1) else {
            return false;
        };
        self.is_noted(above)
            && !self
                .changes
                .iter()
                .any(|other| other.old_blocks.contains(&above))
    }

    /// A note on a few words asks for a change to their sentence, and not to the others.
    fn covers_edit(&self, old: usize, new: usize) -> bool {
        if !self.is_noted(old) {
            return false;
        }
        let block = &self.old.blocks()[old];
        // A line break would end a sentence. A space is as long, so the places still hold.
        let before = self.old.text()[block.content..block.range.end].replace(['\r', '\n'], " ");
        let after = text::one_line(self.new.text_of(new));
        before
            .split_sentence_bound_indices()
            .all(|(offset, sentence)| {
                let place = block.content + offset..block.content + offset + sentence.len();
                self.noted.iter().any(|noted| touches(noted, &place))
                    || after.contains(&text::one_line(sentence))
            })
    }
}
