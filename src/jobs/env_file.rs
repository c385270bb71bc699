//! `jobs.env`, the private file that gives a job its keys, so that none need be in the crontab.
//!
//! What the shell says of a fault in it is never shown, since that may quote a key.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use super::environment::Variables;
use crate::base::{
    api_keys,
    config::Config,
    origin,
    process::{self, Cancel},
};

const SET_BY_THE_SHELL: &[&str] = &["_", "OLDPWD", "PWD", "SHLVL"];

/// What the file does to our environment.
#[derive(Default)]
pub struct Changes {
    set: Variables,
    unset: Vec<String>,
}

pub fn path(config: &Config) -> PathBuf {
    config.file.with_file_name("jobs.env")
}

pub fn mentions(config: &Config, variable: &str) -> bool {
    let source = fs::read_to_string(path(config)).unwrap_or_default();
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split([' ', '\t', '=']))
        .any(|word| word == variable)
}

/// Whether the shell cannot parse it. Nothing in it is run.
pub fn is_malformed(config: &Config) -> bool {
    let file = path(config);
    if !file.is_file() {
        return false;
    }
    let mut command = Command::new("/bin/sh");
    command.arg("-n").arg(file);
    let limit = Duration::from_secs(2);
    process::run(&mut command, Vec::new(), limit, &Cancel::default())
        .is_ok_and(|output| output.status.is_ok_and(|status| !status.success()))
}

/// Has a shell read the file in `folder`. Gives nothing if that fails.
pub fn load(config: &Config, folder: &Path) -> Option<Changes> {
    let file = path(config);
    if !file.is_file() {
        return Some(Changes::default());
    }
    let mut command = process::shell(r#"set -a; . "$1" >&2 && exec /usr/bin/env -0"#);
    command.arg("sh").arg(file).current_dir(folder);
    let limit = config.jobs.timeout();
    let output = process::run_contained(&mut command, Vec::new(), limit, &Cancel::default());
    let mut set = Variables::new();
    for entry in output.ok()?.into_stdout().ok()?.split_terminator('\0') {
        let (name, value) = entry.split_once('=')?;
        set.insert(name.to_owned(), value.to_owned());
    }
    let mut unset = Vec::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        match set.get(name.as_ref()) {
            None => unset.push(name.into_owned()),
            Some(after) if *after == value.to_string_lossy() => {
                set.remove(name.as_ref());
            }
            Some(_) => {}
        }
    }
    set.retain(|name, _| !SET_BY_THE_SHELL.contains(&name.as_str()));
    Some(Changes { set, unset })
}

impl Changes {
    pub fn apply(&self, command: &mut Command) {
        command.envs(&self.set);
        for name in &self.unset {
            command.env_remove(name);
        }
    }

    pub fn search_path(&self) -> Option<String> {
        let own = self.set.get("PATH").cloned();
        own.or_else(|| origin::variable("PATH"))
    }

    /// A key can have any name, so every value counts but a path.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        for (name, value) in &self.set {
            if api_keys::is_key(name) || !Path::new(value).exists() {
                secrets.push(value.clone());
            }
        }
        secrets
    }
}
