//! Improves a draft's related items by meaning: adds those that say the same in other words, and drops those that only
//! share a word.

use anyhow::Result;

use super::{
    Engine, Findable, Hit, Results,
    filter::UNREVIEWED,
    meaning::{Gist, Meaning, Nearness, Space},
    rank::Found,
    related::RELATED_LIMIT,
    words,
};
use crate::{base::id::Id, kind::FieldsExt, store::Bodies};

/// More than are shown, so that the person's own items can pass nearer captures.
const NEIGHBOURS: usize = 4 * RELATED_LIMIT;

struct Related {
    id: Id,
    nearness: Nearness,
    /// Its similarity, with a lead for what the person wrote or accepted.
    score: f32,
}

impl Engine {
    /// `results` are those by words, and `target` is the item that the subject would change.
    pub(super) fn relate_by_meaning(
        &mut self,
        meaning: &Meaning,
        subject: &Findable,
        target: Option<Id>,
        results: &mut Results,
    ) -> Result<()> {
        let Some(space) = meaning.space()? else {
            return Ok(());
        };
        let gist = space.gist(subject)?;
        let nearest = self.with_corpus(space.store, |corpus| {
            let mut is_other_item = corpus.alive.clone();
            corpus.for_each_with_label(UNREVIEWED, |document| is_other_item[document] = false)?;
            for id in target.into_iter().chain([subject.id]) {
                corpus.for_each_with_id(id, |document| is_other_item[document] = false)?;
            }
            let found = space.nearest(corpus, &gist.vector, |it| is_other_item[it], NEIGHBOURS);
            Ok(found.map(|all| Vec::from_iter(all.iter().map(|it| corpus.id(it.document)))))
        })??;

        let related = close_enough(&space, &gist, &nearest, &results.hits)?;
        if target.is_none() && results.likely_duplicate.is_none() {
            results.likely_duplicate = find_duplicate(&space, subject, &gist, &related)?;
        }
        results.hits = hits(&space, &related, results)?;
        Ok(())
    }
}

/// An item that shares no telling word with the subject must be nearer than one that does.
fn close_enough(
    space: &Space,
    gist: &Gist,
    nearest: &[Id],
    by_words: &[Hit],
) -> Result<Vec<Related>> {
    let mut ids: Vec<Id> = by_words.iter().map(|hit| hit.id).collect();
    ids.extend(nearest);
    ids.sort();
    ids.dedup();
    let margin = space.baseline.deviation;
    let mut related = Vec::new();
    for id in ids {
        let mut needed = space.beyond_chance();
        if by_words.iter().all(|hit| hit.id != id) {
            needed += margin;
        }
        if let Some(nearness) = space.nearness(id, &gist.vector)
            && nearness.similarity >= needed
            && let Some(item) = space.store.item(id, Bodies::Without)?
        {
            let lead = if item.captured { 0.0 } else { 2.0 * margin };
            related.push(Related {
                id,
                score: nearness.similarity + lead,
                nearness,
            });
        }
    }
    related.sort_by(|a, b| b.score.total_cmp(&a.score));
    related.truncate(RELATED_LIMIT);
    Ok(related)
}

/// An item that is not embedded yet, and a likely duplicate, keep their places by words.
fn hits(space: &Space, related: &[Related], by_words: &Results) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for one in related {
        if let Some(hit) = by_words.hits.iter().find(|hit| hit.id == one.id) {
            hits.push(hit.clone());
        } else if let Some(item) = Findable::load(space.store, one.id)? {
            let found = Found::ByPassage(one.nearness.range.clone());
            hits.push(Hit::new(item, one.score, &found, &by_words.highlighter));
        }
    }
    let duplicate = by_words.likely_duplicate.as_ref().map(|(id, _)| *id);
    for (place, hit) in by_words.hits.iter().enumerate() {
        let keeps_its_place = !space.is_embedded(hit.id) || Some(hit.id) == duplicate;
        if keeps_its_place && hits.iter().all(|other| other.id != hit.id) {
            hits.insert(place.min(hits.len()), hit.clone());
        }
    }
    hits.truncate(RELATED_LIMIT);
    Ok(hits)
}

fn find_duplicate(
    space: &Space,
    subject: &Findable,
    gist: &Gist,
    related: &[Related],
) -> Result<Option<(Id, String)>> {
    if !gist.is_of_whole_text {
        return Ok(None);
    }
    for one in related {
        if let Some(vector) = space.vector_of_text(one.id)
            && vector.similarity(&gist.vector) >= space.baseline.same_meaning()
            && let Some(item) = space.store.item(one.id, Bodies::Without)?
            && item.kind == subject.kind
            && !differ_in_numbers(item.fields.title(), subject.fields.title())
        {
            return Ok(Some((item.id, item.fields.title().to_owned())));
        }
    }
    Ok(None)
}

/// A model sees hardly any difference between `Release 1.2` and `Release 1.3`.
fn differ_in_numbers(one: &str, other: &str) -> bool {
    let numbers = |title: &str| {
        let mut parts = words::parts(title);
        parts.retain(|part| part.contains(|character: char| character.is_numeric()));
        parts
    };
    let one = numbers(one);
    let other = numbers(other);
    !one.is_empty() && !other.is_empty() && one != other
}
