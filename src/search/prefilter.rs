//! Finds the stretches of a text that may hold certain words, several times faster than cutting it into words.
//!
//! It keeps a hash of the last three bytes that it has read, and stops where that is how one of the words ends. It may
//! stop for nothing, but it never misses a word.

use std::ops::Range;

/// The low five bits of a letter are the same in both cases.
const BITS_PER_BYTE: usize = 5;
const HASHED_BYTES: usize = 3;
const HASHES: usize = 1 << (BITS_PER_BYTE * HASHED_BYTES);
const BLOCKS: usize = HASHES / 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prefilter {
    /// One bit for each hash. It is empty until a word is added.
    endings: Vec<u64>,
}

fn roll_hash(hash: usize, byte: u8) -> usize {
    let low_bits = usize::from(byte) % (1 << BITS_PER_BYTE);
    (hash << BITS_PER_BYTE | low_bits) % HASHES
}

impl Prefilter {
    pub fn add(&mut self, folded: &str) {
        self.endings.resize(BLOCKS, 0);
        let ending = folded.bytes().fold(0, roll_hash);
        // Anything may stand before a word of one or two bytes, so it has many hashes.
        let step = 1 << (BITS_PER_BYTE * folded.len().min(HASHED_BYTES));
        for hash in (ending..HASHES).step_by(step) {
            self.endings[hash / 64] |= 1 << (hash % 64);
        }
    }

    /// The next stretch between spaces that is worth reading.
    pub fn next_candidate(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let bytes = &text.as_bytes()[from..];
        let ending = self.find_ending(bytes)?;
        let start = match bytes[..ending].iter().rposition(u8::is_ascii_whitespace) {
            Some(space) => space + 1,
            None => 0,
        };
        let end = match bytes[ending..].iter().position(u8::is_ascii_whitespace) {
            Some(space) => ending + space + 1,
            None => bytes.len(),
        };
        Some(from + start..from + end)
    }

    fn find_ending(&self, bytes: &[u8]) -> Option<usize> {
        // An array of known length needs no bounds check in the loop.
        let endings = self.endings.first_chunk::<BLOCKS>()?;
        let mut hash = 0;
        bytes.iter().position(|&byte| {
            // Folding drops underscores, and may turn what is not ASCII into anything.
            if byte != b'_' {
                hash = roll_hash(hash, byte);
            }
            endings[hash / 64] >> (hash % 64) & 1 == 1 || !byte.is_ascii()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::successors;

    use proptest::test_runner::{Config, RngSeed};

    use super::Prefilter;
    use crate::search::words::Words;

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_word_of_a_text_slips_through(text in "[a-cA-C01_+# \n.éß東]{0,40}") {
            let mut words = Words::new(&text);
            let mut folded = String::new();
            while let Some(word) = words.next(&mut folded) {
                let mut prefilter = Prefilter::default();
                prefilter.add(&folded);
                let first = prefilter.next_candidate(&text, 0);
                let mut stretches = successors(first, |last| prefilter.next_candidate(&text, last.end));
                assert!(stretches.any(|one| one.start <= word.range.start && word.range.end <= one.end), "{folded}");
            }
        }
    }
}
