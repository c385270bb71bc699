//! The store's door. Fields can be written only as a [`Content`], and making one redacts it.

use std::{cell::RefCell, io};

use anyhow::Result;
use rusqlite::{Row, params, types::FromSqlError};
use serde_json::Value;
use zstd::bulk::{Compressor, Decompressor};

use super::{Tx, rows};
use crate::{
    kind::{Fields, FieldsExt, Kind},
    redact,
};

/// Tells one state of some fields from another.
pub type Digest = i64;

thread_local! {
    static ZSTD: RefCell<(Compressor<'static>, Decompressor<'static>)> = RefCell::default();
}

/// Fields that are redacted, hashed and compressed. Making one needs no lock, so an import makes many at once.
pub struct Content {
    pub(super) kind: Kind,
    fields: Fields,
    identity: Option<blake3::Hash>,
    body: Option<(blake3::Hash, Vec<u8>)>,
}

impl Content {
    pub fn new(kind: Kind, fields: Fields) -> Result<Self> {
        let mut value = Value::Object(fields);
        redact::json(&mut value);
        let fields = if let Value::Object(fields) = value {
            fields
        } else {
            Fields::new()
        };
        let body = fields.text(kind.body).as_bytes();
        let pack = || io::Result::Ok((blake3::hash(body), compress(body)?));
        let body = (!body.is_empty()).then(pack).transpose()?;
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
        let hollow = |(name, value): (&String, &Value)| {
            (
                name.clone(),
                if name == self.kind.body {
                    "".into()
                } else {
                    value.clone()
                },
            )
        };
        Value::Object(self.fields.iter().map(hollow).collect()).to_string()
    }

    pub fn digest(&self) -> Digest {
        let body = self.body.as_ref().map(|(hash, _)| hash.to_hex());
        short(blake3::hash(
            format!("{} {} {body:?}", self.kind, self.outline()).as_bytes(),
        ))
    }
}

/// SQLite has no checksums, so without this one a damaged text could be read as another.
fn compress(body: &[u8]) -> io::Result<Vec<u8>> {
    ZSTD.with_borrow_mut(|(compressor, _)| {
        compressor.include_checksum(true)?;
        compressor.compress(body)
    })
}

pub(super) fn decompress(packed: &[u8], size: usize) -> Result<String, FromSqlError> {
    let size = size.min(8 * crate::kind::SIZE_LIMIT);
    String::from_utf8(
        ZSTD.with_borrow_mut(|zstd| zstd.1.decompress(packed, size))
            .map_err(damaged)?,
    )
    .map_err(damaged)
}

/// The first eight bytes of a hash, for an index.
pub(super) fn short(hash: blake3::Hash) -> i64 {
    hash.as_bytes()
        .first_chunk()
        .map_or(0, |bytes| i64::from_le_bytes(*bytes))
}

impl Tx<'_> {
    /// Stores the body unless the same text is there already, and gives its row.
    pub(super) fn put_body(&self, content: &Content) -> Result<Option<i64>> {
        let Some((hash, packed)) = &content.body else {
            return Ok(None);
        };
        let (hash, size) = (
            &hash.as_bytes()[..20],
            content.fields.text(content.kind.body).len(),
        );
        match self.one("SELECT id FROM texts WHERE hash = ?", [hash], |row| {
            row.get(0)
        })? {
            Some(id) => Ok(Some(id)),
            None => self
                .insert(
                    "INSERT INTO texts (hash, size, data) VALUES (?, ?, ?)",
                    params![hash, size, packed],
                )
                .map(Some),
        }
    }
}

/// Reads `fields, texts.size, texts.data`. Without the last two the body stays empty.
pub(super) fn read_fields(kind: Kind, row: &Row, first: usize) -> rusqlite::Result<Fields> {
    let mut fields: Fields = rows::json(row, first)?;
    if let Some(packed) = row.get_ref(first + 2)?.as_blob_or_null()? {
        fields.insert(
            kind.body.into(),
            decompress(packed, row.get(first + 1)?)?.into(),
        );
    }
    Ok(fields)
}

fn damaged(cause: impl std::fmt::Display) -> FromSqlError {
    FromSqlError::Other(format!("a stored text is damaged ({cause})").into())
}
