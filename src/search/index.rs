//! The index on disk. It follows the store's change log, and is rebuilt whenever it cannot be trusted.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tantivy::{
    Index, IndexSettings, IndexWriter, SegmentMeta, SegmentReader, Term,
    directory::{MmapDirectory, RamDirectory},
    index::SegmentComponent,
    indexer::NoMergePolicy,
};

use super::schema::{self, FORMAT, Findable, ID, SCHEMA};
use crate::{
    base::{id::Id, text::MIB},
    store::Store,
};

/// With more segments than this, a merge is worth its cost.
const TIDY_SEGMENTS: usize = 8;

/// What each commit records: the store, and the last change indexed.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Mark {
    format: u32,
    store: String,
    change: i64,
    at: Option<i64>,
}

impl Mark {
    fn at(store: &Store, change: i64) -> Result<Self> {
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
    pub change: i64,
}

/// The right to write the index. It is held only while working.
pub struct Lock<'a> {
    store: &'a Store,
    _file: File,
}

fn folder(store: &Store) -> PathBuf {
    store.folder().join("index")
}

fn settings() -> IndexSettings {
    IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    }
}

/// When the index was last committed to.
pub fn committed_at(store: &Store) -> Option<SystemTime> {
    fs::metadata(folder(store).join("meta.json"))
        .and_then(|file| file.modified())
        .ok()
}

impl Commit {
    /// The latest commit, if it belongs to this store and looks whole.
    pub fn open(store: &Store) -> Result<Self> {
        // A merge in another process may have just removed the files of the commit that was read.
        Self::open_once(store).or_else(|_| Self::open_once(store))
    }

    fn open_once(store: &Store) -> Result<Self> {
        let at = committed_at(store);
        let mut index = Index::open_in_dir(folder(store))?;
        index.set_tokenizers(schema::tokenizers());
        let meta = index.load_metas()?;
        let mark: Mark = serde_json::from_str(&meta.payload.context("the index has no commit")?)?;
        ensure!(
            mark == Mark::at(store, mark.change)? && meta.schema == *SCHEMA,
            "the index is of another store"
        );
        let mut commit = Self {
            index,
            segments: meta.segments,
            readers: Vec::new(),
            change: mark.change,
        };
        // A segment is written before its commit and never again, so only a file touched since needs reading.
        commit.verify(store, at)?;
        for meta in &commit.segments {
            commit
                .readers
                .push(SegmentReader::open(&commit.index.segment(meta.clone()))?);
        }
        Ok(commit)
    }

    /// Checks the sums of the files that changed since `trusted`, or of all.
    fn verify(&self, store: &Store, trusted: Option<SystemTime>) -> Result<()> {
        let folder = folder(store);
        use SegmentComponent::{Delete, FastFields, FieldNorms, Positions, Postings, Terms};
        let (commit_file, mut newest) = (File::open(folder.join("meta.json"))?, None);
        for segment in &self.segments {
            let parts = [
                Postings,
                Positions,
                Terms,
                FastFields,
                FieldNorms,
                SegmentComponent::Store,
            ];
            let parts = parts
                .into_iter()
                .chain(segment.has_deletes().then_some(Delete));
            for file in parts.map(|part| segment.relative_path(part)) {
                let modified = Some(fs::metadata(folder.join(&file))?.modified()?);
                if modified >= trusted {
                    ensure!(
                        self.index.directory().validate_checksum(&file)?,
                        "{} is damaged",
                        file.display()
                    );
                    newest = newest.max(modified);
                }
            }
        }
        // Every file of a copied store looks touched, and reading them once is enough.
        if let Some(newest) = newest.filter(|_| trusted.is_some()) {
            let _ = commit_file.set_modified(newest + Duration::from_nanos(1));
        }
        Ok(())
    }

    pub fn wants_merge(&self) -> bool {
        self.segments.len() > TIDY_SEGMENTS
    }
}

/// Indexes these ids in memory.
pub fn in_memory(store: &Store, ids: &[Id]) -> Result<SegmentReader> {
    let builder = Index::builder()
        .schema(SCHEMA.clone())
        .settings(settings())
        .tokenizers(schema::tokenizers());
    let mut writer = builder.single_segment_index_writer(RamDirectory::create(), MIB)?;
    for id in ids {
        if let Some(findable) = Findable::load(store, *id)? {
            writer.add_document(findable.document())?;
        }
    }
    let segments = writer.finalize()?.searchable_segments()?;
    Ok(SegmentReader::open(
        segments.first().context("the index in memory is empty")?,
    )?)
}

impl<'a> Lock<'a> {
    pub fn try_take(store: &'a Store) -> Option<Self> {
        let file = store.lock_file("index.lock").ok()?;
        file.try_lock().ok().map(|()| Self { store, _file: file })
    }

    pub fn wait_for(store: &'a Store) -> Result<Self> {
        let file = store.lock_file("index.lock")?;
        file.lock()?;
        Ok(Self { store, _file: file })
    }

    pub fn wipe(&self) -> Result<()> {
        let folder = folder(self.store);
        // The commit goes first, so that a kill half way leaves nothing that looks like an index.
        let _ = fs::remove_file(folder.join("meta.json"));
        match fs::symlink_metadata(&folder) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&folder),
            Ok(_) => fs::remove_file(&folder),
            Err(_) => Ok(()),
        }
        .with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn create(&self) -> Result<Commit> {
        self.wipe()?;
        DirBuilder::new().mode(0o700).create(folder(self.store))?;
        let mut index = Index::create(
            MmapDirectory::open(folder(self.store))?,
            SCHEMA.clone(),
            settings(),
        )?;
        index.set_tokenizers(schema::tokenizers());
        Ok(Commit {
            index,
            segments: Vec::new(),
            readers: Vec::new(),
            change: 0,
        })
    }

    /// Indexes every change so far. It merges nothing.
    pub fn catch_up(&self) -> Result<()> {
        let commit = Commit::open(self.store).or_else(|_| self.create())?;
        let mark = Mark::at(self.store, self.store.last_change()?)?;
        let ids = self.store.changed_since(commit.change)?;
        if ids.is_empty() && commit.change > 0 {
            return Ok(());
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut writer = writer(&commit, cores.min(4).min(ids.len() / 500 + 1))?;
        // One snapshot for many is quicker, and one for all would keep the store's log from being emptied.
        for ids in ids.chunks(256) {
            self.store.read(|| {
                for id in ids {
                    if !commit.segments.is_empty() {
                        writer.delete_term(Term::from_field_i64(ID, id.0));
                    }
                    if let Some(findable) = Findable::load(self.store, *id)? {
                        writer.add_document(findable.document())?;
                    }
                }
                Ok(())
            })?;
        }
        let mut prepared = writer.prepare_commit()?;
        prepared.set_payload(&serde_json::to_string(&mark)?);
        prepared.commit()?;
        self.finish(writer)
    }

    /// Merges the smaller segments into one. The largest is left alone until the rest rival it.
    pub fn merge(&self) -> Result<()> {
        let mut commit = Commit::open(self.store)?;
        commit.segments.sort_by_key(SegmentMeta::num_docs);
        let total: u32 = commit.segments.iter().map(SegmentMeta::num_docs).sum();
        commit.segments.pop_if(|largest| {
            largest.num_docs() > total / 4 * 3 && largest.num_deleted_docs() < total / 4
        });
        if commit.segments.len() < 2 {
            return Ok(());
        }
        let mut writer = writer(&commit, 1)?;
        writer
            .merge(
                &commit
                    .segments
                    .iter()
                    .map(SegmentMeta::id)
                    .collect::<Vec<_>>(),
            )
            .wait()?;
        drop(commit);
        writer.garbage_collect_files().wait()?;
        self.finish(writer)
    }

    /// Reads the whole index, and removes it if any of it is damaged.
    pub fn discard_if_damaged(&self) -> Result<()> {
        Commit::open(self.store)
            .and_then(|commit| commit.verify(self.store, None))
            .or_else(|_| self.wipe())
    }

    fn finish(&self, writer: IndexWriter) -> Result<()> {
        writer.wait_merging_threads()?;
        for file in fs::read_dir(folder(self.store))?.flatten() {
            let _ = fs::set_permissions(file.path(), Permissions::from_mode(0o600));
        }
        Ok(())
    }
}

fn writer(commit: &Commit, threads: usize) -> Result<IndexWriter> {
    let writer = commit
        .index
        .writer_with_num_threads(threads, threads * 64 * MIB)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    Ok(writer)
}
