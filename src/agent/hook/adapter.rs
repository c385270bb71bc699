//! What the rules know of an event and say in reply, and what each agent's adapter must provide.

use std::{
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::Client;
use crate::{
    base::text,
    review::{PlanOutcome, WithoutScreen},
    transfer::capture::Returned,
};

/// Of a longer text the model gets only a part, and the name of a file. Codex counts in bytes.
pub const CONTEXT_LIMIT: usize = 9900;

/// One agent's event.
pub trait Adapter: DeserializeOwned {
    const CLIENT: Client;
    const WITHOUT_SCREEN: WithoutScreen;

    fn happening(&self) -> Result<Happening>;

    /// The reply to this event, which presented a plan.
    fn plan_reply(&self, answer: PlanAnswer) -> Reply;
}

/// An event that an adapter needs, for its installer to ask for.
pub struct Subscription {
    pub event: &'static str,
    /// A pattern for the tools that matter.
    pub matcher: Option<&'static str>,
    /// After this long the agent kills the hook.
    pub time_limit: Duration,
}

/// What both agents say with every event.
#[derive(Clone, Deserialize)]
pub struct Envelope {
    pub hook_event_name: String,
    pub session_id: String,
    pub cwd: PathBuf,
    pub model: Option<String>,
    /// Set in a subagent, which shares its parent's session.
    pub agent_id: Option<String>,
}

pub enum Happening {
    Started,
    /// The history has been replaced by a summary.
    Compacted,
    Prompted,
    /// One of our own tools is about to be called over MCP.
    CallsTool {
        id: String,
    },
    ToolEnded {
        /// An error here stops only the capture.
        returned: Result<Option<Returned>>,
        /// The model call that asked for the tool, if a reply to this event reaches the next one.
        call: Option<ModelCall>,
    },
    /// The agent asks for leave to carry out this plan.
    PresentsPlan(String),
    /// The model has given its last answer, which may be a plan.
    Stopped {
        plan: Option<String>,
    },
    /// The session is over, and so is any dialog about a plan.
    Ended,
    Other,
}

pub enum ModelCall {
    /// The agent sends one event for it.
    New,
    /// The agent may send several events for it, which all give this name.
    Named(String),
}

pub enum PlanAnswer<'a> {
    Approve {
        outcome: &'a PlanOutcome,
        /// As the model wrote it.
        submitted: &'a str,
        /// As the person left it, with their notes.
        text: String,
        is_edited: bool,
    },
    Refuse(&'a PlanOutcome),
    /// The agent's own dialog decides. It comes with the words for the person.
    Leave(String),
}

/// Codex fails a reply that has a field which it does not know, so only the fields that are set are written.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_specific_output: Option<Value>,
    /// For the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_message: Option<String>,
    #[serde(flatten)]
    pub block: Option<Block>,
}

/// Keeps the model from stopping, and tells it why.
#[derive(PartialEq, Serialize)]
#[serde(tag = "decision", rename = "block")]
pub struct Block {
    pub reason: String,
}

impl Subscription {
    pub const fn to(event: &'static str) -> Self {
        Self {
            event,
            matcher: None,
            time_limit: Duration::from_secs(10),
        }
    }

    pub const fn for_tools(mut self, pattern: &'static str) -> Self {
        self.matcher = Some(pattern);
        self
    }

    pub const fn within(mut self, time_limit: Duration) -> Self {
        self.time_limit = time_limit;
        self
    }
}

impl Reply {
    pub fn notice(words: &str) -> Self {
        Self {
            system_message: Some(format!("drafts-tui: {}", text::safe(words))),
            ..Self::default()
        }
    }

    /// Adds text for the next model call.
    pub fn set_context(&mut self, envelope: &Envelope, context: &str) {
        self.hook_specific_output = Some(json!({
            "hookEventName": envelope.hook_event_name,
            "additionalContext": context,
        }));
    }

    pub fn reaches_model(&self) -> bool {
        self.hook_specific_output.is_some() || self.block.is_some()
    }

    pub fn send(&self) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        let mut stdout = io::stdout().lock();
        writeln!(stdout, "{}", serde_json::to_string(self)?)?;
        Ok(stdout.flush()?)
    }
}
