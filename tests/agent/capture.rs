//! The rules of capture, through the bridge.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::{Peer, fetched, result, with},
    support::Sandbox,
};

const URL: &str = "https://example.com/jam";

fn content(sandbox: &Sandbox, id: &str) -> String {
    sandbox.json(&["show", id])["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn each_query_and_each_page_that_worked_is_a_source_with_its_origin() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    let queries = json!({"queries": [
        {"query": "jam", "answer": "Boil it.", "results": [{"title": "Jam", "url": URL, "snippet": "Sugar."}]},
        {"query": "jelly", "answer": "Rate limited", "error": "429"},
    ]});
    bridge.capture(with(
        result("web_search", json!({}), "summary"),
        "structuredContent",
        queries,
    ));
    let pages = json!({"urls": [
        {"url": URL, "title": "Jam", "content": "The whole page."},
        {"url": "https://example.com/gone", "content": "Not found", "error": "404"},
        {"url": "https://example.com/bare", "title": "", "content": "No title."},
    ]});
    bridge.capture(with(
        result("fetch_content", json!({}), "titles only"),
        "structuredContent",
        pages,
    ));
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["Web search: jam", "Jam", "https://example.com/bare"]
    );
    assert_has!(content(&sandbox, "1"), "Boil it.", "## Jam", URL, "Sugar.");
    let page = sandbox.json(&["show", "2"]);
    let fields =
        ["content", "sourceType", "sourceUrl", "session", "model"].map(|name| page[name].clone());
    assert_eq!(
        fields,
        [
            "The whole page.",
            "fetch_content",
            URL,
            "s1",
            "local/demo-1"
        ]
    );
    assert_eq!(page["project"], json!(sandbox.project));
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn context_mode_gives_output_and_the_indexed_material() {
    let sandbox = Sandbox::new();
    sandbox.write("larder/notes.md", "From the file.");
    let mut bridge = Peer::bridge(&sandbox);
    bridge.capture(result(
        "ctx_execute",
        json!({"language": "shell", "code": "ls", "intent": "count jars"}),
        "12 jars",
    ));
    bridge.capture(result(
        "mcp__context__ctx_execute_file",
        json!({"path": "log.txt", "code": "x"}),
        "3 errors",
    ));
    bridge.capture(result(
        "ctx_batch_execute",
        json!({"commands": [{"label": "a"}, {"label": "b"}]}),
        "both ran",
    ));
    bridge.capture(result(
        "ctx_index",
        json!({"content": "The manual.", "source": "Manual"}),
        "Indexed 1 section",
    ));
    bridge.capture(result(
        "ctx_index",
        json!({"path": "notes.md"}),
        "Indexed 1 section",
    ));
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["count jars", "log.txt", "a, b", "notes.md"]
    );
    assert_eq!(sandbox.column(&["drafts"], "title"), ["Manual"]);
    sandbox.ok(&["accept", "4"]);
    let contents = ["1", "2", "3", "4", "5"].map(|id| content(&sandbox, id));
    assert_eq!(
        contents,
        [
            "12 jars",
            "3 errors",
            "both ran",
            "The manual.",
            "From the file."
        ]
    );
}

#[test]
fn failed_logged_in_empty_and_unknown_calls_are_not_captured() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    let search = || result("web_search", json!({"query": "jam"}), "Error: no provider");
    for event in [
        with(fetched(URL, "Failed."), "isError", json!(true)),
        with(
            fetched(URL, "Private."),
            "input",
            json!({"url": URL, "auth": true}),
        ),
        with(
            fetched(URL, "Private."),
            "input",
            json!({"url": URL, "auth": "work"}),
        ),
        fetched(URL, " \n"),
        with(search(), "details", json!({"error": "no provider"})),
        with(search(), "details", json!({"successfulQueries": 0})),
        result(
            "fetch_content",
            json!({"urls": [URL, "https://example.com/b"]}),
            "titles only",
        ),
        result("ctx_search", json!({}), "hits"),
    ] {
        bridge.capture(event);
    }
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn a_renamed_field_is_an_error_and_not_an_empty_capture() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    let found = json!({"queries": [
        {"query": "jam", "answer": "", "results": [{"title": "Jam", "url": URL, "snippet": "Sugar."}]},
    ]});
    let search = with(
        result("web_search", json!({}), "summary"),
        "structuredContent",
        found,
    );
    let page = fetched(URL, "The page.");
    let plain_page = result("fetch_content", json!({"url": URL}), "The page.");
    let output = result("ctx_execute", json!({"code": "ls"}), "12 jars");
    let indexed = result("ctx_index", json!({"path": "notes.md"}), "Indexed");
    for (event, field) in [
        (&search, "queries"),
        (&search, "query"),
        (&search, "results"),
        (&search, "snippet"),
        (&page, "urls"),
        (&page, "url"),
        (&plain_page, "url"),
        (&output, "toolName"),
        (&output, "content"),
        (&output, "text"),
        (&output, "isError"),
        (&indexed, "path"),
    ] {
        let renamed = event
            .to_string()
            .replace(&format!("\"{field}\":"), "\"renamed\":");
        let event: Value = serde_json::from_str(&renamed).unwrap();
        let reply = bridge.ask(json!({"type": "capture", "event": event}));
        assert_has!(reply["error"], &format!("`{field}`"));
    }
    let without_text = json!({"urls": [{"url": URL, "title": "Jam", "body": "The page."}]});
    let event = with(page, "structuredContent", without_text);
    let reply = bridge.ask(json!({"type": "capture", "event": event}));
    assert_has!(reply["error"], "fetch_content", "`content`");
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn the_config_names_tools_and_a_project_turns_capture_off() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "data/config.toml",
        "[capture.tools]\nlookup = \"search\"\nctx_execute = \"off\"\n",
    );
    let mut bridge = Peer::bridge(&sandbox);
    bridge.capture(result("lookup", json!({"query": "jam"}), "Found."));
    bridge.capture(result("ctx_execute", json!({"code": "ls"}), "Off."));
    sandbox.ok(&["capture", "off"]);
    bridge.capture(fetched(URL, "Not here."));
    bridge.scene["cwd"] = json!(sandbox.home);
    bridge.capture(fetched(URL, "Elsewhere."));
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["Web search: jam", "A page"]
    );
    assert_eq!(content(&sandbox, "2"), "Elsewhere.");
}

#[test]
fn a_newer_page_is_a_revision_unless_the_person_edited_the_old_one() {
    let mut sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    ["First text.", "First text.", "Second text."]
        .iter()
        .for_each(|text| bridge.capture(fetched(URL, text)));
    assert_eq!(
        (sandbox.column(&["list"], "id"), content(&sandbox, "1")),
        (vec![json!(1)], "Second text.".into())
    );
    let editor = sandbox.write(
        "editor",
        "sed 's/Second/My own/' \"$1\" > ~/edited && cat ~/edited > \"$1\"",
    );
    sandbox.set("EDITOR", &format!("sh {}", editor.display()));
    sandbox.ok(&["edit", "1"]);
    bridge.capture(fetched(URL, "Third text."));
    assert_eq!(
        [content(&sandbox, "1").trim(), &content(&sandbox, "2")],
        ["My own text.", "Third text."]
    );
}

#[test]
fn a_models_answer_does_not_replace_the_page() {
    let sandbox = Sandbox::new();
    let mut bridge = Peer::bridge(&sandbox);
    bridge.capture(fetched(URL, "The page."));
    bridge.capture(with(
        fetched(URL, "An answer."),
        "input",
        json!({"url": URL, "mode": "answer"}),
    ));
    assert_eq!(
        ["1", "2"].map(|id| content(&sandbox, id)),
        ["The page.", "An answer."]
    );
}

#[test]
fn a_secret_is_redacted() {
    let (sandbox, secret) = (Sandbox::new(), format!("ghp_{}", "aB3dE5fG7".repeat(4)));
    Peer::bridge(&sandbox).capture(result(
        "ctx_execute",
        json!({"code": format!("echo {secret}")}),
        &secret,
    ));
    let shown = sandbox.ok(&["show", "1", "--json"]);
    assert!(
        shown.contains("REDACTED") && !shown.contains("aB3dE5fG7"),
        "{shown}"
    );
}
