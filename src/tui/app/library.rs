//! The views of the library, and the keys that change an item's state or its place in a tree.

use std::time::Instant;

use super::{App, notice::Until};
use crate::{
    base::{id::Id, text},
    kind::{FieldsExt, Kind, Operation, QuickKey},
    present::view::{Listing, ask_about_quick_edit},
    review::QuickChange,
    tui::{
        command::{Command, Purpose},
        dialog::{Dialog, question::About},
        keys::{LibraryAction, PaneId},
        message::{Failure, Read, Request, Write},
        pane::tabs::{Tab, Tabs},
    },
};

impl App {
    /// Whether the search pane's list is of the items that are related to the selected draft.
    pub(super) fn shows_related(&self) -> bool {
        self.drafts.selected().is_some() && (!self.search.is_open() || self.focus == PaneId::Drafts)
    }

    /// Whether the search pane's list is a view of the library.
    pub(super) fn shows_view(&self) -> bool {
        !self.shows_related() && !self.search.has_query()
    }

    pub(super) fn shows_tabs(&self) -> bool {
        self.focus == PaneId::Search && !self.search.has_query()
    }

    fn is_view_on_screen(&self) -> bool {
        self.shows_view() && self.has_panes()
    }

    pub(super) fn request_view(&mut self) {
        let is_shown = self.is_view_on_screen();
        self.library
            .set_in_use(is_shown && self.focus == PaneId::Search);
        if is_shown && let Some(request) = self.library.take_request(self.now) {
            self.requests.push(Request::Read(Read::View(request)));
        }
    }

    pub(super) fn on_listing(&mut self, listing: Result<Option<Listing>, Failure>) {
        self.library.set_listing(listing);
        if self.library.lists_runs() {
            self.requests.push(Request::Read(Read::JobObstacle));
        }
    }

    /// When the times in the view on screen are to be worked out again.
    pub(super) fn view_expires_at(&self) -> Option<Instant> {
        self.library
            .expires_at()
            .filter(|_| self.is_view_on_screen())
    }

    pub(super) fn tabs(&self) -> Tabs {
        let current = self.library.kind().filter(|_| self.shows_view());
        let is_typing_query = matches!(self.dialog, Some(Dialog::Query(..)));
        if self.drafts.selected().is_some() && !is_typing_query {
            Tabs::with_related(current)
        } else {
            Tabs::of(current)
        }
    }

    pub(super) fn go_to_tab(&mut self, tab: Tab) {
        self.preview.stop_browsing();
        match tab {
            Tab::Related => self.search.leave(),
            Tab::View(kind) => {
                self.search.open();
                self.library.choose(kind);
            }
        }
    }

    pub(super) fn act_on_library(
        &mut self,
        action: LibraryAction,
        argument: &str,
        pressed_at: Instant,
    ) {
        match action {
            LibraryAction::Open => {
                self.focus_on(PaneId::Search);
                self.search.set_query(String::new());
                self.search.open();
            }
            LibraryAction::NextView => self.go_to_tab(self.tabs().next()),
            LibraryAction::PreviousView => self.go_to_tab(self.tabs().previous()),
            LibraryAction::Quick(key) => self.quick_edit(key, pressed_at),
            LibraryAction::TickHit => self.quick_edit(QuickKey::Tick, pressed_at),
            LibraryAction::Add => {
                let parent = self.library.listed_parent();
                self.add(parent, argument);
            }
            LibraryAction::AddUnder => {
                if let Some(selected) = self.selected_before(pressed_at) {
                    self.add(Some(selected.id), argument);
                }
            }
            LibraryAction::MoveIn => self.move_in(pressed_at),
            LibraryAction::MoveOut => self.move_out(pressed_at),
            LibraryAction::Move => {
                if let Some(ids) = self.chosen_items(pressed_at)
                    && let Some(kind) = self.library.kind()
                {
                    let purpose = Purpose::NewParent(kind, ids);
                    self.obey_with(Command::Prompt(purpose, String::new()), argument);
                }
            }
        }
    }

    /// What the key does depends on the state that is on screen: that of the leading item.
    fn quick_edit(&mut self, key: QuickKey, pressed_at: Instant) {
        if self.refuses_while_saving() {
            return;
        }
        let Some(ids) = self.chosen_items(pressed_at) else {
            return;
        };
        let Some(leader) = self.leading_item() else {
            return;
        };
        let Some(edit) = leader.state.and_then(|state| state.edit_for(key)) else {
            return;
        };
        let change = QuickChange::new(leader.kind, edit, ids);
        if self.selection().marked().is_empty() {
            self.write(Write::QuickEdit(change));
        } else {
            self.write(Write::AskAboutQuickEdit(change));
        }
    }

    /// Until the last change is on screen, a key would act on a row that is about to be another.
    fn refuses_while_saving(&mut self) -> bool {
        let selected = self.selected_item();
        let is_saving = selected.is_some_and(|selected| self.writes.is_changing(selected.id));
        if is_saving {
            let reason = "That key was ignored: your last change to this item is still being saved";
            self.refuse_until(Until::WriteIsDone, reason);
        }
        is_saving
    }

    pub(super) fn ask_before_quick_edit(
        &mut self,
        change: QuickChange,
        title: &str,
        asked_at: Instant,
    ) {
        if change.ids.is_empty() {
            return self
                .refuse("Nothing was changed: those items are no longer as they were shown");
        }
        let question = ask_about_quick_edit(&change, title);
        if self.may_open_dialog(asked_at) {
            self.confirm(question, Write::QuickEdit(change), About::Nothing);
        } else {
            self.refuse(format!(
                "Nothing was changed, since you went on before this could be asked. {question}"
            ));
        }
    }

    fn add(&mut self, parent: Option<Id>, argument: &str) {
        let Some(kind) = self.library.kind() else {
            return;
        };
        if kind.quick_add().is_none() {
            return self.write_blank(kind.name);
        }
        let purpose = Purpose::NewItem(kind, parent.filter(|_| self.library.is_listed()));
        self.obey_with(Command::Prompt(purpose, String::new()), argument);
    }

    pub(super) fn add_typed(&mut self, kind: Kind, parent: Option<Id>, typed: String) {
        let Some(quick_add) = kind.quick_add().filter(|_| !typed.is_empty()) else {
            return;
        };
        let mut fields = (quick_add.fields)(&typed);
        if parent.is_some() {
            fields.set_parent(parent);
        }
        self.write(Write::Add(Operation::create(kind, fields), typed));
    }

    fn move_in(&mut self, pressed_at: Instant) {
        let Some(ids) = self.items_to_move(pressed_at) else {
            return;
        };
        let mut moves = Vec::new();
        for &id in &ids {
            let Some(sibling) = self.library.sibling_above(id) else {
                return self.refuse(format!(
                    "{id} is the first at its level, so there is nothing above it to go under"
                ));
            };
            moves.push((id, Some(sibling)));
        }
        self.move_or_ask(moves, "in");
    }

    fn move_out(&mut self, pressed_at: Instant) {
        let Some(ids) = self.items_to_move(pressed_at) else {
            return;
        };
        let mut moves = Vec::new();
        for &id in &ids {
            let Some(row) = self.library.row_of(id).filter(|row| row.parent.is_some()) else {
                return self.refuse(format!("{id} is at the top level already"));
            };
            moves.push((id, row.grandparent));
        }
        self.move_or_ask(moves, "out");
    }

    /// An item that is under a marked one goes along with that, and needs no move of its own.
    fn items_to_move(&mut self, pressed_at: Instant) -> Option<Vec<Id>> {
        if self.refuses_while_saving() {
            return None;
        }
        let mut ids = self.chosen_items(pressed_at)?;
        ids.retain(|id| !self.library.is_under_a_mark(*id));
        Some(ids)
    }

    fn move_or_ask(&mut self, moves: Vec<(Id, Option<Id>)>, direction: &str) {
        let Some(kind) = self.library.kind() else {
            return;
        };
        let marked = self.selection().marked().len();
        if marked == 0 {
            return self.write(Write::Move(kind, moves));
        }
        let items = text::count(marked, "marked item");
        let question = format!("Move {items} {direction} by one level?");
        self.confirm(question, Write::Move(kind, moves), About::Nothing);
    }

    pub(super) fn move_under_typed(&mut self, kind: Kind, ids: Vec<Id>, typed: &str) {
        let parent = match typed.parse() {
            Ok(parent) => Some(parent),
            Err(_) if typed.is_empty() => None,
            Err(_) => {
                return self.refuse(format!(
                    "Nothing was moved: “{}” is not an id such as 42",
                    text::clip(typed, 40)
                ));
            }
        };
        let moves = ids.into_iter().map(|id| (id, parent)).collect();
        self.write(Write::Move(kind, moves));
    }
}
