//! Focus, selection, zoom and the mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, layout::Areas};
use crate::tui::{
    dialog::{
        Dialog,
        menu::{Menu, MenuKind},
    },
    keys::{PaneId, ScreenAction},
    message::{Read, Request, Task},
    widget::{Step, TextField},
};

/// How many rows of text one notch of the wheel scrolls.
const WHEEL_ROWS: i16 = 3;

impl App {
    pub(super) fn act_on_screen(&mut self, action: ScreenAction, argument: &str) {
        match action {
            ScreenAction::Quit => self.quit(),
            ScreenAction::Cancel => self.cancel_task(),
            ScreenAction::Import => self.start(Task::Import),
            ScreenAction::TurnOnMeaning => self.start(Task::TurnOnMeaning),
            ScreenAction::Search => self.start_search(argument),
            ScreenAction::Filter => self.start_filter(argument),
            ScreenAction::Down => self.move_by(1),
            ScreenAction::Up => self.move_by(-1),
            ScreenAction::First => self.step_in(self.focus, Step::First),
            ScreenAction::Last => self.step_in(self.focus, Step::Last),
            ScreenAction::Zoom => self.is_zoomed = !self.is_zoomed,
            ScreenAction::NextPane => self.focus_on(self.focus.next()),
            ScreenAction::PreviousPane => self.focus_on(self.focus.previous()),
            ScreenAction::Focus(pane) => self.focus_on(pane),
            ScreenAction::Back => self.back(),
            ScreenAction::Palette => self.open_menu(MenuKind::Palette, ""),
            ScreenAction::Help => self.open_menu(MenuKind::Help, ""),
            ScreenAction::ShowSecrets => self.show_secrets(),
            ScreenAction::Repaint => self.requests.push(Request::Repaint),
            ScreenAction::Suspend => self.requests.push(Request::Suspend),
        }
    }

    pub(super) fn open_menu(&mut self, kind: MenuKind, typed: &str) {
        self.dialog = Some(Dialog::Menu(Menu::new(kind, typed, self.now)));
    }

    pub(super) fn focus_on(&mut self, pane: PaneId) {
        self.focus = pane;
        self.is_zoomed = false;
        self.preview.stop_browsing();
        if pane != PaneId::Search {
            self.search.leave();
        } else if self.search.has_nothing_related() {
            self.search.open();
        }
    }

    /// Moves the selection, or moves in the preview where the person has zoomed in on it.
    fn move_by(&mut self, rows: isize) {
        if (self.is_zoomed || self.own_gate.is_some()) && !Areas::of(self).shows_panes() {
            self.preview.move_by(rows);
        } else {
            self.step_in(self.focus, Step::By(rows));
        }
    }

    pub(super) fn step_in(&mut self, pane: PaneId, step: Step) {
        self.preview.stop_browsing();
        self.pane_mut(pane).step(step);
    }

    /// Clears one thing at a time, the most recent sort first.
    fn back(&mut self) {
        if self.preview.back() || self.preview.stop_browsing() {
            return;
        }
        if self.is_zoomed {
            self.is_zoomed = false;
            return;
        }
        match self.focus {
            PaneId::Drafts => self.drafts.back(),
            PaneId::Search if !self.selection().marked().is_empty() => {
                self.selection_mut().clear_marks()
            }
            PaneId::Search => {
                self.search.set_query(String::new());
                self.focus_on(PaneId::Drafts);
            }
            PaneId::Delta | PaneId::TopOfMind => self.focus_on(PaneId::Drafts),
        }
    }

    fn start_search(&mut self, query: &str) {
        self.focus_on(PaneId::Search);
        self.search.open();
        self.search.set_query(query.to_owned());
        if query.is_empty() {
            self.dialog = Some(Dialog::Query(PaneId::Search, TextField::one_line("")));
        }
    }

    fn start_filter(&mut self, filter: &str) {
        if filter.is_empty() {
            let field = TextField::one_line(self.drafts.filter());
            self.dialog = Some(Dialog::Query(PaneId::Drafts, field));
        } else {
            self.set_query(PaneId::Drafts, filter.to_owned());
        }
    }

    pub(super) fn set_query(&mut self, pane: PaneId, text: String) {
        match pane {
            PaneId::Drafts => {
                self.drafts.set_filter(text);
                self.request_drafts_with_filter();
            }
            PaneId::Search => self.search.set_query(text),
            PaneId::Delta | PaneId::TopOfMind => {}
        }
    }

    /// The list knows titles only, so a reader looks in the bodies.
    pub(super) fn request_drafts_with_filter(&mut self) {
        if self.drafts.is_filtered() {
            let filter = self.drafts.filter().to_owned();
            self.requests.push(Request::Read(Read::DraftsWith(filter)));
        }
    }

    pub(super) fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.on_wheel(position, 1),
            MouseEventKind::ScrollUp => self.on_wheel(position, -1),
            MouseEventKind::Down(MouseButton::Left) => self.on_click(position),
            MouseEventKind::Drag(MouseButton::Left) => self.on_drag(position),
            MouseEventKind::Up(MouseButton::Left) => self.preview.end_drag(),
            _ => {}
        }
    }

    fn on_wheel(&mut self, position: Position, notches: i16) {
        let pane = Areas::of(self).pane_at(position);
        let situation = self.situation();
        let step = Step::By(isize::from(notches));
        match (&mut self.dialog, pane) {
            (Some(Dialog::Menu(menu)), _) => menu.step(step, &situation),
            (Some(Dialog::Picker(picker)), _) => picker.step(step),
            (Some(Dialog::Editor(editor)), _) => editor.scroll(notches * WHEEL_ROWS),
            (_, None) => self.preview.scroll_by(isize::from(notches * WHEEL_ROWS)),
            (None | Some(Dialog::Query(..)), Some(pane)) => self.step_in(pane, step),
            _ => {}
        }
    }

    /// Dragging past the top or the bottom of the preview scrolls it.
    fn on_drag(&mut self, position: Position) {
        let page = Areas::of(self).page();
        if page.is_empty() || self.dialog.is_some() || !self.preview.is_dragging() {
            return;
        }
        let row = position.y.clamp(page.top(), page.bottom() - 1);
        self.preview.scroll_by(position.y.cmp(&row) as isize);
        self.preview.drag(
            usize::from(row - page.y),
            usize::from(position.x.saturating_sub(page.x)),
        );
    }

    fn on_click(&mut self, position: Position) {
        let areas = Areas::of(self);
        let page = areas.page();
        if self.dialog.is_none() && page.contains(position) {
            return self.preview.click(
                usize::from(position.y - page.y),
                usize::from(position.x - page.x),
            );
        }
        let (None | Some(Dialog::Query(..)), Some(pane)) = (&self.dialog, areas.pane_at(position))
        else {
            return;
        };
        let tabs = areas.tabs();
        if tabs.contains(position) {
            let column = usize::from(position.x - tabs.x);
            if let Some(tab) = self.tabs().at_column(column, usize::from(tabs.width)) {
                self.go_to_tab(tab);
            }
        }
        let list = areas.list(pane);
        if list.contains(position) {
            let view = self.view_of(pane, &areas);
            self.preview.stop_browsing();
            self.pane_mut(pane)
                .click(usize::from(position.y - list.y), &view);
        }
        if pane != self.focus {
            self.dialog = None;
            self.focus_on(pane);
        }
    }
}
