//! Each way in which a gate ends, and what gating the same text again brings back.

use rustix::process::Signal;
use serde_json::json;

use crate::{assert_has, reply, support::Sandbox};

const MESSAGE: &str = "Fix the cache\n\nIt leaked.\n";

#[test]
fn an_accepted_text_is_printed_and_filed_only_with_keep() {
    let home = Sandbox::new();
    let waiter = home.gate(&[], MESSAGE);
    let id = waiter.id.clone();
    let draft = home.json(&["show", &id]);
    assert_eq!(draft["kind"], "text");
    assert_eq!(draft["title"], "Fix the cache");
    assert_eq!(draft["input"]["content"], MESSAGE);
    assert_has!(home.ok(&["show", &id]), "1/1 · #1 · text to approve");
    home.ok(&["skip", &id]);
    assert_eq!(home.approve(waiter), MESSAGE);
    assert_eq!(home.json(&["list"]), json!([]));
    assert_has!(home.fails(&["show", &id]), "was accepted", "not kept");

    let waiter = home.gate(&["--keep", "--title", "Commit"], "Another\n");
    assert_eq!(home.approve(waiter), "Another\n");
    assert_eq!(home.column(&["list"], "title"), ["Commit"]);
    assert_eq!(home.column(&["list"], "kind"), ["source"]);
    assert_has!(home.fails(&["undo"]), "the accept of #2 Commit");
}

#[test]
fn a_decline_gives_its_reason_and_the_notes() {
    let home = Sandbox::new();
    let waiter = home.gate(&[], MESSAGE);
    home.ok(&["note", &waiter.id, "--quote", "leaked", "Say what"]);
    home.ok(&["decline", &waiter.id, "--reason", "Too vague"]);
    assert_has!(waiter.ends_with(3), "Too vague", "> leaked\nSay what");

    let waiter = home.gate(&["--json"], MESSAGE);
    home.ok(&["decline", &waiter.id, "--reason", "Still vague"]);
    let ending = waiter.json();
    assert_eq!(ending["verdict"], "declined");
    assert_eq!(ending["reason"], "Still vague");
    assert_eq!(ending["notes"][0]["comment"], "Say what");
}

#[test]
fn send_back_returns_the_notes_with_no_model() {
    let home = Sandbox::new();
    let waiter = home.gate(&["--send-back"], MESSAGE);
    assert_has!(
        home.fails(&["revise", &waiter.id]),
        "say what should change"
    );
    home.ok(&["note", &waiter.id, "--quote", "leaked", "Say what"]);
    assert_has!(home.ok(&["revise", &waiter.id, "Shorter"]), "Sent back");
    assert_has!(waiter.ends_with(4), "Shorter\n\n> leaked\nSay what");
    assert_eq!(home.json(&["drafts"]), json!([]));

    let waiter = home.gate(&["--send-back", "--json"], MESSAGE);
    home.run_with(&["review", "--plain"], "r Once more\n").ok();
    let ending = waiter.json();
    assert_eq!(ending["verdict"], "sent_back");
    assert_eq!(ending["correction"], "Once more");
    assert_eq!(ending["notes"][0]["quote"], "leaked");
}

#[test]
fn the_draft_leaves_the_queue_when_nobody_waits() {
    let mut home = Sandbox::new();
    let waiter = home.gate(&[], MESSAGE);
    waiter.signal(Signal::TERM);
    assert_has!(
        waiter.ends_with(5),
        "no verdict",
        "nothing was passed on",
        "Run the command again"
    );
    assert_eq!(home.json(&["drafts"]), json!([]));

    let waiter = home.gate(&[], MESSAGE);
    let id = waiter.id.clone();
    waiter.signal(Signal::KILL);
    waiter.end();
    assert_eq!(home.json(&["drafts"]), json!([]));
    assert_has!(home.fails(&["accept", &id]), "withdrawn");
    assert_has!(home.fails(&["wait", &id]), "withdrawn");

    home.set("PI_SESSION_ID", "s1");
    let ran = home.run_with(&["gate", "--timeout", "0.05"], MESSAGE);
    assert_eq!((ran.code, ran.stdout.as_str()), (5, ""));
    assert_has!(ran.stderr, "The time ran out");
    assert_eq!(home.json(&["drafts"]), json!([]));
}

#[test]
fn the_same_text_comes_back_with_its_notes_and_revisions() {
    let mut home = Sandbox::new();
    let revised = "Fix the cache\n\nIt leaked handles.\n";
    home.script_model(&[&reply(revised)]);
    let waiter = home.gate(&[], MESSAGE);
    let id = waiter.id.clone();
    home.ok(&["revise", &id, "Say what leaked"]);
    home.ok(&["note", &id, "--quote", "handles", "Which?"]);
    waiter.signal(Signal::KILL);
    waiter.end();

    let waiter = home.gate(&[], MESSAGE);
    assert_eq!(waiter.id, id);
    let draft = home.json(&["show", &id]);
    assert_eq!(draft["revision"], 2);
    assert_eq!(draft["notes"][0]["comment"], "Which?");

    // A second caller gets a draft of its own, and so a verdict of its own.
    let other = home.gate(&[], MESSAGE);
    assert_eq!(home.approve(other), MESSAGE);
    assert_eq!(home.approve(waiter), revised);
}

#[test]
fn an_approval_is_used_once_and_cannot_be_undone() {
    let home = Sandbox::new();
    let waiter = home.gate(&[], MESSAGE);
    let id = waiter.id.clone();
    home.approve(waiter);
    assert_has!(home.fails(&["undo"]), "gate", "has ended");
    assert_eq!(home.json(&["drafts"]), json!([]));

    let waiter = home.gate(&["--title", "Again", "--markdown"], MESSAGE);
    assert_eq!(waiter.id, id);
    assert_eq!(home.json(&["show", &id])["title"], "Again");
    home.ok(&["decline", &id]);
    waiter.ends_with(3);

    home.ok(&["compact", "--yes"]);
    let waiter = home.gate(&[], MESSAGE);
    assert_ne!(waiter.id, id);
    assert_eq!(home.approve(waiter), MESSAGE);
}

#[test]
fn only_gate_makes_a_text() {
    let mut home = Sandbox::new();
    let input = json!({"title": "T", "content": "x"});
    let operation = json!({"kind": "text", "input": input}).to_string();
    assert_has!(home.run_with(&["propose"], operation).fails(), "gate");
    let item = json!({"kind": "text", "title": "T", "content": "x"}).to_string();
    home.run_with(&["import", "-"], item).fails();

    home.script_model(&[&reply("x"), &reply("x")]);
    home.fails(&["ai", "write something"]);
    assert!(!home.prompt(1).contains("Kind \"text\""));
    assert_eq!(home.json(&["drafts"]), json!([]));
    assert_eq!(home.json(&["list"]), json!([]));

    let waiter = home.gate(&[], MESSAGE);
    assert_eq!(home.column(&["drafts", "kind:text"], "id").len(), 1);
    let backup = home.home.join("backup.jsonl");
    home.ok(&["add", "A note"]);
    home.ok(&["export", "--to", crate::path(&backup)]);
    let other = Sandbox::new();
    other.ok(&["import", crate::path(&backup)]);
    assert_eq!(other.json(&["drafts"]), json!([]));
    drop(waiter);
}

#[test]
fn bad_input_is_refused_and_nothing_is_queued() {
    let home = Sandbox::new();
    assert_has!(home.run_with(&["gate"], " \n").fails(), "stdin is empty");
    let latin = home.run_with(&["gate"], &b"ok\ncaf\xe9"[..]);
    assert_has!(latin.fails(), "line 2 is not UTF-8");
    let utf16 = home.run_with(&["gate"], &b"\xff\xfea\0"[..]);
    assert_has!(utf16.fails(), "not UTF-8");
    assert_has!(home.fails(&["gate", "missing.md"]), "missing.md");
    assert_eq!(home.run_with(&["gate", "--timeout=-1"], "x").code, 2);
    assert_eq!(home.json(&["drafts"]), json!([]));
}
