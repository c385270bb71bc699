//! Damage to one row or one text. Readers leave such a record out and note its id, so that all else goes on working.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use rusqlite::{Params, Row};

use super::{Bodies, Store, Tx, content};
use crate::base::id::Id;

/// What a check of the whole store found.
#[derive(Debug, PartialEq)]
pub enum Damage {
    Records(BTreeSet<Id>),
    /// A text that only history and undo need.
    EarlierText,
}

impl Store {
    pub(super) fn note_damage(&self, id: Id) {
        self.damaged.borrow_mut().insert(id);
    }

    pub(super) fn forget_damage(&self, id: Id) {
        self.damaged.borrow_mut().remove(&id);
    }

    /// The damaged records that this connection has come across since the last call.
    pub fn take_damaged(&self) -> BTreeSet<Id> {
        self.damaged.take()
    }

    /// The same as a [`Damage`] error, for work that is not whole without them.
    pub fn ensure_nothing_left_out(&self) -> Result<()> {
        let damaged = self.take_damaged();
        ensure!(damaged.is_empty(), Damage::Records(damaged));
        Ok(())
    }

    /// The rows that `read` can make sense of. The first column is the record's id, unless that is damaged too.
    pub(super) fn all_readable<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        let mut readable = Vec::new();
        while let Some(row) = rows.next()? {
            match read(row) {
                Ok(value) => readable.push(value),
                Err(_) => {
                    if let Ok(id) = row.get(0) {
                        self.note_damage(id);
                    }
                }
            }
        }
        Ok(readable)
    }

    /// Reads every page, record and text. Damage to records is a [`Damage`] error.
    pub fn verify(&self) -> Result<()> {
        let verdict: String = self.value("PRAGMA quick_check(1)", [])?;
        ensure!(verdict == "ok", "the database is damaged: {verdict}");
        self.take_damaged();
        self.for_each_item(Bodies::With, |_| Ok(()))?;
        for id in self.pending_ids()? {
            self.draft(id)?;
        }
        self.ensure_nothing_left_out()?;

        let sql = "SELECT data, size FROM texts WHERE id NOT IN (SELECT text FROM items WHERE text IS NOT NULL)";
        let are_whole = self.all(sql, [], |row| Ok(content::read_body(row, 1, 0).is_ok()))?;
        ensure!(!are_whole.contains(&false), Damage::EarlierText);
        Ok(())
    }
}

impl Tx<'_> {
    /// Drops the damaged uids, counts and links to files. They hold none of the person's text.
    pub fn drop_damaged_bookkeeping(&self) -> Result<()> {
        let statements = [
            "UPDATE ids SET uid = NULL WHERE typeof(uid) NOT IN ('text', 'null')",
            "DELETE FROM replaced_values WHERE typeof(item) != 'integer' OR typeof(value) != 'integer'
                OR times NOT BETWEEN 0 AND 0xffffffff OR typeof(times) != 'integer'",
            "DELETE FROM files WHERE typeof(item) != 'integer' OR typeof(is_gone) != 'integer'
                OR typeof(move_key) NOT IN ('integer', 'null')",
        ];
        for sql in statements {
            self.execute(sql, [])?;
        }
        Ok(())
    }
}
