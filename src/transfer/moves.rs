//! Tells which notes have moved, so that each keeps its item.
//!
//! A path with other text may be a file that was edited, or a name that another file has taken over. Only the rest of
//! the import can tell, so such notes wait until all have been read.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    path::PathBuf,
};

use anyhow::Result;

use super::follow::NoteFile;
use crate::{
    redact,
    store::{Digest, FileLink, Presence, Store, Tx, ValueHash},
};

#[derive(Default)]
pub struct Moves {
    /// By move key, what a note may have been before. Each is looked up once, since many files may share a key.
    origins: HashMap<Option<ValueHash>, Origins>,
    /// The keys of the paths that were read.
    seen: HashSet<Digest>,
}

#[derive(Default)]
struct Origins {
    /// Whether any file had this key before the import.
    is_known: bool,
    /// The links whose notes are no longer at their paths.
    vacated: Vec<FileLink>,
    /// The same, for items that were deleted.
    deleted: Vec<FileLink>,
}

pub enum Placement {
    /// With the link that the note's path now has.
    Settled(Option<FileLink>),
    Waits,
}

impl Moves {
    pub fn place(&mut self, tx: &Tx, note: &NoteFile) -> Result<Placement> {
        self.seen.insert(FileLink::key_of(&note.path));
        if let Some(link) = tx.link_of_path(&note.path)? {
            if link.state.move_key == note.state.move_key {
                return Ok(Placement::Settled(Some(link)));
            }
            return Ok(Placement::Waits);
        }
        let origins = self.origins_of(tx, note)?;
        if let Some(origin) = origins.take(note) {
            tx.unlink_file(&origin)?;
            tx.link_file(&note.path, origin.item, &origin.state)?;
            return Ok(Placement::Settled(Some(origin)));
        }
        if origins.is_known {
            return Ok(Placement::Waits);
        }
        Ok(Placement::Settled(None))
    }

    /// Gives each waiting note that has moved the link of the path that it came from.
    pub fn relink(&mut self, tx: &Tx, waiting: &[&NoteFile]) -> Result<()> {
        let mut changed = Vec::new();
        for note in waiting {
            self.origins_of(tx, note)?;
            changed.extend(tx.link_of_path(&note.path)?);
        }
        for link in &changed {
            if let Some(origins) = self.origins.get_mut(&link.state.move_key) {
                origins.add(tx, link.clone())?;
                if tx.presence(link.item)? == Presence::Gone {
                    tx.mark_gone(link)?;
                }
            }
        }
        let mut moved = Vec::new();
        let mut placed = HashSet::new();
        for note in waiting {
            if placed.insert(&note.path)
                && let Some(origin) = self.origins_of(tx, note)?.take(note)
            {
                tx.unlink_file(&origin)?;
                moved.push((note, origin));
            }
        }
        for (note, origin) in moved {
            if let Some(overwritten) = tx.link_of_path(&note.path)? {
                tx.mark_gone(&overwritten)?;
            }
            tx.link_file(&note.path, origin.item, &origin.state)?;
        }
        // `compact` erases the path of a deleted note, so only reading its file shows that it is still there.
        let changed: HashSet<Digest> = changed.iter().map(|link| link.key).collect();
        for origins in self.origins.values_mut() {
            origins
                .deleted
                .retain(|link| changed.contains(&link.key) || !self.seen.contains(&link.key));
        }
        Ok(())
    }

    /// Whether a note with no link seems to be a deleted one that has moved within its project. Since that is only a
    /// guess, it gets no link, and so comes in as soon as it changes.
    pub fn is_deleted_note(&mut self, tx: &Tx, note: &NoteFile) -> Result<bool> {
        let project = redact::text(&note.incoming.origin.project);
        let Some(link) = self.origins_of(tx, note)?.deleted.pop() else {
            return Ok(false);
        };
        let history = tx.history(link.item)?;
        Ok(history.iter().any(|event| event.project == project))
    }

    /// Notes which files are no longer in the imported folders, so that a new file of the same name is a new note.
    pub fn mark_missing(&self, tx: &Tx, imported: &[PathBuf]) -> Result<()> {
        for path in imported {
            if path.is_dir()
                && let Ok(folder) = path.canonicalize()
            {
                for link in tx.links_under(&folder.display().to_string())? {
                    if !self.seen.contains(&link.key) && link.has_vanished() {
                        tx.mark_gone(&link)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn origins_of(&mut self, store: &Store, note: &NoteFile) -> Result<&mut Origins> {
        match self.origins.entry(note.state.move_key) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(unknown) => {
                let mut origins = Origins::default();
                for link in store.links_with_move_key(&note.state)? {
                    origins.is_known = true;
                    if link.has_vanished() {
                        origins.add(store, link)?;
                    }
                }
                Ok(unknown.insert(origins))
            }
        }
    }
}

impl Origins {
    fn add(&mut self, store: &Store, link: FileLink) -> Result<()> {
        if store.presence(link.item)? == Presence::Gone {
            self.deleted.push(link);
        } else {
            self.vacated.push(link);
        }
        Ok(())
    }

    fn take(&mut self, note: &NoteFile) -> Option<FileLink> {
        match self
            .vacated
            .iter()
            .position(|link| link.state == note.state)
        {
            Some(same_name) => Some(self.vacated.swap_remove(same_name)),
            None => self.vacated.pop(),
        }
    }
}
