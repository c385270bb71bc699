//! The runs of indexed words that a phrase stands for, whatever its case.
//!
//! The index holds `GitHub` as `github` and as `git`, `hub` in two positions, but `github` in one.
//! So each word of a phrase is tried whole and in parts.

use anyhow::Result;

use super::{corpus::Corpus, words};

/// Bounds the work on a phrase full of such words.
const FORM_LIMIT: usize = 16;
/// Words past this many are left out.
const WORD_LIMIT: usize = 256;
const LONGEST_SPLIT: usize = 24;

/// The phrase as it was typed comes first.
pub fn forms(corpus: &Corpus, phrase: &str) -> Result<Vec<Vec<String>>> {
    let mut runs = words::runs(phrase);
    runs.truncate(WORD_LIMIT);
    let mut forms = vec![Vec::new()];
    for parts in &runs {
        let mut ways = vec![parts.clone()];
        if forms.len() < FORM_LIMIT && runs.len() <= 2 * FORM_LIMIT {
            let whole = parts.concat();
            ways.extend((parts.len() > 1).then(|| vec![whole.clone()]));
            if runs.len() > 1 {
                ways.extend(
                    splits(corpus, &whole)?
                        .into_iter()
                        .filter(|split| split != parts),
                );
            }
        }
        match &ways[..] {
            [only] => forms
                .iter_mut()
                .for_each(|form| form.extend_from_slice(only)),
            _ => {
                forms = forms
                    .iter()
                    .flat_map(|form| ways.iter().map(|way| [&form[..], way].concat()))
                    .collect()
            }
        }
    }
    Ok(forms)
}

/// The ways in which some document has this word in two parts.
fn splits(corpus: &Corpus, word: &str) -> Result<Vec<Vec<String>>> {
    let mut splits = Vec::new();
    if word.len() <= LONGEST_SPLIT && !words::is_stop_word(word) {
        for (head, tail) in (1..word.len()).filter_map(|at| word.split_at_checked(at)) {
            if corpus.has_in_parts(word, head, tail)? {
                splits.push(vec![head.to_owned(), tail.to_owned()]);
            }
        }
    }
    Ok(splits)
}
