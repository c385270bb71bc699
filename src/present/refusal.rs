//! The words for each refusal.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
};

use crate::{
    base::{caller::NotAllowed, origin, text},
    document::CannotEdit,
    review::{Concern, Obstacle, Question, Reason, Refusal, UndoRefusal},
    store::{Actor, Damage, Missing, MissingReason},
};

const MEND_OR_DELETE: &str = "Import a backup to mend it, or delete it";

impl Error for Damage {}
impl Error for CannotEdit {}
impl Error for Missing {}
impl Error for NotAllowed {}
impl Error for Refusal {}
impl Error for UndoRefusal {}

impl Display for Missing {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let id = self.id;
        match self.reason {
            MissingReason::NeverUsed => {
                write!(out, "{id} was not found: no draft or item has that id")
            }
            MissingReason::Deleted => write!(out, "{id} was deleted"),
            MissingReason::Declined => write!(out, "{id} was declined"),
            MissingReason::Withdrawn => write!(out, "{id} was withdrawn from the queue"),
            MissingReason::NotKept => write!(
                out,
                "{id} was accepted at a gate, and not kept in the library"
            ),
            MissingReason::IsPendingDraft => {
                write!(out, "{id} is still a draft; it is not in the library")
            }
            MissingReason::IsItem => write!(out, "{id} is in the library; it is not a draft"),
            MissingReason::AcceptedInto(item) => {
                write!(out, "{id} was a draft, accepted into {item}")
            }
            MissingReason::Damaged => write!(out, "{id} is damaged. {MEND_OR_DELETE}"),
            MissingReason::NoSuchRevision(number) => write!(out, "{id} has no revision {number}"),
        }
    }
}

impl Display for Damage {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let Self::Records(ids) = self else {
            return write!(
                out,
                "an earlier version of a text is damaged; `compact` erases it"
            );
        };
        let names: Vec<String> = ids.iter().map(ToString::to_string).collect();
        match names.as_slice() {
            [only] => write!(
                out,
                "{only} is damaged and cannot be read. {MEND_OR_DELETE}"
            ),
            _ => write!(
                out,
                "{} are damaged and cannot be read. Import a backup to mend them, or delete them",
                names.join(", ")
            ),
        }
    }
}

impl Display for NotAllowed {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "`{}` is for the person, and this is ", self.action)?;
        match self.agent.sign {
            Some(variable) => write!(out, "an agent's shell ({variable} is set)")?,
            None => write!(out, "a call from {}", self.agent.name)?,
        }
        write!(out, "; an agent can only propose")
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Missing(missing) => missing.fmt(out),
            Self::AlreadyDecided { id, status } => write!(out, "{id} was already {status}"),
            Self::StaleRevision { id, seen, current } => {
                write!(
                    out,
                    "{id} has changed: it is at revision {current}, not {seen}"
                )
            }
            Self::StaleField { id, field } => write!(
                out,
                "the {field} of {id} was changed while you edited it; save again to replace that change"
            ),
            Self::StalePassage(id) => write!(out, "that part of {id} has changed; look again"),
            Self::QuoteNotUnique { id, found: 0 } => write!(out, "that quote is not in {id}"),
            Self::QuoteNotUnique { id, found } => write!(
                out,
                "that quote stands {found} times in {id}; quote more of the text around it"
            ),
            Self::NoSuchChange { id, number, total } => write!(
                out,
                "{id} has no change {number}: it has {}",
                text::count(*total, "change")
            ),
            Self::NeedsConsent(question) => {
                write!(out, "{} was not accepted: {question}", question.draft)
            }
            Self::CannotApply { id, cause } => {
                write!(
                    out,
                    "{id} was not accepted: {}",
                    Concern::Impossible(cause.clone())
                )
            }
            Self::Mask(refusal) => refusal.fmt(out),
            Self::Invalid(cause) => write!(out, "{cause}"),
            Self::NeedsReview(reason) => write!(out, "nothing was changed: {reason}"),
            Self::NoAuthor(id) => write!(
                out,
                "{id} cannot be sent back: no agent session proposed it, unless in a job that has ended. Send the correction to the model"
            ),
            Self::NotTheAuthor(id) => write!(
                out,
                "{id} was not proposed in this session, and an agent can revise only its own drafts"
            ),
            Self::IsPlan(id) => write!(
                out,
                "{id} is a plan. To revise it, present the whole plan again in the same way as before"
            ),
            // The revision is not named, so that the agent cannot try again without reading it.
            Self::EditedByPerson(id) => write!(
                out,
                "{id} was not revised, because the user has changed it. Read it with read_draft, keep their \
                 changes, and call again with the revision that read_draft names"
            ),
            Self::NothingToEdit(id) => write!(out, "{id} is a delete, which has nothing to edit"),
        }
    }
}

impl Display for CannotEdit {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(match self {
            Self::NoFields => "this is no draft, so it cannot be changed",
            Self::Title => "a draft needs its title; edit it, or decline the whole draft",
            Self::SeveralParts => "that takes in several fields or steps; select one at a time",
        })
    }
}

impl Display for Concern {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Ask(question) => question.fmt(out),
            Self::Impossible(cause) => write!(out, "conflict, it cannot be applied: {cause}"),
        }
    }
}

impl Display for Question {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let reasons: Vec<String> = self.reasons.iter().map(Reason::to_string).collect();
        write!(out, "{}", reasons.join(", and "))
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::TargetChanged { item, fields } => {
                write!(out, "conflict: {item} has changed since this was drafted")?;
                if !fields.is_empty() {
                    write!(out, " ({})", fields.join(", "))?;
                }
                Ok(())
            }
            Self::NewFollower { item, under } => write!(
                out,
                "conflict: {item} was put under {under} or reopened since this was drafted, and would change too"
            ),
            Self::OtherProject { item, project } => {
                write!(
                    out,
                    "{item} belongs to another project, {}",
                    origin::tilde(project)
                )
            }
            Self::OfKind(reason) => write!(out, "{reason}"),
        }
    }
}

impl Display for UndoRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Blocked(undo, obstacle) => {
                write!(out, "cannot undo the {undo}: {obstacle}")?;
                if undo.is_latest {
                    write!(out, ". The next undo goes on to what you did before it")?;
                }
                Ok(())
            }
            Self::NothingToUndo {
                id,
                has_others_work,
                was_compacted,
            } => {
                write!(out, "nothing to undo")?;
                if let Some(id) = id {
                    write!(out, " for {id}")?;
                }
                if *was_compacted {
                    write!(out, " since the last compact")?;
                }
                if *has_others_work {
                    write!(
                        out,
                        ": what an agent, a script or an import wrote cannot be undone"
                    )?;
                }
                Ok(())
            }
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::UndoneAlready => write!(out, "it was undone already"),
            Self::GateEnded(id) => write!(
                out,
                "the gate that was waiting for {id} then has ended, and its answer cannot be taken back"
            ),
            Self::ChangedLater { id, by } => {
                let action = &by.action;
                write!(out, "{id} was changed later, by ")?;
                match by.actor {
                    Actor::Person => write!(out, "you ({action}); undo {} first", by.id.0),
                    Actor::Agent => write!(out, "an agent ({action})"),
                    Actor::Import => write!(out, "an import ({action})"),
                }
            }
            Self::ChildAdded { child, under } => {
                write!(
                    out,
                    "{child} was put under {under} later; move or delete it first"
                )
            }
            Self::ParentDeleted(parent) => {
                write!(
                    out,
                    "its parent {parent} was deleted later; undo {} first",
                    parent.0
                )
            }
            Self::ParentMovedUnder { parent, under } => {
                write!(out, "{parent} was moved under {under} later")
            }
        }
    }
}
