//! Picks the section and the snippet of a text that show a query best.

use std::ops::Range;

use serde::Serialize;

use super::{
    highlight::{Highlighter, Match},
    plain,
    sections::{self, Section},
};
use crate::base::text;

const SNIPPET_BYTES: usize = 180;
/// How much of a snippet may come before its first match.
const LEAD_BYTES: usize = 30;
/// How much shorter a snippet may get for ending between words.
const LAST_WORD_BYTES: usize = 20;
/// A snippet is chosen from this many matches at most, which bounds the work on a huge text.
const MATCH_LIMIT: usize = 2000;
/// A match in a heading counts this much on top of its one in the section.
const HEADING_WEIGHT: f32 = 0.3;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Excerpt {
    pub section: Option<String>,
    pub snippet: String,
    /// Byte ranges of the snippet, as `[start, end]`.
    pub highlights: Vec<[usize; 2]>,
    /// Where in the body the snippet's first match is, or else its passage begins.
    #[serde(skip)]
    pub offset: Option<usize>,
    /// The match in the snippet that says most, which a narrow view must keep.
    #[serde(skip)]
    pub focus: Option<Range<usize>>,
}

impl Excerpt {
    pub(super) fn new(body: &str, highlighter: &Highlighter) -> Self {
        let matches = highlighter.find_matches(body, MATCH_LIMIT);
        let section = best_section(body, &matches, highlighter);
        let shown = part_to_show(body, &section, &matches, highlighter);
        let offset = best_offset(&shown, &matches, highlighter);
        let offset_in_shown = offset.map_or(0, |offset| offset - shown.start);
        let snippet = snippet(&body[shown], offset_in_shown, highlighter);
        Self::with_snippet(snippet, &section, offset, highlighter)
    }

    /// Shows the passage from its best match, or else from its start. `None` if the range is no part of this body.
    pub(super) fn of_passage(
        body: &str,
        passage: &Range<usize>,
        highlighter: &Highlighter,
    ) -> Option<Self> {
        body.get(passage.clone())?;
        let mut sections = sections::sections_up_to(body, passage.end).into_iter();
        let section = sections.find(|section| section.range.contains(&passage.start))?;
        let mut shown = &body[passage.clone()];
        if passage.start == section.range.start && !section.heading.is_empty() {
            shown = shown
                .split_once('\n')
                .map_or(shown, |(_heading, rest)| rest);
        }
        shown = shown.trim_start();
        if shown.is_empty() {
            return None;
        }
        let matches = highlighter.find_matches(shown, MATCH_LIMIT);
        let offset_in_shown = best_offset(&(0..shown.len()), &matches, highlighter).unwrap_or(0);
        let offset = passage.end - shown.len() + offset_in_shown;
        let snippet = snippet(shown, offset_in_shown, highlighter);
        Some(Self::with_snippet(
            snippet,
            &section,
            Some(offset),
            highlighter,
        ))
    }

    fn with_snippet(
        snippet: String,
        section: &Section,
        offset: Option<usize>,
        highlighter: &Highlighter,
    ) -> Self {
        let ranges = highlighter.ranges(&snippet).into_iter();
        Self {
            section: match section.heading {
                "" => None,
                heading => Some(heading.to_owned()),
            },
            highlights: ranges.map(|range| [range.start, range.end]).collect(),
            focus: highlighter.rarest_range(&snippet),
            snippet,
            offset,
        }
    }

    /// The snippet in pieces, each with whether it is a match.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut pieces = Vec::new();
        let mut position = 0;
        for &[start, end] in &self.highlights {
            pieces.push((&self.snippet[position..start], false));
            pieces.push((&self.snippet[start..end], true));
            position = end;
        }
        pieces.push((&self.snippet[position..], false));
        pieces
    }
}

/// The first of the sections with the best matches. With no match, the whole body stands in.
fn best_section<'a>(body: &'a str, matches: &[Match], highlighter: &Highlighter) -> Section<'a> {
    let mut best = Section {
        heading: "",
        range: 0..body.len(),
    };
    let Some(last_match) = matches.last() else {
        return best;
    };
    // Headings far past the last match cannot change the snippet, so they are not looked for.
    let horizon = last_match.range.end + 2 * SNIPPET_BYTES;
    let mut best_score = 0.0;
    for section in sections::sections_up_to(body, horizon) {
        let heading = section.range.start..section.range.start + section.heading.len();
        let score = highlighter.score(starting_in(matches, &section.range))
            + HEADING_WEIGHT * highlighter.score(starting_in(matches, &heading));
        if score > best_score {
            best_score = score;
            best = section;
        }
    }
    best
}

/// A hit names its section, so the snippet repeats the heading only for a match that the rest cannot equal.
fn part_to_show(
    body: &str,
    section: &Section,
    matches: &[Match],
    highlighter: &Highlighter,
) -> Range<usize> {
    let whole = section.range.clone();
    if section.heading.is_empty() {
        return whole;
    }
    let Some(newline) = body[whole.clone()].find('\n') else {
        return whole;
    };
    let heading = whole.start..whole.start + newline;
    let rest = heading.end..whole.end;
    let score_in = |range: &Range<usize>| highlighter.score(starting_in(matches, range));
    if score_in(&heading) > score_in(&rest) {
        whole
    } else {
        rest
    }
}

/// The start of the first match in a section that begins the best snippet.
fn best_offset(
    section: &Range<usize>,
    matches: &[Match],
    highlighter: &Highlighter,
) -> Option<usize> {
    let mut best = None;
    let mut best_score = 0.0;
    for found in starting_in(matches, section) {
        let start = found.range.start;
        let shown = start..section.end.min(start + SNIPPET_BYTES - LEAD_BYTES);
        let score = highlighter.score(starting_in(matches, &shown));
        if score > best_score {
            best_score = score;
            best = Some(start);
        }
    }
    best
}

fn starting_in<'a>(matches: &'a [Match], range: &Range<usize>) -> &'a [Match] {
    let first = matches.partition_point(|found| found.range.start < range.start);
    let end = matches.partition_point(|found| found.range.start < range.end);
    &matches[first..end]
}

/// The text around `offset` as one plain line, cut between words.
fn snippet(text: &str, offset: usize, highlighter: &Highlighter) -> String {
    let lead_start = text::head(text, offset.saturating_sub(LEAD_BYTES)).len();
    let lead = &text[lead_start..offset];
    let mut start = lead_start;
    let mut opening = "";
    if let Some(newline) = lead.rfind('\n') {
        start += newline + 1;
    } else if lead_start > 0 {
        opening = "…";
        if let Some(space) = lead.find(' ') {
            start += space + 1;
        }
    }

    let mut shown = text::head(&text[start..], SNIPPET_BYTES);
    let mut closing = "";
    if start + shown.len() < text.trim_end().len() {
        closing = "…";
        if let Some(space) = shown.rfind(char::is_whitespace)
            && space > SNIPPET_BYTES - LAST_WORD_BYTES
        {
            shown = &shown[..space];
        }
    }
    let plain = plain::without_marks(shown, highlighter);
    format!("{opening}{}{closing}", text::one_line(&plain))
}
