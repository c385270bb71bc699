//! Undoing a person's action.
//!
//! The log holds each written row as it was before, so undoing is writing those rows back, newest first. That is right
//! only while nothing has written to them since, and while the tree of items stays whole. Otherwise all of it is refused.
//! Merges are the exception: what they brought stays, and the write beneath them is undone all the same.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::Workspace;
use crate::{
    base::id::Id,
    delta::{self, ReviewEvent},
    store::{Actor, Event, Presence, Store, Tx},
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
    /// No id was named. If this is blocked, the next such undo goes on to the action before it.
    pub is_latest: bool,
    /// What the action saved was also saved in another way, and so stays in the library.
    pub stays_saved: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoSubject {
    One { id: Id, title: String },
    Drafts(usize),
    Items(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoRefusal {
    NothingToUndo {
        id: Option<Id>,
        /// An agent or an import has written what the person may have meant to undo.
        has_others_work: bool,
        was_compacted: bool,
    },
    Blocked(Box<Undo>, Obstacle),
}

/// What has happened since an action that keeps it from being undone.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    UndoneAlready,
    /// The program that waited for this text has taken its answer and gone.
    GateEnded(Id),
    ChangedLater {
        id: Id,
        by: Event,
    },
    ChildAdded {
        child: Id,
        under: Id,
    },
    ParentDeleted(Id),
    ParentMovedUnder {
        parent: Id,
        under: Id,
    },
}

impl Workspace {
    /// Finds the person's latest action, or their latest on one id.
    pub fn plan_undo(&self, id: Option<Id>) -> Result<Undo> {
        self.person("undo")?;
        let Some(event) = latest_undoable(&self.store, id)? else {
            let events = match id {
                Some(id) => self.store.history(id)?,
                None => self.store.recent_history(1)?,
            };
            bail!(UndoRefusal::NothingToUndo {
                id,
                has_others_work: events.iter().any(|event| event.actor != Actor::Person),
                was_compacted: self.store.setting("compacted")?.is_some(),
            });
        };
        let changes = self.store.undoable_changes(event.action_id)?;
        let mut ids: Vec<Id> = match id {
            Some(_) => vec![event.id],
            None => changes.iter().rev().map(|change| change.subject).collect(),
        };
        ids.dedup();
        // A text that is kept makes an item under another id, which is no second thing that the person acted on.
        let mut drafts = Vec::new();
        for change in &changes {
            if change.is_draft && id.is_none() {
                drafts.push(change.subject);
            }
        }
        drafts.dedup();
        let subject = match (&drafts[..], &ids[..]) {
            (&[id], _) | ([], &[id]) => UndoSubject::One {
                id,
                title: self.title_of(id)?,
            },
            ([], _) => UndoSubject::Items(ids.len()),
            _ => UndoSubject::Drafts(drafts.len()),
        };
        let mut stays_saved = false;
        if let UndoSubject::One { id, .. } = subject {
            for change in &changes {
                if change.subject == id && !change.is_draft {
                    stays_saved |= self.store.was_last_merged(change.record)?
                        && (change.made_an_item() || change.is_merge);
                }
            }
        }
        let is_elsewhere = event.project != self.here.project;
        Ok(Undo {
            action_id: event.action_id,
            action: event.action,
            ids,
            subject,
            other_project: is_elsewhere.then_some(event.project),
            is_latest: id.is_none(),
            stays_saved,
        })
    }

    /// Undoes all of it or none.
    pub fn undo(&self, undo: &Undo) -> Result<()> {
        let action = self.person_action("undo")?;
        let result = self.store.write(action, |tx| match revert(tx, undo)? {
            None => Ok(()),
            Some(obstacle) => Err(UndoRefusal::Blocked(Box::new(undo.clone()), obstacle).into()),
        });
        // No later action of the person's is left to undo, so undoing more would never clear the way.
        if undo.is_latest
            && result
                .as_ref()
                .is_err_and(|error| error.is::<UndoRefusal>())
        {
            self.store
                .write(action, |tx| tx.mark_blocked(undo.action_id))?;
        }
        result
    }
}

fn latest_undoable(store: &Store, id: Option<Id>) -> Result<Option<Event>> {
    let Some(id) = id else {
        return store.latest_undoable();
    };
    if store.history(id)?.is_empty() {
        return Err(store.why_missing(id)?.into());
    }
    store.latest_undoable_on(id)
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
        let Some(by) = tx.change_in_the_way(change)? else {
            tx.revert(change)?;
            continue;
        };
        if by.actor != Actor::Person && tx.gate_terms(change.record)?.is_some() {
            return Ok(Some(Obstacle::GateEnded(change.record)));
        }
        if change.is_draft || !tx.revert_under_merges(change)? {
            let id = change.record;
            return Ok(Some(Obstacle::ChangedLater { id, by }));
        }
    }
    let mut rooted = HashSet::new();
    for change in &changes {
        if !change.is_draft {
            if let Some(obstacle) = break_in_tree(tx, change.record, &mut rooted)? {
                return Ok(Some(obstacle));
            }
        } else if let Some(draft) = tx.draft(change.record)? {
            let action = &undo.action;
            delta::record_review(tx, &draft, ReviewEvent::Undone { action })?;
        }
    }
    Ok(None)
}

/// Later work may have hung something under an item, removed its parent, or moved its parent under it.
/// `rooted` holds the items that are known to lead to the top, so that a long chain is climbed once.
fn break_in_tree(tx: &Tx, id: Id, rooted: &mut HashSet<Id>) -> Result<Option<Obstacle>> {
    if tx.presence(id)? != Presence::Item {
        let orphan = tx.first_child(id)?;
        return Ok(orphan.map(|child| Obstacle::ChildAdded { child, under: id }));
    }
    let Some(parent) = tx.parent_of(id)? else {
        return Ok(None);
    };
    if tx.presence(parent)? != Presence::Item {
        return Ok(Some(Obstacle::ParentDeleted(parent)));
    }
    let mut climbed = HashSet::new();
    let mut next = Some(id);
    while let Some(ancestor) = next
        && !rooted.contains(&ancestor)
    {
        if !climbed.insert(ancestor) {
            return Ok(Some(Obstacle::ParentMovedUnder { parent, under: id }));
        }
        next = tx.parent_of(ancestor)?;
    }
    rooted.extend(climbed);
    Ok(None)
}
