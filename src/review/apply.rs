//! Makes a checked operation real. Accepting a draft and the manual commands both end here.

use anyhow::Result;

use super::Checked;
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, FieldsExt, Kind},
    store::{Content, Item, NewItem, Store, Tx},
};

/// Gives the id of the item that was made, changed or deleted. A create takes the id of its draft, if it has one.
pub(super) fn apply(tx: &Tx, checked: &Checked, draft: Option<Id>, origin: &Origin) -> Result<Id> {
    let Some(item) = &checked.target else {
        if let Some(saved) = tx.absorb(&checked.content, &origin.project, false)? {
            return Ok(saved);
        }
        let id = draft.map_or_else(|| tx.new_id(), Ok)?;
        tx.concerning(id);
        create(
            tx,
            id,
            checked.content.kind(),
            checked.content.fields(),
            None,
            origin,
        )?;
        return Ok(id);
    };
    tx.concerning(draft.unwrap_or(item.id));
    match &checked.updated {
        Some(updated) => {
            for (descendant, fields) in cascade(tx, item, updated)? {
                update(tx, &descendant, fields)?;
            }
            update(tx, item, updated.clone())?;
        }
        None => tx
            .descendants(item.id)?
            .iter()
            .chain([item])
            .try_for_each(|gone| tx.delete_item(gone.id))?,
    }
    Ok(item.id)
}

fn create(
    tx: &Tx,
    id: Id,
    kind: Kind,
    input: &Fields,
    parent: Option<Id>,
    origin: &Origin,
) -> Result<()> {
    let own = input.iter().filter(|(name, _)| *name != "children");
    let mut fields: Fields = own
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    fields.extend(parent.map(|parent| ("parentId".to_owned(), parent.0.into())));
    (kind.settle)(None, &mut fields, tx.now);
    let content = &Content::new(kind, fields)?;
    tx.insert_item(&NewItem {
        id,
        content,
        origin,
        created_at: tx.now,
        updated_at: tx.now,
        captured: false,
    })?;
    input
        .children()
        .try_for_each(|child| create(tx, tx.new_id()?, kind, child, Some(id), origin))
}

fn update(tx: &Tx, item: &Item, mut fields: Fields) -> Result<()> {
    (item.kind.settle)(Some(&item.fields), &mut fields, tx.now);
    if fields == item.fields {
        return Ok(());
    }
    tx.update_item(item, &Content::new(item.kind, fields)?, false)
}

/// The descendants that an update also changes, with their new fields.
pub(super) fn cascade(store: &Store, item: &Item, updated: &Fields) -> Result<Vec<(Item, Fields)>> {
    let follows = |descendant: Item| {
        (item.kind.cascade)(&item.fields, updated, &descendant.fields)
            .map(|fields| (descendant, fields))
    };
    Ok(store
        .descendants(item.id)?
        .into_iter()
        .filter_map(follows)
        .collect())
}
