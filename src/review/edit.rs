//! Editing a draft or an item by hand, or filling in a blank draft.

use anyhow::Result;
use serde_json::Value;

use super::{Checked, Record, Refusal, Submitted, Workspace, revise::advance_by_hand};
use crate::{
    base::{id::Id, text},
    kind::{Fields, FieldsExt, Kind, Op, Operation, form},
    redact,
    store::{NewSession, Store, Tx, Unsent},
};

/// An edit in progress. Only the fields that the person changes are written.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// None for a blank draft.
    pub id: Option<Id>,
    pub kind: Kind,
    /// The text that the person started from.
    pub original: String,
    /// The changes by others that a refusal has told the person about.
    known_changes: Fields,
}

/// What saving an edit did.
#[derive(Clone, Debug, PartialEq)]
pub enum Edited {
    Unchanged(Id),
    Drafted(Id),
    Draft { id: Id, revision: u32 },
    Item(Box<Submitted>),
}

impl Edited {
    pub fn id(&self) -> Id {
        match self {
            Self::Unchanged(id) | Self::Drafted(id) | Self::Draft { id, .. } => *id,
            Self::Item(submitted) => submitted.record.id(),
        }
    }
}

impl Edit {
    pub fn blank(kind: Kind) -> Self {
        Self::of(None, kind, form::write_create(kind, &Fields::new()))
    }

    pub fn open(store: &Store, id: Id) -> Result<Self> {
        let record = Record::load(store, id)?;
        let text = editable_text(store, &record)?;
        Ok(Self::of(Some(record.id()), record.kind(), text))
    }

    fn of(id: Option<Id>, kind: Kind, original: String) -> Self {
        Self {
            id,
            kind,
            known_changes: Fields::new(),
            original,
        }
    }

    fn purpose(&self) -> Unsent {
        match self.id {
            Some(id) => Unsent::Edit(id),
            None => Unsent::Blank(self.kind),
        }
    }

    /// Keeps text that is not saved yet, with the text that it was made from.
    pub fn keep(&self, store: &Store, text: &str) -> Result<()> {
        if text == self.original {
            return self.discard(store);
        }
        store.keep_edit(self.purpose(), &self.original, text)
    }

    pub fn discard(&self, store: &Store) -> Result<()> {
        store.discard_unsent(self.purpose())
    }

    /// Goes back to the edit that the person left unsaved, if there is one, and gives its text.
    /// That text is compared with what it was made from, so it cannot take back a change made since.
    pub fn resume(&mut self, store: &Store) -> Result<Option<String>> {
        let Some(unsaved) = store.unsaved_edit(self.purpose())? else {
            return Ok(None);
        };
        *self = Self::of(self.id, self.kind, unsaved.original);
        Ok(Some(unsaved.text))
    }

    /// The values that saving this text would redact.
    pub fn secrets(text: &str) -> Vec<String> {
        let ranges = redact::find(text).into_iter();
        ranges.map(|range| text::clip(&text[range], 48)).collect()
    }

    /// After an error the edit can go on, and after [`Refusal::StaleField`] saving again replaces the other change.
    pub fn save(&mut self, workspace: &Workspace, text: &str) -> Result<Edited> {
        let fields = form::read(self.kind, text)?;
        let Some(id) = self.id else {
            return self.save_new(workspace, fields);
        };
        let mut changes = changes(&form::read(self.kind, &self.original)?, &fields);
        form::add_times_if_zone_changed(self.kind, &fields, &mut changes);
        // The check for other changes and the write share one transaction, so nothing can come between them.
        workspace
            .store
            .write(workspace.person_action("edit")?, |tx| {
                let edited = self.save_changes(workspace, tx, id, changes)?;
                self.discard(tx)?;
                Ok(edited)
            })
    }

    fn save_new(&self, workspace: &Workspace, fields: Fields) -> Result<Edited> {
        let checked = Checked::by_hand(&workspace.store, Operation::create(self.kind, fields))?;
        let session = NewSession {
            prompt: "written by hand",
            origin: &workspace.here,
            run: None,
        };
        workspace
            .store
            .write(workspace.person_action("propose")?, |tx| {
                let draft = super::propose_in(tx, session, &[checked])?.remove(0);
                self.discard(tx)?;
                Ok(Edited::Drafted(draft.id))
            })
    }

    fn save_changes(
        &mut self,
        workspace: &Workspace,
        tx: &Tx,
        id: Id,
        changes: Fields,
    ) -> Result<Edited> {
        if changes.is_empty() {
            return Ok(Edited::Unchanged(id));
        }
        let record = Record::load(tx, id)?;
        self.ensure_not_stale(id, editable_text(tx, &record)?, &changes)?;
        match record {
            Record::Item(item) => {
                let operation = Operation::update(self.kind, item.id, changes);
                let submitted = workspace.apply_directly(tx, operation)??;
                Ok(Edited::Item(Box::new(submitted)))
            }
            Record::Draft(draft) => {
                let operation = Operation {
                    input: draft.operation.input.patched(&changes),
                    ..draft.operation.clone()
                };
                let revised = advance_by_hand(tx, &draft, operation, "edited by hand")?;
                let revision = revised.state.revision;
                Ok(Edited::Draft { id, revision })
            }
        }
    }

    fn ensure_not_stale(&mut self, id: Id, stored: String, own_changes: &Fields) -> Result<()> {
        if stored == self.original {
            return Ok(());
        }
        let other_changes = changes(
            &form::read(self.kind, &self.original)?,
            &form::read(self.kind, &stored)?,
        );
        for (field, value) in other_changes {
            if own_changes.contains_key(&field) && self.known_changes.get(&field) != Some(&value) {
                self.known_changes.insert(field.clone(), value);
                let field = self.kind.with_labels(&field);
                return Err(Refusal::StaleField { id, field }.into());
            }
        }
        Ok(())
    }
}

/// The form for a record. For an update it holds the target as the draft would leave it.
fn editable_text(store: &Store, record: &Record) -> Result<String> {
    let kind = record.kind();
    let draft = match record {
        Record::Item(item) => return Ok(form::write_item(kind, &item.fields)),
        Record::Draft(draft) => draft,
    };
    let input = &draft.operation.input;
    match (draft.operation.op, draft.operation.target) {
        (Op::Create, _) => Ok(form::write_create(kind, input)),
        (Op::Update, Some(target)) => {
            let updated = store.existing_item(target)?.fields.patched(input);
            Ok(form::write_item(kind, &updated))
        }
        _ => Err(Refusal::NothingToEdit(draft.id).into()),
    }
}

/// The fields that differ, with their new values. One that is gone is null.
fn changes(before: &Fields, after: &Fields) -> Fields {
    let mut changes = Fields::new();
    for name in before.keys().chain(after.keys()) {
        if before.get(name) != after.get(name) {
            changes.insert(
                name.clone(),
                after.get(name).cloned().unwrap_or(Value::Null),
            );
        }
    }
    changes
}
