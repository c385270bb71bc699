//! The Delta pane, in a terminal.

use crate::{
    assert_has,
    fake::Mishap,
    installed,
    reading::with_threads,
    recording,
    support::{Sandbox, todo},
    user,
};

#[test]
fn without_delta_the_pane_says_so_and_reviewing_works() {
    let mut sandbox = Sandbox::new();
    sandbox.set("DRAFTS_TUI_DELTA", "~/missing");
    sandbox.propose("plan", &[todo("Measure")]);
    let mut screen = sandbox.terminal(&[], 120, 36);
    screen
        .sees("not installed")
        .press("a")
        .sees("Accepted")
        .press("3")
        .sees("Everything else works without it");
    assert_eq!(sandbox.column(&["list"], "title"), ["Measure"]);
}

#[test]
fn turning_on_asks_first_and_then_verdicts_are_recorded() {
    let (sandbox, delta) = installed();
    sandbox.propose("plan", &[todo("Measure")]);
    let mut screen = sandbox.terminal(&[], 120, 36);
    screen
        .sees("○ off")
        .press("3")
        .press("t")
        .sees("Record pi sessions")
        .press("n")
        .loses("Record pi sessions");
    assert_eq!(sandbox.status()["recording"], false);
    screen
        .press("t")
        .sees("erased")
        .press("y")
        .sees("● recording")
        .press("1")
        .press("a");
    assert_eq!(
        delta.thread_with("Accepted").lines(),
        ["user: Accepted #1 Measure"]
    );
    screen
        .press("3")
        .sees("Qm0kT")
        .sees("https://delta.example/join/thread_Qm0kT")
        .press("t")
        .sees("○ off");
}

#[test]
fn an_error_is_shown_and_retried_and_the_address_copied() {
    let (sandbox, delta) = recording();
    delta.inject("thread append", 0, Mishap::error("wrong_account", false));
    sandbox.pi("s1", &[user("Plan it")]);
    let mut screen = sandbox.terminal(&[], 120, 36);
    screen
        .sees("! 2 queued")
        .press("3")
        .sees("wrong_account")
        .press("r")
        .sees("● recording · 0 queued");
    screen
        .sees("https://delta.example")
        .press("y")
        .sees("Asked the terminal to copy the share URL");
    // The address in base64, as OSC 52 carries it.
    assert_has!(
        screen.bytes(),
        "aHR0cHM6Ly9kZWx0YS5leGFtcGxlL2pvaW4vdGhyZWFkX1FtMGtU"
    );
}

#[test]
fn threads_are_listed_searched_read_and_saved() {
    let (sandbox, _delta) = with_threads();
    let mut screen = sandbox.terminal(&[], 120, 36);
    screen
        .sees("● recording")
        .press("3")
        .press("l")
        .sees("2 threads")
        .press("\r")
        .sees("Évict the ghosts");
    screen
        .press("f")
        .sees("Search Delta's threads")
        .press("mention")
        .press("\r")
        .sees("1 thread")
        .loses("cache plan");
    screen.press("w").sees("Mention the cache");
    assert_eq!(sandbox.column(&["list"], "title"), ["Release notes"]);
}
