//! Values that are so clearly generated that a secret's name anywhere on their line is enough.

use std::ops::Range;

use super::{
    extent, known,
    name::{self, Name, NameKind},
    random,
    scan::{WINDOW, is_unquoted, line_after, line_before, run_end, run_start},
    shape,
};

/// The first such value after the name. After a name and a colon alone, the next line counts.
pub fn after(text: &str, name: &Name) -> Option<Range<usize>> {
    let is_any_key = name.kind == NameKind::Key && !text[name.range.clone()].contains('_');
    if is_any_key || name.kind == NameKind::Parameter {
        return None;
    }
    let line = line_after(text, name.range.end);
    let mut end = name.range.end + line.len();
    if line.trim_end() == ":" && text[end..].starts_with('\n') {
        end += 1 + line_after(text, end + 1).len();
    }
    // A line that fills the window is data or minified code, in which much is near by chance.
    if line.len() == WINDOW || text[name.range.end..end].contains(super::MARKER) {
        return None;
    }
    let mut label = "";
    let mut at = name.range.end;
    while at < end {
        if !text.as_bytes()[at].is_ascii_alphanumeric() {
            at += 1;
            continue;
        }
        if let Some(value) = extent::value_at(text, at, |value| is_unmistakable(name.kind, value)) {
            let is_code =
                text[value.end..].starts_with(['(', '[']) || text[..value.start].ends_with("::");
            return (!is_code && !name::labels_public_value(label)).then_some(value);
        }
        let word_end = run_end(text, at, WINDOW, |byte| {
            name::is_name_byte(byte) || b"./@+".contains(&byte)
        });
        label = &text[at..word_end];
        at = word_end;
        if text[at..].starts_with("://") {
            at = run_end(text, at, WINDOW, is_unquoted);
        }
    }
    None
}

fn is_unmistakable(kind: NameKind, value: &str) -> bool {
    if random::is_hex(value) {
        // Commits, digests and UUIDs have these lengths.
        return matches!(kind, NameKind::Password | NameKind::Token)
            && value.len() >= 32
            && !matches!(value.len(), 36 | 40 | 64);
    }
    !known::is_prefixed_id(value)
        && !value.contains(['(', '['])
        && random::is_scrambled(value)
        && random::is_generated(value, 12)
        && random::evidence(value) >= 14
        && value.contains(char::is_numeric)
}

/// The secret that comes before its name, as in `use … as the password` and `echo … | docker login`.
pub fn before(text: &str, name: &Name) -> Option<Range<usize>> {
    if matches!(name.kind, NameKind::Key | NameKind::Parameter) {
        return None;
    }
    let line = line_before(text, name.range.start);
    let line_start = name.range.start - line.len();
    let value_end = match line.rsplit_once('|') {
        Some((piped, _)) if piped.contains("echo ") || piped.contains("printf ") => piped,
        _ if name.kind == NameKind::Ambiguous
            || line_after(text, name.range.end).starts_with([':', '=']) =>
        {
            return None;
        }
        _ => before_link(line)?,
    };
    let value_end = line_start
        + value_end
            .trim_end_matches([' ', '"', '\'', '`', ',', ';', ')'])
            .len();
    let start = run_start(text, value_end, WINDOW, |byte| {
        byte.is_ascii_graphic() && !b"\"'`:".contains(&byte)
    });
    let value = &text[start..value_end];
    let is_secret = random::is_generated(value, 10)
        && (random::is_scrambled(value) || value.bytes().all(shape::is_token));
    is_secret.then_some(start..value_end)
}

/// The line up to a comment, or up to the words that lead from a value to its name.
fn before_link(line: &str) -> Option<&str> {
    const LINKS: [&str; 7] = [
        " as the", " as your", " as my", " as", " is the", " is your", " is my",
    ];
    for link in LINKS {
        if let Some(before) = line.trim_end().strip_suffix(link) {
            return Some(before);
        }
    }
    let (code, comment) = line
        .rsplit_once(" # ")
        .or_else(|| line.rsplit_once(" // "))?;
    (comment.split_whitespace().count() <= 2).then_some(code)
}
