//! An error as a sentence for people, and as a code for programs.

use serde::Serialize;

use crate::{
    base::{caller::NotAllowed, text},
    redact,
    review::{Refusal, UndoRefusal},
    store::{self, Damage, Missing, MissingReason},
};

/// The `code` of an error in JSON. Scripts rely on these names, which `docs/scripting.md` lists.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Missing,
    AlreadyDecided,
    Stale,
    Conflict,
    NotAllowed,
    Invalid,
    NothingToUndo,
    NeedsConfirmation,
    Usage,
    Busy,
    Damaged,
    Failed,
}

impl ErrorCode {
    pub fn of(error: &anyhow::Error) -> Self {
        if let Some(refusal) = error.downcast_ref::<Refusal>() {
            return Self::of_refusal(refusal);
        }
        if let Some(missing) = error.downcast_ref::<Missing>() {
            return Self::of_refusal(&Refusal::Missing(*missing));
        }
        match error.downcast_ref::<UndoRefusal>() {
            Some(UndoRefusal::NothingToUndo { .. }) => Self::NothingToUndo,
            Some(UndoRefusal::Blocked(..)) => Self::Conflict,
            None if error.is::<Damage>() => Self::Damaged,
            None if error.is::<NotAllowed>() => Self::NotAllowed,
            None if store::is_busy(error) => Self::Busy,
            None if store::is_damaged(error) => Self::Damaged,
            None => Self::Failed,
        }
    }

    pub fn of_refusal(refusal: &Refusal) -> Self {
        match refusal {
            Refusal::Missing(missing) if missing.reason == MissingReason::Damaged => Self::Damaged,
            Refusal::Missing(_) => Self::Missing,
            Refusal::AlreadyDecided { .. } => Self::AlreadyDecided,
            Refusal::StaleRevision { .. }
            | Refusal::EditedByPerson(_)
            | Refusal::StaleField { .. }
            | Refusal::StalePassage(_) => Self::Stale,
            Refusal::NeedsConsent(_) | Refusal::CannotApply { .. } => Self::Conflict,
            Refusal::NotTheAuthor(_) | Refusal::IsPlan(_) => Self::NotAllowed,
            Refusal::Invalid(_)
            | Refusal::NoAuthor(_)
            | Refusal::NeedsReview(_)
            | Refusal::Mask(_)
            | Refusal::NothingToEdit(_)
            | Refusal::QuoteNotUnique { .. }
            | Refusal::NoSuchChange { .. } => Self::Invalid,
        }
    }
}

/// An error with its causes, and with what to do about a damaged database.
/// It is redacted, because a cause may quote a settings file or a server's reply.
pub fn explain(error: &anyhow::Error) -> String {
    let message = text::without_error_numbers(&redact::text(&store::causes(error).join(": ")));
    if !store::is_damaged(error) {
        return message;
    }
    format!(
        "{message}. The store is damaged and was left as it is: import a backup into a new one, or try `sqlite3 {} .recover`",
        store::FILE_NAME
    )
}
