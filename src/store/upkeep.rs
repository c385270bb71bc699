//! Counting and compacting the store.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use rusqlite::params;
use serde::Serialize;

use super::{Action, Store};
use crate::{
    base::id::Id,
    kind::{Kind, Role},
};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub items: usize,
    pub pending_drafts: usize,
    pub by_kind: BTreeMap<String, usize>,
    pub by_source_type: BTreeMap<String, usize>,
    pub by_project: BTreeMap<String, usize>,
    pub disk_bytes: u64,
}

/// Erases the text that only undo and history need.
const ERASE_HISTORY: &str = "
    UPDATE changes SET before = NULL, undo_state = iif(undo_state = 1, 0, undo_state)
        WHERE before IS NOT NULL OR undo_state = 1;
    UPDATE changes SET merged = '' WHERE merged != '';
    UPDATE drafts SET last_erased = max(last_erased, (SELECT coalesce(max(number), 0) FROM revisions WHERE draft = id))
        WHERE status = 'pending';
    DELETE FROM revisions WHERE (draft, number) NOT IN (SELECT id, revision FROM drafts WHERE status = 'pending')
        AND draft NOT IN (SELECT draft FROM gates WHERE is_open);
    UPDATE revisions SET previous = NULL WHERE previous IS NOT NULL;
    UPDATE files SET path = '' WHERE item NOT IN (SELECT id FROM items);
    UPDATE sessions SET prompt = '', session_name = NULL
        WHERE id NOT IN (SELECT session_id FROM drafts WHERE status = 'pending');
    DELETE FROM unsent WHERE id != 0 AND id NOT IN (SELECT id FROM drafts WHERE status = 'pending')
        AND (purpose != 'edit' OR id NOT IN (SELECT id FROM items));
    DELETE FROM notes WHERE (is_closed OR draft IN (SELECT id FROM drafts WHERE status != 'pending'))
        AND draft NOT IN (SELECT draft FROM gates WHERE is_open);
    DELETE FROM reasons WHERE draft NOT IN (SELECT draft FROM gates WHERE is_open);
    DELETE FROM send_backs WHERE id NOT IN (SELECT id FROM open_send_backs)
        OR draft IN (SELECT id FROM drafts WHERE status != 'pending');
    DELETE FROM gates WHERE NOT is_open;
    UPDATE plans SET fingerprint = zeroblob(32) WHERE draft IN (SELECT id FROM drafts WHERE status != 'pending');
    DELETE FROM runs WHERE job NOT IN (SELECT id FROM items);
    DELETE FROM texts WHERE id NOT IN (
        SELECT text FROM items WHERE text IS NOT NULL UNION SELECT text FROM revisions WHERE text IS NOT NULL);";

/// Slow work that an operation leaves behind. A front end decides how and when it runs.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Upkeep {
    /// Bring the index up to date, and merge it if it needs that.
    TidyIndex,
    /// Send the outbox's records whose turn has come.
    SendDueRecords,
    /// Send all of them, those of paused threads too.
    SendAllRecords,
}

impl Store {
    pub fn want_upkeep(&self, upkeep: Upkeep) {
        self.wanted_upkeep.borrow_mut().insert(upkeep);
    }

    /// The upkeep that operations on this connection have asked for since the last call.
    pub fn take_upkeep(&self) -> BTreeSet<Upkeep> {
        self.wanted_upkeep.take()
    }

    pub fn stats(&self) -> Result<Stats> {
        let mut stats = Stats {
            pending_drafts: self.pending_ids()?.len(),
            disk_bytes: self.disk_bytes(),
            ..Stats::default()
        };
        for kind in Kind::all() {
            self.count_kind(kind, &mut stats)?;
        }
        let kinds = serde_json::to_string(&Vec::from_iter(Kind::all()))?;
        let sql = "SELECT id FROM items WHERE kind NOT IN (SELECT value FROM json_each(?))";
        for id in self.all(sql, [kinds], |row| row.get(0))? {
            self.note_damage(id);
        }
        Ok(stats)
    }

    fn count_kind(&self, kind: Kind, stats: &mut Stats) -> Result<()> {
        let subtype_field = kind.field_with_role(Role::Subtype).map(|field| field.name);
        let sql = "SELECT id, project, iif(json_valid(fields), fields ->> ?, NULL) FROM items WHERE kind = ?";
        let items: Vec<(String, Option<String>)> =
            self.all_readable(sql, params![subtype_field, kind], |row| {
                Ok((row.get(1)?, row.get(2)?))
            })?;
        if !items.is_empty() {
            stats.items += items.len();
            stats.by_kind.insert(kind.to_string(), items.len());
        }
        for (project, subtype) in items {
            *stats.by_project.entry(project).or_default() += 1;
            if let Some(subtype) = subtype {
                *stats.by_source_type.entry(subtype).or_default() += 1;
            }
        }
        Ok(())
    }

    pub fn has_items(&self) -> Result<bool> {
        self.exists("SELECT 1 FROM items", [])
    }

    /// The size of the bodies under these ids, whether items or drafts.
    pub fn body_bytes(&self, ids: &[Id]) -> Result<usize> {
        let sql = "SELECT size FROM texts WHERE id = coalesce(
            (SELECT text FROM items WHERE id = ?1), (SELECT max(text) FROM revisions WHERE draft = ?1))";
        let mut total = 0;
        for id in ids {
            let size: Option<i64> = self.one(sql, [id], |row| row.get(0))?;
            total += usize::try_from(size.unwrap_or(0)).unwrap_or(0);
        }
        Ok(total)
    }

    pub fn disk_bytes(&self) -> u64 {
        let mut total = 0;
        for entry in walkdir::WalkDir::new(&self.folder).into_iter().flatten() {
            if let Ok(file) = entry.metadata()
                && file.is_file()
            {
                total += file.len();
            }
        }
        total
    }

    /// Erases all text that is neither an item's nor a pending draft's current text, and shrinks the file.
    /// Gives false when an open reader kept old pages in the write-ahead log.
    pub fn compact(&self) -> Result<bool> {
        self.write(Action::UNLOGGED, |tx| {
            tx.set_setting("compacted", &tx.now.to_string())?;
            tx.keep_replaced_values()?;
            tx.connection
                .execute_batch(ERASE_HISTORY)
                .with_context(|| self.cannot_write())
        })?;
        self.connection
            .execute_batch("VACUUM")
            .with_context(|| self.cannot_write())?;
        // A connection of its own, since this one would wait a minute for the reader.
        let impatient = rusqlite::Connection::open(self.folder.join(super::FILE_NAME))?;
        impatient.busy_timeout(std::time::Duration::from_secs(3))?;
        let is_blocked = impatient.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
            row.get::<_, bool>(0)
        });
        Ok(!is_blocked.with_context(|| self.cannot_write())?)
    }

    /// Gives a long run of writes a larger page cache.
    pub fn expect_bulk_writes(&self) -> Result<()> {
        Ok(self
            .connection
            .execute_batch("PRAGMA cache_size = -32768")?)
    }
}
