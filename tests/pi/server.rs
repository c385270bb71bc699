//! One loopback server: a scripted OpenAI-style model, a search engine and a small site.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tiny_http::{Header, Response};

#[derive(Default)]
struct Script {
    replies: VecDeque<Value>,
    requests: Vec<Request>,
}

pub struct Server {
    pub url: String,
    http: Arc<tiny_http::Server>,
    script: Arc<Mutex<Script>>,
}

/// What the model was sent in one call.
#[derive(Clone)]
pub struct Request(pub Value);

pub fn say(text: &str) -> Value {
    json!({"content": text})
}

pub fn call(tool: &str, arguments: Value) -> Value {
    let function = json!({"name": tool, "arguments": arguments.to_string()});
    json!({"tool_calls": [{"index": 0, "id": format!("call_{}", fastrand::u32(..)), "type": "function", "function": function}]})
}

pub fn bash(command: &str) -> Value {
    call("bash", json!({"command": command}))
}

/// Longer than the part of a page that pi-web-access shows the model.
fn page(name: &str) -> String {
    let paragraph = |number| {
        format!(
            "<p>Shelf {number} of the {name} room holds jars, and each jar is dated by hand.</p>"
        )
    };
    let body: String = (0..700).map(paragraph).collect();
    format!(
        "<html><head><title>All about {name}</title></head><body><article>{body}<p>The last jar holds {name} quince.</p></article></body></html>"
    )
}

fn stream(delta: &Value) -> String {
    let reason = if delta.get("tool_calls").is_some() {
        "tool_calls"
    } else {
        "stop"
    };
    let chunk = |delta: &Value, reason: Value| json!({"id": "c", "model": "demo-1", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
    let mut last = chunk(&json!({}), reason.into());
    last["usage"] = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110});
    format!(
        "data: {}\n\ndata: {last}\n\ndata: [DONE]\n\n",
        chunk(delta, Value::Null)
    )
}

impl Server {
    pub fn start() -> Self {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Self {
            url: format!("http://{}", http.server_addr()),
            http,
            script: Arc::default(),
        };
        let (http, script, url) = (
            server.http.clone(),
            server.script.clone(),
            server.url.clone(),
        );
        std::thread::spawn(move || {
            for mut request in http.incoming_requests() {
                let path = request.url().to_owned();
                let (status, kind, body) = if path == "/v1/chat/completions" {
                    let mut script = script.lock().unwrap();
                    script.requests.push(Request(
                        serde_json::from_reader(request.as_reader()).unwrap(),
                    ));
                    (
                        200,
                        "text/event-stream",
                        stream(&script.replies.pop_front().unwrap_or(say("Done."))),
                    )
                } else if path.starts_with("/search") {
                    let hit = json!({"title": "Pickling", "url": format!("{url}/page/brine"), "content": "Salt and patience."});
                    (
                        200,
                        "application/json",
                        json!({"results": [hit]}).to_string(),
                    )
                } else if let Some(name) = path.strip_prefix("/page/") {
                    (200, "text/html", page(name))
                } else {
                    (404, "text/plain", "Not found".to_owned())
                };
                let header = Header::from_bytes("Content-Type", kind).unwrap();
                let _ = request.respond(
                    Response::from_string(body)
                        .with_status_code(status)
                        .with_header(header),
                );
            }
        });
        server
    }

    /// Once these run out, the model says "Done."
    pub fn will(&self, replies: impl IntoIterator<Item = Value>) {
        self.script.lock().unwrap().replies.extend(replies);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }

    pub fn last(&self) -> Request {
        self.requests().pop().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.0["messages"].as_array().unwrap()
    }

    pub fn count(&self, text: &str) -> usize {
        self.0["messages"].to_string().matches(text).count()
    }

    pub fn tools(&self) -> Vec<&str> {
        self.0["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool["function"]["name"].as_str())
            .collect()
    }

    pub fn tool_results(&self) -> Vec<&str> {
        self.messages()
            .iter()
            .filter(|message| message["role"] == "tool")
            .filter_map(|message| message["content"].as_str())
            .collect()
    }
}
