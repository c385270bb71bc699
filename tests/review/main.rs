//! The review loop through the manual commands and `review --plain`.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod consistency;
mod model;
mod undo;
mod verdicts;
