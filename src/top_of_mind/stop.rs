//! The projects in which the person has stopped it.
//!
//! A pull can undo a stop in the project's own file, so it is also noted in the home folder. The store would not do, since
//! pi reads the settings for each model call without opening it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::files;
use crate::base::{self, origin};

fn file() -> PathBuf {
    origin::home().join(".pi/extensions/top-of-mind.stopped.json")
}

fn key(folder: &Path) -> String {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    real.to_string_lossy().into_owned()
}

/// The nearest decision up to the worktree's top counts, since a pull may add or remove settings files.
pub(super) fn is_stopped(folder: &Path) -> Result<bool> {
    let decisions = files::read_object(&file())?;
    if decisions.is_empty() {
        return Ok(false);
    }
    let top = origin::worktree(folder).unwrap_or(folder);
    let nearest = folder
        .ancestors()
        .take_while(|ancestor| ancestor.starts_with(top))
        .find_map(|ancestor| decisions.get(&key(ancestor))?.as_bool());
    Ok(nearest == Some(true))
}

/// Notes the `enabled` that the person has set or approved, or that they unset it.
pub(super) fn record(root: &Path, enabled: &Value) -> Result<()> {
    let is_stop = *enabled == false;
    if !is_stop && !is_stopped(root)? {
        return Ok(());
    }
    let mut decisions = files::read_object(&file())?;
    decisions.insert(key(root), is_stop.into());
    base::file::replace(&file(), &format!("{:#}\n", Value::Object(decisions)))
}
