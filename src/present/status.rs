//! One-line answers that both the commands and pi's slash commands give.

use std::fmt::Display;

use crate::base::{origin, text};

pub fn pending_count(drafts: usize) -> String {
    format!("{} pending review.", text::count(drafts, "draft"))
}

pub fn capture_state(project: &str, on: bool) -> String {
    format!(
        "Capture is {} in {}.",
        on_or_off(on),
        origin::tilde(project)
    )
}

pub(super) fn on_or_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

/// A line for each value that is not empty, with the values lined up.
pub fn labelled_lines<L: Display>(rows: impl IntoIterator<Item = (L, String)>) -> Vec<String> {
    rows.into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label:<11} {value}"))
        .collect()
}
