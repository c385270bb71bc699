//! All that the screen knows.

mod dialog;
mod drafts;
mod panes;
mod preview;

use std::{collections::VecDeque, time::Instant};

use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

pub use self::{
    dialog::{Dialog, Editor, Menu, Prompt, text_area, text_of},
    drafts::{DraftsPane, Row},
    panes::{Cursor, DeltaPane, Lookup, MindPane, SearchPane},
    preview::{Preview, Subject},
};
use super::{Start, keymap::Keymap, layout::Areas, page::Recipe, update::Effect};
use crate::base::{
    id::Id,
    origin::{Origin, variable},
    process::Cancel,
};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Pane {
    Drafts,
    Search,
    Delta,
    TopOfMind,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Drafts, Self::Search, Self::Delta, Self::TopOfMind];
}

/// A line or two above the hints, until the next key.
#[derive(Clone, Debug, Default)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// Work in the background that the person started.
pub struct Task {
    pub number: usize,
    /// Such as `revising #41`.
    pub label: String,
    pub draft: Option<Id>,
    pub cancel: Cancel,
}

pub struct App {
    pub here: Origin,
    pub keys: Keymap,
    pub size: Rect,
    pub focus: Pane,
    /// The preview fills the screen. In a narrow one, this swaps the preview and the pane.
    pub zoomed: bool,
    pub drafts: DraftsPane,
    pub search: SearchPane,
    pub delta: DeltaPane,
    pub mind: MindPane,
    pub preview: Preview,
    pub dialog: Option<Dialog>,
    pub notice: Notice,
    pub tasks: Vec<Task>,
    pub tasks_started: usize,
    pub spinner: usize,
    pub has_items: bool,
    /// The library is empty, and pi's data is there to fill it.
    pub can_import: bool,
    pub neglected_jobs: Option<String>,
    pub has_editor: bool,
    pub has_colour: bool,
    /// The key being handled, or the last one, with the time that it came.
    pub last_key: Option<(KeyEvent, Instant)>,
    pub key_is_held: bool,
    /// When the key came that began the action in hand. For the palette, that is the key that opened it.
    pub acted_at: Option<Instant>,
    /// A background task may have written.
    pub store_is_stale: bool,
    pub effects: VecDeque<Effect>,
    pub is_done: bool,
}

impl App {
    pub fn new(here: Origin, keys: Keymap, start: Start) -> Self {
        Self {
            here,
            keys,
            size: Rect::default(),
            focus: Pane::Drafts,
            zoomed: false,
            drafts: DraftsPane::of_session(start.session),
            search: SearchPane::default(),
            delta: DeltaPane::default(),
            mind: MindPane::default(),
            preview: Preview::default(),
            dialog: None,
            notice: Notice {
                text: start.problems.join("\n"),
                is_error: true,
            },
            tasks: Vec::new(),
            tasks_started: 0,
            spinner: 0,
            has_items: false,
            can_import: false,
            neglected_jobs: None,
            has_editor: variable("VISUAL").or(variable("EDITOR")).is_some(),
            has_colour: variable("NO_COLOR").is_none(),
            last_key: None,
            key_is_held: false,
            acted_at: None,
            store_is_stale: false,
            effects: VecDeque::new(),
            is_done: false,
        }
    }

    /// What the preview should show: the selection of the focused pane.
    pub fn subject(&self) -> Subject {
        let revision = |id: Id| {
            self.preview
                .browsing
                .filter(|(own, _)| *own == id)
                .map(|(_, number)| number)
        };
        match self.focus {
            Pane::Drafts => self
                .drafts
                .selected
                .map_or(Subject::Waiting, |id| Subject::Draft(id, revision(id))),
            Pane::Search => self
                .search
                .hit()
                .map_or(Subject::NoHit, |hit| Subject::Hit(hit.id, revision(hit.id))),
            Pane::Delta => Subject::Delta,
            Pane::TopOfMind => Subject::TopOfMind,
        }
    }

    /// What the search pane should show. Going back to a draft brings back its related items, and keeps the query.
    pub fn lookup(&self) -> Lookup {
        match self.drafts.selected {
            Some(id) if !self.search.is_open || self.focus == Pane::Drafts => Lookup::Related(id),
            _ => Lookup::Query(self.search.query.clone(), self.search.limit),
        }
    }

    /// All that the preview's page depends on.
    pub fn recipe(&self, width: u16) -> Recipe {
        let (results, is_search) = (&self.search.results, self.focus == Pane::Search);
        let is_of_draft = matches!((&self.search.answered, &self.preview.subject), (Some(Lookup::Related(id)), Subject::Draft(own, None)) if id == own);
        Recipe {
            card: self.preview.card.clone(),
            width: width.into(),
            form: self.preview.form,
            likely_duplicate: results.likely_duplicate.clone().filter(|_| is_of_draft),
            highlighter: Some(results.highlighter.clone())
                .filter(|_| is_search && self.search.is_open),
            opening: self
                .search
                .hit()
                .and_then(|hit| hit.excerpt.offset)
                .filter(|_| is_search && self.search.is_open),
        }
    }

    /// Scrolls each list just enough to keep its selection in view.
    pub fn follow_selections(&mut self, areas: &Areas) {
        self.drafts.cursor.follow(
            self.drafts.rows.len(),
            areas.list(Pane::Drafts).height.into(),
        );
        self.search.cursor.follow(
            self.search.results.hits.len(),
            usize::from(areas.list(Pane::Search).height) / self.hit_height(),
        );
        self.delta.cursor.follow(
            self.delta.threads.len() + 1,
            areas.list(Pane::Delta).height.into(),
        );
    }

    /// A hit has a second row, for its snippet, while its pane has the focus.
    pub fn hit_height(&self) -> usize {
        1 + usize::from(self.focus == Pane::Search)
    }
}
