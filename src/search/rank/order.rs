//! Picks the best hits in one pass over the documents, and counts the rest.

use super::{
    Found, Scored,
    score::{Scorer, Tally},
};
use crate::{base::time, search::query::Query};

/// Candidates are gathered to this many times the limit before the worst are dropped.
const SPARE_CANDIDATES: usize = 4;

#[derive(Clone, Copy)]
pub enum Order {
    /// There are no words, so every document is a hit.
    Newest,
    Score,
    TierThenScore {
        /// How many clauses there are to have.
        wanted: u8,
    },
}

/// How much of a short query a hit has, from the least to the most.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Tier {
    SomeClauses,
    SomeClausesExactly,
    AllClauses,
    AllClausesSomeExactly,
    AllClausesExactly,
}

pub struct BestHits {
    pub top: Vec<Scored>,
    pub total: usize,
}

struct Candidate<Key> {
    key: Key,
    document: usize,
}

impl Tier {
    fn of(tally: &Tally, wanted: u8) -> Self {
        let has_all = tally.clauses == wanted;
        if tally.exact_clauses == wanted {
            Self::AllClausesExactly
        } else if has_all && tally.exact_clauses > 0 {
            Self::AllClausesSomeExactly
        } else if has_all {
            Self::AllClauses
        } else if tally.exact_clauses > 0 {
            Self::SomeClausesExactly
        } else {
            Self::SomeClauses
        }
    }
}

pub fn best_hits(scorer: &Scorer, query: &Query, order: Order, limit: usize) -> BestHits {
    // The bits of a positive float sort as the float does.
    let by_score = |tally: &Tally| tally.score.to_bits();
    match order {
        Order::Newest => best_by_key(scorer, query, limit, |document, _| {
            scorer.corpus.created_millis(document)
        }),
        Order::Score => best_by_key(scorer, query, limit, |_, tally| by_score(tally)),
        Order::TierThenScore { wanted } => best_by_key(scorer, query, limit, |_, tally| {
            (Tier::of(tally, wanted), by_score(tally))
        }),
    }
}

/// Whether it passes every filter, exclusion and phrase.
#[inline]
pub fn is_admitted(scorer: &Scorer, query: &Query, document: usize) -> bool {
    let has_time_filter = query.since.is_some() || query.before.is_some();
    let created_at = || time::from_millis(scorer.corpus.created_millis(document));
    scorer.admitted[document] && (!has_time_filter || query.admits_time(created_at()))
}

/// The hits with the greatest keys. Of two with the same key, the one with the higher id comes first.
fn best_by_key<Key: Copy + Ord>(
    scorer: &Scorer,
    query: &Query,
    limit: usize,
    key_of: impl Fn(usize, &Tally) -> Key,
) -> BestHits {
    let corpus = scorer.corpus;
    let best_first = |a: &Candidate<Key>, b: &Candidate<Key>| {
        let by_id = || corpus.id(b.document).cmp(&corpus.id(a.document));
        b.key.cmp(&a.key).then_with(by_id)
    };
    let needs_a_clause = !query.clauses.is_empty();

    let mut total = 0;
    let mut candidates = Vec::new();
    // Whatever is below the best key that was dropped needs only counting.
    let mut best_dropped = None;
    for (document, tally) in scorer.tallies.iter().enumerate().rev() {
        if (needs_a_clause && tally.clauses == 0) || !is_admitted(scorer, query, document) {
            continue;
        }
        total += 1;
        let key = key_of(document, tally);
        if best_dropped.is_some_and(|dropped| key < dropped) {
            continue;
        }
        candidates.push(Candidate { key, document });
        if candidates.len() / SPARE_CANDIDATES > limit {
            candidates.select_nth_unstable_by(limit, best_first);
            best_dropped = Some(candidates[limit].key);
            candidates.truncate(limit);
        }
    }
    candidates.sort_unstable_by(best_first);
    candidates.truncate(limit);

    let mut top = Vec::with_capacity(candidates.len());
    for Candidate { document, .. } in candidates {
        top.push(Scored {
            document,
            id: corpus.id(document),
            found: Found::ByWords,
            score: scorer.tallies[document].score,
        });
    }
    BestHits { top, total }
}
