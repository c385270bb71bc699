//! MCP as real clients speak it.

use serde_json::{Value, json};
use url::Url;

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, path, todo},
};

/// A call in the protocol that has no greeting, where each request names its client.
fn call_as(peer: &mut Peer, client: &str, mut meta: Value, drafts: Value) -> Value {
    meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    meta["io.modelcontextprotocol/clientInfo"] = json!({"name": client, "version": "1"});
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({"roots": {}});
    let call = json!({"name": "propose_drafts", "arguments": {"drafts": drafts}, "_meta": meta});
    peer.rpc("tools/call", call)["result"].take()
}

#[test]
fn codex_sessions_that_share_a_server_stay_apart_and_survive_a_resume() {
    let sandbox = Sandbox::new();
    let propose = |peer: &mut Peer, thread: &str, title: &str| {
        let meta = json!({"threadId": thread, "x-codex-turn-metadata": {"model": "demo-1"}});
        call_as(peer, "codex-mcp-client", meta, json!([todo(title)])).to_string()
    };
    let mut server = Peer::start(&sandbox, &["mcp"]);
    propose(&mut server, "one", "Buy jars");
    propose(&mut server, "two", "Sell jam");
    let draft = sandbox.json(&["show", "1"]);
    assert_eq!(draft["originalPrompt"], "proposed by Codex over MCP");
    assert_eq!(draft["session"], "one");
    assert_eq!(draft["model"], "demo-1");
    assert_eq!(sandbox.column(&["drafts"], "sessionId"), [1, 2]);

    sandbox.ok(&["accept", "1"]);
    assert!(!propose(&mut server, "two", "Rest").contains("Accepted"));
    let mut resumed = Peer::start(&sandbox, &["mcp"]);
    assert_has!(propose(&mut resumed, "one", "Wash up"), "Accepted #1");
}

#[test]
fn claude_code_is_named_with_its_own_session() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CLAUDE_CODE_SESSION_ID", "c1");
    let mut server = Peer::start(&sandbox, &["mcp"]);
    call_as(&mut server, "claude-code", json!({}), json!([todo("Rest")]));
    let draft = sandbox.json(&["show", "1"]);
    assert_eq!(draft["originalPrompt"], "proposed by Claude Code over MCP");
    assert_eq!(draft["session"], "c1");
}

#[test]
fn the_project_comes_from_the_roots_or_from_the_flag() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("my larder/README", "");
    let larder = file.parent().unwrap().canonicalize().unwrap();
    let mut server = Peer::start(&sandbox, &["mcp"]);
    server.roots = json!([{"uri": Url::from_file_path(&larder).unwrap().as_str()}]);
    server.greet(json!({"roots": {"listChanged": true}}));
    server.propose(&[todo("Buy jars")]);
    assert_eq!(sandbox.json(&["show", "1"])["project"], path(&larder));

    let mut server = Peer::start(&sandbox, &["mcp", "--project", path(&larder)]);
    server.greet(json!({}));
    server.propose(&[todo("Sell jam")]);
    assert_eq!(sandbox.json(&["show", "2"])["project"], path(&larder));
    assert_has!(
        sandbox.fails(&["mcp", "--project", "nowhere"]),
        "nowhere is not a folder"
    );
}

#[test]
fn arguments_written_as_strings_are_understood() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let list = r#"["yard","oil"]"#;
    for (title, tags) in [("Gate", json!(list)), ("Door", json!([list]))] {
        let note = json!({"title": title, "content": "[1]", "sourceType": "user_source", "tags": tags, "wait_for_previous": true});
        mcp.tool("save_draft", note).unwrap();
    }
    let input = json!({"title": "Hinge", "tags": list}).to_string();
    let drafts = json!([{"kind": "todo", "input": input}]).to_string();
    mcp.tool("propose_drafts", json!({"drafts": drafts}))
        .unwrap();
    for id in ["1", "2", "3"] {
        let tags = &sandbox.json(&["show", id])["input"]["tags"];
        assert_eq!(*tags, json!(["yard", "oil"]));
    }
    assert_eq!(sandbox.json(&["show", "1"])["input"]["content"], "[1]");
    let search = json!({"query": "", "limit": "2", "tags": "yard"});
    assert_has!(mcp.tool("search_drafts", search).unwrap(), "2 of 3");
}

#[test]
fn every_object_declares_its_properties_and_no_tool_needs_approval_in_codex() {
    fn check(schema: &Value) {
        match schema["type"].as_str().unwrap() {
            "object" => {
                let properties = schema["properties"].as_object().unwrap();
                assert!(!properties.is_empty());
                properties.values().for_each(check);
            }
            "array" => check(&schema["items"]),
            _ => {}
        }
    }
    let sandbox = Sandbox::new();
    let listed = Peer::mcp(&sandbox).rpc("tools/list", json!({}));
    for tool in listed["result"]["tools"].as_array().unwrap() {
        check(&tool["inputSchema"]);
        assert_eq!(tool["annotations"]["destructiveHint"], false);
        assert_eq!(tool["annotations"]["openWorldHint"], false);
    }
}

#[test]
fn a_cut_emoji_is_read_and_broken_json_is_answered() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.write(r#"{"jsonrpc":"2.0","id":"broken","method":"tools/ca"#);
    mcp.write(r#"{"id":"bare"}"#);
    assert_eq!(mcp.answer("bare")["error"]["code"], -32600);
    assert_eq!(mcp.asides[0]["error"]["code"], -32700);
    let note = json!({"title": "Cut", "content": "Jam HALF", "sourceType": "user_source"});
    let params = json!({"name": "save_draft", "arguments": note});
    let call = json!({"jsonrpc": "2.0", "id": "cut", "method": "tools/call", "params": params});
    mcp.write(&call.to_string().replace("HALF", r"\ud83d"));
    assert_has!(mcp.answer("cut")["result"], "#1 create");
    assert_eq!(
        sandbox.json(&["show", "1"])["input"]["content"],
        "Jam \u{fffd}"
    );
}

/// A server that Codex has started with no variable but `HOME`.
fn server_under_codex(sandbox: &Sandbox) -> Peer {
    let codex = sandbox.home.join("codex");
    std::os::unix::fs::symlink("/bin/bash", &codex).unwrap();
    let mut command = std::process::Command::new(codex);
    // The last command keeps the shell from giving its process to the server.
    command
        .args([
            "-c",
            r#"env -i HOME="$HOME" "$0" mcp; true"#,
            crate::support::PROGRAM,
        ])
        .env_clear()
        .envs(sandbox.env.iter().cloned())
        .current_dir(&sandbox.project);
    let mut server = Peer::of(sandbox, command);
    server.greet(json!({}));
    server
}

#[test]
fn a_server_that_codex_starts_for_a_job_knows_that_nobody_will_answer() {
    let mut sandbox = Sandbox::new();
    sandbox.set("DRAFTS_TUI_JOB", "job-7");
    server_under_codex(&sandbox).propose(&[todo("Buy jars")]);
    sandbox.unset("DRAFTS_TUI_JOB");
    sandbox.fails(&["revise", "1", "--to", "author", "and lids"]);
}

#[test]
fn a_server_that_codex_starts_without_the_stores_location_still_finds_it() {
    let sandbox = Sandbox::new();
    let mut server = server_under_codex(&sandbox);
    server.propose(&[todo("Buy jars")]);
    server.close();
    assert_eq!(sandbox.column(&["drafts"], "title"), ["Buy jars"]);
}

#[test]
fn a_server_inside_our_own_model_call_offers_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.set("DRAFTS_TUI_IDLE", "1");
    for mut server in [server_under_codex(&sandbox), Peer::mcp(&sandbox)] {
        let listed = server.rpc("tools/list", json!({}));
        assert_eq!(listed["result"]["tools"], json!([]));
        let call = json!({"name": "search_drafts", "arguments": {"query": "jam"}});
        assert_has!(server.rpc("tools/call", call)["error"], "there is no tool");
    }
}
