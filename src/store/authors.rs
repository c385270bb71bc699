//! The agent sessions that proposed drafts, what each has been told, and the corrections that were sent back to them.

use anyhow::{Context, Result};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Draft, NoteId, Status, Store, Tx, rows};
use crate::{base::id::Id, redact};

/// A draft's latest change in the log, in a query that calls the draft `d`.
const LAST_CHANGE: &str =
    "(SELECT coalesce(max(seq), 0) FROM changes WHERE record = d.id AND is_draft)";
/// Its latest open send-back. A decided draft has none.
const LAST_SEND_BACK: &str = "(SELECT coalesce(max(id), 0) FROM open_send_backs o
    WHERE o.draft = d.id AND d.status = 'pending')";

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct SendBackId(i64);

/// A correction that waits for the draft's author to answer it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SendBack {
    #[serde(skip)]
    pub id: SendBackId,
    /// What was typed beside the notes. It may be empty.
    pub text: String,
}

/// How a draft's review stood at one moment.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct ReviewState {
    pub draft: Id,
    /// The draft's latest change in the log.
    pub change: i64,
    pub status: Status,
    pub revision: u32,
    /// The latest open one.
    pub send_back: Option<SendBackId>,
}

/// A draft whose review has moved on since its author was last told.
pub struct Untold {
    pub told: ReviewState,
    pub current: ReviewState,
}

/// A session that proposed a pending draft, and how much it has heard since.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthorSession {
    pub session: String,
    pub agent: Option<String>,
    pub told_revision: u32,
    /// How many of the draft's open send-backs it has been given.
    pub told_send_backs: usize,
}

/// What a list of declined drafts needs, without their text.
pub struct DeclinedSummary {
    pub id: Id,
    pub title: String,
    pub body_bytes: usize,
}

impl ReviewState {
    /// What an agent that knew `before` knows once it has been told this. A decline is told without its edits.
    pub fn once_told(mut self, before: &Self) -> Self {
        if self.status == Status::Declined {
            self.revision = before.revision;
        }
        self
    }

    fn read(draft: Id, row: &Row, first: usize) -> rusqlite::Result<Self> {
        let send_back = match row.get(first + 3)? {
            0 => None,
            id => Some(SendBackId(id)),
        };
        Ok(Self {
            draft,
            change: row.get(first)?,
            status: row.get(first + 1)?,
            revision: row.get(first + 2)?,
            send_back,
        })
    }
}

impl Store {
    /// The name of an agent that proposed the draft in a session which can be told of it.
    pub fn author_name(&self, draft: Id) -> Result<Option<String>> {
        let sql = "SELECT agent FROM authors WHERE draft = ? AND agent IS NOT NULL";
        self.one(sql, [draft], |row| row.get(0))
    }

    pub fn author_sessions(&self, draft: Id) -> Result<Vec<AuthorSession>> {
        let sql = "SELECT session, agent, told_revision,
                (SELECT count(*) FROM open_send_backs o WHERE o.draft = ?1 AND o.id <= told_send_back)
            FROM authors WHERE draft = ?1 ORDER BY session";
        self.all(sql, [draft], |row| {
            Ok(AuthorSession {
                session: row.get(0)?,
                agent: row.get(1)?,
                told_revision: row.get(2)?,
                told_send_backs: row.get(3)?,
            })
        })
    }

    /// What the session knows of a draft. None if it did not propose it.
    pub fn told(&self, session: &str, draft: Id) -> Result<Option<ReviewState>> {
        let sql = "SELECT told_change, told_status, told_revision, told_send_back
            FROM authors WHERE session = ? AND draft = ?";
        self.one(sql, params![redact::text(session), draft], |row| {
            ReviewState::read(draft, row, 0)
        })
    }

    pub fn review_state(&self, draft: Id) -> Result<ReviewState> {
        let sql = format!(
            "SELECT {LAST_CHANGE}, status, revision, {LAST_SEND_BACK} FROM drafts d WHERE id = ?"
        );
        let state = self.one(&sql, [draft], |row| ReviewState::read(draft, row, 0))?;
        state.with_context(|| format!("{draft} is not a draft"))
    }

    /// A skip or an edit of a pending draft is no decision, so it does not count.
    pub fn untold(&self, session: &str) -> Result<Vec<Untold>> {
        let sql = format!(
            "SELECT d.id, told_change, told_status, told_revision, told_send_back,
                {LAST_CHANGE}, status, revision, {LAST_SEND_BACK}
             FROM authors JOIN drafts d ON d.id = draft
             WHERE session = ? AND (status != told_status
                OR iif(status = 'pending', {LAST_SEND_BACK} != told_send_back, {LAST_CHANGE} != told_change))
             ORDER BY draft"
        );
        self.all(&sql, [redact::text(session)], |row| {
            let draft = row.get(0)?;
            Ok(Untold {
                told: ReviewState::read(draft, row, 1)?,
                current: ReviewState::read(draft, row, 5)?,
            })
        })
    }

    /// Oldest first.
    pub fn open_send_backs(&self, draft: Id) -> Result<Vec<SendBack>> {
        let sql = "SELECT id, text FROM open_send_backs WHERE draft = ? ORDER BY id";
        self.all(sql, [draft], |row| {
            Ok(SendBack {
                id: SendBackId(row.get(0)?),
                text: row.get(1)?,
            })
        })
    }

    /// Those that were answered or undone too.
    pub fn all_send_back_texts(&self, draft: Id) -> Result<Vec<String>> {
        let sql = "SELECT text FROM send_backs WHERE draft = ?";
        self.all(sql, [draft], |row| row.get(0))
    }

    /// Whether the note has gone with a send-back, even one that was then answered or undone.
    pub fn was_ever_sent_back(&self, note: NoteId) -> Result<bool> {
        let sql = "SELECT 1 FROM notes WHERE id = ? AND send_back IS NOT NULL";
        self.exists(sql, [note.0])
    }

    /// The declined drafts before this one in its project that had its kind, operation and target, newest first.
    pub fn declined_before(&self, draft: &Draft, limit: usize) -> Result<Vec<DeclinedSummary>> {
        let sql = "SELECT d.id, title, coalesce(size, 0)
            FROM drafts d JOIN sessions s ON s.id = session_id
            JOIN revisions ON draft = d.id AND number = revision LEFT JOIN texts ON texts.id = text
            WHERE status = 'declined' AND kind = ? AND op = ? AND target IS ? AND d.id < ? AND project = ?
            ORDER BY d.id DESC LIMIT ?";
        let operation = &draft.operation;
        let values = params![
            operation.kind,
            operation.op,
            operation.target,
            draft.id,
            draft.origin.project,
            limit
        ];
        self.all(sql, values, |row| {
            Ok(DeclinedSummary {
                id: row.get(0)?,
                title: row.get(1)?,
                body_bytes: row.get(2)?,
            })
        })
    }
}

impl Tx<'_> {
    /// Records that the session has just proposed the draft as it stands. Without the name of an `agent`, no
    /// correction can be sent back to it.
    pub fn add_author(&self, draft: &Draft, agent: Option<&str>, session: &str) -> Result<()> {
        let sql =
            "INSERT INTO authors (session, draft, agent, told_revision) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET told_revision = ?4";
        let values = params![
            redact::text(session),
            draft.id,
            rows::redacted(agent),
            draft.state.revision
        ];
        self.execute(sql, values)?;
        Ok(())
    }

    /// A state that is recorded late or twice never replaces a newer one.
    pub fn set_told(&self, session: &str, state: &ReviewState) -> Result<()> {
        let sql = "UPDATE authors SET told_change = ?3, told_status = ?4, told_revision = ?5, told_send_back = ?6
            WHERE session = ?1 AND draft = ?2 AND told_change <= ?3";
        let values = params![
            redact::text(session),
            state.draft,
            state.change,
            state.status,
            state.revision,
            state.send_back.map_or(0, |id| id.0)
        ];
        self.execute(sql, values)?;
        Ok(())
    }

    /// Gives the text and the notes to the draft's author, as a change that can be undone.
    pub fn insert_send_back(&self, draft: &Draft, text: &str, notes: &[NoteId]) -> Result<()> {
        self.set_draft_state(draft.id, draft.state)?;
        let sql = "INSERT INTO send_backs (draft, change, text) VALUES (?, ?, ?)";
        let values = params![draft.id, self.last_change()?, redact::text(text)];
        let id = self.insert(sql, values)?;
        for note in notes {
            let sql = "UPDATE notes SET send_back = ?, answered_by = NULL WHERE id = ?";
            self.execute(sql, params![id, note.0])?;
        }
        Ok(())
    }

    pub fn close_send_back(&self, id: SendBackId) -> Result<()> {
        let sql = "UPDATE send_backs SET is_answered = 1 WHERE id = ?";
        self.execute(sql, [id.0])?;
        Ok(())
    }
}

/// Reads a column that may name a send-back.
pub(super) fn read_send_back(row: &Row, column: usize) -> rusqlite::Result<Option<SendBackId>> {
    let id: Option<i64> = row.get(column)?;
    Ok(id.map(SendBackId))
}
