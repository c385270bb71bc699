//! Verdicts, undo and revisions, and where the selection goes after each.

use anyhow::Result;

use crate::{
    base::{id::Id, text},
    present,
    review::{Concern, Decided, Record, Seen, Undo, Verdict},
    store::Draft,
    tui::{
        layout::Areas,
        state::{App, Pane},
    },
};

use crate::review::{Position as Place, Refusal};

impl App {
    pub fn begin(&mut self, stopped_at: Option<Id>) {
        self.drafts
            .select(self.drafts.queue.start(stopped_at, &self.here.project));
        self.look_for_delta();
    }

    /// Another process or a background task has written. The selection moves only if there was none.
    pub fn on_outside_change(&mut self) {
        self.preview.expect_surprise();
        if self.drafts.selected.is_none() {
            self.drafts.select(if self.drafts.is_filtered() {
                self.drafts.nearest()
            } else {
                self.drafts.queue.first_open()
            });
        }
    }

    /// The draft on screen as the person saw it, or else a notice that says why a key cannot be meant for it.
    pub(super) fn seen_draft(&mut self) -> Option<(Seen, Draft)> {
        let card = self.preview.card.clone();
        let draft = card.pending_draft()?;
        let refusal = if self.acted_at < self.preview.surprise_drawn_at {
            format!("{} changed under that key; look again", draft.id)
        } else if Areas::of(self).page().is_empty() {
            format!(
                "{} is not on screen; {} shows it",
                draft.id,
                self.keys.key_of("zoom")
            )
        } else if card.earlier.is_some() {
            format!(
                "this is an earlier revision: {} restores it, and {} goes back",
                self.keys.key_of("restore"),
                self.keys.key_of("back")
            )
        } else {
            return Some((Seen::at(draft.id, draft.state.revision), draft.clone()));
        };
        self.refuse(refusal);
        None
    }

    pub fn decide(&mut self, verdict: Verdict) {
        if self.key_is_held {
            return;
        }
        if self.focus == Pane::Drafts && !self.drafts.marked.is_empty() {
            return self.decide_marked(verdict);
        }
        if let Some(Record::Draft(gone)) = self
            .preview
            .card
            .record
            .clone()
            .filter(|_| self.preview.card.pending_draft().is_none())
        {
            self.say(format!(
                "{} was already {} elsewhere, so that key decided nothing",
                gone.id, gone.state.status
            ));
            return self.move_on(Place::of(&gone));
        }
        let Some((seen, draft)) = self.seen_draft() else {
            return;
        };
        let place = Place::of(&draft);
        if verdict == Verdict::Accept && self.tasks.iter().any(|task| task.draft == Some(seen.id)) {
            let question = format!(
                "{} is being revised. Accept it as it is, without your correction?",
                seen.id
            );
            return self.confirm(question, move |app| {
                app.give(verdict, vec![seen], Some(place))
            });
        }
        match self.preview.card.assessment.concern.clone() {
            Some(Concern::Ask(question)) if verdict == Verdict::Accept => {
                let seen = question.agreed();
                self.confirm(present::ask_consent(&question), move |app| {
                    app.give(verdict, vec![seen], Some(place))
                });
            }
            _ => self.give(verdict, vec![seen], Some(place)),
        }
    }

    fn decide_marked(&mut self, verdict: Verdict) {
        // The one on screen has been seen as it is now.
        if let Some(draft) = self
            .preview
            .card
            .pending_draft()
            .filter(|_| self.acted_at >= self.preview.surprise_drawn_at)
        {
            self.drafts
                .marked
                .entry(draft.id)
                .and_modify(|revision| *revision = draft.state.revision);
        }
        let marked = self
            .drafts
            .queue
            .pending()
            .filter(|(_, entry)| self.drafts.marked.contains_key(&entry.id));
        let mut counts = std::collections::BTreeMap::new();
        marked.for_each(|(_, entry)| {
            *counts
                .entry(format!("{} {}", entry.op, entry.kind))
                .or_insert(0) += 1
        });
        let parts: Vec<String> = counts
            .iter()
            .map(|(what, count)| format!("{count} × {what}"))
            .collect();
        let seen: Vec<Seen> = self
            .drafts
            .marked
            .iter()
            .map(|(id, revision)| Seen::at(*id, *revision))
            .collect();
        let shown = self
            .drafts
            .choices()
            .filter(|(_, entry)| self.drafts.marked.contains_key(&entry.id))
            .count();
        let hidden = if shown < seen.len() {
            format!(" The filter hides {} of them.", seen.len() - shown)
        } else {
            String::new()
        };
        let (initial, rest) = verdict.name().split_at(1);
        let question = format!(
            "{}{rest} {}?{hidden}\n{}",
            initial.to_uppercase(),
            text::count(seen.len(), "marked draft"),
            parts.join(", ")
        );
        let place = self
            .preview
            .card
            .pending_draft()
            .map(Place::of)
            .filter(|place| self.drafts.marked.contains_key(&place.id));
        self.confirm(question, move |app| app.give(verdict, seen, place));
    }

    fn give(&mut self, verdict: Verdict, seen: Vec<Seen>, place: Option<Place>) {
        self.with_store(
            move |workspace| workspace.decide(verdict, &seen),
            move |app, results| app.on_decided(verdict, results, place),
        );
    }

    fn on_decided(
        &mut self,
        verdict: Verdict,
        results: Vec<Result<Decided, Refusal>>,
        place: Option<Place>,
    ) {
        let done: Vec<&Decided> = results.iter().flatten().collect();
        let ids: std::collections::HashSet<Id> =
            done.iter().map(|decided| decided.draft.id).collect();
        self.drafts.marked.retain(|id, _| !ids.contains(id));
        if verdict == Verdict::Skip {
            for decided in &done {
                self.drafts.queue.note_verdict(decided);
            }
            self.drafts.arrange();
        } else {
            self.tasks
                .iter()
                .filter(|task| task.draft.is_some_and(|id| ids.contains(&id)))
                .for_each(|task| task.cancel.cancel());
        }
        let summary = match done[..] {
            [one] => one.to_string(),
            _ => format!(
                "{} {}",
                present::past_tense(verdict),
                text::count(done.len(), "draft")
            ),
        };
        match results
            .iter()
            .find_map(|result| result.as_ref().err())
            .map(Refusal::to_string)
        {
            None => self.say(summary),
            Some(refusal) if results.len() == 1 => self.refuse(refusal),
            Some(refusal) => self.refuse(format!(
                "{summary}, and left {} marked. {refusal}",
                results.len() - done.len()
            )),
        }
        match place.filter(|place| ids.contains(&place.id)) {
            Some(place) if self.drafts.selected == Some(place.id) => self.move_on(place),
            Some(_) => {}
            // A refusal shows the draft as it is now, and keys typed ahead were not meant for that.
            None => self.preview.expect_surprise(),
        }
    }

    fn move_on(&mut self, from: Place) {
        let drafts = &mut self.drafts;
        if drafts.is_filtered() {
            return drafts.select(drafts.nearest());
        }
        let advance = drafts.queue.advance(from);
        drafts.select(advance.next);
        if let Some(remaining) = advance.session_ended {
            self.notice.text = format!("{}\n{}", self.notice.text, remaining);
            self.is_done |= drafts.only.is_some();
        }
    }

    pub fn undo(&mut self, argument: &str) {
        let id = match Some(argument)
            .filter(|text| !text.is_empty())
            .map(str::parse::<Id>)
            .transpose()
        {
            _ if self.key_is_held => return,
            Ok(id) => id,
            Err(error) => return self.refuse(error),
        };
        self.with_store(
            move |workspace| workspace.plan_undo(id),
            |app, undo| match present::ask_to_undo(&undo) {
                Some(question) => app.confirm(question, |app| app.carry_out(undo)),
                None => app.carry_out(undo),
            },
        );
    }

    fn carry_out(&mut self, undo: Undo) {
        let ids = undo.ids.clone();
        self.with_store(
            move |workspace| workspace.undo(&undo).map(|()| undo),
            move |app, undo| {
                app.say(present::undid(&undo));
                app.drafts.queue.note_undo(&undo);
                app.drafts.arrange();
                if ids
                    .first()
                    .is_some_and(|id| app.drafts.queue.find(*id).is_some())
                    && app.focus != Pane::Drafts
                {
                    app.focus_on(Pane::Drafts);
                }
                let is_pending = |id: &Id| app.drafts.queue.find(*id).is_some();
                let back = ids
                    .iter()
                    .copied()
                    .find(is_pending)
                    .or(app.drafts.selected.filter(is_pending));
                app.drafts.select(back.or_else(|| app.drafts.nearest()));
            },
        );
    }

    pub fn browse(&mut self, by: i32) {
        let card = &self.preview.card;
        let (id, current) = match &card.record {
            Some(Record::Draft(draft)) => (draft.id, draft.state.revision),
            Some(Record::Item(item)) => (item.id, item.revision),
            None => return,
        };
        let number = card
            .earlier
            .unwrap_or(current)
            .saturating_add_signed(by)
            .clamp(1, card.revisions);
        self.preview.browsing = (number != current).then_some((id, number));
    }

    pub fn restore(&mut self) {
        let card = self.preview.card.clone();
        let Some((number, draft)) = card.earlier.zip(card.pending_draft()) else {
            return self.refuse(format!(
                "view an earlier revision of a draft first, with {}",
                self.keys.key_of("earlier")
            ));
        };
        let seen = Seen::at(draft.id, draft.state.revision);
        self.with_store(
            move |workspace| workspace.restore(&seen, number),
            move |app, draft| {
                app.preview.browsing = None;
                app.say(format!(
                    "Restored revision {number} of {} as revision {}",
                    draft.id, draft.state.revision
                ));
            },
        );
    }

    pub fn mark_draft(&mut self) {
        let Some(entry) = self
            .drafts
            .selected
            .and_then(|id| self.drafts.queue.find(id))
        else {
            return;
        };
        let (id, revision) = (entry.id, entry.state.revision);
        if self.drafts.marked.remove(&id).is_none() {
            self.drafts.marked.insert(id, revision);
        }
        self.drafts.step(1);
    }

    pub fn mark_all(&mut self) {
        let shown: Vec<(Id, u32)> = self
            .drafts
            .choices()
            .map(|(_, entry)| (entry.id, entry.state.revision))
            .collect();
        if shown
            .iter()
            .all(|(id, _)| self.drafts.marked.contains_key(id))
        {
            self.drafts.marked.clear();
        } else {
            self.drafts.marked.extend(shown);
        }
    }
}
