//! What a value looks like: a placeholder, words or a number.

use std::{iter, ops::Range};

use super::random;

const PLACEHOLDER_PARTS: &[&str] = &[
    "redacted",
    "xxxx",
    "****",
    "...",
    "…",
    "your_",
    "your-",
    "your ",
    "yourp",
    "_here",
    "-here",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "replace_me",
    "replace-me",
    "••",
    "&lt;",
    "&#x3c;",
];

/// The brackets around a template's variable.
const TEMPLATES: [(&str, char); 5] = [
    ("${", '}'),
    ("{{", '}'),
    ("#{", '}'),
    ("$(", ')'),
    ("%(", ')'),
];

/// What documentation and code put where a secret would go.
const STAND_INS: &[&str] = &[
    "password",
    "passwd",
    "pass",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "key",
    "string",
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "define",
    "undef",
    "required",
    "optional",
    "example",
    "value",
    "text",
    "hidden",
    "default",
    "boolean",
    "disabled",
    "enabled",
    "incorrect",
    "include",
    "omit",
    "same-origin",
    "prompt",
    "empty",
    "unknown",
    "bytes",
];

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let wrapped = |open: char, close: char| value.starts_with(open) && value.ends_with(close);
    let variable = value
        .strip_prefix('$')
        .is_some_and(|name| is_words(name) || is_constant(name) || name.len() < 3);
    // A bare value ends at a space, so `{{ name }}` comes here as its opening alone.
    let has_template = |(open, close): &(&str, char)| {
        let inside = value.split_once(open).map(|(_, rest)| rest);
        inside.is_some_and(|rest| {
            rest.contains(*close) || (value.starts_with(open) && is_words(rest))
        })
    };
    (variable && !is_spelled_with_dollar(value))
        || TEMPLATES.iter().any(has_template)
        || (value.contains("%s") && is_words(&value.replace("%s", "")))
        || (value.contains('_')
            && is_constant(value)
            && is_words(value)
            && !value.contains(char::is_numeric))
        || [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%'), ('(', ')')]
            .iter()
            .any(|(open, close)| wrapped(*open, *close))
        || STAND_INS.contains(&lower.as_str())
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
        || value.bytes().all(|byte| Some(byte) == value.bytes().next())
}

/// True for `$uperMan99`, whose `$` stands for a letter. A variable has no number, or is named for what it holds.
pub fn is_spelled_with_dollar(value: &str) -> bool {
    const VARIABLE_PARTS: &str = "pass pw secret token key cred auth param arg var val str";
    let Some(name) = value.strip_prefix('$') else {
        return false;
    };
    let lower = name.to_ascii_lowercase();
    name.len() >= 6
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && name.contains(char::is_numeric)
        && name.contains(char::is_lowercase)
        && !VARIABLE_PARTS.split(' ').any(|part| lower.contains(part))
}

/// True for what a manual writes after an option, as in `--password=FILE`.
pub fn is_metavariable(value: &str) -> bool {
    const ENDINGS: &str = "FILE PATH DIR NAME ID ARG VAR VAL VALUE STR STRING TEXT PW PWD PASS PASSWD WORD PHRASE SECRET TOKEN KEY";
    let word = value.trim_end_matches([']', ')', '.']);
    !word.contains(char::is_lowercase)
        && !word.contains(char::is_numeric)
        && ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

/// True for `TokenSchema$1`. A bundler numbers the names that clash.
pub fn is_bundled_name(value: &str) -> bool {
    value.split_once('$').is_some_and(|(name, number)| {
        matches!(number.as_bytes(), [b'1'..=b'9']) && words(name).len() >= 2 && is_words(name)
    })
}

pub fn is_constant(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The words of a name such as `AWS_SECRET`, `clientSecret` or `x-api-key`.
pub fn words(name: &str) -> Vec<&str> {
    word_ranges(name).map(|range| &name[range]).collect()
}

pub fn word_ranges(name: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = name.as_bytes();
    let mut end = 0;
    iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_alphanumeric)?;
        end = start + 1;
        while end < bytes.len() && bytes[end].is_ascii_alphanumeric() {
            let ends_acronym = bytes.get(end + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[end].is_ascii_uppercase()
                && (!bytes[end - 1].is_ascii_uppercase() || ends_acronym)
            {
                break;
            }
            end += 1;
        }
        Some(start..end)
    })
}

/// Whether a word is in a list whose words are separated by spaces.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes()
        .split(|byte| *byte == b' ')
        .any(|listed| listed == word.as_bytes())
}

/// True for letters in a familiar order: all small, all capitals, or small after one capital.
pub fn is_plain_word(word: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    word.chars().all(char::is_alphabetic)
        && !(has_inner_capital && word.contains(char::is_lowercase))
        && (!word.is_ascii() || random::evidence(word) <= 1)
}

pub fn starts_template(value: &str) -> bool {
    TEMPLATES.iter().any(|(open, _)| value.starts_with(open))
}

/// True for identifiers, paths and prose: pieces that can be read aloud, with at most a small number after each.
pub fn is_words(value: &str) -> bool {
    if !value
        .chars()
        .all(|character| character.is_alphanumeric() || "_-./: >&*".contains(character))
    {
        return false;
    }
    let words = words(value);
    let readable = |word: &&str| {
        let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
        let vowels = letters
            .bytes()
            .filter(|byte| b"aeiouy".contains(&byte.to_ascii_lowercase()))
            .count();
        letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && word.len() - letters.len() <= 3
            && letters.len() <= 18
            && (letters.len() <= 5 || vowels * 6 + 2 >= letters.len())
    };
    let case_changes = words.len().saturating_sub(
        value
            .split(|character: char| !character.is_alphanumeric())
            .count(),
    );
    let numbered = words
        .iter()
        .filter(|word| word.ends_with(|character: char| character.is_ascii_digit()))
        .count();
    let is_calm =
        case_changes * 9 <= value.len() * 2 || words.iter().copied().skip(1).all(is_pronounceable);
    words.iter().all(readable) && is_calm && numbered <= 1
}

fn is_pronounceable(word: &str) -> bool {
    word.len() >= 3
        && word.contains(['a', 'e', 'i', 'o', 'u', 'y', 'A'])
        && !word.contains(char::is_numeric)
}

pub fn is_number(value: &str) -> bool {
    let value = ["i32", "u32", "i64", "u64", "ULL", "UL"]
        .iter()
        .find_map(|width| value.strip_suffix(width))
        .unwrap_or(value);
    let hex = value
        .strip_prefix("0x")
        .is_some_and(|hex| hex.len() <= 16 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
    hex || value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"._-".contains(&byte))
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

pub fn is_token(byte: u8) -> bool {
    is_base64(byte) || b"-_.~%|:".contains(&byte)
}
