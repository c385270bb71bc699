//! Asking the model, for a revision or for new drafts, while the person goes on reviewing.

use std::time::Instant;

use super::{App, notice::Until};
use crate::{
    base::{id::Id, text},
    kind::Kind,
    present::card::Card,
    review::{Asked, DraftRequest, Recipient, Seen},
    store::Progress,
    tui::{
        command::Purpose,
        correction::Correction,
        dialog::Dialog,
        keys::{Action, PaneId, RecordAction, ReviewAction, ScreenAction},
        message::{Request, Write},
    },
};

impl App {
    pub(super) fn is_revising(&self, draft: Id) -> bool {
        self.tasks.revision_of(draft).is_some() || self.writes.revising().contains(&draft)
    }

    /// The drafts that get a spinner in the list.
    pub(super) fn busy_drafts(&self) -> Vec<Id> {
        let mut busy: Vec<Id> = self.tasks.revising().collect();
        busy.extend(self.writes.revising());
        if self.writes.describe_wait(self.now).is_some() {
            busy.extend(self.writes.deciding());
        }
        busy
    }

    pub(super) fn revise(&mut self, correction: &str, pressed_at: Instant) {
        let Some(card) = self.card_seen_before(pressed_at) else {
            return;
        };
        let Some(draft) = self.open_draft(&card) else {
            return;
        };
        if self.refuse_while_revising(draft.id) {
            return;
        }
        let recipient = self.usual_recipient(&card);
        let purpose = Purpose::Correction(Correction {
            seen: Seen::of(draft),
            notes: self.unsent_notes(draft.id),
            recipient,
            author: card.author.clone(),
            project: draft.origin.project.clone(),
            becomes_rule: false,
        });
        match recipient {
            Recipient::Author => self.prompt_with_unsent(purpose, "", correction),
            Recipient::Model => self.prompt_for_model(purpose, correction),
        }
    }

    pub(super) fn usual_recipient(&self, card: &Card) -> Recipient {
        Recipient::usual(card.author.as_ref(), self.missing_model.is_none())
    }

    /// Says whether it had to.
    pub(super) fn refuse_while_revising(&mut self, draft: Id) -> bool {
        if !self.is_revising(draft) {
            return false;
        }
        let cancel = self.keys.key_of(Action::Screen(ScreenAction::Cancel));
        self.refuse_until(
            Until::CardChanges,
            format!("{draft} is being revised; {cancel} cancels that"),
        );
        true
    }

    pub(super) fn ask_model(&mut self, material: Vec<Id>, request: &str) {
        self.prompt_for_model(Purpose::Request(material), request);
    }

    fn prompt_for_model(&mut self, purpose: Purpose, argument: &str) {
        if !self.show_how_to_set_up_a_model() {
            self.prompt_with_unsent(purpose, "", argument);
        }
    }

    /// Says whether it had to, because there is none.
    pub(super) fn show_how_to_set_up_a_model(&mut self) -> bool {
        let Some(how_to_set_up) = &self.missing_model else {
            return false;
        };
        let edit = self.keys.key_of(Action::Record(RecordAction::Edit));
        let blank = self.keys.key_of(Action::Review(ReviewAction::Blank));
        self.dialog = Some(Dialog::Info {
            title: "No model",
            text: format!(
                "{how_to_set_up}\n\nWithout one, {edit} edits a draft by hand and {blank} writes a new one."
            ),
        });
        true
    }

    pub(super) fn send_request(&mut self, text: String, material: Vec<Id>) {
        if text.is_empty() {
            return self.write_blank("");
        }
        self.write(Write::StartRequest(DraftRequest {
            text,
            material,
            ..DraftRequest::default()
        }));
    }

    pub(super) fn on_asked(&mut self, asked: &Asked) {
        let made = format!(
            "The model made {}",
            text::count(asked.drafts.len(), "new draft")
        );
        if !asked.rejected.is_empty() {
            self.refuse(format!(
                "{made}. Left out as invalid: {}",
                Kind::with_labels_of_any(&asked.rejected.join("; "))
            ));
        } else if self.focus == PaneId::Drafts {
            self.say(made);
        } else {
            let key = self
                .keys
                .key_of(Action::Screen(ScreenAction::Focus(PaneId::Drafts)));
            self.say(format!("{made}. Press {key} to review them."));
        }
        self.select_a_new_draft();
    }

    /// Stops the revision of the selected draft, or else the latest task.
    pub(super) fn cancel_task(&mut self) {
        let own = self
            .drafts
            .selected()
            .and_then(|draft| self.tasks.revision_of(draft));
        let Some(task) = own
            .or(self.tasks.latest())
            .and_then(|id| self.tasks.remove(id))
        else {
            return;
        };
        self.requests.push(Request::Cancel(task.id));
        if let Some(draft) = task.draft {
            self.write(Write::EndRevision(draft, Progress::NotSent));
        }
        self.say(format!("Cancelled {}", task.label));
    }
}
