//! What the library already has on a draft's subject, and whether one of those is the same thing.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    Engine, Findable, Query, Results,
    engine::load_hits,
    filter::Filter,
    meaning::{Meaning, Problem},
    rank::{self, Mode, Ranking, Scored},
    subject, variants, words,
};
use crate::{
    base::{id::Id, text},
    kind::FieldsExt,
    store::{Bodies, Store},
};

pub const RELATED_LIMIT: usize = 8;
/// More than are shown, so that the person's own items can pass captures.
pub const CANDIDATES: usize = 4 * RELATED_LIMIT;
/// By words, what the person wrote or accepted comes before a capture that scores less than this many times as much.
const OWN_ITEM_FACTOR: f32 = 1.5;
/// A draft's subject is told from its title, its tags and this much of its body.
const OPENING_WORDS: usize = 16;
const OPENING_BYTES: usize = 2000;
/// The share of words in the title, or of word triples in the body, that a likely duplicate has in common.
const DUPLICATE_SIMILARITY: f32 = 0.7;
const COMPARED_BYTES: usize = 32 * 1024;

/// What words can tell of a draft's related items.
pub(super) struct ByWords {
    pub subject: Findable,
    /// The item that the subject would change.
    pub target: Option<Id>,
    pub results: Results,
    /// If a rare word of the title has singled out the hits: the items that matched well and were passed over.
    pub passed_over: Option<Vec<Id>>,
}

impl Engine {
    /// The items related to a draft, with its likely duplicate if it is a create that has one.
    pub fn related(&mut self, store: &Store, id: Id) -> Result<Results> {
        let Some(by_words) = self.relate_by_words(store, id)? else {
            return Ok(Results::default());
        };
        let Some(meaning) = Meaning::of(store, &self.vectors)? else {
            return Ok(by_words.results);
        };
        match self.relate_by_meaning(&meaning, &by_words) {
            Ok(results) => Ok(results.unwrap_or(by_words.results)),
            // Where meaning is out of order, the words' results stand, and a search says what is wrong.
            Err(error) if error.is::<Problem>() => Ok(by_words.results),
            Err(error) => Err(error),
        }
    }

    /// What [`related`](Self::related) is sure of without the model, for a screen to show meanwhile.
    pub fn related_by_words(&mut self, store: &Store, id: Id) -> Result<Results> {
        let Some(by_words) = self.relate_by_words(store, id)? else {
            return Ok(Results::default());
        };
        let mut results = by_words.results.clone();
        if Meaning::of(store, &self.vectors)?.is_some() {
            results.hits.retain(|hit| by_words.is_sure_of(hit.id));
            results.total = results.hits.len();
            results.can_be_refined = true;
        }
        Ok(results)
    }

    fn relate_by_words(&mut self, store: &Store, id: Id) -> Result<Option<ByWords>> {
        let Some(subject) = Findable::load(store, id)? else {
            return Ok(None);
        };
        let target = store.draft(id)?.and_then(|draft| draft.operation.target);
        let own: Vec<Id> = target.into_iter().chain([id]).collect();
        let mut query = query_about(&subject);
        let mut ranking = self.rank_candidates(store, &query, &subject)?;
        ranking.top.retain(|one| !own.contains(&one.id));
        let matching: Vec<Id> = ranking.top.iter().map(|one| one.id).collect();
        let best_score = ranking.top.first().map_or(0.0, |one| one.score);
        ranking.top.retain(|one| one.score >= best_score / 3.0);
        let likely_duplicate = match target {
            Some(_) => None,
            None => find_duplicate(store, &subject, &ranking.top)?,
        };
        let duplicate = likely_duplicate.as_ref().map(|(id, _)| *id);

        let title = subject.fields.title();
        let on_subject =
            self.with_corpus(store, |corpus| subject::items_on(corpus, title, &own))?;
        let mut passed_over = None;
        if let Some(mut ids) = on_subject {
            ids.extend(duplicate);
            passed_over = Some(
                matching
                    .into_iter()
                    .filter(|id| !ids.contains(id))
                    .collect(),
            );
            query.among = Some(ids);
            ranking = self.rank_candidates(store, &query, &subject)?;
        }
        put_own_first(store, &mut ranking.top)?;
        ranking.top.sort_by_key(|one| Some(one.id) != duplicate);
        ranking.top.truncate(RELATED_LIMIT);

        let hits = load_hits(store, &ranking)?;
        let results = Results {
            total: hits.len(),
            hits,
            highlighter: ranking.highlighter,
            likely_duplicate,
            ..Results::default()
        };
        Ok(Some(ByWords {
            subject,
            target,
            results,
            passed_over,
        }))
    }

    fn rank_candidates(
        &mut self,
        store: &Store,
        query: &Query,
        subject: &Findable,
    ) -> Result<Ranking> {
        self.with_corpus(store, |corpus| {
            rank::rank(
                corpus,
                query,
                &subject.origin,
                CANDIDATES,
                Mode::Prose,
                None,
            )
        })
    }
}

impl ByWords {
    /// Whether this hit stays, however far it is in meaning.
    pub fn is_sure_of(&self, hit: Id) -> bool {
        let duplicate = self.results.likely_duplicate.as_ref().map(|(id, _)| *id);
        self.passed_over.is_some() || Some(hit) == duplicate
    }
}

fn put_own_first(store: &Store, candidates: &mut [Scored]) -> Result<()> {
    for one in candidates.iter_mut() {
        if store
            .item(one.id, Bodies::Without)?
            .is_some_and(|item| !item.captured)
        {
            one.score *= OWN_ITEM_FACTOR;
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(())
}

fn query_about(subject: &Findable) -> Query {
    let opening = text::head(subject.body(), OPENING_BYTES);
    let mut pieces = vec![subject.fields.title()];
    pieces.extend(subject.fields.tags());
    pieces.extend(opening.split_whitespace().take(OPENING_WORDS));
    let mut query = Query::about(&pieces.join(" "));
    query.filters.push(Filter::only_items());
    query
}

fn find_duplicate(
    store: &Store,
    subject: &Findable,
    best_first: &[Scored],
) -> Result<Option<(Id, String)>> {
    for one in best_first.iter().take(RELATED_LIMIT) {
        if let Some(other) = Findable::load(store, one.id)?
            && other.kind == subject.kind
            && are_alike(subject, &other)
        {
            return Ok(Some((other.id, other.fields.title().to_owned())));
        }
    }
    Ok(None)
}

fn are_alike(one: &Findable, other: &Findable) -> bool {
    let (title, other_title) = (one.fields.title(), other.fields.title());
    (titles_are_alike(title, other_title) && !differ_in_one_word(title, other_title))
        || bodies_are_alike(one.body(), other.body())
}

/// Whether one word stands in the place of another, as in `Enable caching` and `Disable caching`. That word is then the
/// point of each title, however alike the rest makes them.
pub(super) fn differ_in_one_word(title: &str, other_title: &str) -> bool {
    let stems = |title: &str| -> HashSet<String> {
        let mut words = words::parts(title);
        // Other stop words may be the point, as `on` is against `off`.
        words.retain(|word| !["a", "an", "the"].contains(&word.as_str()));
        words.iter().map(|word| variants::stem(word)).collect()
    };
    let (one, other) = (stems(title), stems(other_title));
    let shared = one.intersection(&other).count();
    shared > 0 && one.len() == shared + 1 && other.len() == shared + 1
}

pub fn titles_are_alike(one: &str, other: &str) -> bool {
    jaccard_similarity(&title_words(one), &title_words(other)) >= DUPLICATE_SIMILARITY
}

pub fn bodies_are_alike(one: &str, other: &str) -> bool {
    jaccard_similarity(&body_triples(one), &body_triples(other)) >= DUPLICATE_SIMILARITY
}

fn title_words(title: &str) -> HashSet<String> {
    let words = words::parts(title).into_iter();
    words.filter(|word| !words::is_stop_word(word)).collect()
}

fn body_triples(body: &str) -> HashSet<String> {
    let words = words::parts(text::head(body, COMPARED_BYTES));
    words.windows(3).map(|triple| triple.join(" ")).collect()
}

/// The share of all their members that two sets have in common.
fn jaccard_similarity(one: &HashSet<String>, other: &HashSet<String>) -> f32 {
    let shared = one.intersection(other).count();
    let all = one.len() + other.len() - shared;
    shared as f32 / all.max(1) as f32
}
