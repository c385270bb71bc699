//! Who makes a call over MCP. The hook that runs before the call knows the session, and leaves a note for the server.
//!
//! Claude Code tells a server neither its model nor, after `/clear` or `--continue`, its session. Both agents give the
//! hook and the server the same id for a call.

use std::{fs, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files::{self, Folder};
use crate::base::caller::Agent;

#[derive(Deserialize, Serialize)]
struct Note {
    agent: String,
    session: Option<String>,
    model: Option<String>,
}

pub(super) fn announce(data: &Path, call: &str, agent: &Agent) -> Result<()> {
    let note = Note {
        agent: agent.name.clone(),
        session: agent.session.clone(),
        model: agent.model.clone(),
    };
    Folder::Calls.write(data, &files::name_for(call), &note)
}

/// The agent whose hook announced this call. None means that its hooks do not run.
pub fn take_caller(data: &Path, call: &str) -> Option<Agent> {
    let file = Folder::Calls.path(data).join(files::name_for(call));
    let note: Note = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
    // One that stays is removed with the old ones.
    let _ = fs::remove_file(file);
    Some(Agent::named(&note.agent, note.session, note.model))
}
