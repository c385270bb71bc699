//! A word-level diff that stays quick on large texts.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use imara_diff::{Diff, InternedInput, Token};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

/// After this long the rest is shown as replaced whole, which is coarser and still true.
const PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Side {
    Both,
    Old,
    New,
}

/// A part of the old text and the part of the new one that stands in its place, in bytes.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
    is_changed: bool,
}

/// The old and the new text woven together. Lines are compared first, and words only where lines differ.
pub fn words<'a>(old: &'a str, new: &'a str) -> Vec<(Side, &'a str)> {
    let deadline = Instant::now() + PATIENCE;
    let mut woven = Vec::new();
    for lines in line_hunks(old, new) {
        let is_replacement = lines.is_changed && !lines.old.is_empty() && !lines.new.is_empty();
        if !is_replacement || Instant::now() > deadline {
            weave(&mut woven, old, new, lines);
            continue;
        }
        let old_lines = &old[lines.old];
        let new_lines = &new[lines.new];
        for words in word_hunks(old_lines, new_lines, deadline) {
            weave(&mut woven, old_lines, new_lines, words);
        }
    }
    woven
}

fn weave<'a>(woven: &mut Vec<(Side, &'a str)>, old: &'a str, new: &'a str, hunk: Hunk) {
    if hunk.is_changed && !hunk.old.is_empty() {
        woven.push((Side::Old, &old[hunk.old]));
    }
    if !hunk.new.is_empty() {
        let side = if hunk.is_changed {
            Side::New
        } else {
            Side::Both
        };
        woven.push((side, &new[hunk.new]));
    }
}

/// Hunks that cover both texts. imara-diff is the quicker on many lines, but it cannot be given a deadline for words.
fn line_hunks(old: &str, new: &str) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(imara_diff::Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let length = |lines: &[Token], from: u32, to: u32| -> usize {
        let lines = lines[from as usize..to as usize].iter();
        lines.map(|line| input.interner[*line].len()).sum()
    };
    let mut hunks = Vec::new();
    let mut push = |old_length: usize, new_length: usize, is_changed: bool| {
        let last: Option<&Hunk> = hunks.last();
        let (old, new) = last.map_or((0, 0), |last| (last.old.end, last.new.end));
        hunks.push(Hunk {
            old: old..old + old_length,
            new: new..new + new_length,
            is_changed,
        });
    };
    let mut next_line = 0;
    for hunk in diff.hunks() {
        let same = length(&input.before, next_line, hunk.before.start);
        push(same, same, false);
        push(
            length(&input.before, hunk.before.start, hunk.before.end),
            length(&input.after, hunk.after.start, hunk.after.end),
            true,
        );
        next_line = hunk.before.end;
    }
    let same = length(&input.before, next_line, input.before.len() as u32);
    push(same, same, false);
    hunks
}

/// Hunks that cover both texts, with neighbouring changes joined.
fn word_hunks(old: &str, new: &str, deadline: Instant) -> Vec<Hunk> {
    let old_pieces: Vec<&str> = old.split_word_bounds().collect();
    let new_pieces: Vec<&str> = new.split_word_bounds().collect();
    let operations =
        capture_diff_slices_deadline(Algorithm::Myers, &old_pieces, &new_pieces, Some(deadline));
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    for (index, operation) in operations.iter().enumerate() {
        let old_end = old_start + total_length(&old_pieces[operation.old_range()]);
        let new_end = new_start + total_length(&new_pieces[operation.new_range()]);
        // A lone space between two changes is easier to read as part of them.
        let is_between = index > 0 && index + 1 < operations.len();
        let is_lone_space = is_between && &new[new_start..new_end] == " ";
        let is_changed = operation.tag() != DiffTag::Equal || is_lone_space;
        match hunks.last_mut() {
            Some(last) if last.is_changed && is_changed => {
                last.old.end = old_end;
                last.new.end = new_end;
            }
            _ => hunks.push(Hunk {
                old: old_start..old_end,
                new: new_start..new_end,
                is_changed,
            }),
        }
        old_start = old_end;
        new_start = new_end;
    }
    hunks
}

fn total_length(pieces: &[&str]) -> usize {
    pieces.iter().map(|piece| piece.len()).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_changed_words_are_marked() {
        let woven = words("keep\nthe old slow cache\n", "keep\nthe new fast cache\n");
        assert_eq!(
            woven[2..4],
            [(Side::Old, "old slow"), (Side::New, "new fast")]
        );
    }

    /// The text that is left without one side's pieces.
    fn without(side: Side, woven: &[(Side, &str)]) -> String {
        let kept = woven.iter().filter(|(own_side, _)| *own_side != side);
        kept.map(|(_, text)| *text).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]
        #[test]
        fn both_texts_can_be_read_back(old in "[ab é\n]{0,30}", new in "[ab é\n]{0,30}") {
            let woven = words(&old, &new);
            prop_assert_eq!(&without(Side::New, &woven), &old);
            prop_assert_eq!(&without(Side::Old, &woven), &new);
        }
    }
}
