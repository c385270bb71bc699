//! Writes that a hook has put off, each in a private file with only redacted text.
//!
//! A detached process saves them in order, and waits for the store for as long as that takes. If it dies, the next event
//! starts another. A file goes only after its commit, and saving one twice does no harm.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files::Folder;
use crate::{
    base::{
        caller::{Agent, Caller},
        config::Config,
        time,
    },
    host::upkeep,
    redact,
    review::{Receipt, Workspace},
    store,
    transfer::capture::Deferred,
};

const WAITING: &str = "json";
/// An entry that can never be saved is set aside, so that it holds up no other.
const UNREADABLE: &str = "unreadable";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Capture(Box<Deferred>),
    Told { session: String, receipt: Receipt },
}

/// What the spool holds.
pub struct Backlog {
    pub folder: PathBuf,
    pub waiting: usize,
    pub unreadable: usize,
}

impl Entry {
    pub(super) fn told(session: &str, receipt: Receipt) -> Self {
        Self::Told {
            session: redact::text(session).into_owned(),
            receipt,
        }
    }
}

pub(super) fn add(data: &Path, entry: &Entry) -> Result<()> {
    static ADDED: AtomicUsize = AtomicUsize::new(0);
    let moment = time::now().as_nanosecond();
    let number = ADDED.fetch_add(1, Ordering::Relaxed);
    let name = format!("{moment:020}-{}-{number:04}.{WAITING}", process::id());
    Folder::Spool.write(data, &name, entry)
}

pub fn backlog(data: &Path) -> Backlog {
    Backlog {
        folder: Folder::Spool.path(data),
        waiting: files(data, WAITING).len(),
        unreadable: files(data, UNREADABLE).len(),
    }
}

/// Oldest first.
fn files(data: &Path, extension: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(Folder::Spool.path(data)) else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths
}

/// The right to save the entries, if there are any and no other process has it.
fn claim(data: &Path) -> Option<File> {
    if files(data, WAITING).is_empty() {
        return None;
    }
    let folder = File::open(Folder::Spool.path(data)).ok()?;
    folder.try_lock().ok()?;
    Some(folder)
}

/// Starts a process that saves the entries, if one is needed.
pub fn start_saving(data: &Path) {
    let is_needed = claim(data).is_some();
    if is_needed {
        upkeep::start_saving_spool();
    }
}

pub fn save(config: &Config) -> Result<()> {
    // A hook that added an entry while we had the claim has started no process, so we look again after letting go.
    while let Some(_claim) = claim(&config.data) {
        let mut workspace = Workspace::open(config.clone())?;
        workspace.store.wait_for_locks_without_limit()?;
        for file in files(&config.data, WAITING) {
            match save_one(&mut workspace, &file) {
                Ok(()) => fs::remove_file(&file)?,
                Err(error) if store::is_store_failure(&error) => return Err(error),
                Err(_) => fs::rename(&file, file.with_extension(UNREADABLE))?,
            }
        }
        upkeep::start(&workspace.store);
    }
    Ok(())
}

fn save_one(workspace: &mut Workspace, file: &Path) -> Result<()> {
    match serde_json::from_slice(&fs::read(file)?)? {
        Entry::Capture(source) => source.save(&workspace.store),
        Entry::Told { session, receipt } => {
            workspace.caller = Caller::Agent(Agent::named("a hook", Some(session), None));
            workspace.record_told(&receipt)
        }
    }
}
