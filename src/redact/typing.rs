//! The beginnings of secrets in text that is still being typed.
//!
//! No second set of rules knows half a secret. The text is completed in each way that a secret can go on, and the
//! ordinary finders say whether that made one.

use std::ops::Range;

use super::{
    Reach, known, message, name, random,
    scan::{WINDOW, line_after, line_before, run_end, run_start},
    shape,
};

/// More of a secret. It starts as an AWS key goes on.
const MORE: &str = "Q7X2LM9ZK4RV8TB3Wn6Yc1Hd5Jf0Gs7Pq2Ux9Ke4Va8Nr3Bt6Mz1Cw5qX8jZ2kV7";
/// The secrets' names that are also words of a sentence, unlike `requirepass` or `API_KEY`.
const NAMES_IN_PROSE: &str = "password passwords passphrase secret secrets token key credential credentials auth \
    authorization authenticate login pass signature code jwt identified";
/// How far from the cursor a half-typed secret that the person has moved away from is looked for.
const RADIUS: usize = 16 * 1024;
/// How many places are tried there, nearest first.
const MAX_PLACES: usize = 64;

/// What is being typed at the cursor or at the end of the text, if it could become a secret.
pub fn in_progress(typed: &str, cursor: usize) -> Vec<Range<usize>> {
    let word_end = run_end(typed, cursor, WINDOW, |byte| !byte.is_ascii_whitespace());
    let mut ends = vec![cursor, word_end, typed.trim_end().len()];
    ends.dedup();
    let mut found = Vec::new();
    for end in ends {
        if !ends_in_prose(&typed[..end]) {
            found.extend(beginning(typed, end));
        }
    }
    found
}

/// Beginnings that were left behind, and generated values whose name may be yet to come.
pub fn abandoned(typed: &str, cursor: usize) -> Vec<Range<usize>> {
    let start = run_start(typed, cursor, RADIUS, |_| true);
    let end = run_end(typed, cursor, RADIUS, |_| true);
    let cursor_line =
        cursor - line_before(typed, cursor).len()..cursor + line_after(typed, cursor).len();
    let mut found = Vec::new();
    let mut places = Vec::new();
    for value in odd_values(typed, start..end) {
        places.push(value.end);
        if cursor_line.contains(&value.start) && random::is_scrambled(&typed[value.clone()]) {
            found.push(value);
        }
    }
    for (offset, _) in typed[start..end].match_indices('\n') {
        if has_open_quote(line_before(typed, start + offset)) {
            places.push(start + offset);
        }
    }
    places.sort_by_key(|place| place.abs_diff(cursor));
    for place in places.into_iter().take(MAX_PLACES) {
        found.extend(beginning(typed, place));
    }
    found
}

/// The stretches between spaces, quotes and separators that are neither words nor code.
fn odd_values(typed: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut at = within.start;
    while at < within.end {
        let end = run_end(typed, at, usize::MAX, is_value_byte);
        if end > at && !typed[end..].starts_with(['(', '[']) {
            let value = &typed[at..end];
            let is_address = value.starts_with("//");
            if is_odd(value) && !is_address {
                values.push(at..end);
            }
        }
        at = end + 1;
    }
    values
}

fn is_value_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"=:,;\"'`<>()[]{}|\\".contains(&byte)
}

fn has_open_quote(line: &str) -> bool {
    let is_open = |quote: char| line.matches(quote).count() % 2 == 1;
    is_open('"') || (is_open('\'') && (line.contains("='") || line.contains(" '")))
}

/// The text before `end` that more typing there would make part of a secret.
fn beginning(typed: &str, end: usize) -> Option<Range<usize>> {
    let start = run_start(typed, end, 4 * WINDOW, |_| true);
    let before = &typed[start..end];
    let rest_of_line = line_after(typed, end);
    // Far from a name, only what already looks odd is taken for the start of a value.
    let last_piece = &typed[run_start(typed, end, WINDOW, is_value_byte)..end];
    let reach = if is_odd(last_piece) {
        Reach::Line
    } else {
        Reach::FewWords
    };
    let mut earliest = before.len();
    for ending in endings(line_before(typed, end)) {
        let completed = format!("{before}{MORE}{ending}{rest_of_line}");
        for secret in super::find_within(&completed, reach) {
            if secret.end > before.len() {
                earliest = earliest.min(secret.start);
            }
        }
    }
    (earliest < before.len()).then_some(start + earliest..end)
}

/// What could come after more of a secret on this line, to close it or to show that it is one.
fn endings(line: &str) -> Vec<&'static str> {
    const AFTER: [(&str, &str); 8] = [
        ("\"", "\""),
        ("'", "'"),
        ("<", "</a>"),
        (",", ","),
        ("|", " |"),
        ("eyJ", ".Zx9Q.Zx9Q"),
        ("echo ", " | docker login -u"),
        ("printf ", " | docker login -u"),
    ];
    let mut endings = vec![""];
    for (opening, ending) in AFTER {
        if line.contains(opening) {
            endings.push(ending);
        }
    }
    if may_end_in_login(line) {
        endings.push("@host:1");
    }
    endings
}

/// Whether the text may end in what comes before an address's `@`, and not in a host, a port or a path.
fn may_end_in_login(text: &str) -> bool {
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    let Some((_, address)) = word.rsplit_once("://") else {
        return word
            .rsplit_once([':', '/'])
            .is_some_and(|(_, rest)| is_odd(rest));
    };
    let Some((host, rest)) = address.split_once(':') else {
        return !address.contains('.') && is_odd(address);
    };
    let port = rest.split(['/', ')']).next().unwrap_or_default();
    let is_host = host.contains('.') || host == "localhost";
    !is_host || !port.bytes().all(|byte| byte.is_ascii_digit())
}

/// True for what is more like the start of a generated value than like anything else.
fn is_odd(value: &str) -> bool {
    random::is_hex(value)
        || (random::evidence(value) > 0 && !shape::is_words(value) && !known::is_harmless(value))
}

/// Whether the text ends in a word of a sentence, as in `rename the token field`.
fn ends_in_prose(text: &str) -> bool {
    let line = line_before(text, text.len());
    let mut words = line.rsplit(' ');
    let last = words
        .next()
        .unwrap_or_default()
        .trim_end_matches(['.', ',', '!', '?', ')', ';', ':']);
    let Some(previous) = words.next() else {
        return false;
    };
    if has_open_quote(line) || !is_ordinary_word(last) {
        return false;
    }
    // In `the password is hunter` the last word may be the start of one.
    let subject = words.next().unwrap_or_default();
    if matches!(previous, "is" | "was") && subject.to_lowercase().ends_with("password") {
        return message::starts_common_word(last);
    }
    let is_setting = name::kind(previous).is_some()
        && !shape::is_listed(NAMES_IN_PROSE, &previous.to_lowercase());
    !is_setting && !previous.starts_with('-') && !previous.ends_with([':', '=', '>', '|', '/', '—'])
}

/// True for a word, the first letters of one, a small number or a path.
fn is_ordinary_word(word: &str) -> bool {
    let is_option = word.len() > 1 && word.starts_with('-');
    if is_option {
        return false;
    }
    if shape::is_number(word) && word.len() <= 4 {
        return true;
    }
    if word.contains(['/', '.']) {
        return word.len() >= 4 && shape::is_words(word) && random::evidence(word) < 0;
    }
    word.split(['-', '\'']).all(|part| {
        let is_beginning = part.len() <= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase());
        is_beginning || shape::is_plain_word(part)
    })
}
