//! Focus, selection, scrolling and the mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use crate::{
    top_of_mind::Field,
    tui::{
        layout::Areas,
        page::Form,
        state::{App, Dialog, Pane, text_area},
    },
};

const WHEEL_ROWS: isize = 3;

impl App {
    pub fn focus_on(&mut self, pane: Pane) {
        (self.focus, self.zoomed, self.preview.browsing) = (pane, false, None);
        self.search.is_open &= pane == Pane::Search || !self.search.query.is_empty();
    }

    pub fn step(&mut self, by: isize) {
        if self.zoomed && Areas::of(self).panes.iter().all(|pane| pane.is_empty()) {
            return self.preview.scroll(by);
        }
        self.select_by(self.focus, by);
    }

    pub fn select_by(&mut self, pane: Pane, by: isize) {
        self.preview.browsing = None;
        match pane {
            Pane::Drafts => self.drafts.step(by),
            Pane::Search => self.search.step(by),
            Pane::Delta => self.delta.cursor.step(by, self.delta.threads.len() + 1),
            Pane::TopOfMind => self.mind.cursor.step(by, Field::ALL.len()),
        }
    }

    /// Clears one thing at a time, the most recent kind first.
    pub fn back(&mut self) {
        match self.focus {
            _ if self.preview.browsing.take().is_some() => {}
            _ if self.zoomed => self.zoomed = false,
            Pane::Drafts if !self.drafts.marked.is_empty() => self.drafts.marked.clear(),
            Pane::Drafts => self.set_filter(String::new()),
            Pane::Search if !self.search.marked.is_empty() => self.search.marked.clear(),
            Pane::Search => {
                self.search.set_query(String::new());
                self.focus_on(Pane::Drafts);
            }
            Pane::Delta | Pane::TopOfMind => self.focus_on(Pane::Drafts),
        }
    }

    pub fn switch_form(&mut self) {
        let (form, name) = match self.preview.form {
            Form::Changes if self.preview.card.has_changes() => {
                (Form::Rendered, "the result alone")
            }
            Form::Changes | Form::Rendered => (Form::Source, "the text as it is stored"),
            Form::Source => (Form::Changes, "the usual view"),
        };
        self.preview.form = form;
        self.say(format!("Showing {name}"));
    }

    pub fn start_search(&mut self, query: &str) {
        self.focus_on(Pane::Search);
        self.search.is_open = true;
        self.search.set_query(query.to_owned());
        self.dialog = query
            .is_empty()
            .then(|| Dialog::Search(text_area("", false)));
    }

    pub fn start_filter(&mut self, filter: &str) {
        match filter {
            "" => self.dialog = Some(Dialog::Filter(text_area(&self.drafts.filter, false))),
            _ => self.set_filter(filter.to_owned()),
        }
    }

    pub(super) fn set_filter(&mut self, filter: String) {
        let drafts = &mut self.drafts;
        if std::mem::replace(&mut drafts.filter, filter) != drafts.filter {
            drafts.arrange();
            let shown = drafts
                .choices()
                .map(|(_, entry)| entry.id)
                .min_by_key(|id| Some(*id) != drafts.selected);
            drafts.select(shown);
        }
    }

    pub(super) fn on_mouse(&mut self, mouse: MouseEvent) {
        let (areas, at) = (Areas::of(self), Position::new(mouse.column, mouse.row));
        let pane = Pane::ALL
            .into_iter()
            .find(|pane| areas.panes[*pane as usize].contains(at));
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::Down(MouseButton::Left) => 0,
            _ => return,
        };
        match (&mut self.dialog, pane) {
            (Some(Dialog::Menu(menu)), _) => menu.at = menu.at.saturating_add_signed(wheel),
            (Some(Dialog::Editor(editor)), _) => {
                editor.area.scroll(((wheel * WHEEL_ROWS) as i16, 0))
            }
            (_, None) if wheel != 0 => self.preview.scroll(wheel * WHEEL_ROWS),
            (None | Some(Dialog::Search(_) | Dialog::Filter(_)), Some(pane)) if wheel != 0 => {
                self.select_by(pane, wheel)
            }
            (None | Some(Dialog::Search(_) | Dialog::Filter(_)), Some(pane)) => {
                let list = areas.list(pane);
                list.contains(at)
                    .then(|| self.click_row(pane, usize::from(at.y - list.y)));
                if pane != self.focus {
                    self.dialog = None;
                    self.focus_on(pane);
                }
            }
            _ => {}
        }
    }

    fn click_row(&mut self, pane: Pane, row: usize) {
        match pane {
            Pane::Drafts => {
                let clicked = self
                    .drafts
                    .entry(self.drafts.cursor.top + row)
                    .filter(|entry| entry.is_pending());
                self.drafts
                    .select(clicked.map(|entry| entry.id).or(self.drafts.selected));
            }
            Pane::Search => {
                self.search.cursor.at = self.search.cursor.top + row / self.hit_height()
            }
            Pane::Delta => self.delta.cursor.at = self.delta.cursor.top + row,
            Pane::TopOfMind => self.mind.cursor.at = row,
        }
        if pane != Pane::Drafts {
            self.select_by(pane, 0);
        }
    }
}
