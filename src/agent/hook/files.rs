//! The hooks' own folders, beside the store. Files can be written there while the store is locked.

use std::{
    fs::{self, DirBuilder},
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::Serialize;

/// Claude Code keeps a session as long.
const TIME_TO_KEEP: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy)]
pub enum Folder {
    Calls,
    Sessions,
    Spool,
}

impl Folder {
    pub fn path(self, data: &Path) -> PathBuf {
        data.join(match self {
            Self::Calls => "hooks/calls",
            Self::Sessions => "hooks/sessions",
            Self::Spool => "hooks/spool",
        })
    }

    pub fn create(self, data: &Path) -> Result<PathBuf> {
        let path = self.path(data);
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        created.with_context(|| format!("cannot make {}", path.display()))?;
        Ok(path)
    }

    /// Writes a private file, which others see whole or not at all.
    pub fn write(self, data: &Path, name: &str, value: &impl Serialize) -> Result<()> {
        let folder = self.create(data)?;
        let write = || -> Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.persist(folder.join(name))?;
            Ok(())
        };
        write().with_context(|| format!("cannot write in {}", folder.display()))
    }
}

/// A file name for an id that another program chose.
pub fn name_for(id: &str) -> String {
    blake3::hash(id.as_bytes()).to_hex()[..32].to_owned()
}

/// Removes what is known of sessions that have long been idle, and of calls that were never made.
pub fn remove_old(data: &Path) -> Result<()> {
    for folder in [Folder::Calls, Folder::Sessions] {
        let Ok(entries) = fs::read_dir(folder.path(data)) else {
            continue;
        };
        for entry in entries.flatten() {
            if let Ok(modified) = entry.metadata().and_then(|file| file.modified())
                && modified.elapsed().is_ok_and(|age| age > TIME_TO_KEEP)
            {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}
