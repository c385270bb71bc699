//! What has come in before, so that an import can be repeated.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Tx};
use crate::{base::id::Id, redact};

/// Names one imported or captured thing without holding any of its text.
#[derive(Clone, Copy, Debug)]
pub struct Arrival(blake3::Hash);

impl Arrival {
    pub fn of(parts: &[&str]) -> Self {
        Self(blake3::hash(parts.join("\0").as_bytes()))
    }

    pub(super) fn key(&self) -> &[u8] {
        &self.0.as_bytes()[..16]
    }
}

impl Store {
    /// The id that it was given, whether or not that item still exists.
    pub fn arrived(&self, arrival: Arrival) -> Result<Option<Id>> {
        self.one(
            "SELECT id FROM arrivals WHERE key = ?",
            [arrival.key()],
            |row| row.get(0),
        )
    }

    /// The name that a record keeps in every store that it is copied to.
    pub fn uid(&self, id: Id) -> Result<String> {
        let foreign = self
            .one("SELECT uid FROM ids WHERE id = ?", [id], |row| row.get(0))?
            .flatten();
        foreign.map_or_else(|| Ok(format!("{}-{}", self.identity()?, id.0)), Ok)
    }

    pub fn id_of_uid(&self, uid: &str) -> Result<Option<Id>> {
        let own = uid
            .strip_prefix(&format!("{}-", self.identity()?))
            .and_then(|number| number.parse::<i64>().ok());
        self.one(
            "SELECT id FROM ids WHERE uid = ? OR id = ?",
            params![redact::text(uid), own],
            |row| row.get(0),
        )
    }
}

impl Tx<'_> {
    pub fn note_arrival(&self, arrival: Arrival, id: Id) -> Result<()> {
        self.execute(
            "REPLACE INTO arrivals VALUES (?, ?)",
            params![arrival.key(), id],
        )
        .map(drop)
    }

    /// An id for a record from another store: its old number if this store has not reached that yet.
    pub fn adopt_id(&self, uid: &str, old: Option<Id>) -> Result<Id> {
        let sql = "INSERT INTO ids VALUES (CASE WHEN ?1 > (SELECT coalesce(max(id), 0) FROM ids) THEN ?1 END, ?2)";
        let plausible = old.filter(|old| old.0 < 1 << 40);
        Ok(Id(self.insert(sql, params![plausible, redact::text(uid)])?))
    }
}
