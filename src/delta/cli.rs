//! Finding Zed's `delta`, which shares its name with git-delta, and running it.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use super::{
    failure::{Failure, Remedy},
    reply::{self, Identity},
};
use crate::{
    base::{
        config::Config,
        origin,
        process::{self, Cancel, Output},
    },
    kind::from_value,
};

const CONTRACT: i64 = 8;
const USAGE_ERROR: i32 = 2;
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

#[derive(Debug)]
pub struct NotInstalled {
    /// The program that came closest, and why it would not do.
    pub closest: Option<(PathBuf, Unfit)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfit {
    CannotStart,
    Silent,
    TooOld,
    TooNew,
    AnotherProgram,
}

/// A command can answer in part and then fail.
pub(super) struct Answers {
    pub values: Vec<Value>,
    pub failure: Option<Failure>,
}

impl Delta {
    pub fn find(config: &Config) -> Result<Self> {
        Self::find_within(config, Duration::from_secs(30))
    }

    /// Gives each candidate `limit` to say what it is. None is sent any content.
    pub fn find_within(config: &Config, limit: Duration) -> Result<Self> {
        let timeout = Duration::from_secs(config.delta.timeout_seconds.unwrap_or(120).min(3600));
        let mut rejected = Vec::new();
        for program in candidates()? {
            match identify(&program, limit.min(timeout)) {
                Ok(()) => return Ok(Self { program, timeout }),
                Err(unfit) => rejected.push((program, unfit)),
            }
        }
        // A Delta that needs updating matters more than a git-delta before it.
        let closest = rejected
            .iter()
            .find(|(_, unfit)| *unfit != Unfit::AnotherProgram)
            .or(rejected.first())
            .cloned();
        bail!(NotInstalled { closest })
    }

    pub(super) fn run(&self, arguments: &[&str], input: Vec<u8>) -> Answers {
        let mut command = Command::new(&self.program);
        command.arg("--json").args(arguments);
        // With this set, Delta shows nothing for that thread.
        command.env_remove("DELTA_CURRENT_THREAD_ID");
        match process::run(&mut command, input, self.timeout, &Cancel::default()) {
            Ok(output) => Answers::from_output(output),
            Err(error) => Answers {
                values: Vec::new(),
                failure: Some(Failure::temporary(format!("{error:#}"))),
            },
        }
    }

    /// Runs a command that answers with one JSON value.
    pub(super) fn ask<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T, Failure> {
        let mut answers = self.run(arguments, Vec::new());
        if let Some(failure) = answers.failure {
            return Err(failure);
        }
        match answers.values.pop() {
            Some(value) => read_answer(value),
            None => Err(Failure::temporary("delta's answer was not JSON")),
        }
    }

    /// The account's state, such as `signed_in`. Being signed out fails the command and still answers.
    pub fn account_status(&self) -> Option<String> {
        let answer = self.run(&["auth", "status"], Vec::new()).values.pop()?;
        let account: reply::Account = read_answer(answer).ok()?;
        Some(account.status)
    }
}

impl Answers {
    fn from_output(output: Output) -> Self {
        let mut values = Vec::new();
        let printed = Deserializer::from_str(&output.stdout).into_iter::<Value>();
        for value in printed.map_while(Result::ok) {
            let Some(error) = value.get("error").filter(|error| error.is_object()) else {
                values.push(value);
                continue;
            };
            let failure = match read_answer::<reply::Error>(error.clone()) {
                Ok(error) => error.into(),
                Err(unreadable) => unreadable,
            };
            return Self {
                values,
                failure: Some(failure),
            };
        }
        let exit_code = output.status.ok().and_then(|status| status.code());
        let failure = match output.into_stdout() {
            Ok(_) => None,
            // The same command line would be refused again.
            Err(error) if values.is_empty() && exit_code == Some(USAGE_ERROR) => {
                let message = format!("delta refused the command: {error:#}");
                Some(Failure::permanent(message, Remedy::Update))
            }
            Err(error) => Some(Failure::temporary(format!("delta failed: {error:#}"))),
        };
        Self { values, failure }
    }
}

pub(super) fn read_answer<T: DeserializeOwned>(answer: Value) -> Result<T, Failure> {
    from_value(answer).map_err(|error| {
        Failure::permanent(
            format!("delta's answer could not be read: {error}"),
            Remedy::Update,
        )
    })
}

/// `DRAFTS_TUI_DELTA` alone if it is set, else the usual places and all of `PATH`.
fn candidates() -> Result<Vec<PathBuf>> {
    if let Some(path) = origin::variable("DRAFTS_TUI_DELTA") {
        return Ok(vec![std::path::absolute(origin::expand_tilde(&path))?]);
    }
    let mut paths = INSTALLED_AT.map(origin::expand_tilde).to_vec();
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        if folder.is_absolute() {
            paths.push(folder.join("delta"));
        }
    }
    paths.retain(|path| path.is_file());
    Ok(paths)
}

fn identify(program: &Path, limit: Duration) -> Result<(), Unfit> {
    let mut command = Command::new(program);
    command.args(["--json", "thread", "contract"]);
    let Ok(output) = process::run(&mut command, Vec::new(), limit, &Cancel::default()) else {
        return Err(Unfit::CannotStart);
    };
    match serde_json::from_str(&output.stdout) {
        Ok(Identity::Contract { max, .. }) if max < CONTRACT => Err(Unfit::TooOld),
        Ok(Identity::Contract { min, .. }) if min > CONTRACT => Err(Unfit::TooNew),
        Ok(Identity::Contract { .. }) => Ok(()),
        Err(_) if output.status.is_err() => Err(Unfit::Silent),
        // A Delta from before the contract gives no other sign of itself.
        Err(_) if output.stderr.contains("unrecognized subcommand") => Err(Unfit::TooOld),
        Err(_) => Err(Unfit::AnotherProgram),
    }
}
