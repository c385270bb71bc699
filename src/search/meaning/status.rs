//! Says whether meaning is on, how far the embedding has come, and what is wrong.

use anyhow::Result;
use serde::Serialize;

use super::{
    Installed, Problem, switch,
    vectors::{self, Manifest, Vectors},
    worker,
};
use crate::{base::config::Config, store::Store};

/// Counts of items and pending drafts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    pub embedded: usize,
    pub total: usize,
}

/// What is cheap enough to ask every second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Off,
    /// As the worker last recorded it.
    On(Progress),
    /// It is on, and the worker has failed.
    Stopped,
}

#[derive(Debug, Default)]
pub struct Status {
    /// The model in use. `None` while meaning is off.
    pub model: Option<String>,
    /// The model that the settings name, if that is another.
    pub wanted_model: Option<String>,
    pub progress: Progress,
    /// How many texts could not be embedded. The progress does not count them.
    pub left_out: usize,
    pub problem: Option<Problem>,
    /// Why the worker last stopped early.
    pub failure: Option<String>,
}

impl Progress {
    pub fn is_complete(self) -> bool {
        self.embedded >= self.total
    }
}

pub fn state(store: &Store) -> Result<State> {
    let Some(installed) = Installed::load(store)? else {
        return Ok(State::Off);
    };
    if worker::last_failure(store).is_some() {
        return Ok(State::Stopped);
    }
    let progress = match Manifest::read(store, &installed) {
        Ok(Some(manifest)) => manifest.progress(),
        Ok(None) | Err(_) => Progress {
            embedded: 0,
            total: store.ids_by_importance()?.len(),
        },
    };
    Ok(State::On(progress))
}

/// Reads the model and the vectors whole.
pub fn status(store: &Store, config: &Config) -> Result<Status> {
    let Some(installed) = Installed::load(store)? else {
        return Ok(Status::default());
    };
    let ids = store.ids_by_importance()?;
    let mut progress = Progress {
        embedded: 0,
        total: ids.len(),
    };
    let mut left_out = 0;
    let mut of_vectors = None;
    match Vectors::open_current(store, &installed) {
        Ok(None) => {}
        Ok(Some(found)) if found.is_whole() => {
            progress.embedded = ids.iter().filter(|id| found.entry(**id).is_some()).count();
            left_out = found
                .manifest
                .backlog
                .left_out
                .min(progress.total - progress.embedded);
            progress.total -= left_out;
        }
        Ok(Some(_)) => of_vectors = Some(Problem::VectorsDamaged),
        Err(error) => of_vectors = Some(error.downcast()?),
    }
    if of_vectors == Some(Problem::VectorsDamaged) {
        vectors::report_damage(store);
    }
    let problem = installed.files.verify().err().or(of_vectors);
    // The worker has often stopped for the same cause.
    let cause = problem.as_ref().map(Problem::to_string);
    let failure = worker::last_failure(store).filter(|failure| Some(failure) != cause.as_ref());
    let wanted = switch::wanted_model(config);
    Ok(Status {
        wanted_model: (wanted != installed.name).then(|| wanted.to_owned()),
        model: Some(installed.name),
        progress,
        left_out,
        failure,
        problem,
    })
}
