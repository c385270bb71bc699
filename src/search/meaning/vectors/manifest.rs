//! `manifest.json` says which files hold the vectors and how much of each counts. Replacing it commits a write.

use std::{fs, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{folder, is_missing, layout::Part, length_of, path_of, short_hash};
use crate::{
    base::file,
    search::meaning::{Installed, Problem, Progress},
    store::Store,
};

/// Raise it whenever the files or what goes into them change: vectors of another format are made again.
const FORMAT: u32 = 2;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Manifest {
    format: u32,
    store: String,
    model: String,
    /// The name that the three files share. Each rewrite has a new one, which ends in the mark of their maker.
    pub generation: String,
    pub entries: u32,
    pub passages: u32,
    pub entries_checksum: u64,
    /// Every entry was compared with its text after this change. With none, no entry can be trusted yet.
    pub checked: Option<Checkpoint>,
    /// How many texts have vectors.
    pub embedded: usize,
    #[serde(flatten)]
    pub backlog: Backlog,
}

/// Counts of the texts that have no vectors.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Backlog {
    pub waiting: usize,
    /// The store cannot read them, or the model fails on them.
    #[serde(default)]
    pub left_out: usize,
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
        let now = jiff::Timestamp::now().as_nanosecond();
        Ok(Self {
            format: FORMAT,
            store: store.identity()?,
            model: installed.fingerprint(),
            generation: format!("{now}{}", makers_mark(store, installed)?),
            entries: 0,
            passages: 0,
            entries_checksum: short_hash(&blake3::Hasher::new()),
            checked: None,
            embedded: 0,
            backlog: Backlog::default(),
        })
    }

    /// Stands in for a lost manifest, and takes in all of the files that this model has made for this store.
    pub fn of_files(store: &Store, installed: &Installed) -> Result<Option<Self>> {
        let files = match fs::read_dir(folder(store)) {
            Ok(files) => files,
            Err(error) if is_missing(&error) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let mark = makers_mark(store, installed)?;
        let mut candidates = Vec::new();
        for file in files {
            let path = file?.path();
            let generation = path.file_stem().unwrap_or_default().to_string_lossy();
            if !generation.ends_with(&mark) {
                continue;
            }
            let mut manifest = Self::empty(store, installed)?;
            manifest.generation = generation.into_owned();
            let rows = |part: Part| -> Result<u32> {
                let bytes = length_of(&path_of(store, &manifest, part))?;
                let row_bytes = part.row_bytes(installed.baseline.dimensions) as u64;
                Ok(u32::try_from(bytes / row_bytes).unwrap_or(u32::MAX))
            };
            candidates.push(Self {
                entries: rows(Part::Entries)?,
                passages: rows(Part::Passages)?,
                ..manifest
            });
        }
        // A rewrite that was killed leaves a second set of files.
        Ok(candidates
            .into_iter()
            .max_by_key(|manifest| manifest.entries))
    }

    pub fn path(store: &Store) -> PathBuf {
        folder(store).join("manifest.json")
    }

    /// `None` if there are no vectors of this store by this model.
    pub fn read(store: &Store, installed: &Installed) -> Result<Option<Self>, Problem> {
        let json = match fs::read(Self::path(store)) {
            Ok(json) => json,
            Err(error) if is_missing(&error) => return Ok(None),
            Err(error) => return Err(Problem::unreadable(error)),
        };
        let mut manifest: Self =
            serde_json::from_slice(&json).map_err(|_| Problem::VectorsDamaged)?;
        let is_plain_name = |byte: u8| byte.is_ascii_digit() || byte == b'-';
        if !manifest.generation.bytes().all(is_plain_name) {
            return Err(Problem::VectorsDamaged);
        }
        if manifest.format != FORMAT
            || manifest.model != installed.fingerprint()
            || manifest.store != store.identity().map_err(Problem::unreadable)?
        {
            return Ok(None);
        }
        if let Some(checked) = manifest.checked
            && checked.at
                != store
                    .time_of_change(checked.change)
                    .map_err(Problem::unreadable)?
        {
            manifest.checked = None;
        }
        Ok(Some(manifest))
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        file::replace(&Self::path(store), &serde_json::to_string(self)?)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            embedded: self.embedded,
            total: self.embedded.saturating_add(self.backlog.waiting),
        }
    }
}

/// Tells, without the manifest, which format, store and model some files belong to.
fn makers_mark(store: &Store, installed: &Installed) -> Result<String> {
    let maker = format!("{FORMAT} {} {}", store.identity()?, installed.fingerprint());
    let hash = short_hash(blake3::Hasher::new().update(maker.as_bytes()));
    Ok(format!("-{hash}"))
}
