//! Capture and the tools, seen from the model's requests and from the store.

use serde_json::json;

use crate::{
    assert_has,
    harness::{Pi, beside_tests},
    server::{bash, call, say},
    support::{PROGRAM, path},
};

fn with_web_access(pi: &Pi) -> String {
    let settings = json!({
        "provider": "searxng",
        "searxngBaseUrl": pi.model.url,
        "ssrf": {"allowRanges": ["127.0.0.1/32"]},
        "fetchRouting": {"providers": ["http"]},
    });
    pi.write(".pi/agent/web-search.json", settings.to_string());
    path(&beside_tests("node_modules/pi-web-access")).to_owned()
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_later_session_finds_the_whole_page_and_the_draft() {
    let pi = Pi::new();
    let (web, site) = (with_web_access(&pi), &pi.model.url);
    pi.model.will([
        call("web_enable", json!({})),
        call("web_search", json!({"query": "pickling"})),
        call("fetch_content", json!({"url": format!("{site}/page/cellar")})),
        call("fetch_content", json!({"urls": [format!("{site}/page/attic"), format!("{site}/gone")]})),
        call("fetch_content", json!({"url": format!("{site}/gone")})),
        call("save_draft", json!({"title": "Quince keeps", "content": "A year in syrup.", "sourceType": "user_news"})),
        say("Saved."),
    ]);
    let ran = pi.print(&["-e", &web, "research the cellar"]);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("Saved.\n", ""));
    assert_eq!(
        pi.model.last().count("cellar quince"),
        0,
        "the model saw only the start of the page"
    );
    assert_eq!(pi.model.last().count("A library keeps earlier findings"), 1);
    assert_eq!(
        pi.column(&["list"], "title"),
        [
            "Web search: pickling",
            "All about cellar",
            "All about attic"
        ]
    );
    let page = pi.json(&["show", "2"]);
    assert_has!(
        page["content"],
        "Shelf 0 ",
        "The last jar holds cellar quince."
    );
    assert_eq!(
        (&page["model"], &page["project"]),
        (&json!("local/demo-1"), &json!(pi.project))
    );
    assert!(page["session"].is_string());
    assert_eq!(
        pi.column(&["drafts"], "originalPrompt"),
        ["research the cellar"]
    );

    pi.model.will([
        call("search_drafts", json!({"query": "quince"})),
        call("read_draft", json!({"id": 2, "page": 3})),
        call(
            "draft_bundle",
            json!({"title": "Brief", "draftIds": [2, "#3"]}),
        ),
    ]);
    pi.print(&["what do we know of quince?"]);
    let request = pi.model.last();
    assert_has!(
        request.tool_results()[0],
        "#2 All about cellar",
        "#4 [unreviewed] Quince keeps"
    );
    assert_has!(request.tool_results()[1], "cellar quince");
    assert_has!(request.tool_results()[2], "#5 create source");

    let report = pi.json(&["import"]);
    assert_eq!(
        (
            &report["imported"],
            &report["revised"],
            &report["duplicates"]
        ),
        (&json!(0), &json!(0), &json!(2))
    );
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn one_run_is_one_review_session_and_its_shell_cannot_decide() {
    let pi = Pi::new();
    let save = |title: &str| {
        call(
            "save_draft",
            json!({"title": title, "content": title, "sourceType": "user_news"}),
        )
    };
    pi.model.will([
        save("One"),
        bash(&format!("'{PROGRAM}' add Two; '{PROGRAM}' accept 1")),
        say("First."),
        save("Three"),
        call(
            "propose_drafts",
            json!({"drafts": [{"kind": "todo", "input": {"title": "Four", "children": [{"title": "Step"}]}}]}),
        ),
    ]);
    pi.print(&["first", "second"]);
    assert_has!(
        pi.model.last().tool_results()[1],
        "an agent can only propose"
    );
    let mut drafts = pi.json(&["drafts"]).as_array().unwrap().clone();
    drafts.sort_by_key(|draft| draft["id"].as_i64());
    let sessions: Vec<_> = drafts.iter().map(|draft| &draft["sessionId"]).collect();
    assert!(
        sessions[0] == sessions[1] && sessions[1] != sessions[2] && sessions[2] == sessions[3],
        "{drafts:?}"
    );
    assert_eq!(pi.json(&["list"]), json!([]));

    pi.ok(&["decline", "3"]);
    pi.model.will([call("draft_verdicts", json!({}))]);
    pi.print(&["-c", "and?"]);
    assert_has!(
        pi.model
            .last()
            .tool_results()
            .last()
            .unwrap()
            .to_lowercase(),
        "declined",
        "three"
    );
}

#[test]
#[ignore = "needs Node 22 and the MCP client"]
fn the_official_mcp_client_lists_and_calls_the_tools() {
    let pi = Pi::new();
    let calls = json!([
        {"name": "save_draft", "arguments": {"title": "Brine", "content": "Five percent salt.", "sourceType": "user_source"}},
        {"name": "search_drafts", "arguments": {"query": "salt"}},
        {"name": "read_draft", "arguments": {"id": "99"}},
    ]);
    let client = pi.program(
        "node",
        &[
            path(&beside_tests("mcp-client.ts")),
            PROGRAM,
            &calls.to_string(),
        ],
    );
    let told: serde_json::Value = serde_json::from_str(&pi.finish(client).stdout).unwrap();
    let names: Vec<_> = told["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!(
        names,
        [
            "save_draft",
            "search_drafts",
            "read_draft",
            "draft_bundle",
            "propose_drafts",
            "draft_verdicts",
            "revise_draft",
            "submit_plan"
        ]
    );
    assert_has!(told["instructions"], "search_drafts");
    assert_has!(told["results"][1], "#1 [unreviewed] Brine");
    assert_eq!(told["results"][2]["isError"], true);
    assert_eq!(
        pi.column(&["drafts"], "originalPrompt"),
        ["proposed by sdk-client over MCP"]
    );
}
