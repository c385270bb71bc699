//! What is particular to todos, bookmarks and jobs.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod filters;
mod jobs;
mod labels;
mod scheduler;
mod verbs;

use serde_json::json;
use support::{Sandbox, todo};

#[test]
fn one_request_gives_a_todo_a_bookmark_and_a_job_and_each_accept_takes_effect() {
    let mut home = Sandbox::new();
    home.ok(&[
        "bookmark",
        "add",
        "example.org/a",
        "--category",
        "systems/caching",
        "--tag",
        "eviction",
    ]);
    let bookmark = json!({"kind": "bookmark", "input": {"title": "Paper", "url": "https://example.org/b", "inQueue": true}});
    let job = json!({"kind": "job", "input": {"title": "Report", "prompt": "sum up", "schedule": "0 9 * * 1"}});
    home.script_model(&[
        &json!({"drafts": [todo("Plan"), bookmark, job]}).to_string(),
        "all is well",
    ]);
    let shown = home
        .run_with(&["ai", "set it up", "--plain"], "a\na\na\n")
        .ok();
    assert_has!(
        shown,
        "3/3",
        "09:00",
        "Monday",
        "model/script in ~/larder",
        "Session complete."
    );
    assert_has!(home.prompt(1), "systems/caching", "eviction");
    assert_eq!(home.column(&["todo", "list"], "title"), ["Plan"]);
    assert_eq!(home.json(&["bookmark", "next"])["id"], 3);
    assert!(
        home.json(&["job", "list"])[0]["nextRunAt"]
            .as_str()
            .unwrap()
            .ends_with("T09:00:00Z")
    );
    home.ok(&["job", "run", "4"]);
    assert_eq!(home.json(&["drafts"])[0]["input"]["content"], "all is well");
    assert_eq!(
        home.column(&["search", "paper"], "sourceUrl"),
        ["https://example.org/b"]
    );
}

#[test]
fn finishing_a_todo_finishes_what_is_under_it_by_draft_and_by_command() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "root"]);
    home.ok(&["todo", "add", "open", "--under", "1"]);
    home.ok(&["todo", "add", "dropped", "--under", "1"]);
    home.ok(&["todo", "cancel", "3"]);
    home.propose(
        "",
        &[json!({"kind": "todo", "op": "update", "target": 1, "input": {"status": "done"}})],
    );
    assert_has!(home.ok(&["show", "4"]), "to do → done", "☑ #2 open");
    for finish in [&["accept", "4"][..], &["todo", "done", "1"]] {
        home.ok(finish);
        assert_eq!(
            home.column(&["todo", "list"], "status"),
            ["done", "done", "cancelled"]
        );
        home.ok(&["undo"]);
    }
    home.ok(&["todo", "done", "2"]);
    assert!(home.json(&["show", "2"])["completedAt"].is_string());
    assert!(home.json(&["todo", "reopen", "2"])[0]["completedAt"].is_null());
}

#[test]
fn a_todo_moves_but_never_under_itself() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "a"]);
    home.ok(&["todo", "add", "b"]);
    home.ok(&["todo", "move", "1", "--under", "2"]);
    assert_eq!(home.ok(&["todo", "list"]), "☐ #2 b\n  ☐ #1 a\n");
    assert_has!(
        home.fails(&["todo", "move", "2", "--under", "1"]),
        "#1 is a step of #2, so #2 cannot go under it"
    );
    assert_has!(
        home.fails(&["todo", "move", "2", "--under", "2"]),
        "#2 cannot go under itself"
    );
    assert!(home.json(&["todo", "move", "1"])[0]["parentId"].is_null());
}

#[test]
fn a_known_address_is_flagged_and_accepting_loses_neither() {
    let home = Sandbox::new();
    home.ok(&[
        "bookmark",
        "add",
        "https://example.org/a",
        "--title",
        "Mine",
        "--tag",
        "old",
    ]);
    let twin = |title: &str| json!({"kind": "bookmark", "input": {"title": title, "url": "http://www.example.org/a/?utm_source=x", "tags": ["new"]}});
    home.propose("", &[twin("Theirs"), twin("Mine")]);
    assert_has!(home.ok(&["show", "2"]), "already saved as #1", "keeps both");
    assert_has!(home.ok(&["show", "3"]), "already saved as #1", "merges");
    home.ok(&["accept", "2", "3"]);
    assert_eq!(
        home.column(&["bookmark", "list"], "tags"),
        [json!(["old", "new"]), json!(["new"])]
    );
    assert_has!(
        home.fails(&["bookmark", "add", "javascript:alert(1)"]),
        "`javascript:alert(1)` is not a web address"
    );
}

#[test]
fn the_queue_gives_the_next_bookmark() {
    let home = Sandbox::new();
    home.ok(&["bookmark", "add", "example.org/a"]);
    home.ok(&["bookmark", "add", "example.org/b"]);
    home.ok(&["bookmark", "queue", "2"]);
    assert_eq!(home.column(&["bookmark", "queue"], "id"), [2]);
    for id in [2, 1] {
        assert_eq!(home.json(&["bookmark", "next"])["id"], id);
        assert!(home.json(&["bookmark", "done", &id.to_string()])[0]["consumedAt"].is_string());
    }
    assert!(home.json(&["bookmark", "next"]).is_null());
}

#[test]
fn finishing_asks_about_a_todo_that_was_put_under_it_later() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "root"]);
    home.propose(
        "",
        &[json!({"kind": "todo", "op": "update", "target": 1, "input": {"status": "done"}})],
    );
    home.ok(&["todo", "add", "late", "--under", "1"]);
    assert_has!(home.fails(&["accept", "2"]), "#3 was put under #1");
}

#[test]
fn one_address_in_two_spellings_is_one_bookmark() {
    let home = Sandbox::new();
    home.ok(&["bookmark", "add", "example.org/a"]);
    home.ok(&["bookmark", "add", "www.example.org/a/"]);
    home.ok(&[
        "bookmark",
        "add",
        "http://example.org/a",
        "--title",
        "Named",
    ]);
    assert_eq!(home.column(&["bookmark", "list"], "title"), ["Named"]);
}
