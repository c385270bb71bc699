//! `submit_plan` over MCP and in the bridge, and how a screen is opened for an agent that waits.

use std::fs;

use drafts_tui::{
    base::id::Id,
    store::{Attending, Store},
};
use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::Peer,
    plans::{PLAN, edit},
    support::{Sandbox, eventually, todo},
};

/// It stands for an open screen, while the person uses the commands.
fn open_screen(sandbox: &Sandbox) -> Attending {
    let store = Store::open(&sandbox.data).unwrap();
    store.attend_as_screen().unwrap()
}

fn is_waited_for(sandbox: &Sandbox, id: i64) -> bool {
    let store = Store::open(&sandbox.data).unwrap();
    store.is_waited_for(Id(id)).unwrap()
}

#[track_caller]
fn until_shown(sandbox: &Sandbox, id: &str, text: &str) {
    assert!(eventually(|| sandbox
        .run(&["show", id])
        .stdout
        .contains(text)));
}

#[track_caller]
fn until_waited_for(sandbox: &Sandbox, id: i64) {
    until_shown(sandbox, &id.to_string(), "Make jam");
    assert!(is_waited_for(sandbox, id));
}

fn submit(mcp: &mut Peer, plan: &str) -> String {
    let params = json!({"name": "submit_plan", "arguments": {"plan": plan}, "_meta": {"progressToken": "p"}});
    mcp.start_rpc("tools/call", params)
}

/// The one text of a call's result. News would be a second.
#[track_caller]
fn result_of(mcp: &mut Peer, call: &str) -> String {
    let content = mcp.answer(call)["result"]["content"].take();
    assert_eq!(content[1], Value::Null);
    content[0]["text"].as_str().unwrap().to_owned()
}

fn set_command(sandbox: &Sandbox, command: &str) {
    let settings = format!("[screen]\nopen_command = {}\n", json!(command));
    sandbox.write("data/config.toml", settings);
}

#[test]
fn the_call_waits_for_each_verdict_and_holds_up_no_other() {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    let mut mcp = Peer::mcp(&sandbox);
    let call = submit(&mut mcp, PLAN);
    until_waited_for(&sandbox, 1);
    assert_has!(mcp.propose(&[todo("Buy jars")]), "#2");
    assert!(eventually(|| {
        mcp.news();
        let mut asides = mcp.asides.iter();
        asides.any(|aside| aside["params"]["message"] == "Waiting for your verdict on plan #1.")
    }));

    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    sandbox.ok(&["revise", "1"]);
    assert_has!(result_of(&mut mcp, &call), "sent plan #1 back", "too short");
    let revision = json!({"id": "1", "input": {"content": "x"}});
    assert_has!(mcp.tool("revise_draft", revision).unwrap_err(), "is a plan");

    let call = submit(&mut mcp, &PLAN.replace("ten", "twenty"));
    until_shown(&sandbox, "1", "revision 2");
    edit(&sandbox, "plums", "damsons");
    sandbox.ok(&["accept", "1"]);
    assert_has!(result_of(&mut mcp, &call), "approved", "damsons", "twenty");
    assert_eq!(mcp.news(), None);
}

#[test]
fn with_no_screen_the_call_returns_and_the_verdict_comes_later() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let reply = mcp.tool("submit_plan", json!({"plan": PLAN})).unwrap();
    assert_has!(reply, "#1 is queued", "no review screen", "End your turn");
    edit(&sandbox, "plums", "damsons");
    sandbox.ok(&["accept", "1"]);
    assert_has!(mcp.news().unwrap(), "Accepted #1", "{+damsons+}");
    assert_has!(
        mcp.tool("read_draft", json!({"id": "1"})).unwrap(),
        "damsons"
    );
    assert_has!(
        mcp.tool("submit_plan", json!({"plan": " "})).unwrap_err(),
        "empty"
    );
}

#[test]
fn closing_the_last_screen_ends_the_wait() {
    let sandbox = Sandbox::new();
    let screen = open_screen(&sandbox);
    let mut mcp = Peer::mcp(&sandbox);
    let call = submit(&mut mcp, PLAN);
    until_waited_for(&sandbox, 1);
    drop(screen);
    assert_has!(result_of(&mut mcp, &call), "no review screen");
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
}

#[test]
fn the_wait_ends_at_its_limit_and_in_a_job_at_once() {
    let mut sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    sandbox.set("DRAFTS_TUI_JOB", "job-7");
    sandbox.write("data/config.toml", "[mcp]\nwait_seconds = 9999\n");
    let reply = Peer::mcp(&sandbox).tool("submit_plan", json!({"plan": PLAN}));
    let reply = reply.unwrap();
    assert_has!(reply, "#1 has no verdict yet");
    assert!(!reply.contains("keep waiting"), "{reply}");

    sandbox.unset("DRAFTS_TUI_JOB");
    sandbox.write("data/config.toml", "[mcp]\nwait_seconds = 1\n");
    let mut mcp = Peer::mcp(&sandbox);
    let mut submit = || mcp.tool("submit_plan", json!({"plan": PLAN})).unwrap();
    assert_has!(
        submit(),
        "#2 has no verdict yet",
        "Do not start on it",
        "again with the same text"
    );
    sandbox.ok(&["accept", "2"]);
    assert_has!(submit(), "approved plan #2");
}

#[test]
fn a_verdict_after_a_cancel_an_exit_or_a_kill_is_news() {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    for id in 1..=3 {
        let mut mcp = Peer::mcp_in_session(&sandbox, "s1");
        let mut resumed = Peer::mcp_in_session(&sandbox, "s1");
        let call = submit(&mut mcp, PLAN);
        until_waited_for(&sandbox, id);
        let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": call}});
        match id {
            1 => mcp.write(&cancel.to_string()),
            2 => mcp.close(),
            _ => drop(mcp),
        }
        assert!(eventually(|| !is_waited_for(&sandbox, id)));
        sandbox.ok(&["decline", &id.to_string(), "--reason", "too late"]);
        assert_has!(
            resumed.news().unwrap(),
            &format!("Declined #{id}"),
            "too late"
        );
    }
}

#[test]
fn a_result_that_pi_did_not_receive_is_news() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    for (id, received) in [("1", true), ("2", false)] {
        let request = json!({"type": "tool", "name": "submit_plan", "arguments": {"plan": PLAN}, "prompt": "make jam", "isWatched": true});
        let call = bridge.tell(request);
        assert_has!(bridge.answer(&call)["progress"], "/drafts review");
        let listed = bridge
            .ask(json!({"type": "command", "name": "drafts", "typed": "", "confirmed": false}));
        assert_has!(listed["result"]["text"], "1 draft pending");
        sandbox.ok(&["decline", id]);
        assert_has!(bridge.answer(&call)["result"], "declined plan");

        bridge.ask(json!({"type": "ended", "call": call, "received": received}));
        let news = bridge.ask(json!({"type": "news"}))["result"].take();
        assert_eq!(news.is_null(), received, "{news}");
    }
}

#[test]
fn the_open_command_runs_as_the_person_and_its_failure_is_told() {
    let mut sandbox = Sandbox::new();
    set_command(
        &sandbox,
        "env > ~/env; pwd >> ~/env; echo no tmux >&2; exit 3",
    );
    sandbox.set("CODEX_THREAD_ID", "t1");
    let reply = Peer::mcp(&sandbox).tool("submit_plan", json!({"plan": PLAN}));
    assert_has!(
        reply.unwrap(),
        "#1 is queued",
        "open_command` failed",
        "no tmux"
    );
    let environment = fs::read_to_string(sandbox.home.join("env")).unwrap();
    assert_has!(environment, "DRAFTS_TUI_HOME", "/larder\n");
    assert!(!environment.contains("CODEX_THREAD_ID"));

    let gated = sandbox.run_with(&["gate", "--timeout", "0.1"], "Some text");
    assert_eq!(gated.code, 5);
    assert_has!(gated.stderr, "no tmux");
    assert_has!(sandbox.fails(&["wait", "1", "--timeout", "0.1"]), "no tmux");
}

#[test]
fn the_open_command_is_not_run_while_a_screen_is_open_or_for_a_job() {
    let mut sandbox = Sandbox::new();
    set_command(&sandbox, "touch ~/ran; false");
    sandbox.propose("", &[todo("Buy jars")]);
    sandbox.set("PI_SESSION_ID", "s1");
    let screen = open_screen(&sandbox);
    sandbox.fails(&["wait", "1", "--timeout", "0.1"]);
    drop(screen);
    sandbox.set("DRAFTS_TUI_JOB", "job-7");
    sandbox.fails(&["wait", "1", "--timeout", "0.1"]);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn a_plan_much_like_a_declined_one_is_told_so_at_once() {
    let sandbox = Sandbox::new();
    let submit = || Peer::mcp(&sandbox).tool("submit_plan", json!({"plan": PLAN}));
    submit().unwrap();
    sandbox.ok(&["decline", "1", "--reason", "no plums"]);
    assert_has!(submit().unwrap(), "much like #1", "no plums");
}

#[test]
fn a_plan_that_replaces_another_unasked_is_told_so() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let submit =
        |mcp: &mut Peer, plan: &str| mcp.tool("submit_plan", json!({"plan": plan})).unwrap();
    let shed = "# Paint the shed\n\nBuy green paint.\n";
    for _ in 0..2 {
        assert!(!submit(&mut mcp, PLAN).contains("replaced"));
    }
    assert_has!(
        submit(&mut mcp, shed),
        "replaced your earlier plan \"Make jam\""
    );

    sandbox.ok(&["revise", "1", "make it red"]);
    mcp.news().unwrap();
    assert!(!submit(&mut mcp, &shed.replace("green", "red")).contains("replaced"));
    sandbox.ok(&["revise", "1", "make it blue"]);
    mcp.news().unwrap();
    assert_has!(submit(&mut mcp, PLAN), "earlier plan \"Paint the shed\"");
}

#[test]
fn a_late_approval_says_to_go_ahead_and_its_undo_to_stop() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.tool("submit_plan", json!({"plan": PLAN})).unwrap();
    sandbox.ok(&["accept", "1"]);
    assert_has!(mcp.news().unwrap(), "Go ahead with it");
    let ask = |mcp: &mut Peer| mcp.tool("draft_verdicts", json!({"ids": ["1"]})).unwrap();
    assert_has!(ask(&mut mcp), "go ahead");
    assert!(!ask(&mut Peer::mcp(&sandbox)).contains("go ahead"));

    sandbox.ok(&["undo"]);
    assert_has!(mcp.news().unwrap(), "Stop work on it");
    edit(&sandbox, "plums", "damsons");
    sandbox.ok(&["accept", "1"]);
    assert_has!(mcp.news().unwrap(), "Go ahead with the edited version");
}

#[test]
fn an_agent_in_plan_mode_is_steered_to_that_modes_own_tool() {
    let sandbox = Sandbox::new();
    let listed = Peer::mcp(&sandbox).rpc("tools/list", json!({}));
    assert_has!(listed, "In plan mode", "ExitPlanMode");
}
