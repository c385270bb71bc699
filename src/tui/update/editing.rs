//! Editing by hand, in the text area or in the person's own editor.

use anyhow::Result;
use ratatui_textarea::CursorMove;

use super::Effect;
use crate::{
    base::text,
    kind::Kind,
    present,
    review::{Edit, Workspace},
    tui::state::{App, Dialog, Editor, Pane, text_area, text_of},
};

/// The text area slows down past this, so a longer text goes to the external editor.
const TEXT_AREA_LIMIT: usize = 256 * 1024;

impl App {
    pub fn edit(&mut self, externally: bool) {
        let Some(id) = self.preview.card.record.as_ref().map(|record| record.id()) else {
            return;
        };
        self.preview.browsing = None;
        self.open_edit(
            move |workspace| Edit::open(&workspace.store, id),
            externally,
        );
    }

    pub fn blank(&mut self, kind: &str) {
        match kind.parse::<Kind>() {
            Ok(kind) => self.open_edit(move |_| Ok(Edit::blank(kind)), self.has_editor),
            Err(_) if kind.is_empty() => self.open_menu(false, "blank "),
            Err(error) => self.refuse(error),
        }
    }

    fn open_edit(
        &mut self,
        open: impl FnOnce(&Workspace) -> Result<Edit> + 'static,
        externally: bool,
    ) {
        self.with_store(
            |workspace| {
                let mut edit = open(workspace)?;
                Ok((
                    edit.resume(&workspace.store)?
                        .unwrap_or(edit.original.clone()),
                    edit,
                ))
            },
            move |app, (text, edit)| match externally || text.len() > TEXT_AREA_LIMIT {
                true => app.edit_externally(edit, text),
                false if text == edit.original => {
                    app.show_editor(edit, &text, String::new(), Vec::new())
                }
                false => app.show_editor(
                    edit,
                    &text,
                    "This is the text that you left unsaved.".to_owned(),
                    Vec::new(),
                ),
            },
        );
    }

    fn show_editor(&mut self, edit: Edit, text: &str, remark: String, shown_secrets: Vec<String>) {
        let mut area = text_area(text, true);
        area.move_cursor(CursorMove::Jump(0, u16::MAX));
        self.dialog = Some(Dialog::Editor(Editor {
            edit,
            area,
            is_dirty: !remark.is_empty(),
            remark,
            shown_secrets,
        }));
    }

    pub(super) fn edit_externally(&mut self, edit: Edit, text: String) {
        self.effects.push_back(Effect::Editor(edit, text));
    }

    pub fn on_edited(&mut self, edit: Edit, edited: Result<String>) {
        match edited {
            Ok(text) if text == edit.original && edit.id.is_none() => {
                self.say("Nothing was drafted")
            }
            Ok(text) => self.save_edit(edit, text, &[]),
            Err(error) => self.fail(&error),
        }
    }

    pub(super) fn save_editor(&mut self, editor: Editor) {
        self.save_edit(editor.edit, text_of(&editor.area), &editor.shown_secrets);
    }

    /// Secrets are shown before they are redacted, and an invalid edit stays open with the reason.
    fn save_edit(&mut self, mut edit: Edit, text: String, shown_secrets: &[String]) {
        let secrets = Edit::secrets(&text);
        if secrets != shown_secrets && !secrets.is_empty() {
            let remark = format!(
                "{} will be redacted; save again to go ahead: {}",
                text::count(secrets.len(), "value"),
                secrets.join("  ")
            );
            return self.show_editor(edit, &text, remark, secrets);
        }
        self.with_store(
            move |workspace| Ok((edit.save(workspace, &text), edit, text)),
            |app, (saved, edit, text)| match saved {
                Ok(edited) => {
                    let id = edited.id();
                    let message = edited.to_string();
                    app.say(message);
                    if edit.id.is_none() {
                        app.widen_to_all_sessions();
                        app.focus_on(Pane::Drafts);
                        app.drafts.select(Some(id));
                    }
                }
                Err(error) => app.show_editor(edit, &text, present::explain(&error), secrets),
            },
        );
    }
}
