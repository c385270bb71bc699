//! The real screen in a pseudo-terminal.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod library;
mod reviewing;
mod snapshots;
mod terminal;
