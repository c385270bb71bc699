//! pi goes on, whatever becomes of the child or the store.

use std::fs;

use serde_json::{Value, json};

use crate::{
    assert_has,
    harness::Pi,
    server::{bash, call, say},
    support::eventually,
};

/// Has `bash` captured, and the child's process ids noted.
fn capturing_bash() -> Pi {
    let pi = Pi::new();
    pi.write("data/config.toml", "[capture.tools]\nbash = \"output\"\n");
    pi.wrap_program("echo $$ >> ~/children; exec \"$program\" \"$@\"");
    pi
}

fn signal_child(signal: &str) -> Value {
    bash(&format!(
        "kill -{signal} $(tail -1 ~/children); echo during"
    ))
}

#[track_caller]
fn assert_saved(pi: &Pi, titles: &[&str]) {
    assert!(
        eventually(|| pi.column(&["list"], "title") == titles),
        "{}",
        pi.ok(&["list"])
    );
}

#[track_caller]
fn assert_goes_on(pi: &Pi, complaint: &str) {
    let ran = pi.print(&["one", "two"]);
    assert_eq!(ran.stdout, "Done.\n");
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    assert_has!(ran.stderr, "drafts-tui: ", complaint);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_missing_program_is_told_once() {
    let pi = capturing_bash();
    fs::remove_file(pi.home.join("wrapper")).unwrap();
    pi.model.will([bash("echo before")]);
    assert_goes_on(&pi, "ENOENT");
    assert_eq!(pi.model.requests().len(), 3);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_program_that_never_answers_is_told_once() {
    let mut pi = Pi::new();
    pi.unset("DRAFTS_TUI_WAIT_MS");
    pi.wrap_program("exec sleep 600");
    assert_goes_on(&pi, "does not answer");
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_bad_config_is_told_once() {
    let pi = Pi::new();
    pi.write("data/config.toml", "[capture]\nbash = 1\n");
    let ran = pi.print(&["one", "two"]);
    assert_eq!(
        (
            ran.stdout.as_str(),
            ran.stderr.matches("config.toml is not valid").count()
        ),
        ("Done.\n", 1)
    );
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_killed_or_hung_child_is_replaced_and_nothing_is_lost() {
    for signal in ["KILL", "STOP"] {
        let mut pi = capturing_bash();
        pi.set("DRAFTS_TUI_WAIT_MS", "6000");
        pi.ok(&["top-of-mind", "--global", "prompt", "Label every jar."]);
        pi.model.will([
            bash("echo before"),
            signal_child(signal),
            bash("echo after"),
            call("search_drafts", json!({"query": "during"})),
        ]);
        assert_goes_on(&pi, "pi goes on without it");
        assert_saved(&pi, &["before", "during", "after"]);
        assert_has!(pi.model.last().tool_results()[3], "#2 during");
        for pair in pi.model.requests().windows(2) {
            assert!(
                pair[1].messages().starts_with(pair[0].messages()),
                "{signal} broke the prompt cache"
            );
        }
    }
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn with_the_store_locked_pi_ends_and_the_capture_is_saved_later() {
    let mut pi = capturing_bash();
    pi.set("DRAFTS_TUI_WAIT_MS", "4000");
    pi.ok(&["top-of-mind", "--global", "prompt", "Label every jar."]);
    let lock = rusqlite::Connection::open(pi.data.join("drafts.db")).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    let save = call(
        "save_draft",
        json!({"title": "Late", "content": "But safe.", "sourceType": "user_news"}),
    );
    pi.model.will([bash("echo kept"), save, say("One.")]);
    assert_goes_on(&pi, "locked");
    assert_has!(pi.model.last().tool_results()[1], "still queued");
    assert_eq!(pi.model.last().count("Label every jar."), 4);
    drop(lock);
    assert_saved(&pi, &["kept"]);
    assert!(eventually(|| pi.column(&["drafts"], "id") == [2]));
}
