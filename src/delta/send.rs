//! Sends one thread's records. A retry sends the same bytes under the same numbers, and only a receipt releases one.

use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{
    Delta, Failure, Remedy, cli, consent,
    reply::{Created, Disposition, Organizations, Receipt, ThreadState, Upload},
};
use crate::{
    base::{text, time},
    store::{Delivery, QueuedRecord, Store, Thread},
};

const SOURCE: &str = "drafts-tui";
const BATCH_BYTES: usize = 2_000_000;
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(300);

struct Attempt<'a> {
    store: &'a Store,
    thread: &'a Thread,
    delivery: Delivery,
    sent: usize,
    /// Delta has the records on this computer and could not pass them on.
    upload_error: Option<String>,
}

/// Gives the number of records sent, and saves how it went. Only a failure of the store is an error.
pub fn attempt(store: &Store, delta: &Result<Delta, Failure>, thread: &Thread) -> Result<usize> {
    let mut attempt = Attempt {
        store,
        thread,
        delivery: thread.delivery.clone(),
        sent: 0,
        upload_error: None,
    };
    let failure = match delta {
        Ok(delta) => match attempt.send(delta) {
            Ok(()) => None,
            Err(error) => Some(error.downcast::<Failure>()?),
        },
        Err(not_installed) => Some(not_installed.clone()),
    };
    match failure {
        Some(failure) => attempt.note_failure(&failure),
        None => attempt.note_success(),
    }
    store.save_delivery(&thread.key, &attempt.delivery)?;
    Ok(attempt.sent)
}

impl Attempt<'_> {
    fn arguments<'a>(&'a self, command: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
        let mut arguments = vec!["thread", command, "--source", SOURCE];
        arguments.extend(["--external-id", &self.thread.external_id]);
        arguments.extend(rest);
        arguments
    }

    fn send(&mut self, delta: &Delta) -> Result<()> {
        let thread_id = match self.delivery.thread_id.clone() {
            Some(thread_id) => thread_id,
            None => self.create(delta)?,
        };
        let expected = self.fetch_state(delta, &thread_id)?;
        self.check_sequence(expected)?;
        while consent::is_recording(self.store, &self.thread.key)? {
            let batch = self.store.queued_records(&self.thread.key, BATCH_BYTES)?;
            let Some(last) = batch.last() else {
                break;
            };
            self.store.note_offered(self.thread, last.sequence)?;
            self.append(delta, &thread_id, &batch)?;
        }
        if self.delivery.url.is_none() && self.sent > 0 {
            // The address exists only once the upload has begun, and its absence is no failure.
            let _ = self.fetch_state(delta, &thread_id);
        }
        Ok(())
    }

    /// Creating is idempotent, so a kill between Delta's answer and our note of it makes no second thread.
    fn create(&mut self, delta: &Delta) -> Result<String> {
        let Organizations { organizations } = delta.ask(&["org", "list"])?;
        let current = organizations
            .iter()
            .find(|organization| organization.current);
        let Some(organization) = current.or(organizations.first()) else {
            let message = "your Delta account has no organization";
            bail!(Failure::permanent(message, Remedy::JoinOrganization));
        };
        let options = [
            "--organization",
            &organization.id,
            "--visibility",
            "private",
        ];
        let Created { thread_id } = delta.ask(&self.arguments("create", &options))?;
        self.delivery.thread_id = Some(thread_id.clone());
        self.store.save_delivery(&self.thread.key, &self.delivery)?;
        Ok(thread_id)
    }

    /// Notes the thread's address and how its upload went, and gives the number that Delta expects next.
    fn fetch_state(&mut self, delta: &Delta, thread_id: &str) -> Result<i64, Failure> {
        let state: ThreadState = delta.ask(&self.arguments("status", &["--", thread_id]))?;
        if state.thread_id != thread_id {
            return Err(Failure::temporary("Delta's status was not for this thread"));
        }
        if state.url.is_some() {
            self.delivery.url = state.url;
        }
        self.upload_error = None;
        if let Some(Upload::Failed { error }) = &state.upload {
            let reason = error
                .as_ref()
                .map_or("no reason given", |error| &error.message);
            self.upload_error = Some(format!(
                "Delta has the records but could not upload them ({}); open the thread in Delta",
                text::clip(reason, 300)
            ));
        }
        Ok(state.producer.map_or(1, |producer| producer.next_sequence))
    }

    /// Delta's next number must lie between our oldest unconfirmed one and the first that it was never handed.
    /// Beyond that it holds other records under our numbers, and might call ours duplicates.
    fn check_sequence(&self, expected: i64) -> Result<()> {
        let Some(thread) = self.store.thread(&self.thread.key)? else {
            return Ok(());
        };
        let oldest = thread.next_sequence - thread.queued as i64;
        let first_never_offered = self.store.last_offered(self.thread)? + 1;
        let problem = if expected < oldest {
            "Delta has lost records that it confirmed"
        } else if expected > oldest.max(first_never_offered) {
            "the thread has records that did not come from this store"
        } else {
            return Ok(());
        };
        let message = format!("{problem} (it expects record {expected}, not {oldest})");
        bail!(Failure::permanent(message, Remedy::NewThread))
    }

    /// A batch is not atomic, so the receipts count even if the command then fails.
    fn append(&mut self, delta: &Delta, thread_id: &str, batch: &[QueuedRecord]) -> Result<()> {
        let mut input = String::new();
        for record in batch {
            input.push_str(&record.json);
            input.push('\n');
        }
        let arguments = self.arguments("append", &["--acknowledge", "local", "--", thread_id]);
        let answers = delta.run(&arguments, input.into_bytes());
        let mut failure = answers.failure;
        let mut confirmed = 0;
        for (record, answer) in batch.iter().zip(answers.values) {
            match cli::read_answer(answer) {
                Ok(receipt) if confirms(&receipt, thread_id, record) => confirmed += 1,
                Ok(_) => break,
                Err(unreadable) => {
                    failure.get_or_insert(unreadable);
                    break;
                }
            }
        }
        if let Some(last) = batch[..confirmed].last() {
            self.store
                .release_records(&self.thread.key, last.sequence)?;
            self.sent += confirmed;
            self.delivery.failures = 0;
        }
        if confirmed < batch.len() {
            let unexplained = "Delta gave no receipt for some records; they will be sent again";
            bail!(failure.unwrap_or_else(|| Failure::temporary(unexplained)));
        }
        Ok(())
    }

    fn note_success(&mut self) {
        self.delivery.failures = 0;
        self.delivery.retry_at = Timestamp::default();
        self.delivery.paused = false;
        self.delivery.error = self.upload_error.take();
    }

    fn note_failure(&mut self, failure: &Failure) {
        let delivery = &mut self.delivery;
        delivery.failures += 1;
        let wait = match failure.retry_after {
            Some(requested) => requested.min(LONGEST_REQUESTED_WAIT),
            None => {
                Duration::from_secs(2_u64.saturating_pow(delivery.failures)).min(LONGEST_BACK_OFF)
            }
        };
        delivery.retry_at = time::now().checked_add(wait).unwrap_or_default();
        delivery.paused = !failure.retryable;
        let state = if delivery.paused { "paused: " } else { "" };
        delivery.error = Some(match failure.remedy {
            Some(remedy) => format!("{state}{failure}; {remedy}"),
            None => format!("{state}{failure}"),
        });
    }
}

/// We send no turns, so a receipt that names one is for another record.
fn confirms(receipt: &Receipt, thread_id: &str, record: &QueuedRecord) -> bool {
    receipt.disposition != Disposition::Unknown
        && receipt.thread_id == thread_id
        && receipt.sequence == record.sequence
        && receipt.turn_sequence.is_none()
}
