//! The records of a backup. They name each other by uid, since ids may differ where they are restored.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    base::{id::Id, origin::Origin},
    kind::{self, Fields, FieldsExt, Kind, Op},
    store::{AuthorSession, Bodies, Deletion, Draft, Item, Note, Plan, Revision, Store, Unsent},
};

/// A pending draft.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DraftRecord {
    pub uid: String,
    pub id: Id,
    #[serde(deserialize_with = "kind::kind_of_draft")]
    pub kind: Kind,
    pub op: Op,
    pub title: String,
    pub target_uid: Option<String>,
    /// A hash of the target, unless the draft is in conflict with it.
    pub target_state: Option<String>,
    /// The uid of each parent that the revisions name.
    pub parent_uids: BTreeMap<String, String>,
    pub session_uid: String,
    pub original_prompt: String,
    pub created_at: Timestamp,
    pub skipped: bool,
    pub revision: u32,
    pub revisions: Vec<Revision>,
    pub unsent_correction: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<NoteRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<AuthorSession>,
    /// The corrections that its author has not answered, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent_back: Vec<SendBackRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanRecord>,
    /// An import made it, so it means nothing to the store that the difference came from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_difference: bool,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NoteRecord {
    pub quote: String,
    pub comment: String,
    pub revision: u32,
    /// In bytes of that revision's text. If the quote is not there, it is looked for.
    pub place: Range<usize>,
    pub answered_by: Option<u32>,
}

#[derive(Deserialize, Serialize)]
pub struct SendBackRecord {
    pub text: String,
    /// The notes that went with it, by their places among the draft's, from 0.
    pub notes: Vec<usize>,
}

/// The version of a plan that its author submitted last.
#[derive(Deserialize, Serialize)]
pub struct PlanRecord {
    pub revision: u32,
    /// The numbers of its masks.
    pub masks: Range<u32>,
}

/// A revision of a draft that would be too long for one line.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RevisionRecord {
    /// The draft's uid.
    pub revision_of: String,
    pub revision: Revision,
}

/// An item that was deleted. It holds none of the item's text.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeletionRecord {
    pub uid: String,
    pub id: Id,
    /// How often.
    pub deleted: u32,
    /// It was an untouched capture.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub captured: bool,
    pub created_at: Option<Timestamp>,
}

impl DraftRecord {
    /// It has those revisions that are not damaged.
    pub fn of(store: &Store, draft: Draft) -> Result<Self> {
        let mut revisions = store.revisions(&draft, Bodies::With)?;
        revisions.retain(|revision| !revision.is_damaged);
        let mut parent_uids = BTreeMap::new();
        for revision in &revisions {
            if let Some(parent) = revision.input.parent() {
                parent_uids.insert(parent.0.to_string(), store.uid(parent)?);
            }
        }
        let op = draft.operation.op;
        let mut target_uid = None;
        let mut target_state = None;
        if let Some(target) = draft.operation.target {
            target_uid = Some(store.uid(target)?);
            if Some(store.target_digest(target, op)?) == draft.base.digest
                && let Some(item) = store.item(target, Bodies::With)?
            {
                target_state = Some(target_hash(store, &item, op)?);
            }
        }
        Ok(Self {
            authors: store.author_sessions(draft.id)?,
            sent_back: send_backs_of(&draft),
            plan: store.plan(draft.id)?.map(PlanRecord::of).transpose()?,
            uid: store.uid(draft.id)?,
            id: draft.id,
            kind: draft.operation.kind,
            op,
            title: draft.title,
            target_uid,
            target_state,
            parent_uids,
            session_uid: format!("{}-s{}", store.identity()?, draft.session_id),
            original_prompt: draft.original_prompt,
            created_at: draft.created_at,
            skipped: draft.state.skipped,
            revision: draft.state.revision,
            revisions,
            unsent_correction: store.unsent(Unsent::Correction(draft.id))?,
            notes: draft.notes.into_iter().map(NoteRecord::from).collect(),
            is_difference: store.is_difference(draft.id)?,
            origin: draft.origin,
        })
    }

    /// Takes out every revision but the current one.
    pub fn split_off_revisions(&mut self) -> Vec<RevisionRecord> {
        let mut records = Vec::new();
        for revision in std::mem::take(&mut self.revisions) {
            if revision.number == self.revision {
                self.revisions.push(revision);
            } else {
                let revision_of = self.uid.clone();
                records.push(RevisionRecord {
                    revision_of,
                    revision,
                });
            }
        }
        records
    }
}

fn send_backs_of(draft: &Draft) -> Vec<SendBackRecord> {
    let mut records = Vec::new();
    for send_back in &draft.send_backs {
        let mut notes = Vec::new();
        for (index, note) in draft.notes.iter().enumerate() {
            if note.send_back == Some(send_back.id) {
                notes.push(index);
            }
        }
        let text = send_back.text.clone();
        records.push(SendBackRecord { text, notes });
    }
    records
}

impl PlanRecord {
    fn of(plan: Plan) -> Result<Self> {
        let masks = plan.version.masks;
        Ok(Self {
            revision: plan.version.revision,
            masks: masks.start.try_into()?..masks.end.try_into()?,
        })
    }
}

impl From<Note> for NoteRecord {
    fn from(note: Note) -> Self {
        Self {
            quote: note.quote,
            comment: note.comment,
            revision: note.revision,
            place: note.place,
            answered_by: note.answered_by,
        }
    }
}

impl DeletionRecord {
    pub fn of(store: &Store, deletion: &Deletion) -> Result<Self> {
        Ok(Self {
            uid: store.uid(deletion.id)?,
            id: deletion.id,
            deleted: deletion.times,
            captured: deletion.was_capture,
            created_at: deletion.created_at,
        })
    }
}

/// An item with its uids. This much is also the front matter of its Markdown.
pub fn item_record(store: &Store, item: &Item) -> Result<Fields> {
    let mut record = kind::to_fields(item);
    record.shift_remove("path");
    record.insert("uid".into(), store.uid(item.id)?.into());
    if let Some(parent) = item.fields.parent() {
        record.insert("parentUid".into(), store.uid(parent)?.into());
    }
    Ok(record)
}

/// Adds the note that the item follows, so that it goes on following it where it is restored.
pub fn add_note_link(store: &Store, item: &Item, record: &mut Fields) -> Result<()> {
    if item.path.is_some()
        && let Some(link) = store.find_note_link(item.id, |link| !link.is_gone)?
    {
        record.insert("path".into(), link.path.into());
        record.insert("fileState".into(), serde_json::to_value(link.state)?);
    }
    Ok(())
}

/// Adds the hashes of the values that the item has had, by which another store tells older from newer.
pub fn add_replaced_values(store: &Store, item: &Item, record: &mut Fields) -> Result<()> {
    let replaced = store.replaced_values(item.id)?;
    if !replaced.is_empty() {
        record.insert("replaced".into(), serde_json::to_value(replaced)?);
    }
    Ok(())
}

/// A hash of what an operation would change, the same in any store.
pub fn target_hash(store: &Store, target: &Item, op: Op) -> Result<String> {
    let mut states = vec![target.fields.clone()];
    if op == Op::Delete {
        states.extend(
            store
                .descendants(target.id)?
                .into_iter()
                .map(|item| item.fields),
        );
    }
    for fields in &mut states {
        // A parent's id differs from store to store.
        fields.set_parent(Some(Id(0)));
    }
    Ok(blake3::hash(serde_json::to_string(&states)?.as_bytes()).to_string())
}
