//! The words for a gate: what its draft is waiting for, and how it ended.

use std::{
    fmt::{Display, Formatter, Result},
    time::Duration,
};

use serde::{Serialize, Serializer};
use similar::TextDiff;

use crate::{
    base::text,
    kind,
    review::{ClosedGate, Ending, MaskRefusal, correction_with_notes, unsent_notes},
    store::{Draft, GateTerms},
};

/// After this, the rest of the edits are given as replaced whole.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

/// What each verdict will do, for the card.
impl Display for GateTerms {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if self.is_answer {
            return write!(
                out,
                "the agent's last answer: revising sends it your notes, and accepting sends nothing"
            );
        }
        write!(out, "a program is waiting: accepting gives it this text")?;
        if self.keeps {
            write!(out, " and keeps a copy in the library")?;
        }
        if self.sends_back {
            write!(out, ", and revising gives it your notes")?;
        }
        Ok(())
    }
}

pub fn sent_back(draft: &Draft) -> String {
    format!("Sent back {} {}", draft.id, text::clip(&draft.title, 80))
}

impl ClosedGate {
    /// For an agent's answer: the person's next message to that agent, if they have said anything.
    pub fn message_on_answer(&self) -> Option<String> {
        let remarks = self.remarks();
        let is_sent = matches!(self.ending, Ending::SentBack(_) | Ending::Declined);
        (is_sent && !remarks.is_empty()).then(|| format!("About your last answer:\n\n{remarks}"))
    }

    /// For an agent's answer on which no message goes: what the person should know of their work on it.
    pub fn remark_on_unsent(&self) -> Option<&'static str> {
        let is_edited = kind::text::content(&self.draft.operation.input) != self.original;
        (is_edited || !unsent_notes(&self.draft).is_empty()).then_some(
            "Nothing was sent. Open this answer again, and your notes and edits are still there.",
        )
    }

    /// All that the person said of a text that they did not accept: the reason or the correction, and the notes.
    pub fn remarks(&self) -> String {
        let typed = match &self.ending {
            Ending::SentBack(typed) => typed,
            _ => self.draft.reason.as_deref().unwrap_or_default(),
        };
        let remarks = correction_with_notes(typed, &unsent_notes(&self.draft));
        let current = kind::text::content(&self.draft.operation.input);
        if !matches!(self.ending, Ending::SentBack(_)) || current == self.original {
            return remarks;
        }
        // The caller has only its own text, so it would otherwise undo these edits.
        let edits = line_diff(&self.original, current);
        format!("{remarks}\n\nThe text was also edited in review. Keep these edits:\n{edits}")
    }
}

pub(super) fn line_diff(before: &str, after: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_PATIENCE)
        .diff_lines(before, after);
    diff.unified_diff().to_string()
}

impl Serialize for ClosedGate {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shape<'a> {
            verdict: &'static str,
            reason: Option<&'a str>,
            correction: Option<&'a str>,
            #[serde(flatten)]
            draft: Draft,
        }
        let mut shape = Shape {
            verdict: "none",
            reason: self.draft.reason.as_deref(),
            correction: None,
            draft: self.draft.clone(),
        };
        match &self.ending {
            Ending::Accepted(approved) => {
                shape.verdict = "accepted";
                kind::text::set_content(&mut shape.draft.operation.input, approved.clone());
            }
            Ending::Declined => shape.verdict = "declined",
            Ending::SentBack(typed) => {
                shape.verdict = "sent_back";
                shape.correction = Some(typed);
            }
            Ending::NoVerdict => {}
        }
        shape.serialize(serializer)
    }
}

impl Display for MaskRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Copied(mask) => write!(
                out,
                "the mask {mask} stands for a secret, so it cannot be copied"
            ),
            Self::Altered(mask) => write!(
                out,
                "the mask {mask} stands for a secret, so it cannot be altered; keep it as it is, or remove all of it"
            ),
            Self::Unknown(mask) => write!(
                out,
                "{mask} is not one of this text's masks; keep each mask as it is, or remove all of it"
            ),
            Self::NewSecret => write!(
                out,
                "this would add a secret, which can be neither stored nor masked; put it in the text and gate that again"
            ),
        }
    }
}
