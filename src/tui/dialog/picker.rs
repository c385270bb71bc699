//! A short list to choose one line from.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;

use super::list_step;
use crate::{
    base::id::Id,
    review::Version,
    tui::{
        theme,
        widget::{self, Step},
    },
};

const WIDTH: u16 = 72;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// A place in the previewed text.
    Place(usize),
    /// What to compare a draft with. None is the usual comparison.
    Against(Id, Option<Version>),
}

pub struct Picker {
    title: &'static str,
    choices: Vec<(String, Pick)>,
    index: usize,
}

impl Picker {
    pub fn new(title: &'static str, choices: Vec<(String, Pick)>, index: usize) -> Self {
        Self {
            title,
            choices,
            index,
        }
    }

    /// How wide a line may be on a screen of this many columns.
    pub fn text_width(columns: u16) -> usize {
        usize::from(columns.min(WIDTH)).saturating_sub(4)
    }

    /// Handles a key, and gives the choice if it makes one.
    pub fn on_key(&mut self, key: KeyEvent) -> Option<Pick> {
        if key.code == KeyCode::Enter {
            return self.choices.get(self.index).map(|(_, pick)| *pick);
        }
        self.step(Self::step_for(key)?);
        None
    }

    pub fn step_for(key: KeyEvent) -> Option<Step> {
        match key.code {
            KeyCode::Char('j') => Some(Step::By(1)),
            KeyCode::Char('k') => Some(Step::By(-1)),
            KeyCode::Char('g') | KeyCode::Home => Some(Step::First),
            KeyCode::Char('G') | KeyCode::End => Some(Step::Last),
            _ => list_step(key),
        }
    }

    pub fn step(&mut self, step: Step) {
        self.index = step.from(self.index, self.choices.len());
    }

    pub fn draw(&self, frame: &mut Frame) {
        let area = widget::centred(frame.area(), WIDTH, self.choices.len() + 2);
        let inner = widget::open_box(frame, self.title, area);
        let height = usize::from(inner.height);
        let top = self
            .index
            .saturating_sub(height / 2)
            .min(self.choices.len().saturating_sub(height));
        let mut rows = Vec::new();
        for (index, (line, _)) in self.choices.iter().enumerate().skip(top).take(height) {
            let indent = " ".repeat(line.len() - line.trim_start_matches(' ').len());
            let row = widget::list_row(
                vec![indent.into()],
                line,
                theme::PLAIN,
                usize::from(inner.width),
            );
            rows.push(widget::highlight_if(index == self.index, row));
        }
        widget::render_lines(frame, rows, inner);
    }
}
