//! Every tool, over MCP.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, todo},
};

fn note(title: &str, content: &str) -> Value {
    json!({"title": title, "content": content, "sourceType": "user_news"})
}

#[test]
fn the_old_tools_keep_their_exact_arguments() {
    let sandbox = Sandbox::new();
    let listed = Peer::mcp(&sandbox).rpc("tools/list", json!({}))["result"]["tools"].take();
    let signature = |tool: &Value| {
        let schema = &tool["inputSchema"];
        let is_required = |name: &String| {
            schema["required"]
                .as_array()
                .is_some_and(|names| names.contains(&json!(name)))
        };
        let names = schema["properties"].as_object().unwrap().keys();
        let names: Vec<_> = names
            .map(|name| {
                if is_required(name) {
                    name.clone()
                } else {
                    format!("{name}?")
                }
            })
            .collect();
        format!("{}({})", tool["name"].as_str().unwrap(), names.join(", "))
    };
    assert_eq!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .map(signature)
            .collect::<Vec<_>>(),
        [
            "save_draft(title, content, sourceType, sourceUrl?, tags?)",
            "search_drafts(query, sourceType?, tags?, limit?)",
            "read_draft(id, section?, page?)",
            "draft_bundle(title, draftIds)",
            "propose_drafts(drafts)",
            "draft_verdicts(ids?)",
            "revise_draft(id, input, revision?)",
            "submit_plan(plan)",
        ]
    );
    assert!(
        ["$ref", "anyOf", "oneOf", "\"null\""]
            .iter()
            .all(|word| !listed.to_string().contains(word)),
        "{listed}"
    );
}

#[test]
fn a_saved_draft_waits_once_and_is_found_as_unreviewed() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["add", "Salt for the road", "--tag", "winter"]);
    let mut mcp = Peer::mcp(&sandbox);
    for _ in 0..2 {
        assert_has!(
            mcp.tool("save_draft", note("Brine", "Five percent salt."))
                .unwrap(),
            "#2",
            "review"
        );
    }
    assert_eq!(
        (
            sandbox.column(&["drafts"], "id"),
            sandbox.column(&["list"], "id")
        ),
        (vec![json!(2)], vec![json!(1)])
    );
    let mut search = |arguments: Value| mcp.tool("search_drafts", arguments).unwrap();
    assert_has!(
        search(json!({"query": "salt", "tags": null})),
        "#2 [unreviewed] Brine",
        "#1 Salt"
    );
    assert_has!(
        search(json!({"query": "salt", "sourceType": "user_news"})),
        "1 of 1",
        "Brine"
    );
    assert_has!(
        search(json!({"query": "salt", "tags": ["winter", "other"]})),
        "1 of 1",
        "road"
    );
    assert_has!(search(json!({"query": "", "limit": 1})), "1 of 2");
    assert_has!(search(json!({"query": "zebra"})), "No hits");
    assert_has!(
        mcp.tool("read_draft", json!({"id": "#2"})).unwrap(),
        "[unreviewed",
        "Five percent salt."
    );
}

#[test]
fn a_long_item_is_read_by_page_or_by_section() {
    let sandbox = Sandbox::new();
    let body: String = (0..3000)
        .map(|number| format!("Línea {number} de mermelada.\n"))
        .collect();
    sandbox
        .run_with(
            &["add", "--title", "Manual"],
            format!("## Boiling\n{body}## Sealing\nPress the lid.\n"),
        )
        .ok();
    let mut mcp = Peer::mcp(&sandbox);
    let pages: Vec<String> = (1..)
        .map_while(|page| mcp.tool("read_draft", json!({"id": 1, "page": page})).ok())
        .collect();
    assert_has!(pages[0], "sections: Boiling | Sealing", "ask for page 2");
    assert!(pages.iter().all(|page| page.len() < 25_000));
    assert_eq!(pages.concat().matches("de mermelada.").count(), 3000);
    let section = mcp
        .tool("read_draft", json!({"id": 1, "section": "## sealing"}))
        .unwrap();
    assert!(section.contains("Press the lid.") && !section.contains("mermelada"));
    assert_has!(
        mcp.tool("read_draft", json!({"id": 1, "section": "Eating"}))
            .unwrap_err(),
        "Boiling | Sealing"
    );
}

#[test]
fn bundles_updates_and_deletes_are_only_drafts_of_one_session() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["add", "First finding"]);
    sandbox.ok(&["add", "Second finding"]);
    let mut mcp = Peer::mcp(&sandbox);
    for _ in 0..2 {
        assert_has!(
            mcp.tool(
                "draft_bundle",
                json!({"title": "Brief", "draftIds": ["1", 2]})
            )
            .unwrap(),
            "#3"
        );
    }
    let drafts = json!([
        {"kind": "source", "op": "delete", "target": 1},
        {"kind": "source", "op": "update", "target": 2, "input": {"title": "Renamed"}},
        {"kind": "job", "input": {"title": "Weekly", "prompt": "Look", "schedule": "0 9 * * 1"}},
    ]);
    assert_has!(
        mcp.tool("propose_drafts", json!({"drafts": drafts}))
            .unwrap(),
        "#4 delete",
        "#5 update",
        "#6 create job"
    );
    assert_eq!(
        sandbox.column(&["list"], "title"),
        ["First finding", "Second finding"]
    );
    assert_eq!(
        sandbox.column(&["drafts"], "sessionId"),
        vec![sandbox.json(&["show", "3"])["sessionId"].clone(); 4]
    );
    assert_has!(
        sandbox.json(&["show", "3"])["input"]["content"],
        "First finding",
        "Second finding"
    );
}

#[test]
fn the_agent_learns_verdicts_and_corrections() {
    let mut sandbox = Sandbox::new();
    sandbox.script_model(&[&json!({"drafts": [todo("Buy ten jars")]}).to_string()]);
    let mut mcp = Peer::mcp(&sandbox);
    assert_has!(
        mcp.tool("draft_verdicts", json!({})).unwrap(),
        "proposed nothing"
    );
    mcp.tool(
        "propose_drafts",
        json!({"drafts": [todo("Buy jars"), todo("Sell jam"), todo("Rest")]}),
    )
    .unwrap();
    sandbox.ok(&["revise", "1", "say how many"]);
    sandbox.ok(&["accept", "1"]);
    sandbox.ok(&["decline", "2"]);
    mcp.news().unwrap();
    let told = mcp
        .tool("draft_verdicts", json!({}))
        .unwrap()
        .to_lowercase();
    assert_has!(
        told,
        "accepted",
        "buy ten jars",
        "corrected it: say how many",
        "declined",
        "pending"
    );
    assert!(
        !Peer::mcp(&sandbox)
            .tool("draft_verdicts", json!({"ids": ["2"]}))
            .unwrap()
            .contains("jars")
    );
}

#[test]
fn a_bad_call_names_its_fault_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    for (tool, arguments, fault) in [
        ("save_draft", note(" ", "text"), "title"),
        (
            "save_draft",
            json!({"title": "t", "content": "c", "sourceType": "rumour"}),
            "user_news",
        ),
        ("search_drafts", json!({}), "query"),
        ("search_drafts", json!({"query": "x", "limit": -1}), "limit"),
        ("read_draft", json!({"id": "99"}), "#99"),
        (
            "draft_bundle",
            json!({"title": "t", "draftIds": ["99"]}),
            "#99",
        ),
        ("draft_verdicts", json!({"ids": ["99"]}), "#99"),
        (
            "propose_drafts",
            json!({"drafts": [todo("Fine"), {"kind": "todo", "input": {}}]}),
            "drafts[1]",
        ),
    ] {
        assert_has!(mcp.tool(tool, arguments).unwrap_err(), fault);
    }
    assert!(
        mcp.tool("draft_bundle", json!({"title": "t", "draftIds": []}))
            .is_err()
    );
    mcp.write("not json");
    assert_has!(
        mcp.rpc("tools/call", json!({"name": "accept"}))["error"],
        "no tool"
    );
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn a_call_just_before_the_end_of_input_is_still_saved() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let params = json!({"name": "save_draft", "arguments": note("Last", "words")});
    mcp.write(
        &json!({"jsonrpc": "2.0", "id": "last", "method": "tools/call", "params": params})
            .to_string(),
    );
    mcp.close();
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
    assert_eq!(
        sandbox.run(&["mcp"]).ok(),
        "",
        "a client may leave before it greets"
    );
}

#[test]
fn search_filters_by_status_and_gives_each_hit_its_state() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["todo", "add", "Salt the ham"]);
    sandbox.ok(&["todo", "add", "Salt the cod"]);
    sandbox.ok(&["todo", "done", "2"]);
    let mut mcp = Peer::mcp(&sandbox);
    let mut search = |query: &str| mcp.tool("search_drafts", json!({"query": query})).unwrap();
    assert_has!(
        search("status:open"),
        "1 of 1",
        "#1 Salt the ham (todo, to do"
    );
    assert_has!(
        search("salt status:done"),
        "1 of 1",
        "#2 Salt the cod (todo, done"
    );
}
