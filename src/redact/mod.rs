//! Removes secrets from text.
//!
//! Some secrets show what they are (`providers`, `private_keys`) or have a fixed place (`http`, `commands`). The rest
//! are known by a `name`. Any value that is plainly assigned to the name is judged (`assignment`, `value`, `weak`).
//! Elsewhere near the name (`nearby`, `same_line`, `table`), only a value that looks generated counts (`random`, `known`).

mod assignment;
mod colour;
mod commands;
mod extent;
mod http;
mod known;
mod mask;
mod message;
mod name;
mod nearby;
mod private_keys;
mod providers;
mod random;
mod same_line;
mod scan;
mod separator;
mod shape;
mod table;
mod typing;
mod value;
mod vocabulary;
mod weak;

use std::{borrow::Cow, ops::Range};

use serde_json::Value;

pub use self::mask::{Masked, Secrets, masks, masks_as_markers};

pub const MARKER: &str = "[REDACTED]";
/// A bound that keeps contrived text from taking quadratic time.
const PASSES: usize = 5;
const WORTH_TWO_THREADS: usize = 128 * 1024;

/// Where the secrets are: in order, and not overlapping.
pub fn find(text: &str) -> Vec<Range<usize>> {
    find_within(text, Reach::Line)
}

/// How far after its name a value is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    FewWords,
    Line,
}

fn find_within(text: &str, reach: Reach) -> Vec<Range<usize>> {
    // The first search builds the rules' tables, which a screen need not wait for if it has no text to redact.
    if text.is_empty() {
        return Vec::new();
    }
    if mask::may_hold_masks(text) {
        return mask::find_around_masks(text, |unmasked| find_in_coloured(unmasked, reach));
    }
    find_in_coloured(text, reach)
}

fn find_in_coloured(text: &str, reach: Reach) -> Vec<Range<usize>> {
    let Some(uncoloured) = colour::Uncoloured::of(text) else {
        return merge(find_in_plain(text, reach));
    };
    let mut found = Vec::new();
    // A colour code may be all that parts a token from the word before it.
    providers::find(text, &mut found);
    for secret in find_in_plain(&uncoloured.text, reach) {
        found.push(uncoloured.original(secret));
    }
    merge(found)
}

fn find_in_plain(text: &str, reach: Reach) -> Vec<Range<usize>> {
    let (mut found, named) = if text.len() >= WORTH_TWO_THREADS {
        rayon::join(|| find_unnamed(text), || find_named(text, reach))
    } else {
        (find_unnamed(text), find_named(text, reach))
    };
    found.extend(named);
    found.retain(|secret| !secret.is_empty() && &text[secret.clone()] != MARKER);
    found
}

fn find_unnamed(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    providers::find(text, &mut found);
    private_keys::find(text, &mut found);
    http::find(text, &mut found);
    commands::find(text, &mut found);
    found
}

fn find_named(text: &str, reach: Reach) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut covered = 0;
    for name in name::find(text) {
        if name.range.start < covered {
            continue;
        }
        if let Some(secret) =
            assignment::value_of(text, &name).or_else(|| nearby::after(text, &name))
        {
            covered = secret.end;
            if !known::is_reference(text, name.range, secret.clone()) {
                found.push(secret);
            }
            continue;
        }
        if reach == Reach::Line {
            found.extend(same_line::after(text, &name));
        }
        found.extend(same_line::before(text, &name));
        found.extend(table::column(text, &name));
    }
    found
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

/// What may be saved of text that is being typed at `cursor`.
///
/// What more typing could turn into a secret is left out, and every other secret is replaced by a marker.
pub fn unfinished(typed: &str, cursor: usize) -> String {
    let cursor = if typed.is_char_boundary(cursor) {
        cursor
    } else {
        typed.len()
    };
    let finished = find(typed);
    let in_progress = typing::in_progress(typed, cursor);
    let all = merge(
        [
            finished.clone(),
            in_progress.clone(),
            typing::abandoned(typed, cursor),
        ]
        .concat(),
    );

    let mut kept = String::with_capacity(typed.len());
    let mut copied = 0;
    for secret in all {
        kept.push_str(&typed[copied..secret.start]);
        let is_beginning = in_progress.contains(&secret) && !finished.contains(&secret);
        if !is_beginning {
            kept.push_str(MARKER);
        }
        copied = secret.end;
    }
    kept + &typed[copied..]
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
