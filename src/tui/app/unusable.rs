//! Says why a key did nothing.

use crossterm::event::{KeyCode, KeyEvent};

use super::App;
use crate::tui::keys::{
    Action, Doubt, Keystroke, LibraryAction, Risk, ScreenAction, TextEnd, key_name,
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
        let reason = entry.scope.why_not(&situation);
        self.refuse(format!(
            "{key} ({}) does nothing here: {reason}",
            entry.name
        ));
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
