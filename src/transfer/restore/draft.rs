//! Restores a pending draft, with its session and its revisions.

use anyhow::{Result, ensure};

use super::{plan::check_plan, uids::Uids};
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Op},
    store::{
        Base, Bodies, Content, DraftState, Fingerprint, Item, NewDraft, NewNote, NewRevision,
        NewSession, Presence, Revision, Status, Tx, Unsent,
    },
    transfer::backup::{self, DraftRecord, NoteRecord},
};

/// A draft's record, with what it refers to in this store.
pub struct IncomingDraft<'a> {
    pub(super) record: &'a DraftRecord,
    pub target: Option<Id>,
    target_item: Option<Item>,
    /// One for each revision.
    contents: Vec<Content>,
}

pub fn check(record: &DraftRecord) -> Result<()> {
    let numbers: Vec<u32> = record
        .revisions
        .iter()
        .map(|revision| revision.number)
        .collect();
    ensure!(
        numbers.is_sorted_by(|one, next| one < next)
            && numbers.iter().all(|number| (1..1 << 30).contains(number)),
        "revisions: each must have a number of its own, from 1 up"
    );
    ensure!(
        numbers.contains(&record.revision),
        "revision: there is no such revision"
    );
    ensure!(
        record.target_uid.is_some() != (record.op == Op::Create),
        "targetUid: only an update or a delete has one"
    );
    if record.op == Op::Create {
        for revision in &record.revisions {
            (record.kind.check)(revision.input.clone())?;
        }
    }
    check_plan(record)
}

impl<'a> IncomingDraft<'a> {
    pub fn new(tx: &Tx, uids: &Uids, record: &'a DraftRecord) -> Result<Self> {
        let mut target = None;
        let mut target_item = None;
        if let Some(uid) = &record.target_uid {
            let id = match uids.id_of(tx, uid)? {
                Some(id) => id,
                None => tx.adopt_id(uid, None)?,
            };
            target = Some(id);
            target_item = tx.item(id, Bodies::With)?;
        }
        let mut contents = Vec::new();
        for revision in &record.revisions {
            let mut input = revision.input.clone();
            if let Some(parent) = input.parent() {
                input.set_parent(match record.parent_uids.get(&parent.0.to_string()) {
                    Some(uid) => uids.id_of(tx, uid)?,
                    None => None,
                });
            }
            contents.push(Content::new(record.kind, input)?);
        }
        Ok(Self {
            record,
            target,
            target_item,
            contents,
        })
    }

    pub fn redacted(&self) -> usize {
        self.contents.iter().map(Content::redacted).sum()
    }

    pub(super) fn revisions(&self) -> impl Iterator<Item = (&Revision, &Content)> {
        self.record.revisions.iter().zip(&self.contents)
    }

    pub(super) fn current(&self) -> Option<(&Revision, &Content)> {
        self.revisions()
            .find(|(revision, _)| revision.number == self.record.revision)
    }

    /// For a draft whose target was here before the import: whether it has nothing to say to this store, now or when
    /// it was first seen.
    pub fn pass_over(&self, tx: &Tx, id: Id) -> Result<bool> {
        let passed_over = Fingerprint::of(&["passed over", &self.record.uid]);
        let Some(target) = self.target else {
            return Ok(false);
        };
        let is_needless = self.record.is_difference
            || tx.presence(target)? == Presence::Gone
            || self.changes_nothing()
            || tx.imported_as(passed_over)?.is_some();
        if is_needless {
            tx.note_imported(passed_over, id)?;
        }
        Ok(is_needless)
    }

    fn changes_nothing(&self) -> bool {
        match (&self.target_item, self.current()) {
            (Some(item), Some((_, content))) if self.record.op == Op::Update => {
                item.fields.patched(content.fields()) == item.fields
            }
            _ => false,
        }
    }

    pub fn insert(&self, tx: &Tx, id: Id) -> Result<()> {
        let record = self.record;
        // Two copies of a store number their sessions alike, so the request tells those apart.
        let session_name = format!("{}\0{}", record.session_uid, record.original_prompt);
        let run = format!("restored {}", blake3::hash(session_name.as_bytes()));
        let session = NewSession {
            prompt: &record.original_prompt,
            origin: &record.origin,
            run: Some(&run),
        };
        let base = self.base(tx)?;
        tx.insert_empty_draft(&NewDraft {
            id,
            session: tx.open_session(session, record.created_at)?,
            kind: record.kind,
            op: record.op,
            target: self.target,
            created_at: record.created_at,
        })?;
        for (revision, content) in self.revisions() {
            let heading = self.heading(content);
            tx.put_revision(
                id,
                revision.number,
                &new_revision(revision, content, &heading, base),
            )?;
        }
        if record.is_difference {
            tx.mark_as_difference(id)?;
        }
        if let Some(correction) = &record.unsent_correction {
            tx.keep_unsent(Unsent::Correction(id), correction)?;
        }
        for note in &record.notes {
            add_note(tx, id, note, |number| number)?;
        }
        let state = DraftState {
            status: Status::Pending,
            skipped: record.skipped,
            revision: record.revision,
            item_id: None,
        };
        tx.set_draft_state(id, state)?;
        self.restore_plan(tx, id)?;
        self.restore_authors(tx, id)
    }

    /// It is no conflict only if it was none there and the target here is the same.
    pub(super) fn base(&self, tx: &Tx) -> Result<Base> {
        let op = self.record.op;
        match &self.target_item {
            Some(item) if Some(backup::target_hash(tx, item, op)?) == self.record.target_state => {
                Ok(Base {
                    change: tx.last_change()?,
                    digest: Some(tx.target_digest(item.id, op)?),
                })
            }
            _ => Ok(Base::default()),
        }
    }

    pub(super) fn heading(&self, content: &Content) -> Fields {
        if let Some(item) = &self.target_item {
            return item.fields.patched(content.fields());
        }
        let mut heading = Fields::new();
        heading.set_title(&self.record.title);
        heading.patched(content.fields())
    }
}

/// `number_here` gives the number that one of their revisions has in this store.
pub(super) fn add_note(
    tx: &Tx,
    draft: Id,
    note: &NoteRecord,
    number_here: impl Fn(u32) -> u32,
) -> Result<()> {
    let new = NewNote {
        revision: number_here(note.revision),
        place: note.place.clone(),
        quote: &note.quote,
        comment: &note.comment,
    };
    let id = tx.insert_note(draft, &new)?;
    if let Some(number) = note.answered_by {
        tx.mark_answered(id, number_here(number))?;
    }
    Ok(())
}

pub(super) fn new_revision<'a>(
    revision: &'a Revision,
    content: &'a Content,
    heading: &'a Fields,
    base: Base,
) -> NewRevision<'a> {
    NewRevision {
        content,
        heading,
        base,
        previous: revision.previous,
        author: revision.author,
        correction: revision.correction.as_deref(),
        model: revision.model.as_deref(),
        created_at: revision.created_at,
    }
}
