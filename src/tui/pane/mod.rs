//! The panes. Each keeps its state to itself, and none knows of another.
//!
//! To add a pane: write a file here that implements [`ListPane`], add it to the enum and to `ALL` of
//! [`PaneId`](super::keys::PaneId) in `keys/scope.rs`, and add it to `App` where the compiler then asks for it.

pub mod delta;
pub mod drafts;
pub mod library;
pub mod preview;
pub mod search;
pub mod selection;
pub mod tabs;
pub mod top_of_mind;

use ratatui::text::Line;

use super::widget::Step;
use crate::present::card::{Card, Part};

/// What the panes at the left have in common: a title, and a list with a selection.
pub trait ListPane {
    fn title(&self, view: &View) -> String;

    /// The rows that are in view.
    fn rows(&self, view: &View) -> Vec<Line<'static>>;

    fn step(&mut self, step: Step);

    /// Selects what is drawn this many rows from the top of the list.
    fn click(&mut self, row: usize, view: &View);

    fn scroll_into_view(&mut self, view: &View);
}

/// The room that a pane's list has. It has no rows when the pane is folded to its title.
pub struct View {
    pub width: usize,
    pub height: usize,
    pub is_focused: bool,
    /// The frame of the spinner to draw beside work in progress.
    pub spinner: &'static str,
}

impl View {
    /// The most lines that the selected row may take, so that its title can be read in a list of any length.
    fn lines_for_selected(&self) -> usize {
        (self.height / 4).clamp(1, 4)
    }
}

/// A line on screen, and the row that it belongs to.
struct DrawnLine {
    row: usize,
    line: Line<'static>,
}

/// A card for something that is not in the store.
fn simple_card(header: &str, title: &str, markdown: &str) -> Card {
    let mut card = Card::of_markdown(header, title, markdown);
    card.parts.push(Part::Body);
    card
}

/// The end of a pane's title that counts what is marked.
fn marked_suffix(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!(" · {count} marked")
    }
}
