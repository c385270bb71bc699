//! Undoing a person's action.
//!
//! The log holds each written row as it was before, so undoing is writing those rows back, newest first. That is right
//! only while nothing has written to them since, and while the tree of items stays whole. Otherwise all of it is refused.

use std::collections::HashSet;

use anyhow::Result;

use super::Workspace;
use crate::{
    base::id::Id,
    delta::{self, ReviewEvent},
    kind::FieldsExt,
    store::{Bodies, Change, Event, Store, Tx},
};

/// An undo that has been worked out and not yet done.
#[derive(Clone, Debug, PartialEq)]
pub struct Undo {
    action_id: i64,
    /// The name of the action, such as `accept`.
    pub action: String,
    /// The drafts or items that come back, in order.
    pub ids: Vec<Id>,
    pub subject: UndoSubject,
    /// Where the action was taken, if that was in another project. The person is then asked first.
    pub other_project: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoSubject {
    One { id: Id, title: String },
    Drafts(usize),
    Items(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoRefusal {
    NothingToUndo { id: Option<Id>, was_compacted: bool },
    Blocked(Box<Undo>, Obstacle),
}

/// What has happened since an action that keeps it from being undone.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    UndoneAlready,
    ChangedLater { id: Id, by: Event },
    ChildAdded { child: Id, under: Id },
    ParentDeleted(Id),
    ParentMovedUnder { parent: Id, under: Id },
}

impl Workspace {
    /// Finds the person's latest action, or their latest on one id.
    pub fn plan_undo(&self, id: Option<Id>) -> Result<Undo> {
        self.person("undo")?;
        let Some(event) = latest_undoable(&self.store, id)? else {
            let was_compacted = self.store.setting("compacted")?.is_some();
            return Err(UndoRefusal::NothingToUndo { id, was_compacted }.into());
        };
        let changes = self.store.undoable_changes(event.action_id)?;
        let mut ids: Vec<Id> = match id {
            Some(_) => vec![event.id],
            None => changes.iter().rev().map(|change| change.subject).collect(),
        };
        ids.dedup();
        let subject = match ids[..] {
            [id] => UndoSubject::One {
                id,
                title: self.title_of(id)?,
            },
            _ if changes.iter().any(|change| change.is_draft) => UndoSubject::Drafts(ids.len()),
            _ => UndoSubject::Items(ids.len()),
        };
        let is_elsewhere = event.project != self.here.project;
        Ok(Undo {
            action_id: event.action_id,
            action: event.action,
            ids,
            subject,
            other_project: is_elsewhere.then_some(event.project),
        })
    }

    /// Undoes all of it or none.
    pub fn undo(&self, undo: &Undo) -> Result<()> {
        self.store
            .write(self.person_action("undo")?, |tx| match revert(tx, undo)? {
                None => Ok(()),
                Some(obstacle) => {
                    Err(UndoRefusal::Blocked(Box::new(undo.clone()), obstacle).into())
                }
            })
    }
}

fn latest_undoable(store: &Store, id: Option<Id>) -> Result<Option<Event>> {
    let Some(id) = id else {
        return store.latest_undoable();
    };
    let history = store.history(id)?;
    if history.is_empty() {
        return Err(store.why_missing(id)?.into());
    }
    Ok(history.into_iter().rfind(|event| event.undoable))
}

/// Stops at the first obstacle, after which the transaction must not be committed.
fn revert(tx: &Tx, undo: &Undo) -> Result<Option<Obstacle>> {
    let ids: HashSet<&Id> = undo.ids.iter().collect();
    let mut changes = tx.undoable_changes(undo.action_id)?;
    changes.retain(|change| ids.contains(&change.subject));
    if changes.is_empty() {
        return Ok(Some(Obstacle::UndoneAlready));
    }
    for change in &changes {
        if let Some(by) = tx.change_in_the_way(change)? {
            let id = change.record;
            return Ok(Some(Obstacle::ChangedLater { id, by }));
        }
        tx.revert(change)?;
    }
    for change in &changes {
        if change.is_draft {
            let draft = tx.existing_draft(change.record)?;
            let action = &undo.action;
            delta::record_review(tx, &draft, ReviewEvent::Undone { action })?;
        } else if let Some(obstacle) = break_in_tree(tx, change)? {
            return Ok(Some(obstacle));
        }
    }
    Ok(None)
}

/// Later work may have hung something under an item, removed its parent, or moved its parent under it.
fn break_in_tree(tx: &Tx, change: &Change) -> Result<Option<Obstacle>> {
    let id = change.record;
    let Some(item) = tx.item(id, Bodies::Without)? else {
        let orphan = tx.first_child(id)?;
        return Ok(orphan.map(|child| Obstacle::ChildAdded { child, under: id }));
    };
    let Some(parent) = item.fields.parent() else {
        return Ok(None);
    };
    if tx.item(parent, Bodies::Without)?.is_none() {
        return Ok(Some(Obstacle::ParentDeleted(parent)));
    }
    if tx.is_under(id, id)? {
        return Ok(Some(Obstacle::ParentMovedUnder { parent, under: id }));
    }
    Ok(None)
}
