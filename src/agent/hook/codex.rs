//! Codex's events and replies.

mod transcript;
mod web;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use self::transcript::Tail;
use super::{
    Client,
    adapter::{
        Adapter, Block, CONTEXT_LIMIT, Happening, ModelCall, PlanAnswer, Reply, Subscription,
    },
    plan::PLAN_TIME_LIMIT,
};
use crate::{
    kind::from_value,
    review::WithoutScreen,
    transfer::capture::{Returned, ToolResult},
};

/// Codex asks the person to trust each of these again when it changes. The end of a session is not among them, because a plan
/// that was left in the queue outlasts it.
pub const SUBSCRIPTIONS: &[Subscription] = &[
    Subscription::to("SessionStart"),
    Subscription::to("UserPromptSubmit"),
    Subscription::to("PreToolUse").for_tools("^mcp__drafts__.*"),
    Subscription::to("PostToolUse"),
    Subscription::to("Stop").within(PLAN_TIME_LIMIT),
];

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
pub(super) enum Event {
    SessionStart {
        source: String,
    },
    UserPromptSubmit,
    PreToolUse {
        tool_use_id: String,
    },
    PostToolUse(ToolUse),
    Stop(Turn),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Turn {
    turn_id: String,
    /// A session that is not saved has none.
    transcript_path: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct ToolUse {
    #[serde(flatten)]
    turn: Turn,
    tool_name: String,
    tool_input: Value,
    tool_response: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct McpResult {
    content: Value,
    is_error: Option<bool>,
}

impl Adapter for Event {
    const CLIENT: Client = Client::Codex;
    /// It shows its own menu only once the hook has ended.
    const WITHOUT_SCREEN: WithoutScreen = WithoutScreen::StopWaiting;

    fn happening(&self) -> Result<Happening> {
        Ok(match self {
            Self::SessionStart { source } if source == "compact" => Happening::Compacted,
            Self::SessionStart { .. } => Happening::Started,
            Self::UserPromptSubmit => Happening::Prompted,
            Self::PreToolUse { tool_use_id } => Happening::CallsTool {
                id: tool_use_id.clone(),
            },
            Self::PostToolUse(tool_use) => Happening::ToolEnded {
                returned: tool_use
                    .returned()
                    .with_context(|| format!("cannot read the result of {}", tool_use.tool_name)),
                call: Some(tool_use.turn.model_call()),
            },
            Self::Stop(turn) => Happening::Stopped {
                plan: turn.tail().and_then(|tail| tail.new_plan(&turn.turn_id)),
            },
            Self::Other => Happening::Other,
        })
    }

    /// A hook can neither change Codex's plan nor answer its menu. So the model repeats an edited plan, for the menu to offer.
    fn plan_reply(&self, answer: PlanAnswer) -> Reply {
        let reason = match answer {
            PlanAnswer::Approve {
                is_edited: false, ..
            } => return Reply::notice("You approved this plan. Start it from Codex's menu."),
            PlanAnswer::Approve {
                outcome,
                submitted,
                text,
                ..
            } => outcome.request_to_repeat(submitted, &text, CONTEXT_LIMIT),
            PlanAnswer::Refuse(outcome) => outcome.refusal_within(CONTEXT_LIMIT),
            PlanAnswer::Leave(notice) => return Reply::notice(&notice),
        };
        Reply {
            block: Some(Block { reason }),
            ..Reply::default()
        }
    }
}

impl Turn {
    fn tail(&self) -> Option<Tail> {
        Tail::read(self.transcript_path.as_deref()?).ok()
    }

    /// One model call may ask for many tools, and only the transcript shows which. Without one, each tool counts as a call.
    fn model_call(&self) -> ModelCall {
        let Some(tail) = self.tail() else {
            return ModelCall::New;
        };
        let place = tail.end_of_last_model_call().unwrap_or_default();
        ModelCall::Named(format!("{} {place}", self.turn_id))
    }
}

impl ToolUse {
    fn returned(&self) -> Result<Option<Returned>> {
        let tool = self.tool_name.clone();
        if tool == "webrun" {
            let results = web::results(&self.tool_input, &self.tool_response)?;
            return Ok(Some(Returned::Web { tool, results }));
        }
        if !tool.starts_with("mcp__") {
            return Ok(None);
        }
        let response: McpResult = from_value(self.tool_response.clone())?;
        if response.is_error == Some(true) {
            return Ok(None);
        }
        let result = ToolResult::of_mcp(tool, self.tool_input.clone(), response.content)?;
        Ok(Some(Returned::Other(Box::new(result))))
    }
}
