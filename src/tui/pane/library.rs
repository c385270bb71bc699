//! The views of the library, which stand in the search pane while it has no query. The kinds say what they are.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{
    ListPane, View, marked_suffix,
    selection::{Selected, Selection},
    simple_card,
};
use crate::{
    base::{id::Id, text},
    kind::{Kind, view::Detail},
    present::{
        card::{self, Card},
        view::{ItemRow, Listing, ViewRequest},
    },
    store::Item,
    tui::{
        keys::{Action, Keymap, LibraryAction, ScreenAction},
        message::Failure,
        theme,
        widget::{self, ListCursor, Step},
    },
};

/// How many rows of an endless view are read at first.
const FIRST_LIMIT: usize = 200;
/// More are read when the selection is this close to the end.
const READ_AHEAD: usize = 80;
/// A narrower list gives the room of the details to the titles.
const WIDTH_FOR_DETAILS: usize = 48;

#[derive(Default)]
pub struct LibraryPane {
    /// The view that the person has chosen. Until they do, it is the first that has anything.
    chosen: Option<Kind>,
    listing: Option<Listing>,
    error: Option<Failure>,
    /// The listing has been asked for since it last went out of date.
    is_requested: bool,
    /// The person is working in this view, so a row stays when it no longer belongs.
    keeps_rows: bool,
    limit: usize,
    cursor: ListCursor,
    /// The item to select as soon as it has a row.
    awaited: Option<Id>,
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
            self.is_requested = false;
            self.selection.clear_marks();
        }
        self.keeps_rows = is_in_use;
    }

    pub fn note_store_changed(&mut self) {
        self.is_requested = false;
    }

    /// What to read, if the rows are out of date.
    pub fn take_request(&mut self) -> Option<ViewRequest> {
        if std::mem::replace(&mut self.is_requested, true) {
            return None;
        }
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
        self.cursor.step(Step::By(0), self.items().len());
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

    fn index_of(&self, id: Option<Id>) -> Option<usize> {
        let id = id?;
        self.items().iter().position(|row| row.id == id)
    }

    /// The selected row.
    pub fn row(&self) -> Option<&ItemRow> {
        self.items().get(self.cursor.index)
    }

    /// False while the rows on screen are still those of the view that was just left.
    pub fn is_listed(&self) -> bool {
        self.kind() == self.listed_kind()
    }

    pub fn selected(&self) -> Option<Selected> {
        self.find(self.row()?.id)
    }

    pub fn find(&self, id: Id) -> Option<Selected> {
        let row = match self.row() {
            Some(row) if row.id == id => row,
            _ => &self.items()[self.index_of(Some(id))?],
        };
        Some(Selected {
            id,
            kind: self.listed_kind()?,
            title: row.title.clone(),
            state: row.state,
        })
    }

    /// The nearest row above the selected one that is under the same item.
    pub fn sibling_above(&self) -> Option<Id> {
        let depth = self.row()?.depth;
        let mut above = self.items()[..self.cursor.index].iter().rev();
        let nearest = above.find(|row| row.depth <= depth)?;
        (nearest.depth == depth).then_some(nearest.id)
    }

    /// The row that the selected one is drawn under.
    pub fn parent_row(&self) -> Option<&ItemRow> {
        Some(&self.items()[self.index_of(self.row()?.parent)?])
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

    /// The runs of a job take a line of their own.
    fn lines_per_row(&self, view: &View) -> usize {
        match &self.listing {
            Some(listing) if listing.view.detail == Detail::Runs && view.is_focused => 2,
            _ => 1,
        }
    }

    fn title_line(&self, index: usize, view: &View) -> Line<'static> {
        let row = &self.items()[index];
        let is_selected = view.is_focused && index == self.cursor.index;
        let is_settled = row.state.is_some_and(|state| state.is_settled);
        let style = if is_settled {
            theme::FAINT
        } else {
            theme::PLAIN
        };
        // A deep tree leaves most of a narrow pane to the titles.
        let indent = card::indent(row.depth.min(view.width / 6));
        let mut lead = vec![
            self.selection.gutter(row.id, is_selected),
            Span::raw(indent),
        ];
        if !row.mark.is_empty() {
            lead.push(Span::styled(format!("{} ", row.mark), style));
        }
        lead.push(Span::styled(format!("{} ", row.id), theme::FAINT));

        let mut tail = String::new();
        let has_room = view.width >= WIDTH_FOR_DETAILS && self.lines_per_row(view) == 1;
        if has_room && !row.detail.is_empty() {
            tail = format!("  {}", text::clip(&row.detail, view.width / 2 - 6));
        }
        let mut line = widget::list_row(lead, &row.title, style, view.width - tail.width());
        line.push_span(Span::styled(tail, theme::FAINT));
        widget::highlight_if(is_selected, line)
    }
}

impl ListPane for LibraryPane {
    fn title(&self, view: &View) -> String {
        let Some(listing) = &self.listing else {
            return "Library".to_owned();
        };
        let marked = marked_suffix(self.selection.marked().len());
        match listing.total {
            0 if listing.rows.is_empty() && !view.is_focused => "Library".to_owned(),
            total if marked.is_empty() => format!("Library · {} · {total}", listing.view.title),
            _ => format!("Library{marked}"),
        }
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        if let Some(problem) = &self.error {
            return widget::paragraph(problem, view.width, theme::WARNING);
        }
        let Some(listing) = &self.listing else {
            return Vec::new();
        };
        if listing.rows.is_empty() {
            return widget::paragraph(listing.view.when_empty, view.width, theme::FAINT);
        }
        let lines_per_row = self.lines_per_row(view);
        let fitting = view.height.div_ceil(lines_per_row);
        let mut lines = Vec::new();
        for index in self.cursor.visible(listing.rows.len(), fitting) {
            lines.push(self.title_line(index, view));
            if lines_per_row > 1 {
                let detail = &listing.rows[index].detail;
                let lead = vec![Span::raw("  ")];
                lines.push(widget::list_row(lead, detail, theme::FAINT, view.width));
            }
        }
        lines
    }

    fn step(&mut self, step: Step) {
        let length = self.items().len();
        self.cursor.step(step, length);
        self.awaited = None;
        let has_more = self
            .listing
            .as_ref()
            .is_some_and(|listing| length < listing.total);
        if has_more && self.cursor.index + READ_AHEAD >= length && self.limit < 2 * length {
            self.limit = 2 * length;
            self.is_requested = false;
        }
    }

    fn click(&mut self, row: usize, view: &View) {
        self.cursor
            .click(row / self.lines_per_row(view), self.items().len());
        self.step(Step::By(0));
    }

    fn scroll_into_view(&mut self, view: &View) {
        let fitting = view.height / self.lines_per_row(view);
        self.cursor.scroll_into_view(self.items().len(), fitting);
    }
}
