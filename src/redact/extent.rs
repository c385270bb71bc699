//! Where a value starts and ends when no syntax says so.

use std::ops::Range;

use super::{
    known, random,
    scan::{WINDOW, run_end, run_start},
    shape,
};

/// The value whose first letter or digit is at `at`, if `is_secret` holds for it.
pub fn value_at(text: &str, at: usize, is_secret: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"+/_-.~".contains(&byte);
    let is_password = |byte: u8| is_token(byte) || b"!@#$%^&*?=".contains(&byte);
    let is_anything = |byte: u8| byte.is_ascii_graphic() && !b"\"'`<\\".contains(&byte);

    let word_end = run_end(text, at, WINDOW, is_anything);
    if word_end - at < 6 {
        return None;
    }
    let token_start = run_start(text, at, 3, |byte| b"+/_-.~".contains(&byte));
    let token = text[token_start..run_end(text, at, WINDOW, is_token)].trim_end_matches('.');
    if token.len() >= 8 && known::is_location(token) {
        return None;
    }
    let token_end = token_start + token.len();
    if is_secret(token.trim_start_matches(['-', '.']))
        && !goes_on_as_password(&text[token_end..word_end])
    {
        let end = run_end(text, at, usize::MAX, is_token);
        let end = at + text[at..end].trim_end_matches('.').len();
        return Some(token_start..run_end(text, end, 2, |byte| byte == b'='));
    }

    // A password may hold symbols, and between quotes it may hold any.
    let quoted = run_start(text, at, 4, is_anything)..word_end;
    let is_quoted = text[..quoted.start].ends_with(['"', '\'', '`'])
        && text[quoted.end..].starts_with(['"', '\'', '`']);
    let wide = if is_quoted {
        quoted
    } else {
        let start = run_start(text, at, 3, |byte| b"!@#$%^&+_-/".contains(&byte));
        let end = run_end(text, at, WINDOW, is_password);
        start..at + text[at..end].trim_end_matches('.').len()
    };
    let value = &text[wide.clone()];
    let is_setting = value
        .split_once('=')
        .is_some_and(|(name, _)| name.len() >= 2 && shape::is_words(name));
    (random::is_scrambled(value) && !is_setting && is_secret(value)).then_some(wide)
}

/// Whether what follows a token is more of the same password, and not the next parameter or a host.
fn goes_on_as_password(rest: &str) -> bool {
    let is_parameter = (rest.starts_with('&') && rest.contains(['=', ';']))
        || rest.starts_with("%26")
        || rest.starts_with("%22");
    let is_host = rest.starts_with('@') && random::evidence(rest) < 0;
    let more = rest.trim_start_matches(['!', '@', '#', '$', '%', '^', '&', '*', '?']);
    more.len() < rest.len() && more.starts_with(char::is_alphanumeric) && !is_parameter && !is_host
}
