//! A correction while it is typed: what goes with it, and to whom.

use super::message::Write;
use crate::{
    base::text,
    review::{ReachableAuthor, Recipient, Seen},
    top_of_mind::Change,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    pub seen: Seen,
    /// How many notes go with it.
    pub notes: usize,
    pub recipient: Recipient,
    pub author: Option<ReachableAuthor>,
    /// The draft's project.
    pub project: String,
    /// The typed text is also to be kept as a rule of that project.
    pub becomes_rule: bool,
}

impl Correction {
    pub fn title(&self) -> String {
        if self.becomes_rule {
            return format!("Also kept as a rule · {}", self.question());
        }
        self.question()
    }

    fn question(&self) -> String {
        let id = self.seen.id;
        let notes = text::count(self.notes, "note");
        match (self.recipient, &self.author, self.notes) {
            (Recipient::Author, Some(author), 0) => {
                format!("Send {id} back to {author}: what should change?")
            }
            (Recipient::Author, Some(author), _) => {
                format!("Send {id} back to {author} with {notes}. Anything to add?")
            }
            (.., 0) => format!("To the model: what should change in {id}?"),
            _ => format!("To the model: {notes} on {id}. Anything to add?"),
        }
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let mut hints = Vec::new();
        if self.author.is_some() {
            hints.push(match self.recipient {
                Recipient::Model => ("tab", "to the author"),
                Recipient::Author => ("tab", "to the model"),
            });
        }
        let rule = if self.becomes_rule {
            "no rule"
        } else {
            "keep as a rule"
        };
        hints.push(("ctrl-t", rule));
        hints
    }

    pub fn switch_recipient(&mut self) {
        self.recipient = match self.recipient {
            Recipient::Model => Recipient::Author,
            Recipient::Author => Recipient::Model,
        };
    }

    pub fn into_writes(self, text: String) -> Vec<Write> {
        let mut writes = vec![match self.recipient {
            Recipient::Model => Write::StartRevision(self.seen, text.clone()),
            Recipient::Author => Write::SendBack(self.seen, text.clone()),
        }];
        if self.becomes_rule {
            let project = self.project;
            writes.push(Write::ChangeTopOfMind(Change::AddRule { project, text }));
        }
        writes
    }
}
