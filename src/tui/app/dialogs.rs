//! Keys and pastes while a dialog has the keyboard.

use crossterm::event::{Event, KeyCode};

use super::{App, Phase};
use crate::{
    top_of_mind::Change,
    tui::{
        command::{Command, Purpose},
        dialog::{
            Dialog, list_step,
            menu::{Menu, Outcome},
            prompt::Prompt,
            question::{OnYes, Question},
        },
        keys::{Doubt, Keystroke, PaneId, Risk, TextEnd},
        message::{Request, Task, Typed, Write},
        widget::{TextField, is_control, is_enter},
    },
};

impl App {
    /// Takes the dialog, and puts it back if it stays open.
    pub(super) fn on_dialog_key(&mut self, dialog: Dialog, stroke: &Keystroke) {
        let key = stroke.key;
        if is_control(key, 'z') {
            self.dialog = Some(dialog);
            self.keep_typing();
            return self.requests.push(Request::Suspend);
        }
        if key.code == KeyCode::Esc || is_control(key, 'c') {
            return self.leave(dialog);
        }
        match dialog {
            Dialog::Query(pane, field) => self.on_query_key(pane, field, stroke),
            Dialog::Prompt(prompt) => self.on_prompt_key(prompt, stroke),
            Dialog::Menu(menu) => self.on_menu_key(menu, stroke),
            Dialog::Question(question) => self.on_question_key(question, stroke),
            Dialog::Editor(editor) => self.on_editor_key(editor, stroke),
            Dialog::OpeningEditor(mut opening) => {
                opening.typed_ahead.push(Event::Key(key));
                self.dialog = Some(Dialog::OpeningEditor(opening));
            }
            Dialog::Info { .. } => {}
        }
    }

    /// Esc keeps what was typed.
    fn leave(&mut self, mut dialog: Dialog) {
        if let Some(write) = dialog.keep() {
            self.write(write);
        }
        // The card shows unsent text, and was not read again during the typing.
        self.requested_card = None;
        match dialog {
            Dialog::Editor(editor) if editor.text() != editor.edit().original => {
                self.say("Not saved. Your text is kept for the next time that you edit this.");
            }
            Dialog::Query(PaneId::Search, field) if field.is_empty() => {
                self.focus_on(PaneId::Drafts)
            }
            _ => {}
        }
    }

    fn on_query_key(&mut self, pane: PaneId, mut field: TextField, stroke: &Keystroke) {
        let key = stroke.key;
        if (is_enter(key) && !stroke.has_follower) || key.code == KeyCode::Tab {
            return self.keyboard.expect_run_on(TextEnd::Query);
        }
        match list_step(key) {
            Some(step) => self.step_in(pane, step),
            None => {
                field.input(key);
                self.set_query(pane, field.text());
            }
        }
        self.dialog = Some(Dialog::Query(pane, field));
    }

    fn on_prompt_key(&mut self, mut prompt: Prompt, stroke: &Keystroke) {
        if !prompt.on_key(stroke) {
            self.dialog = Some(Dialog::Prompt(prompt));
            return;
        }
        let (purpose, text) = prompt.finish();
        // It is kept first, so that it is not lost if sending is refused.
        if let Some(unsent) = purpose.kept_as() {
            let typed = Typed {
                text: text.clone(),
                cursor: None,
            };
            self.write(Write::KeepText(unsent, typed));
        }
        self.send(purpose, text);
    }

    /// Does what a text was asked for.
    pub(super) fn send(&mut self, purpose: Purpose, text: String) {
        self.keyboard.expect_run_on(TextEnd::Sent);
        match purpose {
            Purpose::Correction(seen) => self.write(Write::StartRevision(seen, text)),
            Purpose::Request(material) => self.send_request(text, material),
            Purpose::Tags(ids) => self.tag(ids, &text),
            Purpose::ExportFolder(ids) => self.export(ids, &text),
            Purpose::BundleTitle(ids) => self.write(Write::Bundle(ids, text)),
            Purpose::ThreadQuery => self.start(Task::FindThreads(text)),
            Purpose::Setting(level, field) => {
                self.write(Write::ChangeTopOfMind(Change::Set(level, field, text)))
            }
        }
    }

    /// As [`Self::obey`], but a text that came from the palette is sent at once, with no prompt.
    pub(super) fn obey_with(&mut self, command: Command, argument: &str) {
        match command {
            Command::Prompt(purpose, _) if !argument.is_empty() => {
                self.send(purpose, argument.to_owned());
            }
            command => self.obey(command),
        }
    }

    fn on_menu_key(&mut self, mut menu: Menu, stroke: &Keystroke) {
        let outcome = if is_enter(stroke.key) && stroke.has_follower {
            menu.paste("\n");
            Outcome::StayOpen
        } else {
            menu.on_key(stroke.key, &self.situation())
        };
        match outcome {
            Outcome::StayOpen => self.dialog = Some(Dialog::Menu(menu)),
            Outcome::Close => {}
            Outcome::Refuse(reason) => self.refuse(reason),
            Outcome::Run(choice) => {
                // Text may be pasted into an open palette, but a paste may not open the palette itself.
                let doubt = match stroke.doubt {
                    Some(Doubt::Pasted { since }) if since > menu.opened_at() => None,
                    doubt => doubt,
                };
                let opening_key = Keystroke::at(menu.opened_at(), stroke.key, doubt);
                self.keyboard.expect_run_on(TextEnd::Query);
                self.run_if_meant(choice.entry, &choice.argument, &opening_key);
            }
        }
    }

    fn on_question_key(&mut self, question: Question, stroke: &Keystroke) {
        if matches!(stroke.key.code, KeyCode::Char('n' | 'N' | 'q')) {
            return;
        }
        if is_yes(stroke) && self.is_meant(stroke, Risk::ChangesData) {
            if question.was_on_screen_before(stroke.at) {
                return match question.agree() {
                    OnYes::Write(write) => self.write(write),
                    OnYes::QuitWithoutSaving => self.phase = Phase::Abandoned,
                };
            }
            self.refuse("That key came before the question was on screen, and was ignored");
        }
        self.dialog = Some(Dialog::Question(question));
    }

    /// Outside a text field a paste does nothing, so it can never be taken for verdicts.
    pub(super) fn on_paste(&mut self, text: String) {
        match &mut self.dialog {
            Some(Dialog::Query(pane, field)) => {
                field.paste(&text);
                let (pane, query) = (*pane, field.text());
                self.set_query(pane, query);
            }
            Some(Dialog::Prompt(prompt)) => prompt.paste(&text, self.now),
            Some(Dialog::Editor(editor)) => editor.paste(&text, self.now),
            Some(Dialog::OpeningEditor(opening)) => opening.typed_ahead.push(Event::Paste(text)),
            Some(Dialog::Menu(menu)) => menu.paste(&text),
            Some(Dialog::Question(_) | Dialog::Info { .. }) | None => {
                self.refuse("The paste was ignored: no text field is open");
            }
        }
    }
}

pub(super) fn is_yes(stroke: &Keystroke) -> bool {
    matches!(stroke.key.code, KeyCode::Char('y' | 'Y'))
}
