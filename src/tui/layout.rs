//! Where each part of the screen goes. Drawing, scrolling and the mouse all ask here.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::{
    page::wrap,
    state::{App, Dialog, Pane},
};
use crate::base::text;

/// Below this many columns the screen shows one pane.
const NARROW: u16 = 64;
const PROMPT_ROWS: u16 = 7;

#[derive(Debug, Default)]
pub struct Areas {
    /// With their borders. One that is not shown is empty.
    pub panes: [Rect; 4],
    /// Which panes have a line of typed text above their list.
    has_query: [bool; 4],
    pub preview: Rect,
    /// A prompt or the editor.
    pub typing: Rect,
    pub notice: Rect,
    pub hints: Rect,
}

impl Areas {
    pub fn of(app: &App) -> Self {
        let notice_rows = app
            .notice_lines()
            .len()
            .clamp(1, usize::from(app.size.height / 3).max(1)) as u16;
        let rows = [
            Constraint::Fill(1),
            Constraint::Length(notice_rows * u16::from(app.size.height > 5)),
            Constraint::Length(1),
        ];
        let [body, notice, hints] = Layout::vertical(rows).areas(app.size);
        let filters = app.drafts.is_filtered() || matches!(app.dialog, Some(Dialog::Filter(_)));
        let has_query = [
            filters,
            app.search.is_open && app.focus == Pane::Search,
            false,
            false,
        ];
        let mut areas = Self {
            notice,
            hints,
            has_query,
            ..Self::default()
        };
        let types_in_pane = matches!(app.dialog, Some(Dialog::Search(_) | Dialog::Filter(_)));
        let types_in_preview = app.dialog.as_ref().is_some_and(Dialog::takes_lines);
        let is_narrow = body.width < NARROW;
        if is_narrow
            && !types_in_preview
            && (types_in_pane || (app.focus == Pane::Drafts) == app.zoomed)
        {
            areas.panes[app.focus as usize] = body;
        } else if is_narrow || (app.zoomed && !types_in_pane) {
            areas.preview = body;
        } else {
            let share = if app.focus == Pane::Search { 45 } else { 38 };
            let width = (u32::from(body.width) * share / 100).min(64) as u16;
            let [left, right] =
                Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(body);
            (areas.panes, areas.preview) = (stack(app, left), right);
        }
        let typing_rows = match app.dialog {
            Some(Dialog::Editor(_)) => areas.preview.height,
            Some(Dialog::Prompt(_)) => PROMPT_ROWS,
            _ => 0,
        };
        [areas.preview, areas.typing] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(typing_rows)])
                .areas(areas.preview);
        areas
    }

    /// The text of the preview.
    pub fn page(&self) -> Rect {
        inside(self.preview)
    }

    pub fn query(&self, pane: Pane) -> Rect {
        let inner = inside(self.panes[pane as usize]);
        Rect {
            height: inner.height.min(self.has_query[pane as usize].into()),
            ..inner
        }
    }

    pub fn list(&self, pane: Pane) -> Rect {
        let (inner, query) = (inside(self.panes[pane as usize]), self.query(pane));
        Rect {
            y: query.bottom(),
            height: inner.height - query.height,
            ..inner
        }
    }
}

/// Inside a border and its padding.
pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(2, 1))
}

/// The focused pane takes what the others leave. When rows are scarce an idle pane is one line.
fn stack(app: &App, area: Rect) -> [Rect; 4] {
    let rows = app.size.height;
    let height = |pane: Pane| match pane {
        Pane::TopOfMind if pane == app.focus => Constraint::Length(8),
        Pane::Drafts if app.focus == Pane::TopOfMind => Constraint::Fill(1),
        _ if pane == app.focus => Constraint::Fill(1),
        Pane::Drafts | Pane::Search if rows >= 34 => {
            Constraint::Length(if pane == Pane::Drafts { 7 } else { 10 })
        }
        Pane::Search if rows >= 20 && app.focus == Pane::Drafts => Constraint::Length(6),
        _ if rows >= 30 => Constraint::Length(3),
        _ => Constraint::Length(1),
    };
    Layout::vertical(Pane::ALL.map(height)).areas(area)
}

impl App {
    /// The notice, or else the warning about jobs, wrapped to the screen.
    pub fn notice_lines(&self) -> Vec<String> {
        let standing = self
            .neglected_jobs
            .as_deref()
            .filter(|_| self.notice.text.is_empty());
        wrapped(
            standing.unwrap_or(&self.notice.text),
            usize::from(self.size.width).saturating_sub(3),
        )
    }
}

/// A short text as safe rows.
pub fn wrapped(source: &str, width: usize) -> Vec<String> {
    let safe = text::safe(text::head(source, 8000)).replace('\t', "    ");
    safe.lines()
        .flat_map(|line| wrap::rows(line, width).map(|row| line[row].to_owned()))
        .collect()
}
