//! Finds a query's words in a text, and picks the section and snippet that show them best.

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
};

use serde::Serialize;

use super::{sieve::Sieve, words::Words};
use crate::base::text;

const SNIPPET_BYTES: usize = 180;
const LEAD_BYTES: usize = 30;
/// A snippet is chosen from this many matches at most, which bounds the work on a huge text.
const MATCH_LIMIT: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Highlighter {
    /// By a pattern's last word: the words before it, and the term that it stands for.
    patterns: HashMap<String, Vec<(Vec<String>, usize)>>,
    /// The most words before the last in any pattern.
    longest_lead: usize,
    sieve: Sieve,
    rarities: Vec<f32>,
}

pub struct Match {
    pub range: Range<usize>,
    term: usize,
}

/// A `##` heading and the bytes from it to the next. Text before the first heading has an empty one.
pub struct Section<'a> {
    pub heading: &'a str,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Excerpt {
    pub section: Option<String>,
    pub snippet: String,
    /// Byte ranges of the snippet, as `[start, end]`.
    pub highlights: Vec<[usize; 2]>,
    /// Where in the body the snippet's first match is.
    #[serde(skip)]
    pub offset: Option<usize>,
}

impl Highlighter {
    pub(super) fn add_words(&mut self, spellings: impl Iterator<Item = String>, rarity: f32) {
        spellings.for_each(|word| self.add_pattern(&[word]));
        self.rarities.push(rarity);
    }

    pub(super) fn add_sequence(&mut self, forms: &[Vec<String>], rarity: f32) {
        forms.iter().for_each(|words| self.add_pattern(words));
        self.rarities.push(rarity);
    }

    fn add_pattern(&mut self, words: &[String]) {
        let Some((last, before)) = words.split_last() else {
            return;
        };
        words.iter().for_each(|word| self.sieve.add(word));
        self.longest_lead = self.longest_lead.max(before.len());
        self.patterns
            .entry(last.clone())
            .or_default()
            .push((before.to_vec(), self.rarities.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn find(&self, text: &str, limit: usize) -> Vec<Match> {
        let (mut folded, mut matches, mut read) = (String::new(), Vec::new(), 0);
        // The words just before this one, and where each starts.
        let mut run: VecDeque<(String, usize)> = VecDeque::new();
        while let Some(stretch) = self
            .sieve
            .next(text, read)
            .filter(|_| matches.len() < limit)
        {
            if text.as_bytes()[read..stretch.start]
                .iter()
                .any(u8::is_ascii_alphanumeric)
            {
                run.clear();
            }
            read = stretch.end;
            let mut words = Words::within(text, stretch);
            while let Some(word) = words.next(&mut folded).filter(|_| matches.len() < limit) {
                for (before, term) in self.patterns.get(&folded).into_iter().flatten() {
                    let Some(first) = run.len().checked_sub(before.len()) else {
                        continue;
                    };
                    if run.range(first..).map(|(word, _)| word).eq(before) {
                        let start = run.get(first).map_or(word.range.start, |(_, start)| *start);
                        matches.push(Match {
                            range: start..word.range.end,
                            term: *term,
                        });
                    }
                }
                if !word.is_whole && self.longest_lead > 0 {
                    run.drain(..usize::from(run.len() == self.longest_lead));
                    run.push_back((folded.clone(), word.range.start));
                }
            }
        }
        matches.sort_by_key(|found| found.range.start);
        matches
    }

    /// The stretches to highlight, in order and apart.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for Match { range, .. } in self.find(text, usize::MAX) {
            match ranges.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        ranges
    }

    /// Each term counts once by its rarity, and repeats add a little.
    fn worth(&self, matches: &[Match]) -> f32 {
        let mut terms: Vec<usize> = matches.iter().map(|found| found.term).collect();
        terms.sort_unstable();
        let term_worth = |same: &[usize]| {
            (self.rarities[same[0]] + 0.1) * (1.0 + 0.1 * (same.len() as f32).ln())
        };
        terms.chunk_by(|a, b| a == b).map(term_worth).sum()
    }

    pub fn excerpt(&self, body: &str) -> Excerpt {
        let matches = self.find(body, MATCH_LIMIT);
        let within = |range: Range<usize>| {
            let first_from = |at: usize| matches.partition_point(|found| found.range.start < at);
            &matches[first_from(range.start)..first_from(range.end)]
        };
        let section_worth = |section: &Section| {
            let heading = section.range.start..section.range.start + section.heading.len();
            self.worth(within(section.range.clone())) + 0.3 * self.worth(within(heading))
        };
        let matched = matches.last().map_or(0, |last| last.range.end);
        let section = best(
            sections(body).take_while(|section| section.range.start < matched),
            section_worth,
        );
        let range = section
            .as_ref()
            .map_or(0..body.len(), |section| section.range.clone());
        let starts = within(range.clone()).iter().map(|found| found.range.start);
        let offset = best(starts, |start| {
            self.worth(within(
                *start..range.end.min(start + SNIPPET_BYTES - LEAD_BYTES),
            ))
        });
        let snippet = snippet(
            &body[range.clone()],
            offset.map_or(0, |offset| offset - range.start),
        );
        Excerpt {
            section: section
                .map(|section| section.heading.to_owned())
                .filter(|heading| !heading.is_empty()),
            highlights: self
                .ranges(&snippet)
                .into_iter()
                .map(|range| [range.start, range.end])
                .collect(),
            snippet,
            offset,
        }
    }
}

impl Excerpt {
    /// The snippet in pieces, each with whether it is a match.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut edges = vec![0];
        edges.extend(
            self.highlights
                .iter()
                .flatten()
                .chain([&self.snippet.len()]),
        );
        edges
            .windows(2)
            .enumerate()
            .map(|(index, edge)| (&self.snippet[edge[0]..edge[1]], index % 2 == 1))
            .collect()
    }
}

/// The first of the worthiest.
fn best<T>(candidates: impl Iterator<Item = T>, worth: impl Fn(&T) -> f32) -> Option<T> {
    let weighed = candidates.map(|candidate| (worth(&candidate), candidate));
    weighed
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// One line of the text around `at`, cut between words.
fn snippet(text: &str, at: usize) -> String {
    let from = text::head(text, at.saturating_sub(LEAD_BYTES)).len();
    let lead = &text[from..at];
    let line_start = lead
        .rfind('\n')
        .map(|newline| from + newline + 1)
        .or((from == 0).then_some(0));
    let start = line_start.unwrap_or(from + lead.find(' ').map_or(0, |space| space + 1));
    let window = text::head(&text[start..], SNIPPET_BYTES);
    let is_cut = start + window.len() < text.trim_end().len();
    let end = window
        .rfind(char::is_whitespace)
        .filter(|space| is_cut && *space > SNIPPET_BYTES - 20)
        .unwrap_or(window.len());
    let dots = |shown: bool| if shown { "…" } else { "" };
    format!(
        "{}{}{}",
        dots(line_start.is_none()),
        text::one_line(&window[..end]),
        dots(is_cut)
    )
}

pub fn sections(body: &str) -> impl Iterator<Item = Section<'_>> {
    let (mut lines, mut at, mut in_code) = (body.split_inclusive('\n'), 0, false);
    let mut open = Some(("", 0));
    std::iter::from_fn(move || {
        let (heading, start) = open.take()?;
        for line in lines.by_ref() {
            at += line.len();
            in_code ^= line.starts_with("```") || line.starts_with("~~~");
            if let Some(next) = line.strip_prefix("## ").filter(|_| !in_code) {
                open = Some((text::head(next.trim(), 200), at - line.len()));
                return Some(Section {
                    heading,
                    range: start..at - line.len(),
                });
            }
        }
        Some(Section {
            heading,
            range: start..at,
        })
    })
    .filter(|section| !section.range.is_empty())
}
