//! The tools' parameters as plain JSON Schema. It has no references and no nullable types, which some providers refuse.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::kind::{self, Kind};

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

/// The kinds' fields go in as words, because their full schemas would cost every request thousands of tokens.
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
            "input": {"type": "object", "description": input},
        },
        "required": ["kind"],
    });
    json!({
        "type": "object",
        "properties": {"drafts": {"type": "array", "items": operation}},
        "required": ["drafts"],
    })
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
