//! The differences between two documents.
//!
//! Corresponding blocks cut both texts into the same number of pieces: those blocks, and what lies between them. Each
//! piece that differs is a change. So every byte is accounted for, white space too, and any change can be taken back
//! without the others.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use super::{Document, Shape, Zone, align::align};

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub zone: Zone,
    /// Its place in each document. One is empty where text was only added or only removed.
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The indexes of its blocks in each document.
    pub old_blocks: Range<usize>,
    pub new_blocks: Range<usize>,
    /// Its blocks, in the order in which they are read. There are none if only blank lines changed.
    pub pairs: Vec<Pair>,
    /// If its text was only moved, the index of the change at the other end of the move.
    pub other_end: Option<usize>,
    /// Tells it from other changes for as long as the old document stays the same.
    pub fingerprint: u64,
    /// It is an edit of one block, in which only white space has changed.
    pub keeps_its_words: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pair {
    Removed(usize),
    Added(usize),
    Edited { old: usize, new: usize },
}

/// In the order of the text.
pub fn changes(old: &Document, new: &Document) -> Vec<Change> {
    let mut finder = Finder {
        old,
        new,
        changes: Vec::new(),
    };
    finder.compare_fields(Zone::Title);
    finder.compare_fields(Zone::Fields);
    finder.compare_text(Zone::Body, old.body(), new.body());
    finder.compare_text(
        Zone::Steps,
        old.body.end + 1..old.text.len(),
        new.body.end + 1..new.text.len(),
    );
    for change in &mut finder.changes {
        let mut hasher = DefaultHasher::new();
        (
            &change.old,
            &old.text[change.old.clone()],
            &new.text[change.new.clone()],
        )
            .hash(&mut hasher);
        change.fingerprint = hasher.finish();
        if let [
            Pair::Edited {
                old: before,
                new: after,
            },
        ] = change.pairs[..]
        {
            let old_words = old.text_of(before).split_whitespace();
            change.keeps_its_words = old_words.eq(new.text_of(after).split_whitespace());
        }
    }
    link_moves(&mut finder.changes, old, new);
    finder.changes
}

/// Links each removal with the one addition that has the same blocks.
fn link_moves(changes: &mut [Change], old: &Document, new: &Document) {
    #[derive(Default)]
    struct Ends {
        removals: Vec<usize>,
        additions: Vec<usize>,
    }
    let mut by_text: HashMap<(Zone, Vec<&str>), Ends> = HashMap::new();
    for (index, change) in changes.iter().enumerate() {
        let removed: Vec<&str> = change
            .removed_blocks()
            .map(|block| old.unnumbered(block))
            .collect();
        let added: Vec<&str> = change
            .added_blocks()
            .map(|block| new.unnumbered(block))
            .collect();
        match (removed.is_empty(), added.is_empty()) {
            (false, true) => by_text
                .entry((change.zone, removed))
                .or_default()
                .removals
                .push(index),
            (true, false) => by_text
                .entry((change.zone, added))
                .or_default()
                .additions
                .push(index),
            _ => {}
        }
    }
    for ((zone, _), ends) in by_text {
        if let ([removal], [addition], Zone::Body | Zone::Steps) =
            (&ends.removals[..], &ends.additions[..], zone)
        {
            changes[*removal].other_end = Some(*addition);
            changes[*addition].other_end = Some(*removal);
        }
    }
}

impl Change {
    /// Indexes in the old document.
    pub fn removed_blocks(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().filter_map(|pair| match pair {
            Pair::Removed(block) => Some(*block),
            _ => None,
        })
    }

    /// Indexes in the new document.
    pub fn added_blocks(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.pairs.iter().filter_map(|pair| match pair {
            Pair::Added(block) => Some(*block),
            _ => None,
        })
    }
}

struct Finder<'a> {
    old: &'a Document,
    new: &'a Document,
    changes: Vec<Change>,
}

impl Finder<'_> {
    /// Fields correspond by name. Both documents have them in the order of their kind.
    fn compare_fields(&mut self, zone: Zone) {
        let old_blocks = self.old.blocks_in(zone);
        let new_blocks = self.new.blocks_in(zone);
        let mut next_old = old_blocks.start;
        let mut next_new = new_blocks.start;
        while next_old < old_blocks.end || next_new < new_blocks.end {
            let old_rank = self.old.rank_of_field(next_old, &old_blocks);
            let new_rank = self.new.rank_of_field(next_new, &new_blocks);
            let own_old = next_old..next_old + usize::from(old_rank <= new_rank);
            let own_new = next_new..next_new + usize::from(new_rank <= old_rank);
            next_old = own_old.end;
            next_new = own_new.end;
            let pair = match (own_old.is_empty(), own_new.is_empty()) {
                (true, _) => Pair::Added(own_new.start),
                (_, true) => Pair::Removed(own_old.start),
                _ if self.old.text_of(own_old.start) == self.new.text_of(own_new.start) => continue,
                _ => Pair::Edited {
                    old: own_old.start,
                    new: own_new.start,
                },
            };
            self.changes.push(Change {
                zone,
                old: self.old.place_of_field(&own_old),
                new: self.new.place_of_field(&own_new),
                old_blocks: own_old,
                new_blocks: own_new,
                pairs: vec![pair],
                other_end: None,
                fingerprint: 0,
                keeps_its_words: false,
            });
        }
    }

    fn compare_text(&mut self, zone: Zone, old_text: Range<usize>, new_text: Range<usize>) {
        if self.old.text[old_text.clone()] == self.new.text[new_text.clone()] {
            return;
        }
        let old_blocks = self.old.blocks_in(zone);
        let new_blocks = self.new.blocks_in(zone);
        let mut between = Change {
            zone,
            old: old_text.clone(),
            new: new_text.clone(),
            old_blocks: old_blocks.clone(),
            new_blocks: new_blocks.clone(),
            pairs: Vec::new(),
            other_end: None,
            fingerprint: 0,
            keeps_its_words: false,
        };
        for (old, new) in align(self.old, old_blocks.clone(), self.new, new_blocks.clone()) {
            let old_range = self.old.blocks[old].range.clone();
            let new_range = self.new.blocks[new].range.clone();
            self.add_between(Change {
                old: between.old.start..old_range.start,
                new: between.new.start..new_range.start,
                old_blocks: between.old_blocks.start..old,
                new_blocks: between.new_blocks.start..new,
                ..between.clone()
            });
            between.old.start = old_range.end;
            between.new.start = new_range.end;
            between.old_blocks.start = old + 1;
            between.new_blocks.start = new + 1;
            if self.old.text_of(old) != self.new.text_of(new) {
                self.add(Change {
                    old: old_range,
                    new: new_range,
                    old_blocks: old..old + 1,
                    new_blocks: new..new + 1,
                    pairs: vec![Pair::Edited { old, new }],
                    ..between.clone()
                });
            }
        }
        self.add_between(between);
    }

    /// Adds what lies between two corresponding blocks, if it differs.
    fn add_between(&mut self, mut change: Change) {
        let old_text = &self.old.text[change.old.clone()];
        let new_text = &self.new.text[change.new.clone()];
        if old_text == new_text {
            return;
        }
        // The line breaks that both start with are no part of the change.
        let is_shared_break =
            |(one, other): &(u8, u8)| one == other && matches!(one, b'\n' | b'\r');
        let shared = old_text
            .bytes()
            .zip(new_text.bytes())
            .take_while(is_shared_break)
            .count();
        change.old.start += shared;
        change.new.start += shared;
        change
            .pairs
            .extend(change.old_blocks.clone().map(Pair::Removed));
        change
            .pairs
            .extend(change.new_blocks.clone().map(Pair::Added));
        self.add(change);
    }

    /// Blank lines beside a change, and list numbers that only follow from it, are part of that change.
    fn add(&mut self, mut change: Change) {
        let follows_from_last = change.pairs.is_empty() || self.is_renumbering(&change);
        match self.changes.last_mut() {
            Some(last)
                if last.zone == change.zone
                    && last.new_blocks.end == change.new_blocks.start
                    && last.old_blocks.end == change.old_blocks.start
                    && (follows_from_last || last.pairs.is_empty()) =>
            {
                last.old.end = change.old.end;
                last.new.end = change.new.end;
                last.old_blocks.end = change.old_blocks.end;
                last.new_blocks.end = change.new_blocks.end;
                last.pairs.append(&mut change.pairs);
            }
            _ => self.changes.push(change),
        }
    }

    fn is_renumbering(&self, change: &Change) -> bool {
        let [Pair::Edited { old, new }] = change.pairs[..] else {
            return false;
        };
        self.old.is_renumbered(old, self.new, new)
    }
}

impl Document {
    /// Where a field's block comes among its kind's fields. Past the last block of the zone, that is after them all.
    fn rank_of_field(&self, block: usize, zone: &Range<usize>) -> usize {
        if !zone.contains(&block) {
            return usize::MAX;
        }
        match (&self.blocks[block].shape, &self.source) {
            (Shape::Field { name, .. }, Some(source)) => source
                .kind
                .fields
                .iter()
                .position(|field| field.name == *name)
                .unwrap_or(0),
            _ => 0,
        }
    }

    /// The place of one field's block, or the point at which it would stand.
    fn place_of_field(&self, blocks: &Range<usize>) -> Range<usize> {
        if blocks.is_empty() {
            let point = self.blocks[blocks.start - 1].range.end + 1;
            return point..point;
        }
        self.blocks[blocks.start].range.clone()
    }
}
