//! The preview: which card it shows, and whether the person has seen it.

mod draw;
mod layout;
mod pointing;
mod reading;
mod undrawn;
mod viewport;

use std::{collections::HashSet, ops::Range, sync::Arc, time::Instant};

pub use self::{layout::Surround, pointing::Pointed};
use self::{
    reading::{Direction, Reading},
    undrawn::{LooseEnds, Undrawn},
};
use crate::{
    base::id::Id,
    present::card::Card,
    review::{Cause, Version},
    search::Highlighter,
    tui::{
        keys::{PaneId, PreviewAction},
        message::RecordView,
        page::{Entry, Form, Options},
    },
};

/// What the preview is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Record(RecordView),
    /// A card that the pane makes itself.
    Pane(PaneId),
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

    pub fn shows_the_end(&self) -> bool {
        self.reading.viewport.shows_the_end(&self.reading.page)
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
        // A revision that somebody else has made is first shown in the usual way.
        let is_current = card.earlier.is_none() && self.card.earlier.is_none();
        let is_newly_revised =
            is_current && card.comparison.last_given != self.card.comparison.last_given;
        if is_newly_revised {
            self.chosen = None;
        }
        if is_newly_revised || brings_new_changes(&self.card, &card) {
            self.open_afresh();
        }
        if let Some(draft) = card.pending_draft() {
            self.undrawn.count_notes(draft.id, &card.comparison.notes);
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
        let changes = &page.card().comparison.changes;
        for visible in self
            .reading
            .viewport
            .rows()
            .iter()
            .filter(|visible| visible.ends_its_entry())
        {
            match page.entries()[visible.spot.entry] {
                Entry::Changed(change, pair) => {
                    self.undrawn
                        .note_drawn(draft.id, &changes[change], Some(pair))
                }
                Entry::Remark(change) if changes[change].pairs.is_empty() => {
                    self.undrawn.note_drawn(draft.id, &changes[change], None)
                }
                _ => {}
            }
        }
    }

    pub fn note_hidden(&mut self) {
        self.drawn_at = None;
    }

    pub fn was_on_screen_before(&self, moment: Instant) -> bool {
        self.drawn_at.is_some_and(|drawn_at| drawn_at < moment)
    }

    /// As of when the draft was last previewed.
    pub fn loose_ends(&self, draft: Id) -> LooseEnds {
        self.undrawn.loose_ends(draft)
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
    let known: HashSet<u64> = others(before).into_iter().collect();
    others(after)
        .iter()
        .any(|fingerprint| !known.contains(fingerprint))
}
