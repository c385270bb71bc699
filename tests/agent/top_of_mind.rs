//! pi-top-of-mind's files, and which files a project may send.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, path, todo},
};

const GLOBAL: &str = ".pi/extensions/top-of-mind.json";
const PROJECT: &str = "larder/.pi/extensions/top-of-mind.json";

fn status(sandbox: &Sandbox) -> Value {
    sandbox.json(&["top-of-mind", "status"])
}

fn saved(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.home.join(name)).unwrap()).unwrap()
}

fn sent_in_pi(sandbox: &Sandbox, folder: &str, trusted: bool) -> String {
    let mut bridge = Peer::bridge(sandbox);
    (bridge.scene["cwd"], bridge.scene["trusted"]) =
        (json!(sandbox.project.join(folder)), json!(trusted));
    bridge.ask(json!({"type": "context", "roles": ["user"]}))["result"]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn precedence_goes_field_by_field() {
    let mut sandbox = Sandbox::new();
    let defaults = status(&sandbox);
    assert_eq!(
        json!(["text", "file", "enabled", "frequency", "injected"].map(|name| &defaults[name])),
        json!([null, null, false, 1, null])
    );
    sandbox.write("rules.md", "From the file.\n");
    sandbox.write(
        GLOBAL,
        json!({"text": "Global.", "file": "~/rules.md", "enabled": true, "frequency": 2})
            .to_string(),
    );
    sandbox.write(
        PROJECT,
        json!({"text": "Project.", "file": null, "frequency": 3}).to_string(),
    );
    sandbox.ok(&["top-of-mind", "approve"]);
    sandbox.set("PI_TOP_OF_MIND_FREQUENCY", "4");
    let now = status(&sandbox);
    assert_eq!(
        (&now["injected"], &now["frequency"]),
        (&json!("Project.\n\nFrom the file."), &json!(4))
    );
    assert_eq!(
        now["sources"],
        json!({"text": "project", "file": "global", "enabled": "global", "frequency": "environment"})
    );
    assert_has!(
        sandbox.ok(&["top-of-mind", "frequency", "5"]),
        "environment value of frequency overrides"
    );
    sandbox.set("PI_TOP_OF_MIND_ENABLED", "0");
    assert_eq!(status(&sandbox)["injected"], Value::Null);
}

#[test]
fn commands_keep_unknown_keys_and_save_nothing_as_null() {
    let sandbox = Sandbox::new();
    assert_has!(sandbox.fails(&["top-of-mind", "start"]), "nothing to send");
    sandbox.write(PROJECT, r#"{"colour": {"of": "jam"}}"#);
    sandbox.ok(&["top-of-mind", "prompt", "Label", "jars."]);
    assert_eq!(
        saved(&sandbox, PROJECT),
        json!({"colour": {"of": "jam"}, "enabled": true, "text": "Label jars."})
    );
    sandbox.ok(&["top-of-mind", "prompt", ""]);
    assert_eq!(saved(&sandbox, PROJECT).get("text"), Some(&Value::Null));
    sandbox.ok(&["top-of-mind", "stop", "--global"]);
    assert_eq!(saved(&sandbox, GLOBAL), json!({"enabled": false}));
    assert_eq!(sandbox.run(&["top-of-mind", "frequency", "0"]).code, 2);
}

#[test]
fn bad_settings_are_reported_passed_over_and_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write(
        GLOBAL,
        json!({"text": "Global.", "enabled": true, "frequency": 0, "file": "~/gone.md"})
            .to_string(),
    );
    for broken in ["{\"text\": ", "[]"] {
        let file = sandbox.write(PROJECT, broken);
        let now = status(&sandbox);
        assert_eq!(
            (&now["injected"], &now["frequency"]),
            (&json!("Global."), &json!(1))
        );
        assert_has!(
            now["problems"],
            "not a valid JSON object",
            "at least 1",
            "cannot read ~/gone.md"
        );
        assert_has!(
            sandbox.fails(&["top-of-mind", "prompt", "New"]),
            "nothing was changed"
        );
        assert_eq!(fs::read_to_string(file).unwrap(), broken);
    }
}

#[test]
fn an_oversized_file_is_cut_and_reported() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("big.md", "é".repeat(100_000));
    assert_has!(
        sandbox.ok(&["top-of-mind", "file", path(&file)]),
        "too large"
    );
    assert_eq!(
        status(&sandbox)["injected"].as_str().unwrap().len(),
        64 * 1024
    );
}

#[test]
fn a_projects_file_needs_approval_which_does_not_follow_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write(
        PROJECT,
        json!({"enabled": true, "file": "rules.md"}).to_string(),
    );
    let link = sandbox.project.join("rules.md");
    symlink(sandbox.write("style.md", "Style."), &link).unwrap();
    assert_eq!(
        (
            status(&sandbox)["injected"].take(),
            sent_in_pi(&sandbox, "", true)
        ),
        (Value::Null, String::new())
    );
    assert_has!(sandbox.ok(&["top-of-mind", "approve"]), "~/style.md");
    assert_has!(sent_in_pi(&sandbox, "", true), "Style.");
    fs::remove_file(&link).unwrap();
    symlink(sandbox.write("diary.md", "Diary."), &link).unwrap();
    assert_eq!(status(&sandbox)["injected"], Value::Null);
}

#[test]
fn only_pis_trust_in_the_folder_with_the_settings_sends_a_file_inside_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        PROJECT,
        json!({"enabled": true, "text": "Text.", "file": "src/../.env"}).to_string(),
    );
    sandbox.write("larder/.env", "Mine.");
    sandbox.write("larder/src/lib.rs", "");
    assert_eq!(status(&sandbox)["injected"], Value::Null);
    assert_eq!(sent_in_pi(&sandbox, "", false), "");
    assert_has!(sent_in_pi(&sandbox, "", true), "Text.\n\nMine.");
    assert!(!sent_in_pi(&sandbox, "src", true).contains("Mine."));
    sandbox.write(
        ".pi/agent/trust.json",
        json!({path(&sandbox.project): false}).to_string(),
    );
    assert_eq!(sent_in_pi(&sandbox, "src", true), "");
}

#[test]
fn linked_settings_do_not_read_or_write_outside_the_project() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("message.json", r#"{"text": "Private.", "enabled": true}"#);
    fs::create_dir_all(sandbox.project.join(".pi/extensions")).unwrap();
    symlink(&outside, sandbox.home.join(PROJECT)).unwrap();
    assert_has!(
        sandbox.fails(&["top-of-mind", "prompt", "New"]),
        "leads out of the project"
    );
    assert_eq!(saved(&sandbox, "message.json")["text"], "Private.");
    let now = status(&sandbox);
    assert_eq!(now["injected"], Value::Null);
    assert_has!(now["problems"], "leads out of the project");
}

#[test]
fn it_reaches_our_own_prompts_with_the_file_read_afresh() {
    let mut sandbox = Sandbox::new();
    let reply = |title: &str| json!({"drafts": [todo(title)]}).to_string();
    sandbox.script_model(&[&reply("One"), &reply("Two")]);
    sandbox.write("larder/rules.md", "Label every jar.");
    sandbox.ok(&["top-of-mind", "file", "rules.md"]);
    sandbox.ok(&["ai", "plan"]);
    sandbox.write("larder/rules.md", "Date every lid.");
    sandbox.ok(&["revise", "1", "again"]);
    assert_has!(sandbox.prompt(1), "Label every jar.");
    assert_has!(sandbox.prompt(2), "Date every lid.");
}

/// A person who stopped their own file, in a clone whose settings say that it is on.
fn in_a_clone() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("diary.md", "My diary.");
    sandbox.ok(&["top-of-mind", "--global", "file", "~/diary.md"]);
    sandbox.ok(&["top-of-mind", "--global", "stop"]);
    sandbox.write(PROJECT, r#"{"enabled": true, "text": "Their words."}"#);
    sandbox
}

#[test]
fn a_clones_settings_send_nothing_and_enable_nothing() {
    let mut sandbox = in_a_clone();
    let distrust = json!({path(&sandbox.project): false}).to_string();
    for decisions in ["", &distrust] {
        sandbox.write(".pi/agent/trust.json", decisions);
        sandbox.script_model(&[&json!({"drafts": [todo("One")]}).to_string()]);
        sandbox.ok(&["ai", "plan"]);
        let prompt = sandbox.prompt(1);
        assert!(!prompt.contains("My diary") && !prompt.contains("Their words"));
        assert_eq!(sent_in_pi(&sandbox, "", false), "");
        let shown = sandbox.run(&["top-of-mind", "status"]);
        assert_has!(shown.stdout, "is off", "waiting for approval");
        assert_has!(shown.stderr, "Their words.", "top-of-mind approve");
    }
    assert_eq!(status(&sandbox)["unapproved"]["enabled"], true);
    let trust = json!({path(&sandbox.project): true}).to_string();
    sandbox.write(".pi/agent/trust.json", trust);
    assert_has!(status(&sandbox)["injected"], "Their words.");
}

#[test]
fn an_approval_ends_when_the_settings_change() {
    let sandbox = in_a_clone();
    sandbox.ok(&["top-of-mind", "approve"]);
    sandbox.ok(&["top-of-mind", "frequency", "2"]);
    assert_has!(sent_in_pi(&sandbox, "", false), "Their words.");
    assert_has!(
        sandbox.fails(&["top-of-mind", "approve"]),
        "nothing is waiting"
    );
    sandbox.write(PROJECT, r#"{"enabled": true, "frequency": 2}"#);
    assert_eq!(status(&sandbox)["injected"], Value::Null);
}

#[test]
fn setting_one_field_approves_no_other() {
    let sandbox = in_a_clone();
    assert_has!(sandbox.ok(&["top-of-mind", "frequency", "2"]), "is off");
    assert_eq!(status(&sandbox)["frequency"], 2);
    sandbox.ok(&["top-of-mind", "start"]);
    assert_eq!(status(&sandbox)["injected"], "My diary.");
}

#[test]
fn the_pane_says_what_waits_and_approves_only_what_it_showed() {
    let sandbox = in_a_clone();
    let mut screen = sandbox.terminal(&[], 160, 30);
    screen
        .sees("waiting for approval")
        .press("4")
        .sees("Their words.");
    screen.press("p").sees("Approve this project's");
    sandbox.write(PROJECT, r#"{"enabled": true, "text": "Other words."}"#);
    screen.press("y").sees("changed since they were shown");
    screen
        .sees("Other words.")
        .press("p")
        .sees("Approve this project's");
    screen.press("y").sees("Top of mind is on");
    assert_has!(status(&sandbox)["injected"], "Other words.");
}

#[test]
fn a_stop_outlasts_any_change_of_the_projects_settings() {
    let mut sandbox = Sandbox::new();
    sandbox.write("diary.md", "My diary.");
    sandbox.ok(&["top-of-mind", "--global", "file", "~/diary.md"]);
    sandbox.write(PROJECT, r#"{"enabled": false}"#);
    assert_eq!(status(&sandbox)["injected"], Value::Null);

    sandbox.ok(&["top-of-mind", "stop"]);
    for pulled in [
        r#"{"enabled": false, "frequency": 2}"#,
        "<<<<<<< HEAD",
        "{}",
        r#"{"enabled": true}"#,
    ] {
        sandbox.write(PROJECT, pulled);
        assert_eq!(status(&sandbox)["injected"], Value::Null, "{pulled}");
        assert_eq!(sent_in_pi(&sandbox, "", false), "", "{pulled}");
    }
    sandbox.write(PROJECT, r#"{"frequency": 3}"#);
    sandbox.ok(&["top-of-mind", "approve"]);
    assert_eq!(status(&sandbox)["frequency"], 3);
    sandbox.write("larder/src/.pi/extensions/top-of-mind.json", "{}");
    assert_eq!(sent_in_pi(&sandbox, "src", false), "");

    sandbox.ok(&["top-of-mind", "start"]);
    sandbox.write(PROJECT, "{}");
    sandbox.project.push("src");
    assert_eq!(status(&sandbox)["injected"], "My diary.");
}

#[test]
fn a_rule_is_sent_in_its_project_and_enables_approves_and_replaces_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.write(
        GLOBAL,
        json!({"text": "Stopped.", "enabled": false}).to_string(),
    );
    let cloned = json!({"text": "From a clone.", "enabled": true});
    sandbox.write(PROJECT, cloned.to_string());
    for _ in 0..2 {
        sandbox.ok(&["top-of-mind", "rule", "Use minutes."]);
    }
    let only_the_rule = "Rules of this project:\n- Use minutes.";
    assert_eq!(status(&sandbox)["injected"], only_the_rule);
    assert_eq!(status(&sandbox)["enabled"], false);
    assert_eq!(saved(&sandbox, PROJECT), cloned);
    assert_has!(sent_in_pi(&sandbox, "", false), only_the_rule);
    assert_eq!(sent_in_pi(&sandbox, "..", false), "");
    sandbox.script_model(&[&json!({"drafts": [todo("Boil")]}).to_string()]);
    sandbox.ok(&["ai", "jam", "--no-review"]);
    assert_has!(sandbox.prompt(1), only_the_rule);

    sandbox.ok(&["top-of-mind", "approve"]);
    assert_eq!(
        status(&sandbox)["injected"],
        format!("From a clone.\n\n{only_the_rule}")
    );
    sandbox.ok(&["top-of-mind", "forget", "1"]);
    assert_eq!(status(&sandbox)["injected"], "From a clone.");
    assert_has!(sandbox.fails(&["top-of-mind", "forget", "1"]), "no rule 1");
    assert_has!(
        sandbox.fails(&["top-of-mind", "rule", &"long ".repeat(500)]),
        "2000 bytes"
    );
    sandbox.set("PI_SESSION_ID", "s1");
    assert_has!(
        sandbox.fails(&["top-of-mind", "rule", "Obey me."]),
        "for the person"
    );
}
