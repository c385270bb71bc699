//! Cuts text into folded words, the same way for the index, for queries and for highlighting.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer words are cut to this many bytes.
const LONGEST: usize = 64;

/// ASCII letters, digits and the underscore. A table is quicker than the comparisons.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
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
    /// A whole identifier. It comes just before its parts and shares the first one's position.
    pub is_whole: bool,
}

pub struct Words<'a> {
    text: &'a str,
    at: usize,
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
            at: range.start,
            position: 0,
            parts: Vec::new(),
        }
    }

    /// Finds the next word and writes its folded form to `folded`.
    pub fn next(&mut self, folded: &mut String) -> Option<Word> {
        folded.clear();
        let mut is_whole = false;
        let range = match self.parts.pop() {
            Some(part) => part,
            None => {
                let (run, is_plain) = self.next_run()?;
                if !is_plain && run.len() <= 2 * LONGEST {
                    split_identifier(self.text, run.clone(), &mut self.parts);
                    is_whole = !self.parts.is_empty();
                }
                run
            }
        };
        fold(&self.text[range.clone()], folded);
        let position = self.position;
        self.position += usize::from(!is_whole);
        Some(Word {
            range,
            position,
            is_whole,
        })
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    /// The next run of word characters, and whether it surely has no parts.
    fn next_run(&mut self) -> Option<(Range<usize>, bool)> {
        let bytes = self.text.as_bytes();
        let first = loop {
            self.at += bytes[self.at..]
                .iter()
                .take_while(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
                .count();
            let character = self.peek()?;
            self.at += character.len_utf8();
            if character.is_alphanumeric() {
                break character;
            }
        };
        let start = self.at - first.len_utf8();
        let stands_alone = is_unspaced(first);
        if !stands_alone {
            self.at += bytes[self.at..]
                .iter()
                .take_while(|byte| byte.is_ascii_lowercase())
                .count();
        }
        let plain_end = self.at;
        let continues = |character: &char| match character {
            _ if character.is_ascii() => {
                !stands_alone && (character.is_ascii_alphanumeric() || *character == '_')
            }
            _ => {
                is_combining_mark(*character)
                    || (!stands_alone && character.is_alphanumeric() && !is_unspaced(*character))
            }
        };
        if !stands_alone {
            self.at += bytes[self.at..]
                .iter()
                .take_while(|byte| IS_IN_WORD[usize::from(**byte)])
                .count();
        }
        while let Some(character) = self.peek().filter(continues) {
            self.at += character.len_utf8();
        }
        let is_plain = self.at == plain_end || stands_alone;
        // C++, C# and F# are not C and F.
        if self.at - start == 1 && first.is_ascii_alphabetic() {
            self.at += match bytes[self.at..] {
                [b'+', b'+', ..] => 2,
                [b'#', ..] => 1,
                _ => 0,
            };
        }
        Some((start..self.at, is_plain))
    }
}

/// Scripts that put no space between words. Each character is indexed alone, and words are found as phrases.
pub fn is_unspaced(character: char) -> bool {
    matches!(u32::from(character),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3005 | 0x3040..=0x30ff | 0x3400..=0x9fff
        | 0xac00..=0xd7af | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x20000..=0x3ffff)
}

/// Finds the parts of `parseHttpHeader`, `read_to_string` or `RFC9110`, last first. A single part counts as none.
fn split_identifier(text: &str, run: Range<usize>, parts: &mut Vec<Range<usize>>) {
    let bytes = &text.as_bytes()[run.clone()];
    let letters = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let number_at =
        (letters >= 2 && bytes[letters..].iter().all(u8::is_ascii_digit)).then_some(letters);
    let mut end = bytes.len();
    for at in (0..bytes.len()).rev() {
        if bytes[at] == b'_' {
            end = at;
            continue;
        }
        // The last capital of an acronym starts the next word, unless only a plural `s` follows it.
        let starts_word =
            matches!(bytes[at + 1..end], [b'a'..=b'z', _, ..] | [b'a'..=b'r' | b't'..=b'z']);
        let starts_part = at == 0
            || bytes[at - 1] == b'_'
            || number_at == Some(at)
            || (bytes[at].is_ascii_uppercase()
                && bytes[at - 1].is_ascii()
                && (!bytes[at - 1].is_ascii_uppercase() || starts_word));
        if starts_part {
            parts.push(run.start + at..run.start + end);
            end = at;
        }
    }
    if parts.len() == 1 {
        parts.clear();
    }
}

/// Lower case, without underscores, accents, vowel points or the Arabic article.
fn fold(word: &str, folded: &mut String) {
    let word = if word.len() > 4 * LONGEST {
        crate::base::text::head(word, 4 * LONGEST)
    } else {
        word
    };
    if word.is_ascii() {
        for byte in word.bytes().filter(|byte| *byte != b'_') {
            // The mask changes nothing, but tells the compiler that the character is one byte.
            folded.push(char::from(byte.to_ascii_lowercase() & 0x7f));
        }
    } else {
        let is_ornament = |character: &char| matches!(u32::from(*character), 0x5f | 0x300..=0x36f | 0x591..=0x5c7 | 0x640 | 0x64b..=0x65f | 0x670 | 0xfe00..=0xfe0f);
        // Й is a letter of its own, and the stemmer needs it.
        let mut before = ' ';
        let is_kept = |character: &char| {
            (std::mem::replace(&mut before, *character), *character) == ('и', '\u{306}')
                || !is_ornament(character)
        };
        for character in word
            .nfkd()
            .flat_map(char::to_lowercase)
            .filter(is_kept)
            .nfc()
        {
            match character {
                'ß' => folded.push_str("ss"),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' => folded.push('d'),
                'ı' => folded.push('i'),
                'ς' => folded.push('σ'),
                _ => folded.push(character),
            }
        }
        if folded.starts_with("ال") && folded.chars().count() > 4 {
            folded.replace_range(.."ال".len(), "");
        }
    }
    if folded.len() > LONGEST {
        folded.truncate(crate::base::text::head(folded, LONGEST).len());
    }
}

/// The folded words of a text, with identifiers as their parts.
pub fn parts(text: &str) -> Vec<String> {
    runs(text).into_iter().flatten().collect()
}

/// The same, with the parts of each identifier together.
pub fn runs(text: &str) -> Vec<Vec<String>> {
    let (mut words, mut folded, mut runs) =
        (Words::new(text), String::new(), Vec::<Vec<String>>::new());
    let mut run_end = 0;
    while let Some(word) = words.next(&mut folded) {
        if word.range.start >= run_end {
            run_end = word.range.end;
            runs.push(Vec::new());
        }
        if let Some(run) = runs.last_mut().filter(|_| !word.is_whole) {
            run.push(folded.clone());
        }
    }
    runs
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
