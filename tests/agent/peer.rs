//! The other end of the bridge and of the MCP server.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Peer {
    child: Child,
    lines: Receiver<String>,
    sent: usize,
    pub scene: Value,
    /// What it answers when the MCP server asks for its roots.
    pub roots: Value,
    /// All that it said besides the answers waited for.
    pub asides: Vec<Value>,
}

impl Peer {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::of(sandbox, sandbox.command(args))
    }

    pub fn of(sandbox: &Sandbox, mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) = (
            BufReader::new(child.stdout.take().unwrap()),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let scene = json!({"cwd": sandbox.project, "session": "s1", "model": "local/demo-1", "trusted": true, "run": "r1"});
        Self {
            child,
            lines,
            sent: 0,
            scene,
            roots: json!([]),
            asides: Vec::new(),
        }
    }

    pub fn bridge(sandbox: &Sandbox) -> Self {
        let mut peer = Self::start(sandbox, &["bridge"]);
        peer.ask(json!({"type": "hello", "taken": []}));
        peer
    }

    pub fn mcp(sandbox: &Sandbox) -> Self {
        let mut peer = Self::start(sandbox, &["mcp"]);
        peer.greet(json!({}));
        peer
    }

    /// A client whose session outlasts the server.
    pub fn mcp_in_session(sandbox: &Sandbox, session: &str) -> Self {
        let mut command = sandbox.command(&["mcp"]);
        command.env("CLAUDE_CODE_SESSION_ID", session);
        let mut peer = Self::of(sandbox, command);
        peer.greet_as("claude-code", json!({}));
        peer
    }

    pub fn greet(&mut self, capabilities: Value) {
        self.greet_as("tester", capabilities);
    }

    fn greet_as(&mut self, name: &str, capabilities: Value) {
        let client = json!({"name": name, "version": "1"});
        self.rpc(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client}),
        );
        self.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn answer(&mut self, id: &str) -> Value {
        loop {
            let reply: Value =
                serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(120)).unwrap())
                    .unwrap();
            if reply["id"] == id {
                return reply;
            }
            if reply["method"] == "roots/list" {
                let result = json!({"roots": self.roots});
                self.write(
                    &json!({"jsonrpc": "2.0", "id": reply["id"], "result": result}).to_string(),
                );
            }
            self.asides.push(reply);
        }
    }

    fn send(&mut self, mut message: Value) -> String {
        self.sent += 1;
        message["id"] = self.sent.to_string().into();
        self.write(&message.to_string());
        self.sent.to_string()
    }

    /// Sends the bridge a request without waiting, and gives its id.
    pub fn tell(&mut self, mut body: Value) -> String {
        body["scene"] = self.scene.clone();
        self.send(body)
    }

    #[track_caller]
    pub fn ask(&mut self, body: Value) -> Value {
        let id = self.tell(body);
        self.answer(&id)
    }

    #[track_caller]
    pub fn capture(&mut self, event: Value) {
        assert_eq!(
            self.ask(json!({"type": "capture", "event": event}))["error"],
            Value::Null
        );
    }

    /// Sends the MCP server a request without waiting, and gives its id.
    pub fn start_rpc(&mut self, method: &str, params: Value) -> String {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    #[track_caller]
    pub fn rpc(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_rpc(method, params);
        self.answer(&id)
    }

    /// An MCP tool's reply, or its complaint.
    #[track_caller]
    pub fn tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result =
            self.rpc("tools/call", json!({"name": name, "arguments": arguments}))["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }

    #[track_caller]
    pub fn propose(&mut self, drafts: &[Value]) -> String {
        self.tool("propose_drafts", json!({"drafts": drafts}))
            .unwrap()
    }

    /// What comes unasked with the result of an MCP tool.
    pub fn news(&mut self) -> Option<String> {
        let call = json!({"name": "search_drafts", "arguments": {"query": "zebra"}});
        let reply = self.rpc("tools/call", call);
        Some(reply["result"]["content"][1]["text"].as_str()?.to_owned())
    }

    /// Closes its stdin, and waits for it to end well.
    #[track_caller]
    pub fn close(&mut self) {
        drop(self.child.stdin.take());
        assert!(crate::support::eventually(|| self
            .child
            .try_wait()
            .unwrap()
            .is_some()));
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// pi's `tool_result` event.
pub fn result(tool: &str, input: Value, text: &str) -> Value {
    json!({"toolName": tool, "input": input, "content": [{"type": "text", "text": text}], "details": {}, "isError": false})
}

pub fn with(mut event: Value, key: &str, value: Value) -> Value {
    event[key] = value;
    event
}

/// A live `fetch_content` of one whole page.
pub fn fetched(url: &str, content: &str) -> Value {
    let pages =
        json!({"urls": [{"url": url, "title": "A page", "content": content, "error": null}]});
    with(
        result("fetch_content", json!({"url": url}), "cut short"),
        "structuredContent",
        pages,
    )
}
