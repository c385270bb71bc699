//! The screen: stories in this process on a scripted clock, and the real binary in a pseudo-terminal.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod clipboard;
mod library;
mod locked;
mod meant;
mod pointing;
mod preview;
mod reviewing;
mod sending_back;
mod snapshots;
mod space;
mod story;
mod terminal;
mod unseen;
mod views;
mod waiting;
mod widths;

use support::{Sandbox, todo};

/// A home with one session of todos.
fn home_with(titles: &[&str]) -> Sandbox {
    let home = Sandbox::new();
    home.propose(
        "plan",
        &titles.iter().map(|title| todo(title)).collect::<Vec<_>>(),
    );
    home
}

/// A model's reply that holds one todo.
fn reply(title: &str) -> String {
    serde_json::json!({"drafts": [todo(title)]}).to_string()
}
