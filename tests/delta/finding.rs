//! Telling Zed's Delta from git-delta, and doing without it.

// A real Delta in /Applications is found before PATH, and must never be sent a test's records.
#![cfg(not(target_os = "macos"))]

use std::{fs, os::unix::fs::PermissionsExt};

use crate::{
    assert_has,
    fake::{FakeDelta, Identity},
    hello, installed,
    support::{Sandbox, path},
    user,
};

fn with_two_folders_on_path() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set(
        "PATH",
        &format!("{0}/first:{0}/second", path(&sandbox.home)),
    );
    sandbox
}

fn offers_delta_tools(sandbox: &Sandbox) -> bool {
    sandbox.pi("s1", &[hello()])[0]["result"]["tools"]
        .to_string()
        .contains("delta_store")
}

/// With git-delta alone the record waits. Once Zed's is behind it on PATH, that gets it.
fn record_past_git_delta(sandbox: &Sandbox) {
    sandbox.ok(&["delta", "on"]);
    sandbox.pi("s1", &[user("for Zed only")]);
    assert_has!(
        sandbox.fails(&["delta", "flush"]),
        "not installed",
        "git-delta"
    );
    assert_has!(
        sandbox.fails(&["delta", "search", "for", "Zed"]),
        "git-delta"
    );
    assert_has!(sandbox.run(&["doctor"]).stdout, "git-delta");
    assert!(!offers_delta_tools(sandbox));
    let delta = FakeDelta::at(sandbox, "second/delta");
    sandbox.flush();
    assert_eq!(delta.threads()[0].lines(), ["user: for Zed only"]);
}

#[test]
fn git_delta_first_on_path_is_sent_nothing() {
    let sandbox = with_two_folders_on_path();
    let git_delta = FakeDelta::at(&sandbox, "first/delta");
    git_delta.edit(|world| world.identity = Identity::GitDelta);
    record_past_git_delta(&sandbox);
    let calls = git_delta.calls();
    assert!(!calls.is_empty());
    assert!(calls.iter().all(|call| call.arguments == ["--json", "thread", "contract"] && call.stdin.is_empty()));
}

#[test]
#[ignore = "needs the path of the real git-delta in GIT_DELTA"]
fn the_real_git_delta_first_on_path_is_sent_nothing() {
    let (real, sandbox) = (
        std::env::var("GIT_DELTA").unwrap(),
        with_two_folders_on_path(),
    );
    let spy =
        format!("#!/bin/sh\necho \"$*|$(/bin/cat)\" >> \"$HOME/given\"\nexec '{real}' \"$@\"\n");
    fs::set_permissions(
        sandbox.write("first/delta", spy),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    record_past_git_delta(&sandbox);
    let given = fs::read_to_string(sandbox.home.join("given")).unwrap();
    assert!(
        given.lines().all(|line| line == "--json thread contract|"),
        "{given}"
    );
}

#[test]
fn a_delta_of_another_contract_is_named_and_sent_nothing() {
    let sandbox = with_two_folders_on_path();
    let (git_delta, delta) = (
        FakeDelta::at(&sandbox, "first/delta"),
        FakeDelta::at(&sandbox, "second/delta"),
    );
    git_delta.edit(|world| world.identity = Identity::GitDelta);
    let cases = [
        (Identity::TooOld, "too old"),
        (Identity::Contract(1, 7), "too old"),
        (Identity::Contract(9, 12), "too new"),
    ];
    for (identity, reason) in cases {
        delta.edit(|world| world.identity = identity);
        assert_has!(sandbox.fails(&["delta", "list"]), "second/delta", reason);
    }
}

#[test]
fn the_installers_place_is_tried_unless_a_path_is_given() {
    let mut sandbox = with_two_folders_on_path();
    let _delta = FakeDelta::at(&sandbox, ".local/delta.app/bin/delta");
    assert_has!(sandbox.run(&["delta", "list"]).stderr, "No threads");
    sandbox.set("DRAFTS_TUI_DELTA", "~/missing");
    assert_has!(
        sandbox.fails(&["delta", "list"]),
        "~/missing cannot be started"
    );
}

#[test]
fn the_tools_are_offered_only_with_delta() {
    let (sandbox, _delta) = installed();
    // The greeting gives Delta only a moment, which a busy machine can miss.
    assert!(crate::support::eventually(|| offers_delta_tools(&sandbox)));
    let bare = with_two_folders_on_path();
    assert!(!offers_delta_tools(&bare));
    assert_eq!(bare.status()["available"], false);
}
