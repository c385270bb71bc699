//! What goes into which thread.

use serde_json::{Value, json};

use crate::{assert_has, fake::Thread, hello, message, recording, support::todo, tool, user};

fn call(id: &str, name: &str, arguments: Value) -> Value {
    let block = json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
    message(json!({"role": "assistant", "content": [block]}))
}

fn result(id: &str, name: &str, text: &str, failed: bool) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    message(
        json!({"role": "toolResult", "toolCallId": id, "toolName": name, "content": content, "isError": failed}),
    )
}

#[test]
fn a_session_is_one_private_thread_titled_once() {
    let (sandbox, delta) = recording();
    let reply = json!([{"type": "thinking", "thinking": "Read it first"}, {"type": "text", "text": "Looking"}]);
    sandbox.pi(
        "s1",
        &[
            hello(),
            user("Trim the\npost"),
            message(json!({"role": "assistant", "content": reply})),
        ],
    );
    sandbox.pi(
        "s1",
        &[
            hello(),
            call("c1", "read", json!({"path": "a.md"})),
            result("c1", "read", "Hi", false),
        ],
    );
    sandbox.pi("s1", &[hello(), user("Thanks")]);
    let thread = delta.thread_with("Thanks");
    let lines = [
        "user: Trim the\npost",
        "thought: Read it first",
        "agent: Looking",
        "tool read completed: Hi",
        "user: Thanks",
    ];
    assert_eq!(thread.lines(), lines);
    assert_eq!(thread.entries()[3]["rawInput"], json!({"path": "a.md"}));
    assert_eq!(
        thread
            .updates()
            .filter(|update| update["sessionUpdate"] == "session_info_update")
            .count(),
        1
    );
    assert_eq!(
        (thread.title(), thread.source.as_str()),
        (Some("Trim the post"), "drafts-tui")
    );
    assert_eq!(
        (thread.visibility.as_deref(), thread.organization.as_deref()),
        (Some("private"), Some("org_current"))
    );
    sandbox.flush();
    assert_eq!(delta.threads().len(), 1);
    for shown in [sandbox.ok(&["delta", "status"]), sandbox.slash("s1", "")] {
        assert_has!(
            shown,
            "Qm0kT",
            "Trim the post",
            "https://delta.example/join/thread_Qm0kT"
        );
    }
}

#[test]
fn calls_that_share_an_id_stay_apart() {
    let (sandbox, delta) = recording();
    let first = [
        call("0", "read", json!({})),
        result("0", "read", "one", false),
    ];
    sandbox.pi("s1", &first);
    sandbox.pi(
        "s1",
        &[
            call("0", "bash", json!({})),
            result("0", "bash", "two", true),
        ],
    );
    assert_eq!(
        delta.thread_with("two").lines(),
        ["tool read completed: one", "tool bash failed: two"]
    );
}

#[test]
fn secrets_reach_neither_delta_nor_the_store() {
    let (mut sandbox, delta) = recording();
    let secret = ["gh", "p_", &"a1B2c3".repeat(6)].concat();
    let said = format!("use {secret} here");
    let reply = json!([{"type": "thinking", "thinking": said}, {"type": "text", "text": said}]);
    sandbox.pi(
        "s1",
        &[
            // The title is cut in the middle of the secret.
            user(&format!("{} {secret}", "word ".repeat(15))),
            message(json!({"role": "assistant", "content": reply})),
            call("c1", "bash", json!({"steps": [{"command": said}]})),
            result("c1", "bash", &said, false),
            tool("delta_store", json!({"text": said, "title": said})),
        ],
    );
    sandbox.script_model(&[&json!({"drafts": [todo("Better")]}).to_string()]);
    sandbox.ok(&["revise", &sandbox.propose(&said, &[todo(&said)])[0], &said]);
    sandbox.flush();
    assert_eq!(
        delta.received().matches("[REDACTED]").count(),
        11,
        "{}",
        delta.received()
    );
    assert!(!delta.received().contains(&secret[..10]));
    for file in std::fs::read_dir(&sandbox.data).unwrap().flatten() {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).contains(&secret[..10]),
            "{file:?} holds the secret"
        );
    }
}

#[test]
fn verdicts_follow_the_session_that_proposed() {
    let (mut sandbox, delta) = recording();
    sandbox.pi("s1", &[user("Plan it")]);
    sandbox.slash("quiet", "off");
    let own = sandbox.in_session("s1", |shell| {
        shell.propose("plan", &[todo("Measure"), todo("Guess")])
    });
    let quiet = sandbox.in_session("quiet", |shell| shell.propose("plan", &[todo("Unspoken")]));
    let loose = sandbox.propose("by hand", &[todo("Loose"), todo("Also loose")]);
    sandbox.script_model(&[&json!({"drafts": [todo("Measure twice")]}).to_string()]);
    sandbox.ok(&["revise", &own[0], "do it twice"]);
    sandbox.ok(&["accept", &own[0], &quiet[0], &loose[0]]);
    sandbox.ok(&["decline", &own[1], &loose[1]]);
    // No flush is asked for: a verdict starts its own.
    let lines = [
        "user: Plan it",
        "user: Revised #1 Measure: do it twice",
        "user: Accepted #1 Measure twice",
        "user: Declined #2 Guess",
    ];
    assert_eq!(delta.thread_with("Declined #2").lines(), lines);
    let review = delta.thread_with("Also loose");
    assert_eq!(
        review.lines(),
        ["user: Accepted #4 Loose", "user: Declined #5 Also loose"]
    );
    assert_eq!(
        (review.title(), delta.threads().len()),
        (Some("Review: Loose"), 2)
    );
}

#[test]
fn what_the_delta_tools_carry_is_not_recorded_again() {
    let (sandbox, delta) = recording();
    let events = [
        call("c1", "delta_read", json!({"thread": "theirs"})),
        result("c1", "delta_read", "their words", false),
    ];
    sandbox.pi("s1", &events);
    assert_eq!(
        delta.thread_with("not recorded").lines(),
        ["tool delta_read completed: (not recorded)"]
    );
    assert!(!delta.received().contains("their"));
}

#[test]
fn odd_and_huge_messages_block_nothing() {
    let (sandbox, delta) = recording();
    // Each of these takes six bytes in JSON, which makes the whole too much for one record.
    let huge = "\u{1}".repeat(3 << 20);
    let odd = [
        json!(null),
        json!({"role": "assistant", "content": [7, {"type": "toolCall"}]}),
        json!({"role": "user"}),
    ];
    sandbox.while_sending_waits(|| {
        sandbox.pi("s1", &[user(&"e\u{301}\u{302}\u{303}".repeat(90))]);
        sandbox.pi("s1", &odd.map(message));
        for answer in sandbox.pi("s1", &[user(&huge), user("last")]) {
            assert_eq!(answer["error"], Value::Null);
        }
    });
    sandbox.flush();
    let lines = delta
        .threads()
        .iter()
        .flat_map(Thread::lines)
        .collect::<Vec<_>>();
    assert_eq!(
        lines
            .iter()
            .map(|line| line.matches('\u{1}').count())
            .sum::<usize>(),
        huge.len()
    );
    assert_eq!(lines.last().unwrap(), "user: last");
}

#[test]
fn stored_text_keeps_its_title_and_role() {
    let (mut sandbox, delta) = recording();
    sandbox.pi(
        "s1",
        &[
            user("Begin"),
            tool(
                "delta_store",
                json!({"text": "Use FIFO", "title": "Decision"}),
            ),
        ],
    );
    sandbox.in_session("s1", |shell| {
        shell
            .run_with(&["delta", "store", "--role", "thought", "-"], "Or not")
            .ok()
    });
    let thread = delta.thread_with("Or not");
    assert_eq!(
        thread.lines(),
        [
            "user: Begin",
            "agent: # Decision\n\nUse FIFO",
            "thought: Or not"
        ]
    );
    sandbox.ok(&["delta", "store", "--title", " ", "On", "its", "own"]);
    assert_eq!(delta.thread_with("On its own").title(), Some("On its own"));
    assert_has!(sandbox.fails(&["delta", "store", " "]), "must not be empty");
}
