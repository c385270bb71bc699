//! Where each part of the screen goes. Drawing, scrolling and the mouse all ask here.

use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::App;
use crate::tui::{dialog::Dialog, keys::PaneId, pane::View, widget};

/// Below this many columns the screen shows one pane.
const NARROW: u16 = 64;
/// The panes grow beyond this only with what a wide preview leaves.
const WIDE_PANES: u16 = 64;
const WIDE_PREVIEW: u16 = 104;
const PROMPT_ROWS: u16 = 7;
const FIND_ROWS: u16 = 3;
/// With fewer rows than this there is no room for notices.
const ROWS_FOR_NOTICES: u16 = 6;

#[derive(Debug, Default)]
pub struct Areas {
    /// With their borders, in the order of [`PaneId::ALL`]. One that is not shown is empty.
    panes: [Rect; PaneId::ALL.len()],
    /// The panes that have a line of typed text above their list.
    with_query: Vec<PaneId>,
    /// The search pane has a row of tabs above its list.
    has_tabs: bool,
    pub preview: Rect,
    /// A prompt or the editor.
    pub typing: Rect,
    pub notice: Rect,
    pub hints: Rect,
}

impl Areas {
    pub fn of(app: &App) -> Self {
        let rows = [
            Constraint::Fill(1),
            Constraint::Length(notice_height(app)),
            Constraint::Length(1),
        ];
        let [body, notice, hints] = Layout::vertical(rows).areas(app.size);
        let mut areas = Self {
            notice,
            hints,
            has_tabs: app.shows_tabs(),
            ..Self::default()
        };
        if app.drafts.is_filtered() || matches!(app.dialog, Some(Dialog::Query(PaneId::Drafts, _)))
        {
            areas.with_query.push(PaneId::Drafts);
        }
        let types_query = matches!(app.dialog, Some(Dialog::Query(PaneId::Search, _)));
        if app.focus == PaneId::Search && (types_query || app.search.has_query()) {
            areas.with_query.push(PaneId::Search);
        }
        areas.divide(app, body);

        let typing_rows = match app.dialog {
            Some(Dialog::Editor(_)) => areas.preview.height,
            Some(Dialog::Prompt(_)) => PROMPT_ROWS,
            Some(Dialog::Find { .. }) => FIND_ROWS,
            _ => 0,
        };
        [areas.preview, areas.typing] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(typing_rows)])
                .areas(areas.preview);
        areas
    }

    /// Shares the body out between the panes and the preview.
    fn divide(&mut self, app: &App, body: Rect) {
        let types_in_pane = matches!(app.dialog, Some(Dialog::Query(..)));
        let types_in_preview = matches!(
            app.dialog,
            Some(Dialog::Prompt(_) | Dialog::Find { .. } | Dialog::Editor(_))
        );
        if app.own_gate.is_some() {
            self.preview = body;
        } else if body.width < NARROW {
            // The drafts start on their preview, and the other panes on their list. Zooming swaps the two.
            let starts_on_list = app.focus != PaneId::Drafts;
            let shows_list =
                types_in_pane || (starts_on_list != app.is_zoomed && !types_in_preview);
            if shows_list {
                self.panes[app.focus.index()] = body;
            } else {
                self.preview = body;
            }
        } else if app.is_zoomed && !types_in_pane {
            self.preview = body;
        } else {
            let percent = if app.focus == PaneId::Search { 48 } else { 40 };
            let widest = WIDE_PANES.max(body.width.saturating_sub(WIDE_PREVIEW));
            let width = (u32::from(body.width) * percent / 100).min(u32::from(widest)) as u16;
            let [left, right] =
                Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(body);
            self.panes =
                Layout::vertical(PaneId::ALL.map(|pane| pane_height(app, pane))).areas(left);
            self.preview = right;
        }
    }

    pub fn pane(&self, pane: PaneId) -> Rect {
        self.panes[pane.index()]
    }

    pub fn pane_at(&self, position: Position) -> Option<PaneId> {
        PaneId::ALL
            .into_iter()
            .find(|pane| self.pane(*pane).contains(position))
    }

    pub fn shows_panes(&self) -> bool {
        self.panes.iter().any(|pane| !pane.is_empty())
    }

    /// The text of the preview.
    pub fn page(&self) -> Rect {
        widget::inside(self.preview)
    }

    pub fn query(&self, pane: PaneId) -> Rect {
        let inner = widget::inside(self.pane(pane));
        let rows = if self.with_query.contains(&pane) {
            1
        } else {
            0
        };
        Rect {
            height: inner.height.min(rows),
            ..inner
        }
    }

    pub fn tabs(&self) -> Rect {
        let below = self.below_query(PaneId::Search);
        Rect {
            height: below.height.min(u16::from(self.has_tabs)),
            ..below
        }
    }

    pub fn list(&self, pane: PaneId) -> Rect {
        let below = self.below_query(pane);
        match pane {
            PaneId::Search => without_top(below, self.tabs().height),
            _ => below,
        }
    }

    fn below_query(&self, pane: PaneId) -> Rect {
        without_top(widget::inside(self.pane(pane)), self.query(pane).height)
    }
}

fn without_top(area: Rect, rows: u16) -> Rect {
    Rect {
        y: area.y + rows,
        height: area.height - rows,
        ..area
    }
}

fn notice_height(app: &App) -> u16 {
    if app.size.height < ROWS_FOR_NOTICES {
        return 0;
    }
    let rows = u16::try_from(app.notice_rows().len()).unwrap_or(u16::MAX);
    rows.clamp(1, app.size.height / 3)
}

/// The pane that is in use takes what the others leave, and one with nothing to list is one line.
fn pane_height(app: &App, pane: PaneId) -> Constraint {
    let rows = app.size.height;
    let has_drafts = app.drafts.queue().pending().next().is_some() || app.drafts.is_filtered();
    let has_items = if app.shows_view() {
        app.library.has_rows()
    } else {
        app.search.has_rows()
    };
    let filling = match app.focus {
        PaneId::Drafts | PaneId::TopOfMind if !has_drafts && has_items => PaneId::Search,
        PaneId::TopOfMind => PaneId::Drafts,
        focus => focus,
    };
    match pane {
        _ if pane == filling => Constraint::Fill(1),
        PaneId::TopOfMind if app.focus == pane => {
            Constraint::Length(app.top_of_mind.full_height().min(16))
        }
        PaneId::Drafts if app.focus == pane => Constraint::Length(3),
        PaneId::Drafts if has_drafts && rows >= 34 => Constraint::Length(7),
        PaneId::Search if has_items && rows >= 34 => Constraint::Length(10),
        PaneId::Search if has_items && rows >= 20 && app.focus == PaneId::Drafts => {
            Constraint::Length(6)
        }
        _ => Constraint::Length(1),
    }
}

impl App {
    pub(super) fn view_of(&self, pane: PaneId, areas: &Areas) -> View {
        let list = areas.list(pane);
        View {
            width: usize::from(list.width),
            height: usize::from(list.height),
            is_focused: self.focus == pane,
            spinner: self.spinner(),
        }
    }
}
