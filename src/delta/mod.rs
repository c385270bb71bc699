//! Recording to Zed's Delta through the store's outbox, and reading threads back.

mod cli;
mod flush;
pub mod old_extension;
pub mod read;
mod review;
pub mod session;

use anyhow::{Result, ensure};
use serde::Serialize;

pub use self::{
    cli::Delta,
    flush::{Flush, flush, needs_a_sender},
    review::{ReviewEvent, record_review},
};
use crate::{
    base::{text, time},
    store::{self, Action, Record, Role, Store, Thread},
};

const CONSENT: &str =
    "Threads are stored on Delta's servers and cannot be erased. Secrets are redacted first.";
const TOLD_SETTING: &str = "delta.told";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// For the session asked about, else the default.
    pub recording: bool,
    /// In all threads.
    pub queued: usize,
    /// The session's thread, else the one that most needs attention.
    pub thread_id: Option<String>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub last_error: Option<String>,
    pub threads: Vec<Thread>,
}

impl Status {
    /// Reads the store alone, so it never waits for Delta.
    pub fn load(store: &Store, session: Option<&str>) -> Result<Self> {
        let threads = store.threads()?;
        let focus = match session {
            Some(session) => threads.iter().find(|thread| thread.key == session),
            None => threads
                .iter()
                .find(|thread| thread.delivery.error.is_some())
                .or(threads.first()),
        };
        let delivery = focus
            .map(|thread| thread.delivery.clone())
            .unwrap_or_default();
        Ok(Self {
            recording: session.map_or_else(
                || store.records_by_default(),
                |session| store.is_recording(session),
            )?,
            queued: threads.iter().map(|thread| thread.queued).sum(),
            thread_id: delivery.thread_id,
            title: focus.and_then(|thread| thread.title.clone()),
            url: delivery.url,
            last_error: delivery.error,
            threads,
        })
    }

    /// Labels and values. The empty values are not worth showing.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let forbidden = if store::recording_is_forbidden() {
            " (PI_DELTA_RECORD=0)"
        } else {
            ""
        };
        let held: usize = self
            .threads
            .iter()
            .filter(|thread| !thread.recording)
            .map(|thread| thread.queued)
            .sum();
        let held = if held > 0 {
            format!(" ({held} held while recording is off)")
        } else {
            String::new()
        };
        vec![
            (
                "recording",
                format!("{}{forbidden}", if self.recording { "on" } else { "off" }),
            ),
            ("queued", format!("{}{held}", self.queued)),
            ("thread", self.thread_id.clone().unwrap_or_default()),
            ("title", self.title.clone().unwrap_or_default()),
            ("url", self.url.clone().unwrap_or_default()),
            ("last error", self.last_error.clone().unwrap_or_default()),
        ]
    }
}

/// What the person must know before recording, unless they have been told.
pub fn untold_consent(store: &Store) -> Result<Option<&'static str>> {
    Ok(store.setting(TOLD_SETTING)?.is_none().then_some(CONSENT))
}

/// Sets the default, or one session's choice, and says what holds now.
pub fn turn(
    store: &Store,
    _: crate::base::caller::Person,
    session: Option<&str>,
    on: bool,
) -> Result<String> {
    let consent = untold_consent(store)?.filter(|_| on);
    store.write(Action::UNLOGGED, |tx| {
        consent
            .iter()
            .try_for_each(|_| tx.set_setting(TOLD_SETTING, ""))?;
        session.map_or_else(
            || tx.set_default_recording(on),
            |session| tx.set_recording(session, on),
        )
    })?;
    store.want_upkeep(crate::store::Upkeep::SendDueRecords);
    let scope = if session.is_some() {
        "for this session"
    } else {
        "by default"
    };
    let mut report = format!(
        "Delta recording is {} {scope}.",
        if on { "on" } else { "off" }
    );
    report.extend(consent.map(|consent| format!(" {consent}")));
    report.extend(
        (on && store::recording_is_forbidden())
            .then_some(" PI_DELTA_RECORD=0 keeps it off in this environment."),
    );
    Ok(report)
}

/// Queues a text for the session's thread, or for a new thread when there is no session.
pub fn store_text(
    store: &Store,
    session: Option<&str>,
    title: Option<&str>,
    role: Role,
    content: &str,
) -> Result<String> {
    ensure!(!content.trim().is_empty(), "text: must not be empty");
    let title = title.filter(|title| !title.trim().is_empty());
    let key = session.map_or_else(
        || format!("note-{}", time::now().as_millisecond()),
        str::to_owned,
    );
    // A thread is titled once, so the title also heads the text.
    let message = title.map_or_else(
        || content.to_owned(),
        |title| format!("# {}\n\n{content}", text::one_line(title)),
    );
    let queued = store.write(Action::UNLOGGED, |tx| {
        tx.record(
            &key,
            title.or(Some(content)),
            Record::Message(role, message),
        )
    })?;
    let remedy = match session {
        _ if store::recording_is_forbidden() => "PI_DELTA_RECORD=0 keeps it off",
        Some(_) => "the user can turn it on with `/delta on`",
        None => "the user can turn it on with `drafts-tui delta on`",
    };
    ensure!(
        queued,
        "Delta recording is off, so nothing was stored; {remedy}"
    );
    store.want_upkeep(crate::store::Upkeep::SendDueRecords);
    Ok("Queued for Delta.".to_owned())
}
