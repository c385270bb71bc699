//! Private keys in PEM, PGP, SSH2 and PuTTY form, whole or cut short, also inside a JSON string.

use std::ops::Range;

use memchr::memmem;

use super::{LOOK, looks, run_end};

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
        let limit = headers
            .get(index + 1)
            .copied()
            .unwrap_or(text.len())
            .min(body + LONGEST_KEY)
            .max(body);
        found.extend(
            whole_end(text, body, limit)
                .or_else(|| cut_end(text, body, limit))
                .map(|end| start..end),
        );
    }
    for at in memmem::find_iter(bytes, "Private-Lines: ") {
        let body = run_end(text, at, LOOK, |byte| byte != b'\n' && byte != b'\\');
        let limit = text.len().min(body + 4096);
        let limit =
            memmem::find(&bytes[body..limit], b"Private-MAC").map_or(limit, |mac| body + mac);
        found.extend(cut_end(text, body, limit).map(|end| at..end));
    }
}

/// The end of the closing line, when what lies before it is mostly key material and not code.
fn whole_end(text: &str, body: usize, limit: usize) -> Option<usize> {
    let bytes = &text.as_bytes()[body..limit];
    let closing = memmem::find(bytes, b"-END ").or_else(|| memmem::find(bytes, b"- END "))?;
    let runs = bytes[..closing]
        .split(|byte| !looks::is_base64(*byte))
        .map(<[u8]>::len);
    let (all, material) = runs.fold((0, 0), |(all, material), run| {
        (all + run, material + run * usize::from(run >= MATERIAL))
    });
    let label_end = run_end(text, body + closing + 1, 60, |byte| {
        byte.is_ascii_alphanumeric() || byte == b' '
    });
    (material > 0 && material * 2 >= all).then(|| run_end(text, label_end, 5, |byte| byte == b'-'))
}

/// The end of the lines of key material that follow a header with no closing line.
fn cut_end(text: &str, body: usize, limit: usize) -> Option<usize> {
    let (mut at, mut end) = (body, None);
    while at < limit {
        let run = run_end(text, at, limit - at, looks::is_base64);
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
