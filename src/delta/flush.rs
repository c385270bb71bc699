//! Decides which threads are sent, and by which process.

use std::path::Path;

use anyhow::Result;
use jiff::SignedDuration;

use super::{
    Delta, Failure,
    consent::{self, Policy},
    record, send,
};
use crate::{
    base::{config::Config, time},
    store::{Action, Delivery, Store, Thread},
};

/// One process sends, and at most one waits its turn. That one will see whatever a third came to send.
const SENDING_LOCK: &str = "delta.lock";
const WAITING_LOCK: &str = "delta-next.lock";
const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A wait longer than any back-off means that the clock was set back.
const IMPOSSIBLE_WAIT: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    /// The threads whose back-off has passed.
    Due,
    /// Paused ones too.
    All,
    /// Like `All`, but the records of a thread that is refused again go to a new thread.
    ToNewThreads,
}

/// Whether a record is due, with no process already waiting its turn to send it.
pub fn needs_a_sender(store: &Store) -> bool {
    if !threads_to_send(store, Flush::Due).is_ok_and(|threads| !threads.is_empty()) {
        return false;
    }
    store
        .lock_file(WAITING_LOCK)
        .is_ok_and(|waiting| waiting.try_lock().is_ok())
}

/// Sends what it can and gives the number of records sent. A thread's failure is kept with that thread.
pub fn flush(store: &Store, config: &Config, flush: Flush) -> Result<usize> {
    let waiting = store.lock_file(WAITING_LOCK)?;
    let sending = store.lock_file(SENDING_LOCK)?;
    if flush == Flush::Due && waiting.try_lock().is_err() {
        return Ok(0);
    }
    sending.lock()?;
    drop(waiting);

    prune(store)?;
    let threads = threads_to_send(store, flush)?;
    if threads.is_empty() {
        return Ok(0);
    }
    let delta = Delta::find(config).map_err(Failure::temporary);
    let mut sent = 0;
    for thread in threads.iter().rev() {
        // The threads before it may have taken minutes.
        if !consent::is_recording(store, &thread.key)? {
            continue;
        }
        sent += send::attempt(store, &delta, thread)?;
        if flush == Flush::ToNewThreads
            && let Some(new_thread) = replace_if_refused(store, &thread.key)?
        {
            sent += send::attempt(store, &delta, &new_thread)?;
        }
    }
    Ok(sent)
}

fn replace_if_refused(store: &Store, key: &str) -> Result<Option<Thread>> {
    match store.thread(key)? {
        Some(thread) if thread.delivery.paused && thread.queued > 0 => {
            store.write(Action::UNLOGGED, |tx| {
                record::move_to_new_thread(tx, &thread)
            })?;
            store.thread(key)
        }
        _ => Ok(None),
    }
}

fn threads_to_send(store: &Store, flush: Flush) -> Result<Vec<Thread>> {
    let policy = Policy::load(store)?;
    let mut threads = store.threads()?;
    threads.retain(|thread| policy.records(thread));
    threads.retain(|thread| match flush {
        Flush::Due => thread.queued > 0 && is_due(&thread.delivery),
        Flush::All | Flush::ToNewThreads => thread.queued > 0 || awaits_news(&thread.delivery),
    });
    Ok(threads)
}

fn is_due(delivery: &Delivery) -> bool {
    let wait = delivery.retry_at.duration_since(time::now());
    !delivery.paused && (!wait.is_positive() || wait > IMPOSSIBLE_WAIT)
}

/// Delta has the thread, and may by now know its address or have got over an error.
fn awaits_news(delivery: &Delivery) -> bool {
    delivery.thread_id.is_some() && (delivery.url.is_none() || delivery.error.is_some())
}

/// Forgets the threads whose pi session is gone and that have been idle for a week.
pub(super) fn prune(store: &Store) -> Result<()> {
    for thread in store.threads()? {
        let is_idle =
            thread.queued == 0 && time::now().duration_since(thread.touched_at) > IDLE_LIMIT;
        if is_idle && session_is_gone(&thread) {
            store.forget_thread(&thread)?;
        }
    }
    Ok(())
}

fn session_is_gone(thread: &Thread) -> bool {
    match &thread.session_file {
        Some(file) => matches!(Path::new(file).try_exists(), Ok(false)),
        None => true,
    }
}
