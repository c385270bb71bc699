//! What a value looks like: a placeholder, words, or something random.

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
    variable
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

pub fn is_constant(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The words of a name such as `AWS_SECRET`, `clientSecret` or `x-api-key`.
pub fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for piece in name.split(|character: char| !character.is_ascii_alphanumeric()) {
        let bytes = piece.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase()
                && (!bytes[at - 1].is_ascii_uppercase() || ends_acronym)
            {
                words.push(&piece[start..at]);
                start = at;
            }
        }
        if !piece.is_empty() {
            words.push(&piece[start..]);
        }
    }
    words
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
    let value = ["i32", "u32", "i64", "u64"]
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

/// True for a value of at least `length` that a generator, not a writer, would have made.
pub fn is_random(value: &str, length: usize) -> bool {
    let name = value
        .strip_suffix('=')
        .filter(|name| name.contains('_'))
        .unwrap_or(value);
    let is_written = || is_words(name) || is_number(value) || is_placeholder(value);
    value.len() >= length
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && (is_scrambled(value) || !is_written())
}

/// True when cases, digits and symbols alternate as they do in no code or prose, whatever else it resembles by chance.
pub fn is_scrambled(value: &str) -> bool {
    let is_template = TEMPLATES.iter().any(|(open, _)| value.starts_with(open));
    let is_written = ["a-z", "://", "...", super::MARKER]
        .iter()
        .any(|part| value.contains(part));
    let has_both_cases = value.contains(char::is_lowercase) && value.contains(char::is_uppercase);
    let is_graphic = value.bytes().all(|byte| byte.is_ascii_graphic());
    if value.len() < 12 || is_template || is_written || !has_both_cases || !is_graphic {
        return false;
    }
    let mut runs = 0;
    let mut in_long_runs = 0;
    for run in value
        .as_bytes()
        .chunk_by(|one, next| Class::of(*one) == Class::of(*next))
    {
        runs += 1;
        if run.len() >= 4 && run[0].is_ascii_alphabetic() {
            in_long_runs += run.len();
        }
    }
    let mut pronounceable = 0;
    for word in words(value) {
        if is_pronounceable(word) {
            pronounceable += word.len();
        }
    }
    runs * 2 >= value.len()
        && in_long_runs * 5 <= value.len() * 2
        && pronounceable * 5 <= value.len() * 3
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Symbol,
}

impl Class {
    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' => Self::Lower,
            b'A'..=b'Z' => Self::Upper,
            b'0'..=b'9' => Self::Digit,
            _ => Self::Symbol,
        }
    }
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

pub fn is_token(byte: u8) -> bool {
    is_base64(byte) || b"-_.~%|:".contains(&byte)
}
