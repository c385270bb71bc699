//! The table of tools. Whatever a tool writes is a draft; none can accept, decline or delete.

mod delta;
mod find;
mod write;

use anyhow::{Context, Result, ensure};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{
    base::caller::{Agent, Caller},
    base::text,
    host::upkeep,
    kind::from_value,
    review::Workspace,
    search::Engine,
};

/// What the agent is told, once.
pub const INTRODUCTION: &str = "A library keeps earlier findings and notes across sessions: search_drafts before you \
    research, and save_draft what is worth keeping. The user reviews what you save or propose.";
/// The most text in one reply of a paged tool.
const PAGE_BYTES: usize = 24_000;

/// The agent at the other end.
pub struct Toolbox {
    pub workspace: Workspace,
    pub engine: Engine,
    /// Names the run whose drafts form one review session.
    pub run: String,
    /// What the user asked for in that run.
    pub prompt: String,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Value,
    pub read_only: bool,
    run: fn(&mut Toolbox, Value) -> Result<String>,
}

macro_rules! tool {
    ($name:literal, $arguments:ty, $run:path, read_only: $read_only:literal, $description:literal) => {
        Tool {
            name: $name,
            description: $description,
            schema: schema::<$arguments>,
            read_only: $read_only,
            run: |toolbox, arguments| $run(toolbox, from_value(arguments)?),
        }
    };
}

static TOOLS: [Tool; 9] = [
    tool!("save_draft", write::Save, write::save, read_only: false,
        "Save a finding, note or snippet to the library. It is searchable at once, and waits for the user's review."),
    tool!("search_drafts", find::Search, find::search, read_only: true,
        "Search the library of pages, searches, notes, todos and bookmarks from this and earlier sessions."),
    tool!("read_draft", find::Read, find::read, read_only: true,
        "Read a library item or pending draft by id: all of it or one section, a page at a time."),
    tool!("draft_bundle", write::Bundle, write::bundle, read_only: false,
        "Combine library items into one research brief, which waits for the user's review."),
    Tool {
        schema: write::propose_schema,
        ..tool!("propose_drafts", write::Propose, write::propose, read_only: false,
            "Propose creates, updates or deletes of sources, todos, bookmarks and scheduled jobs. Nothing changes until the user accepts.")
    },
    tool!("draft_verdicts", find::Verdicts, find::verdicts, read_only: true,
        "Learn whether the user accepted, declined or corrected the drafts that you proposed."),
    tool!("delta_store", delta::Store, delta::store, read_only: false,
        "Append a text to this session's Delta thread. It works only while the user has recording on."),
    tool!("delta_read", delta::Read, delta::read, read_only: true, "List, search or show the user's Delta threads."),
    tool!("delta_db", delta::Database, delta::database, read_only: true, "Inspect Delta's database, read-only."),
];

/// The tools on offer. Delta's are offered only where Delta is.
pub fn offered(has_delta: bool) -> impl Iterator<Item = &'static Tool> {
    TOOLS
        .iter()
        .filter(move |tool| has_delta || !tool.name.starts_with("delta_"))
}

impl Toolbox {
    /// The tools are the agent's, whoever started this process.
    pub fn new(mut workspace: Workspace, agent: &str) -> Self {
        let here = &workspace.here;
        workspace.caller = Caller::Agent(Agent::named(
            agent,
            here.session.clone(),
            here.model.clone(),
        ));
        Self {
            workspace,
            engine: Engine::default(),
            run: String::new(),
            prompt: String::new(),
        }
    }

    pub fn call(&mut self, name: &str, mut arguments: Value) -> Result<String> {
        let tool = TOOLS
            .iter()
            .find(|tool| tool.name == name)
            .with_context(|| format!("there is no tool `{name}`"))?;
        if let Some(members) = arguments.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        if arguments.is_null() {
            arguments = json!({});
        }
        let reply = (tool.run)(self, arguments);
        upkeep::start(&self.workspace.store);
        reply
    }
}

/// Plain JSON Schema with no references and no nullable types, which every provider takes.
fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let mut schema = schema.to_value();
    for property in schema["properties"]
        .as_object_mut()
        .into_iter()
        .flat_map(|properties| properties.values_mut())
    {
        let Some(keywords) = property.as_object_mut() else {
            continue;
        };
        keywords.retain(|keyword, _| keyword != "format" && keyword != "default");
        if let Some(first) = keywords.get("type").and_then(|types| types.get(0)).cloned() {
            keywords["type"] = first;
        }
        if let Some(Value::Array(names)) = keywords.get_mut("enum") {
            names.retain(|name| !name.is_null());
        }
    }
    schema
}

/// One page of a text, cut at a line where there is one, with a word on how to get the next.
fn page(whole: &str, number: Option<usize>) -> Result<String> {
    let (mut pages, mut rest) = (Vec::new(), whole);
    while rest.len() > PAGE_BYTES {
        let most = text::head(rest, PAGE_BYTES);
        let (page, more) = rest.split_at(
            most.rfind('\n')
                .filter(|end| *end > PAGE_BYTES / 2)
                .map_or(most.len(), |end| end + 1),
        );
        pages.push(page);
        rest = more;
    }
    pages.push(rest);
    let (number, total) = (number.unwrap_or(1), pages.len());
    ensure!(
        (1..=total).contains(&number),
        "page: there {} {}",
        if total == 1 { "is" } else { "are" },
        text::count(total, "page")
    );
    Ok(match total {
        1 => whole.to_owned(),
        _ if number == total => format!("{}\n[page {number} of {total}]", pages[number - 1]),
        _ => format!(
            "{}\n[page {number} of {total}; ask for page {}]",
            pages[number - 1],
            number + 1
        ),
    })
}
