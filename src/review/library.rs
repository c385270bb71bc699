//! Changing the library directly. What a person does goes straight in; the same from an agent becomes a draft.

use std::{collections::HashMap, fmt};

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::{Checked, Desk, apply::apply, card::Record};
use crate::{
    base::{id::Id, text},
    kind::{FieldsExt, Op, Operation},
    store::{Bodies, Item, Store, Tx},
};

/// What became of one direct operation.
#[derive(Serialize)]
pub struct Submitted {
    #[serde(flatten)]
    pub record: Record,
    #[serde(skip)]
    verb: &'static str,
}

impl fmt::Display for Submitted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} {} {}",
            self.verb,
            self.record.id(),
            text::clip(self.record.title(), 80)
        )
    }
}

impl Desk {
    /// Applies one operation as the action `name`, or proposes it if this is an agent.
    pub fn submit(&self, name: &str, operation: Operation) -> Result<Submitted> {
        if self.is_agent && operation.op != Op::Delete {
            let checked = Checked::new(&self.store, operation)?;
            let draft = self.propose(None, &[checked])?.remove(0);
            return Ok(Submitted {
                record: Record::Draft(draft),
                verb: "Proposed for review:",
            });
        }
        self.store.write(self.action(name)?, |tx| {
            self.apply_checked(tx, &undoubted(tx, operation)?)
        })
    }

    /// Makes an operation for each item and applies them as one step, reporting on each.
    pub fn submit_each(
        &self,
        name: &str,
        ids: &[Id],
        operation: impl Fn(&Item) -> Operation,
    ) -> Result<Vec<Result<Submitted>>> {
        let named = |store: &Store, id: Id| store.existing_item(id).map(|item| operation(&item));
        if self.is_agent && name != "delete" {
            return Ok(ids
                .iter()
                .map(|id| self.submit(name, named(&self.store, *id)?))
                .collect());
        }
        self.store.write(self.action(name)?, |tx| {
            // Looked up first, so that a child named after its deleted parent is not reported as unknown.
            let found: Vec<Result<Item>> = ids.iter().map(|id| tx.existing_item(*id)).collect();
            let step = |item: Result<Item>| match item {
                Ok(item) if tx.item(item.id, Bodies::Without)?.is_none() => Ok(Ok(Submitted {
                    record: Record::Item(item),
                    verb: "Deleted",
                })),
                item => match item.and_then(|item| undoubted(tx, named(tx, item.id)?)) {
                    Ok(checked) => self.apply_checked(tx, &checked).map(Ok),
                    Err(refusal) => Ok(Err(refusal)),
                },
            };
            found.into_iter().map(step).collect()
        })
    }

    pub fn delete(&self, ids: &[Id]) -> Result<Vec<Result<Submitted>>> {
        self.submit_each("delete", ids, |item| Operation::delete(item.kind, item.id))
    }

    fn apply_checked(&self, tx: &Tx, checked: &Checked) -> Result<Submitted> {
        let newest = tx.newest_id()?;
        let id = apply(tx, checked, None, &self.here)?;
        let (item, verb) = match (&checked.target, checked.op) {
            (Some(item), Op::Delete) => (item.clone(), "Deleted"),
            (Some(_), _) => (tx.existing_item(id)?, "Updated"),
            (None, _) => (
                tx.existing_item(id)?,
                if id > newest {
                    "Added"
                } else {
                    "Already saved as"
                },
            ),
        };
        Ok(Submitted {
            record: Record::Item(item),
            verb,
        })
    }
}

/// A direct change has no review in which to ask about it, so a doubtful one is refused.
fn undoubted(tx: &Tx, operation: Operation) -> Result<Checked> {
    let checked = Checked::new(tx, operation)?;
    checked.doubt(tx.now).map_or(Ok(checked), |doubt| {
        Err(anyhow!("nothing was changed: {doubt}"))
    })
}

/// Items in the order of their tree, each with its depth. One whose parent is not among them is a root.
pub fn tree(items: &[Item]) -> Vec<(usize, &Item)> {
    let mut children: HashMap<Id, Vec<&Item>> =
        items.iter().map(|item| (item.id, Vec::new())).collect();
    let mut stack = Vec::new();
    for item in items.iter().rev() {
        match item
            .fields
            .parent()
            .and_then(|parent| children.get_mut(&parent))
        {
            Some(siblings) => siblings.push(item),
            None => stack.push((0, item)),
        }
    }
    let mut ordered = Vec::with_capacity(items.len());
    while let Some((depth, item)) = stack.pop() {
        ordered.push((depth, item));
        stack.extend(children[&item.id].iter().map(|child| (depth + 1, *child)));
    }
    ordered
}
