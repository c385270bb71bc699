//! Slow work that the person started. Each task has a thread and a connection of its own.
//!
//! A task hands its result back, and the writer saves it. Only an import writes by itself, in batches and as another
//! process would, because verdicts should not queue behind it.

use std::{collections::HashMap, path::Path, sync::mpsc::Sender};

use anyhow::Result;

use super::{
    Incoming,
    readers::in_words,
    threads::{self, WorkspaceOpener},
};
use crate::{
    base::{id::Id, origin, process::Cancel, text},
    delta::{Delta, read::Transcript},
    host::upkeep,
    review::Workspace,
    search::meaning,
    transfer::{self, DeletedItems, Importer, export},
    tui::message::{Reply, Task, TaskId, TaskOutput},
};

const MOST_THREADS_FOUND: usize = 100;

pub(super) struct Tasks {
    opener: WorkspaceOpener,
    sender: Sender<Incoming>,
    cancels: HashMap<TaskId, Cancel>,
}

impl Tasks {
    pub fn new(workspace: &Workspace, sender: Sender<Incoming>) -> Self {
        Self {
            opener: WorkspaceOpener::like(workspace),
            sender,
            cancels: HashMap::new(),
        }
    }

    pub fn start(&mut self, id: TaskId, task: Task) {
        let cancel = Cancel::default();
        self.cancels.insert(id, cancel.clone());
        let opener = self.opener.clone();
        threads::spawn(self.sender.clone(), move |replies| {
            replies.send(match in_words(opener.open()) {
                Ok(workspace) => run(&workspace, id, task, &cancel, &|progress| {
                    replies.send(Reply::TaskProgress(id, progress));
                }),
                Err(failure) => Reply::Task(id, Err(failure)),
            });
        });
    }

    pub fn cancel(&mut self, id: TaskId) {
        if let Some(cancel) = self.cancels.remove(&id) {
            cancel.cancel();
        }
    }
}

pub fn run(
    workspace: &Workspace,
    id: TaskId,
    task: Task,
    cancel: &Cancel,
    report: &dyn Fn(String),
) -> Reply {
    let output = in_words(perform(workspace, task, cancel, report));
    upkeep::start(&workspace.store);
    Reply::Task(id, output)
}

fn perform(
    workspace: &Workspace,
    task: Task,
    cancel: &Cancel,
    report: &dyn Fn(String),
) -> Result<TaskOutput> {
    Ok(match task {
        Task::Revise(revising) => {
            let revision = workspace.ask_for_revision(&revising, cancel)?;
            TaskOutput::Revision(revising, Box::new(revision))
        }
        Task::Ask(request) => TaskOutput::Proposal(workspace.ask_model(&request, cancel)?),
        Task::Import => import(workspace, cancel)?,
        Task::TurnOnMeaning => turn_on_meaning(workspace, cancel, report)?,
        Task::Export(ids, folder) => TaskOutput::Exported(export_to(workspace, &ids, &folder)?),
        Task::FindThreads(query) if query.is_empty() => {
            TaskOutput::Threads(Delta::find(&workspace.config)?.list()?)
        }
        Task::FindThreads(query) => {
            TaskOutput::Threads(Delta::find(&workspace.config)?.search(&query, MOST_THREADS_FOUND)?)
        }
        Task::ReadThread(id) => TaskOutput::Transcript(read_thread(workspace, id)?),
        Task::FetchThread(id) => TaskOutput::TranscriptToSave(read_thread(workspace, id)?),
    })
}

fn turn_on_meaning(
    workspace: &Workspace,
    cancel: &Cancel,
    report: &dyn Fn(String),
) -> Result<TaskOutput> {
    let person = workspace.person("meaning on")?;
    let store = &workspace.store;
    let mut reported = String::new();
    meaning::turn_on(store, &workspace.config, person, &mut |download| {
        let progress = download.to_string();
        if progress != reported {
            reported.clone_from(&progress);
            report(progress);
        }
        Ok(cancel.check()?)
    })?;
    Ok(TaskOutput::MeaningIsOn(meaning::state(store)?))
}

fn import(workspace: &Workspace, cancel: &Cancel) -> Result<TaskOutput> {
    let importer = Importer {
        person: workspace.person("import")?,
        store: &workspace.store,
        config: &workspace.config,
        here: &workspace.here,
        deleted_items: DeletedItems::LeaveOut,
    };
    let report = importer.run(&transfer::pi_data(), |_| Ok(cancel.check()?))?;
    Ok(TaskOutput::Imported {
        summary: report.to_string(),
        first_failure: report.failed.first().map(ToString::to_string),
    })
}

fn export_to(workspace: &Workspace, ids: &[Id], folder: &Path) -> Result<String> {
    let folder = std::path::absolute(folder)?;
    let files = export::markdown_files(&workspace.store, ids, &folder, export::Existing::Keep)?;
    workspace.store.ensure_nothing_left_out()?;
    Ok(match &files[..] {
        [only] => format!("Exported to {}", origin::tilde(only)),
        _ => format!(
            "Exported {} to {}",
            text::count(files.len(), "file"),
            origin::tilde(folder)
        ),
    })
}

/// The transcript gets the id that it was asked for by, which is how the list knows it.
fn read_thread(workspace: &Workspace, id: String) -> Result<Transcript> {
    let transcript = Delta::find(&workspace.config)?.show(&id)?;
    Ok(Transcript { id, ..transcript })
}
