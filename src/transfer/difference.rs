//! Puts a difference that an import found up for review, as a draft on the item.

use anyhow::Result;
use serde_json::Value;

use super::{Difference, Report};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Field, Fields, FieldsExt, Op, Sharing},
    store::{Author, Base, Content, Draft, DraftState, Item, NewRevision, NewSession, Tx},
};

/// Where the other version is.
#[derive(Clone, Copy)]
pub enum FoundBy {
    File,
    Backup,
}

impl FoundBy {
    /// The request that its review session is listed under.
    fn prompt(self) -> &'static str {
        match self {
            Self::File => "imported files whose items were also edited here",
            Self::Backup => "differences in an imported backup",
        }
    }
}

/// The input that gives an item these fields of another version, and the ones that follow from them.
pub fn patch(other: &Content, fields: &[&'static Field]) -> Fields {
    let mut patch = Fields::new();
    for field in fields {
        let value = other.fields().get(field.name).cloned();
        patch.insert(field.name.to_owned(), value.unwrap_or(Value::Null));
    }
    for field in other.kind().fields {
        if field.sharing == Sharing::Derived
            && let Some(value) = other.fields().get(field.name)
        {
            patch.insert(field.name.to_owned(), value.clone());
        }
    }
    patch
}

/// Gives the draft that now holds the patch. An item has at most one such draft pending, which takes later differences too.
pub fn propose_update(
    tx: &Tx,
    item: &Item,
    patch: Fields,
    found_by: FoundBy,
    report: &mut Report,
) -> Result<Id> {
    let kind = item.kind;
    let mut earlier = None;
    for draft in tx.pending_drafts_on(item.id)? {
        if draft.operation.op != Op::Update {
            continue;
        }
        if makes_change(&draft, item, &patch) {
            report.duplicates += 1;
            return Ok(draft.id);
        }
        if tx.is_difference(draft.id)? {
            earlier = Some(draft);
        }
    }
    let mut labels = Vec::new();
    for field in kind.fields {
        if field.sharing == Sharing::Compared && patch.contains_key(field.name) {
            labels.push(field.label);
        }
    }
    let draft_id = match earlier {
        Some(draft) => add_to_draft(tx, item, &draft, &patch)?,
        None => insert_draft(tx, item, Op::Update, patch, found_by)?,
    };
    report
        .differences
        .push(difference(item, draft_id, Op::Update, labels));
    Ok(draft_id)
}

pub fn propose_delete(tx: &Tx, item: &Item, report: &mut Report) -> Result<Id> {
    for draft in tx.pending_drafts_on(item.id)? {
        if draft.operation.op == Op::Delete {
            return Ok(draft.id);
        }
    }
    let draft_id = insert_draft(tx, item, Op::Delete, Fields::new(), FoundBy::Backup)?;
    report
        .differences
        .push(difference(item, draft_id, Op::Delete, Vec::new()));
    Ok(draft_id)
}

/// Whether accepting the draft would leave every compared field of the patch as the patch has it.
fn makes_change(draft: &Draft, item: &Item, patch: &Fields) -> bool {
    for field in item.kind.fields {
        if field.sharing == Sharing::Compared
            && let Some(value) = patch.get(field.name)
            && draft.operation.input.get(field.name) != Some(value)
        {
            return false;
        }
    }
    true
}

fn difference(item: &Item, draft_id: Id, op: Op, fields: Vec<&'static str>) -> Difference {
    Difference {
        id: item.id,
        title: item.fields.title().to_owned(),
        draft_id,
        op,
        fields,
    }
}

fn insert_draft(tx: &Tx, item: &Item, op: Op, input: Fields, found_by: FoundBy) -> Result<Id> {
    // In the item's own project, the draft needs no question about reaching into another.
    let origin = Origin {
        project: item.origin.project.clone(),
        folder: item.origin.folder.clone(),
        ..Origin::default()
    };
    let session = NewSession {
        prompt: found_by.prompt(),
        origin: &origin,
        run: Some(found_by.prompt()),
    };
    let session = tx.open_session(session, tx.now)?;
    let heading = item.fields.patched(&input);
    let content = Content::new(item.kind, input)?;
    let base = Base {
        change: tx.last_change()?,
        digest: Some(tx.target_digest(item.id, op)?),
    };
    let id = tx.new_id()?;
    tx.insert_draft(
        id,
        session,
        op,
        Some(item.id),
        &revision(tx, &content, &heading, base),
    )?;
    tx.mark_as_difference(id)?;
    Ok(id)
}

fn add_to_draft(tx: &Tx, item: &Item, draft: &Draft, patch: &Fields) -> Result<Id> {
    let input = draft.operation.input.patched(patch);
    let heading = item.fields.patched(&input);
    let content = Content::new(item.kind, input)?;
    let next = NewRevision {
        previous: Some(draft.state.revision),
        ..revision(tx, &content, &heading, draft.base)
    };
    let revision = tx.add_revision(draft.id, &next)?;
    tx.set_draft_state(
        draft.id,
        DraftState {
            revision,
            ..draft.state
        },
    )?;
    Ok(draft.id)
}

fn revision<'a>(tx: &Tx, content: &'a Content, heading: &'a Fields, base: Base) -> NewRevision<'a> {
    NewRevision {
        content,
        heading,
        base,
        previous: None,
        author: Author::Proposer,
        correction: None,
        model: None,
        created_at: tx.now,
    }
}
