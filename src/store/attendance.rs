//! Which processes are there right now: those that wait for a verdict, the screens that can give one, and the agent
//! sessions that end with their process.
//!
//! Each holds the lock on a small file that says what it is. The system lets go of a lock however a process ends, and
//! none of this waits for the database.

use std::{
    collections::BTreeSet,
    fs::{self, DirBuilder, File, TryLockError},
    io::{ErrorKind, Read, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    process,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::base::{id::Id, time};

const FOLDER: &str = "attendance";

/// A file gets this extension once it is written and locked.
const READY: &str = "lock";

/// How the name of a session starts if it ends with its process.
const PASSING_SESSION: &str = "mcp-";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    WaitsFor(Vec<Id>),
    Screen,
    Session(String),
}

/// This process is listed in the [`Attendance`] until this is dropped.
#[derive(Debug)]
pub struct Attending {
    path: PathBuf,
    _lock: File,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attendance {
    /// The drafts for whose verdict an agent or a program is blocked.
    pub waited_for: BTreeSet<Id>,
    /// A screen is open on the whole queue.
    pub has_screen: bool,
    sessions: BTreeSet<String>,
}

impl Drop for Attending {
    fn drop(&mut self) {
        // The next reader removes one that stays.
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    pub fn attend_as_waiting(&self, drafts: &[Id]) -> Result<Attending> {
        self.attend(&Role::WaitsFor(drafts.to_vec()))
    }

    pub fn attend_as_screen(&self) -> Result<Attending> {
        self.attend(&Role::Screen)
    }

    /// A name for an agent session that has none of its own, and so cannot be resumed.
    pub fn name_passing_session() -> String {
        let started = time::now().as_second();
        format!("{PASSING_SESSION}{started}-{}", process::id())
    }

    pub fn attend_as_session(&self, session: &str) -> Result<Attending> {
        self.attend(&Role::Session(session.to_owned()))
    }

    /// Whether the session could not be resumed, and its process is gone.
    pub fn has_ended_for_good(&self, session: &str) -> Result<bool> {
        Ok(session.starts_with(PASSING_SESSION) && !self.attendance()?.sessions.contains(session))
    }

    fn attend(&self, role: &Role) -> Result<Attending> {
        write_locked(&self.folder.join(FOLDER), role).with_context(|| self.cannot_write())
    }

    pub fn attendance(&self) -> Result<Attendance> {
        let mut attendance = Attendance::default();
        let entries = match self.folder.join(FOLDER).read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(attendance),
            entries => entries?,
        };
        for entry in entries {
            match read_if_locked(&entry?.path())? {
                Some(Role::WaitsFor(drafts)) => attendance.waited_for.extend(drafts),
                Some(Role::Screen) => attendance.has_screen = true,
                Some(Role::Session(session)) => {
                    attendance.sessions.insert(session);
                }
                None => {}
            }
        }
        Ok(attendance)
    }

    pub fn is_waited_for(&self, draft: Id) -> Result<bool> {
        Ok(self.attendance()?.waited_for.contains(&draft))
    }
}

fn write_locked(folder: &Path, role: &Role) -> Result<Attending> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let mut new = tempfile::Builder::new()
        .prefix("")
        .rand_bytes(12)
        .tempfile_in(folder)?;
    new.as_file().lock()?;
    new.write_all(&serde_json::to_vec(role)?)?;
    let path = new.path().with_extension(READY);
    let lock = new.persist(&path)?;
    Ok(Attending { path, _lock: lock })
}

fn read_if_locked(path: &Path) -> Result<Option<Role>> {
    if path.extension().is_none_or(|extension| extension != READY) {
        return Ok(None);
    }
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    match file.try_lock_shared() {
        Ok(()) => {
            // Its process was killed.
            let _ = fs::remove_file(path);
            Ok(None)
        }
        Err(TryLockError::WouldBlock) => {
            let mut json = Vec::new();
            file.read_to_end(&mut json)?;
            Ok(serde_json::from_slice(&json).ok())
        }
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
