//! What pi-delta-db left behind.

use std::{fs, path::PathBuf};

use crate::{base::text, store::Store};

pub fn folder() -> PathBuf {
    Store::old_delta_folder()
}

/// How many records are still in its outbox.
pub fn unsent_records() -> usize {
    let files = fs::read_dir(folder().join("outbox"))
        .into_iter()
        .flatten()
        .flatten();
    files
        .filter_map(|file| text::open(&file.path()).ok())
        .map(|file| text::lines(file).count())
        .sum()
}
