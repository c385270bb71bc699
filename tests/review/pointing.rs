//! `note`, `changes`, `revert` and `decline --reason`.

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, source},
};

const PLAN: &str =
    "Drop the old table.\n\nDeploy on Friday.\n\nTell the team.\n\nTell the\nusers.\n";
const REVISED: &str =
    "Drop the old table.\n\nDeploy on Monday.\n\nTell the team.\n\nTell\nnobody.\n";

fn home() -> Sandbox {
    let mut home = Sandbox::new();
    home.propose("plan", &[source("Plan", PLAN)]);
    home.script_model(&[&json!({"drafts": [source("Plan", REVISED)]}).to_string()]);
    home
}

#[test]
fn a_quote_must_stand_in_the_draft_exactly_once() {
    let home = home();
    assert!(
        home.fails(&["note", "1", "--quote", "Saturday", "no"])
            .contains("is not in #1")
    );
    assert!(
        home.fails(&["note", "1", "--quote", "Tell the", "no"])
            .contains("2 times")
    );
    home.ok(&["note", "1", "--quote", "Tell the users", "and how?"]);
    let note = &home.json(&["show", "1"])["notes"][0];
    assert_eq!(
        [&note["quote"], &note["comment"]],
        ["Tell the\nusers", "and how?"]
    );
}

#[test]
fn notes_alone_are_a_correction_and_a_change_outside_them_can_be_taken_back() {
    let home = home();
    assert!(home.fails(&["revise", "1"]).contains("pin a note first"));
    home.ok(&["note", "1", "--quote", "Friday", "never", "then"]);
    home.ok(&["revise", "1"]);
    assert!(home.prompt(1).contains("> Friday\nnever then"));

    let changes = home.json(&["changes", "1"]);
    let summary = |change: &Value| {
        json!([
            change["number"],
            change["before"],
            change["after"],
            change["notAskedFor"]
        ])
    };
    assert_eq!(
        summary(&changes[0]),
        json!([1, "Deploy on Friday.", "Deploy on Monday.", false])
    );
    assert_eq!(changes[1]["notAskedFor"], true);
    assert!(
        home.ok(&["changes", "1"])
            .contains("2  text (not asked for):\n     Tell")
    );

    assert!(
        home.fails(&["revert", "1", "2", "3"])
            .contains("no change 3")
    );
    home.ok(&["revert", "1", "2"]);
    home.ok(&["accept", "1"]);
    assert_eq!(
        home.json(&["show", "1"])["content"],
        PLAN.replace("Friday", "Monday")
    );
}

#[test]
fn notes_stay_unsent_when_the_model_fails() {
    let mut home = home();
    home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
    home.ok(&["note", "1", "--quote", "Friday", "never"]);
    home.fails(&["revise", "1"]);
    let shown = home.ok(&["show", "1"]);
    assert!(
        shown.contains("the revision failed") && shown.contains("\nnote on “Friday”: never"),
        "{shown}"
    );
}

#[test]
fn a_secret_in_a_note_or_a_reason_is_not_stored() {
    let home = home();
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    home.ok(&["note", "1", "--quote", "Friday", &format!("use {secret}")]);
    let verdict = home.ok(&[
        "decline",
        "1",
        "--reason",
        &format!("it leaks {secret}"),
        "--json",
    ]);
    assert!(
        verdict.contains("it leaks") && !verdict.contains(&secret),
        "{verdict}"
    );
}

#[test]
fn a_reason_belongs_to_one_decline() {
    let home = home();
    assert_eq!(
        home.json(&["decline", "1", "--reason", "too risky"])[0]["reason"],
        "too risky"
    );
    assert!(home.run(&["wait", "1"]).stdout.contains("too risky"));
    home.ok(&["undo"]);
    assert_eq!(home.json(&["decline", "1"])[0]["reason"], Value::Null);
}

#[test]
fn an_agent_can_list_changes_but_not_note_or_revert() {
    let mut home = home();
    home.ok(&["revise", "1", "not Friday"]);
    home.set("PI_SESSION_ID", "session");
    assert_eq!(home.json(&["changes", "1"]).as_array().unwrap().len(), 2);
    assert!(
        home.fails(&["note", "1", "--quote", "Monday", "no"])
            .contains("is for the person")
    );
    assert!(
        home.fails(&["revert", "1", "1"])
            .contains("is for the person")
    );
}

#[test]
fn a_backup_holds_the_notes_sent_and_unsent() {
    let home = home();
    home.ok(&["note", "1", "--quote", "Friday", "never"]);
    home.ok(&["revise", "1"]);
    home.ok(&["note", "1", "--quote", "nobody", "why?"]);
    let other = Sandbox::new();
    other.run_with(&["import", "-"], home.ok(&["export"])).ok();
    assert_eq!(
        other.json(&["show", "1"])["notes"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        other.json(&["show", "1"])["notes"],
        home.json(&["show", "1"])["notes"]
    );
    assert_eq!(other.json(&["changes", "1"]), home.json(&["changes", "1"]));
}

#[test]
fn a_change_names_its_field_and_reads_as_it_does_in_show() {
    let home = Sandbox::new();
    home.ok(&[
        "bookmark",
        "add",
        "example.org",
        "--title",
        "Old",
        "--queue",
    ]);
    let input =
        json!({"title": "New", "summary": "Two words", "mediaType": "watch", "inQueue": false});
    home.propose(
        "",
        &[json!({"kind": "bookmark", "op": "update", "target": 1, "input": input})],
    );
    assert_eq!(
        home.ok(&["changes", "2"]),
        "1  title: Old → New\n2  summary: (none) → Two words\n3  media type: (none) → watch\n4  in queue: yes → no\n"
    );
    assert!(home.ok(&["show", "2"]).contains("(none) → Two words"));
}

#[test]
fn show_marks_the_same_changes_as_the_screen() {
    let home = Sandbox::new();
    let old = "One para.\n\nTwo para goes.\n\nEnd here";
    home.run_with(&["add", "--title", "t"], old).ok();
    let input = json!({"content": "One long para.\n\nEnd here"});
    let update = json!({"kind": "source", "op": "update", "target": 1, "input": input});
    let id = &home.propose("", &[update])[0];
    assert_has!(
        home.ok(&["show", id]),
        "One {+long +}para.\n\n[-Two para goes.\n\n-]End here"
    );
}
