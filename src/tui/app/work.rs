//! The writes and the tasks that the app has asked for and that are not done yet.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::{
    base::{id::Id, text},
    review::{Edit, Seen},
    store::Unsent,
    tui::message::{EditTarget, Task, TaskId, Write},
};

/// Most writes are done well within this. One that is not is shown as waiting.
const PATIENCE: Duration = Duration::from_millis(150);

pub struct PendingWrite {
    pub write: Write,
    pub asked_at: Instant,
}

/// In the order in which the writer will answer them.
#[derive(Default)]
pub struct Writes(VecDeque<PendingWrite>);

impl Writes {
    pub fn push(&mut self, write: Write, asked_at: Instant) {
        self.0.push_back(PendingWrite { write, asked_at });
    }

    pub fn pop(&mut self) -> Option<PendingWrite> {
        self.0.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn newest_first(&self) -> impl Iterator<Item = &Write> {
        self.0.iter().rev().map(|pending| &pending.write)
    }

    /// Whether a write that will change the screen is likely to be done in a moment.
    pub fn has_fresh_one(&self, now: Instant) -> bool {
        self.0.front().is_some_and(|oldest| {
            !is_keep(&oldest.write)
                && !matches!(oldest.write, Write::MarkSeen(..))
                && now < oldest.asked_at + PATIENCE
        })
    }

    pub fn is_keeping_text(&self) -> bool {
        self.newest_first().any(is_keep)
    }

    /// The drafts that a verdict is on its way to.
    pub fn deciding(&self) -> Vec<Id> {
        let mut ids = Vec::new();
        for write in self.newest_first() {
            match write {
                Write::Decide(_, drafts) => ids.extend(drafts.iter().map(|seen| seen.id)),
                Write::DeclineBecause(seen, _) => ids.push(seen.id),
                _ => {}
            }
        }
        ids
    }

    /// Whether a change of this item's state or place is on its way.
    pub fn is_changing(&self, item: Id) -> bool {
        self.newest_first().any(|write| match write {
            Write::QuickEdit(change) => change.ids.contains(&item),
            Write::Move(_, moves) => moves.iter().any(|(id, _)| *id == item),
            _ => false,
        })
    }

    /// How many notes are about to be added to this draft.
    pub fn new_notes(&self, draft: Id) -> usize {
        let is_new_note =
            |write: &&Write| matches!(write, Write::PinNote(seen, _, _, None) if seen.id == draft);
        self.newest_first().filter(is_new_note).count()
    }

    /// The drafts whose revision is about to start or to be saved.
    pub fn revising(&self) -> Vec<Id> {
        let mut ids = Vec::new();
        for write in self.newest_first() {
            match write {
                Write::StartRevision(seen, _) | Write::SendBack(seen, _) => ids.push(seen.id),
                Write::SaveRevision(revising, _) => ids.push(revising.draft.id),
                _ => {}
            }
        }
        ids
    }

    /// Typed text that has not reached the store yet, and so is newer than what the store has.
    /// It comes with the text that it was typed about.
    pub fn typed_text(&self, purpose: Unsent) -> Option<(&str, Option<&str>)> {
        self.newest_first().find_map(|write| match write {
            Write::KeepText(own, typed, original) if *own == purpose => {
                Some((typed.text.as_str(), original.as_deref()))
            }
            Write::PinNote(seen, ..) if purpose == Unsent::Note(seen.id) => Some(("", None)),
            _ => None,
        })
    }

    /// The same for a hand edit.
    pub fn typed_edit(&self, target: EditTarget) -> Option<(Edit, String)> {
        for write in self.newest_first() {
            let (edit, text) = match write {
                Write::KeepEdit(edit, typed) => (edit, &typed.text),
                Write::SaveEdit(edit, text) => (edit, text),
                Write::DiscardEdit(edit) => (edit, &edit.original),
                _ => continue,
            };
            if edit
                .id
                .map_or(EditTarget::Blank(edit.kind), EditTarget::Existing)
                == target
            {
                return Some((edit.clone(), text.clone()));
            }
        }
        None
    }

    /// Says what is being waited for, once that has taken long enough to notice.
    pub fn describe_wait(&self, now: Instant) -> Option<String> {
        let oldest = self.0.front()?;
        let waited = now.saturating_duration_since(oldest.asked_at);
        if waited < PATIENCE {
            return None;
        }
        let mut what = describe(&oldest.write);
        let is_the_persons =
            |pending: &&PendingWrite| !is_keep(&pending.write) && !is_bookkeeping(&pending.write);
        let more = self.0.iter().skip(1).filter(is_the_persons).count();
        if more > 0 {
            what.push_str(&format!(" and {more} more"));
        }
        Some(format!(
            "Waiting to save {what} · {} s · the store is busy or locked",
            waited.as_secs()
        ))
    }

    /// For a person who leaves without waiting. What they typed is given back, since nothing else holds it.
    pub fn describe_unsaved(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for pending in &self.0 {
            let what = describe(&pending.write);
            match &pending.write {
                Write::KeepText(_, typed, _) | Write::KeepEdit(_, typed) => {
                    lines.push(format!("Not saved: {what}\n{}", typed.text));
                }
                Write::SaveEdit(_, text) | Write::PinNote(_, _, text, _) | Write::Add(_, text) => {
                    lines.push(format!("Not saved: {what}\n{text}"))
                }
                _ => lines.push(format!("Not saved: {what}")),
            }
        }
        lines
    }
}

pub fn is_keep(write: &Write) -> bool {
    matches!(write, Write::KeepText(..) | Write::KeepEdit(..))
}

pub fn is_bookkeeping(write: &Write) -> bool {
    matches!(write, Write::StopAt(_) | Write::MarkSeen(..))
}

/// What a write saves, to follow the word "save".
fn describe(write: &Write) -> String {
    match write {
        Write::Decide(verdict, drafts) => match &drafts[..] {
            [only] => format!("the {} of {}", verdict.name(), only.id),
            _ => format!(
                "the {} of {}",
                verdict.name(),
                text::count(drafts.len(), "draft")
            ),
        },
        Write::DeclineBecause(seen, _) => format!("the decline of {}", seen.id),
        Write::PinNote(Seen { id, .. }, ..)
        | Write::ReopenNotes(Seen { id, .. })
        | Write::RemoveNote(id, _) => format!("your notes on {id}"),
        Write::Strike(seen, _) | Write::Rewrite(seen, ..) | Write::Revert(seen, ..) => {
            format!("your change to {}", seen.id)
        }
        Write::MarkSeen(id, _) => format!("that you have read {id}"),
        Write::Undo(_) | Write::UndoAgreed(_) | Write::Retract(_) => "the undo".to_owned(),
        Write::KeepText(..) | Write::KeepEdit(..) => "what you typed".to_owned(),
        Write::SaveEdit(..) | Write::DiscardEdit(_) => "your edit".to_owned(),
        Write::StartRevision(seen, _) | Write::SendBack(seen, _) => {
            format!("your correction of {}", seen.id)
        }
        Write::EndRevision(id, _) => format!("your correction of {id}"),
        Write::Restore(seen, _) => format!("the revision of {}", seen.id),
        Write::SaveRevision(revising, _) => format!("the revision of {}", revising.draft.id),
        Write::StartRequest(_) => "your request".to_owned(),
        Write::SaveProposal(_) | Write::DraftBookmarks(_) => "the new drafts".to_owned(),
        Write::Add(operation, _) => format!("the new {}", operation.kind),
        Write::QuickEdit(_)
        | Write::AskAboutQuickEdit(_)
        | Write::Move(..)
        | Write::Tag(..)
        | Write::Delete(_)
        | Write::Bundle(..)
        | Write::SaveTranscript(_) => "the change to the library".to_owned(),
        Write::StartRecording(_)
        | Write::StopRecording
        | Write::RetryDelta
        | Write::ChangeTopOfMind(_) => "the setting".to_owned(),
        Write::StopAt(_) => "your place in the queue".to_owned(),
    }
}

pub struct RunningTask {
    pub id: TaskId,
    /// Such as `revising #41`.
    pub label: String,
    /// The draft that is being revised.
    pub draft: Option<Id>,
    /// Such as `40% of 23 MB`.
    progress: Option<String>,
    started_at: Instant,
}

#[derive(Default)]
pub struct Tasks {
    running: Vec<RunningTask>,
    started: usize,
    cancelled_at_quit: Vec<RunningTask>,
}

impl Tasks {
    pub fn add(&mut self, task: &Task, started_at: Instant) -> TaskId {
        let mut draft = None;
        let label = match task {
            Task::Revise(revising) => {
                draft = Some(revising.draft.id);
                format!("revising {}", revising.draft.id)
            }
            Task::Ask(_) => "asking the model".to_owned(),
            Task::Import => "importing".to_owned(),
            Task::TurnOnMeaning => "getting the model for search by meaning".to_owned(),
            Task::Export(..) => "exporting".to_owned(),
            Task::FindThreads(_) => "asking Delta".to_owned(),
            Task::ReadThread(_) | Task::FetchThread(_) => "reading the thread".to_owned(),
        };
        self.started += 1;
        let id = TaskId(self.started);
        self.running.push(RunningTask {
            id,
            label,
            draft,
            progress: None,
            started_at,
        });
        id
    }

    pub fn set_progress(&mut self, id: TaskId, progress: String) {
        if let Some(task) = self.running.iter_mut().find(|task| task.id == id) {
            task.progress = Some(progress);
        }
    }

    /// None if the task has been cancelled.
    pub fn remove(&mut self, id: TaskId) -> Option<RunningTask> {
        let index = self.running.iter().position(|task| task.id == id)?;
        Some(self.running.remove(index))
    }

    pub fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    pub fn latest(&self) -> Option<TaskId> {
        self.running.last().map(|task| task.id)
    }

    pub fn revision_of(&self, draft: Id) -> Option<TaskId> {
        let task = self.running.iter().find(|task| task.draft == Some(draft))?;
        Some(task.id)
    }

    pub fn revising(&self) -> impl Iterator<Item = Id> {
        self.running.iter().filter_map(|task| task.draft)
    }

    pub fn cancel_all(&mut self) -> Vec<TaskId> {
        self.cancelled_at_quit = std::mem::take(&mut self.running);
        self.cancelled_at_quit.iter().map(|task| task.id).collect()
    }

    pub fn cancelled_at_quit(&self) -> Vec<String> {
        let line = |task: &RunningTask| {
            format!("Cancelled {}; anything that you typed is kept.", task.label)
        };
        self.cancelled_at_quit.iter().map(line).collect()
    }

    /// The latest task and how long it has taken, such as `revising #41 · 12 s`.
    pub fn describe(&self, now: Instant) -> Option<String> {
        let latest = self.running.last()?;
        let seconds = now.saturating_duration_since(latest.started_at).as_secs();
        let mut description = format!("{} · {seconds} s", latest.label);
        if let Some(progress) = &latest.progress {
            description.push_str(&format!(" · {progress}"));
        }
        if self.running.len() > 1 {
            description.push_str(&format!(" · {} more", self.running.len() - 1));
        }
        Some(description)
    }
}
