//! Automata that pick words out of the index's dictionary, without reading those that cannot match.

use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy_fst::Automaton;

const LONGEST_ENDING_BYTES: usize = 9;
/// Two neighbouring letters in the wrong order are one typo.
const SWAP_IS_ONE_EDIT: bool = true;

/// Accepts the words that begin with this.
pub struct Prefix<'a>(pub &'a str);

impl Prefix<'_> {
    fn allows(&self, position: usize, byte: u8) -> bool {
        let wanted = self.0.as_bytes().get(position);
        wanted.is_none_or(|wanted| *wanted == byte)
    }
}

impl Automaton for Prefix<'_> {
    /// The number of bytes read, or `None` once the word is ruled out.
    type State = Option<usize>;

    fn start(&self) -> Self::State {
        Some(0)
    }

    fn is_match(&self, state: &Self::State) -> bool {
        state.is_some_and(|length| length >= self.0.len())
    }

    fn can_match(&self, state: &Self::State) -> bool {
        state.is_some()
    }

    fn accept(&self, state: &Self::State, byte: u8) -> Self::State {
        let length = (*state)?;
        self.allows(length, byte).then_some(length + 1)
    }
}

/// Accepts a root followed by what may be an ending, which spares the stemmer most words that begin so.
pub struct RootWithEnding<'a> {
    pub root: &'a str,
    /// It is accepted whatever its ending.
    pub word: &'a str,
}

#[derive(Clone, Copy, Default)]
pub struct BytesRead {
    length: usize,
    last: u8,
}

impl RootWithEnding<'_> {
    fn ending_allows(&self, read: BytesRead, byte: u8) -> bool {
        if self.word.as_bytes().get(read.length) == Some(&byte) {
            return true;
        }
        let ending_length = read.length.saturating_sub(self.root.len());
        if ending_length == 1 && byte.is_ascii() {
            // As in `stopped` and `stopping`.
            let doubles_last_letter = self.root.as_bytes().last() == Some(&read.last);
            return begins_ending(read.last, byte)
                || (doubles_last_letter && matches!(byte, b'e' | b'i'));
        }
        ending_length < LONGEST_ENDING_BYTES && !byte.is_ascii_digit()
    }
}

impl Automaton for RootWithEnding<'_> {
    /// `None` once the word is ruled out.
    type State = Option<BytesRead>;

    fn start(&self) -> Self::State {
        Some(BytesRead::default())
    }

    fn is_match(&self, state: &Self::State) -> bool {
        state.is_some_and(|read| read.length >= self.root.len())
    }

    fn can_match(&self, state: &Self::State) -> bool {
        state.is_some()
    }

    fn accept(&self, state: &Self::State, byte: u8) -> Self::State {
        let read = (*state)?;
        if !Prefix(self.root).allows(read.length, byte) || !self.ending_allows(read, byte) {
            return None;
        }
        Some(BytesRead {
            length: read.length + 1,
            last: byte,
        })
    }
}

/// Whether one of the endings that the English stemmer removes begins with these letters.
fn begins_ending(first: u8, second: u8) -> bool {
    let seconds: &[u8] = match first {
        b'a' => b"blnt",
        b'e' => b"adeflmnorst",
        b'i' => b"abcefilmnostvz",
        b'y' => b"aefilmns",
        b'l' => b"eiy",
        b'm' | b'n' | b's' => b"e",
        b'f' | b'o' => b"u",
        _ => b"",
    };
    seconds.contains(&second)
}

/// Accepts the words within a number of typos of one word.
pub struct EditDistance(DFA);

impl EditDistance {
    pub fn one(word: &str) -> Self {
        static BUILDER: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, SWAP_IS_ONE_EDIT));
        Self(BUILDER.build_dfa(word))
    }

    pub fn two(word: &str) -> Self {
        static BUILDER: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, SWAP_IS_ONE_EDIT));
        Self(BUILDER.build_dfa(word))
    }
}

impl Automaton for EditDistance {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
