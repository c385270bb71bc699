//! A text that Enter sends.

use std::time::Instant;

use crossterm::event::KeyEvent;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Line,
};

use crate::tui::{
    command::Purpose,
    keys::{Doubt, Keystroke},
    message::{Typed, Write},
    theme,
    widget::{self, TextField},
};

pub struct Prompt {
    purpose: Purpose,
    field: TextField,
    opened_at: Instant,
    /// The start of the paste that last added a line.
    multi_line_paste: Option<Instant>,
    unkept_since: Option<Instant>,
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str, opened_at: Instant) -> Self {
        Self {
            purpose,
            field: TextField::lines(text),
            opened_at,
            multi_line_paste: None,
            unkept_since: None,
        }
    }

    /// Handles a key, and says whether it sends the text.
    pub fn on_key(&mut self, stroke: &Keystroke) -> bool {
        if widget::is_enter(stroke.key) && !self.is_pasted_line_break(stroke) {
            return stroke.doubt != Some(Doubt::Held);
        }
        if let Purpose::Correction(correction) = &mut self.purpose
            && widget::is_control(stroke.key, 't')
            && stroke.doubt.is_none()
        {
            correction.becomes_rule = !correction.becomes_rule;
            return false;
        }
        self.type_key(stroke.key, stroke.at);
        false
    }

    /// Enter inside an unmarked paste is a line break. At its very end it sends, but only after one line that went
    /// into an open prompt: a slow link can deliver typing in that way.
    fn is_pasted_line_break(&mut self, stroke: &Keystroke) -> bool {
        let Some(Doubt::Pasted { since }) = stroke.doubt else {
            return false;
        };
        let is_line_break =
            stroke.has_follower || since <= self.opened_at || self.multi_line_paste == Some(since);
        self.multi_line_paste = Some(since);
        is_line_break
    }

    fn type_key(&mut self, key: KeyEvent, at: Instant) {
        if self.field.input(key) {
            self.unkept_since.get_or_insert(at);
        }
    }

    pub fn has_two_recipients(&self) -> bool {
        matches!(&self.purpose, Purpose::Correction(correction) if correction.author.is_some())
    }

    pub fn switch_recipient(&mut self) {
        if let Purpose::Correction(correction) = &mut self.purpose {
            correction.switch_recipient();
        }
    }

    pub fn paste(&mut self, text: &str, at: Instant) {
        if self.field.paste(text) {
            self.unkept_since.get_or_insert(at);
        }
    }

    pub fn unkept_since(&self) -> Option<Instant> {
        self.purpose.kept_as()?;
        self.unkept_since
    }

    pub fn keep(&mut self) -> Option<Write> {
        self.unkept_since.take()?;
        self.keep_as(self.field.typed())
    }

    /// The write that stores the finished text, so that it is not lost if sending is refused.
    pub fn keep_finished(&self) -> Option<Write> {
        // A note is drawn after one commit. Its text is kept only if that fails.
        if matches!(self.purpose, Purpose::Note(..)) && !self.finished_text().is_empty() {
            return None;
        }
        self.keep_as(Typed {
            text: self.finished_text(),
            cursor: None,
        })
    }

    fn keep_as(&self, typed: Typed) -> Option<Write> {
        let original = self.purpose.original().map(str::to_owned);
        Some(Write::KeepText(self.purpose.kept_as()?, typed, original))
    }

    /// The indent of a block is part of it.
    fn finished_text(&self) -> String {
        match self.purpose {
            Purpose::BlockEdit(..) => self.field.text(),
            _ => self.field.text().trim().to_owned(),
        }
    }

    pub fn finish(self) -> (Purpose, String) {
        let text = self.finished_text();
        (self.purpose, text)
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let leave = if self.purpose.kept_as().is_some() {
            "leave, keeping the text"
        } else {
            "leave"
        };
        let mut hints = vec![("enter", self.purpose.verb())];
        if let Purpose::Correction(correction) = &self.purpose {
            hints.extend(correction.hints());
        }
        hints.extend([
            ("ctrl-j", "new line"),
            ("pgup/pgdn", "scroll"),
            ("esc", leave),
        ]);
        hints
    }

    /// What the border has no room for of the title goes on above the text.
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(widget::inside(area).width);
        let title = widget::wrapped(&self.purpose.title(), width);
        let inner = widget::open_box(frame, title.first().map_or("", String::as_str), area);
        let rest = title.iter().skip(1);
        let rows = u16::try_from(rest.len())
            .unwrap_or(u16::MAX)
            .min(inner.height / 2);
        let [above, typed] =
            Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(inner);
        let lines = rest.map(|row| Line::styled(row.as_str(), theme::HEADING));
        widget::render_lines(frame, lines, above);
        self.field.draw(frame, typed);
    }
}
