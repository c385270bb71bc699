//! Finds a query's terms in a text.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ops::Range,
};

use super::{prefilter::Prefilter, words::Words};

/// A term that a text has more often than this does not make a passage worth a visit by itself.
const FEW_MATCHES: usize = 20;
/// A passage reaches this far on either side of a scarce term, within its line.
const NEAR_BYTES: usize = 80;
/// Words are together if they start within this of each other, which is a sentence or two.
const TOGETHER_BYTES: usize = 200;
/// Bounds the work of finding which terms a huge text has.
const COVERAGE_MATCHES: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Highlighter {
    patterns_by_last_word: HashMap<String, Vec<Pattern>>,
    /// The most leading words in any pattern.
    longest_lead: usize,
    prefilter: Prefilter,
    /// The inverse document frequency of each term.
    idfs: Vec<f32>,
    /// The terms whose words are terms too.
    compounds: Vec<usize>,
}

/// One way to write a term: a word, or several side by side.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    /// The words before its last.
    lead: Vec<String>,
    term: usize,
}

pub(super) struct Match {
    pub range: Range<usize>,
    term: usize,
}

/// A word that was just read, and that a match may yet begin with.
struct RecentWord {
    folded: String,
    start: usize,
}

impl Highlighter {
    /// Adds a term that any one of these sequences of words stands for.
    pub(super) fn add_term(&mut self, forms: &[Vec<String>], idf: f32) {
        for form in forms {
            self.add_pattern(form);
        }
        self.idfs.push(idf);
    }

    /// The same for a term whose words have each been added already.
    pub(super) fn add_compound(&mut self, forms: &[Vec<String>], idf: f32) {
        self.compounds.push(self.idfs.len());
        self.add_term(forms, idf);
    }

    fn add_pattern(&mut self, words: &[String]) {
        let Some((last, lead)) = words.split_last() else {
            return;
        };
        for word in words {
            self.prefilter.add(word);
        }
        self.longest_lead = self.longest_lead.max(lead.len());
        let patterns = self.patterns_by_last_word.entry(last.clone()).or_default();
        patterns.push(Pattern {
            lead: lead.to_vec(),
            term: self.idfs.len(),
        });
    }

    pub fn is_empty(&self) -> bool {
        self.patterns_by_last_word.is_empty()
    }

    /// The stretches to highlight, in order and apart.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        merged_ranges(&self.find_matches(text, usize::MAX))
    }

    /// The same for the best passages only: those around a term that is scarce in this text.
    pub fn best_ranges(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.find_matches(text, usize::MAX);
        let mut counts = vec![0; self.idfs.len()];
        for found in &matches {
            counts[found.term] += 1;
        }
        let lowest_count = matches.iter().map(|found| counts[found.term]).min();
        let scarce = lowest_count.unwrap_or(0).max(FEW_MATCHES);

        let mut best = Vec::new();
        for line in
            matches.chunk_by(|one, next| !text[one.range.start..next.range.start].contains('\n'))
        {
            let scarce_starts: Vec<usize> = line
                .iter()
                .filter(|found| counts[found.term] <= scarce)
                .map(|found| found.range.start)
                .collect();
            for found in line {
                let start = found.range.start;
                let nearest = scarce_starts.partition_point(|other| other + NEAR_BYTES < start);
                if scarce_starts
                    .get(nearest)
                    .is_some_and(|other| *other <= start + NEAR_BYTES)
                {
                    best.push(found);
                }
            }
        }
        merged_ranges(best)
    }

    /// The first match of the rarest term in a text.
    pub(super) fn rarest_range(&self, text: &str) -> Option<Range<usize>> {
        let matches = self.find_matches(text, usize::MAX).into_iter();
        let rarest = matches.min_by(|a, b| self.idfs[b.term].total_cmp(&self.idfs[a.term]));
        rarest.map(|found| found.range)
    }

    /// The matches in order of their starts. It stops looking once it has `limit`.
    pub(super) fn find_matches(&self, text: &str, limit: usize) -> Vec<Match> {
        let mut matches = Vec::new();
        let mut recent = VecDeque::new();
        let mut folded = String::new();
        let mut position = 0;
        while matches.len() < limit
            && let Some(stretch) = self.prefilter.next_candidate(text, position)
        {
            // A word that the prefilter passed over breaks any sequence.
            let skipped = &text.as_bytes()[position..stretch.start];
            if skipped.iter().any(u8::is_ascii_alphanumeric) {
                recent.clear();
            }
            position = stretch.end;
            let mut words = Words::within(text, stretch);
            while matches.len() < limit
                && let Some(word) = words.next(&mut folded)
            {
                if let Some(patterns) = self.patterns_by_last_word.get(&folded) {
                    for pattern in patterns {
                        matches.extend(pattern.match_ending_with(&word.range, &recent));
                    }
                }
                if !word.is_whole_identifier && self.longest_lead > 0 {
                    if recent.len() == self.longest_lead {
                        recent.pop_front();
                    }
                    recent.push_back(RecentWord {
                        folded: folded.clone(),
                        start: word.range.start,
                    });
                }
            }
        }
        matches.sort_by_key(|found| found.range.start);
        matches
    }

    /// The share of the query that these texts have, with each word counted once, by its rarity.
    pub(super) fn coverage(&self, texts: impl Iterator<Item = String>) -> f32 {
        let mut worths = self.idfs.clone();
        for compound in &self.compounds {
            worths[*compound] = 0.0;
        }
        let mut held = vec![0.0; worths.len()];
        for text in texts {
            for found in self.find_matches(&text, COVERAGE_MATCHES) {
                held[found.term] = worths[found.term];
            }
        }
        held.iter().sum::<f32>() / worths.iter().sum::<f32>().max(f32::EPSILON)
    }

    /// Whether one short stretch of the text has all the terms that the whole of it has.
    pub(super) fn has_all_together(&self, text: &str) -> bool {
        let matches = self.find_matches(text, COVERAGE_MATCHES);
        let terms: HashSet<usize> = matches.iter().map(|found| found.term).collect();
        let mut last_starts = HashMap::new();
        matches.iter().any(|found| {
            last_starts.insert(found.term, found.range.start);
            let is_near = |start: &usize| found.range.start - start <= TOGETHER_BYTES;
            last_starts.len() == terms.len() && last_starts.values().all(is_near)
        })
    }

    /// How well these matches show the query. Each term counts once by its rarity, and repeats add a little.
    pub(super) fn score(&self, matches: &[Match]) -> f32 {
        let mut terms: Vec<usize> = matches.iter().map(|found| found.term).collect();
        terms.sort_unstable();
        let mut score = 0.0;
        for repeats in terms.chunk_by(|a, b| a == b) {
            let rarity = self.idfs[repeats[0]] + 0.1;
            score += rarity * (1.0 + 0.1 * (repeats.len() as f32).ln());
        }
        score
    }
}

fn merged_ranges<'a>(matches: impl IntoIterator<Item = &'a Match>) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for Match { range, .. } in matches {
        match ranges.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => ranges.push(range.clone()),
        }
    }
    ranges
}

impl Pattern {
    /// The match, if the words just before this pattern's last word are its lead.
    fn match_ending_with(
        &self,
        last_word: &Range<usize>,
        recent: &VecDeque<RecentWord>,
    ) -> Option<Match> {
        let first = recent.len().checked_sub(self.lead.len())?;
        let preceding = recent.range(first..).map(|word| &word.folded);
        if !preceding.eq(&self.lead) {
            return None;
        }
        let start = match recent.get(first) {
            Some(first_word) => first_word.start,
            None => last_word.start,
        };
        Some(Match {
            range: start..last_word.end,
            term: self.term,
        })
    }
}
