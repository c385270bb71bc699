//! The full screen.
//!
//! ```text
//! runtime          the loop, the terminal, one ordered writer, the readers: all input and output
//! app              holds the panes, routes each message, and lays them out
//! pane  dialog     each owns its state, its update and its drawing
//! page  widget  keys  message  command  theme
//! ```
//!
//! Imports point down. [`app::App::update`] takes a message and the time, and returns requests for the runtime.
//!
//! To add a key, start in `keys/actions.rs`. To add a pane, start in `pane/mod.rs`.

pub mod app;
mod command;
mod correction;
mod dialog;
mod keys;
pub mod message;
mod page;
mod pane;
pub mod runtime;
mod theme;
mod widget;

use anyhow::Result;

pub use self::{
    app::{OwnGate, Start},
    runtime::{run, terminal::discard_typeahead},
};
use crate::base::config::Config;

/// Fails if `config.toml` names an action or a key that does not exist.
pub fn check_keys(config: &Config) -> Result<()> {
    keys::Keymap::new(config)?;
    Ok(())
}
