//! The pi extensions that ours replaces. While one of them remains, our counterpart stays off.

use std::{fs, path::Path};

use serde::Deserialize;

use crate::base::{origin, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OldExtension {
    SourceDrafts,
    TopOfMind,
    DeltaDb,
}

/// An old extension that pi would load.
pub struct Installed {
    pub name: &'static str,
    /// What of ours stays off while it remains.
    pub inactive: &'static str,
    /// How to remove it.
    pub removal: String,
}

/// The part of pi's `settings.json` that loads extensions.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PiSettings {
    packages: Vec<Entry>,
    extensions: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Plain(String),
    WithOptions { source: String },
}

impl OldExtension {
    const ALL: [Self; 3] = [Self::SourceDrafts, Self::TopOfMind, Self::DeltaDb];

    pub fn name(self) -> &'static str {
        match self {
            Self::SourceDrafts => "pi-source-drafts",
            Self::TopOfMind => "pi-top-of-mind",
            Self::DeltaDb => "pi-delta-db",
        }
    }

    /// What of ours stays off while it remains.
    pub fn counterpart(self) -> &'static str {
        match self {
            Self::SourceDrafts => "capture",
            Self::TopOfMind => "top of mind",
            Self::DeltaDb => "Delta",
        }
    }

    /// A tool or command that it registers.
    fn registered_name(self) -> &'static str {
        match self {
            Self::SourceDrafts => "save_draft",
            Self::TopOfMind => "top-of-mind:status",
            Self::DeltaDb => "delta_store",
        }
    }

    /// Those that a running pi has loaded, judging by the names of its tools and commands.
    pub(super) fn loaded(taken: &[String]) -> Vec<Self> {
        let is_loaded = |old: &Self| taken.iter().any(|name| name == old.registered_name());
        Self::ALL.into_iter().filter(is_loaded).collect()
    }

    /// The one that a package, a path or a file's name stands for.
    fn named_in(source: &str) -> Option<Self> {
        if source.ends_with(".json") {
            return None;
        }
        Self::ALL
            .into_iter()
            .find(|old| source.contains(old.name().trim_start_matches("pi-")))
    }
}

impl Entry {
    fn source(&self) -> &str {
        match self {
            Self::Plain(source) | Self::WithOptions { source } => source,
        }
    }
}

/// The old extensions in the user's own settings, and in those of the project in `folder`.
pub fn installed(folder: &Path) -> Vec<Installed> {
    let mut found = installed_under(&origin::pi_agent_folder(), "pi remove");
    found.extend(installed_under(&folder.join(".pi"), "pi remove -l"));
    found
}

fn installed_under(root: &Path, remove_command: &str) -> Vec<Installed> {
    let mut found = Vec::new();
    let mut check = |source: &str, removal: String| {
        if let Some(extension) = OldExtension::named_in(source) {
            found.push(Installed {
                name: extension.name(),
                inactive: extension.counterpart(),
                removal,
            });
        }
    };
    let settings_file = root.join("settings.json");
    let settings = read_settings(&settings_file).unwrap_or_default();
    for package in settings.packages.iter().map(Entry::source) {
        check(package, format!("{remove_command} {}", quote(package)));
    }
    for path in settings.extensions.iter().map(Entry::source) {
        check(
            path,
            format!("take {path} out of {}", origin::tilde(&settings_file)),
        );
    }
    if let Ok(entries) = fs::read_dir(root.join("extensions")) {
        for entry in entries.flatten() {
            let removal = format!("rm -r {}", quote(&entry.path().to_string_lossy()));
            check(&entry.file_name().to_string_lossy(), removal);
        }
    }
    found
}

fn read_settings(file: &Path) -> Option<PiSettings> {
    let json = text::read_file(file, text::MIB).ok()?;
    text::parse_json(&json).ok()
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
