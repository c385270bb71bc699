//! A proposed create, update or delete, as scripts and models write it.

use std::fmt;

use anyhow::{Result, bail, ensure};
use schemars::SchemaGenerator;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Value, json};

use super::{Fields, FieldsExt, Kind, Role, from_value, text, to_fields};
use crate::base::id::Id;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Create,
    Update,
    Delete,
}

impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an operation: an object with kind and input"
)]
pub struct Operation {
    #[serde(deserialize_with = "kind_of_draft")]
    pub kind: Kind,
    #[serde(default)]
    pub op: Op,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Id>,
    /// All fields for a create, the changed ones for an update, none for a delete.
    #[serde(default)]
    pub input: Fields,
}

/// For serde, where the kind may be `text` too.
pub fn kind_of_draft<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Kind, D::Error> {
    Kind::of_draft(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// An update that fits its target.
pub struct CheckedUpdate {
    /// The changed fields, tidied.
    pub input: Fields,
    /// The target with the update made.
    pub updated: Fields,
}

impl Kind {
    pub fn check_update(self, target: &Fields, input: &Fields) -> Result<CheckedUpdate> {
        ensure!(
            !input.is_empty(),
            "input: an update needs at least one field"
        );
        ensure!(
            input.children().next().is_none(),
            "children: only a new {self} can bring them; create each as a {self} of its own, and set its `parentId`"
        );
        let updated = (self.check)(target.patched(input))?;
        let mut tidy_input = input.without_children();
        for (name, value) in &mut tidy_input {
            *value = updated.get(name).cloned().unwrap_or(Value::Null);
        }
        Ok(CheckedUpdate {
            input: tidy_input,
            updated,
        })
    }

    /// The name of the field that holds an item's parent, for an error that must say where the fault lies.
    pub fn parent_field(self) -> &'static str {
        self.field_with_role(Role::Parent)
            .map_or("", |field| field.name)
    }
}

impl Operation {
    pub fn create(kind: Kind, input: Fields) -> Self {
        Self {
            kind,
            op: Op::Create,
            target: None,
            input,
        }
    }

    pub fn update(kind: Kind, target: Id, input: Fields) -> Self {
        Self {
            kind,
            op: Op::Update,
            target: Some(target),
            input,
        }
    }

    pub fn delete(kind: Kind, target: Id) -> Self {
        Self {
            kind,
            op: Op::Delete,
            target: Some(target),
            input: Fields::new(),
        }
    }

    /// Reads the envelope of a proposal. The input is checked later, against the library.
    pub fn parse(value: Value) -> Result<Self> {
        let operation = Self::parse_any_kind(value)?;
        operation.ensure_can_be_proposed()?;
        Ok(operation)
    }

    pub fn ensure_can_be_proposed(&self) -> Result<()> {
        ensure!(
            self.kind != text::KIND,
            "kind: only `drafts-tui gate` makes a text; to keep one, propose a source"
        );
        Ok(())
    }

    /// For a model's reply, which may be the revision of a text.
    pub fn parse_any_kind(mut value: Value) -> Result<Self> {
        if let Some(members) = value.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        let operation: Self = from_value(value)?;
        match (operation.op, operation.target) {
            (Op::Create, Some(_)) => {
                bail!("target: a create has none; did you mean \"op\":\"update\"?")
            }
            (Op::Update | Op::Delete, None) => {
                bail!("target: an update or delete needs the id of its item")
            }
            (Op::Delete, _) if !operation.input.is_empty() => bail!("input: a delete takes none"),
            _ => Ok(operation),
        }
    }

    /// The JSON Schema of `{"drafts": [operation, …]}` for these kinds and operations.
    pub fn reply_schema(kinds: &[Kind], ops: &[Op]) -> Value {
        let mut generator = SchemaGenerator::default();
        let mut shapes = Vec::new();
        for kind in kinds {
            let whole = (kind.schema)(&mut generator).to_value();
            for op in ops {
                shapes.push(operation_schema(*kind, *op, &whole));
            }
        }
        json!({
            "type": "object",
            "properties": {"drafts": {"type": "array", "items": {"anyOf": shapes}}},
            "required": ["drafts"],
            "additionalProperties": false,
            "$defs": generator.take_definitions(true),
        })
    }
}

/// The schema of one operation, given that of the kind's whole input.
fn operation_schema(kind: Kind, op: Op, whole: &Value) -> Value {
    let mut properties = to_fields(json!({"kind": {"const": kind}, "op": {"const": op}}));
    if op != Op::Create {
        properties.insert("target".into(), json!({"type": "integer"}));
    }
    let input = match op {
        Op::Create => Some(whole.clone()),
        Op::Update => Some(patch_schema(whole)),
        Op::Delete => None,
    };
    if let Some(input) = input {
        properties.insert("input".into(), input);
    }
    let required: Vec<&String> = properties.keys().collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

/// In an update every field is optional, and the descriptions have been given once already.
fn patch_schema(whole: &Value) -> Value {
    let mut properties = whole["properties"].as_object().cloned().unwrap_or_default();
    properties.shift_remove("children");
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        property.retain(|keyword, _| keyword != "description" && keyword != "default");
    }
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}
