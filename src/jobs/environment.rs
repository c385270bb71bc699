//! What a job needs of the person's environment. cron starts with almost none of it.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::command;
use crate::base::{api_keys, command_line, config::Config, origin, origin::variable};

pub type Variables = BTreeMap<String, String>;

pub const CRON_PATH: &str = "/usr/bin:/bin";

/// Debian's cron refuses a line of 1,000 bytes.
const PATH_BYTES: usize = 400;

/// Where we and the agents keep their settings, and how they reach a provider.
const SETTINGS: &[&str] = &[
    "DRAFTS_TUI_HOME",
    "DRAFTS_TUI_MODEL_COMMAND",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "PI_PACKAGE_DIR",
    "ANTHROPIC_BASE_URL",
    "AWS_PROFILE",
    "AWS_REGION",
    "AZURE_OPENAI_BASE_URL",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "OLLAMA_HOST",
    "OPENAI_BASE_URL",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
];

const SET_BY_CRON: &[&str] = &["HOME", "LOGNAME", "PATH", "PWD", "SHELL"];

/// The variables that are set here, and that the job's command may need.
#[derive(Debug)]
pub struct Needs {
    /// These can be written in the crontab.
    pub settings: Variables,
    /// The names of those that must not be.
    pub secrets: Vec<String>,
}

impl Needs {
    pub fn of(config: &Config) -> Self {
        let line = command::command_line(config).unwrap_or_default();
        let mut secrets = command_line::variables(line);
        secrets.extend(
            api_keys::in_environment()
                .into_iter()
                .map(|key| key.variable),
        );
        secrets.extend(config.model.key_env.clone());
        let mut settings = Variables::new();
        for name in SETTINGS {
            let Some(mut value) = variable(name) else {
                continue;
            };
            if *name == "DRAFTS_TUI_HOME" {
                // It may have been given as a relative path.
                value = config.data.display().to_string();
            } else if may_hold_a_secret(name, &value) {
                secrets.push((*name).to_owned());
                continue;
            }
            settings.insert((*name).to_owned(), value);
        }
        secrets.retain(|name| {
            variable(name).is_some()
                && !settings.contains_key(name)
                && !SET_BY_CRON.contains(&name.as_str())
                && !line.contains(&format!("{name}="))
        });
        secrets.sort();
        secrets.dedup();
        Self { settings, secrets }
    }
}

fn may_hold_a_secret(name: &str, value: &str) -> bool {
    let is_address = name.ends_with("_URL")
        || name.ends_with("_HOST")
        || name.eq_ignore_ascii_case("https_proxy");
    let has_private_address = value
        .split_whitespace()
        .any(|word| (is_address || word.contains("://")) && !is_plain_address(word));
    has_private_address || value.contains('\n') || api_keys::redact_with(value, &[]) != value
}

/// A host with at most a usual path. A password or a token can stand anywhere else, and look like anything.
fn is_plain_address(address: &str) -> bool {
    const USUAL_SEGMENTS: &[&str] = &["", "anthropic", "api", "openai", "v1"];
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let mut segments = rest.split('/').skip(1);
    !rest.contains(['@', '?', '#']) && segments.all(|segment| USUAL_SEGMENTS.contains(&segment))
}

/// The programs that the command runs, as they are found here, with the interpreters of those that are scripts.
pub fn programs(config: &Config) -> Vec<PathBuf> {
    let line = command::command_line(config).unwrap_or_default();
    let mut programs = Vec::new();
    for invocation in command_line::invocations(line) {
        let name = &invocation.program.text;
        if let Ok(program) = which::which(origin::expand_tilde(name)) {
            programs.extend(interpreter(&program));
            if !name.contains('/') {
                programs.push(program);
            }
        }
    }
    programs
}

/// The program that a line such as `#!/usr/bin/env node` looks up.
fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut start = [0; 128];
    let length = File::open(script).ok()?.read(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start[..length]);
    let words = start.lines().next()?.strip_prefix("#!/usr/bin/env ")?;
    let name = words
        .split_whitespace()
        .find(|word| !word.starts_with('-'))?;
    which::which(name).ok()
}

/// Our `PATH`, in its order: the folders that the command needs, and the others for its tools as far as they fit.
pub fn search_path(config: &Config) -> String {
    let programs = programs(config);
    let here = format!("{}:{CRON_PATH}", variable("PATH").unwrap_or_default());
    let mut folders: Vec<&str> = Vec::new();
    let mut length = 0;
    for folder in here.split(':') {
        let path = Path::new(folder);
        let is_needed = CRON_PATH.split(':').any(|basic| basic == folder)
            || programs
                .iter()
                .any(|program| program.parent() == Some(path));
        let fits = length + folder.len() < PATH_BYTES;
        if (is_needed || fits) && path.is_absolute() && path.is_dir() && !folders.contains(&folder)
        {
            folders.push(folder);
            length += folder.len() + 1;
        }
    }
    folders.join(":")
}

/// Our `PATH`, and after it the other folders of an earlier one.
pub fn extended_path(ours: &str, earlier: &str) -> String {
    let mut path = ours.to_owned();
    for folder in earlier.split(':') {
        if !folder.is_empty() && !path.split(':').any(|known| known == folder) {
            path.push_str(&format!(":{folder}"));
        }
    }
    path
}
