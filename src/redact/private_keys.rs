//! Private keys in PEM, PGP, SSH2 and PuTTY syntax, whole or cut short, also inside a JSON string.

use std::ops::Range;

use memchr::memmem;

use super::{
    scan::{WINDOW, run_end},
    shape,
};

/// The most text that one key takes.
const LONGEST_KEY: usize = 64 * 1024;
/// The shortest run of base64 that counts as key material.
const MATERIAL: usize = 16;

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
    if material == 0 || material * 2 < all {
        return None;
    }
    let label_end = run_end(text, body + closing + 1, 60, |byte| {
        byte.is_ascii_alphanumeric() || byte == b' '
    });
    Some(run_end(text, label_end, 5, |byte| byte == b'-'))
}

/// The end of the lines of key material that follow a header with no closing line.
fn cut_end(text: &str, body: usize, limit: usize) -> Option<usize> {
    let mut at = body;
    let mut end = None;
    while at < limit {
        let run = run_end(text, at, limit - at, shape::is_base64);
        let ends_line = matches!(
            text.as_bytes().get(run),
            None | Some(b'\n' | b'\r' | b'\\' | b'"')
        );
        let ends_key =
            ends_line && end.is_some_and(|end| matches!(&text.as_bytes()[end..at], [_] | b"\r\n"));
        if run - at >= 2 * MATERIAL || (run > at && ends_key) {
            end = Some(run);
        } else if at > end.map_or(body + 160, |end| end + 24) {
            break;
        }
        at = run.max(at + 1);
    }
    end
}
