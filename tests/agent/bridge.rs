//! The bridge's protocol and its slash commands.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::{Peer, fetched},
    support::Sandbox,
};

fn slash(bridge: &mut Peer, name: &str, typed: &str) -> Value {
    bridge.ask(json!({"type": "command", "name": name, "typed": typed, "confirmed": false}))
}

#[test]
fn bad_lines_are_answered_and_the_next_is_served() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    bridge.write("not json");
    assert_has!(bridge.answer("")["error"], "not valid JSON");
    assert_has!(bridge.ask(json!({"type": "dance"}))["error"], "dance");
    // JavaScript writes an emoji that was cut in half like this.
    let event = json!({"id": "cut", "type": "capture", "scene": bridge.scene, "event": fetched("https://example.com", "Jam HALF")});
    bridge.write(&event.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(bridge.answer("cut")["error"], Value::Null);
    assert_eq!(sandbox.json(&["show", "1"])["content"], "Jam \u{fffd}");
}

#[test]
fn a_locked_store_holds_up_no_model_call_and_all_is_saved_before_the_end() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["top-of-mind", "prompt", "Label every jar."]);
    let lock = rusqlite::Connection::open(sandbox.data.join("drafts.db")).unwrap();
    lock.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        .unwrap();
    let mut bridge = Peer::bridge(&sandbox);
    for number in 0..20 {
        bridge.tell(json!({"type": "capture", "event": fetched(&format!("https://example.com/{number}"), &format!("Page {number}"))}));
    }
    assert_has!(
        bridge.ask(json!({"type": "context", "roles": ["user"]}))["result"]["text"],
        "Label every jar."
    );
    assert_eq!(bridge.ask(json!({"type": "ping"}))["error"], Value::Null);
    drop(lock);
    bridge.close();
    assert_eq!(sandbox.column(&["list"], "id").len(), 20);
}

#[test]
fn a_reminder_stays_put_and_never_parts_a_call_from_its_result() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["top-of-mind", "prompt", "Label every jar."]);
    let mut bridge = Peer::bridge(&sandbox);
    let mut place = |roles: &[&str], placement: &Value| {
        bridge.ask(json!({"type": "context", "roles": roles, "placement": placement}))["result"]["placement"].take()
    };
    let first = place(&["user"], &json!({}));
    assert_eq!(
        place(&["user"], &first),
        first,
        "a retried call is the same call"
    );
    assert_eq!(
        place(&["user", "assistant", "toolResult"], &first)["after"],
        json!([1, 3])
    );
    assert_eq!(
        place(&["assistant", "toolResult"], &first)["after"],
        json!([2])
    );
    assert_eq!(place(&[], &first)["after"], json!([0]));
}

#[test]
fn slash_commands_take_words_as_a_person_types_them() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    for typed in [
        "--odd title | -5 degrees, isn't it",
        "Link | https://example.com/jam is good",
        "Only text",
    ] {
        assert_eq!(
            slash(&mut bridge, "save-source", typed)["error"],
            Value::Null
        );
    }
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["--odd title", "Link", "Only text"]
    );
    assert_eq!(
        sandbox.json(&["show", "2"])["sourceUrl"],
        "https://example.com/jam"
    );
    assert_has!(
        slash(&mut bridge, "drafts", "search isn't -jam"),
        "--odd title"
    );
    assert_has!(
        slash(&mut bridge, "drafts", "export #1 -o ~/one.md"),
        "Exported 1"
    );
    assert!(sandbox.home.join("one.md").exists());
    assert_eq!(
        slash(&mut bridge, "drafts", "review")["result"]["review"],
        true
    );
    assert_has!(
        slash(&mut bridge, "drafts", "dance")["error"],
        "try /drafts"
    );

    slash(&mut bridge, "top-of-mind:prompt", "\"- Label every jar.\"");
    slash(&mut bridge, "top-of-mind:frequency", "3 --global");
    assert_has!(
        slash(&mut bridge, "top-of-mind:frequency", "0")["error"],
        "0"
    );
    assert_has!(
        slash(&mut bridge, "top-of-mind:prompt", "-")["error"],
        "write the text"
    );
    let status = sandbox.json(&["top-of-mind", "status"]);
    assert_eq!(
        [&status["text"], &status["sources"]["frequency"]],
        ["- Label every jar.", "global"]
    );
    slash(&mut bridge, "top-of-mind:prompt", "\"\"");
    assert_eq!(
        sandbox.json(&["top-of-mind", "status"])["text"],
        Value::Null
    );
}

#[test]
fn a_pi_that_an_agent_started_cannot_delete() {
    let mut sandbox = Sandbox::new();
    sandbox.ok(&["add", "Keep me"]);
    sandbox.set("PI_SESSION_ID", "outer");
    assert_has!(
        slash(&mut Peer::bridge(&sandbox), "drafts", "delete 1"),
        "only propose"
    );
    assert_eq!(sandbox.column(&["list"], "id"), [1]);
}
