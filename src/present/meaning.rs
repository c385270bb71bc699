//! The words for search by meaning.

use std::fmt::{Display, Formatter, Result};

use crate::{
    base::{origin, text},
    search::{
        Hit,
        meaning::{DEFAULT_MEGABYTES, DEFAULT_MODEL, Download, Problem, Progress, Source, Status},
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

/// What turning it on will do.
pub fn what_it_fetches(source: &Source) -> String {
    let action = match source {
        Source::Hub(DEFAULT_MODEL) => {
            format!("downloads a model of {DEFAULT_MEGABYTES} MB from Hugging Face")
        }
        Source::Hub(name) => format!("downloads the model {name} from Hugging Face"),
        Source::Folder(folder) => format!("uses the model in {}", origin::tilde(folder)),
    };
    format!("It {action}, and no text leaves this machine.")
}

/// The worst that is wrong, if anything is.
pub fn trouble(status: &Status) -> Option<String> {
    let problem = status.problem.as_ref().map(Problem::to_string);
    problem
        .or_else(|| status.failure.clone())
        .or_else(|| left_out(status))
}

fn left_out(status: &Status) -> Option<String> {
    let texts = text::count(status.left_out, "text");
    (status.left_out > 0).then(|| format!("{texts} could not be embedded"))
}

impl Display for Download {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::Waiting { .. } => f.write_str("waiting for another download of it"),
            Self::Receiving {
                bytes, total_bytes, ..
            } => {
                let percent = 100 * bytes / total_bytes.max(1);
                write!(f, "{percent}% of {}", text::size(total_bytes))
            }
        }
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
            Self::VectorsUnreadable(cause) => write!(f, "the vectors cannot be read ({cause})"),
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
        }
        if let Some(failure) = &self.failure {
            write!(
                f,
                "\nEmbedding has stopped, and will be tried again: {failure}"
            )?;
        } else if self.problem.is_none() && !self.progress.is_complete() {
            f.write_str(
                "\nThe rest is embedded in the background, and is found by its words meanwhile.",
            )?;
        }
        if let Some(left_out) = left_out(self) {
            write!(
                f,
                "\n{left_out}. `drafts-tui doctor` checks for damaged ones."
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
