//! Opening a screen for the person, with the command in their settings, when something waits for them and none is open.

use std::{
    fs::{File, TryLockError},
    io::{Read, Seek},
    os::unix::process::CommandExt,
    process::{ExitStatus, Stdio},
    thread,
    time::Duration,
};

use anyhow::Result;

use crate::{
    base::{
        caller,
        process::{self, Cancel},
        text,
    },
    redact,
    review::Workspace,
};

const OPENING_LOCK: &str = "opening-screen.lock";

/// A new terminal window may be slow to come up.
const TIME_TO_OPEN: Duration = Duration::from_secs(10);

/// Why no screen is open.
#[derive(Clone, Debug, PartialEq)]
pub enum NoScreen {
    NoCommand,
    CommandFailed {
        status: ExitStatus,
        /// What it wrote to stderr.
        complaint: String,
    },
    CannotStart(String),
    /// The command did not fail, and no screen came up on this store in time.
    NoneAppeared,
}

/// Returns once a screen is open, which it then stays for as long as the person likes.
pub fn summon(workspace: &Workspace, cancel: &Cancel) -> Result<(), NoScreen> {
    if has_screen(workspace) {
        return Ok(());
    }
    // A job runs while nobody watches.
    let command = workspace.config.screen.open_command.as_ref();
    let Some(line) = command.filter(|_| !caller::is_in_job()) else {
        return Err(NoScreen::NoCommand);
    };
    match open(workspace, line, cancel) {
        Ok(opened) => opened,
        Err(error) => Err(NoScreen::CannotStart(format!("{error:#}"))),
    }
}

/// Whether some process has run the command, and is waiting for its screen to come up.
pub fn is_being_opened(workspace: &Workspace) -> bool {
    match File::open(workspace.store.folder().join(OPENING_LOCK)) {
        Ok(file) => matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
        Err(_) => false,
    }
}

fn has_screen(workspace: &Workspace) -> bool {
    let attendance = workspace.store.attendance();
    attendance.is_ok_and(|attendance| attendance.has_screen)
}

fn open(workspace: &Workspace, line: &str, cancel: &Cancel) -> Result<Result<(), NoScreen>> {
    // Agents that start to wait at the same moment share one screen.
    let turn = workspace.store.lock_file(OPENING_LOCK)?;
    let waited = cancel.wait_for(TIME_TO_OPEN, || turn.try_lock().is_ok());
    if has_screen(workspace) {
        return Ok(Ok(()));
    }
    if waited.is_err() {
        return Ok(Err(NoScreen::NoneAppeared));
    }

    // A pipe would break when this process ends, and the command may outlive it.
    let mut stderr = tempfile::tempfile()?;
    let mut command = process::shell(line);
    command
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(stderr.try_clone()?);
    // The person wrote this command, and it is they who will press the keys.
    for variable in caller::agent_variables() {
        command.env_remove(variable);
    }
    if let Some(folder) = workspace.here.existing_folder() {
        command.current_dir(folder);
    }
    let mut child = command.spawn()?;

    let mut failure = None;
    let mut has_opened = false;
    let _ = cancel.wait_for(TIME_TO_OPEN, || {
        has_opened = has_screen(workspace);
        let status = child.try_wait().unwrap_or(None);
        failure = status.filter(|status| !status.success());
        has_opened || failure.is_some()
    });
    thread::spawn(move || child.wait());
    if has_opened {
        return Ok(Ok(()));
    }
    let Some(status) = failure else {
        return Ok(Err(NoScreen::NoneAppeared));
    };
    let mut said = Vec::new();
    stderr.rewind()?;
    stderr.take(text::MIB as u64).read_to_end(&mut said)?;
    let complaint = text::clip(&redact::text(&String::from_utf8_lossy(&said)), 200);
    Ok(Err(NoScreen::CommandFailed { status, complaint }))
}
