//! The row of tabs that the search pane has while there is no query.

use ratatui::text::{Line, Span};

use crate::{kind::Kind, tui::theme};

const GAP: &str = " ";

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    /// The items that are related to the selected draft.
    Related,
    View(Kind),
}

pub struct Tabs {
    tabs: Vec<(Tab, &'static str)>,
    current: usize,
}

impl Tabs {
    /// The views of the library, with this one lit.
    pub fn of(current: Option<Kind>) -> Self {
        let mut tabs = Self {
            tabs: Vec::new(),
            current: 0,
        };
        for (index, (kind, view)) in Kind::with_views().into_iter().enumerate() {
            tabs.tabs.push((Tab::View(kind), view.tab));
            if current == Some(kind) {
                tabs.current = index;
            }
        }
        tabs
    }

    /// The same behind a tab for the related items, which is the lit one if no view is.
    pub fn with_related(current: Option<Kind>) -> Self {
        let mut tabs = Self::of(current);
        tabs.tabs.insert(0, (Tab::Related, "Related"));
        if current.is_some() {
            tabs.current += 1;
        }
        tabs
    }

    pub fn next(&self) -> Tab {
        self.tabs[(self.current + 1) % self.tabs.len()].0
    }

    pub fn previous(&self) -> Tab {
        self.tabs[(self.current + self.tabs.len() - 1) % self.tabs.len()].0
    }

    /// The first tab to draw, so that the current one fits.
    fn first_shown(&self, width: usize) -> usize {
        let mut used = 0;
        for index in (0..=self.current).rev() {
            used += self.tabs[index].1.len() + GAP.len();
            if used > width + GAP.len() {
                return self.current.min(index + 1);
            }
        }
        0
    }

    pub fn at_column(&self, column: usize, width: usize) -> Option<Tab> {
        let mut end = 0;
        for (tab, name) in &self.tabs[self.first_shown(width)..] {
            end += name.len() + GAP.len();
            if column < end {
                return Some(*tab);
            }
        }
        None
    }

    pub fn line(&self, width: usize) -> Line<'static> {
        let mut line = Line::default();
        for index in self.first_shown(width)..self.tabs.len() {
            let style = if index == self.current {
                theme::HEADING.underlined()
            } else {
                theme::FAINT
            };
            line.push_span(Span::styled(self.tabs[index].1, style));
            line.push_span(GAP);
        }
        line
    }
}
