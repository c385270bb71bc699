//! Changes to items that take one key or one short command: a kind's quick edits, and moves in a tree.

use std::collections::HashSet;

use anyhow::Result;

use super::{Checked, Refusal, Submitted, Workspace, followers};
use crate::{
    base::{id::Id, time},
    kind::{Fields, FieldsExt, Kind, Operation, QuickEdit},
};

/// The same quick edit to some items of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct QuickChange {
    pub kind: Kind,
    pub edit: &'static QuickEdit,
    pub ids: Vec<Id>,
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
        let mut patch = Fields::new();
        patch.set_parent(parent);
        self.update_each("move", ids, |item| {
            Operation::update(kind, item.id, patch.clone())
        })
    }
}
