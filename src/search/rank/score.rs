//! Adds up BM25F scores, and counts the clauses that each document has.

use std::{hint::black_box, mem, ops::Range};

use anyhow::Result;
use tantivy::Term;

use super::QueryLength;
use crate::search::{
    corpus::{Corpus, ScoredField},
    highlight::Highlighter,
    phrases,
    query::Clause,
    variants::{self, Expansion, Fit, Scope, Variant},
    words,
};

/// BM25's usual saturation.
const K1: f32 = 1.2;
/// Words past this many in one clause are left out.
const WORD_LIMIT: usize = 32;
/// What a clause's words add for standing side by side, having each been scored alone.
const SEQUENCE_WEIGHT: f32 = 0.5;
/// What `javascript` counts for, as a variant of each part of `JavaScript`.
const JOINED_WEIGHT: f32 = 0.5;

/// An identifier that no more documents have than this singles them out.
const RARE_IDENTIFIER: usize = 10;

/// What is known of one document so far.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub score: f32,
    /// How many clauses it has, and how many of those exactly.
    pub clauses: u8,
    pub exact_clauses: u8,
    /// Which clauses it has. See [`bit_of_clause`].
    pub clause_bits: u16,
    current_clause: ClauseTally,
}

/// What a document has of the clause that is being scored.
#[derive(Clone, Copy, Default)]
struct ClauseTally {
    words: u8,
    has_exact_word: bool,
    has_sequence: bool,
}

/// What having a term shows about the current clause.
#[derive(Clone, Copy)]
enum Evidence {
    OneWord,
    WholeSequence,
    Nothing,
}

pub struct Scorer<'a> {
    pub corpus: &'a Corpus,
    pub tallies: Vec<Tally>,
    /// False for a document that a filter, an exclusion or a phrase has ruled out.
    pub admitted: Vec<bool>,
    pub highlighter: Highlighter,
    /// The documents that hold the whole of a long query, or a rare identifier in it.
    pub verbatim: Vec<usize>,
    /// Each document's weighted frequency of the current term. It is all zeros between terms.
    frequencies: Vec<f32>,
    /// The documents that have anything of the current clause, once for each term.
    touched: Vec<u32>,
}

impl ClauseTally {
    fn record(&mut self, evidence: Evidence, fit: Fit) {
        match evidence {
            Evidence::OneWord => {
                self.words += 1;
                self.has_exact_word |= fit == Fit::Exact;
            }
            Evidence::WholeSequence => self.has_sequence = true,
            Evidence::Nothing => {}
        }
    }
}

impl<'a> Scorer<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let documents = corpus.alive.len();
        Self {
            corpus,
            tallies: vec![Tally::default(); documents],
            admitted: corpus.alive.clone(),
            highlighter: Highlighter::default(),
            verbatim: Vec::new(),
            frequencies: vec![0.0; documents],
            touched: Vec::with_capacity(documents),
        }
    }

    pub fn boost(&mut self, label: &str, factor: f32) -> Result<()> {
        self.corpus
            .for_each_with_label(label, |document| self.tallies[document].score *= factor)
    }

    /// Raises the scores of the documents that have a word which the query lacks, and makes none of them a hit.
    pub fn score_added_word(&mut self, word: &str, weight: f32) -> Result<()> {
        let variants = variants::expand(self.corpus, word, Expansion::Inflections)?;
        let documents = self.add_frequencies(&variants, Fit::Exact)?;
        let idf = self.idf(documents.len());
        self.add_scores(documents, weight * idf, Evidence::Nothing, Fit::Exact);
        self.touched.clear();
        Ok(())
    }

    pub fn idf_of_word(&self, word: &str) -> Result<f32> {
        let documents = self.corpus.document_frequency(word)? as usize;
        Ok(self.idf(documents.min(self.corpus.alive_count)))
    }

    /// Raises the scores of the documents that have it, and makes none of them a hit.
    pub fn score_stop_word(&mut self, word: &str) -> Result<()> {
        self.score_term(&[Variant::exact(word, 1.0)], Evidence::Nothing)?;
        Ok(())
    }

    /// Raises the scores of the documents that hold the query word for word.
    pub fn score_whole_query(&mut self, clauses: &[&Clause]) -> Result<()> {
        let words = clauses.iter().flat_map(|clause| &clause.words);
        let forms = [words.take(WORD_LIMIT).cloned().collect()];
        self.touched.clear();
        self.add_sequence_scores(&forms, 1.0, Evidence::Nothing)?;
        self.verbatim
            .extend(self.touched.iter().map(|document| *document as usize));
        Ok(())
    }

    pub fn score_clause(
        &mut self,
        clause: &Clause,
        bit: u16,
        expansion: Expansion,
        length: QueryLength,
    ) -> Result<()> {
        let words = &clause.words[..clause.words.len().min(WORD_LIMIT)];
        let mut joined = None;
        if words.len() > 1 && !clause.quoted {
            joined = Some(words.concat());
        }
        let scored_words = self.score_words(clause, words, joined.as_deref(), expansion)?;

        if let Some(joined) = joined {
            let mut forms = vec![words.to_vec(), vec![joined]];
            forms.extend(variants::respelled_version(words));
            self.score_sequence(&forms, SEQUENCE_WEIGHT, Evidence::WholeSequence)?;
        } else if clause.quoted {
            let forms = phrases::forms(self.corpus, &clause.typed)?;
            self.score_sequence(&forms, SEQUENCE_WEIGHT, Evidence::WholeSequence)?;
            for (is_admitted, tally) in self.admitted.iter_mut().zip(&self.tallies) {
                *is_admitted &= tally.current_clause.has_sequence;
            }
        }

        let needs_every_word =
            length == QueryLength::Short && !words.iter().any(|word| is_unspaced(word));
        let needed_words = if needs_every_word {
            scored_words.max(1)
        } else {
            1
        };
        self.finish_clause(clause, bit, needed_words);
        Ok(())
    }

    /// Scores each word of a clause as a term, and says how many of them were scored alone.
    fn score_words(
        &mut self,
        clause: &Clause,
        words: &[String],
        joined: Option<&str>,
        expansion: Expansion,
    ) -> Result<u8> {
        if let [word] = words {
            self.score_word(clause, word, joined, expansion)?;
            return Ok(1);
        }
        let mut scored = 0;
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1);
            if is_unspaced(word) {
                // With no dictionary, every pair of neighbours may be a word.
                if let Some(next) = next
                    && is_unspaced(next)
                {
                    let pair = vec![word.clone(), next.clone()];
                    self.score_sequence(&[pair], 1.0, Evidence::OneWord)?;
                }
            } else if !words::is_stop_word(word) {
                // The parts of an identifier are not guessed at, but for a last one that is still being typed.
                let expansion = if next.is_none() && expansion == Expansion::Completions {
                    Expansion::Completions
                } else {
                    Expansion::Inflections
                };
                self.score_word(clause, word, joined, expansion)?;
                scored += 1;
            }
        }
        Ok(scored)
    }

    fn score_word(
        &mut self,
        clause: &Clause,
        word: &str,
        joined: Option<&str>,
        expansion: Expansion,
    ) -> Result<()> {
        if clause.quoted {
            self.score_term(&[Variant::exact(word, 1.0)], Evidence::OneWord)?;
            return Ok(());
        }
        let mut variants = variants::expand(self.corpus, word, expansion)?;
        if let Some(joined) = joined {
            variants.push(Variant::exact(joined, JOINED_WEIGHT));
        }
        if let Some(respelled) = variants::respelled_version(&clause.words) {
            for (typed, other) in clause.words.iter().zip(&respelled) {
                if typed == word && other != word {
                    variants.push(Variant::exact(other, 1.0));
                }
            }
        }
        let idf = self.score_term(&variants, Evidence::OneWord)?;
        let forms: Vec<Vec<String>> = variants.iter().map(Variant::words).collect();
        self.highlighter.add_term(&forms, idf);
        Ok(())
    }

    /// Counts the clause for the documents that have enough of it.
    fn finish_clause(&mut self, clause: &Clause, bit: u16, needed_words: u8) {
        let is_bare_word = clause.bare_word().is_some();
        let is_identifier = clause.is_identifier();
        let mut holders = Vec::new();
        for document in self.touched.drain(..) {
            let tally = &mut self.tallies[document as usize];
            // Taking it leaves nothing to count when the document comes up again.
            let found = mem::take(&mut tally.current_clause);
            let is_exact = if is_bare_word {
                found.has_exact_word
            } else {
                found.has_sequence
            };
            let has_clause = is_exact || found.words >= needed_words;
            tally.clauses += u8::from(has_clause);
            tally.clause_bits |= bit * u16::from(has_clause);
            tally.exact_clauses += u8::from(is_exact);
            if is_identifier && is_exact && holders.len() <= RARE_IDENTIFIER {
                holders.push(document as usize);
            }
        }
        if holders.len() <= RARE_IDENTIFIER {
            self.verbatim.extend(holders);
        }
    }

    /// Scores one term in all its variants, and gives its inverse document frequency.
    fn score_term(&mut self, variants: &[Variant], evidence: Evidence) -> Result<f32> {
        let exact = self.add_frequencies(variants, Fit::Exact)?;
        let only_guessed = self.add_frequencies(variants, Fit::Guess)?;
        // A rare word stays rare for the documents that have it, however common the guesses at it are.
        let exact_idf = self.idf(exact.len());
        let overall_idf = self.idf(exact.len() + only_guessed.len());
        self.add_scores(exact, exact_idf, evidence, Fit::Exact);
        self.add_scores(only_guessed, overall_idf, evidence, Fit::Guess);
        Ok(overall_idf)
    }

    /// Adds up the variants of one fit. The documents that had nothing of the term yet are this range of `touched`.
    fn add_frequencies(&mut self, variants: &[Variant], fit: Fit) -> Result<Range<usize>> {
        let corpus = self.corpus;
        let start = self.touched.len();
        for variant in variants.iter().filter(|variant| variant.fit == fit) {
            if variant.split_at.is_some() {
                self.add_frequencies_of_split(variant)?;
                continue;
            }
            self.add_frequencies_in(&corpus.title, variant)?;
            if variant.scope == Scope::Everywhere {
                self.add_frequencies_in(&corpus.text, variant)?;
            }
        }
        Ok(start..self.touched.len())
    }

    fn add_frequencies_in(&mut self, field: &ScoredField, variant: &Variant) -> Result<()> {
        let term = Term::from_field_text(field.field, &variant.word);
        self.corpus.for_each_posting(&term, |document, count| {
            let frequency = &mut self.frequencies[document];
            if *frequency == 0.0 {
                self.touched.push(document as u32);
            }
            *frequency += count as f32 * field.weight * variant.weight * field.norms[document];
        })
    }

    /// The index does not count phrases, so a document that has one has it once.
    fn add_frequencies_of_split(&mut self, variant: &Variant) -> Result<()> {
        let corpus = self.corpus;
        corpus.for_each_with_phrase(&variant.words(), |document| {
            if self.frequencies[document] == 0.0 {
                self.touched.push(document as u32);
            }
            self.frequencies[document] += variant.weight * corpus.text.norms[document];
        })
    }

    /// Turns the frequencies of a range of `touched` into scores.
    fn add_scores(&mut self, touched: Range<usize>, idf: f32, evidence: Evidence, fit: Fit) {
        // Left to itself, the optimiser moves the logarithm into the loop.
        let idf = black_box(idf);
        for document in &self.touched[touched] {
            let frequency = mem::take(&mut self.frequencies[*document as usize]);
            let tally = &mut self.tallies[*document as usize];
            tally.score += idf * saturate(frequency);
            tally.current_clause.record(evidence, fit);
        }
    }

    /// Scores words that stand side by side, in any of these forms, as one term.
    fn score_sequence(
        &mut self,
        forms: &[Vec<String>],
        weight: f32,
        evidence: Evidence,
    ) -> Result<()> {
        let idf = self.add_sequence_scores(forms, weight, evidence)?;
        match evidence {
            Evidence::WholeSequence => self.highlighter.add_compound(forms, idf),
            Evidence::OneWord | Evidence::Nothing => self.highlighter.add_term(forms, idf),
        }
        Ok(())
    }

    /// Gives the sequence's inverse document frequency.
    fn add_sequence_scores(
        &mut self,
        forms: &[Vec<String>],
        weight: f32,
        evidence: Evidence,
    ) -> Result<f32> {
        let corpus = self.corpus;
        let mut documents = Vec::new();
        for form in forms {
            corpus.for_each_with_phrase(form, |document| documents.push(document))?;
        }
        documents.sort();
        documents.dedup();
        let idf = self.idf(documents.len());
        if documents.is_empty() {
            return Ok(idf);
        }
        // A sequence occurs once at least, and no more often than its scarcest word, which stands in for a count.
        let scarcest = self.lowest_frequencies(&forms[0], &documents)?;
        for (document, frequency) in documents.into_iter().zip(scarcest) {
            let frequency = frequency.max(corpus.text.norms[document]);
            let tally = &mut self.tallies[document];
            tally.score += weight * idf * saturate(frequency);
            tally.current_clause.record(evidence, Fit::Exact);
            self.touched.push(document as u32);
        }
        Ok(idf)
    }

    /// For each of the documents, the weighted frequency of the word that it has least of.
    fn lowest_frequencies(&mut self, words: &[String], documents: &[usize]) -> Result<Vec<f32>> {
        let corpus = self.corpus;
        let mut lowest = vec![f32::MAX; documents.len()];
        for word in words {
            for field in [&corpus.title, &corpus.text] {
                let term = Term::from_field_text(field.field, word);
                corpus.for_each_posting(&term, |document, count| {
                    self.frequencies[document] +=
                        count as f32 * field.weight * field.norms[document];
                })?;
            }
            for (lowest, document) in lowest.iter_mut().zip(documents) {
                *lowest = lowest.min(self.frequencies[*document]);
            }
            self.frequencies.fill(0.0);
        }
        Ok(lowest)
    }

    /// The inverse document frequency: how rare a term is that this many documents have.
    fn idf(&self, documents: usize) -> f32 {
        let others = self.corpus.alive_count - documents;
        (1.0 + (others as f32 + 0.5) / (documents as f32 + 0.5)).ln()
    }
}

/// The bit for the clause that is scored after this many others. Late clauses share the last one.
pub fn bit_of_clause(earlier: usize) -> u16 {
    1 << earlier.min(u16::BITS as usize - 1)
}

/// Each further occurrence of a term adds less than the one before.
fn saturate(frequency: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1)
}

fn is_unspaced(word: &str) -> bool {
    word.starts_with(words::is_unspaced)
}
