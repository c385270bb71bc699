//! `manifest.json` says which files hold the vectors and how much of each counts. Replacing it commits a write.

use std::{fs, io::ErrorKind, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::folder;
use crate::{
    base::file,
    search::meaning::{Installed, Problem, Progress},
    store::Store,
};

/// Raise it whenever the layout of the files changes: vectors of another format are made again.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Manifest {
    format: u32,
    store: String,
    model: String,
    /// The name that the three files share. Each rewrite has a new one.
    pub generation: String,
    pub entries: u32,
    pub passages: u32,
    pub entries_checksum: u64,
    /// Every entry was compared with its text after this change. With none, no entry can be trusted yet.
    pub checked: Option<Checkpoint>,
    /// How many texts have vectors, and how many wait for them.
    pub embedded: usize,
    pub waiting: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Checkpoint {
    pub change: i64,
    /// A store that was restored from a backup gives the same number to another change.
    at: Option<i64>,
}

impl Checkpoint {
    pub fn now(store: &Store) -> Result<Self> {
        let change = store.last_change()?;
        Ok(Self {
            change,
            at: store.time_of_change(change)?,
        })
    }
}

impl Manifest {
    pub fn empty(store: &Store, installed: &Installed) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            store: store.identity()?,
            model: installed.fingerprint(),
            generation: jiff::Timestamp::now().as_nanosecond().to_string(),
            entries: 0,
            passages: 0,
            entries_checksum: super::short_hash(&blake3::Hasher::new()),
            checked: None,
            embedded: 0,
            waiting: 0,
        })
    }

    pub fn path(store: &Store) -> PathBuf {
        folder(store).join("manifest.json")
    }

    /// `None` if there are no vectors of this store by this model.
    pub fn read(store: &Store, installed: &Installed) -> Result<Option<Self>, Problem> {
        let json = match fs::read(Self::path(store)) {
            Ok(json) => json,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(_) => return Err(Problem::VectorsDamaged),
        };
        let mut manifest: Self =
            serde_json::from_slice(&json).map_err(|_| Problem::VectorsDamaged)?;
        if !manifest
            .generation
            .bytes()
            .all(|byte| byte.is_ascii_digit())
        {
            return Err(Problem::VectorsDamaged);
        }
        let is_ours = manifest.format == FORMAT
            && manifest.model == installed.fingerprint()
            && store
                .identity()
                .is_ok_and(|identity| identity == manifest.store);
        manifest.checked = manifest.checked.filter(|checked| {
            store
                .time_of_change(checked.change)
                .is_ok_and(|at| at == checked.at)
        });
        Ok(is_ours.then_some(manifest))
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        file::replace(&Self::path(store), &serde_json::to_string(self)?)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            embedded: self.embedded,
            total: self.embedded.saturating_add(self.waiting),
        }
    }
}
