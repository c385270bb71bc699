//! Standing instructions for the agent, kept in pi-top-of-mind's own files.

mod edit;
pub mod placement;

use std::{
    fmt,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;

pub use self::edit::{Change, change};
use crate::{
    base::{origin, text},
    kind::{self, Fields},
    store::Store,
};

/// The most of the text, and of the file, that is sent.
const PART_LIMIT: usize = 64 * 1024;
const SETTINGS_FILE: &str = ".pi/extensions/top-of-mind.json";

/// Where a value comes from. The first that has one wins.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Environment,
    Project,
    Global,
    Default,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Field {
    Text,
    File,
    Enabled,
    Frequency,
}

/// How far a project's own settings are believed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    /// pi trusts the project, so a file inside it may be sent.
    Trusted,
    /// pi does not, so its settings are ignored.
    Untrusted,
    /// pi has not said: its settings apply, but a file needs the user's approval.
    Unknown,
}

/// The settings in force in one folder, and the text that they give.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TopOfMind {
    /// Every value that is set, the winning level first.
    values: Vec<(Field, Level, Value)>,
    /// The text and the file together, whether or not it is switched on.
    pub content: Option<String>,
    pub problems: Vec<String>,
    /// The file that the project names and the user has not approved.
    pub unapproved: Option<PathBuf>,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Text, Self::File, Self::Enabled, Self::Frequency];

    pub fn name(self) -> &'static str {
        ["text", "file", "enabled", "frequency"][self as usize]
    }

    fn variable(self) -> String {
        format!(
            "PI_TOP_OF_MIND_{}",
            if self == Self::Text {
                "prompt"
            } else {
                self.name()
            }
            .to_uppercase()
        )
    }

    /// Checks a value from a file, the environment or the user. Null and the empty string mean "not set".
    fn read(self, value: &Value) -> Result<Option<Value>> {
        let typed = kind::display(value);
        Ok(Some(match self {
            _ if typed.trim().is_empty() => return Ok(None),
            Self::Text | Self::File if value.is_string() => value.clone(),
            Self::Text | Self::File => bail!("{} must be text", self.name()),
            Self::Enabled => match typed.trim().to_lowercase().as_str() {
                "true" | "1" | "yes" => true.into(),
                "false" | "0" | "no" => false.into(),
                _ => bail!("enabled must be true or false, not `{typed}`"),
            },
            Self::Frequency => {
                let number = typed
                    .trim()
                    .parse::<u32>()
                    .ok()
                    .filter(|number| *number >= 1);
                number
                    .with_context(|| {
                        format!("frequency must be a whole number of at least 1, not `{typed}`")
                    })?
                    .into()
            }
        }))
    }
}

impl Trust {
    /// pi judges only its working folder, and trusts one that holds no settings. Above it, only a saved decision counts.
    pub fn in_pi(folder: &Path, is_trusted: bool) -> Self {
        let root = project_root(folder);
        let saved = || {
            let decisions = read_settings(&origin::pi_agent_folder().join("trust.json")).ok()?;
            root.canonicalize()
                .ok()?
                .ancestors()
                .find_map(|folder| decisions.get(folder.to_str()?)?.as_bool())
        };
        match if is_trusted && root != folder {
            saved()
        } else {
            Some(is_trusted)
        } {
            Some(true) => Self::Trusted,
            Some(false) => Self::Untrusted,
            None => Self::Unknown,
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The folder whose settings apply: the nearest up to the worktree's top that has some, else that top.
pub fn project_root(folder: &Path) -> &Path {
    let top = origin::worktree(folder).unwrap_or(folder);
    let mut inside = folder
        .ancestors()
        .take_while(|ancestor| ancestor.starts_with(top));
    inside
        .find(|ancestor| ancestor.join(SETTINGS_FILE).exists())
        .unwrap_or(top)
}

fn settings_file(level: Level, root: &Path) -> PathBuf {
    if level == Level::Global {
        origin::home().join(SETTINGS_FILE)
    } else {
        root.join(SETTINGS_FILE)
    }
}

/// A cloned project could link its settings to any file of the user's.
fn leads_out(level: Level, root: &Path) -> bool {
    let real = settings_file(level, root)
        .ancestors()
        .find_map(|path| path.canonicalize().ok())
        .unwrap_or_default();
    level != Level::Global
        && root != origin::home()
        && root
            .canonicalize()
            .is_ok_and(|root| !real.starts_with(root))
}

fn read_settings(file: &Path) -> Result<Fields> {
    let source = if file.is_file() {
        text::read_file(file, text::MIB)?
    } else {
        String::new()
    };
    if source.trim().is_empty() {
        return Ok(Fields::new());
    }
    text::parse_json(&source)
        .with_context(|| format!("{} is not a valid JSON object", origin::tilde(file)))
}

/// Links are resolved, so an approval does not pass to wherever a link is pointed later.
fn resolve(path: &str, root: &Path) -> PathBuf {
    let path = root.join(origin::expand_tilde(path));
    path.canonicalize().unwrap_or(path)
}

fn approval(root: &Path, file: &Path) -> String {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    format!(
        "top-of-mind.approved.{}",
        blake3::hash(format!("{root:?} {file:?}").as_bytes())
    )
}

impl TopOfMind {
    /// Reads the settings, and the file that they name, afresh. Without a store no file counts as approved.
    pub fn load(store: Option<&Store>, folder: &Path, trust: Trust) -> Self {
        let root = project_root(folder);
        let mut loaded = Self::default();
        let variables = Field::ALL.iter().filter_map(|field| {
            Some((
                field.name().to_owned(),
                origin::variable(&field.variable())?.into(),
            ))
        });
        loaded.add_level(Level::Environment, "the environment", &variables.collect());
        // In the home folder the project's file is the global one.
        let has_project = trust != Trust::Untrusted && root != origin::home();
        if trust == Trust::Untrusted
            && root != origin::home()
            && settings_file(Level::Project, root).exists()
        {
            loaded.problems.push(
                "pi does not trust this project, so its settings are ignored; see /trust".into(),
            );
        }
        for level in [Level::Project, Level::Global]
            .into_iter()
            .filter(|level| has_project || *level == Level::Global)
        {
            let file = settings_file(level, root);
            // Worktrees may share their settings through a link, but no other file is read as settings.
            if file
                .canonicalize()
                .is_ok_and(|real| real.file_name() != file.file_name())
                && leads_out(level, root)
            {
                loaded.problems.push(format!(
                    "{} leads out of the project, so it is ignored",
                    origin::tilde(file)
                ));
                continue;
            }
            match read_settings(&file) {
                Ok(settings) => loaded.add_level(level, &origin::tilde(file), &settings),
                Err(error) => loaded.problems.push(format!("{error:#}")),
            }
        }
        let own_text = loaded.value(Field::Text).0.as_str().map(str::to_owned);
        let own_text = own_text.map(|text| loaded.within_limit("the text", text.as_bytes()));
        let parts: Vec<String> = [own_text, loaded.file_text(store, root, trust)]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect();
        loaded.content = (!parts.is_empty()).then(|| parts.join("\n\n"));
        loaded
    }

    fn add_level(&mut self, level: Level, place: &str, settings: &Fields) {
        for field in Field::ALL {
            match field.read(settings.get(field.name()).unwrap_or(&Value::Null)) {
                Ok(value) => self.values.extend(value.map(|value| (field, level, value))),
                Err(error) => self.problems.push(format!("in {place}, {error}")),
            }
        }
    }

    fn file_text(&mut self, store: Option<&Store>, root: &Path, trust: Trust) -> Option<String> {
        let (name, level) = self.value(Field::File);
        let path = resolve(name.as_str()?, root);
        // A relative path names a file of whichever project is open, even when the user's own settings hold it.
        let is_projects =
            level == Level::Project || origin::expand_tilde(name.as_str()?).is_relative();
        let is_inside = root.canonicalize().is_ok_and(|root| path.starts_with(root));
        let is_approved = || {
            store.is_some_and(|store| {
                store
                    .setting(&approval(root, &path))
                    .is_ok_and(|found| found.is_some())
            })
        };
        let is_allowed = !is_projects
            || (is_inside && (trust == Trust::Trusted || level != Level::Project))
            || is_approved();
        if !is_allowed && path.exists() {
            let shown = origin::tilde(&path);
            self.problems.push(format!(
                "this project names {shown}, which is not sent until you approve it: drafts-tui top-of-mind approve"
            ));
            self.unapproved = Some(path);
            return None;
        }
        let read = || -> Result<Vec<u8>> {
            ensure!(path.is_file(), "it is missing or is not a file");
            let mut bytes = Vec::new();
            File::open(&path)?
                .take(PART_LIMIT as u64 + 1)
                .read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = read()
            .map_err(|error| {
                self.problems
                    .push(format!("cannot read {}: {error}", origin::tilde(&path)))
            })
            .ok()?;
        Some(self.within_limit(&origin::tilde(&path), &bytes))
    }

    fn within_limit(&mut self, name: &str, bytes: &[u8]) -> String {
        if bytes.len() > PART_LIMIT {
            self.problems.push(format!(
                "{name} is too large: only its first {} are sent",
                text::size(PART_LIMIT as u64)
            ));
        }
        let text = encoding_rs::UTF_8
            .decode(&bytes[..bytes.len().min(PART_LIMIT)])
            .0;
        text.replace("\r\n", "\n").trim_end().to_owned()
    }

    /// The values that a field has at each level, the winner first.
    pub fn levels(&self, field: Field) -> impl Iterator<Item = (Level, &Value)> {
        self.values
            .iter()
            .filter(move |(own, ..)| *own == field)
            .map(|(_, level, value)| (*level, value))
    }

    pub fn value(&self, field: Field) -> (Value, Level) {
        let default = match field {
            Field::Text | Field::File => Value::Null,
            Field::Enabled => false.into(),
            Field::Frequency => 1.into(),
        };
        self.levels(field)
            .next()
            .map_or((default, Level::Default), |(level, value)| {
                (value.clone(), level)
            })
    }

    pub fn is_enabled(&self) -> bool {
        self.value(Field::Enabled).0 == true
    }

    pub fn frequency(&self) -> usize {
        self.value(Field::Frequency)
            .0
            .as_u64()
            .map_or(1, |frequency| frequency as usize)
    }

    /// The exact text that reaches the model.
    pub fn injected(&self) -> Option<&str> {
        self.content.as_deref().filter(|_| self.is_enabled())
    }

    /// Such as `on · every call · ~42 tokens`.
    pub fn summary(&self) -> String {
        let every = if self.frequency() == 1 {
            "every call".to_owned()
        } else {
            format!("every {} calls", self.frequency())
        };
        match self.injected() {
            Some(injected) => format!(
                "on · {every} · ~{}",
                text::count(text::rough_tokens(injected), "token")
            ),
            None if self.is_enabled() => "on, but there is nothing to send".to_owned(),
            None => "off".to_owned(),
        }
    }

    /// A field's value, where it comes from and what it overrides.
    pub fn describe(&self, field: Field) -> String {
        let (value, level) = self.value(field);
        let show = |value: &Value| {
            if value.is_null() {
                "not set".to_owned()
            } else {
                text::clip(&kind::display(value), 60)
            }
        };
        let overridden: String = self
            .levels(field)
            .skip(1)
            .map(|(level, value)| format!("; overrides {level} {}", show(value)))
            .collect();
        format!("{} ({level}{overridden})", show(&value))
    }

    pub fn to_json(&self) -> Value {
        let by_field = |pick: fn((Value, Level)) -> Value| -> Fields {
            Field::ALL
                .iter()
                .map(|field| (field.name().to_owned(), pick(self.value(*field))))
                .collect()
        };
        let mut status = by_field(|(value, _)| value);
        status.insert("injected".into(), self.injected().into());
        status.insert(
            "tokens".into(),
            self.injected().map_or(0, text::rough_tokens).into(),
        );
        status.insert(
            "sources".into(),
            by_field(|(_, level)| level.to_string().into()).into(),
        );
        status.insert("problems".into(), self.problems.clone().into());
        status.into()
    }
}
