//! What makes a draft a conflict, and what does not.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, eventually},
};

fn update(target: i64, input: Value) -> Value {
    json!({"kind": "todo", "op": "update", "target": target, "input": input})
}

/// Runs `command` with a model that answers only after `meanwhile` has run.
fn with_slow_model(
    home: &mut Sandbox,
    command: &[&str],
    reply: Value,
    meanwhile: impl FnOnce(&mut Sandbox),
) {
    home.script_model(&[&json!({"drafts": [reply]}).to_string()]);
    let hold = home.write("model/hold", "");
    let mut child = home.command(command).stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| home.home.join("model/prompt-1").exists()));
    meanwhile(home);
    std::fs::remove_file(hold).unwrap();
    assert!(child.wait().unwrap().success());
}

fn retitle(home: &mut Sandbox) {
    home.set("EDITOR", "sed -i s/old/mine/");
    home.ok(&["edit", "1"]);
}

#[test]
fn an_edit_made_while_the_model_works_is_a_conflict() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    with_slow_model(
        &mut home,
        &["ai", "rename #1"],
        update(1, json!({"title": "theirs"})),
        retitle,
    );
    assert_has!(
        home.fails(&["accept", "2"]),
        "conflict: #1 has changed",
        "(title)"
    );
    assert_eq!(home.json(&["show", "1"])["title"], "mine");
}

#[test]
fn so_is_one_made_while_it_revises() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    home.propose("", &[update(1, json!({"title": "first"}))]);
    with_slow_model(
        &mut home,
        &["revise", "2", "again"],
        update(1, json!({"title": "theirs"})),
        retitle,
    );
    assert_has!(home.fails(&["accept", "2"]), "conflict");
}

#[test]
fn and_a_child_added_while_it_proposes_a_delete() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    let delete = json!({"kind": "todo", "op": "delete", "target": 1});
    with_slow_model(&mut home, &["ai", "drop #1"], delete, |home| {
        home.ok(&["todo", "add", "child", "--under", "1"]);
    });
    assert_has!(home.fails(&["accept", "3"]), "conflict");
}

#[test]
fn conflicts_are_per_field() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    home.propose(
        "",
        &[
            update(1, json!({"status": "done"})),
            update(1, json!({"tags": ["cache"]})),
            update(1, json!({"status": "done", "description": "why"})),
            update(1, json!({"tags": ["other"]})),
        ],
    );
    home.ok(&["accept", "2", "3", "4"]);
    assert_has!(home.fails(&["accept", "5"]), "(tags)");
    let item = home.json(&["show", "1"]);
    assert_eq!(
        (&item["status"], &item["tags"]),
        (&json!("done"), &json!(["cache"]))
    );
}

#[test]
fn compacting_neither_hides_a_conflict_nor_makes_one() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "changed"]);
    home.ok(&["todo", "add", "untouched"]);
    let cancel = json!({"status": "cancelled"});
    home.propose("", &[update(1, cancel.clone()), update(2, cancel)]);
    home.ok(&["todo", "start", "1"]);
    home.ok(&["compact", "--yes"]);
    assert_has!(home.fails(&["accept", "3"]), "conflict");
    home.ok(&["accept", "4"]);
}

#[test]
fn closing_a_todo_takes_along_only_what_its_author_could_know_of() {
    let cases: [(&[&str], &str); 4] = [
        (
            &["todo", "move", "3", "--under", "1"],
            "#3 was put under #1",
        ),
        (
            &["todo", "move", "4", "--under", "2"],
            "#5 was put under #1",
        ),
        (&["todo", "reopen", "2"], "#2 was put under #1 or reopened"),
        (
            &["todo", "add", "new", "--under", "1"],
            "#8 was put under #1",
        ),
    ];
    for (change, conflict) in cases {
        let home = Sandbox::new();
        for line in [
            "todo add A",
            "todo add finished --under 1",
            "todo add B",
            "todo add closed",
            "todo done 2 4",
            "todo add open --under 4",
            "todo add known --under 1",
        ] {
            home.ok(&line.split(' ').collect::<Vec<_>>());
        }
        home.propose("", &[update(1, json!({"status": "done"}))]);
        home.ok(&["todo", "start", "6"]);
        assert!(!home.ok(&["show", "7"]).contains("conflict"));
        home.ok(change);
        assert_has!(home.fails(&["accept", "7"]), conflict);
    }
}

#[test]
fn a_draft_that_reaches_into_another_project_names_it_and_asks() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "theirs"]);
    home.project = home.write("other/file", "").parent().unwrap().into();
    home.propose(
        "",
        &[
            json!({"kind": "todo", "op": "delete", "target": 1}),
            update(1, json!({"title": "ours"})),
            json!({"kind": "todo", "input": {"title": "step", "parentId": 1}}),
        ],
    );
    for id in ["2", "3", "4"] {
        assert_has!(
            home.ok(&["show", id]),
            "#1 belongs to another project, ~/larder"
        );
        assert_has!(home.fails(&["accept", id]), "~/larder", "--force");
    }
    home.ok(&["accept", "2", "--force"]);
}

#[test]
fn errors_in_json_carry_a_code() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    let start = update(1, json!({"status": "cancelled"}));
    home.propose("", &[start.clone(), start]);
    home.ok(&["decline", "2"]);
    home.ok(&["todo", "start", "1"]);
    let codes = |args: &[&str]| {
        let rows: Vec<Value> = serde_json::from_str(&home.run(args).stdout).unwrap();
        rows.iter()
            .map(|row| row["code"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        codes(&["accept", "2", "3", "9", "--json"]),
        ["already_decided", "conflict", "missing"]
    );
    assert_eq!(
        codes(&["accept", "3", "--revision", "2", "--json"]),
        ["stale"]
    );
    let code = |stderr: String| serde_json::from_str::<Value>(&stderr).unwrap()["code"].clone();
    assert_eq!(code(home.fails(&["show", "9", "--json"])), "missing");
    home.set("PI_SESSION_ID", "s1");
    assert_eq!(code(home.fails(&["accept", "3", "--json"])), "not_allowed");
}

#[test]
fn a_correction_shows_that_it_is_with_the_model_and_then_why_it_failed() {
    let mut home = Sandbox::new();
    home.propose("", &[crate::support::todo("one")]);
    home.script_model(&[]);
    let hold = home.write("model/hold", "");
    let mut child = home
        .command(&["revise", "1", "shorter"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    assert!(eventually(|| home.home.join("model/prompt-1").exists()));
    let card = home.ok(&["show", "1"]);
    assert!(
        card.contains("being revised") && !card.contains("not sent"),
        "{card}"
    );
    std::fs::remove_file(hold).unwrap();
    assert!(!child.wait().unwrap().success());
    assert_has!(
        home.ok(&["show", "1"]),
        "the revision failed",
        "reply-1",
        "shorter"
    );
}
