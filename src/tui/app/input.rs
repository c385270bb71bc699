//! Routes keys to the open dialog or to an action, and holds back those that may not be meant.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::{App, Phase, dialogs::is_yes};
use crate::tui::{
    dialog::{
        Dialog,
        question::{About, OnYes, Question},
    },
    keys::{
        Action, Doubt, Entry, KeyWatch, Keystroke, PASTE_GAP, PreviewAction, ReviewAction, Risk,
        ScreenAction, TextEnd,
    },
    widget::{is_control, is_enter},
};

const INTERRUPTED: &str =
    "This screen opened by itself, so your typing was ignored; pause a moment, or press Esc";

pub struct Keyboard {
    watch: KeyWatch,
    /// A key that waits to see whether another comes right behind it.
    held_back: Option<Keystroke>,
    /// One key of a paste or of run-on typing was refused, so the rest of it is dropped too.
    drops_the_rest: bool,
}

impl Keyboard {
    pub fn new(started_at: Instant) -> Self {
        Self {
            watch: KeyWatch::new(started_at),
            held_back: None,
            drops_the_rest: false,
        }
    }

    pub fn wake_at(&self) -> Option<Instant> {
        self.held_back.map(|stroke| stroke.certain_at)
    }

    pub fn expect_run_on(&mut self, end: TextEnd) {
        self.watch.expect_run_on(end);
    }

    /// Whether the person has pressed no key after this moment.
    pub fn is_idle_since(&self, moment: Instant) -> bool {
        self.watch.last_key_at().is_none_or(|last| last <= moment)
    }
}

impl App {
    /// For a screen that the person did not open themselves.
    pub fn expect_typing_for_another_window(&mut self) {
        self.keyboard.expect_run_on(TextEnd::Interrupted);
    }

    pub(super) fn on_input(&mut self, event: Event) {
        match event {
            Event::Key(key) => {
                // Keys can queue behind a slow frame. What the earlier one does decides how this one is judged.
                if self
                    .keyboard
                    .wake_at()
                    .is_some_and(|due| due + PASTE_GAP <= self.now)
                {
                    self.release_key();
                }
                if let Some(stroke) = self.keyboard.watch.observe(key, self.now) {
                    self.on_keystroke(stroke);
                }
            }
            Event::Paste(text) => {
                self.release_key();
                self.on_paste(text);
            }
            Event::Mouse(mouse) => {
                self.release_key();
                self.on_mouse(mouse);
            }
            Event::Resize(columns, rows) => self.on_resize(Rect::new(0, 0, columns, rows)),
            Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn on_keystroke(&mut self, mut stroke: Keystroke) {
        // Even a harmless key could open a field, which would take in the rest of the sentence.
        if self.keyboard.watch.is_interrupting() {
            return self.refuse(INTERRUPTED);
        }
        if let Some(earlier) = &mut self.keyboard.held_back {
            earlier.reconsider(&stroke);
        }
        if let Some(Doubt::Pasted { since }) = stroke.doubt {
            let retractions = self.retractable.note_paste(since);
            self.write_all(retractions);
        }
        self.release_key();
        match self.risk_of(&stroke) {
            Risk::None => self.handle_key(&stroke),
            Risk::Disrupts => {
                stroke.let_repeat();
                self.keyboard.held_back = Some(stroke);
            }
            Risk::ChangesData => {
                if self.cannot_be_retracted(&stroke) {
                    stroke.certain_at = stroke.certain_at.max(stroke.at + PASTE_GAP);
                }
                self.keyboard.held_back = Some(stroke);
            }
        }
    }

    /// An action that could not be taken back, if its key turned out to have begun a paste, waits to be sure.
    fn cannot_be_retracted(&self, stroke: &Keystroke) -> bool {
        match &self.dialog {
            None => {
                let action = self
                    .keys
                    .lookup(stroke.key, &self.situation())
                    .map(|entry| entry.action);
                match action {
                    Some(Action::Review(ReviewAction::Decide(_))) => false,
                    Some(Action::Review(ReviewAction::Undo)) => !self.retractable.covers_undo(),
                    _ => true,
                }
            }
            Some(dialog) => matches!(dialog, Dialog::Question(_)),
        }
    }

    pub(super) fn release_key_if_due(&mut self) {
        if self.keyboard.wake_at().is_some_and(|due| due <= self.now) {
            self.release_key();
        }
    }

    fn release_key(&mut self) {
        if let Some(stroke) = self.keyboard.held_back.take() {
            // What follows counts from when the key was pressed, not from when it was let through.
            let now = std::mem::replace(&mut self.now, stroke.at);
            self.handle_key(&stroke);
            self.bring_up_to_date();
            self.now = now;
        }
    }

    fn risk_of(&self, stroke: &Keystroke) -> Risk {
        let key = stroke.key;
        match &self.dialog {
            None => match self.keys.lookup(key, &self.situation()) {
                Some(entry) => self.risk_of_action(entry),
                None => Risk::None,
            },
            Some(Dialog::Question(_)) if is_yes(stroke) => Risk::ChangesData,
            Some(Dialog::Editor(_)) if is_control(key, 's') => Risk::ChangesData,
            Some(Dialog::Prompt(_) | Dialog::Menu(_)) if is_enter(key) => Risk::ChangesData,
            Some(Dialog::Query(..) | Dialog::Find { .. }) if is_enter(key) => Risk::Disrupts,
            Some(_) => Risk::None,
        }
    }

    fn risk_of_action(&self, entry: &Entry) -> Risk {
        match entry.action {
            // This only asks a question.
            Action::Review(ReviewAction::Decide(_)) if self.decides_marked_drafts() => {
                Risk::Disrupts
            }
            _ => entry.risk,
        }
    }

    fn handle_key(&mut self, stroke: &Keystroke) {
        match stroke.doubt {
            Some(Doubt::Pasted { .. } | Doubt::RanOn(_)) if self.keyboard.drops_the_rest => return,
            // What the first press said stays while the key is down.
            Some(Doubt::Held) => {}
            _ => self.notice = None,
        }
        self.keyboard.drops_the_rest = false;
        match self.dialog.take() {
            Some(dialog) => self.on_dialog_key(dialog, stroke),
            None => match self.keys.lookup(stroke.key, &self.situation()) {
                Some(entry) => self.run_if_meant(entry, "", stroke),
                None => self.on_unusable_key(stroke),
            },
        }
        if !matches!(self.dialog, None | Some(Dialog::Question(_))) {
            self.keyboard.watch.note_open_field();
        }
    }

    /// Refuses a key that may not have been meant, if it is too risky for that, and says so.
    pub(super) fn is_meant(&mut self, stroke: &Keystroke, risk: Risk) -> bool {
        let notice = match (stroke.doubt, risk) {
            (None, _) | (_, Risk::None) => return true,
            (Some(Doubt::Held | Doubt::RanOn(TextEnd::Query)), Risk::Disrupts) => return true,
            (Some(Doubt::RanOn(TextEnd::Interrupted)), _) => INTERRUPTED,
            (Some(Doubt::Held), _) => "A held key counts once, so its repeats were ignored",
            (Some(Doubt::Pasted { .. }), _) => {
                "The paste was ignored: those keys came too fast to have been typed"
            }
            (Some(Doubt::RanOn(TextEnd::Query)), _) => {
                "That key came straight after your typing and was ignored; pause, and press it again"
            }
            (Some(Doubt::RanOn(TextEnd::NeverOpened)), _) => {
                "Those keys looked like typing, and no text field is open, so they were ignored. Wait a second, then go on."
            }
            (Some(Doubt::RanOn(TextEnd::Sent)), _) => {
                "The typing after Enter was ignored; pause a moment to go on. Ctrl-J adds a line."
            }
        };
        self.keyboard.drops_the_rest = stroke.doubt != Some(Doubt::Held);
        self.refuse(notice);
        false
    }

    pub(super) fn run_if_meant(&mut self, entry: &Entry, argument: &str, stroke: &Keystroke) {
        if !self.is_meant(stroke, self.risk_of_action(entry)) {
            return;
        }
        if self.phase == Phase::Quitting {
            return self.on_action_while_quitting(entry.action);
        }
        if is_move(entry.action) {
            self.keyboard.watch.note_move();
        }
        match entry.action {
            Action::Review(action) => self.act_on_review(action, argument, stroke.at),
            Action::Record(action) => self.act_on_record(action),
            Action::Hit(action) => self.act_on_hits(action, argument, stroke.at),
            Action::Library(action) => self.act_on_library(action, argument, stroke.at),
            Action::Screen(action) => self.act_on_screen(action, argument),
            Action::Drafts(action) => {
                if let Err(reason) = self.drafts.act(action) {
                    self.refuse(reason);
                }
            }
            Action::Delta(action) => self.obey_with(self.delta.act(action), argument),
            Action::Text(action) => self.act_on_text(action, argument, stroke.at),
            Action::Preview(action) => {
                if action == PreviewAction::PageDown {
                    self.explain_unless_page_turns(stroke);
                }
                self.act_on_preview(action);
            }
            Action::TopOfMind(action) => {
                if let Some(command) = self.top_of_mind.act(action) {
                    self.obey(command);
                }
            }
        }
        let was_refused =
            self.dialog.is_none() && self.notice.as_ref().is_some_and(|notice| notice.is_error);
        if entry.risk == Risk::Disrupts && was_refused && argument.is_empty() {
            self.keyboard.expect_run_on(TextEnd::NeverOpened);
        }
    }

    pub(super) fn act_on_preview(&mut self, action: PreviewAction) {
        if let Some(notice) = self.preview.act(action) {
            self.say(notice);
        }
    }

    fn on_action_while_quitting(&mut self, action: Action) {
        match action {
            Action::Screen(ScreenAction::Back) => self.phase = Phase::Running,
            Action::Screen(ScreenAction::Quit) => {
                let text =
                    "Quit now, and lose the changes that are waiting to be saved?".to_owned();
                let question = Question::new(text, OnYes::QuitWithoutSaving, About::Nothing);
                self.dialog = Some(Dialog::Question(question));
            }
            _ => {
                let back = self.keys.key_of(Action::Screen(ScreenAction::Back));
                self.refuse(format!(
                    "The screen closes once all is saved; {back} stays here"
                ));
            }
        }
    }

    fn on_resize(&mut self, size: Rect) {
        self.size = size;
        match &mut self.dialog {
            Some(Dialog::Query(_, field) | Dialog::Find { field, .. }) => field.on_resize(),
            Some(Dialog::Menu(menu)) => menu.on_resize(),
            _ => {}
        }
    }
}

/// Whether an action goes to something that the next key may act on.
fn is_move(action: Action) -> bool {
    matches!(
        action,
        Action::Preview(_) | Action::Screen(ScreenAction::Down | ScreenAction::Up)
    )
}
