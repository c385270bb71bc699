//! Sets a card on a page of one width, once. Drawing then only copies the rows in view.

mod card;
mod code;
mod markdown;
mod styled;
mod table;
pub mod wrap;

use std::{ops::Range, sync::Arc};

use ratatui::text::{Line, Span};

pub use self::card::typeset;
use self::styled::Styled;
use super::theme;
use crate::{base::id::Id, present::card::Card, search::Highlighter};

/// All that a page depends on.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub card: Arc<Card>,
    pub width: usize,
    pub form: Form,
    pub likely_duplicate: Option<(Id, String)>,
    pub highlighter: Option<Highlighter>,
    /// Where in the body the best match is.
    pub opening: Option<usize>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.card, &other.card)
            && (self.width, self.form, self.opening) == (other.width, other.form, other.opening)
            && (&self.likely_duplicate, &self.highlighter)
                == (&other.likely_duplicate, &other.highlighter)
    }
}

/// How a card's texts are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// Changed text as a diff, and the rest rendered.
    #[default]
    Changes,
    /// The result alone, rendered.
    Rendered,
    /// The result alone, as it is stored.
    Source,
}

/// A quick page is made between a key and its frame: the start of each text, with no syntax colours.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Quick,
    Full,
}

#[derive(Default)]
pub struct Page {
    /// All the rows, each ended by a line break.
    content: Styled,
    /// For each row, where it ends and about where in the body it comes from.
    rows: Vec<(u32, u32)>,
    width: usize,
    pub matches: Vec<Range<usize>>,
    /// A full page would show more.
    pub is_rough: bool,
}

/// What stands at the left of a block's first row, and of its other rows.
#[derive(Clone, Default)]
struct Margin {
    first: Styled,
    rest: Styled,
}

impl Page {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Wraps the text beside its margin. `source` is where in the body it starts, or 0 outside the body.
    fn write(&mut self, margin: &Margin, text: &Styled, source: usize) {
        for (index, row) in text
            .rows(self.width.saturating_sub(margin.rest.width()))
            .enumerate()
        {
            self.content.append_all(if index == 0 {
                &margin.first
            } else {
                &margin.rest
            });
            self.content.append(text, row.clone());
            self.rows.push((
                self.content.text.len() as u32,
                if source > 0 { source + row.start } else { 0 } as u32,
            ));
            self.content.push_safe("\n", theme::PLAIN);
        }
    }

    /// One empty row between blocks.
    fn gap(&mut self) {
        if self.len() > 0 && !self.content.text.ends_with("\n\n") {
            self.write(&Margin::default(), &Styled::default(), 0);
        }
    }

    fn span_of(&self, row: usize) -> Range<usize> {
        row.checked_sub(1)
            .map_or(0, |above| self.rows[above].0 as usize + 1)..self.rows[row].0 as usize
    }

    pub fn row_of_match(&self, number: usize) -> Option<usize> {
        let start = self.matches.get(number)?.start;
        Some(
            self.rows
                .partition_point(|(end, _)| (*end as usize) < start),
        )
    }

    /// The match that is nearest to this place in the body.
    pub fn match_from(&self, offset: usize) -> usize {
        let row = self
            .rows
            .iter()
            .rposition(|(_, source)| (1..=offset + 1).contains(&(*source as usize)));
        let start = row.map_or(0, |row| self.span_of(row).start);
        self.matches
            .partition_point(|found| found.start < start)
            .min(self.matches.len().saturating_sub(1))
    }

    pub fn line(&self, row: usize, current_match: usize) -> Line<'_> {
        let mut spans = Vec::new();
        for (mut piece, style) in self.content.pieces(self.span_of(row)) {
            while !piece.is_empty() {
                let next = self
                    .matches
                    .partition_point(|found| found.end <= piece.start);
                let (end, style) = match self.matches.get(next) {
                    Some(found) if found.start > piece.start => (found.start, style),
                    Some(found) => (
                        found.end,
                        if next == current_match {
                            theme::CURRENT_MATCH
                        } else {
                            theme::MATCH
                        },
                    ),
                    None => (piece.end, style),
                };
                spans.push(Span::styled(
                    &self.content.text[piece.start..end.min(piece.end)],
                    style,
                ));
                piece.start = end;
            }
        }
        Line::from(spans)
    }
}
