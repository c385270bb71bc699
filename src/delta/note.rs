//! A text that the person or the agent sends to a thread on purpose.

use anyhow::{Result, bail};

use super::record::{self, Entry, Role};
use crate::{
    base::{config::recording_is_forbidden, text, time},
    store::{Action, Store},
};

pub struct Note<'a> {
    pub title: Option<&'a str>,
    pub role: Role,
    pub text: &'a str,
}

#[derive(Debug)]
pub struct Queued;

#[derive(Debug)]
pub enum NoteRefusal {
    Empty,
    Forbidden,
    OffForSession,
    OffByDefault,
}

/// Queues a note for the session's thread, or for a new thread when there is no session.
pub fn queue_note(store: &Store, session: Option<&str>, note: &Note) -> Result<Queued> {
    if note.text.trim().is_empty() {
        bail!(NoteRefusal::Empty);
    }
    let key = match session {
        Some(session) => session.to_owned(),
        None => format!("note-{}", time::now().as_millisecond()),
    };
    let title = note.title.filter(|title| !title.trim().is_empty());
    // A thread is titled once, so the title also heads the text.
    let message = match title {
        Some(title) => format!("# {}\n\n{}", text::one_line(title), note.text),
        None => note.text.to_owned(),
    };
    let title = title.unwrap_or(note.text);
    let is_queued = store.write(Action::UNLOGGED, |tx| {
        record::queue(tx, &key, Some(title), Entry::Message(note.role, message))
    })?;
    if is_queued {
        return Ok(Queued);
    }
    bail!(match session {
        _ if recording_is_forbidden() => NoteRefusal::Forbidden,
        Some(_) => NoteRefusal::OffForSession,
        None => NoteRefusal::OffByDefault,
    })
}
