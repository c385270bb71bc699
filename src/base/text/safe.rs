//! Showing as symbols the characters that would command a terminal, reorder text or draw nothing.
//!
//! Joiners, variation selectors and tags also have honest uses. Those are judged within one grapheme cluster, so a
//! text gives the same result whole as it does cluster by cluster.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Where Unicode's symbols for the ASCII control characters begin.
const CONTROL_PICTURES: u32 = 0x2400;

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const TEXT_STYLE: char = '\u{fe0e}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

/// No emoji has more than four parts. A longer chain would be drawn in two cells all the same.
const MOST_JOINERS_IN_EMOJI: usize = 3;

/// The only emoji that are spelt with tags: the flags of England, Scotland and Wales.
const TAG_FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Shows hidden characters as symbols. Line breaks and tabs stay, and CRLF becomes a line break.
pub fn safe(text: &str) -> Cow<'_, str> {
    let hidden = find_hidden(text);
    if hidden.is_empty() {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 16);
    let mut copied = 0;
    for (at, character) in hidden {
        shown.push_str(&text[copied..at]);
        copied = at + character.len_utf8();
        if !text[at..].starts_with("\r\n") {
            push_symbol(&mut shown, character);
        }
    }
    shown.push_str(&text[copied..]);
    shown.into()
}

/// How many characters could carry text that a reader would not see. Control characters do not count.
pub fn count_invisible(text: &str) -> usize {
    let hidden = find_hidden(text).into_iter();
    hidden.filter(|(_, found)| !found.is_control()).count()
}

/// True for a character that is never given to a terminal, whatever stands around it.
pub fn is_unsafe(character: char) -> bool {
    match character {
        // The soft hyphen and the Hangul fillers are one cell wide in some terminals, and none in others.
        '\u{ad}' | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => true,
        // Marks of direction, and separators of lines.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        // The rest of what Unicode says to draw as nothing.
        '\u{34f}' | '\u{17b4}' | '\u{17b5}' | '\u{180e}' | '\u{200b}' | '\u{feff}' => true,
        '\u{2060}'..='\u{206f}' | '\u{fff0}'..='\u{fffc}' => true,
        '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' => true,
        '\u{e0000}'..='\u{e001f}' | '\u{e0080}'..='\u{e00ff}' | '\u{e01f0}'..='\u{e0fff}' => true,
        // These are not characters at all.
        '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

/// True for a joiner, a variation selector or a tag. It draws nothing, but may change how its neighbour is drawn.
fn is_modifier(character: char) -> bool {
    matches!(
        character,
        NON_JOINER
            | JOINER
            | '\u{180b}'..='\u{180f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0020}'..='\u{e007f}'
            | '\u{e0100}'..='\u{e01ef}'
    )
}

fn push_symbol(shown: &mut String, character: char) {
    let code = u32::from(character);
    match char::from_u32(CONTROL_PICTURES + code) {
        Some(picture) if character < ' ' => shown.push(picture),
        _ => shown.push_str(&format!("<U+{code:04X}>")),
    }
}

/// The characters that need a symbol, each with its offset.
fn find_hidden(text: &str) -> Vec<(usize, char)> {
    let mut hidden = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if !is_plain(line) {
            find_in_line(line, start, &mut hidden);
        }
        start += line.len();
    }
    hidden
}

/// It has no early exit, so that the compiler can test many bytes at once.
fn is_plain(line: &str) -> bool {
    let mut is_plain = true;
    for byte in line.bytes() {
        is_plain &= matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    }
    is_plain
}

fn find_in_line(line: &str, mut start: usize, hidden: &mut Vec<(usize, char)>) {
    // No cluster spans one of these, so only the pieces that are in doubt need be cut into clusters.
    for piece in line.split_inclusive(['\t', '\r']) {
        let words = piece.trim_end_matches(['\n', '\t', '\r']);
        if may_hide_something(words) {
            for (at, cluster) in words.grapheme_indices(true) {
                find_in_cluster(cluster, start + at, hidden);
            }
        }
        start += piece.len();
        if piece.ends_with('\r') {
            hidden.push((start - 1, '\r'));
        }
    }
}

fn may_hide_something(words: &str) -> bool {
    let mut characters = words.chars();
    let starts_with_mark = characters.clone().next().and_then(char::width) == Some(0);
    starts_with_mark || characters.any(|character| is_unsafe(character) || is_modifier(character))
}

fn find_in_cluster(cluster: &str, start: usize, hidden: &mut Vec<(usize, char)>) {
    if TAG_FLAGS.contains(&cluster) {
        return;
    }
    // Marks with no letter to sit on get no cell, and so would not be drawn.
    let has_no_cell = cluster.width() == 0;
    for (at, character) in cluster.char_indices() {
        let is_stray = is_modifier(character) && !has_a_use(cluster, at, character);
        if has_no_cell || is_stray || is_unsafe(character) {
            hidden.push((start + at, character));
        }
    }
}

/// Whether the modifier at this offset of a cluster changes how the cluster is drawn.
fn has_a_use(cluster: &str, at: usize, modifier: char) -> bool {
    let before = &cluster[..at];
    let next = cluster[at..].chars().nth(1);
    let Some(previous) = before.chars().next_back() else {
        return false;
    };
    match modifier {
        EMOJI_STYLE if next == Some(KEYCAP) => matches!(previous, '0'..='9' | '#' | '*'),
        EMOJI_STYLE | TEXT_STYLE => is_pictograph(previous),
        JOINER if next.is_some_and(is_pictograph) => {
            before
                .trim_end_matches(EMOJI_STYLE)
                .ends_with(is_pictograph)
                && cluster.matches(JOINER).nth(MOST_JOINERS_IN_EMOJI).is_none()
        }
        JOINER | NON_JOINER => is_in_joining_script(previous),
        '\u{180b}'..='\u{180f}' => matches!(previous, '\u{1820}'..='\u{18aa}'),
        // The first few selectors choose the forms of a Han character, as Japanese names need.
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e010f}' => is_han(previous),
        _ => false,
    }
}

/// The blocks that hold emoji.
fn is_pictograph(character: char) -> bool {
    matches!(character, '©' | '®' | '‼' | '⁉' | '〰' | '〽' | '㊗' | '㊙')
        || matches!(character, '\u{2122}'..='\u{2b55}' | '\u{1f000}'..='\u{1faff}')
}

/// Hebrew, Arabic and their neighbours, and the scripts of India and South-East Asia.
fn is_in_joining_script(character: char) -> bool {
    matches!(
        character,
        '\u{590}'..='\u{dff}'
            | '\u{f00}'..='\u{109f}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{1820}'..='\u{18aa}'
            | '\u{fb1d}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefc}'
    ) && !is_unsafe(character)
}

fn is_han(character: char) -> bool {
    matches!(
        character,
        '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}'
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn escapes_and_direction_overrides_become_symbols() {
        assert_eq!(
            safe("a\x1b[2Jb\u{202e}c\r\nd\re\u{9b}\tf"),
            "a␛[2Jb<U+202E>c\nd␍e<U+009B>\tf"
        );
    }

    #[test]
    fn what_draws_nothing_becomes_a_symbol() {
        for (text, shown) in [
            ("wich\u{ad}tig", "wich<U+00AD>tig"),
            ("a\u{200c}\u{200d}b", "a<U+200C><U+200D>b"),
            ("a\u{fe0f} 1\u{fe0f}", "a<U+FE0F> 1<U+FE0F>"),
            ("😀\u{e0158}\u{fe01}", "😀<U+E0158><U+FE01>"),
            ("❤\u{fe0f}\u{fe0f}", "❤\u{fe0f}<U+FE0F>"),
            ("葛\u{e0158}", "葛<U+E0158>"),
            ("🏴\u{e0068}\u{e007f}", "🏴<U+E0068><U+E007F>"),
            ("می\u{200c}\u{200c}", "می\u{200c}<U+200C>"),
            ("x\u{3164}y", "x<U+3164>y"),
            ("x\n\u{363}y", "x\n<U+0363>y"),
        ] {
            assert_eq!(safe(text), shown);
            assert_eq!(count_invisible(text), shown.matches("<U+").count());
        }
        assert_eq!(count_invisible(&["😀"; 6].join("\u{200d}")), 5);
        assert_eq!(count_invisible("\x1b[1mbold\r\n"), 0);
    }

    #[test]
    fn emoji_and_joining_scripts_stay_whole() {
        for text in [
            "👨\u{200d}👩\u{200d}👧\u{200d}👦",
            "👩🏽\u{200d}❤\u{fe0f}\u{200d}💋\u{200d}👨🏿",
            "🏳\u{fe0f}\u{200d}🌈 🙂\u{200d}↔\u{fe0f}",
            "1\u{fe0f}\u{20e3} ⚠\u{fe0f} ⭐\u{fe0f} ↩\u{fe0e} ℹ\u{fe0f} 🇩🇪",
            TAG_FLAGS[1],
            "می\u{200c}خواهم",
            "क्\u{200d}ष क्\u{200c}ष ශ්\u{200d}රී അവന്\u{200d} র\u{200d}্যাব",
            "葛\u{e0100}城 e\u{301} ที่",
        ] {
            assert_eq!(safe(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn a_text_is_shown_as_its_clusters_are(
            text in "[a1 \n\r\t\u{1b}\u{ad}\u{301}\u{200b}-\u{200d}\u{20e3}\u{fe0f}\u{e0067}\u{e0100}😀❤یक्葛]{0,24}"
        ) {
            let by_cluster: String = text.graphemes(true).map(safe).collect();
            prop_assert_eq!(safe(&text), by_cluster);
        }
    }
}
