//! What pi-delta-db left behind.

use std::{fs, path::PathBuf};

use serde::Deserialize;

use crate::base::{origin, text};

/// What it keeps for one pi session.
#[derive(Deserialize)]
struct Binding {
    enabled: Option<bool>,
}

/// Where it keeps its bindings and its outbox.
pub fn folder() -> PathBuf {
    match origin::variable("PI_DELTA_STATE") {
        Some(folder) => folder.into(),
        None => origin::pi_agent_folder().join("delta-db"),
    }
}

/// How many records are still in its outbox.
pub fn unsent_records() -> usize {
    let Ok(entries) = fs::read_dir(folder().join("outbox")) else {
        return 0;
    };
    let mut records = 0;
    for entry in entries.flatten() {
        if let Ok(file) = text::open(&entry.path()) {
            records += text::lines(file).count();
        }
    }
    records
}

/// A binding that cannot be read counts as a "no", because it may have held one.
pub(super) fn was_turned_off(session: &str) -> bool {
    let is_replaced = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let file = folder().join(format!("{}.json", session.replace(is_replaced, "-")));
    if !file.exists() {
        return false;
    }
    let Ok(json) = text::read_file(&file, text::MIB) else {
        return true;
    };
    match text::parse_json::<Binding>(&json) {
        Ok(binding) => binding.enabled == Some(false),
        Err(_) => true,
    }
}
