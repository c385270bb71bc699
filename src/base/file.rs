//! Writing a settings file safely.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};

/// Writes the file whole or not at all, keeping its mode, and through a link if it is one.
pub fn replace(file: &Path, content: &str) -> Result<()> {
    let target = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    write_and_rename(&target, content).with_context(|| format!("cannot write {}", file.display()))
}

fn write_and_rename(file: &Path, content: &str) -> Result<()> {
    let folder = file.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(content.as_bytes())?;
    if let Ok(old) = fs::metadata(file) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(())
}
