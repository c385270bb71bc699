//! Takes the first hits to be right, and moves the query half way towards them: its words as RM3 does, and its vector as
//! Rocchio does. That raises the texts that say the same thing in the hits' words and not in the query's.

use std::collections::HashMap;

use anyhow::Result;

use super::{Scoring, fusion::Pooled};
use crate::kind::FieldsExt;
use crate::search::{
    Findable,
    meaning::{Space, Vector},
    words,
};

const EXAMPLES: usize = 5;
const ADDED_WORDS: usize = 20;

/// A first hit's best passage.
struct Example {
    weight: f32,
    vector: Vector,
    words: Vec<String>,
}

struct AddedWord {
    word: String,
    weight: f32,
}

/// Adds to the scores by words, and gives the new vector.
pub fn apply(
    scoring: &mut Scoring,
    space: &Space,
    target: &Vector,
    best_first: &[&Pooled],
) -> Result<Vector> {
    let examples = examples(space, best_first)?;
    let added = telling_words(scoring, &examples)?;
    let total: f32 = added.iter().map(|added| added.weight).sum();
    for AddedWord { word, weight } in added {
        let weight = f32::from(scoring.wanted) * weight / total;
        scoring.scorer.score_added_word(&word, weight)?;
    }
    let vectors = examples
        .iter()
        .map(|example| (&example.vector, example.weight));
    Ok(Vector::blend(vectors.chain([(target, 1.0)])))
}

/// Their weights fall with their ranks, and add up to 1.
fn examples(space: &Space, best_first: &[&Pooled]) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for (index, hit) in best_first.iter().take(EXAMPLES).enumerate() {
        if let Some(nearness) = &hit.nearness
            && let Some(vector) = space.vector_of_passage(hit.id, nearness)
            && let Some(found) = Findable::load(space.store, hit.id)?
        {
            let mut words = words::parts(found.fields.title());
            words.extend(words::parts(&nearness.place.text_in(&found)));
            words.retain(|word| !words::is_stop_word(word));
            examples.push(Example {
                weight: 1.0 / (index + 1) as f32,
                vector,
                words,
            });
        }
    }
    let total: f32 = examples.iter().map(|example| example.weight).sum();
    for example in &mut examples {
        example.weight /= total;
    }
    Ok(examples)
}

/// The words that are commonest in the examples for how rare they are in the library.
fn telling_words(scoring: &Scoring, examples: &[Example]) -> Result<Vec<AddedWord>> {
    let mut shares: HashMap<&str, f32> = HashMap::new();
    for example in examples {
        for word in &example.words {
            *shares.entry(word).or_default() += example.weight / example.words.len() as f32;
        }
    }
    let mut added = Vec::with_capacity(shares.len());
    for (word, share) in shares {
        added.push(AddedWord {
            word: word.to_owned(),
            weight: share * scoring.scorer.idf_of_word(word)?,
        });
    }
    added.sort_by(|a, b| {
        b.weight
            .total_cmp(&a.weight)
            .then_with(|| a.word.cmp(&b.word))
    });
    added.truncate(ADDED_WORDS);
    Ok(added)
}
