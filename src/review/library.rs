//! Changing the library directly. What a person does goes straight in; the same from an agent becomes a draft.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    Caution, Checked, Record, Refusal, Workspace,
    apply::{apply, delete_tree, update_with_followers},
    check::{Effect, ensure_kind},
};
use crate::{
    base::id::Id,
    kind::{
        self, Fields, FieldsExt, Kind, Op, Operation, Sharing,
        bookmark::{self, Bookmark},
    },
    search::Findable,
    store::{Bodies, Item, MissingReason, NewSession, Presence, Status, Tx},
};

/// What became of one direct operation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Submitted {
    #[serde(flatten)]
    pub record: Record,
    #[serde(skip)]
    pub outcome: Outcome,
    /// It was an update that found the item as it would have left it.
    #[serde(skip)]
    pub is_unchanged: bool,
    /// How many items under it changed along with it.
    #[serde(skip)]
    pub followers: usize,
}

impl Submitted {
    fn new(record: Record, outcome: Outcome) -> Self {
        Self {
            record,
            outcome,
            is_unchanged: false,
            followers: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Added,
    /// It was merged into an item that is the same thing.
    AlreadySaved,
    Updated,
    Deleted,
    /// An agent asked for it, so it waits for review.
    Proposed,
}

/// Tags to add and to take off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TagChange {
    added: Vec<String>,
    /// In lower case.
    removed: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bookmarked {
    pub drafted: usize,
    pub without_address: usize,
}

impl TagChange {
    /// Reads tags with commas or line breaks between them. `-name` takes one off.
    pub fn parse(typed: &str) -> Self {
        let mut change = Self::default();
        for tag in typed.split([',', '\n']).map(str::trim) {
            match tag.strip_prefix('-') {
                Some(name) => change.removed.push(name.to_lowercase()),
                None => change.added.push(tag.to_owned()),
            }
        }
        change
    }

    fn patch(&self, item: &Item) -> Fields {
        let mut tags = item.fields.tags();
        tags.retain(|tag| !self.removed.contains(&tag.to_lowercase()));
        tags.extend(self.added.iter().map(String::as_str));
        let mut patch = Fields::new();
        patch.set_tags(&tags);
        patch
    }
}

impl Workspace {
    /// An item for a command that takes only one kind.
    pub fn item_of_kind(&self, kind: Kind, id: Id) -> Result<Item> {
        let item = self.store.existing_item(id)?;
        Ok(as_refusal(ensure_kind(&item, kind).map(|()| item))??)
    }

    /// Applies one operation as the action `name`, or proposes it if an agent is calling.
    pub fn submit(&self, name: &'static str, operation: Operation) -> Result<Submitted> {
        if self.caller.agent().is_some() && operation.op != Op::Delete {
            let checked = Checked::new(&self.store, operation)?;
            let draft = self.propose(None, &[checked])?.remove(0);
            return Ok(Submitted::new(Record::Draft(draft), Outcome::Proposed));
        }
        let action = self.person_action(name)?;
        self.store
            .write(action, |tx| Ok(self.apply_directly(tx, operation)??))
    }

    /// Updates each item as one step, and reports on each. An agent's updates are proposed.
    pub fn update_each(
        &self,
        name: &'static str,
        ids: &[Id],
        update: impl Fn(&Item) -> Operation,
    ) -> Result<Vec<Result<Submitted, Refusal>>> {
        self.update_all(name, ids, &[], update)
    }

    /// For a quick edit. An item that is already in the state to which it leads stays as it is, with its times.
    pub(super) fn update_each_agreed(
        &self,
        name: &'static str,
        ids: &[Id],
        agreed: &[Caution],
        update: impl Fn(&Item) -> Operation,
    ) -> Result<Vec<Result<Submitted, Refusal>>> {
        self.update_all(name, ids, agreed, |item| {
            let mut operation = update(item);
            let state = item.kind.state;
            if state(&item.fields.patched(&operation.input)) == state(&item.fields) {
                for (name, value) in &mut operation.input {
                    *value = item.fields.get(name).cloned().unwrap_or_default();
                }
            }
            operation
        })
    }

    fn update_all(
        &self,
        name: &'static str,
        ids: &[Id],
        agreed: &[Caution],
        update: impl Fn(&Item) -> Operation,
    ) -> Result<Vec<Result<Submitted, Refusal>>> {
        if self.caller.agent().is_some() {
            let propose = |id: &Id| {
                let item = self.store.existing_item(*id)?;
                self.submit(name, update(&item))
            };
            return ids.iter().map(|id| as_refusal(propose(id))).collect();
        }
        self.store.write(self.person_action(name)?, |tx| {
            let mut results = Vec::new();
            for id in ids {
                results.push(match as_refusal(tx.existing_item(*id))? {
                    Ok(item) => self.apply_agreed(tx, update(&item), agreed)?,
                    Err(refusal) => Err(refusal),
                });
            }
            Ok(results)
        })
    }

    pub fn retag(&self, ids: &[Id], change: &TagChange) -> Result<Vec<Result<Submitted, Refusal>>> {
        self.update_each("tag", ids, |item| {
            Operation::update(item.kind, item.id, change.patch(item))
        })
    }

    /// Deletes the items with all that is under them, as one step, and reports on each.
    pub fn delete(&self, ids: &[Id]) -> Result<Vec<Result<Submitted, Refusal>>> {
        self.store.write(self.person_action("delete")?, |tx| {
            // All are looked up first, so that a child named after its parent is not reported as missing.
            let mut found = Vec::new();
            for id in ids {
                found.push(as_refusal(item_to_delete(tx, *id))?);
            }
            let mut results = Vec::new();
            for item in found {
                results.push(match item {
                    Ok(item) => Ok(remove(tx, item)?),
                    Err(refusal) => Err(refusal),
                });
            }
            Ok(results)
        })
    }

    /// Deletes those of the listed items that are still captures from before `moment`, and gives their number.
    pub fn prune(&self, listed: &[Id], moment: Timestamp) -> Result<usize> {
        let listed: HashSet<&Id> = listed.iter().collect();
        self.store.write(self.person_action("delete")?, |tx| {
            let mut deleted = 0;
            for capture in tx.captures_before(moment)? {
                if listed.contains(&capture.id) {
                    remove(tx, capture)?;
                    deleted += 1;
                }
            }
            Ok(deleted)
        })
    }

    /// Makes a copy of an item's earlier revision the current one.
    pub fn restore_item(&self, id: Id, revision: u32) -> Result<Submitted> {
        self.store.write(self.person_action("restore")?, |tx| {
            let current = tx.existing_item(id)?;
            let earlier = if revision == current.revision {
                current
            } else {
                self.item_at(id, revision)?
            };
            let mut input = Fields::new();
            for field in earlier.kind.fields {
                if field.sharing != Sharing::Local {
                    let value = earlier.fields.get(field.name).cloned();
                    input.insert(field.name.to_owned(), value.unwrap_or_default());
                }
            }
            Ok(self.apply_directly(tx, Operation::update(earlier.kind, id, input))??)
        })
    }

    /// Drafts a bookmark for each of these that has a web address.
    pub fn draft_bookmarks(&self, ids: &[Id]) -> Result<Bookmarked> {
        let mut operations = Vec::new();
        for id in ids {
            let Some(found) = Findable::load(&self.store, *id)? else {
                continue;
            };
            let input = Bookmark {
                title: found.fields.title().to_owned(),
                url: found
                    .kind
                    .url_of(&found.fields)
                    .unwrap_or_default()
                    .to_owned(),
                tags: found.fields.tags().into_iter().map(str::to_owned).collect(),
                ..Bookmark::default()
            };
            let operation = Operation::create(bookmark::KIND, kind::to_fields(input));
            if let Ok(checked) = Checked::new(&self.store, operation) {
                operations.push(checked);
            }
        }
        ensure!(
            !operations.is_empty(),
            "there is no web address to bookmark"
        );
        let session = NewSession {
            prompt: "bookmarks from search",
            origin: &self.here,
            run: Some("bookmarks from search"),
        };
        let drafts = self.propose_as(self.person_action("propose")?, session, &operations)?;
        Ok(Bookmarked {
            drafted: drafts.len(),
            without_address: ids.len() - operations.len(),
        })
    }

    /// A refusal comes before any write, and lets the transaction go on. An error ends it.
    pub(super) fn apply_directly(
        &self,
        tx: &Tx,
        operation: Operation,
    ) -> Result<Result<Submitted, Refusal>> {
        self.apply_agreed(tx, operation, &[])
    }

    fn apply_agreed(
        &self,
        tx: &Tx,
        operation: Operation,
        agreed: &[Caution],
    ) -> Result<Result<Submitted, Refusal>> {
        let checked = match as_refusal(Checked::by_hand(tx, operation))? {
            Ok(checked) => checked,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Some(reason) = checked.reason_to_ask(tx.now) {
            let is_agreed = checked.target_id().is_some_and(|id| {
                let reason = reason.clone();
                agreed.contains(&Caution::OfKind { id, reason })
            });
            if !is_agreed {
                return Ok(Err(Refusal::NeedsReview(reason)));
            }
        }
        let newest_before = tx.newest_id()?;
        let revision_before = checked.target().map(|target| target.revision);
        let (id, followers) = match &checked.effect {
            Effect::Update { target, updated } => {
                (target.id, update_with_followers(tx, target, updated, None)?)
            }
            _ => (apply(tx, &checked, None, &self.here)?, 0),
        };
        let (item, outcome) = match checked.effect {
            Effect::Create if id > newest_before => (tx.existing_item(id)?, Outcome::Added),
            Effect::Create => (tx.existing_item(id)?, Outcome::AlreadySaved),
            Effect::Update { .. } => (tx.existing_item(id)?, Outcome::Updated),
            Effect::Delete { target } => (target, Outcome::Deleted),
        };
        Ok(Ok(Submitted {
            is_unchanged: outcome == Outcome::Updated && revision_before == Some(item.revision),
            followers,
            record: Record::Item(item),
            outcome,
        }))
    }
}

/// As much of an item as can be read, since a damaged one must be deletable too.
fn item_to_delete(tx: &Tx, id: Id) -> Result<Item> {
    if let Some(item) = tx.item(id, Bodies::With)? {
        return Ok(item);
    }
    let missing = tx.why_missing(id)?;
    if missing.reason != MissingReason::Damaged {
        return Err(missing.into());
    }
    Ok(tx
        .item(id, Bodies::Without)?
        .unwrap_or_else(|| Item::unreadable(id)))
}

fn remove(tx: &Tx, item: Item) -> Result<Submitted> {
    let id = item.id;
    tx.set_subject(id);
    match (tx.presence(id)?, tx.draft_state(id)?) {
        (Presence::Item, _) => delete_tree(tx, id)?,
        // A draft too damaged to be shown cannot be declined in the usual way.
        (Presence::PendingDraft, Some(mut state)) => {
            state.status = Status::Declined;
            tx.set_draft_state(id, state)?;
        }
        // It went with its parent.
        _ => {}
    }
    Ok(Submitted::new(Record::Item(item), Outcome::Deleted))
}

fn as_refusal<T>(result: Result<T>) -> Result<Result<T, Refusal>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => Ok(Err(Refusal::from_error(error)?)),
    }
}
