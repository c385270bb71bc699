//! What meaning adds to the search pane: hits that are refined after they are shown, and the offer to turn it on.

use ratatui::text::Line;

use super::SearchPane;
use crate::{
    search::{Results, meaning::State},
    tui::{
        message::{Failure, Lookup},
        pane::View,
        theme, widget,
    },
};

/// What meaning has done for the hits that are shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Refinement {
    #[default]
    NotWanted,
    Awaited,
    Done,
}

/// What the person is doing when refined hits come.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Typing,
    Choosing,
}

impl SearchPane {
    /// Says whether that is news.
    pub fn set_meaning(&mut self, state: Option<State>, key: String) -> bool {
        self.meaning_key = key;
        std::mem::replace(&mut self.meaning, state) != state
    }

    pub fn offers_meaning(&self) -> bool {
        self.meaning == Some(State::Off)
    }

    pub fn take_results_by_words(&mut self, lookup: Lookup, results: Result<Results, Failure>) {
        if !results.as_ref().is_ok_and(|results| results.can_be_refined) {
            self.refinement = Refinement::NotWanted;
        } else if self.refinement == Refinement::Done && self.is_same_question(&lookup) {
            // The refined hits stay until their successors come, or the list would flicker.
            self.answered = Some(lookup);
            return;
        } else {
            self.refinement = Refinement::Awaited;
        }
        self.set_results(lookup, results);
    }

    /// The selection stays on the hit that the person has chosen. Until they choose, it stays on the first row.
    pub fn take_refined_results(
        &mut self,
        lookup: Lookup,
        mut results: Result<Results, Failure>,
        stage: Stage,
    ) {
        if self.refinement == Refinement::NotWanted || self.answered.as_ref() != Some(&lookup) {
            return;
        }
        let has_chosen = stage == Stage::Choosing || self.cursor.index > 0;
        if has_chosen
            && self.refinement == Refinement::Awaited
            && let (Some(selected), Ok(refined)) = (self.hit(), &mut results)
            && refined.hits.iter().all(|hit| hit.id != selected.id)
        {
            refined.hits.push(selected.clone());
        }
        self.refinement = Refinement::Done;
        self.set_results(lookup, results);
        if !has_chosen {
            self.cursor.index = 0;
        }
    }

    /// Below the hits, where there is room: the offer to turn meaning on, or that embedding has stopped.
    pub(super) fn meaning_rows(&self, view: &View) -> Vec<Line<'static>> {
        if !view.is_focused || !self.has_query() {
            return Vec::new();
        }
        match self.meaning {
            Some(State::Off) => {
                let key = &self.meaning_key;
                let offer = format!("{key} downloads a model to search by meaning too.");
                widget::paragraph(&offer, view.width, theme::FAINT)
            }
            Some(State::Stopped) => {
                let warning = "Embedding has stopped. `drafts-tui meaning status` says why.";
                widget::paragraph(warning, view.width, theme::WARNING)
            }
            Some(State::On(_)) | None => Vec::new(),
        }
    }
}
