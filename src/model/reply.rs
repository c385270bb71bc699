//! Finds the operations in a model's reply.
//!
//! A reply may wrap its JSON in a fence or in prose, think aloud first, and sketch the form that it is about to use. It is
//! read from left to right, one JSON value or thinking tag at a time, so a tag inside a string is only text. JSON that is
//! broken or cut off is never mined for its whole parts, since the rest would vanish unreported.

use std::sync::LazyLock;

use jsonc_parser::{ParseOptions, errors::ParseError};
use regex::Regex;
use serde_json::Value;

use crate::{base::text, kind::FieldsExt};

/// How many values that never close are followed to the end of the reply, which keeps the search linear.
const MOST_UNCLOSED: usize = 50;

static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r#"(?xi)
        (?<thinking_starts> <(?:think|thinking|thought|reasoning|analysis|seed:think)> | \[THINK\] | ◁think▷ )
        | (?<thinking_ends> </(?:think|thinking|thought|reasoning|analysis|seed:think)> | \[/THINK\] | ◁/think▷
            | <\|channel\|>final | <channel\|> )
        | (?:\[\s*)? \{ \s* (?: ["'] | /[/*] | (?:drafts|kind|op) \s* : )"#,
    )
});

/// A string, a comment, a bracket, or what a sketch has in the place of a value.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r#"(?s)"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'|//[^\n]*|/\*.*?\*/|[\[\]{}]|\.\.\.|…|<"#,
    )
});

static OUR_KEY: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"\b(?:drafts|kind)["']?\s*:"#));

#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    CutOff,
    InvalidJson(String),
    NoDrafts,
}

/// What has been found since the model last stopped thinking.
#[derive(Default)]
struct Findings {
    /// The operations of each `{"drafts": […]}`, if there was one.
    enveloped: Option<Vec<Value>>,
    /// Operations that stood alone or in a bare list.
    loose: Vec<Value>,
    /// A fault that no later envelope has made good.
    fault: Option<Unreadable>,
}

/// The operations as written, not yet checked.
pub fn operations(reply: &str) -> Result<Vec<Value>, Unreadable> {
    let mut findings = Findings::default();
    let mut rest = reply;
    let mut unclosed = 0;
    while let Some(landmark) = LANDMARK.captures(rest) {
        let from_landmark = &rest[landmark.get_match().start()..];
        rest = &rest[landmark.get_match().end()..];
        if landmark.name("thinking_starts").is_some() {
            match after_thinking(rest) {
                Some(answer) => rest = answer,
                // Prose after the answer may speak of the tag.
                None if findings.has_answer() => break,
                None => return Err(Unreadable::CutOff),
            }
        } else if landmark.name("thinking_ends").is_some() {
            // The chat template opened the thinking, so all up to here was part of it.
            findings = Findings::default();
        } else if let Some(value) = Bracketed::at_start_of(from_landmark) {
            findings.add(&value);
            rest = &from_landmark[value.source.len()..];
        } else {
            unclosed += 1;
            if unclosed > MOST_UNCLOSED {
                return Err(Unreadable::CutOff);
            }
            findings.fault = Some(Unreadable::CutOff);
        }
    }
    findings.into_operations()
}

fn after_thinking(thinking: &str) -> Option<&str> {
    let end = LANDMARK
        .captures_iter(thinking)
        .find_map(|landmark| landmark.name("thinking_ends"))?;
    Some(&thinking[end.end()..])
}

/// Takes comments, trailing commas, single quotes and bare keys. It adds nothing that is missing.
pub(super) fn parse_leniently(json: &str) -> Result<Value, ParseError> {
    // The parser wants line breaks and tabs in strings to be escaped.
    let escaped = TOKEN.replace_all(json, |token: &regex::Captures| {
        let token = &token[0];
        if token.starts_with('/') {
            return token.to_owned();
        }
        token
            .replace('\n', "\\n")
            .replace('\r', "\\r")
            .replace('\t', "\\t")
    });
    jsonc_parser::parse_to_serde_value(&escaped, &ParseOptions::default())
}

/// The text from an opening bracket to the one that closes it.
struct Bracketed<'a> {
    source: &'a str,
    /// It has something like `…` or `<title>` where a value should be.
    is_sketch: bool,
}

impl<'a> Bracketed<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        let mut depth = 0;
        let mut is_sketch = false;
        for token in TOKEN.find_iter(text) {
            match token.as_str() {
                "{" | "[" => depth += 1,
                "}" | "]" => depth -= 1,
                "..." | "…" | "<" => is_sketch = true,
                _ => {}
            }
            if depth == 0 {
                let source = &text[..token.end()];
                return Some(Self { source, is_sketch });
            }
        }
        None
    }
}

impl Findings {
    fn has_answer(&self) -> bool {
        self.enveloped.is_some() || !self.loose.is_empty()
    }

    fn add(&mut self, bracketed: &Bracketed) {
        if bracketed.is_sketch {
            return;
        }
        match parse_leniently(bracketed.source) {
            Ok(value) => self.add_value(value),
            Err(error) if OUR_KEY.is_match(bracketed.source) => {
                self.fault = Some(Unreadable::InvalidJson(error.to_string()));
            }
            Err(_) => {}
        }
    }

    fn add_value(&mut self, mut value: Value) {
        if let Some(drafts) = value.get_mut("drafts") {
            let mut drafts = into_list(drafts.take());
            // Of several, none is dropped: the person declines what the model thought better of.
            let all = self.enveloped.get_or_insert_default();
            drafts.retain(|draft| !all.contains(draft) && !is_placeholder(draft));
            if !drafts.is_empty() {
                self.fault = None;
            }
            all.append(&mut drafts);
            return;
        }
        let mut values = into_list(value);
        if values.iter().any(|value| value.get("kind").is_some()) {
            values.retain(|value| !is_placeholder(value));
            self.loose.append(&mut values);
        }
    }

    fn into_operations(self) -> Result<Vec<Value>, Unreadable> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        match self.enveloped {
            Some(drafts) => Ok(drafts),
            None if self.loose.is_empty() => Err(Unreadable::NoDrafts),
            None => Ok(self.loose),
        }
    }
}

fn into_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(values) => values,
        Value::Null => Vec::new(),
        value => vec![value],
    }
}

/// A sketch that happens to be valid JSON, such as `{"kind": "..."}`.
fn is_placeholder(operation: &Value) -> bool {
    let kind = operation["kind"].as_str();
    let title = operation["input"].as_object().map(FieldsExt::title);
    matches!(kind, Some("..." | "…")) || matches!(title, Some("..." | "…"))
}

#[cfg(test)]
mod tests {
    use super::{Unreadable, operations};

    const ONE: &str = r#"{"kind":"todo","input":{"title":"a } b </think>"}}"#;

    #[test]
    fn json_is_found_in_fences_and_prose() {
        let replies = [
            format!(r#"{{"drafts":[{ONE}]}}"#),
            format!(
                "Sure {{name}} [1]:\n```json\n{{\"drafts\": [{ONE}]}}\n```\nDone: {{\"drafts\": []}}"
            ),
            format!("The form is {{\"drafts\": [...]}}, so: {{\"drafts\": [{ONE}]}}"),
            format!("<think>{{\"drafts\": [1,</think>[{ONE}]"),
            format!("{{\"drafts\": [1,</think>[{ONE}]"),
            format!("Each is {{\"kind\": …}}, and it's this: {ONE} I used no <think> tag."),
            ONE.to_owned(),
        ];
        for reply in replies {
            assert_eq!(operations(&reply).unwrap()[0].to_string(), ONE, "{reply}");
        }
    }

    #[test]
    fn a_second_object_adds_to_the_first() {
        let reply = format!(r#"{{"drafts":[{ONE}]}} and {{"drafts":[{ONE},{{"kind":"job"}}]}}"#);
        assert_eq!(operations(&reply).unwrap().len(), 2);
    }

    #[test]
    fn a_broken_reply_is_not_half_taken() {
        for cut in [
            format!(r#"{{"drafts":[{ONE},{{"kind":"to"#),
            format!(r#"{{"drafts":[{ONE}"#),
            format!(r#"[{ONE},"#),
            format!(r#"{ONE} {{"ki"#),
            format!(r#"Like {{"drafts": [...]}}: {{"drafts":[{ONE},{{"kind":"to"#),
            r#"<think>Perhaps {"drafts":[{"kind":"todo"}]}, or"#.to_owned(),
        ] {
            assert_eq!(operations(&cut), Err(Unreadable::CutOff), "{cut}");
        }
        let broken = operations(&format!(r#"{{"drafts":[{ONE},{{"kind" todo}}]}}"#));
        assert!(matches!(broken, Err(Unreadable::InvalidJson(_))));
        let elided = operations(&format!(r#"{{"drafts":[{ONE}, ...]}}"#));
        assert_eq!(elided, Err(Unreadable::NoDrafts));
    }
}
