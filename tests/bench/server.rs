//! The pi bridge and the MCP server, spoken to as their clients do.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{pieces::Piece, support::Sandbox, timing::between};

pub struct Server {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
    /// What every request carries.
    envelope: Value,
    sent: usize,
}

pub struct Call {
    /// Until the request was written, which is all that pi waits for in an event.
    pub handed_over: f64,
    pub answered: f64,
}

impl Server {
    fn start(sandbox: &Sandbox, command: &str, envelope: Value) -> Result<Self> {
        let mut child = sandbox
            .command(&[command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(child.stdout.take().context("no stdout")?).lines();
        Ok(Self {
            child,
            replies,
            envelope,
            sent: 0,
        })
    }

    /// With the time to its greeting.
    pub fn bridge(sandbox: &Sandbox) -> Result<(Self, f64)> {
        let scene =
            json!({"cwd": sandbox.project, "session": "bench", "run": "bench", "trusted": true});
        let (start, mut server) = (
            Instant::now(),
            Self::start(sandbox, "bridge", json!({"scene": scene}))?,
        );
        server.call(json!({"type": "hello", "taken": []}))?;
        Ok((server, between(start, Instant::now())))
    }

    pub fn mcp(sandbox: &Sandbox) -> Result<(Self, f64)> {
        let (start, mut server) = (
            Instant::now(),
            Self::start(sandbox, "mcp", json!({"jsonrpc": "2.0"}))?,
        );
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        server.call(json!({"method": "initialize", "params": hello}))?;
        server.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok((server, between(start, Instant::now())))
    }

    fn write(&mut self, message: &Value) -> Result<()> {
        Ok(self
            .child
            .stdin
            .as_mut()
            .context("no stdin")?
            .write_all(format!("{message}\n").as_bytes())?)
    }

    pub fn call(&mut self, mut request: Value) -> Result<Call> {
        self.sent += 1;
        request["id"] = format!("{}-{}", self.child.id(), self.sent).into();
        self.envelope
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| request[name] = value.clone());
        let start = Instant::now();
        self.write(&request)?;
        let handed_over = between(start, Instant::now());
        for line in &mut self.replies {
            let reply: Value = serde_json::from_str(&line?)?;
            if reply["id"] == request["id"] {
                ensure!(
                    reply["error"].is_null() && reply["result"]["isError"] != true,
                    "{reply}"
                );
                return Ok(Call {
                    handed_over,
                    answered: between(start, Instant::now()),
                });
            }
        }
        bail!("the server ended without an answer")
    }

    /// Forwards the piece as a fetched page that no other call has given.
    pub fn capture(&mut self, piece: &Piece) -> Result<Call> {
        let url = format!("https://example.org/{}/{}", self.child.id(), self.sent);
        let page =
            json!({"url": url, "title": piece.title, "content": format!("{url}\n{}", piece.text)});
        let event = json!({"toolName": "fetch_content", "input": {"url": url}, "content": [], "isError": false, "structuredContent": {"urls": [page]}});
        self.call(json!({"type": "capture", "event": event}))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its stdin first, which ends it.
        let _ = self.child.wait();
    }
}
