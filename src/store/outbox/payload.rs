//! What the outbox takes. Outside text can enter these types only by being redacted.

use serde_json::Value;

use crate::{base::text, redact};

/// Text that was redacted whole. It can then be cut without leaving half a secret unrecognised.
#[derive(Clone, Debug, Default)]
pub struct RedactedText(String);

/// JSON made of redacted text, numbers, and words from our own source code.
#[derive(Clone, Debug)]
pub struct Payload(Value);

impl RedactedText {
    pub fn new(text: &str) -> Self {
        Self(redact::text(text).into_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// One line, within both limits. Combining marks take no column, so neither implies the other.
    pub fn clip(&self, columns: usize, characters: usize) -> Self {
        Self(
            text::clip(&self.0, columns)
                .chars()
                .take(characters)
                .collect(),
        )
    }

    /// The text in pieces of at most `bytes`. Empty text has none.
    pub fn pieces(&self, bytes: usize) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut rest = self.as_str();
        while !rest.is_empty() {
            let piece = text::head(rest, bytes);
            pieces.push(Self(piece.to_owned()));
            rest = &rest[piece.len()..];
        }
        pieces
    }
}

impl Payload {
    pub const NULL: Self = Self(Value::Null);

    pub fn redacting(mut json: Value) -> Self {
        redact::json(&mut json);
        Self(json)
    }

    /// An id that looks like a secret becomes its hash, since markers could not be told apart.
    pub fn id(id: &str) -> Self {
        if redact::text(id) == id {
            Self(id.into())
        } else {
            Self(blake3::hash(id.as_bytes()).to_hex().as_str().into())
        }
    }

    pub(super) fn stored(json: Value) -> Self {
        Self(json)
    }

    pub fn object<const N: usize>(members: [(&'static str, Self); N]) -> Self {
        Self(
            members
                .into_iter()
                .map(|(name, value)| (name, value.0))
                .collect(),
        )
    }

    pub fn array<const N: usize>(values: [Self; N]) -> Self {
        Self(values.into_iter().map(|value| value.0).collect())
    }

    pub fn as_json(&self) -> &Value {
        &self.0
    }

    pub fn to_text(&self) -> RedactedText {
        RedactedText(self.0.to_string())
    }

    pub fn into_member(mut self, name: &str) -> Option<Self> {
        Some(Self(self.0.get_mut(name)?.take()))
    }

    /// Gives a member a new value, if there is one of that name.
    pub fn replace_member(&mut self, name: &str, value: Self) {
        if let Some(member) = self.0.get_mut(name) {
            *member = value.0;
        }
    }
}

impl From<RedactedText> for Payload {
    fn from(text: RedactedText) -> Self {
        Self(text.0.into())
    }
}

impl From<&'static str> for Payload {
    fn from(word: &'static str) -> Self {
        Self(word.into())
    }
}

impl From<i64> for Payload {
    fn from(number: i64) -> Self {
        Self(number.into())
    }
}
