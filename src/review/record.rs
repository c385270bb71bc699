//! Finding what an id names, now or earlier.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::Workspace;
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Kind},
    store::{Bodies, Draft, Item, Missing, Revision, Store},
};

/// Whatever an id names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Item(Item),
    Draft(Draft),
}

impl Record {
    /// The item, else the pending draft. A create that was merged into an item names that item.
    pub fn load(store: &Store, id: Id) -> Result<Self> {
        store.read(|| {
            if let Some(item) = store.item(id, Bodies::With)? {
                return Ok(Self::Item(item));
            }
            match store.draft(id)? {
                Some(draft) if draft.is_pending() => Ok(Self::Draft(draft)),
                Some(draft) if draft.operation.target.is_none() => {
                    let item = draft.state.item_id.unwrap_or(id);
                    Ok(Self::Item(store.existing_item(item)?))
                }
                _ => Err(store.why_missing(id)?.into()),
            }
        })
    }

    pub fn id(&self) -> Id {
        match self {
            Self::Item(item) => item.id,
            Self::Draft(draft) => draft.id,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Item(item) => item.kind,
            Self::Draft(draft) => draft.operation.kind,
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Item(item) => item.fields.title(),
            Self::Draft(draft) => &draft.title,
        }
    }

    pub fn revision(&self) -> u32 {
        match self {
            Self::Item(item) => item.revision,
            Self::Draft(draft) => draft.state.revision,
        }
    }

    pub fn fields(&self) -> &Fields {
        match self {
            Self::Item(item) => &item.fields,
            Self::Draft(draft) => &draft.operation.input,
        }
    }
}

impl Workspace {
    /// The title that an id has, or last had.
    pub fn title_of(&self, id: Id) -> Result<String> {
        if let Some(item) = self.store.item(id, Bodies::Without)? {
            return Ok(item.fields.title().to_owned());
        }
        if let Some(deleted) = self.store.earlier_states(id)?.pop() {
            return Ok(deleted.fields.title().to_owned());
        }
        let draft = self.store.draft(id)?;
        Ok(draft.map(|draft| draft.title).unwrap_or_default())
    }

    /// An item as it was at an earlier revision.
    pub fn item_at(&self, id: Id, revision: u32) -> Result<Item> {
        let mut states = self.store.earlier_states(id)?.into_iter();
        let found = states.rfind(|state| state.revision == revision);
        Ok(found.ok_or(Missing::revision(id, revision))?)
    }

    pub fn draft_at(&self, draft: &Draft, revision: u32) -> Result<Revision> {
        let mut found = self.store.revision(draft, revision)?;
        // The current one is shown even so, in order that it can be declined.
        found.take_if(|found| found.is_damaged && revision != draft.state.revision);
        Ok(found.ok_or(Missing::revision(draft.id, revision))?)
    }
}

/// Items in the order of their tree, each with its depth. One whose parent is not among them is a root.
pub fn tree(items: &[Item]) -> Vec<(usize, &Item)> {
    let mut children: HashMap<Id, Vec<&Item>> =
        items.iter().map(|item| (item.id, Vec::new())).collect();
    // Everything is gathered in reverse, because the stack gives it back last first.
    let mut stack = Vec::new();
    for item in items.iter().rev() {
        let siblings = item
            .fields
            .parent()
            .and_then(|parent| children.get_mut(&parent));
        match siblings {
            Some(siblings) => siblings.push(item),
            None => stack.push((0, item)),
        }
    }
    let mut ordered = Vec::with_capacity(items.len());
    while let Some((depth, item)) = stack.pop() {
        ordered.push((depth, item));
        for child in &children[&item.id] {
            stack.push((depth + 1, child));
        }
    }
    ordered
}
