//! Stories of reviewing.

use crossterm::event::Event;
use serde_json::json;

use crate::{
    assert_has, home_with, reply,
    support::{Sandbox, source, todo},
};

#[test]
fn accept_revise_decline_skip_quit_and_resume() {
    let mut home = home_with(&["one", "two", "three", "four", "five"]);
    home.script_model(&[&reply("better")]);
    let mut story = home.story(120, 30);
    story
        .sees("1/5")
        .press("a")
        .sees("2/5")
        .press("r")
        .sees("what should change");
    story.press("first line\nsecond\r").finish_tasks();
    story
        .sees("revision 2")
        .sees("you said  first line")
        .sees("was two");
    story
        .press("a")
        .sees("3/5")
        .press("s")
        .sees("4/5")
        .press("q");
    assert!(story.app.is_done());
    assert_has!(story.app.farewell(), "Session paused. 3 draft(s) remain.");
    assert_has!(home.prompt(1), "first line\nsecond");

    let mut story = home.story(120, 30);
    story
        .sees("4/5")
        .sees("skipped earlier")
        .press("d")
        .sees("5/5")
        .press("a");
    story.sees("Session finished. 1 skipped draft(s) remain.");
    story
        .sees("3/5")
        .press("a")
        .sees("Session complete. No drafts remaining.")
        .sees("Nothing to review");
    story
        .press("u")
        .sees("Undid the accept of #3 three")
        .sees("3/5");
    assert_eq!(home.column(&["list"], "title"), ["one", "better", "five"]);
}

#[test]
fn other_processes_never_move_the_selection_or_take_a_verdict() {
    let mut home = home_with(&["one", "two"]);
    let mut story = home.story(100, 24);
    home.propose("later", &[todo("arrived")]);
    story.notice_changes().sees("arrived").sees("1/2 · #1");
    home.set("EDITOR", "sed -i s/one/changed/");
    home.ok(&["edit", "1"]);
    story
        .press("a")
        .sees("#1 has changed: it is at revision 2, not 1")
        .sees("revision 2 ─");
    home.ok(&["decline", "1"]);
    story.notice_changes().sees("already declined elsewhere");
    story.press("a").sees("decided nothing").sees("2/2");
    assert_eq!(home.json(&["list"]), json!([]));
}

fn home_with_a_conflict() -> Sandbox {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    home.propose(
        "",
        &[json!({"kind": "todo", "op": "update", "target": 1, "input": {"title": "new"}})],
    );
    home.set("EDITOR", "sed -i s/old/mine/");
    home.ok(&["edit", "1"]);
    home
}

#[test]
fn a_conflict_is_applied_only_after_asking() {
    let home = home_with_a_conflict();
    let mut story = home.story(100, 24);
    story
        .sees("conflict")
        .press("a")
        .sees("anyway?")
        .press("n")
        .lacks("anyway?");
    assert_eq!(home.json(&["show", "1"])["title"], "mine");
    story.press("ay").sees("Accepted #2");
    assert_eq!(home.json(&["show", "1"])["title"], "new");
}

#[test]
fn a_notice_or_a_question_ends_with_its_cause() {
    let home = home_with(&["one"]);
    let mut story = home.story(100, 24);
    story.press("a").sees("No drafts remaining");
    home.propose("more", &[todo("two"), todo("three")]);
    story
        .notice_changes()
        .sees("2 pending")
        .lacks("No drafts remaining");
    story.press("Md").sees("Decline 2 marked drafts?");
    home.ok(&["accept", "3"]);
    story
        .notice_changes()
        .lacks("marked drafts?")
        .sees("withdrawn");

    let home = home_with_a_conflict();
    let mut story = home.story(100, 24);
    story.press("a").sees("anyway?");
    home.ok(&["undo"]);
    story
        .notice_changes()
        .lacks("anyway?")
        .lacks("conflict")
        .sees("withdrawn");
}

#[test]
fn a_revision_runs_behind_the_review_and_can_be_cancelled() {
    let mut home = home_with(&["one", "two"]);
    home.script_model(&[&reply("better")]);
    let mut story = home.story(100, 24);
    story
        .press(":revise my words\r")
        .sees("revising #1")
        .sees("being revised")
        .lacks("not sent");
    story.wait(12_000).sees("revising #1 · 12 s");
    story
        .press("j")
        .sees("2/2")
        .press("d")
        .sees("1/2")
        .press("c")
        .sees("Cancelled")
        .sees("not sent");
    story
        .press("r")
        .sees("what should change")
        .press("\r")
        .finish_tasks();
    story
        .sees("revision 2")
        .sees("better")
        .sees("my words")
        .lacks("being revised");
    story
        .press("[")
        .sees("this is revision 1")
        .press("a")
        .sees("earlier revision");
    story.press("R").sees("revision 3");
    assert_eq!(home.column(&["drafts"], "title"), ["one"]);
}

#[test]
fn a_failed_revision_stays_on_its_draft_with_the_correction() {
    let mut home = home_with(&["one", "two"]);
    home.set("DRAFTS_TUI_MODEL_COMMAND", "echo overloaded >&2; exit 1");
    let mut story = home.story(160, 24);
    story
        .press("rkeep this\rj")
        .finish_tasks()
        .sees("overloaded");
    story
        .press("J")
        .lacks("overloaded")
        .press("k")
        .sees("overloaded");
    story.press("r and this").sees("keep this and this");
}

#[test]
fn a_correction_for_a_draft_that_changed_meanwhile_is_refused_and_kept() {
    let mut home = home_with(&["one"]);
    let mut story = home.story(120, 24);
    story.press("rshorter");
    home.set("EDITOR", "sed -i s/one/changed/");
    home.ok(&["edit", "1"]);
    story
        .notice_changes()
        .press("\r")
        .sees("Not sent: #1 has changed")
        .lacks("revising");
    story.press("r").sees("│ shorter");
}

#[test]
fn a_blank_draft_is_checked_before_it_is_saved() {
    let home = Sandbox::new();
    let mut story = home.story(100, 30);
    story
        .sees("Nothing to review yet")
        .press(":blank todo\r")
        .sees("New todo draft");
    story.press("\x13").sees("title: must not be empty");
    story
        .press("By hand\x13")
        .sees("Drafted #1")
        .press("a")
        .sees("Accepted #1 By hand");
}

#[test]
fn a_hand_edit_shows_its_secrets_before_it_is_saved() {
    let home = Sandbox::new();
    home.propose("", &[source("note", "body")]);
    let secret = format!(" ghp_{}", "Zq8Lm3Vx7".repeat(4));
    let mut story = home.story(120, 24);
    story.press("e").sees("Edit #1").event(Event::Paste(secret));
    story
        .press("\x13")
        .sees("1 value will be redacted")
        .press("\x13")
        .sees("1 value redacted");
    assert_eq!(home.json(&["show", "1"])["title"], "note [REDACTED]");
}

#[test]
fn typing_that_comes_before_the_editor_has_opened_goes_into_it() {
    let home = home_with(&["one"]);
    let mut story = home.story(100, 24);
    story.reads_are_slow = true;
    story.press("E and a dash");
    story.reads_are_slow = false;
    story.settle().sees("title: one and a dash");
}

#[test]
fn a_backlog_is_filtered_marked_and_decided_in_one_step() {
    let home = Sandbox::new();
    for session in 0..3 {
        let title = |number| {
            format!(
                "{} {session}-{number}",
                if number % 2 == 0 { "stale" } else { "fresh" }
            )
        };
        home.propose(
            "",
            &(0..100)
                .map(|number| todo(&title(number)))
                .collect::<Vec<_>>(),
        );
    }
    let mut story = home.story(120, 30);
    story
        .sees("300 pending")
        .type_at(150, "fstale\r")
        .sees("150 of 300");
    story
        .type_at(200, "Md")
        .wait(10)
        .sees("Decline 150 marked drafts?");
    story
        .press("y")
        .sees("Declined 150 drafts")
        .press("\x1b")
        .sees("150 pending");
    story.press("u").sees("300 pending");
}

#[test]
fn the_palette_decides_neither_another_draft_nor_an_unseen_revision() {
    let mut home = home_with(&["one", "two"]);
    home.set("EDITOR", "sed -i s/one/changed/");
    let mut story = home.story(100, 24);
    story
        .press(":decline 2\r")
        .sees("takes nothing")
        .press(":accept")
        .sees("Run an action");
    home.ok(&["edit", "1"]);
    story
        .notice_changes()
        .sees("revision 2")
        .press("\r")
        .sees("look again");
    assert_eq!(home.column(&["drafts"], "id"), [1, 2]);
    story.press(":discard\r").sees("Declined #1");
}

#[test]
fn no_size_panics_in_any_mode_or_hides_what_was_typed() {
    let home = Sandbox::new();
    home.propose(
        "",
        &[source(
            "日本語 😀",
            "| a | 日本 |\n|-|-|\n| 1 | 2 |\n\n> - ```\n>   \tx",
        )],
    );
    for keys in [
        "", "e", "?", "/a", "4", "4\r", "f", "z", "r", "md", "3", "/keepme",
    ] {
        let mut story = home.story(80, 24);
        story.press(keys);
        for (columns, rows) in [
            (1, 1),
            (2, 30),
            (5, 3),
            (6, 6),
            (9, 9),
            (200, 2),
            (64, 4),
            (40, 12),
            (80, 24),
        ] {
            story.resize(columns, rows);
        }
        story.sees(if keys == "/keepme" { "/ keepme" } else { "╯" });
    }
}
