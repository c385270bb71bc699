//! Values given to a secret's name, in env, JSON, YAML, XML, query, command-line and source form.

use std::ops::Range;

use super::{
    name::{self, Name, NameKind},
    random,
    scan::{WINDOW, line_after, line_before, run_end},
    shape,
    value::{Syntax, is_bare_secret, is_minified, is_quoted_secret},
};

pub fn is_secret_member(name: &str, value: &str) -> bool {
    match name::kind(name) {
        None | Some(NameKind::Key | NameKind::Parameter) => false,
        Some(kind) => is_quoted_secret(kind, Syntax::Tight, value),
    }
}

/// The value that is assigned to a name, if it is a secret.
pub fn value_of(text: &str, name: &Name) -> Option<Range<usize>> {
    let mut kind = name.kind;
    let name = name.range.clone();
    let before = &text[..name.start];
    let previous = if before.ends_with("&amp;") {
        Some(b'&')
    } else {
        before.bytes().last()
    };
    let Separator {
        mut syntax,
        value_start: mut start,
    } = separator(text, &name, previous)?;
    // `Service::api_key`, `arn:…:secret:name` and `NAME=secret:version` are paths.
    if before.ends_with("::") && syntax == Syntax::Tight
        || matches!(previous, Some(b':' | b'=')) && text[..start].ends_with(':')
    {
        return None;
    }
    // In `MasterSecret => "…"` the name is a variant of an enum.
    let is_variant = text[name.clone()].ends_with("Secret") && text[name.end..].starts_with(" =>");
    if is_variant {
        kind = NameKind::Ambiguous;
    }
    let in_url = matches!(previous, Some(b'?' | b'&' | b'#')) && syntax == Syntax::Literal;
    // `b"…"` and `r'…'` are strings too.
    if matches!(
        &text.as_bytes()[start..],
        [b'b' | b'r' | b'u', b'"' | b'\'', ..]
    ) {
        start += 1;
    }
    // In `here is the secret: patience` the word ends a sentence.
    let is_phrase = syntax == Syntax::Tight
        && &text[name.clone()] == "secret"
        && before
            .strip_suffix(' ')
            .is_some_and(|rest| rest.ends_with(char::is_alphabetic));
    if is_phrase {
        syntax = Syntax::Equals;
    }
    let closer = ["\\\"", "\"", "'", "`"]
        .into_iter()
        .find(|quote| text[start..].starts_with(quote));
    let bare = |byte: u8| {
        let ends_here =
            (in_url && b"&#)]".contains(&byte)) || (previous == Some(b';') && byte == b';');
        !byte.is_ascii_whitespace() && !b"\"'`<\\".contains(&byte) && !ends_here
    };
    // Most keywords stand in prose, before a short word.
    if syntax == Syntax::Prose && closer.is_none() && run_end(text, start, 8, bare) < start + 8 {
        return None;
    }
    let is_variable =
        kind == NameKind::Key && syntax == Syntax::Literal && text[name.clone()].contains("_KEY");
    if matches!(kind, NameKind::Key | NameKind::Parameter) && !in_url && !is_variable {
        return None;
    }
    if let Some(closer) = closer {
        let value = quoted(text, start + closer.len(), closer)?;
        return is_quoted_secret(kind, syntax, &text[value.clone()]).then_some(value);
    }
    let line = line_after(text, start);
    if syntax == Syntax::Tight && matches!(line.trim_end(), "|" | "|-" | ">" | ">-") {
        return block_scalar(text, start + line.len());
    }
    let value =
        |limit: usize| trim_punctuation(&text[start..bare_end(text, start, limit, bare)], syntax);
    let head = value(WINDOW);
    // In a manual's `--password=FILE` the value is a placeholder.
    let in_capitals = !head.contains(char::is_lowercase) && !head.contains(char::is_numeric);
    if in_capitals && text[name.clone()].starts_with('-') && shape::is_words(head) {
        return None;
    }
    // In `Field(default="…")` the value is still to come.
    if head.ends_with(['=', '('])
        && head.contains('(')
        && line[head.len().min(line.len())..].starts_with(['"', '\''])
    {
        return None;
    }
    let rest_of_line = line[head.len().min(line.len())..].trim();
    if !is_bare_secret(kind, syntax, head, rest_of_line) {
        return None;
    }
    let is_long_line = line_before(text, name.start).len() + line.len() >= WINDOW;
    if is_long_line && is_minified(head) {
        return None;
    }
    Some(start..start + value(usize::MAX).len())
}

/// The end of an unquoted value. A quote, `<` or `\` inside a word belongs to it, unless it starts a tag or an escape.
fn bare_end(text: &str, start: usize, limit: usize, bare: impl Fn(u8) -> bool) -> usize {
    let mut end = run_end(text, start, limit, &bare);
    loop {
        let goes_on = match &text.as_bytes()[end..] {
            [b'\\', b'n' | b'r' | b't' | b'u', ..]
            | [b'\\', b'f', b'B' | b'I' | b'P' | b'R', ..]
            | [b'<', b'b', b'r', ..] => false,
            [b'<', next, ..] => {
                let is_type = text[start..end].ends_with(char::is_alphabetic)
                    && end - start < 64
                    && shape::is_words(&text[start..end]);
                let is_tag = text[end..run_end(text, end, 64, |byte| byte != b'\n')].contains('>');
                next.is_ascii_alphanumeric() && !is_tag && !is_type
            }
            [b'"' | b'\'' | b'`' | b'\\', next, ..] => next.is_ascii_alphanumeric(),
            _ => false,
        };
        // The quote in `token="…"` opens a string.
        if !goes_on
            || end < start + 2
            || end - start >= limit
            || text[..end].ends_with(['=', '(', '[', ':', ','])
        {
            return end;
        }
        end = run_end(text, end + 1, limit - (end - start), &bare);
    }
}

/// What stands between a name and its value.
struct Separator {
    syntax: Syntax,
    value_start: usize,
}

impl Separator {
    fn new(syntax: Syntax, value_start: usize) -> Self {
        Self {
            syntax,
            value_start,
        }
    }
}

fn separator(text: &str, name: &Range<usize>, previous: Option<u8>) -> Option<Separator> {
    let skip = |at: usize, bytes: &[u8]| run_end(text, at, 40, |byte| bytes.contains(&byte));
    let closed = skip(name.end, b"\\\"']*");
    let at = skip(closed, b" \t");
    let is_flag = text[name.clone()].starts_with("--");
    // Kubernetes and its like write `name: DB_PASSWORD`, and then `value: …`.
    let next = skip(closed, b", \t\r\n\\\"");
    if next > name.end + 1
        && text[next..].starts_with("value")
        && !text[name.clone()].contains(char::is_lowercase)
    {
        let colon = skip(next + "value".len(), b"\\\"");
        return text[colon..]
            .starts_with(':')
            .then(|| Separator::new(Syntax::Literal, skip(colon + 1, b" ")));
    }
    let (syntax, length) = match &text.as_bytes()[at..] {
        [b'=', b'=' | b'~', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => (Syntax::Equals, 2),
        [b'=', b' ' | b'\t', ..] if at == closed => return None,
        [b'=', ..] if at == closed => {
            let is_upper_case = !text[name.clone()].contains(char::is_lowercase);
            let is_literal =
                is_flag || is_upper_case || matches!(previous, Some(b'?' | b'&' | b'#' | b';'));
            if is_literal {
                (Syntax::Literal, 1)
            } else {
                (Syntax::Tight, 1)
            }
        }
        [b'=', ..] => (Syntax::Equals, 1),
        [b':', ..] => {
            // In `KEY: &str = "…"` a type stands before the value.
            let typed = run_end(text, at + 1, 32, |byte| {
                byte.is_ascii_alphabetic() || b" &'[]|".contains(&byte)
            });
            if text[typed..].starts_with("= ") && text[..typed].ends_with(' ') {
                return Some(Separator::new(Syntax::Equals, typed + 2));
            }
            return Some(Separator::new(
                Syntax::Tight,
                skip(skip(at + 1, b"*"), b" \t"),
            ));
        }
        [b'>', ..] if previous == Some(b'<') => {
            let end = run_end(text, at + 1, WINDOW, |byte| byte != b'<' && byte != b'\n');
            return text[end..]
                .starts_with("</")
                .then_some(Separator::new(Syntax::Literal, at + 1));
        }
        [b'i', b's', b' ', ..] if at > closed => (Syntax::Prose, 3),
        // `define('DB_PASSWORD', '…')`
        [b',', b' ', b'"' | b'\'', ..] | [b',', b'"' | b'\'', ..] if closed > name.end => {
            (Syntax::Prose, 1)
        }
        [b'-', ..] => return None,
        _ if at == name.end + 1 && closed == name.end => (
            if is_flag {
                Syntax::Literal
            } else {
                Syntax::Prose
            },
            0,
        ),
        _ => return None,
    };
    // `--password prompts for one` is a manual's sentence.
    let start = skip(at + length, b" \t");
    let word = &text[start..run_end(text, start, 16, |byte| !byte.is_ascii_whitespace())];
    let is_plain = length == 0
        && word.len() < 16
        && shape::is_words(word.trim_end_matches([',', ')', ';']))
        && !word.contains(char::is_numeric);
    let ends_command = matches!(
        &text.as_bytes()[start + word.len()..],
        [] | [b'\n' | b'\r', ..] | [b' ', b'-' | b'\\', ..]
    );
    let is_argument = is_flag
        && ends_command
        && word.len() >= 8
        && word.bytes().all(|byte| byte.is_ascii_lowercase());
    (!is_plain || is_argument).then_some(Separator::new(syntax, start))
}

fn quoted(text: &str, start: usize, closer: &str) -> Option<Range<usize>> {
    let mut at = start;
    loop {
        let rest = &text.as_bytes()[at..];
        match rest {
            _ if rest.starts_with(closer.as_bytes()) => return Some(start..at),
            [b'\\', _, ..] => at += 2,
            [] | [b'\n', ..] => return None,
            _ => at += 1,
        }
    }
}

/// The indented lines under YAML's `name: |`.
fn block_scalar(text: &str, line_end: usize) -> Option<Range<usize>> {
    let start = run_end(text, line_end, WINDOW, |byte| byte.is_ascii_whitespace());
    let mut at = start;
    let mut end = start;
    loop {
        let word_end = run_end(text, at, usize::MAX, |byte| byte.is_ascii_graphic());
        if !random::is_opaque(&text[at..word_end], 8) || text[..word_end].ends_with(':') {
            return (end > start).then_some(start..end);
        }
        end = word_end;
        at = run_end(text, end, WINDOW, |byte| byte.is_ascii_whitespace());
    }
}

fn trim_punctuation(value: &str, syntax: Syntax) -> &str {
    let balanced = value.contains(['(', '{', '[']);
    match syntax {
        Syntax::Literal => value.trim_end_matches([',', ';']),
        _ if balanced => value.trim_end_matches([',', ';', '.']),
        _ => value.trim_end_matches([',', ';', '.', ')', '}', ']', ':', '|']),
    }
}
