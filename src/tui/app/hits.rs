//! What can be done with search hits.

use std::{path::Path, time::Instant};

use super::App;
use crate::{
    base::{id::Id, origin, text},
    review::{Outcome, Refusal, Submitted, TagChange},
    tui::{
        command::{Command, Purpose},
        dialog::question::About,
        keys::{Action, HitAction, ReviewAction},
        message::{Task, Write},
    },
};

impl App {
    pub(super) fn act_on_hits(&mut self, action: HitAction, argument: &str, pressed_at: Instant) {
        if action == HitAction::Mark {
            return self.search.toggle_mark();
        }
        let Some(ids) = self.chosen_hits(pressed_at) else {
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

    /// The marked hits, else the selected one if the person can have seen it.
    fn chosen_hits(&mut self, pressed_at: Instant) -> Option<Vec<Id>> {
        if !self.search.marked().is_empty() {
            return Some(self.search.marked().to_vec());
        }
        if !self.search.was_selected_before(pressed_at) {
            self.refuse("The hits changed under that key, so it was ignored; look again");
            return None;
        }
        Some(vec![self.search.hit()?.id])
    }

    fn ask_to_delete(&mut self, ids: Vec<Id>) {
        let (what, about) = match self.search.hit() {
            Some(hit) if self.search.marked().is_empty() => (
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
        self.search.clear_marks();
        let done: Vec<&Submitted> = results.iter().flatten().collect();
        let items = text::count(done.len(), "item");
        let summary = match done[..] {
            [] => "Nothing was changed".to_owned(),
            [only] => only.to_string(),
            [first, ..] if first.outcome == Outcome::Deleted => format!("Deleted {items}"),
            _ => format!("Updated {items}"),
        };
        match results.iter().find_map(|result| result.as_ref().err()) {
            Some(refusal) => self.refuse(format!("{summary}. {refusal}")),
            None => {
                let undo = self.keys.key_of(Action::Review(ReviewAction::Undo));
                self.say(format!("{summary} · {undo} undoes it"));
            }
        }
    }
}
