//! The change log, which history, undo, conflicts and the search index all read.
//!
//! Each write to an item or a draft appends one *change*, which holds the row as it was before. The changes of one
//! transaction make one *action*. Undo never removes anything: it writes the earlier row back as a new change, and
//! marks both so that neither counts as being in the way of undoing something older.

use std::fmt;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{
    Params, ToSql, params,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Deserialize, Serialize};

use super::{DraftState, Item, Status, Store, Tx, item_row::ItemRow, rows};
use crate::{
    base::{caller::Person, id::Id},
    redact,
};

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

/// What undo can do with a change. The numbers are stored, and queries name them.
#[derive(Clone, Copy, Debug, PartialEq)]
enum UndoState {
    Permanent = 0,
    Undoable = 1,
    Undone = 2,
    IsAnUndo = 3,
}

impl ToSql for UndoState {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok((*self as i64).into())
    }
}

impl FromSql for UndoState {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_i64()? {
            0 => Ok(Self::Permanent),
            1 => Ok(Self::Undoable),
            2 => Ok(Self::Undone),
            3 => Ok(Self::IsAnUndo),
            other => Err(FromSqlError::OutOfRange(other)),
        }
    }
}

/// What the log says of one transaction.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    actor: Actor,
    /// A verb for people to read, such as `accept`.
    name: &'a str,
    /// Where the actor was.
    project: &'a str,
}

impl<'a> Action<'a> {
    /// For writes that touch neither items nor drafts, and so are not logged.
    pub const UNLOGGED: Self = Self {
        actor: Actor::Agent,
        name: "upkeep",
        project: "",
    };

    pub fn by_person(_: Person, name: &'a str, project: &'a str) -> Self {
        Self {
            actor: Actor::Person,
            name,
            project,
        }
    }

    pub fn by_agent(name: &'a str, project: &'a str) -> Self {
        Self {
            actor: Actor::Agent,
            name,
            project,
        }
    }

    pub fn import(project: &'a str) -> Self {
        Self {
            actor: Actor::Import,
            name: "import",
            project,
        }
    }
}

/// One action as it bears on one id.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The draft or item that the person acted on.
    pub subject: Id,
    /// The draft or item that was written.
    pub record: Id,
    pub is_draft: bool,
    before: Option<String>,
}

/// An item at an earlier point in the log.
pub enum PastItem {
    /// Nothing has been written to it since.
    Unchanged,
    Was(Box<Item>),
    /// It did not exist yet, or `compact` has erased that state.
    Unknown,
}

impl Store {
    fn select_events(&self, clauses: &str, params: impl Params) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT action, subject, name, actor, project, at, undo_state
             FROM changes JOIN actions ON id = action {clauses}"
        );
        self.all(&sql, params, |row| {
            let undo_state: UndoState = row.get(6)?;
            Ok(Event {
                action_id: row.get(0)?,
                id: row.get(1)?,
                action: row.get(2)?,
                actor: row.get(3)?,
                project: row.get(4)?,
                at: rows::time(row, 5)?,
                undone: undo_state == UndoState::Undone,
                undoable: undo_state == UndoState::Undoable,
            })
        })
    }

    /// What happened to an id, oldest first.
    pub fn history(&self, id: Id) -> Result<Vec<Event>> {
        self.select_events("WHERE record = ? GROUP BY action ORDER BY action", [id])
    }

    /// The latest events, oldest first.
    pub fn recent_history(&self, limit: usize) -> Result<Vec<Event>> {
        // Accepting a create writes both the draft and the item, under one id.
        let clauses = "WHERE subject = record ORDER BY seq DESC LIMIT ?";
        let mut events = self.select_events(clauses, [limit * 2])?;
        events.dedup_by_key(|event| (event.action_id, event.id));
        events.truncate(limit);
        events.reverse();
        Ok(events)
    }

    /// The person's latest action that has not been undone.
    pub fn latest_undoable(&self) -> Result<Option<Event>> {
        let clauses = "WHERE undo_state = 1 ORDER BY action DESC LIMIT 1";
        Ok(self.select_events(clauses, [])?.pop())
    }

    /// The writes of an action that have not been undone, newest first.
    pub fn undoable_changes(&self, action: i64) -> Result<Vec<Change>> {
        let sql = "SELECT seq, subject, record, is_draft, before FROM changes
            WHERE undo_state = 1 AND action = ? ORDER BY seq DESC";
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

    /// A later write to the same row that has not been undone.
    pub fn change_in_the_way(&self, change: &Change) -> Result<Option<Event>> {
        let clauses = "WHERE record = ? AND is_draft = ? AND seq > ? AND undo_state < 2
            ORDER BY seq DESC LIMIT 1";
        let values = params![change.record, change.is_draft, change.seq];
        Ok(self.select_events(clauses, values)?.pop())
    }

    /// The states that an item had before its present one, oldest first. `compact` forgets them.
    pub fn earlier_states(&self, id: Id) -> Result<Vec<Item>> {
        let sql = "SELECT before FROM changes
            WHERE record = ? AND NOT is_draft AND before IS NOT NULL ORDER BY seq";
        let mut states = Vec::new();
        for row in self.all(sql, [id], |row| rows::json(row, 0))? {
            states.push(self.item_from_row(id, row)?);
        }
        Ok(states)
    }

    /// An item as it was just after change `seq`.
    pub fn item_as_of(&self, id: Id, seq: i64) -> Result<PastItem> {
        let sql = "SELECT before FROM changes
            WHERE record = ? AND NOT is_draft AND seq > ? ORDER BY seq LIMIT 1";
        let next_change = self.one(sql, params![id, seq], |row| row.get::<_, Option<String>>(0))?;
        match next_change {
            None => Ok(PastItem::Unchanged),
            Some(None) => Ok(PastItem::Unknown),
            Some(Some(before)) => {
                let item = self.item_from_row(id, serde_json::from_str(&before)?)?;
                Ok(PastItem::Was(Box::new(item)))
            }
        }
    }

    /// The number of the latest change.
    pub fn last_change(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM changes";
        Ok(self.one(sql, [], |row| row.get(0))?.unwrap_or(0))
    }

    /// When a change was made. With its number, this tells a store from an older copy of itself.
    pub fn time_of_change(&self, seq: i64) -> Result<Option<i64>> {
        let sql = "SELECT at FROM changes JOIN actions ON id = action WHERE seq = ?";
        self.one(sql, [seq], |row| row.get(0))
    }

    /// The ids written to after change `seq`, in order.
    pub fn changed_since(&self, seq: i64) -> Result<Vec<Id>> {
        let sql = "SELECT record FROM changes WHERE seq > ?";
        let mut ids: Vec<Id> = self.all(sql, [seq], |row| row.get(0))?;
        ids.sort();
        ids.dedup();
        Ok(ids)
    }
}

impl Tx<'_> {
    /// Names the draft or item that the next writes are for, so that they can be undone apart from the rest.
    pub fn set_subject(&self, subject: Id) {
        self.subject.set(Some(subject));
    }

    pub(super) fn log_item(&self, id: Id, before: Option<&ItemRow>) -> Result<()> {
        let before = before.map(serde_json::to_string).transpose()?;
        self.log(id, Table::Items, before)
    }

    pub(super) fn log_draft(&self, id: Id, before: Option<DraftState>) -> Result<()> {
        let before = before.as_ref().map(serde_json::to_string).transpose()?;
        self.log(id, Table::Drafts, before)
    }

    /// This transaction's row in `actions`, which is added when it is first needed.
    pub(super) fn action_id(&self) -> Result<i64> {
        if let Some(id) = self.action_id.get() {
            return Ok(id);
        }
        let values = params![
            self.action.actor,
            self.action.name,
            redact::text(self.action.project),
            self.now.as_millisecond()
        ];
        let id = self.insert("INSERT INTO actions VALUES (NULL, ?, ?, ?, ?)", values)?;
        self.action_id.set(Some(id));
        Ok(id)
    }

    fn log(&self, record: Id, table: Table, before: Option<String>) -> Result<()> {
        let undo_state = match self.action.actor {
            Actor::Person => UndoState::Undoable,
            Actor::Agent | Actor::Import => UndoState::Permanent,
        };
        let values = params![
            self.action_id()?,
            self.subject.get().unwrap_or(record),
            record,
            table == Table::Drafts,
            undo_state,
            before
        ];
        self.execute(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            values,
        )?;
        Ok(())
    }

    /// Appends the inverse of a change.
    pub fn revert(&self, change: &Change) -> Result<()> {
        self.set_subject(change.subject);
        if change.is_draft {
            self.revert_draft(change)?;
        } else {
            self.revert_item(change)?;
        }
        let sql = "UPDATE changes SET undo_state = ? WHERE seq = ?";
        self.execute(sql, params![UndoState::Undone, change.seq])?;
        self.execute(sql, params![UndoState::IsAnUndo, self.last_change()?])?;
        Ok(())
    }

    fn revert_draft(&self, change: &Change) -> Result<()> {
        let id = change.record;
        let current = self
            .draft_state(id)?
            .with_context(|| format!("draft {id} is missing"))?;
        let earlier = match &change.before {
            Some(before) => serde_json::from_str(before)?,
            // The inverse of making a draft is declining it.
            None => DraftState {
                status: Status::Declined,
                ..current
            },
        };
        self.log_draft(id, Some(current))?;
        self.put_draft_state(id, earlier)
    }

    fn revert_item(&self, change: &Change) -> Result<()> {
        let id = change.record;
        let earlier: Option<ItemRow> = match &change.before {
            Some(before) => serde_json::from_str(before)?,
            None => None,
        };
        self.log_item(id, self.item_row(id)?.as_ref())?;
        self.put_item_row(id, earlier.as_ref())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Items,
    Drafts,
}
