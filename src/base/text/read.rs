//! Reading a file or stdin as text, whole or by lines, within a limit.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use regex::Regex;

use super::{MIB, pattern, size};

/// A line of JSON may hold a whole item, and escapes make text longer.
const LINE_LIMIT: usize = 100 * MIB;

/// How much of an input is read before it is taken to have no end.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub lines: usize,
    pub bytes: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("the input is too long: the limit is {} lines or {}; give it in parts", .0.lines, size(.0.bytes))]
pub struct LimitPassed(Limit);

/// Opens a file, or stdin for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", name_of(path)))?;
    Ok(Box::new(file))
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

/// An error's message without the `(os error 2)` that follows the system's own words.
pub fn without_error_numbers(message: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r" \(os error [0-9]+\)"));
    NUMBER.replace_all(message, "").into_owned()
}

/// Whether the path is a pipe or a device, which unlike a file may never end.
pub fn is_pipe(path: &Path) -> bool {
    let path = if path == Path::new("-") {
        Path::new("/dev/stdin")
    } else {
        path
    };
    !path.is_file()
}

/// Reads a file, or stdin for `-`, and refuses it once it passes `limit` bytes. Its lines come to end in LF.
pub fn read_file(path: &Path, limit: usize) -> Result<String> {
    Ok(with_line_feeds(&read_exactly(path, limit)?))
}

/// As [`read_file`], with the line ends left as they are.
pub fn read_exactly(path: &Path, limit: usize) -> Result<String> {
    read(open(path)?, limit).with_context(|| format!("cannot read {}", name_of(path)))
}

/// Reads UTF-8 that must be given back byte for byte, so a byte-order mark stays too.
pub fn read_verbatim(path: &Path, limit: usize) -> Result<String> {
    let context = || format!("cannot read {}", name_of(path));
    let bytes = read_bytes(open(path)?, limit).with_context(context)?;
    String::from_utf8(bytes).or_else(|error| {
        let readable = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', readable).count() + 1;
        Err(anyhow!("line {line} is not UTF-8 text; save it as UTF-8")).with_context(context)
    })
}

/// A lone CR ends a line only in a text that has no LF between its lines. Elsewhere it is part of a terminal's output.
fn with_line_feeds(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    if text.trim_end().contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

fn read_bytes(source: impl Read, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        "it is too large: the limit is {}",
        size(limit as u64)
    );
    Ok(bytes)
}

fn read(source: impl Read, limit: usize) -> Result<String> {
    let bytes = read_bytes(source, limit)?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let readable = text.split('\u{fffd}').next().unwrap_or_default();
        let line = readable.matches('\n').count() + 1;
        bail!(
            "line {line} is not {} text; save it as UTF-8",
            encoding.name()
        );
    }
    Ok(text.into_owned())
}

/// The lines that are not blank, with their numbers. A line that cannot be read is an error, and the rest go on.
pub fn lines(source: impl Read) -> impl Iterator<Item = (usize, Result<String>)> {
    Lines::new(source, None)
}

pub(super) struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    limit: Option<Limit>,
    number: usize,
    bytes_read: u64,
    has_ended: bool,
}

impl<R: Read> Lines<R> {
    /// With a limit, the line that passes it is an error and the last.
    pub(super) fn new(source: R, limit: Option<Limit>) -> Self {
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Self {
            reader: BufReader::with_capacity(256 * 1024, decoded),
            limit,
            number: 0,
            bytes_read: 0,
            has_ended: false,
        }
    }

    fn read_line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        let mut limited = self.reader.by_ref().take(LINE_LIMIT as u64);
        match limited.read_until(b'\n', &mut line) {
            Ok(0) => self.has_ended = true,
            Ok(LINE_LIMIT) => {
                // An input that has a limit may be endless, and so may this line.
                self.has_ended = self.limit.is_some() || self.reader.skip_until(b'\n').is_err();
                bail!(
                    "it is too large: the limit for a line is {}",
                    size(LINE_LIMIT as u64)
                );
            }
            Ok(length) => self.count(length)?,
            Err(error) => {
                self.has_ended = true;
                return Err(error.into());
            }
        }
        String::from_utf8(line).map_err(|_| anyhow!("it is not UTF-8 text; save it as UTF-8"))
    }

    fn count(&mut self, length: usize) -> Result<()> {
        self.bytes_read += length as u64;
        if let Some(limit) = self.limit
            && (self.number > limit.lines || self.bytes_read > limit.bytes)
        {
            self.has_ended = true;
            bail!(LimitPassed(limit));
        }
        Ok(())
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = (usize, Result<String>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            self.number += 1;
            match self.read_line() {
                Ok(line) if line.trim_start().is_empty() => {}
                line => return Some((self.number, line)),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bom_and_crlf_read_like_a_clean_file() {
        for bytes in [
            &b"\xef\xbb\xbfa\r\nb"[..],
            b"\xff\xfea\0\r\0\n\0b\0",
            b"a\rb",
        ] {
            assert_eq!(with_line_feeds(&read(bytes, 99).unwrap()), "a\nb");
        }
        assert_eq!(with_line_feeds("1%\r2%\ndone"), "1%\r2%\ndone");
        let error = read(&b"a\ncaf\xe9"[..], 99).unwrap_err();
        assert!(error.to_string().starts_with("line 2 is not UTF-8"));
    }
}
