//! Putting the extension into pi, and noticing the extensions that it replaces.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::base::{origin, text};

const SOURCE: &str = include_str!("../../assets/drafts-tui.ts");
const PROGRAM_LINE: &str = "const PROGRAM: string = \"drafts-tui\";";

/// An extension that this one replaces.
pub struct Old {
    pub name: &'static str,
    /// A tool or command of its own, by which a running pi gives it away.
    pub sign: &'static str,
    /// What of ours stays off while it remains.
    pub inactive: &'static str,
    /// Our tools that it also has or makes pointless.
    pub tools: &'static [&'static str],
}

pub const SOURCE_DRAFTS: Old = Old {
    name: "pi-source-drafts",
    sign: "save_draft",
    inactive: "capture",
    tools: &["save_draft", "search_drafts", "draft_bundle"],
};
pub const TOP_OF_MIND: Old = Old {
    name: "pi-top-of-mind",
    sign: "top-of-mind:status",
    inactive: "top of mind",
    tools: &[],
};
pub const DELTA_DB: Old = Old {
    name: "pi-delta-db",
    sign: "delta_store",
    inactive: "Delta",
    tools: &["delta_store", "delta_read", "delta_db"],
};
pub const OLD: [&Old; 3] = [&SOURCE_DRAFTS, &TOP_OF_MIND, &DELTA_DB];

pub fn extension_file() -> PathBuf {
    origin::pi_agent_folder().join("extensions/drafts-tui.ts")
}

/// The extension with this program's path in it, since pi's `PATH` may not lead here.
fn extension() -> Result<String> {
    let program = Value::from(std::env::current_exe()?.to_string_lossy());
    Ok(SOURCE.replace(
        PROGRAM_LINE,
        &PROGRAM_LINE.replace("\"drafts-tui\"", &program.to_string()),
    ))
}

pub fn install() -> Result<PathBuf> {
    let file = extension_file();
    crate::base::file::replace(&file, &extension()?)?;
    Ok(file)
}

/// Says whether there was anything to remove.
pub fn uninstall() -> Result<bool> {
    match fs::remove_file(extension_file()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => removed
            .map(|()| true)
            .context("cannot remove the extension"),
    }
}

/// None if it is not installed, else whether it is this program's.
pub fn is_current() -> Option<bool> {
    Some(fs::read_to_string(extension_file()).ok()? == extension().ok()?)
}

/// The old extensions that pi would load here, each with the command that removes it.
pub fn old_extensions(folder: &Path) -> Vec<(&'static Old, String)> {
    let mut found = Vec::new();
    for (root, flag) in [(origin::pi_agent_folder(), ""), (folder.join(".pi"), " -l")] {
        let settings = text::read_file(&root.join("settings.json"), text::MIB).ok();
        let settings: Value = settings
            .and_then(|json| text::parse_json(&json).ok())
            .unwrap_or_default();
        let listed = |key: &str| {
            let entries = settings[key].as_array().into_iter().flatten();
            entries
                .filter_map(|entry| entry.as_str().or(entry["source"].as_str()))
                .collect::<Vec<_>>()
        };
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let mut places: Vec<(String, String)> = Vec::new();
        places.extend(
            listed("packages")
                .into_iter()
                .map(|name| (name.into(), format!("pi remove{flag} {}", quote(name)))),
        );
        let settings_file = origin::tilde(root.join("settings.json"));
        places.extend(
            listed("extensions")
                .into_iter()
                .map(|path| (path.into(), format!("take {path} out of {settings_file}"))),
        );
        for entry in fs::read_dir(root.join("extensions"))
            .into_iter()
            .flatten()
            .flatten()
        {
            places.push((
                entry.file_name().to_string_lossy().into(),
                format!("rm -r {}", quote(&entry.path().to_string_lossy())),
            ));
        }
        for (name, removal) in places
            .into_iter()
            .filter(|(name, _)| !name.ends_with(".json"))
        {
            found.extend(
                OLD.into_iter()
                    .find(|old| name.contains(&old.name["pi-".len()..]))
                    .map(|old| (old, removal)),
            );
        }
    }
    found
}
