//! Credentials in HTTP headers and in the user part of URLs.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{
    random,
    scan::{WINDOW, is_unquoted, line_before, run_end, run_start},
    shape, weak,
};

const KEYWORDS: [&str; 11] = [
    "://", "Bearer ", "bearer ", "BEARER ", "Basic ", "basic ", "oken ", ": Bot ", "ookie", " -b ",
    ":5432:",
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    // This kind of match lets the library search many bytes at a time.
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(KEYWORDS)
            .expect("the keywords are few")
    });
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        found.extend(password_before_host(text, at));
    }
    let mut covered = 0;
    for hit in FINDER.find_iter(text) {
        if hit.end() < covered {
            continue;
        }
        let keyword = hit.range();
        let secret = match KEYWORDS[hit.pattern()] {
            "://" => url_user(text, keyword),
            "oken " | ": Bot " => authorization(text, keyword),
            "ookie" => cookies(text, keyword),
            " -b " => cookies(text, keyword.start..keyword.end - 1),
            ":5432:" => pgpass_password(text, keyword.end),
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
        let is_token = !user.contains(['/', '?']) && random::is_opaque(user, 20);
        return is_token.then_some(start..start + user.len());
    };
    // `host:8080/@scope`, `host/a:b@c` and `image:tag@sha256:…` hold no password.
    let is_image = text[start + user.len()..].starts_with("@sha256:");
    if name.contains(['/', '?', '[']) || starts_with_port(password) || is_image {
        return None;
    }
    let name_is_token = random::is_opaque(name, 20);
    if shape::is_placeholder(password) && !random::is_scrambled(password) {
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
    let Some((port, _)) = text.split_once(['/', '?', ')', ']', ',']) else {
        return false;
    };
    (port.parse::<u16>().is_ok() || port.starts_with('$') && shape::is_placeholder(port))
        && !random::is_scrambled(text)
}

/// The password in a database's address with no scheme: `user:password@tcp(host)` or `user/password@host:1521`.
fn password_before_host(text: &str, at: usize) -> Option<Range<usize>> {
    let host_end = run_end(text, at + 1, 64, |byte| {
        byte.is_ascii_alphanumeric() || b".-".contains(&byte)
    });
    let is_socket = text[at..].starts_with("@tcp(");
    let has_port = matches!(text.as_bytes()[host_end..], [b':', b'0'..=b'9', ..])
        && &text[at..host_end] != "@sha256";
    if !is_socket && !has_port {
        return None;
    }
    let login = &text[run_start(text, at, WINDOW, is_unquoted)..at];
    if login.contains("://") {
        return None;
    }
    let login = login.split_once("thin:").map_or(login, |(_, login)| login);
    let (_, password) = login.split_once([':', '/'])?;
    let is_secret =
        random::is_generated(password, 10) || (is_socket && !shape::is_placeholder(password));
    is_secret.then_some(at - password.len()..at)
}

/// The last field of `host:5432:database:user:password`.
fn pgpass_password(text: &str, start: usize) -> Option<Range<usize>> {
    let end = run_end(text, start, WINDOW, is_unquoted);
    let password = text[start..end].splitn(3, ':').nth(2)?;
    random::is_opaque(password, 8).then_some(end - password.len()..end)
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
    let Some(secret) = credential(text, scheme.end, 8) else {
        return weak_credential(text, scheme);
    };
    let line = line_before(text, scheme.start).to_lowercase();
    line.contains("authorization").then_some(secret)
}

/// A credential that a person chose, which counts only in the header itself.
fn weak_credential(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    let scheme_start = run_start(text, scheme.start, 1, |byte| byte.is_ascii_alphabetic());
    let header = text[..scheme_start].trim_end_matches([' ', '"', '\'']);
    let name = header.strip_suffix(':')?.trim_end_matches(['"', '\'']);
    if !name.ends_with("uthorization") {
        return None;
    }
    let word = &text[scheme.end..run_end(text, scheme.end, WINDOW, is_unquoted)];
    let value = word.trim_end_matches(['.', ',', ';', ')']);
    weak::is_token(value).then_some(scheme.end..scheme.end + value.len())
}

fn credential(text: &str, start: usize, min_length: usize) -> Option<Range<usize>> {
    let start = run_end(text, start, 8, |byte| byte == b' ');
    let head = &text[start..run_end(text, start, WINDOW, shape::is_token)];
    if !random::is_opaque(head.trim_end_matches(['.', ':']), min_length) {
        return None;
    }
    let whole = &text[start..run_end(text, start, usize::MAX, shape::is_token)];
    Some(start..start + whole.trim_end_matches('.').len())
}

/// All the cookies after `Cookie:`, `--cookie` or `-b`, if one of them is a secret.
fn cookies(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let start = run_end(text, keyword.end, 8, |byte| b":=,\"'\\ ".contains(&byte));
    if start == keyword.end {
        return None;
    }
    let first = &text[start..run_end(text, start, 64, is_unquoted)];
    if !first.contains('=') {
        return None;
    }
    let end = run_end(text, start, 16 * WINDOW, |byte| {
        is_unquoted(byte) || byte == b' '
    });
    for cookie in text[start..end].split(';') {
        if let Some((name, value)) = cookie.split_once('=')
            && !name.trim().contains([' ', '('])
            && is_secret_cookie(name, value)
        {
            return Some(start..end);
        }
    }
    None
}

fn is_secret_cookie(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_login = name.ends_with("sid")
        || ["sess", "auth", "token", "jwt"]
            .iter()
            .any(|part| name.contains(part));
    random::is_opaque(value, 16)
        || random::is_generated(value, 10)
        || (is_login && weak::is_literal_token(value))
}
