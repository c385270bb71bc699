//! A place to type: one line, or several that wrap.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{Frame, layout::Rect};
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

use super::render;
use crate::tui::{message::Typed, theme};

pub struct TextField {
    area: Box<TextArea<'static>>,
    takes_lines: bool,
}

pub fn is_control(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

/// Enter alone. With Shift or Alt it adds a line.
pub fn is_enter(key: KeyEvent) -> bool {
    key.code == KeyCode::Enter && key.modifiers.is_empty()
}

impl TextField {
    pub fn one_line(text: &str) -> Self {
        Self {
            area: text_area(text, WrapMode::None),
            takes_lines: false,
        }
    }

    pub fn lines(text: &str) -> Self {
        Self {
            area: text_area(text, WrapMode::WordOrGlyph),
            takes_lines: true,
        }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    /// The text, with the place where typing may go on.
    pub fn typed(&self) -> Typed {
        let DataCursor(row, column) = self.area.cursor();
        let lines = self.area.lines();
        let above: usize = lines[..row].iter().map(|line| line.len() + 1).sum();
        let before: usize = lines[row].chars().take(column).map(char::len_utf8).sum();
        Typed {
            text: self.text(),
            cursor: Some(above + before),
        }
    }

    /// Handles a key, and says whether the text changed.
    pub fn input(&mut self, key: KeyEvent) -> bool {
        if key.code == KeyCode::Enter || is_control(key, 'j') || is_control(key, 'm') {
            self.paste("\n")
        } else if is_control(key, 'u') {
            self.area.delete_line_by_head()
        } else {
            self.area.input(key)
        }
    }

    pub fn paste(&mut self, text: &str) -> bool {
        let line_break = if self.takes_lines { "\n" } else { " " };
        self.area
            .insert_str(text.replace("\r\n", "\n").replace(['\r', '\n'], line_break))
    }

    pub fn go_to_end_of_first_line(&mut self) {
        self.area.move_cursor(CursorMove::Jump(0, u16::MAX));
    }

    pub fn scroll(&mut self, rows: i16) {
        self.area.scroll((rows, 0));
    }

    /// Forgets how far the text was scrolled sideways, which would hide its start once there is room again.
    pub fn on_resize(&mut self) {
        if !self.takes_lines {
            let DataCursor(_, column) = self.area.cursor();
            self.area = text_area(&self.text(), WrapMode::None);
            self.area.move_cursor(CursorMove::Jump(
                0,
                u16::try_from(column).unwrap_or(u16::MAX),
            ));
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        if !area.intersection(frame.area()).is_empty() {
            render(frame, &*self.area, area);
        }
    }
}

/// A text area with the cursor at the end.
fn text_area(text: &str, wrap_mode: WrapMode) -> Box<TextArea<'static>> {
    let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
    area.set_cursor_line_style(theme::PLAIN);
    area.set_wrap_mode(wrap_mode);
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    Box::new(area)
}
