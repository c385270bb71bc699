//! Writing items. Each write logs the row that it replaces.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{named_params, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Content, Item, Store, Tx, content, rows};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{Fields, FieldsExt},
};

/// In bytes.
const LONG_FIELDS: usize = 1024;
const LONG_LIST: usize = 32;

#[derive(Clone, Copy)]
pub struct NewItem<'a> {
    pub id: Id,
    pub content: &'a Content,
    pub origin: &'a Origin,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub captured: bool,
}

/// An item's row, as the log keeps it.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct ItemRow {
    /// A name, so that a row of an unknown kind can still be deleted.
    pub kind: String,
    /// JSON, without the body.
    pub fields: String,
    /// The body's row in `texts`.
    pub text: Option<i64>,
    pub parent: Option<Id>,
    pub identity: Option<i64>,
    pub merge_key: Option<i64>,
    pub captured: bool,
    /// Set for a capture, so that a newer one of the same address finds it.
    pub url: Option<String>,
    pub revision: u32,
    pub created_at: i64,
    pub updated_at: i64,
    pub origin: Origin,
    /// The lists that were left out of `fields`, each with its length.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub omitted: BTreeMap<String, usize>,
}

impl ItemRow {
    /// The row without the long lists that `next` only adds to or shortens.
    /// Logging those whole would take quadratic space when one text is saved under very many addresses.
    pub fn without_long_lists(&self, next: &Self) -> Self {
        let mut short = self.clone();
        if self.fields.len() < LONG_FIELDS {
            return short;
        }
        let mut fields = self.parsed_fields();
        let next_fields = next.parsed_fields();
        for (name, value) in &mut fields {
            if let (Value::Array(list), Some(Value::Array(next_list))) =
                (value, next_fields.get(name))
                && list.len() > LONG_LIST
                && (next_list.starts_with(list) || list.starts_with(next_list))
            {
                short.omitted.insert(name.clone(), list.len());
                list.clear();
            }
        }
        short.fields = Value::Object(fields).to_string();
        short
    }

    pub fn is_incomplete(&self) -> bool {
        !self.omitted.is_empty()
    }

    /// Fills the lists that were left out from a later row, which has only added to them.
    pub fn complete_from(&mut self, later: &Self) {
        if !self.is_incomplete() {
            return;
        }
        let mut fields = self.parsed_fields();
        let mut later_fields = later.parsed_fields();
        for (name, length) in std::mem::take(&mut self.omitted) {
            if let Some(Value::Array(mut list)) = later_fields.remove(&name) {
                list.truncate(length);
                fields.insert(name, list.into());
            }
        }
        self.fields = Value::Object(fields).to_string();
    }

    fn parsed_fields(&self) -> Fields {
        serde_json::from_str(&self.fields).unwrap_or_default()
    }
}

impl Store {
    /// None also for a row with a column that cannot be read.
    pub(super) fn item_row(&self, id: Id) -> Result<Option<ItemRow>> {
        let sql = "SELECT id, kind, fields, text, parent, identity, merge_key, captured, url, revision, created_at, updated_at,
                project, folder, session, session_name, model
            FROM items WHERE id = ?";
        let mut rows = self.all_readable(sql, [id], |row| {
            Ok(ItemRow {
                kind: row.get(1)?,
                fields: String::from_utf8_lossy(row.get_ref(2)?.as_bytes()?).into_owned(),
                text: row.get(3)?,
                parent: row.get(4)?,
                identity: row.get(5)?,
                merge_key: row.get(6)?,
                captured: row.get(7)?,
                url: row.get(8)?,
                revision: row.get(9)?,
                created_at: row.get(10)?,
                updated_at: row.get(11)?,
                origin: rows::origin(row, 12)?,
                omitted: BTreeMap::new(),
            })
        })?;
        Ok(rows.pop())
    }

    /// An earlier state of an item, from the log, unless that is damaged.
    pub(super) fn item_from_row(&self, id: Id, row: &ItemRow) -> Result<Option<Item>> {
        let Ok(kind) = row.kind.parse() else {
            return Ok(None);
        };
        let sql = "SELECT ?1, ?2, size, data FROM (SELECT 1) LEFT JOIN texts ON id = ?2";
        let read = self.one(sql, params![row.fields, row.text], |stored| {
            Ok(content::read_fields(kind, stored, 0))
        })?;
        let Some(Ok(fields)) = read else {
            return Ok(None);
        };
        Ok(Some(Item {
            id,
            kind,
            fields,
            created_at: time::from_millis(row.created_at),
            updated_at: time::from_millis(row.updated_at),
            revision: row.revision,
            captured: row.captured,
            path: None,
            origin: row.origin.clone(),
        }))
    }
}

impl Tx<'_> {
    pub fn insert_item(&self, new: &NewItem) -> Result<()> {
        self.log_item(new.id, None)?;
        self.put_item_row(new.id, Some(&self.row_for(new, 1)?))
    }

    /// Gives an item new content, as its next revision. It is then no longer what a tool returned.
    pub fn update_item(&self, item: &Item, content: &Content) -> Result<()> {
        self.replace_item(&NewItem {
            id: item.id,
            content,
            origin: &item.origin,
            created_at: item.created_at,
            updated_at: self.now,
            captured: false,
        })
    }

    /// Writes the next revision of an item. This mends one that is damaged.
    pub fn replace_item(&self, new: &NewItem) -> Result<()> {
        let before = self.item_row(new.id)?;
        let revision = before
            .as_ref()
            .map_or(1, |row| row.revision.saturating_add(1));
        let row = self.row_for(new, revision)?;
        self.log_item(new.id, before.as_ref())?;
        self.forget_damage(new.id);
        self.put_item_row(new.id, Some(&row))
    }

    pub fn delete_item(&self, id: Id) -> Result<()> {
        self.log_item(id, self.item_row(id)?.as_ref())?;
        self.forget_damage(id);
        self.put_item_row(id, None)
    }

    /// Logs the items that can be read again now that a text is mended, so that the search index takes them in.
    pub(super) fn note_mended_text(&self, text: i64) -> Result<()> {
        let sql = "SELECT id FROM items WHERE text = ?";
        for id in self.all(sql, [text], |row| row.get(0))? {
            self.log_item(id, self.item_row(id)?.as_ref())?;
            self.forget_damage(id);
        }
        Ok(())
    }

    pub(super) fn row_for(&self, new: &NewItem, revision: u32) -> Result<ItemRow> {
        let kind = new.content.kind;
        let fields = new.content.fields();
        let url = match kind.url_of(fields) {
            Some(url) if new.captured => Some(url.to_owned()),
            _ => None,
        };
        let has_merge_key = new.content.identity().is_some() && !new.captured;
        Ok(ItemRow {
            kind: kind.to_string(),
            merge_key: has_merge_key.then(|| content::digest_of((kind.merge_key)(fields))),
            omitted: BTreeMap::new(),
            fields: new.content.outline(),
            text: self.put_body(new.content)?,
            parent: fields.parent(),
            identity: new.content.identity().map(content::short),
            captured: new.captured,
            url,
            revision,
            created_at: new.created_at.as_millisecond(),
            updated_at: new.updated_at.as_millisecond(),
            origin: rows::redacted_origin(new.origin),
        })
    }

    /// Writes the row, or with none removes the item. It logs nothing.
    pub(super) fn put_item_row(&self, id: Id, row: Option<&ItemRow>) -> Result<()> {
        let Some(row) = row else {
            self.execute("DELETE FROM items WHERE id = ?", [id])?;
            return Ok(());
        };
        let sql = "REPLACE INTO items VALUES (:id, :kind, :fields, :text, :parent, :identity, :captured, :url,
            :revision, :created_at, :updated_at, :project, :folder, :session, :session_name, :model, :merge_key)";
        let values = named_params! {
            ":id": id,
            ":kind": row.kind,
            ":fields": row.fields,
            ":text": row.text,
            ":parent": row.parent,
            ":identity": row.identity,
            ":merge_key": row.merge_key,
            ":captured": row.captured,
            ":url": row.url,
            ":revision": row.revision,
            ":created_at": row.created_at,
            ":updated_at": row.updated_at,
            ":project": row.origin.project,
            ":folder": row.origin.folder,
            ":session": row.origin.session,
            ":session_name": row.origin.session_name,
            ":model": row.origin.model,
        };
        self.execute(sql, values)?;
        Ok(())
    }
}
