//! Finds the item that an earlier import made of an entry.
//!
//! An entry is known by its fingerprints. Those of version 0.1.0 need more care: it merged sources with equal text
//! whatever their titles, it redacted by other rules, and it kept no paths.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::{
    Report,
    difference::{self, FoundBy},
    incoming::{Incoming, fingerprint_of},
    read::first_release,
};
use crate::{
    base::id::Id,
    kind::FieldsExt,
    redact,
    store::{Bodies, Content, Fingerprint, Item, NewItem, Store, Tx},
};

/// Beyond this, a title says nothing of which item an entry was.
const MOST_WITH_ONE_TITLE: usize = 1000;

/// Set in a store that has been given items of version 0.1.0 by a backup.
const HAS_RESTORED: &str = "has_restored_early_items";

pub struct EarlierImports {
    /// The last id of version 0.1.0.
    last_early_id: Id,
    /// Its sources by title, read when they are first needed.
    ids_by_title: Option<HashMap<String, Vec<Id>>>,
    candidates: HashMap<String, Vec<Candidate>>,
    /// By title, the notes that this import has found an early item for.
    found_paths: BTreeMap<String, Vec<String>>,
}

/// An early source, as it first was.
struct Candidate {
    item: Item,
    text_hash: String,
}

/// The item that version 0.1.0 made of a note, and what it read in the note then.
pub struct EarlyNote {
    pub id: Id,
    pub content: Content,
}

impl EarlierImports {
    pub fn new(store: &Store) -> Result<Self> {
        Ok(Self {
            last_early_id: store.last_early_id()?,
            ids_by_title: None,
            candidates: HashMap::new(),
            found_paths: BTreeMap::new(),
        })
    }

    /// The id that an entry was given, whether or not that item still exists.
    pub fn find(&mut self, store: &Store, entry: &Incoming) -> Result<Option<Id>> {
        if let Some(id) = self.find_by_fingerprint(store, entry)? {
            return Ok(Some(id));
        }
        for candidate in self.candidates(store, entry)? {
            if candidate.was_redacted_from(store, entry)? {
                return Ok(Some(candidate.item.id));
            }
        }
        Ok(None)
    }

    /// For a note that no item follows yet. Its file may have changed since.
    pub fn find_note(
        &mut self,
        store: &Store,
        note: &Incoming,
        path: &str,
    ) -> Result<Option<EarlyNote>> {
        let has_restored = store.setting(HAS_RESTORED)?.is_some();
        if self.last_early_id == Id(0) && !has_restored {
            return Ok(None);
        }
        let first_reading = first_release::reading_of(note);
        let reading = first_reading.as_ref().unwrap_or(note);
        if let Some(early) = self.find_imported_note(store, reading, path)? {
            let paths = self
                .found_paths
                .entry(reading.title().to_owned())
                .or_default();
            paths.push(path.to_owned());
            return Ok(Some(early));
        }
        // A backup has no fingerprints. A note that is read as it was then is simply merged with its item.
        if has_restored
            && let Some(reading) = first_reading
            && let Some(merge) = store.find_merge(reading.as_newcomer())?
            && store.imported_as(restored(merge.saved.id))?.is_some()
            && !store.follows_a_note(merge.saved.id)?
        {
            let id = merge.saved.id;
            let content = reading.content;
            return Ok(Some(EarlyNote { id, content }));
        }
        Ok(None)
    }

    fn find_imported_note(
        &mut self,
        store: &Store,
        reading: &Incoming,
        path: &str,
    ) -> Result<Option<EarlyNote>> {
        let kind = reading.content.kind();
        if let Some(id) = self.find_by_fingerprint(store, reading)?
            && !store.follows_a_note(id)?
        {
            let content = Content::new(kind, reading.content.fields().clone())?;
            return Ok(Some(EarlyNote { id, content }));
        }
        // A file that changed came in once for each version, and the latest is the one to follow it.
        for candidate in self.candidates(store, reading)?.iter().rev() {
            let id = candidate.item.id;
            let is_this_note = candidate.was_imported_from(store, path)?
                || candidate.was_redacted_from(store, reading)?;
            if is_this_note && !store.follows_a_note(id)? {
                let content = Content::new(kind, candidate.item.fields.clone())?;
                return Ok(Some(EarlyNote { id, content }));
            }
        }
        Ok(None)
    }

    /// Version 0.1.0 made an item of each version of a file. Those that no file follows are put up for deletion.
    pub fn propose_superseded(&mut self, tx: &Tx, report: &mut Report) -> Result<()> {
        for (title, paths) in std::mem::take(&mut self.found_paths) {
            for id in self.ids_with_title(tx, &title)? {
                if tx.follows_a_note(id)? {
                    continue;
                }
                let (Some(item), Some(first)) =
                    (tx.item(id, Bodies::Without)?, Candidate::load(tx, id)?)
                else {
                    continue;
                };
                for path in &paths {
                    // A later revision may hold the person's own work.
                    if item.revision == 1 && first.was_imported_from(tx, path)? {
                        difference::propose_delete(tx, &item, FoundBy::LaterFile, report)?;
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Applies today's redaction to an early item, and says whether that found anything.
    pub fn redact_again(&self, tx: &Tx, id: Id) -> Result<bool> {
        if id > self.last_early_id {
            return Ok(false);
        }
        let Some(item) = tx.item(id, Bodies::With)? else {
            return Ok(false);
        };
        let content = Content::new(item.kind, item.fields.clone())?;
        if *content.fields() == item.fields {
            return Ok(false);
        }
        tx.replace_item(&NewItem {
            id,
            content: &content,
            origin: &item.origin,
            created_at: item.created_at,
            updated_at: item.updated_at,
            captured: item.captured,
        })?;
        Ok(true)
    }

    fn find_by_fingerprint(&self, store: &Store, entry: &Incoming) -> Result<Option<Id>> {
        for fingerprint in entry.fingerprints() {
            if let Some(id) = store.imported_as(fingerprint)?
                && !self.was_swallowed(store, entry, id)?
                && (entry.is_capture() || !is_capture(store, id)?)
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Whether version 0.1.0 merged the entry into an item with another title.
    pub fn was_swallowed(&self, store: &Store, entry: &Incoming, id: Id) -> Result<bool> {
        if id > self.last_early_id || entry.is_capture() || !entry.content.kind().long_body {
            return Ok(false);
        }
        let current = store.item(id, Bodies::Without)?;
        if current
            .as_ref()
            .is_some_and(|item| item.fields.title() == entry.title())
        {
            return Ok(false);
        }
        let mut states = store.earlier_states(id)?;
        states.extend(current);
        if states
            .iter()
            .any(|state| state.fields.title() == entry.title())
        {
            return Ok(false);
        }
        match states.first() {
            None => Ok(false),
            Some(first) if first.revision == 1 => Ok(true),
            // `compact` has erased its first title, which may have been this. One entry leaves two fingerprints at most.
            Some(_) => Ok(store.count_fingerprints(id)? > 2),
        }
    }

    /// The early sources with an entry's title, oldest first.
    fn candidates(&mut self, store: &Store, entry: &Incoming) -> Result<&[Candidate]> {
        if self.last_early_id == Id(0) {
            return Ok(&[]);
        }
        if !self.candidates.contains_key(entry.title()) {
            let ids = self.ids_with_title(store, entry.title())?;
            if ids.is_empty() {
                return Ok(&[]);
            }
            let mut candidates = Vec::new();
            for id in ids {
                candidates.extend(Candidate::load(store, id)?);
            }
            self.candidates.insert(entry.title().to_owned(), candidates);
        }
        Ok(self
            .candidates
            .get(entry.title())
            .map_or(&[], Vec::as_slice))
    }

    fn ids_with_title(&mut self, store: &Store, title: &str) -> Result<Vec<Id>> {
        let ids_by_title = match &mut self.ids_by_title {
            Some(ids_by_title) => ids_by_title,
            unread => unread.insert(ids_by_title(store, self.last_early_id)?),
        };
        match ids_by_title.get(title) {
            Some(ids) if ids.len() <= MOST_WITH_ONE_TITLE => Ok(ids.clone()),
            _ => Ok(Vec::new()),
        }
    }
}

fn restored(id: Id) -> Fingerprint {
    Fingerprint::of(&["restored early item", &id.to_string()])
}

/// Notes that a backup has brought an item that version 0.1.0 made.
pub fn note_restored(tx: &Tx, id: Id) -> Result<()> {
    tx.set_setting(HAS_RESTORED, "true")?;
    tx.note_imported(restored(id), id)
}

/// A capture does not stand for what the person saves, since `prune` may remove it, or has.
fn is_capture(store: &Store, id: Id) -> Result<bool> {
    match store.is_capture(id)? {
        Some(is_capture) => Ok(is_capture),
        None => Ok(store.replaced_values(id)?.was_deleted_as_capture()),
    }
}

fn ids_by_title(store: &Store, last: Id) -> Result<HashMap<String, Vec<Id>>> {
    let mut by_title: HashMap<String, Vec<Id>> = HashMap::new();
    for item in store.items_up_to(last)? {
        if item.kind.long_body {
            let title = redact::text(item.fields.title()).into_owned();
            by_title.entry(title).or_default().push(item.id);
        }
    }
    Ok(by_title)
}

impl Candidate {
    fn load(store: &Store, id: Id) -> Result<Option<Self>> {
        let first = match store.earlier_states(id)?.into_iter().next() {
            Some(first) => Some(first),
            None => store.item(id, Bodies::With)?,
        };
        let Some(item) = first else {
            return Ok(None);
        };
        let Some(identity) = (item.kind.identity)(&item.fields) else {
            return Ok(None);
        };
        let text_hash = identity.to_string();
        Ok(Some(Self { item, text_hash }))
    }

    /// `place` is a file or a project.
    fn was_imported_from(&self, store: &Store, place: &str) -> Result<bool> {
        let fingerprint = fingerprint_of(place, &self.text_hash, self.item.kind, &self.item.fields);
        Ok(store.imported_as(fingerprint)? == Some(self.item.id))
    }

    /// Whether it came from where the entry does, and differs from it only in what was redacted.
    fn was_redacted_from(&self, store: &Store, entry: &Incoming) -> Result<bool> {
        let body = self.item.kind.body;
        if !differ_only_in_redaction(
            self.item.fields.text(body),
            entry.content.fields().text(body),
        ) {
            return Ok(false);
        }
        if let Some(file) = &entry.file
            && self.was_imported_from(store, &file.path)?
        {
            return Ok(true);
        }
        self.was_imported_from(store, &entry.origin.project)
    }
}

fn differ_only_in_redaction(one: &str, other: &str) -> bool {
    let mut one_lines = one.lines();
    let mut other_lines = other.lines();
    let mut has_difference = false;
    loop {
        match (one_lines.next(), other_lines.next()) {
            (None, None) => return has_difference,
            (Some(line), Some(other_line)) if line == other_line => {}
            (Some(line), Some(other_line))
                if line.contains(redact::MARKER) || other_line.contains(redact::MARKER) =>
            {
                has_difference = true;
            }
            _ => return false,
        }
    }
}
