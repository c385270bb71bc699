//! What pi-delta-db left behind.

use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::base::{origin, text};

pub fn folder() -> PathBuf {
    origin::variable("PI_DELTA_STATE").map_or_else(|| origin::pi_agent_folder().join("delta-db"), PathBuf::from)
}

/// True if the session was turned off there. A binding that cannot be read may have said so.
pub fn was_turned_off(session: &str) -> bool {
    let key = session.replace(|character: char| !character.is_ascii_alphanumeric() && character != '_', "-");
    let binding = folder().join(format!("{key}.json"));
    let read = || text::parse_json::<Value>(&text::read_file(&binding, text::MIB).ok()?).ok();
    binding.exists() && read().is_none_or(|binding| binding["enabled"] == false)
}

/// How many records are still in its outbox.
pub fn unsent_records() -> usize {
    let files = fs::read_dir(folder().join("outbox")).into_iter().flatten().flatten();
    files.filter_map(|file| text::open(&file.path()).ok()).map(|file| text::lines(file).count()).sum()
}
