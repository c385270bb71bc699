//! Scores documents with BM25F, a word's spellings counting as one term, and puts them in order.

use anyhow::Result;
use tantivy::Term;

use super::{
    corpus::Corpus,
    highlight::Highlighter,
    phrases,
    query::{Clause, Query},
    schema::LABEL,
    spellings::{Leeway, Spelling, spellings},
    words,
};
use crate::base::{id::Id, origin::Origin, time};

/// BM25's usual saturation.
const K1: f32 = 1.2;
/// Factors, so that they settle close calls and cannot bury a clearly better hit.
const SESSION_BOOST: f32 = 1.12;
const PROJECT_BOOST: f32 = 1.06;
/// Words past this many in one clause are left out.
const WORD_LIMIT: usize = 32;

#[derive(Default)]
pub struct Ranking {
    pub top: Vec<(Id, f32)>,
    pub total: usize,
    pub highlighter: Highlighter,
    /// Labels in the filters that nothing has.
    pub unknown_labels: Vec<String>,
}

/// What is known of one document so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// How many clauses it has, and how many of those exactly.
    clauses: u8,
    exact_clauses: u8,
    /// The same for the words of the clause in hand.
    words: u8,
    exact_words: u8,
    has_sequence: bool,
}

struct Ranker<'a> {
    corpus: &'a Corpus,
    tallies: Vec<Tally>,
    admitted: Vec<bool>,
    /// For the term in hand: each document's weighted frequency, negative while it rests on guesses alone.
    frequencies: Vec<f32>,
    /// The documents that have anything of the clause in hand, some of them more than once.
    touched: Vec<u32>,
    ranking: Ranking,
}

/// `lenient` ranks by score alone however short the query is, and guesses at no word.
pub fn rank(
    corpus: &Corpus,
    query: &Query,
    here: &Origin,
    limit: usize,
    lenient: bool,
) -> Result<Ranking> {
    let documents = corpus.alive.len();
    let (tallies, frequencies) = (vec![Tally::default(); documents], vec![0.0; documents]);
    let (admitted, touched) = (corpus.alive.clone(), Vec::with_capacity(documents));
    let mut ranker = Ranker {
        corpus,
        tallies,
        frequencies,
        admitted,
        touched,
        ranking: Ranking::default(),
    };
    ranker.filter(query)?;
    let is_short = query.is_short() && !lenient;
    let is_stop = |clause: &Clause| {
        !clause.quoted && matches!(&clause.words[..], [word] if words::is_stop_word(word))
    };
    let clauses: Vec<&Clause> = query
        .clauses
        .iter()
        .filter(|clause| !clause.words.is_empty())
        .collect();
    let only_stop_words = clauses.iter().all(|clause| is_stop(clause));
    let mut wanted = 0;
    for (index, clause) in clauses.iter().enumerate() {
        let leeway = if lenient {
            Leeway::Inflections
        } else if is_short && query.open_ended && index + 1 == clauses.len() {
            Leeway::Completions
        } else {
            Leeway::Typos
        };
        if only_stop_words || !is_stop(clause) {
            ranker.score_clause(clause, leeway, is_short)?;
            wanted += 1;
        } else if is_short {
            // It cannot make a hit, but `impl Into` should still prefer `Into`.
            ranker.score_term(&[Spelling::exact(&clause.words[0], 1.0)], |_, _| {})?;
        }
    }
    ranker.boost(here)?;
    Ok(ranker.finish(query, is_short.then_some(wanted), limit))
}

fn saturated(frequency: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1)
}

impl Ranker<'_> {
    fn filter(&mut self, query: &Query) -> Result<()> {
        let corpus = self.corpus;
        for filter in &query.filters {
            let mut has = vec![false; self.admitted.len()];
            for label in &filter.labels {
                let mut is_known = false;
                corpus.postings(&Term::from_field_text(LABEL, label), |document, _| {
                    (has[document], is_known) = (true, true)
                })?;
                self.ranking
                    .unknown_labels
                    .extend((!is_known && !filter.negated).then(|| label.clone()));
            }
            self.admitted
                .iter_mut()
                .zip(has)
                .for_each(|(admitted, has)| *admitted &= has != filter.negated);
        }
        for clause in &query.excluded {
            let sequences = match &clause.words[..] {
                [word] if !clause.quoted => spellings(corpus, word, Leeway::Inflections)?
                    .into_iter()
                    .map(|one| vec![one.word])
                    .collect(),
                _ => phrases::forms(corpus, &clause.typed)?,
            };
            sequences.iter().try_for_each(|words| {
                corpus.phrase(words, |document| self.admitted[document] = false)
            })?;
        }
        Ok(())
    }

    fn score_clause(&mut self, clause: &Clause, leeway: Leeway, is_short: bool) -> Result<()> {
        let words = &clause.words[..clause.words.len().min(WORD_LIMIT)];
        let forms = if clause.quoted {
            phrases::forms(self.corpus, &clause.typed)?
        } else {
            vec![words.to_vec()]
        };
        let is_unspaced = |word: &String| word.starts_with(words::is_unspaced);
        let whole = (words.len() > 1 && !clause.quoted).then(|| words.concat());
        let count = |tally: &mut Tally, exact: bool| {
            tally.words += 1;
            tally.exact_words += u8::from(exact);
        };
        let mut needed = 0;
        for (index, word) in words.iter().enumerate() {
            let is_last = index + 1 == words.len();
            if is_unspaced(word) && words.len() > 1 {
                // With no dictionary, every pair of neighbours may be a word.
                if let Some(pair) = words
                    .get(index..index + 2)
                    .filter(|pair| is_unspaced(&pair[1]))
                {
                    self.score_sequence(&[pair.to_vec()], 1.0, count)?;
                }
            } else if words.len() == 1 || !words::is_stop_word(word) {
                let leeway = if words.len() == 1 || (is_last && leeway == Leeway::Completions) {
                    leeway
                } else {
                    Leeway::Inflections
                };
                let mut all = if clause.quoted {
                    vec![Spelling::exact(word, 1.0)]
                } else {
                    spellings(self.corpus, word, leeway)?
                };
                // `JavaScript` should find `javascript`, which has no parts.
                all.extend(whole.iter().map(|whole| Spelling::exact(whole, 0.5)));
                let rarity = self.score_term(&all, count)?;
                if !clause.quoted {
                    self.ranking
                        .highlighter
                        .add_words(all.into_iter().map(|spelling| spelling.word), rarity);
                }
                needed += 1;
            }
        }
        let is_sequence = words.len() > 1 || clause.quoted;
        if is_sequence {
            let mark = |tally: &mut Tally, _: bool| tally.has_sequence = true;
            let forms: Vec<_> = forms
                .into_iter()
                .chain(whole.map(|whole| vec![whole]))
                .collect();
            self.score_sequence(&forms, 0.5, mark)?;
        }
        let needed = if is_short && !words.iter().any(is_unspaced) {
            needed.max(1)
        } else {
            1
        };
        if clause.quoted {
            self.admitted
                .iter_mut()
                .zip(&self.tallies)
                .for_each(|(admitted, tally)| *admitted &= tally.has_sequence);
        }
        for document in self.touched.drain(..) {
            let tally = &mut self.tallies[document as usize];
            let is_exact = if is_sequence {
                tally.has_sequence
            } else {
                tally.exact_words > 0
            };
            tally.clauses += u8::from(is_exact || tally.words >= needed);
            tally.exact_clauses += u8::from(is_exact);
            (tally.words, tally.exact_words, tally.has_sequence) = (0, 0, false);
        }
        Ok(())
    }

    fn rarity(&self, documents: usize) -> f32 {
        (1.0 + ((self.corpus.size - documents) as f32 + 0.5) / (documents as f32 + 0.5)).ln()
    }

    /// Scores one term in all its spellings, and gives its rarity.
    fn score_term(
        &mut self,
        spellings: &[Spelling],
        note: impl Fn(&mut Tally, bool),
    ) -> Result<f32> {
        let (corpus, frequencies, first) = (self.corpus, &mut self.frequencies, self.touched.len());
        for spelling in spellings {
            for (field, weight, norms) in
                &corpus.weighted_fields()[..if spelling.titles_only { 1 } else { 2 }]
            {
                corpus.postings(
                    &Term::from_field_text(*field, &spelling.word),
                    |document, count| {
                        let before = frequencies[document];
                        if before == 0.0 {
                            self.touched.push(document as u32);
                        }
                        let sum = before.abs()
                            + count as f32 * weight * spelling.weight * norms[document];
                        frequencies[document] = if spelling.exact || before > 0.0 {
                            sum
                        } else {
                            -sum
                        };
                    },
                )?;
            }
        }
        let touched = self.touched[first..]
            .iter()
            .map(|document| *document as usize);
        let exact = touched
            .clone()
            .filter(|document| frequencies[*document] > 0.0)
            .count();
        // Left to itself, the optimiser moves the logarithm into the loop.
        let rarities =
            std::hint::black_box([touched.len(), exact].map(|documents| self.rarity(documents)));
        for document in touched {
            let frequency = std::mem::take(&mut self.frequencies[document]);
            let rarity = rarities[usize::from(frequency > 0.0)];
            self.tallies[document].score += rarity * saturated(frequency.abs());
            note(&mut self.tallies[document], frequency > 0.0);
        }
        Ok(rarities[0])
    }

    /// Scores words that stand side by side, in any of these forms, as one more term.
    fn score_sequence(
        &mut self,
        forms: &[Vec<String>],
        weight: f32,
        note: impl Fn(&mut Tally, bool),
    ) -> Result<()> {
        let mut found = Vec::new();
        forms
            .iter()
            .try_for_each(|words| self.corpus.phrase(words, |document| found.push(document)))?;
        found.sort();
        found.dedup();
        let rarity = self.rarity(found.len());
        // It occurs no more often than its scarcest word, which stands in for a count.
        let (corpus, frequencies) = (self.corpus, &mut self.frequencies);
        let mut scarcest = vec![f32::MAX; found.len()];
        for word in forms[0].iter().filter(|_| !found.is_empty()) {
            for (field, weight, norms) in corpus.weighted_fields() {
                corpus.postings(&Term::from_field_text(field, word), |document, count| {
                    frequencies[document] += count as f32 * weight * norms[document]
                })?;
            }
            scarcest
                .iter_mut()
                .zip(&found)
                .for_each(|(least, document)| *least = least.min(frequencies[*document]));
            frequencies.fill(0.0);
        }
        for (document, frequency) in found.into_iter().zip(scarcest) {
            self.tallies[document].score +=
                weight * rarity * saturated(frequency.max(corpus.text_norms[document]));
            note(&mut self.tallies[document], true);
            self.touched.push(document as u32);
        }
        self.ranking.highlighter.add_sequence(forms, rarity);
        Ok(())
    }

    fn boost(&mut self, here: &Origin) -> Result<()> {
        let session = here
            .session
            .iter()
            .map(|session| (format!("session:{session}"), SESSION_BOOST));
        session
            .chain([(format!("project:{}", here.project), PROJECT_BOOST)])
            .try_for_each(|(label, boost)| {
                self.corpus
                    .postings(&Term::from_field_text(LABEL, &label), |document, _| {
                        self.tallies[document].score *= boost
                    })
            })
    }

    /// With `wanted` clauses, the hits that have them all exactly come first, then those that have them all somehow.
    fn finish(self, query: &Query, wanted: Option<u8>, limit: usize) -> Ranking {
        let Self {
            corpus,
            tallies,
            admitted,
            mut ranking,
            ..
        } = self;
        let (browsing, timed) = (
            query.clauses.is_empty(),
            query.since.is_some() || query.before.is_some(),
        );
        let order = |a: &(i64, usize), b: &(i64, usize)| {
            b.0.cmp(&a.0)
                .then_with(|| corpus.id(b.1).cmp(&corpus.id(a.1)))
        };
        // Whatever is below the best hit that was dropped needs only counting.
        let (mut hits, mut floor) = (Vec::new(), i64::MIN);
        for (document, tally) in tallies.iter().enumerate().rev() {
            let is_hit = admitted[document] && (browsing || tally.clauses > 0);
            if is_hit && (!timed || query.admits_time(time::from_millis(corpus.created(document))))
            {
                let has_all = |had: u8| i64::from(Some(had) == wanted);
                let tier = 4 * has_all(tally.exact_clauses)
                    + 2 * has_all(tally.clauses)
                    + i64::from(tally.exact_clauses > 0 && wanted.is_some());
                // The bits of a positive float sort as the float does.
                let key = if browsing {
                    corpus.created(document)
                } else {
                    tier << 32 | i64::from(tally.score.to_bits())
                };
                ranking.total += 1;
                if key >= floor {
                    hits.push((key, document));
                    if hits.len() / 4 > limit {
                        floor = hits.select_nth_unstable_by(limit, order).1.0;
                        hits.truncate(limit);
                    }
                }
            }
        }
        hits.sort_unstable_by(order);
        hits.truncate(limit);
        ranking.top = hits
            .into_iter()
            .map(|(_, document)| (corpus.id(document), tallies[document].score))
            .collect();
        ranking
    }
}
