use rustix::process::Signal;
use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, eventually, source, todo},
};

fn reply(title: &str) -> String {
    json!({"drafts": [todo(title)]}).to_string()
}

fn home_with(titles: &[&str]) -> Sandbox {
    let home = Sandbox::new();
    home.propose(
        "plan",
        &titles.iter().map(|title| todo(title)).collect::<Vec<_>>(),
    );
    home
}

#[test]
fn accept_revise_decline_skip_quit_and_resume() {
    let mut home = home_with(&["one", "two", "three", "four", "five"]);
    home.script_model(&[&reply("better")]);
    let mut screen = home.terminal(&[], 120, 30);
    screen
        .sees("1/5")
        .press("a")
        .sees("2/5")
        .press("r")
        .sees("what should change")
        .press("first line\nsecond\r");
    screen
        .sees("revision 2")
        .sees("you said  first line")
        .sees("was two")
        .press("a")
        .sees("3/5")
        .press("s")
        .sees("4/5")
        .press("q");
    assert_eq!(screen.exit_code(), 0);
    screen.sees("Session paused. 3 draft(s) remain.");
    assert_has!(home.prompt(1), "first line\nsecond");

    let mut screen = home.terminal(&[], 120, 30);
    screen
        .sees("4/5")
        .sees("skipped earlier")
        .press("d")
        .sees("5/5")
        .press("a");
    screen.sees("Session finished. 1 skipped draft(s) remain. Review them later with drafts-tui drafts.").sees("3/5");
    screen
        .press("a")
        .sees("Session complete. No drafts remaining.")
        .sees("Nothing to review");
    screen
        .press("u")
        .sees("Undid the accept of #3 three")
        .sees("3/5");
    assert_eq!(home.column(&["list"], "title"), ["one", "better", "five"]);
}

#[test]
fn ai_reviews_its_own_session_and_returns_to_the_shell() {
    let mut home = home_with(&["older"]);
    home.script_model(&[&reply("fresh")]);
    let mut screen = home.terminal(&["ai", "something"], 100, 24);
    screen.sees("fresh").press("a");
    assert_eq!(screen.exit_code(), 0);
    screen.sees("Session complete. No drafts remaining.");
    assert_eq!(home.column(&["drafts"], "title"), ["older"]);
}

#[test]
fn a_held_key_and_a_paste_decide_nothing_but_fast_keys_all_count() {
    let home = home_with(&["one", "two", "three", "four", "five", "six"]);
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("1/6")
        .press("\x1b[200~add a dad\x1b[201~")
        .sees("paste was ignored")
        .press("aaaaaaaa")
        .sees("2/6")
        .press("dsa")
        .sees("5/6");
    assert_eq!(home.column(&["list"], "title"), ["one", "four"]);
    assert_eq!(home.column(&["drafts"], "title"), ["three", "five", "six"]);
}

#[test]
fn other_processes_never_move_the_selection_or_take_a_verdict() {
    let mut home = home_with(&["one", "two"]);
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("1/2");
    home.propose("later", &[todo("arrived")]);
    screen.sees("arrived").sees("1/2 · #1");
    home.set("EDITOR", "sed -i s/one/changed/");
    home.ok(&["edit", "1"]);
    screen.sees("revision 2");
    home.ok(&["decline", "1"]);
    screen
        .sees("already declined elsewhere")
        .press("")
        .press("a")
        .sees("decided nothing")
        .sees("2/2");
    assert_eq!(home.json(&["list"]), json!([]));
}

#[test]
fn a_conflict_is_applied_only_after_asking() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    home.propose(
        "",
        &[json!({"kind": "todo", "op": "update", "target": 1, "input": {"title": "new"}})],
    );
    home.set("EDITOR", "sed -i s/old/mine/");
    home.ok(&["edit", "1"]);
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("conflict")
        .press("a")
        .sees("anyway?")
        .press("n")
        .loses("anyway?");
    assert_eq!(home.json(&["show", "1"])["title"], "mine");
    screen.press("a").press("y").sees("Accepted #2");
    assert_eq!(home.json(&["show", "1"])["title"], "new");
}

#[test]
fn a_revision_runs_behind_the_review_and_can_be_cancelled() {
    let mut home = home_with(&["one", "two"]);
    home.script_model(&[&reply("never"), &reply("better")]);
    let hold = home.write("model/hold", "");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("1/2")
        .press(":revise my words\r")
        .sees("revising #1");
    assert!(eventually(|| home.home.join("model/prompt-1").exists()));
    screen
        .press("j")
        .sees("2/2")
        .press("d")
        .sees("1/2")
        .press("c")
        .sees("Cancelled");
    screen.press("r").sees("what should change").press("\r");
    assert!(eventually(|| home.home.join("model/prompt-2").exists()));
    std::fs::remove_file(hold).unwrap();
    screen.sees("revision 2").sees("better").sees("my words");
    screen
        .press("[")
        .sees("this is revision 1")
        .press("a")
        .sees("earlier revision")
        .press("R")
        .sees("revision 3");
    assert_eq!(home.column(&["drafts"], "title"), ["one"]);
}

#[test]
fn a_typed_correction_survives_a_failure_and_a_crash() {
    let mut home = home_with(&["one"]);
    home.set("DRAFTS_TUI_MODEL_COMMAND", "echo overloaded >&2; exit 1");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("1/1")
        .press("r")
        .press("keep this\r")
        .sees("overloaded")
        .press("r")
        .press(" and this")
        .sees("keep this and this");
    assert!(eventually(|| home
        .ok(&["show", "1"])
        .contains("keep this and this")));
    screen.signal(Signal::KILL).exit_code();
    home.terminal(&[], 100, 24)
        .sees("1/1")
        .press("r")
        .sees("what should change")
        .sees("keep this and this");
}

#[test]
fn with_no_model_the_screen_says_how_to_set_one_up_and_a_blank_draft_works() {
    let home = Sandbox::new();
    let mut screen = home.terminal(&[], 100, 30);
    screen
        .sees("Nothing to review yet")
        .press("n")
        .sees("No model is set up")
        .press("\x1b")
        .press(":blank todo\r")
        .sees("New todo draft");
    screen
        .press("\x13")
        .sees("title: must not be empty")
        .press("By hand\x13")
        .sees("Drafted #1")
        .press("a")
        .sees("Accepted #1 By hand");
}

#[test]
fn a_hand_edit_shows_its_secrets_before_it_is_saved() {
    let home = Sandbox::new();
    home.propose("", &[source("note", "body")]);
    let secret = format!("ghp_{}", "Zq8Lm3Vx7".repeat(4));
    let mut screen = home.terminal(&[], 120, 24);
    screen
        .sees("1/1")
        .press("e")
        .sees("Edit #1")
        .press(&format!(" {secret}\x13"))
        .sees("1 value will be redacted");
    screen.press("\x13").sees("1 value redacted");
    assert_eq!(home.json(&["show", "1"])["title"], "note [REDACTED]");
}

#[test]
fn a_backlog_is_filtered_marked_and_decided_in_one_step() {
    let home = Sandbox::new();
    for session in 0..3 {
        let titles = (0..100).map(|number| {
            todo(&format!(
                "{} {session}-{number}",
                if number % 2 == 0 { "stale" } else { "fresh" }
            ))
        });
        home.propose("", &titles.collect::<Vec<_>>());
    }
    let mut screen = home.terminal(&[], 120, 30);
    screen
        .sees("300 pending")
        .press("fstale\r")
        .sees("150 of 300")
        .press("M")
        .press("d")
        .sees("Decline 150 marked drafts?");
    screen
        .press("y")
        .sees("Declined 150 drafts")
        .press("\x1b")
        .sees("150 pending")
        .press("u")
        .sees("300 pending");
}

#[test]
fn remapped_keys_drive_the_hints_and_the_mouse_selects() {
    let home = home_with(&["one", "two"]);
    home.write("data/config.toml", "[keys]\naccept = \"ctrl-y\"");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("ctrl-y accept")
        .press("a")
        .press("\x1b[<0;8;4M")
        .sees("2/2")
        .press("\x19")
        .sees("Accepted #2");
    assert_eq!(home.column(&["list"], "title"), ["two"]);
    home.write("data/config.toml", "[keys]\nacept = \"y\"");
    home.terminal(&[], 100, 24).sees("keys.acept");
}

#[test]
fn the_palette_decides_neither_another_draft_nor_an_unseen_revision() {
    let mut home = home_with(&["one", "two"]);
    home.set("EDITOR", "sed -i s/one/changed/");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("1/2")
        .press(":decline 2\r")
        .sees("takes nothing")
        .press(":accept")
        .sees("Run an action");
    home.ok(&["edit", "1"]);
    screen
        .sees("revision 2")
        .press("")
        .press("\r")
        .sees("look again");
    assert_eq!(home.column(&["drafts"], "id"), [1, 2]);
    screen.press(":discard\r").sees("Declined #1");
}

#[test]
fn in_lines_a_verdict_typed_during_a_revision_is_dropped() {
    let mut home = home_with(&["one"]);
    home.script_model(&[&reply("unseen")]);
    let hold = home.write("model/hold", "");
    let mut screen = home.terminal(&["review", "--plain"], 100, 40);
    screen.sees("1/1").press("r fix\r").press("a\r");
    std::fs::remove_file(hold).unwrap();
    screen
        .sees("revision 2")
        .press("")
        .press("q\r")
        .sees("1 draft(s) remain");
}
