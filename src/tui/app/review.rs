//! Verdicts, undo and restoring, and where the selection goes after each.

use std::{sync::Arc, time::Instant};

use super::{App, layout::Areas, notice::Until};
use crate::{
    base::{id::Id, text},
    present::{self, card::Card},
    review::{Concern, Decided, Position, Record, Refusal, Seen, Undo, Verdict},
    store::{Draft, Progress},
    tui::{
        dialog::{
            Dialog,
            question::{About, OnYes},
        },
        keys::{Action, PaneId, PreviewAction, ReviewAction, ScreenAction},
        message::{Request, Write},
    },
};

/// The question about marked drafts has room for this many drafts' loose ends.
const MOST_LOOSE_ENDS: usize = 5;

impl App {
    /// `pressed_at` is when the person reached for the action.
    pub(super) fn act_on_review(
        &mut self,
        action: ReviewAction,
        argument: &str,
        pressed_at: Instant,
    ) {
        match action {
            ReviewAction::Decide(verdict) if self.decides_marked_drafts() => {
                self.ask_about_marked(verdict, pressed_at)
            }
            ReviewAction::Decide(verdict) => self.decide(verdict, pressed_at),
            ReviewAction::Revise => self.revise(argument, pressed_at),
            ReviewAction::Restore => self.restore(pressed_at),
            ReviewAction::Undo => self.undo(argument, pressed_at),
            ReviewAction::New => self.ask_model(Vec::new(), argument),
            ReviewAction::Blank => self.write_blank(argument),
        }
    }

    pub(super) fn decides_marked_drafts(&self) -> bool {
        self.focus == PaneId::Drafts && self.drafts.has_marks()
    }

    /// The card, if it was on screen as it is now before a key was pressed. Otherwise says why that key does not count.
    pub(super) fn card_seen_before(&mut self, pressed_at: Instant) -> Option<Arc<Card>> {
        if Areas::of(self).page().is_empty() {
            let zoom = self.keys.key_of(Action::Screen(ScreenAction::Zoom));
            self.refuse(format!("Its text is not on screen; {zoom} shows it"));
            return None;
        }
        if !self.preview.was_on_screen_before(pressed_at) {
            self.refuse("The preview changed under that key, so it was ignored; look again");
            return None;
        }
        self.preview.card().cloned()
    }

    /// The draft on a card, if it can be acted on now. Otherwise says why not.
    pub(super) fn open_draft<'a>(&mut self, card: &'a Card) -> Option<&'a Draft> {
        let draft = card.pending_draft()?;
        if self.writes.deciding().contains(&draft.id) {
            let reason = format!(
                "That key was ignored: your verdict on {} is still being saved",
                draft.id
            );
            self.refuse_until(Until::WriteIsDone, reason);
            return None;
        }
        if card.earlier.is_some() {
            let restore = self.keys.key_of(Action::Review(ReviewAction::Restore));
            let back = self.keys.key_of(Action::Screen(ScreenAction::Back));
            self.refuse(format!(
                "This is an earlier revision: {restore} restores it, and {back} goes back"
            ));
            return None;
        }
        Some(draft)
    }

    fn decide(&mut self, verdict: Verdict, pressed_at: Instant) {
        let Some(card) = self.card_seen_before(pressed_at) else {
            return;
        };
        if let Some(Record::Draft(draft)) = &card.record
            && !draft.is_pending()
        {
            let status = draft.state.status;
            self.say(format!(
                "{} was already {status} elsewhere, so that key decided nothing",
                draft.id
            ));
            return self.advance(Position::of(draft));
        }
        let Some(draft) = self.open_draft(&card) else {
            return;
        };

        let mut seen = Seen::of(draft);
        let mut questions = Vec::new();
        if verdict == Verdict::Accept {
            if self.is_revising(draft.id) {
                questions.push(format!(
                    "{} is being revised. Accept it as it is, without your correction?",
                    draft.id
                ));
            }
            if let Some(loose_ends) = self.loose_ends(draft.id) {
                questions.push(format!("{loose_ends} Accept it as it is?"));
            }
            if let Some(Concern::Ask(question)) = &card.assessment.concern {
                questions.push(present::ask_consent(question));
                seen = question.agreed();
            }
        }
        let write = Write::Decide(verdict, vec![seen.clone()]);
        if !questions.is_empty() {
            return self.confirm(questions.join("\n"), write, About::Card);
        }
        self.write(write);
        self.retractable.note_verdict(verdict, seen, pressed_at);
    }

    fn ask_about_marked(&mut self, verdict: Verdict, pressed_at: Instant) {
        if self.preview.was_on_screen_before(pressed_at)
            && let Some(card) = self.preview.card().cloned()
            && let Some(draft) = card.pending_draft()
            && card.earlier.is_none()
        {
            self.drafts.renew_mark(draft.id, draft.state.revision);
        }
        let marked = self.drafts.marked();
        let deciding = self.writes.deciding();
        if marked.drafts.iter().any(|seen| deciding.contains(&seen.id)) {
            let reason =
                "That key was ignored: your verdict on the marked drafts is still being saved";
            return self.refuse_until(Until::WriteIsDone, reason);
        }
        let verb = match verdict {
            Verdict::Accept => "Accept",
            Verdict::Decline => "Decline",
            Verdict::Skip => "Skip",
        };
        let mut question = format!(
            "{verb} {}?",
            text::count(marked.drafts.len(), "marked draft")
        );
        if marked.hidden_by_filter > 0 {
            question.push_str(&format!(
                " The filter hides {} of them.",
                marked.hidden_by_filter
            ));
        }
        let being_revised = marked
            .drafts
            .iter()
            .filter(|seen| self.is_revising(seen.id))
            .count();
        if being_revised > 0 && verdict == Verdict::Accept {
            question.push_str(&format!(
                " That cancels {} under way.",
                text::count(being_revised, "revision")
            ));
        }
        let sorts: Vec<String> = marked
            .counts
            .iter()
            .map(|(sort, count)| format!("{count} × {sort}"))
            .collect();
        question.push_str(&format!("\n{}", sorts.join(", ")));
        if verdict == Verdict::Accept {
            let loose_ends = marked
                .drafts
                .iter()
                .filter_map(|seen| self.loose_ends(seen.id));
            for line in loose_ends.take(MOST_LOOSE_ENDS) {
                question.push_str(&format!("\n{line}"));
            }
        }
        self.confirm(
            question,
            Write::Decide(verdict, marked.drafts),
            About::MarkedDrafts,
        );
    }

    /// `selected_from` is where the selected draft stood in the queue before the verdict.
    pub(super) fn on_decided(
        &mut self,
        verdict: Verdict,
        results: &[Result<Decided, Refusal>],
        selected_from: Option<Position>,
    ) {
        let decided: Vec<&Decided> = results.iter().flatten().collect();
        self.drafts.note_verdicts(&decided);
        for one in &decided {
            if !one.draft.is_pending()
                && let Some(task) = self.tasks.revision_of(one.draft.id)
            {
                self.tasks.remove(task);
                self.requests.push(Request::Cancel(task));
                self.write(Write::EndRevision(one.draft.id, Progress::NotSent));
            }
        }

        let summary = match decided[..] {
            [only] => only.to_string(),
            _ => format!(
                "{} {}",
                present::past_tense(verdict),
                text::count(decided.len(), "draft")
            ),
        };
        match results.iter().find_map(|result| result.as_ref().err()) {
            None => self.say(summary),
            Some(refusal @ Refusal::StaleRevision { .. }) if results.len() == 1 => {
                self.refuse(format!(
                    "{refusal}, so your {} did not count",
                    verdict.name()
                ));
            }
            Some(refusal) if results.len() == 1 => self.refuse(refusal.to_string()),
            Some(refusal) => {
                let left = results.len() - decided.len();
                self.refuse(format!("{summary}, and left {left} marked. {refusal}"));
            }
        }

        let was_decided = |id: Id| decided.iter().any(|one| one.draft.id == id);
        for one in &decided {
            self.retractable.note_saved(one.draft.id);
        }
        self.retractable.forget_refused(&self.writes.deciding());
        if decided.is_empty() {
            self.retractable.forget_latest();
        }
        let retractions = self.retractable.take_pasted_verdicts();
        if !retractions.is_empty() {
            return self.write_all(retractions);
        }
        if let Some(from) = selected_from
            && was_decided(from.id)
        {
            self.advance(from);
        }
    }

    fn advance(&mut self, from: Position) {
        if let Some(remaining) = self.drafts.advance(from) {
            self.say_too(&remaining.to_string());
            if self.drafts.is_one_session() && self.own_gate.is_none() {
                self.quit();
            }
        }
    }

    /// Withdraws a question about marked drafts once one of them is no longer waiting for it.
    pub(super) fn check_question_about_marked(&mut self) {
        let Some(Dialog::Question(question)) = &self.dialog else {
            return;
        };
        if let OnYes::Write(Write::Decide(_, asked)) = question.on_yes()
            && question.about() == About::MarkedDrafts
            && *asked != self.drafts.marked().drafts
        {
            self.dialog = None;
            self.refuse("The marked drafts have changed, so the question was withdrawn");
        }
    }

    fn undo(&mut self, argument: &str, pressed_at: Instant) {
        if argument.is_empty() {
            self.retractable.note_undo(pressed_at);
            // A gate's screen shows nothing else, so it must not undo anything else.
            let only = self.own_gate.as_ref().map(|gate| gate.draft);
            return self.write(Write::Undo(only));
        }
        match argument.parse::<Id>() {
            Ok(id) => self.write(Write::Undo(Some(id))),
            Err(error) => self.refuse(error.to_string()),
        }
    }

    pub(super) fn on_undone(&mut self, undo: &Undo) {
        self.say(present::undid(undo));
        self.search.drop_kept();
        if let Some(id) = undo.ids.first() {
            self.library.select_when_listed(*id);
        }
        let has_brought_back_a_draft = self.drafts.note_undo(undo);
        if has_brought_back_a_draft && self.focus != PaneId::Drafts && self.dialog.is_none() {
            self.focus_on(PaneId::Drafts);
        }
    }

    pub(super) fn ask_before_undo(&mut self, undo: Undo, asked_at: Instant) {
        let question = present::ask_to_undo(&undo).unwrap_or_default();
        if self.may_open_dialog(asked_at) {
            self.confirm(question, Write::UndoAgreed(undo), About::Nothing);
        } else {
            self.refuse(format!(
                "The {undo} was in another project, so it was not undone without asking"
            ));
        }
    }

    fn restore(&mut self, pressed_at: Instant) {
        let Some(card) = self.card_seen_before(pressed_at) else {
            return;
        };
        match (card.pending_draft(), card.earlier) {
            (Some(draft), Some(number)) => {
                self.preview.stop_browsing();
                self.write(Write::Restore(Seen::of(draft), number));
            }
            _ => {
                let earlier = self.keys.key_of(Action::Preview(PreviewAction::Earlier));
                self.refuse(format!(
                    "View an earlier revision of a draft first, with {earlier}"
                ));
            }
        }
    }
}
