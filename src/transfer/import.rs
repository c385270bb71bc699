//! Import: reading and redacting on every core, and writing in short transactions that let other writers in.

use std::{
    path::PathBuf,
    sync::mpsc::{self, SyncSender},
    thread,
};

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Deserialize;

use super::{
    Report,
    admit::{self, Outcome},
    capture,
    earlier::EarlierImports,
    follow::NoteFile,
    incoming::Incoming,
    moves::{Moves, Placement},
    read::{EntryName, Reader, Task, entry::Entry},
    repeats::Repeats,
    restore::{Restorer, offer_rule},
};
use crate::{
    base::{
        caller::Person,
        config::Config,
        origin::{self, Origin},
        text,
    },
    search,
    store::{Action, FileLink, Presence, Store, Tx},
};

const BATCH_ENTRIES: usize = 1000;
const BATCH_BYTES: usize = 16 * text::MIB;

pub struct Importer<'a> {
    pub person: Person,
    pub store: &'a Store,
    pub config: &'a Config,
    pub here: &'a Origin,
    pub deleted_items: DeletedItems,
}

/// What to do with an entry whose item the person has deleted.
#[derive(Clone, Copy, PartialEq)]
pub enum DeletedItems {
    LeaveOut,
    BringBack,
}

/// What came of one [`Task`].
struct Read {
    name: EntryName,
    entries: Result<Vec<Entry>>,
}

/// A note that may have moved, or made way for one that has.
struct WaitingNote {
    name: EntryName,
    note: NoteFile,
}

/// What one import keeps from batch to batch.
struct Writer {
    deleted_items: DeletedItems,
    report: Report,
    earlier: EarlierImports,
    moves: Moves,
    waiting: Vec<WaitingNote>,
    repeats: Repeats,
    restorer: Restorer,
}

/// The user's pi-source-drafts store and pi sessions, where they exist.
pub fn pi_data() -> Vec<PathBuf> {
    let mut places = vec![
        origin::home().join(".pi/source-drafts"),
        origin::pi_agent_folder().join("sessions"),
    ];
    if let Some(folder) =
        origin::variable("PI_CODING_AGENT_SESSION_DIR").or_else(configured_session_folder)
    {
        places.push(origin::expand_tilde(&folder));
    }
    places.retain(|place| {
        place
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_some())
    });
    places
}

fn configured_session_folder() -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Settings {
        session_dir: String,
    }
    let json = text::read_file(&origin::pi_agent_folder().join("settings.json"), text::MIB).ok()?;
    let settings: Settings = text::parse_json(&json).ok()?;
    Some(settings.session_dir)
}

impl Importer<'_> {
    /// Imports and indexes everything under the paths. It never changes what it reads. An error from `progress` stops it.
    pub fn run(
        &self,
        paths: &[PathBuf],
        mut progress: impl FnMut(&Report) -> Result<()>,
    ) -> Result<Report> {
        let action = Action::import(&self.here.project);
        let mut writer = Writer {
            deleted_items: self.deleted_items,
            report: Report::default(),
            earlier: EarlierImports::new(self.store)?,
            moves: Moves::default(),
            waiting: Vec::new(),
            repeats: Repeats::default(),
            restorer: Restorer::default(),
        };
        self.store.expect_bulk_writes()?;

        let (sender, batches) = mpsc::sync_channel(1);
        let to_read = paths.to_vec();
        let here = self.here.clone();
        let config = self.config.clone();
        // Not joined on an error: it may be waiting on a pipe.
        let reading = thread::spawn(move || read(&to_read, &here, &config, &sender));
        for batch in batches {
            self.store.write(action, |tx| writer.write(tx, batch))?;
            progress(&writer.report)?;
        }
        if reading.join().is_err() {
            bail!("reading stopped early; what was read so far is imported");
        }

        let waiting = std::mem::take(&mut writer.waiting);
        if !waiting.is_empty() {
            let notes: Vec<&NoteFile> = waiting.iter().map(|waiting| &waiting.note).collect();
            self.store
                .write(action, |tx| writer.moves.relink(tx, &notes))?;
        }
        for batch in waiting.chunks(BATCH_ENTRIES) {
            self.store
                .write(action, |tx| writer.write_waiting(tx, batch))?;
            progress(&writer.report)?;
        }

        let mut report = writer.report;
        self.store.write(action, |tx| {
            writer.moves.mark_missing(tx, paths)?;
            writer.earlier.propose_superseded(tx, &mut report)?;
            writer.restorer.finish(tx, &mut report)
        })?;
        // The index is derived, so the next search can make up for a failure here.
        let _ = search::catch_up(self.store);
        Ok(report)
    }
}

impl Writer {
    fn write(&mut self, tx: &Tx, batch: Vec<Read>) -> Result<()> {
        for Read { name, entries } in batch {
            match entries {
                Ok(entries) => {
                    for entry in entries {
                        self.write_entry(tx, &name, entry)?;
                    }
                }
                Err(error) => self.report.fail(&name.to_string(), &error),
            }
        }
        self.repeats.admit_waiting(tx)
    }

    fn write_entry(&mut self, tx: &Tx, name: &EntryName, entry: Entry) -> Result<()> {
        match entry {
            Entry::Remark(remark) => self.report.remarks.push(remark),
            Entry::Revision(record) => self.restorer.revision(*record),
            Entry::Deletion(record) => self.restorer.deletion(tx, &record)?,
            Entry::Rule(rule) => offer_rule(tx, &rule, &mut self.report)?,
            Entry::Draft(record) => {
                let outcome = self.restorer.draft(tx, name, *record)?;
                self.report.count(outcome);
            }
            Entry::Item(item) if is_unwanted_capture(tx, &item)? => self.report.capture_off += 1,
            Entry::Item(item) => {
                let redacted = item.content.redacted();
                if let (None, Some(facts), Some(file)) = (&item.export, item.note, &item.file) {
                    let path = file.path.clone();
                    return self.write_note(tx, name, NoteFile::new(tx, *item, path, facts)?);
                }
                let outcome = self.write_item(tx, *item)?;
                self.count(name, outcome, redacted);
            }
        }
        Ok(())
    }

    fn count(&mut self, name: &EntryName, outcome: Outcome, redacted: usize) {
        self.report.count(outcome);
        if !matches!(outcome, Outcome::Known | Outcome::Deleted) {
            self.report.count_redactions(&name.file, redacted);
        }
    }

    fn write_item(&mut self, tx: &Tx, item: Incoming) -> Result<Outcome> {
        if item.export.is_some() {
            return self.restorer.item(
                tx,
                item,
                self.deleted_items,
                &self.earlier,
                &mut self.report,
            );
        }
        if let Some(id) = self.earlier.find(tx, &item)? {
            match tx.presence(id)? {
                Presence::Item
                    if item.content.redacted() > 0 && self.earlier.redact_again(tx, id)? =>
                {
                    admit::note_fingerprints(tx, &item, id)?;
                    return Ok(Outcome::Revised);
                }
                Presence::Item => return Ok(Outcome::Known),
                Presence::Gone if self.deleted_items == DeletedItems::LeaveOut => {
                    return Ok(Outcome::Deleted);
                }
                _ => {}
            }
        }
        self.repeats.admit(tx, item)
    }

    fn write_note(&mut self, tx: &Tx, name: &EntryName, note: NoteFile) -> Result<()> {
        match self.moves.place(tx, &note)? {
            Placement::Settled(link) => self.import_note(tx, name, &note, link),
            Placement::Waits => {
                let name = name.clone();
                self.waiting.push(WaitingNote { name, note });
                Ok(())
            }
        }
    }

    fn write_waiting(&mut self, tx: &Tx, batch: &[WaitingNote]) -> Result<()> {
        for WaitingNote { name, note } in batch {
            let link = tx.link_of_path(&note.path)?;
            if link.is_none()
                && self.deleted_items == DeletedItems::LeaveOut
                && self.moves.is_deleted_note(tx, note)?
            {
                self.report.count(Outcome::Deleted);
            } else {
                self.import_note(tx, name, note, link)?;
            }
        }
        Ok(())
    }

    fn import_note(
        &mut self,
        tx: &Tx,
        name: &EntryName,
        note: &NoteFile,
        link: Option<FileLink>,
    ) -> Result<()> {
        let outcome = note.import(
            tx,
            link,
            &mut self.earlier,
            self.deleted_items,
            &mut self.report,
        )?;
        self.count(name, outcome, note.incoming.content.redacted());
        Ok(())
    }
}

/// A backup's captures are restored whatever the setting.
fn is_unwanted_capture(store: &Store, item: &Incoming) -> Result<bool> {
    Ok(item.is_capture() && item.export.is_none() && !capture::is_on(store, &item.origin.project)?)
}

fn read(paths: &[PathBuf], here: &Origin, config: &Config, batches: &SyncSender<Vec<Read>>) {
    let mut tasks = Vec::new();
    let mut bytes = 0;
    let mut emit = |task: Task| {
        bytes += task.bytes;
        tasks.push(task);
        if tasks.len() >= BATCH_ENTRIES || bytes >= BATCH_BYTES {
            send(std::mem::take(&mut tasks), batches);
            bytes = 0;
        }
    };
    let mut reader = Reader {
        here,
        capture: &config.capture,
        emit: &mut emit,
    };
    for path in paths {
        reader.path(path);
    }
    send(tasks, batches);
}

fn send(tasks: Vec<Task>, batches: &SyncSender<Vec<Read>>) {
    let run = |task: Task| Read {
        name: task.name,
        entries: (task.read)(),
    };
    // Nobody listens once the import has failed or been stopped.
    let _ = batches.send(tasks.into_par_iter().map(run).collect());
}
