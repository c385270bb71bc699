//! What the hits and the views of the library both keep: which items a key acts on.

use std::time::Instant;

use ratatui::text::Span;

use crate::{
    base::id::Id,
    kind::{Kind, State},
    tui::theme,
};

/// The item or pending draft in a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    pub id: Id,
    pub kind: Kind,
    pub title: String,
    /// A pending draft has none.
    pub state: Option<&'static State>,
}

#[derive(Default)]
pub struct Selection {
    /// In the order of marking, and as they were then: another query may no longer list them.
    marked: Vec<Selected>,
    /// What was selected in the last frame, and since when it has been.
    drawn: Option<(Selected, Instant)>,
}

impl Selection {
    pub fn marked(&self) -> &[Selected] {
        &self.marked
    }

    pub fn clear_marks(&mut self) {
        self.marked.clear();
    }

    pub fn is_marked(&self, id: Id) -> bool {
        self.marked.iter().any(|marked| marked.id == id)
    }

    pub fn toggle_mark(&mut self, item: Selected) {
        if self.is_marked(item.id) {
            self.marked.retain(|marked| marked.id != item.id);
        } else {
            self.marked.push(item);
        }
    }

    pub fn note_drawn(&mut self, selected: Option<Selected>, at: Instant) {
        if selected.as_ref() != self.drawn.as_ref().map(|(drawn, _)| drawn) {
            self.drawn = selected.map(|selected| (selected, at));
        }
    }

    /// Whether this was drawn as selected, and in this state, before a key was pressed.
    pub fn was_drawn_before(&self, selected: &Selected, moment: Instant) -> bool {
        let drawn = self.drawn.as_ref();
        drawn.is_some_and(|(drawn, since)| drawn == selected && *since < moment)
    }

    /// The start of a row, which shows that it is marked or selected.
    pub fn gutter(&self, id: Id, is_selected: bool) -> Span<'static> {
        let mark = if self.is_marked(id) {
            theme::MARKED
        } else if is_selected {
            "▸"
        } else {
            " "
        };
        Span::styled(format!("{mark} "), theme::WARNING)
    }
}
