//! The preview and the search pane follow the selection, and ask for what they then need.

use std::sync::Arc;

use super::App;
use crate::tui::{
    dialog::Dialog,
    keys::PaneId,
    message::{Lookup, Read, Request},
    pane::preview::{Subject, Surround},
};

impl App {
    /// Going back to a draft brings back its related items, and keeps the query.
    pub(super) fn request_lookup(&mut self) {
        let lookup = match self.drafts.selected() {
            Some(id) if self.shows_related() => Lookup::Related(id),
            // Behind a view, the empty query opens the index, ready for the first letter.
            _ => self.search.query_lookup(),
        };
        if self.requested_lookup.as_ref() != Some(&lookup) {
            self.requested_lookup = Some(lookup.clone());
            self.requests.push(Request::Read(Read::Search(lookup)));
        }
    }

    /// The preview shows the selection of the focused pane.
    pub(super) fn request_card(&mut self) {
        let selected = match self.focus {
            PaneId::Drafts => self.drafts.selected(),
            PaneId::Search => self.selected_item().map(|selected| selected.id),
            PaneId::Delta | PaneId::TopOfMind => None,
        };
        let Some(id) = selected else {
            return self.show_card_of_pane();
        };
        let view = self.preview.view_of(id, self.focus == PaneId::Drafts);
        self.preview.set_subject(Subject::Record(view));
        if self.requested_card != Some(view) {
            self.requested_card = Some(view);
            self.requests.push(Request::Read(Read::Card(view)));
        }
    }

    fn show_card_of_pane(&mut self) {
        let card = match self.focus {
            PaneId::Drafts => Arc::new(self.drafts.idle_card(
                &self.keys,
                self.has_items,
                self.can_import,
            )),
            PaneId::Search
                if self.shows_view() && !matches!(self.dialog, Some(Dialog::Query(..))) =>
            {
                Arc::new(self.library.idle_card(&self.keys))
            }
            PaneId::Search => Arc::new(self.search.idle_card()),
            PaneId::Delta => self.delta.card(&self.keys),
            PaneId::TopOfMind => Arc::new(self.top_of_mind.card(&self.keys)),
        };
        self.requested_card = None;
        self.preview.set_subject(Subject::Pane(self.focus));
        if self.preview.set_card(Subject::Pane(self.focus), card) {
            self.on_card_changed();
        }
    }

    pub(super) fn surround(&self) -> Surround {
        match self.preview.subject() {
            Subject::Record(view) if view.as_draft && view.revision.is_none() => Surround {
                likely_duplicate: self.search.likely_duplicate_of(view.id),
                ..Surround::default()
            },
            Subject::Record(view) if !view.as_draft && self.search.has_query() => Surround {
                highlighter: self.search.highlighter().cloned(),
                best_match: self.search.hit().and_then(|hit| hit.excerpt.offset),
                ..Surround::default()
            },
            _ => Surround::default(),
        }
    }
}
