//! Brings the records of our own exports into any store: it adds what is new, and puts what differs up for review.
//!
//! Ids are set aside as the records come, so an empty store keeps their numbers. A record that refers to another waits
//! until all have come.

mod authors;
mod compare;
mod draft;
mod item;
mod pending;
mod plan;
mod rule;
mod uids;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use anyhow::{Context, Result};

use self::{
    compare::{Compared, Theirs, Update},
    draft::IncomingDraft,
    uids::{Lookup, Traits, Uids},
};
pub use self::{
    pending::remember_closed_notes,
    rule::{check_rule, offer_rule},
};
use super::{
    DeletedItems, Report,
    admit::Outcome,
    backup::{DeletionRecord, DraftRecord, RevisionRecord},
    difference::{self, FoundBy},
    earlier::{self, EarlierImports},
    incoming::{ExportFacts, Incoming},
    read::EntryName,
};
use crate::{
    base::id::Id,
    kind::FieldsExt,
    store::{Bodies, Content, Fingerprint, Presence, Replaced, Revision, Status, Tx, ValueHash},
};

#[derive(Default)]
pub struct Restorer {
    uids: Uids,
    /// The items that a record of this import stands for. Two records were two items there, and stay two here.
    claimed: HashSet<Id>,
    /// The ids that this store first heard of in this import.
    new_ids: HashSet<Id>,
    children: Vec<Child>,
    drafts: Vec<WaitingDraft>,
    /// By the uid of their draft.
    loose_revisions: HashMap<String, Vec<Revision>>,
    updates: Vec<Update>,
    /// The items that were deleted there, each with the fingerprint of that deletion.
    deletions: BTreeMap<Id, Fingerprint>,
    has_started: bool,
}

struct Child {
    id: Id,
    record: Incoming,
}

struct WaitingDraft {
    id: Id,
    name: EntryName,
    record: DraftRecord,
}

fn facts(record: &Incoming) -> Result<&ExportFacts> {
    record.export.as_ref().context("it has no uid")
}

fn theirs<'a>(record: &'a Incoming, content: &'a Content) -> Result<Theirs<'a>> {
    let replaced = &facts(record)?.replaced;
    Ok(Theirs {
        record,
        content,
        replaced,
    })
}

impl Restorer {
    pub fn item(
        &mut self,
        tx: &Tx,
        record: Incoming,
        deleted_items: DeletedItems,
        earlier: &EarlierImports,
        report: &mut Report,
    ) -> Result<Outcome> {
        if !self.has_started {
            self.has_started = true;
            tx.drop_damaged_bookkeeping()?;
        }
        let facts = facts(&record)?;
        let lookup = item::look_up(tx, &record, earlier)?;
        let mut presence = Presence::Unused;
        if let Lookup::Known(id) = lookup {
            self.uids.insert(&facts.uid, id);
            self.claimed.insert(id);
            presence = tx.presence(id)?;
            if let Some(outcome) = item::left_out(tx, id, presence, &record, deleted_items)? {
                return Ok(outcome);
            }
        }
        if matches!(presence, Presence::Gone | Presence::Unused)
            && self.merge(tx, &record, &lookup)?
        {
            return Ok(Outcome::Merged);
        }
        let id = self.id_for(tx, lookup, &facts.uid, facts.id)?;
        self.claimed.insert(id);
        if record.content.fields().parent().is_some() {
            self.children.push(Child { id, record });
            return Ok(Outcome::Postponed);
        }
        self.place(tx, id, theirs(&record, &record.content)?, report)
    }

    fn id_for(&mut self, tx: &Tx, lookup: Lookup, uid: &str, old_id: Option<Id>) -> Result<Id> {
        let id = match lookup {
            Lookup::Known(id) => id,
            Lookup::New(own_uid) => tx.adopt_id(&own_uid, old_id)?,
        };
        if tx.presence(id)? == Presence::Unused {
            self.new_ids.insert(id);
        }
        self.uids.insert(uid, id);
        Ok(id)
    }

    /// The same thing may have been saved on both machines. The two are then one item from now on.
    fn merge(&mut self, tx: &Tx, record: &Incoming, lookup: &Lookup) -> Result<bool> {
        let Some(merge) = tx.find_merge(record.as_newcomer())? else {
            return Ok(false);
        };
        let id = merge.saved.id;
        if !self.claimed.insert(id) {
            return Ok(false);
        }
        tx.merge(merge, &record.as_item(id))?;
        compare::mark_as_older(tx, id, theirs(record, &record.content)?)?;
        let uid = &facts(record)?.uid;
        match lookup {
            Lookup::New(own_uid) => uids::note_merged(tx, own_uid, id)?,
            Lookup::Known(_) => uids::note_merged(tx, uid, id)?,
        }
        self.uids.insert(uid, id);
        Ok(true)
    }

    fn place(&mut self, tx: &Tx, id: Id, theirs: Theirs, report: &mut Report) -> Result<Outcome> {
        if tx.presence(id)? != Presence::Item {
            item::insert(tx, id, theirs, report)?;
            if uids::is_numbered(&facts(theirs.record)?.uid) {
                earlier::note_restored(tx, id)?;
            }
            return Ok(Outcome::Added);
        }
        match compare::compare(tx, id, theirs, report)? {
            Compared::Done(outcome) => Ok(outcome),
            Compared::Differs(update) => {
                self.updates.push(update);
                Ok(Outcome::Differs)
            }
        }
    }

    pub fn draft(&mut self, tx: &Tx, name: &EntryName, record: DraftRecord) -> Result<Outcome> {
        let traits = Traits::Draft {
            kind: record.kind,
            title: &record.title,
            created_at: record.created_at,
        };
        let lookup = uids::look_up(tx, &record.uid, &traits)?;
        let id = self.id_for(tx, lookup, &record.uid, Some(record.id))?;
        // A draft that this store has decided keeps its verdict.
        match (
            tx.presence(id)?,
            tx.draft_state(id)?.map(|state| state.status),
        ) {
            (Presence::Item, _) | (_, Some(Status::Accepted)) => Ok(Outcome::Known),
            (Presence::Gone, _) => Ok(Outcome::Deleted),
            (Presence::PendingDraft | Presence::Unused, _) => {
                let name = name.clone();
                self.drafts.push(WaitingDraft { id, name, record });
                Ok(Outcome::Postponed)
            }
        }
    }

    pub fn revision(&mut self, record: RevisionRecord) {
        let revisions = self.loose_revisions.entry(record.revision_of).or_default();
        revisions.push(record.revision);
    }

    pub fn deletion(&mut self, tx: &Tx, record: &DeletionRecord) -> Result<()> {
        let created_at = record.created_at;
        let lookup = uids::look_up(tx, &record.uid, &Traits::Deletion { created_at })?;
        let id = self.id_for(tx, lookup, &record.uid, Some(record.id))?;
        let exists = if record.captured {
            ValueHash::EXISTS_AS_CAPTURE
        } else {
            ValueHash::EXISTS
        };
        let mut counts = Replaced::default();
        match tx.presence(id)? {
            Presence::PendingDraft => return Ok(()),
            // This store can then tell a third one, and never takes the item from an older backup.
            Presence::Gone | Presence::Unused => counts.set(exists, record.deleted),
            Presence::Item if record.captured && tx.is_capture(id)? != Some(true) => {
                return difference::withdraw_deletion(tx, id);
            }
            Presence::Item => {
                if tx.replaced_values(id)?.times(exists) < record.deleted {
                    self.deletions
                        .insert(id, compare::offered(id, exists, record.deleted));
                }
                counts.set(exists, record.deleted.saturating_sub(1));
            }
        }
        tx.learn_replaced(id, &counts)
    }

    pub fn finish(mut self, tx: &Tx, report: &mut Report) -> Result<()> {
        self.place_children(tx, report)?;
        for waiting in std::mem::take(&mut self.drafts) {
            self.restore_draft(tx, waiting, report)?;
        }
        // Finishing a todo finishes those under it, so their own changes are reviewed first.
        let mut updates = std::mem::take(&mut self.updates);
        updates.sort_by_key(|update| Reverse(update.has_parent.then_some(update.item)));
        for update in updates {
            update.propose(tx, report)?;
        }
        self.propose_deletions(tx, report)
    }

    fn place_children(&mut self, tx: &Tx, report: &mut Report) -> Result<()> {
        let children = std::mem::take(&mut self.children);
        let coming: HashSet<Id> = children.iter().map(|child| child.id).collect();
        for child in &children {
            let mut fields = child.record.content.fields().clone();
            fields.set_parent(self.parent_here(tx, child, &coming)?);
            let content = Content::new(child.record.content.kind(), fields)?;
            let outcome = self.place(tx, child.id, theirs(&child.record, &content)?, report)?;
            report.count(outcome);
        }
        Ok(())
    }

    /// If its parent is not here, or lies under it, an item stays where it is: for a new one, at the top.
    fn parent_here(&self, tx: &Tx, child: &Child, coming: &HashSet<Id>) -> Result<Option<Id>> {
        let present_parent = tx.parent_of(child.id)?;
        let Some(uid) = &facts(&child.record)?.parent_uid else {
            return Ok(present_parent);
        };
        let Some(parent) = self
            .uids
            .id_of(tx, uid)?
            .filter(|parent| Some(*parent) != present_parent)
        else {
            return Ok(present_parent);
        };
        let is_here = coming.contains(&parent) || tx.presence(parent)? == Presence::Item;
        // An existing item moves only by a draft, which is checked when it is accepted.
        let makes_loop = tx.presence(child.id)? != Presence::Item
            && tx.first_child(child.id)?.is_some()
            && tx.is_under(parent, child.id)?;
        if is_here && parent != child.id && !makes_loop {
            return Ok(Some(parent));
        }
        Ok(present_parent)
    }

    fn restore_draft(&mut self, tx: &Tx, waiting: WaitingDraft, report: &mut Report) -> Result<()> {
        let WaitingDraft {
            id,
            name,
            mut record,
        } = waiting;
        if let Some(revisions) = self.loose_revisions.remove(&record.uid) {
            record.revisions.extend(revisions);
            record.revisions.sort_by_key(|revision| revision.number);
            record.revisions.dedup_by_key(|revision| revision.number);
        }
        if let Err(error) = draft::check(&record) {
            report.fail(&name.to_string(), &error);
            return Ok(());
        }
        let incoming = IncomingDraft::new(tx, &self.uids, &record)?;
        let has_new_target = incoming
            .target
            .is_some_and(|target| self.new_ids.contains(&target));
        let outcome = match tx.presence(id)? {
            Presence::PendingDraft => incoming.update(tx, id, report)?,
            Presence::Unused if incoming.is_own_version(tx, &self.uids)? => Outcome::Known,
            Presence::Unused if has_new_target || !incoming.pass_over(tx, id)? => {
                incoming.insert(tx, id)?;
                Outcome::Added
            }
            _ => Outcome::Known,
        };
        report.count(outcome);
        if outcome != Outcome::Known {
            report.count_redactions(&name.file, incoming.redacted());
        }
        Ok(())
    }

    fn propose_deletions(&self, tx: &Tx, report: &mut Report) -> Result<()> {
        for (id, &fingerprint) in &self.deletions {
            let goes_with_parent = tx
                .parent_of(*id)?
                .is_some_and(|parent| self.deletions.contains_key(&parent));
            // Two of their items may be one here, and they may have deleted only one.
            let lives_on_there = self.claimed.contains(id);
            if goes_with_parent || lives_on_there || tx.imported_as(fingerprint)?.is_some() {
                continue;
            }
            if let Some(item) = tx.item(*id, Bodies::Without)? {
                let draft = difference::propose_delete(tx, &item, FoundBy::Backup, report)?;
                tx.note_imported(fingerprint, draft)?;
            }
        }
        Ok(())
    }
}
