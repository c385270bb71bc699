//! What is kept of the agents' tool results.

use serde_json::{Value, json};

use crate::{
    assert_has,
    model::{MISSING_PAGE, PAGE, codex_missing_page, codex_page},
    peer::{Peer, fetched},
    session::{Session, saved_titles},
    support::Sandbox,
};

pub const SUMMARY: &str = "A model's summary of https://example.com/jam";

pub fn fetch(claude: &Session, url: &str, code: u16, answer: &str) {
    let response = json!({"url": url, "code": code, "result": answer});
    claude.tool("WebFetch", json!({"url": url, "prompt": "How?"}), response);
}

fn browse(codex: &Session, input: Value, text: &str) {
    codex.tool(
        "webrun",
        input,
        json!([{"type": "input_text", "text": text}]),
    );
}

#[test]
fn a_summary_says_what_it_is_wherever_it_appears() {
    let sandbox = Sandbox::new();
    fetch(&Session::claude(&sandbox), PAGE, 200, "Boil the plums.");
    assert_eq!(saved_titles(&sandbox), [SUMMARY]);
    assert_has!(sandbox.ok(&["show", "1"]), "not the page's own text");
    assert_has!(sandbox.ok(&["search", "plums type:page_summary"]), SUMMARY);
    assert_has!(sandbox.ok(&["export", "1"]), SUMMARY, "page_summary");
    let mut agent = Peer::mcp(&sandbox);
    let hits = agent.tool("search_drafts", json!({"query": "plums"}));
    assert_has!(hits.unwrap(), SUMMARY);
    assert_has!(
        agent.tool("read_draft", json!({"id": "1"})).unwrap(),
        SUMMARY
    );
}

#[test]
fn a_summary_and_its_page_stand_side_by_side_even_with_the_same_text() {
    let text = "Asked: How?\n\nBoil the plums.";
    let sandbox = Sandbox::new();
    let claude = Session::claude(&sandbox);
    fetch(&claude, PAGE, 200, "Boil the plums.");
    assert_eq!(saved_titles(&sandbox), [SUMMARY]);
    Peer::bridge(&sandbox).capture(fetched(PAGE, text));
    fetch(&claude, PAGE, 200, "Boil the plums.");
    fetch(&claude, PAGE, 200, "Freeze the plums.");
    assert_eq!(saved_titles(&sandbox), [SUMMARY, "A page", SUMMARY]);
    for id in ["1", "2"] {
        let item = sandbox.json(&["show", id]);
        assert_eq!(item["content"], text);
        assert_eq!(item["revision"], 1);
    }
}

#[test]
fn a_failure_is_no_capture() {
    let sandbox = Sandbox::new();
    let [claude, codex] = Session::both(&sandbox);
    for code in [301, 403, 404, 500] {
        fetch(&claude, PAGE, code, "It did not work.");
    }
    let searched = json!({"query": "jam", "results": ["Web search error: unavailable"]});
    claude.tool("WebSearch", json!({"query": "jam"}), searched);
    browse(
        &codex,
        json!({"open": [{"ref_id": MISSING_PAGE}]}),
        &codex_missing_page(),
    );
    browse(
        &codex,
        json!({"search_query": [{"q": "jam"}]}),
        &codex_missing_page(),
    );
    browse(&codex, json!({"weather": [{"location": "Kent"}]}), "Rain.");
    let failed = json!({"content": [{"type": "text", "text": "No shell"}], "isError": true});
    codex.tool("mcp__ctx__ctx_execute", json!({"code": "ls"}), failed);
    assert!(saved_titles(&sandbox).is_empty());
}

#[test]
fn each_page_that_codex_opens_is_kept_once_and_never_replaces_a_whole_one() {
    let sandbox = Sandbox::new();
    Peer::bridge(&sandbox).capture(fetched(
        PAGE,
        "Pick the plums.\nBoil them.\nLabel the jars.",
    ));
    let codex = Session::codex(&sandbox);
    let jelly = "https://example.com/Jelly_(food)";
    for _ in 0..2 {
        let parts = [
            codex_page(&format!("Jam ({PAGE})"), &["Boil them."]),
            codex_missing_page(),
            codex_page(
                &format!("Jelly (clear) ({jelly})"),
                &["Strain it.", "", "  Wait."],
            ),
        ];
        let opened = json!({"open": [{"ref_id": PAGE}, {"ref_id": MISSING_PAGE}, {"ref_id": "turn0search2"}]});
        browse(
            &codex,
            opened,
            &parts.join(&format!("\n{}\n", "-".repeat(80))),
        );
    }
    browse(
        &codex,
        json!({"open": [{"ref_id": "https://example.com/new"}]}),
        "In another layout.",
    );
    let titles = ["A page", "Jam", "Jelly (clear)", "https://example.com/new"];
    assert_eq!(saved_titles(&sandbox), titles);
    assert_has!(sandbox.json(&["show", "1"])["content"], "Label the jars.");
    let item = sandbox.json(&["show", "3"]);
    assert_eq!(item["content"], "Strain it.\n\n  Wait.");
    assert_eq!(item["sourceUrl"], jelly);
}

#[test]
fn a_call_that_searches_and_opens_gives_the_search_and_each_page() {
    let sandbox = Sandbox::new();
    let hit = "Jelly (https://example.com/jelly)\nQuinces and sugar.";
    let page = codex_page(&format!("Jam ({PAGE})"), &["Boil them."]);
    browse(
        &Session::codex(&sandbox),
        json!({"search_query": [{"q": "jelly"}], "open": [{"ref_id": PAGE}]}),
        &format!("{hit}\n{}\n{page}", "-".repeat(80)),
    );
    assert_eq!(saved_titles(&sandbox), ["Web search: jelly", "Jam"]);
    assert_eq!(sandbox.json(&["show", "1"])["content"], hit);
    assert_eq!(sandbox.json(&["show", "2"])["sourceUrl"], PAGE);
}

#[test]
fn the_settings_add_and_drop_tools() {
    let sandbox = Sandbox::new();
    let settings = "[capture.tools]\nWebFetch = 'off'\nlook_up = 'search'";
    sandbox.write("data/config.toml", settings);
    let [claude, codex] = Session::both(&sandbox);
    fetch(&claude, PAGE, 200, "Boil the plums.");
    let blocks = |text: &str| json!([{"type": "text", "text": text}]);
    claude.tool(
        "mcp__web__look_up",
        json!({"query": "jam"}),
        blocks("Plums."),
    );
    claude.tool(
        "mcp__mail__read",
        json!({"query": "jam"}),
        blocks("Private."),
    );
    let result = json!({"content": blocks("Quinces.")});
    codex.tool("mcp__web__look_up", json!({"query": "jelly"}), result);
    assert_eq!(
        saved_titles(&sandbox),
        ["Web search: jam", "Web search: jelly"]
    );
}

#[test]
fn with_capture_off_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["capture", "off"]);
    fetch(&Session::claude(&sandbox), PAGE, 200, "Boil the plums.");
    assert!(!sandbox.data.join("hooks/spool").exists());
}
