//! The model that meaning was turned on with. The store records it, so every process finds the same files, whatever its
//! environment.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Problem, baseline::Baseline};
use crate::store::Store;

const SETTING: &str = "meaning";

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Installed {
    /// As the settings name it.
    pub name: String,
    pub(super) files: ModelFiles,
    pub(super) baseline: Baseline,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ModelFiles {
    pub network: ModelFile,
    pub tokenizer: ModelFile,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ModelFile {
    pub path: PathBuf,
    hash: String,
    stamp: Option<Stamp>,
}

/// What shows, without reading a file, that it has been written to.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Stamp {
    pub length: u64,
    pub modified: SystemTime,
}

impl Installed {
    /// `None` while meaning is off.
    pub fn load(store: &Store) -> Result<Option<Self>> {
        let setting = store.setting(SETTING)?;
        Ok(setting.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub(super) fn save(installed: Option<&Self>, store: &Store) -> Result<()> {
        store.set_setting(SETTING, &serde_json::to_string(&installed)?)
    }

    /// Vectors can be compared only if the models that made them have the same fingerprint.
    pub(super) fn fingerprint(&self) -> String {
        format!("{} {}", self.files.network.hash, self.files.tokenizer.hash)
    }
}

impl ModelFiles {
    /// Reads both files whole.
    pub fn verify(&self) -> Result<(), Problem> {
        self.network.verify()?;
        self.tokenizer.verify()
    }
}

impl ModelFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        Ok(Self {
            stamp: Stamp::of(&path),
            hash: hash_of(&path).with_context(|| format!("cannot read {}", path.display()))?,
            path,
        })
    }

    /// A damaged network may load and give nonsense, so one that has been written to is read and compared.
    pub fn checked_path(&self) -> Result<&Path, Problem> {
        if Stamp::of(&self.path) != self.stamp {
            self.verify()?;
        }
        Ok(&self.path)
    }

    fn verify(&self) -> Result<(), Problem> {
        match hash_of(&self.path) {
            Ok(hash) if hash == self.hash => Ok(()),
            Ok(_) => Err(Problem::ModelChanged(self.path.clone())),
            Err(_) => Err(Problem::ModelMissing(self.path.clone())),
        }
    }
}

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = fs::metadata(file).ok()?;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok()?,
        })
    }
}

fn hash_of(file: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(file)?)?;
    Ok(hasher.finalize().to_string())
}
