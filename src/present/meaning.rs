//! The words for search by meaning.

use std::fmt::{Display, Formatter, Result};

use crate::{
    base::origin,
    search::{
        Hit,
        meaning::{DEFAULT_MEGABYTES, DEFAULT_MODEL, Problem, Progress, Status},
    },
};

const OFF: &str = "Search by meaning is off. `drafts-tui meaning on` turns it on.";

/// What follows a hit's other particulars.
pub fn mark(hit: &Hit) -> &'static str {
    if hit.by_meaning {
        ", found by meaning"
    } else {
        ""
    }
}

/// What turning it on will do, given the model that the settings name.
pub fn what_it_fetches(model: &str) -> String {
    if model == DEFAULT_MODEL {
        format!(
            "It downloads a model of {DEFAULT_MEGABYTES} MB from Hugging Face, and no text leaves this machine."
        )
    } else {
        format!("It uses the model {model}, and no text leaves this machine.")
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter) -> Result {
        const REMEDY: &str = "run `drafts-tui meaning on` to mend that";
        match self {
            Self::ModelMissing(file) => {
                write!(
                    f,
                    "the model's file {} is missing; {REMEDY}",
                    origin::tilde(file)
                )
            }
            Self::ModelChanged(file) => write!(
                f,
                "the model's file {} is damaged or was replaced; {REMEDY}",
                origin::tilde(file)
            ),
            Self::ModelUnusable(cause) => write!(f, "the model cannot be used ({cause})"),
            Self::VectorsDamaged => {
                f.write_str("the vectors are damaged, and are being made again")
            }
        }
    }
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} of {} embedded", self.embedded, self.total)
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Some(model) = &self.model else {
            return f.write_str(OFF);
        };
        write!(
            f,
            "Search by meaning is on, with {model}: {}.",
            self.progress
        )?;
        if let Some(problem) = &self.problem {
            write!(f, "\nSearch goes by words only, since {problem}.")?;
        } else if let Some(failure) = &self.failure {
            write!(
                f,
                "\nEmbedding has stopped, and will be tried again: {failure}"
            )?;
        } else if !self.progress.is_complete() {
            f.write_str(
                "\nThe rest is embedded in the background, and is found by its words meanwhile.",
            )?;
        }
        if let Some(wanted) = &self.wanted_model {
            write!(
                f,
                "\nThe settings name {wanted}. `drafts-tui meaning on` changes to it."
            )?;
        }
        Ok(())
    }
}
