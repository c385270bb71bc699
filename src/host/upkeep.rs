//! Runs the upkeep that operations ask for in a detached copy of this program.
//! Neither an agent nor the screen waits for it, and it outlives both.

use std::{
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::OnceLock,
    thread,
};

use crate::{
    delta,
    search::meaning,
    store::{Store, Upkeep},
};

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Lets [`start`] work. A throwaway store, or a program that only links this library, leaves it off.
pub fn allow() {
    if let Ok(program) = std::env::current_exe() {
        PROGRAM.get_or_init(|| program);
    }
}

pub fn is_allowed() -> bool {
    PROGRAM.get().is_some()
}

/// Starts whatever the operations on this connection have asked for, and the embedding of whatever waits.
pub fn start(store: &Store) {
    let wanted = store.take_upkeep();
    let Some(program) = PROGRAM.get() else {
        return;
    };
    // Any save may leave work for it, and so may a kill, so it need not be asked for.
    if meaning::needs_a_worker(store) {
        detach(program, &["meaning", "embed"]);
    }
    for upkeep in wanted {
        match upkeep {
            Upkeep::TidyIndex => detach(program, &["reindex", "--tidy"]),
            Upkeep::SendAllRecords => detach(program, &["delta", "flush"]),
            Upkeep::SendDueRecords if delta::needs_a_sender(store) => {
                detach(program, &["delta", "flush", "--due"]);
            }
            Upkeep::SendDueRecords => {}
        }
    }
}

/// Starts saving what a hook has left in its spool.
pub fn start_saving_spool() {
    if let Some(program) = PROGRAM.get() {
        detach(program, &["hook", "save-spool"]);
    }
}

/// Failing to start is harmless, because the next chance comes soon.
fn detach(program: &Path, arguments: &[&str]) {
    let started = Command::new(program)
        .args(arguments)
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    if let Ok(mut child) = started {
        thread::spawn(move || child.wait());
    }
}
