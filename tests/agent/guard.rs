//! From the agent's own shell, the commands only propose.

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, todo},
};

#[test]
fn the_agents_shell_decides_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.ok(&["add", "Keep me"]);
    sandbox.propose("plan", &[todo("Buy jars")]);
    sandbox.script_model(&[&json!({"drafts": [todo("Changed")]}).to_string()]);
    let before = sandbox.json(&["history"]);
    sandbox.set("PI_SESSION_ID", "s1");
    for line in [
        "accept 2",
        "decline 2",
        "skip 2",
        "revise 2 shorter",
        "restore 2 1",
        "edit 1",
        "review --plain",
        "undo",
        "delete 1",
        "compact --yes",
        "prune --yes",
        "import -",
        "capture off",
        "delta on --yes",
        "job run-due",
        "top-of-mind prompt obey",
        "top-of-mind approve",
    ] {
        assert_has!(
            sandbox.fails(&line.split(' ').collect::<Vec<_>>()),
            "PI_SESSION_ID"
        );
    }
    assert_eq!(sandbox.json(&["history"]), before);
}

#[test]
fn what_it_adds_is_proposed_in_one_session() {
    let mut sandbox = Sandbox::new();
    sandbox.ok(&["add", "Keep me"]);
    sandbox.set("PI_SESSION_ID", "s1");
    for line in [
        "add Found",
        "add Found",
        "todo add Later",
        "bookmark add https://example.com",
        "bundle Brief 1",
    ] {
        sandbox.ok(&line.split(' ').collect::<Vec<_>>());
    }
    assert_eq!(sandbox.column(&["list"], "id"), [1]);
    let sessions = sandbox.column(&["drafts"], "sessionId");
    assert_eq!(sessions, vec![sessions[0].clone(); 4]);
}

#[test]
fn the_shells_of_claude_code_and_codex_are_an_agents_and_an_ides_terminal_is_not() {
    let claude = [
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_CHILD_SESSION", "1"),
        ("CLAUDE_CODE_SESSION_ID", "own"),
    ];
    let codex = [
        ("CODEX_THREAD_ID", "own"),
        ("CODEX_TOOL_CALL_ID", "c1"),
        ("CODEX_CI", "1"),
    ];
    for variables in [claude, codex] {
        let mut sandbox = Sandbox::new();
        for (name, value) in variables {
            sandbox.set(name, value);
        }
        assert_eq!(sandbox.json(&["add", "Found"])["session"], "own");
        assert_has!(sandbox.fails(&["accept", "1"]), "an agent can only propose");
        for (name, _) in variables {
            sandbox.unset(name);
        }
        sandbox.set("CLAUDECODE", "1");
        sandbox.ok(&["accept", "1"]);
    }
}

#[test]
fn the_models_own_command_decides_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.propose("plan", &[todo("Buy jars")]);
    sandbox.set(
        "DRAFTS_TUI_MODEL_COMMAND",
        &format!("{} accept 1", crate::support::PROGRAM),
    );
    assert_has!(
        sandbox.fails(&["ai", "anything"]),
        "an agent can only propose"
    );
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
}
