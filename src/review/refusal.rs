//! The reasons for which an operation on a draft or an item is turned down. Nothing has been written when one is given.

use anyhow::Result;

use super::{MaskRefusal, Question};
use crate::{
    base::id::Id,
    store::{self, Missing, Status},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Missing(Missing),
    AlreadyDecided {
        id: Id,
        status: Status,
    },
    /// The draft is no longer at the revision that the person saw.
    StaleRevision {
        id: Id,
        seen: u32,
        current: u32,
    },
    /// A field that the person edited was changed meanwhile.
    StaleField {
        id: Id,
        field: String,
    },
    /// The text that was pointed at is no longer there.
    StalePassage(Id),
    /// A note's quote must stand in exactly one place.
    QuoteNotUnique {
        id: Id,
        found: usize,
    },
    NoSuchChange {
        id: Id,
        number: usize,
        total: usize,
    },
    /// It can be accepted once the person has agreed.
    NeedsConsent(Question),
    /// The library has changed so that the draft can no longer be applied at all.
    CannotApply {
        id: Id,
        cause: String,
    },
    /// The input does not fit its kind or its target.
    Invalid(String),
    /// The kind has a reason to ask, and a direct change has no review in which to do that.
    NeedsReview(String),
    /// The draft is a delete, which has no fields.
    NothingToEdit(Id),
    Mask(MaskRefusal),
    /// No agent session or waiting program would hear a correction of this draft.
    NoAuthor(Id),
    /// An agent tried to revise a draft that its session did not propose.
    NotTheAuthor(Id),
    /// An agent tried to change fields of a plan, whose next version must be submitted whole.
    IsPlan(Id),
    /// An agent's revision would replace one that it has not read.
    EditedByPerson(Id),
}

impl Refusal {
    /// The refusal that a failed check stands for. A failure of the store itself is no refusal, and stays an error.
    pub(super) fn from_error(error: anyhow::Error) -> Result<Self> {
        if store::is_store_failure(&error) {
            return Err(error);
        }
        if let Some(refusal) = error.downcast_ref::<Self>() {
            return Ok(refusal.clone());
        }
        // With a context around it, what is missing is something that the input names.
        match error.downcast_ref::<Missing>() {
            Some(missing) if error.chain().len() == 1 => Ok(Self::Missing(*missing)),
            _ => Ok(Self::Invalid(format!("{error:#}"))),
        }
    }
}
