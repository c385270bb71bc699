//! The extension in the real pi, against a scripted model. These tests need Node 22 on `PATH`:
//!
//! ```sh
//! npm ci --ignore-scripts --prefix tests/pi && cargo build --example fake-delta && cargo test --test pi -- --ignored
//! ```

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../fake_delta/handle.rs"]
mod fake_delta;
#[path = "../support/mod.rs"]
mod support;

mod commands;
mod harness;
mod library;
mod neighbours;
mod news;
mod plans;
mod server;
mod terminal;
mod top_of_mind;
mod trouble;
