//! Stores written by released versions, which every later version must open whole. Never write them again.

use serde_json::{Value, json};

use crate::{assert_has, support::Sandbox};

const FIRST_STORE: &[u8] = include_bytes!("../fixtures/store-0.1.0.db");
const FIRST_BACKUP: &str = include_str!("../fixtures/store-0.1.0.jsonl");
const SECOND_STORE: &[u8] = include_bytes!("../fixtures/store-0.2.0.db");
const SECOND_BACKUP: &str = include_str!("../fixtures/store-0.2.0.jsonl");

fn open(store: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data/drafts.db", store);
    sandbox
}

fn parse(lines: &str) -> Vec<Value> {
    let records = lines.lines().map(serde_json::from_str);
    records.collect::<Result<_, _>>().unwrap()
}

/// A later version may add fields.
fn assert_holds(read: &[Value], backup: &str) {
    let written = parse(backup);
    assert_eq!(read.len(), written.len());
    for (old, new) in written.iter().zip(read) {
        for (name, value) in old.as_object().unwrap() {
            assert_eq!(&new[name], value, "{name} of {old}");
        }
    }
}

#[test]
fn every_record_of_the_first_version_reads_as_it_was_written() {
    let mut read = parse(&open(FIRST_STORE).ok(&["export"]));
    let deletion = read.pop().unwrap();
    assert_eq!([&deletion["id"], &deletion["deleted"]], [2, 1]);
    assert_holds(&read, FIRST_BACKUP);
    assert_eq!(
        Sandbox::new().run_with(&["import", "-"], FIRST_BACKUP).ok(),
        format!("Imported {}\n", read.len())
    );
}

#[test]
fn its_search_revisions_drafts_and_undo_log_still_work() {
    let sandbox = open(FIRST_STORE);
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

#[test]
fn every_record_of_the_second_version_reads_as_it_was_written() {
    assert_holds(&parse(&open(SECOND_STORE).ok(&["export"])), SECOND_BACKUP);
    let restored = Sandbox::new();
    restored.run_with(&["import", "-"], SECOND_BACKUP).ok();
    assert_eq!(restored.column(&["drafts"], "id"), [4, 7]);
    assert_eq!(restored.column(&["list"], "id").len(), 3);
}

#[test]
fn its_notes_changes_verdicts_files_and_undo_log_still_work() {
    let sandbox = open(SECOND_STORE);
    let jam = sandbox.json(&["show", "4"]);
    assert_eq!(jam["sentBack"], json!([{"text": "Be exact."}]));
    assert_has!(jam["notes"], "Too short.", "Which ones?");
    assert_eq!(
        sandbox.column(&["changes", "4"], "notAskedFor"),
        [false, true]
    );
    assert_has!(sandbox.ok(&["show", "7"]), "plan", "Next week.");
    assert_has!(sandbox.run(&["wait", "5"]).stdout, "It is a present.");
    assert_eq!(
        sandbox.json(&["show", "1"])["path"],
        "/tmp/larder/chutney.md"
    );
    sandbox.ok(&["undo", "--yes"]);
    sandbox.ok(&["undo", "--yes"]);
    assert_eq!(sandbox.json(&["show", "2"])["status"], "pending");
    assert_eq!(sandbox.json(&["show", "3"])["title"], "Pectin");
    sandbox.ok(&["restore", "1", "1"]);
    assert!(
        sandbox
            .titles(&["search", "\"an hour\""])
            .contains("Chutney")
    );
}
