//! Finds the stretches of a text that may hold certain words, several times faster than cutting it into words.

use std::ops::Range;

/// One bit for each run of three bytes that a word ends in. Five bits of a byte count, so case does not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sieve(Vec<u64>);

const RUNS: usize = 1 << 15;

fn shift_in(run: usize, byte: u8) -> usize {
    (run << 5 | usize::from(byte & 31)) % RUNS
}

impl Sieve {
    pub fn add(&mut self, folded: &str) {
        self.0.resize(RUNS / 64, 0);
        // Anything may stand before a word of one or two bytes.
        let step = 1 << (5 * folded.len().min(3));
        for run in (folded.bytes().fold(0, shift_in)..RUNS).step_by(step) {
            self.0[run / 64] |= 1 << (run % 64);
        }
    }

    /// The next stretch between spaces that is worth reading. Anything but ASCII is, since it may fold to anything.
    pub fn next(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let (bits, bytes, mut run) = (
            self.0.first_chunk::<{ RUNS / 64 }>()?,
            &text.as_bytes()[from..],
            0,
        );
        let at = bytes.iter().position(|byte| {
            run = if *byte == b'_' {
                run
            } else {
                shift_in(run, *byte)
            };
            bits[run / 64] >> (run % 64) & 1 == 1 || !byte.is_ascii()
        })?;
        let start = bytes[..at]
            .iter()
            .rposition(u8::is_ascii_whitespace)
            .map_or(0, |space| space + 1);
        let end = bytes[at..]
            .iter()
            .position(u8::is_ascii_whitespace)
            .map_or(bytes.len(), |space| at + space + 1);
        Some(from + start..from + end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::{super::words::Words, Sieve};

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_word_of_a_text_slips_through(text in "[a-cA-C01_+# \n.éß東]{0,40}") {
            let (mut words, mut folded) = (Words::new(&text), String::new());
            while let Some(word) = words.next(&mut folded) {
                let mut sieve = Sieve::default();
                sieve.add(&folded);
                let mut stretches = std::iter::successors(sieve.next(&text, 0), |last| sieve.next(&text, last.end));
                assert!(stretches.any(|one| one.start <= word.range.start && word.range.end <= one.end), "{folded}");
            }
        }
    }
}
