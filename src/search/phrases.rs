//! The sequences of indexed words that a phrase stands for, whatever its case.
//!
//! The index holds `GitHub` as `github` and as `git`, `hub` in two positions, but `github` in one.
//! So each word of a phrase is tried whole and in parts.

use anyhow::Result;

use super::{corpus::Corpus, words};

/// Bounds the work on a phrase full of such words.
const FORM_LIMIT: usize = 16;
/// A longer phrase is looked for only as it was typed.
const LONGEST_VARIED_PHRASE: usize = 32;
/// Words past this many are left out.
const WORD_LIMIT: usize = 256;
const LONGEST_SPLIT_BYTES: usize = 24;

/// The phrase as it was typed comes first.
pub fn forms(corpus: &Corpus, phrase: &str) -> Result<Vec<Vec<String>>> {
    let mut typed_words = words::parts_by_word(phrase);
    typed_words.truncate(WORD_LIMIT);
    let mut forms = vec![Vec::new()];
    for parts in &typed_words {
        let mut readings = vec![parts.clone()];
        if forms.len() < FORM_LIMIT && typed_words.len() <= LONGEST_VARIED_PHRASE {
            let whole = parts.concat();
            if parts.len() > 1 {
                readings.push(vec![whole.clone()]);
            }
            if typed_words.len() > 1 {
                let splits = splits(corpus, &whole)?;
                readings.extend(splits.into_iter().filter(|split| split != parts));
            }
        }
        append_readings(&mut forms, &readings);
    }
    Ok(forms)
}

/// Continues each form with each reading of the next word.
fn append_readings(forms: &mut Vec<Vec<String>>, readings: &[Vec<String>]) {
    if let [only] = readings {
        for form in forms {
            form.extend_from_slice(only);
        }
        return;
    }
    for form in std::mem::take(forms) {
        for reading in readings {
            forms.push([&form[..], reading].concat());
        }
    }
}

/// The ways in which some document has this word in two parts.
fn splits(corpus: &Corpus, word: &str) -> Result<Vec<Vec<String>>> {
    let mut splits = Vec::new();
    if word.len() > LONGEST_SPLIT_BYTES || words::is_stop_word(word) {
        return Ok(splits);
    }
    for (middle, _) in word.char_indices().skip(1) {
        let (first, second) = word.split_at(middle);
        if corpus.has_identifier(word, first, second)? {
            splits.push(vec![first.to_owned(), second.to_owned()]);
        }
    }
    Ok(splits)
}
