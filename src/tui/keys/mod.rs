//! Keys: which actions there are, which keys run them, and whether a key was meant.

mod actions;
mod keymap;
mod scope;
mod topics;
mod watch;

pub use self::{
    actions::{
        ACTIONS, ALIASES, Action, DeltaAction, DraftsAction, Entry, HitAction, LibraryAction,
        PreviewAction, Rank, RecordAction, ReviewAction, Risk, ScreenAction, TextAction,
        TopOfMindAction,
    },
    keymap::{Hint, Keymap, key_name},
    scope::{PaneId, Situation},
    topics::TOPICS,
    watch::{Doubt, KeyWatch, Keystroke, PASTE_GAP, PAUSE_IN_PASTE, TextEnd},
};
