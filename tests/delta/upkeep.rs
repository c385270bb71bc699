//! Each front end starts the sender at once, and not only when it ends.

use std::{
    io::Write,
    process::{Child, Stdio},
};

use serde_json::json;

use crate::{
    recording,
    support::{Sandbox, todo},
    user,
};

/// A command that has been given some lines and waits for more.
struct Running(Child);

impl Running {
    fn start(sandbox: &Sandbox, arguments: &[&str], lines: &[String]) -> Self {
        let mut command = sandbox.command(arguments);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let child = command.spawn().unwrap();
        for line in lines {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        }
        Self(child)
    }

    fn is_alive(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_bridge_sends_while_pi_runs() {
    let (sandbox, delta) = recording();
    let mut event = user("Still here");
    event["scene"] = json!({"cwd": sandbox.project, "session": "s1", "run": "run"});
    let mut bridge = Running::start(&sandbox, &["bridge"], &[event.to_string()]);
    delta.thread_with("Still here");
    assert!(bridge.is_alive());
}

#[test]
fn the_mcp_server_sends_while_its_client_stays() {
    let (sandbox, delta) = recording();
    let client = json!({"name": "tester", "version": "1"});
    let greeting =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let call = json!({"name": "delta_store", "arguments": {"text": "Still here"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    let mut server = Running::start(
        &sandbox,
        &["mcp"],
        &messages.map(|message| message.to_string()),
    );
    delta.thread_with("Still here");
    assert!(server.is_alive());
}

#[test]
fn a_review_in_lines_sends_a_verdict_before_the_next_one() {
    let (sandbox, delta) = recording();
    sandbox.propose("plan", &[todo("Measure"), todo("Guess")]);
    let mut review = Running::start(&sandbox, &["review", "--plain"], &["a".to_owned()]);
    delta.thread_with("Accepted #1 Measure");
    assert!(review.is_alive());
}
