//! The tools' parameters as plain JSON Schema. It has no references and no nullable types, which some providers refuse.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::kind::{self, Kind, Role};

/// How deep the schema spells children out. Deeper ones are accepted all the same.
const CHILD_LEVELS: usize = 2;

pub fn of<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for property in properties.values_mut().filter_map(Value::as_object_mut) {
            simplify(property);
        }
    }
    schema.to_value()
}

fn simplify(property: &mut Map<String, Value>) {
    property.shift_remove("format");
    property.shift_remove("default");
    // An optional field's type is a list: its own, then "null".
    if let Some(types) = property.get_mut("type")
        && let Some(own) = types.get(0).cloned()
    {
        *types = own;
    }
    if let Some(Value::Array(names)) = property.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
}

/// Which kind has which field is said in words, because a schema for each would cost every request thousands of tokens.
pub fn of_proposal() -> Value {
    let kinds: Vec<Kind> = Kind::all().collect();
    let mut input =
        "All fields for a create, the changed ones for an update, none for a delete.".to_owned();
    for kind in &kinds {
        input.push_str(&format!(
            "\n{kind}, {}: {}",
            kind.purpose,
            describe_fields(*kind)
        ));
    }
    let operation = json!({
        "type": "object",
        "properties": {
            "kind": {"type": "string", "enum": kinds},
            "op": {"type": "string", "enum": ["create", "update", "delete"]},
            "target": {"type": "integer", "description": "The id of the item to update or delete."},
            "input": of_input(&input),
        },
        "required": ["kind"],
    });
    json!({
        "type": "object",
        "properties": {"drafts": {"type": "array", "items": operation}},
        "required": ["drafts"],
    })
}

pub fn of_revision() -> Value {
    let mut schema = of::<super::write::Revise>();
    schema["properties"]["input"] = of_input(
        "Only the fields that change, each whole. They are those of the draft's kind in propose_drafts.",
    );
    schema
}

/// Every kind's fields, by type alone. Some providers send `{}` for an object that declares no properties.
fn of_input(description: &str) -> Value {
    let mut properties = Map::new();
    for kind in Kind::all() {
        properties.extend(types_of_fields(kind, CHILD_LEVELS));
    }
    json!({"type": "object", "description": description, "properties": properties})
}

fn types_of_fields(kind: Kind, child_levels: usize) -> Map<String, Value> {
    let schema = kind.input_schema();
    let mut types = Map::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let own_type = property["type"].get(0).unwrap_or(&property["type"]);
        let has_children = kind
            .field(name)
            .is_some_and(|field| field.role == Role::Children);
        let shape = match own_type.as_str() {
            _ if has_children && child_levels == 0 => continue,
            _ if has_children => {
                let child = types_of_fields(kind, child_levels - 1);
                json!({"type": "array", "items": {"type": "object", "properties": child}})
            }
            Some("array") => json!({"type": "array", "items": {"type": "string"}}),
            own_type => json!({"type": own_type.unwrap_or("string")}),
        };
        types.insert(name.clone(), shape);
    }
    types
}

/// Each as `name[]? (note)`, where `[]` marks a list and `?` an optional field.
fn describe_fields(kind: Kind) -> String {
    let schema = kind.input_schema();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let mut fields = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let mut field = name.clone();
        if property["type"] == "array" {
            field.push_str("[]");
        }
        if !required.contains(&json!(name)) {
            field.push('?');
        }
        if let Some(note) = property.get("enum").or(property.get("description")) {
            field.push_str(&format!(" ({})", kind::display(note).trim_end_matches('.')));
        }
        fields.push(field);
    }
    fields.join(", ")
}
