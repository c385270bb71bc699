//! Where data lives, and the user's `config.toml`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::{origin::variable, text};

/// All that says where the store and the settings are.
pub const LOCATION_VARIABLES: [&str; 3] = ["DRAFTS_TUI_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: ModelConfig,
    pub jobs: JobsConfig,
    pub capture: CaptureConfig,
    pub delta: DeltaConfig,
    pub meaning: MeaningConfig,
    pub screen: ScreenConfig,
    pub mcp: McpConfig,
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
    /// How many tokens the model holds, the prompt and the reply together.
    pub context_tokens: Option<usize>,
    /// Run a command or pi in the project, and not in an empty folder.
    pub in_project: bool,
    /// False runs the command exactly as it is written.
    pub safe_flags: Option<bool>,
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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScreenConfig {
    /// Opens a screen when an agent waits and none is open.
    pub open_command: Option<String>,
    /// False keeps the screen from notifying the terminal.
    pub notify: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpConfig {
    /// How long a tool may wait for a verdict. The default depends on the client.
    pub wait_seconds: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MeaningConfig {
    /// A model on Hugging Face, or a folder.
    pub model: Option<String>,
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
        let (folder, data) = if let Some(home) = variable("DRAFTS_TUI_HOME") {
            let home = std::path::absolute(&home)?;
            (home.clone(), home)
        } else {
            let folders = directories::ProjectDirs::from("", "", "drafts-tui")
                .context("cannot find your home folder; set DRAFTS_TUI_HOME")?;
            let data = folders.data_dir().to_owned();
            (folders.config_dir().to_owned(), data)
        };
        let file = folder.join("config.toml");
        let mut config = Self::read(&file)?;
        config.file = file;
        config.data = data;
        if let Some(command) = variable("DRAFTS_TUI_MODEL_COMMAND") {
            config.model.command = Some(command);
        }
        Ok(config)
    }

    fn read(file: &Path) -> Result<Self> {
        if !file.exists() {
            return Ok(Self::default());
        }
        let source = text::read_file(file, text::MIB)?;
        toml::from_str(&source).map_err(|error| {
            let cause = cause_without_values(&error, &source);
            anyhow!("{} is not valid: {cause}", file.display())
        })
    }
}

/// toml's own error shows the whole line and quotes the value, and either may be a key.
fn cause_without_values(error: &toml::de::Error, source: &str) -> String {
    let quoted_value = text::pattern(r#"(string|variant) (?:"(?:\\.|[^"\\])*"|`[^`]*`)"#);
    let cause = quoted_value.replace_all(error.message(), "$1");
    let Some(place) = error.span() else {
        return cause.into_owned();
    };
    let line = text::head(source, place.start).matches('\n').count() + 1;
    format!("line {line}: {cause}")
}

impl ModelConfig {
    /// The default is Ollama's.
    pub fn context_tokens(&self) -> usize {
        self.context_tokens.unwrap_or(4096)
    }

    pub fn timeout(&self) -> Duration {
        time_limit(self.timeout_seconds.unwrap_or(180))
    }
}

impl JobsConfig {
    pub fn timeout(&self) -> Duration {
        time_limit(self.timeout_seconds.unwrap_or(15 * 60))
    }
}

impl McpConfig {
    pub fn wait_limit(&self) -> Option<Duration> {
        self.wait_seconds.map(time_limit)
    }
}

/// At most a week, so that adding it to a clock's time cannot overflow.
fn time_limit(seconds: u64) -> Duration {
    Duration::from_secs(seconds.min(7 * 24 * 3600))
}

/// `PI_DELTA_RECORD=0` keeps a process from recording to Delta, whatever the settings say.
pub fn recording_is_forbidden() -> bool {
    let value = variable("PI_DELTA_RECORD").unwrap_or_default();
    ["0", "false", "off", "no"].contains(&value.trim().to_lowercase().as_str())
}

impl Keys {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
