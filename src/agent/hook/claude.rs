//! Claude Code's events and replies.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Client,
    adapter::{Adapter, Happening, ModelCall, PlanAnswer, Reply, Subscription},
    plan::PLAN_TIME_LIMIT,
};
use crate::{
    kind::from_value,
    review::WithoutScreen,
    transfer::capture::{Returned, ToolResult, WebResult},
};

const PLAN_TOOL: &str = "ExitPlanMode";

pub const SUBSCRIPTIONS: &[Subscription] = &[
    Subscription::to("SessionStart"),
    Subscription::to("UserPromptSubmit"),
    Subscription::to("PreToolUse").for_tools("^mcp__(plugin_drafts_)?drafts__.*"),
    Subscription::to("PermissionRequest")
        .for_tools(PLAN_TOOL)
        .within(PLAN_TIME_LIMIT),
    Subscription::to("PostToolUse").for_tools("^(WebFetch|WebSearch|mcp__.*)$"),
    Subscription::to("PostToolBatch"),
    Subscription::to("Stop"),
    Subscription::to("SessionEnd"),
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
    PermissionRequest {
        tool_name: String,
        tool_input: Map<String, Value>,
    },
    PostToolUse {
        tool_name: String,
        tool_input: Value,
        tool_response: Value,
    },
    PostToolBatch,
    Stop,
    SessionEnd,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct PlanInput {
    plan: String,
}

#[derive(Deserialize)]
struct FetchInput {
    prompt: String,
}

#[derive(Deserialize)]
struct Fetched {
    url: String,
    code: u16,
    /// A model's answer to the prompt.
    result: String,
}

#[derive(Deserialize)]
struct Searched {
    query: String,
    results: Vec<SearchPart>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum SearchPart {
    Links { content: Vec<Link> },
    Commentary(String),
}

#[derive(Deserialize)]
struct Link {
    title: String,
    url: String,
}

impl Adapter for Event {
    const CLIENT: Client = Client::Claude;
    /// Its own dialog shows while the hook waits.
    const WITHOUT_SCREEN: WithoutScreen = WithoutScreen::KeepWaiting;

    fn happening(&self) -> Result<Happening> {
        Ok(match self {
            Self::SessionStart { source } if source == "compact" => Happening::Compacted,
            Self::SessionStart { .. } => Happening::Started,
            Self::UserPromptSubmit => Happening::Prompted,
            Self::PreToolUse { tool_use_id } => Happening::CallsTool {
                id: tool_use_id.clone(),
            },
            Self::PermissionRequest {
                tool_name,
                tool_input,
            } if tool_name == PLAN_TOOL => {
                let input: PlanInput = from_value(tool_input.clone().into())?;
                Happening::PresentsPlan(input.plan)
            }
            Self::PostToolUse {
                tool_name,
                tool_input,
                tool_response,
            } => Happening::ToolEnded {
                returned: returned(tool_name, tool_input, tool_response)
                    .with_context(|| format!("cannot read the result of {tool_name}")),
                call: None,
            },
            Self::PostToolBatch => Happening::ToolEnded {
                returned: Ok(None),
                call: Some(ModelCall::New),
            },
            Self::Stop => Happening::Stopped { plan: None },
            Self::SessionEnd => Happening::Ended,
            Self::PermissionRequest { .. } | Self::Other => Happening::Other,
        })
    }

    fn plan_reply(&self, answer: PlanAnswer) -> Reply {
        let Self::PermissionRequest { tool_input, .. } = self else {
            return Reply::default();
        };
        let decision = match answer {
            PlanAnswer::Approve { text, .. } => {
                // An approval counts only with the whole input, even if that is unchanged.
                let mut input = tool_input.clone();
                input.insert("plan".to_owned(), text.into());
                json!({"behavior": "allow", "updatedInput": input})
            }
            PlanAnswer::Refuse(outcome) => {
                json!({"behavior": "deny", "message": outcome.to_string()})
            }
            PlanAnswer::Leave(notice) => return Reply::notice(&notice),
        };
        let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
        Reply {
            hook_specific_output: Some(output),
            ..Reply::default()
        }
    }
}

fn returned(tool: &str, input: &Value, response: &Value) -> Result<Option<Returned>> {
    let result = match tool {
        "WebFetch" => summary(from_value(input.clone())?, from_value(response.clone())?),
        "WebSearch" => search(from_value(response.clone())?),
        // In place of a very long result there is only a sentence that names a file.
        _ if !response.is_array() => return Ok(None),
        _ => {
            let result = ToolResult::of_mcp(tool.to_owned(), input.clone(), response.clone())?;
            return Ok(Some(Returned::Other(Box::new(result))));
        }
    };
    Ok(Some(Returned::Web {
        tool: tool.to_owned(),
        results: Vec::from_iter(result),
    }))
}

/// An error or a redirect comes as a result too.
fn summary(input: FetchInput, fetched: Fetched) -> Option<WebResult> {
    if !(200..300).contains(&fetched.code) || fetched.result.trim().is_empty() {
        return None;
    }
    Some(WebResult::Summary {
        url: fetched.url,
        question: input.prompt,
        answer: fetched.result,
    })
}

/// Without a link, all that there is would be an error or a model's own words.
fn search(searched: Searched) -> Option<WebResult> {
    let mut links = String::new();
    let mut commentary = String::new();
    for part in searched.results {
        match part {
            SearchPart::Commentary(words) => commentary.push_str(&format!("{words}\n\n")),
            SearchPart::Links { content } => {
                for link in content {
                    links.push_str(&format!("## {}\n\n{}\n\n", link.title, link.url));
                }
            }
        }
    }
    if links.is_empty() {
        return None;
    }
    if !commentary.trim().is_empty() {
        commentary.insert_str(0, "A model's summary of the results:\n\n");
    }
    Some(WebResult::Search {
        query: searched.query,
        text: format!("{commentary}{links}").trim().to_owned(),
    })
}
