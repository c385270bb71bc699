//! Values given to a secret's name, in env, JSON, YAML, XML, query, command-line and source form.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{
    LOOK,
    judge::{Form, Promise, is_bare_secret, is_minified, is_quoted_secret},
    looks, run_end,
};

const CUES: [&str; 10] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "sig",
    "code",
    "session",
];
/// Cursors and ids that are called tokens.
const PUBLIC_TOKENS: [&str; 7] = [
    "page",
    "next",
    "continuation",
    "key",
    "lock",
    "update",
    "idempotency",
];
const LOGINS: [&str; 8] = [
    "db", "smtp", "mail", "ftp", "mysql", "admin", "root", "user",
];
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
        builder
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(CUES)
            .expect("the cues are few")
    });
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    let mut covered = 0;
    for cue in FINDER.find_iter(text) {
        if cue.start() < covered {
            continue;
        }
        let before = text.as_bytes()[..cue.start()]
            .iter()
            .rev()
            .take(64)
            .take_while(|byte| is_name(**byte))
            .count();
        let name = with_owner(
            text,
            cue.start() - before..run_end(text, cue.end(), 64, is_name),
        );
        covered = name.end;
        if let Some(secret) = secret_after(text, name) {
            covered = secret.end;
            found.push(secret);
        }
    }
}

/// In `API key: …` the name is two words.
fn with_owner(text: &str, name: Range<usize>) -> Range<usize> {
    let before = text[..name.start]
        .strip_suffix(' ')
        .filter(|_| text[name.clone()].eq_ignore_ascii_case("key"));
    let before = before.unwrap_or_default().as_bytes();
    let word = &before[before.len()
        - before
            .iter()
            .rev()
            .take(16)
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count()..];
    let is_owner = KEY_OWNERS
        .iter()
        .any(|owner| word.eq_ignore_ascii_case(owner.as_bytes()));
    if is_owner {
        name.start - word.len() - 1..name.end
    } else {
        name
    }
}

pub fn is_secret_member(name: &str, value: &str) -> bool {
    promise(name)
        .is_some_and(|promise| promise != Promise::Maybe && is_quoted_secret(promise, value))
}

fn promise(name: &str) -> Option<Promise> {
    let words: Vec<String> = looks::words(name)
        .iter()
        .map(|word| word.to_ascii_lowercase())
        .collect();
    let is_suffix = |word: &&str| {
        ["base", "value", "prod", "dev", "live", "data"].contains(word) || looks::is_number(word)
    };
    let mut words = words.iter().rev().map(String::as_str).skip_while(is_suffix);
    let last = words
        .next()?
        .trim_end_matches(|character: char| character.is_ascii_digit());
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let owner = words.next();
    match last {
        _ if ends(&["password", "passwd", "passphrase", "secret"]) => Some(Promise::Password),
        "pass" | "pwd" if owner.is_some() && !name.contains(char::is_lowercase) => {
            Some(Promise::Password)
        }
        "pass" | "pwd" if owner.is_some_and(|owner| LOGINS.contains(&owner)) => {
            Some(Promise::Password)
        }
        "token" if owner.is_some_and(|owner| PUBLIC_TOKENS.contains(&owner)) => None,
        "pass" | "pwd" | "auth" | "authorization" | "credential" | "credentials" => {
            Some(Promise::Token)
        }
        _ if ends(&[
            "token",
            "apikey",
            "secretkey",
            "accesskey",
            "privatekey",
            "authkey",
        ]) =>
        {
            Some(Promise::Token)
        }
        "key" if owner.is_some_and(|owner| KEY_OWNERS.contains(&owner)) => Some(Promise::Token),
        "key" if owner.is_some_and(|owner| ["public", "cache", "gpg"].contains(&owner)) => None,
        "key" | "sig" | "signature" | "code" | "sessionid" => Some(Promise::Maybe),
        _ => None,
    }
}

fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let before = &text[..name.start];
    let previous = if before.ends_with("&amp;") {
        Some(b'&')
    } else {
        before.bytes().last()
    };
    let (form, start) = separator(text, &name, previous)?;
    // `Service::ApiKey` and `arn:…:secret:name` are paths.
    if before.ends_with("::") && form == Form::Tight
        || previous == Some(b':') && text[..start].ends_with(':')
    {
        return None;
    }
    let in_url = matches!(previous, Some(b'?' | b'&' | b'#')) && form == Form::Literal;
    // `b"…"` and `r'…'` are strings too.
    let start = start
        + usize::from(matches!(
            &text.as_bytes()[start..],
            [b'b' | b'r' | b'u', b'"' | b'\'', ..]
        ));
    // In `here is the secret: patience` the word ends a sentence.
    let is_phrase = form == Form::Tight
        && &text[name.clone()] == "secret"
        && before
            .strip_suffix(' ')
            .is_some_and(|rest| rest.ends_with(char::is_alphabetic));
    let form = if is_phrase { Form::Equals } else { form };
    let closer = ["\\\"", "\"", "'", "`"]
        .into_iter()
        .find(|quote| text[start..].starts_with(quote));
    let bare = |byte: u8| {
        let ends_here =
            (in_url && b"&#)]".contains(&byte)) || (previous == Some(b';') && byte == b';');
        !byte.is_ascii_whitespace() && !b"\"'`<\\".contains(&byte) && !ends_here
    };
    // Most cues stand in prose, before a short word.
    if form == Form::Prose && closer.is_none() && run_end(text, start, 8, bare) < start + 8 {
        return None;
    }
    let promise = promise(&text[name.clone()])?;
    let is_long = || {
        run_end(text, start + closer.map_or(0, str::len), 24, |byte| {
            byte.is_ascii_alphanumeric()
        }) >= start + 24
    };
    let is_variable = text[name.clone()].ends_with("_KEY") && (form == Form::Literal || is_long());
    if promise == Promise::Maybe && !in_url && !is_variable {
        return None;
    }
    if let Some(closer) = closer {
        let value = quoted(text, start + closer.len(), closer)?;
        let is_secret = match form {
            Form::Prose => is_bare_secret(promise, form, &text[value.clone()], ""),
            _ => is_quoted_secret(promise, &text[value.clone()]),
        };
        return is_secret.then_some(value);
    }
    let line = &text[start..run_end(text, start, LOOK, |byte| byte != b'\n')];
    if form == Form::Tight && matches!(line.trim_end(), "|" | "|-" | ">" | ">-") {
        return block_scalar(text, start + line.len());
    }
    let value =
        |limit: usize| trim_punctuation(&text[start..bare_end(text, start, limit, bare)], form);
    let (look, line_start) = (
        value(LOOK),
        before
            .bytes()
            .rev()
            .take(LOOK)
            .take_while(|byte| *byte != b'\n')
            .count(),
    );
    let is_secret = is_bare_secret(
        promise,
        form,
        look,
        line[look.len().min(line.len())..].trim(),
    ) && !(line_start + line.len() >= LOOK && is_minified(look));
    is_secret.then(|| start..start + value(usize::MAX).len())
}

/// The end of an unquoted value. A quote, `<` or `\` inside a word belongs to it, unless it starts a tag or an escape.
fn bare_end(text: &str, start: usize, limit: usize, bare: impl Fn(u8) -> bool) -> usize {
    let mut end = run_end(text, start, limit, &bare);
    loop {
        let goes_on = match &text.as_bytes()[end..] {
            [b'\\', b'n' | b'r' | b't' | b'u', ..] | [b'<', b'b', b'r', ..] => false,
            [b'<', next, ..] => {
                let is_type = text[start..end].ends_with(char::is_alphabetic)
                    && end - start < 64
                    && looks::is_words(&text[start..end]);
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

/// The form of what follows a name, and where the value starts.
fn separator(text: &str, name: &Range<usize>, previous: Option<u8>) -> Option<(Form, usize)> {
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
            .then(|| (Form::Literal, skip(colon + 1, b" ")));
    }
    let (form, length) = match &text.as_bytes()[at..] {
        [b'=', b'=' | b'~', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => (Form::Equals, 2),
        [b'=', b' ' | b'\t', ..] if at == closed => return None,
        [b'=', ..] if at == closed => {
            let is_shouted = !text[name.clone()].contains(char::is_lowercase);
            let is_literal =
                is_flag || is_shouted || matches!(previous, Some(b'?' | b'&' | b'#' | b';'));
            (
                if is_literal {
                    Form::Literal
                } else {
                    Form::Tight
                },
                1,
            )
        }
        [b'=', ..] => (Form::Equals, 1),
        [b':', ..] => {
            // In `KEY: &str = "…"` a type stands before the value.
            let typed = run_end(text, at + 1, 32, |byte| {
                byte.is_ascii_alphabetic() || b" &'[]|".contains(&byte)
            });
            if text[typed..].starts_with("= ") && text[..typed].ends_with(' ') {
                return Some((Form::Equals, typed + 2));
            }
            return Some((Form::Tight, skip(skip(at + 1, b"*"), b" \t")));
        }
        [b'>', ..] if previous == Some(b'<') => {
            let end = run_end(text, at + 1, LOOK, |byte| byte != b'<' && byte != b'\n');
            return text[end..]
                .starts_with("</")
                .then_some((Form::Literal, at + 1));
        }
        [b'i', b's', b' ', ..] if at > closed => (Form::Prose, 3),
        // `define('DB_PASSWORD', '…')`
        [b',', b' ', b'"' | b'\'', ..] | [b',', b'"' | b'\'', ..] if closed > name.end => {
            (Form::Prose, 1)
        }
        [b'-', ..] => return None,
        _ if at == name.end + 1 && closed == name.end => {
            (if is_flag { Form::Literal } else { Form::Prose }, 0)
        }
        _ => return None,
    };
    // `--password prompts for one` is a manual's sentence.
    let start = skip(at + length, b" \t");
    let word = &text[start..run_end(text, start, 16, |byte| !byte.is_ascii_whitespace())];
    let is_plain = length == 0
        && word.len() < 16
        && looks::is_words(word.trim_end_matches([',', ')', ';']))
        && !word.contains(char::is_numeric);
    let ends_command = matches!(
        &text.as_bytes()[start + word.len()..],
        [] | [b'\n' | b'\r', ..] | [b' ', b'-' | b'\\', ..]
    );
    let is_argument = is_flag
        && ends_command
        && word.len() >= 8
        && word.bytes().all(|byte| byte.is_ascii_lowercase());
    (!is_plain || is_argument).then_some((form, start))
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
        _ => value.trim_end_matches([',', ';', '.', ')', '}', ']', ':', '|']),
    }
}
