//! Finds the operations in a model's reply.
//!
//! A reply may wrap its JSON in a fence or in prose, think aloud first, and sketch the form that it is about to use. It is
//! read from left to right, one JSON value or thinking tag at a time, so a tag inside a string is only text. JSON that is
//! broken or cut off is never mined for its whole parts, since the rest would vanish unreported.

use std::{ops::Range, sync::LazyLock};

use jsonc_parser::{ParseOptions, errors::ParseError};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{base::text, kind::FieldsExt};

/// How often the end of a thought or of an unclosed value is looked for, which keeps the search linear.
const MOST_LONG_SEARCHES: usize = 50;

static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r#"(?xi)
        (?<thinking_starts> <(?:think|thinking|thought|reasoning|analysis|seed:think)> | \[THINK\] | ◁think▷ | (?m:^Thinking\.\.\.\r?$) )
        | (?<thinking_ends> </(?:think|thinking|thought|reasoning|analysis|seed:think)> | \[/THINK\] | ◁/think▷
            | <\|channel\|>final | <channel\|> | \.\.\.done\ thinking\. )
        | (?<final_answer> final\ answer \** : )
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

/// The end of a reply that was about to give one more operation.
static LOOSE_END: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:\{\s*\w*|[\[,])\s*$"));

#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    CutOff,
    /// Prose parts them, and may well take one back.
    SeveralAnswers,
    InvalidJson(String),
    NoDrafts,
}

/// What has been found since the model last stopped thinking.
#[derive(Default)]
struct Findings {
    operations: Vec<Value>,
    /// There was a `{"drafts": […]}`, and not only operations that stood alone or in a bare list.
    has_envelope: bool,
    /// Words have come since the last operations.
    is_after_prose: bool,
    has_several_answers: bool,
    /// A fault that no later envelope has made good.
    fault: Option<Unreadable>,
}

/// The operations as written, not yet checked.
pub fn operations(reply: &str) -> Result<Vec<Value>, Unreadable> {
    let mut findings = Findings::default();
    let mut rest = reply;
    let mut long_searches = 0;
    while let Some(landmark) = LANDMARK.captures(rest) {
        let before = &rest[..landmark.get_match().start()];
        let from_landmark = &rest[before.len()..];
        rest = &rest[landmark.get_match().end()..];
        findings.is_after_prose |= before.replace("```json", "").contains(char::is_alphabetic);
        if landmark.name("thinking_starts").is_some() {
            match end_of_thinking(rest) {
                Some(end) => rest = &rest[end.end..],
                None if findings.has_answer() && is_within_a_sentence(before, rest) => {}
                None => return Err(Unreadable::CutOff),
            }
        } else if landmark.name("thinking_ends").is_some()
            || landmark.name("final_answer").is_some()
        {
            // The thinking had no opening tag, or the chat template held it, so all up to here was part of it.
            findings = Findings::default();
            continue;
        } else if let Some(value) = Bracketed::at_start_of(from_landmark) {
            findings.add(&value);
            rest = &from_landmark[value.source.len()..];
            continue;
        } else {
            // All that follows lies inside the value, unless it was only a thought.
            match end_of_thinking(from_landmark) {
                Some(end) if !is_quoted(from_landmark, end.start) => {
                    findings = Findings::default();
                    rest = &from_landmark[end.end..];
                }
                _ => return Err(Unreadable::CutOff),
            }
        }
        long_searches += 1;
        if long_searches > MOST_LONG_SEARCHES {
            return Err(Unreadable::CutOff);
        }
    }
    if !findings.has_envelope && LOOSE_END.is_match(rest) {
        return Err(Unreadable::CutOff);
    }
    findings.into_operations()
}

fn end_of_thinking(thinking: &str) -> Option<Range<usize>> {
    let end = LANDMARK
        .captures_iter(thinking)
        .find_map(|landmark| landmark.name("thinking_ends"))?;
    Some(end.range())
}

/// Whether a tag between these two texts is only spoken of.
fn is_within_a_sentence(before: &str, after: &str) -> bool {
    let follows_a_word = before
        .trim_end_matches([' ', '`'])
        .ends_with(char::is_alphabetic);
    follows_a_word && after.starts_with([' ', '`', '.', ','])
}

/// Whether a tag at this byte lies in a string. One on a line of its own does not.
fn is_quoted(json: &str, byte: usize) -> bool {
    !json[..byte].ends_with('\n')
        && TOKEN
            .find_iter(json)
            .any(|token| token.start() < byte && byte < token.end())
}

/// Takes comments, trailing commas, single quotes and bare keys. It adds nothing that is missing.
pub(super) fn parse_leniently(json: &str) -> Result<Value, ParseError> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?s)\\.|[\n\r\t]"));
    // The parser wants line breaks and tabs in strings to be escaped, and an apostrophe not to be.
    let escaped = TOKEN.replace_all(json, |token: &Captures| {
        let token = &token[0];
        if token.starts_with('/') {
            return token.to_owned();
        }
        let escaped = ESCAPE.replace_all(token, |found: &Captures| match &found[0] {
            "\n" => r"\n".to_owned(),
            "\r" => r"\r".to_owned(),
            "\t" => r"\t".to_owned(),
            r"\'" if token.starts_with('"') => "'".to_owned(),
            other => other.to_owned(),
        });
        escaped.into_owned()
    });
    let options = ParseOptions {
        // These would read the `\d` of a pattern or a path as `d`.
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_serde_value(&escaped, &options)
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
        let mut has_gap = false;
        let mut has_stray_quote = false;
        for token in TOKEN.find_iter(text) {
            match token.as_str() {
                "{" | "[" => depth += 1,
                "}" | "]" => depth -= 1,
                "..." | "…" | "<" => has_gap = true,
                string if string.starts_with('"') => {
                    has_stray_quote |= text[token.end()..]
                        .starts_with(|next: char| !next.is_whitespace() && !",:]}|".contains(next));
                }
                _ => {}
            }
            if depth == 0 {
                let source = &text[..token.end()];
                // After a quote that was not escaped, text only seems to lie outside its string.
                let is_sketch = has_gap && !has_stray_quote;
                return Some(Self { source, is_sketch });
            }
        }
        None
    }
}

impl Findings {
    fn has_answer(&self) -> bool {
        self.has_envelope || !self.operations.is_empty()
    }

    fn add(&mut self, bracketed: &Bracketed) {
        if bracketed.is_sketch {
            return;
        }
        match parse_leniently(bracketed.source) {
            Ok(value) => self.add_value(value),
            Err(error) if OUR_KEY.is_match(bracketed.source) => {
                self.fault = Some(Unreadable::InvalidJson(error.to_string()));
                self.is_after_prose = false;
            }
            Err(_) => {}
        }
    }

    fn add_value(&mut self, mut value: Value) {
        if let Some(drafts) = value.get_mut("drafts") {
            let mut drafts = into_list(drafts.take());
            drafts.retain(|draft| !is_placeholder(draft));
            if !drafts.is_empty() && self.is_after_prose {
                self.fault = None;
            }
            self.has_envelope = true;
            self.add_operations(drafts);
            return;
        }
        let mut values = into_list(value);
        if values.iter().any(|value| value.get("kind").is_some()) {
            values.retain(|value| !is_placeholder(value) && !is_only_a_kind(value));
            self.add_operations(values);
        }
    }

    fn add_operations(&mut self, mut later: Vec<Value>) {
        let repeats_all = self.operations.iter().all(|one| later.contains(one));
        later.retain(|one| !self.operations.contains(one));
        if later.is_empty() {
            return;
        }
        if self.has_envelope && self.is_after_prose && !repeats_all {
            self.has_several_answers = true;
        }
        self.operations.append(&mut later);
        self.is_after_prose = false;
    }

    fn into_operations(self) -> Result<Vec<Value>, Unreadable> {
        if self.has_several_answers {
            return Err(Unreadable::SeveralAnswers);
        }
        match self.fault {
            Some(fault) => Err(fault),
            None if self.has_answer() => Ok(self.operations),
            None => Err(Unreadable::NoDrafts),
        }
    }
}

/// Prose may speak of `{"kind": "todo"}`.
fn is_only_a_kind(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|object| object.keys().all(|key| key == "kind" || key == "op"))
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
