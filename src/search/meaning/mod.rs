//! Search by meaning: a sentence-embedding model that runs in this process, and the vectors that it makes.
//!
//! `switch` turns it on, which fetches a model from the `hub` and records it as `installed`. The `worker` cuts each text
//! into `passages`, has the `model` embed them, and appends them to the `vectors`. A search opens a `space`, in which it
//! finds the texts that are nearest to its query, and `baseline` says how near is more than chance.

mod baseline;
mod hub;
mod installed;
mod model;
mod passages;
mod space;
mod status;
mod switch;
mod tokenizer;
mod vector;
mod vectors;
mod worker;

use std::path::PathBuf;

pub use self::{
    hub::{DEFAULT_MEGABYTES, DEFAULT_MODEL, Download},
    installed::Installed,
    status::{Progress, State, Status, state, status},
    switch::{Source, erase_outdated, turn_off, turn_on},
    worker::{Embedder, ModelEmbedder, Outcome, embed_waiting, needs_a_worker},
};
pub(super) use self::{
    passages::Place,
    space::{Gist, Meaning, Nearness, Space, VectorCache},
    tokenizer::Familiarity,
    vector::Vector,
};

/// Why a search could go by words only, though meaning is on.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    ModelMissing(PathBuf),
    /// The file is not what it was when meaning was turned on.
    ModelChanged(PathBuf),
    /// The runtime or the tokenizer refused it, for this cause.
    ModelUnusable(String),
    VectorsDamaged,
    /// For this cause, which may pass.
    VectorsUnreadable(String),
}

impl std::error::Error for Problem {}

impl Problem {
    fn unusable(cause: impl ToString) -> Self {
        Self::ModelUnusable(cause.to_string())
    }

    fn unreadable(cause: impl ToString) -> Self {
        Self::VectorsUnreadable(cause.to_string())
    }
}
