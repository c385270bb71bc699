//! A program as the model. It runs as an agent in an empty folder, so that it gets the prompt and nothing else.

use std::{env, fs::Permissions, os::unix::fs::PermissionsExt, path::Path, process::Command};

use super::{Failure, agents, tokens};
use crate::base::{
    caller::{AGENT_VARIABLE, IDLE_VARIABLE},
    command_line::{self, Invocation},
    config::ModelConfig,
    origin::{self, Origin},
    process::{self, Cancel},
};

pub fn name(line: &str) -> String {
    let invocations = command_line::invocations(line);
    let main = invocations
        .iter()
        .find(|found| agents::is_known(found))
        .or_else(|| invocations.iter().find(|found| !found.is_built_in()))
        .or(invocations.first());
    main.map_or("the command", Invocation::label).to_owned()
}

pub fn check(line: &str, config: &ModelConfig) -> Result<(), Failure> {
    of_line(line, config)?;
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

fn of_line(line: &str, config: &ModelConfig) -> Result<Command, Failure> {
    if config.safe_flags == Some(false) {
        return Ok(process::shell(line));
    }
    if let Some(agent) = agents::out_of_reach(line) {
        return Err(Failure::AgentOutOfReach(agent.to_owned()));
    }
    let mut command = process::shell(&agents::with_safe_flags(line));
    command.envs(agents::SAFE_VARIABLES.iter().copied());
    Ok(command)
}

/// Runs the person's line of shell, and gives what it printed.
pub fn run_line(
    line: &str,
    input: String,
    config: &ModelConfig,
    origin: &Origin,
    cancel: &Cancel,
) -> Result<String, Failure> {
    // `ollama run` drops the start of a long prompt, and does not say so.
    let invocations = command_line::invocations(line);
    let tokens = tokens::estimate(&input);
    let context = config.context_tokens();
    if tokens > context && invocations.iter().any(|found| found.name() == "ollama") {
        return Err(Failure::PromptWouldBeCut { tokens, context });
    }
    match run(of_line(line, config)?, input, config, origin, cancel) {
        Err(Failure::Exited { status, complaint })
            if !config.in_project && names_a_file_in(line, Path::new(&origin.folder)) =>
        {
            Err(Failure::ExitedOutsideProject { status, complaint })
        }
        outcome => outcome,
    }
}

fn names_a_file_in(line: &str, folder: &Path) -> bool {
    command_line::simple_commands(line)
        .iter()
        .flatten()
        .any(|word| Path::new(&word.text).is_relative() && folder.join(&word.text).is_file())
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
