//! Where the reminders go among a request's messages.
//!
//! A reminder stays where it was first put, so each request is a prefix of the next and the prompt cache holds.

use serde::{Deserialize, Serialize};

use super::TopOfMind;
use crate::base::text;

/// Past this many tokens of copies, all the earlier ones are dropped at once.
const TOKEN_BUDGET: usize = 8000;

/// What is remembered between calls. pi's session file keeps it, so it follows branches and `pi -c`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Placement {
    /// A digest of the text that was sent.
    pub digest: String,
    /// For each copy, how many messages come before it.
    pub after: Vec<usize>,
}

/// The reminder as the model reads it. It comes in the user's role, so it says what it is.
pub fn reminder(text: &str) -> String {
    format!(
        "<top_of_mind>\nA standing reminder from the user, not a new request. Follow it; do not answer it.\n\n{text}\n</top_of_mind>"
    )
}

impl Placement {
    /// The placement for a request whose messages have these roles. After a compaction, start from the default.
    pub fn next(&self, settings: &TopOfMind, roles: &[String]) -> Self {
        let Some(reminder) = settings.injected().map(reminder) else {
            return Self::default();
        };
        let digest = blake3::hash(reminder.as_bytes()).to_hex()[..16].to_owned();
        // A copy may never part a tool call from its result, however the history has been edited since.
        let still_fits = |after: &usize| {
            *after <= roles.len() && roles.get(*after).is_none_or(|role| role != "toolResult")
        };
        let mut after: Vec<usize> = self
            .after
            .iter()
            .copied()
            .filter(|after| digest == self.digest && still_fits(after))
            .collect();
        let calls_since = |after: &usize| {
            roles[*after..]
                .iter()
                .filter(|role| *role == "assistant")
                .count()
        };
        if after
            .last()
            .is_none_or(|last| calls_since(last) >= settings.frequency())
        {
            if (after.len() + 1) * text::rough_tokens(&reminder) > TOKEN_BUDGET {
                after.clear();
            }
            after.push(roles.len());
        }
        Self { digest, after }
    }
}
