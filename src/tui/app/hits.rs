//! What can be done with the items in the search pane: hits, related items, or the rows of a view.

use std::{path::Path, time::Instant};

use super::App;
use crate::{
    base::{id::Id, origin, text},
    review::{Outcome, Record, Refusal, Submitted, TagChange},
    tui::{
        command::{Command, Purpose},
        dialog::question::About,
        keys::{Action, HitAction, PaneId, ReviewAction},
        message::{Task, Write},
        pane::selection::{Selected, Selection},
        widget::Step,
    },
};

impl App {
    pub(super) fn act_on_hits(&mut self, action: HitAction, argument: &str, pressed_at: Instant) {
        if action == HitAction::Mark {
            return self.toggle_mark();
        }
        let Some(ids) = self.chosen_items(pressed_at) else {
            return;
        };
        let purpose = match action {
            HitAction::Tag => Purpose::Tags(ids),
            HitAction::Export => Purpose::ExportFolder(ids),
            HitAction::Bundle => Purpose::BundleTitle(ids),
            HitAction::Delete => return self.ask_to_delete(ids),
            HitAction::Bookmark => return self.write(Write::DraftBookmarks(ids)),
            HitAction::AskWith => return self.ask_model(ids, argument),
            HitAction::Mark => return,
        };
        self.obey_with(Command::Prompt(purpose, String::new()), argument);
    }

    pub(super) fn selection(&self) -> &Selection {
        if self.shows_view() {
            &self.library.selection
        } else {
            &self.search.selection
        }
    }

    pub(super) fn selection_mut(&mut self) -> &mut Selection {
        if self.shows_view() {
            &mut self.library.selection
        } else {
            &mut self.search.selection
        }
    }

    pub(super) fn selected_item(&self) -> Option<Selected> {
        if self.shows_view() {
            self.library.selected()
        } else {
            self.search.selected()
        }
    }

    /// The item whose state says what a key does: the first marked one that has a state, or else the selected one.
    pub(super) fn leading_item(&self) -> Option<Selected> {
        if self.focus != PaneId::Search {
            return None;
        }
        let marked = self.selection().marked();
        let with_state = marked.iter().find(|item| item.state.is_some());
        let Some(leader) = with_state.or(marked.first()) else {
            return self.selected_item();
        };
        let as_listed = if self.shows_view() {
            self.library.find(leader.id)
        } else {
            self.search.find(leader.id)
        };
        as_listed.or_else(|| Some(leader.clone()))
    }

    fn toggle_mark(&mut self) {
        if let Some(selected) = self.selected_item() {
            self.selection_mut().toggle_mark(selected);
            self.step_in(PaneId::Search, Step::By(1));
        }
    }

    /// The selected item, if the person can have seen it. Otherwise says why the key does not count.
    pub(super) fn selected_before(&mut self, pressed_at: Instant) -> Option<Selected> {
        let selected = self.selected_item()?;
        let is_leaving = self.shows_view() && !self.library.is_listed();
        if is_leaving || !self.selection().was_drawn_before(&selected, pressed_at) {
            let list = if self.shows_view() { "list" } else { "hits" };
            self.refuse(format!(
                "The {list} changed under that key, so it was ignored; look again"
            ));
            return None;
        }
        Some(selected)
    }

    /// The marked items, else the selected one.
    pub(super) fn chosen_items(&mut self, pressed_at: Instant) -> Option<Vec<Id>> {
        let marked = self.selection().marked();
        if !marked.is_empty() {
            return Some(marked.iter().map(|item| item.id).collect());
        }
        Some(vec![self.selected_before(pressed_at)?.id])
    }

    fn ask_to_delete(&mut self, ids: Vec<Id>) {
        let (what, about) = match self.selected_item() {
            Some(hit) if self.selection().marked().is_empty() => (
                format!("{} {}", hit.id, text::clip(&hit.title, 60)),
                About::Card,
            ),
            _ => (text::count(ids.len(), "marked item"), About::Nothing),
        };
        self.confirm(format!("Delete {what}?"), Write::Delete(ids), about);
    }

    pub(super) fn tag(&mut self, ids: Vec<Id>, typed: &str) {
        self.write(Write::Tag(ids, TagChange::parse(typed)));
    }

    pub(super) fn export(&mut self, ids: Vec<Id>, folder: &str) {
        let folder = Path::new(".").join(origin::expand_tilde(folder));
        self.start(Task::Export(ids, folder));
    }

    pub(super) fn on_items_changed(&mut self, results: &[Result<Submitted, Refusal>]) {
        self.on_items_changed_as("Updated", results);
    }

    /// `verb` tells of an update, such as `Finished`.
    pub(super) fn on_items_changed_as(
        &mut self,
        verb: &str,
        results: &[Result<Submitted, Refusal>],
    ) {
        self.selection_mut().clear_marks();
        let done: Vec<&Submitted> = results.iter().flatten().collect();
        for submitted in &done {
            self.show_change(submitted);
        }
        let items = text::count(done.len(), "item");
        let summary = match done[..] {
            [] => "Nothing was changed".to_owned(),
            [only] if only.outcome == Outcome::Updated => {
                let title = text::clip(only.record.title(), 80);
                format!("{verb} {} {title}", only.record.id())
            }
            [only] => only.to_string(),
            [first, ..] if first.outcome == Outcome::Deleted => format!("Deleted {items}"),
            _ => format!("{verb} {items}"),
        };
        match results.iter().find_map(|result| result.as_ref().err()) {
            Some(refusal) => self.refuse(format!("{summary}. {refusal}")),
            None => {
                let undo = self.keys.key_of(Action::Review(ReviewAction::Undo));
                self.say(format!("{summary} · {undo} undoes it"));
            }
        }
    }

    fn show_change(&mut self, submitted: &Submitted) {
        let Record::Item(item) = &submitted.record else {
            return;
        };
        match submitted.outcome {
            Outcome::Updated => {
                self.search.note_updated(item);
                self.library.note_updated(item);
            }
            Outcome::Added | Outcome::AlreadySaved if self.library.kind() == Some(item.kind) => {
                self.library.select_when_listed(item.id);
            }
            Outcome::Deleted => self.search.drop_kept(),
            Outcome::Added | Outcome::AlreadySaved | Outcome::Proposed => {}
        }
    }
}
