//! Keys: which actions there are, which keys run them, and whether a key was meant.

mod actions;
mod keymap;
mod scope;
mod watch;

pub use self::{
    actions::{
        ACTIONS, ALIASES, Action, DeltaAction, DraftsAction, Entry, HitAction, LibraryAction,
        PreviewAction, RecordAction, ReviewAction, Risk, ScreenAction, TextAction, TopOfMindAction,
    },
    keymap::Keymap,
    scope::{PaneId, Situation},
    watch::{Doubt, KeyWatch, Keystroke, PASTE_GAP, PAUSE_IN_PASTE, TextEnd},
};
