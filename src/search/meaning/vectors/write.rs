//! Writes the vectors, under a lock that is held only while writing.

use std::{
    fs::{self, DirBuilder, File, OpenOptions},
    io::{Seek, SeekFrom, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
};

use anyhow::{Context, Result};

use super::{
    Backlog, Entry, Manifest, Record, Vectors, committed_bytes, folder,
    layout::{self, Part},
    manifest::Checkpoint,
    path_of, short_hash,
};
use crate::{
    base::id::Id,
    search::{
        Findable,
        meaning::{Installed, Problem, passages},
    },
    store::Store,
};

const LOCK_FILE: &str = "vectors.lock";
/// A rewrite holds this many texts in memory at a time.
const RECORDS_PER_WRITE: usize = 4096;

pub struct Lock<'a> {
    store: &'a Store,
    _file: File,
}

/// Adds to the files of one generation. Nothing that it writes counts until its manifest is written.
struct Appender<'a> {
    store: &'a Store,
    dimensions: usize,
    manifest: Manifest,
    entries_hasher: blake3::Hasher,
}

impl<'a> Lock<'a> {
    pub fn wait_for(store: &'a Store) -> Result<Self> {
        let file = store.lock_file(LOCK_FILE)?;
        file.lock()?;
        Ok(Self { store, _file: file })
    }

    /// Withdraws the vectors whose text has changed or gone, and gives what is left. Damaged files are mended first.
    pub fn withdraw_outdated(&self, installed: &Installed) -> Result<Vectors> {
        let vectors = self.open_or_mend(installed)?;
        let now = Checkpoint::now(self.store)?;
        let doubtful: Vec<Entry> = match vectors.manifest.checked {
            Some(checked) if checked == now => return Ok(vectors),
            Some(checked) => {
                let changed = self.store.changed_since(checked.change)?;
                changed
                    .into_iter()
                    .filter_map(|id| vectors.entry(id))
                    .collect()
            }
            None => vectors.entries().collect(),
        };
        let mut withdrawals = Vec::new();
        for entry in doubtful {
            if self.digest_of(entry.id)? != Some(entry.digest) {
                withdrawals.push(Record::new(entry.id, 0));
            }
        }
        let mut appender = Appender::after(self.store, &vectors);
        appender.append(&withdrawals)?;
        appender.manifest.checked = Some(now);
        appender.manifest.embedded = vectors.entries().count() - withdrawals.len();
        // Until the worker has counted them, some are taken to wait.
        appender.manifest.backlog.waiting = appender.manifest.backlog.waiting.max(1);
        appender.manifest.write(self.store)?;
        self.open_or_mend(installed)
    }

    fn digest_of(&self, id: Id) -> Result<Option<u64>> {
        let found = Findable::load(self.store, id)?;
        Ok(found.map(|found| passages::digest(&passages::of(&found))))
    }

    /// Commits the records, unless the files are no longer as `since` describes them. Then their texts may have been erased.
    pub fn append(
        &self,
        installed: &Installed,
        since: &Manifest,
        records: &[Record],
        backlog: Backlog,
    ) -> Result<Option<Manifest>> {
        let Ok(Some(vectors)) = Vectors::open(self.store, installed) else {
            return Ok(None);
        };
        if vectors.manifest != *since {
            return Ok(None);
        }
        let mut appender = Appender::after(self.store, &vectors);
        appender.append(records)?;
        appender.manifest.embedded += records.len();
        appender.manifest.backlog = backlog;
        appender.manifest.write(self.store)?;
        Ok(Some(appender.manifest))
    }

    /// Copies the vectors that count to new files, and removes the old ones.
    pub fn rewrite(&self, installed: &Installed) -> Result<()> {
        let vectors = self.open_or_mend(installed)?;
        self.replace_files(installed, Some(&vectors), vectors.manifest.checked)
    }

    pub fn remove_all(&self) -> Result<()> {
        let _ = fs::remove_file(Manifest::path(self.store));
        self.remove_files_except(None)
    }

    fn open_or_mend(&self, installed: &Installed) -> Result<Vectors> {
        match Vectors::open(self.store, installed) {
            Ok(Some(vectors)) => return Ok(vectors),
            Ok(None) | Err(Problem::VectorsDamaged) => {}
            Err(problem) => return Err(problem.into()),
        }
        let remains = Vectors::salvage(self.store, installed)?;
        // The damage may have taken a withdrawal, so whatever remains must be compared with its text again.
        self.replace_files(installed, remains.as_ref(), None)?;
        Vectors::open(self.store, installed)?.context("the vectors were removed meanwhile")
    }

    fn replace_files(
        &self,
        installed: &Installed,
        old: Option<&Vectors>,
        checked: Option<Checkpoint>,
    ) -> Result<()> {
        let folder = folder(self.store);
        if !folder.is_dir() {
            let _ = fs::remove_file(&folder);
            DirBuilder::new().mode(0o700).create(&folder)?;
        }
        let mut appender = Appender {
            store: self.store,
            dimensions: installed.baseline.dimensions,
            manifest: Manifest::empty(self.store, installed)?,
            entries_hasher: blake3::Hasher::new(),
        };
        if let Some(old) = old {
            let intact: Vec<Entry> = old.entries().filter(|entry| old.is_intact(entry)).collect();
            for entries in intact.chunks(RECORDS_PER_WRITE) {
                let records: Vec<Record> = entries.iter().map(|entry| copy(old, entry)).collect();
                appender.append(&records)?;
            }
            let lost = old.manifest.embedded.saturating_sub(intact.len());
            appender.manifest.embedded = intact.len();
            appender.manifest.backlog = Backlog {
                waiting: old.manifest.backlog.waiting.saturating_add(lost),
                ..old.manifest.backlog
            };
        }
        appender.manifest.checked = checked;
        appender.manifest.write(self.store)?;
        self.remove_files_except(Some(&appender.manifest))
    }

    fn remove_files_except(&self, manifest: Option<&Manifest>) -> Result<()> {
        let mut kept = Vec::new();
        if let Some(manifest) = manifest {
            kept.push(Manifest::path(self.store));
            kept.extend(Part::ALL.map(|part| path_of(self.store, manifest, part)));
        }
        for file in fs::read_dir(folder(self.store)).into_iter().flatten() {
            let path = file?.path();
            if path.is_file() && !kept.contains(&path) {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }
}

fn copy(vectors: &Vectors, entry: &Entry) -> Record {
    Record {
        id: entry.id,
        digest: entry.digest,
        passage_count: entry.passage_count,
        signs: vectors.bytes_of(entry, Part::Signs).to_vec(),
        passages: vectors.bytes_of(entry, Part::Passages).to_vec(),
    }
}

impl<'a> Appender<'a> {
    fn after(store: &'a Store, vectors: &Vectors) -> Self {
        let mut entries_hasher = blake3::Hasher::new();
        entries_hasher.update(&vectors.entries);
        Self {
            store,
            dimensions: vectors.dimensions,
            manifest: vectors.manifest.clone(),
            entries_hasher,
        }
    }

    fn append(&mut self, records: &[Record]) -> Result<()> {
        let mut entries = Vec::new();
        let mut signs: Vec<u8> = Vec::new();
        let mut passages: Vec<u8> = Vec::new();
        let mut next_passage = self.manifest.passages;
        for record in records {
            let entry = Entry {
                id: record.id,
                digest: record.digest,
                checksum: layout::checksum(
                    record.id,
                    record.digest,
                    &record.signs,
                    &record.passages,
                ),
                first_passage: next_passage,
                passage_count: record.passage_count,
            };
            entry.encode(&mut entries);
            signs.extend(&record.signs);
            passages.extend(&record.passages);
            next_passage += record.passage_count;
        }
        for (part, bytes) in Part::ALL.into_iter().zip([&entries, &signs, &passages]) {
            self.write(part, bytes).with_context(|| {
                format!(
                    "cannot write the vectors in {}",
                    folder(self.store).display()
                )
            })?;
        }
        self.entries_hasher.update(&entries);
        self.manifest.entries += records.len() as u32;
        self.manifest.passages = next_passage;
        self.manifest.entries_checksum = short_hash(&self.entries_hasher);
        Ok(())
    }

    /// Writes over whatever a killed process left past the committed end.
    fn write(&self, part: Part, bytes: &[u8]) -> std::io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut file = OpenOptions::new()
            .create(true)
            .truncate(false)
            .write(true)
            .mode(0o600)
            .open(path_of(self.store, &self.manifest, part))?;
        let end = committed_bytes(&self.manifest, part, self.dimensions) as u64;
        file.set_len(end + bytes.len() as u64)?;
        file.seek(SeekFrom::Start(end))?;
        file.write_all(bytes)?;
        file.sync_data()
    }
}
