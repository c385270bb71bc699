//! Importing pi's session files.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::{Peer, fetched, result, with},
    support::Sandbox,
};

const URL: &str = "https://example.com/jam";

/// Writes a session in which each event is a tool call and its result.
fn write_session(sandbox: &Sandbox, id: &str, events: &[Value], tail: &str) {
    let mut lines =
        vec![json!({"type": "session", "version": 3, "id": id, "cwd": sandbox.project})];
    for (event, number) in events.iter().zip(1..) {
        let call = json!({"type": "toolCall", "id": format!("c{number}"), "name": event["toolName"], "arguments": event["input"]});
        let asked =
            json!({"role": "assistant", "provider": "local", "model": "old-1", "content": [call]});
        let mut answered = with(
            with(event.clone(), "role", json!("toolResult")),
            "toolCallId",
            call["id"].clone(),
        );
        answered
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "input");
        lines.extend(
            [asked, answered]
                .map(|message| json!({"type": "message", "timestamp": "2025-03-01T10:00:00Z", "message": message})),
        );
    }
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    sandbox.write(
        &format!(".pi/agent/sessions/--larder--/{id}.jsonl"),
        text + tail,
    );
}

fn cut_page() -> Value {
    let text = "The start of the page.\n\n---\nShowing 22 of 90 chars. Use responseId: \"f1\".";
    let details = json!({"responseId": "f1", "title": "Jam", "truncated": true});
    with(
        result("fetch_content", json!({"url": URL}), text),
        "details",
        details,
    )
}

fn run() -> Value {
    result(
        "ctx_execute",
        json!({"language": "shell", "code": "ls"}),
        "12 jars",
    )
}

#[test]
fn results_come_in_once_with_their_origin_and_date() {
    let sandbox = Sandbox::new();
    let private = result(
        "fetch_content",
        json!({"url": "https://example.com/inbox", "auth": true}),
        "Private.",
    );
    let failed = with(
        result("web_search", json!({"query": "x"}), "Failed."),
        "isError",
        json!(true),
    );
    write_session(
        &sandbox,
        "a-parent",
        &[cut_page(), run(), private, failed],
        "",
    );
    write_session(
        &sandbox,
        "b-fork",
        &[
            cut_page(),
            run(),
            result("web_search", json!({"query": "jelly"}), "Strain it."),
        ],
        "",
    );
    assert_eq!(sandbox.json(&["import"])["imported"], 3);
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["Jam", "ls", "Web search: jelly"]
    );
    let page = sandbox.json(&["show", "1"]);
    assert_eq!(
        [&page["session"], &page["model"]],
        ["a-parent", "local/old-1"]
    );
    assert_has!(
        page,
        "2025-03-01T10:00:00",
        "The start of the page.",
        "was not saved"
    );
    assert!(!page.to_string().contains("responseId"));
    sandbox.ok(&["delete", "2"]);
    assert_eq!(sandbox.json(&["import"])["imported"], 0);
}

#[test]
fn what_was_captured_live_is_not_added_or_cut_short() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    bridge.capture(with(
        fetched(URL, "The start of the page. And its end."),
        "details",
        json!({"responseId": "f1"}),
    ));
    bridge.capture(run());
    write_session(&sandbox, "s1", &[cut_page(), run()], "");
    assert_eq!(sandbox.json(&["import"])["duplicates"], 2);
    assert_eq!(sandbox.column(&["list"], "id"), [1, 2]);
    assert_has!(sandbox.json(&["show", "1"])["content"], "And its end.");
}

#[test]
fn a_live_capture_completes_an_imported_page() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "s0", &[cut_page()], "");
    sandbox.ok(&["import"]);
    Peer::bridge(&sandbox).capture(fetched(URL, "The start of the page. And its end."));
    assert_eq!(sandbox.column(&["list"], "id"), [1]);
    assert_eq!(
        sandbox.json(&["show", "1"])["content"],
        "The start of the page. And its end."
    );
}

#[test]
fn a_torn_line_is_named_and_the_rest_comes_in() {
    let sandbox = Sandbox::new();
    write_session(&sandbox, "s0", &[run()], "{\"type\":\"mess");
    assert_has!(sandbox.fails(&["import"]), "s0.jsonl line 4");
    assert_eq!(sandbox.column(&["list"], "title"), ["ls"]);
}

#[test]
fn an_old_session_reads_no_file_and_respects_capture_off() {
    let sandbox = Sandbox::new();
    sandbox.write("larder/notes.md", "Changed since.");
    write_session(
        &sandbox,
        "s0",
        &[
            result("ctx_index", json!({"path": "notes.md"}), "Indexed"),
            run(),
        ],
        "",
    );
    sandbox.ok(&["capture", "off"]);
    assert_eq!(sandbox.json(&["import"])["imported"], 0);
    sandbox.ok(&["capture", "on"]);
    sandbox.ok(&["import"]);
    assert_eq!(sandbox.column(&["list"], "title"), ["ls"]);
}

#[test]
fn a_renamed_field_is_named_and_not_passed_over() {
    for field in ["cwd", "role", "arguments", "toolCallId", "timestamp"] {
        let sandbox = Sandbox::new();
        write_session(&sandbox, "s0", &[run()], "");
        let file = sandbox.home.join(".pi/agent/sessions/--larder--/s0.jsonl");
        let session = std::fs::read_to_string(&file).unwrap();
        let renamed = session.replace(&format!("\"{field}\":"), "\"renamed\":");
        std::fs::write(file, renamed).unwrap();
        assert_has!(
            sandbox.fails(&["import"]),
            "s0.jsonl",
            &format!("`{field}`")
        );
        assert_eq!(sandbox.json(&["list"]), json!([]));
    }
}

#[test]
fn a_result_under_an_unknown_role_is_named() {
    let sandbox = Sandbox::new();
    let message = json!({"role": "tool", "toolCallId": "c1", "toolName": "ctx_execute"});
    let line = json!({"type": "message", "timestamp": "2025-03-01T10:00:00Z", "message": message});
    write_session(&sandbox, "s0", &[], &line.to_string());
    assert_has!(sandbox.fails(&["import"]), "s0.jsonl line 2", "`role`");
}

#[test]
fn text_that_the_model_indexed_waits_for_review_once() {
    let sandbox = Sandbox::new();
    let indexed = result("ctx_index", json!({"content": "My guess."}), "Indexed");
    Peer::bridge(&sandbox).capture(indexed.clone());
    write_session(&sandbox, "s0", &[indexed], "");
    sandbox.ok(&["import"]);
    assert_eq!(sandbox.column(&["drafts"], "title"), ["My guess."]);
    sandbox.ok(&["decline", "1"]);
    sandbox.ok(&["import"]);
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert_eq!(sandbox.json(&["list"]), json!([]));
}
