//! Running a job's command, and telling a run that failed from one that never began.

use std::{
    path::Path,
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;

use super::{Overview, RunFailure, command, env_file, run::session_name};
use crate::base::{
    api_keys,
    caller::{AGENT_VARIABLE, JOB_VARIABLE},
    command_line,
    config::Config,
    process::{self, Cancel, Output},
    text,
};

const INSTRUCTIONS: &str = include_str!("../../assets/prompts/job.md");

/// A command that took longer may have done some of its work, whatever it says.
const TIME_TO_START: Duration = Duration::from_secs(10);

/// Gives what the command printed.
pub fn execute(config: &Config, overview: &Overview) -> Result<String, RunFailure> {
    let folder = Path::new(&overview.item.origin.folder);
    if !folder.is_dir() {
        return Err(RunFailure::FolderGone(overview.item.origin.folder.clone()));
    }
    let line = command::command_line(config).map_err(|_| RunFailure::NoCommand)?;
    let Some(changes) = env_file::load(config, folder) else {
        return Err(RunFailure::BadEnvFile(env_file::path(config)));
    };
    if let Some(path) = changes.search_path()
        && let Some(program) = command_line::missing_program(line, &path, folder)
    {
        return Err(RunFailure::MissingProgram(program));
    }
    let mut command = process::shell(line);
    changes.apply(&mut command);
    // Whatever the command is, what it runs is an agent's work and can only propose.
    command
        .current_dir(folder)
        .env(AGENT_VARIABLE, "job")
        .env(JOB_VARIABLE, session_name(overview.item.id));
    let input = format!("{INSTRUCTIONS}\n{}\n", overview.job.prompt).into_bytes();
    let limit = config.jobs.timeout();
    let started = Instant::now();
    let mut output = process::run_contained(&mut command, input, limit, &Cancel::default())
        .map_err(|error| RunFailure::CannotStart(format!("{error:#}")))?;
    let took = started.elapsed();
    let status = output.status.map_err(RunFailure::GaveUp)?;
    let secrets = changes.secrets();
    output.stdout = api_keys::remove(&output.stdout, &secrets);
    output.stderr = api_keys::remove(&output.stderr, &secrets);
    if !status.success() {
        let complaint = output.complaint();
        if never_began(&output, took) {
            return Err(RunFailure::CannotStart(complaint));
        }
        return Err(RunFailure::Exited { status, complaint });
    }
    if output.stdout.trim().is_empty() {
        return Err(RunFailure::PrintedNothing);
    }
    Ok(output.stdout)
}

/// Whether a command that failed said nothing but that it cannot begin. In doubt it began, so that no work is done twice.
fn never_began(output: &Output, took: Duration) -> bool {
    // The words of Claude Code, pi and Codex, none of which has an exit code for this.
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?x) \A (?:
                (?:Not\ logged\ in | Invalid\ API\ key) (?:\ ·\ .*)?
                | (?:No\ API\ key\ found\ for | No\ models\ available) .* (?:\s+ (?:Use\ /login.* | /.*\.md))*
                | (?:Reading\ .*\ stdin\.\.\.\s+)? Not\ inside\ a\ trusted\ directory\ and\ .*
            ) \z",
        )
    });
    if took > TIME_TO_START {
        return false;
    }
    if output.status.is_ok_and(process::could_not_start) {
        return output.stdout.is_empty() && output.stderr.lines().count() == 1;
    }
    REFUSAL.is_match(format!("{}\n{}", output.stdout, output.stderr).trim())
}

#[cfg(test)]
mod tests {
    use std::{os::unix::process::ExitStatusExt, process::ExitStatus, time::Duration};

    use super::{Output, never_began};

    #[test]
    fn only_a_prompt_refusal_shows_that_no_work_was_done() {
        for (code, said) in [
            (127, "sh: 1: claude: not found\n"),
            (1, "Not logged in · Please run /login\n"),
        ] {
            let output = Output {
                status: Ok(ExitStatus::from_raw(code << 8)),
                stdout: String::new(),
                stderr: said.to_owned(),
            };
            assert!(never_began(&output, Duration::from_secs(1)));
            assert!(!never_began(&output, Duration::from_secs(60)));
        }
    }
}
