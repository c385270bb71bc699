//! The table of tools. Whatever a tool writes is a draft; none can accept, decline or delete.

mod delta;
mod find;
mod loose;
mod page;
mod plan;
mod schema;
mod write;

use std::sync::LazyLock;

use anyhow::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::old_extensions::OldExtension;
use super::plan::PlanCall;
use crate::{
    base::id::Id,
    kind::{Kind, from_value},
    review::Workspace,
    search::Engine,
};

/// What the agent is told, once.
pub const INTRODUCTION: &str = "A library keeps earlier findings and notes across sessions: search_drafts before you \
    research, and save_draft what is worth keeping. The user reviews what you save or propose.";

/// What a tool works with during one call.
pub struct Call<'a> {
    pub workspace: &'a Workspace,
    pub engine: &'a mut Engine,
    pub run: &'a Run,
}

/// An agent's work on one prompt. Its drafts form one review session.
#[derive(Default)]
pub struct Run {
    pub id: String,
    pub prompt: String,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Value,
    pub read_only: bool,
    pub needs_delta: bool,
    /// Its reply is [`Reply::Waiting`].
    pub waits: bool,
    /// pi adds this to its system prompt while the tool is on offer.
    pub guideline: Option<&'static str>,
    /// The extension that has such a tool too.
    pub replaces: Option<OldExtension>,
    run: fn(&mut Call, Value) -> Result<Reply>,
}

pub enum Reply {
    Text(String),
    /// The words for each draft apart, so that a result which carries news can leave out the drafts that it covers.
    Verdicts(Vec<(Id, String)>),
    /// The result comes once the person has given a verdict.
    Waiting(Box<PlanCall>),
}

/// A tool's arguments, and what it does with them. The model reads the doc comments of their fields.
trait Arguments: DeserializeOwned + JsonSchema {
    fn run(self, call: &mut Call) -> Result<String>;
}

static ABOUT_PROPOSING: LazyLock<String> = LazyLock::new(|| {
    let kinds = Kind::names_in_words();
    format!(
        "Propose to create, update or delete a {kinds}. Nothing changes until the user accepts."
    )
});

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        Tool {
            replaces: Some(OldExtension::SourceDrafts),
            ..Tool::new::<write::Save>(
                "save_draft",
                "Save a finding, note or snippet to the library. It is searchable at once, and waits for the user's review.",
            )
        },
        Tool {
            read_only: true,
            guideline: Some(INTRODUCTION),
            replaces: Some(OldExtension::SourceDrafts),
            ..Tool::new::<find::Search>(
                "search_drafts",
                "Search the library of pages, searches, notes, todos and bookmarks from this and earlier sessions.",
            )
        },
        Tool {
            read_only: true,
            ..Tool::new::<find::Read>(
                "read_draft",
                "Read a library item or pending draft by id: all of it or one section, a page at a time.",
            )
        },
        Tool {
            replaces: Some(OldExtension::SourceDrafts),
            ..Tool::new::<write::Bundle>(
                "draft_bundle",
                "Combine library items into one research brief, which waits for the user's review.",
            )
        },
        Tool {
            schema: schema::of_proposal,
            ..Tool::new::<write::Propose>("propose_drafts", &ABOUT_PROPOSING)
        },
        Tool {
            name: "draft_verdicts",
            description: "Learn whether the user accepted, declined or corrected the drafts that you proposed.",
            schema: schema::of::<find::Verdicts>,
            read_only: true,
            needs_delta: false,
            waits: false,
            guideline: None,
            replaces: None,
            run: |call, arguments| from_value::<find::Verdicts>(arguments)?.look_up(call),
        },
        Tool {
            schema: schema::of_revision,
            ..Tool::new::<write::Revise>(
                "revise_draft",
                "Change one of your own pending drafts in place, as when the user sends it back with notes.",
            )
        },
        Tool {
            name: "submit_plan",
            description: "Submit a plan for the user's review and wait for the verdict, before you start on work that needs their \
                approval. If it is sent back, submit the whole next version. In plan mode, present the plan in that \
                mode's own way instead, such as ExitPlanMode.",
            schema: schema::of::<plan::Submit>,
            read_only: false,
            needs_delta: false,
            waits: true,
            guideline: None,
            replaces: None,
            run: |call, arguments| from_value::<plan::Submit>(arguments)?.submit(call),
        },
        Tool::for_delta::<delta::Store>(
            "delta_store",
            "Append a text to this session's Delta thread. It works only while the user has recording on.",
        ),
        Tool {
            read_only: true,
            ..Tool::for_delta::<delta::Read>(
                "delta_read",
                "List, search or show the user's Delta threads.",
            )
        },
        Tool {
            read_only: true,
            ..Tool::for_delta::<delta::Database>("delta_db", "Inspect Delta's database, read-only.")
        },
    ]
});

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// The tools on offer. Delta's are offered only where Delta is.
pub fn offered(has_delta: bool) -> impl Iterator<Item = &'static Tool> {
    TOOLS
        .iter()
        .filter(move |tool| has_delta || !tool.needs_delta)
}

impl Tool {
    const fn new<A: Arguments>(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            description,
            schema: schema::of::<A>,
            read_only: false,
            needs_delta: false,
            waits: false,
            guideline: None,
            replaces: None,
            run: |call, arguments| from_value::<A>(arguments)?.run(call).map(Reply::Text),
        }
    }

    const fn for_delta<A: Arguments>(name: &'static str, description: &'static str) -> Self {
        Self {
            needs_delta: true,
            replaces: Some(OldExtension::DeltaDb),
            ..Self::new::<A>(name, description)
        }
    }

    pub fn call(&self, call: &mut Call, arguments: Map<String, Value>) -> Result<Reply> {
        (self.run)(call, loose::as_meant(arguments, &(self.schema)()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn recording_knows_every_tool_for_delta() {
        let tools = super::TOOLS.iter().filter(|tool| tool.needs_delta);
        let names: Vec<&str> = tools.map(|tool| tool.name).collect();
        assert_eq!(names, crate::delta::TOOL_NAMES);
    }
}
