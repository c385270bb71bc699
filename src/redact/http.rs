//! Credentials in HTTP headers, in the user part of URLs, and in `curl -u` and its like.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;

use super::{
    commands,
    scan::{WINDOW, is_unquoted, line_before, run_end},
    shape,
};

const KEYWORDS: [&str; 15] = [
    "://",
    "Bearer ",
    "bearer ",
    "BEARER ",
    "Basic ",
    "basic ",
    "oken ",
    ": Bot ",
    " -u ",
    " --user ",
    " --user=",
    " -p",
    "redis-cli -a ",
    "Cookie: ",
    "cookie: ",
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static FINDER: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(KEYWORDS).expect("the keywords are few"));
    let mut covered = 0;
    for hit in FINDER.find_iter(text) {
        if hit.end() < covered {
            continue;
        }
        let keyword = hit.range();
        let secret = match KEYWORDS[hit.pattern()] {
            "://" => url_user(text, keyword),
            "oken " | ": Bot " => authorization(text, keyword),
            " -u " | " --user " | " --user=" => commands::after_user_option(text, keyword),
            " -p" => commands::after_password_option(text, keyword),
            "redis-cli -a " => commands::argument(text, keyword.end),
            "Cookie: " | "cookie: " => cookies(text, keyword),
            _ => bearer_or_basic(text, keyword),
        };
        if let Some(secret) = secret {
            covered = secret.end;
            found.push(secret);
        }
    }
}

/// The password or token before the `@` of a URL.
fn url_user(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let start = keyword.end;
    let user = user_part(&text[start..run_end(text, start, 4 * WINDOW, is_unquoted)])?;
    let Some((name, password)) = user.split_once(':') else {
        let is_token = !user.contains(['/', '?']) && shape::is_random(user, 20);
        return is_token.then_some(start..start + user.len());
    };
    // `host:8080/@scope` and `host/a:b@c` hold no password.
    if name.contains(['/', '?', '[']) || starts_with_port(password) {
        return None;
    }
    let name_is_token = shape::is_random(name, 20);
    if shape::is_placeholder(password) {
        return name_is_token.then_some(start..start + name.len());
    }
    if name_is_token {
        return Some(start..start + user.len());
    }
    Some(start + name.len() + 1..start + user.len())
}

/// What stands before the `@` that precedes the host.
fn user_part(address: &str) -> Option<&str> {
    let first_at = address.find('@')?;
    let mut host_end = address.len();
    // A password may hold `@` and then `?` or `,`, so those end the address only after something like a host.
    for (at, mark) in address.match_indices(['/', '?', ',']) {
        let host = address[..at].rsplit('@').next().unwrap_or_default();
        if at > first_at && (mark == "/" || host.contains(['.', ':']) || host == "localhost") {
            host_end = at;
            break;
        }
    }
    let (user, _host) = address[..host_end].rsplit_once('@')?;
    Some(user)
}

fn starts_with_port(text: &str) -> bool {
    text.split_once(['/', '?'])
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok())
}

fn bearer_or_basic(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    if let Some(secret) = authorization(text, keyword.clone()) {
        return Some(secret);
    }
    let secret = credential(text, keyword.end, 16)?;
    let value = &text[secret.clone()];
    let is_base64 = value.len().is_multiple_of(4)
        && value.bytes().all(shape::is_base64)
        && value[1..].contains(char::is_uppercase);
    if text[keyword].eq_ignore_ascii_case("basic ") && !is_base64 {
        return None;
    }
    Some(secret)
}

/// The credential after a scheme, on a line that names the `Authorization` header.
fn authorization(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    let secret = credential(text, scheme.end, 8)?;
    let line = line_before(text, scheme.start).to_lowercase();
    line.contains("authorization").then_some(secret)
}

fn credential(text: &str, start: usize, min_length: usize) -> Option<Range<usize>> {
    let start = run_end(text, start, 8, |byte| byte == b' ');
    let head = &text[start..run_end(text, start, WINDOW, shape::is_token)];
    if !shape::is_random(head.trim_end_matches(['.', ':']), min_length) {
        return None;
    }
    let whole = &text[start..run_end(text, start, usize::MAX, shape::is_token)];
    Some(start..start + whole.trim_end_matches('.').len())
}

/// All the cookies of a header, if one of them is random.
fn cookies(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let end = run_end(text, keyword.end, 16 * WINDOW, |byte| {
        is_unquoted(byte) || byte == b' '
    });
    for cookie in text[keyword.end..end].split(';') {
        if let Some((name, value)) = cookie.split_once('=')
            && !name.trim().contains(' ')
            && shape::is_random(value, 16)
        {
            return Some(keyword.end..end);
        }
    }
    None
}
