//! Events that the real Claude Code sent, played back. `real_claude.rs` records them.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::{
    assert_has,
    model::{PAGE, SIDE_ANSWER},
    peer::Peer,
    session::{PASSWORD, Running, assert_no_file_holds, context, edit, pending_plan, saved_titles},
    story::{self, Agent, ToolCall},
    support::{Sandbox, path},
};

pub const RECORDED_HOME: &str = "/home/user";

struct Replay {
    sandbox: Sandbox,
    events: VecDeque<Value>,
    server: Peer,
    /// All that the hooks and the tools have given the model.
    history: String,
}

impl Replay {
    fn of(recording: &str) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.ok(&["claude", "install"]);
        // As after `/clear`, the server's own idea of the session is out of date.
        sandbox.set("CLAUDE_CODE_SESSION_ID", "an earlier session");
        let recording = recording.replace(RECORDED_HOME, path(&sandbox.home));
        let events = recording.lines().map(serde_json::from_str);
        Self {
            events: events.collect::<Result<_, _>>().unwrap(),
            server: Peer::start(&sandbox, &["mcp"]),
            history: String::new(),
            sandbox,
        }
    }

    fn start_next(&mut self) -> Running {
        Running::start(&self.sandbox, "claude", &self.events.pop_front().unwrap())
    }

    /// Plays the events before the next of this name, and gives the history at each model call.
    fn play_until(&mut self, end: &str) -> Vec<String> {
        let mut requests = Vec::new();
        while let Some(event) = self.events.front().cloned() {
            let name = event["hook_event_name"].as_str().unwrap();
            if name == end {
                break;
            }
            let reply = self.start_next().reply();
            if !reply.is_null() {
                assert_eq!(reply["hookSpecificOutput"]["hookEventName"], name);
            }
            self.history.push_str(&context(&reply));
            match name {
                "PreToolUse" => self.call_tool(&event),
                "UserPromptSubmit" | "PostToolBatch" => requests.push(self.history.clone()),
                _ => {}
            }
        }
        requests
    }

    fn call_tool(&mut self, event: &Value) {
        let name = event["tool_name"].as_str().unwrap().rsplit("__").next();
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "2.1.358"},
            "io.modelcontextprotocol/clientCapabilities": {},
            "claudecode/toolUseId": event["tool_use_id"],
        });
        let call = json!({"name": name, "arguments": event["tool_input"], "_meta": meta});
        let result = &self.server.rpc("tools/call", call)["result"];
        assert_eq!(result["isError"], false, "{result}");
        self.history.push_str(&result.to_string());
    }
}

impl Agent for Replay {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// The recording holds the prompt and the call.
    fn turn(&mut self, _: &str, _: Option<ToolCall>) -> Vec<String> {
        let requests = self.play_until("SessionEnd");
        self.start_next().reply();
        requests
    }
}

#[test]
fn the_story_and_a_compaction() {
    let mut replay = Replay::of(include_str!("events/claude-story.jsonl"));
    let session = replay.events[0]["session_id"].clone();
    let draft = story::notes_and_verdicts_reach(&mut replay);
    assert_eq!(draft["originalPrompt"], "proposed by Claude Code over MCP");
    assert_eq!(draft["session"], session);
    assert_has!(draft["model"], "claude-");

    replay.sandbox.ok(&["top-of-mind", "frequency", "50"]);
    replay.history.clear();
    replay.turn("/compact", None);
    let requests = replay.turn("Go on", None);
    assert_eq!(requests[0].matches("Give every duration").count(), 1);
}

#[test]
fn a_search_and_a_summary_are_captured_and_a_404_is_not() {
    let mut replay = Replay::of(include_str!("events/claude-web.jsonl"));
    replay.turn("Look it up", None);
    let sandbox = &replay.sandbox;
    let summary = format!("A model's summary of {PAGE}");
    assert_eq!(saved_titles(sandbox), ["Web search: plum jam", &summary]);
    assert_has!(sandbox.ok(&["show", "1"]), "All about jam", PAGE);
    let item = sandbox.json(&["show", "2"]);
    assert_has!(item["content"], "When does it set?", SIDE_ANSWER);
    assert_eq!(item["sourceType"], "page_summary");
    assert_eq!(item["sourceUrl"], PAGE);
    assert_eq!(item["project"], path(&sandbox.project));
    assert_has!(item["model"], "claude-");
}

#[test]
fn a_plan_is_sent_back_and_then_approved_as_edited() {
    let mut replay = Replay::of(include_str!("events/claude-plan.jsonl"));
    replay.play_until("PermissionRequest");
    let hook = replay.start_next();
    let sandbox = &replay.sandbox;
    let id = pending_plan(sandbox, "ten minutes");
    sandbox.ok(&["note", &id, "--quote", "ten minutes", "far too short"]);
    sandbox.ok(&["revise", &id]);
    let decision = hook.reply()["hookSpecificOutput"]["decision"].take();
    assert_eq!(decision["behavior"], "deny");
    assert_has!(decision["message"], "> ten minutes", "far too short");

    replay.play_until("PermissionRequest");
    let mut input = replay.events[0]["tool_input"].clone();
    let hook = replay.start_next();
    let sandbox = &replay.sandbox;
    assert_eq!(pending_plan(sandbox, "twenty minutes"), id);
    edit(sandbox, &id, "plums", "damsons");
    sandbox.ok(&["accept", &id]);
    let approved = input["plan"].as_str().unwrap().replace("plums", "damsons");
    assert_has!(approved, PASSWORD);
    input["plan"] = approved.into();
    let decision = json!({"behavior": "allow", "updatedInput": input});
    let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
    assert_eq!(hook.reply(), json!({"hookSpecificOutput": output}));

    replay.play_until("SessionEnd");
    assert_eq!(
        replay.history, "",
        "a verdict that was handed over is no news"
    );
    assert_eq!(saved_titles(&replay.sandbox), ["Make jam"]);
    assert_no_file_holds(&replay.sandbox, PASSWORD);
}
