//! A program as the model. It runs as an agent in an empty folder, so that it gets the prompt and nothing else.

use std::{env, fs::Permissions, os::unix::fs::PermissionsExt, process::Command};

use super::{Failure, agents};
use crate::base::{
    caller::AGENT_VARIABLE,
    command_line,
    config::ModelConfig,
    origin::{self, Origin},
    process::{self, Cancel},
};

/// Set for our own model calls, so that our pi extension stays idle inside them.
const IDLE_VARIABLE: &str = "DRAFTS_TUI_IDLE";

pub fn name(line: &str) -> String {
    match command_line::invocations(line).first() {
        Some(first) => first.name().to_owned(),
        None => "the command".to_owned(),
    }
}

pub fn check(line: &str, config: &ModelConfig) -> Result<(), Failure> {
    let path = origin::variable("PATH").unwrap_or_default();
    let folder = if config.in_project {
        env::current_dir().unwrap_or_default()
    } else {
        env::temp_dir()
    };
    match command_line::missing_program(line, &path, &folder) {
        Some(program) => Err(Failure::MissingProgram(program)),
        None => Ok(()),
    }
}

pub fn of_line(line: &str, config: &ModelConfig) -> Command {
    if config.safe_flags == Some(false) {
        return process::shell(line);
    }
    let mut command = process::shell(&agents::with_safe_flags(line));
    command.envs(agents::SAFE_VARIABLES.iter().copied());
    command
}

/// Gives what the command printed.
pub fn run(
    mut command: Command,
    input: String,
    config: &ModelConfig,
    origin: &Origin,
    cancel: &Cancel,
) -> Result<String, Failure> {
    let empty_folder = tempfile::Builder::new()
        .prefix("drafts-tui-model-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .map_err(|error| Failure::CannotStart(error.to_string()))?;
    let folder = match origin.existing_folder() {
        Some(project) if config.in_project => project,
        _ => empty_folder.path(),
    };
    command
        .current_dir(folder)
        .env("PWD", folder)
        .env_remove("OLDPWD")
        .env(AGENT_VARIABLE, "model")
        .env(IDLE_VARIABLE, "1")
        // The pi extensions that we replace would record this call, or add to it.
        .env("PI_DELTA_RECORD", "0")
        .env("PI_TOP_OF_MIND_ENABLED", "0");
    let output = process::run_contained(&mut command, input.into_bytes(), config.timeout(), cancel)
        .map_err(|error| Failure::CannotStart(format!("{error:#}")))?;
    match output.status {
        Ok(status) if status.success() => Ok(output.stdout),
        Ok(status) => Err(Failure::Exited {
            status,
            complaint: output.complaint(),
        }),
        Err(gave_up) => Err(Failure::GaveUp(gave_up)),
    }
}
