//! What can be done to part of a draft: notes, striking, editing one block, and taking a change back.

use std::time::Instant;

use super::App;
use crate::{
    base::{id::Id, text},
    kind::Op,
    present::card::Card,
    review::{Passage, PlacedNote, Recipient, Refusal, Seen, Version},
    store::{Draft, Note, NoteId},
    tui::{
        command::{Command, Purpose},
        dialog::{
            Dialog,
            picker::{Pick, Picker},
        },
        keys::{Action, PreviewAction, ReviewAction, TextAction},
        message::Write,
        pane::preview::Pointed,
        widget::TextField,
    },
};

impl App {
    pub(super) fn act_on_text(&mut self, action: TextAction, argument: &str, pressed_at: Instant) {
        match action {
            TextAction::Outline => return self.open_outline(),
            TextAction::Find => return self.start_finding(argument),
            _ => {}
        }
        let Some(card) = self.card_seen_before(pressed_at) else {
            return;
        };
        let Some(draft) = self.open_draft(&card) else {
            return;
        };
        match action {
            TextAction::Note => self.ask_for_note(draft, argument),
            TextAction::Strike => self.strike(draft),
            TextAction::EditBlock => self.edit_block(&card, draft),
            TextAction::Revert => self.revert(&card, draft),
            TextAction::Resend => self.resend_notes(&card, draft),
            TextAction::Compare => self.open_comparisons(&card, draft),
            TextAction::DeclineWithReason => {
                self.prompt_with_unsent(Purpose::Reason(Seen::of(draft)), "", argument)
            }
            TextAction::Outline | TextAction::Find => {}
        }
    }

    fn refuse_for_want_of_text(&mut self) {
        let down = self.keys.key_of(Action::Preview(PreviewAction::NextBlock));
        let up = self
            .keys
            .key_of(Action::Preview(PreviewAction::PreviousBlock));
        self.refuse(format!(
            "The cursor is not on the draft's text; {down} and {up} move it"
        ));
    }

    /// On a note, this edits that note.
    fn ask_for_note(&mut self, draft: &Draft, argument: &str) {
        let (purpose, comment) = match self.preview.pointed() {
            Pointed::Nothing => return self.refuse_for_want_of_text(),
            Pointed::Text { passage, .. } if passage.quote.trim().is_empty() => {
                return self.refuse_for_want_of_text();
            }
            Pointed::Text { passage, .. } => {
                (Purpose::Note(Seen::of(draft), passage, None), String::new())
            }
            Pointed::Note(placed) => {
                let note = &placed.note;
                let passage = Passage {
                    place: note.place.clone(),
                    quote: note.quote.clone(),
                };
                (
                    Purpose::Note(Seen::at(draft.id, note.revision), passage, Some(note.id)),
                    note.comment.clone(),
                )
            }
        };
        self.prompt_with_unsent(purpose, &comment, argument);
    }

    pub(super) fn pin_note(
        &mut self,
        seen: Seen,
        passage: Passage,
        comment: String,
        replaces: Option<NoteId>,
    ) {
        self.preview.clear_selection();
        if !comment.is_empty() {
            return self.write(Write::PinNote(seen, passage, comment, replaces));
        }
        let emptied = self
            .preview
            .notes()
            .iter()
            .find(|placed| Some(placed.note.id) == replaces);
        if let Some(placed) = emptied {
            self.write(Write::RemoveNote(seen.id, placed.note.clone()));
        }
    }

    /// Stores that a revision's changes have all been drawn, so that the next comparison starts from it.
    pub(super) fn mark_newly_seen(&mut self) {
        for (draft, revision) in self.preview.take_newly_seen() {
            self.write(Write::MarkSeen(draft, revision));
        }
    }

    pub(super) fn on_noted(&mut self, draft: Id, note: Note, replaces: Option<NoteId>) {
        if self
            .preview
            .card()
            .and_then(|card| card.pending_draft())
            .is_some_and(|shown| shown.id == draft)
        {
            self.preview.show_note(note, replaces);
        }
        let key = self.keys.key_of(Action::Review(ReviewAction::Revise));
        self.say(format!("Noted. {key} sends your notes."));
    }

    /// On a note, this removes that note.
    fn strike(&mut self, draft: &Draft) {
        match self.preview.pointed() {
            Pointed::Nothing => self.refuse_for_want_of_text(),
            Pointed::Note(placed) => self.write(Write::RemoveNote(draft.id, placed.note.clone())),
            Pointed::Text { with_extent, .. } => {
                if self.may_change_by_hand(draft) {
                    self.write(Write::Strike(Seen::of(draft), with_extent));
                }
            }
        }
    }

    fn edit_block(&mut self, card: &Card, draft: &Draft) {
        let Pointed::Text { passage, .. } = self.preview.pointed() else {
            return self.refuse_for_want_of_text();
        };
        let document = &card.comparison.new;
        match document.editable_place(&passage.place) {
            Ok(place) if self.may_change_by_hand(draft) => {
                let passage = Passage::of(document, place);
                let text = passage.quote.replace("\r\n", "\n");
                self.prompt_with_unsent(Purpose::BlockEdit(Seen::of(draft), passage), &text, "");
            }
            Ok(_) => {}
            Err(reason) => self.refuse(reason.to_string()),
        }
    }

    fn revert(&mut self, card: &Card, draft: &Draft) {
        let fingerprint = self
            .preview
            .change_under_cursor()
            .map(|change| change.fingerprint);
        let (Some(fingerprint), Some(against)) = (fingerprint, card.comparison.against) else {
            let next = self.keys.key_of(Action::Preview(PreviewAction::NextChange));
            return self.refuse(format!(
                "The cursor is not on a change; {next} goes to the next one"
            ));
        };
        if self.may_change_by_hand(draft) {
            self.write(Write::Revert(Seen::of(draft), against, fingerprint));
        }
    }

    /// A change by hand would make the model's answer stale, and so waste it.
    fn may_change_by_hand(&mut self, draft: &Draft) -> bool {
        if draft.operation.op == Op::Delete {
            self.refuse(Refusal::NothingToEdit(draft.id).to_string());
            return false;
        }
        !self.refuse_while_revising(draft.id)
    }

    fn resend_notes(&mut self, card: &Card, draft: &Draft) {
        if !self
            .preview
            .notes()
            .iter()
            .any(PlacedNote::was_not_dealt_with)
        {
            return self.refuse(
                "There is nothing to send again: no revision has passed over a note of yours",
            );
        }
        if self.refuse_while_revising(draft.id) {
            return;
        }
        // Whoever passed over the notes gets them again.
        if card.is_authors_answer || self.usual_recipient(card) == Recipient::Author {
            self.write(Write::ReopenNotes(Seen::of(draft)));
            self.write(Write::SendBack(Seen::of(draft), String::new()));
        } else if !self.show_how_to_set_up_a_model() {
            self.write(Write::ReopenNotes(Seen::of(draft)));
            self.write(Write::StartRevision(Seen::of(draft), String::new()));
        }
    }

    /// What the person should hear of before this draft is accepted.
    pub(super) fn loose_ends(&self, draft: Id) -> Option<String> {
        let mut left = self.preview.loose_ends(draft);
        left.unsent_notes += self.writes.new_notes(draft);
        let mut ends = Vec::new();
        if left.unsent_notes > 0 && !self.is_revising(draft) {
            ends.push(format!(
                "{} that you have not sent",
                text::count(left.unsent_notes, "note")
            ));
        }
        if self
            .drafts
            .queue()
            .find(draft)
            .is_some_and(|listed| listed.is_sent_back)
        {
            ends.push("a correction that its author has not answered".to_owned());
        }
        if left.undrawn_changes > 0 {
            ends.push(format!(
                "{} that you have not seen",
                text::count(left.undrawn_changes, "change")
            ));
        }
        if left.undone_edits > 0 {
            ends.push(format!(
                "{} of yours undone",
                text::count(left.undone_edits, "edit")
            ));
        }
        (!ends.is_empty()).then(|| format!("{draft} has {}.", ends.join(" and ")))
    }

    /// Of the previewed draft, with those that are still being saved.
    pub(super) fn unsent_notes(&self, draft: Id) -> usize {
        let saved = self
            .preview
            .notes()
            .iter()
            .filter(|placed| placed.note.is_unsent());
        saved.count() + self.writes.new_notes(draft)
    }

    fn open_outline(&mut self) {
        let outline = self.preview.outline();
        let cursor = self.preview.cursor_offset();
        let current = outline
            .partition_point(|(_, offset)| *offset <= cursor)
            .saturating_sub(1);
        let choices = outline
            .into_iter()
            .map(|(line, offset)| (line, Pick::Place(offset)))
            .collect();
        self.dialog = Some(Dialog::Picker(Picker::new("Go to", choices, current)));
    }

    fn open_comparisons(&mut self, card: &Card, draft: &Draft) {
        let pick = |against| Pick::Against(draft.id, against);
        let mut choices = vec![(
            "the usual: all that you had not seen".to_owned(),
            pick(None),
        )];
        if let (Op::Update, Some(target)) = (draft.operation.op, draft.operation.target) {
            choices[0].0 = format!("{target} as it is in the library");
        }
        for (number, description) in &card.revision_list {
            if *number != draft.state.revision {
                choices.push((
                    format!("revision {number}: {description}"),
                    pick(Some(Version::Revision(*number))),
                ));
            }
        }
        if choices.len() == 1 {
            return self.refuse(format!(
                "{} has no other revision to compare with",
                draft.id
            ));
        }
        self.dialog = Some(Dialog::Picker(Picker::new("Compare with", choices, 1)));
    }

    pub(super) fn on_picked(&mut self, pick: Pick) {
        match pick {
            Pick::Place(offset) => self.preview.go_to(offset),
            Pick::Against(id, against) => self.preview.compare_with(id, against),
        }
    }

    fn start_finding(&mut self, text: &str) {
        let from = self.preview.cursor_offset();
        self.preview.seek(text, from);
        if text.is_empty() {
            self.dialog = Some(Dialog::Find {
                field: TextField::one_line(""),
                from,
            });
        }
    }

    /// Opens a prompt with the text that was left unsent in it, or else with `text`.
    pub(super) fn prompt_with_unsent(&mut self, purpose: Purpose, text: &str, argument: &str) {
        let text = self.unsent_text(&purpose).unwrap_or(text).to_owned();
        self.obey_with(Command::Prompt(purpose, text), argument);
    }

    fn unsent_text(&self, purpose: &Purpose) -> Option<&str> {
        let wanted = purpose.kept_as()?;
        let (text, original) = match self.writes.typed_text(wanted) {
            Some(newest) => newest,
            None => {
                let stored = self.unsent.iter().find(|unsent| unsent.purpose == wanted)?;
                (stored.text.as_str(), stored.original.as_deref())
            }
        };
        (purpose.resumes(original) && !text.is_empty()).then_some(text)
    }
}
