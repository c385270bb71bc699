//! The states that an item can be in, and the edits that take it from one to another with a single key.

use jiff::Timestamp;

use super::Fields;

/// A state of an item, such as a todo's being done.
#[derive(Debug, PartialEq)]
pub struct State {
    /// The values of `status:` that find it.
    pub names: &'static [&'static str],
    /// What a person sees it called.
    pub label: &'static str,
    /// Its symbol, in lists and trees.
    pub mark: &'static str,
    /// Nothing is left to do, so its row is drawn faint.
    pub is_settled: bool,
    /// What each key does to an item in this state.
    pub keys: &'static [(QuickKey, &'static QuickEdit)],
}

/// The keys of the screen to which a kind can give a meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuickKey {
    /// The commonest change, such as finishing a todo or opening it again.
    Tick,
    Start,
    Drop,
}

/// A change to an item that takes no typing, such as finishing a todo.
#[derive(Debug)]
pub struct QuickEdit {
    /// A verb, which history and undo show.
    pub name: &'static str,
    /// What the hint line and a question call it.
    pub label: &'static str,
    /// What a notice starts with once it is made.
    pub past_tense: &'static str,
    /// The new values, given the time.
    pub patch: fn(Timestamp) -> Fields,
}

impl State {
    pub fn edit_for(&self, wanted: QuickKey) -> Option<&'static QuickEdit> {
        let (_, edit) = self.keys.iter().find(|(key, _)| *key == wanted)?;
        Some(edit)
    }

    pub fn offers(&self, wanted: &QuickEdit) -> bool {
        self.keys.iter().any(|(_, edit)| *edit == wanted)
    }
}

impl PartialEq for QuickEdit {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
