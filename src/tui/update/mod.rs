//! How input changes the state. Nothing here touches the store or the terminal: it asks for an [`Effect`],
//! and says what to do with the result.

mod delta;
mod dialogs;
mod editing;
mod library;
mod menu;
mod model;
mod navigation;
mod review;
mod top_of_mind;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossterm::event::{Event, KeyEvent, KeyEventKind};

pub use self::menu::choices;
use super::state::{App, Dialog, Notice, Task};
use crate::{
    base::{id::Id, process::Cancel},
    present,
    review::{Edit, Workspace},
};

/// A key that comes again within this time is being held.
const HELD: Duration = Duration::from_millis(100);

/// What to do with the result of some work.
pub type Then = Box<dyn FnOnce(&mut App) + Send>;

type BackgroundWork = Box<dyn FnOnce(&Result<Workspace>) -> Then + Send>;

pub enum Effect {
    /// Quick work on the store, done before the next key so that keys and writes keep their order.
    Store(Box<dyn FnOnce(&Workspace) -> Then>),
    /// Slow work, on a thread with a connection of its own.
    Background(BackgroundWork),
    /// Opens this text of an edit in the person's own editor.
    Editor(Edit, String),
    Copy(String),
    Repaint,
    Suspend,
}

impl App {
    pub fn on_input(&mut self, event: Event, at: Instant) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key, at),
            Event::Paste(text) => self.on_paste(&text),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            _ => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent, at: Instant) {
        let last = self.last_key.replace((key, at));
        self.key_is_held =
            last.is_some_and(|(last, then)| last == key && at.duration_since(then) < HELD);
        if !self.key_is_held {
            self.notice = Notice::default();
        }
        if self.dialog.is_none() {
            self.acted_at = Some(at);
        }
        match self.dialog.take() {
            Some(dialog) => self.on_dialog_key(dialog, key),
            None => self
                .keys
                .action_for(key, self)
                .into_iter()
                .for_each(|action| (action.run)(self, "")),
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Notice {
            text: text.into(),
            is_error: false,
        };
    }

    pub fn refuse(&mut self, text: impl Into<String>) {
        self.notice = Notice {
            text: text.into(),
            is_error: true,
        };
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        self.refuse(present::explain(error));
    }

    fn confirm(&mut self, question: String, go_ahead: impl FnOnce(&mut App) + 'static) {
        self.dialog = Some(Dialog::Confirm(question, Box::new(go_ahead)));
    }

    fn try_with_store<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<T> + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        self.effects.push_back(Effect::Store(Box::new(|workspace| {
            let result = work(workspace);
            Box::new(|app| then(app, result))
        })));
    }

    /// An error goes to the notice.
    fn with_store<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<T> + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.try_with_store(work, |app, result| match result {
            Ok(value) => then(app, value),
            Err(error) => app.fail(&error),
        });
    }

    /// Runs slow work under a spinner. `label` reads after "while", and the work can be cancelled.
    fn in_background<T: Send + 'static>(
        &mut self,
        (label, draft): (String, Option<Id>),
        work: impl FnOnce(&Workspace, &Cancel) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.tasks_started += 1;
        let (number, cancel) = (self.tasks_started, Cancel::default());
        self.tasks.push(Task {
            number,
            label: label.clone(),
            draft,
            cancel: cancel.clone(),
        });
        self.effects
            .push_back(Effect::Background(Box::new(move |workspace| {
                let result = workspace
                    .as_ref()
                    .map_err(|error| anyhow!("{error:#}"))
                    .and_then(|workspace| work(workspace, &cancel));
                Box::new(move |app| {
                    app.tasks.retain(|task| task.number != number);
                    app.store_is_stale = true;
                    match result {
                        Ok(value) => then(app, value),
                        Err(_) if cancel.is_cancelled() => {}
                        Err(error) => app.fail(&error.context(format!("while {label}"))),
                    }
                })
            })));
    }
}
