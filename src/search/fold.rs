//! Folds a word, so that the ways of writing it compare as equal.

use unicode_normalization::UnicodeNormalization;

use crate::base::text;

/// Longer words are cut to this.
const LONGEST_WORD_BYTES: usize = 64;
/// Folding may shorten a word, so more of it is read than is kept.
const READ_BYTES: usize = 4 * LONGEST_WORD_BYTES;
const ARABIC_ARTICLE: &str = "ال";
const BREVE: char = '\u{306}';

/// Writes the word to an empty string: in lower case, and without underscores, accents, vowel points or the Arabic article.
pub fn fold(mut word: &str, folded: &mut String) {
    if word.len() > READ_BYTES {
        word = text::head(word, READ_BYTES);
    }
    if word.is_ascii() {
        fold_ascii(word, folded);
    } else {
        fold_unicode(word, folded);
    }
    if folded.len() > LONGEST_WORD_BYTES {
        folded.truncate(text::head(folded, LONGEST_WORD_BYTES).len());
    }
}

fn fold_ascii(word: &str, folded: &mut String) {
    for byte in word.bytes() {
        if byte != b'_' {
            // The mask changes nothing, but tells the compiler that the character is one byte.
            folded.push(char::from(byte.to_ascii_lowercase() & 0x7f));
        }
    }
}

fn fold_unicode(word: &str, folded: &mut String) {
    let mut previous = None;
    let is_kept = |character: &char| {
        // Й is a letter of its own, and the stemmer needs it.
        let completes_short_i = previous == Some('и') && *character == BREVE;
        previous = Some(*character);
        completes_short_i || !is_ignored(*character)
    };
    let decomposed = word.nfkd().flat_map(char::to_lowercase);
    for character in decomposed.filter(is_kept).nfc() {
        // Unicode does not decompose these.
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
    if folded.starts_with(ARABIC_ARTICLE) && folded.chars().count() > 4 {
        folded.replace_range(..ARABIC_ARTICLE.len(), "");
    }
}

fn is_ignored(character: char) -> bool {
    matches!(
        u32::from(character),
        0x5f // the underscore
        | 0x300..=0x36f // accents
        | 0x591..=0x5c7 // Hebrew points
        | 0x640 | 0x64b..=0x65f | 0x670 // Arabic points, and the stroke that stretches a word
        | 0xfe00..=0xfe0f // variation selectors
    )
}
