//! An item's own fields as JSON, and the checks that all kinds share.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    base::{id::Id, text},
    redact,
};

pub type Fields = Map<String, Value>;

/// The most text that one item or draft may hold.
pub const SIZE_LIMIT: usize = 16 * text::MIB;
/// The most that redaction can make of that.
pub const STORED_SIZE_LIMIT: usize = 3 * SIZE_LIMIT;
/// Keeps a title and tags from pushing a body of exactly the limit over it.
const HEADING_ALLOWANCE: usize = 64 * 1024;
pub const TITLE_LIMIT: usize = 4096;
pub const TAG_LIMIT: usize = 256;

pub trait FieldsExt {
    /// The field's text, or nothing.
    fn text(&self, name: &str) -> &str;
    /// The strings in a list field.
    fn list(&self, name: &str) -> Vec<&str>;
    fn title(&self) -> &str;
    fn tags(&self) -> Vec<&str>;
    fn parent(&self) -> Option<Id>;
    /// The nested inputs of a create.
    fn children(&self) -> impl DoubleEndedIterator<Item = &Fields>;
    /// These fields with the patch's values in place of their own.
    fn patched(&self, patch: &Fields) -> Fields;
    fn set_title(&mut self, title: &str);
    fn set_tags(&mut self, tags: &[&str]);
    fn set_parent(&mut self, parent: Option<Id>);
    fn set_children(&mut self, children: Vec<Fields>);
    /// An item's own fields, out of an input that may have children.
    fn without_children(&self) -> Fields;
}

impl FieldsExt for Fields {
    fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn list(&self, name: &str) -> Vec<&str> {
        match self.get(name) {
            Some(Value::Array(values)) => values.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        }
    }

    fn title(&self) -> &str {
        self.text("title")
    }

    fn tags(&self) -> Vec<&str> {
        self.list("tags")
    }

    fn set_title(&mut self, title: &str) {
        self.insert("title".into(), title.into());
    }

    fn set_tags(&mut self, tags: &[&str]) {
        self.insert("tags".into(), tags.into());
    }

    fn set_parent(&mut self, parent: Option<Id>) {
        self.insert("parentId".into(), parent.map(|id| id.0).into());
    }

    fn set_children(&mut self, children: Vec<Fields>) {
        if children.is_empty() {
            self.shift_remove("children");
        } else {
            self.insert("children".into(), children.into());
        }
    }

    fn without_children(&self) -> Fields {
        let mut own = Fields::new();
        for (name, value) in self {
            if name != "children" {
                own.insert(name.clone(), value.clone());
            }
        }
        own
    }

    fn parent(&self) -> Option<Id> {
        self.get("parentId")?.as_i64().map(Id)
    }

    fn children(&self) -> impl DoubleEndedIterator<Item = &Fields> {
        let children = match self.get("children") {
            Some(Value::Array(children)) => children.as_slice(),
            _ => &[],
        };
        children.iter().filter_map(Value::as_object)
    }

    fn patched(&self, patch: &Fields) -> Fields {
        // A body can be megabytes, so a value that is replaced is never copied.
        let mut fields = Fields::new();
        for (name, value) in self.iter().chain(patch) {
            if !fields.contains_key(name) {
                fields.insert(name.clone(), patch.get(name).unwrap_or(value).clone());
            }
        }
        fields
    }
}

/// Reads a typed value, with an error that starts with the field at fault.
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = text::clip(&redact::text(&error.inner().to_string()), 300);
        match error.path().to_string().as_str() {
            "." => anyhow!("{cause}"),
            path => anyhow!("{path}: {cause}"),
        }
    })
}

pub fn to_fields(value: impl Serialize) -> Fields {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => fields,
        _ => Fields::new(),
    }
}

/// Passes fields through their type and its `tidy`. A null means the field's default.
pub(super) fn check_as<T: DeserializeOwned + Serialize>(
    fields: Fields,
    tidy: fn(&mut T) -> Result<()>,
) -> Result<Fields> {
    let mut value = Value::Object(fields);
    drop_nulls(&mut value);
    ensure_fits(&value)?;
    let mut typed = from_value(value)?;
    tidy(&mut typed)?;
    Ok(to_fields(typed))
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(values) => {
            for value in values {
                drop_nulls(value);
            }
        }
        Value::Object(members) => {
            members.retain(|_, value| !value.is_null());
            for value in members.values_mut() {
                drop_nulls(value);
            }
        }
        _ => {}
    }
}

fn ensure_fits(value: &Value) -> Result<()> {
    let mut texts = Vec::new();
    collect_texts(value, &mut texts);
    let sizes: Vec<usize> = texts.into_iter().map(counted_size).collect();
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let total: usize = sizes.iter().sum();
    ensure!(
        largest <= SIZE_LIMIT && total <= SIZE_LIMIT + HEADING_ALLOWANCE,
        "it is too large: the limit for one item is {}",
        text::size(SIZE_LIMIT as u64)
    );
    Ok(())
}

/// Redaction can make a text longer. What it adds does not count, so an item that was saved can be edited and restored.
fn counted_size(text: &str) -> usize {
    if text.len() > STORED_SIZE_LIMIT {
        return text.len();
    }
    let markers = memchr::memmem::find_iter(text.as_bytes(), redact::MARKER).count();
    text.len() - markers * (redact::MARKER.len() - 1)
}

fn collect_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(values) => {
            for value in values {
                collect_texts(value, texts);
            }
        }
        Value::Object(members) => {
            for value in members.values() {
                collect_texts(value, texts);
            }
        }
        _ => {}
    }
}

/// A title is one line. Tags are distinct whatever their case, and a comma separates them.
pub(super) fn tidy_heading(title: &mut String, tags: &mut Vec<String>) -> Result<()> {
    ensure!(
        title.len() <= TITLE_LIMIT,
        "title: is longer than {TITLE_LIMIT} bytes"
    );
    *title = title
        .trim()
        .replace("\r\n", " ")
        .replace(['\n', '\r', '\t'], " ");
    ensure!(!title.is_empty(), "title: must not be empty");

    let mut seen = HashSet::new();
    for written in std::mem::take(tags) {
        for tag in written.split(',').map(text::one_line) {
            ensure!(
                tag.len() <= TAG_LIMIT,
                "tags: one is longer than {TAG_LIMIT} bytes"
            );
            if !tag.is_empty() && seen.insert(tag.to_lowercase()) {
                tags.push(tag);
            }
        }
    }
    Ok(())
}

pub(super) fn with_tags_of_both(first: &Fields, second: &Fields) -> Fields {
    let mut united = first.clone();
    united.set_tags(&[first.tags(), second.tags()].concat());
    united
}

/// Blank optional text is no text.
pub(super) fn tidy_optional(text: &mut Option<String>) {
    *text = match text.as_deref().map(str::trim) {
        None | Some("") => None,
        Some(trimmed) => Some(trimmed.to_owned()),
    };
}

/// A field's value as a person would write it.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(true) => "yes".to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::Array(values) => values.iter().map(display).collect::<Vec<_>>().join(", "),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}
