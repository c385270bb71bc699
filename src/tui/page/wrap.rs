//! Breaks one line into rows by display width.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The rows of a line, broken at spaces where that is possible. Only the space at a break is left out.
pub fn rows(line: &str, width: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = Some(0);
    std::iter::from_fn(move || {
        let from = start.take()?;
        let rest = &line[from..];
        let fits = fitting(rest, width.max(1));
        if fits == rest.len() {
            return Some(from..line.len());
        }
        let space = if rest.as_bytes()[fits] == b' ' {
            Some(fits)
        } else {
            rest[..fits].rfind(' ')
        };
        // A space that carries a combining mark is a character like any other, and so is an indent.
        let space = space.filter(|at| {
            !rest[..*at].trim_start().is_empty() && rest[*at..].graphemes(true).next() == Some(" ")
        });
        let (end, next) = space.map_or((fits, fits), |at| (at, at + 1));
        start = Some(from + next).filter(|next| *next < line.len());
        Some(from..from + end)
    })
}

/// How many bytes fit in the width. One character always does.
fn fitting(text: &str, width: usize) -> usize {
    if text.as_bytes()[..text.len().min(width + 1)].is_ascii() {
        return text.len().min(width);
    }
    let mut used = 0;
    let mut overflowing = text.grapheme_indices(true).skip_while(|(at, grapheme)| {
        used += grapheme.width();
        used <= width || *at == 0
    });
    overflowing.next().map_or(text.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn wide_characters_count_twice() {
        let line = "ab 日本語です 👩‍👩‍👧 end";
        assert_eq!(
            rows(line, 6).map(|row| &line[row]).collect::<Vec<_>>(),
            ["ab", "日本語", "です", "👩‍👩‍👧 end"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn every_row_fits_and_nothing_but_spaces_is_lost(line in "[ab é日😀\u{301}]{0,60}", width in 2..20usize) {
            let rows: Vec<&str> = rows(&line, width).map(|row| &line[row]).collect();
            prop_assert!(rows.iter().all(|row| row.width() <= width));
            prop_assert_eq!(rows.concat().replace(' ', ""), line.replace(' ', ""));
        }
    }
}
