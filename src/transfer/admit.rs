//! Lets one imported or captured item into the library, without making a duplicate.

use anyhow::Result;

use super::incoming::{Capture, Incoming};
use crate::{
    base::{id::Id, text},
    kind::{FieldsExt, Op, source},
    store::{Author, Base, Content, Item, NewItem, NewRevision, NewSession, Tx},
};

/// What became of one entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Added,
    /// It became a new revision of an item or a draft.
    Revised,
    /// The library had the same thing, which now has this one's addresses and tags too.
    Merged,
    /// The library has had it before.
    Known,
    /// The person deleted or declined it earlier.
    Deleted,
    /// How it differs from the library's item waits as a draft.
    Differs,
    /// It refers to other records, and is dealt with once all have been read.
    Postponed,
}

pub struct Admitted {
    pub id: Id,
    pub outcome: Outcome,
}

/// Admits it, and notes its fingerprints so that an import can be repeated.
pub fn admit(tx: &Tx, incoming: &Incoming) -> Result<Outcome> {
    let admitted = match incoming.capture {
        Capture::ModelText => propose(tx, incoming)?,
        _ => merge_or_insert(tx, incoming)?,
    };
    note_fingerprints(tx, incoming, admitted.id)?;
    Ok(admitted.outcome)
}

/// Makes it a pending draft, unless the library or the queue has it already.
fn propose(tx: &Tx, incoming: &Incoming) -> Result<Admitted> {
    let Incoming {
        content, origin, ..
    } = incoming;
    let known = match tx.find_merge(incoming.as_newcomer())? {
        Some(merge) => Some(merge.saved.id),
        None => tx
            .pending_twin(Op::Create, None, content, &origin.project)?
            .map(|twin| twin.id),
    };
    if let Some(id) = known {
        let outcome = Outcome::Known;
        return Ok(Admitted { id, outcome });
    }
    let run = format!("indexed {}", origin.session.as_deref().unwrap_or_default());
    let session = NewSession {
        prompt: "written and indexed by the agent",
        origin,
        run: Some(&run),
    };
    let session = tx.open_session(session, incoming.created_at)?;
    let first = NewRevision {
        content,
        heading: content.fields(),
        base: Base::default(),
        previous: None,
        author: Author::Proposer,
        correction: None,
        model: None,
        created_at: incoming.created_at,
    };
    let id = tx.new_id()?;
    tx.insert_draft(id, session, Op::Create, None, &first)?;
    let outcome = Outcome::Added;
    Ok(Admitted { id, outcome })
}

pub fn note_fingerprints(tx: &Tx, incoming: &Incoming, id: Id) -> Result<()> {
    for fingerprint in incoming.fingerprints() {
        tx.note_imported(fingerprint, id)?;
    }
    Ok(())
}

pub fn merge_or_insert(tx: &Tx, incoming: &Incoming) -> Result<Admitted> {
    if let Some(merge) = tx.find_merge(incoming.as_newcomer())? {
        let id = merge.saved.id;
        tx.merge(merge, &incoming.as_item(id))?;
        let outcome = Outcome::Merged;
        return Ok(Admitted { id, outcome });
    }
    if let Some(earlier) = earlier_capture(tx, incoming)?
        && let Some(outcome) = update_capture(tx, &earlier, incoming)?
    {
        let id = earlier.id;
        return Ok(Admitted { id, outcome });
    }
    let id = tx.new_id()?;
    tx.insert_item(&incoming.as_item(id))?;
    let outcome = Outcome::Added;
    Ok(Admitted { id, outcome })
}

/// The untouched capture of the same page. One with further addresses still stands for what those gave.
fn earlier_capture(tx: &Tx, incoming: &Incoming) -> Result<Option<Item>> {
    if !matches!(incoming.capture, Capture::PartOfPage | Capture::WholePage) {
        return Ok(None);
    }
    let url = source::KIND
        .url_of(incoming.content.fields())
        .unwrap_or_default();
    let mut captures = tx.captures_of(url, &incoming.origin.project)?.into_iter();
    Ok(captures.find(|item| source::is_single_page(&item.fields)))
}

/// A newer whole page replaces the earlier capture, and an older one adds nothing to it.
/// A partial one that the earlier capture does not cover gives None, and is kept beside it.
fn update_capture(tx: &Tx, earlier: &Item, incoming: &Incoming) -> Result<Option<Outcome>> {
    let kind = source::KIND;
    let fields = incoming.content.fields();
    let old = earlier.fields.text(kind.body);
    let new = fields.text(kind.body);
    if incoming.capture == Capture::PartOfPage {
        return Ok(continues(old, new).then_some(Outcome::Known));
    }
    let completes_it = new.len() > old.len() && continues(new, old);
    if incoming.created_at < earlier.updated_at && !completes_it {
        return Ok(Some(Outcome::Known));
    }
    let combined = (kind.check)(source::combine(fields, &earlier.fields))?;
    tx.replace_item(&NewItem {
        content: &Content::new(kind, combined)?,
        created_at: earlier.created_at,
        ..incoming.as_item(earlier.id)
    })?;
    Ok(Some(Outcome::Revised))
}

/// The last tenth of a page that was cut may be a notice that says so.
fn continues(longer: &str, shorter: &str) -> bool {
    longer.starts_with(text::head(shorter, shorter.len() / 10 * 9))
}
