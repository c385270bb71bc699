//! Checks an operation against its kind and against the library as it is now.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::Refusal;
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Kind, Op, Operation},
    store::{Author, Base, Bodies, Content, Digest, Item, NewRevision, Store},
};

/// An operation that could be applied as things stand. Checking neither redacts nor compresses, so it is cheap.
pub struct Checked {
    pub(super) kind: Kind,
    /// The input, tidied.
    pub(super) input: Fields,
    pub(super) effect: Effect,
    pub(super) base: Base,
}

pub(super) enum Effect {
    Create,
    Update { target: Item, updated: Fields },
    Delete { target: Item },
}

impl Checked {
    pub fn new(store: &Store, operation: Operation) -> Result<Self> {
        store.read(|| Self::check(store, operation))
    }

    /// The same for what a person wrote, so that a refusal calls the fields by their labels.
    pub(super) fn by_hand(store: &Store, operation: Operation) -> Result<Self> {
        let kind = operation.kind;
        let error = match Self::new(store, operation) {
            Ok(checked) => return Ok(checked),
            Err(error) => error,
        };
        match Refusal::from_error(error)? {
            Refusal::Invalid(cause) => Err(Refusal::Invalid(kind.with_labels(&cause)).into()),
            refusal => Err(refusal.into()),
        }
    }

    fn check(store: &Store, operation: Operation) -> Result<Self> {
        let kind = operation.kind;
        let (input, effect) = match operation.target {
            None => ((kind.check)(operation.input)?, Effect::Create),
            Some(id) => {
                let target = store.existing_item(id).context("target")?;
                ensure_kind(&target, kind).context("target")?;
                if operation.op == Op::Update {
                    let update = kind.check_update(&target.fields, &operation.input)?;
                    let updated = update.updated;
                    (update.input, Effect::Update { target, updated })
                } else {
                    (Fields::new(), Effect::Delete { target })
                }
            }
        };
        if let Some(parent) = input.parent() {
            check_parent(store, kind, parent, operation.target).context(kind.parent_field())?;
        }
        let base = Base {
            change: store.last_change()?,
            digest: digest_of_target(store, &effect)?,
        };
        Ok(Self {
            kind,
            input,
            effect,
            base,
        })
    }

    /// Dates the operation back to change `seq`, when its author was shown the library.
    pub(super) fn shown_at(mut self, store: &Store, seq: i64) -> Result<Self> {
        let mut covered = Vec::from_iter(self.target_id());
        if let Effect::Delete { target } = &self.effect {
            covered.extend(store.descendants(target.id)?.iter().map(|item| item.id));
        }
        let changed = store.changed_since(seq)?;
        if covered.iter().any(|id| changed.binary_search(id).is_ok()) {
            self.base.digest = None;
        }
        self.base.change = seq;
        Ok(self)
    }

    pub(super) fn op(&self) -> Op {
        match self.effect {
            Effect::Create => Op::Create,
            Effect::Update { .. } => Op::Update,
            Effect::Delete { .. } => Op::Delete,
        }
    }

    pub(super) fn target(&self) -> Option<&Item> {
        match &self.effect {
            Effect::Create => None,
            Effect::Update { target, .. } | Effect::Delete { target } => Some(target),
        }
    }

    pub(super) fn target_id(&self) -> Option<Id> {
        self.target().map(|item| item.id)
    }

    /// The item as the operation would leave it, or as a delete would find it.
    pub(super) fn outcome(&self) -> &Fields {
        match &self.effect {
            Effect::Create => &self.input,
            Effect::Update { updated, .. } => updated,
            Effect::Delete { target } => &target.fields,
        }
    }

    pub(super) fn into_operation(self) -> Operation {
        Operation {
            kind: self.kind,
            op: self.op(),
            target: self.target_id(),
            input: self.input,
        }
    }

    /// The input, redacted and ready to store.
    pub(super) fn content(&self) -> Result<Content> {
        Content::new(self.kind, self.input.clone())
    }

    pub(super) fn as_revision<'a>(
        &'a self,
        content: &'a Content,
        author: Author,
        created_at: Timestamp,
    ) -> NewRevision<'a> {
        NewRevision {
            content,
            heading: self.outcome(),
            base: self.base,
            previous: None,
            author,
            correction: None,
            model: None,
            created_at,
        }
    }

    /// The kind's own reason to ask first, if it has one.
    pub(super) fn reason_to_ask(&self, now: Timestamp) -> Option<String> {
        match &self.effect {
            Effect::Create => (self.kind.reason_to_ask)(None, &self.input, now),
            Effect::Update { target, updated } => {
                (self.kind.reason_to_ask)(Some(&target.fields), updated, now)
            }
            Effect::Delete { .. } => None,
        }
    }
}

pub(super) fn ensure_kind(item: &Item, kind: Kind) -> Result<()> {
    ensure!(
        item.kind == kind,
        "{} is a {}, not a {kind}",
        item.id,
        item.kind
    );
    Ok(())
}

fn check_parent(store: &Store, kind: Kind, parent: Id, child: Option<Id>) -> Result<()> {
    let Some(item) = store.item(parent, Bodies::Without)? else {
        return Err(store.why_missing(parent)?.into());
    };
    ensure_kind(&item, kind)?;
    if let Some(child) = child {
        ensure!(parent != child, "{child} cannot go under itself");
        ensure!(
            !store.is_under(parent, child)?,
            "{parent} is a step of {child}, so {child} cannot go under it"
        );
    }
    Ok(())
}

/// A delete also takes everything under its target, so its digest covers that too.
fn digest_of_target(store: &Store, effect: &Effect) -> Result<Option<Digest>> {
    Ok(match effect {
        Effect::Create => None,
        Effect::Update { target, .. } => Some(store.item_digest(target.id)?),
        Effect::Delete { target } => Some(store.tree_digest(target.id)?),
    })
}
