//! The links between items and the Markdown files that they follow.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use super::{Digest, Store, Tx, ValueHash, content::digest_of, rows};
use crate::{base::id::Id, redact};

/// What a file held when it was last imported.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileState {
    pub hashes: Vec<ValueHash>,
    /// Equal for a file that was only moved or renamed. A file that `export` wrote has its uid for that.
    pub move_key: Option<ValueHash>,
}

#[derive(Clone, Debug)]
pub struct FileLink {
    pub key: Digest,
    /// Empty once the item is deleted and the store compacted.
    pub path: String,
    pub item: Id,
    pub state: FileState,
    /// An import has found no file at its path.
    pub is_gone: bool,
}

const SELECT: &str = "SELECT item, key, path, hashes, move_key, is_gone FROM files";

impl FileLink {
    pub fn key_of(path: &str) -> Digest {
        digest_of(path)
    }

    pub fn has_vanished(&self) -> bool {
        self.is_gone || !Path::new(&self.path).is_file()
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            item: row.get(0)?,
            key: row.get(1)?,
            path: row.get(2).unwrap_or_default(),
            state: FileState {
                // With these damaged, the file counts as changed and its item as edited, which loses nothing.
                hashes: rows::json(row, 3).unwrap_or_default(),
                move_key: row.get(4)?,
            },
            is_gone: row.get(5)?,
        })
    }
}

impl Store {
    fn select_links(&self, clauses: &str, params: impl Params) -> Result<Vec<FileLink>> {
        self.all_readable(&format!("{SELECT} WHERE {clauses}"), params, FileLink::read)
    }

    pub fn link_of_path(&self, path: &str) -> Result<Option<FileLink>> {
        Ok(self
            .select_links("key = ?", [FileLink::key_of(path)])?
            .pop())
    }

    /// The first of an item's links to notes that is wanted. It has many if they were all the same note.
    pub fn find_note_link(
        &self,
        item: Id,
        is_wanted: impl Fn(&FileLink) -> bool,
    ) -> Result<Option<FileLink>> {
        let sql = format!("{SELECT} WHERE item = ? AND +move_key IS NOT NULL");
        let mut statement = self.connection.prepare_cached(&sql)?;
        let mut rows = statement.query([item])?;
        while let Some(row) = rows.next()? {
            match FileLink::read(row) {
                Ok(link) if is_wanted(&link) => return Ok(Some(link)),
                Ok(_) => {}
                Err(_) => self.note_damage(item),
            }
        }
        Ok(None)
    }

    pub fn follows_a_note(&self, item: Id) -> Result<bool> {
        Ok(self.find_note_link(item, |_| true)?.is_some())
    }

    /// The links of the files that this one may have been before a move.
    pub fn links_with_move_key(&self, state: &FileState) -> Result<Vec<FileLink>> {
        self.select_links("move_key = ?", [state.move_key])
    }

    /// The link of a file that held exactly this, and whose item is in the project. Only a few are looked at.
    pub fn link_with_state(&self, state: &FileState, project: &str) -> Result<Option<FileLink>> {
        let clauses = "key IN (SELECT key FROM files WHERE move_key = ? AND digest = ? LIMIT 32)
            AND (SELECT project FROM items WHERE id = item) = ? LIMIT 1";
        let digest = ValueHash::of_all(&state.hashes);
        let values = params![state.move_key, digest, redact::text(project)];
        Ok(self.select_links(clauses, values)?.pop())
    }

    /// The links of the notes that were under a folder when it was last imported.
    pub fn links_under(&self, folder: &str) -> Result<Vec<FileLink>> {
        let start = format!("{}/", folder.trim_end_matches('/'));
        let clauses = "substr(path, 1, length(?1)) = ?1 AND NOT is_gone AND +move_key IS NOT NULL";
        self.select_links(clauses, [start])
    }
}

impl Tx<'_> {
    pub fn link_file(&self, path: &str, item: Id, state: &FileState) -> Result<()> {
        let values = params![
            FileLink::key_of(path),
            redact::text(path),
            item,
            serde_json::to_string(&state.hashes)?,
            ValueHash::of_all(&state.hashes),
            state.move_key,
        ];
        self.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, 0)", values)?;
        Ok(())
    }

    /// Frees the link's path for another note. The file is still known if it turns up unchanged.
    pub fn mark_gone(&self, link: &FileLink) -> Result<()> {
        let sql = "UPDATE OR IGNORE files SET key = random(), is_gone = 1 WHERE key = ?";
        self.execute(sql, [link.key])?;
        Ok(())
    }

    pub fn unlink_file(&self, link: &FileLink) -> Result<()> {
        self.execute("DELETE FROM files WHERE key = ?", [link.key])?;
        Ok(())
    }
}
