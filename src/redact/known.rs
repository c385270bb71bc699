//! Values that look odd but are no secrets: paths, addresses, versions, numbers, slugs and digests.

use std::ops::Range;

use super::{random, shape};

pub fn is_harmless(value: &str) -> bool {
    is_location(value)
        || is_figure(value)
        || is_version(value)
        || is_slug(value)
        || is_digest(value)
        || is_pattern(value)
}

/// True for what only refers to the secret that `name` names: a variable in code, or the public id of a GPG key.
pub fn is_reference(text: &str, name: Range<usize>, value: Range<usize>) -> bool {
    let before = &text[..value.start];
    let value = &text[value];
    let is_variable = (before.ends_with("= ") || before.ends_with('(')) && value.ends_with("Key");
    let is_gpg_id = matches!(value.len(), 16 | 40)
        && random::is_hex(value)
        && !value.contains(char::is_lowercase);
    is_variable || (is_gpg_id && text[name].to_ascii_lowercase().contains("signing"))
}

/// True for a path, a file's name, a URL, a host or an email address.
pub fn is_location(value: &str) -> bool {
    if value.contains("://") || value.starts_with("arn:") {
        return true;
    }
    if !value
        .chars()
        .all(|character| character.is_alphanumeric() || "/\\._-~:@#$ ".contains(character))
    {
        return false;
    }
    if has_extension(value) {
        return true;
    }
    let is_rooted = ["/", "./", "../", "~/"]
        .iter()
        .any(|root| value.starts_with(root))
        || value.get(1..3) == Some(":\\");
    let mut folders = 0;
    let mut readable = 0;
    for folder in value.split(['/', '\\']).filter(|folder| !folder.is_empty()) {
        folders += 1;
        if folder.len() >= 3 && shape::is_words(folder) && random::evidence(folder) < 0 {
            readable += 1;
        }
    }
    let is_generated = value.len() >= 12 && random::evidence(value) > 0;
    if is_rooted {
        readable > 0 && (readable >= 2 || !random::is_scrambled(value))
    } else {
        folders >= 2 && readable * 2 >= folders && (readable >= 2 || !is_generated)
    }
}

/// True for a location that no one would choose as a password, unlike `top/secret1` or `my.dev`.
pub fn is_clear_location(value: &str) -> bool {
    let separators = value.matches(['/', '\\']).count();
    let is_clear = value.starts_with(['/', '.', '~'])
        || value.starts_with("arn:")
        || separators >= 2
        || (separators == 1 && has_extension(value));
    is_clear && is_location(value)
}

fn has_extension(value: &str) -> bool {
    const EXTENSIONS: &str = "pem key crt cer der pub p8 p12 pfx jks gpg asc enc env json yaml yml toml xml ini conf txt md \
        html js mjs cjs ts css py rs go sh log csv zip gz png jpg svg pdf com org net io dev local";
    value
        .rsplit_once('.')
        .is_some_and(|(_, extension)| shape::is_listed(EXTENSIONS, extension))
}

/// True for a number, a time, a date, a range or a measurement.
pub fn is_figure(value: &str) -> bool {
    let figure = value.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let has_short_unit = value.len() - figure.len() <= 3
        && figure.contains(['.', ',', ':', '-', '/'])
        && !has_letters_after_four_numbers(value);
    shape::is_number(value)
        || (has_short_unit
            && figure
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b".,:-+/%()eTx".contains(&byte)))
}

/// True for `1.2`, `^5.0.0-beta.4` and `>=2.1,<3`.
pub fn is_version(value: &str) -> bool {
    let value = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let Some((major, rest)) = value.split_once('.') else {
        return false;
    };
    let minor = rest
        .split(['.', '-', '+', ',', ' '])
        .next()
        .unwrap_or_default();
    let is_small_number = |part: &str| part.parse::<u16>().is_ok();
    !rest.contains(['!', '#', '$', '%', '&', '?'])
        && !has_letters_after_four_numbers(value)
        && is_small_number(major)
        && (is_small_number(minor) || matches!(minor, "x" | "*"))
}

/// True for `1.2.3.4x`, which is neither a version, an address nor a measurement.
fn has_letters_after_four_numbers(value: &str) -> bool {
    let numbers = value.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    numbers.len() < value.len()
        && numbers.split('.').count() >= 4
        && numbers.split('.').all(|part| part.parse::<u32>().is_ok())
}

/// True for a version as a manifest gives it to a package such as `pbkdf2-password`. A date is none.
pub fn is_dependency_version(value: &str) -> bool {
    if value.starts_with(['^', '~', '>', '<', '=']) {
        return is_version(value);
    }
    let is_part =
        |part: &str| part == "0" || (!part.starts_with('0') && part.parse::<u8>().is_ok());
    matches!(value.split('.').count(), 2 | 3) && value.split('.').all(is_part)
}

/// True for short pieces joined by punctuation, of which several are words, such as `gpt-4o-mini-2024-07-18`.
pub fn is_slug(value: &str) -> bool {
    if value.contains(['!', '$', '%', '^', '&', '*', '?', ';', '{', '}', '[', ']']) {
        return false;
    }
    let pieces = value.split(['-', '_', '.', '/', ':']).count();
    let mut words = 0;
    let mut in_words = 0;
    let mut in_scrambled = 0;
    for piece in value.split(|character: char| !character.is_ascii_alphanumeric()) {
        if piece.len() >= 3 && shape::is_plain_word(piece) {
            words += 1;
            in_words += piece.len();
        } else if piece.len() >= 12 && !shape::is_words(piece) {
            return false;
        } else if piece.contains(char::is_lowercase)
            && piece.contains(char::is_uppercase)
            && !shape::is_words(piece)
        {
            in_scrambled += piece.len();
        }
    }
    (words >= 2 || (in_words >= 6 && pieces >= 3))
        && in_words * 4 >= value.len()
        && in_scrambled < 6
}

/// True for `msg_…` and its like. Tokens have this shape too, so it only tips a doubtful case.
pub fn is_prefixed_id(value: &str) -> bool {
    value.split_once(['_', '-']).is_some_and(|(prefix, _)| {
        (3..=8).contains(&prefix.len()) && prefix.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

/// True for a checksum, a fingerprint or a public key that says what it is.
pub fn is_digest(value: &str) -> bool {
    const STARTS: &str = "sha1- sha256- sha384- sha512- sha1: sha256: sha512: SHA256: md5: MD5: h1: AAAAB3Nza AAAAC3Nza \
        AAAAE2Vj pk_live_ pk_test_";
    let is_address = value.len() == 42 && value.starts_with("0x");
    is_address || STARTS.split(' ').any(|start| value.starts_with(start))
}

/// True for a regular expression, or an alphabet to draw from.
pub fn is_pattern(value: &str) -> bool {
    const PARTS: [&str; 6] = [
        "XYZabcdefghijklmnopqrstuvwxyz",
        "(?:",
        "a-zA-Z",
        "0-9]",
        "\\w*",
        "\\w+",
    ];
    let repeats = ["]+", "]*", "]{"]
        .iter()
        .any(|repeat| value.contains(repeat));
    (repeats && value.starts_with(['[', '(', '/', '^']))
        || PARTS.iter().any(|part| value.contains(part))
}
