//! The review queue at a glance: sessions and their drafts, without the drafts' text.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{DraftState, Status, Store, drafts::read_draft_state, rows};
use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{Kind, Op},
};

/// A review session that still has pending drafts, with all its drafts in order.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewSession {
    pub id: i64,
    /// The start of the request.
    pub prompt: String,
    pub created_at: Timestamp,
    pub origin: Origin,
    pub drafts: Vec<DraftSummary>,
}

/// What a list needs to know of a draft.
#[derive(Clone, Debug, PartialEq)]
pub struct DraftSummary {
    pub id: Id,
    pub kind: Kind,
    pub op: Op,
    pub title: String,
    pub tags: Vec<String>,
    /// See [`Kind::subtype`].
    pub subtype: String,
    pub state: DraftState,
    /// It is pending, and its author has a correction to answer.
    pub is_sent_back: bool,
    pub is_plan: bool,
    /// An agent or a program is blocked until it has a verdict. The database does not know that, and leaves it false.
    pub is_waited_for: bool,
}

/// Where a draft stands in its session.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// Counted from 1.
    pub number: usize,
    pub total: usize,
}

impl ReviewSession {
    /// What a list calls it.
    pub fn name(&self) -> String {
        if self.prompt.trim().is_empty() {
            "proposed".to_owned()
        } else {
            text::clip(&self.prompt, 80)
        }
    }
}

impl DraftSummary {
    pub fn is_pending(&self) -> bool {
        self.state.status == Status::Pending
    }

    /// It was skipped, and nobody is held up by that.
    pub fn is_put_off(&self) -> bool {
        self.state.skipped && !self.is_waited_for
    }

    /// What a list calls its kind.
    pub fn kind_name(&self) -> &'static str {
        if self.is_plan { "plan" } else { self.kind.name }
    }
}

impl Store {
    /// The sessions with pending drafts, oldest first.
    pub fn open_sessions(&self) -> Result<Vec<ReviewSession>> {
        let sql = "SELECT id, substr(prompt, 1, 500), created_at,
                project, folder, session, session_name, model
            FROM sessions
            WHERE id IN (SELECT session_id FROM drafts WHERE status = 'pending') ORDER BY id";
        self.read(|| {
            let mut sessions = self.all(sql, [], |row| {
                Ok(ReviewSession {
                    id: row.get(0)?,
                    prompt: row.get(1)?,
                    created_at: rows::time(row, 2)?,
                    origin: rows::origin(row, 3)?,
                    drafts: Vec::new(),
                })
            })?;
            for session in &mut sessions {
                session.drafts = self.draft_summaries(session.id)?;
            }
            Ok(sessions)
        })
    }

    fn draft_summaries(&self, session: i64) -> Result<Vec<DraftSummary>> {
        let sql =
            "SELECT id, kind, op, coalesce(title, ''), coalesce(tags, ''), coalesce(type, ''),
                status, skipped, revision, item,
                status = 'pending' AND EXISTS (SELECT 1 FROM open_send_backs o WHERE o.draft = drafts.id),
                EXISTS (SELECT 1 FROM plans p WHERE p.draft = drafts.id)
            FROM drafts LEFT JOIN revisions ON draft = id AND number = revision
            WHERE session_id = ? ORDER BY id";
        self.all_readable(sql, [session], |row| {
            // The column joins them with commas, which no tag holds.
            let tags = row.get_ref(4)?.as_str()?.split_terminator(',');
            Ok(DraftSummary {
                id: row.get(0)?,
                kind: row.get(1)?,
                op: row.get(2)?,
                title: row.get(3)?,
                tags: tags.map(str::to_owned).collect(),
                subtype: row.get(5)?,
                state: read_draft_state(row, 6)?,
                is_sent_back: row.get(10)?,
                is_plan: row.get(11)?,
                is_waited_for: false,
            })
        })
    }

    pub fn place(&self, id: Id, session: i64) -> Result<Place> {
        let sql =
            "SELECT count(*) FILTER (WHERE id <= ?), count(*) FROM drafts WHERE session_id = ?";
        let place = self.one(sql, params![id, session], |row| {
            Ok(Place {
                number: row.get(0)?,
                total: row.get(1)?,
            })
        })?;
        Ok(place.unwrap_or_default())
    }

    pub fn pending_ids(&self) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM drafts WHERE status = 'pending'";
        let mut ids = self.all(sql, [], |row| row.get(0))?;
        ids.sort();
        Ok(ids)
    }
}
