//! Reading text, shortening it, and making it safe for a terminal.

mod json;
mod read;
mod records;
mod safe;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub use self::{
    json::{parse_json, parse_json_line, safe_json},
    read::{
        Limit, LimitPassed, is_pipe, lines, name_of, open, read_exactly, read_file, read_verbatim,
        without_error_numbers,
    },
    records::{Place, Record, records},
    safe::{count_invisible, is_unsafe, safe},
};

pub const MIB: usize = 1024 * 1024;

/// Compiles a pattern that is written in the source.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("a pattern in the source is valid")
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text as one safe line of at most `columns` cells, with `…` where it was cut.
pub fn clip(text: &str, columns: usize) -> String {
    let text = text.trim_start();
    // Only this much can show, however long the text is.
    let start = head(text, columns.saturating_mul(16).saturating_add(64));
    let line = safe(&one_line(start)).into_owned();
    if line.width() <= columns && start.len() == text.len() {
        return line;
    }
    let Some(mut room) = columns.checked_sub(1) else {
        return String::new();
    };
    let mut clipped = String::new();
    for grapheme in line.graphemes(true) {
        if grapheme.width() > room {
            break;
        }
        room -= grapheme.width();
        clipped.push_str(grapheme);
    }
    clipped.push('…');
    clipped
}

/// At most the first `bytes` bytes, ending between characters.
pub fn head(text: &str, bytes: usize) -> &str {
    let mut end = bytes.min(text.len());
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// `1 draft`, `2 drafts`.
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        format!("1 {noun}")
    } else {
        format!("{number} {noun}s")
    }
}

/// `1.5 KiB`, `16 MiB`.
pub fn size(bytes: u64) -> String {
    let in_units = |unit: usize| (bytes as f64 / unit as f64 * 10.0).round() / 10.0;
    if bytes >= MIB as u64 {
        format!("{} MiB", in_units(MIB))
    } else {
        format!("{} KiB", in_units(1024))
    }
}

/// The nearest to a model's token count that needs no tokenizer.
pub fn rough_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

/// Such as `a, b or c`.
pub fn one_of(words: &[impl AsRef<str>]) -> String {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match &words[..] {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first @ .., last] => format!("{} or {last}", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clip_counts_cells() {
        assert_eq!(clip("日本語のテキスト", 7), "日本語…");
        assert_eq!(clip("a\n b", 3), "a b");
        assert_eq!(clip("abc", 0), "");
    }
}
