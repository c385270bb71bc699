//! Tells what a generator made from what a person wrote.
//!
//! Each pair of neighbouring characters is evidence. Writers put letters in familiar orders, seldom change case and
//! keep digits together; generators do not. The evidence is added up, so a longer value is judged more surely.

use super::{known, shape};

/// For each letter from `a` to `z`, the letters that often follow it in English and in identifiers.
const OFTEN_NEXT: [&str; 26] = [
    "bcdgiklmnprstuvy",
    "aeilorsu",
    "acehiklorstu",
    "adeiorsu",
    "acdefgilmnpqrstvxy",
    "aefilorsu",
    "ehinrsu",
    "aeiort",
    "abcdefglmnoprstvz",
    "",
    "ei",
    "adeilostuy",
    "abeimopsu",
    "acdefginostuv",
    "bcdfgiklmnoprstuvw",
    "aehiloprstu",
    "u",
    "acdegiklmnorstuy",
    "acehilopstuy",
    "acehilorstuy",
    "abceilmnprst",
    "aei",
    "aehior",
    "pt",
    "np",
    "e",
];
/// The letters that sometimes follow it.
const SOMETIMES_NEXT: [&str; 26] = [
    "fwx",
    "cjty",
    "dfmnpvy",
    "bglptvy",
    "bhkouw",
    "dgmnty",
    "aglmot",
    "dmsu",
    "kx",
    "aeou",
    "ans",
    "bcfgnpv",
    "dlnt",
    "bklmpry",
    "aex",
    "cdfky",
    "",
    "bfpvw",
    "dfgkmnqrw",
    "dfmnpwx",
    "dfgox",
    "mos",
    "ns",
    "acei",
    "eilmostw",
    "ai",
];
/// The evidence at which a value counts as generated.
const ENOUGH: i32 = 7;
/// What joins the words of a name, a path or a version.
const JOINTS: &[u8] = b"-_./:";

fn letter_evidence(one: u8, next: u8) -> i32 {
    let row = usize::from(one.to_ascii_lowercase() - b'a');
    let next = next.to_ascii_lowercase();
    if OFTEN_NEXT[row].as_bytes().contains(&next) {
        -2
    } else if SOMETIMES_NEXT[row].as_bytes().contains(&next) {
        1
    } else {
        3
    }
}

fn pair_evidence(one: u8, next: u8) -> i32 {
    match (one, next) {
        (b'a'..=b'z', b'A'..=b'Z') => 2,
        (b'A'..=b'Z' | b'a'..=b'z', b'A'..=b'Z' | b'a'..=b'z') => letter_evidence(one, next),
        (b'0'..=b'9', b'0'..=b'9') => 0,
        _ if one.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() => 2,
        _ if one != next && !one.is_ascii_alphanumeric() && !next.is_ascii_alphanumeric() => 1,
        _ if JOINTS.contains(&one) || JOINTS.contains(&next) => -1,
        _ => 1,
    }
}

/// Above zero for what looks generated, and below zero for what looks written.
pub fn evidence(value: &str) -> i32 {
    let bytes = value.trim_end_matches('=').as_bytes();
    let mut sum = 0;
    for pair in bytes.windows(2) {
        sum += pair_evidence(pair[0], pair[1]);
    }
    // A capital inside a word of a name starts the next word, so no capital follows it.
    for three in bytes.windows(3) {
        if matches!(three, [b'a'..=b'z', b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9'] | [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z'])
        {
            sum += 2;
        }
    }
    sum
}

/// True for hexadecimal digits in one case, or a UUID. Hashes and ids look the same, so these need a clear label.
pub fn is_hex(value: &str) -> bool {
    let is_uuid = value.len() == 36 && value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let has_both_cases = value.contains(char::is_lowercase) && value.contains(char::is_uppercase);
    value
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || (is_uuid && byte == b'-'))
        && value.contains(char::is_numeric)
        && value.contains(char::is_alphabetic)
        && !has_both_cases
}

/// True for a value of at least `min_length` bytes that a generator made.
pub fn is_generated(value: &str, min_length: usize) -> bool {
    if value.len() < min_length || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    if is_hex(value) {
        return true;
    }
    let looks_generated =
        is_scrambled(value) || (evidence(value) >= ENOUGH && !shape::is_placeholder(value));
    looks_generated && !known::is_harmless(value)
}

/// True for a value of at least `min_length` bytes that is generated, or at least not words or anything else known.
pub fn is_opaque(value: &str, min_length: usize) -> bool {
    if value.len() < min_length || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let is_written = shape::is_words(value.trim_end_matches('=')) || shape::is_placeholder(value);
    is_generated(value, min_length)
        || is_numbered_phrase(value)
        || !(is_written || known::is_harmless(value))
}

/// True when cases, digits and symbols alternate as they do in no code, whatever else the value resembles by chance.
pub fn is_scrambled(value: &str) -> bool {
    let has_both_cases = value.contains(char::is_lowercase) && value.contains(char::is_uppercase);
    if value.len() < 12 || !has_both_cases || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let is_written = shape::starts_template(value)
        || ["a-z", "://", "...", super::MARKER]
            .iter()
            .any(|part| value.contains(part));
    let evidence = usize::try_from(evidence(value)).unwrap_or(0);
    !is_written && (evidence * 2 >= value.len() || is_thick_with_symbols(value))
}

/// True for several kinds of symbol with no words between them, which leaves few pairs of letters to go by.
fn is_thick_with_symbols(value: &str) -> bool {
    let mut symbols: Vec<u8> = value.bytes().filter(u8::is_ascii_punctuation).collect();
    symbols.sort_unstable();
    symbols.dedup();
    let mut in_words = 0;
    for word in shape::words(value) {
        if word.len() >= 4 && evidence(word) < 0 {
            in_words += word.len();
        }
    }
    symbols.len() >= 3 && evidence(value) > 0 && in_words * 4 <= value.len()
}

/// A token that a person made up of words and a long number, such as `dev-key-12345`.
pub fn is_numbered_phrase(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && known::is_slug(value)
        && !shape::is_words(value)
        && !shape::is_constant(value)
        && !shape::is_placeholder(value)
}
