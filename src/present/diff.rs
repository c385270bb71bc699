//! A word-level diff that stays quick on large texts.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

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

/// The old and the new text woven together. Lines are compared first, and words only where lines differ.
pub fn words<'a>(old: &'a str, new: &'a str) -> Vec<(Side, &'a str)> {
    let deadline = Instant::now() + PATIENCE;
    let mut woven = Vec::new();
    for (old, new, same) in stretches(
        old,
        new,
        |text| text.split_inclusive('\n').collect(),
        deadline,
    ) {
        let is_coarse = same || old.is_empty() || new.is_empty() || Instant::now() > deadline;
        let fine = if is_coarse {
            vec![(old, new, same)]
        } else {
            stretches(
                old,
                new,
                |text| text.split_word_bounds().collect(),
                deadline,
            )
        };
        for (old, new, same) in fine {
            let pieces = if same {
                vec![(Side::Both, new)]
            } else {
                vec![(Side::Old, old), (Side::New, new)]
            };
            woven.extend(pieces.into_iter().filter(|(_, text)| !text.is_empty()));
        }
    }
    woven
}

/// Pairs of old and new stretches, each with whether they are the same.
fn stretches<'a>(
    old: &'a str,
    new: &'a str,
    cut: fn(&str) -> Vec<&str>,
    deadline: Instant,
) -> Vec<(&'a str, &'a str, bool)> {
    let (old_pieces, new_pieces) = (cut(old), cut(new));
    let bytes = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let operations =
        capture_diff_slices_deadline(Algorithm::Myers, &old_pieces, &new_pieces, Some(deadline));
    let mut ranges: Vec<(Range<usize>, Range<usize>, bool)> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for (index, operation) in operations.iter().enumerate() {
        let (old_end, new_end) = (
            old_at + bytes(&old_pieces[operation.old_range()]),
            new_at + bytes(&new_pieces[operation.new_range()]),
        );
        // A lone space between two changes is easier to read as part of them.
        let is_glue = &new[new_at..new_end] == " " && index > 0 && index + 1 < operations.len();
        let same = operation.tag() == DiffTag::Equal && !is_glue;
        match ranges.last_mut() {
            Some((old, new, false)) if !same => (old.end, new.end) = (old_end, new_end),
            _ => ranges.push((old_at..old_end, new_at..new_end, same)),
        }
        (old_at, new_at) = (old_end, new_end);
    }
    ranges
        .into_iter()
        .map(|(old_range, new_range, same)| (&old[old_range], &new[new_range], same))
        .collect()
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn both_texts_can_be_read_back(old in "[ab é\n]{0,30}", new in "[ab é\n]{0,30}") {
            let without = |side| words(&old, &new).into_iter().filter(|piece| piece.0 != side).map(|piece| piece.1).collect::<String>();
            prop_assert_eq!((without(Side::New), without(Side::Old)), (old.clone(), new.clone()));
        }
    }
}
