//! Where the reminders go among a request's messages.
//!
//! pi builds each request afresh from the saved session, which never holds a reminder. One reminder kept at the end would
//! move with every call, and a provider's prompt cache only holds while each request begins with the whole of the last.
//! So we remember where each copy was put, put them all back in the same places, and add a new one at the end when it is
//! due. When the text changes or the copies grow too many, all are dropped together, which costs one cache miss.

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
        let mut after = Vec::new();
        if digest == self.digest {
            after.clone_from(&self.after);
            after.retain(|place| can_hold_a_copy(roles, *place));
        }
        let is_due = match after.last() {
            Some(last) => model_calls(&roles[*last..]) >= settings.frequency(),
            None => true,
        };
        if is_due {
            if (after.len() + 1) * text::rough_tokens(&reminder) > TOKEN_BUDGET {
                after.clear();
            }
            after.push(roles.len());
        }
        Self { digest, after }
    }
}

/// A copy may never part a tool call from its result, however the history has been edited since.
fn can_hold_a_copy(roles: &[String], place: usize) -> bool {
    match roles.get(place) {
        Some(next) => next != "toolResult",
        None => place == roles.len(),
    }
}

fn model_calls(roles: &[String]) -> usize {
    roles.iter().filter(|role| *role == "assistant").count()
}
