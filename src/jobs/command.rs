//! The command that does a job, and the private file that gives it keys.

use std::{fs, path::PathBuf, process::Command};

use crate::{
    base::{config::Config, process},
    model::agents,
};

/// `jobs.command` is not set, and the model's command cannot stand in for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextOnlyCommand;

/// A job needs tools, so the model's command is borrowed as it is written, without the flags that make it safe.
pub fn command_line(config: &Config) -> Result<&str, TextOnlyCommand> {
    match (&config.jobs.command, &config.model.command) {
        (Some(own), _) => Ok(own),
        (None, Some(model)) if agents::is_text_only(model) => Err(TextOnlyCommand),
        (None, Some(model)) => Ok(model),
        (None, None) => Ok("pi -p"),
    }
}

/// The shell reads this before each run, so that no key need be in the crontab.
pub(super) fn env_file(config: &Config) -> PathBuf {
    config.file.with_file_name("jobs.env")
}

pub(super) fn env_file_mentions(config: &Config, variable: &str) -> bool {
    let source = fs::read_to_string(env_file(config)).unwrap_or_default();
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split([' ', '\t', '=']))
        .any(|word| word == variable)
}

pub(super) fn shell(config: &Config, line: &str) -> Command {
    let file = env_file(config);
    if !file.is_file() {
        return process::shell(line);
    }
    // Without `command`, a syntax error in the file would end the shell before it could say that nothing started.
    let script = format!("set -a; command . \"$1\" || exit 126; set +a; shift\n{line}");
    let mut command = process::shell(&script);
    command.arg("sh").arg(file);
    command
}
