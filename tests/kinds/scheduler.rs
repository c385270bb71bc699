//! A job that is accepted will run, or says why not. The crontab is the fake one in `tests/support/bin`.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::{Value, json};

use crate::{
    assert_has,
    jobs::{home_with, job, past},
    support::{PATH, PROGRAM, Sandbox, eventually, has_ended, path},
};

const NOTHING_YET: &str = "nothing will run yet";

fn weekly() -> Value {
    json!({"schedule": "0 9 * * 1"})
}

fn accepted(command: &str, timing: Value) -> Sandbox {
    let home = home_with(command, timing);
    home.ok(&["accept", "1", "--yes"]);
    home
}

fn read(home: &Sandbox, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(home.home.join(name)).unwrap_or_default()).into_owned()
}

/// Runs the crontab's last line as cron does, and says whether it succeeded.
fn cron_calls(home: &Sandbox) -> bool {
    let table = read(home, "crontab");
    let line = table.lines().last().unwrap().strip_prefix("* * * * * ");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &line.unwrap().replace("\\%", "%")]);
    shell.env_clear().env("HOME", &home.home).env("PATH", PATH);
    let output = shell.current_dir(&home.home).output().unwrap();
    output.status.success()
}

/// What `doctor` has against the jobs.
fn problem(home: &Sandbox) -> Option<String> {
    let findings: Vec<Value> =
        serde_json::from_str(&home.run(&["doctor", "--json"]).stdout).unwrap();
    let jobs = findings
        .iter()
        .find(|found| found["check"] == "jobs")
        .unwrap();
    (jobs["state"] != "ok").then(|| jobs["detail"].to_string())
}

fn state(home: &Sandbox) -> Value {
    home.column(&["job", "list"], "state").remove(0)
}

#[test]
fn our_line_is_added_once_and_taken_out_and_the_rest_stays() {
    let mut home = accepted("echo done", weekly());
    let theirs: &[u8] = b"MAILTO=me\n# caf\xe9\n\n# * * * * * drafts-tui job run-due\n\
        0 3 * * * backup && drafts-tui job run-due\n\
        * * * * * DRAFTS_TUI_HOME=/other drafts-tui job run-due\n";
    let table = home.write("crontab", theirs.strip_suffix(b"\n").unwrap());
    assert_has!(home.ok(&["job", "crontab", "--install"]), "Added");
    assert_has!(home.ok(&["job", "crontab", "--install"]), "already");
    home.set("CODEX_HOME", "/it's 100% mine");
    assert_has!(home.ok(&["job", "crontab", "--install"]), "Updated");
    let line = home.ok(&["job", "crontab"]);
    assert_has!(line, "100\\%");
    assert_eq!(
        fs::read(&table).unwrap(),
        [theirs, line.as_bytes()].concat()
    );
    assert_eq!(problem(&home), None);
    assert_has!(home.ok(&["job", "crontab", "--uninstall"]), "Took");
    assert_has!(home.ok(&["job", "crontab", "--uninstall"]), "no line");
    assert_eq!(fs::read(&table).unwrap(), theirs);
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_replaced_and_an_agent_changes_none() {
    let mut home = Sandbox::new();
    home.write("crontab", "0 3 * * * backup\n");
    let fault = home.write("crontab-fault", "Permission denied");
    assert_has!(
        home.fails(&["job", "crontab", "--install"]),
        "Permission denied"
    );
    fs::remove_file(fault).unwrap();
    home.set("PI_SESSION_ID", "one");
    for flag in ["--install", "--uninstall"] {
        assert_has!(home.fails(&["job", "crontab", flag]), "can only propose");
    }
    assert_eq!(read(&home, "crontab"), "0 3 * * * backup\n");
}

#[test]
fn with_no_line_nothing_is_promised() {
    let mut home = home_with("echo done", weekly());
    let preview = home.ok(&["show", "1"]);
    assert_has!(preview, NOTHING_YET, "job crontab --install");
    assert!(!preview.contains("next "));
    assert_has!(home.run(&["accept", "1"]).stderr, NOTHING_YET);
    home.ok(&["job", "run-due"]);
    home.ok(&["job", "run-due"]);
    assert_has!(problem(&home).unwrap(), NOTHING_YET);

    home.ok(&["job", "crontab", "--install"]);
    let preview = home.ok(&["show", "1"]);
    assert!(preview.contains("next ") && !preview.contains(NOTHING_YET));
    assert_eq!(problem(&home), None);

    home.set("PATH", "/nowhere");
    assert_has!(home.ok(&["show", "1"]), "there is no crontab program");
}

#[test]
fn a_silent_cron_is_noticed_and_another_scheduler_is_believed() {
    let home = accepted("echo done", weekly());
    let called = |seconds_ago: i64| {
        let last = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds_ago);
        home.write("data/scheduler.json", json!({"last": last}).to_string());
    };
    called(600);
    home.ok(&["job", "run-due"]);
    assert_eq!(problem(&home), None);
    home.ok(&["job", "crontab", "--install"]);
    called(600);
    assert_has!(problem(&home).unwrap(), "check that its daemon is running");
}

#[test]
fn the_line_carries_settings_and_finds_the_program_behind_an_assignment() {
    let mut home = accepted("FOO=1 claude -p", past());
    let agents = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/bin");
    home.write("reply", "Done.");
    assert_has!(problem(&home).unwrap(), "claude was not found");
    home.ok(&["job", "crontab", "--install"]);
    home.set("PATH", &format!("{agents}:{PATH}"));
    home.set("PI_CODING_AGENT_DIR", "/my/pi");
    assert_has!(
        problem(&home).unwrap(),
        "lacks this shell's PATH, PI_CODING_AGENT_DIR"
    );
    home.ok(&["job", "crontab", "--install"]);
    assert!(cron_calls(&home));
    assert_has!(
        read(&home, "environment"),
        "PI_CODING_AGENT_DIR=/my/pi",
        "FOO=1"
    );
    assert_eq!(read(&home, "arguments"), "[-p]");
    assert!(read(&home, "folder").starts_with(path(&home.project)));
}

#[test]
fn a_key_that_cron_lacks_is_named_beforehand_and_does_not_spend_the_job() {
    let script = "echo >>~/tries; [ -n \"$ANTHROPIC_API_KEY\" ] || { echo 'Not logged in'; exit 1; }; echo done";
    let mut home = accepted("sh ~/agent", past());
    home.write("agent", script);
    home.set("ANTHROPIC_API_KEY", "plainwordskey");
    home.set("HTTPS_PROXY", "http://me:x9Qm2Lr7Tz4K@127.0.0.1:1");
    let installed = home.run(&["job", "crontab", "--install"]);
    assert_has!(
        installed.stderr,
        "ANTHROPIC_API_KEY, HTTPS_PROXY",
        "jobs.env"
    );
    assert_has!(problem(&home).unwrap(), "ANTHROPIC_API_KEY");
    let table = read(&home, "crontab");
    assert!(!table.contains("plainwordskey") && !table.contains("PROXY"));

    assert!(!cron_calls(&home));
    assert!(cron_calls(&home));
    assert_eq!(read(&home, "tries").lines().count(), 1);
    assert_eq!(state(&home), "held");

    home.write(
        "data/jobs.env",
        "ANTHROPIC_API_KEY=plainwordskey\nunset HTTPS_PROXY\n",
    );
    assert!(cron_calls(&home) && cron_calls(&home));
    assert_eq!(read(&home, "tries").lines().count(), 2);
    assert_eq!(state(&home), "done");
    assert_eq!(problem(&home), None);
}

#[test]
fn a_missing_folder_or_program_does_not_spend_the_job() {
    let mut home = accepted("sh ~/agent", past());
    let project = std::mem::replace(&mut home.project, home.home.clone());
    fs::remove_dir_all(&project).unwrap();
    assert_has!(
        home.run(&["job", "run-due"]).stdout,
        "could not start",
        "is gone"
    );
    assert_eq!(home.json(&["job", "run-due"]), json!([]));

    fs::create_dir(&project).unwrap();
    home.write("agent", "no-such-agent");
    assert_has!(
        home.run(&["job", "run-due"]).stdout,
        "could not start",
        "job run 1"
    );
    assert_has!(problem(&home).unwrap(), "held");

    home.write("agent", "echo done");
    home.ok(&["job", "run", "1"]);
    assert_eq!(state(&home), "done");
}

#[test]
fn a_model_without_tools_is_not_borrowed() {
    for command in [
        "claude -p --tools ''",
        "ollama run qwen3",
        "pi -p --no-tools",
    ] {
        let mut home = accepted("", past());
        home.write("data/config.toml", "");
        home.set("DRAFTS_TUI_MODEL_COMMAND", command);
        assert_has!(home.ok(&["show", "1"]), "set jobs.command");
        assert_has!(home.run(&["job", "run-due"]).stdout, "needs tools");
        home.set("DRAFTS_TUI_MODEL_COMMAND", "echo done");
        assert_has!(home.ok(&["job", "run-due"]), "succeeded");
    }
}

#[test]
fn a_job_that_has_had_its_runs_shows_as_done() {
    let home = accepted("echo done", past());
    home.ok(&["job", "run-due"]);
    assert_has!(home.ok(&["job", "list"]), "✓", "· done");
    let card = home.ok(&["show", "1"]);
    assert_has!(card, "done", "succeeded");
    assert!(!card.contains("enabled") && !card.contains(NOTHING_YET));
    assert!(!home.ok(&["list"]).contains('●'));
}

#[test]
fn a_killed_runner_leaves_nothing_running_and_endless_output_is_stopped() {
    let home = accepted("sleep 600 & echo $! >~/child; wait", past());
    let mut runner = home.command(&["job", "run-due"]).spawn().unwrap();
    assert!(eventually(|| read(&home, "child").ends_with('\n')));
    runner.kill().and_then(|()| runner.wait()).unwrap();
    assert!(eventually(|| has_ended(&read(&home, "child"))));

    let home = accepted("yes", past());
    assert_has!(
        home.run(&["job", "run-due"]).stdout,
        "printed more than 16 MiB"
    );
}

#[test]
fn a_zone_without_a_name_gives_local_time_or_a_refusal() {
    let mut home = Sandbox::new();
    let copy = home.write(
        "zone",
        fs::read("/usr/share/zoneinfo/Europe/Berlin").unwrap(),
    );
    for zone in ["CET-1CEST,M3.5.0,M10.5.0/3", path(&copy)] {
        home.set("TZ", zone);
        let refused = home.run_with(&["propose"], job(weekly()).to_string());
        assert_has!(refused.fails(), "timeZone", "has no name");
        let ids = home.propose("", &[job(json!({"runAt": "2099-07-01T09:00"}))]);
        assert_eq!(
            home.json(&["show", &ids[0]])["input"]["runAt"],
            "2099-07-01T07:00:00Z"
        );
    }
    home.set("TZ", "UTC0");
    let ids = home.propose("", &[job(weekly())]);
    assert_eq!(home.json(&["show", &ids[0]])["input"]["timeZone"], "UTC");
}

#[test]
fn a_crontab_that_cannot_be_opened_or_hangs_is_not_taken_for_an_empty_one() {
    let mut home = home_with("echo done", weekly());
    let install = ["job", "crontab", "--install"];
    let fault = "crontab: can't open 'me': Permission denied";
    home.write("crontab-fault", fault);
    assert_has!(home.fails(&install), "Permission denied");

    let program = home.write("bin/crontab", "#!/bin/sh\nexec sleep 600\n");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
    let folder = path(program.parent().unwrap());
    home.set("PATH", &format!("{folder}:{PATH}"));
    assert_has!(home.ok(&["show", "1"]), "crontab failed (timed out");
}

#[test]
fn a_job_that_may_have_worked_is_spent_and_one_that_never_began_is_held() {
    for (script, expected) in [
        (
            "echo 'Rotated the API key; the push failed'; exit 1",
            "done",
        ),
        ("echo Sent.; echo 'Not logged in' >&2; exit 1", "done"),
        ("echo Sent.; no-such-program", "done"),
        ("echo 'Not logged in · Please run /login'; exit 1", "held"),
        (
            r"printf 'No API key found for x.\n\nUse /login to log in. See:\n  /pi/providers.md\n' >&2; exit 1",
            "held",
        ),
        (
            "echo 'Not inside a trusted directory and --skip-git-repo-check was not specified.' >&2; exit 1",
            "held",
        ),
    ] {
        let home = accepted("sh ~/agent", past());
        home.write("agent", script);
        home.run(&["job", "run-due"]);
        assert_eq!(state(&home), expected, "{script}");
        let listed = home.ok(&["job", "list"]);
        assert_eq!(listed.contains('✗'), expected == "done", "{listed}");
    }
}

#[test]
fn what_would_stop_the_command_is_said_beforehand() {
    for command in ["nosuch | cat", "cat | nosuch", "timeout -s KILL 60 nosuch"] {
        let home = accepted(command, past());
        assert_has!(problem(&home).unwrap(), "nosuch was not found");
        home.run(&["job", "run-due"]);
        assert_eq!(state(&home), "held", "{command}");
    }
    let home = accepted("echo done", past());
    home.write("data/jobs.env", "FOO=\"abc\n");
    assert_has!(problem(&home).unwrap(), "cannot read", "jobs.env");
    assert_has!(home.run(&["job", "run-due"]).stdout, "jobs.env");
    assert_eq!(state(&home), "held");

    let mut home = accepted("codex exec", past());
    let agents = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/bin");
    home.set("PATH", &format!("{agents}:{PATH}"));
    assert!(!problem(&home).unwrap().contains("Codex"));
    fs::remove_dir_all(home.project.join(".git")).unwrap();
    assert_has!(problem(&home).unwrap(), "--skip-git-repo-check");
}

#[test]
fn no_secret_reaches_the_line_or_a_result() {
    let mut home = accepted("echo \"said $MY_PASS ${GONE-unset}\"; test -e ~/ok", past());
    home.set("https_proxy", "bob:hunter22@proxy:3128");
    home.set("ANTHROPIC_BASE_URL", "https://gate.example/hunter22/v1");
    home.set("OPENAI_BASE_URL", "http://localhost:8080/v1");
    let printed = home.run(&["job", "crontab"]);
    assert!(!printed.stdout.contains("hunter22"));
    assert_has!(printed.stdout, "localhost:8080/v1");
    assert_has!(printed.stderr, "ANTHROPIC_BASE_URL", "https_proxy");

    home.set("GONE", "here");
    home.write("data/jobs.env", "MY_PASS=$(echo plainwords)\nunset GONE\n");
    assert_has!(
        home.run(&["job", "run-due"]).stdout,
        "said [REDACTED] unset"
    );
    home.write("ok", "");
    home.ok(&["job", "run", "1"]);
    assert!(!home.ok(&["export"]).contains("plainwords"));
}

#[test]
fn installing_again_keeps_what_the_person_put_on_the_line() {
    let mut home = accepted("echo done", weekly());
    let install = ["job", "crontab", "--install"];
    home.set("CODEX_HOME", "/my/codex");
    home.ok(&install);
    home.unset("CODEX_HOME");
    assert_has!(home.ok(&install), "already");
    let ours = read(&home, "crontab");
    for folder in ["/my/tools", "$HOME/bin"] {
        let theirs = ours
            .replace("* * * * * ", "*/5 8-18 * * * TAG=\"$(date +\\%F) x\" ")
            .replace(" PATH=", &format!(" PATH={folder}:"))
            .replace("run-due", "run-due >>~/log 2>&1 # mine");
        home.write("crontab", theirs);
        home.set("AWS_REGION", "north");
        assert_has!(home.ok(&install), "Updated");
        let table = read(&home, "crontab");
        assert!(table.starts_with("*/5 8-18 * * * "), "{table}");
        assert!(table.ends_with(" job run-due >>~/log 2>&1 # mine\n"));
        assert_has!(
            table,
            "TAG=\"$(date +\\%F) x\"",
            "/my/codex",
            "north",
            folder
        );
        assert_has!(home.ok(&install), "already");
    }

    home.write("crontab", "0 3 * * * backup && drafts-tui job run-due\n");
    for flag in ["--install", "--uninstall"] {
        assert_has!(
            home.run(&["job", "crontab", flag]).stderr,
            "line of your own"
        );
    }
}

#[test]
fn a_refusal_in_a_job_names_the_job() {
    let home = accepted(&format!("'{PROGRAM}' undo"), past());
    let said = home.run(&["job", "run-due"]).stdout;
    assert_has!(said, "DRAFTS_TUI_JOB is set", "can only propose");
}
