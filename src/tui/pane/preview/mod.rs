//! The preview: which card it shows, whether the person has seen it, and how it is laid out.

mod draw;
mod pointing;
mod reading;
mod undrawn;
mod viewport;

use std::{ops::Range, sync::Arc, time::Instant};

use ratatui::layout::Rect;

pub use self::pointing::Pointed;
use self::{
    reading::{Direction, Reading},
    undrawn::Undrawn,
};
use crate::{
    base::id::Id,
    document::Document,
    present::card::Card,
    review::{Cause, Version},
    search::Highlighter,
    tui::{
        keys::{PaneId, PreviewAction},
        message::{Read, RecordView},
        page::{Form, Options, Page, code::Colours},
        widget,
    },
};

/// In a longer text the matches of a search are found by a reader, and not between a key and its frame.
const LONGEST_SEARCHED_AT_ONCE: usize = 64 * 1024;

/// What the preview is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Record(RecordView),
    /// A card that the pane makes itself.
    Pane(PaneId),
}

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

/// How the person has asked to see one draft or item.
#[derive(Clone, Copy)]
struct Chosen {
    id: Id,
    revision: Option<u32>,
    against: Option<Version>,
}

pub struct PreviewPane {
    subject: Subject,
    /// While the subject's card is being read, this is still the one before.
    card: Arc<Card>,
    is_loading: bool,
    /// When the card was first drawn as it is now. A key from before then was meant for something else.
    drawn_at: Option<Instant>,
    chosen: Option<Chosen>,
    undrawn: Undrawn,

    reading: Reading,
    /// What the next page is made with.
    options: Options,
    /// The next page is opened afresh, not carried on in.
    opens_afresh: bool,
    shows_cursor: bool,
    /// What the matches were found with: a search, or the text that is looked for in this draft.
    highlighter: Option<Highlighter>,
    best_match: Option<usize>,
    sought: String,
    fences_requested: Vec<usize>,
    /// The word at which the mouse went down.
    drag_start: Option<Range<usize>>,
}

impl PreviewPane {
    pub fn new(has_colour: bool) -> Self {
        Self {
            subject: Subject::Pane(PaneId::Drafts),
            card: Arc::default(),
            is_loading: false,
            drawn_at: None,
            chosen: None,
            undrawn: Undrawn::default(),
            reading: Reading::default(),
            options: Options {
                has_colour,
                ..Options::default()
            },
            opens_afresh: true,
            shows_cursor: false,
            highlighter: None,
            best_match: None,
            sought: String::new(),
            fences_requested: Vec::new(),
            drag_start: None,
        }
    }

    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// The card of the present subject, once it has come.
    pub fn card(&self) -> Option<&Arc<Card>> {
        if self.is_loading {
            None
        } else {
            Some(&self.card)
        }
    }

    /// The card on screen, which may be on its way out.
    pub fn last_card(&self) -> &Arc<Card> {
        &self.card
    }

    pub fn has_matches(&self) -> bool {
        !self.reading.matches().is_empty()
    }

    pub fn set_subject(&mut self, subject: Subject) {
        if subject != self.subject {
            self.subject = subject;
            self.is_loading = true;
            self.drawn_at = None;
            self.open_afresh();
        }
    }

    fn open_afresh(&mut self) {
        self.opens_afresh = true;
        self.options.form = Form::default();
        self.options.is_unfolded = false;
        self.sought.clear();
    }

    /// Takes a card unless the preview has moved on, and says whether it differs from the one before.
    pub fn set_card(&mut self, subject: Subject, card: Arc<Card>) -> bool {
        if subject != self.subject {
            return false;
        }
        self.is_loading = false;
        if Arc::ptr_eq(&card, &self.card) || card.looks_like(&self.card) {
            return false;
        }
        if let (Subject::Record(view), Some(draft)) = (subject, card.pending_draft())
            && view.revision.is_none()
            && view.against.is_none()
        {
            self.undrawn
                .expect(draft.id, draft.state.revision, &card.comparison);
        }
        if brings_new_changes(&self.card, &card) {
            self.open_afresh();
        }
        self.options.notes.clone_from(&card.comparison.notes);
        self.card = card;
        self.drawn_at = None;
        true
    }

    /// A frame that shows the preview is on its way to the terminal.
    pub fn note_drawn(&mut self, at: Instant) {
        if self.is_loading {
            return;
        }
        self.drawn_at.get_or_insert(at);
        let (Some(draft), None) = (self.card.pending_draft(), self.card.earlier) else {
            return;
        };
        let page = &self.reading.page;
        for visible in self.reading.viewport.rows() {
            let entry = visible.spot.entry;
            if let Some(change) = page.entries()[entry].change()
                && page.is_stop(entry)
                && visible.ends_its_entry()
            {
                self.undrawn
                    .note_drawn(draft.id, page.card().comparison.changes[change].fingerprint);
            }
        }
    }

    pub fn note_hidden(&mut self) {
        self.drawn_at = None;
    }

    pub fn was_on_screen_before(&self, moment: Instant) -> bool {
        self.drawn_at.is_some_and(|drawn_at| drawn_at < moment)
    }

    /// How many of the draft's changes have never been drawn.
    pub fn undrawn_changes(&self, draft: Id) -> usize {
        self.undrawn.count(draft)
    }

    pub fn has_newly_seen(&self) -> bool {
        self.undrawn.has_newly_seen()
    }

    /// The drafts and revisions whose changes have all been drawn since the last call.
    pub fn take_newly_seen(&mut self) -> Vec<(Id, u32)> {
        self.undrawn.take_newly_seen()
    }

    /// How to ask for the card of `id`, given what the person has chosen to see of it.
    pub fn view_of(&self, id: Id, as_draft: bool) -> RecordView {
        let chosen = self.chosen.filter(|chosen| chosen.id == id);
        RecordView {
            id,
            as_draft,
            revision: chosen.and_then(|chosen| chosen.revision),
            against: chosen.and_then(|chosen| chosen.against),
        }
    }

    pub fn compare_with(&mut self, id: Id, against: Option<Version>) {
        self.chosen = against.map(|against| Chosen {
            id,
            revision: None,
            against: Some(against),
        });
    }

    /// Goes back to the current revision and the usual comparison, and says whether it had left them.
    pub fn stop_browsing(&mut self) -> bool {
        self.chosen.take().is_some()
    }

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

    fn turn_page(&mut self, width: usize, opens: bool) {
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
        let matches = highlighter.ranges(document.text());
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

    /// Gives a notice where the action's effect might go unseen.
    pub fn act(&mut self, action: PreviewAction) -> Option<String> {
        let reading = &mut self.reading;
        let page = (reading.viewport.height as isize - 1).max(2);
        match action {
            PreviewAction::NextMatch => reading.step_match(Direction::Forward),
            PreviewAction::PreviousMatch => reading.step_match(Direction::Back),
            PreviewAction::Earlier => self.browse(-1),
            PreviewAction::Later => self.browse(1),
            PreviewAction::SwitchView => return Some(self.switch_form()),
            PreviewAction::LineDown => reading.scroll(1),
            PreviewAction::LineUp => reading.scroll(-1),
            PreviewAction::PageDown => reading.scroll(page),
            PreviewAction::PageUp => reading.scroll(-page),
            PreviewAction::HalfPageDown => reading.scroll(page / 2),
            PreviewAction::HalfPageUp => reading.scroll(-page / 2),
            PreviewAction::Top => reading.go_to_top(),
            PreviewAction::Bottom => reading.go_to_end(),
            PreviewAction::NextBlock => reading.step(Direction::Forward),
            PreviewAction::PreviousBlock => reading.step(Direction::Back),
            PreviewAction::NextWord => reading.step_word(Direction::Forward),
            PreviewAction::PreviousWord => reading.step_word(Direction::Back),
            PreviewAction::Select => reading.toggle_selection(),
            PreviewAction::NextChange => return self.step_change(Direction::Forward),
            PreviewAction::PreviousChange => return self.step_change(Direction::Back),
            PreviewAction::NextNote => return self.step_note(Direction::Forward),
            PreviewAction::PreviousNote => return self.step_note(Direction::Back),
            PreviewAction::Fold => self.options.is_unfolded = !self.options.is_unfolded,
        }
        None
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.reading.scroll(rows);
    }

    /// Moves the cursor where there is one, and otherwise scrolls a line.
    pub fn move_by(&mut self, rows: isize) {
        match (self.shows_cursor, rows > 0) {
            (true, true) => self.reading.step(Direction::Forward),
            (true, false) => self.reading.step(Direction::Back),
            (false, _) => self.reading.scroll(rows),
        }
    }

    fn step_change(&mut self, direction: Direction) -> Option<String> {
        if self.options.form != Form::Changes {
            self.options.form = Form::Changes;
            self.opens_afresh = true;
            return None;
        }
        (!self.reading.step_change(direction)).then(|| "There are no changes".to_owned())
    }

    fn step_note(&mut self, direction: Direction) -> Option<String> {
        (!self.reading.step_note(direction)).then(|| "There are no notes".to_owned())
    }

    fn browse(&mut self, by: i32) {
        let Some(record) = &self.card.record else {
            return;
        };
        let id = record.id();
        let current = record.revision();
        let on_view = self.view_of(id, false).revision.unwrap_or(current);
        let wanted = on_view
            .saturating_add_signed(by)
            .min(self.card.revisions)
            .max(1);
        self.chosen = (wanted != current).then_some(Chosen {
            id,
            revision: Some(wanted),
            against: None,
        });
    }

    fn switch_form(&mut self) -> String {
        let (form, name) = match self.options.form {
            Form::Changes if self.card.has_changes() => (Form::Rendered, "the result alone"),
            Form::Changes | Form::Rendered => (Form::Source, "the text as it is stored"),
            Form::Source => (Form::Changes, "the usual view"),
        };
        self.options.form = form;
        format!("Showing {name}")
    }
}

/// Whether the model or an agent has changed the draft, so that reading should start over at its first change.
fn brings_new_changes(before: &Card, after: &Card) -> bool {
    let others = |card: &Card| -> Vec<u64> {
        let changes = card.comparison.changes.iter().zip(&card.comparison.causes);
        changes
            .filter(|(_, cause)| **cause != Cause::Person)
            .map(|(change, _)| change.fingerprint)
            .collect()
    };
    let known: std::collections::HashSet<u64> = others(before).into_iter().collect();
    others(after)
        .iter()
        .any(|fingerprint| !known.contains(fingerprint))
}
