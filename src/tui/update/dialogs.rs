//! Keys and pastes while a dialog has the keyboard.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Effect;
use crate::{
    store::Unsent,
    tui::state::{App, Dialog, Pane, Prompt, text_area, text_of},
};

impl App {
    /// Opens a prompt, or sends at once the text that came from the palette.
    pub(super) fn prompt_unless_given(
        &mut self,
        given: &str,
        title: String,
        initial: &str,
        unsent: Option<Unsent>,
        send: impl FnOnce(&mut App, String) + 'static,
    ) {
        if !given.is_empty() {
            return send(self, given.to_owned());
        }
        self.dialog = Some(Dialog::Prompt(Prompt {
            title,
            area: text_area(initial, true),
            unsent,
            is_dirty: false,
            send: Box::new(send),
        }));
    }

    pub(super) fn on_dialog_key(&mut self, dialog: Dialog, key: KeyEvent) {
        let control = |letter: char| {
            key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
        };
        let is_enter = key.code == KeyCode::Enter && key.modifiers.is_empty();
        match dialog {
            dialog if control('z') => {
                self.dialog = Some(dialog);
                self.effects.push_back(Effect::Suspend);
            }
            dialog if key.code == KeyCode::Esc || control('c') => self.leave(dialog),
            Dialog::Message(..) => {}
            Dialog::Confirm(_, go_ahead)
                if matches!(key.code, KeyCode::Char('y' | 'Y')) && !self.key_is_held =>
            {
                go_ahead(self)
            }
            Dialog::Confirm(..) if matches!(key.code, KeyCode::Char('n' | 'N' | 'q')) => {}
            Dialog::Menu(menu) => self.on_menu_key(menu, key),
            Dialog::Editor(editor) if control('s') => self.save_editor(editor),
            Dialog::Editor(editor) if control('g') => {
                let (edit, text) = (editor.edit.clone(), text_of(&editor.area));
                self.leave(Dialog::Editor(editor));
                self.edit_externally(edit, text);
            }
            Dialog::Editor(editor) if control('x') => {
                let edit = editor.edit.clone();
                self.leave(Dialog::Editor(editor));
                self.confirm("Discard your changes?".to_owned(), |app| {
                    app.with_store(
                        move |workspace| edit.keep(&workspace.store, &edit.original),
                        |app, ()| app.say("Discarded"),
                    );
                });
            }
            Dialog::Prompt(Prompt {
                area, unsent, send, ..
            }) if is_enter => {
                let text = text_of(&area).trim().to_owned();
                unsent
                    .into_iter()
                    .for_each(|unsent| self.keep(unsent, text.clone()));
                send(self, text);
            }
            Dialog::Search(_) | Dialog::Filter(_) if is_enter || key.code == KeyCode::Tab => {}
            dialog @ (Dialog::Search(_) | Dialog::Filter(_)) if step_of(key) != 0 => {
                self.select_by(self.focus, step_of(key));
                self.dialog = Some(dialog);
            }
            mut dialog => {
                let breaks_line = control('j') || control('m') || key.code == KeyCode::Enter;
                match (dialog.takes_lines(), dialog.area()) {
                    (takes_lines, Some(area)) if breaks_line => {
                        if takes_lines {
                            area.insert_newline()
                        }
                    }
                    (_, Some(area)) if control('u') => drop(area.delete_line_by_head()),
                    (_, Some(area)) => drop(area.input(key)),
                    (_, None) => {}
                }
                self.on_typed(dialog);
            }
        }
    }

    /// Outside a text field a paste does nothing, so it can never be taken for verdicts.
    pub(super) fn on_paste(&mut self, text: &str) {
        let Some(mut dialog) = self.dialog.take() else {
            return self.say("The paste was ignored: no text field is open");
        };
        let line_break = if dialog.takes_lines() { "\n" } else { " " };
        dialog.area().map(|area| {
            area.insert_str(text.replace("\r\n", "\n").replace(['\r', '\n'], line_break))
        });
        self.on_typed(dialog);
    }

    fn on_typed(&mut self, mut dialog: Dialog) {
        match &mut dialog {
            Dialog::Search(area) => self.search.set_query(text_of(area)),
            Dialog::Filter(area) => self.set_filter(text_of(area)),
            Dialog::Prompt(prompt) => prompt.is_dirty = true,
            Dialog::Editor(editor) => editor.is_dirty = true,
            Dialog::Menu(menu) => menu.at = 0,
            Dialog::Confirm(..) | Dialog::Message(..) => {}
        }
        self.dialog = Some(dialog);
    }

    fn keep(&mut self, unsent: Unsent, text: String) {
        self.with_store(
            move |workspace| workspace.store.keep_unsent(unsent, &text),
            |_, ()| {},
        );
    }

    /// Esc keeps what was typed.
    fn leave(&mut self, dialog: Dialog) {
        match dialog {
            Dialog::Prompt(Prompt {
                area,
                unsent: Some(unsent),
                ..
            }) => self.keep(unsent, text_of(&area)),
            Dialog::Editor(editor) => {
                let text = text_of(&editor.area);
                if text != editor.edit.original {
                    self.say("Not saved. Your text is kept for the next time that you edit this.");
                }
                self.with_store(
                    move |workspace| editor.edit.keep(&workspace.store, &text),
                    |_, ()| {},
                );
            }
            Dialog::Search(_) if self.search.query.is_empty() => self.focus_on(Pane::Drafts),
            _ => {}
        }
    }
}

/// How far a key moves in a list while a text field has the letters.
pub(super) fn step_of(key: KeyEvent) -> isize {
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Down, _) | (KeyCode::Char('n'), true) => 1,
        (KeyCode::Up, _) | (KeyCode::Char('p'), true) => -1,
        (KeyCode::PageDown, _) => 10,
        (KeyCode::PageUp, _) => -10,
        _ => 0,
    }
}
