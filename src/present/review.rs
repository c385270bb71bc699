//! The words for what review's operations did, and for their questions.

use std::fmt::{Display, Formatter, Result};

use crate::{
    base::{origin, text},
    kind::{self, Op},
    review::{
        Bookmarked, Decided, Duplicate, Edited, Likeness, Outcome, Question, Remaining, Submitted,
        Undo, UndoSubject, Verdict,
    },
};

pub fn past_tense(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accept => "Accepted",
        Verdict::Decline => "Declined",
        Verdict::Skip => "Skipped",
    }
}

pub fn ask_consent(question: &Question) -> String {
    format!("{}: {question}. Apply it anyway?", question.draft)
}

/// The question to ask before an undo, if it needs one.
pub fn ask_to_undo(undo: &Undo) -> Option<String> {
    let project = origin::tilde(undo.other_project.as_ref()?);
    Some(format!(
        "The {undo} was in another project, {project}. Undo it?"
    ))
}

pub fn undid(undo: &Undo) -> String {
    if undo.stays_saved {
        return format!(
            "Undid the {undo}. It was saved more than once, so it stays in the library"
        );
    }
    format!("Undid the {undo}")
}

/// Such as `accept of #41 Replace the LRU`.
impl Display for Undo {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let subject = match &self.subject {
            UndoSubject::One { id, title } => format!("{id} {}", text::clip(title, 60)),
            UndoSubject::Drafts(count) => text::count(*count, "draft"),
            UndoSubject::Items(count) => text::count(*count, "item"),
        };
        write!(out, "{} of {subject}", self.action)
    }
}

impl Display for Decided {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let draft = &self.draft;
        let verdict = match self.verdict() {
            Some(verdict) => past_tense(verdict),
            None if draft.is_pending() => "Pending",
            None => "Withdrawn",
        };
        write!(
            out,
            "{verdict} {} {}",
            draft.id,
            text::clip(&draft.title, 80)
        )?;
        if let Some(reason) = &draft.reason {
            write!(out, ": {reason}")?;
        }
        let Some(item) = draft.state.item_id else {
            return Ok(());
        };
        match draft.operation.op {
            Op::Create if item == draft.id => Ok(()),
            Op::Create if draft.operation.kind == kind::text::KIND => {
                write!(out, " (kept as {item})")
            }
            Op::Create => write!(out, " (already saved as {item})"),
            Op::Update => write!(out, " (updated {item})"),
            Op::Delete => write!(out, " (deleted {item})"),
        }
    }
}

impl Display for Submitted {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let verb = match self.outcome {
            Outcome::Added => "Added",
            Outcome::AlreadySaved => "Already saved as",
            Outcome::Updated => "Updated",
            Outcome::Deleted => "Deleted",
            Outcome::Proposed => "Proposed for review:",
        };
        write!(
            out,
            "{verb} {} {}",
            self.record.id(),
            text::clip(self.record.title(), 80)
        )
    }
}

impl Display for Edited {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Unchanged(id) => write!(out, "Nothing changed in {id}"),
            Self::Drafted(id) => write!(out, "Drafted {id}"),
            Self::Draft { id, revision } => write!(out, "Edited {id}, now at revision {revision}"),
            Self::Item(submitted) => submitted.fmt(out),
        }
    }
}

impl Display for Bookmarked {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "Drafted {}", text::count(self.drafted, "bookmark"))?;
        if self.without_address > 0 {
            write!(out, "; {} had no web address", self.without_address)?;
        }
        Ok(())
    }
}

impl Display for Duplicate {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let item = format!("{} {}", self.id, text::clip(&self.title, 60));
        match self.likeness {
            Likeness::WillMerge => write!(
                out,
                "duplicate: already saved as {item}; accepting merges this into it"
            ),
            Likeness::KeptApart => write!(
                out,
                "duplicate: already saved as {item}; accepting keeps both"
            ),
            Likeness::Likely => write!(out, "likely a duplicate of {item}"),
        }
    }
}

/// What is said when a session ends, or when the person quits.
impl Display for Remaining {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let pending = self.skipped + self.unseen;
        if pending == 0 && self.elsewhere > 0 {
            let others = text::count(self.elsewhere, "draft");
            return write!(out, "Session complete. Other sessions have {others}.");
        }
        if pending == 0 {
            return write!(out, "Session complete. No drafts remaining.");
        }
        if self.unseen == 0 {
            write!(out, "Session finished. {pending} skipped draft(s) remain.")
        } else {
            write!(out, "Session paused. {pending} draft(s) remain.")
        }
    }
}
