//! Which names are the names of secrets.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{
    random,
    scan::{run_end, run_start},
    shape,
    vocabulary::{Role, TRANSLATIONS, has_role, is_translation},
};

/// What a name says of its value, which sets how odd the value must look to be taken for a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// People choose these, so a plain word may be one.
    Password,
    /// Machines make these, as a rule.
    Token,
    /// Parsers, tests and settings use the name for other things too, so the value must look generated.
    Ambiguous,
    /// A key of anything. The value must look generated, be long and stand right after the name.
    Key,
    /// A secret only as a parameter of a URL.
    Parameter,
}

pub struct Name {
    pub range: Range<usize>,
    pub kind: NameKind,
}

/// Every secret's name holds one of these, or a translation of "password".
const KEYWORDS: &[&str] = &[
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "sig",
    "code=",
    "sessi",
    "psk",
    "jwt",
    "_pat",
    "pepper",
    "_salt",
    "login",
    "identified",
    "securestring",
    "snmp-server community",
    "snmp community",
    "snmp_community",
    "rocommunity",
    "rwcommunity",
    "recovery code",
    "recovery_code",
    "recovery-code",
    "recoverycode",
    "backup code",
    "backup_code",
    "backup-code",
    "backupcode",
];
/// True for a label such as `requestId`, `commit` or `nextPageToken`, whose value is no secret.
pub fn labels_public_value(label: &str) -> bool {
    let words: Vec<String> = shape::words(label)
        .iter()
        .map(|word| word.to_ascii_lowercase())
        .collect();
    let Some(last) = words.iter().rfind(|word| !shape::is_number(word)) else {
        return false;
    };
    let is_public_token = matches!(last.as_str(), "token" | "key") && kind(label).is_none();
    is_public_token || has_role(last, Role::Attribute)
}

/// The secrets' names in a text, in order.
pub fn find(text: &str) -> Vec<Name> {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::DFA))
            .build(KEYWORDS.iter().chain(TRANSLATIONS))
            .expect("the keywords are few")
    });
    let mut names = Vec::new();
    let mut covered = 0;
    for keyword in FINDER.find_iter(text) {
        if keyword.start() < covered {
            continue;
        }
        let range = around(text, keyword.range());
        covered = range.end;
        if may_have_value(text, &range)
            && let Some(kind) = kind_in_place(text, &range)
        {
            names.push(Name { range, kind });
        }
    }
    names
}

/// The kind of a name, given what follows it.
fn kind_in_place(text: &str, name: &Range<usize>) -> Option<NameKind> {
    let rest = &text[name.end..];
    let name = &text[name.clone()];
    // `login: …` gives the user, but a call or a command of that name takes the password.
    let is_login = name
        .get(name.len().saturating_sub(5)..)
        .is_some_and(|end| end.eq_ignore_ascii_case("login"));
    if is_login && !rest.starts_with(['(', ' ']) {
        return None;
    }
    let is_test_verdict = name == "PASS" && rest.starts_with([':', ' ']) && !rest.starts_with(" =");
    if is_test_verdict {
        Some(NameKind::Key)
    } else {
        kind(name)
    }
}

/// False for a part of a path, of an image's name or of base64, and for a type or a call in code.
fn may_have_value(text: &str, name: &Range<usize>) -> bool {
    let rest = &text[name.end..];
    let ends_path = text[..name.start]
        .strip_suffix('/')
        .is_some_and(|folder| folder.ends_with(char::is_alphanumeric));
    let has_tag = ends_path
        && matches!(rest.as_bytes(), [b':' | b'@', next, ..] if next.is_ascii_alphanumeric());
    let name_text = &text[name.clone()];
    let is_type = text[..name.start].ends_with("::")
        && name_text.starts_with(char::is_uppercase)
        && name_text.contains(char::is_lowercase);
    !has_tag
        && !is_type
        && !rest.starts_with(['/', '+', ';'])
        && !rest.starts_with("::")
        && !rest.starts_with("()")
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The whole name that a keyword is part of. In `API key` and `page token` the name is two words.
fn around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let mut start = run_start(text, keyword.start, 64, is_name_byte);
    let end = if text[..keyword.end].ends_with('=') {
        keyword.end - 1
    } else {
        run_end(text, keyword.end, 64, is_name_byte)
    };
    // The end of an escape such as `%3F` or `\n` is no part of the name.
    if text[..start].ends_with('%') && start + 2 <= keyword.start {
        start += 2;
    } else if text[..start].ends_with('\\')
        && start < keyword.start
        && text[start..].starts_with(['n', 't'])
    {
        start += 1;
    }
    let is_general = ["key", "token"]
        .iter()
        .any(|word| text[start..end].eq_ignore_ascii_case(word));
    if is_general && text[..start].ends_with([' ', '.']) {
        let owner_start = run_start(text, start - 1, 16, |byte| byte.is_ascii_alphabetic());
        let owner = text[owner_start..start - 1].to_ascii_lowercase();
        // In `the next token=…` the word before is prose, and no reason to leave the value.
        let is_assigned_token = text[..start].ends_with(' ') && text[start..].starts_with("token=");
        let says_harmless = has_role(&owner, Role::Cursor) || has_role(&owner, Role::Public);
        if has_role(&owner, Role::Owner) || (says_harmless && !is_assigned_token) {
            return owner_start..end;
        }
    }
    start..end
}

pub fn kind(name: &str) -> Option<NameKind> {
    if (!name.is_ascii() || name.contains(' ')) && is_translation(name) {
        return Some(NameKind::Password);
    }
    // This is what AWS calls the id of a request.
    if matches!(name, "ClientToken" | "clientToken" | "--client-token")
        || name.ends_with("RequestToken")
    {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let words: Vec<&str> = shape::word_ranges(name)
        .map(|range| &lower[range])
        .collect();
    let is_variable = words.len() > 1 && !name.contains(char::is_lowercase);
    for (index, word) in words.iter().enumerate().rev() {
        let owner = if index > 0 { words[index - 1] } else { "" };
        let Some(kind) = kind_of_word(word, owner, is_variable) else {
            continue;
        };
        let after = &words[index + 1..];
        if after.iter().any(|word| has_role(word, Role::Attribute))
            || is_inside_generated_text(name)
        {
            return None;
        }
        if after
            .iter()
            .all(|word| has_role(word, Role::Variant) || shape::is_number(word))
        {
            return Some(kind);
        }
        // `API_TOKEN_STAGING` holds a secret, but `password_rules` does not: the value must show which it is.
        return match kind {
            NameKind::Password | NameKind::Token => Some(NameKind::Ambiguous),
            NameKind::Ambiguous => Some(NameKind::Key),
            NameKind::Key if is_variable => Some(NameKind::Key),
            NameKind::Key | NameKind::Parameter => None,
        };
    }
    None
}

fn is_inside_generated_text(name: &str) -> bool {
    name.len() >= 12 && !name.contains(['_', '-']) && random::is_scrambled(name)
}

/// What a word says after its `owner`, the word before it. `is_variable` is true in a name such as `SMTP_PASS`.
fn kind_of_word(word: &str, owner: &str, is_variable: bool) -> Option<NameKind> {
    let word = word.trim_end_matches(|character: char| character.is_ascii_digit());
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let is_joined = |ending: &str, role: Role| {
        word.strip_suffix(ending)
            .is_some_and(|owner| has_role(owner, role))
    };
    let kind = match word {
        _ if ends_with(&["password", "passwd", "passphrase", "secret"]) => {
            let names_stored_secret =
                word == "secret" && matches!(owner, "existing" | "tls" | "pull");
            if names_stored_secret || (has_role(owner, Role::Mention) && !is_variable) {
                NameKind::Ambiguous
            } else {
                NameKind::Password
            }
        }
        "masterauth" | "rocommunity" | "rwcommunity" => NameKind::Password,
        "community" if matches!(owner, "snmp" | "server") => NameKind::Password,
        "code" | "codes" if matches!(owner, "recovery" | "backup") => NameKind::Password,
        _ if is_joined("pass", Role::Account) || is_joined("pw", Role::Account) => {
            NameKind::Password
        }
        _ if is_joined("token", Role::Cursor) => return None,
        "pass" if has_role(owner, Role::Count) => return None,
        "string" if owner == "secure" => NameKind::Ambiguous,
        "pass" | "pwd" | "pw" if is_variable || has_role(owner, Role::Account) => {
            NameKind::Password
        }
        "token" | "key" if has_role(owner, Role::Cursor) => return None,
        "key" if has_role(owner, Role::Public) => return None,
        "token" | "key" if has_role(owner, Role::Owner) => NameKind::Token,
        "token" if is_variable => NameKind::Token,
        _ if ends_with(&[
            "apikey",
            "secretkey",
            "accesskey",
            "privatekey",
            "authkey",
            "authtoken",
            "apitoken",
        ]) =>
        {
            NameKind::Token
        }
        "authorization" => NameKind::Token,
        "pass" | "pwd" | "pw" | "passcode" | "psk" | "jwt" | "auth" | "oauth" | "authenticate"
        | "credential" | "credentials" | "creds" | "secrets" | "passwords" | "login"
        | "identified" => NameKind::Ambiguous,
        "pat" | "pepper" | "salt" if is_variable => NameKind::Ambiguous,
        _ if ends_with(&["token"]) => NameKind::Ambiguous,
        "key" if matches!(owner, "signing" | "session" | "license") => NameKind::Ambiguous,
        "key" => NameKind::Key,
        "keys" | "tokens" if has_role(owner, Role::Owner) => NameKind::Ambiguous,
        "pat" | "sessionid" | "jsessionid" | "phpsessid" => NameKind::Key,
        "sig" | "signature" | "code" => NameKind::Parameter,
        _ if is_translation(word) => NameKind::Password,
        _ => return None,
    };
    Some(kind)
}
