//! Reading text, shortening it, and making it safe for a terminal.

use std::{
    borrow::Cow,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const MIB: usize = 1024 * 1024;

/// A line of JSON may hold a whole item, and escapes make text longer.
const LINE_LIMIT: usize = 100 * MIB;

/// Opens a file, or stdin for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| {
        format!("cannot read {}", name_of(path))
    })?))
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Reads a file, or stdin for `-`, and refuses it once it passes `limit` bytes.
pub fn read_file(path: &Path, limit: usize) -> Result<String> {
    read(open(path)?, limit).with_context(|| format!("cannot read {}", name_of(path)))
}

/// The lines that are not blank, with their numbers. A line that cannot be read is an error, and the rest go on.
pub fn lines(source: impl Read) -> impl Iterator<Item = (usize, Result<String>)> {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    let mut reader = Some(BufReader::with_capacity(256 * 1024, decoded));
    let lines = std::iter::from_fn(move || {
        let mut line = Vec::new();
        let source = reader.as_mut()?;
        Some(
            match source.take(LINE_LIMIT as u64).read_until(b'\n', &mut line) {
                Ok(0) => return None,
                Ok(LINE_LIMIT) => {
                    reader.take_if(|source| source.skip_until(b'\n').is_err());
                    Err(anyhow!(
                        "it is too large: the limit for a line is {}",
                        size(LINE_LIMIT as u64)
                    ))
                }
                Ok(_) => String::from_utf8(line)
                    .map_err(|_| anyhow!("it is not UTF-8 text; save it as UTF-8")),
                Err(error) => {
                    reader = None;
                    Err(error.into())
                }
            },
        )
    });
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_start().is_empty()))
}

fn read(source: impl Read, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        "it is too large: the limit is {}",
        size(limit as u64)
    );
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text
            .split('\u{fffd}')
            .next()
            .unwrap_or_default()
            .matches('\n')
            .count()
            + 1;
        bail!(
            "line {line} is not {} text; save it as UTF-8",
            encoding.name()
        );
    }
    Ok(text.replace("\r\n", "\n"))
}

/// Parses JSON that JavaScript may have written: it saves a cut emoji as a lone surrogate, which serde refuses.
pub fn parse_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
    });
    if !json.contains("\\ud") && !json.contains("\\uD") {
        return serde_json::from_str(json);
    }
    let mend = |found: &Captures| {
        if found.get(1).is_some() {
            "\u{fffd}".to_owned()
        } else {
            found[0].to_owned()
        }
    };
    serde_json::from_str(&ESCAPE.replace_all(json, mend))
}

/// Parses one line of JSON Lines. The error gives the column, since the line is the caller's to name.
pub fn parse_json_line(line: &str) -> Result<Value> {
    parse_json(line.trim_end().trim_start_matches('\u{feff}')).map_err(|error| {
        anyhow!(
            "not valid JSON: {}",
            error.to_string().replace("line 1 ", "")
        )
    })
}

/// JSON with the characters that are unsafe in a terminal written as escapes, which means the same.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |character: char| {
        character > '~'
            && character <= '\u{ffff}'
            && (is_unsafe(character) || character > '\u{fffd}')
    };
    if !json.contains(needs_escape) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len() + 16);
    for character in json.chars() {
        match needs_escape(character) {
            true => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => escaped.push(character),
        }
    }
    escaped.into()
}

/// The text of a pi message's content, which is a string or a list of blocks.
pub fn of_blocks(content: &Value) -> String {
    let blocks = content
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|block| match block["type"].as_str() {
            Some("image") => Some("[image]"),
            _ => block["text"].as_str(),
        });
    content
        .as_str()
        .map_or_else(|| blocks.collect::<Vec<_>>().join("\n"), str::to_owned)
}

/// Compiles a pattern that is written in the source.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("a pattern in the source is valid")
}

/// True for a character that would command the terminal, reorder text or hide it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        )
        || matches!(character, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Shows unsafe characters as symbols. Line breaks and tabs stay, and CRLF becomes a line break.
pub fn safe(text: &str) -> Cow<'_, str> {
    let needs_symbol = |character: char| is_unsafe(character) && !matches!(character, '\n' | '\t');
    if !text.contains(needs_symbol) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 16);
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            _ if !needs_symbol(character) => shown.push(character),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            _ => shown.push_str(&format!("<U+{:04X}>", u32::from(character))),
        }
    }
    shown.into()
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text as one safe line of at most `columns` cells, with `…` where it was cut.
pub fn clip(text: &str, columns: usize) -> String {
    let text = text.trim_start();
    let head = head(text, columns.saturating_mul(16) + 64);
    let line = safe(&one_line(head)).into_owned();
    if line.width() <= columns && head.len() == text.len() {
        return line;
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= columns
    };
    line.graphemes(true)
        .take_while(fits)
        .chain((columns > 0).then_some("…"))
        .collect()
}

/// At most the first `bytes` bytes, ending between characters.
pub fn head(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len()))
        .rev()
        .find(|end| text.is_char_boundary(*end));
    &text[..end.unwrap_or(0)]
}

/// `1 draft`, `2 drafts`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let (unit, name) = if bytes >= MIB as u64 {
        (MIB, "MiB")
    } else {
        (1024, "KiB")
    };
    format!(
        "{} {name}",
        (bytes as f64 / unit as f64 * 10.0).round() / 10.0
    )
}

/// The nearest to a model's token count that needs no tokenizer.
pub fn rough_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_overrides_become_symbols() {
        assert_eq!(
            safe("a\x1b[2Jb\u{202e}c\r\nd\re\u{9b}\tf"),
            "a␛[2Jb<U+202E>c\nd␍e<U+009B>\tf"
        );
    }

    #[test]
    fn clip_counts_cells() {
        assert_eq!(clip("日本語のテキスト", 7), "日本語…");
        assert_eq!(clip("a\n b", 3), "a b");
        assert_eq!(clip("abc", 0), "");
    }

    #[test]
    fn a_lone_surrogate_does_not_lose_the_line() {
        let parsed: String =
            parse_json(r#""cut \ud83d, whole \ud83d\ude00, text \\ud83d""#).unwrap();
        assert_eq!(parsed, "cut \u{fffd}, whole 😀, text \\ud83d");
    }

    #[test]
    fn a_bom_and_crlf_read_like_a_clean_file() {
        assert_eq!(read(&b"\xef\xbb\xbfa\r\nb"[..], 99).unwrap(), "a\nb");
        assert_eq!(read(&b"\xff\xfea\0\r\0\n\0b\0"[..], 99).unwrap(), "a\nb");
        assert!(
            read(&b"a\ncaf\xe9"[..], 99)
                .unwrap_err()
                .to_string()
                .starts_with("line 2 is not UTF-8")
        );
    }
}
