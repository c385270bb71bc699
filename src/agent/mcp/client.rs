//! Who is calling over MCP, and in which folder it works.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use rmcp::{RoleServer, service::RequestContext};
use serde::Deserialize;
use url::Url;

use crate::{
    agent::hook::{Client, calls},
    base::{caller::Agent, origin::variable},
};

/// A client that has roots and does not give them in this time is taken to have none.
const ROOTS_TIME_LIMIT: Duration = Duration::from_secs(2);

/// What Codex says of each call. One server may serve several of its sessions.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexMeta {
    #[serde(rename = "threadId")]
    thread: Option<String>,
    #[serde(rename = "x-codex-turn-metadata")]
    turn: CodexTurn,
}

#[derive(Default, Deserialize)]
struct CodexTurn {
    model: Option<String>,
}

/// The agent that makes a call, if its hook has announced that call. Its hooks then tell it the news, too.
pub fn hooked_agent_of(context: &RequestContext<RoleServer>, data: &Path) -> Option<Agent> {
    let meta = serde_json::to_value(&context.meta).ok()?;
    let id = meta.get("claudecode/toolUseId").or(meta.get("callId"))?;
    calls::take_caller(data, id.as_str()?)
}

/// The agent that makes a call. Its session and model are left out where it does not say them.
pub fn agent_of(context: &RequestContext<RoleServer>) -> Agent {
    match known_client(context) {
        Some(Client::Claude) => {
            Agent::named("Claude Code", variable("CLAUDE_CODE_SESSION_ID"), None)
        }
        Some(Client::Codex) => {
            let meta: CodexMeta = serde_json::to_value(&context.meta)
                .and_then(serde_json::from_value)
                .unwrap_or_default();
            Agent::named("Codex", meta.thread, meta.turn.model)
        }
        None => {
            let name = context.client_info().map(|client| client.name);
            Agent::named(name.as_deref().unwrap_or("an agent"), None, None)
        }
    }
}

pub fn known_client(context: &RequestContext<RoleServer>) -> Option<Client> {
    match context.client_info()?.name.as_str() {
        "claude-code" => Some(Client::Claude),
        name if name.starts_with("codex") => Some(Client::Codex),
        _ => None,
    }
}

/// The folder that the client works in: the one that it started us in, unless that lies outside all its roots.
pub async fn folder_of(context: &RequestContext<RoleServer>, started_in: &Path) -> PathBuf {
    let mut roots = roots_of(context).await;
    if roots.is_empty() || roots.iter().any(|root| started_in.starts_with(root)) {
        return started_in.to_owned();
    }
    roots.remove(0)
}

#[allow(deprecated, reason = "the clients that need roots still offer them")]
async fn roots_of(context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
    // A client that names itself in each request speaks a protocol in which a server asks nothing.
    let can_be_asked = context.meta.client_info().is_none();
    let capabilities = context.client_capabilities().unwrap_or_default();
    if !can_be_asked || capabilities.roots.is_none() {
        return Vec::new();
    }
    let Ok(Ok(listed)) = tokio::time::timeout(ROOTS_TIME_LIMIT, context.peer.list_roots()).await
    else {
        return Vec::new();
    };
    let mut folders = Vec::new();
    for root in listed.roots {
        if let Ok(url) = Url::parse(&root.uri)
            && let Ok(path) = url.to_file_path()
            && let Ok(folder) = path.canonicalize()
        {
            folders.push(folder);
        }
    }
    folders
}
