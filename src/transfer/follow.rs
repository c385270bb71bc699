//! Keeps an imported note's item in step with its file.
//!
//! The link between them holds the hashes of what the file said when it was last imported. A file that now says
//! something else has changed, and an item that says something else was edited here. If only the file changed, the
//! item gets a new revision. If both did, what changed in the file comes as a draft.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::Path,
};

use anyhow::Result;

use super::{
    Replacement, Report,
    admit::{self, Outcome},
    difference::{self, FoundBy},
    earlier::EarlierImports,
    incoming::{Incoming, NoteFacts},
};
use crate::{
    base::id::Id,
    kind::{FieldsExt, Role},
    redact,
    store::{
        Bodies, FieldValue, FileLink, FileState, Item, NewItem, Presence, Store, Tx, ValueHash,
    },
};

#[derive(Default)]
pub struct NoteFollower {
    /// By move key, the links whose files are gone. Each list is made once, since many files may share a key.
    vanished: HashMap<Option<ValueHash>, Vec<FileLink>>,
}

/// A note as it has just been read.
pub struct NoteFile<'a> {
    incoming: &'a Incoming,
    path: &'a str,
    facts: NoteFacts,
    values: Vec<FieldValue>,
    state: FileState,
}

/// The item that a note has, and what the note said when it was last imported.
pub struct LastImport {
    item: Id,
    hashes: Vec<ValueHash>,
    is_linked: bool,
}

impl<'a> NoteFile<'a> {
    /// None for anything but a note that has a file.
    pub fn of(store: &Store, incoming: &'a Incoming) -> Result<Option<Self>> {
        let (Some(facts), Some(file)) = (incoming.note, &incoming.file) else {
            return Ok(None);
        };
        let values = store.values_of_content(&incoming.content)?;
        let mut hashes = Vec::new();
        let mut kept_by_a_move = Vec::new();
        for value in &values {
            hashes.push(value.hash);
            if !(value.field.role == Role::Title && facts.is_named_after_file) {
                kept_by_a_move.push(value.hash);
            }
        }
        if facts.states_date {
            let date = ValueHash::of("date", &incoming.created_at.to_string());
            hashes.push(date);
            kept_by_a_move.push(date);
        }
        let move_key = Some(ValueHash::of_all(&kept_by_a_move));
        Ok(Some(Self {
            incoming,
            path: &file.path,
            facts,
            values,
            state: FileState { hashes, move_key },
        }))
    }

    /// Brings it in as a note that has no item yet.
    pub fn add(&self, tx: &Tx) -> Result<Outcome> {
        let admitted = admit::merge_or_insert(tx, self.incoming)?;
        tx.link_file(self.path, admitted.id, &self.state)?;
        Ok(admitted.outcome)
    }

    pub fn follow(&self, tx: &Tx, last: &LastImport, report: &mut Report) -> Result<Outcome> {
        let has_changed = last.hashes != self.state.hashes;
        if has_changed || !last.is_linked {
            tx.link_file(self.path, last.item, &self.state)?;
        }
        match tx.presence(last.item)? {
            Presence::Item => {}
            Presence::Gone => return Ok(Outcome::Deleted),
            Presence::PendingDraft | Presence::Unused => return self.add(tx),
        }
        let was_mended = tx.mend_body(&self.incoming.content)?;
        if !has_changed {
            return Ok(if was_mended {
                Outcome::Revised
            } else {
                Outcome::Known
            });
        }
        if self.shares_item(tx, last.item)? {
            return self.add(tx);
        }
        let Some(item) = tx.item(last.item, Bodies::With)? else {
            tx.replace_item(&self.incoming.as_item(last.item))?;
            return Ok(Outcome::Revised);
        };
        self.update(tx, &item, last, report)
    }

    /// Whether another file had the same note, and so keeps the item when this one changes.
    fn shares_item(&self, tx: &Tx, item: Id) -> Result<bool> {
        let links = tx.note_links(item)?;
        Ok(links
            .iter()
            .any(|link| link.path != self.path && !has_vanished(link)))
    }

    fn update(
        &self,
        tx: &Tx,
        item: &Item,
        last: &LastImport,
        report: &mut Report,
    ) -> Result<Outcome> {
        let item_values = tx.values_of_item(item.id)?;
        let mut is_edited_here = tx.was_last_merged(item.id)?;
        let mut changed_fields = Vec::new();
        for (ours, theirs) in item_values.iter().zip(&self.values) {
            is_edited_here |= !last.hashes.contains(&ours.hash);
            // A note has no say in the further addresses that merges have given its item.
            let is_in_note = self
                .incoming
                .content
                .fields()
                .contains_key(theirs.field.name);
            if is_in_note && theirs.hash != ours.hash && !last.hashes.contains(&theirs.hash) {
                changed_fields.push(theirs.field);
            }
        }
        if is_edited_here && !changed_fields.is_empty() {
            let patch = difference::patch(&self.incoming.content, &changed_fields);
            difference::propose_update(tx, item, patch, FoundBy::File, report)?;
            return Ok(Outcome::Differs);
        }
        let created_at = if self.facts.states_date {
            self.incoming.created_at
        } else {
            item.created_at
        };
        if is_edited_here || (changed_fields.is_empty() && created_at == item.created_at) {
            return Ok(Outcome::Known);
        }
        tx.replace_item(&NewItem {
            origin: &item.origin,
            created_at,
            updated_at: tx.now,
            ..self.incoming.as_item(item.id)
        })?;
        report.replaced.push(Replacement::of(item, self.path));
        Ok(Outcome::Revised)
    }
}

impl NoteFollower {
    pub fn last_import(
        &mut self,
        tx: &Tx,
        note: &NoteFile,
        earlier: &mut EarlierImports,
    ) -> Result<Option<LastImport>> {
        if let Some(link) = tx.link_of_path(note.path)? {
            return Ok(Some(LastImport {
                is_linked: true,
                ..LastImport::of(link)
            }));
        }
        if let Some(link) = self.take_vanished(tx, note)? {
            tx.unlink_file(&link)?;
            return Ok(Some(LastImport::of(link)));
        }
        if let Some(link) = original_of_copy(tx, note)? {
            return Ok(Some(LastImport::of(link)));
        }
        let Some(early) = earlier.find_note(tx, note.incoming, note.path)? else {
            return Ok(None);
        };
        let values = tx.values_of_content(&early.content)?;
        Ok(Some(LastImport {
            item: early.id,
            hashes: values.iter().map(|value| value.hash).collect(),
            is_linked: false,
        }))
    }

    /// The link of the file that this one was before it was moved or renamed.
    fn take_vanished(&mut self, store: &Store, note: &NoteFile) -> Result<Option<FileLink>> {
        let links = match self.vanished.entry(note.state.move_key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut links = store.links_with_move_key(&note.state)?;
                links.retain(has_vanished);
                unknown.insert(links)
            }
        };
        match links.iter().position(|link| link.state == note.state) {
            Some(same_name) => Ok(Some(links.swap_remove(same_name))),
            None => Ok(links.pop()),
        }
    }
}

impl LastImport {
    fn of(link: FileLink) -> Self {
        Self {
            item: link.item,
            hashes: link.state.hashes,
            is_linked: false,
        }
    }

    pub fn item(&self) -> Id {
        self.item
    }
}

impl Replacement {
    pub(super) fn of(earlier: &Item, path: &str) -> Self {
        Self {
            id: earlier.id,
            title: earlier.fields.title().to_owned(),
            path: redact::text(path).into_owned(),
            earlier_revision: earlier.revision,
        }
    }
}

/// The link of a file with exactly the same note, unless its item is another project's.
fn original_of_copy(store: &Store, note: &NoteFile) -> Result<Option<FileLink>> {
    for link in store.links_with_state(&note.state)? {
        match store.item(link.item, Bodies::Without)? {
            Some(item) if item.origin.project != note.incoming.origin.project => {}
            _ => return Ok(Some(link)),
        }
    }
    Ok(None)
}

fn has_vanished(link: &FileLink) -> bool {
    !Path::new(&link.path).is_file()
}
