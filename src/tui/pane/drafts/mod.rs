//! The drafts pane: the queue as rows, with a selection, marks and a filter.

mod draw;
mod rows;

use std::collections::{BTreeMap, HashSet};

use self::rows::{Group, Row};
use crate::{
    base::id::Id,
    review::{Decided, Position, Queue, Remaining, Seen, Undo},
    search::Query,
    store::{DraftSummary, ReviewSession},
    tui::{
        keys::DraftsAction,
        widget::{ListCursor, Step},
    },
};

pub struct DraftsPane {
    /// The project that the person is in.
    project: String,
    queue: Queue,
    /// The one session that is under review, after `ai`.
    only: Option<i64>,
    rows: Vec<Row>,
    /// It is kept by id, so that nothing that arrives can move it.
    selected: Option<Id>,
    /// The first open draft of a later session. It is noted while the selected draft has a row to count from.
    after_session: Option<Id>,
    cursor: ListCursor,
    /// Each with the revision that it had when it was marked.
    marked: BTreeMap<Id, u32>,
    filter: String,
    filter_error: Option<String>,
    /// The drafts whose text has the filter's words, once a reader has found them.
    found_by_text: HashSet<Id>,
    /// The drafts that a write or the model is working on.
    busy: Vec<Id>,
    /// The drafts that have come to be waited for, of which the person has not been notified.
    newly_waited_for: Vec<Id>,
}

/// The marked drafts, as a question about them describes them.
pub struct Marked {
    pub drafts: Vec<Seen>,
    /// How many there are of each sort, such as `create todo`.
    pub counts: BTreeMap<String, usize>,
    pub hidden_by_filter: usize,
}

impl DraftsPane {
    pub fn new(project: String, only: Option<i64>) -> Self {
        Self {
            project,
            queue: Queue::default(),
            only,
            rows: Vec::new(),
            selected: None,
            after_session: None,
            cursor: ListCursor::default(),
            marked: BTreeMap::new(),
            filter: String::new(),
            filter_error: None,
            found_by_text: HashSet::new(),
            busy: Vec::new(),
            newly_waited_for: Vec::new(),
        }
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn selected(&self) -> Option<Id> {
        self.selected
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.trim().is_empty()
    }

    pub fn has_marks(&self) -> bool {
        !self.marked.is_empty()
    }

    pub fn is_one_session(&self) -> bool {
        self.only.is_some()
    }

    /// From the next [`Self::set_sessions`] on, all sessions are under review.
    pub fn include_all_sessions(&mut self) {
        self.only = None;
    }

    pub fn set_busy(&mut self, busy: Vec<Id>) {
        self.busy = busy;
    }

    /// Takes in the queue as it is now, and says whether that differs. The selection stays where it is.
    pub fn set_sessions(&mut self, mut sessions: Vec<ReviewSession>) -> bool {
        if let Some(only) = self.only {
            sessions.retain(|session| session.id == only);
        }
        if sessions == self.queue.sessions() {
            return false;
        }
        let before: HashSet<Id> = self.queue.waited_for().map(|draft| draft.id).collect();
        self.queue.set_sessions(sessions);
        let waited_for = self.queue.waited_for().map(|draft| draft.id);
        self.newly_waited_for = waited_for.filter(|id| !before.contains(id)).collect();
        for id in &self.newly_waited_for {
            self.queue.offer_again(*id);
        }
        if self.has_marks() {
            let pending: HashSet<Id> = self.queue.pending().map(|(_, draft)| draft.id).collect();
            self.marked.retain(|id, _| pending.contains(id));
        }
        self.arrange();
        true
    }

    /// The first of the drafts that have just come to be waited for. It is given once.
    pub fn take_newly_waited_for(&mut self) -> Option<&DraftSummary> {
        let first = *std::mem::take(&mut self.newly_waited_for).first()?;
        self.queue.find(first)
    }

    /// The person who opens the screen is looking at it, and needs no notification.
    pub fn start(&mut self, stopped_at: Option<Id>) {
        self.newly_waited_for.clear();
        self.select(self.queue.start(stopped_at, &self.project));
    }

    pub fn select_if_none_is(&mut self) {
        if self.selected.is_some() {
            return;
        }
        if self.is_filtered() {
            self.select(self.nearest());
        } else {
            self.select(self.queue.first_open());
        }
    }

    /// A draft that has no row leaves the cursor where it was.
    pub fn select(&mut self, id: Option<Id>) {
        self.selected = id;
        let is_its_row = |row: &usize| {
            self.draft_in(*row)
                .is_some_and(|draft| Some(draft.id) == id)
        };
        if let Some(row) = (0..self.rows.len()).find(is_its_row) {
            self.cursor.index = row;
            self.after_session = self.first_open_after_session(row);
        }
    }

    fn first_open_after_session(&self, row: usize) -> Option<Id> {
        let starts = rows::session_starts(&self.rows);
        let start = starts.into_iter().find(|start| *start > row)?;
        let mut later = (start..self.rows.len()).filter_map(|row| self.draft_in(row));
        let is_open = |draft: &&DraftSummary| {
            draft.is_pending() && !draft.is_put_off() && !self.queue.is_passed(draft.id)
        };
        Some(later.find(is_open)?.id)
    }

    pub fn set_filter(&mut self, filter: String) {
        if filter == self.filter {
            return;
        }
        self.filter = filter;
        self.found_by_text.clear();
        self.refilter();
    }

    /// Takes what a reader has found, unless the filter has changed since.
    pub fn set_found_by_text(&mut self, filter: &str, ids: HashSet<Id>) {
        if filter == self.filter && ids != self.found_by_text {
            self.found_by_text = ids;
            self.refilter();
        }
    }

    fn refilter(&mut self) {
        self.arrange();
        let is_still_shown = self
            .choices()
            .any(|(_, draft)| Some(draft.id) == self.selected);
        if !is_still_shown {
            let first = self.choices().next().map(|(_, draft)| draft.id);
            self.select(first);
        }
    }

    /// Clears the marks, or else the filter.
    pub fn back(&mut self) {
        if self.has_marks() {
            self.marked.clear();
        } else {
            self.set_filter(String::new());
        }
    }

    /// Fails with the reason why there is nothing to do.
    pub fn act(&mut self, action: DraftsAction) -> Result<(), &'static str> {
        if self.choices().next().is_none() && !self.has_marks() {
            return Err("No pending draft is listed");
        }
        match action {
            DraftsAction::Mark => self.toggle_mark(),
            DraftsAction::MarkAll => self.toggle_all_marks(),
            DraftsAction::NextSession => {
                let id = self.first_of_session(1).ok_or("This is the last session")?;
                self.select(Some(id));
            }
            DraftsAction::PreviousSession => {
                let id = self
                    .first_of_session(-1)
                    .ok_or("This is the first session")?;
                self.select(Some(id));
            }
        }
        Ok(())
    }

    pub fn note_verdicts(&mut self, decided: &[&Decided]) {
        for one in decided {
            self.marked.remove(&one.draft.id);
            self.queue.note_verdict(one);
        }
        self.arrange();
    }

    /// Selects the draft that comes after a verdict. If the session has ended, gives what is left of it.
    pub fn advance(&mut self, from: Position) -> Option<Remaining> {
        if self.is_filtered() {
            self.select(self.nearest());
            return None;
        }
        let advance = self.queue.advance(from);
        // A draft that is waited for comes first, wherever it is.
        let is_waited_for = self
            .queue
            .waited_for()
            .any(|draft| Some(draft.id) == advance.next);
        let below = self
            .after_session
            .filter(|id| self.queue.find(*id).is_some());
        if advance.session_ended.is_some() && !is_waited_for {
            self.select(below.or(advance.next));
        } else {
            self.select(advance.next);
        }
        advance.session_ended
    }

    /// Selects the draft that an undo has brought back, and says whether there is one.
    pub fn note_undo(&mut self, undo: &Undo) -> bool {
        let returned = self.queue.note_undo(undo);
        self.arrange();
        let still_pending = self.selected.filter(|id| self.queue.find(*id).is_some());
        self.select(returned.or(still_pending).or(self.nearest()));
        returned.is_some()
    }

    /// The person has seen this draft at its present revision, so a mark on it now stands for that one.
    pub fn renew_mark(&mut self, id: Id, revision: u32) {
        if let Some(marked) = self.marked.get_mut(&id) {
            *marked = revision;
        }
    }

    pub fn marked(&self) -> Marked {
        let mut counts = BTreeMap::new();
        for (_, draft) in self.queue.pending() {
            if self.marked.contains_key(&draft.id) {
                *counts
                    .entry(format!("{} {}", draft.op, draft.kind))
                    .or_default() += 1;
            }
        }
        let shown = self
            .choices()
            .filter(|(_, draft)| self.marked.contains_key(&draft.id));
        Marked {
            drafts: self
                .marked
                .iter()
                .map(|(id, revision)| Seen::at(*id, *revision))
                .collect(),
            counts,
            hidden_by_filter: self.marked.len() - shown.count(),
        }
    }

    fn toggle_mark(&mut self) {
        let Some(draft) = self.selected.and_then(|id| self.queue.find(id)) else {
            return;
        };
        if self.marked.remove(&draft.id).is_none() {
            self.marked.insert(draft.id, draft.state.revision);
        }
        self.step_selection(Step::By(1));
    }

    fn toggle_all_marks(&mut self) {
        let shown: Vec<(Id, u32)> = self
            .choices()
            .map(|(_, draft)| (draft.id, draft.state.revision))
            .collect();
        if shown.iter().all(|(id, _)| self.marked.contains_key(id)) {
            self.marked.clear();
        } else {
            self.marked.extend(shown);
        }
    }

    /// Makes the rows again. A session keeps its decided drafts, which show how far it has come.
    fn arrange(&mut self) {
        let matching = self.apply_filter();
        let mut groups = Vec::new();
        let mut skipped_earlier = Vec::new();
        for (session_index, session) in self.queue.sessions().iter().enumerate() {
            let mut own_rows = Vec::new();
            let mut has_pending = false;
            for (draft_index, draft) in session.drafts.iter().enumerate() {
                if matching
                    .as_ref()
                    .is_some_and(|ids| !ids.contains(&draft.id))
                {
                    continue;
                }
                let row = Row::Draft {
                    session: session_index,
                    draft: draft_index,
                };
                if draft.is_pending() && draft.is_put_off() && !self.queue.is_passed(draft.id) {
                    skipped_earlier.push(row);
                } else {
                    has_pending |= draft.is_pending();
                    own_rows.push(row);
                }
            }
            if has_pending {
                groups.push(Group {
                    session: session_index,
                    drafts: own_rows,
                });
            }
        }
        let mut rows = rows::with_headings(&groups);
        if !skipped_earlier.is_empty() {
            rows.push(Row::SkippedEarlier);
            rows.append(&mut skipped_earlier);
        }
        self.rows = rows;
        self.select(self.selected);
    }

    /// The drafts that the filter lets through, if there is a filter.
    fn apply_filter(&mut self) -> Option<HashSet<Id>> {
        self.filter_error = None;
        if !self.is_filtered() {
            return None;
        }
        match Query::parse(&self.filter) {
            Ok(query) => Some(self.queue.matching(&query, &self.found_by_text)),
            Err(error) => {
                self.filter_error = Some(format!("{error:#}"));
                Some(HashSet::new())
            }
        }
    }

    fn draft_in(&self, row: usize) -> Option<&DraftSummary> {
        match *self.rows.get(row)? {
            Row::Draft { session, draft } => Some(&self.queue.sessions()[session].drafts[draft]),
            Row::Heading { .. } | Row::SharedHeading { .. } | Row::SkippedEarlier => None,
        }
    }

    /// The drafts that can be selected, each with its row.
    fn choices(&self) -> impl Iterator<Item = (usize, &DraftSummary)> {
        (0..self.rows.len()).filter_map(|row| {
            let draft = self.draft_in(row)?;
            draft.is_pending().then_some((row, draft))
        })
    }

    /// The first choice from the cursor on that has not been passed, going round at the end.
    fn nearest(&self) -> Option<Id> {
        let mut first_above = None;
        for (row, draft) in self.choices() {
            if self.queue.is_passed(draft.id) {
                continue;
            }
            if row >= self.cursor.index {
                return Some(draft.id);
            }
            first_above = first_above.or(Some(draft.id));
        }
        first_above
    }

    fn step_selection(&mut self, step: Step) {
        let choices: Vec<(usize, Id)> =
            self.choices().map(|(row, draft)| (row, draft.id)).collect();
        let place = choices.partition_point(|(row, _)| *row < self.cursor.index);
        let is_on_a_choice = choices
            .get(place)
            .is_some_and(|(_, id)| Some(*id) == self.selected);
        // From between two choices, the one at `place` is already a step down.
        let step = match step {
            Step::By(rows) if rows > 0 && !is_on_a_choice => Step::By(rows - 1),
            step => step,
        };
        if let Some((_, id)) = choices.get(step.from(place, choices.len())) {
            self.select(Some(*id));
        }
    }

    /// The first pending draft of the session that is this far from the selected one.
    fn first_of_session(&self, by: isize) -> Option<Id> {
        let starts = rows::session_starts(&self.rows);
        let current = starts
            .partition_point(|row| *row <= self.cursor.index)
            .saturating_sub(1);
        let start = starts.get(current.checked_add_signed(by)?)?;
        let (_, draft) = self.choices().find(|(row, _)| row >= start)?;
        Some(draft.id)
    }
}
