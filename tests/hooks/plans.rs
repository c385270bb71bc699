//! Plan mode, beyond what the recordings hold.

use serde_json::{Value, json};

use crate::{
    assert_has,
    session::{
        PASSWORD, PLAN, Running, Session, assert_no_file_holds, edit, lock, long_plan,
        pending_plan, saved_titles, spooled, with_secret,
    },
    support::{Sandbox, pty::Terminal},
};

fn present(claude: &Session, plan: &str) -> Running {
    let event = json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": plan}});
    claude.start("PermissionRequest", event)
}

fn decision(hook: Running) -> Value {
    hook.reply()["hookSpecificOutput"]["decision"].take()
}

#[test]
fn an_answer_in_claudes_dialog_ends_the_draft_and_the_wait_at_the_next_event() {
    for next in ["PostToolBatch", "UserPromptSubmit", "Stop", "SessionEnd"] {
        let sandbox = Sandbox::new();
        let claude = Session::claude(&sandbox);
        let hook = present(&claude, PLAN);
        pending_plan(&sandbox, "ten minutes");
        claude.send("PostToolBatch", json!({"agent_id": "in the background"}));
        Session::both(&sandbox)[1].prompt();
        assert_eq!(sandbox.column(&["drafts"], "id"), [1]);

        assert!(claude.send(next, json!({})).is_null());
        assert_eq!(sandbox.json(&["drafts"]), json!([]));
        assert!(hook.reply().is_null());
        assert_eq!(claude.prompt(), "");
    }
}

#[test]
fn a_decline_denies_with_its_reason() {
    let sandbox = Sandbox::new();
    let hook = present(&Session::claude(&sandbox), PLAN);
    let id = pending_plan(&sandbox, "ten minutes");
    sandbox.ok(&["decline", &id, "--reason", "no plums this year"]);
    let decision = decision(hook);
    assert_eq!(decision["behavior"], "deny");
    assert_has!(decision["message"], "declined", "no plums this year");
}

#[test]
fn notes_on_an_approved_plan_go_with_it() {
    let sandbox = Sandbox::new();
    let hook = present(&Session::claude(&sandbox), PLAN);
    let id = pending_plan(&sandbox, "ten minutes");
    sandbox.ok(&["note", &id, "--quote", "plums", "only ripe ones"]);
    sandbox.ok(&["accept", &id]);
    let decision = decision(hook);
    assert_eq!(decision["behavior"], "allow");
    let plan = decision["updatedInput"]["plan"].as_str().unwrap();
    assert!(plan.starts_with(PLAN));
    assert_has!(plan, "only ripe ones");
}

#[test]
fn a_plan_that_cannot_be_queued_is_left_to_the_agents_own_dialog() {
    let sandbox = Sandbox::new();
    sandbox.write("data/drafts.db", "not a database ".repeat(100));
    let reply = present(&Session::claude(&sandbox), PLAN).reply();
    assert_has!(reply["systemMessage"], "could not be put up for review");
    assert_eq!(reply.as_object().unwrap().len(), 1);
}

/// Writes Codex's transcript, with these items in the turn `t1`.
fn transcribe(sandbox: &Sandbox, items: &[Value]) {
    let line = |turn: &str, item: &Value| {
        let payload = json!({"type": "item_completed", "turn_id": turn, "item": item});
        format!("{}\n", json!({"type": "event_msg", "payload": payload}))
    };
    let mut lines = line("t0", &plan_item("# An earlier turn's plan"));
    lines.extend(items.iter().map(|item| line("t1", item)));
    sandbox.write("rollout.jsonl", lines + "{\"type\": \"unfinis");
}

fn plan_item(text: &str) -> Value {
    json!({"type": "Plan", "id": "p", "text": text})
}

fn stop_with(codex: &Session, plan: &str) -> Running {
    let items = [plan_item(plan), json!({"type": "AgentMessage"})];
    transcribe(codex.sandbox, &items);
    codex.start("Stop", json!({"last_assistant_message": null}))
}

fn open_screen(sandbox: &Sandbox) -> Terminal {
    let mut screen = sandbox.terminal(&[], 100, 30);
    screen.sees("Drafts");
    screen
}

#[test]
fn codex_revises_its_plan_and_repeats_the_approved_one() {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    let codex = Session::codex(&sandbox);
    let first = with_secret(PLAN);
    let hook = stop_with(&codex, &first);
    let id = pending_plan(&sandbox, "ten minutes");
    sandbox.ok(&["revise", &id, "boil it longer"]);
    let reply = hook.reply();
    assert_eq!(reply["decision"], "block");
    assert_has!(reply["reason"], "boil it longer");

    let second = first.replace("ten", "twenty");
    let hook = stop_with(&codex, &second);
    assert_eq!(pending_plan(&sandbox, "twenty minutes"), id);
    edit(&sandbox, &id, "plums", "damsons");
    sandbox.ok(&["accept", &id]);
    let approved = second.replace("plums", "damsons");
    assert!(
        hook.reply()["reason"]
            .as_str()
            .unwrap()
            .ends_with(&approved)
    );
    assert!(stop_with(&codex, approved.trim()).reply().is_null());
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert_eq!(codex.prompt(), "");
    assert_no_file_holds(&sandbox, PASSWORD);
}

#[test]
fn an_unedited_approval_costs_codex_no_call_and_comes_with_the_next_prompt() {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    let codex = Session::codex(&sandbox);
    let hook = stop_with(&codex, PLAN);
    sandbox.ok(&["accept", &pending_plan(&sandbox, "ten minutes")]);
    let reply = hook.reply();
    assert_has!(reply["systemMessage"], "You approved this plan");
    assert!(reply["decision"].is_null());
    assert_has!(codex.prompt(), "Accepted #1");
    assert_eq!(codex.prompt(), "");
}

#[test]
fn with_no_screen_codex_does_not_wait_and_hears_the_verdict_later() {
    let sandbox = Sandbox::new();
    let codex = Session::codex(&sandbox);
    let reply = stop_with(&codex, PLAN).reply();
    assert_has!(reply["systemMessage"], "in the review queue as #1");
    assert!(reply["decision"].is_null());
    sandbox.ok(&["revise", "1", "boil it longer", "--to", "author"]);
    assert_has!(codex.prompt(), "boil it longer");

    stop_with(&codex, &PLAN.replace("ten", "twenty")).reply();
    assert_eq!(pending_plan(&sandbox, "twenty minutes"), "1");
    assert_eq!(codex.prompt(), "");
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn a_plan_that_was_answered_before_is_not_queued_again() {
    let sandbox = Sandbox::new();
    let answer = json!({"type": "AgentMessage"});
    let answered = [
        plan_item(PLAN),
        json!({"type": "HookPrompt"}),
        answer.clone(),
    ];
    for items in [&answered[..], &[answer]] {
        transcribe(&sandbox, items);
        assert!(Session::codex(&sandbox).stop().is_null());
    }
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn a_plan_outlasts_the_codex_that_left_it_in_the_queue() {
    let sandbox = Sandbox::new();
    let codex = Session::codex(&sandbox);
    stop_with(&codex, PLAN).reply();
    codex.send("SessionEnd", json!({}));
    sandbox.ok(&["accept", "1"]);
    assert_has!(codex.prompt(), "Accepted #1");
}

#[test]
fn a_repeat_with_another_secret_is_not_the_approved_plan() {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    let codex = Session::codex(&sandbox);
    let repeat_with = |secret: &str| {
        let hook = stop_with(&codex, &with_secret(PLAN));
        let id = pending_plan(&sandbox, "plums");
        edit(&sandbox, &id, "plums", "damsons");
        sandbox.ok(&["accept", &id]);
        assert_has!(hook.reply()["reason"], "damsons");
        let approved = with_secret(PLAN).replace("plums", "damsons");
        stop_with(&codex, &approved.replace(PASSWORD, secret))
    };
    let reply = repeat_with("aB3dE5fG$(date)7hJ9kL1m").reply();
    assert_has!(reply["systemMessage"], "would hide a command");
    let _hook = repeat_with("zY9xW7vU5tS3rQ1p");
    pending_plan(&sandbox, "damsons");
}

/// Codex's reply to a long plan, once the person has run these commands.
fn reason_after(person: impl Fn(&Sandbox)) -> String {
    let sandbox = Sandbox::new();
    let _screen = open_screen(&sandbox);
    let hook = stop_with(&Session::codex(&sandbox), &long_plan());
    pending_plan(&sandbox, "ten minutes");
    person(&sandbox);
    let reason = hook.reply()["reason"].as_str().unwrap().to_owned();
    assert!(reason.len() <= 9900, "{} bytes", reason.len());
    reason
}

#[test]
fn a_long_approved_plan_reaches_codex_as_a_diff_or_through_a_tool() {
    let reason = reason_after(|sandbox| {
        edit(sandbox, "1", "plums", "damsons");
        sandbox.ok(&["accept", "1"]);
    });
    assert_has!(reason, "-Pick the plums.", "+Pick the damsons.");
    let reason = reason_after(|sandbox| {
        edit(sandbox, "1", "Stir", "Skim");
        sandbox.ok(&["note", "1", "--quote", "plums", "only ripe ones"]);
        sandbox.ok(&["accept", "1"]);
    });
    assert_has!(
        reason,
        "read_draft",
        "#1",
        "draft_verdicts",
        "never the mask"
    );
}

#[test]
fn a_long_refusal_reaches_codex_through_tools() {
    let reason = reason_after(|sandbox| {
        edit(sandbox, "1", "Stir", "Skim");
        sandbox.ok(&["revise", "1", "boil it longer"]);
    });
    assert_has!(reason, "boil it longer", "read_draft", "whole plan again");
    let speech = "Boil it longer. ".repeat(700);
    let reason = reason_after(|sandbox| drop(sandbox.ok(&["revise", "1", &speech])));
    assert_has!(reason, "draft_verdicts", "whole plan again");
    let reason = reason_after(|sandbox| drop(sandbox.ok(&["decline", "1", "--reason", &speech])));
    assert_has!(reason, "draft_verdicts", "Do not carry it out");
}

#[test]
fn a_withdrawal_outlasts_a_locked_store() {
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    let hook = present(&claude, PLAN);
    pending_plan(&sandbox, "ten minutes");
    let writer = lock(&sandbox, "BEGIN IMMEDIATE");
    claude.send("SessionEnd", json!({}));
    assert_eq!(spooled(&sandbox).len(), 1);
    drop(writer);
    assert!(hook.reply().is_null());
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn a_locked_store_leaves_a_plan_to_codex() {
    let exclusive = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE";
    for statements in ["BEGIN IMMEDIATE", exclusive] {
        let sandbox = Sandbox::new();
        sandbox.ok(&["drafts"]);
        let _writer = lock(&sandbox, statements);
        let reply = stop_with(&Session::codex(&sandbox), PLAN).reply();
        assert_has!(reply["systemMessage"], "review: the store is locked");
    }
}

#[test]
fn a_verdict_is_handed_over_once_though_the_store_is_locked() {
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    let hook = present(&claude, PLAN);
    pending_plan(&sandbox, "ten minutes");
    hook.signal("-STOP");
    sandbox.ok(&["decline", "1"]);
    let writer = lock(&sandbox, "BEGIN IMMEDIATE");
    hook.signal("-CONT");
    assert_eq!(decision(hook)["behavior"], "deny");
    assert_eq!(claude.after_tools(), "");

    drop(writer);
    assert!(saved_titles(&sandbox).is_empty());
    std::fs::remove_dir_all(sandbox.data.join("hooks/sessions")).unwrap();
    assert_eq!(claude.prompt(), "", "the store knows what was told");
}

#[test]
fn a_verdict_that_is_there_opens_no_screen_and_a_declined_plan_is_recognised() {
    let sandbox = Sandbox::new();
    let codex = Session::codex(&sandbox);
    stop_with(&codex, PLAN).reply();
    sandbox.ok(&["decline", "1", "--reason", "no plums this year"]);
    let settings = "screen.open_command = 'touch \"$HOME/summoned\"; false'";
    sandbox.write("data/config.toml", settings);
    assert_has!(stop_with(&codex, PLAN).reply()["reason"], "declined");
    assert!(!sandbox.home.join("summoned").exists());

    let reply = stop_with(&codex, PLAN).reply();
    assert!(sandbox.home.join("summoned").exists());
    assert_has!(reply["systemMessage"], "much like #1", "no plums this year");
}
