//! Why an id does not name what it was expected to.

use anyhow::Result;

use super::{Bodies, Draft, Item, Presence, Status, Store};
use crate::base::id::Id;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Missing {
    pub id: Id,
    pub reason: MissingReason,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MissingReason {
    NeverUsed,
    Deleted,
    Declined,
    Withdrawn,
    /// It was a gated text, and accepting it only handed it over.
    NotKept,
    /// An item was expected.
    IsPendingDraft,
    /// A draft was expected.
    IsItem,
    /// It was a draft, and accepting it changed this other item.
    AcceptedInto(Id),
    NoSuchRevision(u32),
    /// It is there, and its row or its text cannot be read.
    Damaged,
}

impl Missing {
    pub fn revision(id: Id, number: u32) -> Self {
        Self {
            id,
            reason: MissingReason::NoSuchRevision(number),
        }
    }
}

impl Store {
    /// The whole item, or a [`Missing`] error.
    pub fn existing_item(&self, id: Id) -> Result<Item> {
        match self.item(id, Bodies::With)? {
            Some(item) => Ok(item),
            None => Err(self.why_missing(id)?.into()),
        }
    }

    /// The draft, pending or decided, or a [`Missing`] error.
    pub fn existing_draft(&self, id: Id) -> Result<Draft> {
        if let Some(draft) = self.draft(id)? {
            return Ok(draft);
        }
        if self.draft_state(id)?.is_none() && self.presence(id)? == Presence::Item {
            let reason = MissingReason::IsItem;
            return Err(Missing { id, reason }.into());
        }
        Err(self.why_missing(id)?.into())
    }

    /// What became of an id that names no item.
    pub fn why_missing(&self, id: Id) -> Result<Missing> {
        let is_damaged = match self.presence(id)? {
            Presence::Item => true,
            Presence::PendingDraft => self.draft(id)?.is_none(),
            Presence::Gone | Presence::Unused => false,
        };
        if is_damaged {
            // The caller names it, so nobody need do that again.
            self.forget_damage(id);
            let reason = MissingReason::Damaged;
            return Ok(Missing { id, reason });
        }
        let reason = match self.draft_state(id)? {
            Some(state) => match (state.status, state.item_id) {
                (Status::Pending, _) => MissingReason::IsPendingDraft,
                (Status::Declined, _) => MissingReason::Declined,
                (Status::Withdrawn, _) => MissingReason::Withdrawn,
                (Status::Accepted, None) => MissingReason::NotKept,
                (Status::Accepted, Some(item)) if item != id => MissingReason::AcceptedInto(item),
                (Status::Accepted, _) => MissingReason::Deleted,
            },
            None if self.exists("SELECT 1 FROM ids WHERE id = ?", [id])? => MissingReason::Deleted,
            None => MissingReason::NeverUsed,
        };
        Ok(Missing { id, reason })
    }
}
