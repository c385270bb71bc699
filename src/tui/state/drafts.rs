//! The drafts pane: the queue as rows, with a selection, marks and a filter.

use std::collections::{BTreeMap, HashSet};

use super::Cursor;
use crate::{
    base::id::Id,
    review::Queue,
    search::Query,
    store::{DraftSummary, ReviewSession},
};

#[derive(Clone, Copy, Debug)]
pub enum Row {
    /// The index of a session.
    Session(usize),
    SkippedEarlier,
    /// The index of a session, and of an entry in it.
    Entry(usize, usize),
}

#[derive(Default)]
pub struct DraftsPane {
    pub queue: Queue,
    /// The one session that is under review, after `ai`.
    pub only: Option<i64>,
    pub rows: Vec<Row>,
    /// It is kept by id, so that nothing that arrives can move it.
    pub selected: Option<Id>,
    pub cursor: Cursor,
    /// Each with the revision that it had when it was marked.
    pub marked: BTreeMap<Id, u32>,
    pub filter: String,
    pub filter_error: Option<String>,
}

impl DraftsPane {
    pub fn of_session(only: Option<i64>) -> Self {
        Self {
            only,
            ..Self::default()
        }
    }

    pub fn set_sessions(&mut self, sessions: Vec<ReviewSession>) {
        self.queue.set_sessions(sessions);
        if !self.marked.is_empty() {
            let pending: HashSet<Id> = self.queue.pending().map(|(_, entry)| entry.id).collect();
            self.marked.retain(|id, _| pending.contains(id));
        }
        self.arrange();
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.trim().is_empty()
    }

    /// Makes the rows again. A session keeps its decided drafts, which show how far it has come.
    pub fn arrange(&mut self) {
        let query = self.is_filtered().then(|| Query::parse(&self.filter));
        self.filter_error = query
            .as_ref()
            .and_then(|query| query.as_ref().err())
            .map(|error| format!("{error:#}"));
        let chosen = query.map(|query| {
            query
                .map(|query| self.queue.matching(&query))
                .unwrap_or_default()
        });
        let is_shown = |entry: &DraftSummary| {
            chosen
                .as_ref()
                .is_none_or(|chosen| chosen.contains(&entry.id))
        };
        let is_earlier =
            |entry: &DraftSummary| entry.state.skipped && !self.queue.is_passed(entry.id);
        let (mut rows, mut earlier) = (Vec::new(), Vec::new());
        for (index, session) in self.queue.sessions().iter().enumerate() {
            let is_current = session
                .drafts
                .iter()
                .any(|entry| entry.is_pending() && is_shown(entry) && !is_earlier(entry));
            rows.extend(is_current.then_some(Row::Session(index)));
            for (place, entry) in session
                .drafts
                .iter()
                .enumerate()
                .filter(|(_, entry)| is_shown(entry))
            {
                match entry.is_pending() && is_earlier(entry) {
                    true => earlier.push(Row::Entry(index, place)),
                    false => rows.extend(is_current.then_some(Row::Entry(index, place))),
                }
            }
        }
        rows.extend(
            (!earlier.is_empty())
                .then_some(Row::SkippedEarlier)
                .into_iter()
                .chain(earlier),
        );
        self.rows = rows;
        self.select(self.selected);
    }

    pub fn entry(&self, row: usize) -> Option<&DraftSummary> {
        match *self.rows.get(row)? {
            Row::Entry(session, entry) => Some(&self.queue.sessions()[session].drafts[entry]),
            Row::Session(_) | Row::SkippedEarlier => None,
        }
    }

    /// The rows that can be selected.
    pub fn choices(&self) -> impl DoubleEndedIterator<Item = (usize, &DraftSummary)> {
        (0..self.rows.len())
            .filter_map(|row| Some((row, self.entry(row).filter(|entry| entry.is_pending())?)))
    }

    /// A draft that has no row leaves the cursor where it was.
    pub fn select(&mut self, id: Option<Id>) {
        self.selected = id;
        let row = (0..self.rows.len())
            .find(|row| self.entry(*row).is_some_and(|entry| Some(entry.id) == id));
        self.cursor.at = row.unwrap_or(self.cursor.at);
    }

    /// The first choice from the cursor on that has not been passed, going round.
    pub fn nearest(&self) -> Option<Id> {
        let open = self
            .choices()
            .filter(|(_, entry)| !self.queue.is_passed(entry.id));
        open.min_by_key(|(row, _)| *row < self.cursor.at)
            .map(|(_, entry)| entry.id)
    }

    pub fn step(&mut self, by: isize) {
        let choices: Vec<(usize, Id)> =
            self.choices().map(|(row, entry)| (row, entry.id)).collect();
        let below = choices.partition_point(|(row, _)| *row < self.cursor.at);
        let is_on_choice = choices
            .get(below)
            .is_some_and(|(_, id)| Some(*id) == self.selected);
        let target = below.saturating_add_signed(by - isize::from(by > 0 && !is_on_choice));
        if let Some((_, id)) = choices.get(target).or(choices.last()) {
            self.select(Some(*id));
        }
    }

    /// Goes to the first draft under the next or the previous heading.
    pub fn step_session(&mut self, forward: bool) {
        let headings: Vec<usize> = (0..self.rows.len())
            .filter(|row| self.entry(*row).is_none())
            .collect();
        let current = headings
            .partition_point(|row| *row <= self.cursor.at)
            .saturating_sub(1);
        let heading = headings.get(current.saturating_add_signed(if forward { 1 } else { -1 }));
        let first = heading
            .and_then(|heading| self.choices().find(|(row, _)| row > heading))
            .map(|(_, entry)| entry.id);
        self.select(first.or(self.selected));
    }
}
