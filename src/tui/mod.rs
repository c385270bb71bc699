//! The full screen.
//!
//! `state` is all that it knows. `update` changes that and asks for effects, but does no input or output.
//! `view` only reads it. `runtime` owns the terminal, the store and the threads, and joins the three.

mod actions;
mod input;
mod keymap;
mod layout;
mod page;
mod runtime;
mod state;
mod sync;
mod terminal;
mod theme;
mod typing;
mod update;
mod view;
mod worker;

use anyhow::Result;

pub use self::{
    runtime::run,
    terminal::{discard_typeahead, restore as restore_terminal},
};
use crate::base::config::Config;

#[derive(Debug, Default)]
pub struct Start {
    /// Review only this session, and return when it ends.
    pub session: Option<i64>,
    /// Shown with the first draft.
    pub problems: Vec<String>,
}

/// Fails if `config.toml` names an action or a key that does not exist.
pub fn check_keys(config: &Config) -> Result<()> {
    keymap::Keymap::new(config).map(drop)
}
