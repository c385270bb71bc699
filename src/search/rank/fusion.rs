//! Ranks by words and by meaning together.
//!
//! The best hits by each are pooled. Both scores are scaled, from 0 at the pool's depth to 1 at the best, and added. Ranks
//! would not do, since they forget how far ahead a clear winner is. Words weigh more the more of the query their best hit
//! has. The first few hits are then fed back into both queries, and the pool is scored once more.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{
    Found, Scored, Scoring, boosts, feedback,
    order::{self, BestHits, Order},
};
use crate::{
    base::id::Id,
    kind,
    search::{
        Findable,
        meaning::{Meaning, Nearness, Space, Vector},
        query::{Clause, Query},
    },
};

/// How many of the best by words, and of the best by meaning, are pooled.
const DEPTH: usize = 100;
/// Words and meaning weigh the same when the best hit by words has this share of the query.
const EVEN_COVERAGE: f32 = 0.5;

/// A document in the pool.
pub struct Pooled {
    pub document: usize,
    pub id: Id,
    /// `None` if it is not embedded.
    pub nearness: Option<Nearness>,
    /// The others only set the scale.
    is_hit: bool,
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
    if is_nonsense(scoring, query, space)? {
        return Ok(None);
    }
    let Some(target) = space.embed_query(&query.text_for_model())? else {
        return Ok(None);
    };
    let by_words = order::best_hits(&scoring.scorer, query, scoring.order, limit.max(DEPTH));
    let mut pool = pool(scoring, query, space, &target, &by_words.top)?;
    let scale = Scale {
        weight_of_words: coverage(scoring, space, by_words.top.first())? / EVEN_COVERAGE,
        space,
    };

    let similarities = pool
        .iter()
        .map(|one| one.nearness.as_ref().map(|near| near.similarity));
    let similarities: Vec<Option<f32>> = similarities.collect();
    scale.score(&mut pool, scoring, &similarities);

    let examples: Vec<&Pooled> = pool.iter().filter(|one| one.is_hit).collect();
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
fn is_nonsense(scoring: &Scoring, query: &Query, space: &Space) -> Result<bool> {
    let mut telling = 0;
    let mut not_in_library = Vec::new();
    for clause in &query.clauses {
        if clause.words.is_empty() || clause.is_stop_word() {
            continue;
        }
        telling += 1;
        if !is_in_library(scoring, clause)? {
            not_in_library.push(clause.typed.trim_matches(|it: char| !it.is_alphanumeric()));
        }
    }
    if telling == 0 {
        return Ok(true);
    }
    let is_most = |count: usize| 2 * count > telling;
    // Asking the model takes longer.
    Ok(is_most(not_in_library.len()) && is_most(space.count_unknown(&not_in_library)?))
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
            let by_meaning = match similarity {
                Some(similarity) => meaning.scale(*similarity) * one.boost,
                None => by_words,
            };
            one.score = self.weight_of_words * by_words + by_meaning;
        }
        pool.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.id.cmp(&a.id)));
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
        !is_embedded || scoring.is_exact(document)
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
    let has_most_words = 2 * clauses > scoring.wanted || scoring.is_exact(hit.document);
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
