//! The preview: a card, the page that it is set on, and the place in that page.

use std::{sync::Arc, time::Instant};

use ratatui::{Frame, layout::Rect, text::Line};

use crate::{
    base::id::Id,
    present::card::Card,
    search::Highlighter,
    tui::{
        keys::{PaneId, PreviewAction},
        message::RecordView,
        page::{self, Detail, Form, Page, Recipe},
        theme, widget,
    },
};

/// How many rows are shown above a match.
const ROWS_ABOVE_MATCH: usize = 3;

/// What the preview is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Record(RecordView),
    /// A card that the pane makes itself.
    Pane(PaneId),
}

/// What the search pane adds to a card.
#[derive(Default)]
pub struct Annotations {
    pub likely_duplicate: Option<(Id, String)>,
    pub highlighter: Option<Highlighter>,
    /// Where in the body the best match is.
    pub best_match: Option<usize>,
}

/// Where the view is in the page.
#[derive(Clone, Copy, PartialEq)]
enum Scroll {
    /// The person has not scrolled: at the best match, or else at the top.
    Opening,
    Row(usize),
    /// The end moves when the full page replaces a rough one.
    End,
}

pub struct PreviewPane {
    subject: Subject,
    /// While the subject's card is being read, this is still the one before.
    card: Arc<Card>,
    is_loading: bool,
    /// When the card was first drawn as it is now. A key from before then was meant for something else.
    drawn_at: Option<Instant>,
    page: Page,
    recipe: Option<Recipe>,
    form: Form,
    /// The earlier revision that the person is looking at.
    browsing: Option<(Id, u32)>,
    scroll: Scroll,
    height: usize,
    current_match: usize,
}

impl PreviewPane {
    pub fn new() -> Self {
        Self {
            subject: Subject::Pane(PaneId::Drafts),
            card: Arc::default(),
            is_loading: false,
            drawn_at: None,
            page: Page::default(),
            recipe: None,
            form: Form::default(),
            browsing: None,
            scroll: Scroll::Opening,
            height: 0,
            current_match: 0,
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
        !self.page.matches.is_empty()
    }

    pub fn set_subject(&mut self, subject: Subject) {
        if subject != self.subject {
            self.subject = subject;
            self.is_loading = true;
            self.drawn_at = None;
            self.scroll = Scroll::Opening;
            self.form = Form::default();
        }
    }

    /// Takes a card unless the preview has moved on, and says whether it differs from the one before.
    pub fn set_card(&mut self, subject: Subject, card: Arc<Card>) -> bool {
        if subject != self.subject {
            return false;
        }
        self.is_loading = false;
        if Arc::ptr_eq(&card, &self.card) || card == self.card {
            return false;
        }
        self.card = card;
        self.drawn_at = None;
        true
    }

    /// A frame that shows the preview is on its way to the terminal.
    pub fn note_drawn(&mut self, at: Instant) {
        if !self.is_loading && self.drawn_at.is_none() {
            self.drawn_at = Some(at);
        }
    }

    pub fn note_hidden(&mut self) {
        self.drawn_at = None;
    }

    pub fn was_on_screen_before(&self, moment: Instant) -> bool {
        self.drawn_at.is_some_and(|drawn_at| drawn_at < moment)
    }

    /// The earlier revision of `id` that is on view, if one is.
    pub fn browsed_revision(&self, id: Id) -> Option<u32> {
        let (browsed, revision) = self.browsing?;
        (browsed == id).then_some(revision)
    }

    /// Goes back to the current revision, and says whether an earlier one was on view.
    pub fn stop_browsing(&mut self) -> bool {
        self.browsing.take().is_some()
    }

    /// Sets the card for this area if it is not set so already. If that left the page rough, gives the recipe for the full one.
    pub fn lay_out(&mut self, area: Rect, annotations: Annotations) -> Option<Recipe> {
        self.height = usize::from(widget::inside(area).height);
        if self.is_loading {
            return None;
        }
        let recipe = Recipe {
            card: Arc::clone(&self.card),
            width: usize::from(widget::inside(area).width),
            form: self.form,
            likely_duplicate: annotations.likely_duplicate,
            highlighter: annotations.highlighter,
            opening: annotations.best_match,
        };
        if self.recipe.as_ref() == Some(&recipe) {
            return None;
        }
        if self
            .recipe
            .as_ref()
            .is_some_and(|old| old.card == recipe.card && old.highlighter != recipe.highlighter)
        {
            self.scroll = Scroll::Opening;
        }
        let page = page::typeset(&recipe, Detail::Quick);
        self.recipe = Some(recipe.clone());
        self.set_page(&recipe, page);
        self.page.is_rough.then_some(recipe)
    }

    /// Takes a page unless the preview has moved on.
    pub fn set_page(&mut self, recipe: &Recipe, page: Page) {
        if self.recipe.as_ref() == Some(recipe) {
            self.current_match = recipe.opening.map_or(0, |offset| page.match_from(offset));
            self.page = page;
        }
    }

    /// Gives a notice where the action's effect might go unseen.
    pub fn act(&mut self, action: PreviewAction) -> Option<String> {
        let page = (self.height as isize - 1).max(2);
        match action {
            PreviewAction::NextMatch => self.step_match(1),
            PreviewAction::PreviousMatch => self.step_match(-1),
            PreviewAction::Earlier => self.browse(-1),
            PreviewAction::Later => self.browse(1),
            PreviewAction::SwitchView => return Some(self.switch_form()),
            PreviewAction::LineDown => self.scroll_by(1),
            PreviewAction::LineUp => self.scroll_by(-1),
            PreviewAction::PageDown => self.scroll_by(page),
            PreviewAction::PageUp => self.scroll_by(-page),
            PreviewAction::HalfPageDown => self.scroll_by(page / 2),
            PreviewAction::HalfPageUp => self.scroll_by(-page / 2),
            PreviewAction::Top => self.scroll = Scroll::Row(0),
            PreviewAction::Bottom => self.scroll = Scroll::End,
        }
        None
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.scroll = Scroll::Row(self.top().saturating_add_signed(rows).min(self.last_top()));
    }

    fn last_top(&self) -> usize {
        self.page.len().saturating_sub(self.height)
    }

    /// The first row in view.
    fn top(&self) -> usize {
        let opens_at_match = self
            .recipe
            .as_ref()
            .is_some_and(|recipe| recipe.opening.is_some());
        let top = match self.scroll {
            Scroll::Opening if opens_at_match => self.top_to_show_match(0),
            Scroll::Opening => 0,
            Scroll::Row(row) => row,
            Scroll::End => usize::MAX,
        };
        top.min(self.last_top())
    }

    /// `top` itself if the current match is in view from there.
    fn top_to_show_match(&self, top: usize) -> usize {
        let in_view = top..top + self.height.saturating_sub(1);
        match self.page.row_of_match(self.current_match) {
            Some(row) if !in_view.contains(&row) => {
                row.saturating_sub(ROWS_ABOVE_MATCH.min(self.height / 2))
            }
            _ => top,
        }
    }

    fn step_match(&mut self, by: isize) {
        let top = self.top();
        let count = self.page.matches.len().max(1) as isize;
        self.current_match = (self.current_match as isize + by).rem_euclid(count) as usize;
        self.scroll = Scroll::Row(self.top_to_show_match(top));
    }

    fn browse(&mut self, by: i32) {
        let Some(record) = &self.card.record else {
            return;
        };
        let current = record.revision();
        let on_view = self.browsed_revision(record.id()).unwrap_or(current);
        let wanted = on_view
            .saturating_add_signed(by)
            .min(self.card.revisions)
            .max(1);
        self.browsing = (wanted != current).then_some((record.id(), wanted));
    }

    fn switch_form(&mut self) -> String {
        let (form, name) = match self.form {
            Form::Changes if self.card.has_changes() => (Form::Rendered, "the result alone"),
            Form::Changes | Form::Rendered => (Form::Source, "the text as it is stored"),
            Form::Source => (Form::Changes, "the usual view"),
        };
        self.form = form;
        format!("Showing {name}")
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, is_focused: bool) {
        let mut border = widget::border(&self.card.header, area, is_focused);
        let position = self.position();
        if !position.is_empty() {
            let label = Line::styled(
                format!(" {} ", position.join(" · ")),
                theme::PLAIN.not_dim(),
            );
            border = border.title_bottom(label.right_aligned());
        }
        widget::render(frame, border, area);
        let rows = (self.top()..self.page.len()).map(|row| self.page.line(row, self.current_match));
        widget::render_lines(frame, rows, widget::inside(area));
    }

    /// Such as `match 2/5` and `↓ 40%`.
    fn position(&self) -> Vec<String> {
        let mut parts = Vec::new();
        if self.has_matches() {
            parts.push(format!(
                "match {}/{}",
                self.current_match + 1,
                self.page.matches.len()
            ));
        }
        if self.page.len() > self.height {
            let bottom = self.top() + self.height;
            let arrow = if bottom < self.page.len() || self.page.is_rough {
                "↓ "
            } else {
                ""
            };
            parts.push(format!("{arrow}{}%", bottom * 100 / self.page.len()));
        }
        parts
    }
}
