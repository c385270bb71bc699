//! Finds the options of the commands in a text, so that `rm -rf` can be told from `queue -kafka`.
//!
//! The index has a label for each option, and one for each word that stands shortly before it on its line.

use super::words;
use crate::base::text;

/// An option belongs to this many of the words before it.
const COMMAND_WORDS: usize = 4;
/// Bounds how much is read on either side of a dash.
const REACH_BYTES: usize = 100;

pub fn labels_in(text: &str) -> Vec<String> {
    let mut labels = Vec::new();
    for dash in memchr::memchr_iter(b'-', text.as_bytes()) {
        let (before, after) = (&text[..dash], &text[dash + 1..]);
        let is_long_option = before.ends_with('-');
        let before = before.strip_suffix('-').unwrap_or(before);
        let starts_word = before.is_empty() || before.ends_with(may_precede_option);
        if !starts_word || !after.starts_with(char::is_alphanumeric) {
            continue;
        }
        let Some(option) = first_word(text::head(after, REACH_BYTES)) else {
            continue;
        };
        let near = &before[text::head(before, dash.saturating_sub(REACH_BYTES)).len()..];
        let line = near.rsplit('\n').next().unwrap_or(near);
        let commands = words::parts_by_word(line);
        // `push -force` may be `push --force` mistyped, but `cargo -release` is no slip for `cargo build --release`.
        let reach = if is_long_option { 1 } else { COMMAND_WORDS };
        for command in commands.iter().rev().take(reach) {
            labels.push(label_after(&command.concat(), &option));
        }
        if is_long_option {
            labels.push(long_label(&option));
        } else {
            labels.push(label(&option));
        }
    }
    labels
}

fn may_precede_option(character: char) -> bool {
    character.is_whitespace() || "`'\"[(|".contains(character)
}

pub fn first_word(text: &str) -> Option<String> {
    words::parts_by_word(text)
        .first()
        .map(|parts| parts.concat())
}

pub fn last_word(text: &str) -> Option<String> {
    words::parts_by_word(text)
        .last()
        .map(|parts| parts.concat())
}

pub fn label(option: &str) -> String {
    format!("option:{option}")
}

pub fn long_label(option: &str) -> String {
    format!("option:-{option}")
}

pub fn label_after(command: &str, option: &str) -> String {
    format!("option:{command} {option}")
}
