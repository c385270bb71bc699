//! The review queue at a glance, and the text that a person has typed but not sent.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{Standing, Status, Store, drafts::read_standing, rows};
use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{Kind, Op},
    redact,
};

/// A review session that still has pending drafts, with all its drafts in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: i64,
    /// The start of the request.
    pub prompt: String,
    pub created_at: Timestamp,
    pub origin: Origin,
    pub entries: Vec<Entry>,
}

/// What a list needs to know of a draft.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: Id,
    pub kind: Kind,
    pub op: Op,
    pub title: String,
    /// Joined by commas, which no tag holds.
    pub tags: String,
    pub source_type: String,
    pub standing: Standing,
}

impl Session {
    /// What a list calls it.
    pub fn name(&self) -> String {
        if self.prompt.trim().is_empty() {
            "proposed".to_owned()
        } else {
            text::clip(&self.prompt, 80)
        }
    }
}

impl Entry {
    pub fn is_pending(&self) -> bool {
        self.standing.status == Status::Pending
    }
}

/// What a piece of unsent text is for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Unsent {
    Correction(Id),
    /// A hand edit of a draft or an item.
    Edit(Id),
    Blank(&'static str),
    Request,
}

impl Unsent {
    fn key(self) -> (&'static str, i64) {
        match self {
            Self::Correction(id) => ("correction", id.0),
            Self::Edit(id) => ("edit", id.0),
            Self::Blank(kind) => (kind, 0),
            Self::Request => ("request", 0),
        }
    }
}

impl Store {
    /// The sessions with pending drafts, oldest first.
    pub fn open_sessions(&self) -> Result<Vec<Session>> {
        let sessions = "SELECT id, substr(prompt, 1, 500), created_at, project, folder, session, session_name, model
            FROM sessions WHERE id IN (SELECT session_id FROM drafts WHERE status = 'pending') ORDER BY id";
        self.read(|| {
            let mut sessions = self.all(sessions, [], |row| {
                let (created_at, origin) = (rows::time(row, 2)?, rows::origin(row, 3)?);
                Ok(Session {
                    id: row.get(0)?,
                    prompt: row.get(1)?,
                    created_at,
                    origin,
                    entries: Vec::new(),
                })
            })?;
            for session in &mut sessions {
                session.entries = self.entries(session.id)?;
            }
            Ok(sessions)
        })
    }

    fn entries(&self, session: i64) -> Result<Vec<Entry>> {
        let sql = "SELECT id, kind, op, coalesce(title, ''), coalesce(tags, ''), coalesce(type, ''),
                status, skipped, revision, item
            FROM drafts LEFT JOIN revisions ON draft = id AND number = revision WHERE session_id = ? ORDER BY id";
        self.all(sql, [session], |row| {
            Ok(Entry {
                id: row.get(0)?,
                kind: row.get(1)?,
                op: row.get(2)?,
                title: row.get(3)?,
                tags: row.get(4)?,
                source_type: row.get(5)?,
                standing: read_standing(row, 6)?,
            })
        })
    }

    /// A draft's place in its session, from 1, and the session's size.
    pub fn place(&self, id: Id, session: i64) -> Result<(usize, usize)> {
        let sql = "SELECT total(id <= ?), count(*) FROM drafts WHERE session_id = ?";
        let place = self.one(sql, params![id, session], |row| {
            Ok((row.get::<_, f64>(0)? as usize, row.get(1)?))
        })?;
        Ok(place.unwrap_or_default())
    }

    pub fn pending_ids(&self) -> Result<Vec<Id>> {
        let mut ids = self.all(
            "SELECT id FROM drafts WHERE status = 'pending'",
            [],
            |row| row.get(0),
        )?;
        ids.sort();
        Ok(ids)
    }

    pub fn unsent(&self, purpose: Unsent) -> Result<Option<String>> {
        self.one(
            "SELECT text FROM unsent WHERE purpose = ? AND id = ?",
            purpose.key(),
            |row| row.get(0),
        )
    }

    /// Keeps text that is being sent, below anything else that the person left unsent.
    pub fn keep_sending(&self, purpose: Unsent, text: &str) -> Result<()> {
        self.keep_unsent(
            purpose,
            format!("{}\n{text}", self.unsent_without(purpose, text)?).trim(),
        )
    }

    /// Forgets text that has been sent, and nothing else.
    pub fn forget_unsent(&self, purpose: Unsent, sent: &str) -> Result<()> {
        self.keep_unsent(purpose, &self.unsent_without(purpose, sent)?)
    }

    fn unsent_without(&self, purpose: Unsent, text: &str) -> Result<String> {
        let kept = self.unsent(purpose)?.unwrap_or_default();
        let rest = kept.trim().strip_suffix(redact::text(text).trim());
        Ok(rest
            .filter(|rest| rest.is_empty() || rest.ends_with('\n'))
            .unwrap_or(&kept)
            .trim()
            .to_owned())
    }

    /// Keeps typed text. Blank text forgets it.
    pub fn keep_unsent(&self, purpose: Unsent, text: &str) -> Result<()> {
        let (purpose, id) = purpose.key();
        match text.trim() {
            "" => self.execute(
                "DELETE FROM unsent WHERE purpose = ? AND id = ?",
                (purpose, id),
            ),
            _ => self.execute(
                "REPLACE INTO unsent VALUES (?, ?, ?)",
                (purpose, id, redact::text(text)),
            ),
        }
        .map(drop)
    }
}
