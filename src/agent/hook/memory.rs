//! What the hooks remember of a session from one event to the next. It holds no text of the person's or the agent's.

use std::{
    fs::{OpenOptions, TryLockError},
    io::Read,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    adapter::ModelCall,
    files::{self, Folder},
};
use crate::{review::Receipt, top_of_mind::Repetition};

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Memory {
    pub repetition: Repetition,
    /// The model call that was counted last, where the agent sends several events for one.
    last_call: Option<String>,
    /// News that was given while the store was locked, and may not be on record yet.
    pub delivered: Receipt,
    /// A digest of the warnings that the person was last shown.
    pub warned: Option<String>,
    /// Digests of an approved plan, with and without its notes. They are kept only until the model has answered the request
    /// to repeat it.
    pub plans_to_repeat: Vec<String>,
}

impl Memory {
    pub fn count(&mut self, call: ModelCall) {
        let name = match call {
            ModelCall::New => None,
            ModelCall::Named(name) => Some(name),
        };
        if name.is_none() || name != self.last_call {
            self.repetition.count_call();
        }
        self.last_call = name;
    }

    pub fn forget_reminders(&mut self) {
        self.repetition = Repetition::default();
    }
}

/// Gives None, and does nothing, while another process has the session's memory.
pub fn update<T>(
    data: &Path,
    session: &str,
    work: impl FnOnce(&mut Memory) -> T,
) -> Result<Option<T>> {
    let path = Folder::Sessions.create(data)?;
    let mut file = OpenOptions::new()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(path.join(files::name_for(session)))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    let mut saved = Vec::new();
    file.read_to_end(&mut saved)?;
    // To start afresh after damage costs one more reminder.
    let mut memory: Memory = serde_json::from_slice(&saved).unwrap_or_default();
    let result = work(&mut memory);
    let updated = serde_json::to_vec(&memory)?;
    if updated != saved {
        file.write_all_at(&updated, 0)?;
        file.set_len(updated.len() as u64)?;
    }
    Ok(Some(result))
}
