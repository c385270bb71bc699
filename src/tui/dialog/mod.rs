//! Whatever has the keyboard in place of the panes. At most one dialog is open.

pub mod editor;
pub mod menu;
pub mod picker;
pub mod prompt;
pub mod question;

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::{
    editor::{Editor, OpeningEditor},
    menu::Menu,
    picker::Picker,
    prompt::Prompt,
    question::Question,
};
use super::{
    keys::PaneId,
    message::Write,
    widget::{Step, TextField},
};

/// Typed text is stored this long after its first change, so a crash loses less than a second of it.
const KEEP_DELAY: Duration = Duration::from_millis(700);

pub enum Dialog {
    /// The query of the search pane, or the filter of the drafts pane, is being typed.
    Query(PaneId, TextField),
    /// Words are being looked for in the preview, from this place on.
    Find {
        field: TextField,
        from: usize,
    },
    Prompt(Prompt),
    Picker(Picker),
    OpeningEditor(OpeningEditor),
    Editor(Editor),
    Menu(Menu),
    Question(Question),
    Info {
        title: &'static str,
        text: String,
    },
}

impl Dialog {
    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Query(PaneId::Drafts, _) => vec![
                ("enter", "done"),
                ("↑↓", "select"),
                ("try", "kind:todo project:NAME before:1w"),
                ("esc", "stop typing"),
            ],
            Self::Query(_, field) if field.is_empty() => vec![
                ("type", "to search"),
                ("←→", "change the view"),
                ("↑↓", "select"),
                ("enter", "act on it"),
                ("esc", "back"),
            ],
            Self::Query(..) => vec![
                ("enter", "act on the hits"),
                ("↑↓", "select"),
                ("esc", "stop typing"),
            ],
            Self::Find { .. } => vec![
                ("enter", "done"),
                ("↑↓", "previous and next"),
                ("esc", "cancel"),
            ],
            Self::Picker(_) => vec![("enter", "choose"), ("↑↓", "select"), ("esc", "close")],
            Self::Prompt(prompt) => prompt.hints(),
            Self::OpeningEditor(_) => vec![("esc", "cancel")],
            Self::Editor(_) => vec![
                ("ctrl-s", "save"),
                ("ctrl-g", "$EDITOR"),
                ("ctrl-x", "discard"),
                ("esc", "leave, keeping the text"),
            ],
            Self::Menu(menu) => menu.hints(),
            Self::Question(_) => vec![("y", "yes"), ("n", "no")],
            Self::Info { .. } => vec![("esc", "close")],
        }
    }

    /// Whether the preview cannot be read while this is open.
    pub fn covers_preview(&self) -> bool {
        !matches!(
            self,
            Self::Query(..) | Self::Find { .. } | Self::Prompt(_) | Self::OpeningEditor(_)
        )
    }

    /// When the text that is being typed should next be stored.
    pub fn keep_due_at(&self) -> Option<Instant> {
        let unkept_since = match self {
            Self::Prompt(prompt) => prompt.unkept_since(),
            Self::Editor(editor) => editor.unkept_since(),
            _ => None,
        };
        unkept_since.map(|since| since + KEEP_DELAY)
    }

    /// The write that stores the text as it is now, if it has changed since it was last stored.
    pub fn keep(&mut self) -> Option<Write> {
        match self {
            Self::Prompt(prompt) => prompt.keep(),
            Self::Editor(editor) => editor.keep(),
            _ => None,
        }
    }
}

/// How a key moves in a list while a text field has the letters.
pub fn list_step(key: KeyEvent) -> Option<Step> {
    let with_control = key.modifiers == KeyModifiers::CONTROL;
    match key.code {
        KeyCode::Down => Some(Step::By(1)),
        KeyCode::Up => Some(Step::By(-1)),
        KeyCode::Char('n') if with_control => Some(Step::By(1)),
        KeyCode::Char('p') if with_control => Some(Step::By(-1)),
        KeyCode::PageDown => Some(Step::By(10)),
        KeyCode::PageUp => Some(Step::By(-10)),
        _ => None,
    }
}
