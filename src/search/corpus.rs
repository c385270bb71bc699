//! One view over the segments on disk and the unindexed tail in memory, with the documents numbered across them.

use anyhow::Result;
use tantivy::{
    SegmentReader, TERMINATED, Term,
    columnar::Column,
    fieldnorm::FieldNormReader,
    query::{EnableScoring, PhraseQuery, Query, TermQuery},
    schema::{Field, IndexRecordOption},
};

use super::index::{
    self,
    schema::{CREATED_COLUMN, ID, ID_COLUMN, LABEL, SCHEMA, TEXT, TITLE},
};
use crate::{base::id::Id, store::Store};

/// BM25's `b`: the usual share of a document's length that counts against it.
const LENGTH_PENALTY: f32 = 0.75;
/// An occurrence in the title counts this much on top of its one in the text.
const TITLE_WEIGHT: f32 = 2.0;

pub struct Corpus {
    segments: Vec<Segment>,
    /// False for a document that was deleted, or that the tail replaces.
    pub alive: Vec<bool>,
    pub alive_count: usize,
    pub title: ScoredField,
    pub text: ScoredField,
}

struct Segment {
    reader: SegmentReader,
    first_document: usize,
    ids: Column<i64>,
    created: Column<i64>,
}

/// A field of the index whose words count towards a score.
pub struct ScoredField {
    pub field: Field,
    pub weight: f32,
    /// For each document, what one occurrence is worth given the field's length.
    pub norms: Vec<f32>,
}

impl Corpus {
    pub fn new(store: &Store, on_disk: Vec<SegmentReader>, tail: &[Id]) -> Result<Self> {
        let mut corpus = Self {
            segments: Vec::new(),
            alive: Vec::new(),
            alive_count: 0,
            title: ScoredField {
                field: TITLE,
                weight: TITLE_WEIGHT,
                norms: Vec::new(),
            },
            text: ScoredField {
                field: TEXT,
                weight: 1.0,
                norms: Vec::new(),
            },
        };
        for reader in on_disk {
            corpus.push_segment(reader)?;
        }
        if !tail.is_empty() {
            corpus.hide(tail)?;
            corpus.push_segment(index::in_memory(store, tail)?)?;
        }
        corpus.alive_count = corpus.alive.iter().filter(|alive| **alive).count();
        corpus.title.norms = corpus.length_norms(TITLE)?;
        corpus.text.norms = corpus.length_norms(TEXT)?;
        Ok(corpus)
    }

    fn push_segment(&mut self, reader: SegmentReader) -> Result<()> {
        if reader.max_doc() == 0 {
            return Ok(());
        }
        let first_document = self.alive.len();
        let alive = (0..reader.max_doc()).map(|document| !reader.is_deleted(document));
        self.alive.extend(alive);
        self.segments.push(Segment {
            first_document,
            ids: reader.fast_fields().i64(ID_COLUMN)?,
            created: reader.fast_fields().i64(CREATED_COLUMN)?,
            reader,
        });
        Ok(())
    }

    fn hide(&mut self, ids: &[Id]) -> Result<()> {
        let mut outdated = Vec::new();
        for id in ids {
            self.for_each_with_id(*id, |document| outdated.push(document))?;
        }
        for document in outdated {
            self.alive[document] = false;
        }
        Ok(())
    }

    fn length_norms(&self, field: Field) -> Result<Vec<f32>> {
        let mut total_length = 0;
        for reader in self.readers() {
            total_length += reader.inverted_index(field)?.total_num_tokens();
        }
        let average = (total_length as f32 / self.alive.len().max(1) as f32).max(1.0);
        // tantivy keeps a length as a code of one byte, so there are only 256 norms to work out.
        let norm_of_code: [f32; 256] = std::array::from_fn(|code| {
            let length = FieldNormReader::id_to_fieldnorm(code as u8) as f32;
            1.0 / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length / average)
        });
        let mut norms = Vec::with_capacity(self.alive.len());
        for reader in self.readers() {
            let lengths = reader.get_fieldnorms_reader(field)?;
            let codes = (0..reader.max_doc()).map(|document| lengths.fieldnorm_id(document));
            norms.extend(codes.map(|code| norm_of_code[usize::from(code)]));
        }
        Ok(norms)
    }

    pub fn readers(&self) -> impl Iterator<Item = &SegmentReader> {
        self.segments.iter().map(|segment| &segment.reader)
    }

    /// Visits each live document that has the term, with how often it has it.
    pub fn for_each_posting(&self, term: &Term, mut visit: impl FnMut(usize, u32)) -> Result<()> {
        let has_counts = [TEXT, TITLE].contains(&term.field());
        let record = if has_counts {
            IndexRecordOption::WithFreqs
        } else {
            IndexRecordOption::Basic
        };
        for segment in &self.segments {
            let index = segment.reader.inverted_index(term.field())?;
            let Some(mut block) = index.read_block_postings(term, record)? else {
                continue;
            };
            while !block.docs().is_empty() {
                for (place, in_segment) in block.docs().iter().enumerate() {
                    let document = segment.first_document + *in_segment as usize;
                    if self.alive[document] {
                        visit(document, if has_counts { block.freq(place) } else { 1 });
                    }
                }
                block.advance();
            }
        }
        Ok(())
    }

    /// Visits each live document that has the label.
    pub fn for_each_with_label(&self, label: &str, mut visit: impl FnMut(usize)) -> Result<()> {
        let term = Term::from_field_text(LABEL, label);
        self.for_each_posting(&term, |document, _| visit(document))
    }

    pub fn for_each_with_id(&self, id: Id, mut visit: impl FnMut(usize)) -> Result<()> {
        let term = Term::from_field_i64(ID, id.0);
        self.for_each_posting(&term, |document, _| visit(document))
    }

    pub fn has_any_label(&self, labels: &[String]) -> Result<bool> {
        for label in labels {
            let term = Term::from_field_text(LABEL, label);
            if self.has_match(&TermQuery::new(term, IndexRecordOption::Basic))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn has_phrase(&self, words: &[String]) -> Result<bool> {
        match words {
            [] => Ok(false),
            [word] => self.has_match(&TermQuery::new(text_term(word), IndexRecordOption::Basic)),
            _ => {
                let terms = words.iter().map(|word| text_term(word)).collect();
                self.has_match(&PhraseQuery::new(terms))
            }
        }
    }

    /// Stops at the first live document that matches.
    fn has_match(&self, query: &dyn Query) -> Result<bool> {
        let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
        for segment in &self.segments {
            let mut matches = weight.scorer(&segment.reader, 1.0)?;
            while matches.doc() != TERMINATED {
                if self.alive[segment.first_document + matches.doc() as usize] {
                    return Ok(true);
                }
                matches.advance();
            }
        }
        Ok(false)
    }

    /// Visits each live document that has these words side by side.
    pub fn for_each_with_phrase(
        &self,
        words: &[String],
        mut visit: impl FnMut(usize),
    ) -> Result<()> {
        let terms: Vec<Term> = words.iter().map(|word| text_term(word)).collect();
        // tantivy's phrases have two words at least.
        match &terms[..] {
            [] => return Ok(()),
            [term] => return self.for_each_posting(term, |document, _| visit(document)),
            _ => {}
        }
        let phrase = PhraseQuery::new(terms);
        let weight = phrase.weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
        for segment in &self.segments {
            weight.for_each_no_score(&segment.reader, &mut |block| {
                for in_segment in block {
                    let document = segment.first_document + *in_segment as usize;
                    if self.alive[document] {
                        visit(document);
                    }
                }
            })?;
        }
        Ok(())
    }

    /// Whether any document has `whole` as an identifier that begins with these two parts.
    pub fn has_identifier(&self, whole: &str, first: &str, second: &str) -> Result<bool> {
        let phrase = PhraseQuery::new_with_offset(vec![
            (0, text_term(whole)),
            (0, text_term(first)),
            (1, text_term(second)),
        ]);
        self.has_match(&phrase)
    }

    /// How many documents have the word, deleted ones included.
    pub fn document_frequency(&self, word: &str) -> Result<u32> {
        let term = text_term(word);
        let mut documents = 0;
        for reader in self.readers() {
            documents += reader.inverted_index(TEXT)?.doc_freq(&term)?;
        }
        Ok(documents)
    }

    pub fn id(&self, document: usize) -> Id {
        Id(self.column_value(document, |segment| &segment.ids))
    }

    pub fn created_millis(&self, document: usize) -> i64 {
        self.column_value(document, |segment| &segment.created)
    }

    fn column_value(&self, document: usize, column: impl Fn(&Segment) -> &Column<i64>) -> i64 {
        let next = self
            .segments
            .partition_point(|segment| segment.first_document <= document);
        let segment = &self.segments[next - 1];
        let in_segment = (document - segment.first_document) as u32;
        column(segment).first(in_segment).unwrap_or(0)
    }
}

fn text_term(word: &str) -> Term {
    Term::from_field_text(TEXT, word)
}
