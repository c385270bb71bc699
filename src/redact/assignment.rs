//! Values given to a secret's name, in env, JSON, YAML, XML, query, command-line and source form.

use std::ops::Range;

use super::{
    name::{self, Name, NameKind},
    random,
    scan::{WINDOW, line_after, line_before, run_end},
    separator, shape,
    value::{Syntax, is_bare_secret, is_minified, is_quoted_secret},
    weak,
};

pub fn is_secret_member(name: &str, value: &str) -> bool {
    match name::kind(name) {
        None | Some(NameKind::Key | NameKind::Parameter) => false,
        Some(kind) => {
            let kind = weak::settle_kind(name, kind, Syntax::Tight, value);
            is_quoted_secret(kind, Syntax::Tight, value)
        }
    }
}

/// The value that is assigned to a name, if it is a secret.
pub fn value_of(text: &str, name: &Name) -> Option<Range<usize>> {
    let assignment = Assignment::read(text, name)?;
    let is_variable = assignment.kind == NameKind::Key
        && assignment.syntax == Syntax::Literal
        && assignment.name().contains("_KEY");
    let is_general = matches!(assignment.kind, NameKind::Key | NameKind::Parameter);
    if is_general && !assignment.is_in_url() && !is_variable {
        return None;
    }
    for quote in ["\\\"", "\"", "'", "`"] {
        if text[assignment.start..].starts_with(quote) {
            return assignment.quoted_secret(quote);
        }
    }
    assignment.bare_secret()
}

/// A name and the start of its value.
struct Assignment<'a> {
    text: &'a str,
    name: Range<usize>,
    kind: NameKind,
    syntax: Syntax,
    byte_before: Option<u8>,
    start: usize,
}

impl<'a> Assignment<'a> {
    fn read(text: &'a str, name: &Name) -> Option<Self> {
        let separator = separator::after(text, &name.range)?;
        let mut assignment = Self {
            text,
            name: name.range.clone(),
            kind: name.kind,
            syntax: separator.syntax,
            byte_before: separator::byte_before(text, &name.range),
            start: separator.value_start,
        };
        if assignment.is_path() {
            return None;
        }
        // In `MasterSecret => "…"` the name is a variant of an enum.
        if assignment.name().ends_with("Secret") && text[name.range.end..].starts_with(" =>") {
            assignment.kind = NameKind::Ambiguous;
        }
        if assignment.ends_sentence() {
            assignment.syntax = Syntax::Equals;
        }
        // `b"…"` and `r'…'` are strings too.
        if let [b'b' | b'r' | b'u', b'"' | b'\'', ..] = &text.as_bytes()[assignment.start..] {
            assignment.start += 1;
        }
        Some(assignment)
    }

    fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    /// True for `Service::api_key`, `arn:…:secret:name` and `NAME=secret:version`.
    fn is_path(&self) -> bool {
        let is_member = self.text[..self.name.start].ends_with("::");
        let is_segment =
            matches!(self.byte_before, Some(b':' | b'=')) && self.text[..self.start].ends_with(':');
        (is_member && self.syntax == Syntax::Tight) || is_segment
    }

    /// True for `here is the secret: patience`.
    fn ends_sentence(&self) -> bool {
        self.syntax == Syntax::Tight
            && self.name() == "secret"
            && self.text[..self.name.start]
                .strip_suffix(' ')
                .is_some_and(|rest| rest.ends_with(char::is_alphabetic))
    }

    fn is_in_url(&self) -> bool {
        matches!(self.byte_before, Some(b'?' | b'&' | b'#')) && self.syntax == Syntax::Literal
    }

    fn is_value_byte(&self, byte: u8) -> bool {
        match byte {
            b'&' | b'#' | b')' | b']' => !self.is_in_url(),
            b';' => self.byte_before != Some(b';') && self.name() != "Pwd",
            b'"' | b'\'' | b'`' | b'<' | b'\\' => false,
            _ => !byte.is_ascii_whitespace(),
        }
    }

    fn quoted_secret(&self, quote: &str) -> Option<Range<usize>> {
        let range = quoted(self.text, self.start + quote.len(), quote)?;
        let value = &self.text[range.clone()];
        let kind = weak::settle_kind(self.name(), self.kind, self.syntax, value);
        is_quoted_secret(kind, self.syntax, value).then_some(range)
    }

    fn bare_value(&self, limit: usize) -> &str {
        let end = bare_end(self.text, self.start, limit, |byte| {
            self.is_value_byte(byte)
        });
        trim_punctuation(&self.text[self.start..end], self.syntax)
    }

    fn bare_secret(&self) -> Option<Range<usize>> {
        // Most keywords stand in prose, before a short word.
        if self.syntax == Syntax::Prose
            && run_end(self.text, self.start, 8, |byte| self.is_value_byte(byte)) < self.start + 8
        {
            return None;
        }
        let line = line_after(self.text, self.start);
        if self.syntax == Syntax::Tight && matches!(line.trim_end(), "|" | "|-" | ">" | ">-") {
            return block_scalar(self.text, self.start + line.len());
        }
        let head = self.bare_value(WINDOW);
        let rest_of_line = &line[head.len().min(line.len())..];
        // In `Field(default="…")` the value is still to come.
        let opens_call = head.ends_with(['=', '('])
            && head.contains('(')
            && rest_of_line.starts_with(['"', '\'']);
        if opens_call || (self.name().starts_with('-') && shape::is_metavariable(head)) {
            return None;
        }
        let kind = weak::settle_kind(self.name(), self.kind, self.syntax, head);
        if !is_bare_secret(kind, self.syntax, head, rest_of_line.trim()) {
            return None;
        }
        let is_long_line = line_before(self.text, self.name.start).len() + line.len() >= WINDOW;
        if is_long_line && is_minified(head) {
            return None;
        }
        Some(self.start..self.start + self.bare_value(usize::MAX).len())
    }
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
