//! Finding Zed's `delta`, which shares its name with git-delta, and running it.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Result, anyhow};
use serde_json::{Deserializer, Value};

use crate::base::{
    config::Config,
    origin::{self, variable},
    process::{self, Cancel},
    text,
};

const CONTRACT: i64 = 8;
const ANOTHER_PROGRAM: &str = "is another program, such as git-delta";
const INSTALLED_AT: [&str; 4] = [
    "~/.local/delta.app/bin/delta",
    "~/Applications/Delta.app/Contents/MacOS/delta",
    "/Applications/Delta.app/Contents/MacOS/delta",
    "~/.local/bin/delta",
];

/// A program that has proved to be a Delta that we can talk to.
#[derive(Clone, Debug)]
pub struct Delta {
    pub program: PathBuf,
    timeout: Duration,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    /// What to do about records that it kept from being sent.
    pub advice: Option<&'static str>,
    pub retryable: bool,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn passing(message: impl ToString) -> Self {
        Self {
            message: message.to_string(),
            advice: None,
            retryable: true,
            retry_after: None,
        }
    }

    pub fn lasting(message: impl ToString) -> Self {
        Self {
            retryable: false,
            ..Self::passing(message)
        }
    }

    fn reported(error: &Value) -> Self {
        let code = error["code"].as_str().unwrap_or("failed");
        let retryable = error["retryable"] == true;
        let advice = match code {
            "authentication_required" | "wrong_account" => {
                "sign in with `delta auth login`, then run `drafts-tui delta flush`"
            }
            "reload_required" => {
                "choose Fork & Restore or Discard Changes in Delta, then run `drafts-tui delta flush`"
            }
            "incompatible_app" => UPDATE,
            "organization_required" | "organization_not_member" => {
                "join an organization in Delta, then run `drafts-tui delta flush`"
            }
            _ if retryable => "it will be tried again",
            _ => NEW_THREAD,
        };
        let message = format!(
            "{} ({code})",
            text::clip(error["message"].as_str().unwrap_or("Delta failed"), 300)
        );
        let retry_after = error["retry_after_ms"].as_u64().map(Duration::from_millis);
        Self {
            message,
            advice: Some(advice),
            retryable,
            retry_after,
        }
    }
}

const UPDATE: &str = "update Delta and drafts-tui, then run `drafts-tui delta flush`";
pub const NEW_THREAD: &str =
    "`drafts-tui delta flush` tries again, and with --new-thread sends the rest to a new thread";

impl Delta {
    pub fn find(config: &Config) -> Result<Self> {
        Self::find_within(config, Duration::from_secs(30))
    }

    /// Tries `DRAFTS_TUI_DELTA` alone if it is set, else the usual places and all of `PATH`. The test sends no content.
    pub fn find_within(config: &Config, patience: Duration) -> Result<Self> {
        let timeout = Duration::from_secs(config.delta.timeout_seconds.unwrap_or(120).min(3600));
        let candidates: Vec<PathBuf> = match variable("DRAFTS_TUI_DELTA") {
            Some(path) => vec![std::path::absolute(origin::expand_tilde(&path))?],
            None => {
                let path = std::env::var_os("PATH").unwrap_or_default();
                let on_path = std::env::split_paths(&path)
                    .filter(|folder| folder.is_absolute())
                    .map(|folder| folder.join("delta"));
                INSTALLED_AT
                    .into_iter()
                    .map(origin::expand_tilde)
                    .chain(on_path)
                    .filter(|path| path.is_file())
                    .collect()
            }
        };
        let mut rejected = Vec::new();
        for program in candidates {
            match identify(&program, patience.min(timeout)) {
                Ok(()) => return Ok(Self { program, timeout }),
                Err(why) => rejected.push((program, why)),
            }
        }
        // A Delta that needs updating matters more than a git-delta before it.
        let telling = rejected
            .iter()
            .min_by_key(|(_, why)| *why == ANOTHER_PROGRAM);
        let reason = telling.map(|(program, why)| format!(" ({} {why})", origin::tilde(program)));
        Err(anyhow!(
            "Delta is not installed{}",
            reason.unwrap_or_default()
        ))
    }

    /// Runs a command, and gives every JSON value that it printed even if it then failed.
    pub(super) fn run(
        &self,
        arguments: &[&str],
        input: Vec<u8>,
    ) -> (Vec<Value>, Result<(), Failure>) {
        let mut command = Command::new(&self.program);
        // With this set, Delta shows nothing for that thread.
        command
            .arg("--json")
            .args(arguments)
            .env_remove("DELTA_CURRENT_THREAD_ID");
        let output = match process::run(&mut command, input, self.timeout, &Cancel::default()) {
            Ok(output) => output,
            Err(error) => return (Vec::new(), Err(Failure::passing(format!("{error:#}")))),
        };
        let values: Vec<Value> = Deserializer::from_str(&output.stdout)
            .into_iter()
            .map_while(Result::ok)
            .collect();
        let reported = values
            .iter()
            .find(|value| value["error"].is_object())
            .map(|value| Failure::reported(&value["error"]));
        // Exit 2 with no JSON is a usage error, which the same command line would meet again.
        let is_misuse =
            values.is_empty() && output.status.is_ok_and(|status| status.code() == Some(2));
        let crashed = || {
            output.into_stdout().err().map(|error| match is_misuse {
                true => Failure {
                    advice: Some(UPDATE),
                    ..Failure::lasting(format!("delta refused the command: {error:#}"))
                },
                false => Failure::passing(format!("delta failed: {error:#}")),
            })
        };
        (values, reported.or_else(crashed).map_or(Ok(()), Err))
    }

    /// Runs a command that answers with one JSON value.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Value, Failure> {
        let (mut values, outcome) = self.run(arguments, Vec::new());
        outcome?;
        values
            .pop()
            .ok_or_else(|| Failure::passing("delta's answer was not JSON"))
    }

    /// The account's state, such as `signed_in`. Being signed out fails the command and still answers.
    pub fn account_status(&self) -> Option<String> {
        Some(
            self.run(&["auth", "status"], Vec::new()).0.pop()?["status"]
                .as_str()?
                .to_owned(),
        )
    }
}

fn identify(program: &Path, patience: Duration) -> Result<(), &'static str> {
    let mut command = Command::new(program);
    let output = process::run(
        command.args(["--json", "thread", "contract"]),
        Vec::new(),
        patience,
        &Cancel::default(),
    );
    let output = output.map_err(|_| "cannot be started")?;
    let answer: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    match (answer["min"].as_i64(), answer["max"].as_i64()) {
        (Some(_), Some(max)) if max < CONTRACT => Err("is too old: update it to 0.22 or later"),
        (Some(min), Some(_)) if min > CONTRACT => Err("is too new for this drafts-tui"),
        (Some(_), Some(_)) if answer["operation"] == "contract" => Ok(()),
        _ if output.status.is_err() => Err("does not answer"),
        _ if output.stderr.contains("unrecognized subcommand") => {
            Err("is too old: update it to 0.22 or later")
        }
        _ => Err(ANOTHER_PROGRAM),
    }
}
