//! What the library already has on a draft's subject, and whether one of those is the same thing.

use std::collections::HashSet;

use anyhow::Result;

use super::{Engine, Findable, Query, Results, query::Filter, schema::UNREVIEWED, words};
use crate::{
    base::{id::Id, text},
    kind::FieldsExt,
    store::Store,
};

const RELATED: usize = 8;
/// The share of words, or of word triples in a body, that a likely duplicate has in common.
const ALIKE: f32 = 0.7;

impl Engine {
    /// The items related to a draft, with its likely duplicate if it is a create that has one.
    pub fn related(&mut self, store: &Store, id: Id) -> Result<Results> {
        let Some(own) = Findable::load(store, id)? else {
            return Ok(Results::default());
        };
        let target = store.draft(id)?.and_then(|draft| draft.operation.target);
        let opening: Vec<&str> = text::head(own.body(), 2000)
            .split_whitespace()
            .take(16)
            .collect();
        let mut query = Query::about(&format!(
            "{} {} {}",
            own.fields.title(),
            own.fields.list("tags").join(" "),
            opening.join(" ")
        ));
        query.filters.push(Filter {
            labels: vec![UNREVIEWED.to_owned()],
            negated: true,
        });
        let mut results = self.run(store, &query, &own.origin, RELATED + 1, true)?;
        results
            .hits
            .retain(|hit| hit.id != id && Some(hit.id) != target);
        let best = results.hits.first().map_or(0.0, |hit| hit.score);
        results.hits.retain(|hit| hit.score >= best / 3.0);
        results.hits.truncate(RELATED);
        results.total = results.hits.len();
        for hit in results
            .hits
            .iter()
            .filter(|hit| hit.kind == own.kind && target.is_none())
        {
            if Findable::load(store, hit.id)?.is_some_and(|other| are_alike(&own, &other)) {
                results.likely_duplicate = Some((hit.id, hit.title.clone()));
                break;
            }
        }
        Ok(results)
    }
}

fn are_alike(one: &Findable, other: &Findable) -> bool {
    let title = |findable: &Findable| -> HashSet<String> {
        words::parts(findable.fields.title())
            .into_iter()
            .filter(|word| !words::is_stop_word(word))
            .collect()
    };
    let triples = |findable: &Findable| -> HashSet<String> {
        words::parts(text::head(findable.body(), 32 * 1024))
            .windows(3)
            .map(|triple| triple.join(" "))
            .collect()
    };
    overlap(&title(one), &title(other)) >= ALIKE || overlap(&triples(one), &triples(other)) >= ALIKE
}

fn overlap(one: &HashSet<String>, other: &HashSet<String>) -> f32 {
    let shared = one.intersection(other).count();
    shared as f32 / (one.len() + other.len() - shared).max(1) as f32
}
