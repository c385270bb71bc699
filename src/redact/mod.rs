//! Removes secrets from text. Each finder gives the byte ranges of whole secrets.

mod blocks;
mod judge;
mod looks;
mod named;
mod tokens;
mod web;

use std::{borrow::Cow, ops::Range};

use serde_json::Value;

pub const MARKER: &str = "[REDACTED]";
/// A bound that keeps contrived text from taking quadratic time.
const PASSES: usize = 5;

/// Where the secrets are: in order, and not overlapping.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for finder in [tokens::find, blocks::find, web::find, named::find] {
        finder(text, &mut found);
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// Removing one secret can bring another close to its name, so this goes on until the text is at rest.
pub fn text(text: &str) -> Cow<'_, str> {
    let mut clean = Cow::Borrowed(text);
    for _ in 0..PASSES {
        match find(&clean) {
            secrets if secrets.is_empty() => break,
            secrets => clean = without(&clean, secrets).into(),
        }
    }
    clean
}

fn without(text: &str, secrets: Vec<Range<usize>>) -> String {
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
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
    let grown = find(&format!("{word}{MORE}")).pop().filter(|secret| {
        secret.start < word.len()
            && find(typed)
                .iter()
                .all(|whole| !whole.contains(&(cursor - 1)))
    });
    let kept = grown.map_or(before.len(), |secret| {
        before.len() - word.len() + secret.start
    });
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
        Value::Array(values) => values.iter_mut().for_each(json),
        Value::Object(members) => {
            for (name, value) in members {
                if value
                    .as_str()
                    .is_some_and(|value| named::is_secret_member(name, value))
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

/// The end of the run of bytes from `start` that `belongs` allows. Finders judge a bounded
/// look first and only then take a whole run, which keeps them linear on any input.
fn run_end(text: &str, start: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(start..).unwrap_or_default();
    let end = start
        + rest
            .iter()
            .take(limit)
            .take_while(|byte| belongs(**byte))
            .count();
    (start..=end)
        .rev()
        .find(|end| text.is_char_boundary(*end))
        .unwrap_or(start)
}

/// How far a finder looks before it judges.
const LOOK: usize = 256;
