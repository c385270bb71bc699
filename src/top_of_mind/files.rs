//! Where the settings files are, and reading them.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::Level;
use crate::{
    base::{origin, text},
    kind::Fields,
};

const SETTINGS_FILE: &str = ".pi/extensions/top-of-mind.json";

/// The folder whose settings apply: the nearest up to the worktree's top that has some, else that top.
pub fn project_root(folder: &Path) -> &Path {
    let top = origin::worktree(folder).unwrap_or(folder);
    folder
        .ancestors()
        .take_while(|ancestor| ancestor.starts_with(top))
        .find(|ancestor| ancestor.join(SETTINGS_FILE).exists())
        .unwrap_or(top)
}

/// In the home folder the project's file is the global one.
pub(super) fn has_project_level(root: &Path) -> bool {
    root != origin::home()
}

pub(super) fn settings_file(level: Level, root: &Path) -> PathBuf {
    if level == Level::Global {
        origin::home().join(SETTINGS_FILE)
    } else {
        root.join(SETTINGS_FILE)
    }
}

/// Whether a resolved path lies in the project.
pub(super) fn is_inside(path: &Path, root: &Path) -> bool {
    root.canonicalize().is_ok_and(|root| path.starts_with(root))
}

/// A cloned project could link its settings to any file of the user's.
pub(super) fn project_settings_lead_out(root: &Path) -> bool {
    let file = settings_file(Level::Project, root);
    let nearest_existing = file.ancestors().find_map(|path| path.canonicalize().ok());
    match nearest_existing {
        Some(real) => root.exists() && !is_inside(&real, root),
        None => false,
    }
}

/// The object in a JSON file. A file that is missing or blank holds an empty one.
pub(super) fn read_object(file: &Path) -> Result<Fields> {
    if !file.is_file() {
        return Ok(Fields::new());
    }
    let source = text::read_file(file, text::MIB)?;
    if source.trim().is_empty() {
        return Ok(Fields::new());
    }
    text::parse_json(&source)
        .with_context(|| format!("{} is not a valid JSON object", origin::tilde(file)))
}

/// Links are resolved, so an approval does not pass to wherever a link is pointed later.
pub(super) fn resolve(path: &str, root: &Path) -> PathBuf {
    let path = root.join(origin::expand_tilde(path));
    path.canonicalize().unwrap_or(path)
}

/// At most the first `limit` bytes of a regular file. Opening a named pipe would wait for ever.
pub(super) fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    if !path.is_file() {
        return Err(io::Error::other("it is missing or is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?
        .take(limit as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
