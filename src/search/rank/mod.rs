//! Decides which documents are hits, and in what order.
//!
//! A query is a list of clauses. Each word of a clause, with all its variants, is one term of BM25F: the rarer the term
//! and the more often a document has it for its length, the more it adds to that document's score. Words that stand side
//! by side, as they do in the clause, are one more term. The current session and project then raise a score a little.
//!
//! A long query may be pasted, so all its words side by side are a term too. It is ordered by score alone.
//! Someone who types a short one expects every word, so its hits are ordered
//! first by how many clauses they have, and how exactly, and only then by score.
//!
//! With meaning on, `fusion` orders the best of these hits together with the texts that are nearest in meaning.
//!
//! This runs on every keystroke. So it works a term at a time, on plain arrays with a place for each document.

mod feedback;
mod fusion;
mod order;
mod score;
mod strays;

use anyhow::Result;

use self::{order::Order, score::Scorer};
use super::{
    Findable,
    corpus::Corpus,
    filter::{self, Polarity},
    highlight::Highlighter,
    meaning::{Meaning, Place, Problem},
    phrases,
    query::{Clause, Query, SHORT_QUERY},
    variants::{self, Expansion},
};
use crate::{
    base::{id::Id, origin::Origin},
    store::Store,
};

/// Factors, so that they settle close calls and cannot bury a clearly better hit.
const SESSION_BOOST: f32 = 1.12;
const PROJECT_BOOST: f32 = 1.06;
/// This many of the best hits are read, to see if one has the words of a short query together.
const HITS_TO_READ: usize = 32;

/// Where a query comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Someone typed it, so a word may be mistyped or unfinished.
    Typed,
    /// It was taken from a text. No word is guessed at, and it counts as long.
    Prose,
}

#[derive(Clone, Copy, PartialEq)]
enum QueryLength {
    Short,
    Long,
}

/// Whether a query needs meaning.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    No,
    /// Only the texts can show that, and a keystroke does not wait for them to be read.
    IfWordsAreApart,
    Yes,
}

pub struct Ranking {
    pub top: Vec<Scored>,
    pub total: usize,
    pub highlighter: Highlighter,
    /// The first label that a filter asks for and nothing has.
    pub unknown_label: Option<String>,
    /// Meaning may add to what the words find.
    pub wants_meaning: bool,
    pub meaning_problem: Option<Problem>,
}

pub struct Scored {
    document: usize,
    pub id: Id,
    pub score: f32,
    pub found: Found,
}

/// What a hit is best shown by.
pub enum Found {
    ByWords,
    /// This part of it is near the query in meaning.
    ByPassage(Place),
}

struct Boost {
    label: String,
    factor: f32,
}

/// Every document's score by words.
struct Scoring<'a> {
    scorer: Scorer<'a>,
    order: Order,
    /// How many clauses there are to have.
    wanted: u8,
    /// Those clauses, in order.
    clauses: Vec<&'a Clause>,
    here: &'a Origin,
}

pub fn rank(
    corpus: &Corpus,
    query: &Query,
    here: &Origin,
    limit: usize,
    mode: Mode,
    meaning: Option<&Meaning>,
) -> Result<Ranking> {
    let mut scorer = Scorer::new(corpus);
    let unknown_label = apply_filters(corpus, query, &mut scorer.admitted)?;
    apply_exclusions(corpus, query, &mut scorer.admitted)?;
    if let Some(ids) = &query.among {
        admit_only(corpus, ids, &mut scorer.admitted)?;
    }
    let mut scoring = score_clauses(scorer, query, here, mode)?;
    for boost in boosts(here) {
        scoring.scorer.boost(&boost.label, boost.factor)?;
    }
    let mut best = order::best_hits(&scoring.scorer, query, scoring.order, limit);
    let need = need_for_meaning(&scoring, query, best.top.first());
    let mut meaning_problem = None;
    if let Some(meaning) = meaning
        && need.is_real(&scoring, query, meaning.store)?
    {
        match fusion::best_hits(&mut scoring, query, meaning, limit) {
            Ok(fused) => best = fused.unwrap_or(best),
            Err(error) => meaning_problem = Some(error.downcast()?),
        }
    }
    Ok(Ranking {
        top: best.top,
        total: best.total,
        highlighter: scoring.scorer.highlighter,
        unknown_label,
        wants_meaning: need != Need::No,
        meaning_problem,
    })
}

fn boosts(here: &Origin) -> Vec<Boost> {
    let mut boosts = Vec::new();
    if let Some(session) = &here.session {
        boosts.push(Boost {
            label: filter::session_label(session),
            factor: SESSION_BOOST,
        });
    }
    boosts.push(Boost {
        label: filter::project_label(&here.project),
        factor: PROJECT_BOOST,
    });
    boosts
}

/// Phrases are taken at their word, and so is a short query that some text has all of, close together.
fn need_for_meaning(scoring: &Scoring, query: &Query, best: Option<&Scored>) -> Need {
    let is_loose =
        |clause: &Clause| !clause.quoted && !clause.words.is_empty() && !clause.is_stop_word();
    if !query.clauses.iter().any(is_loose) {
        return Need::No;
    }
    if !best.is_some_and(|best| scoring.has_all_of_short_query(best.document)) {
        Need::Yes
    } else if scoring.wanted > 1 {
        Need::IfWordsAreApart
    } else {
        Need::No
    }
}

impl Need {
    fn is_real(self, scoring: &Scoring, query: &Query, store: &Store) -> Result<bool> {
        if self != Self::IfWordsAreApart {
            return Ok(self == Self::Yes);
        }
        let best = order::best_hits(&scoring.scorer, query, scoring.order, HITS_TO_READ);
        for hit in best.top {
            if scoring.has_all_of_short_query(hit.document)
                && let Some(found) = Findable::load(store, hit.id)?
                && scoring
                    .scorer
                    .highlighter
                    .has_all_together(&found.whole_text())
            {
                return Ok(false);
            }
        }
        // In a large library, the text that the words were copied from may rank lower.
        let words: Vec<String> = query
            .clauses
            .iter()
            .flat_map(|it| it.words.clone())
            .collect();
        let mut is_in_a_hit = false;
        scoring
            .scorer
            .corpus
            .for_each_with_phrase(&words, |document| {
                is_in_a_hit |= order::is_admitted(&scoring.scorer, query, document);
            })?;
        Ok(!is_in_a_hit)
    }
}

impl Scoring<'_> {
    fn has_all_of_short_query(&self, document: usize) -> bool {
        matches!(self.order, Order::TierThenScore { .. })
            && self.scorer.tallies[document].exact_clauses == self.wanted
    }
}

/// Gives the first label that is asked for and that nothing has.
fn apply_filters(corpus: &Corpus, query: &Query, admitted: &mut [bool]) -> Result<Option<String>> {
    let mut unknown_label = None;
    for filter in &query.filters {
        let mut has_label = vec![false; admitted.len()];
        for label in &filter.labels {
            let mut is_known = false;
            corpus.for_each_with_label(label, |document| {
                has_label[document] = true;
                is_known = true;
            })?;
            if !is_known && filter.polarity == Polarity::Include && unknown_label.is_none() {
                unknown_label = Some(label.clone());
            }
        }
        for (is_admitted, has_label) in admitted.iter_mut().zip(has_label) {
            *is_admitted &= filter.admits(has_label);
        }
    }
    Ok(unknown_label)
}

fn admit_only(corpus: &Corpus, ids: &[Id], admitted: &mut Vec<bool>) -> Result<()> {
    let mut kept = vec![false; admitted.len()];
    for id in ids {
        corpus.for_each_with_id(*id, |document| kept[document] = admitted[document])?;
    }
    *admitted = kept;
    Ok(())
}

fn apply_exclusions(corpus: &Corpus, query: &Query, admitted: &mut [bool]) -> Result<()> {
    for clause in &query.excluded {
        for_each_with_clause(corpus, clause, |document| admitted[document] = false)?;
    }
    Ok(())
}

/// Visits the documents that have a word in any inflection, or several side by side. One may come up twice.
pub fn for_each_with_clause(
    corpus: &Corpus,
    clause: &Clause,
    mut visit: impl FnMut(usize),
) -> Result<()> {
    if let Some(word) = clause.bare_word() {
        for variant in variants::expand(corpus, word, Expansion::Inflections)? {
            corpus.for_each_with_phrase(&[variant.word], &mut visit)?;
        }
    } else {
        for form in phrases::forms(corpus, &clause.typed)? {
            corpus.for_each_with_phrase(&form, &mut visit)?;
        }
    }
    Ok(())
}

/// Scores every clause, and says how the hits are to be ordered.
fn score_clauses<'a>(
    mut scorer: Scorer<'a>,
    query: &'a Query,
    here: &'a Origin,
    mode: Mode,
) -> Result<Scoring<'a>> {
    let clauses: Vec<&Clause> = query
        .clauses
        .iter()
        .filter(|clause| !clause.words.is_empty())
        .collect();
    let length = if mode == Mode::Typed && clauses.len() <= SHORT_QUERY {
        QueryLength::Short
    } else {
        QueryLength::Long
    };
    let has_only_stop_words = clauses.iter().all(|clause| clause.is_stop_word());
    let mut scored = Vec::new();
    for (index, clause) in clauses.iter().enumerate() {
        if clause.is_stop_word() && !has_only_stop_words {
            // It cannot make a hit, but `impl Into` should still prefer `Into`.
            if length == QueryLength::Short {
                scorer.score_stop_word(&clause.words[0])?;
            }
            continue;
        }
        let is_being_typed = query.open_ended && index + 1 == clauses.len();
        let expansion = match mode {
            Mode::Prose => Expansion::Inflections,
            Mode::Typed if is_being_typed && length == QueryLength::Short => Expansion::Completions,
            Mode::Typed if length == QueryLength::Short => Expansion::Spellings,
            Mode::Typed => Expansion::Typos,
        };
        scorer.score_clause(
            clause,
            score::bit_of_clause(scored.len()),
            expansion,
            length,
        )?;
        scored.push(*clause);
    }
    let wanted = scored.len() as u8;
    if mode == Mode::Typed && length == QueryLength::Long {
        scorer.score_whole_query(&clauses)?;
    }
    let order = match length {
        _ if query.clauses.is_empty() => Order::Newest,
        QueryLength::Short => Order::TierThenScore { wanted },
        QueryLength::Long => Order::Score,
    };
    Ok(Scoring {
        scorer,
        order,
        wanted,
        clauses: scored,
        here,
    })
}
