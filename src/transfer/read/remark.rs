//! What an import did not understand in a file that it took in all the same.

use serde::Serialize;

use crate::{base::text, redact};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub file: String,
    #[serde(flatten)]
    pub cause: Cause,
}

/// Whatever the cause, the front matter stays in the note's text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Cause {
    AmbiguousDate {
        key: String,
        value: String,
    },
    UnreadableDate {
        key: String,
        value: String,
    },
    /// The key is known, and its value has the wrong shape or is too long.
    UnreadableValue {
        key: String,
    },
    UnreadableLine {
        value: String,
    },
    InvalidJson {
        line: usize,
    },
    /// The key is repeated, or another one has already set its field.
    SecondValue {
        key: String,
    },
    UnclosedFrontMatter,
    OversizedFrontMatter,
    /// Keys that a source has no field for.
    OtherKeys {
        keys: Vec<String>,
    },
}

impl Cause {
    pub(super) fn unreadable_line(line: &str) -> Self {
        Self::UnreadableLine {
            value: excerpt(line),
        }
    }
}

impl Remark {
    /// Most notes have keys of their own, so these remarks give way to the others.
    pub fn is_routine(&self) -> bool {
        matches!(
            self.cause,
            Cause::OtherKeys { .. } | Cause::SecondValue { .. }
        )
    }
}

/// A piece of a note that is safe to print. Redaction comes first, since a cut could hide a secret from it.
pub(super) fn excerpt(written: &str) -> String {
    text::clip(&redact::text(written), 60)
}
