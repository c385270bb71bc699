//! The preview: a card, the page that it is set on, and the place in that page.

use std::{sync::Arc, time::Instant};

use crate::{
    base::id::Id,
    present::card::Card,
    tui::page::{Form, Page, Recipe},
};

/// How many rows are shown above a match.
const LEAD: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    Waiting,
    /// With the revision to show, if it is an earlier one.
    Draft(Id, Option<u32>),
    Hit(Id, Option<u32>),
    NoHit,
    Delta,
    TopOfMind,
}

#[derive(Default)]
pub struct Preview {
    pub subject: Subject,
    pub card: Arc<Card>,
    pub page: Page,
    recipe: Option<Recipe>,
    pub form: Form,
    /// The earlier revision that the person is looking at.
    pub browsing: Option<(Id, u32)>,
    /// The first row in view.
    pub top: usize,
    height: usize,
    /// The person has asked for the end, which moves when the full page replaces a rough one.
    at_end: bool,
    has_scrolled: bool,
    pub current_match: usize,
    is_undrawn: bool,
    /// The next card comes of something other than the person's own key.
    expects_surprise: bool,
    /// When such a card was first drawn. A key from before then was meant for another.
    pub surprise_drawn_at: Option<Instant>,
}

impl Preview {
    pub fn show(&mut self, subject: Subject, card: Arc<Card>) {
        if subject != self.subject {
            (self.top, self.at_end, self.has_scrolled, self.form) =
                (0, false, false, Form::default());
        }
        self.subject = subject;
        if !Arc::ptr_eq(&card, &self.card) && card != self.card {
            (self.card, self.is_undrawn) = (card, true);
        }
    }

    pub fn expect_surprise(&mut self) {
        self.expects_surprise = true;
    }

    /// Called once the card is up to date. If it stayed the same, there was no surprise.
    pub fn settle(&mut self) {
        self.expects_surprise &= self.is_undrawn;
    }

    pub fn is_undrawn(&self) -> bool {
        self.is_undrawn
    }

    pub fn note_drawn(&mut self, at: Instant) {
        if std::mem::take(&mut self.is_undrawn) && std::mem::take(&mut self.expects_surprise) {
            self.surprise_drawn_at = Some(at);
        }
    }

    pub fn is_made_from(&self, recipe: &Recipe) -> bool {
        self.recipe.as_ref() == Some(recipe)
    }

    pub fn set_page(&mut self, recipe: Recipe, page: Page) {
        self.has_scrolled &= self
            .recipe
            .as_ref()
            .is_some_and(|old| old.highlighter == recipe.highlighter);
        self.current_match = recipe.opening.map_or(0, |offset| page.match_from(offset));
        (self.recipe, self.page) = (Some(recipe), page);
    }

    /// Takes the full page from the worker, unless the preview has moved on.
    pub fn on_page(&mut self, recipe: &Recipe, page: Page) {
        if self.is_made_from(recipe) {
            self.set_page(recipe.clone(), page);
        }
    }

    /// Settles the place for a view of this height. Until the person scrolls, that is at the best match.
    pub fn fit(&mut self, height: usize) {
        self.height = height;
        if !self.has_scrolled
            && self
                .recipe
                .as_ref()
                .is_some_and(|recipe| recipe.opening.is_some())
        {
            self.top = 0;
            self.reveal_match();
        }
        // A rough page is short, and clamping to it would lose the place in the full one.
        if self.at_end || (self.top > self.last_top() && !self.page.is_rough) {
            self.top = self.last_top();
        }
    }

    fn last_top(&self) -> usize {
        self.page.len().saturating_sub(self.height)
    }

    pub fn scroll(&mut self, rows: isize) {
        (self.at_end, self.has_scrolled) = (rows == isize::MAX, true);
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
    }

    pub fn scroll_pages(&mut self, halves: isize) {
        self.scroll(halves * (self.height as isize - 1).max(2) / 2);
    }

    pub fn step_match(&mut self, by: isize) {
        self.current_match = (self.current_match as isize + by)
            .rem_euclid(self.page.matches.len().max(1) as isize)
            as usize;
        (self.at_end, self.has_scrolled) = (false, true);
        self.reveal_match();
    }

    fn reveal_match(&mut self) {
        let row = self.page.row_of_match(self.current_match);
        if let Some(row) =
            row.filter(|row| !(self.top..self.top + self.height.saturating_sub(1)).contains(row))
        {
            self.top = row.saturating_sub(LEAD.min(self.height / 2));
        }
    }
}
