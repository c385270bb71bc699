//! Finds the pending drafts whose text has a query's words.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    Clause, Engine, Query,
    corpus::Corpus,
    filter::UNREVIEWED,
    interpret::{Interpretation, interpret},
    rank,
};
use crate::{base::id::Id, store::Store};

impl Engine {
    /// The drafts with every word and none that is left out. No word is guessed at, since a verdict may be given on all
    /// of them. Only the filters that a list cannot test are applied.
    pub fn drafts_with(&mut self, store: &Store, query: &Query) -> Result<HashSet<Id>> {
        if query.clauses.is_empty() && !query.filters_by_fields() {
            return Ok(HashSet::new());
        }
        self.with_corpus(store, |corpus| drafts_with(corpus, query))
    }
}

fn drafts_with(corpus: &Corpus, typed: &Query) -> Result<HashSet<Id>> {
    let Interpretation::Understood(query, _) = interpret(corpus, typed)? else {
        return Ok(HashSet::new());
    };
    let having = |clause: &Clause| -> Result<HashSet<usize>> {
        let mut documents = HashSet::new();
        rank::for_each_with_clause(corpus, clause, |document| {
            documents.insert(document);
        })?;
        Ok(documents)
    };
    let mut drafts = Vec::new();
    corpus.for_each_with_label(UNREVIEWED, |document| drafts.push(document))?;
    for clause in &query.clauses {
        let wanted = having(clause)?;
        drafts.retain(|draft| wanted.contains(draft));
    }
    for clause in &query.excluded {
        let unwanted = having(clause)?;
        drafts.retain(|draft| !unwanted.contains(draft));
    }
    for filter in &query.filters {
        if filter.facet.is_known_to_lists() {
            continue;
        }
        let mut labelled = HashSet::new();
        for label in &filter.labels {
            corpus.for_each_with_label(label, |document| {
                labelled.insert(document);
            })?;
        }
        drafts.retain(|draft| filter.admits(labelled.contains(draft)));
    }
    Ok(drafts.into_iter().map(|draft| corpus.id(draft)).collect())
}
