//! Embeds whatever has no vectors yet. One process at a time does so, and commits every second, so a kill loses little.

use std::{
    collections::HashMap,
    fs::{self, File},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{
    Installed, Progress, Vector,
    installed::Stamp,
    model::Model,
    passages,
    vectors::{self, Checkpoint, Lock, Manifest, Record, Vectors},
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

/// What turns a passage into a vector.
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
    /// Records that could not be read, which would otherwise wait for ever, and the checkpoint at the time.
    unreadable: HashMap<Id, Option<Checkpoint>>,
}

impl Embedder for ModelEmbedder {
    fn embed(&mut self, installed: &Installed, passage: &str) -> Result<Vec<f32>> {
        let current = self.loaded.take().filter(|(own, _)| own == installed);
        let loaded = match current {
            Some(loaded) => loaded,
            None => (installed.clone(), Model::load(&installed.files)?),
        };
        let (_, model) = self.loaded.insert(loaded);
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
        unreadable: HashMap::new(),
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

pub fn last_failure(store: &Store) -> Option<String> {
    fs::read_to_string(failure_file(store)).ok()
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
    Ok(manifest.waiting > 0
        || last_checked != Some(store.last_change()?)
        || vectors::is_reported_damaged(store))
}

impl Worker<'_> {
    fn run(&mut self) -> Result<()> {
        while let Some(installed) = Installed::load(self.store)? {
            let vectors = self.tidy_vectors(&installed)?;
            let mut waiting = self.store.ids_by_importance()?;
            let manifest = vectors.manifest.clone();
            // One that was deleted meanwhile may have come back by undo.
            self.unreadable
                .retain(|_, checked| *checked == manifest.checked);
            waiting.retain(|id| vectors.entry(*id).is_none() && !self.unreadable.contains_key(id));
            drop(vectors);
            self.embed_until_disturbed(&installed, manifest, &waiting)?;
            if waiting.is_empty() {
                break;
            }
        }
        Ok(())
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
        mut waiting: &[Id],
    ) -> Result<()> {
        // The first commit has no records, and makes the count of waiting texts known.
        let mut records = Vec::new();
        loop {
            let lock = Lock::wait_for(self.store)?;
            let Some(committed) = lock.append(installed, &manifest, &records, waiting.len())?
            else {
                return Ok(());
            };
            drop(lock);
            manifest = committed;
            (self.report)(manifest.progress());

            let last_checked = manifest.checked.map(|checked| checked.change);
            let has_new_saves = last_checked != Some(self.store.last_change()?);
            if waiting.is_empty()
                || (has_new_saves && !records.is_empty())
                || !self.is_in_use(installed)?
            {
                return Ok(());
            }
            records.clear();
            let start = Instant::now();
            while start.elapsed() < COMMIT_INTERVAL
                && let Some(id) = waiting.split_off_first()
            {
                let Some(found) = Findable::load(self.store, *id)? else {
                    self.unreadable.insert(*id, manifest.checked);
                    continue;
                };
                records.extend(self.embed_text(installed, &found)?);
            }
        }
    }

    /// `None` if meaning was turned off in the middle of it.
    fn embed_text(&mut self, installed: &Installed, found: &Findable) -> Result<Option<Record>> {
        let passages = passages::of(found);
        let mut record = Record::new(found.id, passages::digest(&passages));
        let mut looked_at = Instant::now();
        for passage in passages {
            if looked_at.elapsed() > COMMIT_INTERVAL {
                looked_at = Instant::now();
                if !self.is_in_use(installed)? {
                    return Ok(None);
                }
            }
            let values = self.embedder.embed(installed, &passage.text)?;
            ensure!(
                values.len() == installed.baseline.dimensions,
                "the model's vectors are not all of one length"
            );
            record.push(&passage.range, &Vector::new(&values));
        }
        Ok(Some(record))
    }

    fn is_in_use(&self, installed: &Installed) -> Result<bool> {
        Ok(Installed::load(self.store)?.as_ref() == Some(installed))
    }
}
