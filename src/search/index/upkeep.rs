//! Work on the index outside a search: catching up, merging, checking and rebuilding.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use anyhow::{Result, bail};

use super::{Commit, Lock};
use crate::store::{Store, Upkeep};

const QUEUE_FILE: &str = "index-queue.lock";

thread_local! {
    static IS_CATCHING_PANICS: Cell<bool> = const { Cell::new(false) };
}

/// Brings the index up to date after many writes, and leaves any merge to a process of its own.
pub fn catch_up(store: &Store) -> Result<()> {
    let Some(lock) = Lock::try_take(store) else {
        return Ok(());
    };
    catch_panic(|| lock.catch_up())?;
    drop(lock);
    request_merge(store, &Commit::open(store)?);
    Ok(())
}

/// Asks for a merge in the background if one is due, so that no keystroke or one-shot search waits for it.
pub fn request_merge(store: &Store, commit: &Commit) {
    if commit.wants_merge() && Lock::try_take(store).is_some() {
        store.want_upkeep(Upkeep::TidyIndex);
    }
}

/// Brings the index up to date and merges it if it needs that.
///
/// One process may wait for its turn, and it covers all that was saved meanwhile. Any more have nothing to add.
pub fn tidy(store: &Store) -> Result<()> {
    let next_in_line = store.lock_file(QUEUE_FILE)?;
    if next_in_line.try_lock().is_err() {
        return Ok(());
    }
    let lock = Lock::wait_for(store)?;
    drop(next_in_line);
    catch_panic(|| {
        lock.catch_up()?;
        if Commit::open(store)?.wants_merge() {
            lock.merge()?;
        }
        Ok(())
    })
}

/// Removes the index and builds it again, so that it holds no word of what has gone.
pub fn rebuild(store: &Store) -> Result<()> {
    let lock = Lock::wait_for(store)?;
    lock.remove_index()?;
    lock.catch_up()?;
    lock.merge()
}

/// Reads the whole index and mends it.
pub fn verify(store: &Store) -> Result<()> {
    let lock = Lock::wait_for(store)?;
    catch_panic(|| lock.discard_if_damaged())?;
    lock.catch_up()
}

/// True while a panic on this thread will be caught, so that the panic hook can keep quiet.
pub fn panic_is_expected() -> bool {
    IS_CATCHING_PANICS.get()
}

/// tantivy may panic on a damaged file. This turns that into an error.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_catching = IS_CATCHING_PANICS.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING_PANICS.set(was_catching);
    match outcome {
        Ok(result) => result,
        Err(_) => bail!("the search index is damaged; run drafts-tui reindex"),
    }
}
