//! Breaks one line into rows by display width.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The rows of a line, broken at spaces where that is possible. Only the space at a break is left out.
pub fn rows(line: &str, width: usize) -> impl Iterator<Item = Range<usize>> {
    let mut rows = Vec::new();
    let mut start = 0;
    loop {
        let rest = &line[start..];
        let fits = fitting_bytes(rest, width.max(1));
        let (length, skipped) = match space_to_break_at(rest, fits) {
            Some(space) => (space, 1),
            None => (fits, 0),
        };
        rows.push(start..start + length);
        start += length + skipped;
        if start >= line.len() {
            return rows.into_iter();
        }
    }
}

/// The last space that ends a row of at most `fits` bytes, if the text is longer than that.
fn space_to_break_at(text: &str, fits: usize) -> Option<usize> {
    let space = match text.as_bytes().get(fits)? {
        b' ' => fits,
        _ => text[..fits].rfind(' ')?,
    };
    // A space that carries a combining mark is a character like any other, and so is an indent.
    let is_indent = text[..space].trim_start().is_empty();
    let is_bare = text[space..].graphemes(true).next() == Some(" ");
    (is_bare && !is_indent).then_some(space)
}

/// How many bytes fit in the width. One character always does.
fn fitting_bytes(text: &str, width: usize) -> usize {
    if text.as_bytes()[..text.len().min(width + 1)].is_ascii() {
        return text.len().min(width);
    }
    let mut used = 0;
    for (offset, grapheme) in text.grapheme_indices(true) {
        used += grapheme.width();
        if used > width && offset > 0 {
            return offset;
        }
    }
    text.len()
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
