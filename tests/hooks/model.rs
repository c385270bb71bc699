//! One loopback server: a scripted model for both agents, their web search, and a proxy that refuses everything.

use std::{
    collections::VecDeque,
    process::Command,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tiny_http::{Header, Response};

use crate::support::Sandbox;

pub const SIDE_ANSWER: &str = "Jam sets at 105 degrees.";
pub const PAGE: &str = "https://example.com/jam";
pub const MISSING_PAGE: &str = "https://example.com/gone";

pub enum Step {
    /// One answer of the model: Claude's content blocks, or Codex's output items.
    Answer(Vec<Value>),
    /// What the person does while the model works on its next answer.
    Meanwhile(Box<Command>),
}

#[derive(Default)]
struct Script {
    steps: VecDeque<Step>,
    /// The messages of each call of the conversation.
    requests: Vec<Vec<Value>>,
}

pub struct Model {
    pub url: String,
    http: Arc<tiny_http::Server>,
    script: Arc<Mutex<Script>>,
}

impl Model {
    /// Starts it, and makes it the sandbox's only way out.
    pub fn start(sandbox: &mut Sandbox) -> Self {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let model = Self {
            url: format!("http://{}", http.server_addr()),
            http: http.clone(),
            script: Arc::default(),
        };
        sandbox.set("HTTPS_PROXY", &model.url);
        sandbox.set("NO_PROXY", "127.0.0.1");
        let script = model.script.clone();
        std::thread::spawn(move || {
            for request in http.incoming_requests() {
                serve(request, &script);
            }
        });
        model
    }

    /// Once these run out, the model says "Done."
    pub fn will(&self, steps: impl IntoIterator<Item = Step>) {
        self.script.lock().unwrap().steps.extend(steps);
    }

    pub fn requests(&self) -> Vec<Vec<Value>> {
        self.script.lock().unwrap().requests.clone()
    }

    /// The text of each request, from this one on.
    pub fn texts_from(&self, first: usize) -> Vec<String> {
        let requests = self.requests();
        let texts = requests[first..].iter().map(|messages| json!(messages));
        texts.map(|messages| messages.to_string()).collect()
    }

    pub fn last_text(&self) -> String {
        self.texts_from(0).pop().unwrap_or_default()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

impl Script {
    fn answer(&mut self, messages: &Value) -> Option<Vec<Value>> {
        self.requests.push(messages.as_array().unwrap().clone());
        loop {
            match self.steps.pop_front()? {
                Step::Answer(parts) => return Some(parts),
                Step::Meanwhile(mut command) => assert!(command.output().unwrap().status.success()),
            }
        }
    }
}

fn serve(mut request: tiny_http::Request, script: &Mutex<Script>) {
    let url = request.url().to_owned();
    if !url.starts_with("/v1/") {
        let _ = request.respond(Response::empty(403));
        return;
    }
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let script = &mut script.lock().unwrap();
    let (kind, reply) = match url.split('?').next().unwrap() {
        "/v1/messages" => ("text/event-stream", stream(claude_events(&body, script))),
        "/v1/responses" => ("text/event-stream", stream(codex_events(&body, script))),
        "/v1/alpha/search" => ("application/json", codex_web_result(&body).to_string()),
        _ => ("application/json", "{}".to_owned()),
    };
    let header = Header::from_bytes("Content-Type", kind).unwrap();
    let _ = request.respond(Response::from_string(reply).with_header(header));
}

fn stream(events: Vec<Value>) -> String {
    let mut text = String::new();
    for event in events {
        let kind = event["type"].as_str().unwrap();
        text.push_str(&format!("event: {kind}\ndata: {event}\n\n"));
    }
    text
}

pub fn unique_id(prefix: &str) -> String {
    format!("{prefix}_{}", fastrand::u32(..))
}

/// Its web tools and its screen make calls of their own, which are no part of the conversation.
fn claude_events(body: &Value, script: &mut Script) -> Vec<Value> {
    let has_tool = |name: &str| {
        let mut tools = body["tools"].as_array().into_iter().flatten();
        tools.any(|tool| tool["name"] == name)
    };
    let text = |words: &str| json!({"type": "text", "text": words});
    let blocks = if has_tool("ToolSearch") {
        script
            .answer(&body["messages"])
            .unwrap_or(vec![text("Done.")])
    } else if has_tool("web_search") {
        let hit = json!({"type": "web_search_result", "title": "All about jam", "url": PAGE});
        vec![
            json!({"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}),
            json!({"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [hit]}),
            text(SIDE_ANSWER),
        ]
    } else {
        vec![text(SIDE_ANSWER)]
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": unique_id("msg"), "role": "assistant", "model": body["model"], "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    let mut stop_reason = "end_turn";
    for (index, mut block) in blocks.into_iter().enumerate() {
        let mut delta = None;
        if block["type"] == "tool_use" {
            stop_reason = "tool_use";
            let input = std::mem::replace(&mut block["input"], json!({}));
            delta = Some(json!({"type": "input_json_delta", "partial_json": input.to_string()}));
        } else if block["type"] == "text" {
            let words = std::mem::replace(&mut block["text"], "".into());
            delta = Some(json!({"type": "text_delta", "text": words}));
        }
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        if let Some(delta) = delta {
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
    );
    events.push(json!({"type": "message_stop"}));
    events
}

pub fn codex_says(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    json!({"type": "message", "role": "assistant", "id": unique_id("msg"), "content": content})
}

/// Its screen asks for a thread's title, in a given format.
fn codex_events(body: &Value, script: &mut Script) -> Vec<Value> {
    let mut items = None;
    if body["text"]["format"].is_null() {
        items = script.answer(&body["input"]);
    }
    let mut events = Vec::new();
    for item in items.unwrap_or(vec![codex_says("Done.")]) {
        events.push(json!({"type": "response.output_item.done", "item": item}));
    }
    events.push(json!({"type": "response.completed", "response": {"id": unique_id("resp")}}));
    events
}

/// A page as Codex's web tool lays it out.
pub fn codex_page(heading: &str, lines: &[&str]) -> String {
    let mark = unique_id("view");
    let mut text = format!(
        "{heading}\n{mark} Source: open; Total lines: {}",
        lines.len()
    );
    for (number, line) in lines.iter().enumerate() {
        text.push_str(&format!("\nL{number}: {line}"));
    }
    text
}

pub fn codex_missing_page() -> String {
    let failure = format!("Failed to fetch {MISSING_PAGE}: (404) Not Found");
    codex_page("Internal Error ()", &[&failure])
}

fn codex_web_result(body: &Value) -> Value {
    let asked = body["commands"].to_string();
    let output = if asked.contains(MISSING_PAGE) {
        codex_missing_page()
    } else if asked.contains(PAGE) {
        codex_page(&format!("All about jam ({PAGE})"), &["Boil the plums."])
    } else {
        format!("All about jam ({PAGE})\nPlums and sugar.")
    };
    json!({"output": output, "encrypted_output": "none", "results": []})
}
