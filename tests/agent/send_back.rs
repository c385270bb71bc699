//! Corrections that go back to the agent, and the revisions with which it answers.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, source, todo},
};

const PLAN: &str = "Pick the plums.\n\nBoil for ten minutes.\n\nLabel the jars.";

fn proposed() -> (Sandbox, Peer) {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[source("Jam", PLAN)]);
    (sandbox, mcp)
}

fn revise(mcp: &mut Peer, content: &str) -> Result<String, String> {
    mcp.tool(
        "revise_draft",
        json!({"id": "1", "input": {"content": content}}),
    )
}

#[test]
fn notes_go_back_and_the_revision_answers_them_in_place() {
    let (sandbox, mut mcp) = proposed();
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    assert_has!(sandbox.ok(&["revise", "1", "be exact"]), "Sent #1 back");
    assert_eq!(
        sandbox.json(&["show", "1"])["sentBack"],
        json!([{"text": "be exact"}])
    );
    assert_has!(sandbox.ok(&["show", "1"]), "sent back to tester");
    assert_has!(sandbox.fails(&["revise", "1"]), "say what should change");
    assert_has!(
        mcp.news().unwrap(),
        "Sent back #1 Jam",
        "be exact",
        "> ten minutes",
        "too short",
        "revise_draft"
    );
    assert_has!(
        mcp.tool("draft_verdicts", json!({})).unwrap(),
        "sent it back",
        "too short"
    );

    let revised = PLAN.replace("ten", "twenty");
    assert_has!(revise(&mut mcp, &revised).unwrap(), "Revision 2");
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
    let draft = sandbox.json(&["show", "1"]);
    assert_eq!(draft["input"]["content"], revised);
    assert_eq!(draft["input"]["title"], "Jam");
    assert_eq!(draft["notes"][0]["answeredBy"], 2);
    assert_eq!(draft["sentBack"], Value::Null);
    assert_eq!(mcp.news(), None);

    sandbox.ok(&["accept", "1"]);
    let news = mcp.news().unwrap();
    assert!(
        news.contains("Accepted #1") && !news.contains("edited"),
        "{news}"
    );
}

#[test]
fn an_agent_revises_only_its_own_pending_drafts() {
    let (sandbox, mut mcp) = proposed();
    assert_has!(
        revise(&mut Peer::mcp(&sandbox), "Mine now.").unwrap_err(),
        "only its own"
    );
    for input in [json!({}), json!({"title": " "}), json!({"colour": "red"})] {
        let arguments = json!({"id": "1", "input": input});
        assert!(mcp.tool("revise_draft", arguments).is_err());
    }
    sandbox.ok(&["accept", "1"]);
    assert_has!(revise(&mut mcp, "Late.").unwrap_err(), "already accepted");
    assert_eq!(sandbox.json(&["show", "1"])["revision"], 1);
}

#[test]
fn a_newer_edit_by_the_person_is_never_replaced_unread() {
    let (mut sandbox, mut mcp) = proposed();
    sandbox.set("EDITOR", "sed -i s/plums/damsons/");
    sandbox.ok(&["edit", "1"]);
    sandbox.ok(&["revise", "1", "longer", "--to", "author"]);
    assert_has!(mcp.news().unwrap(), "[-plums-]{+damsons+}");
    sandbox.set("EDITOR", "sed -i s/jars/pots/");
    sandbox.ok(&["edit", "1"]);

    for _ in 0..2 {
        let refusal = revise(&mut mcp, PLAN).unwrap_err();
        assert_has!(refusal, "the user has changed it", "read_draft");
        assert!(!refusal.contains('3'), "{refusal}");
    }
    assert_has!(
        mcp.tool("read_draft", json!({"id": "1"})).unwrap(),
        "at revision 3",
        "pots"
    );
    let at = |revision| json!({"id": "1", "input": {"title": "Long jam"}, "revision": revision});
    assert!(mcp.tool("revise_draft", at(2)).is_err());
    mcp.tool("revise_draft", at(3)).unwrap();
    assert_has!(sandbox.json(&["show", "1"])["input"], "Long jam", "pots");
}

#[test]
fn a_revision_does_not_answer_what_the_agent_had_not_heard() {
    let (sandbox, mut mcp) = proposed();
    sandbox.ok(&["revise", "1", "first wish"]);
    mcp.news().unwrap();
    sandbox.ok(&["revise", "1", "second wish"]);
    let call = json!({"name": "revise_draft", "arguments": {"id": 1, "input": {"title": "New"}}});
    let news = mcp.rpc("tools/call", call)["result"]["content"][1]["text"].to_string();
    assert!(news.contains("second") && !news.contains("first"), "{news}");
    assert_eq!(
        sandbox.json(&["show", "1"])["sentBack"],
        json!([{"text": "second wish"}])
    );
}

#[test]
fn undo_takes_a_correction_back_and_the_agent_hears_that() {
    let (sandbox, mut mcp) = proposed();
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    sandbox.ok(&["revise", "1"]);
    mcp.news().unwrap();
    assert_has!(sandbox.ok(&["undo"]), "send-back of #1");
    assert_has!(mcp.news().unwrap(), "no longer needs your answer");
    sandbox.ok(&["revise", "1"]);
    assert_has!(mcp.news().unwrap(), "too short");
}

#[test]
fn the_model_can_take_over_what_the_author_never_answered() {
    let (mut sandbox, mut mcp) = proposed();
    let revised = source("Jam", &PLAN.replace("ten", "twenty"));
    sandbox.script_model(&[&json!({"drafts": [revised]}).to_string()]);
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    sandbox.ok(&["revise", "1", "be exact", "--to", "author"]);
    mcp.news().unwrap();
    sandbox.ok(&["revise", "1"]);
    assert_has!(sandbox.prompt(1), "be exact", "too short");
    let draft = sandbox.json(&["show", "1"]);
    assert_eq!(draft["notes"][0]["answeredBy"], 2);
    assert_eq!(draft["sentBack"], Value::Null);
    assert_has!(
        mcp.news().unwrap(),
        "no longer needs your answer",
        "{+twenty+}"
    );
}

#[test]
fn a_draft_without_an_agent_cannot_be_sent_back() {
    let sandbox = Sandbox::new();
    sandbox.propose("by a script", &[todo("Buy jars")]);
    assert_has!(
        sandbox.fails(&["revise", "1", "more", "--to", "author"]),
        "no agent session proposed it"
    );
}

#[test]
fn a_correction_is_redacted_and_compact_keeps_it_only_while_it_is_open() {
    let (sandbox, mut mcp) = proposed();
    let secret = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    sandbox.ok(&["revise", "1", &format!("quince, with {secret}")]);
    sandbox.ok(&["compact", "--yes"]);
    let news = mcp.news().unwrap();
    assert!(news.contains("quince") && !news.contains(&secret), "{news}");
    revise(&mut mcp, "Done.").unwrap();
    sandbox.ok(&["accept", "1"]);
    mcp.close();
    sandbox.ok(&["compact", "--yes"]);
    let stored = std::fs::read(sandbox.data.join("drafts.db")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("quince"));
}

#[test]
fn an_agent_that_waits_in_its_shell_is_given_the_correction() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CODEX_THREAD_ID", "t1");
    sandbox.propose("in a shell", &[todo("Buy jars")]);
    let mut wait = sandbox.command(&["wait", "1", "--timeout", "120"]);
    let waiting = wait
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_has!(sandbox.fails(&["revise", "1", "mine"]), "for the person");
    sandbox.unset("CODEX_THREAD_ID");
    sandbox.ok(&["revise", "1", "say how many"]);
    let ended = waiting.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert_has!(
        String::from_utf8_lossy(&ended.stderr),
        "say how many",
        "#1 was sent back to you"
    );
}

#[test]
fn a_draft_from_a_job_has_no_author_to_go_back_to() {
    let mut sandbox = Sandbox::new();
    sandbox.set("DRAFTS_TUI_JOB", "job-7");
    let call = json!({"type": "tool", "name": "propose_drafts", "arguments": {"drafts": [todo("By pi's tool")]}, "prompt": ""});
    Peer::bridge(&sandbox).ask(call);
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[source("Over MCP", PLAN)]);
    sandbox.set("PI_SESSION_ID", "s2");
    sandbox.propose("", &[todo("From pi's shell")]);
    sandbox.unset("PI_SESSION_ID");
    sandbox.unset("DRAFTS_TUI_JOB");

    for id in ["1", "2", "3"] {
        let refusal = sandbox.fails(&["revise", id, "--to", "author", "shorter"]);
        assert_has!(refusal, "cannot be sent back");
    }
    // While it runs, it can still mend its own work.
    let revision = json!({"id": "2", "input": {"title": "Mended"}});
    mcp.tool("revise_draft", revision).unwrap();
}

#[test]
fn a_correction_for_a_session_that_has_ended_says_that_nobody_is_listening() {
    let (sandbox, mcp) = proposed();
    assert_has!(
        sandbox.ok(&["revise", "1", "longer"]),
        "when that session next works"
    );
    assert_has!(sandbox.ok(&["show", "1"]), "has not revised it yet");

    drop(mcp);
    assert_has!(sandbox.ok(&["show", "1"]), "whose session has ended");
    assert_has!(sandbox.ok(&["revise", "1", "sweeter"]), "session has ended");
    let verdicts = Peer::mcp(&sandbox).tool("draft_verdicts", json!({"ids": ["1"]}));
    assert_has!(verdicts.unwrap(), "longer", "sweeter");
}
