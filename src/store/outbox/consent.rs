//! Whether a thread may be recorded, and since when.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde_json::Value;

use crate::{
    base::{origin, text, time},
    store::{Store, Tx},
};

const DEFAULT_SETTING: &str = "delta.recording";

/// `PI_DELTA_RECORD=0` wins over every setting.
pub fn recording_is_forbidden() -> bool {
    origin::variable("PI_DELTA_RECORD").is_some_and(|value| {
        ["0", "false", "off", "no"].contains(&value.trim().to_lowercase().as_str())
    })
}

impl Store {
    pub fn records_by_default(&self) -> Result<bool> {
        Ok(self.default_since()?.is_some() && !recording_is_forbidden())
    }

    pub fn set_default_recording(&self, on: bool) -> Result<()> {
        if on && self.default_since()?.is_some() {
            return Ok(());
        }
        self.set_setting(
            DEFAULT_SETTING,
            &if on {
                time::now().to_string()
            } else {
                "off".to_owned()
            },
        )
    }

    fn default_since(&self) -> Result<Option<Timestamp>> {
        Ok(self
            .setting(DEFAULT_SETTING)?
            .and_then(|since| since.parse().ok()))
    }

    /// A session's own choice, if it has made one: 0 for off, else the millisecond since which it is on.
    fn recording_choice(&self, key: &str) -> Result<Option<i64>> {
        Ok(self
            .one(
                "SELECT recording FROM threads WHERE key = ?",
                [key],
                |row| row.get(0),
            )?
            .flatten())
    }

    /// When the thread began to record, if it is recording.
    pub fn recording_since(&self, key: &str) -> Result<Option<Timestamp>> {
        match self.recording_choice(key)? {
            _ if recording_is_forbidden() => Ok(None),
            Some(since) => Ok((since != 0).then(|| time::from_millis(since))),
            None => Ok(self
                .default_since()?
                .filter(|_| !was_off_in_old_extension(key))),
        }
    }

    pub fn is_recording(&self, key: &str) -> Result<bool> {
        Ok(self.recording_since(key)?.is_some())
    }

    /// True for a "no" that only pi-delta-db's files hold.
    pub fn has_old_refusal(&self, key: &str) -> Result<bool> {
        Ok(self.recording_choice(key)?.is_none() && was_off_in_old_extension(key))
    }

    /// Where pi-delta-db keeps its bindings and outbox.
    pub fn old_delta_folder() -> PathBuf {
        origin::variable("PI_DELTA_STATE")
            .map_or_else(|| origin::pi_agent_folder().join("delta-db"), PathBuf::from)
    }
}

impl Tx<'_> {
    pub fn set_recording(&self, key: &str, on: bool) -> Result<()> {
        let since = if on {
            self.recording_since(key)?
                .unwrap_or(self.now)
                .as_millisecond()
        } else {
            0
        };
        self.bind(key)?;
        self.execute(
            "UPDATE threads SET recording = ? WHERE key = ?",
            params![since, key],
        )
        .map(drop)
    }
}

/// A binding that cannot be read may have said "off".
fn was_off_in_old_extension(session: &str) -> bool {
    let key = session.replace(
        |character: char| !character.is_ascii_alphanumeric() && character != '_',
        "-",
    );
    let binding = Store::old_delta_folder().join(format!("{key}.json"));
    let read = || text::parse_json::<Value>(&text::read_file(&binding, text::MIB).ok()?).ok();
    binding.exists() && read().is_none_or(|binding| binding["enabled"] == false)
}
