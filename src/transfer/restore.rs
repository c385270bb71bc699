//! Brings back the records of our own exports, with their trees, targets and sessions, into any store.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::{
    Report,
    admit::{self, Admitted, Incoming},
    export::{DraftRecord, state_of},
};
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Op},
    store::{Arrival, Bodies, Content, DraftState, NewRevision, NewSession, Status, Tx, Unsent},
};

/// Ids are set aside as the records come, so an empty store keeps their numbers.
/// A record that refers to another waits until all have come.
pub struct Restorer {
    restore_deleted: bool,
    /// Items up to this id were here before the import.
    newest_before: Option<Id>,
    children: Vec<(Id, Incoming)>,
    drafts: Vec<(Id, String, DraftRecord)>,
}

/// The id that a uid has here. One that was merged into another item names that item.
fn local_id(tx: &Tx, uid: &str) -> Result<Option<Id>> {
    tx.arrived(Arrival::of(&[uid]))?
        .map_or_else(|| tx.id_of_uid(uid), |id| Ok(Some(id)))
}

/// The fields with `parentId` as this store knows it. A parent that is not here leaves the item at the top.
fn reparented(tx: &Tx, fields: &Fields, parent_uid: Option<&str>) -> Result<Fields> {
    let parent = parent_uid
        .map(|uid| local_id(tx, uid))
        .transpose()?
        .flatten();
    let mut fields = fields.clone();
    if fields.parent().is_some() {
        fields["parentId"] = parent.map(|parent| parent.0).into();
    }
    Ok(fields)
}

impl Restorer {
    pub fn new(restore_deleted: bool) -> Self {
        Self {
            restore_deleted,
            newest_before: None,
            children: Vec::new(),
            drafts: Vec::new(),
        }
    }

    /// The fate of a uid that needs no restoring.
    fn settled(&self, tx: &Tx, uid: &str) -> Result<Option<Admitted>> {
        Ok(admit::fate(tx, local_id(tx, uid)?)?
            .filter(|fate| *fate == Admitted::Known || !self.restore_deleted))
    }

    pub fn item(&mut self, tx: &Tx, item: Incoming) -> Result<Option<Admitted>> {
        let export = item.export.as_ref().context("it has no uid")?;
        let newest_before = *self.newest_before.get_or_insert(tx.newest_id()?);
        if let Some(fate) = self.settled(tx, &export.uid)? {
            return Ok(Some(fate));
        }
        // Twins within one export were two items there, and stay two here.
        let twins = tx.duplicates(
            item.content.kind(),
            item.content.identity(),
            &item.origin.project,
        )?;
        if twins.iter().all(|twin| twin.id <= newest_before)
            && let Some(id) = tx.absorb(&item.content, &item.origin.project, true)?
        {
            tx.note_arrival(item.arrival, id)?;
            return Ok(Some(Admitted::Known));
        }
        let id =
            local_id(tx, &export.uid)?.map_or_else(|| tx.adopt_id(&export.uid, export.id), Ok)?;
        if item.content.fields().parent().is_some() {
            self.children.push((id, item));
            return Ok(None);
        }
        tx.insert_item(&item.as_new(id, &item.content))?;
        Ok(Some(Admitted::Added))
    }

    pub fn draft(&mut self, tx: &Tx, name: &str, draft: DraftRecord) -> Result<Option<Admitted>> {
        let known = local_id(tx, &draft.uid)?;
        // A draft that this store has decided keeps its verdict.
        if let Some(standing) = known.map(|id| tx.draft_state(id)).transpose()?.flatten() {
            return Ok(Some(if standing.status == Status::Declined {
                Admitted::Deleted
            } else {
                Admitted::Known
            }));
        }
        let fate = admit::fate(tx, known)?;
        if fate.is_none() {
            self.drafts.push((
                known.map_or_else(|| tx.adopt_id(&draft.uid, Some(draft.id)), Ok)?,
                name.to_owned(),
                draft,
            ));
        }
        Ok(fate)
    }

    pub fn finish(self, tx: &Tx, report: &mut Report) -> Result<()> {
        let coming: HashMap<Id, &Incoming> =
            self.children.iter().map(|(id, item)| (*id, item)).collect();
        for (id, item) in &self.children {
            if tx.item(*id, Bodies::Without)?.is_some() {
                report.count(Admitted::Known);
                continue;
            }
            let mut fields = reparented(
                tx,
                item.content.fields(),
                item.export
                    .as_ref()
                    .and_then(|export| export.parent_uid.as_deref()),
            )?;
            if let Some(parent) = fields.parent() {
                let is_here =
                    coming.contains_key(&parent) || tx.item(parent, Bodies::Without)?.is_some();
                let makes_loop = parent == *id
                    || (tx.first_child(*id)?.is_some() && tx.is_under(parent, *id)?);
                fields["parentId"] = (is_here && !makes_loop).then_some(parent.0).into();
            }
            tx.insert_item(&item.as_new(*id, &Content::new(item.content.kind(), fields)?))?;
            report.count(Admitted::Added);
        }
        for (id, name, draft) in &self.drafts {
            match (tx.draft_state(*id)?, check(draft)) {
                (Some(_), _) => report.count(Admitted::Known),
                (None, Err(error)) => report.fail(name, &error),
                (None, Ok(())) => {
                    restore_draft(tx, *id, draft)?;
                    report.count(Admitted::Added);
                }
            }
        }
        Ok(())
    }
}

fn check(draft: &DraftRecord) -> Result<()> {
    ensure!(
        draft
            .revisions
            .iter()
            .map(|revision| revision.number)
            .eq(1..=draft.revisions.len() as u32),
        "revisions: they must count up from 1"
    );
    ensure!(
        (1..=draft.revisions.len() as u32).contains(&draft.revision),
        "revision: there is no such revision"
    );
    ensure!(
        draft.target_uid.is_some() != (draft.op == Op::Create),
        "targetUid: only an update or a delete has one"
    );
    let mut creates = draft.revisions.iter().filter(|_| draft.op == Op::Create);
    creates.try_for_each(|revision| (draft.kind.check)(revision.input.clone()).map(drop))
}

fn restore_draft(tx: &Tx, id: Id, draft: &DraftRecord) -> Result<()> {
    let run = format!("restored {}", blake3::hash(draft.session_uid.as_bytes()));
    let session = tx.open_session(
        NewSession {
            prompt: &draft.original_prompt,
            origin: &draft.origin,
            run: Some(&run),
        },
        draft.created_at,
    )?;
    let target = draft
        .target_uid
        .as_deref()
        .map(|uid| local_id(tx, uid)?.map_or_else(|| tx.adopt_id(uid, None), Ok))
        .transpose()?;
    let item = target
        .map(|target| tx.item(target, Bodies::With))
        .transpose()?
        .flatten();
    // It is no conflict only if it was none there and the target here is the same.
    let is_same = item
        .as_ref()
        .map(|item| state_of(tx, item, draft.op))
        .transpose()?
        .is_some_and(|state| Some(state) == draft.target_state);
    let digest = target
        .filter(|_| is_same)
        .map(|target| tx.target_digest(target, draft.op))
        .transpose()?;
    let change = if is_same { tx.last_change()? } else { 0 };
    let base = crate::store::Base { change, digest };
    for revision in &draft.revisions {
        let parent_uid = revision
            .input
            .parent()
            .and_then(|parent| draft.parent_uids.get(&parent.0.to_string()));
        let content = &Content::new(
            draft.kind,
            reparented(tx, &revision.input, parent_uid.map(String::as_str))?,
        )?;
        let named = || Fields::from_iter([("title".to_owned(), draft.title.as_str().into())]);
        let heading = &item
            .as_ref()
            .map_or_else(named, |item| item.fields.clone())
            .patched(content.fields());
        let (correction, model) = (revision.correction.as_deref(), revision.model.as_deref());
        let new = NewRevision {
            content,
            heading,
            base,
            previous: revision.previous,
            author: revision.author,
            correction,
            model,
            created_at: revision.created_at,
        };
        match revision.number {
            1 => tx.insert_draft(id, session, draft.op, target, &new)?,
            _ => drop(tx.add_revision(id, &new)?),
        }
    }
    tx.keep_unsent(
        Unsent::Correction(id),
        draft.unsent_correction.as_deref().unwrap_or_default(),
    )?;
    tx.set_draft_state(
        id,
        DraftState {
            status: Status::Pending,
            skipped: draft.skipped,
            revision: draft.revision,
            item_id: None,
        },
    )
}
