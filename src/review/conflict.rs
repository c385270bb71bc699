//! What the person must be asked before a draft is applied.
//!
//! A revision remembers how far the change log had come when its author saw the library. The log gives each item as it
//! was then, so a conflict is a field that the draft sets and that someone else has set since. Changes to other fields
//! are no conflict.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::{Checked, Consent, Seen, check::Effect, followers, tree};
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt},
    store::{Base, Bodies, Digest, Draft, Item, PastItem, Store},
};

/// Whether to apply a draft although there are reasons not to.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub draft: Id,
    pub reasons: Vec<Reason>,
    revision: u32,
    /// The target and all under it, so that a yes does not cover what changes after the question.
    target: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The labels of the fields are given where the log still tells them.
    TargetChanged { item: Id, fields: Vec<&'static str> },
    /// The update would also change `item`, which it would not have when it was drafted.
    NewFollower { item: Id, under: Id },
    /// The draft reaches out of the project that it was made in.
    OtherProject { item: Id, project: String },
    /// The kind's own reason.
    OfKind(String),
}

impl Question {
    /// The draft as it was asked about, with the person's yes.
    pub fn agreed(&self) -> Seen {
        Seen {
            id: self.draft,
            revision: Some(self.revision),
            consent: Consent::To(self.clone()),
        }
    }
}

pub(super) fn question(
    store: &Store,
    draft: &Draft,
    checked: &Checked,
    now: Timestamp,
) -> Result<Option<Question>> {
    let mut reasons = Vec::new();
    reasons.extend(changed_target(store, draft.base, checked)?);
    if let Effect::Update { target, updated } = &checked.effect {
        reasons.extend(new_follower(store, draft.base, target, updated)?);
    }
    reasons.extend(other_project(store, draft, checked)?);
    reasons.extend(checked.reason_to_ask(now).map(Reason::OfKind));
    if reasons.is_empty() {
        return Ok(None);
    }
    let target = match checked.target_id() {
        Some(id) => Some(store.tree_digest(id)?),
        None => None,
    };
    Ok(Some(Question {
        draft: draft.id,
        reasons,
        revision: draft.state.revision,
        target,
    }))
}

fn changed_target(store: &Store, base: Base, checked: &Checked) -> Result<Option<Reason>> {
    let Some(target) = checked.target() else {
        return Ok(None);
    };
    if checked.base.digest == base.digest {
        return Ok(None);
    }
    let PastItem::Was(then) = store.item_as_of(target.id, base.change)? else {
        return Ok(Some(Reason::TargetChanged {
            item: target.id,
            fields: Vec::new(),
        }));
    };
    let is_delete = matches!(checked.effect, Effect::Delete { .. });
    let mut fields = Vec::new();
    for field in target.kind.fields {
        let present = target.fields.get(field.name);
        let has_changed = then.fields.get(field.name) != present;
        let proposed = checked.input.get(field.name);
        let would_be_lost = is_delete || (proposed.is_some() && proposed != present);
        if has_changed && would_be_lost {
            fields.push(field.label);
        }
    }
    // What changed for a delete may lie under its target, where no field tells of it.
    if fields.is_empty() && !is_delete {
        return Ok(None);
    }
    Ok(Some(Reason::TargetChanged {
        item: target.id,
        fields,
    }))
}

/// Finds an item that would follow the update and that its author cannot have meant: one that was made, moved here or
/// reopened since.
fn new_follower(
    store: &Store,
    base: Base,
    target: &Item,
    updated: &Fields,
) -> Result<Option<Reason>> {
    let following: HashSet<Id> = followers(store, target, updated)?
        .iter()
        .map(|follower| follower.item.id)
        .collect();
    if following.is_empty() {
        return Ok(None);
    }
    let descendants = store.descendants(target.id)?;
    // Whatever lies under a newcomer came with it, so parents are judged before their children.
    let mut is_newcomer: HashMap<Id, bool> = HashMap::new();
    for (_, item) in tree(&descendants) {
        let parent = item.fields.parent();
        let mut has_come_since =
            parent.is_some_and(|parent| is_newcomer.get(&parent) == Some(&true));
        let mut would_have_followed = true;
        match store.item_as_of(item.id, base.change)? {
            PastItem::Unchanged => {}
            PastItem::Unknown => has_come_since = true,
            PastItem::Was(then) => {
                has_come_since |= then.fields.parent() != parent;
                would_have_followed =
                    (target.kind.cascade)(&target.fields, updated, &then.fields).is_some();
            }
        }
        if following.contains(&item.id) && (has_come_since || !would_have_followed) {
            return Ok(Some(Reason::NewFollower {
                item: item.id,
                under: target.id,
            }));
        }
        is_newcomer.insert(item.id, has_come_since);
    }
    Ok(None)
}

fn other_project(store: &Store, draft: &Draft, checked: &Checked) -> Result<Option<Reason>> {
    let parent = match checked.input.parent() {
        Some(parent) => store.item(parent, Bodies::Without)?,
        None => None,
    };
    for item in checked.target().into_iter().chain(&parent) {
        if item.origin.project != draft.origin.project {
            return Ok(Some(Reason::OtherProject {
                item: item.id,
                project: item.origin.project.clone(),
            }));
        }
    }
    Ok(None)
}
