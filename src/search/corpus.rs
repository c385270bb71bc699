//! One view over the segments on disk and the unindexed tail in memory, with the documents numbered across them.

use anyhow::Result;
use tantivy::{
    SegmentReader, TERMINATED, Term,
    columnar::Column,
    fieldnorm::FieldNormReader,
    query::{EnableScoring, PhraseQuery, Query},
    schema::{Field, IndexRecordOption},
};

use super::{
    index,
    schema::{ID, SCHEMA, TEXT, TITLE},
};
use crate::{base::id::Id, store::Store};

/// BM25's usual share of a document's length that counts against it.
const LENGTH_PENALTY: f32 = 0.75;
/// An occurrence in the title counts this much on top of its one in the text.
const TITLE_WEIGHT: f32 = 2.0;

pub struct Segment {
    pub reader: SegmentReader,
    /// The number of its first document.
    first: usize,
    ids: Column<i64>,
    created: Column<i64>,
}

pub struct Corpus {
    pub segments: Vec<Segment>,
    /// False for a document that was deleted, or that the tail replaces.
    pub alive: Vec<bool>,
    pub size: usize,
    pub text_norms: Vec<f32>,
    title_norms: Vec<f32>,
}

impl Corpus {
    pub fn new(store: &Store, on_disk: Vec<SegmentReader>, tail: &[Id]) -> Result<Self> {
        let mut corpus = Self {
            segments: Vec::new(),
            alive: Vec::new(),
            size: 0,
            text_norms: Vec::new(),
            title_norms: Vec::new(),
        };
        on_disk
            .into_iter()
            .try_for_each(|reader| corpus.push(reader))?;
        if !tail.is_empty() {
            let mut replaced = Vec::new();
            for id in tail {
                corpus.postings(&Term::from_field_i64(ID, id.0), |document, _| {
                    replaced.push(document)
                })?;
            }
            replaced
                .into_iter()
                .for_each(|document| corpus.alive[document] = false);
            corpus.push(index::in_memory(store, tail)?)?;
        }
        corpus.size = corpus.alive.iter().filter(|alive| **alive).count();
        (corpus.text_norms, corpus.title_norms) = (corpus.norms(TEXT)?, corpus.norms(TITLE)?);
        Ok(corpus)
    }

    fn push(&mut self, reader: SegmentReader) -> Result<()> {
        if reader.max_doc() > 0 {
            let (ids, created) = (
                reader.fast_fields().i64("id")?,
                reader.fast_fields().i64("created")?,
            );
            let first = self.alive.len();
            self.alive
                .extend((0..reader.max_doc()).map(|document| !reader.is_deleted(document)));
            self.segments.push(Segment {
                reader,
                first,
                ids,
                created,
            });
        }
        Ok(())
    }

    /// For each document, what one occurrence in this field is worth given the field's length.
    fn norms(&self, field: Field) -> Result<Vec<f32>> {
        let mut tokens = 0;
        for segment in &self.segments {
            tokens += segment.reader.inverted_index(field)?.total_num_tokens();
        }
        let average = (tokens as f32 / self.alive.len().max(1) as f32).max(1.0);
        let worth: [f32; 256] = std::array::from_fn(|code| {
            1.0 / (1.0 - LENGTH_PENALTY
                + LENGTH_PENALTY * FieldNormReader::id_to_fieldnorm(code as u8) as f32 / average)
        });
        let mut norms = Vec::with_capacity(self.alive.len());
        for segment in &self.segments {
            let lengths = segment.reader.get_fieldnorms_reader(field)?;
            norms.extend(
                (0..segment.reader.max_doc())
                    .map(|document| worth[usize::from(lengths.fieldnorm_id(document))]),
            );
        }
        Ok(norms)
    }

    /// The title, then the text, each with its weight and its norms.
    pub fn weighted_fields(&self) -> [(Field, f32, &[f32]); 2] {
        [
            (TITLE, TITLE_WEIGHT, &self.title_norms),
            (TEXT, 1.0, &self.text_norms),
        ]
    }

    /// Calls `found` with each live document that has the term, and how often.
    pub fn postings(&self, term: &Term, mut found: impl FnMut(usize, u32)) -> Result<()> {
        let counted = [TEXT, TITLE].contains(&term.field());
        let option = if counted {
            IndexRecordOption::WithFreqs
        } else {
            IndexRecordOption::Basic
        };
        for segment in &self.segments {
            let Some(mut block) = segment
                .reader
                .inverted_index(term.field())?
                .read_block_postings(term, option)?
            else {
                continue;
            };
            while !block.docs().is_empty() {
                for (index, document) in block.docs().iter().enumerate() {
                    let document = segment.first + *document as usize;
                    if self.alive[document] {
                        found(document, if counted { block.freq(index) } else { 1 });
                    }
                }
                block.advance();
            }
        }
        Ok(())
    }

    /// Calls `found` with each live document that has these words side by side.
    pub fn phrase(&self, words: &[String], mut found: impl FnMut(usize)) -> Result<()> {
        let terms: Vec<Term> = words
            .iter()
            .map(|word| Term::from_field_text(TEXT, word))
            .collect();
        if terms.len() < 2 {
            return terms
                .iter()
                .try_for_each(|term| self.postings(term, |document, _| found(document)));
        }
        let weight =
            PhraseQuery::new(terms).weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
        for segment in &self.segments {
            weight.for_each_no_score(&segment.reader, &mut |documents| {
                let documents = documents
                    .iter()
                    .map(|document| segment.first + *document as usize);
                documents
                    .filter(|document| self.alive[*document])
                    .for_each(&mut found);
            })?;
        }
        Ok(())
    }

    /// Whether any document has `whole` as an identifier that begins with these two parts.
    pub fn has_in_parts(&self, whole: &str, head: &str, tail: &str) -> Result<bool> {
        let terms = [(0, whole), (0, head), (1, tail)]
            .map(|(at, word)| (at, Term::from_field_text(TEXT, word)));
        let weight = PhraseQuery::new_with_offset(terms.into())
            .weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
        for segment in &self.segments {
            if weight.scorer(&segment.reader, 1.0)?.doc() != TERMINATED {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn locate(&self, document: usize) -> (&Segment, u32) {
        let segment = &self.segments[self
            .segments
            .partition_point(|segment| segment.first <= document)
            - 1];
        (segment, (document - segment.first) as u32)
    }

    pub fn id(&self, document: usize) -> Id {
        let (segment, document) = self.locate(document);
        Id(segment.ids.first(document).unwrap_or(0))
    }

    /// In Unix milliseconds.
    pub fn created(&self, document: usize) -> i64 {
        let (segment, document) = self.locate(document);
        segment.created.first(document).unwrap_or(0)
    }
}
