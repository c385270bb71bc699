//! Whatever has the keyboard in place of the panes.

use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::App;
use crate::{review::Edit, store::Unsent, tui::theme};

type Submit = Box<dyn FnOnce(&mut App, String)>;

pub enum Dialog {
    /// The query is being typed.
    Search(TextArea<'static>),
    /// The filter of the drafts is being typed.
    Filter(TextArea<'static>),
    Prompt(Prompt),
    Editor(Editor),
    Menu(Menu),
    Confirm(String, Box<dyn FnOnce(&mut App)>),
    /// A title and a text.
    Message(&'static str, String),
}

/// A text that Enter sends.
pub struct Prompt {
    pub title: String,
    pub area: TextArea<'static>,
    /// Where the text is kept while it is not sent.
    pub unsent: Option<Unsent>,
    /// It has changed since it was kept.
    pub is_dirty: bool,
    pub send: Submit,
}

pub struct Editor {
    pub edit: Edit,
    pub area: TextArea<'static>,
    pub is_dirty: bool,
    /// Why it could not be saved, or what saving will redact.
    pub remark: String,
    /// The secrets that the person has been shown. Saving again goes ahead.
    pub shown_secrets: Vec<String>,
}

/// The command palette, or the help, which is the same list with nothing left out.
pub struct Menu {
    pub is_help: bool,
    pub area: TextArea<'static>,
    pub at: usize,
}

impl Dialog {
    pub fn area(&mut self) -> Option<&mut TextArea<'static>> {
        match self {
            Self::Search(area) | Self::Filter(area) => Some(area),
            Self::Prompt(Prompt { area, .. })
            | Self::Editor(Editor { area, .. })
            | Self::Menu(Menu { area, .. }) => Some(area),
            Self::Confirm(..) | Self::Message(..) => None,
        }
    }

    pub fn takes_lines(&self) -> bool {
        matches!(self, Self::Prompt(_) | Self::Editor(_))
    }
}

/// A text area with the cursor at the end.
pub fn text_area(text: &str, wraps: bool) -> TextArea<'static> {
    let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
    area.set_cursor_line_style(theme::PLAIN);
    area.set_placeholder_style(theme::FAINT);
    area.set_wrap_mode(if wraps {
        WrapMode::WordOrGlyph
    } else {
        WrapMode::None
    });
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    area
}

pub fn text_of(area: &TextArea) -> String {
    area.lines().join("\n")
}
