//! The hooks of Claude Code and Codex, and their installers.
//!
//! The ignored tests drive the real programs against a scripted model on loopback, and need Node 22 on `PATH`:
//!
//! ```sh
//! npm ci --ignore-scripts --prefix tests/hooks/codex && cargo test --test hooks real_codex -- --ignored
//! npm ci --ignore-scripts --prefix tests/hooks/claude && cargo test --test hooks real_claude -- --ignored
//! ```

#![allow(clippy::unwrap_used, clippy::panic)]

#[allow(dead_code)]
#[path = "../agent/peer.rs"]
mod peer;
#[path = "../support/mod.rs"]
mod support;

mod briefing;
mod capture;
mod install;
mod model;
mod plans;
mod real_claude;
mod real_codex;
mod replay;
mod session;
mod story;
mod trouble;
