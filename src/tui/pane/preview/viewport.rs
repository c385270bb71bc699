//! The part of a page that is in view. It is found by counting rows from an entry, so no more is laid out than is shown.

use std::{ops::Range, rc::Rc};

use crate::tui::page::{Page, Row};

/// How many rows are kept in view above a place that is jumped to.
const ROWS_ABOVE: usize = 3;

/// One row of one entry.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Spot {
    pub entry: usize,
    pub row: usize,
}

pub struct VisibleRow {
    pub spot: Spot,
    /// All the rows of its entry.
    rows: Rc<[Row]>,
}

#[derive(Default)]
pub struct Viewport {
    pub top: Spot,
    pub height: usize,
    rows: Vec<VisibleRow>,
}

impl Spot {
    pub fn top_of(entry: usize) -> Self {
        Self { entry, row: 0 }
    }

    pub fn bottom_of(entry: usize, page: &mut Page) -> Self {
        Self {
            entry,
            row: page.rows(entry).len() - 1,
        }
    }

    /// This many rows further down, or the page's last row.
    fn down(mut self, mut rows: usize, page: &mut Page) -> Self {
        loop {
            let below = page.rows(self.entry).len().saturating_sub(self.row + 1);
            if rows <= below || self.entry + 1 == page.entries().len() {
                self.row += rows.min(below);
                return self;
            }
            rows -= below + 1;
            self = Self::top_of(self.entry + 1);
        }
    }

    /// This many rows further up, or the page's first row.
    fn up(mut self, mut rows: usize, page: &mut Page) -> Self {
        while rows > self.row && self.entry > 0 {
            rows -= self.row + 1;
            self = Self::bottom_of(self.entry - 1, page);
        }
        self.row = self.row.saturating_sub(rows);
        self
    }
}

impl VisibleRow {
    pub fn row(&self) -> &Row {
        &self.rows[self.spot.row]
    }

    pub fn ends_its_entry(&self) -> bool {
        self.spot.row + 1 == self.rows.len()
    }
}

impl Viewport {
    pub fn rows(&self) -> &[VisibleRow] {
        &self.rows
    }

    /// The entries that have a row in view.
    pub fn entries(&self) -> Range<usize> {
        match (self.rows.first(), self.rows.last()) {
            (Some(first), Some(last)) => first.spot.entry..last.spot.entry + 1,
            _ => 0..0,
        }
    }

    pub fn shows_the_end(&self, page: &Page) -> bool {
        self.rows
            .last()
            .is_none_or(|last| last.spot.entry + 1 == page.entries().len() && last.ends_its_entry())
    }

    /// Lays out the rows from the top on. If the page ends before the view does, the top moves up.
    pub fn fill(&mut self, page: &mut Page) {
        self.rows.clear();
        let Some(last_entry) = page.entries().len().checked_sub(1) else {
            return;
        };
        let entry = self.top.entry.min(last_entry);
        self.top = self.top.min(Spot::bottom_of(entry, page));
        self.top = self.bottom(page).up(self.height.saturating_sub(1), page);
        let mut spot = self.top;
        while self.rows.len() < self.height && spot.entry <= last_entry {
            let rows = page.rows(spot.entry);
            let next = if spot.row + 1 < rows.len() {
                Spot {
                    row: spot.row + 1,
                    ..spot
                }
            } else {
                Spot::top_of(spot.entry + 1)
            };
            self.rows.push(VisibleRow { spot, rows });
            spot = next;
        }
    }

    fn bottom(&self, page: &mut Page) -> Spot {
        self.top.down(self.height.saturating_sub(1), page)
    }

    pub fn scroll(&mut self, rows: isize, page: &mut Page) {
        if page.entries().is_empty() {
            return;
        }
        self.top = if rows < 0 {
            self.top.up(rows.unsigned_abs(), page)
        } else {
            self.top.down(rows.unsigned_abs(), page)
        };
        self.fill(page);
    }

    /// Scrolls as little as will bring these rows into view, with a row to spare. If they do not fit, the first wins.
    pub fn reveal(&mut self, first: Spot, last: Spot, page: &mut Page) {
        let spare = if self.height > 4 { 1 } else { 0 };
        let lowest_top = last
            .down(spare, page)
            .up(self.height.saturating_sub(1), page);
        self.top = self.top.max(lowest_top).min(first.up(spare, page));
        self.fill(page);
    }

    /// Brings these rows into view near the top, unless they are in view already.
    pub fn jump(&mut self, first: Spot, last: Spot, page: &mut Page) {
        if first < self.top || last > self.bottom(page) {
            self.top = first.up(ROWS_ABOVE.min(self.height / 3), page);
        }
        self.fill(page);
    }
}
