//! Reading a tool's arguments as they were meant. Models and clients often write a list or a number as a string.

use serde_json::{Map, Value};

use crate::base::text;

/// Gemini CLI adds this to every tool's schema, and passes it on.
const CLIENT_ARGUMENT: &str = "wait_for_previous";

/// What cannot be made to fit the schema is left as it is, for the tool to refuse.
pub fn as_meant(mut arguments: Map<String, Value>, schema: &Value) -> Value {
    // Models write null for an argument that they mean to leave out.
    arguments.retain(|name, value| !value.is_null() && name != CLIENT_ARGUMENT);
    let mut arguments = Value::Object(arguments);
    fit(&mut arguments, schema);
    arguments
}

fn fit(value: &mut Value, schema: &Value) {
    match schema["type"].as_str() {
        Some("integer") => unquote(value, Value::is_number),
        Some("boolean") => unquote(value, Value::is_boolean),
        Some("object") => {
            unquote(value, Value::is_object);
            for (name, field) in value.as_object_mut().into_iter().flatten() {
                fit(field, &schema["properties"][name]);
            }
        }
        Some("array") if !value.is_null() => {
            let mut items = items_of(value.take());
            for item in &mut items {
                fit(item, &schema["items"]);
            }
            *value = Value::Array(items);
        }
        _ => {}
    }
}

/// A list may come as a string, as a string inside a list, or as its only item.
fn items_of(mut value: Value) -> Vec<Value> {
    unquote(&mut value, Value::is_array);
    let Value::Array(given) = value else {
        return vec![value];
    };
    let mut items = Vec::new();
    for mut item in given {
        unquote(&mut item, Value::is_array);
        match item {
            Value::Array(inner) => items.extend(inner),
            item => items.push(item),
        }
    }
    items
}

/// Replaces a string by the JSON in it, if that has the wanted type.
fn unquote(value: &mut Value, is_wanted: fn(&Value) -> bool) {
    if let Value::String(json) = value
        && let Ok(inner) = text::parse_json::<Value>(json)
        && is_wanted(&inner)
    {
        *value = inner;
    }
}
