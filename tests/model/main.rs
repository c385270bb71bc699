//! The model's back ends, against scripts and loopback servers.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod endpoints;
mod prompts;
mod replies;
mod server;

use serde_json::json;

/// A reply that proposes one todo.
fn reply(title: &str) -> String {
    json!({"drafts": [support::todo(title)]}).to_string()
}
