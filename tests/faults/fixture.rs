//! A store written by version 0.1.0, which every later version must open whole. Never write it again.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{assert_has, support::Sandbox};

fn open() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "data/drafts.db",
        include_bytes!("../fixtures/store-0.1.0.db"),
    );
    sandbox
}

#[test]
fn every_record_of_the_first_version_reads_as_it_was_written() {
    let parse = |lines: &str| {
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<Value>>()
    };
    let backup = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-0.1.0.jsonl");
    let backup = fs::read_to_string(backup).unwrap();
    let written = parse(&backup);
    let mut read = parse(&open().ok(&["export"]));
    let deletion = read.pop().unwrap();
    assert_eq!([&deletion["id"], &deletion["deleted"]], [2, 1]);
    assert_eq!(read.len(), written.len());
    // A later version may add fields.
    for (old, new) in written.iter().zip(&read) {
        old.as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(&new[name], value, "{name} of {old}"));
    }
    assert_eq!(
        Sandbox::new().run_with(&["import", "-"], backup).ok(),
        format!("Imported {}\n", written.len())
    );
}

#[test]
fn its_search_revisions_drafts_and_undo_log_still_work() {
    let sandbox = open();
    assert!(
        sandbox
            .titles(&["search", "eviction"])
            .contains("Eviction notes")
    );
    assert_has!(sandbox.ok(&["history", "8"]), "name the metric");
    assert_has!(sandbox.fails(&["show", "2"]), "deleted");
    sandbox.ok(&["undo", "--yes"]);
    assert_eq!(sandbox.json(&["show", "2"])["title"], "Staging moves");
    sandbox.ok(&["accept", "8", "9", "10"]);
    assert_eq!(
        sandbox.json(&["show", "8"])["title"],
        "Measure the hit rate"
    );
    assert_eq!(sandbox.json(&["add", "new"])["id"], 12);
}
