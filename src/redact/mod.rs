//! Removes secrets from text. Each finder gives the byte ranges of whole secrets.

mod assignment;
mod commands;
mod http;
mod name;
mod private_keys;
mod providers;
mod scan;
mod shape;
mod value;

use std::{borrow::Cow, ops::Range};

use serde_json::Value;

pub const MARKER: &str = "[REDACTED]";
/// A bound that keeps contrived text from taking quadratic time.
const PASSES: usize = 5;

/// Where the secrets are: in order, and not overlapping.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    providers::find(text, &mut found);
    private_keys::find(text, &mut found);
    http::find(text, &mut found);
    assignment::find(text, &mut found);
    merge(found)
}

/// Sorts the ranges, and joins those that touch.
fn merge(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// The text with a marker in place of each secret.
pub fn text(text: &str) -> Cow<'_, str> {
    let mut clean = Cow::Borrowed(text);
    // Removing one secret can bring another close to its name.
    for _ in 0..PASSES {
        let secrets = find(&clean);
        if secrets.is_empty() {
            break;
        }
        clean = Cow::Owned(replace_with_markers(&clean, &secrets));
    }
    clean
}

fn replace_with_markers(text: &str, secrets: &[Range<usize>]) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        clean.push_str(&text[copied..secret.start]);
        clean.push_str(MARKER);
        copied = secret.end;
    }
    clean + &text[copied..]
}

/// Text that is being typed at `cursor`, without the word there if more typing could turn it into a secret.
pub fn unfinished(typed: &str, cursor: usize) -> String {
    const MORE: &str = "Q7x2Lm9Zk4Rv8Tb3Wn6Yc1Hd5Jf0Gs7Pq2Ux9Ke4Va8Nr3Bt6Mz1Cw5";
    let (before, after) = typed.split_at_checked(cursor).unwrap_or((typed, ""));
    let word = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let Some(secret) = find(&format!("{word}{MORE}")).pop() else {
        return typed.to_owned();
    };
    if secret.start >= word.len() {
        return typed.to_owned();
    }
    let is_finished = find(typed)
        .iter()
        .any(|whole| whole.contains(&(cursor - 1)));
    if is_finished {
        return typed.to_owned();
    }
    let kept = before.len() - word.len() + secret.start;
    format!("{}{after}", &before[..kept])
}

/// Redacts every string in a JSON value, and the values that sit under a secret's name.
pub fn json(value: &mut Value) {
    match value {
        Value::String(string) => {
            if let Cow::Owned(clean) = text(string) {
                *string = clean;
            }
        }
        Value::Array(values) => {
            for value in values {
                json(value);
            }
        }
        Value::Object(members) => {
            for (name, value) in members {
                if let Value::String(string) = value
                    && assignment::is_secret_member(name, string)
                {
                    *value = MARKER.into();
                }
                json(value);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// How many values have been redacted in a JSON value.
pub fn markers(value: &Value) -> usize {
    match value {
        Value::String(string) => memchr::memmem::find_iter(string.as_bytes(), MARKER).count(),
        Value::Array(values) => values.iter().map(markers).sum(),
        Value::Object(members) => members.values().map(markers).sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
