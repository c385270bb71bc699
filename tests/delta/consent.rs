//! Off means that nothing is queued and nothing is sent, then or later.

use serde_json::json;

use crate::{assert_has, hello, installed, recording, support::todo, tool, user};

#[test]
fn recording_starts_off_and_nothing_from_then_is_ever_sent() {
    let (sandbox, delta) = installed();
    let delayed = user("private, and slow to reach the bridge");
    let answers = sandbox.pi(
        "s1",
        &[
            hello(),
            user("private"),
            tool("delta_store", json!({"text": "private"})),
        ],
    );
    assert_has!(answers[2]["error"], "recording is off", "/delta on");
    assert_has!(
        sandbox.fails(&["delta", "store", "private"]),
        "recording is off"
    );
    sandbox.ok(&["accept", &sandbox.propose("private", &[todo("private")])[0]]);
    sandbox.flush();
    assert_eq!(
        (&sandbox.status()["recording"], &sandbox.status()["queued"]),
        (&json!(false), &json!(0))
    );
    assert!(
        delta
            .calls()
            .iter()
            .all(|call| call.arguments == ["--json", "thread", "contract"])
    );

    sandbox.ok(&["delta", "on"]);
    sandbox.pi("s1", &[hello(), delayed, user("public")]);
    assert_eq!(delta.thread_with("public").lines(), ["user: public"]);
    assert!(!delta.received().contains("private,") && !delta.received().contains("\"private"));
}

#[test]
fn the_warning_is_given_once() {
    let (sandbox, _delta) = installed();
    assert!(!sandbox.ok(&["delta", "off"]).contains("erased"));
    assert_has!(
        sandbox.slash("s1", "on"),
        "on for this session",
        "Delta's servers and cannot be erased"
    );
    assert_eq!(
        sandbox.ok(&["delta", "on"]),
        "Delta recording is on by default.\n"
    );
}

#[test]
fn a_sessions_choice_is_remembered_and_beats_the_default() {
    let (sandbox, delta) = installed();
    let delayed = user("too early");
    sandbox.slash("chosen", "on");
    sandbox.pi("chosen", &[hello(), delayed, user("wanted")]);
    sandbox.pi("other", &[hello(), user("unasked")]);
    sandbox.ok(&["delta", "on"]);
    sandbox.slash("refused", "off");
    sandbox.pi("refused", &[hello(), user("unwanted")]);
    sandbox.flush();
    assert_eq!(
        delta
            .threads()
            .iter()
            .map(|thread| thread.lines())
            .collect::<Vec<_>>(),
        [["user: wanted"]]
    );
    let recording =
        |session| sandbox.json(&["delta", "status", "--session", session])["recording"].clone();
    assert_eq!(
        [
            recording("chosen"),
            recording("other"),
            recording("refused")
        ],
        [true, true, false]
    );
}

#[test]
fn the_environment_always_wins() {
    let (mut sandbox, delta) = recording();
    sandbox.set("PI_DELTA_RECORD", "0");
    assert_has!(sandbox.slash("s1", "on"), "PI_DELTA_RECORD=0 keeps it off");
    sandbox.pi("s1", &[hello(), user("hidden")]);
    assert_has!(
        sandbox.fails(&["delta", "store", "hidden"]),
        "PI_DELTA_RECORD=0"
    );
    assert_has!(sandbox.ok(&["delta", "status"]), "off (PI_DELTA_RECORD=0)");
    let ids = sandbox.in_session("s1", |shell| shell.propose("hidden", &[todo("hidden")]));
    sandbox.unset("PI_DELTA_RECORD");
    sandbox.ok(&["accept", &ids[0]]);
    sandbox.flush();
    assert!(delta.threads().is_empty());
}

#[test]
fn turning_off_holds_what_was_queued() {
    let (sandbox, delta) = recording();
    sandbox.while_sending_waits(|| {
        sandbox.pi("s1", &[user("queued while on")]);
        sandbox.ok(&["delta", "off"]);
    });
    sandbox.pi("s1", &[hello(), user("said while off")]);
    assert_has!(sandbox.run(&["delta", "flush"]).stderr, "held");
    assert_has!(
        sandbox.ok(&["delta", "status"]),
        "2 held while recording is off"
    );
    assert!(delta.threads().is_empty());
    sandbox.ok(&["delta", "on"]);
    assert_eq!(
        delta.thread_with("queued").lines(),
        ["user: queued while on"]
    );
}

#[test]
fn an_agent_cannot_turn_it_on() {
    let (mut sandbox, _delta) = installed();
    assert_has!(
        sandbox.in_session("s1", |shell| shell.fails(&["delta", "on"])),
        "is for the person"
    );
    assert_eq!(sandbox.status()["recording"], false);
}

#[test]
fn a_session_turned_off_in_pi_delta_db_stays_off() {
    let (mut sandbox, delta) = recording();
    let binding = sandbox.write(
        ".pi/agent/delta-db/old-1.json",
        r#"{"threadId":"T","enabled":false}"#,
    );
    sandbox.write(".pi/agent/delta-db/torn.json", r#"{"threadId":"T","enab"#);
    sandbox.write(".pi/agent/delta-db/willing.json", r#"{"threadId":"T"}"#);
    // The shell can speak for a session that the bridge has never seen.
    sandbox.in_session("old.1", |shell| shell.fails(&["delta", "store", "refused"]));
    let ids = sandbox.in_session("old.1", |shell| {
        shell.propose("refused", &[todo("refused")])
    });
    sandbox.ok(&["accept", &ids[0]]);
    sandbox.pi("old.1", &[hello()]);
    std::fs::remove_file(binding).unwrap();
    for session in ["old.1", "torn", "willing"] {
        sandbox.pi(session, &[hello(), user(session)]);
    }
    sandbox.flush();
    assert_eq!(
        delta
            .threads()
            .iter()
            .map(|thread| thread.lines())
            .collect::<Vec<_>>(),
        [["user: willing"]]
    );
    sandbox.slash("torn", "on");
    sandbox.pi("torn", &[user("asked for")]);
    assert_eq!(delta.thread_with("asked for").lines(), ["user: asked for"]);
}

#[test]
fn doctor_reports_what_pi_delta_db_left_unsent() {
    let (sandbox, delta) = installed();
    sandbox.write(".pi/agent/delta-db/outbox/a.jsonl", "{}\n{}\n");
    sandbox.write(".pi/agent/delta-db/outbox/b.jsonl", "{\"torn");
    assert_has!(
        sandbox.run(&["doctor"]).stdout,
        "3 records left unsent",
        "signed in"
    );
    delta.edit(|world| world.account = "signed_out".into());
    assert_has!(sandbox.run(&["doctor"]).stdout, "delta auth login");
}
