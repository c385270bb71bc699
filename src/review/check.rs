//! Checks an operation against its kind and against the library as it is now.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::Value;

use super::apply::cascade;
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Op, Operation},
    store::{Author, Bodies, Content, Digest, Draft, Item, NewRevision, Store},
};

/// An operation that could be applied as things stand.
pub struct Checked {
    pub(super) op: Op,
    /// The tidy, redacted input.
    pub(super) content: Content,
    pub(super) target: Option<Item>,
    /// The target with the update made.
    pub(super) updated: Option<Fields>,
    pub(super) base: Option<Digest>,
}

/// A reason why a plain accept will not do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Concern {
    /// The person may go ahead. The digest is of the target that they are shown.
    #[error("{0}")]
    Ask(String, Option<Digest>),
    #[error("{0}")]
    Impossible(String),
}

impl Checked {
    pub fn new(store: &Store, operation: Operation) -> Result<Self> {
        let Operation {
            kind,
            op,
            target,
            input,
        } = operation;
        let target = target
            .map(|id| store.existing_item(id))
            .transpose()
            .context("target")?;
        if let Some(item) = &target {
            ensure!(
                item.kind == kind,
                "target: {} is a {}, not a {kind}",
                item.id,
                item.kind
            );
        }
        let (input, updated) = match (&target, op) {
            (Some(item), Op::Update) => {
                ensure!(
                    !input.is_empty(),
                    "input: an update needs at least one field"
                );
                ensure!(
                    input.children().next().is_none(),
                    "children: only a create has them; create a {kind} with a parentId"
                );
                let updated = (kind.check)(item.fields.patched(&input))?;
                let tidy = |name: &String| {
                    (
                        name.clone(),
                        updated.get(name).cloned().unwrap_or(Value::Null),
                    )
                };
                (
                    input
                        .keys()
                        .filter(|name| *name != "children")
                        .map(tidy)
                        .collect(),
                    Some(updated),
                )
            }
            (Some(_), _) => (Fields::new(), None),
            (None, _) => ((kind.check)(input)?, None),
        };
        if let Some(parent) = input.parent() {
            let parent_kind = store.existing_item(parent).context("parentId")?.kind;
            ensure!(
                parent_kind == kind,
                "parentId: {parent} is a {parent_kind}, not a {kind}"
            );
            if let Some(id) = target.as_ref().map(|item| item.id) {
                ensure!(
                    parent != id && !store.is_under(parent, id)?,
                    "parentId: {id} cannot go under itself; that would be a cycle"
                );
            }
        }
        let base = target
            .as_ref()
            .map(|item| store.digest(item.id, op == Op::Delete))
            .transpose()?;
        Ok(Self {
            op,
            content: Content::new(kind, input)?,
            target,
            updated,
            base,
        })
    }

    pub(super) fn target_id(&self) -> Option<Id> {
        self.target.as_ref().map(|item| item.id)
    }

    /// The item as the operation would leave it, or as a delete would find it.
    pub(super) fn outcome(&self) -> &Fields {
        self.updated
            .as_ref()
            .or(self.target.as_ref().map(|item| &item.fields))
            .unwrap_or(self.content.fields())
    }

    pub(super) fn as_revision(&self, author: Author, created_at: Timestamp) -> NewRevision<'_> {
        let (content, heading, base) = (&self.content, self.outcome(), self.base);
        NewRevision {
            content,
            heading,
            base,
            previous: None,
            author,
            correction: None,
            model: None,
            created_at,
        }
    }

    /// Checks a stored draft again. An error of the store itself passes through.
    pub(super) fn of_draft(store: &Store, draft: &Draft) -> Result<Result<Self, Concern>> {
        match Self::new(store, draft.operation.clone()) {
            Err(error) if error.chain().any(|cause| cause.is::<rusqlite::Error>()) => Err(error),
            checked => Ok(checked.map_err(|error| {
                Concern::Impossible(format!("conflict, it cannot be applied: {error:#}"))
            })),
        }
    }

    pub(super) fn doubt(&self, now: Timestamp) -> Option<String> {
        let before = self.target.as_ref().map(|item| &item.fields);
        (self.content.kind().doubt)(before, self.outcome(), now).filter(|_| self.op != Op::Delete)
    }

    /// What the person should be asked before this draft is applied.
    pub(super) fn question(
        &self,
        store: &Store,
        draft: &Draft,
        now: Timestamp,
    ) -> Result<Option<Concern>> {
        let conflict = self
            .target
            .as_ref()
            .map(|item| self.conflict(store, draft, item))
            .transpose()?
            .flatten();
        let reasons: Vec<String> = conflict.into_iter().chain(self.doubt(now)).collect();
        Ok((!reasons.is_empty()).then(|| Concern::Ask(reasons.join(", and "), self.base)))
    }

    fn conflict(&self, store: &Store, draft: &Draft, item: &Item) -> Result<Option<String>> {
        let mut revisions = store.revisions(draft, Bodies::Without)?.into_iter();
        let by_model = revisions.rfind(|revision| {
            revision.author != Author::Person && revision.number <= draft.standing.revision
        });
        let drafted = by_model.map_or(draft.created_at, |revision| revision.created_at);
        if self.base != draft.base {
            let then = store
                .earlier_states(item.id)?
                .into_iter()
                .rfind(|state| state.updated_at <= drafted && item.updated_at > drafted);
            let differs = |name: &&String| {
                then.as_ref()
                    .is_some_and(|then| then.fields.get(*name) != item.fields.get(*name))
            };
            let names: Vec<&str> = item
                .fields
                .keys()
                .filter(differs)
                .map(String::as_str)
                .collect();
            let what = if names.is_empty() {
                String::new()
            } else {
                format!(" ({})", names.join(", "))
            };
            return Ok(Some(format!(
                "conflict: {} has changed since this was drafted{what}",
                item.id
            )));
        }
        let followers = self
            .updated
            .as_ref()
            .map(|updated| cascade(store, item, updated))
            .transpose()?
            .unwrap_or_default();
        let late = followers
            .into_iter()
            .find(|(follower, _)| follower.created_at > drafted);
        Ok(late.map(|(late, _)| {
            format!(
                "conflict: {} was put under {} since this was drafted, and would change too",
                late.id, item.id
            )
        }))
    }
}
