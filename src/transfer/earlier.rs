//! Finds the item that an earlier import made of an entry.
//!
//! An entry is known by its fingerprints. Those of version 0.1.0 need more care: it merged sources with equal text
//! whatever their titles, it redacted by other rules, and it kept no paths.

use std::collections::HashMap;

use anyhow::Result;

use super::incoming::{Incoming, fingerprint_of};
use crate::{
    base::id::Id,
    kind::FieldsExt,
    redact,
    store::{Bodies, Content, Item, Store},
};

/// Beyond this, a title says nothing of which item an entry was.
const MOST_WITH_ONE_TITLE: usize = 1000;

pub struct EarlierImports {
    /// The last id of version 0.1.0.
    last_early_id: Id,
    /// Its sources by title, read when they are first needed.
    ids_by_title: Option<HashMap<String, Vec<Id>>>,
    candidates: HashMap<String, Vec<Candidate>>,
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
        if self.last_early_id == Id(0) {
            return Ok(None);
        }
        let reading = note.first_reading.as_deref().unwrap_or(note);
        let kind = reading.content.kind();
        if let Some(id) = self.find_by_fingerprint(store, reading)?
            && store.note_links(id)?.is_empty()
        {
            let content = Content::new(kind, reading.content.fields().clone())?;
            return Ok(Some(EarlyNote { id, content }));
        }
        // A file that changed came in once for each version, and the latest is the one to follow it.
        for candidate in self.candidates(store, reading)?.iter().rev() {
            let id = candidate.item.id;
            let is_this_note = candidate.was_imported_from(store, path)?
                || candidate.was_redacted_from(store, reading)?;
            if is_this_note && store.note_links(id)?.is_empty() {
                let content = Content::new(kind, candidate.item.fields.clone())?;
                return Ok(Some(EarlyNote { id, content }));
            }
        }
        Ok(None)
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
        let ids_by_title = match &mut self.ids_by_title {
            Some(ids_by_title) => ids_by_title,
            unread => unread.insert(ids_by_title(store, self.last_early_id)?),
        };
        if let Some((title, ids)) = ids_by_title.remove_entry(entry.title())
            && ids.len() <= MOST_WITH_ONE_TITLE
        {
            let mut candidates = Vec::new();
            for id in ids {
                candidates.extend(Candidate::load(store, id)?);
            }
            self.candidates.insert(title, candidates);
        }
        Ok(self
            .candidates
            .get(entry.title())
            .map_or(&[], Vec::as_slice))
    }
}

/// A capture does not stand for what the person saves, since `prune` may remove it, or has.
fn is_capture(store: &Store, id: Id) -> Result<bool> {
    match store.is_capture(id)? {
        Some(is_capture) => Ok(is_capture),
        None => Ok(store
            .earlier_states(id)?
            .pop()
            .is_some_and(|item| item.captured)),
    }
}

fn ids_by_title(store: &Store, last: Id) -> Result<HashMap<String, Vec<Id>>> {
    let mut by_title: HashMap<String, Vec<Id>> = HashMap::new();
    for item in store.items_up_to(last)? {
        if item.kind.long_body {
            let title = item.fields.title().to_owned();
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
