//! Writes that a hook has put off, each in a private file with only redacted text.
//!
//! A detached process saves them in order, and waits for the store for as long as that takes. If it dies, the next event
//! starts another. A file goes only after its commit, and saving one twice does no harm. One that fails stays for the next
//! process, and holds up no other.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
    process,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Session, files::Folder};
use crate::{
    base::{
        caller::{Agent, Caller},
        config::Config,
        id::Id,
        origin, time,
    },
    host::upkeep,
    present, redact,
    review::{Receipt, Workspace},
    store::Plan,
    transfer::capture::Deferred,
};

const WAITING: &str = "json";
/// A file that cannot be parsed is set aside.
const UNREADABLE: &str = "unreadable";
/// The file that says why the last process left an entry unsaved.
const FAILURE: &str = "failure";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Capture(Box<Deferred>),
    Told {
        session: String,
        receipt: Receipt,
    },
    Withdrawal {
        session: String,
        project: String,
        draft: Id,
        submission: u32,
    },
}

/// What the spool holds.
pub struct Backlog {
    pub folder: PathBuf,
    pub waiting: usize,
    pub unreadable: usize,
    /// Why one of those that wait could not be saved.
    pub failure: Option<String>,
}

impl Entry {
    pub(super) fn told(session: &str, receipt: Receipt) -> Self {
        Self::Told {
            session: redact::text(session).into_owned(),
            receipt,
        }
    }

    pub(super) fn withdrawal(session: &Session, plan: &Plan) -> Self {
        Self::Withdrawal {
            session: redact::text(&session.envelope.session_id).into_owned(),
            project: redact::text(&session.here.project).into_owned(),
            draft: plan.draft,
            submission: plan.submissions,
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
    let folder = Folder::Spool.path(data);
    let failure = fs::read(folder.join(FAILURE)).unwrap_or_default();
    Backlog {
        folder,
        failure: serde_json::from_slice(&failure).ok(),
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

/// The right to save entries, if no other process has it.
fn claim(data: &Path) -> Option<File> {
    let folder = File::open(Folder::Spool.path(data)).ok()?;
    folder.try_lock().ok()?;
    Some(folder)
}

/// Starts a process that saves the entries, if one is needed.
pub fn start_saving(data: &Path) {
    let is_needed = !files(data, WAITING).is_empty() && claim(data).is_some();
    if is_needed {
        upkeep::start_saving_spool();
    }
}

/// Tries each entry once, and gives the last failure.
pub fn save(config: &Config) -> Result<()> {
    let data = &config.data;
    let untried = |failed: &HashSet<PathBuf>| {
        let mut waiting = files(data, WAITING);
        waiting.retain(|file| !failed.contains(file));
        waiting
    };
    let mut failed = HashSet::new();
    let mut result = Ok(());
    // A hook that added an entry while we had the claim has started no process, so we look again after letting go.
    while !untried(&failed).is_empty()
        && let Some(_claim) = claim(data)
    {
        let mut workspace = Workspace::open(config.clone())?;
        workspace.store.wait_for_locks_without_limit()?;
        for file in untried(&failed) {
            if let Err(error) = save_file(&mut workspace, &file) {
                result = Err(error).context(format!("cannot save {}", origin::tilde(&file)));
                failed.insert(file);
            }
        }
        upkeep::start(&workspace.store);
        // The note is only for `doctor`.
        let _ = note_failure(data, result.as_ref().err());
    }
    result
}

fn note_failure(data: &Path, failure: Option<&anyhow::Error>) -> Result<()> {
    match failure {
        Some(error) => Folder::Spool.write(data, FAILURE, &present::explain(error)),
        None => Ok(fs::remove_file(Folder::Spool.path(data).join(FAILURE))?),
    }
}

fn save_file(workspace: &mut Workspace, file: &Path) -> Result<()> {
    let Ok(entry) = serde_json::from_slice(&fs::read(file)?) else {
        return Ok(fs::rename(file, file.with_extension(UNREADABLE))?);
    };
    let hook_of = |session| Caller::Agent(Agent::named("a hook", Some(session), None));
    match entry {
        Entry::Capture(source) => source.save(&workspace.store)?,
        Entry::Told { session, receipt } => {
            workspace.caller = hook_of(session);
            workspace.record_told(&receipt)?;
        }
        Entry::Withdrawal {
            session,
            project,
            draft,
            submission,
        } => {
            workspace.caller = hook_of(session);
            workspace.here.project = project;
            workspace.withdraw_plan(draft, submission)?;
        }
    }
    Ok(fs::remove_file(file)?)
}
