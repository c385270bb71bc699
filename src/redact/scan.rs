//! Reads a bounded stretch of text around a position.
//!
//! Finders judge a bounded window first and only then take a whole run, which keeps them linear on any input.

/// How many bytes a finder reads before it judges.
pub const WINDOW: usize = 256;

/// The end of the run of at most `limit` bytes from `start` that `belongs` allows.
pub fn run_end(text: &str, start: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(start..).unwrap_or_default();
    let length = rest
        .iter()
        .take(limit)
        .take_while(|byte| belongs(**byte))
        .count();
    let mut end = start + length;
    while end > start && !text.is_char_boundary(end) {
        end -= 1;
    }
    end
}

/// The start of the run of at most `limit` bytes before `end` that `belongs` allows.
pub fn run_start(text: &str, end: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let before = text.as_bytes()[..end].iter().rev();
    let length = before
        .take(limit)
        .take_while(|byte| belongs(**byte))
        .count();
    let mut start = end - length;
    while start < end && !text.is_char_boundary(start) {
        start += 1;
    }
    start
}

/// The part of the line before `at`, as far as the window reaches.
pub fn line_before(text: &str, at: usize) -> &str {
    &text[run_start(text, at, WINDOW, |byte| byte != b'\n')..at]
}

/// The part of the line from `at`, as far as the window reaches.
pub fn line_after(text: &str, at: usize) -> &str {
    &text[at..run_end(text, at, WINDOW, |byte| byte != b'\n')]
}

/// True for a byte that a value with no quotes around it may hold.
pub fn is_unquoted(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`<>\\".contains(&byte)
}
