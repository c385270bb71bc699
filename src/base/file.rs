//! Writing a settings file safely.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};

/// Writes the file whole or not at all, keeping its mode, and through a link if it is one.
pub fn replace(file: &Path, content: &str) -> Result<()> {
    let target = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    write_and_rename(&target, content).with_context(|| format!("cannot write {}", file.display()))
}

fn write_and_rename(file: &Path, content: &str) -> Result<()> {
    let folder = file.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    // Its own error names the temporary file, which means nothing to the reader.
    let mut temporary =
        tempfile::NamedTempFile::new_in(folder).map_err(|error| io::Error::from(error.kind()))?;
    temporary.write_all(content.as_bytes())?;
    if let Ok(old) = fs::metadata(file) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(())
}
