//! Generated values that stand near a secret's name, whatever the syntax.
//!
//! From the name, the search walks over punctuation and a few words. It takes the first generated value, and gives up
//! where the name has had a value of its own or the text has turned to something else.

use std::ops::Range;

use super::{
    extent, known,
    name::{self, Name, NameKind},
    random,
    scan::{WINDOW, line_after, line_before, run_end},
};

/// Words that join a name to its value in some language.
fn is_connective(word: &str) -> bool {
    let mut buffer = [0; 16];
    let Some(lower) = buffer.get_mut(..word.len()) else {
        return false;
    };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    matches!(
        &*lower,
        b"value"
            | b"key"
            | b"type"
            | b"val"
            | b"default"
            | b"defaultvalue"
            | b"content"
            | b"data"
            | b"text"
            | b"body"
            | b"cdata"
            | b"string"
            | b"str"
            | b"char"
            | b"const"
            | b"static"
            | b"bytes"
            | b"some"
            | b"new"
            | b"from"
            | b"is"
            | b"was"
            | b"now"
            | b"to"
            | b"by"
            | b"as"
            | b"or"
            | b"with"
            | b"set"
            | b"equals"
            | b"sensitive"
            | b"true"
            | b"td"
            | b"th"
            | b"dd"
            | b"dt"
            | b"code"
            | b"span"
            | b"strong"
            | b"b"
            | b"n"
            | b"r"
            | b"u"
            | b"pre"
            | b"br"
            | b"ist"
            | b"est"
            | b"es"
    )
}

/// What the search has walked over.
#[derive(Default)]
struct Gap {
    /// The words that are no connectives.
    words: usize,
    line_breaks: usize,
    /// Whether a `:` or `=` has given the name a value.
    is_assigned: bool,
    /// Whether the last thing was one that introduces a value: `:`, `=`, a quote, a bracket or a connective.
    introduces: bool,
    /// Whether there was a `:` or `=` since the last word.
    labels: bool,
    /// Whether a bracket has opened, in which a user's name may come before the password.
    in_brackets: bool,
}

impl Gap {
    fn points_at_hex(&self, kind: NameKind, length: usize) -> bool {
        const COMMIT_LENGTH: usize = 40;
        let has_own_label = self.labels
            && (self.in_brackets || self.line_breaks > 0 && kind == NameKind::Ambiguous);
        if length < 16 || has_own_label {
            return false;
        }
        if length == COMMIT_LENGTH {
            return self.introduces && kind != NameKind::Ambiguous;
        }
        self.introduces || (kind == NameKind::Password && self.words <= 2)
    }

    /// Whether a value at the end of the gap belongs to a name of this kind.
    fn accepts(&self, kind: NameKind, value: &str) -> bool {
        let is_adjacent = self.words == 0;
        let is_hex = random::is_hex(value);
        // Commits and ids are often mentioned near such names.
        if is_hex && !is_adjacent && !self.points_at_hex(kind, value.len()) {
            return false;
        }
        if !is_adjacent && !self.introduces && known::is_prefixed_id(value) {
            return false;
        }
        let min_length = match kind {
            NameKind::Password | NameKind::Token if is_adjacent => 8,
            NameKind::Ambiguous if is_adjacent && self.introduces && !is_hex => 10,
            NameKind::Password | NameKind::Token => 12,
            NameKind::Ambiguous | NameKind::Key if random::is_scrambled(value) && !is_hex => 12,
            NameKind::Ambiguous | NameKind::Key | NameKind::Parameter => 16,
        };
        if !random::is_generated(value, min_length) {
            return false;
        }
        // Without a digit, an abbreviation or a foreign word passes for generated more easily.
        value.contains(char::is_numeric)
            || random::is_scrambled(value)
            || random::evidence(value) >= 16
    }
}

/// The secret that follows a name.
pub fn after(text: &str, name: &Name) -> Option<Range<usize>> {
    let max_words = match name.kind {
        NameKind::Password | NameKind::Token => 5,
        NameKind::Ambiguous => 4,
        NameKind::Key => 0,
        NameKind::Parameter => return None,
    };
    let mut gap = Gap::default();
    let mut expects_scheme = text[name.range.clone()].ends_with("uthorization");
    // Under `secrets:` each entry has a name of its own.
    let is_list = name.kind == NameKind::Ambiguous
        && text[name.range.clone()].ends_with('s')
        && line_after(text, name.range.end).trim_end() == ":";
    let mut at = name.range.end;
    let limit = text.len().min(at + WINDOW);
    while at < limit {
        let rest = &text.as_bytes()[at..];
        if !rest[0].is_ascii_alphanumeric() {
            let (mark, length) = punctuation(rest);
            match mark {
                b':' | b'=' => {
                    gap.is_assigned = true;
                    gap.labels = true;
                    gap.introduces = true;
                }
                b'"' | b'\'' | b'`' | b'>' | b'|' | b'/' | b'\t' | 0x80.. => gap.introduces = true,
                b'(' => {
                    gap.in_brackets = true;
                    gap.introduces = true;
                }
                b')' => gap.in_brackets = false,
                b'\n' => {
                    gap.line_breaks += 1;
                    if gap.line_breaks > 3 || !goes_on_below(text, name, &gap, at) {
                        return None;
                    }
                }
                b';' => return None,
                b',' | b'&' if gap.is_assigned && gap.words > 0 && !gap.in_brackets => return None,
                b'.' | b'!'
                    if rest.get(1) == Some(&b' ')
                        && text[..at].ends_with(char::is_alphanumeric) =>
                {
                    return None;
                }
                _ => {}
            }
            at += length;
            continue;
        }
        let word = &text[at..run_end(text, at, WINDOW, |byte| {
            byte.is_ascii_alphanumeric() || byte == b'_'
        })];
        if is_connective(word) && !is_followed_by_more(text, at + word.len()) {
            at += word.len();
            gap.introduces = true;
            continue;
        }
        if gap.line_breaks > 0 && gap.words > 0 && !gap.labels {
            return None;
        }
        if let Some(value) = extent::value_at(text, at, |value| gap.accepts(name.kind, value)) {
            return is_believable(text, name, &gap, &value).then_some(value);
        }
        // Any word may name the scheme in `Authorization: Scheme …`.
        if expects_scheme && gap.is_assigned && text[at + word.len()..].starts_with(' ') {
            expects_scheme = false;
            at += word.len();
            continue;
        }
        let is_public_label =
            name::labels_public_value(&text[at..run_end(text, at, 64, name::is_name_byte)])
                && !text[at + word.len()..].starts_with('(');
        if gap.words == max_words || (gap.line_breaks > 0 && !is_list) || is_public_label {
            return None;
        }
        let end = run_end(text, at, WINDOW, |byte| {
            byte.is_ascii_alphanumeric() || b"_-./@".contains(&byte)
        });
        let is_next_label = gap.is_assigned
            && text[end..]
                .trim_start_matches(['"', '\''])
                .starts_with([':', '=']);
        if (is_next_label && !is_list)
            || text[end..].starts_with("://")
            || text[at..end].contains(super::MARKER.trim_matches(['[', ']']))
        {
            return None;
        }
        at += text[at..end].trim_end_matches('.').len();
        gap.words += 1;
        gap.introduces = false;
        gap.labels = false;
    }
    None
}

/// Whether what looks like a word is only the start of a generated value.
fn is_followed_by_more(text: &str, end: usize) -> bool {
    matches!(text.as_bytes()[end..], [b'+' | b'/' | b'-' | b'#' | b'$' | b'^' | b'@', next, ..] if next.is_ascii_alphanumeric())
}

/// The mark that `rest` starts with and its length, which is more than 1 when it is escaped.
fn punctuation(rest: &[u8]) -> (u8, usize) {
    match rest {
        [b'\\', b'n', ..] => (b'\n', 2),
        [b'\\', b'r' | b't', ..] => (b' ', 2),
        [
            b'\\',
            b'u',
            b'0',
            b'0',
            b'2' | b'3',
            b'0'..=b'9' | b'a'..=b'f',
            ..,
        ] => (b'"', 6),
        [b'&', b'q', b'u', b'o', b't', b';', ..]
        | [b'&', b'#', b'x', b'2', b'2' | b'7', b';', ..] => (b'"', 6),
        [b'&', b'#', b'3', b'4' | b'9', b';', ..] => (b'"', 5),
        [b'%', b'3', b'D' | b'd' | b'A' | b'a', ..] => (b'=', 3),
        [b'%', b'2', b'0' | b'2' | b'7', ..] => (b'"', 3),
        // The start of a here document, such as `<<EOF`.
        [b'<', b'<', tag @ ..] => (
            b'"',
            2 + tag
                .iter()
                .take(16)
                .take_while(|byte| byte.is_ascii_uppercase() || b"-~'".contains(byte))
                .count(),
        ),
        // The full-width colon.
        [0xEF, 0xBC, 0x9A, ..] => (b':', 3),
        [mark, ..] => (*mark, 1),
        [] => (b' ', 1),
    }
}

/// Whether the value may be on the line after the one that ends at `line_end`.
fn goes_on_below(text: &str, name: &Name, gap: &Gap, line_end: usize) -> bool {
    let line = text[name.range.end..line_end].trim_end();
    if gap.words > 0 {
        return gap.labels && line.ends_with(':');
    }
    let is_clear = matches!(name.kind, NameKind::Password | NameKind::Token);
    // `API_KEY=` with nothing after it is an empty setting.
    let is_empty_setting = line == "=" || line.ends_with("\"\"") && !line.ends_with("\"\"\"");
    let before = line_before(text, name.range.start);
    let is_heading = before.contains(['#', '*']) && !before.contains(char::is_alphabetic);
    (is_clear || gap.introduces || is_heading) && !is_empty_setting
}

/// Whether a generated value is the name's, judging by what stands around the two.
fn is_believable(text: &str, name: &Name, gap: &Gap, value: &Range<usize>) -> bool {
    let between = &text[name.range.end..value.start.max(name.range.end)];
    let rest = &text[value.end..];
    let is_call = rest.starts_with(['(', '[']) || rest.starts_with("::");
    let is_label = gap.line_breaks > 0 && rest.trim_start_matches('"').starts_with(':');
    if is_call || is_label || between.is_empty() {
        return false;
    }
    let value = &text[value.clone()];
    // In a log of commits, the next line starts with a hash and goes on.
    if gap.line_breaks > 0
        && between.ends_with('\n')
        && rest.starts_with(' ')
        && random::is_hex(value)
    {
        return false;
    }
    if name.kind == NameKind::Key {
        // Caches and maps have hashes for keys, and GPG keys are known by their public ids.
        let before = &text[..name.range.start];
        let name = &text[name.range.clone()];
        let is_spoken_of = ["the ", "The ", "my ", "My ", "our ", "new "]
            .iter()
            .any(|word| before.ends_with(word));
        let is_particular =
            is_spoken_of || !name.trim_start_matches('-').eq_ignore_ascii_case("key");
        return !random::is_hex(value) || (is_particular && (gap.introduces || name.contains('_')));
    }
    true
}
