//! Search by meaning on the screen: hits by words come first, and are then refined.

use crossterm::event::{KeyEvent, KeyModifiers};

use super::App;
use crate::{
    search::{Results, meaning::State},
    tui::{
        dialog::Dialog,
        keys::{Action, PaneId, ScreenAction},
        message::{Failure, Lookup, Read, Request},
        pane::search::Stage,
    },
};

const TURN_ON: Action = Action::Screen(ScreenAction::TurnOnMeaning);

impl App {
    pub(super) fn on_results(&mut self, lookup: Lookup, results: Result<Results, Failure>) {
        if results.as_ref().is_ok_and(|results| results.can_be_refined) {
            self.requests
                .push(Request::Read(Read::Refine(lookup.clone())));
        }
        self.search.take_results_by_words(lookup, results);
    }

    pub(super) fn on_refined(&mut self, lookup: Lookup, results: Result<Results, Failure>) {
        let stage = match self.dialog {
            Some(Dialog::Query(PaneId::Search, _)) => Stage::Typing,
            _ => Stage::Choosing,
        };
        self.search.take_refined_results(lookup, results, stage);
    }

    /// A query's hits are looked for again as more is embedded. Related items wait for the end, since nobody asked for
    /// them and they would keep moving beside the draft.
    pub(super) fn take_meaning(&mut self, state: Option<State>) {
        let is_embedding = matches!(state, Some(State::On(progress)) if !progress.is_complete());
        let is_news = self.search.set_meaning(state, self.keys.key_of(TURN_ON));
        if is_news && (!is_embedding || self.search.has_query()) {
            self.requested_lookup = None;
        }
    }

    /// The offer stands while a query is typed, if its key is no letter.
    pub(super) fn is_key_for_meaning(&self, key: KeyEvent) -> bool {
        let entry = self.keys.lookup(key, &self.situation());
        key.modifiers.contains(KeyModifiers::CONTROL)
            && entry.is_some_and(|entry| entry.action == TURN_ON)
    }
}
