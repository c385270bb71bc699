//! Which names are the names of secrets.

use std::ops::Range;

use super::{
    scan::{run_end, run_start},
    shape,
};

/// What a name says of its value, which sets how odd a value must look to be taken for a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// People choose these, so a plain word may be one.
    Password,
    /// Machines make these, and parsers use the same names for other things.
    Token,
    /// A secret only in a URL or an environment variable, and only when long.
    Ambiguous,
}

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

/// The whole name that a keyword is part of. In `API key: …` the name is two words.
pub fn around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    let start = run_start(text, keyword.start, 64, is_name);
    let end = run_end(text, keyword.end, 64, is_name);
    if text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with(' ') {
        let owner_start = run_start(text, start - 1, 16, |byte| byte.is_ascii_alphabetic());
        let owner = text[owner_start..start - 1].to_ascii_lowercase();
        if KEY_OWNERS.contains(&owner.as_str()) {
            return owner_start..end;
        }
    }
    start..end
}

pub fn kind(name: &str) -> Option<NameKind> {
    let words: Vec<String> = shape::words(name)
        .iter()
        .map(|word| word.to_ascii_lowercase())
        .collect();
    let is_suffix = |word: &&str| {
        ["base", "value", "prod", "dev", "live", "data"].contains(word) || shape::is_number(word)
    };
    let mut words = words.iter().rev().map(String::as_str).skip_while(is_suffix);
    let last = words
        .next()?
        .trim_end_matches(|character: char| character.is_ascii_digit());
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let owner = words.next();
    match last {
        _ if ends(&["password", "passwd", "passphrase", "secret"]) => Some(NameKind::Password),
        "pass" | "pwd" if owner.is_some() && !name.contains(char::is_lowercase) => {
            Some(NameKind::Password)
        }
        "pass" | "pwd" if owner.is_some_and(|owner| LOGINS.contains(&owner)) => {
            Some(NameKind::Password)
        }
        "token" if owner.is_some_and(|owner| PUBLIC_TOKENS.contains(&owner)) => None,
        "pass" | "pwd" | "auth" | "authorization" | "credential" | "credentials" => {
            Some(NameKind::Token)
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
            Some(NameKind::Token)
        }
        "key" if owner.is_some_and(|owner| KEY_OWNERS.contains(&owner)) => Some(NameKind::Token),
        "key" if owner.is_some_and(|owner| ["public", "cache", "gpg"].contains(&owner)) => None,
        "key" | "sig" | "signature" | "code" | "sessionid" => Some(NameKind::Ambiguous),
        _ => None,
    }
}
