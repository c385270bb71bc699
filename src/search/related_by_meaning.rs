//! Improves a draft's related items by meaning: adds those that say the same in other words, and drops those that only
//! share a word.

use anyhow::Result;

use super::{
    Engine, Findable, Hit, Results,
    meaning::{Gist, Meaning, Nearness, Space},
    rank::Found,
    related::{ByWords, CANDIDATES, RELATED_LIMIT, differ_in_one_word},
    subject, words,
};
use crate::{base::id::Id, kind::FieldsExt, store::Bodies};

struct Related {
    id: Id,
    nearness: Nearness,
    /// Its similarity, with a lead for what the person wrote or accepted.
    score: f32,
}

impl Engine {
    /// `None` if meaning has nothing to say about the subject.
    pub(super) fn relate_by_meaning(
        &mut self,
        meaning: &Meaning,
        by_words: &ByWords,
    ) -> Result<Option<Results>> {
        let Some(space) = meaning.space()? else {
            return Ok(None);
        };
        let Some(gist) = space.gist(&by_words.subject)? else {
            return Ok(None);
        };
        let nearest = self.nearest_items(&space, &gist, by_words)?;
        let mut related = close_enough(&space, &gist, &nearest, &by_words.results.hits)?;
        let mut results = by_words.results.clone();
        if by_words.target.is_none() && results.likely_duplicate.is_none() {
            results.likely_duplicate = find_duplicate(&space, &by_words.subject, &gist, &related)?;
        }
        if let Some(passed_over) = &by_words.passed_over {
            drop_filler(&space, &gist, &mut related, &results, passed_over);
        }
        results.hits = hits(&space, &related, by_words)?;
        results.total = results.hits.len();
        Ok(Some(results))
    }

    fn nearest_items(&mut self, space: &Space, gist: &Gist, by_words: &ByWords) -> Result<Vec<Id>> {
        let own: Vec<Id> = by_words
            .target
            .into_iter()
            .chain([by_words.subject.id])
            .collect();
        // An error would have the index mended, so a problem with the vectors is handed out as a value.
        let nearest_or_problem = self.with_corpus(space.store, |corpus| {
            let is_other_item = subject::other_items(corpus, &own)?;
            match space.nearest(corpus, &gist.vector, |it| is_other_item[it], CANDIDATES) {
                Ok(nearest) => Ok(Ok(nearest
                    .iter()
                    .map(|it| corpus.id(it.document))
                    .collect())),
                Err(problem) => Ok(Err(problem)),
            }
        })?;
        Ok(nearest_or_problem?)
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
    Ok(related)
}

/// A title's common words bring filler near in meaning too. So where a rare word has singled out the hits, another item
/// joins them only if it says the same, or if it is nearer than they are and did not match by those words.
fn drop_filler(
    space: &Space,
    gist: &Gist,
    related: &mut Vec<Related>,
    singled_out: &Results,
    passed_over: &[Id],
) {
    let duplicate = singled_out.likely_duplicate.as_ref().map(|(id, _)| *id);
    let hits = singled_out.hits.iter();
    let nearnesses = hits.filter_map(|hit| space.nearness(hit.id, &gist.vector));
    let to_beat = nearnesses.map(|it| it.similarity).fold(f32::MIN, f32::max);
    related.retain(|one| {
        let is_nearer = one.nearness.similarity > to_beat;
        Some(one.id) == duplicate || (is_nearer && !passed_over.contains(&one.id))
    });
}

/// The hits that words are sure of, and those that are not embedded, keep their places.
fn hits(space: &Space, related: &[Related], by_words: &ByWords) -> Result<Vec<Hit>> {
    let Results {
        hits: word_hits,
        highlighter,
        ..
    } = &by_words.results;
    let keeps_its_place = |hit: &Hit| by_words.is_sure_of(hit.id) || !space.is_embedded(hit.id);
    let mut hits = Vec::new();
    for one in related.iter().take(RELATED_LIMIT) {
        if let Some(hit) = word_hits.iter().find(|hit| hit.id == one.id) {
            if !keeps_its_place(hit) {
                hits.push(hit.clone());
            }
        } else if let Some(item) = Findable::load(space.store, one.id)? {
            let found = Found::ByPassage(one.nearness.place.clone());
            hits.push(Hit::new(item, one.score, &found, highlighter));
        }
    }
    for (place, hit) in word_hits.iter().enumerate() {
        if keeps_its_place(hit) {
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
    for one in related.iter().take(RELATED_LIMIT) {
        if let Some(other) = space.stored_gist(one.id)
            && other.is_of_whole_text
            && other.vector.similarity(&gist.vector) >= space.baseline.same_meaning()
            && let Some(item) = space.store.item(one.id, Bodies::Without)?
            && item.kind == subject.kind
            && !differ_in_numbers(item.fields.title(), subject.fields.title())
            && !differ_in_one_word(item.fields.title(), subject.fields.title())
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
