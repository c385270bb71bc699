//! Putting the extension into pi.

use std::{env, fs, path::PathBuf};

use anyhow::Result;

use crate::base::{caller::Person, file, origin};

const SOURCE: &str = include_str!("../../../assets/drafts-tui.ts");

pub fn extension_file() -> PathBuf {
    origin::pi_agent_folder().join("extensions/drafts-tui.ts")
}

/// The extension with this program's path in it, since pi's `PATH` may not lead here.
fn extension() -> Result<String> {
    let declaration = |program: &str| -> Result<String> {
        let literal = serde_json::to_string(program)?;
        Ok(format!("const PROGRAM: string = {literal};"))
    };
    let program = env::current_exe()?;
    Ok(SOURCE.replace(
        &declaration("drafts-tui")?,
        &declaration(&program.to_string_lossy())?,
    ))
}

pub fn install() -> Result<PathBuf> {
    let path = extension_file();
    file::replace(&path, &extension()?)?;
    Ok(path)
}

/// Says whether there was anything to remove.
pub fn uninstall(_: Person) -> Result<bool> {
    super::remove(&extension_file())
}

/// None if it is not installed, else whether it is this program's.
pub fn is_current() -> Option<bool> {
    let installed = fs::read_to_string(extension_file()).ok()?;
    Some(installed == extension().ok()?)
}
