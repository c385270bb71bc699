//! The store's door. Fields can be written only as a [`Content`], and making one redacts it.

use std::{cell::RefCell, io};

use anyhow::{Result, bail};
use rusqlite::{
    Row, params,
    types::{FromSqlError, ValueRef},
};
use serde_json::Value;
use zstd::bulk::{Compressor, Decompressor};

use super::{Tx, Upkeep, rows};
use crate::{
    kind::{Fields, FieldsExt, Kind, SIZE_LIMIT},
    redact,
};

/// Tells one state of some fields from another.
pub type Digest = i64;

/// The start of a body's hash, which finds it in `texts`.
pub(super) type BodyHash = [u8; 20];

/// No body is this large, so a damaged size cannot ask for all the memory there is.
const DECOMPRESS_LIMIT: usize = 8 * SIZE_LIMIT;

/// A body of this size is worth a second thread to prepare, and a process of its own to index.
const LARGE_BODY: usize = 128 * 1024;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Fields that are redacted, hashed and compressed. Making one needs no lock, so an import makes many at once.
pub struct Content {
    pub(super) kind: Kind,
    fields: Fields,
    identity: Option<blake3::Hash>,
    /// None if the body is empty.
    body: Option<Body>,
    redacted: usize,
}

struct Body {
    hash: blake3::Hash,
    size: usize,
    compressed: Vec<u8>,
}

#[derive(Clone, Copy)]
struct StoredBody {
    id: i64,
    was_damaged: bool,
}

impl Content {
    pub fn new(kind: Kind, fields: Fields) -> Result<Self> {
        let text = fields.text(kind.body);
        // Few texts change in redaction, so a large one is compressed while it is searched.
        if text.len() >= LARGE_BODY
            && let (true, body) = rayon::join(|| redact::find(text).is_empty(), || Body::new(text))
        {
            return Self::with_clean_body(kind, fields, body?);
        }
        let (fields, redacted) = redact_fields(fields)?;
        Ok(Self {
            redacted,
            ..Self::of_redacted(kind, fields)?
        })
    }

    fn with_clean_body(kind: Kind, mut fields: Fields, body: Body) -> Result<Self> {
        let text = fields.insert(kind.body.into(), "".into());
        let (mut fields, redacted) = redact_fields(fields)?;
        fields.insert(kind.body.into(), text.unwrap_or_default());
        Ok(Self {
            kind,
            identity: (kind.identity)(&fields),
            body: Some(body),
            fields,
            redacted,
        })
    }

    /// For fields that are made only of text that has come through [`Self::new`].
    pub(super) fn of_redacted(kind: Kind, fields: Fields) -> Result<Self> {
        let body = match fields.text(kind.body) {
            "" => None,
            text => Some(Body::new(text)?),
        };
        Ok(Self {
            kind,
            identity: (kind.identity)(&fields),
            body,
            fields,
            redacted: 0,
        })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn fields(&self) -> &Fields {
        &self.fields
    }

    pub fn identity(&self) -> Option<blake3::Hash> {
        self.identity
    }

    /// How many values were redacted in making it.
    pub fn redacted(&self) -> usize {
        self.redacted
    }

    pub(super) fn body_hash(&self) -> Option<BodyHash> {
        self.body.as_ref().map(Body::stored_hash)
    }

    /// The JSON of the fields, with an empty string holding the place of the body.
    pub(super) fn outline(&self) -> String {
        let mut outline = Fields::new();
        for (name, value) in &self.fields {
            if name == self.kind.body {
                outline.insert(name.clone(), "".into());
            } else {
                outline.insert(name.clone(), value.clone());
            }
        }
        Value::Object(outline).to_string()
    }

    pub fn digest(&self) -> Digest {
        let body = self.body.as_ref().map(|body| body.hash.to_hex());
        digest_of(&format!("{} {} {body:?}", self.kind, self.outline()))
    }
}

/// Also gives how many values were redacted.
fn redact_fields(fields: Fields) -> Result<(Fields, usize)> {
    let mut value = Value::Object(fields);
    let markers_before = redact::markers(&value);
    redact::json(&mut value);
    let redacted = redact::markers(&value).saturating_sub(markers_before);
    let Value::Object(fields) = value else {
        bail!("redaction did not keep the fields");
    };
    Ok((fields, redacted))
}

impl Body {
    fn new(text: &str) -> io::Result<Self> {
        let compressed = COMPRESSOR.with_borrow_mut(|compressor| {
            // SQLite has no checksums, so without this one a damaged text could be read as another.
            compressor.include_checksum(true)?;
            compressor.compress(text.as_bytes())
        })?;
        Ok(Self {
            hash: blake3::hash(text.as_bytes()),
            size: text.len(),
            compressed,
        })
    }

    fn stored_hash(&self) -> BodyHash {
        std::array::from_fn(|index| self.hash.as_bytes()[index])
    }
}

fn decompress(compressed: &[u8], size: usize) -> Result<String, FromSqlError> {
    let bytes = DECOMPRESSOR.with_borrow_mut(|decompressor| {
        decompressor.decompress(compressed, size.min(DECOMPRESS_LIMIT))
    });
    String::from_utf8(bytes.map_err(damaged)?).map_err(damaged)
}

/// The first eight bytes of a hash, for an index.
pub(super) fn short(hash: blake3::Hash) -> i64 {
    i64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

pub(super) fn digest_of(text: &str) -> Digest {
    short(blake3::hash(text.as_bytes()))
}

impl Tx<'_> {
    /// Stores the body unless the same text is there already, and gives its row.
    pub(super) fn put_body(&self, content: &Content) -> Result<Option<i64>> {
        let Some(body) = &content.body else {
            return Ok(None);
        };
        if body.size >= LARGE_BODY {
            self.want_upkeep(Upkeep::TidyIndex);
        }
        if let Some(stored) = self.reuse_body(body)? {
            return Ok(Some(stored.id));
        }
        let sql = "INSERT INTO texts (hash, size, data) VALUES (?, ?, ?)";
        let id = self.insert(sql, params![body.stored_hash(), body.size, body.compressed])?;
        Ok(Some(id))
    }

    /// Mends the stored copy of this body, if there is one, and says whether that was needed.
    pub fn mend_body(&self, content: &Content) -> Result<bool> {
        match &content.body {
            Some(body) => Ok(self
                .reuse_body(body)?
                .is_some_and(|stored| stored.was_damaged)),
            None => Ok(false),
        }
    }

    /// The row that holds the same text. If that is damaged, this copy takes its place.
    fn reuse_body(&self, body: &Body) -> Result<Option<StoredBody>> {
        let sql = "SELECT id, size, data FROM texts WHERE hash = ?";
        let stored = self.one(sql, [body.stored_hash()], |row| {
            let is_same = row.get(1).ok() == Some(body.size)
                && row.get_ref(2)? == ValueRef::Blob(&body.compressed);
            // Another version of zstd may have written other bytes for it.
            let is_whole = is_same || matches!(read_body(row, 1, 2), Ok(Some(_)));
            Ok(StoredBody {
                id: row.get(0)?,
                was_damaged: !is_whole,
            })
        })?;
        if let Some(StoredBody {
            id,
            was_damaged: true,
        }) = stored
        {
            let sql = "UPDATE texts SET size = ?, data = ? WHERE id = ?";
            self.execute(sql, params![body.size, body.compressed, id])?;
            self.note_mended_text(id)?;
        }
        Ok(stored)
    }
}

/// Reads `fields, text, texts.size, texts.data`. Where `text` is null the body stays empty.
pub(super) fn read_fields(kind: Kind, row: &Row, first: usize) -> rusqlite::Result<Fields> {
    let mut fields: Fields = rows::json(row, first)?;
    if row.get_ref(first + 1)? != ValueRef::Null {
        let body = read_body(row, first + 2, first + 3)?.ok_or_else(|| damaged("it is missing"))?;
        fields.insert(kind.body.into(), body.into());
    }
    Ok(fields)
}

pub(super) fn read_body(row: &Row, size: usize, data: usize) -> rusqlite::Result<Option<String>> {
    match row.get_ref(data)?.as_blob_or_null()? {
        Some(compressed) => Ok(Some(decompress(compressed, row.get(size)?)?)),
        None => Ok(None),
    }
}

fn damaged(cause: impl std::fmt::Display) -> FromSqlError {
    FromSqlError::Other(format!("a stored text is damaged ({cause})").into())
}
