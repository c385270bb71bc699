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
mod screen;
mod toy;
mod upkeep;

use std::{fs::File, path::PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, eventually};

/// Saves a source, and gives its id.
fn add(home: &Sandbox, title: &str, text: &str) -> String {
    home.json(&["add", "--title", title, "--text", text])["id"].to_string()
}

fn titles(home: &Sandbox, query: &str) -> Vec<Value> {
    home.column(&["search", "--", query], "title")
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
