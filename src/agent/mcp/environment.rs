//! Finding the person's own store under Codex, which starts a server without the variables that name it, or the
//! ones that mark a job and our own model calls.
//!
//! `codex install` has Codex pass them on. This is for a server that was registered by hand, and reads no other variable.

use std::{env, ffi::OsString, os::unix::process::CommandExt, process::Command};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::{
    caller::{IDLE_VARIABLE, JOB_VARIABLE},
    config::LOCATION_VARIABLES,
    origin::variable,
};

/// If Codex left out any of those, this process starts afresh with them, so that its own children have them too.
pub fn restore_store_location() -> Result<()> {
    let left_out = left_out_by_codex();
    if left_out.is_empty() {
        return Ok(());
    }
    let error = Command::new(env::current_exe()?)
        .args(env::args_os().skip(1))
        .envs(left_out)
        .exec();
    Err(error).context("cannot start again with the location of your store")
}

fn left_out_by_codex() -> Vec<(&'static str, String)> {
    let entries = environment_of_codex();
    let value_of = |name: &str| {
        let start = format!("{name}=");
        let value = entries
            .iter()
            .find_map(|entry| entry.to_str()?.strip_prefix(&start))?;
        (!value.is_empty()).then(|| value.to_owned())
    };
    let mut wanted = vec![JOB_VARIABLE, IDLE_VARIABLE];
    wanted.retain(|name| variable(name).is_none());
    // A location that the server was given on purpose stands, and so does another home.
    let has_location = LOCATION_VARIABLES
        .iter()
        .any(|name| variable(name).is_some());
    if !has_location && value_of("HOME") == variable("HOME") {
        wanted.extend(LOCATION_VARIABLES);
    }
    let mut left_out = Vec::new();
    for name in wanted {
        if let Some(value) = value_of(name) {
            left_out.push((name, value));
        }
    }
    left_out
}

/// It is empty unless Codex started this process.
fn environment_of_codex() -> Vec<OsString> {
    let parent = Pid::from_u32(std::os::unix::process::parent_id());
    let mut system = System::new();
    let mut refresh = |details| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[parent]), false, details);
        let process = system.process(parent)?;
        let is_codex = process.name().to_string_lossy().starts_with("codex");
        is_codex.then(|| process.environ().to_vec())
    };
    if refresh(ProcessRefreshKind::nothing()).is_none() {
        return Vec::new();
    }
    refresh(ProcessRefreshKind::nothing().with_environ(UpdateKind::Always)).unwrap_or_default()
}
