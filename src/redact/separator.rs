//! What stands between a secret's name and its value.

use std::ops::Range;

use super::{
    scan::{WINDOW, run_end},
    shape,
    value::Syntax,
};

pub struct Separator {
    pub syntax: Syntax,
    pub value_start: usize,
}

impl Separator {
    fn new(syntax: Syntax, value_start: usize) -> Self {
        Self {
            syntax,
            value_start,
        }
    }
}

/// The byte before a name. An escaped `&` counts as one.
pub fn byte_before(text: &str, name: &Range<usize>) -> Option<u8> {
    let before = &text[..name.start];
    if before.ends_with("&amp;") {
        return Some(b'&');
    }
    before.bytes().last()
}

fn skip(text: &str, at: usize, bytes: &[u8]) -> usize {
    run_end(text, at, 40, |byte| bytes.contains(&byte))
}

pub fn after(text: &str, name: &Range<usize>) -> Option<Separator> {
    let closed = skip(text, name.end, b"\\\"']*");
    // Kubernetes and its like write `name: DB_PASSWORD`, and then `value: …`.
    let next = skip(text, closed, b", \t\r\n\\\"");
    if next > name.end + 1
        && text[next..].starts_with("value")
        && !text[name.clone()].contains(char::is_lowercase)
    {
        let colon = skip(text, next + "value".len(), b"\\\"");
        return text[colon..]
            .starts_with(':')
            .then(|| Separator::new(Syntax::Literal, skip(text, colon + 1, b" ")));
    }
    let at = skip(text, closed, b" \t");
    // `<add key="ApiKey" value="…"/>`
    if closed > name.end && text[at..].starts_with("value=\"") {
        return Some(Separator::new(Syntax::Tight, at + "value=".len()));
    }
    let (syntax, length) = match &text.as_bytes()[at..] {
        [b'=', b'=' | b'~', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => (Syntax::Equals, 2),
        [b'=', b' ' | b'\t', ..] if at == closed => return None,
        [b'=', ..] if at == closed => (syntax_of_equals_sign(text, name), 1),
        [b'=', ..] => (Syntax::Equals, 1),
        [b':', ..] => return Some(after_colon(text, at + 1)),
        [b'>', ..] if text[..name.start].ends_with('<') => return in_element(text, at + 1),
        [b'i', b's', b' ', ..] if at > closed => (Syntax::Prose, 3),
        // `define('DB_PASSWORD', '…')`
        [b',', b' ', b'"' | b'\'', ..] | [b',', b'"' | b'\'', ..] if closed > name.end => {
            (Syntax::Prose, 1)
        }
        [b'-', ..] => return None,
        _ if at == name.end + 1 && closed == name.end => return after_space(text, name, at),
        _ => return None,
    };
    Some(Separator::new(syntax, skip(text, at + length, b" \t")))
}

/// The syntax of `name=value`, which is literal in an option, a variable, a URL and a connection string.
fn syntax_of_equals_sign(text: &str, name: &Range<usize>) -> Syntax {
    let is_parameter = matches!(byte_before(text, name), Some(b'?' | b'&' | b'#' | b';'));
    let name = &text[name.clone()];
    let is_variable = !name.contains(char::is_lowercase);
    if is_parameter || is_variable || name.starts_with("--") || name == "Pwd" {
        Syntax::Literal
    } else {
        Syntax::Tight
    }
}

fn after_colon(text: &str, start: usize) -> Separator {
    // In `KEY: &str = "…"` a type stands before the value.
    let typed = run_end(text, start, 32, |byte| {
        byte.is_ascii_alphabetic() || b" &'[]|".contains(&byte)
    });
    if text[typed..].starts_with("= ") && text[..typed].ends_with(' ') {
        return Separator::new(Syntax::Equals, typed + 2);
    }
    let after_emphasis = skip(text, start, b"*");
    Separator::new(Syntax::Tight, skip(text, after_emphasis, b" \t"))
}

fn in_element(text: &str, start: usize) -> Option<Separator> {
    let end = run_end(text, start, WINDOW, |byte| byte != b'<' && byte != b'\n');
    text[end..]
        .starts_with("</")
        .then_some(Separator::new(Syntax::Literal, start))
}

fn after_space(text: &str, name: &Range<usize>, start: usize) -> Option<Separator> {
    let is_spoken_of = [" the ", " and ", " or "]
        .iter()
        .any(|word| text[..name.start].ends_with(word));
    let name = &text[name.clone()];
    let takes_argument = name.starts_with("--") || name.ends_with("community");
    // `--password prompts for one` is a manual's sentence.
    let word = &text[start..run_end(text, start, 16, |byte| !byte.is_ascii_whitespace())];
    let is_plain = word.len() < 16
        && shape::is_words(word.trim_end_matches([',', ')', ';']))
        && !word.contains(char::is_numeric);
    if !takes_argument {
        return (!is_plain).then_some(Separator::new(Syntax::Prose, start));
    }
    let ends_command = matches!(
        &text.as_bytes()[start + word.len()..],
        [] | [b'\n' | b'\r', ..] | [b' ', b'-' | b'\\', ..] | [b' ', b'R', b'O' | b'W', ..]
    );
    let is_lower_case = word
        .split(['.', '-', '_'])
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_argument = ends_command && !is_spoken_of && word.len() >= 7 && is_lower_case;
    (!is_plain || is_argument).then_some(Separator::new(Syntax::Literal, start))
}
