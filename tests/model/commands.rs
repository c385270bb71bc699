//! A command or pi as the model: what it is given, and that it is bounded.

use std::{fs, process::Command};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::{
    assert_has, reply,
    support::{PATH, PROGRAM, Sandbox, eventually, has_ended, path},
};

const AGENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/bin");

fn home_with(command: &str, settings: &str) -> Sandbox {
    let mut home = Sandbox::new();
    home.set("PATH", &format!("{AGENTS}:{PATH}"));
    home.write("reply", reply("Oil the gate"));
    let config = format!("[model]\ncommand = {}\n{settings}", json!(command));
    home.write("data/config.toml", config);
    home
}

fn noted(home: &Sandbox, name: &str) -> String {
    fs::read_to_string(home.home.join(name)).unwrap_or_default()
}

#[test]
fn a_command_runs_as_an_agent_in_an_empty_private_folder_that_is_then_removed() {
    let home = home_with("claude -p", "");
    home.ok(&["ai", "plan"]);
    let folder = noted(&home, "folder");
    let lines: Vec<&str> = folder.lines().collect();
    assert_eq!(lines.len(), 2, "{folder}");
    assert!(!fs::exists(lines[0]).unwrap());
    assert!(lines[1].starts_with("drwx------"));
    let environment = noted(&home, "environment");
    assert_has!(
        environment,
        "DRAFTS_TUI_AGENT=",
        "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"
    );
    assert!(!environment.contains("larder"));
}

#[test]
fn known_agents_get_their_safe_flags_however_the_line_is_written() {
    let claude =
        "[--tools][][--system-prompt][Do as the message says.][--safe-mode][--strict-mcp-config]";
    let by_path = format!("'{AGENTS}/claude' --print --model haiku");
    let cases = [
        ("claude -p", claude, "[-p]"),
        (&by_path, claude, "[--print][--model][haiku]"),
        ("A='b c' nice -n 1 claude -p 2>&1 | cat", claude, "[-p]"),
        ("timeout --signal TERM 60 claude -p", claude, "[-p]"),
        ("timeout -s KILL 60 codex exec", "[exec][--ephemeral]", "]"),
        ("env -C / A=/my/claude claude -p", claude, "[-p]"),
        ("{ claude -p; }", claude, "[-p]"),
        ("if true; then claude -p; fi", claude, "[-p]"),
        ("sh -c \"claude -p\"", claude, "[-p]"),
        ("nice sh -ec 'cd / && claude -p'", claude, "[-p]"),
        ("true && env A=1 claude -p", claude, "[-p]"),
        (
            "claude -p --tools Read",
            "[--system-prompt]",
            "[-p][--tools][Read]",
        ),
        (
            "codex exec -",
            "[exec][--ephemeral][--skip-git-repo-check]",
            "[-]",
        ),
        (
            "codex exec --ephemeral -",
            "[exec][--skip-git-repo-check]",
            "[--ephemeral][-]",
        ),
        (
            "pi -p",
            "[--append-system-prompt][][--no-tools][--no-mcp]",
            "[-p]",
        ),
    ];
    for (command, start, end) in cases {
        let home = home_with(command, "");
        home.ok(&["ai", "plan"]);
        let arguments = noted(&home, "arguments");
        assert!(
            arguments.starts_with(start) && arguments.ends_with(end),
            "{command}: {arguments}"
        );
    }
}

#[test]
fn the_project_and_the_plain_command_can_be_asked_for() {
    let home = home_with("claude -p", "in_project = true\nsafe_flags = false");
    home.ok(&["ai", "plan"]);
    assert!(noted(&home, "folder").starts_with(path(&home.project)));
    assert_eq!(noted(&home, "arguments"), "[-p]");
    assert!(!noted(&home, "environment").contains("CLAUDE_CODE"));

    let home = home_with("./model.sh", "");
    assert_has!(home.fails(&["ai", "plan"]), "model.in_project");
}

#[test]
fn pi_starts_no_mcp_server_and_a_renamed_field_is_an_error() {
    let home = home_with("", "");
    home.write("data/config.toml", "");
    let content = json!([{"type": "thinking"}, {"type": "text", "text": reply("Oil the gate")}]);
    let message = json!({"role": "assistant", "content": content, "provider": "p", "model": "m", "stopReason": "stop"});
    let event = json!({"type": "message_end", "message": message});
    let events = format!("an extension says hello\n{event}\n{{\"type\":\"agent_end\"}}\n");
    home.write("reply", &events);
    assert_eq!(home.column(&["ai", "plan"], "model"), ["p/m"]);
    assert_has!(noted(&home, "arguments"), "[--no-mcp]", "[--no-tools]");
    assert!(!noted(&home, "folder").contains("larder"));

    home.write("reply", events.replace("stopReason", "endReason"));
    assert_has!(home.fails(&["ai", "plan"]), "stopReason");
}

#[test]
fn endless_output_is_stopped_and_named() {
    for command in ["yes", "yes >&2", "trap '' PIPE TERM; yes; sleep 600"] {
        let home = home_with(command, "");
        assert_has!(home.fails(&["ai", "plan"]), "printed more than 16 MiB");
    }
}

#[test]
fn a_child_does_not_outlive_the_call() {
    let home = home_with("sleep 600 & echo $! >~/child; cat ~/reply", "");
    home.ok(&["ai", "plan"]);
    assert!(eventually(|| has_ended(&noted(&home, "child"))));

    let stubborn = "trap '' TERM; sleep 600 & echo $! >~/child; wait";
    let home = home_with(stubborn, "timeout_seconds = 1");
    assert_has!(home.fails(&["ai", "plan"]), "timed out", "timeout_seconds");
    assert!(eventually(|| has_ended(&noted(&home, "child"))));
}

#[test]
fn a_child_does_not_outlive_us_however_we_end() {
    for signal in [Signal::KILL, Signal::TERM] {
        let home = home_with("trap '' TERM; sleep 600 & echo $! >~/child; wait", "");
        let mut ai = home.command(&["ai", "plan"]);
        let mut ai = ai.env("TMPDIR", &home.home).spawn().unwrap();
        assert!(eventually(|| noted(&home, "child").ends_with('\n')));
        kill_process(Pid::from_child(&ai), signal).unwrap();
        assert!(!ai.wait().unwrap().success());
        assert!(eventually(|| has_ended(&noted(&home, "child"))));
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let home = home_with("kill -s HUP $PPID; cat ~/reply", "");
    let under_nohup = |arguments: &[&str]| {
        let mut nohup = Command::new("nohup");
        nohup
            .arg(PROGRAM)
            .args(arguments)
            .current_dir(&home.project);
        nohup.env_clear().envs(home.env.clone()).output().unwrap()
    };
    assert!(under_nohup(&["ai", "plan"]).status.success());
    assert_eq!(home.column(&["drafts"], "title"), ["Oil the gate"]);
    if cfg!(target_os = "linux") {
        // `doctor` listens for signals while it runs pi.
        home.write("hang-up", "");
        assert!(under_nohup(&["doctor"]).status.success());
    }
}

#[test]
fn the_command_line_shows_how_long_the_model_has_taken() {
    let mut home = Sandbox::new();
    home.script_model(&[&reply("Oil the gate"), &reply("Oil the hinge")]);
    for (arguments, title) in [
        (["ai", "--no-review", "plan"], "Oil the gate"),
        (["revise", "1", "the hinge"], "Oil the hinge"),
    ] {
        let hold = home.write("model/hold", "");
        let mut terminal = home.terminal(&arguments, 80, 24);
        terminal.sees("Asking the model… 2s");
        fs::remove_file(hold).unwrap();
        terminal.sees(title);
    }
}

#[test]
fn an_agent_that_cannot_be_given_its_flags_is_not_run() {
    for command in [
        "xargs claude -p",
        "sh -c claude",
        "echo \"$(pi --model m -p)\"",
        "sh -c \"sh -c 'codex exec'\"",
        "eval 'claude --print'",
    ] {
        let home = home_with(command, "");
        assert_has!(home.fails(&["ai", "plan"]), "model.safe_flags = false");
        assert_eq!(noted(&home, "arguments"), "", "{command}");
    }
}

#[test]
fn messages_name_the_script_its_folder_and_unread_input() {
    let home = home_with("sh model.sh", "");
    home.write("larder/model.sh", "cat ~/reply");
    let error = home.fails(&["ai", "plan"]);
    assert_has!(error, "model.sh failed", "model.in_project");

    let home = home_with("claude -p", "");
    assert_has!(home.run_with(&["ai", "x"], "text").stderr, "--file -");
    assert!(!home.run(&["ai", "x"]).stderr.contains("--file"));
}

#[test]
fn ollama_is_not_sent_a_prompt_that_it_would_cut() {
    let home = home_with("~/ollama run qwen3", "");
    std::os::unix::fs::symlink(format!("{AGENTS}/claude"), home.home.join("ollama")).unwrap();
    let large = home.run_with(&["ai", "--file", "-", "x"], "The gate. ".repeat(2000));
    assert_has!(large.fails(), "would cut", "model.context_tokens");
    home.ok(&["ai", "x"]);
}
