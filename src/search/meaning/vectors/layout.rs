//! The bytes of the three files. All numbers are little-endian.
//!
//! | File | Has for each | Which is |
//! |---|---|---|
//! | `entries` | text | its id, digest, checksum, first passage and number of passages |
//! | `signs` | passage | one bit for each dimension |
//! | `passages` | passage | its start and end in the body, its scale, and one byte for each dimension |
//!
//! The last entry with an id is the one that counts, and one with no passages withdraws the earlier ones.

use std::ops::Range;

use super::short_hash;
use crate::{
    base::id::Id,
    search::meaning::{Vector, vector},
};

pub const ENTRY_BYTES: usize = 32;
const PASSAGE_HEAD_BYTES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Entries,
    Signs,
    Passages,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub id: Id,
    /// Of the passages that were embedded.
    pub digest: u64,
    /// Of the id, the digest, and its bytes in the other two files.
    pub checksum: u64,
    pub first_passage: u32,
    pub passage_count: u32,
}

pub struct StoredPassage<'a> {
    pub range: Range<usize>,
    pub scale: f32,
    pub bytes: &'a [u8],
}

/// One text's vectors, ready to be appended.
pub struct Record {
    pub id: Id,
    pub digest: u64,
    pub passage_count: u32,
    pub signs: Vec<u8>,
    pub passages: Vec<u8>,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Entries, Self::Signs, Self::Passages];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Entries => "entries",
            Self::Signs => "signs",
            Self::Passages => "passages",
        }
    }

    pub fn row_bytes(self, dimensions: usize) -> usize {
        match self {
            Self::Entries => ENTRY_BYTES,
            Self::Signs => vector::sign_bytes(dimensions),
            Self::Passages => PASSAGE_HEAD_BYTES + dimensions,
        }
    }
}

impl Entry {
    pub fn decode(row: &[u8; ENTRY_BYTES]) -> Self {
        Self {
            id: Id(i64::from_le_bytes(field(row, 0))),
            digest: u64::from_le_bytes(field(row, 8)),
            checksum: u64::from_le_bytes(field(row, 16)),
            first_passage: u32::from_le_bytes(field(row, 24)),
            passage_count: u32::from_le_bytes(field(row, 28)),
        }
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.id.0.to_le_bytes());
        out.extend(self.digest.to_le_bytes());
        out.extend(self.checksum.to_le_bytes());
        out.extend(self.first_passage.to_le_bytes());
        out.extend(self.passage_count.to_le_bytes());
    }
}

impl<'a> StoredPassage<'a> {
    pub fn decode(row: &'a [u8]) -> Self {
        let start = u32::from_le_bytes(field(row, 0));
        let end = u32::from_le_bytes(field(row, 4));
        Self {
            range: start as usize..end as usize,
            scale: f32::from_le_bytes(field(row, 8)),
            bytes: &row[PASSAGE_HEAD_BYTES..],
        }
    }

    /// The model could not read it, so its vector is all zeros.
    pub fn is_blank(&self) -> bool {
        self.bytes.iter().all(|byte| *byte == 0)
    }
}

impl Record {
    /// With no passages pushed, it withdraws the text's vectors.
    pub fn new(id: Id, digest: u64) -> Self {
        Self {
            id,
            digest,
            passage_count: 0,
            signs: Vec::new(),
            passages: Vec::new(),
        }
    }

    pub fn push(&mut self, range: &Range<usize>, vector: &Vector) {
        self.passage_count += 1;
        self.signs.extend(&vector.signs);
        self.passages.extend((range.start as u32).to_le_bytes());
        self.passages.extend((range.end as u32).to_le_bytes());
        self.passages.extend(vector.scale.to_le_bytes());
        self.passages.extend(&vector.bytes);
    }
}

pub fn checksum(id: Id, digest: u64, signs: &[u8], passages: &[u8]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(passages).update(signs);
    hasher
        .update(&id.0.to_le_bytes())
        .update(&digest.to_le_bytes());
    short_hash(&hasher)
}

fn field<const BYTES: usize>(row: &[u8], offset: usize) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    bytes.copy_from_slice(&row[offset..offset + BYTES]);
    bytes
}
