//! Finding the person's own store under Codex, which starts a server without the variables that name it.
//!
//! `codex install` has Codex pass them on. This is for a server that was registered by hand, and reads no other variable.

use std::{env, os::unix::process::CommandExt, process::Command};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::{config::LOCATION_VARIABLES, origin::variable};

/// If Codex left out a variable that locates the store, this process starts afresh with them, so that its own children have them too.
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
    // A location that the server was given on purpose stands.
    if LOCATION_VARIABLES
        .iter()
        .any(|name| variable(name).is_some())
    {
        return Vec::new();
    }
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
    let entries = refresh(ProcessRefreshKind::nothing().with_environ(UpdateKind::Always));
    let entries = entries.unwrap_or_default();
    let value_of = |name: &str| {
        let start = format!("{name}=");
        let value = entries
            .iter()
            .find_map(|entry| entry.to_str()?.strip_prefix(&start))?;
        (!value.is_empty()).then(|| value.to_owned())
    };
    // So does another home.
    if value_of("HOME") != variable("HOME") {
        return Vec::new();
    }
    let mut left_out = Vec::new();
    for name in LOCATION_VARIABLES {
        if let Some(value) = value_of(name) {
            left_out.push((name, value));
        }
    }
    left_out
}
