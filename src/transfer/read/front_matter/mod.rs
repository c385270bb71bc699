//! Finds the block of properties at the top of a note, and reads it in whichever syntax it has.

mod json;
mod toml;
pub mod yaml;

use super::remark::Cause;
use crate::base::text;

/// No note has so many properties, and some parsers are slow on a block that is larger.
const SIZE_LIMIT: usize = 64 * 1024;

/// One key, and what its value can be read as. `[a, b]` is both a text and a list.
pub struct Property {
    /// As written. A nested key has its parent's name and a dot before it.
    pub key: String,
    pub text: Option<String>,
    pub list: Option<Vec<String>>,
    /// Its text was written in quotes.
    pub is_quoted: bool,
}

#[derive(Default)]
pub struct Properties {
    pub read: Vec<Property>,
    pub problems: Vec<Cause>,
}

pub struct FrontMatter<'a> {
    pub properties: Properties,
    /// The text after the block.
    pub body: &'a str,
    /// Whether the block says more than its properties do, as a comment does.
    pub must_be_kept: bool,
}

/// The lines between two fences, and the text after them.
pub struct Fenced<'a> {
    pub block: &'a str,
    pub body: &'a str,
}

impl Property {
    fn of_text(key: String, text: String) -> Self {
        Self {
            key,
            text: Some(text),
            list: None,
            is_quoted: false,
        }
    }

    fn unreadable(key: String) -> Self {
        Self {
            key,
            text: None,
            list: None,
            is_quoted: false,
        }
    }

    fn hash_signs(&self) -> usize {
        match (&self.list, &self.text) {
            (Some(list), _) => list.iter().map(|item| item.matches('#').count()).sum(),
            (None, Some(text)) => text.matches('#').count(),
            (None, None) => 0,
        }
    }
}

impl Properties {
    fn of_problem(problem: Cause) -> Self {
        Self {
            read: Vec::new(),
            problems: vec![problem],
        }
    }
}

impl<'a> FrontMatter<'a> {
    /// A note with no front matter gives no properties, and is all body.
    pub fn of(note: &'a str) -> Self {
        if let Some(fenced) = fenced(note) {
            return Self::of_fenced(note, fenced);
        }
        if let Some((_, rest)) = opening_fence(note) {
            let first_line = rest.trim_start().lines().next().unwrap_or_default();
            if yaml::is_key_line(first_line) || toml::is_key_line(first_line) {
                return Self::kept(Properties::of_problem(Cause::UnclosedFrontMatter), note);
            }
        }
        match json::unfenced(note) {
            Some(front_matter) => front_matter,
            None => Self::of_first_paragraph(note),
        }
    }

    fn kept(properties: Properties, body: &'a str) -> Self {
        Self {
            properties,
            body,
            must_be_kept: true,
        }
    }

    fn of_fenced(note: &'a str, Fenced { block, body }: Fenced<'a>) -> Self {
        if block.len() > SIZE_LIMIT {
            return Self::kept(Properties::of_problem(Cause::OversizedFrontMatter), body);
        }
        if block.trim().is_empty() {
            return Self::of_first_paragraph(body);
        }
        let properties = if is_toml(block) {
            toml::read(block)
        } else {
            json::fenced(block).unwrap_or_else(|| yaml::read(block))
        };
        // Prose between two horizontal rules is no front matter.
        if properties.read.is_empty() {
            return Self::kept(Properties::default(), note);
        }
        // In YAML and TOML alike, a `#` that is in no value has begun a comment.
        let in_values: usize = properties.read.iter().map(Property::hash_signs).sum();
        Self {
            must_be_kept: block.matches('#').count() > in_values,
            properties,
            body,
        }
    }

    /// Pelican and MultiMarkdown write `Title: …` lines with no fence. They may be prose, so they are kept.
    fn of_first_paragraph(note: &'a str) -> Self {
        let opening = text::head(note.trim_start(), SIZE_LIMIT);
        let mut length = 0;
        for line in opening.split_inclusive('\n') {
            if line.trim().is_empty() || is_fence(line, '-') {
                break;
            }
            if !yaml::is_key_line(line) && !line.starts_with([' ', '\t', '-']) {
                return Self::kept(Properties::default(), note);
            }
            length += line.len();
        }
        let properties = yaml::read(&opening[..length]);
        let mut keys = properties.read.iter().map(|property| &property.key);
        if keys.any(|key| key.eq_ignore_ascii_case("title")) {
            Self::kept(properties, note)
        } else {
            Self::kept(Properties::default(), note)
        }
    }
}

/// People mix up the fences, so the first line that has a key tells the syntax.
fn is_toml(block: &str) -> bool {
    let mut lines = block.lines();
    let first = lines.find(|line| toml::is_key_line(line) || yaml::is_key_line(line));
    first.is_some_and(toml::is_key_line)
}

pub fn fenced(note: &str) -> Option<Fenced<'_>> {
    let (mark, rest) = opening_fence(note)?;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        let block = &rest[..length];
        // pi-source-drafts exports a note with its heading on the line of the closing fence.
        if line.starts_with("---# ") {
            let body = &rest[length + "---".len()..];
            return Some(Fenced { block, body });
        }
        length += line.len();
        if is_fence(line, mark) || line.trim_end() == "..." {
            let body = &rest[length..];
            return Some(Fenced { block, body });
        }
    }
    None
}

/// The character that the opening fence is made of, and the text after its line.
fn opening_fence(note: &str) -> Option<(char, &str)> {
    let (line, rest) = note.trim_start().split_once('\n')?;
    let mut line = line.trim_end();
    for syntax in ["yaml", "toml", "json"] {
        line = line.trim_end_matches(syntax);
    }
    let mark = ['-', '+', ';']
        .into_iter()
        .find(|mark| is_fence(line, *mark))?;
    Some((mark, rest))
}

/// Three marks, or one too many. A longer run is a rule or a heading's underline.
fn is_fence(line: &str, mark: char) -> bool {
    let line = line.trim_end();
    matches!(line.len(), 3 | 4) && line.chars().all(|character| character == mark)
}

/// A value without a pair of quotes around it, where no other quote makes that doubtful.
pub fn without_quotes(value: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(opened) = value.strip_prefix(quote)
            && let Some(inner) = opened.strip_suffix(quote)
            && !inner.contains(quote)
        {
            return inner;
        }
    }
    value
}

fn nested_key(parent: &str, key: &str) -> String {
    if parent.is_empty() {
        key.to_owned()
    } else {
        format!("{parent}.{key}")
    }
}
