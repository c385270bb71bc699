//! How alike a model finds texts that have nothing to do with each other.
//!
//! One model gives such texts a similarity near 0, and another near 0.75. So no limit here is a fixed similarity: each is
//! set from what the model makes of a list of unrelated sentences.

use serde::{Deserialize, Serialize};

use super::{Problem, Vector, model::Model};

/// A smaller library is held to the limit for this many passages, so that chance seldom makes a hit in it.
const FEWEST_PASSAGES: usize = 200;
/// Two texts say the same if they are this far along the way from unrelated to identical.
const SAME_MEANING: f32 = 0.75;

const UNRELATED: [&str; 24] = [
    "The oven must be hot before the bread goes in.",
    "Interest rates rose for the third month in a row.",
    "She scored twice in the second half of the match.",
    "How do I renew a passport?",
    "The compiler rejects a function that has no return type.",
    "Glaciers carve deep valleys over thousands of years.",
    "Take one tablet with water after each meal.",
    "Who painted the ceiling of the chapel?",
    "The tenant must give notice in writing.",
    "Tune the violin before the rehearsal.",
    "Owls hunt mice at night.",
    "The train to the airport leaves from platform four.",
    "Why does my laptop battery drain so fast?",
    "The empire fell after a long civil war.",
    "Water the tomatoes and pull up the weeds.",
    "A prime number has exactly two divisors.",
    "Voters will elect a new mayor.",
    "This jacket comes in wool or cotton.",
    "What is the distance between two galaxies?",
    "Replace the brake pads when they squeal.",
    "The children are learning to read.",
    "Send the invoice to the customer.",
    "Heavy rain is expected along the coast.",
    "He apologised to his brother for the quarrel.",
];

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Baseline {
    /// How many numbers the model's vectors have.
    pub dimensions: usize,
    /// The mean similarity of unrelated texts, and its standard deviation.
    pub mean: f32,
    pub deviation: f32,
}

impl Baseline {
    /// This also shows that the model runs.
    pub fn measure(model: &Model) -> Result<Self, Problem> {
        let mut vectors: Vec<Vector> = Vec::new();
        let mut similarities = Vec::new();
        let mut dimensions = 0;
        for sentence in UNRELATED {
            let values = model.embed(sentence)?;
            dimensions = values.len();
            let vector = Vector::new(&values);
            similarities.extend(vectors.iter().map(|earlier| earlier.similarity(&vector)));
            vectors.push(vector);
        }
        let count = similarities.len() as f32;
        let mean = similarities.iter().sum::<f32>() / count;
        let squares = similarities.iter().map(|value| (value - mean).powi(2));
        let deviation = (squares.sum::<f32>() / count).sqrt();
        if !deviation.is_normal() {
            return Err(Problem::unusable("it gives every text the same vector"));
        }
        Ok(Self {
            dimensions,
            mean,
            deviation,
        })
    }

    /// The similarity that the nearest of this many unrelated passages seldom reaches.
    pub fn beyond_chance(&self, passages: usize) -> f32 {
        // The usual bound on the greatest of n normal values.
        let deviations = (2.0 * (passages.max(FEWEST_PASSAGES) as f32).ln()).sqrt();
        self.mean + deviations * self.deviation
    }

    /// About how far the nearest of this many unrelated passages lies above their mean.
    pub fn luck_of(&self, passages: u32) -> f32 {
        (passages.max(1) as f32).ln().sqrt() * self.deviation
    }

    /// The similarity that all but a few unrelated texts stay below.
    pub fn unremarkable(&self) -> f32 {
        self.mean + 2.0 * self.deviation
    }

    pub fn same_meaning(&self) -> f32 {
        self.mean + SAME_MEANING * (1.0 - self.mean)
    }
}
