//! The search, Delta and top-of-mind panes.

use std::sync::Arc;

use crate::{
    base::id::Id,
    delta::{
        Status,
        read::{Listed, Transcript},
    },
    present::card::Card,
    search::{Hit, Results},
    top_of_mind::{Field, Level, TopOfMind},
};

/// How many hits are fetched at a time.
const BATCH: usize = 30;

/// A place in a list, and the first row in view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    pub at: usize,
    pub top: usize,
}

impl Cursor {
    pub fn step(&mut self, by: isize, length: usize) {
        self.at = self
            .at
            .saturating_add_signed(by)
            .min(length.saturating_sub(1));
    }

    /// Keeps the cursor in view, with a row to spare on each side where there is room.
    pub fn follow(&mut self, length: usize, height: usize) {
        self.step(0, length);
        let margin = usize::from(height > 3);
        self.top = self
            .top
            .min(self.at.saturating_sub(margin))
            .max((self.at + margin + 1).saturating_sub(height.max(1)));
        self.top = self.top.min(length.saturating_sub(height.max(1)));
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Related(Id),
    /// The text, and the most hits wanted.
    Query(String, usize),
}

pub struct SearchPane {
    pub query: String,
    /// The person has searched, so the pane shows the query's hits and not a draft's related items.
    pub is_open: bool,
    pub limit: usize,
    pub results: Results,
    /// The lookup that the results answer.
    pub answered: Option<Lookup>,
    pub error: Option<String>,
    pub cursor: Cursor,
    /// In the order of marking, and kept from one query to the next.
    pub marked: Vec<Id>,
}

impl Default for SearchPane {
    fn default() -> Self {
        let (results, cursor) = (Results::default(), Cursor::default());
        Self {
            query: String::new(),
            is_open: false,
            limit: BATCH,
            results,
            answered: None,
            error: None,
            cursor,
            marked: Vec::new(),
        }
    }
}

impl SearchPane {
    pub fn hit(&self) -> Option<&Hit> {
        self.results.hits.get(self.cursor.at)
    }

    /// The marked hits, else the selected one.
    pub fn chosen(&self) -> Vec<Id> {
        if self.marked.is_empty() {
            Vec::from_iter(self.hit().map(|hit| hit.id))
        } else {
            self.marked.clone()
        }
    }

    pub fn set_query(&mut self, query: String) {
        if query != self.query {
            (self.query, self.limit) = (query, BATCH);
        }
    }

    /// Nearing the end of the hits asks for more.
    pub fn step(&mut self, by: isize) {
        let length = self.results.hits.len();
        self.cursor.step(by, length);
        if self.cursor.at + BATCH / 3 >= length && length < self.results.total {
            self.limit = self.limit.max(2 * length);
        }
    }
}

#[derive(Default)]
pub struct DeltaPane {
    pub status: Status,
    /// Why Delta cannot be used. It is unknown until the search for it ends.
    pub absence: Option<Option<String>>,
    /// Row 0 is the status, and these follow it.
    pub threads: Vec<Listed>,
    pub cursor: Cursor,
    pub transcript: Option<(Transcript, Arc<Card>)>,
}

impl DeltaPane {
    pub fn thread(&self) -> Option<&Listed> {
        self.threads.get(self.cursor.at.checked_sub(1)?)
    }

    /// The transcript of the selected thread, if it has been read.
    pub fn open_transcript(&self) -> Option<&(Transcript, Arc<Card>)> {
        self.transcript.as_ref().filter(|(transcript, _)| {
            self.thread()
                .is_some_and(|thread| thread.id == transcript.id)
        })
    }
}

#[derive(Default)]
pub struct MindPane {
    pub settings: TopOfMind,
    pub cursor: Cursor,
    pub edits_global: bool,
}

impl MindPane {
    pub fn field(&self) -> Field {
        Field::ALL[self.cursor.at.min(Field::ALL.len() - 1)]
    }

    pub fn level(&self) -> Level {
        if self.edits_global {
            Level::Global
        } else {
            Level::Project
        }
    }
}
