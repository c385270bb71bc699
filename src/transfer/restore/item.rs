//! Finds an exported item in this store, and adds one that is not there.

use std::path::Path;

use anyhow::Result;

use super::{
    compare::{self, Theirs},
    facts, theirs,
    uids::{self, Lookup, Traits},
};
use crate::{
    base::id::Id,
    kind::Role,
    store::{Content, NewItem, Presence, Replaced, Status, Tx, ValueHash},
    transfer::{
        DeletedItems, Report,
        admit::Outcome,
        difference::{self, FoundBy},
        earlier::EarlierImports,
        incoming::Incoming,
    },
};

pub fn look_up(tx: &Tx, record: &Incoming, earlier: &EarlierImports) -> Result<Lookup> {
    let facts = facts(record)?;
    let traits = Traits::Item {
        kind: record.content.kind(),
        title: record.title(),
        created_at: record.created_at,
        replaced: &facts.replaced,
    };
    let lookup = uids::look_up(tx, &facts.uid, &traits)?;
    if matches!(lookup, Lookup::New(_))
        && let Some(id) = uids::merged_early(tx, &facts.uid)?
        && !earlier.was_swallowed(tx, record, id)?
    {
        uids::note_merged(tx, &facts.uid, id)?;
        if tx
            .find_merge(record.as_newcomer())?
            .is_some_and(|merge| merge.saved.id == id)
        {
            compare::mark_as_older(tx, id, theirs(record, &record.content)?)?;
        }
        return Ok(Lookup::Known(id));
    }
    Ok(lookup)
}

/// The outcome for an item that this store has taken out of its library, and that should stay out.
pub fn left_out(
    tx: &Tx,
    id: Id,
    presence: Presence,
    record: &Incoming,
    deleted_items: DeletedItems,
) -> Result<Option<Outcome>> {
    if matches!(presence, Presence::Item | Presence::Unused) {
        return Ok(None);
    }
    let facts = facts(record)?;
    let replaced_here = tx.replaced_values(id)?;
    let times_deleted = replaced_here.times(ValueHash::EXISTS);
    if presence == Presence::PendingDraft {
        let accept_was_undone = times_deleted > facts.replaced.times(ValueHash::EXISTS);
        return Ok(accept_was_undone.then_some(Outcome::Known));
    }
    let state = tx.draft_state(id)?;
    let was_declined = state.is_some_and(|state| state.status == Status::Declined);
    if !was_declined && outlives_deletion(record, &facts.replaced, &replaced_here) {
        return Ok(None);
    }
    let accepted_as = state.and_then(|state| state.item_id);
    let was_only_merged = times_deleted == 0 && accepted_as.is_some_and(|item| item != id);
    if was_only_merged || deleted_items == DeletedItems::BringBack {
        return Ok(None);
    }
    Ok(Some(Outcome::Deleted))
}

/// Whether the other store has undone every deletion that this one knows of, or has kept what was only a capture here.
fn outlives_deletion(record: &Incoming, there: &Replaced, here: &Replaced) -> bool {
    if here.was_deleted_as_capture() {
        let exists = ValueHash::EXISTS_AS_CAPTURE;
        return !record.is_capture() || there.times(exists) >= here.times(exists);
    }
    let times_deleted = here.times(ValueHash::EXISTS);
    times_deleted > 0 && there.times(ValueHash::EXISTS) >= times_deleted
}

pub fn insert(tx: &Tx, id: Id, theirs: Theirs, report: &mut Report) -> Result<()> {
    tx.insert_item(&NewItem {
        content: theirs.content,
        ..theirs.record.as_item(id)
    })?;
    tx.learn_replaced(id, theirs.replaced)?;
    let facts = facts(theirs.record)?;
    if let (Some(path), Some(state)) = (&facts.path, &facts.file_state)
        && Path::new(path).is_absolute()
        && tx.link_of_path(path)?.is_none()
    {
        tx.link_file(path, id, state)?;
    }
    follow_accept(tx, id, theirs, report)
}

/// The item may be a draft here that the person has accepted on the other machine. What they changed in it here waits as an update.
fn follow_accept(tx: &Tx, id: Id, theirs: Theirs, report: &mut Report) -> Result<()> {
    let Some(mut state) = tx.draft_state(id)? else {
        return Ok(());
    };
    let draft = tx.draft(id)?;
    let was_revised_here = state.status == Status::Pending && state.revision > 1;
    state.status = Status::Accepted;
    state.item_id = Some(id);
    tx.set_draft_state(id, state)?;
    let Some(draft) = draft.filter(|draft| was_revised_here && !draft.is_damaged) else {
        return Ok(());
    };
    let ours = Content::new(draft.operation.kind, draft.operation.input)?;
    let mut fields = Vec::new();
    for (our, their) in tx
        .values_of_content(&ours)?
        .iter()
        .zip(tx.values_of_item(id)?)
    {
        let is_children = our.field.role == Role::Children;
        if our.hash != their.hash && theirs.replaced.times(our.hash) == 0 && !is_children {
            fields.push(our.field);
        }
    }
    if !fields.is_empty() {
        let patch = difference::patch(&ours, &fields);
        difference::propose_update(tx, &tx.existing_item(id)?, patch, FoundBy::Backup, report)?;
    }
    Ok(())
}
