//! Borrowing the controlling terminal in the middle of a pipeline.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::fs::MetadataExt,
    },
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use rustix::{
    process::{getpgrp, getsid},
    stdio::{dup2_stderr, dup2_stdin, dup2_stdout},
    termios::{tcgetpgrp, ttyname},
};

pub struct ControllingTerminal(File);

/// While this lives, no other gate uses the terminal.
pub struct Turn {
    path: PathBuf,
    _lock: File,
}

/// While this lives, the standard streams are the terminal, for us and for any editor that we start.
pub struct Attached {
    stdin: OwnedFd,
    stdout: OwnedFd,
    stderr: OwnedFd,
}

impl ControllingTerminal {
    /// None if there is none, or if we are in its background, where using it would stop us.
    pub fn find() -> Option<Self> {
        let terminal = open(&device_name())?;
        (tcgetpgrp(&terminal).ok()? == getpgrp()).then_some(Self(terminal))
    }

    /// None while another of our processes has this terminal. The lock is a file in `folder`.
    pub fn try_to_take_turn(&self, folder: &Path) -> Result<Option<Turn>> {
        // All the processes that a terminal controls are in one session.
        let path = folder.join(format!("terminal-{}.lock", getsid(None)?.as_raw_nonzero()));
        let file = File::create(&path).context("cannot make a lock for the terminal")?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => {
                return Err(error).context("cannot lock the terminal");
            }
        }
        // The last holder may have removed the file just after we opened it.
        let is_still_there = file.metadata()?.nlink() > 0;
        Ok(is_still_there.then(|| Turn { path, _lock: file }))
    }

    pub fn attach(&self) -> Result<Attached> {
        let attached = Attached {
            stdin: io::stdin().as_fd().try_clone_to_owned()?,
            stdout: io::stdout().as_fd().try_clone_to_owned()?,
            stderr: io::stderr().as_fd().try_clone_to_owned()?,
        };
        dup2_stdin(&self.0)
            .and(dup2_stdout(&self.0))
            .and(dup2_stderr(&self.0))
            .context("cannot use the terminal")?;
        Ok(attached)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        // What the screen left in the buffer must not reach the pipe.
        let _ = io::Write::flush(&mut io::stdout());
        let _ = dup2_stdin(&self.stdin);
        let _ = dup2_stdout(&self.stdout);
        let _ = dup2_stderr(&self.stderr);
    }
}

/// macOS cannot poll `/dev/tty`, so the device's own name is used where a standard stream gives it away.
fn device_name() -> String {
    for stream in [
        io::stderr().as_fd(),
        io::stdout().as_fd(),
        io::stdin().as_fd(),
    ] {
        if tcgetpgrp(stream).is_ok()
            && let Ok(name) = ttyname(stream, Vec::new())
        {
            return name.to_string_lossy().into_owned();
        }
    }
    "/dev/tty".to_owned()
}

fn open(device: &str) -> Option<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    // After `su` the device belongs to another user, and only `/dev/tty` opens.
    options.open(device).or(options.open("/dev/tty")).ok()
}
