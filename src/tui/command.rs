//! What a pane can ask of the app, in answer to a key.

use super::{
    correction::Correction,
    message::{Task, Write},
};
use crate::{
    base::{id::Id, text},
    kind::Kind,
    review::{Passage, Seen},
    store::{NoteId, Unsent},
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
    Correction(Correction),
    /// A note on a passage, perhaps in place of an earlier one.
    Note(Seen, Passage, Option<NoteId>),
    BlockEdit(Seen, Passage),
    /// The reason for declining.
    Reason(Seen),
    /// New drafts, from the whole text of these items.
    Request(Vec<Id>),
    /// An item of this kind, perhaps under another.
    NewItem(Kind, Option<Id>),
    /// The id to move these items under.
    NewParent(Kind, Vec<Id>),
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
            Self::Correction(correction) => correction.title(),
            Self::Note(_, passage, _) => format!("Note on “{}”", passage.excerpt()),
            Self::BlockEdit(seen, _) => format!("Edit this part of {}", seen.id),
            Self::Reason(seen) => format!("Decline {}: why?", seen.id),
            Self::Request(ids) if ids.is_empty() => {
                "New drafts: what do you want? (empty for a blank one)".to_owned()
            }
            Self::Request(ids) => format!("New drafts from {}: what do you want?", items(ids)),
            Self::NewItem(kind, parent) => {
                let what = kind.quick_add().map_or("text", |add| add.asks_for);
                match parent {
                    Some(parent) => format!("The {what} of a new {kind} under {parent}"),
                    None => format!("The {what} of a new {kind}"),
                }
            }
            Self::NewParent(..) => "Move under which id? (empty: the top)".to_owned(),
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

    /// The text in the draft that typing is tied to. A new note is tied to none, so it can be pinned elsewhere after all.
    pub fn original(&self) -> Option<&str> {
        match self {
            Self::Note(_, passage, Some(_)) | Self::BlockEdit(_, passage) => Some(&passage.quote),
            _ => None,
        }
    }

    /// Whether to start with kept text that is tied to `original`.
    pub fn resumes(&self, original: Option<&str>) -> bool {
        match self {
            Self::Note(_, passage, None) => original.is_none_or(|quote| quote == passage.quote),
            _ => original == self.original(),
        }
    }

    /// What Enter does, for the hint line.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Note(..) | Self::BlockEdit(..) => "save",
            Self::Reason(_) => "decline",
            Self::NewItem(..) => "add",
            Self::NewParent(..) => "move",
            _ => "send",
        }
    }

    /// Where the text is kept until it is sent, if it is worth keeping.
    pub fn kept_as(&self) -> Option<Unsent> {
        match self {
            Self::Correction(correction) => Some(Unsent::Correction(correction.seen.id)),
            Self::Note(seen, ..) => Some(Unsent::Note(seen.id)),
            Self::BlockEdit(seen, _) => Some(Unsent::BlockEdit(seen.id)),
            Self::Reason(seen) => Some(Unsent::Reason(seen.id)),
            Self::Request(_) => Some(Unsent::Request),
            _ => None,
        }
    }
}
