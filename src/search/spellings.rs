//! The indexed words that a query's word stands for: its inflections, its completions and its likely corrections.
//!
//! The index holds words unstemmed, so that one dictionary serves all three, and phrases are exact.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use anyhow::Result;
use frostem::{Algorithm, Stemmer};
use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy::{Term, schema::Field};
use tantivy_fst::Automaton;

use super::{
    corpus::Corpus,
    schema::{TEXT, TITLE},
};

/// A word stands for this many of its commonest completions, and for more while those are in few documents.
const COMPLETIONS: usize = 8;
const FEW_DOCUMENTS: u32 = 2000;
const CORRECTIONS: usize = 4;
/// In bytes.
const LONGEST_ENDING: usize = 9;
/// A word that is in more documents than this is taken to be spelled as meant.
const SURELY_MEANT: u32 = 20;

#[derive(Clone, Debug)]
pub struct Spelling {
    pub word: String,
    /// What one occurrence counts for.
    pub weight: f32,
    /// The word itself or an inflection of it, and no guess.
    pub exact: bool,
    pub titles_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Leeway {
    Inflections,
    /// Guess only if the word is rare or unknown.
    Typos,
    /// The word may be unfinished.
    Completions,
}

impl Spelling {
    pub fn exact(word: &str, weight: f32) -> Self {
        Self {
            word: word.to_owned(),
            weight,
            exact: true,
            titles_only: false,
        }
    }
}

pub fn spellings(corpus: &Corpus, word: &str, leeway: Leeway) -> Result<Vec<Spelling>> {
    let letters = word.chars().count();
    let inflections = inflections(corpus, word)?;
    let own: u32 = inflections.iter().map(|(_, documents)| documents).sum();
    let mut spellings = vec![Spelling::exact(word, 1.0)];
    spellings.extend(
        inflections
            .iter()
            .filter(|(other, _)| other != word)
            .map(|(other, _)| Spelling::exact(other, 0.8)),
    );
    let mut guess =
        |found: Vec<(String, u32)>, (least, few): (usize, u32), weight: f32, titles_only: bool| {
            let (first, mut sum) = (spellings.len(), 0);
            for (word, documents) in found {
                let has_room = spellings.len() - first < least || sum < few;
                if has_room && spellings.iter().all(|known| known.word != word) {
                    spellings.push(Spelling {
                        word,
                        weight,
                        exact: false,
                        titles_only,
                    });
                    sum += documents;
                }
            }
            sum
        };
    let mut known = own;
    if leeway == Leeway::Completions || (leeway == Leeway::Typos && own == 0 && letters >= 3) {
        let completions = |field: Field| commonest(corpus, field, &Prefix(word), |_| true);
        let in_titles = completions(TITLE)?;
        // A letter or two begin words in nearly every body, so titles alone answer them while they can.
        let titles_only = letters == 1 || (letters == 2 && in_titles.len() >= COMPLETIONS);
        known += guess(in_titles, (COMPLETIONS, FEW_DOCUMENTS), 0.5, titles_only);
        if !titles_only {
            known += guess(completions(TEXT)?, (COMPLETIONS, FEW_DOCUMENTS), 0.5, false);
        }
    }
    if leeway != Leeway::Inflections
        && known < SURELY_MEANT
        && letters >= 4
        && word.chars().all(char::is_alphabetic)
    {
        static ONE: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        static TWO: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
        let mut near = commonest(corpus, TEXT, &Near(ONE.build_dfa(word)), |_| true)?;
        if near.is_empty() && known == 0 && (8..=20).contains(&letters) {
            near = commonest(corpus, TEXT, &Near(TWO.build_dfa(word)), |_| true)?;
        }
        // Real text holds typos too, so a word that was found still yields to a much commoner neighbour.
        near.retain(|(_, documents)| *documents > 4 * known);
        guess(near, (CORRECTIONS, 0), 0.4, false);
    }
    Ok(spellings)
}

/// The indexed words with the same stem, and in how many documents each is.
fn inflections(corpus: &Corpus, word: &str) -> Result<Vec<(String, u32)>> {
    let algorithm = match word {
        _ if word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            Algorithm::English
        }
        _ if word.len() >= 6 && word.chars().all(|letter| ('а'..='я').contains(&letter)) => {
            Algorithm::Russian
        }
        _ => {
            let term = Term::from_field_text(TEXT, word);
            let counts = corpus
                .segments
                .iter()
                .map(|segment| Ok(segment.reader.inverted_index(TEXT)?.doc_freq(&term)?));
            return Ok(vec![(word.to_owned(), counts.sum::<Result<u32>>()?)]);
        }
    };
    let stemmer = Stemmer::new(algorithm);
    let stem = stemmer.stem(word);
    // A stem's last letter may differ in its words: `retri` for `retry`, `cache` for `caching`, `probabl` for `probability`.
    let root = stem
        .strip_suffix(['i', 'e'])
        .or(stem.strip_suffix('l').filter(|root| root.ends_with('b')));
    let root = root.unwrap_or(&stem);
    let start = if word.starts_with(root) { root } else { word };
    let endings = Endings {
        prefix: Prefix(start),
        word: word.as_bytes(),
    };
    commonest(corpus, TEXT, &endings, |other| {
        other == word || stemmer.stem(other) == stem
    })
}

/// The words of a field that the automaton and `keep` accept, those in most documents first.
fn commonest<A>(
    corpus: &Corpus,
    field: Field,
    automaton: &A,
    keep: impl Fn(&str) -> bool,
) -> Result<Vec<(String, u32)>>
where
    A: Automaton<State: Clone>,
{
    let mut counts: HashMap<String, Option<u32>> = HashMap::new();
    for segment in &corpus.segments {
        let index = segment.reader.inverted_index(field)?;
        let mut terms = index.terms().search(automaton).into_stream()?;
        while terms.advance() {
            let word = str::from_utf8(terms.key())?;
            match counts.get_mut(word) {
                Some(count) => *count = count.map(|count| count + terms.value().doc_freq),
                None => drop(counts.insert(
                    word.to_owned(),
                    keep(word).then_some(terms.value().doc_freq),
                )),
            }
        }
    }
    let mut words: Vec<(String, u32)> = counts
        .into_iter()
        .filter_map(|(word, count)| Some((word, count?)))
        .collect();
    let order =
        |a: &(String, u32), b: &(String, u32)| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0));
    if words.len() > 64 {
        words.select_nth_unstable_by(64, order);
        words.truncate(64);
    }
    words.sort_unstable_by(order);
    Ok(words)
}

/// Accepts the words that begin with this. Its state is the number of bytes read.
struct Prefix<'a>(&'a str);

impl Automaton for Prefix<'_> {
    type State = Option<usize>;

    fn start(&self) -> Self::State {
        Some(0)
    }

    fn is_match(&self, read: &Self::State) -> bool {
        *read >= Some(self.0.len())
    }

    fn can_match(&self, read: &Self::State) -> bool {
        read.is_some()
    }

    fn accept(&self, read: &Self::State, byte: u8) -> Self::State {
        let read = (*read)?;
        self.0
            .as_bytes()
            .get(read)
            .is_none_or(|wanted| *wanted == byte)
            .then_some(read + 1)
    }
}

/// Accepts a root followed by what may be an ending, which spares the stemmer most words that begin so.
struct Endings<'a> {
    prefix: Prefix<'a>,
    /// It is accepted whatever its ending.
    word: &'a [u8],
}

impl Automaton for Endings<'_> {
    /// With the last byte read.
    type State = (Option<usize>, u8);

    fn start(&self) -> Self::State {
        (Some(0), 0)
    }

    fn is_match(&self, (read, _): &Self::State) -> bool {
        self.prefix.is_match(read)
    }

    fn can_match(&self, (read, _): &Self::State) -> bool {
        read.is_some()
    }

    fn accept(&self, (read, last): &Self::State, byte: u8) -> Self::State {
        let root = self.prefix.0.as_bytes();
        let may_go_on = |read: &usize| match read.saturating_sub(root.len()) {
            _ if self.word.get(*read) == Some(&byte) => true,
            1 if byte.is_ascii() => {
                begins_ending(*last, byte) || (root.last() == Some(last) && b"ei".contains(&byte))
            }
            added => added < LONGEST_ENDING && !byte.is_ascii_digit(),
        };
        (self.prefix.accept(&read.filter(may_go_on), byte), byte)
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

/// Accepts the words within an edit distance.
struct Near(DFA);

impl Automaton for Near {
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
