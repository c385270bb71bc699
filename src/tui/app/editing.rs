//! What can be done with the draft or item in the preview: editing it by hand, copying it and opening its original.

use std::time::Instant;

use crossterm::event::Event;
use url::Url;

use super::App;
use crate::{
    base::origin,
    host::editor::{Ended, Outcome},
    kind::{FieldsExt, Kind},
    review::{Edit, Edited, Record},
    store::Item,
    tui::{
        dialog::{
            Dialog,
            editor::{EditIn, Editor, OpeningEditor},
            menu::MenuKind,
            question::About,
        },
        keys::{Action, Keystroke, PaneId, RecordAction, Risk},
        message::{EditTarget, Failure, OpenedEdit, Read, Request, Typed, Write},
        pane::preview::Subject,
        widget::is_control,
    },
};

/// The text area slows down past this, so a longer text goes to the person's own editor.
const TEXT_AREA_LIMIT: usize = 256 * 1024;

impl App {
    pub(super) fn act_on_record(&mut self, action: RecordAction) {
        let Subject::Record(view) = self.preview.subject() else {
            return;
        };
        let card = self.preview.card().cloned();
        match (action, card.as_ref().and_then(|card| card.record.as_ref())) {
            (RecordAction::Edit, _) => {
                self.open_edit(EditTarget::Existing(view.id), self.preferred_editor())
            }
            (RecordAction::EditHere, _) => {
                self.open_edit(EditTarget::Existing(view.id), EditIn::TextArea)
            }
            (RecordAction::Copy, Some(record)) => {
                self.copy(Some(text_of(record).to_owned()), "the text")
            }
            (RecordAction::CopyAddress, Some(record)) => {
                self.copy(address_of(record).map(str::to_owned), "the address");
            }
            (RecordAction::Open, Some(record)) => self.open_original(record),
            (_, None) => self.refuse(format!("{} is not on screen yet", view.id)),
        }
    }

    /// The file that it was imported from, or else its address.
    fn open_original(&mut self, record: &Record) {
        match record {
            Record::Item(Item {
                path: Some(path), ..
            }) => {
                self.say(format!("Opened {}", origin::tilde(path)));
                self.requests.push(Request::OpenNote(path.into()));
            }
            _ => self.open_address(record),
        }
    }

    /// Only web addresses, since the opener would run whatever handles another scheme.
    fn open_address(&mut self, record: &Record) {
        match address_of(record).and_then(|address| Url::parse(address).ok()) {
            Some(url) if matches!(url.scheme(), "http" | "https") => {
                self.say(format!("Opened {url}"));
                self.requests.push(Request::OpenInBrowser(url));
            }
            _ => self.refuse("It has no web address"),
        }
    }

    pub(super) fn write_blank(&mut self, kind: &str) {
        if kind.is_empty() {
            return self.open_menu(MenuKind::Palette, "blank ");
        }
        match kind.parse::<Kind>() {
            Ok(kind) => self.open_edit(EditTarget::Blank(kind), self.preferred_editor()),
            Err(error) => self.refuse(error.to_string()),
        }
    }

    fn preferred_editor(&self) -> EditIn {
        if self.has_own_editor {
            EditIn::OwnEditor
        } else {
            EditIn::TextArea
        }
    }

    fn open_edit(&mut self, target: EditTarget, edit_in: EditIn) {
        self.preview.stop_browsing();
        self.dialog = Some(Dialog::OpeningEditor(OpeningEditor {
            target,
            edit_in,
            typed_ahead: Vec::new(),
        }));
        match self.writes.typed_edit(target) {
            Some((edit, text)) => self.on_edit_opened(
                target,
                Ok(OpenedEdit {
                    edit,
                    unsaved: Some(text),
                }),
            ),
            None => self.requests.push(Request::Read(Read::Edit(target))),
        }
    }

    pub(super) fn on_edit_opened(
        &mut self,
        target: EditTarget,
        opened: Result<OpenedEdit, Failure>,
    ) {
        let is_waiting = |dialog: &mut Dialog| matches!(dialog, Dialog::OpeningEditor(own) if own.target == target);
        let Some(Dialog::OpeningEditor(opening)) = self.dialog.take_if(is_waiting) else {
            return;
        };
        let OpenedEdit { edit, unsaved } = match opened {
            Ok(opened) => opened,
            Err(failure) => return self.refuse(failure),
        };
        let text = unsaved.unwrap_or_else(|| edit.original.clone());
        if opening.edit_in == EditIn::OwnEditor || text.len() > TEXT_AREA_LIMIT {
            return self.requests.push(Request::RunEditor(edit, text));
        }
        let is_resumed = text != edit.original;
        let mut editor = Editor::new(edit, &text);
        if is_resumed {
            editor.set_remark("This is the text that you left unsaved.");
        }
        for event in opening.typed_ahead {
            match event {
                Event::Key(key) => editor.type_key(key, self.now),
                Event::Paste(text) => editor.paste(&text, self.now),
                _ => {}
            }
        }
        self.dialog = Some(Dialog::Editor(editor));
    }

    pub(super) fn on_editor_key(&mut self, mut editor: Editor, stroke: &Keystroke) {
        let key = stroke.key;
        if is_control(key, 's') {
            if self.is_meant(stroke, Risk::ChangesData) {
                return self.save_edit(editor);
            }
        } else if is_control(key, 'g') {
            self.keep_edit(&mut editor);
            return self
                .requests
                .push(Request::RunEditor(editor.edit().clone(), editor.text()));
        } else if is_control(key, 'x') {
            self.keep_edit(&mut editor);
            let discard = Write::DiscardEdit(editor.edit().clone());
            return self.confirm("Discard your changes?".to_owned(), discard, About::Nothing);
        } else {
            editor.type_key(key, stroke.at);
        }
        self.dialog = Some(Dialog::Editor(editor));
    }

    fn keep_edit(&mut self, editor: &mut Editor) {
        if let Some(write) = editor.keep() {
            self.write(write);
        }
    }

    /// Secrets are shown before they are redacted.
    fn save_edit(&mut self, mut editor: Editor) {
        if editor.warn_of_secrets() {
            editor.note_changed(self.now);
            self.dialog = Some(Dialog::Editor(editor));
        } else {
            self.write(Write::SaveEdit(editor.edit().clone(), editor.text()));
        }
    }

    pub(super) fn on_editor_ended(&mut self, edit: Edit, ended: Ended) {
        match ended.outcome {
            Outcome::NotWritten(text) if text != edit.original => {
                self.write(Write::KeepEdit(edit, Typed { text, cursor: None }));
                self.say_that_edit_is_kept("the editor did not write the file");
            }
            Outcome::Saved(text) | Outcome::NotWritten(text)
                if edit.id.is_none() && text == edit.original =>
            {
                self.say("Nothing was drafted")
            }
            Outcome::Saved(text) | Outcome::NotWritten(text) => {
                self.save_edit(Editor::new(edit, &text))
            }
            Outcome::Emptied => {
                self.write(Write::DiscardEdit(edit));
                self.say("The file was emptied, so nothing was saved");
            }
            Outcome::Failed {
                problem,
                rescued: None,
            } => self.refuse(format!("{problem}, so nothing was saved")),
            Outcome::Failed {
                problem,
                rescued: Some(text),
            } => {
                self.write(Write::KeepEdit(edit, Typed { text, cursor: None }));
                self.say_that_edit_is_kept(&problem);
            }
        }
        if ended.signal.is_some() {
            self.quit();
        }
    }

    pub(super) fn on_edited(&mut self, edited: &Edited) {
        self.say(edited.to_string());
        if let Edited::Drafted(id) = edited
            && self.dialog.is_none()
        {
            self.focus_on(PaneId::Drafts);
            self.drafts.select(Some(*id));
        }
    }

    /// An edit that cannot be saved opens again with the reason, unless the person has gone on to something else.
    pub(super) fn on_edit_refused(
        &mut self,
        edit: Edit,
        text: &str,
        reason: Failure,
        asked_at: Instant,
    ) {
        if !self.may_open_dialog(asked_at) || text.len() > TEXT_AREA_LIMIT {
            return self.say_that_edit_is_kept(&reason);
        }
        let mut editor = Editor::new(edit, text);
        editor.warn_of_secrets();
        editor.set_remark(reason);
        self.dialog = Some(Dialog::Editor(editor));
    }

    fn say_that_edit_is_kept(&mut self, problem: &str) {
        let key = self.keys.key_of(Action::Record(RecordAction::Edit));
        self.refuse(format!(
            "Not saved: {problem}. Your text is kept, and {key} opens it again."
        ));
    }
}

fn address_of(record: &Record) -> Option<&str> {
    record.kind().url_of(record.fields())
}

/// Its body, else its address, else its title.
fn text_of(record: &Record) -> &str {
    match record.fields().text(record.kind().body) {
        "" => address_of(record).unwrap_or(record.title()),
        body => body,
    }
}
