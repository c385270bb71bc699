//! Where data lives, and the user's `config.toml`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{origin::variable, text};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: ModelConfig,
    pub jobs: JobsConfig,
    pub capture: CaptureConfig,
    pub delta: DeltaConfig,
    /// Action name to the keys that replace its own.
    pub keys: BTreeMap<String, Keys>,
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    pub data: PathBuf,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    pub command: Option<String>,
    pub url: Option<String>,
    pub name: Option<String>,
    pub key_env: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub pi_extensions: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JobsConfig {
    pub command: Option<String>,
    pub timeout_seconds: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaptureConfig {
    /// Tool name to how its results are read. These add to the built-in ones.
    pub tools: BTreeMap<String, CaptureAs>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeltaConfig {
    pub timeout_seconds: Option<u64>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum CaptureAs {
    Search,
    Pages,
    Output,
    Input,
    Off,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a key or a list of keys")]
pub enum Keys {
    One(String),
    Many(Vec<String>),
}

impl Config {
    /// Reads the user's settings. A missing file gives the defaults.
    pub fn load() -> Result<Self> {
        let (folder, data) = match variable("DRAFTS_TUI_HOME") {
            Some(home) => (std::path::absolute(&home)?, std::path::absolute(&home)?),
            None => directories::ProjectDirs::from("", "", "drafts-tui")
                .map(|folders| {
                    (
                        folders.config_dir().to_owned(),
                        folders.data_dir().to_owned(),
                    )
                })
                .context("cannot find your home folder; set DRAFTS_TUI_HOME")?,
        };
        let mut config = Self::read(&folder.join("config.toml"))?;
        config.data = data;
        config.model.command = variable("DRAFTS_TUI_MODEL_COMMAND").or(config.model.command);
        Ok(config)
    }

    fn read(file: &Path) -> Result<Self> {
        let source = if file.exists() {
            text::read_file(file, text::MIB)?
        } else {
            String::new()
        };
        let config =
            toml::from_str(&source).with_context(|| format!("{} is not valid", file.display()))?;
        Ok(Self {
            file: file.to_owned(),
            ..config
        })
    }

    /// The command line that an accepted job runs with.
    pub fn job_command(&self) -> &str {
        self.jobs
            .command
            .as_deref()
            .or(self.model.command.as_deref())
            .unwrap_or("pi -p")
    }
}

impl Keys {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
