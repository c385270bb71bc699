//! Ranks by words and by meaning together.
//!
//! The best hits by each are pooled. Both scores are scaled, from 0 at the pool's depth to 1 at the best, and added. Ranks
//! would not do, since they forget how far ahead a clear winner is. Words weigh more the more of the query their best hit
//! has. The first few hits are then fed back into both queries, and the pool is scored once more.
//!
//! A hit with only [stray words](strays) goes by its meaning, and if it is not near it follows all that are.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{
    Found, Scored, Scoring, boosts, feedback,
    order::{self, BestHits, Order},
    strays,
};
use crate::{
    base::id::Id,
    kind,
    search::{
        Findable,
        meaning::{Familiarity, Meaning, Nearness, Space, Vector},
        query::{Clause, Query},
        variants,
    },
};

/// How many of the best by words, and of the best by meaning, are pooled.
const DEPTH: usize = 100;
/// Words and meaning weigh the same when the best hit by words has this share of the query.
const EVEN_COVERAGE: f32 = 0.5;
/// Stray words only settle close calls.
const WEIGHT_OF_STRAY_WORDS: f32 = 0.1;
/// By how many deviations some text must be nearer than chance, to show that a doubtful query means something.
const MARGIN_FOR_DOUBT: f32 = 1.5;

/// Whether a query is likely to mean anything.
#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Nonsense,
    /// It is mostly of words that the model pieces together, as it does both `refund` and `wibble`.
    Doubtful,
    Plain,
}

/// What a document is ranked by.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    WordsAndMeaning,
    /// It is near in meaning, and any words that it has are stray.
    Meaning,
    /// It has only stray words, and is not near.
    StrayWords,
}

/// A document in the pool.
pub struct Pooled {
    pub document: usize,
    pub id: Id,
    /// `None` if it is not embedded.
    pub nearness: Option<Nearness>,
    /// The others only set the scale.
    is_hit: bool,
    standing: Standing,
    /// For the current session and project. Its score by words has this already.
    boost: f32,
    score: f32,
}

/// `None` if meaning has nothing to say about this query.
pub fn best_hits(
    scoring: &mut Scoring,
    query: &Query,
    meaning: &Meaning,
    limit: usize,
) -> Result<Option<BestHits>> {
    let Some(space) = &meaning.space()? else {
        return Ok(None);
    };
    let sense = sense_of(scoring, query, space)?;
    if sense == Sense::Nonsense {
        return Ok(None);
    }
    let Some(target) = space.embed_query(&query.text_for_model())? else {
        return Ok(None);
    };
    let by_words = order::best_hits(&scoring.scorer, query, scoring.order, limit.max(DEPTH));
    let mut pool = pool(scoring, query, space, &target, &by_words.top)?;
    let beyond_doubt = space.beyond_chance() + MARGIN_FOR_DOUBT * space.baseline.deviation;
    if sense == Sense::Doubtful && !pool.iter().any(|one| one.is_as_near_as(beyond_doubt)) {
        return Ok(None);
    }
    let strays = strays::among(&pool, scoring, query, space)?;
    for one in pool.iter_mut().filter(|one| strays.contains(&one.document)) {
        one.standing = if one.is_as_near_as(space.beyond_chance()) {
            Standing::Meaning
        } else {
            Standing::StrayWords
        };
    }
    let scale = Scale {
        weight_of_words: coverage(scoring, space, by_words.top.first())? / EVEN_COVERAGE,
        space,
    };

    let similarities = pool
        .iter()
        .map(|one| one.nearness.as_ref().map(|near| near.similarity));
    let similarities: Vec<Option<f32>> = similarities.collect();
    scale.score(&mut pool, scoring, &similarities);

    let is_example = |one: &&Pooled| one.is_hit && one.standing != Standing::StrayWords;
    let examples: Vec<&Pooled> = pool.iter().filter(is_example).collect();
    let target = feedback::apply(scoring, space, &target, &examples)?;
    let similarities = pool
        .iter()
        .map(|one| Some(space.nearness(one.id, &target)?.similarity));
    let similarities: Vec<Option<f32>> = similarities.collect();
    scale.score(&mut pool, scoring, &similarities);

    pool.retain(|one| one.is_hit);
    let without_words = pool
        .iter()
        .filter(|one| !scoring.is_hit(one.document))
        .count();
    let mut top = merge(scoring, space, &by_words.top, &pool);
    top.truncate(limit);
    Ok(Some(BestHits {
        top,
        total: by_words.total + without_words,
    }))
}

/// A model gives a vector for anything, and noise lies near other noise, such as hashes. So a query must be mostly of
/// words that the library or the model knows.
fn sense_of(scoring: &Scoring, query: &Query, space: &Space) -> Result<Sense> {
    let mut telling = 0;
    let mut not_in_library = Vec::new();
    for clause in &query.clauses {
        if clause.words.is_empty() || clause.is_stop_word() {
            continue;
        }
        telling += 1;
        if !is_in_library(scoring, clause)? {
            not_in_library.push(clause.core());
        }
    }
    if telling == 0 {
        return Ok(Sense::Nonsense);
    }
    let is_most = |count: usize| 2 * count > telling;
    // Asking the model takes longer.
    if !is_most(not_in_library.len()) {
        return Ok(Sense::Plain);
    }
    // The model knows `kittens` as well as it knows `kitten`.
    let stems: Vec<String> = not_in_library
        .iter()
        .map(|word| variants::stem(&word.to_lowercase()))
        .collect();
    let mut words = not_in_library;
    words.extend(stems.iter().map(String::as_str));
    let familiarities = space.familiarities(&words)?;
    let (of_words, of_stems) = familiarities.split_at(stems.len());
    let (mut unknown, mut not_whole) = (0, 0);
    for (word, stem) in of_words.iter().zip(of_stems) {
        unknown += usize::from(*word == Familiarity::Unknown);
        not_whole += usize::from(*word != Familiarity::Whole && *stem != Familiarity::Whole);
    }
    Ok(if is_most(unknown) {
        Sense::Nonsense
    } else if is_most(not_whole) {
        Sense::Doubtful
    } else {
        Sense::Plain
    })
}

fn is_in_library(scoring: &Scoring, clause: &Clause) -> Result<bool> {
    for word in &clause.words {
        if scoring.scorer.corpus.document_frequency(word)? == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// How much of the query the best hit by words has, from 0 to 1.
fn coverage(scoring: &Scoring, space: &Space, best: Option<&Scored>) -> Result<f32> {
    if let Some(best) = best
        && let Some(found) = Findable::load(space.store, best.id)?
    {
        let texts = found.fields.values().map(kind::display);
        return Ok(scoring.scorer.highlighter.coverage(texts));
    }
    Ok(0.0)
}

fn pool(
    scoring: &Scoring,
    query: &Query,
    space: &Space,
    target: &Vector,
    by_words: &[Scored],
) -> Result<Vec<Pooled>> {
    let corpus = scoring.scorer.corpus;
    let mut pool = Vec::new();
    for hit in by_words.iter().take(DEPTH) {
        pool.push(Pooled {
            document: hit.document,
            id: hit.id,
            nearness: space.nearness(hit.id, target),
            is_hit: true,
            standing: Standing::WordsAndMeaning,
            boost: 1.0,
            score: 0.0,
        });
    }
    let is_admitted = |document| order::is_admitted(&scoring.scorer, query, document);
    for neighbour in space.nearest(corpus, target, is_admitted, DEPTH)? {
        let document = neighbour.document;
        if pool.iter().all(|one| one.document != document) {
            let is_near = neighbour.nearness.similarity >= space.beyond_chance();
            pool.push(Pooled {
                document,
                id: corpus.id(document),
                nearness: Some(neighbour.nearness),
                is_hit: is_near || scoring.is_hit(document),
                standing: Standing::WordsAndMeaning,
                boost: 1.0,
                score: 0.0,
            });
        }
    }
    for boost in boosts(scoring.here) {
        let mut has_label = vec![false; corpus.alive.len()];
        corpus.for_each_with_label(&boost.label, |document| has_label[document] = true)?;
        for one in pool.iter_mut().filter(|one| has_label[one.document]) {
            one.boost *= boost.factor;
        }
    }
    Ok(pool)
}

impl Pooled {
    pub fn is_as_near_as(&self, similarity: f32) -> bool {
        self.nearness
            .as_ref()
            .is_some_and(|near| near.similarity >= similarity)
    }
}

struct Scale<'a> {
    /// Meaning weighs 1.
    weight_of_words: f32,
    space: &'a Space<'a>,
}

/// The scores that are scaled to 0 and to 1.
struct Span {
    low: f32,
    high: f32,
}

impl Scale<'_> {
    /// Scores the pool, and puts it in order.
    fn score(&self, pool: &mut [Pooled], scoring: &Scoring, similarities: &[Option<f32>]) {
        let word_score = |one: &Pooled| scoring.scorer.tallies[one.document].score;
        let words = Span::of(pool.iter().map(word_score).collect());
        let mut meaning = Span::of(similarities.iter().flatten().copied().collect());
        // In a small library even the last text may be in the pool, and even the nearest may be unrelated.
        meaning.low = meaning.low.max(self.space.baseline.unremarkable());
        meaning.high = meaning.high.max(self.space.beyond_chance());

        for (one, similarity) in pool.iter_mut().zip(similarities) {
            let by_words = words.scale(word_score(one));
            let (weight_of_words, luck) = match one.standing {
                Standing::Meaning => (WEIGHT_OF_STRAY_WORDS, self.space.luck_of_length(one.id)),
                Standing::WordsAndMeaning | Standing::StrayWords => (self.weight_of_words, 0.0),
            };
            let by_meaning = match similarity {
                Some(similarity) => meaning.scale(similarity - luck) * one.boost,
                None => by_words,
            };
            one.score = weight_of_words * by_words + by_meaning;
        }
        pool.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.id.cmp(&a.id)));
        if let Some(first) = pool
            .iter()
            .position(|one| one.standing == Standing::StrayWords)
        {
            pool[first..].sort_by_key(|one| !one.is_as_near_as(self.space.beyond_chance()));
        }
    }
}

impl Span {
    fn of(mut scores: Vec<f32>) -> Self {
        scores.sort_by(|a, b| b.total_cmp(a));
        Self {
            low: scores.get(DEPTH - 1).copied().unwrap_or(0.0),
            high: scores.first().copied().unwrap_or(0.0),
        }
    }

    fn scale(&self, score: f32) -> f32 {
        ((score - self.low) / (self.high - self.low).max(f32::EPSILON)).max(0.0)
    }
}

/// The pool in its order and then the other hits by words, except that some hits cannot fall below their place by words.
fn merge(scoring: &Scoring, space: &Space, by_words: &[Scored], pool: &[Pooled]) -> Vec<Scored> {
    let pooled: HashMap<usize, &Pooled> = pool.iter().map(|one| (one.document, one)).collect();
    let keeps_its_place = |document: usize| {
        let is_embedded = space.is_embedded(scoring.scorer.corpus.id(document));
        let by_meaning = |one: &&Pooled| one.standing != Standing::WordsAndMeaning;
        let is_stray = pooled.get(&document).is_some_and(by_meaning);
        !is_embedded || (scoring.is_exact(document) && !is_stray)
    };
    let in_pool = pool.iter().map(|one| one.document);
    let mut others = in_pool.chain(by_words.iter().map(|hit| hit.document));

    let mut placed = HashSet::new();
    let mut merged: Vec<Scored> = Vec::new();
    loop {
        let next = match by_words.get(merged.len()) {
            Some(hit) if !placed.contains(&hit.document) && keeps_its_place(hit.document) => {
                Some(hit.document)
            }
            _ => others.find(|other| !placed.contains(other)),
        };
        let Some(document) = next else {
            break;
        };
        placed.insert(document);
        let one = pooled.get(&document);
        merged.push(Scored {
            document,
            id: scoring.scorer.corpus.id(document),
            score: one.map_or(0.0, |one| one.score),
            found: one.map_or(Found::ByWords, |one| how_found(scoring, space, one)),
        });
    }
    // A hit that kept its place has the score of that place.
    let mut next_score = 0.0;
    for hit in merged.iter_mut().rev() {
        hit.score = hit.score.max(next_score);
        next_score = hit.score;
    }
    merged
}

/// A hit with most of the query's words is best shown by those.
fn how_found(scoring: &Scoring, space: &Space, hit: &Pooled) -> Found {
    let clauses = scoring.scorer.tallies[hit.document].clauses;
    let has_most_words = hit.standing == Standing::WordsAndMeaning
        && (2 * clauses > scoring.wanted || scoring.is_exact(hit.document));
    match &hit.nearness {
        Some(near) if near.similarity >= space.beyond_chance() && !has_most_words => {
            Found::ByPassage(near.place.clone())
        }
        _ => Found::ByWords,
    }
}

impl Scoring<'_> {
    fn is_hit(&self, document: usize) -> bool {
        self.scorer.tallies[document].clauses > 0
    }

    /// It has every word of a short query, the whole of a long one, or a rare identifier.
    fn is_exact(&self, document: usize) -> bool {
        let has_every_word = matches!(self.order, Order::TierThenScore { .. })
            && self.scorer.tallies[document].clauses == self.wanted;
        has_every_word || self.scorer.verbatim.contains(&document)
    }
}
