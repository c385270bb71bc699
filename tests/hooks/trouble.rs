//! A hook never breaks or holds up a turn.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::{
    assert_has,
    capture::{SUMMARY, fetch},
    model::PAGE,
    session::{
        PASSWORD, PLAN, Session, assert_no_file_holds, lock, saved_titles, spooled, with_secret,
    },
    support::{Sandbox, eventually, todo},
};

#[test]
fn bad_input_gets_no_reply_and_exit_0() {
    let sandbox = Sandbox::new();
    let event = |more: &str| format!(r#"{{"session_id": "../s", "cwd": "/nowhere", {more}}}"#);
    let inputs = [
        b"".to_vec(),
        b"\xff\xfe\x00".to_vec(),
        b"[]".to_vec(),
        b"{\"hook_event_name\": \"Stop\"".to_vec(),
        b"{\"hook_event_name\": \"UserPromptSubmit\", \"session_id\": 7}".to_vec(),
        "[".repeat(100_000).into_bytes(),
        event(r#""hook_event_name": "SomethingNew""#).into_bytes(),
        event(r#""hook_event_name": "UserPromptSubmit", "prompt": "cut \ud83d""#).into_bytes(),
        event(r#""hook_event_name": "Stop", "turn_id": "t", "transcript_path": "/""#).into_bytes(),
        event(r#""hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {}"#).into_bytes(),
        event(r#""hook_event_name": "PermissionRequest", "tool_name": "ExitPlanMode", "tool_input": {}"#).into_bytes(),
        event(r#""hook_event_name": "PostToolUse", "tool_name": "WebFetch", "tool_input": 1, "tool_response": 2"#).into_bytes(),
    ];
    for client in ["claude", "codex"] {
        for input in &inputs {
            assert_eq!(sandbox.run_with(&["hook", client], input.clone()).ok(), "");
        }
    }
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert!(saved_titles(&sandbox).is_empty());
}

#[test]
fn a_result_that_cannot_be_read_is_named_and_costs_no_news() {
    let sandbox = Sandbox::new();
    Session::codex(&sandbox).propose(&[todo("Buy jars")]);
    sandbox.ok(&["accept", "1"]);
    let event = json!({
        "hook_event_name": "PostToolUse", "session_id": "s1", "cwd": sandbox.project, "turn_id": "t1",
        "tool_name": "webrun", "tool_input": {"open": [{}]}, "tool_response": [],
    });
    let ran = sandbox.run_with(&["hook", "codex"], event.to_string());
    assert_has!(ran.stderr, "webrun", "ref_id");
    assert_has!(ran.ok(), "Accepted #1");
}

#[test]
fn nothing_happens_inside_our_own_model_calls_and_jobs() {
    for variable in ["DRAFTS_TUI_IDLE", "DRAFTS_TUI_JOB"] {
        let mut sandbox = Sandbox::new();
        sandbox.ok(&["top-of-mind", "prompt", "Wash your hands"]);
        sandbox.set(variable, "1");
        let claude = Session::claude(&sandbox);
        assert_eq!(claude.prompt(), "");
        fetch(&claude, PAGE, 200, "Boil the plums.");
        let plan = json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": PLAN}});
        assert!(claude.send("PermissionRequest", plan).is_null());
        assert!(!sandbox.data.join("hooks").exists());
    }
}

#[test]
fn with_the_store_locked_news_comes_once_and_captures_wait_redacted() {
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    claude.propose(&[todo("Buy jars")]);
    sandbox.ok(&["accept", "1"]);

    let writer = lock(&sandbox, "BEGIN IMMEDIATE");
    assert_has!(claude.prompt(), "Accepted #1");
    assert_eq!(claude.after_tools(), "");
    fetch(&claude, PAGE, 200, &with_secret("Boil the plums."));
    assert_eq!(spooled(&sandbox).len(), 2);
    assert_no_file_holds(&sandbox, PASSWORD);
    for entry in walkdir::WalkDir::new(sandbox.data.join("hooks")) {
        let mode = entry.unwrap().metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0);
    }

    drop(writer);
    assert_eq!(saved_titles(&sandbox), ["Buy jars", SUMMARY]);
    fs::remove_dir_all(sandbox.data.join("hooks/sessions")).unwrap();
    assert_eq!(claude.prompt(), "", "the store knows what was told");
}

#[test]
fn while_the_store_cannot_even_be_read_nothing_is_lost_or_withdrawn() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["top-of-mind", "rule", "Label each jar"]);
    let claude = Session::claude(&sandbox);
    assert_has!(claude.prompt(), "Label each jar");
    claude.propose(&[todo("Buy jars")]);
    sandbox.ok(&["accept", "1"]);

    let owner = lock(&sandbox, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    assert_eq!(claude.after_tools(), "");
    fetch(&claude, PAGE, 200, "Boil the plums.");
    drop(owner);
    assert_eq!(saved_titles(&sandbox), ["Buy jars", SUMMARY]);
    assert_has!(claude.after_tools(), "Accepted #1", "Label each jar");
}

#[test]
fn a_capture_outlasts_a_damaged_store_and_a_damaged_neighbour() {
    let sandbox = Sandbox::new();
    let store = sandbox.write("data/drafts.db", "not a database ".repeat(100));
    let claude = Session::claude(&sandbox);
    fetch(&claude, PAGE, 200, "Boil the plums.");
    assert_has!(sandbox.run(&["doctor"]).stdout, "not saved yet");

    fs::remove_file(store).unwrap();
    sandbox.write("data/hooks/spool/0.json", "{");
    assert!(eventually(|| {
        claude.prompt();
        sandbox.column(&["list"], "title") == [SUMMARY]
    }));
    assert_has!(sandbox.run(&["doctor"]).stdout, "could not be read");
}

#[test]
fn a_capture_that_the_store_refuses_is_kept_and_holds_up_no_other() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["drafts"]);
    let refusal = "CREATE TRIGGER refusal BEFORE INSERT ON items WHEN new.fields LIKE '%/jam%'
        BEGIN SELECT raise(ABORT, 'no room for jam'); END";
    let connection = lock(&sandbox, refusal);
    let claude = Session::claude(&sandbox);
    fetch(&claude, PAGE, 200, "Boil the plums.");
    fetch(&claude, "https://example.com/jelly", 200, "Strain it.");
    assert!(eventually(|| sandbox.column(&["list"], "id").len() == 1));
    let is_reported = || sandbox.run(&["doctor"]).stdout.contains("no room for jam");
    assert!(eventually(is_reported));

    connection.execute_batch("DROP TRIGGER refusal").unwrap();
    assert!(eventually(|| {
        claude.prompt();
        spooled(&sandbox).is_empty()
    }));
    assert!(saved_titles(&sandbox).contains(&SUMMARY.into()));
}

#[test]
fn a_spooled_file_that_cannot_be_opened_is_not_set_aside() {
    let sandbox = Sandbox::new();
    let entry = sandbox.data.join("hooks/spool/0.json");
    fs::create_dir_all(&entry).unwrap();
    assert_has!(
        sandbox.fails(&["hook", "save-spool"]),
        "0.json",
        "directory"
    );
    assert!(entry.exists());
}

#[test]
fn broken_settings_are_named_to_the_person() {
    let sandbox = Sandbox::new();
    sandbox.write("data/config.toml", "colour = 1");
    let reply = Session::claude(&sandbox).send("UserPromptSubmit", json!({}));
    assert_has!(reply["systemMessage"], "config.toml is not valid");
}
