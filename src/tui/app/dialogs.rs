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
            picker::Picker,
            prompt::Prompt,
            question::{OnYes, Question},
        },
        keys::{Doubt, Keystroke, PaneId, PreviewAction, Risk, TextEnd},
        message::{Request, Task, Write},
        pane::tabs::Tabs,
        widget::{Step, TextField, is_control, is_enter},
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
        if let Dialog::Question(question) = &dialog
            && matches!(question.on_yes(), OnYes::QuitWithoutSaving)
            && is_control(key, 'c')
            && stroke.doubt.is_none()
        {
            self.phase = Phase::Abandoned;
            return;
        }
        if key.code == KeyCode::Esc || is_control(key, 'c') {
            return self.leave(dialog);
        }
        match dialog {
            Dialog::Query(pane, field) => self.on_query_key(pane, field, stroke),
            Dialog::Find { field, from } => self.on_find_key(field, from, stroke),
            Dialog::Prompt(prompt) => self.on_prompt_key(prompt, stroke),
            Dialog::Picker(mut picker) => match picker.on_key(key) {
                Some(pick) => self.on_picked(pick),
                None => {
                    if Picker::step_for(key).is_none() {
                        self.on_unusable_answer(
                            stroke,
                            "Choose with ↑↓ and Enter, or close the list with Esc",
                        );
                    }
                    self.dialog = Some(Dialog::Picker(picker));
                }
            },
            Dialog::Menu(menu) => self.on_menu_key(menu, stroke),
            Dialog::Question(question) => self.on_question_key(question, stroke),
            Dialog::Editor(editor) => self.on_editor_key(editor, stroke),
            Dialog::OpeningEditor(mut opening) => {
                opening.typed_ahead.push(Event::Key(key));
                self.dialog = Some(Dialog::OpeningEditor(opening));
            }
            // It opens in place of a text field, so letters that were meant for that must stop here.
            Dialog::Info { .. } if !is_enter(key) => self.dialog = Some(dialog),
            Dialog::Info { .. } => self.keyboard.expect_run_on(TextEnd::NeverOpened),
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
            Dialog::Find { from, .. } => self.preview.seek("", from),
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
        let has_tabs = pane == PaneId::Search && field.is_empty();
        match list_step(key) {
            Some(step) => self.step_in(pane, step),
            None if self.is_key_for_meaning(key) => self.start(Task::TurnOnMeaning),
            None if has_tabs && key.code == KeyCode::Right => {
                self.go_to_tab(Tabs::of(self.library.kind()).next())
            }
            None if has_tabs && key.code == KeyCode::Left => {
                self.go_to_tab(Tabs::of(self.library.kind()).previous())
            }
            None => {
                field.input(key);
                self.set_query(pane, field.text());
            }
        }
        self.dialog = Some(Dialog::Query(pane, field));
    }

    fn on_find_key(&mut self, mut field: TextField, from: usize, stroke: &Keystroke) {
        let key = stroke.key;
        if is_enter(key) && !stroke.has_follower {
            return self.keyboard.expect_run_on(TextEnd::Query);
        }
        match list_step(key) {
            Some(Step::By(1..)) => self.act_on_preview(PreviewAction::NextMatch),
            Some(_) => self.act_on_preview(PreviewAction::PreviousMatch),
            None if field.input(key) => self.preview.seek(&field.text(), from),
            None => {}
        }
        self.dialog = Some(Dialog::Find { field, from });
    }

    fn on_prompt_key(&mut self, mut prompt: Prompt, stroke: &Keystroke) {
        match stroke.key.code {
            KeyCode::PageDown => self.act_on_preview(PreviewAction::PageDown),
            KeyCode::PageUp => self.act_on_preview(PreviewAction::PageUp),
            // A tab in a paste is text.
            KeyCode::Tab
                if stroke.doubt.is_none()
                    && !stroke.has_follower
                    && prompt.has_two_recipients() =>
            {
                if self.missing_model.is_some() {
                    self.refuse("No model is set up, so only the author can revise this");
                } else {
                    prompt.switch_recipient();
                }
            }
            _ if prompt.on_key(stroke) => {
                if let Some(write) = prompt.keep_finished() {
                    self.write(write);
                }
                let (purpose, text) = prompt.finish();
                return self.send(purpose, text);
            }
            _ => {}
        }
        self.dialog = Some(Dialog::Prompt(prompt));
    }

    /// Does what a text was asked for.
    pub(super) fn send(&mut self, purpose: Purpose, text: String) {
        self.keyboard.expect_run_on(TextEnd::Sent);
        match purpose {
            Purpose::Correction(correction) => {
                self.write_all(correction.into_writes(text));
            }
            Purpose::Note(seen, passage, replaces) => {
                // The next note is a few keys away, and none of those changes data.
                self.keyboard.expect_run_on(TextEnd::Query);
                self.pin_note(seen, passage, text, replaces);
            }
            Purpose::BlockEdit(seen, passage) => self.write(Write::Rewrite(seen, passage, text)),
            Purpose::Reason(seen) => self.write(Write::DeclineBecause(seen, text)),
            Purpose::Request(material) => self.send_request(text, material),
            Purpose::NewItem(kind, parent) => self.add_typed(kind, parent, text),
            Purpose::NewParent(kind, ids) => self.move_under_typed(kind, ids, &text),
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
        } else if !is_yes(stroke) {
            self.on_unusable_answer(stroke, "Press y for yes, or n for no");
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
            Some(Dialog::Find { field, from }) => {
                field.paste(&text);
                self.preview.seek(&field.text(), *from);
            }
            Some(Dialog::Prompt(prompt)) => prompt.paste(&text, self.now),
            Some(Dialog::Editor(editor)) => editor.paste(&text, self.now),
            Some(Dialog::OpeningEditor(opening)) => opening.typed_ahead.push(Event::Paste(text)),
            Some(Dialog::Menu(menu)) => menu.paste(&text),
            Some(Dialog::Question(_) | Dialog::Picker(_) | Dialog::Info { .. }) | None => {
                self.refuse("The paste was ignored: no text field is open");
            }
        }
    }
}

pub(super) fn is_yes(stroke: &Keystroke) -> bool {
    matches!(stroke.key.code, KeyCode::Char('y' | 'Y'))
}
