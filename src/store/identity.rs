//! What a record is known by outside this store: its uid, and the keys of the imports that brought it.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Tx};
use crate::{base::id::Id, redact};

/// A larger number in a backup is taken for a mistake, since every later id would follow it.
const LARGEST_ADOPTED_ID: i64 = 1 << 40;

/// Names one imported, captured or recorded thing without holding any of its text.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    pub fn of(parts: &[&str]) -> Self {
        Self(blake3::hash(parts.join("\0").as_bytes()))
    }

    /// Stands for a note on a draft, even after the note is erased.
    pub fn of_note(draft: Id, quote: &str, comment: &str) -> Self {
        Self::of(&[
            "note",
            &draft.to_string(),
            &redact::text(quote),
            &redact::text(comment),
        ])
    }

    pub(super) fn key(&self) -> &[u8] {
        &self.0.as_bytes()[..16]
    }
}

/// What an id stands for now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Item,
    PendingDraft,
    /// It was deleted, or it is a draft that was decided and made no item under this id.
    Gone,
    /// An import set the id aside and wrote nothing under it.
    Unused,
}

impl Store {
    /// The id that an import gave to this, whether or not that record still exists.
    pub fn imported_as(&self, fingerprint: Fingerprint) -> Result<Option<Id>> {
        let sql = "SELECT id FROM imported WHERE key = ? AND typeof(id) = 'integer'";
        self.one(sql, [fingerprint.key()], |row| row.get(0))
    }

    /// How many fingerprints lead to an id. It reads them all.
    pub fn count_fingerprints(&self, id: Id) -> Result<usize> {
        self.value("SELECT count(*) FROM imported WHERE id = ?", [id])
    }

    /// The last id that version 0.1.0 gave out in this store, or 0.
    pub fn last_early_id(&self) -> Result<Id> {
        let setting = self.setting("last_early_id")?.unwrap_or_default();
        Ok(setting.parse().unwrap_or(Id(0)))
    }

    pub fn presence(&self, id: Id) -> Result<Presence> {
        if self.exists("SELECT 1 FROM items WHERE id = ?", [id])? {
            return Ok(Presence::Item);
        }
        let sql = "SELECT 1 FROM drafts WHERE id = ? AND status = 'pending'";
        if self.exists(sql, [id])? {
            return Ok(Presence::PendingDraft);
        }
        let sql = "SELECT 1 FROM changes WHERE record = ?1
            UNION ALL SELECT 1 FROM replaced_values WHERE item = ?1";
        if self.exists(sql, [id])? {
            return Ok(Presence::Gone);
        }
        Ok(Presence::Unused)
    }

    /// The name that a record keeps in every store that it is copied to.
    pub fn uid(&self, id: Id) -> Result<String> {
        let sql = "SELECT id, uid FROM ids WHERE id = ?";
        match self.all_readable(sql, [id], |row| row.get(1))?.pop() {
            Some(Some(uid)) => Ok(uid),
            // Version 0.1.0 named a record by its store and its number.
            _ => Ok(format!("{}-{}", self.identity()?, id.0)),
        }
    }

    pub fn id_of_uid(&self, uid: &str) -> Result<Option<Id>> {
        let sql = "SELECT id FROM ids WHERE uid = ?";
        if let Some(id) = self.one(sql, [redact::text(uid)], |row| row.get(0))? {
            return Ok(Some(id));
        }
        match uid.split_once('-') {
            Some((store, number)) if store == self.identity()? => {
                let sql = "SELECT id FROM ids WHERE id = ? AND typeof(uid) != 'text'";
                self.one(sql, [number], |row| row.get(0))
            }
            _ => Ok(None),
        }
    }
}

impl Tx<'_> {
    /// The next id, with a uid that no copy of this store can give to anything else.
    pub fn new_id(&self) -> Result<Id> {
        // The records of one transaction share their random part, which keeps them together in the index.
        let random = match self.uid_prefix.get() {
            Some(random) => random,
            None => {
                let random = self.value("SELECT lower(hex(randomblob(9)))", [])?;
                self.uid_prefix.get_or_init(|| random)
            }
        };
        let id = Id(self.newest_id()?.0 + 1);
        let uid = format!("{random}-{}", id.0);
        self.execute("INSERT INTO ids VALUES (?, ?)", params![id, uid])?;
        Ok(id)
    }

    pub fn newest_id(&self) -> Result<Id> {
        self.value("SELECT coalesce(max(id), 0) FROM ids", [])
    }

    /// An id for a record from another store: its old number if that is free here.
    pub fn adopt_id(&self, uid: &str, old: Option<Id>) -> Result<Id> {
        let mut wanted = None;
        if let Some(old) = old
            && (1..LARGEST_ADOPTED_ID).contains(&old.0)
            && !self.exists("SELECT 1 FROM ids WHERE id = ?", [old])?
        {
            wanted = Some(old);
        }
        let values = params![wanted, redact::text(uid)];
        Ok(Id(self.insert("INSERT INTO ids VALUES (?, ?)", values)?))
    }

    pub fn note_imported(&self, fingerprint: Fingerprint, id: Id) -> Result<()> {
        let values = params![fingerprint.key(), id];
        self.execute("REPLACE INTO imported VALUES (?, ?)", values)?;
        Ok(())
    }
}
