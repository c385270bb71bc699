//! A laptop and a desktop are brought together by export, import and an ordinary review.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, source, todo},
};

impl Sandbox {
    /// Another machine with a copy of the data folder, and the same project.
    pub fn copy(&self) -> Self {
        let mut copy = Self::new();
        let copied = Command::new("cp")
            .arg("-a")
            .args([&self.data, &copy.data])
            .status();
        assert!(copied.unwrap().success());
        copy.project.clone_from(&self.project);
        copy
    }

    #[track_caller]
    pub fn take_from(&self, other: &Self) -> String {
        self.run_with(&["import", "-"], other.ok(&["export"])).ok()
    }

    #[track_caller]
    pub fn decide_all(&self, verdict: &str) {
        for id in self.column(&["drafts"], "id") {
            self.ok(&[verdict, &id.to_string()]);
        }
    }
}

/// Neither has anything more to tell the other.
#[track_caller]
pub fn assert_at_rest(one: &Sandbox, other: &Sandbox) {
    for (to, from) in [(one, other), (other, one), (one, other)] {
        let before = (to.json(&["list"]), to.json(&["drafts"]));
        to.take_from(from);
        assert_eq!((to.json(&["list"]), to.json(&["drafts"])), before);
    }
}

pub fn with_jam() -> (Sandbox, Sandbox) {
    let laptop = Sandbox::new();
    laptop.add("Jam", "Boil it.");
    let desktop = laptop.copy();
    (laptop, desktop)
}

#[test]
fn records_made_after_a_copy_are_told_apart() {
    let (laptop, desktop) = with_jam();
    laptop.add("B", "b");
    laptop.propose(
        "p",
        &[json!({"kind": "source", "op": "delete", "target": 2})],
    );
    desktop.add("C", "c");
    assert_eq!(desktop.take_from(&laptop), "Imported 2, 1 already here\n");
    assert_eq!(desktop.titles(), ["Jam", "C", "B"]);
    desktop.decide_all("accept");
    assert_eq!(desktop.titles(), ["Jam", "C"]);
}

#[test]
fn edits_to_different_fields_both_survive() {
    let (laptop, desktop) = with_jam();
    laptop.update(1, json!({"content": "Stew it."}));
    desktop.update(1, json!({"tags": ["sweet"]}));
    assert_has!(desktop.take_from(&laptop), "#1 Jam differs in its content");
    assert_eq!(desktop.json(&["show", "1"])["content"], "Boil it.");
    // The desktop's draft of the laptop's own edit does not travel back.
    assert_has!(laptop.take_from(&desktop), "#1 Jam differs in its tags");
    assert_eq!(
        laptop.column(&["drafts"], "input"),
        [json!({"tags": ["sweet"]})]
    );
    assert_at_rest(&laptop, &desktop);
    for machine in [&laptop, &desktop] {
        machine.decide_all("accept");
        let item = machine.json(&["show", "1"]);
        assert_eq!([&item["content"], &item["tags"][0]], ["Stew it.", "sweet"]);
    }
    assert_at_rest(&laptop, &desktop);
}

#[test]
fn tags_and_addresses_added_on_both_machines_add_up_and_a_removal_travels() {
    let (laptop, desktop) = with_jam();
    laptop.update(
        1,
        json!({"tags": ["plum"], "sourceUrl": "https://a.example"}),
    );
    desktop.update(
        1,
        json!({"tags": ["sweet"], "sourceUrl": "https://b.example"}),
    );
    for (to, from) in [(&desktop, &laptop), (&laptop, &desktop)] {
        to.take_from(from);
        to.decide_all("accept");
        assert_has!(
            to.ok(&["show", "1"]),
            "plum",
            "sweet",
            "a.example",
            "b.example"
        );
    }
    assert_at_rest(&laptop, &desktop);
    laptop.update(1, json!({"tags": ["plum"]}));
    desktop.take_from(&laptop);
    assert_eq!(
        desktop.column(&["drafts"], "input"),
        [json!({"tags": ["plum"]})]
    );
}

#[test]
fn an_older_state_is_no_difference_even_after_compact() {
    let (laptop, desktop) = with_jam();
    laptop.update(1, json!({"content": "Stew it."}));
    laptop.ok(&["compact", "--yes"]);
    assert_eq!(laptop.take_from(&desktop), "Imported 0, 1 already here\n");
    let restored = Sandbox::new();
    restored.take_from(&laptop);
    assert_eq!(restored.take_from(&desktop), "Imported 0, 1 already here\n");
}

#[test]
fn a_declined_difference_is_not_offered_again_but_a_further_one_is() {
    let (laptop, desktop) = with_jam();
    laptop.update(1, json!({"title": "Jelly"}));
    desktop.take_from(&laptop);
    desktop.decide_all("decline");
    desktop.ok(&["compact", "--yes"]);
    assert_at_rest(&laptop, &desktop);
    laptop.update(1, json!({"content": "Strain it."}));
    desktop.take_from(&laptop);
    assert_eq!(
        desktop.column(&["drafts"], "input"),
        [json!({"content": "Strain it."})]
    );
}

#[test]
fn a_todo_can_be_finished_and_reopened_on_either_machine() {
    let laptop = Sandbox::new();
    laptop.ok(&["todo", "add", "Preserve"]);
    laptop.ok(&["todo", "add", "Buy jars", "--under", "1"]);
    let desktop = laptop.copy();
    let rounds = [
        (&laptop, &desktop, &["done", "reopen", "done"][..]),
        (&desktop, &laptop, &["reopen"]),
        (&desktop, &laptop, &["done"]),
        (&laptop, &desktop, &["reopen"]),
    ];
    for (from, to, commands) in rounds {
        for command in commands {
            from.ok(&["todo", command, "1"]);
        }
        to.take_from(from);
        to.decide_all("accept");
        for field in ["status", "completedAt"] {
            assert_eq!(to.column(&["list"], field), from.column(&["list"], field));
        }
        assert_at_rest(from, to);
    }
}

#[test]
fn only_a_recorded_deletion_gives_a_delete_draft() {
    let (laptop, desktop) = with_jam();
    laptop.ok(&["todo", "add", "Preserve"]);
    laptop.ok(&["todo", "add", "Buy jars", "--under", "2"]);
    desktop.take_from(&laptop);
    desktop.add("Only here", "text");
    laptop.ok(&["delete", "1", "2"]);
    laptop.ok(&["compact", "--yes"]);
    assert_has!(
        desktop.take_from(&laptop),
        "#1 Jam was deleted",
        "2 waiting for review"
    );
    assert_eq!(desktop.titles().len(), 4);
    let drafts = desktop.column(&["drafts"], "id");
    desktop.ok(&["decline", &drafts[0].to_string()]);
    desktop.decide_all("accept");
    assert_eq!(desktop.titles(), ["Jam", "Only here"]);
    laptop.take_from(&desktop);
    assert_eq!(laptop.titles(), ["Only here"]);
    assert_at_rest(&laptop, &desktop);
}

#[test]
fn a_deletion_that_was_undone_since_is_no_difference() {
    let (laptop, _) = with_jam();
    laptop.ok(&["delete", "1"]);
    let backup = laptop.ok(&["export"]);
    laptop.ok(&["undo"]);
    assert_eq!(
        laptop.run_with(&["import", "-"], backup).ok(),
        "Imported 0\n"
    );
}

#[test]
fn an_import_never_switches_a_job_on_or_off() {
    let (laptop, desktop) = with_jam();
    let job = json!({"kind": "job", "input": {"title": "Report", "prompt": "sum up", "schedule": "0 9 * * 1"}});
    laptop.ok(&["accept", &laptop.propose("p", &[job])[0]]);
    desktop.take_from(&laptop);
    assert_at_rest(&laptop, &desktop);
    let update =
        json!({"kind": "job", "op": "update", "target": 2, "input": {"prompt": "sum it all up"}});
    laptop.ok(&["accept", &laptop.propose("p", &[update])[0]]);
    desktop.take_from(&laptop);
    desktop.decide_all("accept");
    assert_eq!(desktop.json(&["show", "2"])["prompt"], "sum it all up");
    assert_eq!(
        [&laptop, &desktop].map(|machine| machine.json(&["show", "2"])["enabled"].clone()),
        [true, false]
    );
}

#[test]
fn the_same_note_saved_on_both_machines_is_one_item_from_then_on() {
    let (laptop, desktop) = with_jam();
    laptop.ok(&[
        "add",
        "Salt them.",
        "--tag",
        "a",
        "--url",
        "https://a.example",
    ]);
    desktop.ok(&[
        "add",
        "Salt them.",
        "--tag",
        "b",
        "--url",
        "https://b.example",
    ]);
    desktop.take_from(&laptop);
    laptop.take_from(&desktop);
    assert_eq!(desktop.json(&["show", "2"])["tags"], json!(["b", "a"]));
    assert_at_rest(&laptop, &desktop);
    laptop.update(2, json!({"content": "Brine them."}));
    desktop.take_from(&laptop);
    desktop.decide_all("accept");
    assert_eq!(desktop.contents(), ["Boil it.", "Brine them."]);
}

#[test]
fn a_draft_that_is_pending_on_both_takes_the_newer_revision_and_the_accept() {
    let mut laptop = Sandbox::new();
    let tree = json!({"kind": "todo", "input": {"title": "Plan", "children": [{"title": "Step"}]}});
    laptop.propose("p", &[tree, todo("Rough"), source("Note", "text")]);
    let mut desktop = laptop.copy();
    laptop.ok(&["accept", "1", "3"]);
    laptop.script_model(&[&json!({"drafts": [todo("Polished")]}).to_string()]);
    laptop.ok(&["revise", "2", "polish it"]);
    desktop.script_model(&[&json!({"drafts": [source("Note", "longer text")]}).to_string()]);
    desktop.ok(&["revise", "3", "say more"]);
    desktop.take_from(&laptop);
    assert_eq!(desktop.column(&["todo", "list"], "title"), ["Plan", "Step"]);
    assert_eq!(desktop.column(&["todo", "list"], "parentId")[1], 1);
    assert_eq!(desktop.column(&["drafts"], "title"), ["Polished", "Note"]);
    assert_eq!(
        desktop.json(&["drafts"])[1]["input"],
        json!({"content": "longer text"})
    );
    assert_at_rest(&laptop, &desktop);
}

/// Two copies of a store of version 0.1.0 gave out the same uids.
#[test]
fn numbered_uids_that_collide_are_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "data/drafts.db",
        include_bytes!("../fixtures/store-0.1.0.db"),
    );
    let backup = fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/store-0.1.0.jsonl"
    ));
    let lines = backup.unwrap();
    let mut theirs: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(sandbox.import_lines(&theirs)["duplicates"], theirs.len());
    // Their #3 is another bookmark, and their #10 is another draft that would delete it.
    for record in &mut theirs {
        if record["id"] == 3 || record["id"] == 10 {
            record["title"] = "Theirs".into();
            record["createdAt"] = "2027-02-01T00:00:00Z".into();
        }
    }
    theirs[1]["url"] = "https://example.org/theirs".into();
    assert_eq!(sandbox.import_lines(&theirs)["imported"], 2);
    assert_eq!(sandbox.import_lines(&theirs)["imported"], 0);
    let draft = sandbox
        .json(&["drafts"])
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone();
    assert_eq!(
        sandbox.json(&["show", &draft["target"].to_string()])["title"],
        "Theirs"
    );

    let other = Sandbox::new();
    other.import_lines(&theirs);
    other.take_from(&sandbox);
    assert_eq!(
        other.column(&["bookmark", "list"], "title"),
        ["Theirs", "S3-FIFO paper"]
    );
    assert_at_rest(&sandbox, &other);
}
