//! What agents talk to, on the real binary and without Node: the bridge, MCP, top of mind and the set-up.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod backups;
mod bridge;
mod capture;
mod clients;
mod guard;
mod news;
mod peer;
mod plans;
mod send_back;
mod sessions;
mod setup;
mod tools;
mod top_of_mind;
mod waiting;
