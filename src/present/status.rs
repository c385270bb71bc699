//! One-line answers that both the commands and pi's slash commands give.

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
