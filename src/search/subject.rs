//! Finds the items that are on a title's subject, where its common words would bring in many that are not.

use anyhow::Result;
use tantivy::{Term, schema::Field};

use super::{
    corpus::Corpus,
    filter::UNREVIEWED,
    index::schema::{TEXT, TITLE},
    variants::{self, Expansion},
    words,
};
use crate::base::id::Id;

/// A word is rare if no more items have it than this, or than one in `RARE_ONE_IN`.
const RARE_ITEMS: usize = 10;
const RARE_ONE_IN: usize = 200;
const WORD_LIMIT: usize = 16;

/// For each document, whether it is an item and none of `own`.
pub fn other_items(corpus: &Corpus, own: &[Id]) -> Result<Vec<bool>> {
    let mut is_other_item = corpus.alive.clone();
    corpus.for_each_with_label(UNREVIEWED, |document| is_other_item[document] = false)?;
    for id in own {
        corpus.for_each_with_id(*id, |document| is_other_item[document] = false)?;
    }
    Ok(is_other_item)
}

/// The items that have a rare word of the title, or half of its words in their own titles. `None` if it does not have
/// both rare and common words, since then nothing singles any item out. `own` are the subject's ids.
pub fn items_on(corpus: &Corpus, title: &str, own: &[Id]) -> Result<Option<Vec<Id>>> {
    let mut title_words = words::parts(title);
    title_words.retain(|word| !words::is_stop_word(word));
    title_words.truncate(WORD_LIMIT);
    title_words.sort();
    title_words.dedup();

    let is_other_item = other_items(corpus, own)?;
    let rare_limit = RARE_ITEMS.max(corpus.alive_count / RARE_ONE_IN);
    let mut on_subject = Vec::new();
    let mut has_common_word = false;
    let mut in_titles = Vec::new();
    for word in &title_words {
        let forms = variants::expand(corpus, word, Expansion::Inflections)?;
        let items_with_it = |field: Field| -> Result<Vec<usize>> {
            let mut found = Vec::new();
            for form in &forms {
                let term = Term::from_field_text(field, &form.word);
                corpus.for_each_posting(&term, |document, _| found.push(document))?;
            }
            found.retain(|document| is_other_item[*document]);
            found.sort();
            found.dedup();
            Ok(found)
        };
        in_titles.extend(items_with_it(TITLE)?);
        let in_texts = items_with_it(TEXT)?;
        if in_texts.len() > rare_limit {
            has_common_word = true;
        } else {
            on_subject.extend(in_texts);
        }
    }
    if on_subject.is_empty() || !has_common_word {
        return Ok(None);
    }

    in_titles.sort();
    for shared in in_titles.chunk_by(|a, b| a == b) {
        if 2 * shared.len() >= title_words.len() {
            on_subject.push(shared[0]);
        }
    }
    Ok(Some(
        on_subject
            .into_iter()
            .map(|document| corpus.id(document))
            .collect(),
    ))
}
