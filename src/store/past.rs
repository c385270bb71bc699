//! Which values an item's fields have given up, and how often. This is how two stores tell older from newer.
//!
//! A value in another store's copy is *older* if this store has replaced it more often than that one has. Counting
//! keeps a todo that was finished and reopened from being taken for its first state, and needs no clock. The counts
//! are read from the change log, plus a table for what `compact` erased and what other stores have told us.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{
    ToSql, params,
    types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Content, Store, Tx,
    content::{self, BodyHash},
    item_row::ItemRow,
    log::LoggedRow,
};
use crate::{
    base::{id::Id, time},
    kind::{Field, Fields, FieldsExt, Kind, Role, Sharing},
};

/// Stands for one value of one field, and is the same in any store.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct ValueHash(i64);

#[derive(Clone, Copy, Debug)]
pub struct FieldValue {
    pub field: &'static Field,
    pub hash: ValueHash,
}

/// How often each value has been replaced.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Replaced(BTreeMap<ValueHash, u32>);

/// An item that was deleted.
pub struct Deletion {
    pub id: Id,
    /// More than 1 if it was brought back and deleted again.
    pub times: u32,
    /// It was only ever deleted as an untouched capture, which says nothing of a copy that the person has kept.
    pub was_capture: bool,
    /// Unknown after `compact`.
    pub created_at: Option<Timestamp>,
}

impl ValueHash {
    /// Being in the library counts as a value too, which a deletion replaces.
    pub const EXISTS: Self = Self(0);
    /// The same for an untouched capture, whose deletions are counted apart.
    pub const EXISTS_AS_CAPTURE: Self = Self(1);

    pub fn of(name: &str, value: &str) -> Self {
        Self(content::digest_of(&format!("{name}\0{value}")))
    }

    pub fn of_all(hashes: &[Self]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for hash in hashes {
            hasher.update(&hash.0.to_le_bytes());
        }
        Self(content::short(hasher.finalize()))
    }
}

/// JSON tools round a number this large, so it is written as text.
impl From<ValueHash> for String {
    fn from(hash: ValueHash) -> Self {
        format!("{:016x}", hash.0)
    }
}

impl TryFrom<String> for ValueHash {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(u64::from_str_radix(&text, 16)?.cast_signed()))
    }
}

impl ToSql for ValueHash {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for ValueHash {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

impl Replaced {
    pub fn times(&self, value: ValueHash) -> u32 {
        self.0.get(&value).copied().unwrap_or(0)
    }

    pub fn set(&mut self, value: ValueHash, times: u32) {
        self.0.insert(value, times);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the item has been deleted, and never as anything but an untouched capture.
    pub fn was_deleted_as_capture(&self) -> bool {
        self.times(ValueHash::EXISTS) == 0 && self.times(ValueHash::EXISTS_AS_CAPTURE) > 0
    }

    fn add(&mut self, value: ValueHash, times: u32) {
        self.set(value, self.times(value).saturating_add(times));
    }
}

impl Store {
    /// The values that two stores compare, in the order of the kind's fields.
    pub fn values_of_content(&self, content: &Content) -> Result<Vec<FieldValue>> {
        self.values(content.kind, content.fields(), content.body_hash())
    }

    /// The same for an item, without reading its body. An item whose row is damaged has none.
    pub fn values_of_item(&self, id: Id) -> Result<Vec<FieldValue>> {
        match self.item_row(id)? {
            Some(row) => self.values_of_row(&row),
            None => Ok(Vec::new()),
        }
    }

    fn values_of_row(&self, row: &ItemRow) -> Result<Vec<FieldValue>> {
        let (Ok(kind), Ok(fields)) = (row.kind.parse(), serde_json::from_str(&row.fields)) else {
            return Ok(Vec::new());
        };
        let sql = "SELECT hash FROM texts WHERE id = ?";
        let body = self.one(sql, [row.text], |row| Ok(row.get(0).unwrap_or_default()))?;
        self.values(kind, &fields, body)
    }

    fn values(
        &self,
        kind: Kind,
        fields: &Fields,
        body: Option<BodyHash>,
    ) -> Result<Vec<FieldValue>> {
        let mut values = Vec::new();
        for field in kind.fields {
            if field.sharing != Sharing::Compared {
                continue;
            }
            let text = if field.name == kind.body {
                format!("{:?}", body.unwrap_or_default())
            } else if let (Role::Parent, Some(parent)) = (field.role, fields.parent()) {
                self.uid(parent)?
            } else if field.role == Role::Address {
                // A merge leaves them in another order on each machine, so they count as one set.
                as_set(kind.addresses(fields))
            } else {
                match fields.get(field.name) {
                    None | Some(Value::Null) => String::new(),
                    Some(Value::Array(_)) => as_set(fields.list(field.name)),
                    Some(value) => value.to_string(),
                }
            };
            let hash = ValueHash::of(field.name, &text);
            values.push(FieldValue { field, hash });
        }
        Ok(values)
    }

    pub fn replaced_values(&self, id: Id) -> Result<Replaced> {
        let mut replaced = self.replaced_in_log(id)?;
        let sql = "SELECT item, value, times FROM replaced_values WHERE item = ?";
        for (value, times) in self.all_readable(sql, [id], |row| Ok((row.get(1)?, row.get(2)?)))? {
            replaced.add(value, times);
        }
        Ok(replaced)
    }

    fn replaced_in_log(&self, id: Id) -> Result<Replaced> {
        let mut replaced = Replaced::default();
        let mut states = Vec::new();
        for logged in self.logged_rows(id)? {
            match logged {
                LoggedRow::Whole(row) => states.push(Some(*row)),
                LoggedRow::Absent => states.push(None),
                LoggedRow::Incomplete => {}
            }
        }
        if states.iter().all(Option::is_none) {
            return Ok(replaced);
        }
        states.push(self.item_row(id)?);
        for step in states.windows(2) {
            match step {
                [Some(before), Some(after)] => {
                    for hash in given_up(&self.values_of_row(before)?, &self.values_of_row(after)?)
                    {
                        replaced.add(hash, 1);
                    }
                }
                [Some(before), None] if before.captured => {
                    replaced.add(ValueHash::EXISTS_AS_CAPTURE, 1)
                }
                [Some(_), None] => replaced.add(ValueHash::EXISTS, 1),
                _ => {}
            }
        }
        Ok(replaced)
    }

    /// The ids for which [`Self::replaced_values`] may have something.
    pub fn ids_with_a_past(&self) -> Result<BTreeSet<Id>> {
        let sql = "SELECT record FROM changes WHERE before IS NOT NULL AND NOT is_draft
            UNION SELECT item FROM replaced_values";
        Ok(self
            .all_readable(sql, [], |row| row.get(0))?
            .into_iter()
            .collect())
    }

    /// Every item that has been deleted, here or in a store that this one was restored from.
    pub fn deletions(&self) -> Result<Vec<Deletion>> {
        let sql =
            "SELECT record FROM changes WHERE NOT is_draft AND record NOT IN (SELECT id FROM items)
            UNION SELECT item FROM replaced_values WHERE item NOT IN (SELECT id FROM items)
            EXCEPT SELECT id FROM drafts WHERE status = 'pending'";
        let mut deletions = Vec::new();
        for id in self.all_readable(sql, [], |row| row.get(0))? {
            let mut created_at = None;
            for logged in self.logged_rows(id)? {
                if let LoggedRow::Whole(row) = logged {
                    created_at.get_or_insert(time::from_millis(row.created_at));
                }
            }
            let replaced = self.replaced_values(id)?;
            let was_capture = replaced.was_deleted_as_capture();
            let times = if was_capture {
                replaced.times(ValueHash::EXISTS_AS_CAPTURE)
            } else {
                // The `compact` of version 0.1.0 kept no counts.
                replaced.times(ValueHash::EXISTS).max(1)
            };
            deletions.push(Deletion {
                id,
                times,
                was_capture,
                created_at,
            });
        }
        Ok(deletions)
    }
}

impl Tx<'_> {
    /// Raises an item's counts to those of another store.
    pub fn learn_replaced(&self, id: Id, theirs: &Replaced) -> Result<()> {
        if theirs.is_empty() {
            return Ok(());
        }
        let ours = self.replaced_values(id)?;
        for (value, times) in &theirs.0 {
            if *times > ours.times(*value) {
                self.add_replaced(id, *value, times - ours.times(*value))?;
            }
        }
        Ok(())
    }

    /// Counts a change whose earlier state the log does not keep whole.
    pub(super) fn count_change(&self, id: Id, before: &ItemRow, after: &ItemRow) -> Result<()> {
        for hash in given_up(&self.values_of_row(before)?, &self.values_of_row(after)?) {
            self.add_replaced(id, hash, 1)?;
        }
        Ok(())
    }

    /// Moves the counts out of the log, which is about to be erased.
    pub(super) fn keep_replaced_values(&self) -> Result<()> {
        for id in self.ids_with_a_past()? {
            for (value, times) in self.replaced_in_log(id)?.0 {
                self.add_replaced(id, value, times)?;
            }
        }
        Ok(())
    }

    fn add_replaced(&self, id: Id, value: ValueHash, times: u32) -> Result<()> {
        let sql = "INSERT INTO replaced_values VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET times = min(times + ?3, ?4)";
        self.execute(sql, params![id, value, times, u32::MAX])?;
        Ok(())
    }
}

fn as_set(mut members: Vec<&str>) -> String {
    members.sort_unstable();
    members.join("\0")
}

fn given_up(before: &[FieldValue], after: &[FieldValue]) -> Vec<ValueHash> {
    let mut hashes = Vec::new();
    for (old, new) in before.iter().zip(after) {
        if old.hash != new.hash {
            hashes.push(old.hash);
        }
    }
    hashes
}
