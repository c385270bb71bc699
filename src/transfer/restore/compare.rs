//! Compares an exported item with the same item in this store, field by field.
//!
//! A field differs if the export has a value that is neither this store's, nor older than it (see [`Replaced`]), nor one
//! that has been put up for review before. So edits to different fields on two machines both survive.

use anyhow::Result;

use crate::{
    base::id::Id,
    kind::{Field, Fields, FieldsExt, Role, source::content_hash},
    store::{
        Bodies, Content, FieldValue, FileState, Fingerprint, Item, NewItem, Replaced, Tx, ValueHash,
    },
    transfer::{
        Replacement, Report,
        admit::Outcome,
        difference::{self, FoundBy},
        incoming::Incoming,
    },
};

/// An exported item, with its parent as this store knows it.
#[derive(Clone, Copy)]
pub struct Theirs<'a> {
    pub record: &'a Incoming,
    pub content: &'a Content,
    pub replaced: &'a Replaced,
}

/// An update that is to be put up for review.
pub struct Update {
    pub item: Id,
    pub has_parent: bool,
    patch: Fields,
    /// One for each value in the patch.
    fingerprints: Vec<Fingerprint>,
    found_by: FoundBy,
}

pub enum Compared {
    Done(Outcome),
    Differs(Update),
}

/// Names one value of one item, for the `times`th time that its store has come back to it.
pub fn offered(item: Id, value: ValueHash, times: u32) -> Fingerprint {
    Fingerprint::of(&[
        "offered",
        &item.to_string(),
        &String::from(value),
        &times.to_string(),
    ])
}

pub fn compare(tx: &Tx, id: Id, theirs: Theirs, report: &mut Report) -> Result<Compared> {
    let mut was_mended = tx.mend_body(theirs.content)?;
    let their_values = tx.values_of_content(theirs.content)?;
    let mut compared = Compared::Done(Outcome::Known);
    if hashes(&tx.values_of_item(id)?) != hashes(&their_values) {
        let item = match tx.item(id, Bodies::With)? {
            Some(item) => item,
            None => {
                was_mended = true;
                mend(tx, id, theirs)?
            }
        };
        compared = compare_fields(tx, &item, theirs, &their_values, report)?;
    } else if !theirs.record.is_capture() {
        keep_from_prune(tx, id, theirs)?;
    }
    withdraw_undone(tx, id, theirs.replaced, &their_values)?;
    learn(tx, id, theirs.replaced, &their_values)?;
    match compared {
        Compared::Done(Outcome::Known) if was_mended => Ok(Compared::Done(Outcome::Revised)),
        other => Ok(other),
    }
}

fn compare_fields(
    tx: &Tx,
    item: &Item,
    theirs: Theirs,
    their_values: &[FieldValue],
    report: &mut Report,
) -> Result<Compared> {
    // The item may have been saved under other rules of redaction than the export has just been through.
    let ours_redacted = tx.values_of_content(&Content::new(item.kind, item.fields.clone())?)?;
    let ours = tx.values_of_item(item.id)?;
    let mut differing = their_values.to_vec();
    differing.retain(|value| {
        !hashes(&ours).contains(&value.hash) && !hashes(&ours_redacted).contains(&value.hash)
    });
    let body = item.kind.body;
    let file = theirs.record.file.as_ref().map(|file| file.path.as_str());
    // Editors add and remove line ends and trailing space by themselves.
    if file.is_some()
        && content_hash(item.fields.text(body)) == content_hash(theirs.content.fields().text(body))
    {
        differing.retain(|value| value.field.name != body);
    }
    if differing.is_empty() {
        return Ok(Compared::Done(Outcome::Known));
    }

    let file_state = FileState {
        hashes: hashes(their_values),
        move_key: None,
    };
    if let Some(path) = file {
        let link = tx.link_of_path(path)?.filter(|link| link.item == item.id);
        if link.as_ref().is_some_and(|link| link.state == file_state) {
            return Ok(Compared::Done(Outcome::Known));
        }
        let is_as_exported = item.updated_at == theirs.record.updated_at;
        let is_as_imported = link.is_some_and(|link| link.state.hashes == hashes(&ours));
        if (is_as_exported || is_as_imported) && replace(tx, item, theirs, &differing)? {
            tx.link_file(path, item.id, &file_state)?;
            report.replaced.push(Replacement::of(item, path));
            return Ok(Compared::Done(Outcome::Revised));
        }
    }

    let replaced_here = tx.replaced_values(item.id)?;
    let mut fields = Vec::new();
    let mut fingerprints = Vec::new();
    for value in differing {
        let times = theirs.replaced.times(value.hash);
        let fingerprint = offered(item.id, value.hash, times);
        if replaced_here.times(value.hash) <= times && tx.imported_as(fingerprint)?.is_none() {
            fields.push(value.field);
            fingerprints.push(fingerprint);
        }
    }
    let mut patch = difference::patch(theirs.content, &fields);
    let mut unknown_there = ours;
    if file.is_some() {
        let exported = values_as_exported(tx, item, theirs)?;
        unknown_there.retain(|value| !exported.contains(&value.hash));
    } else {
        unknown_there
            .retain(|value| theirs.replaced.times(value.hash) <= replaced_here.times(value.hash));
    }
    difference::keep_our_additions(tx, item, theirs.content, &unknown_there, &mut patch)?;
    if !fields.iter().any(|field| patch.contains_key(field.name)) {
        return Ok(Compared::Done(Outcome::Known));
    }
    if let Some(path) = file {
        tx.link_file(path, item.id, &file_state)?;
    }
    Ok(Compared::Differs(Update {
        item: item.id,
        has_parent: item.fields.parent().is_some(),
        patch,
        fingerprints,
        found_by: if file.is_some() {
            FoundBy::File
        } else {
            FoundBy::Backup
        },
    }))
}

/// What the item held when its file was exported. After `compact` that may be unknown, and so empty.
fn values_as_exported(tx: &Tx, item: &Item, theirs: Theirs) -> Result<Vec<ValueHash>> {
    let mut states = tx.earlier_states(item.id)?;
    states.push(item.clone());
    for state in states {
        if state.updated_at == theirs.record.updated_at {
            return Ok(hashes(
                &tx.values_of_content(&Content::new(state.kind, state.fields)?)?,
            ));
        }
    }
    Ok(Vec::new())
}

/// Withdraws the pending deletion and changes that the other store has taken back since they were offered.
fn withdraw_undone(
    tx: &Tx,
    id: Id,
    replaced_there: &Replaced,
    their_values: &[FieldValue],
) -> Result<()> {
    if replaced_there.is_empty() {
        return Ok(());
    }
    let replaced_here = tx.replaced_values(id)?;
    let is_given_up = |hash| replaced_there.times(hash) > replaced_here.times(hash);
    if is_given_up(ValueHash::EXISTS) || is_given_up(ValueHash::EXISTS_AS_CAPTURE) {
        difference::withdraw_deletion(tx, id)?;
    }
    let ours = hashes(&tx.values_of_item(id)?);
    difference::withdraw_values(tx, id, |proposed| {
        let agree_again = their_values
            .iter()
            .any(|value| value.field.name == proposed.field.name && ours.contains(&value.hash));
        agree_again && is_given_up(proposed.hash)
    })
}

/// Gives an item the values that the person typed into its exported file. It gives false where that needs a review:
/// for a move within a tree, and for an item that acts by itself, such as a job that is switched on.
fn replace(tx: &Tx, item: &Item, theirs: Theirs, differing: &[FieldValue]) -> Result<bool> {
    let kind = item.kind;
    let mut switched_off = item.fields.clone();
    (kind.switch_off)(&mut switched_off);
    let fields: Vec<&'static Field> = differing.iter().map(|value| value.field).collect();
    if switched_off != item.fields || fields.iter().any(|field| field.role == Role::Parent) {
        return Ok(false);
    }
    let patch = difference::patch(theirs.content, &fields);
    let Ok(mut update) = kind.check_update(&item.fields, &patch) else {
        return Ok(false);
    };
    (kind.derive_fields)(Some(&item.fields), &mut update.updated, tx.now);
    tx.update_item(item, &Content::new(kind, update.updated)?)?;
    Ok(true)
}

/// Puts the export's text in place of a damaged one, or its whole row if that is damaged too.
fn mend(tx: &Tx, id: Id, theirs: Theirs) -> Result<Item> {
    match tx.item(id, Bodies::Without)? {
        Some(mut item) => {
            let body = item.kind.body;
            item.fields
                .insert(body.into(), theirs.content.fields().text(body).into());
            tx.update_item(&item, &Content::new(item.kind, item.fields.clone())?)?;
        }
        None => tx.replace_item(&NewItem {
            content: theirs.content,
            ..theirs.record.as_item(id)
        })?,
    }
    tx.existing_item(id)
}

/// A capture that the person has saved themselves on the other machine is no longer only a capture.
fn keep_from_prune(tx: &Tx, id: Id, theirs: Theirs) -> Result<()> {
    match tx.item(id, Bodies::Without)? {
        Some(item) if item.captured => tx.update_item(&item, theirs.content),
        _ => Ok(()),
    }
}

/// Takes over their counts. Their last replacement of a value that this store still has is counted when it happens here.
fn learn(tx: &Tx, id: Id, replaced: &Replaced, their_values: &[FieldValue]) -> Result<()> {
    if replaced.is_empty() {
        return Ok(());
    }
    let mut learned = replaced.clone();
    for ours in hashes(&tx.values_of_item(id)?) {
        if !hashes(their_values).contains(&ours) {
            learned.set(ours, replaced.times(ours).saturating_sub(1));
        }
    }
    tx.learn_replaced(id, &learned)
}

/// After a merge the item has all that their values said, so those count as older.
pub fn mark_as_older(tx: &Tx, id: Id, theirs: Theirs) -> Result<()> {
    let ours = hashes(&tx.values_of_item(id)?);
    let mut older = Replaced::default();
    for hash in hashes(&tx.values_of_content(theirs.content)?) {
        if !ours.contains(&hash) {
            older.set(hash, theirs.replaced.times(hash).saturating_add(1));
        }
    }
    tx.learn_replaced(id, &older)
}

impl Update {
    pub fn propose(self, tx: &Tx, report: &mut Report) -> Result<()> {
        // Another process may have deleted it since it was compared.
        let Some(item) = tx.item(self.item, Bodies::With)? else {
            return Ok(());
        };
        let draft = difference::propose_update(tx, &item, self.patch, self.found_by, report)?;
        for fingerprint in self.fingerprints {
            tx.note_imported(fingerprint, draft)?;
        }
        Ok(())
    }
}

fn hashes(values: &[FieldValue]) -> Vec<ValueHash> {
    values.iter().map(|value| value.hash).collect()
}
