//! YAML front matter, one key at a time.
//!
//! People type `title: Fix #12: the pump` and mean all of it, where YAML would cut it short or refuse the whole
//! block. So only a value in quotes, in brackets or in a text block goes to the parser. Any other value, and one that
//! the parser refuses, is its literal text.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;

use super::{Properties, Property, nested_key, without_quotes};
use crate::{base::text::pattern, transfer::read::remark::Cause};

/// The parser takes quadratic time over nested brackets, so a value with more is taken as text.
const BRACKET_LIMIT: usize = 1024;

static KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*["']?(?<key>[\w@$][\w .?/-]*?)["']?[ \t]*[:：]"#));

/// A key, and its value with the lines that continue it.
pub struct Entry<'a> {
    pub key: &'a str,
    pub value: String,
    indent: usize,
}

#[derive(Default)]
pub struct Entries<'a> {
    pub keyed: Vec<Entry<'a>>,
    /// Lines that belong to no key.
    pub stray: Vec<&'a str>,
}

pub fn is_key_line(line: &str) -> bool {
    KEY.is_match(line)
}

pub fn entries(block: &str) -> Entries<'_> {
    let mut entries = Entries::default();
    for line in block.lines() {
        if line.starts_with('#') {
            continue;
        }
        if let Some(entry) = entries.keyed.last_mut()
            && entry.is_continued_by(line)
        {
            entry.value.push('\n');
            entry.value.push_str(line);
        } else if let Some(entry) = Entry::starting_at(line) {
            entries.keyed.push(entry);
        } else if !line.trim().is_empty() && !is_comment(line) {
            entries.stray.push(line);
        }
    }
    entries
}

pub(super) fn read(block: &str) -> Properties {
    let entries = entries(block);
    let mut properties = Properties::default();
    if let Some(line) = entries.stray.first() {
        properties.problems.push(Cause::unreadable_line(line));
    }
    for entry in entries.keyed {
        if entry.uses_anchor(block) {
            properties.read.push(Property::unreadable(entry.key.into()));
        } else if entry.is_map() {
            let map = self::entries(&entry.value);
            if let Some(line) = map.stray.first() {
                properties
                    .problems
                    .push(Cause::unreadable_line(line.trim()));
            }
            for inner in map.keyed {
                let mut property = inner.property();
                property.key = nested_key(entry.key, inner.key);
                properties.read.push(property);
            }
        } else {
            properties.read.push(entry.property());
        }
    }
    properties
}

impl<'a> Entry<'a> {
    fn starting_at(line: &'a str) -> Option<Self> {
        let found = KEY.captures(line)?;
        Some(Self {
            key: found.name("key")?.as_str(),
            value: line[found[0].len()..].trim_start().to_owned(),
            indent: indent_of(line),
        })
    }

    fn first_line(&self) -> &str {
        self.value.lines().next().unwrap_or_default().trim_end()
    }

    fn is_continued_by(&self, line: &str) -> bool {
        let content = line.trim();
        if content.is_empty() || content.starts_with(['-', ']', '}']) {
            return true;
        }
        if indent_of(line) <= self.indent {
            return false;
        }
        // A key that is indented by mistake is still a key, once the value before it is whole.
        let first_word = content.split_whitespace().next().unwrap_or_default();
        self.is_unfinished() || !first_word.ends_with(':')
    }

    /// Whether the key's own line calls for more lines.
    fn is_unfinished(&self) -> bool {
        let first_line = self.first_line();
        match first_line.chars().next() {
            None | Some('|' | '>' | '&') => true,
            Some('"' | '\'' | '[' | '{') => !first_line.ends_with(['"', '\'', ']', '}']),
            Some(_) => is_comment(first_line),
        }
    }

    /// The lines of the value that say something, without their indents.
    fn lines(&self) -> Vec<&str> {
        let mut lines: Vec<&str> = self.value.lines().map(str::trim).collect();
        let first_line = self.first_line();
        // `title: # of jars` has nothing else to give.
        if self.value.trim() == first_line {
            return vec![first_line];
        }
        lines.retain(|line| !line.is_empty() && !is_comment(line));
        lines
    }

    fn starts_below_key(&self) -> bool {
        let first_line = self.first_line();
        first_line.is_empty() || is_comment(first_line)
    }

    fn is_map(&self) -> bool {
        let Some(line) = self.lines().first().copied() else {
            return false;
        };
        let is_key = line.ends_with(':') || line.contains(": ");
        self.starts_below_key() && is_key && !line.starts_with(['"', '\'']) && is_key_line(line)
    }

    /// `&name` and `*name` are YAML's own only where the block has both.
    fn uses_anchor(&self, block: &str) -> bool {
        let first_word = self.value.split_whitespace().next().unwrap_or_default();
        match first_word.strip_prefix(['&', '*']) {
            None | Some("") => false,
            Some(name) => {
                block.contains(&format!("&{name}")) && block.contains(&format!("*{name}"))
            }
        }
    }

    pub fn property(&self) -> Property {
        let key = self.key.to_owned();
        let lines = self.lines();
        if self.is_map() {
            return Property::unreadable(key);
        }
        if self.starts_below_key() && lines.first().is_some_and(|line| line.starts_with('-')) {
            return Property {
                key,
                text: None,
                list: dashed_list(&lines),
                is_quoted: false,
            };
        }
        let value = self.value.trim();
        let literal = lines.join(" ");
        if literal.starts_with('[') {
            return Property {
                key,
                list: parse(value),
                text: Some(literal),
                is_quoted: false,
            };
        }
        let is_text_block = value.starts_with(['|', '>']) && value.contains('\n');
        if (is_text_block || is_for_the_parser(value))
            && let Some(text) = parse::<String>(value)
        {
            return Property {
                is_quoted: !is_text_block,
                ..Property::of_text(key, text)
            };
        }
        // `Episode # 12` may be a title, but a `#` that is set well apart begins a comment.
        let text = match literal.split_once("  # ") {
            Some((text, _comment)) => text.trim_end(),
            None => &literal,
        };
        Property::of_text(key, without_quotes(text).to_owned())
    }
}

fn dashed_list(lines: &[&str]) -> Option<Vec<String>> {
    let mut items = Vec::new();
    for line in lines {
        let item = line.strip_prefix('-')?.trim_start();
        if is_for_the_parser(item)
            && let Some(text) = parse(item)
        {
            items.push(text);
        } else {
            items.push(item.to_owned());
        }
    }
    Some(items)
}

fn is_for_the_parser(value: &str) -> bool {
    value.starts_with(['"', '\'']) || value.starts_with("!!str ")
}

/// Asked for a string, the parser gives `1.10` and `no` as they were written.
fn parse<T: DeserializeOwned>(value: &str) -> Option<T> {
    if value.matches(['[', '{']).count() > BRACKET_LIMIT {
        return None;
    }
    serde_norway::from_str(value).ok()
}

/// `#garden` is a tag, and `# garden` a comment.
fn is_comment(line: &str) -> bool {
    line.split_whitespace().next() == Some("#")
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
