//! A place in a list that scrolls.

use std::ops::Range;

/// A move in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Down by this many rows, or up if it is negative.
    By(isize),
    First,
    Last,
}

impl Step {
    /// Where it leads from `index`, in a list of `length`.
    pub fn from(self, index: usize, length: usize) -> usize {
        let last = length.saturating_sub(1);
        match self {
            Self::By(rows) => index.saturating_add_signed(rows).min(last),
            Self::First => 0,
            Self::Last => last,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ListCursor {
    pub index: usize,
    /// The first row in view.
    pub top: usize,
}

impl ListCursor {
    pub fn step(&mut self, step: Step, length: usize) {
        self.index = step.from(self.index, length);
    }

    /// Goes to the row that is drawn this far from the top, or to the last.
    pub fn click(&mut self, row: usize, length: usize) {
        self.index = (self.top + row).min(length.saturating_sub(1));
    }

    /// Scrolls just enough to keep the cursor in view, with a row to spare on each side where there is room.
    pub fn scroll_into_view(&mut self, length: usize, height: usize) {
        let height = height.max(1);
        let spare = if height > 3 { 1 } else { 0 };
        self.index = self.index.min(length.saturating_sub(1));
        let highest = self.index.saturating_sub(spare);
        let lowest = (self.index + spare + 1).saturating_sub(height);
        self.top = self
            .top
            .min(highest)
            .max(lowest)
            .min(length.saturating_sub(height));
    }

    pub fn visible(&self, length: usize, height: usize) -> Range<usize> {
        self.top.min(length)..length.min(self.top + height)
    }
}
