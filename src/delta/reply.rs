//! Delta's answers, with only the fields that we use.
//!
//! A field that is read with `nullable` may be null but must be there, so that a renamed one is an error.

use serde::{Deserialize, Deserializer};

fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    Option::deserialize(field)
}

#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "snake_case")]
pub enum Identity {
    Contract { min: i64, max: i64 },
}

#[derive(Deserialize)]
pub struct Error {
    pub code: String,
    pub message: String,
    #[serde(default)]
    pub retryable: bool,
    pub retry_after_ms: Option<u64>,
}

#[derive(Deserialize)]
pub struct Account {
    pub status: String,
}

#[derive(Deserialize)]
pub struct Organizations {
    pub organizations: Vec<Organization>,
}

#[derive(Deserialize)]
pub struct Organization {
    pub id: String,
    pub current: bool,
}

#[derive(Deserialize)]
pub struct Created {
    pub thread_id: String,
}

#[derive(Deserialize)]
pub struct ThreadState {
    pub thread_id: String,
    #[serde(deserialize_with = "nullable")]
    pub url: Option<String>,
    #[serde(deserialize_with = "nullable")]
    pub upload: Option<Upload>,
    #[serde(deserialize_with = "nullable")]
    pub producer: Option<Producer>,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Upload {
    Failed {
        error: Option<UploadError>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct UploadError {
    pub message: String,
}

#[derive(Deserialize)]
pub struct Producer {
    pub next_sequence: i64,
}

#[derive(Deserialize)]
pub struct Receipt {
    pub thread_id: String,
    pub sequence: i64,
    pub disposition: Disposition,
    #[serde(deserialize_with = "nullable")]
    pub turn_sequence: Option<i64>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Disposition {
    Recorded,
    Duplicate,
    /// It was not stored, but its number is used up.
    Fenced,
    #[serde(other)]
    Unknown,
}

/// A row of `list` or `search`. Delta promises only the id.
#[derive(Deserialize)]
pub struct Row {
    pub id: String,
    pub name: Option<String>,
    pub generated_title: Option<String>,
    pub summary: Option<String>,
    pub archived: Option<bool>,
}

#[derive(Deserialize)]
pub struct Shown {
    #[serde(flatten)]
    pub row: Row,
    /// The text of all messages.
    pub buffer: String,
    pub messages: Vec<Message>,
}

#[derive(Deserialize)]
pub struct Message {
    pub number: u64,
    pub role: String,
    pub start_byte: usize,
    pub end_byte: usize,
}
