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
    path::{Path, PathBuf},
    slice::ChunksExact,
    time::Duration,
};

use anyhow::Result;
use tantivy::{
    Directory,
    directory::{MmapDirectory, OwnedBytes},
};

use self::layout::{ENTRY_BYTES, Part};
pub use self::{
    layout::{Entry, Record, StoredPassage},
    manifest::{Checkpoint, Manifest},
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
    /// For each id, the row of its entry. Ids are given out in order, so they leave few gaps.
    rows: Vec<Option<u32>>,
    /// How the manifest and the files looked.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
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
        for id in store.changed_since(checked.change)? {
            vectors.forget(id);
        }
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
        let mut vectors = Self::map(store, installed, manifest);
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

    /// Whatever is still whole in damaged files.
    fn salvage(store: &Store, installed: &Installed, manifest: Manifest) -> Self {
        let mut vectors = Self::map(store, installed, manifest);
        vectors.index_entries(Self::is_intact);
        vectors
    }

    /// A file that is short or missing gives the bytes that it has.
    fn map(store: &Store, installed: &Installed, manifest: Manifest) -> Self {
        let dimensions = installed.baseline.dimensions;
        let mut stamps = Vec::new();
        let [entries, signs, passages] = Part::ALL.map(|part| {
            let path = path_of(store, &manifest, part);
            stamps.push((path.clone(), Stamp::of(&path)));
            let bytes = map_file(&path).unwrap_or_else(OwnedBytes::empty);
            bytes.slice(
                0..bytes
                    .len()
                    .min(committed_bytes(&manifest, part, dimensions)),
            )
        });
        Self {
            manifest,
            dimensions,
            entries,
            signs,
            passages,
            rows: Vec::new(),
            stamps,
        }
    }

    fn is_complete(&self) -> bool {
        let committed =
            Part::ALL.map(|part| committed_bytes(&self.manifest, part, self.dimensions));
        committed == [self.entries.len(), self.signs.len(), self.passages.len()]
    }

    fn index_entries(&mut self, is_usable: impl Fn(&Self, &Entry) -> bool) {
        let mut rows = Vec::new();
        for (row, bytes) in (0..).zip(self.entries.as_chunks::<ENTRY_BYTES>().0) {
            let entry = Entry::decode(bytes);
            if let Ok(id) = usize::try_from(entry.id.0)
                && is_usable(self, &entry)
            {
                rows.resize(rows.len().max(id + 1), None);
                rows[id] = (entry.passage_count > 0).then_some(row);
            }
        }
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

    fn forget(&mut self, id: Id) {
        if let Ok(id) = usize::try_from(id.0)
            && let Some(row) = self.rows.get_mut(id)
        {
            *row = None;
        }
    }

    pub fn entry(&self, id: Id) -> Option<Entry> {
        let row = (*self.rows.get(usize::try_from(id.0).ok()?)?)?;
        self.entry_at(row)
    }

    fn entry_at(&self, row: u32) -> Option<Entry> {
        let (rows, _) = self.entries.as_chunks::<ENTRY_BYTES>();
        rows.get(row as usize).map(Entry::decode)
    }

    /// The entries that count, in the order of their ids.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.rows.iter().filter_map(|row| self.entry_at((*row)?))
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

fn map_file(path: &Path) -> Option<OwnedBytes> {
    let directory = MmapDirectory::open(path.parent()?).ok()?;
    let file = directory.open_read(Path::new(path.file_name()?)).ok()?;
    file.read_bytes().ok()
}
