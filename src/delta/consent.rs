//! Whether a thread may be recorded, and since when.

use anyhow::Result;
use jiff::Timestamp;

use super::old_extension;
use crate::{
    base::{caller::Person, config::recording_is_forbidden},
    store::{Action, RecordingChoice, Store, Thread, Tx, Upkeep},
};

/// Holds the time since which recording is on by default, or `off`.
const DEFAULT_SETTING: &str = "delta.recording";
/// Exists once the person has been told where threads are stored.
const TOLD_SETTING: &str = "delta.told";

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Default,
    Session(String),
}

/// What to do if the person has never been told where threads are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Consent {
    /// Go ahead and tell them. They typed the command, or have just agreed.
    Given,
    /// Change nothing, and ask.
    Ask,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Switched {
    On {
        scope: Scope,
        is_first_time: bool,
        /// The environment keeps it off all the same.
        is_forbidden: bool,
    },
    Off(Scope),
    NeedsConsent,
}

pub fn turn_on(store: &Store, _: Person, scope: Scope, consent: Consent) -> Result<Switched> {
    let is_first_time = !has_been_told(store)?;
    if is_first_time && consent == Consent::Ask {
        return Ok(Switched::NeedsConsent);
    }
    store.write(Action::UNLOGGED, |tx| {
        tx.set_setting(TOLD_SETTING, "")?;
        start_recording(tx, &scope)
    })?;
    store.want_upkeep(Upkeep::SendDueRecords);
    Ok(Switched::On {
        scope,
        is_first_time,
        is_forbidden: recording_is_forbidden(),
    })
}

/// What is already on keeps its starting time, so that events still on their way are recorded.
fn start_recording(tx: &Tx, scope: &Scope) -> Result<()> {
    match scope {
        Scope::Default => {
            let since = default_since(tx)?.unwrap_or(tx.now);
            tx.set_setting(DEFAULT_SETTING, &since.to_string())
        }
        Scope::Session(key) => {
            let since = recording_since(tx, key)?.unwrap_or(tx.now);
            tx.set_recording_choice(key, RecordingChoice::OnSince(since))
        }
    }
}

pub fn turn_off(store: &Store, _: Person, scope: Scope) -> Result<Switched> {
    store.write(Action::UNLOGGED, |tx| match &scope {
        Scope::Default => tx.set_setting(DEFAULT_SETTING, "off"),
        Scope::Session(key) => tx.set_recording_choice(key, RecordingChoice::Off),
    })?;
    Ok(Switched::Off(scope))
}

pub(super) fn has_been_told(store: &Store) -> Result<bool> {
    Ok(store.setting(TOLD_SETTING)?.is_some())
}

fn default_since(store: &Store) -> Result<Option<Timestamp>> {
    let setting = store.setting(DEFAULT_SETTING)?;
    Ok(setting.and_then(|since| since.parse().ok()))
}

/// When the thread began to record, if it is recording.
pub(super) fn recording_since(store: &Store, key: &str) -> Result<Option<Timestamp>> {
    if recording_is_forbidden() {
        return Ok(None);
    }
    match store.recording_choice(key)? {
        RecordingChoice::OnSince(since) => Ok(Some(since)),
        RecordingChoice::Off => Ok(None),
        RecordingChoice::FollowDefault => match default_since(store)? {
            Some(since) if !old_extension::was_turned_off(key) => Ok(Some(since)),
            _ => Ok(None),
        },
    }
}

pub fn is_recording(store: &Store, key: &str) -> Result<bool> {
    Ok(recording_since(store, key)?.is_some())
}

/// Copies a "no" from pi-delta-db, because its files may be deleted.
pub(super) fn keep_old_refusal(store: &Store, key: &str) -> Result<()> {
    let has_no_choice = store.recording_choice(key)? == RecordingChoice::FollowDefault;
    if has_no_choice && old_extension::was_turned_off(key) {
        store.write(Action::UNLOGGED, |tx| {
            tx.set_recording_choice(key, RecordingChoice::Off)
        })?;
    }
    Ok(())
}

/// The settings that hold for all threads, read once to judge many.
pub(super) struct Policy {
    is_on_by_default: bool,
    pub is_forbidden: bool,
}

impl Policy {
    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self {
            is_on_by_default: default_since(store)?.is_some(),
            is_forbidden: recording_is_forbidden(),
        })
    }

    pub fn records_by_default(&self) -> bool {
        self.is_on_by_default && !self.is_forbidden
    }

    pub fn records(&self, thread: &Thread) -> bool {
        match thread.choice {
            RecordingChoice::FollowDefault => self.records_by_default(),
            RecordingChoice::Off => false,
            RecordingChoice::OnSince(_) => !self.is_forbidden,
        }
    }
}
