//! Writes the index: on disk under a lock, or in memory.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    thread,
};

use anyhow::{Context, Result};
use tantivy::{
    Index, IndexSettings, IndexWriter, SegmentMeta, SegmentReader, Term,
    directory::{MmapDirectory, RamDirectory},
    indexer::NoMergePolicy,
};

use super::{
    Checkpoint, Commit, commit_file, folder,
    schema::{self, ID, SCHEMA},
};
use crate::{
    base::{id::Id, text::MIB},
    search::findable::Findable,
    store::Store,
};

const LOCK_FILE: &str = "index.lock";
const MAX_THREADS: usize = 4;
const DOCUMENTS_PER_THREAD: usize = 500;
const BYTES_PER_THREAD: usize = 64 * MIB;
/// One snapshot for many is quicker, and one for all would keep the store's log from being emptied.
const DOCUMENTS_PER_SNAPSHOT: usize = 256;

/// The right to write the index. It is held only while working.
pub struct Lock<'a> {
    store: &'a Store,
    _file: File,
}

impl<'a> Lock<'a> {
    pub fn try_take(store: &'a Store) -> Option<Self> {
        let file = store.lock_file(LOCK_FILE).ok()?;
        file.try_lock().ok()?;
        Some(Self { store, _file: file })
    }

    pub fn wait_for(store: &'a Store) -> Result<Self> {
        let file = store.lock_file(LOCK_FILE)?;
        file.lock()?;
        Ok(Self { store, _file: file })
    }

    /// Indexes every change so far. It merges nothing.
    pub fn catch_up(&self) -> Result<()> {
        let commit = match Commit::open(self.store) {
            Ok(commit) => commit,
            Err(_) => self.create_index()?,
        };
        let checkpoint = Checkpoint::new(self.store, self.store.last_change()?)?;
        let ids = self.store.changed_since(commit.last_change)?;
        if ids.is_empty() && commit.last_change > 0 {
            return Ok(());
        }
        let mut writer = open_writer(&commit, threads_for(ids.len()))?;
        for batch in ids.chunks(DOCUMENTS_PER_SNAPSHOT) {
            self.store.read(|| {
                for id in batch {
                    if !commit.segments.is_empty() {
                        writer.delete_term(Term::from_field_i64(ID, id.0));
                    }
                    if let Some(found) = Findable::load(self.store, *id)? {
                        writer.add_document(schema::document(&found))?;
                    }
                }
                Ok(())
            })?;
        }
        let mut prepared = writer.prepare_commit()?;
        prepared.set_payload(&serde_json::to_string(&checkpoint)?);
        prepared.commit()?;
        self.close_writer(writer)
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
        let segment_ids: Vec<_> = commit.segments.iter().map(SegmentMeta::id).collect();
        let mut writer = open_writer(&commit, 1)?;
        writer.merge(&segment_ids).wait()?;
        // tantivy keeps the files of a segment for as long as anything refers to it.
        drop(commit);
        writer.garbage_collect_files().wait()?;
        self.close_writer(writer)
    }

    /// Reads the whole index, and removes it if any of it is damaged.
    pub fn discard_if_damaged(&self) -> Result<()> {
        if let Ok(commit) = Commit::open(self.store)
            && commit.verify_all_files().is_ok()
        {
            return Ok(());
        }
        self.remove_index()
    }

    pub fn remove_index(&self) -> Result<()> {
        // The commit goes first, so that a kill half way leaves nothing that looks like an index.
        let _ = fs::remove_file(commit_file(self.store));
        let folder = folder(self.store);
        let removed = match fs::symlink_metadata(&folder) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&folder),
            Ok(_) => fs::remove_file(&folder),
            Err(_) => Ok(()),
        };
        removed.with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn create_index(&self) -> Result<Commit> {
        self.remove_index()?;
        let folder = folder(self.store);
        DirBuilder::new().mode(0o700).create(&folder)?;
        let mut index = Index::create(MmapDirectory::open(&folder)?, SCHEMA.clone(), settings())?;
        index.set_tokenizers(schema::tokenizers());
        Ok(Commit {
            index,
            segments: Vec::new(),
            readers: Vec::new(),
            last_change: 0,
        })
    }

    /// Waits for the writer, and makes its files private.
    fn close_writer(&self, writer: IndexWriter) -> Result<()> {
        writer.wait_merging_threads()?;
        for file in fs::read_dir(folder(self.store))?.flatten() {
            let _ = fs::set_permissions(file.path(), Permissions::from_mode(0o600));
        }
        Ok(())
    }
}

/// Indexes these ids in memory.
pub fn in_memory(store: &Store, ids: &[Id]) -> Result<SegmentReader> {
    let mut writer = Index::builder()
        .schema(SCHEMA.clone())
        .settings(settings())
        .tokenizers(schema::tokenizers())
        .single_segment_index_writer(RamDirectory::create(), MIB)?;
    for id in ids {
        if let Some(found) = Findable::load(store, *id)? {
            writer.add_document(schema::document(&found))?;
        }
    }
    let segments = writer.finalize()?.searchable_segments()?;
    let segment = segments.first().context("the index in memory is empty")?;
    Ok(SegmentReader::open(segment)?)
}

fn settings() -> IndexSettings {
    IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    }
}

fn threads_for(documents: usize) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let useful = documents / DOCUMENTS_PER_THREAD + 1;
    useful.min(cores).min(MAX_THREADS)
}

fn open_writer(commit: &Commit, threads: usize) -> Result<IndexWriter> {
    let memory = threads * BYTES_PER_THREAD;
    let writer = commit.index.writer_with_num_threads(threads, memory)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    Ok(writer)
}
