//! The review loop through the manual commands and `review --plain`.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod conflicts;
mod consistency;
mod editor;
mod messages;
mod model;
mod pointing;
mod undo;
mod verdicts;
