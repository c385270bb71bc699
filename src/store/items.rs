//! The library: items of every kind, in one table.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use super::{Content, Digest, Store, Tx, content, rows};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{Fields, FieldsExt, Kind},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub id: Id,
    pub kind: Kind,
    #[serde(flatten)]
    pub fields: Fields,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub revision: u32,
    /// Still exactly what a tool returned.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub captured: bool,
    #[serde(flatten)]
    pub origin: Origin,
}

pub struct NewItem<'a> {
    pub id: Id,
    pub content: &'a Content,
    pub origin: &'a Origin,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub captured: bool,
}

/// Whether to read an item's body, or leave it empty.
#[derive(Clone, Copy, PartialEq)]
pub enum Bodies {
    With,
    Without,
}

/// An item's row, as the log keeps it.
#[derive(Deserialize, Serialize)]
pub(super) struct ItemRow {
    kind: Kind,
    fields: String,
    text: Option<i64>,
    parent: Option<Id>,
    identity: Option<i64>,
    captured: bool,
    url: Option<String>,
    revision: u32,
    created_at: i64,
    updated_at: i64,
    origin: Origin,
}

const COLUMNS: &str = "kind, revision, captured, created_at, updated_at, project, folder, session, session_name, model, fields";
/// `UNION` ends the walk even if the rows were to form a loop.
const DESCENDANTS: &str = "WITH RECURSIVE below(id) AS (
    SELECT id FROM items WHERE parent = ?1 UNION SELECT items.id FROM items JOIN below ON parent = below.id) SELECT id FROM below";

fn read_item(row: &Row) -> rusqlite::Result<Item> {
    let kind = row.get(0)?;
    Ok(Item {
        kind,
        revision: row.get(1)?,
        captured: row.get(2)?,
        created_at: rows::time(row, 3)?,
        updated_at: rows::time(row, 4)?,
        origin: rows::origin(row, 5)?,
        fields: content::read_fields(kind, row, 10)?,
        id: row.get(13)?,
    })
}

impl Store {
    fn select_items(
        &self,
        bodies: Bodies,
        condition: &str,
        params: impl Params,
    ) -> Result<Vec<Item>> {
        let source = match bodies {
            Bodies::With => "size, data, items.id FROM items LEFT JOIN texts ON texts.id = text",
            Bodies::Without => "NULL, NULL, id FROM items",
        };
        self.all(
            &format!("SELECT {COLUMNS}, {source} WHERE {condition}"),
            params,
            read_item,
        )
    }

    pub fn item(&self, id: Id, bodies: Bodies) -> Result<Option<Item>> {
        Ok(self.select_items(bodies, "items.id = ?", [id])?.pop())
    }

    /// Up to `limit` items after the id `after`, oldest first.
    pub fn items_after(
        &self,
        kind: Option<Kind>,
        after: Id,
        limit: usize,
        bodies: Bodies,
    ) -> Result<Vec<Item>> {
        let of_kind = if kind.is_some() {
            "kind = ?1"
        } else {
            "?1 IS NULL"
        };
        let limit = i64::try_from(limit).unwrap_or(-1);
        self.select_items(
            bodies,
            &format!("{of_kind} AND items.id > ?2 ORDER BY items.id LIMIT ?3"),
            params![kind, after, limit],
        )
    }

    /// The id after which only the newest `count` items remain.
    pub fn id_before_newest(&self, kind: Option<Kind>, count: usize) -> Result<Id> {
        let sql =
            "SELECT id FROM items WHERE kind = coalesce(?, kind) ORDER BY id DESC LIMIT 1 OFFSET ?";
        Ok(self
            .one(
                sql,
                params![kind, i64::try_from(count).unwrap_or(i64::MAX)],
                |row| row.get(0),
            )?
            .unwrap_or(Id(0)))
    }

    pub fn items(&self, kind: Kind, bodies: Bodies) -> Result<Vec<Item>> {
        self.items_after(Some(kind), Id(0), usize::MAX, bodies)
    }

    /// Everything under an item, oldest first.
    pub fn descendants(&self, id: Id) -> Result<Vec<Item>> {
        self.select_items(
            Bodies::With,
            &format!("items.id IN ({DESCENDANTS}) ORDER BY items.id"),
            [id],
        )
    }

    pub fn first_child(&self, id: Id) -> Result<Option<Id>> {
        self.one("SELECT id FROM items WHERE parent = ?", [id], |row| {
            row.get(0)
        })
    }

    /// True when `id` lies somewhere under `ancestor`.
    pub fn is_under(&self, id: Id, ancestor: Id) -> Result<bool> {
        let sql = "WITH RECURSIVE above(id) AS (SELECT parent FROM items WHERE id = ?1
            UNION SELECT parent FROM items JOIN above USING (id)) SELECT 1 FROM above WHERE id = ?2";
        Ok(self.one(sql, [id, ancestor], |_| Ok(()))?.is_some())
    }

    /// The items that are the same thing as these fields, oldest first.
    pub fn duplicates(
        &self,
        kind: Kind,
        identity: Option<blake3::Hash>,
        project: &str,
    ) -> Result<Vec<Item>> {
        let Some(identity) = identity else {
            return Ok(Vec::new());
        };
        let params = params![
            content::short(identity),
            kind,
            kind.spans_projects,
            crate::redact::text(project)
        ];
        let mut items = self.select_items(
            Bodies::With,
            "identity = ? AND +kind = ? AND (? OR project = ?) ORDER BY items.id",
            params,
        )?;
        items.retain(|item| (kind.identity)(&item.fields) == Some(identity));
        Ok(items)
    }

    /// The untouched captures of an address in a project, newest first.
    pub fn captures_of(&self, url: &str, project: &str) -> Result<Vec<Item>> {
        self.select_items(
            Bodies::With,
            "captured AND url = ? AND project = ? ORDER BY updated_at DESC",
            [url, project],
        )
    }

    pub fn captures_before(&self, moment: Timestamp) -> Result<Vec<Item>> {
        self.select_items(
            Bodies::Without,
            "captured AND updated_at < ? ORDER BY id",
            [moment.as_millisecond()],
        )
    }

    /// A digest of an item's fields and, if asked, of everything under it.
    pub fn digest(&self, id: Id, with_descendants: bool) -> Result<Digest> {
        let below = if with_descendants {
            format!("OR items.id IN ({DESCENDANTS})")
        } else {
            String::new()
        };
        let sql = format!(
            "SELECT items.id || fields || hex(hash) FROM items LEFT JOIN texts ON texts.id = text
             WHERE items.id = ?1 {below} ORDER BY items.id"
        );
        let states: Vec<String> = self.all(&sql, [id], |row| row.get(0))?;
        Ok(content::short(blake3::hash(states.join("\n").as_bytes())))
    }

    pub(super) fn item_row(&self, id: Id) -> Result<Option<ItemRow>> {
        self.one(
            &format!("SELECT {COLUMNS}, text, parent, identity, url FROM items WHERE id = ?"),
            [id],
            |row| {
                Ok(ItemRow {
                    kind: row.get(0)?,
                    revision: row.get(1)?,
                    captured: row.get(2)?,
                    created_at: row.get(3)?,
                    updated_at: row.get(4)?,
                    origin: rows::origin(row, 5)?,
                    fields: row.get(10)?,
                    text: row.get(11)?,
                    parent: row.get(12)?,
                    identity: row.get(13)?,
                    url: row.get(14)?,
                })
            },
        )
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

    fn row_for(&self, new: &NewItem, revision: u32) -> Result<ItemRow> {
        let (kind, fields) = (new.content.kind, new.content.fields());
        Ok(ItemRow {
            kind,
            fields: new.content.outline(),
            text: self.put_body(new.content)?,
            parent: fields.parent(),
            identity: new.content.identity().map(content::short),
            captured: new.captured,
            url: kind
                .url_of(fields)
                .filter(|_| new.captured)
                .map(str::to_owned),
            revision,
            created_at: new.created_at.as_millisecond(),
            updated_at: new.updated_at.as_millisecond(),
            origin: rows::redacted_origin(new.origin),
        })
    }

    pub(super) fn put_item_row(&self, id: Id, row: Option<&ItemRow>) -> Result<()> {
        let Some(row) = row else {
            return self
                .execute("DELETE FROM items WHERE id = ?", [id])
                .map(drop);
        };
        let sql = format!(
            "REPLACE INTO items ({COLUMNS}, text, parent, identity, url, id) VALUES ({}?)",
            "?, ".repeat(15)
        );
        let Origin {
            project,
            folder,
            session,
            session_name,
            model,
        } = &row.origin;
        let ItemRow {
            kind,
            fields,
            text,
            parent,
            identity,
            captured,
            url,
            revision,
            created_at,
            updated_at,
            ..
        } = row;
        let values = params![
            kind,
            revision,
            captured,
            created_at,
            updated_at,
            project,
            folder,
            session,
            session_name,
            model,
            fields,
            text,
            parent,
            identity,
            url,
            id
        ];
        self.execute(&sql, values).map(drop)
    }
}
