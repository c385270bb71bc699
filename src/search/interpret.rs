//! Decides what in a query only looks like syntax. Pasted commands, errors and questions are full of dashes, quotes and
//! colons, and the library shows which of them are text.

use std::{collections::HashSet, mem};

use anyhow::Result;

use super::{
    corpus::Corpus,
    meaning::Problem,
    options, phrases,
    query::{Clause, Query, SHORT_QUERY, WrongFilter},
    rank,
};

/// How a query was read, where that is not what its syntax says. All of it is as it was typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    /// Words after a dash that were looked for, and not left out.
    pub options: Vec<String>,
    /// Words after a dash that left out hits, though they look like options.
    pub doubtful_exclusions: Vec<String>,
    /// Phrases that no text has, whose words were looked for.
    pub missing_phrases: Vec<String>,
    /// Phrases in a sentence, which a hit need not have.
    pub optional_phrases: Vec<String>,
    /// Filters with a value that cannot be, which were looked for as text.
    pub wrong_filters: Vec<WrongFilter>,
    /// Filters with a value that nothing has, which were looked for as text.
    pub unused_filters: Vec<String>,
    /// The first label that a filter asks for and nothing has.
    pub unknown_label: Option<String>,
    /// Why it was searched for by its words only.
    pub meaning_problem: Option<Problem>,
}

pub enum Interpretation {
    Understood(Box<Query>, Box<Note>),
    /// The filter was plainly meant as one.
    Refused(WrongFilter),
}

pub fn interpret(corpus: &Corpus, typed: &Query) -> Result<Interpretation> {
    let mut query = typed.clone();
    let mut note = Note::default();
    for wrong in mem::take(&mut query.wrong_filters) {
        if !is_long(typed) && !some_text_has(corpus, &wrong.clause)? {
            return Ok(Interpretation::Refused(wrong));
        }
        query.clauses.push(wrong.clause.clone());
        note.wrong_filters.push(wrong);
    }
    read_unused_filters(corpus, &mut query, &mut note)?;
    read_options(corpus, &mut query, &mut note)?;
    query.clauses.sort_by_key(|clause| clause.position);
    read_phrases(corpus, &mut query, &mut note)?;
    Ok(Interpretation::Understood(Box::new(query), Box::new(note)))
}

fn is_long(query: &Query) -> bool {
    query.clauses.len() > SHORT_QUERY
}

fn some_text_has(corpus: &Corpus, clause: &Clause) -> Result<bool> {
    for form in phrases::forms(corpus, &clause.typed)? {
        if corpus.has_phrase(&form)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `tag:latest` is text if nothing has that tag and some text has those words.
fn read_unused_filters(corpus: &Corpus, query: &mut Query, note: &mut Note) -> Result<()> {
    for filter in mem::take(&mut query.filters) {
        if let Some(clause) = &filter.typed
            && !corpus.has_any_label(&filter.labels)?
            && some_text_has(corpus, clause)?
        {
            note.unused_filters.push(clause.typed.clone());
            query.clauses.push(clause.clone());
        } else {
            query.filters.push(filter);
        }
    }
    Ok(())
}

fn read_options(corpus: &Corpus, query: &mut Query, note: &mut Note) -> Result<()> {
    for clause in mem::take(&mut query.excluded) {
        if !clause.quoted && note.options.contains(&clause.typed) {
            continue;
        }
        if is_option(corpus, query, &clause)? {
            note.options.push(clause.typed.clone());
            query.clauses.push(clause);
        } else {
            if looks_like_an_option(corpus, &clause)? && leaves_out_hits(corpus, query, &clause)? {
                note.doubtful_exclusions.push(clause.typed.clone());
            }
            query.excluded.push(clause);
        }
    }
    Ok(())
}

/// It is written like `-fsSL`, or some text has it after a dash or two.
fn looks_like_an_option(corpus: &Corpus, dashed: &Clause) -> Result<bool> {
    match options::first_word(&dashed.typed) {
        Some(option) if !dashed.quoted => {
            let labels = [options::label(&option), options::long_label(&option)];
            Ok(dashed.is_identifier() || corpus.has_any_label(&labels)?)
        }
        _ => Ok(false),
    }
}

/// Whether some text has it along with another word of the query.
fn leaves_out_hits(corpus: &Corpus, query: &Query, dashed: &Clause) -> Result<bool> {
    let mut has_it = vec![false; corpus.alive.len()];
    rank::for_each_with_clause(corpus, dashed, |document| has_it[document] = true)?;
    let mut leaves_out = false;
    for clause in &query.clauses {
        rank::for_each_with_clause(corpus, clause, |document| leaves_out |= has_it[document])?;
    }
    Ok(leaves_out)
}

fn is_option(corpus: &Corpus, query: &Query, dashed: &Clause) -> Result<bool> {
    if dashed.quoted {
        return Ok(false);
    }
    let Some(option) = options::first_word(&dashed.typed) else {
        return Ok(false);
    };
    // Leaving out every text that has `a` or `1` is never what `ls -a` or `exit -1` means.
    if option.len() == 1 && dashed.words.len() == 1 {
        return Ok(true);
    }
    let earlier = query
        .clauses
        .iter()
        .filter(|clause| clause.position < dashed.position);
    let previous = earlier.max_by_key(|clause| clause.position);
    let label = options::label(&option);
    match previous.and_then(|clause| options::last_word(&clause.typed)) {
        Some(command) if corpus.has_any_label(&[options::label_after(&command, &option)])? => {
            Ok(true)
        }
        Some(_) if !is_long(query) => some_text_has_all(corpus, query, &label),
        // A long paste may have had a line break before the dash.
        _ => corpus.has_any_label(&[label]),
    }
}

/// Whether some text has the label, and every word of the query too.
fn some_text_has_all(corpus: &Corpus, query: &Query, label: &str) -> Result<bool> {
    let mut holders = HashSet::new();
    corpus.for_each_with_label(label, |document| {
        holders.insert(document);
    })?;
    for clause in query.clauses.iter().filter(|it| !it.words.is_empty()) {
        if holders.is_empty() {
            break;
        }
        let earlier = mem::take(&mut holders);
        rank::for_each_with_clause(corpus, clause, |document| {
            holders.extend(earlier.get(&document));
        })?;
    }
    Ok(!holders.is_empty())
}

/// A query of nothing but phrases is taken at its word.
fn read_phrases(corpus: &Corpus, query: &mut Query, note: &mut Note) -> Result<()> {
    let is_plain = |clause: &Clause| !clause.quoted && !clause.words.is_empty();
    if query.clauses.iter().all(is_plain) || !query.clauses.iter().any(is_plain) {
        return Ok(());
    }
    let is_sentence = is_long(query) && query.clauses.iter().any(Clause::is_stop_word);
    for clause in &mut query.clauses {
        if !clause.quoted || clause.words.is_empty() {
            continue;
        }
        if !some_text_has(corpus, clause)? {
            note.missing_phrases.push(clause.typed.clone());
            clause.quoted = false;
        } else if is_sentence {
            note.optional_phrases.push(clause.typed.clone());
            clause.quoted = false;
        }
    }
    Ok(())
}
