//! Search by meaning, on the real binary. Most tests use a toy model and need no network. The ignored ones download the real
//! model.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../agent/peer.rs"]
#[allow(dead_code)]
mod peer;
#[path = "../screen/story.rs"]
#[allow(dead_code)]
mod story;
#[path = "../support/mod.rs"]
mod support;

mod downloading;
mod ranking;
mod real;
mod related;
mod screen;
mod toy;
mod upkeep;

use std::{fs::File, path::PathBuf};

use drafts_tui::{search::Engine, store::Store};
use serde_json::{Value, json};

use crate::support::{Sandbox, eventually};

/// Saves a source, and gives its id.
fn add(home: &Sandbox, title: &str, text: &str) -> String {
    home.json(&["add", "--title", title, "--text", text])["id"].to_string()
}

fn titles(home: &Sandbox, query: &str) -> Vec<Value> {
    home.column(&["search", "--", query], "title")
}

/// The titles of a draft's related items.
fn related_titles(home: &Sandbox, draft: &str) -> Vec<String> {
    let store = Store::open(&home.data).unwrap();
    let results = Engine::default().related(&store, draft.parse().unwrap());
    Vec::from_iter(results.unwrap().hits.into_iter().map(|hit| hit.title))
}

/// Two items name pgbouncer, and many have the other words of the draft, whose id this gives.
fn draft_with_a_rare_word(home: &Sandbox) -> String {
    add(home, "Pooling", "We tried pgbouncer once.");
    add(home, "Outage", "It was pgbouncer that ran out of sockets.");
    let manual = "Add to the staging area first. In this mode a session can add staging files. ";
    let lines = (0..12).map(|number| {
        json!({"title": format!("git-{number}"), "content": manual.repeat(3)}).to_string()
    });
    home.run_with(&["import", "-"], Vec::from_iter(lines).join("\n"))
        .ok();
    let draft = support::todo("Add pgbouncer in session mode (staging first)");
    home.propose("plan", &[draft]).remove(0)
}

/// Waits for the background process, without doing its work.
#[track_caller]
fn wait_until_embedded(home: &Sandbox) {
    let is_done = eventually(|| {
        let status = home.json(&["meaning", "status"]);
        status["embedded"] == status["total"] && status["problem"].is_null()
    });
    assert!(is_done, "{}", home.ok(&["meaning", "status"]));
}

/// While this is held, nothing is embedded.
fn hold_up_embedding(home: &Sandbox) -> File {
    let lock = File::create(home.data.join("embedding.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

fn vector_file(home: &Sandbox, extension: &str) -> PathBuf {
    let files = std::fs::read_dir(home.data.join("vectors")).unwrap();
    let mut paths = files.map(|file| file.unwrap().path());
    paths
        .find(|path| path.extension().is_some_and(|own| own == extension))
        .unwrap()
}

/// Changes bytes all through a file, and keeps its length.
fn scramble(file: &std::path::Path) {
    let mut bytes = std::fs::read(file).unwrap();
    let middle = bytes.len() / 2;
    for byte in bytes[middle..].iter_mut().take(4096) {
        *byte ^= 0x55;
    }
    std::fs::write(file, bytes).unwrap();
}
