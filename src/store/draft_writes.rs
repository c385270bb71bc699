//! Writing drafts, their revisions and their review sessions.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{DraftState, NewDraft, NewRevision, NewSession, Tx, rows};
use crate::{
    base::{config::recording_is_forbidden, id::Id, origin::Origin},
    kind::{FieldsExt, Op},
    redact,
};

impl Tx<'_> {
    /// Starts a review session, or joins the open one of the same run.
    pub fn open_session(&self, session: NewSession, created_at: Timestamp) -> Result<i64> {
        let Origin {
            project,
            folder,
            session: agent,
            session_name,
            model,
        } = rows::redacted_origin(session.origin);
        let open = "SELECT id FROM sessions s WHERE run = ? AND project = ?
            AND EXISTS (SELECT 1 FROM drafts WHERE session_id = s.id AND status = 'pending')";
        if let Some(id) = self.one(open, params![session.run, project], |row| row.get(0))? {
            return Ok(id);
        }
        let prompt = redact::text(session.prompt);
        let at = created_at.as_millisecond();
        self.insert(
            "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                prompt,
                session.run,
                recording_is_forbidden(),
                at,
                project,
                folder,
                agent,
                session_name,
                model
            ],
        )
    }

    pub fn insert_draft(
        &self,
        id: Id,
        session: i64,
        op: Op,
        target: Option<Id>,
        first: &NewRevision,
    ) -> Result<()> {
        self.insert_empty_draft(&NewDraft {
            id,
            session,
            kind: first.content.kind,
            op,
            target,
            created_at: first.created_at,
        })?;
        self.put_revision(id, 1, first)
    }

    /// Adds a pending draft at revision 1. The caller must give it its revisions.
    pub fn insert_empty_draft(&self, new: &NewDraft) -> Result<()> {
        self.log_draft(new.id, None)?;
        let sql = "INSERT INTO drafts (id, session_id, kind, op, target, created_at, status, skipped, revision)
            VALUES (?, ?, ?, ?, ?, ?, 'pending', 0, 1)";
        let created_at = new.created_at.as_millisecond();
        self.execute(
            sql,
            params![
                new.id,
                new.session,
                new.kind,
                new.op,
                new.target,
                created_at
            ],
        )?;
        Ok(())
    }

    pub fn mark_as_difference(&self, id: Id) -> Result<()> {
        self.execute("UPDATE drafts SET is_difference = 1 WHERE id = ?", [id])?;
        Ok(())
    }

    /// Stores a revision and gives its number. It does not become the current one by itself.
    pub fn add_revision(&self, id: Id, new: &NewRevision) -> Result<u32> {
        let sql = "SELECT max(last_erased, (SELECT coalesce(max(number), 0) FROM revisions WHERE draft = ?1)) + 1
            FROM drafts WHERE id = ?1";
        let number = self.value(sql, [id])?;
        self.put_revision(id, number, new)?;
        Ok(number)
    }

    pub fn put_revision(&self, id: Id, number: u32, new: &NewRevision) -> Result<()> {
        let heading = new.heading;
        let content = new.content;
        let values = params![
            id,
            number,
            new.previous,
            new.author,
            rows::redacted(new.correction),
            rows::redacted(new.model),
            new.created_at.as_millisecond(),
            content.digest(),
            new.base.digest,
            redact::text(heading.title()),
            rows::redacted(Some(&heading.tags().join(","))),
            content.kind.subtype(heading),
            self.put_body(content)?,
            content.outline(),
            self.action_id()?,
            new.base.change,
        ];
        self.execute(
            "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            values,
        )?;
        Ok(())
    }

    pub fn set_draft_state(&self, id: Id, state: DraftState) -> Result<()> {
        self.log_draft(id, self.draft_state(id)?)?;
        self.forget_damage(id);
        self.put_draft_state(id, state)
    }

    pub(super) fn put_draft_state(&self, id: Id, state: DraftState) -> Result<()> {
        let values = params![
            state.status,
            state.skipped,
            state.revision,
            state.item_id,
            id
        ];
        let sql = "UPDATE drafts SET status = ?, skipped = ?, revision = ?, item = ? WHERE id = ?";
        self.execute(sql, values)?;
        Ok(())
    }
}
