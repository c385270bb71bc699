//! What a reviewer should know before accepting a draft. Nothing here writes.

use anyhow::Result;

use super::{Checked, Question, Workspace, check::Effect, conflict};
use crate::{
    base::{id::Id, time},
    kind::FieldsExt,
    store::{self, Draft, Item, Newcomer, Store},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub concern: Option<Concern>,
    pub duplicate: Option<Duplicate>,
}

/// A reason why a plain accept will not do.
#[derive(Clone, Debug, PartialEq)]
pub enum Concern {
    Ask(Question),
    /// It cannot be applied at all, for this cause.
    Impossible(String),
}

/// A saved item that is much the same as a draft.
#[derive(Clone, Debug, PartialEq)]
pub struct Duplicate {
    pub id: Id,
    pub title: String,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// It is the same thing, and accepting merges the draft into it.
    WillMerge,
    /// It is the same thing, but accepting keeps both.
    KeptApart,
    /// Search finds it to be very close.
    Likely,
}

impl Assessment {
    /// What to flag about the item that search found to be closest. An exact duplicate, flagged already, says more.
    pub fn likely_duplicate(&self, id: Id, title: &str) -> Option<Duplicate> {
        if self.duplicate.is_some() {
            return None;
        }
        Some(Duplicate {
            id,
            title: title.to_owned(),
            likeness: Likeness::Likely,
        })
    }
}

impl Workspace {
    pub fn assess(&self, draft: &Draft) -> Result<Assessment> {
        let checked = match recheck(&self.store, draft)? {
            Ok(checked) => checked,
            Err(cause) => {
                return Ok(Assessment {
                    concern: Some(Concern::Impossible(cause)),
                    duplicate: None,
                });
            }
        };
        let question = conflict::question(&self.store, draft, &checked, time::now())?;
        Ok(Assessment {
            concern: question.map(Concern::Ask),
            duplicate: exact_duplicate(&self.store, draft, &checked)?,
        })
    }
}

/// Checks a stored draft again. The inner error says why it no longer fits the library.
pub(super) fn recheck(store: &Store, draft: &Draft) -> Result<Result<Checked, String>> {
    if draft.is_damaged {
        return Ok(Err("its stored text is damaged".to_owned()));
    }
    match Checked::new(store, draft.operation.clone()) {
        Ok(checked) => Ok(Ok(checked)),
        Err(error) if store::is_store_failure(&error) => Err(error),
        Err(error) => Ok(Err(draft.operation.kind.with_labels(&format!("{error:#}")))),
    }
}

fn exact_duplicate(store: &Store, draft: &Draft, checked: &Checked) -> Result<Option<Duplicate>> {
    if matches!(checked.effect, Effect::Delete { .. }) {
        return Ok(None);
    }
    let kind = checked.kind;
    let fields = checked.outcome();
    let newcomer = Newcomer {
        kind,
        fields,
        identity: (kind.identity)(fields),
        project: &draft.origin.project,
        captured: false,
    };
    if matches!(checked.effect, Effect::Create)
        && let Some(merge) = store.find_merge(newcomer)?
    {
        return Ok(Some(Duplicate::of(&merge.saved, Likeness::WillMerge)));
    }
    for item in store.duplicates(kind, newcomer.identity, newcomer.project)? {
        if Some(item.id) != checked.target_id() {
            return Ok(Some(Duplicate::of(&item, Likeness::KeptApart)));
        }
    }
    Ok(None)
}

impl Duplicate {
    fn of(item: &Item, likeness: Likeness) -> Self {
        Self {
            id: item.id,
            title: item.fields.title().to_owned(),
            likeness,
        }
    }
}
