//! Tokens that a person chose, such as `hunter2`. They do not look generated, so the name and the place must speak for them.

use super::{
    known, message,
    name::NameKind,
    shape,
    value::Syntax,
    vocabulary::{Role, has_role},
};

/// Types, encodings and algorithms, whose names end in a number as weak secrets do.
const TECHNICAL_WORDS: &str =
    "sha base oauth ed x rsa aes ecdsa hs rs es pkcs utf int uint float bytes vec argon";

/// The kind that an ambiguous name has when this value is assigned to it.
pub fn settle_kind(name: &str, kind: NameKind, syntax: Syntax, value: &str) -> NameKind {
    let is_literal = syntax == Syntax::Literal;
    if is_literal && is_numeric_token(name, kind, value) {
        return NameKind::Password;
    }
    // `existingSecret: postgres-credentials` says where the secret is.
    if name.to_ascii_lowercase().ends_with("secret") && message::names_stored_secret(value) {
        return NameKind::Key;
    }
    if kind != NameKind::Ambiguous || syntax == Syntax::Prose {
        return kind;
    }
    let mut words = shape::words(name);
    let last = words.pop().unwrap_or_default().to_ascii_lowercase();
    let owner = words.pop().unwrap_or_default().to_ascii_lowercase();
    let is_option_or_variable = name.starts_with("--") || !name.contains(char::is_lowercase);
    match last.as_str() {
        "password" | "passwd" | "passphrase" | "secret" if has_role(&owner, Role::Mention) => {
            NameKind::Password
        }
        "pwd" if is_literal && !value.starts_with('/') => NameKind::Password,
        "token" if is_literal && is_option_or_variable => NameKind::Token,
        // Outside a literal, `token: "heading1"` is as likely a parser's.
        "token" | "key" | "credential" if is_literal && is_token(value) => NameKind::Token,
        "token" | "key" | "pass" | "pwd" | "auth" | "credential" | "credentials"
            if is_disguised(value) =>
        {
            NameKind::Token
        }
        _ => kind,
    }
}

/// True for `API_KEY=123456`. In `MAX_TOKEN=128000` and `STOP_TOKEN=151645` the number is a size or an id.
fn is_numeric_token(name: &str, kind: NameKind, value: &str) -> bool {
    if value.len() < 6 || !value.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let has_owner = shape::words(name)
        .iter()
        .any(|word| has_role(&word.to_ascii_lowercase(), Role::Owner));
    (kind == NameKind::Token && has_owner) || matches!(name, "--token" | "TOKEN")
}

/// True for `admin_2019` and `pa$$word`, which no program would have as a name.
fn is_disguised(value: &str) -> bool {
    if shape::is_bundled_name(value) {
        return false;
    }
    let head = value.split('(').next().unwrap_or_default();
    let has_inner_symbol = head.trim_matches(['$', '@']).contains(['$', '@']);
    (is_token(head) && !shape::is_words(value)) || (has_inner_symbol && is_free_text(head))
}

/// True for letters and digits that are nothing else that is known, such as `hunter2` or `Winter.2024`.
pub fn is_token(value: &str) -> bool {
    let stem = value.trim_end_matches(|character: char| character.is_ascii_digit());
    // `GPL-3.0-or-later` names a version of something.
    let has_version = known::is_version(value) || value.split('-').any(known::is_version);
    value.contains(char::is_numeric)
        && is_free_text(value)
        && !has_version
        && !shape::is_listed(TECHNICAL_WORDS, &stem.to_ascii_lowercase())
}

/// As `is_token`, for a place that holds no code, where a word needs no digit.
pub fn is_literal_token(value: &str) -> bool {
    if value.contains(char::is_numeric) {
        return is_token(value);
    }
    let lower = value.to_lowercase();
    let names_token = lower.contains("token") || lower.contains("key");
    let is_name = message::names_secret(value) || message::names_stored_secret(value);
    is_free_text(value) && !names_token && !is_name
}

fn is_free_text(value: &str) -> bool {
    value.len() >= 6
        && value
            .chars()
            .all(|character| character.is_alphanumeric() || "-_.!@#$%^&*?~".contains(character))
        && !shape::is_placeholder(value)
        && !known::is_figure(value)
        && !known::is_location(value)
        && !known::is_digest(value)
}
