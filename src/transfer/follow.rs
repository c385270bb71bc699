//! Keeps an imported note's item in step with its file.
//!
//! The link between them holds the hashes of what the file said when it was last imported. A file that now says
//! something else has changed, and an item that says something else was edited here. If only the file changed, the
//! item gets a new revision. If both did, what changed in the file comes as a draft.

use anyhow::Result;

use super::{
    DeletedItems, Replacement, Report,
    admit::{self, Outcome},
    difference::{self, FoundBy},
    earlier::EarlierImports,
    incoming::{Incoming, NoteFacts},
};
use crate::{
    base::id::Id,
    kind::{Field, FieldsExt, Role},
    redact,
    store::{
        Bodies, FieldValue, FileLink, FileState, Item, NewItem, Presence, Store, Tx, ValueHash,
    },
};

/// A note as it has just been read.
pub struct NoteFile {
    pub incoming: Incoming,
    pub path: String,
    facts: NoteFacts,
    values: Vec<FieldValue>,
    pub state: FileState,
}

/// The item that a note has, and what the note said when it was last imported.
struct LastImport {
    item: Id,
    hashes: Vec<ValueHash>,
    is_linked: bool,
}

impl NoteFile {
    pub fn new(store: &Store, incoming: Incoming, path: String, facts: NoteFacts) -> Result<Self> {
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
        Ok(Self {
            incoming,
            path,
            facts,
            values,
            state: FileState { hashes, move_key },
        })
    }

    /// Brings it in as a note that has no item yet.
    fn add(&self, tx: &Tx) -> Result<Outcome> {
        let admitted = admit::merge_or_insert(tx, &self.incoming)?;
        tx.link_file(&self.path, admitted.id, &self.state)?;
        Ok(admitted.outcome)
    }

    /// `link` is the one that its path has, once moves are accounted for.
    pub fn import(
        &self,
        tx: &Tx,
        link: Option<FileLink>,
        earlier: &mut EarlierImports,
        deleted_items: DeletedItems,
        report: &mut Report,
    ) -> Result<Outcome> {
        let mut was_redacted = false;
        let last = if let Some(link) = link {
            LastImport {
                is_linked: true,
                ..LastImport::of(link)
            }
        } else if let Some(original) =
            tx.link_with_state(&self.state, &self.incoming.origin.project)?
        {
            LastImport::of(original)
        } else if let Some(early) = earlier.find_note(tx, &self.incoming, &self.path)? {
            was_redacted = earlier.redact_again(tx, early.id)?;
            let values = tx.values_of_content(&early.content)?;
            LastImport {
                item: early.id,
                hashes: values.iter().map(|value| value.hash).collect(),
                is_linked: false,
            }
        } else {
            return self.add(tx);
        };
        if deleted_items == DeletedItems::BringBack && tx.presence(last.item)? == Presence::Gone {
            return self.add(tx);
        }
        match self.follow(tx, &last, report)? {
            Outcome::Known if was_redacted => Ok(Outcome::Revised),
            outcome => Ok(outcome),
        }
    }

    fn follow(&self, tx: &Tx, last: &LastImport, report: &mut Report) -> Result<Outcome> {
        let has_changed = last.hashes != self.state.hashes;
        if has_changed || !last.is_linked {
            tx.link_file(&self.path, last.item, &self.state)?;
        }
        match tx.presence(last.item)? {
            Presence::Item => {}
            Presence::Gone if has_changed && self.shared_deleted_item(tx, last.item)? => {
                return self.add(tx);
            }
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
        let own_key = FileLink::key_of(&self.path);
        let other = tx.find_note_link(item, |link| link.key != own_key && !link.has_vanished())?;
        Ok(other.is_some())
    }

    /// Whether the deleted item was another file's too. `compact` may have erased that file's path.
    fn shared_deleted_item(&self, tx: &Tx, item: Id) -> Result<bool> {
        let own_key = FileLink::key_of(&self.path);
        Ok(tx
            .find_note_link(item, |link| link.key != own_key)?
            .is_some())
    }

    fn update(
        &self,
        tx: &Tx,
        item: &Item,
        last: &LastImport,
        report: &mut Report,
    ) -> Result<Outcome> {
        let item_values = tx.values_of_item(item.id)?;
        let mut edited_here = Vec::new();
        let mut changed_fields = Vec::new();
        let mut agreeing_again = Vec::new();
        for (ours, theirs) in item_values.iter().zip(&self.values) {
            if !last.hashes.contains(&ours.hash) {
                edited_here.push(*ours);
            }
            if last.hashes.contains(&theirs.hash) {
                continue;
            }
            if theirs.hash == ours.hash {
                agreeing_again.push(theirs.field.name);
            } else {
                changed_fields.push(theirs.field);
            }
        }
        difference::withdraw_values(tx, item.id, |proposed| {
            agreeing_again.contains(&proposed.field.name)
        })?;
        let is_edited_here = !edited_here.is_empty() || tx.was_last_merged(item.id)?;
        if is_edited_here {
            return self.propose(tx, item, &changed_fields, &edited_here, report);
        }
        let created_at = if self.facts.states_date {
            self.incoming.created_at
        } else {
            item.created_at
        };
        if changed_fields.is_empty() && created_at == item.created_at {
            return Ok(Outcome::Known);
        }
        tx.replace_item(&NewItem {
            origin: &item.origin,
            created_at,
            updated_at: tx.now,
            ..self.incoming.as_item(item.id)
        })?;
        report.replaced.push(Replacement::of(item, &self.path));
        Ok(Outcome::Revised)
    }

    fn propose(
        &self,
        tx: &Tx,
        item: &Item,
        changed_fields: &[&'static Field],
        edited_here: &[FieldValue],
        report: &mut Report,
    ) -> Result<Outcome> {
        let content = &self.incoming.content;
        let mut patch = difference::patch(content, changed_fields);
        difference::keep_our_additions(tx, item, content, edited_here, &mut patch)?;
        patch.retain(|name, value| !value.is_null() || item.fields.contains_key(name));
        if patch.is_empty() {
            return Ok(Outcome::Known);
        }
        difference::propose_update(tx, item, patch, FoundBy::File, report)?;
        Ok(Outcome::Differs)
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
