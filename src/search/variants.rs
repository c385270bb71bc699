//! The indexed words that a query's word stands for: its inflections, its completions and its likely corrections.
//!
//! The index holds words unstemmed, so that one dictionary serves all three, and phrases are exact.

use std::{collections::HashMap, ops::RangeInclusive};

use anyhow::Result;
use frostem::{Algorithm, Stemmer};
use tantivy::schema::Field;
use tantivy_fst::Automaton;

use super::{
    automata::{EditDistance, Prefix, RootWithEnding},
    corpus::Corpus,
    index::schema::{TEXT, TITLE},
    words,
};

const INFLECTION_WEIGHT: f32 = 0.8;
const SPLIT_WEIGHT: f32 = 0.8;
const LETTERS_TO_SPLIT: RangeInclusive<usize> = 4..=20;
const COMPLETIONS: GuessRule = GuessRule {
    weight: 0.5,
    words: 8,
    few_documents: 2000,
};
const CORRECTIONS: GuessRule = GuessRule {
    weight: 0.4,
    words: 4,
    few_documents: 0,
};
/// One look in the dictionary gives this many words at most.
const LOOKUP_LIMIT: usize = 64;
/// A word that is in this many documents is taken to be spelled as meant.
const SURELY_MEANT: u32 = 20;
const LETTERS_TO_COMPLETE_UNKNOWN: usize = 3;
const LETTERS_FOR_ONE_TYPO: usize = 4;
const LETTERS_FOR_TWO_TYPOS: RangeInclusive<usize> = 8..=20;

#[derive(Clone, Debug)]
pub struct Variant {
    pub word: String,
    /// What one occurrence counts for.
    pub weight: f32,
    pub fit: Fit,
    pub scope: Scope,
    /// The byte at which texts have it as two words, as `Wi-Fi` has `wifi`.
    pub split_at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// The word itself or an inflection of it.
    Exact,
    /// A completion, a correction or the word in two parts.
    Guess,
}

/// Where a variant is looked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Titles,
    Everywhere,
}

/// How far from a word its variants may be. Each step includes the ones before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Expansion {
    Inflections,
    /// Guess only if the word is rare or unknown.
    Typos,
    /// A rare word may be written in two parts, as an unknown one always may.
    Spellings,
    /// The word may be unfinished.
    Completions,
}

/// The commonest `words` guesses are taken, and more while all of them together are in few documents.
struct GuessRule {
    weight: f32,
    words: usize,
    few_documents: u32,
}

/// A word of the index, and how many documents have it.
struct IndexedWord {
    word: String,
    documents: u32,
}

impl Variant {
    pub fn exact(word: &str, weight: f32) -> Self {
        Self {
            word: word.to_owned(),
            weight,
            fit: Fit::Exact,
            scope: Scope::Everywhere,
            split_at: None,
        }
    }

    /// The words that stand side by side in a text that has it.
    pub fn words(&self) -> Vec<String> {
        match self.split_at {
            Some(middle) => vec![
                self.word[..middle].to_owned(),
                self.word[middle..].to_owned(),
            ],
            None => vec![self.word.clone()],
        }
    }
}

/// The word itself comes first.
pub fn expand(corpus: &Corpus, word: &str, expansion: Expansion) -> Result<Vec<Variant>> {
    let mut variants = vec![Variant::exact(word, 1.0)];
    let mut documents = 0;
    for inflection in inflections(corpus, word)? {
        documents += inflection.documents;
        if inflection.word != word {
            variants.push(Variant::exact(&inflection.word, INFLECTION_WEIGHT));
        }
    }
    if expansion == Expansion::Inflections {
        return Ok(variants);
    }

    let letters = word.chars().count();
    let is_unknown = documents == 0;
    let looks_unfinished = is_unknown && letters >= LETTERS_TO_COMPLETE_UNKNOWN;
    if expansion == Expansion::Completions || looks_unfinished {
        documents += add_completions(&mut variants, corpus, word)?;
    }
    let may_be_mistyped = documents < SURELY_MEANT
        && letters >= LETTERS_FOR_ONE_TYPO
        && word.chars().all(char::is_alphabetic);
    if may_be_mistyped {
        let corrections = corrections(corpus, word, documents)?;
        add_guesses(&mut variants, corrections, &CORRECTIONS, Scope::Everywhere);
    }
    let may_be_split = documents < SURELY_MEANT && (is_unknown || expansion != Expansion::Typos);
    if may_be_split && LETTERS_TO_SPLIT.contains(&letters) {
        add_splits(&mut variants, corpus, word)?;
    }
    Ok(variants)
}

/// Adds each way in which some text has the word in two parts.
fn add_splits(variants: &mut Vec<Variant>, corpus: &Corpus, word: &str) -> Result<()> {
    for (middle, _) in word.char_indices().skip(1) {
        let (first, second) = word.split_at(middle);
        // `to do` and `a head` are side by side by chance.
        let is_chance = ["a", "i", "the"].contains(&first)
            || (words::is_stop_word(first) && words::is_stop_word(second));
        if !is_chance
            && corpus.document_frequency(first)? > 0
            && corpus.has_phrase(&[first.to_owned(), second.to_owned()])?
        {
            variants.push(Variant {
                fit: Fit::Guess,
                split_at: Some(middle),
                ..Variant::exact(word, SPLIT_WEIGHT)
            });
        }
    }
    Ok(())
}

/// The words of `v1.0.21` without the `v`, or those of `1.0.21` with it.
pub fn respelled_version(words: &[String]) -> Option<Vec<String>> {
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    for (index, pair) in words.windows(2).enumerate() {
        if !pair[1].starts_with(|first: char| first.is_ascii_digit()) {
            continue;
        }
        let major = match pair[0].strip_prefix('v') {
            Some(number) if is_number(number) => number.to_owned(),
            None if is_number(&pair[0]) => format!("v{}", pair[0]),
            _ => continue,
        };
        let mut respelled = words.to_vec();
        respelled[index] = major;
        return Some(respelled);
    }
    None
}

/// Gives the number of documents that the new variants are in.
fn add_completions(variants: &mut Vec<Variant>, corpus: &Corpus, prefix: &str) -> Result<u32> {
    let in_titles = look_up(corpus, TITLE, &Prefix(prefix), |_| true)?;
    // A letter or two begin words in nearly every body, so titles alone answer them while they can.
    let scope = match prefix.chars().count() {
        1 => Scope::Titles,
        2 if in_titles.len() >= COMPLETIONS.words => Scope::Titles,
        _ => Scope::Everywhere,
    };
    let mut documents = add_guesses(variants, in_titles, &COMPLETIONS, scope);
    if scope == Scope::Everywhere {
        let in_texts = look_up(corpus, TEXT, &Prefix(prefix), |_| true)?;
        documents += add_guesses(variants, in_texts, &COMPLETIONS, scope);
    }
    Ok(documents)
}

/// Gives the number of documents that the new variants are in.
fn add_guesses(
    variants: &mut Vec<Variant>,
    guesses: Vec<IndexedWord>,
    rule: &GuessRule,
    scope: Scope,
) -> u32 {
    let mut added = 0;
    let mut documents = 0;
    for guess in guesses {
        if added >= rule.words && documents >= rule.few_documents {
            break;
        }
        if variants.iter().any(|known| known.word == guess.word) {
            continue;
        }
        added += 1;
        documents += guess.documents;
        variants.push(Variant {
            word: guess.word,
            weight: rule.weight,
            fit: Fit::Guess,
            scope,
            split_at: None,
        });
    }
    documents
}

/// What may have been meant by a word that was found in `own_documents` as it stands.
fn corrections(corpus: &Corpus, word: &str, own_documents: u32) -> Result<Vec<IndexedWord>> {
    let mut near = look_up(corpus, TEXT, &EditDistance::one(word), |_| true)?;
    let may_have_two_typos = LETTERS_FOR_TWO_TYPOS.contains(&word.chars().count());
    if near.is_empty() && own_documents == 0 && may_have_two_typos {
        near = look_up(corpus, TEXT, &EditDistance::two(word), |_| true)?;
    }
    // Real text holds typos too, so a word that was found still yields to a much commoner neighbour.
    near.retain(|neighbour| neighbour.documents > 4 * own_documents);
    Ok(near)
}

/// The indexed words with the same stem.
fn inflections(corpus: &Corpus, word: &str) -> Result<Vec<IndexedWord>> {
    let Some(stemmer) = stemmer_for(word) else {
        return Ok(vec![IndexedWord {
            word: word.to_owned(),
            documents: corpus.document_frequency(word)?,
        }]);
    };
    let stem = stemmer.stem(word);
    let mut root = root_of(&stem);
    if !word.starts_with(root) {
        root = word;
    }
    look_up(corpus, TEXT, &RootWithEnding { root, word }, |other| {
        other == word || stemmer.stem(other) == stem
    })
}

pub fn stem(word: &str) -> String {
    match stemmer_for(word) {
        Some(stemmer) => stemmer.stem(word).to_string(),
        None => word.to_owned(),
    }
}

/// Words of three letters or more are stemmed, if they look English or Russian.
fn stemmer_for(word: &str) -> Option<Stemmer> {
    if word.chars().count() < 3 {
        None
    } else if word.chars().all(|letter| letter.is_ascii_lowercase()) {
        Some(Stemmer::new(Algorithm::English))
    } else if word.chars().all(|letter| ('а'..='я').contains(&letter)) {
        Some(Stemmer::new(Algorithm::Russian))
    } else {
        None
    }
}

/// What all the words of a stem begin with. Its last letter may differ in them: `retri` is the stem of `retry`, `cache` of
/// `caching`, and `probabl` of `probability`.
fn root_of(stem: &str) -> &str {
    if stem.ends_with(['i', 'e']) || stem.ends_with("bl") {
        &stem[..stem.len() - 1]
    } else {
        stem
    }
}

/// The words of a field that the automaton and `keep` accept, those in most documents first.
fn look_up(
    corpus: &Corpus,
    field: Field,
    automaton: &impl Automaton<State: Clone>,
    keep: impl Fn(&str) -> bool,
) -> Result<Vec<IndexedWord>> {
    /// A rejected word is remembered too, so that `keep` runs once however many segments have it.
    enum Seen {
        Kept { documents: u32 },
        Rejected,
    }

    let mut seen: HashMap<String, Seen> = HashMap::new();
    for reader in corpus.readers() {
        let index = reader.inverted_index(field)?;
        let mut terms = index.terms().search(automaton).into_stream()?;
        while terms.advance() {
            let word = str::from_utf8(terms.key())?;
            let documents = terms.value().doc_freq;
            match seen.get_mut(word) {
                Some(Seen::Kept { documents: total }) => *total += documents,
                Some(Seen::Rejected) => {}
                None if keep(word) => {
                    seen.insert(word.to_owned(), Seen::Kept { documents });
                }
                None => {
                    seen.insert(word.to_owned(), Seen::Rejected);
                }
            }
        }
    }

    let mut words = Vec::new();
    for (word, seen) in seen {
        if let Seen::Kept { documents } = seen {
            words.push(IndexedWord { word, documents });
        }
    }
    let commonest_first = |a: &IndexedWord, b: &IndexedWord| {
        let by_word = || a.word.cmp(&b.word);
        b.documents.cmp(&a.documents).then_with(by_word)
    };
    if words.len() > LOOKUP_LIMIT {
        words.select_nth_unstable_by(LOOKUP_LIMIT, commonest_first);
        words.truncate(LOOKUP_LIMIT);
    }
    words.sort_unstable_by(commonest_first);
    Ok(words)
}
