//! The tool that submits a plan. Its wait may be long, so a server does that apart from its other calls.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Reply};
use crate::{agent::plan::PlanCall, review::PlanRequest};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submit {
    /// The whole plan in Markdown, starting with a heading that names it.
    plan: String,
}

impl Submit {
    pub(super) fn submit(self, call: &Call) -> Result<Reply> {
        let request = PlanRequest {
            text: &self.plan,
            prompt: &call.run.prompt,
            has_own_dialog: false,
        };
        let waiting = PlanCall::submit(call.workspace.reopen()?, &request)?;
        Ok(Reply::Waiting(Box::new(waiting)))
    }
}
