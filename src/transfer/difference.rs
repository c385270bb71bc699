//! Puts a difference that an import found up for review, as a draft on the item.

use anyhow::Result;
use serde_json::Value;

use super::{Difference, DifferenceReason, Report};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Field, Fields, FieldsExt, Op, Sharing},
    store::{
        Author, Base, Bodies, Content, Draft, DraftState, FieldValue, Item, NewRevision,
        NewSession, Status, Tx,
    },
};

/// Where the other version is.
#[derive(Clone, Copy)]
pub enum FoundBy {
    File,
    /// A later version of the file, which another item follows.
    LaterFile,
    Backup,
}

impl FoundBy {
    /// The request that its review session is listed under.
    fn prompt(self) -> &'static str {
        match self {
            Self::File => "imported files whose items were also edited here",
            Self::LaterFile => "earlier versions of imported files",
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

/// Where both sides have changed the tags or the addresses, the patch gets those of both.
/// `unknown_there` are the values of the item that the other version has never had.
pub fn keep_our_additions(
    tx: &Tx,
    item: &Item,
    theirs: &Content,
    unknown_there: &[FieldValue],
    patch: &mut Fields,
) -> Result<()> {
    let kind = item.kind;
    let Ok(united) = (kind.check)((kind.unite)(theirs.fields(), &item.fields)) else {
        return Ok(());
    };
    let united = Content::new(kind, united)?;
    let their_values = tx.values_of_content(theirs)?;
    for both in tx.values_of_content(&united)? {
        let name = both.field.name;
        let Some(ours) = unknown_there.iter().find(|ours| ours.field.name == name) else {
            continue;
        };
        if both.hash == ours.hash {
            patch.shift_remove(name);
        } else if patch.contains_key(name)
            && !their_values.iter().any(|value| value.hash == both.hash)
        {
            patch.insert(
                name.to_owned(),
                united.fields().get(name).cloned().unwrap_or_default(),
            );
        }
    }
    Ok(())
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
        Some(draft) => revise(tx, item, &draft, draft.operation.input.patched(&patch))?,
        None => insert_draft(tx, item, Op::Update, patch, found_by)?,
    };
    report.differences.push(Difference {
        fields: labels,
        ..difference(item, draft_id, Op::Update, DifferenceReason::Changed)
    });
    Ok(draft_id)
}

pub fn propose_delete(tx: &Tx, item: &Item, found_by: FoundBy, report: &mut Report) -> Result<Id> {
    for draft in tx.pending_drafts_on(item.id)? {
        if draft.operation.op == Op::Delete {
            return Ok(draft.id);
        }
    }
    let draft_id = insert_draft(tx, item, Op::Delete, Fields::new(), found_by)?;
    let reason = match found_by {
        FoundBy::LaterFile => DifferenceReason::Superseded,
        FoundBy::File | FoundBy::Backup => DifferenceReason::Deleted,
    };
    report
        .differences
        .push(difference(item, draft_id, Op::Delete, reason));
    Ok(draft_id)
}

/// Takes the values that their source has taken back out of an item's pending differences.
pub fn withdraw_values(tx: &Tx, id: Id, is_taken_back: impl Fn(&FieldValue) -> bool) -> Result<()> {
    for draft in untouched_differences(tx, id, Op::Update)? {
        let Some(item) = tx.item(id, Bodies::With)? else {
            continue;
        };
        let mut input = draft.operation.input.clone();
        let proposed = Content::new(item.kind, item.fields.patched(&input))?;
        let values = tx.values_of_content(&proposed)?;
        for value in &values {
            if is_taken_back(value) {
                input.shift_remove(value.field.name);
            }
        }
        if !values
            .iter()
            .any(|value| input.contains_key(value.field.name))
        {
            withdraw(tx, &draft)?;
        } else if input != draft.operation.input {
            revise(tx, &item, &draft, input)?;
        }
    }
    Ok(())
}

pub fn withdraw_deletion(tx: &Tx, id: Id) -> Result<()> {
    for draft in untouched_differences(tx, id, Op::Delete)? {
        withdraw(tx, &draft)?;
    }
    Ok(())
}

/// The pending drafts that an import made on an item, and into which the person has put no work.
fn untouched_differences(tx: &Tx, id: Id, op: Op) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    for draft in tx.pending_drafts_on(id)? {
        let revisions = tx.revisions(&draft, Bodies::Without)?;
        let is_untouched = draft.notes.is_empty()
            && revisions
                .iter()
                .all(|revision| revision.author == Author::Proposer);
        if draft.operation.op == op && is_untouched && tx.is_difference(draft.id)? {
            drafts.push(draft);
        }
    }
    Ok(drafts)
}

fn withdraw(tx: &Tx, draft: &Draft) -> Result<()> {
    let status = Status::Withdrawn;
    tx.set_draft_state(
        draft.id,
        DraftState {
            status,
            ..draft.state
        },
    )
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

fn difference(item: &Item, draft_id: Id, op: Op, reason: DifferenceReason) -> Difference {
    Difference {
        id: item.id,
        title: item.fields.title().to_owned(),
        draft_id,
        op,
        fields: Vec::new(),
        reason,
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

fn revise(tx: &Tx, item: &Item, draft: &Draft, input: Fields) -> Result<Id> {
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
