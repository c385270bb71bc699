//! A question that takes a yes or a no, and a message that takes any key.

use std::time::Instant;

use ratatui::Frame;

use crate::tui::{message::Write, theme, widget};

const WIDTH: u16 = 72;

pub struct Question {
    text: String,
    on_yes: OnYes,
    about: About,
    drawn_at: Option<Instant>,
}

pub enum OnYes {
    Write(Write),
    QuitWithoutSaving,
}

/// What a question depends on. When that changes, the question is withdrawn.
#[derive(Clone, Copy, PartialEq)]
pub enum About {
    /// The draft or item in the preview.
    Card,
    /// The drafts that its verdict names.
    MarkedDrafts,
    Nothing,
}

impl Question {
    pub fn new(text: String, on_yes: OnYes, about: About) -> Self {
        Self {
            text,
            on_yes,
            about,
            drawn_at: None,
        }
    }

    pub fn about(&self) -> About {
        self.about
    }

    pub fn on_yes(&self) -> &OnYes {
        &self.on_yes
    }

    pub fn agree(self) -> OnYes {
        self.on_yes
    }

    pub fn note_drawn(&mut self, at: Instant) {
        self.drawn_at.get_or_insert(at);
    }

    pub fn was_on_screen_before(&self, moment: Instant) -> bool {
        self.drawn_at.is_some_and(|drawn_at| drawn_at < moment)
    }

    pub fn draw(&self, frame: &mut Frame) {
        draw_message(frame, "Confirm", &format!("{}\n\ny yes   n no", self.text));
    }
}

pub fn draw_message(frame: &mut Frame, title: &str, text: &str) {
    let width = frame.area().width.min(WIDTH);
    let rows = widget::paragraph(text, usize::from(width).saturating_sub(4), theme::PLAIN);
    let area = widget::centred(frame.area(), width, rows.len() + 2);
    let inner = widget::open_box(frame, title, area);
    widget::render_lines(frame, rows, inner);
}
