//! Private keys in PEM, PGP, SSH2 and PuTTY syntax, whole or cut short, also inside a JSON string.

use std::ops::Range;

use memchr::memmem;

use super::{
    random,
    scan::{WINDOW, run_end, run_start},
    shape,
};

/// The most text that one key takes.
const LONGEST_KEY: usize = 64 * 1024;
/// The shortest run of base64 that counts as key material.
const MATERIAL: usize = 16;
/// The most that a log puts around each line of a key.
const LONGEST_PREFIX: usize = 2 * WINDOW;

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let headers: Vec<usize> = memmem::find_iter(bytes, "BEGIN ").collect();
    for (index, at) in headers.iter().copied().enumerate() {
        let label_end = run_end(text, at, 60, |byte| {
            byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
        });
        let label = &text[at..label_end];
        if !(label.contains("PRIVATE KEY") || label.contains("SECRET KEY"))
            || bytes.get(label_end) != Some(&b'-')
        {
            continue;
        }
        let start = text[..at].trim_end_matches(' ').trim_end_matches('-').len();
        let body = run_end(text, label_end, 5, |byte| byte == b'-');
        let next_header = headers.get(index + 1).copied().unwrap_or(text.len());
        let limit = next_header.clamp(body, body + LONGEST_KEY);
        if let Some(end) = whole_end(text, body, limit).or_else(|| cut_end(text, body, limit)) {
            found.push(start..end);
        }
    }
    for at in memmem::find_iter(bytes, "Private-Lines: ") {
        let body = run_end(text, at, WINDOW, |byte| byte != b'\n' && byte != b'\\');
        let mut limit = text.len().min(body + 4096);
        if let Some(mac) = memmem::find(&bytes[body..limit], b"Private-MAC") {
            limit = body + mac;
        }
        if let Some(end) = cut_end(text, body, limit) {
            found.push(at..end);
        }
    }
}

/// The end of the closing line, when what lies before it is mostly key material and not code.
fn whole_end(text: &str, body: usize, limit: usize) -> Option<usize> {
    let bytes = &text.as_bytes()[body..limit];
    let closing = memmem::find(bytes, b"-END ").or_else(|| memmem::find(bytes, b"- END "))?;
    let mut all = 0;
    let mut material = 0;
    for run in bytes[..closing].split(|byte| !shape::is_base64(*byte)) {
        all += run.len();
        if run.len() >= MATERIAL {
            material += run.len();
        }
    }
    // Behind a log's long prefixes the key is the lesser part, but it still fills the lines.
    let reaches_end = || {
        cut_end(text, body, body + closing)
            .is_some_and(|end| body + closing - end <= 2 * LONGEST_PREFIX)
    };
    if material == 0 || (material * 2 < all && !reaches_end()) {
        return None;
    }
    let label_end = run_end(text, body + closing + 1, 60, |byte| {
        byte.is_ascii_alphanumeric() || byte == b' '
    });
    Some(run_end(text, label_end, 5, |byte| byte == b'-'))
}

/// The end of the lines of key material that follow a header with no closing line.
fn cut_end(text: &str, body: usize, limit: usize) -> Option<usize> {
    let mut last: Option<Range<usize>> = None;
    let mut at = body;
    while at < limit {
        let run = at..run_end(text, at, limit - at, shape::is_base64);
        let gap = &text.as_bytes()[last.as_ref().map_or(body, |last| last.end)..at];
        // Comments and a cipher's name may stand between the header and the first line.
        let max_lines = if last.is_some() { 2 } else { 6 };
        if gap.len() > max_lines * LONGEST_PREFIX {
            break;
        }
        if run.len() >= 2 * MATERIAL {
            if memchr::memchr_iter(b'\n', gap).count() > max_lines {
                break;
            }
            let is_close = gap.len() <= if last.is_some() { 24 } else { 160 };
            if is_close || is_full_line(&text[run.clone()]) {
                last = Some(run.clone());
            }
        }
        at = run.end.max(at + 1);
    }
    let last = last?;
    match short_line_end(text, &last) {
        Some(end) if end <= limit => Some(end),
        _ => Some(last.end),
    }
}

/// True for a line of a key, and false for a hash or a path in a log's prefix.
fn is_full_line(run: &str) -> bool {
    run.len() >= 60 && (random::is_scrambled(run) || run.contains("AAAA"))
}

/// The end of the short line that ends a key. It stands behind the same punctuation as the full line before it.
fn short_line_end(text: &str, full: &Range<usize>) -> Option<usize> {
    let escaped = ["\\n", "\\r\\n"]
        .iter()
        .find(|line_break| text[full.end..].starts_with(**line_break));
    if let Some(line_break) = escaped
        && let Some(end) = line_of_base64(text, full.end + line_break.len())
    {
        return Some(end);
    }
    let line_end = run_end(text, full.end, LONGEST_PREFIX, |byte| byte != b'\n');
    if !text[line_end..].starts_with('\n') {
        return None;
    }
    let prefix =
        &text[run_start(text, full.start, LONGEST_PREFIX, |byte| byte != b'\n')..full.start];
    let mut at = line_end + 1;
    for mark in prefix
        .chars()
        .filter(|mark| !u8::try_from(*mark).is_ok_and(shape::is_base64))
    {
        at = run_end(text, at, LONGEST_PREFIX, shape::is_base64);
        if !text[at..].starts_with(mark) {
            return None;
        }
        at += mark.len_utf8();
    }
    line_of_base64(text, at)
}

fn line_of_base64(text: &str, start: usize) -> Option<usize> {
    let end = run_end(text, start, WINDOW, shape::is_base64);
    let ends_line = matches!(
        text.as_bytes().get(end),
        None | Some(b'\n' | b'\r' | b'\\' | b'"')
    );
    (end > start && ends_line).then_some(end)
}
