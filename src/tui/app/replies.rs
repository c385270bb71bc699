//! Takes in what the runtime sends back.

use std::{sync::Arc, time::Instant};

use super::{
    App, Phase,
    notice::Until,
    work::{PendingWrite, is_keep},
};
use crate::{
    base::text,
    kind::FieldsExt,
    present::{
        self,
        card::{Card, Part},
    },
    store::{Progress, Unsent},
    top_of_mind::{Change, Field},
    tui::{
        command::Purpose,
        dialog::{Dialog, question::About},
        keys::{Action, PaneId, ReviewAction, ScreenAction, TextAction},
        message::{
            Failure, RecordView, Reply, Snapshot, Surroundings, Task, TaskId, TaskOutput, Typed,
            Write, Written,
        },
        pane::preview::Subject,
    },
};

impl App {
    pub(super) fn on_reply(&mut self, reply: Reply) {
        match reply {
            Reply::Written(result, snapshot) if self.phase == Phase::Quitting => {
                self.notice = None;
                self.on_written(result, snapshot);
                if let Some(notice) = self.notice.as_ref().filter(|notice| notice.is_error) {
                    self.last_words.push(notice.text.clone());
                }
            }
            Reply::Written(result, snapshot) => self.on_written(result, snapshot),
            Reply::StoreChanged(snapshot) => self.on_outside_change(snapshot),
            Reply::Surroundings(surroundings) => self.take_surroundings(surroundings),
            Reply::Card(view, card) => self.on_card(view, card),
            Reply::Search(lookup, results) => self.on_results(lookup, results),
            Reply::Refined(lookup, results) => self.on_refined(lookup, results),
            Reply::View(listing) => self.on_listing(listing),
            Reply::JobObstacle(obstacle) => self.library.set_job_obstacle(obstacle),
            Reply::DraftsWith(filter, ids) => self.drafts.set_found_by_text(&filter, ids),
            Reply::Colours(document, colours) => self.preview.set_colours(&document, colours),
            Reply::Matches(document, highlighter, matches) => {
                self.preview.set_matches(&document, &highlighter, matches)
            }
            Reply::Edit(target, opened) => self.on_edit_opened(target, opened),
            Reply::FindDelta(unavailable) => self.delta.set_unavailable(unavailable),
            Reply::TaskProgress(id, progress) => self.tasks.set_progress(id, progress),
            Reply::Task(id, output) => self.on_task_ended(id, output),
            Reply::EditorEnded(edit, ended) => self.on_editor_ended(edit, ended),
            Reply::Copied(what, copied) => self.on_copied(what, copied),
            Reply::Failed(failure) => self.refuse(failure),
        }
    }

    /// A reply opens a dialog only for a person who is still waiting for it. Otherwise it would catch their next keys.
    pub(super) fn may_open_dialog(&self, asked_at: Instant) -> bool {
        self.phase == Phase::Running
            && self.dialog.is_none()
            && self.keyboard.is_idle_since(asked_at)
    }

    /// Says whether the queue has changed.
    pub(super) fn take_snapshot(&mut self, snapshot: Snapshot) -> bool {
        self.unsent = snapshot.unsent;
        self.delta.set_status(snapshot.delta);
        let Some(contents) = snapshot.contents else {
            return false;
        };
        self.requested_card = None;
        self.requested_lookup = None;
        self.library.note_store_changed();
        self.has_items = contents.has_items;
        self.can_import = contents.can_import;
        self.search.set_has_items(contents.has_items);
        let has_changed = self.drafts.set_sessions(contents.sessions);
        self.request_drafts_with_filter();
        self.check_question_about_marked();
        has_changed
    }

    pub(super) fn take_surroundings(&mut self, surroundings: Surroundings) {
        self.top_of_mind.set_settings(surroundings.top_of_mind);
        self.neglected_jobs = surroundings.neglected_jobs;
        self.missing_model = surroundings.missing_model;
        self.take_meaning(surroundings.meaning);
    }

    fn on_outside_change(&mut self, snapshot: Snapshot) {
        self.requested_card = None;
        self.retractable.forget_latest();
        // A job's run changes its row and no item.
        self.library.note_store_changed();
        if self.take_snapshot(snapshot) {
            self.end_notice(Until::QueueChanges);
            self.select_a_new_draft();
        }
    }

    /// New drafts never move the selection, but they fill an empty one.
    pub(super) fn select_a_new_draft(&mut self) {
        if self.drafts.selected().is_none() && self.focus == PaneId::Search {
            // Otherwise the hits would give way to the new draft's related items.
            self.search.open();
        }
        self.drafts.select_if_none_is();
    }

    fn on_card(&mut self, view: RecordView, card: Result<Arc<Card>, Failure>) {
        let card = card.unwrap_or_else(|failure| {
            Arc::new(Card {
                header: "Preview".to_owned(),
                parts: vec![Part::Warning(failure)],
                ..Card::default()
            })
        });
        // The reader can see our own verdict before the writer has reported it. It was not given "elsewhere".
        if card.pending_draft().is_none() && self.writes.deciding().contains(&view.id) {
            return;
        }
        let was_shown = self.preview.card().is_some();
        if self.preview.set_card(Subject::Record(view), card) && was_shown {
            self.on_card_changed();
        }
    }

    pub(super) fn on_card_changed(&mut self) {
        self.end_notice(Until::CardChanges);
        if matches!(&self.dialog, Some(Dialog::Question(question)) if question.about() == About::Card)
        {
            self.dialog = None;
            self.refuse("What the question was about has changed, so it was withdrawn; look again");
        }
    }

    fn on_written(&mut self, result: Result<Written, Failure>, snapshot: Snapshot) {
        let Some(pending) = self.writes.pop() else {
            return;
        };
        // After `ai` only its session is under review, until the person makes more drafts.
        let makes_drafts = match &pending.write {
            Write::SaveProposal(_) | Write::DraftBookmarks(_) => true,
            Write::SaveEdit(edit, _) => edit.id.is_none(),
            _ => false,
        };
        if makes_drafts && result.is_ok() {
            self.drafts.include_all_sessions();
        }
        let is_still_typing = is_keep(&pending.write) && self.dialog.is_some();
        if !is_still_typing && !matches!(pending.write, Write::MarkSeen(..)) {
            self.requested_card = None;
        }
        let selected_from = self
            .drafts
            .selected()
            .and_then(|id| self.drafts.queue().position(id));
        if self.take_snapshot(snapshot) && is_keep(&pending.write) {
            self.end_notice(Until::QueueChanges);
        }
        self.end_notice(Until::WriteIsDone);

        match result {
            Ok(Written::Quietly) => {}
            Ok(Written::Report(report)) => self.say(report),
            Ok(Written::Decided(verdict, results)) => {
                return self.on_decided(verdict, &results, selected_from);
            }
            Ok(Written::Noted {
                draft,
                note,
                replaces,
            }) => self.on_noted(draft, note, replaces),
            Ok(Written::ChangedByHand(report)) => {
                let undo = self.keys.key_of(Action::Review(ReviewAction::Undo));
                self.say(format!("{report} · {undo} undoes it"));
            }
            Ok(Written::Retracted(undo)) => {
                self.on_undone(&undo);
                self.refuse(format!(
                    "The paste was ignored, and its first key taken back: {}",
                    present::undid(&undo)
                ));
            }
            Ok(Written::Undone(undo)) => self.on_undone(&undo),
            Ok(Written::UndoNeedsAsking(undo)) => self.ask_before_undo(undo, pending.asked_at),
            Ok(Written::Edited(edited)) => self.on_edited(&edited),
            Ok(Written::EditRefused(edit, text, reason)) => {
                self.on_edit_refused(edit, &text, reason, pending.asked_at)
            }
            Ok(Written::Revising(revising)) => self.start(Task::Revise(revising)),
            Ok(Written::Requesting(request)) => self.start(Task::Ask(request)),
            Ok(Written::Asked(asked)) => self.on_asked(&asked),
            Ok(Written::Items(results)) => self.on_items_changed(&results),
            Ok(Written::ItemsAs(verb, results)) => self.on_items_changed_as(verb, &results),
            Ok(Written::QuickEditNeedsAsking(change, title)) => {
                self.ask_before_quick_edit(change, &title, pending.asked_at)
            }
            Ok(Written::Bookmarked(bookmarked)) => {
                self.selection_mut().clear_marks();
                self.say(bookmarked.to_string());
            }
            Err(failure) => self.on_write_failed(pending, failure),
        }
        self.select_a_new_draft();
    }

    fn on_write_failed(&mut self, pending: PendingWrite, failure: Failure) {
        self.retractable.forget_latest();
        self.retractable.forget_refused(&self.writes.deciding());
        match &pending.write {
            Write::SaveEdit(edit, text) if self.may_open_dialog(pending.asked_at) => {
                self.on_edit_refused(edit.clone(), text, failure, pending.asked_at);
            }
            Write::SaveEdit(_, text)
            | Write::KeepEdit(_, Typed { text, .. })
            | Write::KeepText(_, Typed { text, .. }, _)
                if self.dialog.is_none() || !is_keep(&pending.write) =>
            {
                self.last_words
                    .push(format!("Not saved: what you typed\n{text}"));
                self.refuse(format!(
                    "Not saved: {failure}. Your text is printed when you quit."
                ));
            }
            Write::PinNote(seen, passage, comment, replaces) => {
                let typed = Typed {
                    text: comment.clone(),
                    cursor: None,
                };
                let original = replaces.map(|_| passage.quote.clone());
                self.write(Write::KeepText(Unsent::Note(seen.id), typed, original));
                self.refuse(format!("The note was not saved: {failure}"));
            }
            Write::Decide(verdict, _) => {
                self.refuse(format!("The {} was not saved: {failure}", verdict.name()))
            }
            Write::Rewrite(..) => {
                let key = self.keys.key_of(Action::Text(TextAction::EditBlock));
                self.refuse(format!("Not saved: {failure}. Your text is kept, and {key} on the same part opens it again."));
            }
            Write::StartRevision(seen, _) | Write::SendBack(seen, _)
                if self.drafts.queue().position(seen.id).is_none() =>
            {
                self.refuse(format!("Not sent: {failure}"));
            }
            Write::StartRevision(_, correction) | Write::SendBack(_, correction)
                if !correction.is_empty() =>
            {
                let key = self.keys.key_of(Action::Review(ReviewAction::Revise));
                self.refuse(format!(
                    "Not sent: {failure}. Your correction is kept, and {key} opens it again."
                ));
            }
            Write::Add(operation, typed) => {
                self.refuse(format!("Not added: {failure}"));
                if self.may_open_dialog(pending.asked_at) {
                    let purpose = Purpose::NewItem(operation.kind, operation.input.parent());
                    self.open_prompt(purpose, typed);
                } else {
                    self.last_words.push(format!("Not added: {typed}"));
                }
            }
            Write::ChangeTopOfMind(Change::Set(level, field, typed))
                if *field != Field::Enabled =>
            {
                self.refuse(failure);
                if self.may_open_dialog(pending.asked_at) {
                    self.open_prompt(Purpose::Setting(*level, *field), typed);
                }
            }
            _ => self.refuse(failure.clone()),
        }
    }

    fn on_task_ended(&mut self, id: TaskId, output: Result<TaskOutput, Failure>) {
        let Some(task) = self.tasks.remove(id) else {
            return;
        };
        match output {
            Ok(TaskOutput::Revision(revising, revision)) => {
                self.write(Write::SaveRevision(revising, revision))
            }
            Ok(TaskOutput::Proposal(proposal)) => self.write(Write::SaveProposal(proposal)),
            Ok(TaskOutput::MeaningIsOn(state)) => {
                self.take_meaning(Some(state));
                self.say("Search by meaning is on");
            }
            Ok(TaskOutput::Exported(report)) => self.say(report),
            Ok(TaskOutput::Imported {
                summary,
                first_failure,
            }) => match first_failure {
                Some(failure) => self.refuse(format!("{summary}. {failure}")),
                None => {
                    let key = self.keys.key_of(Action::Screen(ScreenAction::Search));
                    self.say(format!("{summary}. {key} searches them."));
                }
            },
            Ok(TaskOutput::Threads(threads)) => {
                self.say(text::count(threads.len(), "thread"));
                self.delta.set_threads(threads);
            }
            Ok(TaskOutput::Transcript(transcript)) => self.delta.set_transcript(&transcript),
            Ok(TaskOutput::TranscriptToSave(transcript)) => {
                self.delta.set_transcript(&transcript);
                self.write(Write::SaveTranscript(transcript));
            }
            Err(failure) => {
                self.refuse(format!("While {}: {failure}", task.label));
                if let Some(draft) = task.draft {
                    self.write(Write::EndRevision(draft, Progress::Failed(failure)));
                }
            }
        }
    }
}
