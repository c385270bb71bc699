//! Counting tokens without the model's tokenizer: generously to make a prompt fit, and sparingly to prove a cut.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// No server has a context this small, so a lower count means something else, such as what a cache did not hold.
const SMALLEST_CONTEXT: usize = 256;

/// About as many tokens as a wasteful tokenizer makes of the text.
pub fn estimate(text: &str) -> usize {
    let mut hundredths: usize = 0;
    for byte in text.bytes() {
        hundredths += match byte {
            // Many tokenizers take digits one at a time.
            b'0'..=b'9' | b'\n' => 100,
            b'a'..=b'z' | b' ' => 23,
            _ if byte.is_ascii() => 60,
            _ => 40,
        };
    }
    hundredths.div_ceil(100)
}

/// Tokenizers split text into words, short numbers and runs of punctuation, and make a token or more of each.
fn at_least(text: &str) -> usize {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[[:punct:]]?[A-Za-z\x80-\xff]{1,15}|[0-9]{1,3}|[[:punct:]]+")
            .expect("the pattern is valid")
    });
    PIECE.find_iter(text.as_bytes()).count()
}

/// Whether a server that says it read this many tokens of the prompt has dropped a part of it, as Ollama does.
pub fn was_cut(prompt: &str, read: usize, context: usize) -> bool {
    if read < SMALLEST_CONTEXT {
        return false;
    }
    // A small cut shows only as a count that fills a context of a usual size to the brim.
    let fills_a_context = read >= 2048 && (read.is_power_of_two() || (read + 1).is_power_of_two());
    if fills_a_context {
        read + 1 >= context || estimate(prompt) > read + read / 10
    } else {
        read < at_least(prompt) * 9 / 10
    }
}
