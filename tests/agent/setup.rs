//! `pi install`, `pi uninstall` and `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{PROGRAM, Sandbox, path},
};

/// A check's state and detail, and the exit code.
fn finding(sandbox: &Sandbox, check: &str) -> (String, i32) {
    let ran = sandbox.run(&["doctor", "--json"]);
    let findings: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    let found = findings
        .iter()
        .find(|found| found["check"] == check)
        .unwrap();
    (
        format!(
            "{}: {}",
            found["state"].as_str().unwrap(),
            found["detail"].as_str().unwrap()
        ),
        ran.code,
    )
}

#[test]
fn install_names_this_program_and_uninstall_leaves_the_rest() {
    let mut sandbox = Sandbox::new();
    let other = sandbox.write("agent/extensions/other.ts", "");
    sandbox.set("PI_CODING_AGENT_DIR", "~/agent");
    let file = other.with_file_name("drafts-tui.ts");
    assert_has!(
        finding(&sandbox, "extension").0,
        "not installed",
        "drafts-tui pi install"
    );
    sandbox.ok(&["pi", "install"]);
    assert_has!(
        fs::read_to_string(&file).unwrap(),
        path(&fs::canonicalize(PROGRAM).unwrap())
    );
    assert_has!(finding(&sandbox, "extension").0, "ok: ");
    fs::write(&file, "// older").unwrap();
    assert_has!(finding(&sandbox, "extension").0, "another drafts-tui");
    assert_eq!(
        [(); 2].map(|()| sandbox.json(&["pi", "uninstall"])["removed"].take()),
        [true, false]
    );
    assert!(other.exists() && !file.exists());
}

#[test]
fn install_says_how_to_remove_the_old_extensions_and_offers_the_import() {
    let sandbox = Sandbox::new();
    let packages = json!({"packages": ["npm:pi-source-drafts", "npm:pi-web-access"]});
    sandbox.write(".pi/agent/settings.json", packages.to_string());
    sandbox.write(
        "larder/.pi/settings.json",
        json!({"packages": [{"source": "npm:@someone/pi-top-of-mind"}]}).to_string(),
    );
    sandbox.write(".pi/agent/extensions/delta-db/index.ts", "");
    sandbox.write(
        ".pi/agent/sessions/notes.jsonl",
        r#"{"title": "Old", "content": "finding"}"#,
    );
    let advice = sandbox.run(&["pi", "install"]).stderr;
    assert_has!(
        advice,
        "pi remove npm:pi-source-drafts",
        "pi remove -l",
        "extensions/delta-db",
        "drafts-tui import"
    );
    assert_has!(finding(&sandbox, "extension").0, "capture is inactive");
    assert_eq!(sandbox.json(&["list"]), json!([]));
    sandbox.ok(&["pi", "install", "--yes"]);
    assert_eq!(sandbox.column(&["list"], "title"), ["Old"]);
}

#[test]
fn doctor_passes_without_the_optional_parts_and_says_how_to_get_each() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", "/nowhere");
    sandbox.set("DRAFTS_TUI_DELTA", "/nowhere/delta");
    for (check, advice) in [
        ("store", "ok: 0 items"),
        ("model", "[model]"),
        ("pi", "npm install"),
        ("delta", "DRAFTS_TUI_DELTA"),
    ] {
        let (detail, code) = finding(&sandbox, check);
        assert_has!(detail, advice);
        assert_eq!(code, 0);
    }
}

#[test]
fn doctor_fails_on_what_is_broken() {
    for (file, content, check, advice) in [
        ("data/config.toml", "colour = 1", "config", "colour"),
        (
            "data/config.toml",
            "[model]\ncommand = \"no-such-model -p\"",
            "model",
            "no-such-model",
        ),
        (
            "data/drafts.db",
            &"not a database ".repeat(100),
            "store",
            "import a backup",
        ),
        (
            ".pi/extensions/top-of-mind.json",
            "{",
            "top of mind",
            "JSON",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let (detail, code) = finding(&sandbox, check);
        assert_has!(detail, "problem: ", advice);
        assert_eq!(code, 1);
    }
}
