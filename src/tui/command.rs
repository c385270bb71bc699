//! What a pane can ask of the app, in answer to a key.

use super::message::{Task, Write};
use crate::{
    base::{id::Id, text},
    review::Seen,
    store::Unsent,
    top_of_mind::{Field, Level},
};

pub enum Command {
    Write(Write),
    /// Asks this question, and writes on a yes.
    Confirm(String, Write),
    Start(Task),
    /// Asks for a text, which starts as the one given.
    Prompt(Purpose, String),
    /// Copies a text. `what` names it for the notice.
    Copy {
        text: Option<String>,
        what: &'static str,
    },
    Refuse(String),
}

/// What a text is asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Correction(Seen),
    /// New drafts, from the whole text of these items.
    Request(Vec<Id>),
    Tags(Vec<Id>),
    ExportFolder(Vec<Id>),
    BundleTitle(Vec<Id>),
    ThreadQuery,
    Setting(Level, Field),
}

impl Purpose {
    pub fn title(&self) -> String {
        let items = |ids: &[Id]| text::count(ids.len(), "item");
        match self {
            Self::Correction(seen) => format!("Revise {}: what should change?", seen.id),
            Self::Request(ids) if ids.is_empty() => {
                "New drafts: what do you want? (empty for a blank one)".to_owned()
            }
            Self::Request(ids) => format!("New drafts from {}: what do you want?", items(ids)),
            Self::Tags(ids) => format!(
                "Tags for {}, with commas between; -name takes one off",
                items(ids)
            ),
            Self::ExportFolder(ids) => format!(
                "Export {} to which folder? (empty for this one)",
                items(ids)
            ),
            Self::BundleTitle(ids) => format!("A title for the brief of {}", items(ids)),
            Self::ThreadQuery => "Search Delta's threads".to_owned(),
            Self::Setting(level, field) => {
                format!("The {level} {}; leave it empty to unset it", field.name())
            }
        }
    }

    /// Where the text is kept until it is sent, if it is worth keeping.
    pub fn kept_as(&self) -> Option<Unsent> {
        match self {
            Self::Correction(seen) => Some(Unsent::Correction(seen.id)),
            Self::Request(_) => Some(Unsent::Request),
            _ => None,
        }
    }
}
