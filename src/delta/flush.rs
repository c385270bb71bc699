//! Sends the outbox. A retry sends the same bytes under the same numbers, and only a receipt releases a record.

use std::{path::Path, time::Duration};

use anyhow::Result;
use jiff::SignedDuration;
use serde_json::Value;

use super::cli::{Delta, Failure, NEW_THREAD};
use crate::{
    base::{config::Config, text, time},
    store::{Action, Delivery, Store, Thread},
};

const SOURCE: &str = "drafts-tui";
const BATCH_BYTES: usize = 2_000_000;
const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    /// The threads whose back-off has passed.
    Due,
    /// Paused ones too.
    All,
    /// Like `All`, but the records of a thread that is refused again go to a new thread.
    ToNewThreads,
}

fn is_wanted(thread: &Thread, flush: Flush) -> bool {
    let Delivery {
        thread_id,
        url,
        error,
        ..
    } = &thread.delivery;
    let is_unsettled = thread_id.is_some() && (url.is_none() || error.is_some());
    let has_work = thread.queued > 0 || (flush != Flush::Due && is_unsettled);
    // A wait longer than any back-off means that the clock was set back.
    let wait = thread.delivery.retry_at.as_second() - time::now().as_second();
    let is_due = !thread.delivery.paused && (thread.delivery.retry_at <= time::now() || wait > 600);
    thread.recording && has_work && (is_due || flush != Flush::Due)
}

fn is_abandoned(thread: &Thread) -> bool {
    let is_gone = thread
        .session_file
        .as_ref()
        .is_none_or(|file| Path::new(file).try_exists().is_ok_and(|exists| !exists));
    thread.queued == 0 && time::now().duration_since(thread.touched_at) > IDLE_LIMIT && is_gone
}

/// Whether a record is due, with no process already waiting its turn to send it.
pub fn needs_a_sender(store: &Store) -> bool {
    let Ok(threads) = store.threads() else {
        return false;
    };
    threads.iter().any(|thread| is_wanted(thread, Flush::Due))
        && store
            .lock_file("delta-next.lock")
            .is_ok_and(|next| next.try_lock().is_ok())
}

/// Removes the bindings whose pi session is gone and that have been idle for a week.
pub(super) fn prune(store: &Store) -> Result<()> {
    store
        .threads()?
        .iter()
        .filter(|thread| is_abandoned(thread))
        .try_for_each(|thread| store.forget_thread(thread))
}

/// Sends what it can and gives the number of records sent. A thread's failure is kept with that thread.
pub fn flush(store: &Store, config: &Config, flush: Flush) -> Result<usize> {
    // One process sends and at most one waits its turn; that one will see whatever a third came to send.
    let (next, sending) = (
        store.lock_file("delta-next.lock")?,
        store.lock_file("delta.lock")?,
    );
    if flush == Flush::Due && next.try_lock().is_err() {
        return Ok(0);
    }
    sending.lock()?;
    drop(next);
    prune(store)?;
    let (mut delta, mut sent) = (None, 0);
    let mut attempt = |thread: &Thread| {
        let mut sender = Sender {
            store,
            delivery: thread.delivery.clone(),
            thread,
            sent: 0,
            upload_error: None,
        };
        let outcome =
            match delta.get_or_insert_with(|| Delta::find(config).map_err(Failure::passing)) {
                Ok(delta) => sender.send(delta),
                Err(failure) => Err(failure.clone().into()),
            };
        sent += sender.sent;
        sender.finish(outcome)
    };
    for thread in store
        .threads()?
        .iter()
        .rev()
        .filter(|thread| is_wanted(thread, flush))
    {
        // The threads before it may have taken minutes.
        if !store.is_recording(&thread.key)? {
            continue;
        }
        attempt(thread)?;
        let refused = store
            .thread(&thread.key)?
            .filter(|thread| thread.delivery.paused && thread.queued > 0);
        if let Some(refused) = refused.filter(|_| flush == Flush::ToNewThreads) {
            store.write(Action::UNLOGGED, |tx| tx.restart_thread(&refused))?;
            store
                .thread(&thread.key)?
                .iter()
                .try_for_each(&mut attempt)?;
        }
    }
    Ok(sent)
}

struct Sender<'a> {
    store: &'a Store,
    thread: &'a Thread,
    delivery: Delivery,
    sent: usize,
    /// Delta has the records on this computer and could not pass them on.
    upload_error: Option<String>,
}

impl Sender<'_> {
    fn arguments<'a>(&'a self, command: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
        [
            &[
                "thread",
                command,
                "--source",
                SOURCE,
                "--external-id",
                &self.thread.external_id,
            ],
            rest,
        ]
        .concat()
    }

    fn send(&mut self, delta: &Delta) -> Result<()> {
        let (store, key) = (self.store, self.thread.key.as_str());
        let thread_id = self
            .delivery
            .thread_id
            .clone()
            .map_or_else(|| self.create(delta), Ok)?;
        self.check_counter(delta, &thread_id)?;
        while let batch = store.queued_records(key, BATCH_BYTES)?
            && let Some((last, _)) = batch.last()
            && store.is_recording(key)?
        {
            store.note_offered(self.thread, *last)?;
            let input: String = batch
                .iter()
                .flat_map(|(_, record)| [record, "\n"])
                .collect();
            let arguments = self.arguments("append", &["--acknowledge", "local", "--", &thread_id]);
            let (receipts, outcome) = delta.run(&arguments, input.into_bytes());
            let confirmed = batch
                .iter()
                .zip(&receipts)
                .take_while(|((sequence, _), receipt)| confirms(receipt, &thread_id, *sequence));
            let confirmed = confirmed.count();
            if let Some((last, _)) = batch[..confirmed].last() {
                store.release_records(key, *last)?;
                (self.sent, self.delivery.failures) = (self.sent + confirmed, 0);
            }
            if confirmed < batch.len() {
                outcome?;
                return Err(Failure::passing(
                    "Delta gave no receipt for some records; they will be sent again",
                )
                .into());
            }
        }
        if self.delivery.url.is_none() && self.sent > 0 {
            // The address exists only once the upload has begun, and its absence is no failure.
            let _ = self.check_counter(delta, &thread_id);
        }
        Ok(())
    }

    /// Creating is idempotent, so a kill between Delta's answer and our note of it makes no second thread.
    fn create(&mut self, delta: &Delta) -> Result<String> {
        let listed = delta.ask(&["org", "list"])?;
        let organizations = listed["organizations"]
            .as_array()
            .map(Vec::as_slice)
            .unwrap_or_default();
        let organization = organizations
            .iter()
            .find(|one| one["current"] == true)
            .or(organizations.first());
        let organization = organization.and_then(|one| one["id"].as_str());
        let organization = organization.ok_or_else(|| {
            Failure::lasting("your Delta account has no organization; join one, then run `drafts-tui delta flush`")
        })?;
        let created = delta.ask(&self.arguments(
            "create",
            &["--organization", organization, "--visibility", "private"],
        ))?;
        let thread_id = created["thread_id"]
            .as_str()
            .ok_or_else(|| Failure::passing("Delta named no thread"))?;
        self.delivery.thread_id = Some(thread_id.to_owned());
        self.store.save_delivery(&self.thread.key, &self.delivery)?;
        Ok(thread_id.to_owned())
    }

    /// Delta's next number must lie between our oldest unconfirmed one and the first that it was never handed.
    /// Beyond that it holds other records under our numbers, and might call ours duplicates.
    fn check_counter(&mut self, delta: &Delta, thread_id: &str) -> Result<()> {
        let status = delta.ask(&self.arguments("status", &["--", thread_id]))?;
        if status["thread_id"] != thread_id {
            return Err(Failure::passing("Delta's status was not for this thread").into());
        }
        self.delivery.url = status["url"]
            .as_str()
            .map(str::to_owned)
            .or(self.delivery.url.take());
        self.upload_error = (status["upload"]["state"] == "failed").then(|| {
            let why = text::clip(
                status["upload"]["error"]["message"]
                    .as_str()
                    .unwrap_or("no reason given"),
                300,
            );
            format!(
                "Delta has the records but could not upload them ({why}); open the thread in Delta"
            )
        });
        let Some(now) = self.store.thread(&self.thread.key)? else {
            return Ok(());
        };
        let (theirs, oldest) = (
            status["producer"]["next_sequence"].as_i64().unwrap_or(1),
            now.next_sequence - now.queued as i64,
        );
        let problem = match theirs {
            _ if theirs < oldest => "Delta has lost records that it confirmed",
            _ if theirs > oldest.max(self.store.last_offered(self.thread)? + 1) => {
                "the thread has records that did not come from this store"
            }
            _ => return Ok(()),
        };
        Err(Failure::lasting(format!(
            "{problem} (it expects record {theirs}, not {oldest}); {NEW_THREAD}"
        ))
        .into())
    }

    fn finish(mut self, outcome: Result<()>) -> Result<()> {
        let failure = outcome
            .err()
            .map(anyhow::Error::downcast::<Failure>)
            .transpose()?;
        let delivery = &mut self.delivery;
        delivery.failures = if failure.is_some() {
            delivery.failures + 1
        } else {
            0
        };
        let back_off = Duration::from_secs((1 << delivery.failures.min(5)).min(30));
        let wait = failure.as_ref().map(|failure| {
            failure
                .retry_after
                .unwrap_or(back_off)
                .min(Duration::from_secs(300))
        });
        delivery.retry_at = wait
            .and_then(|wait| time::now().checked_add(wait).ok())
            .unwrap_or_default();
        delivery.paused = failure.as_ref().is_some_and(|failure| !failure.retryable);
        let describe = |failure: Failure| {
            let advice = failure
                .advice
                .map(|advice| format!("; {advice}"))
                .unwrap_or_default();
            format!(
                "{}{failure}{advice}",
                if failure.retryable { "" } else { "paused: " }
            )
        };
        delivery.error = failure.map(describe).or(self.upload_error);
        self.store.save_delivery(&self.thread.key, delivery)
    }
}

fn confirms(receipt: &Value, thread_id: &str, sequence: i64) -> bool {
    let is_released = ["recorded", "duplicate", "fenced"]
        .iter()
        .any(|disposition| receipt["disposition"] == *disposition);
    is_released
        && receipt["thread_id"] == thread_id
        && receipt["sequence"] == sequence
        && receipt["turn_sequence"].is_null()
}
