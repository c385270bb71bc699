//! Fits the card to the pane, and asks the readers for what is too slow to find between a key and its frame.

use std::{ops::Range, sync::Arc};

use ratatui::layout::Rect;

use super::{PreviewPane, Subject, pointing};
use crate::{
    base::id::Id,
    document::Document,
    search::Highlighter,
    tui::{
        message::Read,
        page::{Page, code::Colours},
        widget,
    },
};

/// In a longer text the matches of a search are found by a reader, and not between a key and its frame.
const LONGEST_SEARCHED_AT_ONCE: usize = 64 * 1024;

/// What the rest of the screen adds to a card.
#[derive(Default)]
pub struct Surround {
    pub likely_duplicate: Option<(Id, String)>,
    pub highlighter: Option<Highlighter>,
    /// Where in the body the best match is.
    pub best_match: Option<usize>,
    /// Something is being typed about the text under the cursor, so scrolling must leave the cursor there.
    pub is_typing: bool,
}

impl PreviewPane {
    /// Fits the page to this area, and gives what a reader should find for it.
    pub fn lay_out(&mut self, area: Rect, surround: Surround) -> Vec<Read> {
        let mut reads = Vec::new();
        if self.is_loading {
            return reads;
        }
        let inner = widget::inside(area);
        let was_cursor_in_view = self.reading.is_cursor_in_view();
        let mut is_resized = self.reading.viewport.height != usize::from(inner.height);
        self.reading.viewport.height = usize::from(inner.height);
        self.shows_cursor = matches!(self.subject, Subject::Record(view) if view.as_draft)
            && self.card.pending_draft().is_some();
        self.options.extra_warning = surround.likely_duplicate.and_then(|(id, title)| {
            let duplicate = self.card.assessment.likely_duplicate(id, &title)?;
            Some(duplicate.to_string())
        });

        let has_new_card = !Arc::ptr_eq(self.reading.page.card(), &self.card);
        let is_opened = std::mem::take(&mut self.opens_afresh);
        if has_new_card || is_opened || *self.reading.page.options() != self.options {
            self.turn_page(usize::from(inner.width), is_opened);
        }
        is_resized |= self.reading.page.set_width(usize::from(inner.width));
        self.reading.viewport.fill(&mut self.reading.page);
        if is_resized && was_cursor_in_view && self.shows_cursor && !is_opened {
            self.reading.reveal_cursor();
        }

        if has_new_card
            || is_opened
            || surround.highlighter != self.highlighter
            || surround.best_match != self.best_match
        {
            let goes_to_best = is_opened || !has_new_card;
            self.highlighter = surround.highlighter;
            self.best_match = surround.best_match;
            reads.extend(self.find_matches(goes_to_best));
        }
        if !surround.is_typing {
            self.reading.bring_cursor_into_view();
        }
        reads.extend(self.colours_to_find());
        reads
    }

    pub(super) fn turn_page(&mut self, width: usize, opens: bool) {
        let mut page = Page::new(Arc::clone(&self.card), self.options.clone());
        page.set_width(width);
        self.fences_requested.clear();
        if opens {
            self.reading.open(page);
        } else {
            self.reading.carry_on(page);
        }
    }

    fn find_matches(&mut self, goes_to_best: bool) -> Option<Read> {
        let document = Arc::clone(&self.card.comparison.new);
        let Some(highlighter) = &self.highlighter else {
            self.reading
                .set_matches(pointing::places_of(&self.sought, &document), None);
            return None;
        };
        if document.text().len() > LONGEST_SEARCHED_AT_ONCE {
            self.reading.set_matches(Vec::new(), None);
            return Some(Read::Matches(document, highlighter.clone()));
        }
        let matches = highlighter.best_ranges(document.text());
        self.take_matches(matches, goes_to_best);
        None
    }

    /// Takes the matches that a reader has found, unless the preview has moved on.
    pub fn set_matches(
        &mut self,
        document: &Arc<Document>,
        highlighter: &Highlighter,
        matches: Vec<Range<usize>>,
    ) {
        if self.is_of(document) && self.highlighter.as_ref() == Some(highlighter) {
            self.take_matches(matches, true);
        }
    }

    fn take_matches(&mut self, matches: Vec<Range<usize>>, goes_to_best: bool) {
        let body = self.card.comparison.new.body().start;
        let best = self
            .best_match
            .filter(|_| goes_to_best)
            .map(|offset| body + offset);
        if best.is_some() {
            self.reading.go_to_top();
        }
        self.reading.set_matches(matches, best);
        if let Some(offset) = best {
            self.reading.go_to_passage(offset);
        }
    }

    fn is_of(&self, document: &Arc<Document>) -> bool {
        Arc::ptr_eq(document, &self.reading.page.card().comparison.new)
    }

    fn colours_to_find(&mut self) -> Option<Read> {
        let page = &self.reading.page;
        let mut fences: Vec<usize> = self
            .reading
            .viewport
            .entries()
            .filter_map(|entry| page.fence_to_colour(entry))
            .collect();
        fences.dedup();
        if fences.is_empty() || fences == self.fences_requested {
            return None;
        }
        self.fences_requested.clone_from(&fences);
        Some(Read::Colours(
            Arc::clone(&page.card().comparison.new),
            fences,
        ))
    }

    pub fn set_colours(&mut self, document: &Arc<Document>, colours: Colours) {
        if self.is_of(document) {
            self.reading.page.add_colours(colours);
        }
    }
}
