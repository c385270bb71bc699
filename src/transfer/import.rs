//! Import: reading and redacting on every core, and writing in short transactions that let other writers in.

use std::{
    path::PathBuf,
    sync::mpsc::{self, SyncSender},
    thread,
};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    admit::{self, Admitted, Capture, Incoming},
    capture,
    read::{Reader, Task, entry::Entry, remark::Remark},
    restore::Restorer,
};
use crate::{
    base::{
        config::Config,
        origin::{self, Origin},
        text,
    },
    redact, search,
    store::{Action, Store, Tx},
};

const BATCH_ENTRIES: usize = 1000;
const BATCH_BYTES: usize = 16 * text::MIB;

type Batch = Vec<(String, Result<Vec<Entry>>)>;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub imported: usize,
    /// Newer captures of pages that the library had.
    pub revised: usize,
    /// Already in the library.
    pub duplicates: usize,
    /// Left out because the person deleted them earlier.
    pub deleted: usize,
    /// Captures left out because capture is off in their project.
    pub capture_off: usize,
    /// One line for each broken entry.
    pub failed: Vec<String>,
    /// What was not understood in the notes that were read.
    pub remarks: Vec<Remark>,
}

pub struct Importer<'a> {
    pub person: crate::base::caller::Person,
    pub store: &'a Store,
    pub config: &'a Config,
    pub here: &'a Origin,
    /// Also bring back what the person deleted.
    pub restore_deleted: bool,
}

/// The user's pi-source-drafts store and pi sessions, where they exist.
pub fn pi_data() -> Vec<PathBuf> {
    let agent = origin::pi_agent_folder();
    let settings = text::read_file(&agent.join("settings.json"), text::MIB).ok();
    let settings: serde_json::Value = settings
        .and_then(|json| text::parse_json(&json).ok())
        .unwrap_or_default();
    let moved = origin::variable("PI_CODING_AGENT_SESSION_DIR")
        .or(settings["sessionDir"].as_str().map(str::to_owned));
    let moved = moved.map(|folder| origin::expand_tilde(&folder));
    let places = [
        origin::home().join(".pi/source-drafts"),
        agent.join("sessions"),
    ]
    .into_iter()
    .chain(moved);
    places
        .filter(|place| {
            place
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some())
        })
        .collect()
}

impl Report {
    pub(super) fn count(&mut self, admitted: Admitted) {
        *match admitted {
            Admitted::Added => &mut self.imported,
            Admitted::Revised => &mut self.revised,
            Admitted::Known => &mut self.duplicates,
            Admitted::Deleted => &mut self.deleted,
        } += 1;
    }

    pub(super) fn fail(&mut self, name: &str, error: &anyhow::Error) {
        self.failed
            .push(redact::text(&format!("{name}: {error:#}")).into_owned());
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Imported {}", self.imported)?;
        let others = [
            (self.revised, "updated"),
            (self.duplicates, "already here"),
            (
                self.deleted,
                "left out because you deleted them (--restore-deleted brings them back)",
            ),
            (
                self.capture_off,
                "left out because capture is off in their project",
            ),
            (self.failed.len(), "failed"),
        ];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(formatter, ", {count} {what}"))
    }
}

impl Importer<'_> {
    /// Imports and indexes everything under the paths. It never changes what it reads. An error from `progress` stops it.
    pub fn run(
        &self,
        paths: &[PathBuf],
        mut progress: impl FnMut(&Report) -> Result<()>,
    ) -> Result<Report> {
        let action = Action::import(&self.here.project);
        let (mut report, mut restorer) = (Report::default(), Restorer::new(self.restore_deleted));
        let (sender, batches) = mpsc::sync_channel(1);
        let (paths, here, config) = (paths.to_vec(), self.here.clone(), self.config.clone());
        self.store.expect_bulk_writes()?;
        // Not joined on an error: it may be waiting on a pipe.
        let reading = thread::spawn(move || read(&paths, &here, &config, &sender));
        for batch in batches {
            self.store.write(action, |tx| {
                self.write(tx, batch, &mut restorer, &mut report)
            })?;
            progress(&report)?;
        }
        reading.join().map_err(|_| {
            anyhow::anyhow!("reading stopped early; what was read so far is imported")
        })?;
        self.store
            .write(action, |tx| restorer.finish(tx, &mut report))?;
        // The index is derived, so the next search can make up for a failure here.
        let _ = search::catch_up(self.store);
        Ok(report)
    }

    fn write(
        &self,
        tx: &Tx,
        batch: Batch,
        restorer: &mut Restorer,
        report: &mut Report,
    ) -> Result<()> {
        for (name, entries) in batch {
            for entry in entries
                .inspect_err(|error| report.fail(&name, error))
                .unwrap_or_default()
            {
                let admitted = match entry {
                    Entry::Remark(remark) => {
                        report.remarks.push(remark);
                        None
                    }
                    Entry::Draft(draft) => restorer.draft(tx, &name, *draft)?,
                    Entry::Item(item) if item.export.is_some() => restorer.item(tx, *item)?,
                    Entry::Item(item)
                        if item.capture != Capture::No
                            && !capture::is_on(tx, &item.origin.project)? =>
                    {
                        report.capture_off += 1;
                        None
                    }
                    Entry::Item(item) => Some(self.admit_once(tx, &item)?),
                };
                admitted
                    .into_iter()
                    .for_each(|admitted| report.count(admitted));
            }
        }
        Ok(())
    }

    fn admit_once(&self, tx: &Tx, item: &Incoming) -> Result<Admitted> {
        for arrival in item.arrivals() {
            let fate = admit::fate(tx, tx.arrived(arrival)?)?;
            if let Some(fate) =
                fate.filter(|fate| *fate == Admitted::Known || !self.restore_deleted)
            {
                return Ok(fate);
            }
        }
        admit::admit(tx, item)
    }
}

fn read(paths: &[PathBuf], here: &Origin, config: &Config, batches: &SyncSender<Batch>) {
    let send = |tasks: Vec<Task>| {
        drop(
            batches.send(
                tasks
                    .into_par_iter()
                    .map(|task| (task.name, (task.read)()))
                    .collect(),
            ),
        )
    };
    let (mut tasks, mut bytes) = (Vec::new(), 0);
    let mut emit = |task: Task| {
        bytes += task.bytes;
        tasks.push(task);
        if tasks.len() >= BATCH_ENTRIES || bytes >= BATCH_BYTES {
            send(std::mem::take(&mut tasks));
            bytes = 0;
        }
    };
    let mut reader = Reader {
        here,
        capture: &config.capture,
        emit: &mut emit,
    };
    paths.iter().for_each(|path| reader.path(path));
    send(tasks);
}
