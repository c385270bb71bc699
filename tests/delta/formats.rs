//! Delta's answers, pi's messages and the records of an earlier version.

use serde_json::{Value, json};

use crate::{assert_has, fake::Mishap, installed, message, recording, user};

fn call(id: &str, name: &str) -> Value {
    let block = json!({"type": "toolCall", "id": id, "name": name, "arguments": {}});
    json!({"role": "assistant", "content": [block]})
}

fn result(id: &str, text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": content, "isError": false})
}

#[test]
fn a_field_that_delta_renames_pauses_sending_and_loses_nothing() {
    for (command, field) in [
        ("org list", "organizations"),
        ("org list", "current"),
        ("thread create", "thread_id"),
        ("thread status", "producer"),
        ("thread status", "next_sequence"),
        ("thread status", "url"),
        ("thread append", "sequence"),
        ("thread append", "disposition"),
    ] {
        let (sandbox, delta) = recording();
        delta.inject(command, usize::MAX, Mishap::Rename(field.to_owned()));
        sandbox.pi("s1", &[user("one")]);
        let missing = format!("missing field `{field}`");
        assert_has!(sandbox.last_error(), "paused", &missing, "update Delta");
        assert_eq!(sandbox.status()["queued"], 2);
        sandbox.flush();
        assert_eq!(delta.thread_with("one").lines(), ["user: one"]);
    }
}

#[test]
fn a_field_that_delta_renames_is_no_empty_list_or_thread() {
    let (sandbox, delta) = recording();
    sandbox.pi("s1", &[user("one")]);
    let thread = delta.thread_with("one").id;
    delta.inject("thread list", 0, Mishap::Rename("id".to_owned()));
    assert_has!(sandbox.fails(&["delta", "list"]), "missing field `id`");
    delta.inject("thread show", 0, Mishap::Rename("buffer".to_owned()));
    assert_has!(
        sandbox.fails(&["delta", "show", &thread]),
        "missing field `buffer`"
    );
}

#[test]
fn a_field_that_pi_renames_is_an_error_and_a_new_one_is_not() {
    let (sandbox, delta) = recording();
    let thought = json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}]});
    let prompt = json!({"role": "user", "content": "Hi"});
    for (whole, field) in [
        (&prompt, "role"),
        (&prompt, "content"),
        (&thought, "thinking"),
        (&call("c1", "bash"), "arguments"),
        (&result("c1", "Done"), "toolCallId"),
        (&result("c1", "Done"), "isError"),
        (&result("c1", "Done"), "text"),
    ] {
        let renamed = whole
            .to_string()
            .replace(&format!("\"{field}\":"), "\"renamed\":");
        let answers = sandbox.pi("s1", &[message(serde_json::from_str(&renamed).unwrap())]);
        assert_has!(answers[0]["error"], &format!("missing field `{field}`"));
    }
    let blocks =
        json!([{"type": "video"}, {"type": "image"}, {"type": "text", "text": "Look", "tone": 1}]);
    let news = [
        json!({"role": "bashExecution", "command": "ls"}),
        json!({"role": "user", "content": blocks, "mood": "calm"}),
    ];
    for answer in sandbox.pi("s1", &news.map(message)) {
        assert_eq!(answer["error"], Value::Null);
    }
    assert_eq!(delta.thread_with("Look").lines(), ["user: [image]\nLook"]);
}

#[test]
fn call_ids_that_look_like_secrets_stay_apart_and_unsent() {
    let (sandbox, delta) = recording();
    let [first, second] = ["a1B2c3", "d4E5f6"].map(|part| ["gh", "p_", &part.repeat(6)].concat());
    let messages = [
        call(&first, "read"),
        call(&second, "bash"),
        result(&first, "one"),
        result(&second, "two"),
    ];
    sandbox.pi("s1", &messages.map(message));
    assert_eq!(
        delta.thread_with("two").lines(),
        ["tool read completed: one", "tool bash completed: two"]
    );
    assert!(!delta.received().contains(&first));
}

#[test]
fn what_the_first_release_queued_is_sent_as_it_was_and_the_thread_goes_on() {
    let (sandbox, delta) = installed();
    let rows = include_str!("outbox-0.1.0.sql");
    std::fs::create_dir_all(&sandbox.data).unwrap();
    sandbox.sql(include_str!("../../assets/migrations/001-store.sql"));
    sandbox.sql(rows);
    // The clock may be behind that of the day on which the rows were written.
    sandbox
        .sql("UPDATE settings SET value = '2020-01-01T00:00:00Z' WHERE name = 'delta.recording'");
    assert_eq!(
        sandbox.ok(&["delta", "flush"]),
        "Sent 4 records; 0 queued.\n"
    );
    let calls = delta.calls();
    let sent: Vec<&str> = calls.iter().flat_map(|call| call.stdin.lines()).collect();
    assert_eq!(sent.len(), 4);
    assert!(
        sent.iter()
            .all(|record| rows.contains(&format!("'{record}'")))
    );

    let mut repeated = user("Trim the post");
    repeated["id"] = "e1".into();
    sandbox.pi(
        "s1",
        &[
            repeated,
            message(call("0", "bash")),
            message(result("0", "two")),
        ],
    );
    assert_eq!(
        delta.thread_with("two").lines(),
        [
            "user: Trim the post",
            "tool read completed: one",
            "tool bash completed: two"
        ]
    );
}
