//! The tools that propose.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Arguments, Call};
use crate::{
    base::{id::Id, text},
    kind::{
        self, Fields, Operation,
        source::{self, Source, SourceType},
    },
    review::Checked,
    store::NewSession,
    transfer,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Save {
    title: String,
    /// Markdown. `##` headings make its sections.
    content: String,
    source_type: SourceType,
    source_url: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Bundle {
    title: String,
    /// Ids as search_drafts gives them.
    #[schemars(with = "Vec<String>")]
    draft_ids: Vec<Id>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Propose {
    drafts: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    #[schemars(with = "String")]
    id: Id,
    input: Fields,
    /// Only after a refusal: the revision that you have then read.
    revision: Option<u32>,
}

impl Arguments for Revise {
    fn run(self, call: &mut Call) -> Result<String> {
        ensure!(!self.input.is_empty(), "input: give at least one field");
        let draft = call
            .workspace
            .revise_as_author(self.id, self.revision, &self.input)?;
        Ok(format!(
            "Revised {} {}. Revision {} waits for the user's review.",
            draft.id,
            text::clip(&draft.title, 80),
            draft.state.revision
        ))
    }
}

impl Arguments for Save {
    fn run(self, call: &mut Call) -> Result<String> {
        let source = Source {
            title: self.title,
            content: self.content,
            source_type: self.source_type,
            source_url: self.source_url,
            tags: self.tags,
            ..Source::default()
        };
        let operation = Operation::create(source::KIND, kind::to_fields(source));
        propose(call, &[Checked::new(&call.workspace.store, operation)?])
    }
}

impl Arguments for Bundle {
    fn run(self, call: &mut Call) -> Result<String> {
        let store = &call.workspace.store;
        let operation = transfer::bundle(store, &self.title, &self.draft_ids)?;
        propose(call, &[Checked::new(store, operation)?])
    }
}

impl Arguments for Propose {
    fn run(self, call: &mut Call) -> Result<String> {
        ensure!(!self.drafts.is_empty(), "drafts: give at least one");
        let mut operations = Vec::new();
        for (index, value) in self.drafts.into_iter().enumerate() {
            let checked = Operation::parse(value)
                .and_then(|operation| Checked::new(&call.workspace.store, operation))
                .with_context(|| format!("nothing was proposed: drafts[{index}]"))?;
            operations.push(checked);
        }
        propose(call, &operations)
    }
}

fn propose(call: &Call, operations: &[Checked]) -> Result<String> {
    let session = NewSession {
        prompt: &call.run.prompt,
        origin: &call.workspace.here,
        run: Some(&call.run.id),
    };
    let mut reply = "Waiting for the user's review (unreviewed until then):".to_owned();
    for draft in call.workspace.propose_in_session(session, operations)? {
        let Operation { op, kind, .. } = draft.operation;
        let title = text::clip(&draft.title, 80);
        write!(reply, "\n{} {op} {kind}: {title}", draft.id)?;
        if let Some(declined) = call.workspace.declined_like(&draft)? {
            write!(reply, "\n  This is {declined}")?;
        }
    }
    Ok(reply)
}
