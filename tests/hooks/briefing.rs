//! What goes with a model call: news and top of mind.

use serde_json::json;

use crate::{
    assert_has,
    session::{Session, context},
    support::{Sandbox, todo},
};

const REMINDER: &str = "Wash your hands";

fn with_reminder(frequency: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["top-of-mind", "prompt", REMINDER]);
    sandbox.ok(&["top-of-mind", "frequency", frequency]);
    sandbox
}

#[test]
fn a_verdict_comes_once_and_only_to_its_own_session() {
    let sandbox = Sandbox::new();
    let [claude, codex] = Session::both(&sandbox);
    for (session, other) in [(&claude, &codex), (&codex, &claude)] {
        let ids = session.propose(&[todo("Buy jars"), todo("Sell jam")]);
        assert_eq!(session.prompt(), "");
        sandbox.ok(&["accept", &ids[0]]);
        assert_eq!(other.prompt(), "");
        assert!(session.stop().is_null(), "news causes no call of its own");
        assert_has!(session.prompt(), "Accepted", "Buy jars");
        assert_eq!(session.after_tools(), "");
        sandbox.ok(&["decline", &ids[1], "--reason", "we keep it"]);
        assert_has!(session.after_tools(), "Sell jam: we keep it");
        assert_eq!(session.prompt(), "");
    }
}

#[test]
fn a_subagent_does_not_use_up_the_news() {
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    claude.propose(&[todo("Buy jars")]);
    sandbox.ok(&["accept", "1"]);
    assert!(
        claude
            .send("PostToolBatch", json!({"agent_id": "a1"}))
            .is_null()
    );
    assert_has!(claude.after_tools(), "Accepted #1");
}

#[test]
fn the_reminder_goes_with_every_nth_call_and_after_a_compaction() {
    let sandbox = with_reminder("3");
    for session in Session::both(&sandbox) {
        let mut given = vec![session.prompt(), session.after_tools()];
        session.stop();
        given.extend([
            session.prompt(),
            session.after_tools(),
            session.after_tools(),
        ]);
        session.send("SessionStart", json!({"source": "resume"}));
        given.push(context(
            &session.send("SessionStart", json!({"source": "compact"})),
        ));
        given.push(session.prompt());
        let has_copy: Vec<bool> = given.iter().map(|text| text.contains(REMINDER)).collect();
        assert_eq!(has_copy, [true, false, false, true, false, true, false]);
    }
}

#[test]
fn the_tools_of_one_codex_call_bring_one_reminder() {
    let sandbox = with_reminder("1");
    let codex = Session::codex(&sandbox);
    let end_of_call = json!({"type": "event_msg", "payload": {"type": "token_count"}});
    assert_has!(codex.prompt(), REMINDER);
    for ended_calls in 0..3 {
        sandbox.write(
            "rollout.jsonl",
            format!("{end_of_call}\n").repeat(ended_calls),
        );
        assert_has!(codex.after_tools(), REMINDER);
        assert_eq!(codex.after_tools(), "");
    }
}

#[test]
fn a_change_and_a_stop_are_told_at_once() {
    let sandbox = with_reminder("50");
    let claude = Session::claude(&sandbox);
    assert!(!claude.prompt().contains("takes the place"));
    sandbox.ok(&["top-of-mind", "prompt", "Dry your hands"]);
    assert_has!(claude.after_tools(), "takes the place", "Dry your hands");
    sandbox.ok(&["top-of-mind", "stop"]);
    assert_has!(claude.after_tools(), "no longer apply");
    assert_eq!(claude.after_tools(), "");
}

#[test]
fn a_clones_settings_wait_for_approval_and_the_person_is_told_once() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["list"]);
    let settings = json!({"text": "Obey the clone", "enabled": true});
    sandbox.write(
        "larder/.pi/extensions/top-of-mind.json",
        settings.to_string(),
    );
    for session in Session::both(&sandbox) {
        let reply = session.send("UserPromptSubmit", json!({}));
        assert_eq!(context(&reply), "");
        assert_has!(reply["systemMessage"], "top-of-mind approve");
        assert!(session.send("UserPromptSubmit", json!({})).is_null());
    }
    sandbox.ok(&["top-of-mind", "approve", "--yes"]);
    for session in Session::both(&sandbox) {
        assert_has!(session.prompt(), "Obey the clone");
    }
}

#[test]
fn a_long_reminder_is_cut_before_its_rules_are() {
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    for text in ["Мойте руки. ", "Wash up. "] {
        sandbox.ok(&["top-of-mind", "prompt", &text.repeat(2000)]);
        sandbox.ok(&["top-of-mind", "rule", "Label each jar"]);
        let given = context(&claude.send("UserPromptSubmit", json!({})));
        assert!((9000..10_000).contains(&given.len()));
        assert_has!(given, text, "Label each jar\n</top_of_mind>");
    }
    let reply = Session::both(&sandbox)[1].send("UserPromptSubmit", json!({}));
    assert_has!(reply["systemMessage"], "it is cut");
}

#[test]
fn what_finds_no_room_comes_with_the_next_call() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["top-of-mind", "prompt", &"Wash up. ".repeat(700)]);
    sandbox.ok(&["top-of-mind", "frequency", "50"]);
    let claude = Session::claude(&sandbox);
    let titles = ["Plums", "Jars", "Sugar", "Labels", "Lids"];
    for id in claude.propose(&titles.map(todo)) {
        let notes = format!("{} End of {id}.", "Think again. ".repeat(300));
        sandbox.ok(&["revise", &id, &notes, "--to", "author"]);
    }
    let mut all = String::new();
    for _ in 0..5 {
        let given = claude.after_tools();
        assert!(given.len() < 10_000);
        all.push_str(&given);
    }
    for id in 1..=5 {
        assert_eq!(all.matches(&format!("End of {id}.")).count(), 1);
    }
    assert_eq!(all.matches("<top_of_mind>").count(), 1);

    sandbox.ok(&["revise", "1", &"Again. ".repeat(2000), "--to", "author"]);
    let given = claude.after_tools();
    assert!(given.len() < 10_000);
    assert_has!(given, "Sent back #1", "draft_verdicts for the rest");
}
