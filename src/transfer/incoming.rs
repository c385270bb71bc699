//! An item on its way in, from an import or a capture.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, FieldsExt, Kind},
    store::{Content, FileState, Fingerprint, NewItem, Newcomer, Replaced},
};

/// It is checked, redacted and compressed.
pub struct Incoming {
    pub content: Content,
    pub origin: Origin,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub capture: Capture,
    /// What it is known by from one import to the next.
    pub fingerprint: Fingerprint,
    pub file: Option<FoundIn>,
    /// Set for a Markdown file that is not one of our exports.
    pub note: Option<NoteFacts>,
    /// Set for a note, which may have to be read again as version 0.1.0 read it.
    pub written: Option<WrittenNote>,
    /// Set for a record from one of our own exports.
    pub export: Option<ExportFacts>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum Capture {
    No,
    /// A tool's result that stands alone.
    Result,
    /// Text that the model wrote and handed to a tool. It waits for review.
    ModelText,
    /// A page that was cut short.
    PartOfPage,
    WholePage,
}

pub struct FoundIn {
    pub path: String,
    /// The same whichever project the import is run from.
    fingerprint: Fingerprint,
}

#[derive(Clone, Copy)]
pub struct NoteFacts {
    /// Its title is only the name of its file, and so changes with that.
    pub is_named_after_file: bool,
    /// Its date is written in it or in its name, and is not just the file's time.
    pub states_date: bool,
}

pub struct WrittenNote {
    pub text: String,
    /// As it was named to the import.
    pub path: PathBuf,
}

pub struct ExportFacts {
    pub uid: String,
    pub id: Option<Id>,
    pub parent_uid: Option<String>,
    pub replaced: Replaced,
    /// The note that the item followed in its own store.
    pub path: Option<String>,
    pub file_state: Option<FileState>,
}

impl Incoming {
    pub fn new(kind: Kind, fields: Fields, origin: Origin, created_at: Timestamp) -> Result<Self> {
        let mut fields = (kind.check)(fields)?;
        (kind.switch_off)(&mut fields);
        let content = Content::new(kind, fields)?;
        Ok(Self {
            fingerprint: fingerprint(&origin.project, &content),
            content,
            origin,
            created_at,
            updated_at: created_at,
            capture: Capture::No,
            file: None,
            note: None,
            written: None,
            export: None,
        })
    }

    /// Names the file that it came from, so that reading that file from another project is a repeat too.
    pub fn found_in(mut self, path: &str) -> Self {
        self.file = Some(FoundIn {
            path: path.to_owned(),
            fingerprint: fingerprint(path, &self.content),
        });
        self
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        match &self.file {
            Some(file) => vec![file.fingerprint, self.fingerprint],
            None => vec![self.fingerprint],
        }
    }

    pub fn is_capture(&self) -> bool {
        self.capture != Capture::No
    }

    pub fn title(&self) -> &str {
        self.content.fields().title()
    }

    pub fn as_newcomer(&self) -> Newcomer<'_> {
        Newcomer {
            captured: self.is_capture(),
            ..Newcomer::of(&self.content, &self.origin.project)
        }
    }

    pub fn as_item(&self, id: Id) -> NewItem<'_> {
        NewItem {
            id,
            content: &self.content,
            origin: &self.origin,
            created_at: self.created_at,
            updated_at: self.updated_at,
            captured: self.is_capture(),
        }
    }
}

/// `place` is a project or a file. Stores keep these, so how they are made must not change.
fn fingerprint(place: &str, content: &Content) -> Fingerprint {
    let kind = content.kind();
    let text = match content.identity() {
        Some(identity) if kind.long_body => identity.to_string(),
        _ => content.digest().to_string(),
    };
    fingerprint_of(place, &text, kind, content.fields())
}

/// The same, given the hash of the text.
pub fn fingerprint_of(place: &str, text_hash: &str, kind: Kind, fields: &Fields) -> Fingerprint {
    let url = kind.url_of(fields).unwrap_or_default();
    let tags = fields.tags().join(",");
    Fingerprint::of(&[place, text_hash, fields.title(), url, &tags])
}
