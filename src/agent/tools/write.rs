//! The tools that propose.

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Toolbox;
use crate::{
    base::{id::Id, text},
    kind::{
        self, Kind, Operation,
        source::{self, Source, SourceType},
    },
    review::Checked,
    store::{Draft, NewSession},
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

pub fn save(toolbox: &mut Toolbox, arguments: Save) -> Result<String> {
    let Save {
        title,
        content,
        source_type,
        source_url,
        tags,
    } = arguments;
    let source = Source {
        title,
        content,
        source_type,
        source_url,
        tags,
        ..Source::default()
    };
    let checked = Checked::new(
        &toolbox.workspace.store,
        Operation::create(source::KIND, kind::to_fields(source)),
    )?;
    toolbox.propose(&[checked])
}

pub fn bundle(toolbox: &mut Toolbox, arguments: Bundle) -> Result<String> {
    let store = &toolbox.workspace.store;
    let checked = Checked::new(
        store,
        transfer::bundle(store, &arguments.title, &arguments.draft_ids)?,
    )?;
    toolbox.propose(&[checked])
}

pub fn propose(toolbox: &mut Toolbox, arguments: Propose) -> Result<String> {
    ensure!(!arguments.drafts.is_empty(), "drafts: give at least one");
    let check = |(index, value): (usize, Value)| {
        let checked = Operation::parse(value)
            .and_then(|operation| Checked::new(&toolbox.workspace.store, operation));
        checked.with_context(|| format!("nothing was proposed: drafts[{index}]"))
    };
    let checked = arguments
        .drafts
        .into_iter()
        .enumerate()
        .map(check)
        .collect::<Result<Vec<_>>>()?;
    toolbox.propose(&checked)
}

/// The kinds' fields go in as words: the full schemas would cost every request thousands of tokens.
pub fn propose_schema() -> Value {
    let kinds: Vec<Kind> = Kind::all().collect();
    let describe = |kind: &Kind| {
        let schema = kind.input_schema();
        let field = |(name, property): (&String, &Value)| {
            let is_required = schema["required"]
                .as_array()
                .is_some_and(|names| names.contains(&json!(name)));
            let note = property
                .get("enum")
                .or(property.get("description"))
                .map(kind::display);
            let note = note
                .map(|note| format!(" ({})", note.trim_end_matches('.')))
                .unwrap_or_default();
            format!(
                "{name}{}{}{note}",
                if property["type"] == "array" {
                    "[]"
                } else {
                    ""
                },
                if is_required { "" } else { "?" }
            )
        };
        let fields: Vec<String> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(field)
            .collect();
        format!("\n{kind}, {}: {}", kind.purpose, fields.join(", "))
    };
    let input = format!(
        "All fields for a create, the changed ones for an update, none for a delete.{}",
        kinds.iter().map(describe).collect::<String>()
    );
    let properties = json!({
        "kind": {"type": "string", "enum": kinds},
        "op": {"type": "string", "enum": ["create", "update", "delete"]},
        "target": {"type": "integer", "description": "The id of the item to update or delete."},
        "input": {"type": "object", "description": input},
    });
    let operations = json!({"type": "array", "items": {"type": "object", "properties": properties, "required": ["kind"]}});
    json!({"type": "object", "properties": {"drafts": operations}, "required": ["drafts"]})
}

impl Toolbox {
    fn propose(&self, operations: &[Checked]) -> Result<String> {
        let session = NewSession {
            prompt: &self.prompt,
            origin: &self.workspace.here,
            run: Some(&self.run),
        };
        let line = |draft: &Draft| {
            format!(
                "\n{} {} {}: {}",
                draft.id,
                draft.operation.op,
                draft.operation.kind,
                text::clip(&draft.title, 80)
            )
        };
        let lines: String = self
            .workspace
            .propose_in_session(session, operations)?
            .iter()
            .map(line)
            .collect();
        Ok(format!(
            "Waiting for the user's review (unreviewed until then):{lines}"
        ))
    }
}
