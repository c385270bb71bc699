//! Makes a checked operation real. Accepting a draft and the manual commands both end here.

use anyhow::Result;

use super::{Checked, check::Effect};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, FieldsExt, Kind},
    store::{Content, Item, NewItem, Newcomer, Store, Tx},
};

/// An item that changes along with the one above it, as a step does when its todo is finished.
pub struct Follower {
    pub item: Item,
    pub updated: Fields,
}

/// Gives the id of the item that was made, changed or deleted. A create takes the id of its draft, if it has one.
pub(super) fn apply(tx: &Tx, checked: &Checked, draft: Option<Id>, origin: &Origin) -> Result<Id> {
    match &checked.effect {
        Effect::Create => create(tx, checked, draft, origin),
        Effect::Update { target, updated } => {
            update_with_followers(tx, target, updated, draft)?;
            Ok(target.id)
        }
        Effect::Delete { target } => {
            tx.set_subject(draft.unwrap_or(target.id));
            delete_tree(tx, target.id)?;
            Ok(target.id)
        }
    }
}

/// Gives the number of items under it that changed too.
pub(super) fn update_with_followers(
    tx: &Tx,
    target: &Item,
    updated: &Fields,
    draft: Option<Id>,
) -> Result<usize> {
    tx.set_subject(draft.unwrap_or(target.id));
    let followers = followers(tx, target, updated)?;
    let count = followers.len();
    for follower in followers {
        update(tx, &follower.item, follower.updated)?;
    }
    update(tx, target, updated.clone())?;
    Ok(count)
}

pub(super) fn delete_tree(tx: &Tx, id: Id) -> Result<()> {
    for descendant in tx.descendant_ids(id)? {
        tx.delete_item(descendant)?;
    }
    tx.delete_item(id)
}

fn create(tx: &Tx, checked: &Checked, draft: Option<Id>, origin: &Origin) -> Result<Id> {
    let content = new_content(tx, checked.kind, checked.input.without_children())?;
    if let Some(merge) = tx.find_merge(Newcomer::of(&content, &origin.project))? {
        let saved = merge.saved.id;
        tx.set_subject(draft.unwrap_or(saved));
        tx.merge(merge, &new_item(tx, saved, &content, origin))?;
        return Ok(saved);
    }
    let id = match draft {
        Some(id) => id,
        None => tx.new_id()?,
    };
    tx.set_subject(id);
    tx.insert_item(&new_item(tx, id, &content, origin))?;
    create_children(tx, checked.kind, &checked.input, id, origin)?;
    Ok(id)
}

fn create_children(tx: &Tx, kind: Kind, input: &Fields, parent: Id, origin: &Origin) -> Result<()> {
    for child in input.children() {
        let mut fields = child.without_children();
        fields.set_parent(Some(parent));
        let id = tx.new_id()?;
        tx.insert_item(&new_item(tx, id, &new_content(tx, kind, fields)?, origin))?;
        create_children(tx, kind, child, id, origin)?;
    }
    Ok(())
}

fn new_content(tx: &Tx, kind: Kind, mut fields: Fields) -> Result<Content> {
    (kind.derive_fields)(None, &mut fields, tx.now);
    Content::new(kind, fields)
}

fn new_item<'a>(tx: &Tx, id: Id, content: &'a Content, origin: &'a Origin) -> NewItem<'a> {
    NewItem {
        id,
        content,
        origin,
        created_at: tx.now,
        updated_at: tx.now,
        captured: false,
    }
}

fn update(tx: &Tx, item: &Item, mut fields: Fields) -> Result<()> {
    (item.kind.derive_fields)(Some(&item.fields), &mut fields, tx.now);
    if fields == item.fields {
        return Ok(());
    }
    tx.update_item(item, &Content::new(item.kind, fields)?)
}

/// The items under `item` that would change if it were given the fields `updated`.
pub fn followers(store: &Store, item: &Item, updated: &Fields) -> Result<Vec<Follower>> {
    let mut followers = Vec::new();
    for descendant in store.descendants(item.id)? {
        if let Some(fields) = (item.kind.cascade)(&item.fields, updated, &descendant.fields) {
            followers.push(Follower {
                item: descendant,
                updated: fields,
            });
        }
    }
    Ok(followers)
}
