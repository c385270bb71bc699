//! Writing items. Each write logs the row that it replaces.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{named_params, params};
use serde::{Deserialize, Serialize};

use super::{Content, Item, Store, Tx, content, rows};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{FieldsExt, Kind},
};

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
    pub kind: Kind,
    /// JSON, without the body.
    pub fields: String,
    /// The body's row in `texts`.
    pub text: Option<i64>,
    pub parent: Option<Id>,
    pub identity: Option<i64>,
    pub captured: bool,
    /// Set for a capture, so that a newer one of the same address finds it.
    pub url: Option<String>,
    pub revision: u32,
    pub created_at: i64,
    pub updated_at: i64,
    pub origin: Origin,
}

impl Store {
    pub(super) fn item_row(&self, id: Id) -> Result<Option<ItemRow>> {
        let sql = "SELECT kind, fields, text, parent, identity, captured, url, revision, created_at, updated_at,
                project, folder, session, session_name, model
            FROM items WHERE id = ?";
        self.one(sql, [id], |row| {
            Ok(ItemRow {
                kind: row.get(0)?,
                fields: row.get(1)?,
                text: row.get(2)?,
                parent: row.get(3)?,
                identity: row.get(4)?,
                captured: row.get(5)?,
                url: row.get(6)?,
                revision: row.get(7)?,
                created_at: row.get(8)?,
                updated_at: row.get(9)?,
                origin: rows::origin(row, 10)?,
            })
        })
    }

    /// An earlier state of an item, from the log.
    pub(super) fn item_from_row(&self, id: Id, row: ItemRow) -> Result<Item> {
        let sql = "SELECT ?1, size, data FROM (SELECT 1) LEFT JOIN texts ON id = ?2";
        let fields = self.one(sql, params![row.fields, row.text], |stored| {
            content::read_fields(row.kind, stored, 0)
        })?;
        Ok(Item {
            id,
            kind: row.kind,
            fields: fields.unwrap_or_default(),
            created_at: time::from_millis(row.created_at),
            updated_at: time::from_millis(row.updated_at),
            revision: row.revision,
            captured: row.captured,
            origin: row.origin,
        })
    }
}

impl Tx<'_> {
    pub fn insert_item(&self, new: &NewItem) -> Result<()> {
        self.log_item(new.id, None)?;
        self.put_item_row(new.id, Some(&self.row_for(new, 1)?))
    }

    /// Merges new content into the saved item that is the same thing, if one takes it, and gives that item.
    pub fn absorb(&self, content: &Content, project: &str, captured: bool) -> Result<Option<Id>> {
        let kind = content.kind;
        for saved in self.duplicates(kind, content.identity(), project)? {
            // Merging can fail, by passing a limit; then both are kept.
            let Some(Ok(merged)) = (kind.merge)(&saved.fields, content.fields()).map(kind.check)
            else {
                continue;
            };
            if merged != saved.fields || (saved.captured && !captured) {
                self.update_item(
                    &saved,
                    &Content::new(kind, merged)?,
                    saved.captured && captured,
                )?;
            }
            return Ok(Some(saved.id));
        }
        Ok(None)
    }

    /// Gives an item new content, as its next revision.
    pub fn update_item(&self, item: &Item, content: &Content, captured: bool) -> Result<()> {
        let Item { id, created_at, .. } = *item;
        self.replace_item(&NewItem {
            id,
            content,
            origin: &item.origin,
            created_at,
            updated_at: self.now,
            captured,
        })
    }

    pub fn replace_item(&self, new: &NewItem) -> Result<()> {
        let before = self
            .item_row(new.id)?
            .with_context(|| format!("{} is not in the library", new.id))?;
        self.log_item(new.id, Some(&before))?;
        self.put_item_row(new.id, Some(&self.row_for(new, before.revision + 1)?))
    }

    pub fn delete_item(&self, id: Id) -> Result<()> {
        self.log_item(id, self.item_row(id)?.as_ref())?;
        self.put_item_row(id, None)
    }

    pub(super) fn row_for(&self, new: &NewItem, revision: u32) -> Result<ItemRow> {
        let kind = new.content.kind;
        let fields = new.content.fields();
        let url = match kind.url_of(fields) {
            Some(url) if new.captured => Some(url.to_owned()),
            _ => None,
        };
        Ok(ItemRow {
            kind,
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
            :revision, :created_at, :updated_at, :project, :folder, :session, :session_name, :model)";
        let values = named_params! {
            ":id": id,
            ":kind": row.kind,
            ":fields": row.fields,
            ":text": row.text,
            ":parent": row.parent,
            ":identity": row.identity,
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
