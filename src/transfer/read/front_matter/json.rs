//! JSON front matter, which Hugo writes with no fence.

use std::fmt;

use serde::{
    Deserialize,
    de::{MapAccess, Visitor},
};
use serde_json::{Deserializer, Value};

use super::{FrontMatter, Properties, Property, SIZE_LIMIT, nested_key};
use crate::{base::text, transfer::read::remark::Cause};

/// Unlike a map, it keeps every value of a key that is repeated.
struct Object(Vec<(String, Member)>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Member {
    Object(Object),
    Other(Value),
}

struct ObjectVisitor;

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = Object;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            members.push(member);
        }
        Ok(Object(members))
    }
}

/// The object between two fences, where its braces may be left out.
pub(super) fn fenced(block: &str) -> Option<Properties> {
    let object: Object = if block.trim_start().starts_with('"') {
        text::parse_json(&format!("{{{block}}}")).ok()?
    } else {
        text::parse_json(block).ok()?
    };
    Some(properties_of(object))
}

/// The object that a note opens with, if it opens with one.
pub(super) fn unfenced(note: &str) -> Option<FrontMatter<'_>> {
    let note = note.trim_start();
    let after_brace = note.strip_prefix('{')?;
    if !after_brace.trim_start().starts_with('"') {
        return None;
    }
    let mut values = Deserializer::from_str(text::head(note, SIZE_LIMIT)).into_iter::<Object>();
    let object = match values.next()? {
        Ok(object) => object,
        Err(error) => {
            let problem = Cause::InvalidJson { line: error.line() };
            return Some(FrontMatter::kept(Properties::of_problem(problem), note));
        }
    };
    Some(FrontMatter {
        properties: properties_of(object),
        body: &note[values.byte_offset()..],
        must_be_kept: false,
    })
}

fn properties_of(object: Object) -> Properties {
    let mut properties = Properties::default();
    add_object(&mut properties, "", object);
    properties
}

fn add_object(properties: &mut Properties, parent: &str, object: Object) {
    for (key, member) in object.0 {
        let key = nested_key(parent, &key);
        match member {
            Member::Object(inner) => add_object(properties, &key, inner),
            Member::Other(Value::Array(items)) => properties.read.push(Property {
                key,
                text: None,
                list: items.into_iter().map(text_of).collect(),
                is_quoted: false,
            }),
            Member::Other(value) => properties.read.push(Property {
                key,
                is_quoted: value.is_string(),
                text: text_of(value),
                list: None,
            }),
        }
    }
}

fn text_of(value: Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text),
        // Parsing has lost how it was written: `1.10` is now 1.1.
        Value::Number(number) if number.is_f64() => None,
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
