//! Cuts text into folded words, the same way for the index, for queries and for highlighting.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use unicode_normalization::char::is_combining_mark;

use super::fold::fold;

/// A longer run of letters and digits is data, and is not split into parts.
const LONGEST_IDENTIFIER_BYTES: usize = 128;

/// ASCII letters, digits and the underscore. A table is quicker than the comparisons.
static IS_IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[derive(Clone, Debug)]
pub struct Word {
    pub range: Range<usize>,
    pub position: usize,
    /// It comes just before its parts, and shares the first one's position.
    pub is_whole_identifier: bool,
}

/// Word characters with no break between them.
struct Run {
    range: Range<usize>,
    may_have_parts: bool,
}

pub struct Words<'a> {
    text: &'a str,
    offset: usize,
    position: usize,
    /// The parts of an identifier that are still to come, last first.
    parts: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::within(text, 0..text.len())
    }

    pub fn within(text: &'a str, range: Range<usize>) -> Self {
        Self {
            text: &text[..range.end],
            offset: range.start,
            position: 0,
            parts: Vec::new(),
        }
    }

    /// Finds the next word and writes its folded form to `folded`.
    pub fn next(&mut self, folded: &mut String) -> Option<Word> {
        folded.clear();
        let mut is_whole_identifier = false;
        let range = match self.parts.pop() {
            Some(part) => part,
            None => {
                let run = self.next_run()?;
                if run.may_have_parts && run.range.len() <= LONGEST_IDENTIFIER_BYTES {
                    split_identifier(self.text, run.range.clone(), &mut self.parts);
                    is_whole_identifier = !self.parts.is_empty();
                }
                run.range
            }
        };
        fold(&self.text[range.clone()], folded);
        let position = self.position;
        if !is_whole_identifier {
            self.position += 1;
        }
        Some(Word {
            range,
            position,
            is_whole_identifier,
        })
    }

    fn next_run(&mut self) -> Option<Run> {
        let first = self.take_first_character()?;
        let start = self.offset - first.len_utf8();
        if is_unspaced(first) {
            self.skip_characters(is_combining_mark);
            return Some(Run {
                range: start..self.offset,
                may_have_parts: false,
            });
        }

        // Most words end with their lower-case letters. Each step after that is slower and takes in more.
        self.skip_bytes(|byte| byte.is_ascii_lowercase());
        let lower_case_end = self.offset;
        self.skip_bytes(|byte| IS_IN_WORD[usize::from(byte)]);
        self.skip_characters(continues_word);
        let may_have_parts = self.offset > lower_case_end;

        // C++, C# and F# are not C and F.
        if self.offset - start == 1 && first.is_ascii_alphabetic() {
            match self.text.as_bytes()[self.offset..] {
                [b'+', b'+', ..] => self.offset += 2,
                [b'#', ..] => self.offset += 1,
                _ => {}
            }
        }
        Some(Run {
            range: start..self.offset,
            may_have_parts,
        })
    }

    /// Moves past the next letter or digit, and gives it.
    fn take_first_character(&mut self) -> Option<char> {
        loop {
            self.skip_bytes(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
            let character = self.peek()?;
            self.offset += character.len_utf8();
            if character.is_alphanumeric() {
                return Some(character);
            }
        }
    }

    fn peek(&self) -> Option<char> {
        self.text[self.offset..].chars().next()
    }

    fn skip_bytes(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.offset..];
        self.offset += rest.iter().take_while(|byte| is_skipped(**byte)).count();
    }

    fn skip_characters(&mut self, is_skipped: impl Fn(char) -> bool) {
        while let Some(character) = self.peek()
            && is_skipped(character)
        {
            self.offset += character.len_utf8();
        }
    }
}

fn continues_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    is_combining_mark(character) || (character.is_alphanumeric() && !is_unspaced(character))
}

/// Scripts that put no space between words. Each character is indexed alone, and words are found as phrases.
pub fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0x0e00..=0x0eff // Thai and Lao
        | 0x1000..=0x109f // Burmese
        | 0x1780..=0x17ff // Khmer
        | 0x3005 | 0x3040..=0x30ff | 0xff66..=0xff9f // Japanese
        | 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x3ffff // Chinese characters
        | 0xac00..=0xd7af // Korean
    )
}

/// Finds the parts of `parseHttpHeader`, `read_to_string` or `RFC9110`, last first. A single part counts as none.
fn split_identifier(text: &str, run: Range<usize>, parts: &mut Vec<Range<usize>>) {
    let bytes = &text.as_bytes()[run.clone()];
    let number_start = trailing_number_start(bytes);
    let mut end = bytes.len();
    for start in (0..bytes.len()).rev() {
        if bytes[start] == b'_' {
            end = start;
            continue;
        }
        let starts_part = start == 0
            || bytes[start - 1] == b'_'
            || number_start == Some(start)
            || starts_capitalised_part(bytes[start - 1], &bytes[start..end]);
        if starts_part {
            parts.push(run.start + start..run.start + end);
            end = start;
        }
    }
    if parts.len() == 1 {
        parts.clear();
    }
}

/// Where the number starts in a word like `RFC9110`: two letters or more, and then only digits.
fn trailing_number_start(word: &[u8]) -> Option<usize> {
    let letters = word
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let has_that_shape = letters >= 2 && word[letters..].iter().all(u8::is_ascii_digit);
    has_that_shape.then_some(letters)
}

fn starts_capitalised_part(previous: u8, part: &[u8]) -> bool {
    if !part[0].is_ascii_uppercase() || !previous.is_ascii() {
        return false;
    }
    if !previous.is_ascii_uppercase() {
        return true;
    }
    // The last capital of an acronym starts the next word, unless only a plural `s` follows it.
    match part[1..] {
        [] | [b's'] => false,
        [next, ..] => next.is_ascii_lowercase(),
    }
}

/// The folded words of a text, with identifiers as their parts.
pub fn parts(text: &str) -> Vec<String> {
    parts_by_word(text).into_iter().flatten().collect()
}

/// The same, with the parts of each identifier together.
pub fn parts_by_word(text: &str) -> Vec<Vec<String>> {
    let mut groups: Vec<Vec<String>> = Vec::new();
    let mut group_end = 0;
    let mut words = Words::new(text);
    let mut folded = String::new();
    while let Some(word) = words.next(&mut folded) {
        if word.range.start >= group_end {
            group_end = word.range.end;
            groups.push(Vec::new());
        }
        if !word.is_whole_identifier
            && let Some(group) = groups.last_mut()
        {
            group.push(folded.clone());
        }
    }
    groups
}

pub fn is_stop_word(word: &str) -> bool {
    const STOP_WORDS: &str = "a about after all also am an and any are as at be been being but by can could did do does \
        for from had has have he her his how i if in into is it its me more my no not of on or our s she should so some \
        such t than that the their them then there these they this those to us was we were what when where which while \
        who whom why will with would you your";
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(word)
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn text_is_cut_and_folded() {
        let cases = [
            (
                "parseHTTPHeader read_to_string __init__",
                "parse http header read to string init",
            ),
            (
                "C++17, C# and URLs in RFC9110",
                "c++ 17 c# and urls in rfc 9110",
            ),
            ("Café ÉTÉ Größe ёлка Йод", "cafe ete grosse елка йод"),
            ("注文はOK", "注 文 は ok"),
            ("हिन्दी الكتاب", "हिन्दी كتاب"),
            ("9f86d081 v2", "9f86d081 v2"),
        ];
        for (text, expected) in cases {
            assert_eq!(parts(text).join(" "), expected);
        }
    }
}
