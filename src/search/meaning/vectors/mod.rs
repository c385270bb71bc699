//! The `vectors` folder beside the database. Like the index, it holds nothing that cannot be made again.
//!
//! Its files are mapped, and only ever appended to. What lies past the lengths in the manifest is an unfinished write,
//! which readers never see. The vectors of a text that was written to since the manifest's checkpoint do not count until
//! the worker has compared them with it.

mod layout;
mod manifest;
mod write;

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    slice::ChunksExact,
    time::Duration,
};

use anyhow::{Context, Result};
use tantivy::{
    Directory,
    directory::{MmapDirectory, OwnedBytes},
};

use self::layout::{ENTRY_BYTES, Part};
pub use self::{
    layout::{Entry, Record, StoredPassage},
    manifest::{Backlog, Checkpoint, Manifest},
    write::Lock,
};
use super::{Installed, Problem, installed::Stamp};
use crate::{base::id::Id, store::Store};

/// A reader leaves this file for the worker.
const DAMAGE_REPORT: &str = "damaged";

/// The vectors as one commit left them.
pub struct Vectors {
    pub manifest: Manifest,
    dimensions: usize,
    entries: OwnedBytes,
    signs: OwnedBytes,
    passages: OwnedBytes,
    /// The entries that count, in the order of their ids.
    rows: Vec<Row>,
    /// How the manifest and the files looked.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

/// Where in its file the entry of an id is.
struct Row {
    id: Id,
    number: usize,
}

fn folder(store: &Store) -> PathBuf {
    store.folder().join("vectors")
}

fn path_of(store: &Store, manifest: &Manifest, part: Part) -> PathBuf {
    folder(store).join(format!("{}.{}", manifest.generation, part.extension()))
}

fn committed_bytes(manifest: &Manifest, part: Part, dimensions: usize) -> usize {
    let rows = match part {
        Part::Entries => manifest.entries,
        Part::Signs | Part::Passages => manifest.passages,
    };
    rows as usize * part.row_bytes(dimensions)
}

pub fn report_damage(store: &Store) {
    let _ = fs::write(folder(store).join(DAMAGE_REPORT), "");
}

pub fn is_reported_damaged(store: &Store) -> bool {
    folder(store).join(DAMAGE_REPORT).exists()
}

pub fn short_hash(hasher: &blake3::Hasher) -> u64 {
    let mut bytes = [0; 8];
    hasher.finalize_xof().fill(&mut bytes);
    u64::from_le_bytes(bytes)
}

impl Vectors {
    /// The vectors that stand for the store's present text. It may fail with a [`Problem`].
    pub fn open_current(store: &Store, installed: &Installed) -> Result<Option<Self>> {
        // A rewrite in another process may have just removed the files of the manifest that was read.
        let opened = Self::open(store, installed).or_else(|_| Self::open(store, installed));
        let Some(mut vectors) = opened? else {
            return Ok(None);
        };
        let Some(checked) = vectors.manifest.checked else {
            return Ok(None);
        };
        let changed = store.changed_since(checked.change)?;
        vectors
            .rows
            .retain(|row| changed.binary_search(&row.id).is_err());
        Ok(Some(vectors))
    }

    /// All that the manifest commits, whether or not the texts have changed since.
    fn open(store: &Store, installed: &Installed) -> Result<Option<Self>, Problem> {
        if is_reported_damaged(store) {
            return Err(Problem::VectorsDamaged);
        }
        let manifest_stamp = Stamp::of(&Manifest::path(store));
        let Some(manifest) = Manifest::read(store, installed)? else {
            return Ok(None);
        };
        let mut vectors = Self::map(store, installed, manifest)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(&vectors.entries);
        if !vectors.is_complete() || short_hash(&hasher) != vectors.manifest.entries_checksum {
            return Err(Problem::VectorsDamaged);
        }
        vectors.index_entries(|_, _| true);
        vectors.verify_if_touched(store, manifest_stamp)?;
        vectors.stamps.push((Manifest::path(store), manifest_stamp));
        Ok(Some(vectors))
    }

    /// Whatever is still whole in the files, with no help from the manifest.
    fn salvage(store: &Store, installed: &Installed) -> Result<Option<Self>> {
        let Some(manifest) = Manifest::of_files(store, installed)? else {
            return Ok(None);
        };
        let mut vectors = Self::map(store, installed, manifest)?;
        vectors.index_entries(Self::is_intact);
        Ok(Some(vectors))
    }

    /// A file that is short or missing gives the bytes that it has.
    fn map(store: &Store, installed: &Installed, manifest: Manifest) -> Result<Self, Problem> {
        let dimensions = installed.baseline.dimensions;
        let mut stamps = Vec::new();
        let mut map_part = |part: Part| -> Result<OwnedBytes, Problem> {
            let path = path_of(store, &manifest, part);
            stamps.push((path.clone(), Stamp::of(&path)));
            let bytes = map_file(&path).map_err(Problem::unreadable)?;
            let committed = committed_bytes(&manifest, part, dimensions);
            Ok(bytes.slice(0..committed.min(bytes.len())))
        };
        Ok(Self {
            entries: map_part(Part::Entries)?,
            signs: map_part(Part::Signs)?,
            passages: map_part(Part::Passages)?,
            manifest,
            dimensions,
            rows: Vec::new(),
            stamps,
        })
    }

    fn is_complete(&self) -> bool {
        let committed =
            Part::ALL.map(|part| committed_bytes(&self.manifest, part, self.dimensions));
        committed == [self.entries.len(), self.signs.len(), self.passages.len()]
    }

    fn index_entries(&mut self, is_usable: impl Fn(&Self, &Entry) -> bool) {
        let (encoded, _) = self.entries.as_chunks::<ENTRY_BYTES>();
        let mut rows = Vec::with_capacity(encoded.len());
        for (number, bytes) in encoded.iter().enumerate().rev() {
            let entry = Entry::decode(bytes);
            if is_usable(self, &entry) {
                rows.push(Row {
                    id: entry.id,
                    number,
                });
            }
        }
        // The sort is stable, so each id keeps its last entry.
        rows.sort_by_key(|row| row.id);
        rows.dedup_by_key(|row| row.id);
        rows.retain(|row| Entry::decode(&encoded[row.number]).passage_count > 0);
        self.rows = rows;
    }

    /// Our own writes come before their manifest or make a file longer. Any other write calls for reading everything.
    fn verify_if_touched(&self, store: &Store, manifest: Option<Stamp>) -> Result<(), Problem> {
        let mut newest = None;
        for (part, (_, stamp)) in Part::ALL.into_iter().zip(&self.stamps) {
            if let (Some(stamp), Some(manifest)) = (stamp, manifest)
                && stamp.modified > manifest.modified
                && stamp.length == committed_bytes(&self.manifest, part, self.dimensions) as u64
            {
                newest = newest.max(Some(stamp.modified));
            }
        }
        let Some(newest) = newest else {
            return Ok(());
        };
        if !self.is_whole() {
            return Err(Problem::VectorsDamaged);
        }
        // Every file of a copied store looks touched, and reading them once is enough.
        if let Ok(file) = File::open(Manifest::path(store)) {
            let _ = file.set_modified(newest + Duration::from_nanos(1));
        }
        Ok(())
    }

    /// False once any of its files has been written to.
    pub fn is_up_to_date(&self) -> bool {
        self.stamps
            .iter()
            .all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    pub fn entry(&self, id: Id) -> Option<Entry> {
        let index = self.rows.binary_search_by_key(&id, |row| row.id).ok()?;
        Some(self.entry_at(&self.rows[index]))
    }

    fn entry_at(&self, row: &Row) -> Entry {
        let (encoded, _) = self.entries.as_chunks::<ENTRY_BYTES>();
        Entry::decode(&encoded[row.number])
    }

    /// The entries that count, in the order of their ids.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.rows.iter().map(|row| self.entry_at(row))
    }

    pub fn is_whole(&self) -> bool {
        self.entries().all(|entry| self.is_intact(&entry))
    }

    pub fn is_intact(&self, entry: &Entry) -> bool {
        let signs = self.bytes_of(entry, Part::Signs);
        let passages = self.bytes_of(entry, Part::Passages);
        layout::checksum(entry.id, entry.digest, signs, passages) == entry.checksum
    }

    pub fn signs(&self, entry: &Entry) -> ChunksExact<'_, u8> {
        let row_bytes = Part::Signs.row_bytes(self.dimensions);
        self.bytes_of(entry, Part::Signs).chunks_exact(row_bytes)
    }

    pub fn passages(&self, entry: &Entry) -> impl Iterator<Item = StoredPassage<'_>> + use<'_> {
        let row_bytes = Part::Passages.row_bytes(self.dimensions);
        let rows = self.bytes_of(entry, Part::Passages).chunks_exact(row_bytes);
        rows.map(StoredPassage::decode)
    }

    fn bytes_of(&self, entry: &Entry, part: Part) -> &[u8] {
        let file = if part == Part::Signs {
            &self.signs
        } else {
            &self.passages
        };
        let row_bytes = part.row_bytes(self.dimensions);
        let start = entry.first_passage as usize * row_bytes;
        let end = start + entry.passage_count as usize * row_bytes;
        file.get(start..end).unwrap_or_default()
    }
}

/// Any other error may pass, and says nothing of what the file holds.
fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// 0 for a missing file.
fn length_of(path: &Path) -> io::Result<u64> {
    match fs::metadata(path) {
        Ok(metadata) => Ok(metadata.len()),
        Err(error) if is_missing(&error) => Ok(0),
        Err(error) => Err(error),
    }
}

fn map_file(path: &Path) -> Result<OwnedBytes> {
    if length_of(path)? == 0 {
        return Ok(OwnedBytes::empty());
    }
    let folder = path.parent().context("it has no folder")?;
    let file = MmapDirectory::open(folder)?.open_read(path.strip_prefix(folder)?)?;
    Ok(file.read_bytes()?)
}
