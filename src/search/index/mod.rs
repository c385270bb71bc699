//! The index on disk. It follows the store's change log, and is opened only if it is whole and belongs to this store.

pub mod schema;
pub mod upkeep;
mod write;

use std::{
    fs::{self, File},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tantivy::{Index, SegmentMeta, SegmentReader, index::SegmentComponent};

use self::schema::{FORMAT, SCHEMA};
pub use self::write::{Lock, in_memory};
use crate::store::Store;

/// With more segments than this, a merge is worth its cost.
const MAX_SEGMENTS: usize = 8;

/// What each commit records: the store, and the last change indexed.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Checkpoint {
    format: u32,
    store: String,
    change: i64,
    /// When that change was made. A store that was restored from a backup gives the same number to another change.
    at: Option<i64>,
}

impl Checkpoint {
    fn new(store: &Store, change: i64) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            store: store.identity()?,
            change,
            at: store.time_of_change(change)?,
        })
    }
}

/// One commit of the index.
pub struct Commit {
    index: Index,
    segments: Vec<SegmentMeta>,
    pub readers: Vec<SegmentReader>,
    pub last_change: i64,
}

fn folder(store: &Store) -> PathBuf {
    store.folder().join("index")
}

fn commit_file(store: &Store) -> PathBuf {
    folder(store).join("meta.json")
}

/// When the index was last committed to.
pub fn committed_at(store: &Store) -> Option<SystemTime> {
    fs::metadata(commit_file(store)).ok()?.modified().ok()
}

impl Commit {
    /// The latest commit, if it belongs to this store and looks whole.
    pub fn open(store: &Store) -> Result<Self> {
        // A merge in another process may have just removed the files of the commit that was read.
        Self::open_once(store).or_else(|_| Self::open_once(store))
    }

    fn open_once(store: &Store) -> Result<Self> {
        let committed_at = committed_at(store).context("the index has no commit")?;
        let mut index = Index::open_in_dir(folder(store))?;
        index.set_tokenizers(schema::tokenizers());
        let meta = index.load_metas()?;
        let payload = meta.payload.context("the index has no commit")?;
        let checkpoint: Checkpoint = serde_json::from_str(&payload)?;
        ensure!(
            checkpoint == Checkpoint::new(store, checkpoint.change)? && meta.schema == *SCHEMA,
            "the index is of another store"
        );
        let mut commit = Self {
            index,
            segments: meta.segments,
            readers: Vec::new(),
            last_change: checkpoint.change,
        };
        commit.verify_files_touched_since(store, committed_at)?;
        for meta in &commit.segments {
            let segment = commit.index.segment(meta.clone());
            commit.readers.push(SegmentReader::open(&segment)?);
        }
        Ok(commit)
    }

    pub fn wants_merge(&self) -> bool {
        self.segments.len() > MAX_SEGMENTS
    }

    /// A segment is written before its commit and never again, so only a file touched since needs reading.
    fn verify_files_touched_since(&self, store: &Store, committed_at: SystemTime) -> Result<()> {
        let folder = folder(store);
        let commit_file = File::open(commit_file(store))?;
        let mut newest = None;
        for file in self.files() {
            let modified = fs::metadata(folder.join(&file))?.modified()?;
            if modified >= committed_at {
                self.verify_checksum(file)?;
                newest = newest.max(Some(modified));
            }
        }
        // Every file of a copied store looks touched, and reading them once is enough.
        if let Some(newest) = newest {
            let _ = commit_file.set_modified(newest + Duration::from_nanos(1));
        }
        Ok(())
    }

    fn verify_all_files(&self) -> Result<()> {
        for file in self.files() {
            self.verify_checksum(file)?;
        }
        Ok(())
    }

    fn verify_checksum(&self, file: PathBuf) -> Result<()> {
        let is_whole = self.index.directory().validate_checksum(&file)?;
        ensure!(is_whole, "{} is damaged", file.display());
        Ok(())
    }

    /// The files of its segments, relative to the index's folder.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        const COMPONENTS: [SegmentComponent; 7] = [
            SegmentComponent::Postings,
            SegmentComponent::Positions,
            SegmentComponent::Terms,
            SegmentComponent::FastFields,
            SegmentComponent::FieldNorms,
            SegmentComponent::Store,
            SegmentComponent::Delete,
        ];
        self.segments.iter().flat_map(|segment| {
            COMPONENTS
                .into_iter()
                .filter(|component| *component != SegmentComponent::Delete || segment.has_deletes())
                .map(|component| segment.relative_path(component))
        })
    }
}
