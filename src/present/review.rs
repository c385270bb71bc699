//! The words for what review's operations did, and for their questions.

use std::fmt::{Display, Formatter, Result};

use crate::{
    base::{id::Id, origin, text},
    kind::{self, Op, QuickEdit},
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

/// What a draft asks for, such as `create todo`. A gate's text creates nothing.
pub fn purpose(op: Op, kind: &str) -> String {
    if kind == kind::text::KIND.name {
        "text to approve".to_owned()
    } else {
        format!("{op} {kind}")
    }
}

pub fn ask_consent(question: &Question) -> String {
    format!("{}: {question}. Apply it anyway?", question.draft)
}

/// The question to ask before an undo, if it needs one.
pub fn ask_to_undo(undo: &Undo) -> Option<String> {
    let project = origin::tilde(undo.other_project.as_ref()?);
    Some(format!(
        "You did this in another project, {project}: the {undo}. Undo it?"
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

impl Submitted {
    /// An update is told with `verb`, or if it changed nothing, as being `already` so.
    fn in_words(&self, verb: &str, already: &str) -> String {
        let record = &self.record;
        let subject = format!("{} {}", record.id(), text::clip(record.title(), 80));
        let verb = match self.outcome {
            Outcome::Added => "Added",
            Outcome::AlreadySaved => "Already saved as",
            Outcome::Updated if self.is_unchanged => {
                return format!("{subject}: already {already}");
            }
            Outcome::Updated => verb,
            Outcome::Deleted => "Deleted",
            Outcome::Proposed => "Proposed for review:",
        };
        if self.followers == 0 {
            return format!("{verb} {subject}");
        }
        let others = text::count(self.followers, &format!("open {}", record.kind()));
        format!("{verb} {subject}, and the {others} under it")
    }

    pub fn as_quick_edit(&self, edit: &QuickEdit) -> String {
        let state = (self.record.kind().state)(self.record.fields());
        self.in_words(edit.past_tense, state.map_or("so", |state| state.label))
    }

    pub fn as_move(&self, parent: Option<Id>) -> String {
        match parent {
            Some(parent) => self.in_words(
                &format!("Moved under {parent}:"),
                &format!("under {parent}"),
            ),
            None => self.in_words("Moved to the top:", "at the top"),
        }
    }

    pub fn as_restore(&self, revision: u32) -> String {
        self.in_words(
            &format!("Restored revision {revision} of"),
            &format!("the same as revision {revision}"),
        )
    }
}

impl Display for Submitted {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(&self.in_words("Updated", "up to date"))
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
