//! MCP's messages as lines on stdin and stdout. Unlike the SDK's own transport, this one answers every request: it
//! reads a cut emoji, and replies to a line that is no JSON.

use std::{
    future::{self, Future},
    io::{self, Write},
    thread,
};

use rmcp::{
    ErrorData, RoleServer,
    service::{RxJsonRpcMessage, TxJsonRpcMessage},
    transport::Transport,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use crate::{
    base::{process::Cancel, text},
    present,
};

type Incoming = RxJsonRpcMessage<RoleServer>;

pub struct Stdio {
    incoming: UnboundedReceiver<Incoming>,
}

impl Stdio {
    /// `client_left` is set when stdin ends.
    pub fn start(client_left: Cancel) -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        thread::spawn(move || {
            for (_, line) in text::lines(io::stdin()) {
                if let Some(message) = read(line)
                    && sender.send(message).is_err()
                {
                    break;
                }
            }
            client_left.cancel();
        });
        Self { incoming }
    }
}

/// A line that is no message is answered here.
fn read(line: anyhow::Result<String>) -> Option<Incoming> {
    let value = match line.and_then(|line| text::parse_json_line(&line)) {
        Ok(value) => value,
        Err(error) => {
            let error = ErrorData::parse_error(present::explain(&error), None);
            refuse(&Value::Null, &error);
            return None;
        }
    };
    if let Ok(message) = Incoming::deserialize(&value) {
        return Some(message);
    }
    let is_notification = value["method"].is_string() && value["id"].is_null();
    if !is_notification {
        let error = ErrorData::invalid_request("this is not a request of JSON-RPC 2.0", None);
        refuse(&value["id"], &error);
    }
    None
}

/// A failure is ignored: the client has gone, and what it sent before is still to be saved.
fn refuse(id: &Value, error: &ErrorData) {
    let _ = write(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
}

fn write(message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    writeln!(io::stdout().lock(), "{line}")
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<Incoming> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
