//! Reading the library: items of every kind, in one table.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::Serialize;

use super::{Digest, Store, content, rows};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, FieldsExt, Kind, Op, source, view::Test},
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
    /// The Markdown file that it follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Item {
    /// Stands in for an item of which nothing but the id can be read.
    pub fn unreadable(id: Id) -> Self {
        let mut fields = Fields::new();
        fields.set_title("(damaged)");
        Self {
            id,
            kind: source::KIND,
            fields,
            created_at: Timestamp::UNIX_EPOCH,
            updated_at: Timestamp::UNIX_EPOCH,
            revision: 0,
            captured: false,
            path: None,
            origin: Origin::default(),
        }
    }
}

/// Whether to read an item's body, or leave it empty.
#[derive(Clone, Copy, PartialEq)]
pub enum Bodies {
    With,
    Without,
}

/// An item's own note comes before a file that `export` wrote. An index has that order.
const COLUMNS: &str = "items.id, kind, revision, captured, created_at, updated_at, project, folder, session, session_name, model,
    (SELECT path FROM files WHERE item = items.id ORDER BY is_gone, move_key IS NULL), fields";
/// How many items are in memory at once while all are visited.
const PAGE: usize = 64;
/// `UNION` ends the walk even if the rows were to form a loop.
const DESCENDANTS: &str = "WITH RECURSIVE below(id) AS (
    SELECT id FROM items WHERE parent = ?1 UNION SELECT items.id FROM items JOIN below ON parent = below.id) SELECT id FROM below";

fn read_item(row: &Row) -> rusqlite::Result<Item> {
    let kind = row.get(1)?;
    Ok(Item {
        id: row.get(0)?,
        kind,
        revision: row.get(2)?,
        captured: row.get(3)?,
        created_at: rows::time(row, 4)?,
        updated_at: rows::time(row, 5)?,
        origin: rows::origin(row, 6)?,
        path: row.get(11).unwrap_or_default(),
        fields: content::read_fields(kind, row, 12)?,
    })
}

impl Store {
    /// Pending drafts, then the person's own items, then captures, each newest first.
    pub fn ids_by_importance(&self) -> Result<Vec<Id>> {
        let mut ids = self.pending_ids()?;
        ids.reverse();
        let sql = "SELECT id FROM items ORDER BY captured, updated_at DESC, id DESC";
        ids.extend(self.all(sql, [], |row| row.get::<_, Id>(0))?);
        Ok(ids)
    }

    pub(super) fn select_items(
        &self,
        bodies: Bodies,
        condition: &str,
        params: impl Params,
    ) -> Result<Vec<Item>> {
        let source = match bodies {
            Bodies::With => "text, size, data FROM items LEFT JOIN texts ON texts.id = text",
            Bodies::Without => "NULL FROM items",
        };
        let sql = format!("SELECT {COLUMNS}, {source} WHERE {condition}");
        self.all_readable(&sql, params, read_item)
    }

    /// Visits every item that can be read, oldest first.
    pub fn for_each_item(
        &self,
        bodies: Bodies,
        mut visit: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT max(id) FROM (SELECT id FROM items WHERE id > ? ORDER BY id LIMIT ?)";
        let mut after = Id(0);
        while let Some(last) = self.value::<Option<Id>>(sql, params![after, PAGE])? {
            let condition = "items.id > ? AND items.id <= ? ORDER BY items.id";
            for item in self.select_items(bodies, condition, [after, last])? {
                visit(item)?;
            }
            after = last;
        }
        Ok(())
    }

    /// The items up to the id `last`, without their bodies.
    pub fn items_up_to(&self, last: Id) -> Result<Vec<Item>> {
        self.select_items(Bodies::Without, "items.id <= ? ORDER BY items.id", [last])
    }

    /// None also for an item that is damaged, which [`Self::why_missing`] tells apart.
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
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        let id = self.one(sql, params![kind, count], |row| row.get(0))?;
        Ok(id.unwrap_or(Id(0)))
    }

    pub fn items(&self, kind: Kind, bodies: Bodies) -> Result<Vec<Item>> {
        self.items_after(Some(kind), Id(0), usize::MAX, bodies)
    }

    /// The items of a kind that pass a test, and those that are `also` wanted: oldest first, without their bodies.
    pub fn items_passing(&self, kind: Kind, test: Test, also: &[Id]) -> Result<Vec<Item>> {
        let (passes, field, values) = match test {
            Test::Any => return self.items(kind, Bodies::Without),
            Test::IsTrue(field) => ("fields ->> ?2 IS 1", field, &[][..]),
            Test::NoneOf(field, values) => (
                "coalesce(fields ->> ?2, '') NOT IN (SELECT value FROM json_each(?3))",
                field,
                values,
            ),
        };
        // A damaged row would fail the whole query here. Let through, it is noted and left out.
        let condition = format!(
            "kind = ?1 AND (iif(json_valid(fields), {passes}, 1) OR items.id IN (SELECT value FROM json_each(?4)))
             ORDER BY items.id"
        );
        let values = serde_json::to_string(values)?;
        let also = serde_json::to_string(also)?;
        self.select_items(
            Bodies::Without,
            &condition,
            params![kind, field, values, also],
        )
    }

    /// The last `limit` items to arrive, the last first, without their bodies.
    pub fn newest_items(&self, kind: Kind, limit: usize) -> Result<Vec<Item>> {
        let condition = "kind = ? ORDER BY items.id DESC LIMIT ?";
        self.select_items(Bodies::Without, condition, params![kind, limit])
    }

    pub fn count_items(&self, kind: Kind) -> Result<usize> {
        self.value("SELECT count(*) FROM items WHERE kind = ?", [kind])
    }

    /// Everything under an item, oldest first.
    pub fn descendants(&self, id: Id) -> Result<Vec<Item>> {
        self.select_items(
            Bodies::With,
            &format!("items.id IN ({DESCENDANTS}) ORDER BY items.id"),
            [id],
        )
    }

    /// The same as ids, those of damaged items too.
    pub fn descendant_ids(&self, id: Id) -> Result<Vec<Id>> {
        self.all(&format!("{DESCENDANTS} ORDER BY id"), [id], |row| {
            row.get(0)
        })
    }

    /// None if there is no such item.
    pub fn is_capture(&self, id: Id) -> Result<Option<bool>> {
        self.one(
            "SELECT captured IS 1 FROM items WHERE id = ?",
            [id],
            |row| row.get(0),
        )
    }

    pub fn parent_of(&self, id: Id) -> Result<Option<Id>> {
        let sql = "SELECT parent FROM items WHERE id = ? AND parent IS NOT NULL";
        self.one(sql, [id], |row| row.get(0))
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
        self.exists(sql, [id, ancestor])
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

    /// A digest of an item's fields.
    pub fn item_digest(&self, id: Id) -> Result<Digest> {
        self.digest_where("items.id = ?1", id)
    }

    /// A digest of an item's fields and of everything under it.
    pub fn tree_digest(&self, id: Id) -> Result<Digest> {
        self.digest_where(&format!("items.id = ?1 OR items.id IN ({DESCENDANTS})"), id)
    }

    /// A digest of all that an update or a delete of the item would replace.
    pub fn target_digest(&self, id: Id, op: Op) -> Result<Digest> {
        match op {
            Op::Delete => self.tree_digest(id),
            Op::Create | Op::Update => self.item_digest(id),
        }
    }

    fn digest_where(&self, condition: &str, id: Id) -> Result<Digest> {
        let sql = format!(
            "SELECT items.id || fields || hex(hash) FROM items LEFT JOIN texts ON texts.id = text
             WHERE {condition} ORDER BY items.id"
        );
        let states = self.all(&sql, [id], |row| {
            Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned())
        })?;
        Ok(content::digest_of(&states.join("\n")))
    }
}
