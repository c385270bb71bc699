//! What is being recorded, and what waits to be sent.

use anyhow::Result;
use serde::Serialize;

use super::consent::{self, Policy};
use crate::store::{Delivery, Store};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// For the session asked about, else the default.
    pub recording: bool,
    /// The environment keeps all recording off.
    #[serde(skip)]
    pub is_forbidden: bool,
    /// The person has not yet been told where threads are stored.
    #[serde(skip)]
    pub needs_consent: bool,
    /// In all threads.
    pub queued: usize,
    /// The session's thread, else the one that most needs attention.
    pub thread_id: Option<String>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub last_error: Option<String>,
    pub threads: Vec<ThreadStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ThreadStatus {
    pub session: String,
    pub recording: bool,
    pub title: Option<String>,
    pub queued: usize,
    #[serde(flatten)]
    pub delivery: Delivery,
}

impl Status {
    /// Reads the store alone, so it never waits for Delta.
    pub fn load(store: &Store, session: Option<&str>) -> Result<Self> {
        let policy = Policy::load(store)?;
        let mut threads = Vec::new();
        for thread in store.threads()? {
            threads.push(ThreadStatus {
                recording: policy.records(&thread),
                session: thread.key,
                title: thread.title,
                queued: thread.queued,
                delivery: thread.delivery,
            });
        }
        let recording = match session {
            Some(session) => consent::is_recording(store, session)?,
            None => policy.records_by_default(),
        };
        let shown = thread_to_show(&threads, session)
            .cloned()
            .unwrap_or_default();
        Ok(Self {
            recording,
            is_forbidden: policy.is_forbidden,
            needs_consent: !consent::has_been_told(store)?,
            queued: threads.iter().map(|thread| thread.queued).sum(),
            thread_id: shown.delivery.thread_id,
            title: shown.title,
            url: shown.delivery.url,
            last_error: shown.delivery.error,
            threads,
        })
    }

    /// How many records wait because their thread's recording is off.
    pub fn held(&self) -> usize {
        let off = self.threads.iter().filter(|thread| !thread.recording);
        off.map(|thread| thread.queued).sum()
    }

    /// The errors that keep records from being sent.
    pub fn blocking_errors(&self) -> Vec<&str> {
        self.threads
            .iter()
            .filter(|thread| thread.recording && thread.queued > 0)
            .filter_map(|thread| thread.delivery.error.as_deref())
            .collect()
    }
}

fn thread_to_show<'a>(
    threads: &'a [ThreadStatus],
    session: Option<&str>,
) -> Option<&'a ThreadStatus> {
    if let Some(session) = session {
        return threads.iter().find(|thread| thread.session == session);
    }
    let failing = threads
        .iter()
        .find(|thread| thread.delivery.error.is_some());
    failing.or(threads.first())
}
