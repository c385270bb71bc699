//! Values given to a secret's name, in env, JSON, YAML, XML, query, command-line and source form.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{LOOK, looks, run_end};

/// What a name promises, which sets how odd a value must look to be taken for a secret.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// People choose these, so a plain word may be one.
    Password,
    /// Machines make these, and parsers use the same names for other things.
    Token,
    /// A secret only in a URL or an environment variable, and only when long.
    Maybe,
}

/// How the value is joined to its name.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `NAME=value`, `--name value`, `?name=value`, `<name>value`: the value is literal.
    Literal,
    /// `name: value`, which is YAML or a type.
    Colon,
    /// `name = value`, which is a setting or code.
    Equals,
    /// `name value` and `name is value`, which is mostly prose.
    Prose,
}

const CUES: [&str; 10] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "sig", "code", "session"];
const KEY_OWNERS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "encryption",
    "signing",
    "master",
    "license",
    "account",
    "client",
    "app",
    "subscription",
    "service",
    "admin",
    "role",
    "session",
    "shared",
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(CUES).expect("the cues are few")
    });
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    let mut covered = 0;
    for cue in FINDER.find_iter(text) {
        if cue.start() < covered {
            continue;
        }
        let before = text.as_bytes()[..cue.start()].iter().rev().take(64).take_while(|byte| is_name(**byte)).count();
        let name = cue.start() - before..run_end(text, cue.end(), 64, is_name);
        covered = name.end;
        if let Some(secret) = secret_after(text, name) {
            covered = secret.end;
            found.push(secret);
        }
    }
}

pub fn is_secret_member(name: &str, value: &str) -> bool {
    promise(name).is_some_and(|promise| promise != Promise::Maybe && is_quoted_secret(promise, value))
}

fn promise(name: &str) -> Option<Promise> {
    let words: Vec<String> = looks::words(name).iter().map(|word| word.to_ascii_lowercase()).collect();
    let is_suffix =
        |word: &&str| ["base", "value", "prod", "dev", "live", "data"].contains(word) || looks::is_number(word);
    let mut words = words.iter().rev().map(String::as_str).skip_while(is_suffix);
    let last = words.next()?.trim_end_matches(|character: char| character.is_ascii_digit());
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let owner = words.next();
    match last {
        _ if ends(&["password", "passwd", "passphrase", "secret"]) => Some(Promise::Password),
        "pass" | "pwd" if owner.is_some() && !name.contains(char::is_lowercase) => Some(Promise::Password),
        "token" if owner.is_some_and(|owner| ["page", "next", "continuation"].contains(&owner)) => None,
        "pass" | "pwd" | "auth" | "authorization" | "credential" | "credentials" => Some(Promise::Token),
        _ if ends(&["token", "apikey", "secretkey", "accesskey", "privatekey", "authkey"]) => Some(Promise::Token),
        "key" if owner.is_some_and(|owner| KEY_OWNERS.contains(&owner)) => Some(Promise::Token),
        "key" if owner.is_some_and(|owner| ["public", "cache", "gpg"].contains(&owner)) => None,
        "key" | "sig" | "signature" | "code" | "sessionid" => Some(Promise::Maybe),
        _ => None,
    }
}

fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let previous = text.as_bytes()[..name.start].last().copied();
    let (form, start) = separator(text, &name, previous)?;
    let in_url = matches!(previous, Some(b'?' | b'&' | b'#')) && form == Form::Literal;
    let closer = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| text[start..].starts_with(quote));
    let bare = |byte: u8| {
        let ends_here = (in_url && b"&#)]".contains(&byte)) || (previous == Some(b';') && byte == b';');
        !byte.is_ascii_whitespace() && !b"\"'`<\\".contains(&byte) && !ends_here
    };
    // Most cues stand in prose, before a short word.
    if form == Form::Prose && closer.is_none() && run_end(text, start, 8, bare) < start + 8 {
        return None;
    }
    let promise = promise(&text[name.clone()])?;
    let is_variable = form == Form::Literal && text[name.clone()].ends_with("_KEY");
    if promise == Promise::Maybe && !in_url && !is_variable {
        return None;
    }
    if let Some(closer) = closer {
        let value = quoted(text, start + closer.len(), closer)?;
        let promise = if form == Form::Prose { Promise::Maybe } else { promise };
        return is_quoted_secret(promise, &text[value.clone()]).then_some(value);
    }
    let line = &text[start..run_end(text, start, LOOK, |byte| byte != b'\n')];
    if form == Form::Colon && matches!(line.trim_end(), "|" | "|-" | ">" | ">-") {
        return block_scalar(text, start + line.len());
    }
    let look = trim_punctuation(&text[start..run_end(text, start, LOOK, bare)], form);
    is_bare_secret(promise, form, look, line[look.len().min(line.len())..].trim())
        .then(|| start..start + trim_punctuation(&text[start..run_end(text, start, usize::MAX, bare)], form).len())
}

/// The form of what follows a name, and where the value starts.
fn separator(text: &str, name: &Range<usize>, previous: Option<u8>) -> Option<(Form, usize)> {
    let skip = |at: usize, bytes: &[u8]| run_end(text, at, 40, |byte| bytes.contains(&byte));
    let closed = skip(name.end, b"\\\"']*");
    let at = skip(closed, b" \t");
    let is_flag = text[name.clone()].starts_with("--");
    let (form, length) = match &text.as_bytes()[at..] {
        [b'=', b'=' | b'~', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => (Form::Equals, 2),
        [b'=', b' ' | b'\t', ..] if at == closed => return None,
        [b'=', ..] if at == closed => {
            let is_shouted = !text[name.clone()].contains(char::is_lowercase);
            let is_literal = is_flag || is_shouted || matches!(previous, Some(b'?' | b'&' | b'#' | b';'));
            (if is_literal { Form::Literal } else { Form::Equals }, 1)
        }
        [b'=', ..] => (Form::Equals, 1),
        [b':', ..] => {
            // In `KEY: &str = "…"` a type stands before the value.
            let typed = run_end(text, at + 1, 32, |byte| byte.is_ascii_alphabetic() || b" &'[]|".contains(&byte));
            if text[typed..].starts_with("= ") && text[..typed].ends_with(' ') {
                return Some((Form::Equals, typed + 2));
            }
            return Some((Form::Colon, skip(skip(at + 1, b"*"), b" \t")));
        }
        [b'>', ..] if previous == Some(b'<') => {
            let end = run_end(text, at + 1, LOOK, |byte| byte != b'<' && byte != b'\n');
            return text[end..].starts_with("</").then_some((Form::Literal, at + 1));
        }
        [b'i', b's', b' ', ..] if at > closed => (Form::Prose, 3),
        [b'-', ..] => return None,
        _ if at == name.end + 1 && closed == name.end => (if is_flag { Form::Literal } else { Form::Prose }, 0),
        _ => return None,
    };
    // `--password prompts for one` is a manual's sentence.
    let start = skip(at + length, b" \t");
    let word = &text[start..run_end(text, start, 16, |byte| byte.is_ascii_graphic())];
    let is_sentence = length == 0 && word.len() < 12 && looks::is_words(word) && !word.contains(char::is_numeric);
    (!is_sentence).then_some((form, start))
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
    let start = run_end(text, line_end, LOOK, |byte| byte.is_ascii_whitespace());
    let (mut at, mut end) = (start, start);
    loop {
        let word_end = run_end(text, at, usize::MAX, |byte| byte.is_ascii_graphic());
        if !looks::is_random(&text[at..word_end], 8) || text[..word_end].ends_with(':') {
            return (end > start).then_some(start..end);
        }
        end = word_end;
        at = run_end(text, end, LOOK, |byte| byte.is_ascii_whitespace());
    }
}

fn trim_punctuation(value: &str, form: Form) -> &str {
    let balanced = value.contains(['(', '{', '[']);
    match form {
        Form::Literal => value.trim_end_matches([',', ';']),
        _ if balanced => value.trim_end_matches([',', ';', '.']),
        _ => value.trim_end_matches([',', ';', '.', ')', '}', ']', ':']),
    }
}

fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
        && looks::is_words(value.trim_start_matches('~'));
    is_path || value.contains("://")
}

fn is_quoted_secret(promise: Promise, value: &str) -> bool {
    match promise {
        _ if is_location(value) => false,
        Promise::Maybe => looks::is_random(value, 16),
        Promise::Token => looks::is_random(value, 8),
        Promise::Password => {
            let lower = value.to_lowercase();
            // A label, a message or another variable's name; or the code between two strings.
            let names_it = ["password", "passphrase", "passwd", "secret"].iter().any(|word| lower.contains(word));
            let is_label =
                names_it && (value.contains(' ') || (looks::is_words(value) && !value.contains(char::is_numeric)));
            let is_gap = value.starts_with([' ', ',', ')', ';']) || value.ends_with(' ');
            value.len() >= 4 && !is_label && !is_gap && !looks::is_placeholder(value)
        }
    }
}

/// True for a call, an index, a generic type, a member of something, or a reference.
fn is_code(value: &str) -> bool {
    let plain = value.trim_start_matches(['&', '*', '!', '(', '$', '@', '-', '+', '[', '{', ':', '~', '%', '.']);
    let name_end = plain.find(|character: char| !character.is_alphanumeric() && !"_.:->?$".contains(character));
    let (name, rest) = plain.split_at(name_end.unwrap_or(plain.len()));
    let is_member = ["::", "->", ".", "_"].iter().any(|joint| name.contains(joint));
    let is_name = name.is_empty() || looks::is_words(&name.replace(['?', '$'], ""));
    let is_applied = rest.starts_with(['(', '[', '{']) || rest.starts_with("!(") || rest.starts_with("![");
    let is_whole = rest.is_empty() || rest.starts_with([',', ')', ';', '=', '|', '+']);
    is_name && (is_applied || (is_whole && (is_member || plain.len() < value.len()))) || (is_member && is_applied)
}

fn is_bare_secret(promise: Promise, form: Form, value: &str, rest_of_line: &str) -> bool {
    let is_expression =
        if form == Form::Literal { value.contains(['(', '[']) && is_code(value) } else { is_code(value) };
    if is_expression
        || is_location(value)
        || looks::is_placeholder(value)
        || value.starts_with(['$', '{', '[']) && !looks::is_random(value, 12)
    {
        return false;
    }
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let ends_line = rest_of_line.is_empty() || rest_of_line.starts_with('#');
    let is_generic = rest_of_line.starts_with('<') && looks::is_words(value);
    match (promise, form) {
        (Promise::Password, Form::Prose) => has_digit && looks::is_random(value, 8),
        (_, Form::Prose) => has_digit && looks::is_random(value, 20) && value.bytes().all(looks::is_token),
        (Promise::Maybe, _) => looks::is_random(value, 16),
        (Promise::Token, _) => looks::is_random(value, if has_digit { 8 } else { 16 }),
        (Promise::Password, Form::Literal) => has_digit && value.len() >= 4 || is_quoted_secret(promise, value),
        (Promise::Password, _) if is_generic || value.len() < 6 || !value.is_ascii() && !has_digit => false,
        (Promise::Password, _) if looks::is_number(value) => ends_line && !value.starts_with("0x"),
        (Promise::Password, _) if !looks::is_words(value) => true,
        (Promise::Password, _) if has_digit => !rest_of_line.starts_with([',', ';', ')']),
        (Promise::Password, _) => {
            let is_plain = value.len() >= 8 && !value.contains(char::is_uppercase);
            form == Form::Colon && ends_line && is_plain && is_quoted_secret(promise, value)
        }
    }
}
