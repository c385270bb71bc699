//! JSON as other programs write it, and as a terminal may be given it.

use std::{borrow::Cow, sync::LazyLock};

use anyhow::{Result, anyhow};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{is_unsafe, pattern};

/// An escaped backslash and a whole pair are matched too, so that neither is taken for a lone surrogate.
static SURROGATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)
        \\\\
        | \\ud[89ab][0-9a-f]{2} \\ud[c-f][0-9a-f]{2}
        | (?<lone> \\ud[89a-f][0-9a-f]{2})",
    )
});

/// Parses JSON that JavaScript may have written: it saves a cut emoji as a lone surrogate, which serde refuses.
pub fn parse_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(&without_lone_surrogates(json))
}

pub(super) fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains("\\ud") && !json.contains("\\uD") {
        return json.into();
    }
    SURROGATE.replace_all(json, |found: &Captures| match found.name("lone") {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => found[0].to_owned(),
    })
}

/// Parses one line of JSON Lines. The error gives the column, since the line is the caller's to name.
pub fn parse_json_line(line: &str) -> Result<Value> {
    // Files that were joined with `cat` have a byte-order mark at the start of each.
    let json = line.trim_end().trim_start_matches('\u{feff}');
    parse_json(json).map_err(|error| {
        let cause = error.to_string().replace("line 1 ", "");
        anyhow!("not valid JSON: {cause}")
    })
}

/// JSON with the characters that are unsafe in a terminal written as escapes, which means the same.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    if !json.contains(needs_escape) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len() + 16);
    for character in json.chars() {
        if needs_escape(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

fn needs_escape(character: char) -> bool {
    match character {
        '\u{7f}'..='\u{fffd}' => is_unsafe(character),
        // YAML does not allow these two, and exported front matter is written as JSON.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_surrogate_does_not_lose_the_line() {
        let parsed: String =
            parse_json(r#""cut \ud83d, whole \ud83d\ude00, text \\ud83d""#).unwrap();
        assert_eq!(parsed, "cut \u{fffd}, whole 😀, text \\ud83d");
    }
}
