//! What the person has said about drafts and seen of them: notes, reasons for declining, and seen revisions.

use std::ops::Range;

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;

use super::{SendBackId, Store, Tx, authors::read_send_back};
use crate::{base::id::Id, redact};

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub struct NoteId(pub(super) i64);

/// A comment that the person pinned to part of a draft.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    #[serde(skip)]
    pub id: NoteId,
    pub quote: String,
    pub comment: String,
    /// The revision that it was pinned to.
    pub revision: u32,
    /// The bytes that it covers in that revision's document.
    #[serde(skip)]
    pub place: Range<usize>,
    /// The revision that answered it. None until then, and also after that revision has been undone.
    pub answered_by: Option<u32>,
    /// The open send-back with which it went to the draft's author.
    #[serde(skip)]
    pub send_back: Option<SendBackId>,
    /// It was removed, edited or sent again.
    #[serde(skip)]
    pub is_closed: bool,
    /// What a reader needs beside the quote to find its place. It is worked out for sending, and not stored.
    #[serde(skip)]
    pub whereabouts: Option<String>,
}

pub struct NewNote<'a> {
    pub revision: u32,
    pub place: Range<usize>,
    pub quote: &'a str,
    pub comment: &'a str,
}

impl Note {
    pub fn is_unsent(&self) -> bool {
        self.answered_by.is_none() && self.send_back.is_none()
    }
}

impl Store {
    /// All of a draft's notes, closed ones too, oldest first.
    pub fn notes(&self, draft: Id) -> Result<Vec<Note>> {
        let sql = "SELECT draft, quote, comment, revision, start, end, answered_by, is_closed,
                (SELECT o.id FROM open_send_backs o WHERE o.id = send_back), id
            FROM notes WHERE draft = ? ORDER BY id";
        let mut notes = self.all_readable(sql, [draft], |row| {
            Ok(Note {
                id: NoteId(row.get(9)?),
                quote: row.get(1)?,
                comment: row.get(2)?,
                revision: row.get(3)?,
                place: row.get(4)?..row.get(5)?,
                answered_by: row.get(6)?,
                is_closed: row.get(7)?,
                send_back: read_send_back(row, 8)?,
                whereabouts: None,
            })
        })?;
        if notes.iter().any(|note| note.answered_by.is_some()) {
            let lineage = self.lineage(draft)?;
            for note in &mut notes {
                note.answered_by.take_if(|number| !lineage.contains(number));
            }
        }
        Ok(notes)
    }

    /// The draft's current revision, and all that it was made from.
    fn lineage(&self, draft: Id) -> Result<Vec<u32>> {
        let sql = "WITH RECURSIVE lineage(number) AS (
                SELECT revision FROM drafts WHERE id = ?1
                UNION SELECT previous FROM revisions JOIN lineage USING (number)
                    WHERE draft = ?1 AND previous IS NOT NULL)
            SELECT number FROM lineage";
        self.all(sql, [draft], |row| row.get(0))
    }

    pub fn seen_revisions(&self, draft: Id) -> Result<Vec<u32>> {
        let sql = "SELECT number FROM seen_revisions WHERE draft = ?";
        self.all(sql, [draft], |row| row.get(0))
    }

    pub(super) fn reason(&self, draft: Id) -> Result<Option<String>> {
        self.one(
            "SELECT reason FROM reasons WHERE draft = ?",
            [draft],
            |row| row.get(0),
        )
    }
}

impl Tx<'_> {
    pub fn insert_note(&self, draft: Id, new: &NewNote) -> Result<NoteId> {
        let sql = "INSERT INTO notes (draft, revision, start, end, quote, comment) VALUES (?, ?, ?, ?, ?, ?)";
        let values = params![
            draft,
            new.revision,
            new.place.start,
            new.place.end,
            redact::text(new.quote),
            redact::text(new.comment)
        ];
        Ok(NoteId(self.insert(sql, values)?))
    }

    /// The note is only closed: if it has been sent, or is with the model now, it still tells what was asked for.
    pub fn remove_note(&self, draft: Id, note: NoteId) -> Result<()> {
        let sql = "UPDATE notes SET is_closed = 1 WHERE draft = ? AND id = ?";
        self.execute(sql, params![draft, note.0])?;
        Ok(())
    }

    pub fn mark_answered(&self, note: NoteId, revision: u32) -> Result<()> {
        self.execute(
            "UPDATE notes SET answered_by = ? WHERE id = ?",
            params![revision, note.0],
        )?;
        Ok(())
    }

    pub fn mark_seen(&self, draft: Id, revision: u32) -> Result<()> {
        self.execute(
            "REPLACE INTO seen_revisions VALUES (?, ?)",
            params![draft, revision],
        )?;
        Ok(())
    }

    /// Gives the reason as it was stored.
    pub fn set_reason(&self, draft: Id, reason: Option<&str>) -> Result<Option<String>> {
        match reason {
            Some(reason) => self.execute(
                "REPLACE INTO reasons VALUES (?, ?)",
                params![draft, redact::text(reason)],
            )?,
            None => self.execute("DELETE FROM reasons WHERE draft = ?", [draft])?,
        };
        self.reason(draft)
    }
}
