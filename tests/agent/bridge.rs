//! The bridge's protocol and its slash commands.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::{Peer, fetched},
    support::{Sandbox, todo},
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

#[test]
fn slash_commands_answer_in_the_words_of_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["add", "Brine is five percent \u{1b}[2J salt"]);
    sandbox.ok(&["top-of-mind", "prompt", "Label every jar."]);
    sandbox.propose("plan", &[todo("Buy jars")]);
    let mut bridge = Peer::bridge(&sandbox);
    for (name, typed, line) in [
        ("drafts", "view #1", "show 1"),
        ("drafts-tui", "show 2 --revision 1", "show 2 --revision 1"),
        ("drafts", "search percent", "search percent"),
        ("drafts", "capture", "capture"),
        ("top-of-mind:prompt", "", "top-of-mind prompt"),
        ("top-of-mind:status", "", "top-of-mind status"),
        ("delta", "", "delta status --session s1"),
    ] {
        let printed = sandbox.ok(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(
            slash(&mut bridge, name, typed)["result"]["text"],
            printed.trim_end()
        );
    }
    assert_has!(
        slash(&mut bridge, "drafts", "")["result"]["text"],
        "Brine",
        "1 draft pending"
    );
    assert_has!(slash(&mut bridge, "drafts", "view")["error"], "<ID>");
}

#[test]
fn compact_waits_for_a_yes_and_undo_takes_back_a_delete() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["add", "Brine"]);
    let mut bridge = Peer::bridge(&sandbox);
    let deleted = slash(&mut bridge, "drafts", "rm 1 99");
    assert_has!(deleted["result"]["text"], "Deleted #1", "#99 was not found");
    assert_has!(
        slash(&mut bridge, "drafts", "compact")["result"]["question"],
        "for good?"
    );
    assert_has!(
        slash(&mut bridge, "drafts", "undo")["result"]["text"],
        "Undid the delete"
    );
    assert_eq!(sandbox.column(&["list"], "id"), [1]);
    let confirmed =
        json!({"type": "command", "name": "drafts", "typed": "compact", "confirmed": true});
    assert_has!(bridge.ask(confirmed)["result"]["text"], "Compacted");
}

#[test]
fn a_tool_call_between_slash_commands_is_the_agents() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    slash(&mut bridge, "save-source", "Mine");
    let arguments = json!({"title": "Found", "content": "Jam", "sourceType": "user_news"});
    bridge.ask(json!({"type": "tool", "name": "save_draft", "arguments": arguments, "prompt": ""}));
    slash(&mut bridge, "save-source", "Mine too");
    assert_eq!(sandbox.column(&["list"], "title"), ["Mine", "Mine too"]);
    assert_eq!(sandbox.column(&["drafts"], "title"), ["Found"]);
}

#[test]
fn a_request_that_lacks_its_folder_or_session_is_refused() {
    let sandbox = Sandbox::new();
    for field in ["cwd", "session"] {
        let mut bridge = Peer::bridge(&sandbox);
        bridge.scene.as_object_mut().unwrap().remove(field);
        assert_has!(
            slash(&mut bridge, "save-source", "Brine")["error"],
            &format!("missing field `{field}`")
        );
    }
    assert!(sandbox.column(&["list"], "id").is_empty());
}
