//! The change log, which history, undo and the search index all read.

use std::fmt;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use super::{Item, Standing, Status, Store, Tx, items::ItemRow, rows};
use crate::{base::id::Id, redact};

const FIXED: u8 = 0;
const UNDOABLE: u8 = 1;
const VOID: u8 = 2;

/// Who makes a change. Only a person's can be undone.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Person,
    Agent,
    Import,
}

impl fmt::Display for Actor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub actor: Actor,
    /// A verb, such as `accept`.
    pub name: &'a str,
    /// Where the actor was.
    pub project: &'a str,
}

impl Action<'_> {
    /// For writes that touch neither items nor drafts, and so are not logged.
    pub const UPKEEP: Self = Self {
        actor: Actor::Agent,
        name: "upkeep",
        project: "",
    };
}

/// One action as it bears on one id.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(skip)]
    pub action_id: i64,
    /// The draft or item acted on.
    pub id: Id,
    pub action: String,
    pub actor: Actor,
    pub project: String,
    pub at: Timestamp,
    pub undone: bool,
    #[serde(skip)]
    pub undoable: bool,
}

/// One write that can be undone.
pub struct Change {
    seq: i64,
    pub subject: Id,
    pub record: Id,
    pub is_draft: bool,
    before: Option<String>,
}

impl Store {
    fn select_events(&self, rest: &str, params: impl Params) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT action, subject, name, actor, project, at, standing FROM changes JOIN actions ON id = action {rest}"
        );
        self.all(&sql, params, |row| {
            let (action, standing): (String, u8) = (row.get(2)?, row.get(6)?);
            Ok(Event {
                action_id: row.get(0)?,
                id: row.get(1)?,
                actor: row.get(3)?,
                project: row.get(4)?,
                at: rows::time(row, 5)?,
                undone: standing == VOID && action != "undo",
                undoable: standing == UNDOABLE,
                action,
            })
        })
    }

    /// What happened to an id, oldest first.
    pub fn history(&self, id: Id) -> Result<Vec<Event>> {
        self.select_events("WHERE record = ? GROUP BY action ORDER BY action", [id])
    }

    /// The latest events, oldest first.
    pub fn recent_history(&self, limit: usize) -> Result<Vec<Event>> {
        let mut events = self.select_events(
            "WHERE subject = record ORDER BY seq DESC LIMIT ?",
            [limit * 2],
        )?;
        events.dedup_by_key(|event| (event.action_id, event.id));
        events.truncate(limit);
        events.reverse();
        Ok(events)
    }

    /// The person's latest action that still stands.
    pub fn latest_undoable(&self) -> Result<Option<Event>> {
        Ok(self
            .select_events("WHERE standing = 1 ORDER BY action DESC LIMIT 1", [])?
            .pop())
    }

    /// The writes of an action that still stand, newest first.
    pub fn undoable_changes(&self, action: i64) -> Result<Vec<Change>> {
        let sql = "SELECT seq, subject, record, is_draft, before FROM changes WHERE standing = 1 AND action = ? ORDER BY seq DESC";
        self.all(sql, [action], |row| {
            Ok(Change {
                seq: row.get(0)?,
                subject: row.get(1)?,
                record: row.get(2)?,
                is_draft: row.get(3)?,
                before: row.get(4)?,
            })
        })
    }

    /// A later write to the same row that still stands.
    pub fn change_in_the_way(&self, change: &Change) -> Result<Option<Event>> {
        let rest = "WHERE record = ? AND is_draft = ? AND seq > ? AND standing != 2 ORDER BY seq DESC LIMIT 1";
        Ok(self
            .select_events(rest, params![change.record, change.is_draft, change.seq])?
            .pop())
    }

    /// The states that an item had before its present one, oldest first. `compact` forgets them.
    pub fn earlier_states(&self, id: Id) -> Result<Vec<Item>> {
        let sql = "SELECT before FROM changes WHERE record = ? AND NOT is_draft AND before IS NOT NULL ORDER BY seq";
        self.all(sql, [id], |row| rows::json(row, 0))?
            .into_iter()
            .map(|row| self.item_from_row(id, row))
            .collect()
    }

    /// The number of the latest change.
    pub fn last_change(&self) -> Result<i64> {
        Ok(self
            .one("SELECT max(seq) FROM changes", [], |row| row.get(0))?
            .flatten()
            .unwrap_or(0))
    }

    /// When a change was made. With its number, this tells a store from an older copy of itself.
    pub fn time_of_change(&self, seq: i64) -> Result<Option<i64>> {
        self.one(
            "SELECT at FROM changes JOIN actions ON id = action WHERE seq = ?",
            [seq],
            |row| row.get(0),
        )
    }

    /// The ids written to after change `seq`, in order.
    pub fn changed_since(&self, seq: i64) -> Result<Vec<Id>> {
        let mut ids: Vec<Id> =
            self.all("SELECT record FROM changes WHERE seq > ?", [seq], |row| {
                row.get(0)
            })?;
        ids.sort();
        ids.dedup();
        Ok(ids)
    }
}

impl Tx<'_> {
    /// Names the draft or item that the next writes are for, so that they can be undone apart from the rest.
    pub fn concerning(&self, subject: Id) {
        self.subject.set(Some(subject));
    }

    pub(super) fn log_item(&self, id: Id, before: Option<&ItemRow>) -> Result<()> {
        self.log(id, false, before.map(serde_json::to_string).transpose()?)
    }

    pub(super) fn log_draft(&self, id: Id, before: Option<Standing>) -> Result<()> {
        self.log(
            id,
            true,
            before.as_ref().map(serde_json::to_string).transpose()?,
        )
    }

    fn log(&self, record: Id, is_draft: bool, before: Option<String>) -> Result<()> {
        let Action {
            actor,
            name,
            project,
        } = self.action;
        let start = || {
            let values = params![
                actor,
                name,
                redact::text(project),
                self.now.as_millisecond()
            ];
            self.insert("INSERT INTO actions VALUES (NULL, ?, ?, ?, ?)", values)
        };
        let action = self.action_id.get().map_or_else(start, Ok)?;
        self.action_id.set(Some(action));
        let standing = if actor == Actor::Person {
            UNDOABLE
        } else {
            FIXED
        };
        let values = params![
            action,
            self.subject.get().unwrap_or(record),
            record,
            is_draft,
            standing,
            before
        ];
        self.execute(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            values,
        )
        .map(drop)
    }

    /// Appends the inverse of a change. The inverse of making a draft is declining it.
    pub fn revert(&self, change: &Change) -> Result<()> {
        let id = change.record;
        self.concerning(change.subject);
        if change.is_draft {
            let current = self
                .standing(id)?
                .with_context(|| format!("draft {id} is missing"))?;
            let before = change
                .before
                .as_deref()
                .map(serde_json::from_str)
                .transpose()?;
            self.log_draft(id, Some(current))?;
            self.put_standing(
                id,
                before.unwrap_or(Standing {
                    status: Status::Declined,
                    ..current
                }),
            )?;
        } else {
            let before: Option<ItemRow> = change
                .before
                .as_deref()
                .map(serde_json::from_str)
                .transpose()?;
            self.log_item(id, self.item_row(id)?.as_ref())?;
            self.put_item_row(id, before.as_ref())?;
        }
        let inverse = self.last_change()?;
        self.execute(
            "UPDATE changes SET standing = ? WHERE seq IN (?, ?)",
            params![VOID, change.seq, inverse],
        )
        .map(drop)
    }
}
