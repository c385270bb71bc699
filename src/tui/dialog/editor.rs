//! The text area in which a draft or an item is edited by hand.

use std::time::Instant;

use crossterm::event::{Event, KeyEvent};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
};

use crate::{
    review::Edit,
    tui::{
        message::{EditTarget, Write},
        theme,
        widget::{self, TextField},
    },
};

/// Where an edit is made.
#[derive(Clone, Copy, PartialEq)]
pub enum EditIn {
    TextArea,
    OwnEditor,
}

/// Holds the keyboard while the text is read, so that early typing goes into it and not to the panes.
pub struct OpeningEditor {
    pub target: EditTarget,
    pub edit_in: EditIn,
    pub typed_ahead: Vec<Event>,
}

pub struct Editor {
    edit: Edit,
    field: TextField,
    unkept_since: Option<Instant>,
    /// Why it could not be saved, or what saving will redact.
    remark: String,
    /// The secrets that the person has been shown. Saving again goes ahead.
    shown_secrets: Vec<String>,
}

impl Editor {
    pub fn new(edit: Edit, text: &str) -> Self {
        let mut field = TextField::lines(text);
        field.go_to_end_of_first_line();
        Self {
            edit,
            field,
            unkept_since: None,
            remark: String::new(),
            shown_secrets: Vec::new(),
        }
    }

    pub fn set_remark(&mut self, remark: impl Into<String>) {
        self.remark = remark.into();
    }

    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    pub fn text(&self) -> String {
        self.field.text()
    }

    pub fn type_key(&mut self, key: KeyEvent, at: Instant) {
        if self.field.input(key) {
            self.note_changed(at);
        }
    }

    pub fn paste(&mut self, text: &str, at: Instant) {
        if self.field.paste(text) {
            self.note_changed(at);
        }
    }

    pub fn note_changed(&mut self, at: Instant) {
        self.unkept_since.get_or_insert(at);
    }

    pub fn scroll(&mut self, rows: i16) {
        self.field.scroll(rows);
    }

    pub fn unkept_since(&self) -> Option<Instant> {
        self.unkept_since
    }

    pub fn keep(&mut self) -> Option<Write> {
        self.unkept_since.take()?;
        Some(Write::KeepEdit(self.edit.clone(), self.field.typed()))
    }

    /// Shows the secrets that saving would redact, and says whether any of that is news to the person.
    pub fn warn_of_secrets(&mut self) -> bool {
        let secrets = Edit::secrets(&self.text());
        if secrets.is_empty() || secrets == self.shown_secrets {
            return false;
        }
        self.remark = format!(
            "{} will be redacted; save again to go ahead: {}",
            crate::base::text::count(secrets.len(), "value"),
            secrets.join("  ")
        );
        self.shown_secrets = secrets;
        true
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let title = match self.edit.id {
            Some(id) => format!("Edit {id}"),
            None => format!("New {} draft", self.edit.kind),
        };
        let inner = widget::open_box(frame, &title, area);
        let remark = widget::paragraph(&self.remark, usize::from(inner.width), theme::WARNING);
        let remark_height = u16::try_from(remark.len())
            .unwrap_or(u16::MAX)
            .min(inner.height / 2);
        let [text_area, remark_area] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(remark_height)]).areas(inner);
        self.field.draw(frame, text_area);
        widget::render_lines(frame, remark, remark_area);
    }
}
