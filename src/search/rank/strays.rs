//! Tells the hits that have the query's words only by chance.
//!
//! Where no text has much of a query, one word makes a best hit: `flat` in the address of a badge, or `location` as a
//! correction of `vacation`. The model knows such everyday words, so it is the better judge of whether a text is about
//! them. It is no judge of names and jargon, and a hit that has one is never a stray.

use std::collections::HashSet;

use anyhow::Result;
use tantivy::Term;

use super::{Scoring, fusion::Pooled, order::Order, score};
use crate::search::{
    index::schema::TITLE,
    meaning::{Familiarity, Space},
    query::Query,
    variants::{self, Expansion, Fit},
};

/// Beside a text with more words of a long query than this, a single word scores little in any case.
const FEW_WORDS: u8 = 2;

/// The embedded documents of the pool that have no words of the query but stray ones, or none at all.
pub fn among(
    pool: &[Pooled],
    scoring: &Scoring,
    query: &Query,
    space: &Space,
) -> Result<HashSet<usize>> {
    let tallies = &scoring.scorer.tallies;
    let is_short = matches!(scoring.order, Order::TierThenScore { .. });
    let has_much = |one: &Pooled| !is_short && tallies[one.document].exact_clauses > FEW_WORDS;
    let is_near = |one: &Pooled| one.is_as_near_as(space.beyond_chance());
    // With nothing near, the words are all there is to go by.
    if pool.iter().any(has_much) || !pool.iter().any(is_near) {
        return Ok(HashSet::new());
    }
    let special_clauses = special_clauses(scoring, space)?;
    let titled = with_a_word_in_the_title(scoring, query)?;

    let mut strays = HashSet::new();
    for one in pool {
        let tally = &tallies[one.document];
        let has_one_word_at_most = tally.exact_clauses <= 1 && tally.exact_clauses < scoring.wanted;
        // Meaning would not have been asked if they stood together.
        let has_words_apart = scoring.has_all_of_short_query(one.document);
        let is_on_the_subject = tally.clauses == scoring.wanted && titled.contains(&one.document);
        if (has_one_word_at_most || has_words_apart)
            && tally.clause_bits & special_clauses == 0
            && !is_on_the_subject
            && !scoring.scorer.verbatim.contains(&one.document)
            && one.nearness.is_some()
        {
            strays.insert(one.document);
        }
    }
    Ok(strays)
}

/// The bits of the clauses that are anything but an everyday word.
fn special_clauses(scoring: &Scoring, space: &Space) -> Result<u16> {
    let words: Vec<&str> = scoring.clauses.iter().map(|it| it.core()).collect();
    let familiarities = space.familiarities(&words)?;
    let mut bits = 0;
    for (index, (clause, familiarity)) in scoring.clauses.iter().zip(familiarities).enumerate() {
        if familiarity != Familiarity::Whole
            || clause.bare_word().is_none()
            || clause.is_identifier()
        {
            bits |= score::bit_of_clause(index);
        }
    }
    Ok(bits)
}

/// The documents whose titles have a word of a short query, or complete its last one. `post` is an everyday word, and it
/// is also on the way to `Postgres`.
fn with_a_word_in_the_title(scoring: &Scoring, query: &Query) -> Result<HashSet<usize>> {
    let mut documents = HashSet::new();
    if !matches!(scoring.order, Order::TierThenScore { .. }) {
        return Ok(documents);
    }
    let corpus = scoring.scorer.corpus;
    for clause in &scoring.clauses {
        let Some(word) = clause.bare_word() else {
            continue;
        };
        let is_being_typed = query.open_ended && query.clauses.last() == Some(clause);
        let expansion = if is_being_typed {
            Expansion::Completions
        } else {
            Expansion::Inflections
        };
        for variant in variants::expand(corpus, word, expansion)? {
            if variant.fit == Fit::Exact || variant.word.starts_with(word) {
                let term = Term::from_field_text(TITLE, &variant.word);
                corpus.for_each_posting(&term, |document, _| {
                    documents.insert(document);
                })?;
            }
        }
    }
    Ok(documents)
}
