//! The real binary under contention, kills, a full or read-only disk, and damaged files.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod crowd;
mod damage;
mod disk;
mod fixture;
mod kills;
mod local_damage;
mod migration;

use std::collections::BTreeSet;

use drafts_tui::store::Store;
use serde_json::json;
use support::Sandbox;

impl Sandbox {
    /// A library of sources that the word `larder` finds.
    fn with_notes(count: usize) -> Self {
        let sandbox = Self::new();
        sandbox
            .run_with(&["import", "-"], notes("note", count))
            .ok();
        sandbox
    }

    #[track_caller]
    fn titles(&self, args: &[&str]) -> BTreeSet<String> {
        self.column(args, "title")
            .iter()
            .map(|title| title.as_str().unwrap().to_owned())
            .collect()
    }

    /// Every page and text reads, and search finds exactly the library.
    #[track_caller]
    fn assert_whole(&self) {
        Store::open(&self.data).unwrap().verify().unwrap();
        let (listed, found) = (
            self.titles(&["list"]),
            self.column(&["search", "larder", "--limit", "9999"], "title"),
        );
        assert_eq!(found.len(), listed.len());
        assert!(
            found
                .iter()
                .all(|title| listed.contains(title.as_str().unwrap()))
        );
    }
}

fn notes(name: &str, count: usize) -> String {
    let note = |number| json!({"title": format!("{name} {number}"), "content": format!("larder {name} {number}")});
    (0..count)
        .map(|number| format!("{}\n", note(number)))
        .collect()
}
