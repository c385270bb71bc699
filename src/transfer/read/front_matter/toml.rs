//! TOML front matter, as Hugo and Zola write it.

use std::sync::LazyLock;

use regex::Regex;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Properties, Property, nested_key, without_quotes};
use crate::{base::text::pattern, transfer::read::remark::Cause};

static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\s*["']?(?<key>[\w.-]+)["']?\s*="#));
static TABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\[+(?<name>[\w.-]+)\]+\s*$"));

pub(super) fn is_key_line(line: &str) -> bool {
    KEY.is_match(line) || TABLE.is_match(line)
}

pub(super) fn read(block: &str) -> Properties {
    let mut properties = Properties::default();
    match DeTable::parse(block) {
        Ok(table) => add_table(&mut properties, "", table.get_ref(), block),
        Err(_) => add_lines(&mut properties, block),
    }
    properties
}

fn add_table(properties: &mut Properties, parent: &str, table: &DeTable, source: &str) {
    for (key, value) in table {
        let key = nested_key(parent, key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => add_table(properties, &key, inner, source),
            DeValue::Array(items) => properties.read.push(Property {
                key,
                text: None,
                list: items.iter().map(|item| text_of(item, source)).collect(),
                is_quoted: false,
            }),
            _ => properties.read.push(Property {
                key,
                text: text_of(value, source),
                list: None,
                is_quoted: matches!(value.get_ref(), DeValue::String(_)),
            }),
        }
    }
}

/// A number or a date is taken as it was written, so that `1.10` keeps its zero.
fn text_of(value: &Spanned<DeValue>, source: &str) -> Option<String> {
    match value.get_ref() {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Array(_) | DeValue::Table(_) => None,
        _ => source.get(value.span()).map(str::to_owned),
    }
}

/// Reads a block that is not valid as a whole. A `key = value` line that is not valid alone is its literal text.
fn add_lines(properties: &mut Properties, block: &str) {
    let mut parent = String::new();
    for line in block.lines().map(str::trim) {
        if let Some(table) = TABLE.captures(line) {
            parent = table["name"].to_owned();
        } else if let Ok(table) = DeTable::parse(line) {
            add_table(properties, &parent, table.get_ref(), line);
        } else if let Some(found) = KEY.captures(line) {
            let key = nested_key(&parent, &found["key"]);
            let value = without_quotes(line[found[0].len()..].trim_start());
            properties.read.push(Property::of_text(key, value.into()));
        } else if properties.problems.is_empty() {
            properties.problems.push(Cause::unreadable_line(line));
        }
    }
}
