//! Changes to items that take one key or one short command: a kind's quick edits, and moves in a tree.

use std::collections::HashSet;

use anyhow::Result;

use super::{Checked, Refusal, Submitted, Workspace, followers};
use crate::{
    base::{id::Id, time},
    kind::{Fields, FieldsExt, Kind, Operation, QuickEdit},
    store::Bodies,
};

/// The same quick edit to some items of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct QuickChange {
    pub kind: Kind,
    pub edit: &'static QuickEdit,
    pub ids: Vec<Id>,
    /// How many other items were chosen, whose kind or state does not offer the edit.
    pub left_out: usize,
    /// What the person was told, and said yes to.
    pub agreed: Vec<Caution>,
}

/// Something that a quick edit does beyond what its name says.
#[derive(Clone, Debug, PartialEq)]
pub enum Caution {
    /// This many items under those that are named change too.
    Followers(usize),
    /// The kind's own reason to ask. The edit is refused unless this is agreed to.
    OfKind { id: Id, reason: String },
}

impl QuickChange {
    pub fn new(kind: Kind, edit: &'static QuickEdit, ids: Vec<Id>) -> Self {
        Self {
            kind,
            edit,
            ids,
            left_out: 0,
            agreed: Vec::new(),
        }
    }
}

impl Workspace {
    /// Makes the change as one action, and reports on each item.
    pub fn quick_edit(&self, change: &QuickChange) -> Result<Vec<Result<Submitted, Refusal>>> {
        let patch = (change.edit.patch)(time::now());
        self.update_each_agreed(change.edit.name, &change.ids, &change.agreed, |item| {
            Operation::update(change.kind, item.id, patch.clone())
        })
    }

    /// Keeps only the items whose present state offers the edit, and counts the others.
    pub fn leave_out_unsuited(&self, change: &mut QuickChange) -> Result<()> {
        for id in std::mem::take(&mut change.ids) {
            let item = self.store.item(id, Bodies::Without)?;
            let state = item.and_then(|item| (item.kind.state)(&item.fields));
            if state.is_some_and(|state| state.offers(change.edit)) {
                change.ids.push(id);
            } else {
                change.left_out += 1;
            }
        }
        Ok(())
    }

    /// What the change would do, as things stand, that a person may not expect.
    pub fn cautions(&self, change: &QuickChange) -> Result<Vec<Caution>> {
        let now = time::now();
        let patch = (change.edit.patch)(now);
        let mut cautions = Vec::new();
        let mut changed_too = HashSet::new();
        for &id in &change.ids {
            let operation = Operation::update(change.kind, id, patch.clone());
            // Making the edit reports why this one cannot be made.
            let Ok(checked) = Checked::new(&self.store, operation) else {
                continue;
            };
            if let Some(reason) = checked.reason_to_ask(now) {
                cautions.push(Caution::OfKind { id, reason });
            }
            if let Some(target) = checked.target() {
                for follower in followers(&self.store, target, checked.outcome())? {
                    changed_too.insert(follower.item.id);
                }
            }
        }
        for id in &change.ids {
            changed_too.remove(id);
        }
        if !changed_too.is_empty() {
            cautions.push(Caution::Followers(changed_too.len()));
        }
        Ok(cautions)
    }

    /// Puts the items under `parent`, or with none at the top of their tree.
    pub fn move_under(
        &self,
        kind: Kind,
        ids: &[Id],
        parent: Option<Id>,
    ) -> Result<Vec<Result<Submitted, Refusal>>> {
        self.move_each(
            kind,
            &ids.iter().map(|id| (*id, parent)).collect::<Vec<_>>(),
        )
    }

    /// Puts each item under the parent that comes with it, as one action.
    pub fn move_each(
        &self,
        kind: Kind,
        moves: &[(Id, Option<Id>)],
    ) -> Result<Vec<Result<Submitted, Refusal>>> {
        let ids: Vec<Id> = moves.iter().map(|(id, _)| *id).collect();
        self.update_each("move", &ids, |item| {
            let mut patch = Fields::new();
            if let Some((_, parent)) = moves.iter().find(|(id, _)| *id == item.id) {
                patch.set_parent(*parent);
            }
            Operation::update(kind, item.id, patch)
        })
    }
}
