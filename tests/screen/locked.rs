//! The screen while another process holds the store's write lock.

use drafts_tui::tui::message::Write;
use rusqlite::Connection;
use rustix::process::Signal;
use serde_json::json;

use crate::{
    assert_has, home_with,
    support::{Sandbox, eventually},
};

fn lock(home: &Sandbox) -> Connection {
    let connection = Connection::open(home.data.join("drafts.db")).unwrap();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

#[test]
fn it_moves_types_and_searches_and_then_each_write_lands_once_in_order() {
    let mut home = home_with(&["one", "two", "three"]);
    home.ok(&["add", "a quokka"]);
    home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
    let mut screen = home.terminal(&[], 120, 30);
    screen.sees("1/3");
    let lock = lock(&home);
    screen.press("a").sees("Waiting to save the accept of #1");
    screen
        .press("d")
        .sees("your verdict on #1 is still being saved");
    screen
        .press("j")
        .sees("2/3")
        .press("s")
        .sees("and 1 more")
        .press("j")
        .sees("3/3");
    screen
        .press("r")
        .sees("what should change")
        .press("my words")
        .sees("│ my words")
        .press("\x1b");
    screen.press("/quokka").sees("1 hit").sees("· 10 s");
    drop(lock);
    screen.loses("Waiting to save");
    assert_eq!(home.column(&["history"], "action")[4..], ["accept", "skip"]);
    assert_eq!(home.column(&["drafts"], "skipped"), [true, false]);
    assert_has!(home.ok(&["show", "3"]), "my words");
}

#[test]
fn a_signal_waits_for_what_was_typed_to_be_saved() {
    for signal in [Signal::TERM, Signal::HUP] {
        let mut home = home_with(&["one"]);
        home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
        let mut screen = home.terminal(&[], 100, 24);
        screen.sees("1/1");
        let lock = lock(&home);
        screen
            .press("r")
            .sees("what should change")
            .press("keep me")
            .sees("Waiting to save what you typed");
        screen.press(" too").signal(signal);
        if signal == Signal::TERM {
            screen.sees("quit without saving");
        }
        drop(lock);
        assert_eq!(screen.exit_code(), 0);
        assert!(eventually(|| screen.is_restored()));
        assert_has!(home.ok(&["show", "1"]), "keep me too");
    }
}

#[test]
fn three_accepts_under_the_lock_accept_only_the_draft_that_was_shown() {
    let home = home_with(&["one", "two", "three"]);
    let mut story = home.story(100, 24);
    story.is_locked = true;
    story
        .type_at(600, "aaa")
        .wait(600)
        .sees("1/3")
        .sees("still being saved");
    story
        .unlock()
        .sees("2/3")
        .sees("Accepted #1")
        .lacks("still being saved")
        .lacks("Waiting");
    assert_eq!(home.column(&["list"], "title"), ["one"]);
}

#[test]
fn quitting_waits_and_can_be_called_off_or_forced() {
    let home = home_with(&["one"]);
    let mut story = home.story(100, 24);
    story.is_locked = true;
    story
        .press("rmy words\x03\x03")
        .sees("Waiting to save what you typed")
        .sees("esc stay");
    story
        .press("a")
        .sees("closes once all is saved")
        .press("\x1b")
        .sees("a accept");
    story
        .press("r")
        .sees("│ my words")
        .press("\x1bqq")
        .sees("lose the changes");
    assert!(!story.app.is_done());
    story.press("y");
    assert!(story.app.is_done());
    assert_has!(story.app.farewell(), "Not saved: what you typed\nmy words");
}

#[test]
fn a_late_reply_leaves_an_open_dialog_alone() {
    let home = home_with(&["one", "two"]);
    let mut story = home.story(100, 24);
    story.is_locked = true;
    story.press("E\x15\x13").press("jrmy words");
    story
        .unlock()
        .sees("what should change in #2")
        .sees("│ my words")
        .sees("Your text is kept");
    story.press("\x1bkE").sees("the text that you left unsaved");
    assert_eq!(home.json(&["show", "1"])["revision"], json!(1));
}

#[test]
fn typing_is_kept_within_a_second_and_not_after_each_key() {
    let home = home_with(&["one"]);
    let mut story = home.story(100, 24);
    story.press("r").type_at(100, &"word ".repeat(6)).wait(900);
    let keeps = story
        .writes()
        .iter()
        .filter(|write| matches!(write, Write::KeepText(..)))
        .count();
    assert!(
        (3..=5).contains(&keeps),
        "{keeps} commits for 30 keys in 3 seconds"
    );
    assert_has!(home.ok(&["show", "1"]), "word ".repeat(6).trim());
}

#[test]
fn a_write_that_is_refused_while_quitting_is_named_on_leaving() {
    let home = home_with(&["one", "two"]);
    let mut story = home.story(100, 24);
    story.is_locked = true;
    story.press("aq");
    home.ok(&["decline", "1"]);
    story.unlock();
    assert!(story.app.is_done());
    assert!(story.app.farewell().contains("#1 was already declined"));
}

#[test]
fn a_draft_that_comes_back_is_no_longer_said_to_be_with_the_model() {
    let home = home_with(&["one", "two"]);
    let mut story = home.story(100, 24);
    story.press("rshorter\r").sees("being revised").press("du");
    story.sees("1/2").lacks("being revised").sees("shorter");
}
