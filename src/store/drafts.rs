//! Drafts and their revisions, and how they are read.

use std::fmt;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use super::{Bodies, Content, Digest, Note, SendBack, Store, content, rows};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, Kind, Op, Operation, text},
    redact,
};

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Accepted,
    Declined,
    /// A gated text that was sent back, or that nobody waits for any longer; or a difference that an import took back.
    Withdrawn,
}

/// Who wrote a revision.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Proposer,
    Model,
    Person,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Author {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The part of a draft that verdicts, revisions and undo change.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DraftState {
    pub status: Status,
    pub skipped: bool,
    pub revision: u32,
    /// The item that accepting it made or changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_id: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub id: Id,
    #[serde(flatten)]
    pub operation: Operation,
    /// The input's title, or the target's.
    pub title: String,
    pub session_id: i64,
    pub original_prompt: String,
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub state: DraftState,
    #[serde(flatten)]
    pub origin: Origin,
    /// How many values are redacted in the input.
    pub redacted: usize,
    /// Its text cannot be read, so the input has none. It can still be declined.
    #[serde(rename = "damaged", skip_serializing_if = "std::ops::Not::not")]
    pub is_damaged: bool,
    #[serde(skip)]
    pub base: Base,
    /// The person's notes, without the closed ones.
    pub notes: Vec<Note>,
    /// The corrections that its author has been sent and has not answered. Only a pending draft has any.
    #[serde(rename = "sentBack", skip_serializing_if = "Vec::is_empty")]
    pub send_backs: Vec<SendBack>,
    /// Why it was declined, if it was and the person said.
    #[serde(skip)]
    pub reason: Option<String>,
}

pub struct NewDraft {
    pub id: Id,
    pub session: i64,
    pub kind: Kind,
    pub op: Op,
    pub target: Option<Id>,
    pub created_at: Timestamp,
}

/// The library as the author of a revision knew it. Conflicts are found by comparing the present with this.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Base {
    /// The latest change in the log at that time, or 0 if that is unknown.
    pub change: i64,
    /// A digest of the target, if it is known. It still tells an untouched target once `compact` has emptied the log.
    pub digest: Option<Digest>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub number: u32,
    /// The revision that this one was made from.
    pub previous: Option<u32>,
    pub author: Author,
    /// What the person told the model or the author, or a note on what they did by hand.
    pub correction: Option<String>,
    pub model: Option<String>,
    pub created_at: Timestamp,
    pub input: Fields,
    /// The action in the log that added it.
    #[serde(skip)]
    pub action_id: Option<i64>,
    /// Its text cannot be read, so the input has none.
    #[serde(skip)]
    pub is_damaged: bool,
}

pub struct NewRevision<'a> {
    pub content: &'a Content,
    /// The fields that name the draft in lists: its input, over its target's.
    pub heading: &'a Fields,
    pub base: Base,
    pub previous: Option<u32>,
    pub author: Author,
    pub correction: Option<&'a str>,
    pub model: Option<&'a str>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy)]
pub struct NewSession<'a> {
    pub prompt: &'a str,
    pub origin: &'a Origin,
    /// Proposals with the same key share a session for as long as it has pending drafts.
    pub run: Option<&'a str>,
}

impl Draft {
    pub fn is_pending(&self) -> bool {
        self.state.status == Status::Pending
    }
}

impl Store {
    fn select_drafts(&self, condition: &str, params: impl Params) -> Result<Vec<Draft>> {
        // `compact` removes the revisions of decided drafts.
        let sql = format!(
            "SELECT d.id, kind, op, target, session_id, prompt, d.created_at, status, skipped, revision, item, base,
                coalesce(title, ''), project, folder, session, session_name, s.model, coalesce(fields, '{{}}'), text, size, data,
                coalesce(base_change, 0)
             FROM drafts d JOIN sessions s ON s.id = session_id
             LEFT JOIN revisions ON draft = d.id AND number = revision LEFT JOIN texts ON texts.id = text
             WHERE {condition} ORDER BY d.id"
        );
        let mut drafts = self.all_readable(&sql, params, |row| {
            let id = row.get(0)?;
            let kind = row.get(1)?;
            let input = Input::read(kind, row, 18)?;
            if input.is_damaged {
                self.note_damage(id);
            }
            let mut redacted = input.fields.values().map(redact::markers).sum();
            if kind == text::KIND {
                redacted += redact::masks(text::content(&input.fields)).count();
            }
            Ok(Draft {
                id,
                redacted,
                is_damaged: input.is_damaged,
                operation: Operation {
                    kind,
                    op: row.get(2)?,
                    target: row.get(3)?,
                    input: input.fields,
                },
                session_id: row.get(4)?,
                original_prompt: row.get(5)?,
                created_at: rows::time(row, 6)?,
                state: read_draft_state(row, 7)?,
                base: Base {
                    change: row.get(22)?,
                    digest: row.get(11)?,
                },
                title: row.get(12)?,
                origin: rows::origin(row, 13)?,
                notes: Vec::new(),
                send_backs: Vec::new(),
                reason: None,
            })
        })?;
        for draft in &mut drafts {
            draft.notes = self.notes(draft.id)?;
            draft.notes.retain(|note| !note.is_closed);
            if draft.is_pending() {
                draft.send_backs = self.open_send_backs(draft.id)?;
            }
            if draft.state.status == Status::Declined {
                draft.reason = self.reason(draft.id)?;
            }
        }
        Ok(drafts)
    }

    /// A draft, pending or decided.
    pub fn draft(&self, id: Id) -> Result<Option<Draft>> {
        Ok(self.select_drafts("d.id = ?", [id])?.pop())
    }

    /// The pending updates and deletes of an item.
    pub fn pending_drafts_on(&self, target: Id) -> Result<Vec<Draft>> {
        self.select_drafts("target = ? AND +status = 'pending'", [target])
    }

    /// Whether an import made the draft, for a difference that it found.
    pub fn is_difference(&self, id: Id) -> Result<bool> {
        self.exists("SELECT 1 FROM drafts WHERE id = ? AND is_difference", [id])
    }

    /// The ids of the latest drafts that an agent session proposed, oldest first.
    pub fn drafts_by_agent(&self, session: &str, limit: usize) -> Result<Vec<Id>> {
        let sql = "SELECT * FROM (SELECT d.id FROM drafts d JOIN sessions s ON s.id = session_id
            WHERE session = ? ORDER BY d.id DESC LIMIT ?) ORDER BY id";
        self.all(sql, params![session, limit], |row| row.get(0))
    }

    /// The pending draft in a project that is exactly this operation.
    pub fn pending_twin(
        &self,
        op: Op,
        target: Option<Id>,
        content: &Content,
        project: &str,
    ) -> Result<Option<Draft>> {
        let condition = "d.id IN (SELECT draft FROM revisions WHERE digest = ?1)
            AND digest = ?1 AND +status = 'pending' AND op = ?2 AND target IS ?3 AND project = ?4";
        let twins =
            self.select_drafts(condition, params![content.digest(), op, target, project])?;
        Ok(twins
            .into_iter()
            .find(|twin| twin.operation.input == *content.fields()))
    }

    pub fn revision(&self, draft: &Draft, number: u32) -> Result<Option<Revision>> {
        Ok(self
            .select_revisions(draft, Some(number), Bodies::With)?
            .pop())
    }

    /// Every revision that a draft has had, oldest first.
    pub fn revisions(&self, draft: &Draft, bodies: Bodies) -> Result<Vec<Revision>> {
        self.select_revisions(draft, None, bodies)
    }

    fn select_revisions(
        &self,
        draft: &Draft,
        number: Option<u32>,
        bodies: Bodies,
    ) -> Result<Vec<Revision>> {
        let sql = "SELECT draft, number, previous, author, correction, model, created_at, action,
                fields, iif(?3, text, NULL), size, data
            FROM revisions LEFT JOIN texts ON ?3 AND id = text
            WHERE draft = ?1 AND number = coalesce(?2, number) ORDER BY number";
        let values = params![draft.id, number, bodies == Bodies::With];
        self.all_readable(sql, values, |row| {
            let input = Input::read(draft.operation.kind, row, 8)?;
            if input.is_damaged {
                self.note_damage(draft.id);
            }
            Ok(Revision {
                number: row.get(1)?,
                previous: row.get(2)?,
                author: row.get(3)?,
                correction: row.get(4)?,
                model: row.get(5)?,
                created_at: rows::time(row, 6)?,
                action_id: row.get(7)?,
                input: input.fields,
                is_damaged: input.is_damaged,
            })
        })
    }

    /// The corrections that led to a draft's current revision, oldest first.
    pub fn corrections(&self, draft: &Draft) -> Result<Vec<String>> {
        let mut wanted = Some(draft.state.revision);
        let mut corrections = Vec::new();
        for revision in self.revisions(draft, Bodies::Without)?.into_iter().rev() {
            if wanted != Some(revision.number) {
                continue;
            }
            wanted = revision.previous;
            if revision.author != Author::Person
                && let Some(correction) = revision.correction
            {
                corrections.push(correction);
            }
        }
        corrections.reverse();
        Ok(corrections)
    }

    pub fn draft_state(&self, id: Id) -> Result<Option<DraftState>> {
        self.one(
            "SELECT status, skipped, revision, item FROM drafts WHERE id = ?",
            [id],
            |row| read_draft_state(row, 0),
        )
    }
}

/// A revision's fields, which are left without their body if that is damaged.
struct Input {
    fields: Fields,
    is_damaged: bool,
}

impl Input {
    fn read(kind: Kind, row: &rusqlite::Row, first: usize) -> rusqlite::Result<Self> {
        let whole = content::read_fields(kind, row, first);
        Ok(Self {
            is_damaged: whole.is_err(),
            fields: whole.or_else(|_| rows::json(row, first))?,
        })
    }
}

/// Reads `status, skipped, revision, item`.
pub(super) fn read_draft_state(row: &rusqlite::Row, first: usize) -> rusqlite::Result<DraftState> {
    Ok(DraftState {
        status: row.get(first)?,
        skipped: row.get(first + 1)?,
        revision: row.get(first + 2)?,
        item_id: row.get(first + 3)?,
    })
}
