//! Embeds whatever has no vectors yet. One process at a time does so, and commits every second, so a kill loses little.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, File},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{
    Installed, Progress, Vector,
    installed::Stamp,
    model::Model,
    passages::{self, Passage},
    vectors::{self, Backlog, Checkpoint, Lock, Manifest, Record, Vectors},
};
use crate::{
    base::{file, id::Id},
    search::Findable,
    store::Store,
};

const LOCK_FILE: &str = "embedding.lock";
const FAILURE_FILE: &str = "embedding.error";
const COMMIT_INTERVAL: Duration = Duration::from_secs(1);
/// After a failure, no worker is started for this long.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);
/// A text with more passages than this waits for the shorter ones, and is embedded this many at a time.
const PASSAGES_AT_A_TIME: usize = 128;
/// A model that fails on this fails on everything.
const PLAIN_SENTENCE: &str = "The weather is fine.";

/// What turns a passage into a vector, which is all zeros if it cannot read the passage.
pub trait Embedder {
    fn embed(&mut self, installed: &Installed, passage: &str) -> Result<Vec<f32>>;
}

/// Loads the model once there is something to embed.
#[derive(Default)]
pub struct ModelEmbedder {
    loaded: Option<(Installed, Model)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// Nothing waits, or meaning is off.
    Finished,
    AnotherIsAtWork,
}

struct Worker<'a> {
    store: &'a Store,
    embedder: &'a mut dyn Embedder,
    report: &'a mut dyn FnMut(Progress),
    /// The texts that could not be read or embedded, and would otherwise wait for ever.
    left_out: HashSet<Id>,
    long_texts: HashSet<Id>,
    /// The vectors so far of a long text, and the model that made them.
    unfinished: Option<(Installed, Record)>,
}

/// What came of a turn at a text.
enum Turn {
    Embedded(Record),
    /// It is long, and goes to the back of the queue.
    PutOff,
    Unfinished,
    Failed,
}

impl Embedder for ModelEmbedder {
    fn embed(&mut self, installed: &Installed, passage: &str) -> Result<Vec<f32>> {
        let current = self.loaded.take().filter(|(own, _)| own == installed);
        let loaded = match current {
            Some(loaded) => loaded,
            None => (installed.clone(), Model::load(&installed.files)?),
        };
        let (_, model) = self.loaded.insert(loaded);
        if !model.can_read(passage)? {
            return Ok(vec![0.0; installed.baseline.dimensions]);
        }
        Ok(model.embed(passage)?)
    }
}

/// Whether there is work that no process is doing. While meaning is off, this costs one look at a setting.
pub fn needs_a_worker(store: &Store) -> bool {
    has_work(store).unwrap_or(false)
        && !has_just_failed(store)
        && try_lock(store).is_ok_and(|lock| lock.is_some())
}

/// Returns once nothing waits, or at once if another process is at it.
pub fn embed_waiting(
    store: &Store,
    embedder: &mut dyn Embedder,
    report: &mut dyn FnMut(Progress),
) -> Result<Outcome> {
    let mut worker = Worker {
        store,
        embedder,
        report,
        left_out: HashSet::new(),
        long_texts: HashSet::new(),
        unfinished: None,
    };
    // A save that came just before the lock was let go has started no worker, so this one looks again.
    while has_work(store)? {
        let Some(_lock) = try_lock(store)? else {
            return Ok(Outcome::AnotherIsAtWork);
        };
        if let Err(error) = worker.run() {
            if store.folder().is_dir() {
                let _ = file::replace(&failure_file(store), &format!("{error:#}"));
            }
            return Err(error);
        }
        forget_failure(store);
    }
    Ok(Outcome::Finished)
}

/// Why the work that waits is not being done.
pub fn last_failure(store: &Store) -> Option<String> {
    let failure = fs::read_to_string(failure_file(store)).ok()?;
    has_work(store).unwrap_or(true).then_some(failure)
}

pub fn forget_failure(store: &Store) {
    let _ = fs::remove_file(failure_file(store));
}

fn failure_file(store: &Store) -> PathBuf {
    store.folder().join(FAILURE_FILE)
}

fn has_just_failed(store: &Store) -> bool {
    let age = Stamp::of(&failure_file(store)).and_then(|stamp| stamp.modified.elapsed().ok());
    age.is_some_and(|age| age < RETRY_INTERVAL)
}

fn try_lock(store: &Store) -> Result<Option<File>> {
    let file = store.lock_file(LOCK_FILE)?;
    Ok(file.try_lock().is_ok().then_some(file))
}

fn has_work(store: &Store) -> Result<bool> {
    let Some(installed) = Installed::load(store)? else {
        return Ok(false);
    };
    let Ok(Some(manifest)) = Manifest::read(store, &installed) else {
        return Ok(true);
    };
    let last_checked = manifest.checked.map(|checked| checked.change);
    Ok(manifest.backlog.waiting > 0
        || last_checked != Some(store.last_change()?)
        || vectors::is_reported_damaged(store))
}

impl Worker<'_> {
    fn run(&mut self) -> Result<()> {
        let mut listed_at: Option<Checkpoint> = None;
        while let Some(installed) = Installed::load(self.store)? {
            let vectors = self.tidy_vectors(&installed)?;
            let manifest = vectors.manifest.clone();
            if manifest.checked != listed_at {
                // A text that was left out may have been rewritten, or have come back by undo.
                self.left_out.clear();
                listed_at = manifest.checked;
            }
            let waiting = self.waiting_texts(&vectors)?;
            drop(vectors);
            let is_last_round = waiting.is_empty();
            self.embed_until_disturbed(&installed, manifest, waiting)?;
            if is_last_round {
                break;
            }
        }
        Ok(())
    }

    /// The most important first, except that the long ones come last, led by the one that has been begun.
    fn waiting_texts(&self, vectors: &Vectors) -> Result<VecDeque<Id>> {
        let mut ids = self.store.ids_by_importance()?;
        ids.retain(|id| vectors.entry(*id).is_none() && !self.left_out.contains(id));
        let begun = self.unfinished.as_ref().map(|(_, record)| record.id);
        ids.sort_by_key(|id| (self.long_texts.contains(id), Some(*id) != begun));
        Ok(ids.into())
    }

    /// Withdraws outdated vectors, and drops them from the files once they are the greater part.
    fn tidy_vectors(&self, installed: &Installed) -> Result<Vectors> {
        let lock = Lock::wait_for(self.store)?;
        let vectors = lock.withdraw_outdated(installed)?;
        let in_use: u32 = vectors.entries().map(|entry| entry.passage_count).sum();
        if in_use >= vectors.manifest.passages / 2 {
            return Ok(vectors);
        }
        lock.rewrite(installed)?;
        lock.withdraw_outdated(installed)
    }

    /// Stops early when the store or the model changes, since something more important may now be waiting.
    fn embed_until_disturbed(
        &mut self,
        installed: &Installed,
        mut manifest: Manifest,
        mut waiting: VecDeque<Id>,
    ) -> Result<()> {
        // The first commit has no records, and makes the count of waiting texts known.
        if !self.commit(installed, &mut manifest, &[], waiting.len())? {
            return Ok(());
        }
        while !waiting.is_empty() {
            let records = self.embed_batch(installed, &mut waiting)?;
            if !self.commit(installed, &mut manifest, &records, waiting.len())? {
                break;
            }
            forget_failure(self.store);
            let last_checked = manifest.checked.map(|checked| checked.change);
            if last_checked != Some(self.store.last_change()?) || !self.is_in_use(installed)? {
                break;
            }
        }
        Ok(())
    }

    /// False if the files are no longer as the manifest describes them.
    fn commit(
        &mut self,
        installed: &Installed,
        manifest: &mut Manifest,
        records: &[Record],
        waiting: usize,
    ) -> Result<bool> {
        let backlog = Backlog {
            waiting,
            left_out: self.left_out.len(),
        };
        let committed =
            Lock::wait_for(self.store)?.append(installed, manifest, records, backlog)?;
        let Some(committed) = committed else {
            return Ok(false);
        };
        *manifest = committed;
        (self.report)(manifest.progress());
        Ok(true)
    }

    /// Works through the queue until a commit is due.
    fn embed_batch(
        &mut self,
        installed: &Installed,
        waiting: &mut VecDeque<Id>,
    ) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        let start = Instant::now();
        while start.elapsed() < COMMIT_INTERVAL
            && let Some(id) = waiting.pop_front()
        {
            match self.take_turn(installed, id)? {
                Turn::Embedded(record) => records.push(record),
                Turn::PutOff => waiting.push_back(id),
                Turn::Unfinished => {
                    waiting.push_front(id);
                    break;
                }
                Turn::Failed => {
                    self.left_out.insert(id);
                }
            }
        }
        Ok(records)
    }

    fn take_turn(&mut self, installed: &Installed, id: Id) -> Result<Turn> {
        let Some(found) = Findable::load(self.store, id)? else {
            return Ok(Turn::Failed);
        };
        let passages = passages::of(&found);
        if passages.len() > PASSAGES_AT_A_TIME && self.long_texts.insert(id) {
            return Ok(Turn::PutOff);
        }
        let digest = passages::digest(&passages);
        let begun = self.unfinished.take_if(|(model, record)| {
            model == installed && record.id == id && record.digest == digest
        });
        let mut record = begun.map_or_else(|| Record::new(id, digest), |(_, record)| record);
        let rest = passages.iter().skip(record.passage_count as usize);
        for Passage { range, text } in rest.take(PASSAGES_AT_A_TIME) {
            let Ok(vector) = self.embed(installed, text) else {
                self.embed(installed, PLAIN_SENTENCE)?;
                return Ok(Turn::Failed);
            };
            record.push(range, &vector);
        }
        if record.passage_count as usize == passages.len() {
            return Ok(Turn::Embedded(record));
        }
        self.unfinished = Some((installed.clone(), record));
        Ok(Turn::Unfinished)
    }

    fn embed(&mut self, installed: &Installed, passage: &str) -> Result<Vector> {
        let values = self.embedder.embed(installed, passage)?;
        ensure!(
            values.len() == installed.baseline.dimensions,
            "the model's vectors are not all of one length"
        );
        Ok(Vector::new(&values))
    }

    fn is_in_use(&self, installed: &Installed) -> Result<bool> {
        Ok(Installed::load(self.store)?.as_ref() == Some(installed))
    }
}
