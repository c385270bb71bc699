//! The change log, which history, undo, conflicts and the search index all read.
//!
//! Each write to an item or a draft appends one *change*, which holds the row as it was before. The changes of one
//! transaction make one *action*. Undo never removes anything: it writes the earlier row back as a new change, and
//! marks both so that neither counts as being in the way of undoing something older.

mod revert;

use std::fmt;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{
    Params, Row, ToSql, params,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Deserialize, Serialize};

use super::{DraftState, Item, Store, Tx, Upkeep, item_row::ItemRow, rows};
use crate::{
    base::{caller::Person, id::Id},
    redact,
};

/// The index is brought up to date this often, so that no search finds much left to do.
const CHANGES_BETWEEN_TIDIES: i64 = 64;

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
}

/// One write that can be undone.
pub struct Change {
    pub(super) seq: i64,
    /// The draft or item that the person acted on.
    pub subject: Id,
    /// The draft or item that was written.
    pub record: Id,
    pub is_draft: bool,
    pub is_merge: bool,
    before: Option<String>,
}

impl Change {
    /// The item's row before this write, or none if the write made it.
    pub(super) fn earlier_row(&self, current: Option<&ItemRow>) -> Result<Option<ItemRow>> {
        let Some(before) = &self.before else {
            return Ok(None);
        };
        let mut row: ItemRow = serde_json::from_str(before)?;
        if let Some(current) = current {
            row.complete_from(current);
        }
        Ok(Some(row))
    }

    pub fn made_an_item(&self) -> bool {
        !self.is_draft && self.before.is_none()
    }
}

/// What the log has of an item's row before one write.
pub(super) enum LoggedRow {
    Whole(Box<ItemRow>),
    /// There was no row, or `compact` has erased it.
    Absent,
    /// Its long lists were left out, or it is damaged.
    Incomplete,
}

impl LoggedRow {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        if row.get_ref(0)? == ValueRef::Null {
            return Ok(Self::Absent);
        }
        Ok(match rows::json::<ItemRow>(row, 0) {
            Ok(row) if !row.is_incomplete() => Self::Whole(Box::new(row)),
            _ => Self::Incomplete,
        })
    }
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

    /// The person's latest action that has been neither undone nor found to be blocked.
    pub fn latest_undoable(&self) -> Result<Option<Event>> {
        let clauses = "WHERE undo_state = 1 AND NOT is_blocked ORDER BY action DESC LIMIT 1";
        Ok(self.select_events(clauses, [])?.pop())
    }

    /// The person's latest action on an id. Another draft that was only merged into it comes last.
    pub fn latest_undoable_on(&self, id: Id) -> Result<Option<Event>> {
        let clauses = "WHERE record = ?1 AND +undo_state = 1
            ORDER BY merged IS NOT NULL AND subject != ?1, seq DESC LIMIT 1";
        Ok(self.select_events(clauses, [id])?.pop())
    }

    /// Whether the last thing that happened to an item is that something equal was merged into it.
    pub fn was_last_merged(&self, id: Id) -> Result<bool> {
        let sql = "SELECT merged IS NOT NULL FROM changes
            WHERE record = ? AND NOT is_draft AND undo_state < 2 ORDER BY seq DESC LIMIT 1";
        Ok(self.one(sql, [id], |row| row.get(0))?.unwrap_or(false))
    }

    /// The writes of an action that have not been undone, newest first.
    pub fn undoable_changes(&self, action: i64) -> Result<Vec<Change>> {
        let sql = "SELECT seq, subject, record, is_draft, before, merged IS NOT NULL FROM changes
            WHERE undo_state = 1 AND action = ? ORDER BY seq DESC";
        self.all(sql, [action], |row| {
            Ok(Change {
                seq: row.get(0)?,
                subject: row.get(1)?,
                record: row.get(2)?,
                is_draft: row.get(3)?,
                before: row.get(4)?,
                is_merge: row.get(5)?,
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

    /// An item's row before each write to it, oldest first.
    pub(super) fn logged_rows(&self, id: Id) -> Result<Vec<LoggedRow>> {
        let sql = "SELECT before FROM changes WHERE record = ? AND NOT is_draft ORDER BY seq";
        self.all(sql, [id], LoggedRow::read)
    }

    /// The states that an item had before its present one, oldest first. `compact` forgets them.
    pub fn earlier_states(&self, id: Id) -> Result<Vec<Item>> {
        let mut states = Vec::new();
        for logged in self.logged_rows(id)? {
            if let LoggedRow::Whole(row) = logged {
                states.extend(self.item_from_row(id, &row)?);
            }
        }
        Ok(states)
    }

    /// An item as it was just after change `seq`.
    pub fn item_as_of(&self, id: Id, seq: i64) -> Result<PastItem> {
        let sql = "SELECT before FROM changes
            WHERE record = ? AND NOT is_draft AND seq > ? ORDER BY seq LIMIT 1";
        match self.one(sql, params![id, seq], LoggedRow::read)? {
            None => Ok(PastItem::Unchanged),
            Some(LoggedRow::Absent | LoggedRow::Incomplete) => Ok(PastItem::Unknown),
            Some(LoggedRow::Whole(row)) => match self.item_from_row(id, &row)? {
                Some(item) => Ok(PastItem::Was(Box::new(item))),
                None => Ok(PastItem::Unknown),
            },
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

    /// `brought` is the row that the newcomer would have had by itself.
    pub(super) fn log_merge(&self, id: Id, before: &ItemRow, brought: &ItemRow) -> Result<()> {
        self.log_item(id, Some(before))?;
        let values = params![serde_json::to_string(brought)?, self.last_change()?];
        self.execute("UPDATE changes SET merged = ? WHERE seq = ?", values)?;
        Ok(())
    }

    /// Lets a plain undo go on to the actions before this one.
    pub fn mark_blocked(&self, action: i64) -> Result<()> {
        self.execute("UPDATE actions SET is_blocked = 1 WHERE id = ?", [action])?;
        Ok(())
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
        let sql = "INSERT INTO actions (actor, name, project, at) VALUES (?, ?, ?, ?)";
        let id = self.insert(sql, values)?;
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
        let sql = "INSERT INTO changes (action, subject, record, is_draft, undo_state, before)
            VALUES (?, ?, ?, ?, ?, ?)";
        if self.insert(sql, values)? % CHANGES_BETWEEN_TIDIES == 0 {
            self.want_upkeep(Upkeep::TidyIndex);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Items,
    Drafts,
}
