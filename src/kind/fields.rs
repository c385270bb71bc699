//! An item's own fields as JSON, and the checks that all kinds share.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::base::{id::Id, text};

pub type Fields = Map<String, Value>;

/// The most text that one item or draft may hold.
pub const SIZE_LIMIT: usize = 16 * text::MIB;
const TITLE_LIMIT: usize = 4096;
const TAG_LIMIT: usize = 256;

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
    /// An item's own fields, out of an input that may have children.
    fn without_children(&self) -> Fields;
}

impl FieldsExt for Fields {
    fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn list(&self, name: &str) -> Vec<&str> {
        self.get(name)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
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
        self.get("children")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object)
    }

    fn patched(&self, patch: &Fields) -> Fields {
        let mut fields = self.clone();
        fields.extend(patch.clone());
        fields
    }
}

/// Reads a typed value, with an error that starts with the field at fault.
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = text::clip(&crate::redact::text(&error.inner().to_string()), 300);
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
    let mut sizes = Vec::new();
    drop_nulls(&mut value, &mut sizes);
    // The allowance keeps a title and tags from pushing a body of exactly the limit over it.
    let fits = sizes.iter().all(|size| *size <= SIZE_LIMIT)
        && sizes.iter().sum::<usize>() <= SIZE_LIMIT + 64 * 1024;
    ensure!(
        fits,
        "it is too large: the limit for one item is {}",
        text::size(SIZE_LIMIT as u64)
    );
    let mut typed = from_value(value)?;
    tidy(&mut typed)?;
    Ok(to_fields(typed))
}

fn drop_nulls(value: &mut Value, sizes: &mut Vec<usize>) {
    match value {
        Value::String(text) => sizes.push(text.len()),
        Value::Array(values) => values.iter_mut().for_each(|value| drop_nulls(value, sizes)),
        Value::Object(members) => {
            members.retain(|_, value| !value.is_null());
            members
                .values_mut()
                .for_each(|value| drop_nulls(value, sizes));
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
    let split = tags
        .iter()
        .flat_map(|tag| tag.split(','))
        .map(text::one_line);
    *tags = split
        .filter(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase()))
        .collect();
    ensure!(
        tags.iter().all(|tag| tag.len() <= TAG_LIMIT),
        "tags: one is longer than {TAG_LIMIT} bytes"
    );
    Ok(())
}

/// Blank optional text is no text.
pub(super) fn tidy_optional(text: &mut Option<String>) {
    *text = text
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .map(str::to_owned);
}

/// A field's value as a person would write it.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.to_owned(),
        Value::Array(values) => values.iter().map(display).collect::<Vec<_>>().join(", "),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}
