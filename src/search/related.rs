//! What the library already has on a draft's subject, and whether one of those is the same thing.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    Engine, Findable, Hit, Query, Results,
    filter::Filter,
    meaning::{Meaning, Problem},
    rank::Mode,
    subject, words,
};
use crate::{
    base::{id::Id, text},
    kind::FieldsExt,
    store::Store,
};

pub const RELATED_LIMIT: usize = 8;
/// A draft's subject is told from its title, its tags and this much of its body.
const OPENING_WORDS: usize = 16;
const OPENING_BYTES: usize = 2000;
/// The share of words in the title, or of word triples in the body, that a likely duplicate has in common.
const DUPLICATE_SIMILARITY: f32 = 0.7;
const COMPARED_BYTES: usize = 32 * 1024;

impl Engine {
    /// The items related to a draft, with its likely duplicate if it is a create that has one.
    pub fn related(&mut self, store: &Store, id: Id) -> Result<Results> {
        let Some(subject) = Findable::load(store, id)? else {
            return Ok(Results::default());
        };
        let target = store.draft(id)?.and_then(|draft| draft.operation.target);
        let mut query = query_about(&subject);
        // One hit may be the subject itself, or the item that it changes.
        let limit = RELATED_LIMIT + 1;
        let mut results = self.run(store, &query, &subject.origin, limit, Mode::Prose, None)?;

        let hits = &mut results.hits;
        hits.retain(|hit| hit.id != id && Some(hit.id) != target);
        let best_score = hits.first().map_or(0.0, |hit| hit.score);
        hits.retain(|hit| hit.score >= best_score / 3.0);
        hits.truncate(RELATED_LIMIT);
        if target.is_none()
            && let Some(duplicate) = find_duplicate(store, &subject, hits)?
        {
            results.likely_duplicate = Some((duplicate.id, duplicate.title.clone()));
        }

        let own: Vec<Id> = target.into_iter().chain([id]).collect();
        let title = subject.fields.title();
        if let Some(mut ids) =
            self.with_corpus(store, |corpus| subject::items_on(corpus, title, &own))?
        {
            ids.extend(results.likely_duplicate.as_ref().map(|(id, _)| *id));
            query.among = Some(ids);
            results.hits = self
                .run(
                    store,
                    &query,
                    &subject.origin,
                    RELATED_LIMIT,
                    Mode::Prose,
                    None,
                )?
                .hits;
        }
        // Where meaning is out of order, the words' results stand, and a search says what is wrong.
        if let Some(meaning) = Meaning::of(store, &self.vectors)?
            && let Err(error) = self.relate_by_meaning(&meaning, &subject, target, &mut results)
            && !error.is::<Problem>()
        {
            return Err(error);
        }
        results.total = results.hits.len();
        results.can_be_refined = false;
        Ok(results)
    }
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

fn find_duplicate<'a>(
    store: &Store,
    subject: &Findable,
    hits: &'a [Hit],
) -> Result<Option<&'a Hit>> {
    for hit in hits {
        if hit.kind == subject.kind
            && let Some(other) = Findable::load(store, hit.id)?
            && are_alike(subject, &other)
        {
            return Ok(Some(hit));
        }
    }
    Ok(None)
}

fn are_alike(one: &Findable, other: &Findable) -> bool {
    titles_are_alike(one.fields.title(), other.fields.title())
        || bodies_are_alike(one.body(), other.body())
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
