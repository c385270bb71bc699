//! Finds which blocks of two documents correspond: the equal ones, and then those that are edits of each other.

use std::{collections::HashSet, mem::discriminant, ops::Range};

use imara_diff::{Algorithm, Diff, InternedInput};

use super::Document;

/// Two blocks with this share of their words in common are taken to be one block, edited.
const LEAST_LIKENESS: f32 = 0.4;
/// The same for, say, a paragraph and a list item.
const LEAST_LIKENESS_ACROSS_SHAPES: f32 = 0.7;
/// The histogram diff reads better, but it takes quadratic time where edits are evenly spread.
const MOST_BLOCKS_FOR_HISTOGRAM: usize = 2000;
/// Where more pairs than this would have to be compared, blocks are paired by their order or not at all.
const MOST_COMPARISONS: usize = 10_000;

/// The indexes of corresponding blocks, in order.
pub(super) fn align(
    old: &Document,
    old_blocks: Range<usize>,
    new: &Document,
    new_blocks: Range<usize>,
) -> Vec<(usize, usize)> {
    let mut input = InternedInput::default();
    input.reserve(old_blocks.len() as u32, new_blocks.len() as u32);
    input.update_before(old_blocks.clone().map(|index| old.unnumbered(index)));
    input.update_after(new_blocks.clone().map(|index| new.unnumbered(index)));
    let is_short = old_blocks.len().max(new_blocks.len()) <= MOST_BLOCKS_FOR_HISTOGRAM;
    let algorithm = if is_short {
        Algorithm::Histogram
    } else {
        Algorithm::Myers
    };
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);

    let mut pairs = Vec::with_capacity(new_blocks.len());
    let mut next_old = old_blocks.start;
    let mut next_new = new_blocks.start;
    for hunk in diff.hunks() {
        let removed = old_blocks.start + hunk.before.start as usize
            ..old_blocks.start + hunk.before.end as usize;
        let added = new_blocks.start + hunk.after.start as usize
            ..new_blocks.start + hunk.after.end as usize;
        pairs.extend((next_old..removed.start).zip(next_new..added.start));
        next_old = removed.end;
        next_new = added.end;
        pair_edits(old, removed, new, added, &mut pairs);
    }
    pairs.extend((next_old..old_blocks.end).zip(next_new..new_blocks.end));
    pairs
}

/// Pairs the blocks that are alike. Between those, as many new blocks as old ones are taken to be rewrites of them.
fn pair_edits(
    old: &Document,
    removed: Range<usize>,
    new: &Document,
    added: Range<usize>,
    pairs: &mut Vec<(usize, usize)>,
) {
    let is_worth_comparing = (2..=MOST_COMPARISONS).contains(&(removed.len() * added.len()));
    let mut alike = Vec::new();
    if is_worth_comparing {
        alike = most_alike(old, removed.clone(), new, added.clone());
    }
    let mut next_old = removed.start;
    let mut next_new = added.start;
    for (old_index, new_index) in alike.into_iter().chain([(removed.end, added.end)]) {
        if old_index - next_old == new_index - next_new {
            pairs.extend((next_old..old_index).zip(next_new..new_index));
        }
        if old_index < removed.end {
            pairs.push((old_index, new_index));
        }
        next_old = old_index + 1;
        next_new = new_index + 1;
    }
}

/// The pairs, in order, that have the most likeness in all.
fn most_alike(
    old: &Document,
    removed: Range<usize>,
    new: &Document,
    added: Range<usize>,
) -> Vec<(usize, usize)> {
    let old_words: Vec<_> = removed
        .clone()
        .map(|index| words(old.unnumbered(index)))
        .collect();
    let new_words: Vec<_> = added
        .clone()
        .map(|index| words(new.unnumbered(index)))
        .collect();
    let score = |row: usize, column: usize| {
        let old_shape = &old.blocks[removed.start + row].shape;
        let new_shape = &new.blocks[added.start + column].shape;
        let likeness = likeness(&old_words[row], &new_words[column]);
        let is_same_shape = discriminant(old_shape) == discriminant(new_shape);
        let least = if is_same_shape {
            LEAST_LIKENESS
        } else {
            LEAST_LIKENESS_ACROSS_SHAPES
        };
        (likeness >= least).then_some(likeness)
    };

    // best[row][column] is the most that the blocks from there on can score.
    let mut best = vec![vec![0.0_f32; added.len() + 1]; removed.len() + 1];
    for row in (0..removed.len()).rev() {
        for column in (0..added.len()).rev() {
            let paired = score(row, column).map_or(0.0, |score| score + best[row + 1][column + 1]);
            best[row][column] = paired.max(best[row + 1][column]).max(best[row][column + 1]);
        }
    }

    let mut pairs = Vec::new();
    let mut row = 0;
    let mut column = 0;
    while row < removed.len() && column < added.len() {
        if best[row][column] == best[row + 1][column] {
            row += 1;
        } else if best[row][column] == best[row][column + 1] {
            column += 1;
        } else {
            pairs.push((removed.start + row, added.start + column));
            row += 1;
            column += 1;
        }
    }
    pairs
}

fn words(text: &str) -> HashSet<&str> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

/// From 0 for no word in common to 1 for all.
fn likeness(one: &HashSet<&str>, other: &HashSet<&str>) -> f32 {
    let shared = one.intersection(other).count();
    2.0 * shared as f32 / (one.len() + other.len()).max(1) as f32
}
