//! The views of the library, which stand in the search pane while it has no query. The kinds say what they are.

mod draw;

use std::time::{Duration, Instant};

use super::{
    selection::{Selected, Selection},
    simple_card,
};
use crate::{
    base::id::Id,
    kind::{Kind, view::Detail},
    present::{
        card::{self, Card},
        view::{ItemRow, Listing, ViewRequest},
    },
    store::Item,
    tui::{
        keys::{Action, Keymap, LibraryAction, ScreenAction},
        message::Failure,
        widget::{ListCursor, Step},
    },
};

/// How many rows of an endless view are read at first.
const FIRST_LIMIT: usize = 200;
/// More are read when the selection is this close to the end.
const READ_AHEAD: usize = 80;
/// How long an age or a next run is shown before it is worked out again.
const TIMES_LAST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct LibraryPane {
    /// The view that the person has chosen. Until they do, it is the first that has anything.
    chosen: Option<Kind>,
    listing: Option<Listing>,
    error: Option<Failure>,
    /// Why the runs that a view of jobs names will not happen.
    job_obstacle: Option<String>,
    /// When the listing was asked for, unless it has gone out of date since.
    requested_at: Option<Instant>,
    /// The person is working in this view, so a row stays when it no longer belongs.
    keeps_rows: bool,
    limit: usize,
    cursor: ListCursor,
    /// The item to select as soon as it has a row.
    awaited: Option<Id>,
    /// The person has asked for the last row, which has not been read yet.
    awaits_end: bool,
    pub selection: Selection,
}

impl LibraryPane {
    /// The kind whose tab is lit.
    pub fn kind(&self) -> Option<Kind> {
        self.chosen.or(self.listed_kind())
    }

    fn listed_kind(&self) -> Option<Kind> {
        self.listing.as_ref().map(|listing| listing.kind)
    }

    pub fn choose(&mut self, kind: Kind) {
        if self.kind() != Some(kind) {
            *self = Self {
                listing: self.listing.take(),
                cursor: self.cursor,
                ..Self::default()
            };
        }
        self.chosen = Some(kind);
    }

    /// While the pane has the focus, its view does not change by itself and loses no rows.
    pub fn set_in_use(&mut self, is_in_use: bool) {
        if is_in_use {
            self.chosen = self.kind();
        } else if self.keeps_rows {
            self.requested_at = None;
            self.selection.clear_marks();
        }
        self.keeps_rows = is_in_use;
    }

    pub fn note_store_changed(&mut self) {
        self.requested_at = None;
    }

    /// When the rows go out of date by themselves, if they tell of times.
    pub fn expires_at(&self) -> Option<Instant> {
        match self.listing.as_ref()?.view.detail {
            Detail::Arrival | Detail::Runs => Some(self.requested_at? + TIMES_LAST),
            Detail::Project | Detail::Site => None,
        }
    }

    /// What to read, if the rows are out of date.
    pub fn take_request(&mut self, now: Instant) -> Option<ViewRequest> {
        if self.requested_at.is_some() && self.expires_at().is_none_or(|end| now < end) {
            return None;
        }
        self.requested_at = Some(now);
        let kept = if self.keeps_rows { self.items() } else { &[] };
        Some(ViewRequest {
            kind: self.chosen,
            shown: kept.iter().map(|row| row.id).collect(),
            limit: self.limit.max(FIRST_LIMIT),
        })
    }

    /// The selection stays on its item.
    pub fn set_listing(&mut self, listing: Result<Option<Listing>, Failure>) {
        self.error = listing.as_ref().err().cloned();
        let Ok(Some(listing)) = listing else {
            self.listing = None;
            return;
        };
        if self.chosen.is_some_and(|chosen| chosen != listing.kind) {
            return;
        }
        if self.listed_kind() != Some(listing.kind) {
            self.cursor = ListCursor::default();
        }
        let selected = self.row().map(|row| row.id);
        self.listing = Some(listing);
        if let Some(index) = self.index_of(self.awaited) {
            self.cursor.index = index;
            self.awaited = None;
        } else if let Some(index) = self.index_of(selected) {
            self.cursor.index = index;
        }
        let step = if self.awaits_end {
            Step::Last
        } else {
            Step::By(0)
        };
        self.cursor.step(step, self.items().len());
        self.awaits_end &= self.items().len() < self.total().min(self.limit);
    }

    pub fn lists_runs(&self) -> bool {
        self.listing
            .as_ref()
            .is_some_and(|listing| listing.view.detail == Detail::Runs)
    }

    pub fn set_job_obstacle(&mut self, obstacle: Option<String>) {
        self.job_obstacle = obstacle;
    }

    /// Shows an item's new state at once, so that the next key goes by it.
    pub fn note_updated(&mut self, item: &Item) {
        let mut rows = self
            .listing
            .iter_mut()
            .flat_map(|listing| &mut listing.rows);
        if let Some(row) = rows.find(|row| row.id == item.id) {
            row.state = (item.kind.state)(&item.fields);
            row.mark = item.kind.mark(&item.fields);
        }
    }

    /// It counts only while the person is in the view.
    pub fn select_when_listed(&mut self, id: Id) {
        self.awaited = self.keeps_rows.then_some(id);
    }

    /// Whether there is an item or an error to list.
    pub fn has_rows(&self) -> bool {
        !self.items().is_empty() || self.error.is_some()
    }

    fn items(&self) -> &[ItemRow] {
        match &self.listing {
            Some(listing) => &listing.rows,
            None => &[],
        }
    }

    fn total(&self) -> usize {
        self.listing.as_ref().map_or(0, |listing| listing.total)
    }

    fn index_of(&self, id: Option<Id>) -> Option<usize> {
        let id = id?;
        self.items().iter().position(|row| row.id == id)
    }

    /// The selected row.
    fn row(&self) -> Option<&ItemRow> {
        self.items().get(self.cursor.index)
    }

    pub fn row_of(&self, id: Id) -> Option<&ItemRow> {
        match self.row() {
            Some(row) if row.id == id => Some(row),
            _ => self.items().iter().find(|row| row.id == id),
        }
    }

    /// False while the rows on screen are still those of the view that was just left.
    pub fn is_listed(&self) -> bool {
        self.kind() == self.listed_kind()
    }

    pub fn selected(&self) -> Option<Selected> {
        self.find(self.row()?.id)
    }

    pub fn find(&self, id: Id) -> Option<Selected> {
        let row = self.row_of(id)?;
        Some(Selected {
            id,
            kind: self.listed_kind()?,
            title: row.title.clone(),
            state: row.state,
        })
    }

    /// The nearest row above an item's that is drawn under the same item, and is not marked to move too.
    pub fn sibling_above(&self, id: Id) -> Option<Id> {
        let index = self.index_of(Some(id))?;
        let depth = self.items()[index].depth;
        let above = self.items()[..index].iter().rev();
        let mut same_branch = above.take_while(|row| row.depth >= depth);
        let sibling =
            same_branch.find(|row| row.depth == depth && !self.selection.is_marked(row.id))?;
        Some(sibling.id)
    }

    /// Whether an item is drawn somewhere under one that is marked.
    pub fn is_under_a_mark(&self, id: Id) -> bool {
        let Some(index) = self.index_of(Some(id)) else {
            return false;
        };
        let mut depth = self.items()[index].depth;
        for row in self.items()[..index].iter().rev() {
            if row.depth < depth && self.selection.is_marked(row.id) {
                return true;
            }
            depth = depth.min(row.depth);
        }
        false
    }

    /// The item that the selected one is drawn under.
    pub fn listed_parent(&self) -> Option<Id> {
        Some(self.row_of(self.row()?.parent?)?.id)
    }

    /// Reads on when the selection nears the end of what has been read.
    fn step_selection(&mut self, step: Step) {
        let length = self.items().len();
        self.cursor.step(step, length);
        self.awaited = None;
        let has_more = length < self.total();
        self.awaits_end = has_more && step == Step::Last;
        let wanted = 2 * if self.awaits_end {
            self.total()
        } else {
            length
        };
        if has_more && self.cursor.index + READ_AHEAD >= length && self.limit < wanted {
            self.limit = wanted;
            self.requested_at = None;
        }
    }

    /// Stands in for an item when the view has none.
    pub fn idle_card(&self, keys: &Keymap) -> Card {
        let Some(listing) = &self.listing else {
            return simple_card("Library", "Reading the library…", "");
        };
        let mut card = simple_card("Library", listing.view.when_empty, "");
        let offer = |action, what: &str| card::Row::new(keys.key_of(action), what);
        card.push_rows([
            offer(
                Action::Library(LibraryAction::Add),
                &format!("add a {}", listing.kind),
            ),
            offer(
                Action::Library(LibraryAction::NextView),
                "go to the next view",
            ),
            offer(Action::Screen(ScreenAction::Search), "search the library"),
        ]);
        card
    }
}
