//! Beside the old extensions, inside our own model calls, and recording to Delta.

use serde_json::json;

use crate::{
    assert_has,
    fake_delta::FakeDelta,
    harness::Pi,
    server::{bash, call, say},
    support::todo,
};

/// Stands in for all three old extensions, by the names that they register.
const OLD: &str = r#"export default (pi) => {
  for (const name of ["save_draft", "search_drafts", "draft_bundle", "delta_store", "delta_read", "delta_db"])
    pi.registerTool({ name, label: name, description: "old", parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: "the old one" }], details: {} }) });
  for (const name of ["drafts", "save-source", "top-of-mind:status", "delta"])
    pi.registerCommand(name, { description: "old", handler: async (_, ctx) => ctx.ui.notify("the old one", "info") });
};"#;

#[test]
#[ignore = "needs Node 22 and pi"]
fn beside_the_old_extensions_pi_starts_and_nothing_is_done_twice() {
    // pi loads extensions in the order of their names.
    for file in ["a-old.js", "z-old.js"] {
        let mut pi = Pi::new();
        let delta = FakeDelta::install(&mut pi);
        pi.write(&format!(".pi/agent/extensions/{file}"), OLD);
        pi.write("data/config.toml", "[capture.tools]\nbash = \"output\"\n");
        pi.ok(&["top-of-mind", "--global", "prompt", "Label every jar."]);
        pi.ok(&["delta", "on", "--yes"]);
        pi.model
            .will([bash("echo jam"), call("save_draft", json!({}))]);
        let mut rpc = pi.rpc(&[]);
        rpc.prompt("one");
        rpc.status_becomes(
            "capture inactive: remove pi-source-drafts · top of mind inactive: remove pi-top-of-mind · Delta inactive: remove pi-delta-db",
        );
        assert_eq!(rpc.slash("/drafts"), "the old one");
        assert_has!(rpc.slash("/drafts-tui stats"), "0 items");
        rpc.quit();
        let request = pi.model.last();
        assert_eq!(
            (request.tool_results()[1], request.count("Label every jar.")),
            ("the old one", 0)
        );
        assert!(request.tools().contains(&"propose_drafts"));
        assert_eq!(
            (
                delta.threads().len(),
                &pi.json(&["delta", "status"])["queued"]
            ),
            (0, &json!(0))
        );
    }
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn pi_serves_as_our_model_with_the_extension_idle() {
    let pi = Pi::new();
    pi.wrap_program("touch ~/started");
    pi.ok(&["top-of-mind", "--global", "prompt", "Label every jar."]);
    pi.model.will(
        ["Buy jars", "Buy ten jars"]
            .map(|title| say(&json!({"drafts": [todo(title)]}).to_string())),
    );
    pi.ok(&["ai", "--no-review", "plan the jam"]);
    pi.ok(&["revise", "1", "say how many"]);
    let draft = pi.json(&["show", "1"]);
    assert_eq!(
        (&draft["input"]["title"], &draft["revision"]),
        (&json!("Buy ten jars"), &json!(2))
    );
    let seen: Vec<_> = pi
        .model
        .requests()
        .iter()
        .map(|request| (request.count("Label every jar."), request.tools().len()))
        .collect();
    assert_eq!(seen, [(1, 0), (1, 0)]);
    assert!(
        !pi.home.join("started").exists()
            && !pi
                .home
                .join(".pi/agent/sessions")
                .read_dir()
                .is_ok_and(|mut found| found.next().is_some())
    );
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_session_is_one_delta_thread_across_a_restart() {
    let mut pi = Pi::new();
    let delta = FakeDelta::install(&mut pi);
    pi.print(&["while off"]);
    pi.ok(&["delta", "on", "--yes"]);
    let secret = format!("ghp_{}", "aB3dE5fG7".repeat(4));
    pi.model.will([
        bash("echo jam"),
        say("First answer."),
        call("delta_store", json!({"text": "A note."})),
        say("Second answer."),
    ]);
    pi.print(&[&format!("first, with {secret}")]);
    pi.print(&["-c", "second"]);
    let lines = delta.thread_with("Second answer.").lines().join("\n");
    let places = [
        "first, with",
        "completed: jam",
        "First answer.",
        "second",
        "A note.",
        "Second answer.",
    ]
    .map(|text| {
        assert_eq!(lines.matches(text).count(), 1, "{text:?} in:\n{lines}");
        lines.find(text)
    });
    assert!(places.is_sorted(), "{lines}");
    pi.print(&["-c", "/delta off", "third"]);
    pi.ok(&["delta", "flush"]);
    assert_eq!(delta.threads().len(), 1);
    assert!(
        [secret.as_str(), "while off", "third"]
            .iter()
            .all(|text| !delta.received().contains(text))
    );
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn uninstalling_takes_the_tools_away() {
    let pi = Pi::new();
    pi.print(&["one"]);
    pi.ok(&["pi", "uninstall"]);
    pi.print(&["two"]);
    let has_tools: Vec<_> = pi
        .model
        .requests()
        .iter()
        .map(|request| request.tools().contains(&"save_draft"))
        .collect();
    assert_eq!(has_tools, [true, false]);
}
