//! Says why a key did nothing.

use crossterm::event::{KeyCode, KeyEvent};

use super::App;
use crate::{
    kind::QuickKey,
    tui::keys::{
        Action, Doubt, Keystroke, LibraryAction, PaneId, Risk, ScreenAction, TextEnd, key_name,
    },
};

impl App {
    /// For a key that no action has here, outside any dialog.
    pub(super) fn on_unusable_key(&mut self, stroke: &Keystroke) {
        let Some(key) = key_name(stroke.key) else {
            return;
        };
        if let Some(advice) = advice_on_layout(stroke.key) {
            // The letter may have been meant to open a text field, and what follows it has spaces and signs.
            self.keyboard.expect_run_on(TextEnd::NeverOpened);
            return self.refuse(advice);
        }
        if matches!(stroke.doubt, Some(Doubt::Pasted { .. })) {
            return;
        }
        let filter = Action::Screen(ScreenAction::Filter);
        if self.focus == PaneId::Search && self.keys.is_key_of(filter, stroke.key) {
            self.keyboard.expect_run_on(TextEnd::NeverOpened);
            return self.refuse(self.how_to_narrow(&key));
        }
        let situation = self.situation();
        let Some(entry) = self.keys.unusable(stroke.key, &situation) else {
            let help = self.keys.key_of(Action::Screen(ScreenAction::Help));
            return self.refuse(format!(
                "No action has the key {key}; {help} lists the keys"
            ));
        };
        // The key that adds to a view is pressed elsewhere from the habit of accepting, and no typing follows it.
        let opens_a_field = entry.takes_text && entry.risk == Risk::Disrupts;
        if opens_a_field && entry.action != Action::Library(LibraryAction::Add) {
            self.keyboard.expect_run_on(TextEnd::NeverOpened);
        }
        let about_item = match entry.action {
            Action::Library(LibraryAction::Quick(_) | LibraryAction::TickHit) => {
                self.keys_of_item()
            }
            _ => None,
        };
        let reason = about_item.unwrap_or_else(|| entry.scope.why_not(&situation).to_owned());
        self.refuse(format!(
            "{key} ({}) does nothing here: {reason}",
            entry.name
        ));
    }

    fn how_to_narrow(&self, key: &str) -> String {
        let search = self.keys.key_of(Action::Screen(ScreenAction::Search));
        let filter = match self.situation().view {
            Some(kind) => format!("kind:{kind}"),
            None => "a filter such as since:2w".to_owned(),
        };
        format!(
            "{key} is for drafts. To narrow this list, press {search} and type {filter} and some words"
        )
    }

    /// The state of the item that the quick keys go by, and which of them it takes.
    fn keys_of_item(&self) -> Option<String> {
        let item = self.leading_item()?;
        let Some(state) = item.state else {
            return Some(format!("{} has no state to change", item.id));
        };
        let mut offers = Vec::new();
        for &(key, edit) in state.keys {
            let action = match key {
                QuickKey::Tick if !self.shows_view() => LibraryAction::TickHit,
                key => LibraryAction::Quick(key),
            };
            let name = self.keys.key_of(Action::Library(action));
            offers.push(format!("{name} to {} it", edit.name));
        }
        Some(format!(
            "{} is {}; press {}",
            item.id,
            state.label,
            offers.join(", or ")
        ))
    }

    /// The key that ticks in a view turns the page elsewhere, which in a short text shows nothing.
    pub(super) fn explain_unless_page_turns(&mut self, stroke: &Keystroke) {
        let tick = Action::Library(LibraryAction::Quick(QuickKey::Tick));
        let may_be_a_tick = !self.is_zoomed && self.keys.is_key_of(tick, stroke.key);
        if may_be_a_tick
            && self.preview.shows_the_end()
            && let Some(about_item) = self.keys_of_item()
        {
            let key = self.keys.key_of(tick);
            self.refuse(format!(
                "{key} turns the page here, and this is the last. {about_item}"
            ));
        }
    }

    /// For a key that is no answer to the open question or list.
    pub(super) fn on_unusable_answer(&mut self, stroke: &Keystroke, how_to_answer: &str) {
        match advice_on_layout(stroke.key) {
            Some(advice) => self.refuse(advice),
            None if stroke.doubt.is_none() => self.refuse(how_to_answer),
            None => {}
        }
    }
}

/// A letter of another alphabet is never taken for the Latin one on its key, or for one that looks like it: layouts
/// differ, and a wrong guess could be a verdict.
fn advice_on_layout(key: KeyEvent) -> Option<String> {
    match key.code {
        KeyCode::Char(letter) if letter.is_alphabetic() && !letter.is_ascii() => Some(format!(
            "“{letter}” does nothing: the keys are Latin letters. Switch your keyboard layout."
        )),
        _ => None,
    }
}
