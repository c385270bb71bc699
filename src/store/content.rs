//! The store's door. Fields can be written only as a [`Content`], and making one redacts it.

use std::{cell::RefCell, io};

use anyhow::{Result, bail};
use rusqlite::{Row, params, types::FromSqlError};
use serde_json::Value;
use zstd::bulk::{Compressor, Decompressor};

use super::{Tx, rows};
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
}

struct Body {
    hash: blake3::Hash,
    size: usize,
    compressed: Vec<u8>,
}

impl Content {
    pub fn new(kind: Kind, fields: Fields) -> Result<Self> {
        let mut value = Value::Object(fields);
        redact::json(&mut value);
        let Value::Object(fields) = value else {
            bail!("redaction did not keep the fields");
        };
        let body = match fields.text(kind.body) {
            "" => None,
            text => Some(Body::new(text)?),
        };
        Ok(Self {
            kind,
            identity: (kind.identity)(&fields),
            body,
            fields,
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

pub(super) fn decompress(compressed: &[u8], size: usize) -> Result<String, FromSqlError> {
    let bytes = DECOMPRESSOR.with_borrow_mut(|decompressor| {
        decompressor.decompress(compressed, size.min(DECOMPRESS_LIMIT))
    });
    String::from_utf8(bytes.map_err(damaged)?).map_err(damaged)
}

/// The first eight bytes of a hash, for an index.
pub(super) fn short(hash: blake3::Hash) -> i64 {
    i64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

pub fn digest_of(text: &str) -> Digest {
    short(blake3::hash(text.as_bytes()))
}

impl Tx<'_> {
    /// Stores the body unless the same text is there already, and gives its row.
    pub(super) fn put_body(&self, content: &Content) -> Result<Option<i64>> {
        let Some(body) = &content.body else {
            return Ok(None);
        };
        let hash = body.stored_hash();
        let sql = "SELECT id FROM texts WHERE hash = ?";
        if let Some(id) = self.one(sql, [hash], |row| row.get(0))? {
            return Ok(Some(id));
        }
        let sql = "INSERT INTO texts (hash, size, data) VALUES (?, ?, ?)";
        let id = self.insert(sql, params![hash, body.size, body.compressed])?;
        Ok(Some(id))
    }
}

/// Reads `fields, texts.size, texts.data`. Without the last two the body stays empty.
pub(super) fn read_fields(kind: Kind, row: &Row, first: usize) -> rusqlite::Result<Fields> {
    let mut fields: Fields = rows::json(row, first)?;
    if let Some(compressed) = row.get_ref(first + 2)?.as_blob_or_null()? {
        let body = decompress(compressed, row.get(first + 1)?)?;
        fields.insert(kind.body.into(), body.into());
    }
    Ok(fields)
}

fn damaged(cause: impl std::fmt::Display) -> FromSqlError {
    FromSqlError::Other(format!("a stored text is damaged ({cause})").into())
}
