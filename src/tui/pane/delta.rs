//! The Delta pane: whether recording is on, and the threads.

use std::sync::Arc;

use ratatui::text::Line;

use super::{ListPane, View, simple_card};
use crate::{
    delta::{
        Consent, Status, Switched,
        read::{Listed, Transcript},
    },
    present::card::{Card, Row},
    tui::{
        command::{Command, Purpose},
        keys::{Action, DeltaAction, Keymap},
        message::{Task, Write},
        theme,
        widget::{self, ListCursor, Step},
    },
};

const WHAT_IT_IS: &str = "Delta is an optional program from Zed. It can keep your pi sessions and your verdicts as threads, to read, search and share.";

#[derive(Default)]
pub struct DeltaPane {
    status: Status,
    /// Why Delta cannot be used, once that is known.
    unavailable: Option<String>,
    /// Row 0 is the status, and these follow it.
    threads: Vec<Listed>,
    cursor: ListCursor,
    last_read: Option<ReadThread>,
}

struct ReadThread {
    id: String,
    card: Arc<Card>,
}

impl DeltaPane {
    pub fn set_status(&mut self, status: Status) {
        self.status = status;
    }

    pub fn set_unavailable(&mut self, reason: Option<String>) {
        self.unavailable = reason;
    }

    pub fn set_threads(&mut self, threads: Vec<Listed>) {
        self.cursor.index = if threads.is_empty() { 0 } else { 1 };
        self.threads = threads;
    }

    pub fn set_transcript(&mut self, transcript: &Transcript) {
        let header = format!("Delta thread {}", transcript.id);
        self.last_read = Some(ReadThread {
            id: transcript.id.clone(),
            card: Arc::new(simple_card(&header, &transcript.title, &transcript.text)),
        });
    }

    pub fn act(&self, action: DeltaAction) -> Command {
        match (action, self.thread()) {
            (DeltaAction::ToggleRecording, _) => self.toggle_recording(),
            (DeltaAction::Find, _) => Command::Prompt(Purpose::ThreadQuery, String::new()),
            (DeltaAction::Read, Some(thread)) => {
                Command::Start(Task::ReadThread(thread.id.clone()))
            }
            (DeltaAction::Save, Some(thread)) => {
                Command::Start(Task::FetchThread(thread.id.clone()))
            }
            (DeltaAction::List, _) | (DeltaAction::Read | DeltaAction::Save, None) => {
                Command::Start(Task::FindThreads(String::new()))
            }
            (DeltaAction::Retry, _) => Command::Write(Write::RetryDelta),
            (DeltaAction::CopyUrl, _) => Command::Copy {
                text: self.share_url(),
                what: "the share URL",
            },
        }
    }

    fn toggle_recording(&self) -> Command {
        if self.status.recording {
            Command::Write(Write::StopRecording)
        } else if let Some(reason) = &self.unavailable {
            Command::Refuse(format!("There is nothing to record to: {reason}"))
        } else if self.status.needs_consent {
            let question = Switched::NeedsConsent.to_string();
            Command::Confirm(question, Write::StartRecording(Consent::Given))
        } else {
            Command::Write(Write::StartRecording(Consent::Ask))
        }
    }

    fn thread(&self) -> Option<&Listed> {
        self.threads.get(self.cursor.index.checked_sub(1)?)
    }

    /// Only the threads that we record to have an address that we know.
    fn share_url(&self) -> Option<String> {
        let Some(listed) = self.thread() else {
            return self.status.url.clone();
        };
        let mut deliveries = self.status.threads.iter().map(|thread| &thread.delivery);
        let own = deliveries.find(|delivery| delivery.thread_id.as_ref() == Some(&listed.id))?;
        own.url.clone()
    }

    pub fn card(&self, keys: &Keymap) -> Arc<Card> {
        match (self.thread(), &self.last_read) {
            (Some(thread), Some(read)) if read.id == thread.id => Arc::clone(&read.card),
            (Some(thread), _) => Arc::new(thread_card(thread, keys)),
            (None, _) => Arc::new(self.status_card()),
        }
    }

    fn status_card(&self) -> Card {
        let (title, about) = match &self.unavailable {
            Some(reason) => (reason.as_str(), "Everything else works without it."),
            None if self.status.recording => (
                "Recording to Delta",
                "Each pi session, and your verdicts on its drafts, go to one private thread.",
            ),
            None => (
                "Recording is off",
                "Nothing is queued or sent, unless a pi session turns it on with `/delta on`.",
            ),
        };
        let mut card = simple_card("Delta", title, &format!("{WHAT_IT_IS}\n\n{about}"));
        card.push_rows(
            self.status
                .rows()
                .into_iter()
                .map(|(label, value)| Row::new(label, value)),
        );
        card
    }

    fn summary(&self) -> String {
        let status = &self.status;
        if self.unavailable.is_some() && !status.recording && status.queued == 0 {
            "not installed".to_owned()
        } else if status.last_error.is_some() {
            format!("! {} queued", status.queued)
        } else if status.recording {
            format!("● recording · {} queued", status.queued)
        } else {
            "○ off".to_owned()
        }
    }

    fn len(&self) -> usize {
        self.threads.len() + 1
    }
}

fn thread_card(thread: &Listed, keys: &Keymap) -> Card {
    let how_to_read = format!(
        "`{}` reads it.",
        keys.key_of(Action::Delta(DeltaAction::Read))
    );
    let mut card = simple_card("Delta thread", &thread.title, &how_to_read);
    card.push_rows([
        Row::new("thread", &thread.id),
        Row::new("summary", &thread.summary),
        Row::new("archived", if thread.archived { "yes" } else { "" }),
    ]);
    card
}

impl ListPane for DeltaPane {
    fn title(&self, view: &View) -> String {
        if view.height == 0 {
            format!("Delta · {}", self.summary())
        } else {
            "Delta".to_owned()
        }
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        let row = |text: &str| widget::list_row(Vec::new(), text, theme::PLAIN, view.width);
        let mut rows = Vec::new();
        for index in self.cursor.visible(self.len(), view.height) {
            let line = match index.checked_sub(1) {
                None => row(&self.summary()),
                Some(thread) => row(&self.threads[thread].title),
            };
            rows.push(widget::highlight_if(index == self.cursor.index, line));
        }
        rows
    }

    fn step(&mut self, step: Step) {
        self.cursor.step(step, self.len());
    }

    fn click(&mut self, row: usize, view: &View) {
        if view.is_focused {
            self.cursor.click(row, self.len());
        }
    }

    fn scroll_into_view(&mut self, view: &View) {
        self.cursor.scroll_into_view(self.len(), view.height);
    }
}
