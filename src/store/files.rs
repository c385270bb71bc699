//! The links between items and the Markdown files that they follow.

use anyhow::Result;
use rusqlite::{Params, params};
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
    key: Digest,
    /// Empty once the item is deleted and the store compacted.
    pub path: String,
    pub item: Id,
    pub state: FileState,
}

impl Store {
    fn select_links(&self, clauses: &str, params: impl Params) -> Result<Vec<FileLink>> {
        let sql = format!("SELECT key, path, item, hashes, move_key FROM files WHERE {clauses}");
        self.all(&sql, params, |row| {
            Ok(FileLink {
                key: row.get(0)?,
                path: row.get(1).unwrap_or_default(),
                item: row.get(2)?,
                state: FileState {
                    // With these damaged, the file counts as changed and its item as edited, which loses nothing.
                    hashes: rows::json(row, 3).unwrap_or_default(),
                    move_key: row.get(4)?,
                },
            })
        })
    }

    pub fn link_of_path(&self, path: &str) -> Result<Option<FileLink>> {
        Ok(self.select_links("key = ?", [digest_of(path)])?.pop())
    }

    /// An item's links to notes. It has several if they were all the same note.
    pub fn note_links(&self, item: Id) -> Result<Vec<FileLink>> {
        self.select_links("item = ? AND +move_key IS NOT NULL", [item])
    }

    /// The links of the files that this one may have been before a move.
    pub fn links_with_move_key(&self, state: &FileState) -> Result<Vec<FileLink>> {
        self.select_links("move_key = ?", [state.move_key])
    }

    /// Some of the links of files that held exactly this.
    pub fn links_with_state(&self, state: &FileState) -> Result<Vec<FileLink>> {
        let values = params![state.move_key, ValueHash::of_all(&state.hashes)];
        self.select_links("move_key = ? AND digest = ? LIMIT 32", values)
    }
}

impl Tx<'_> {
    pub fn link_file(&self, path: &str, item: Id, state: &FileState) -> Result<()> {
        let values = params![
            digest_of(path),
            redact::text(path),
            item,
            serde_json::to_string(&state.hashes)?,
            ValueHash::of_all(&state.hashes),
            state.move_key,
        ];
        self.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    pub fn unlink_file(&self, link: &FileLink) -> Result<()> {
        self.execute("DELETE FROM files WHERE key = ?", [link.key])?;
        Ok(())
    }
}
