//! When to repeat the reminder to an agent that saves every copy in its history, so that none can be taken back.

use serde::{Deserialize, Serialize};

use super::{TopOfMind, placement};

const REPLACES: &str = "This takes the place of the earlier reminders.";
const WITHDRAWN: &str = "<top_of_mind>\nThe user has withdrawn the earlier reminders. They no longer apply.\n</top_of_mind>";

/// What is remembered between calls. After a compaction, start from the default.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Repetition {
    /// A digest of the text that the model was last given.
    digest: Option<String>,
    /// How many model calls have ended since then.
    calls: usize,
}

impl Repetition {
    /// The most of the person's text that is sent. With its frame, it fits in one reply of a hook.
    pub const TEXT_LIMIT: usize = 9500;

    pub fn count_call(&mut self) {
        self.calls = self.calls.saturating_add(1);
    }

    pub fn has_sent(&self) -> bool {
        self.digest.is_some()
    }

    /// What is due with the next model call. If that is longer than `room`, it stays due.
    pub fn take_due(&mut self, settings: &TopOfMind, room: usize) -> Option<String> {
        let text = settings.text_within(Self::TEXT_LIMIT);
        let digest = text
            .as_ref()
            .map(|text| blake3::hash(text.as_bytes()).to_string());
        let is_changed = digest != self.digest;
        let due = match text {
            None if is_changed => WITHDRAWN.to_owned(),
            Some(text) if is_changed && self.has_sent() => {
                placement::reminder(&format!("{REPLACES}\n\n{text}"))
            }
            Some(text) if is_changed || self.calls >= settings.frequency() => {
                placement::reminder(&text)
            }
            _ => return None,
        };
        if due.len() > room {
            return None;
        }
        *self = Self { digest, calls: 0 };
        Some(due)
    }
}
