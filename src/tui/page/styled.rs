//! Text with styles, in which each run knows its bytes in the document.
//! Outside text enters a page only through [`Styled`], which makes it safe.

use std::ops::Range;

use ratatui::{
    style::Style,
    text::{Line, Span},
};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::wrap;
use crate::{base::text, tui::theme};

const TAB: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Styled {
    text: String,
    runs: Vec<Run>,
    /// Where the last tab ended, which is at a tab stop.
    last_stop: usize,
}

#[derive(Clone, Debug)]
struct Run {
    range: Range<usize>,
    style: Style,
    /// What it shows of the document. Where the lengths are equal, that is byte for byte.
    source: Option<Range<usize>>,
}

/// One row of the page.
#[derive(Clone, Debug, Default)]
pub struct Row {
    text: Styled,
    pub sign: Option<Sign>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Added,
    Removed,
    Edited,
}

/// What stands at the left of a text's first row, and of its other rows.
#[derive(Clone, Default)]
pub struct Margin {
    pub first: Styled,
    pub rest: Styled,
}

impl Run {
    /// The part of it that lies in `range`.
    fn cut(&self, range: &Range<usize>) -> Self {
        let own = self.range.start.max(range.start)..self.range.end.min(range.end);
        let source = match &self.source {
            Some(source) if source.len() == self.range.len() => {
                let start = source.start + (own.start - self.range.start);
                Some(start..start + own.len())
            }
            source => source.clone(),
        };
        Self {
            range: own,
            style: self.style,
            source,
        }
    }

    fn is_exact(&self) -> bool {
        self.source
            .as_ref()
            .is_some_and(|source| source.len() == self.range.len())
    }
}

impl Styled {
    pub fn of(text: &str, style: Style) -> Self {
        let mut styled = Self::default();
        styled.push(text, style);
        styled
    }

    /// Adds text that is not from the document.
    pub fn push(&mut self, text: &str, style: Style) {
        self.push_from(text, style, None);
    }

    /// Adds text that starts at `offset` in the document.
    pub fn push_from(&mut self, text: &str, style: Style, offset: Option<usize>) {
        let source = |start: usize, length: usize| {
            offset.map(|offset| offset + start..offset + start + length)
        };
        if !text.contains('\t') && text::safe(text) == text {
            return self.push_run(text, style, source(0, text.len()));
        }
        for (start, grapheme) in text.grapheme_indices(true) {
            let own_source = source(start, grapheme.len());
            if grapheme == "\t" {
                let column = self.text[self.last_stop..]
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default()
                    .width();
                self.push_run(&" ".repeat(TAB - column % TAB), style, own_source);
                self.last_stop = self.text.len();
            } else {
                self.push_run(&text::safe(grapheme), style, own_source);
            }
        }
    }

    fn push_run(&mut self, safe_text: &str, style: Style, source: Option<Range<usize>>) {
        if safe_text.is_empty() {
            return;
        }
        let range = self.text.len()..self.text.len() + safe_text.len();
        self.text.push_str(safe_text);
        let run = Run {
            range,
            style,
            source,
        };
        if let Some(last) = self.runs.last_mut()
            && last.style == run.style
            && last.is_exact()
            && run.is_exact()
            && let (Some(last_source), Some(source)) = (&mut last.source, &run.source)
            && last_source.end == source.start
        {
            last.range.end = run.range.end;
            last_source.end = source.end;
        } else {
            self.runs.push(run);
        }
    }

    pub fn append(&mut self, other: &Self, range: Range<usize>) {
        let first = other
            .runs
            .partition_point(|run| run.range.end <= range.start);
        for run in other.runs[first..]
            .iter()
            .take_while(|run| run.range.start < range.end)
        {
            let piece = run.cut(&range);
            self.push_run(&other.text[piece.range], piece.style, piece.source);
        }
    }

    pub fn append_all(&mut self, other: &Self) {
        self.append(other, 0..other.text.len());
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    /// The rows of all its lines.
    pub fn rows(&self, width: usize) -> Vec<Range<usize>> {
        let mut rows = Vec::new();
        let mut start = 0;
        for line in self.text.split('\n') {
            rows.extend(wrap::rows(line, width).map(|row| start + row.start..start + row.end));
            start += line.len() + 1;
        }
        rows
    }
}

impl Margin {
    /// `mark` on the first row, and space under it.
    pub fn hanging(mark: &str, style: Style) -> Self {
        Self::under(Styled::of(mark, style))
    }

    pub fn under(first: Styled) -> Self {
        Self {
            rest: Styled::of(&" ".repeat(first.width()), theme::PLAIN),
            first,
        }
    }

    /// The text as rows beside this margin. A margin that would leave too little room runs into the text instead.
    pub fn wrap(&self, text: &Styled, width: usize) -> Vec<Row> {
        let own_width = self.first.width().max(self.rest.width());
        if own_width > 0 && own_width * 3 > width * 2 {
            let mut whole = self.first.clone();
            whole.append_all(text);
            return Self::default().wrap(&whole, width);
        }
        let mut rows = Vec::new();
        for range in text.rows(width - own_width) {
            let mut row = if rows.is_empty() {
                self.first.clone()
            } else {
                self.rest.clone()
            };
            row.append(text, range);
            rows.push(Row::from(row));
        }
        rows
    }
}

impl From<Styled> for Row {
    fn from(text: Styled) -> Self {
        Self { text, sign: None }
    }
}

impl Row {
    pub fn shows_edit(&self) -> bool {
        self.text
            .runs
            .iter()
            .any(|run| run.style == theme::ADDED || run.style == theme::REMOVED)
    }

    /// The bytes of the document from the first that it shows to the last.
    pub fn source(&self) -> Option<Range<usize>> {
        let sources = || self.text.runs.iter().filter_map(|run| run.source.as_ref());
        Some(
            sources().map(|source| source.start).min()?
                ..sources().map(|source| source.end).max()?,
        )
    }

    /// The byte of the document that is drawn in this column, or else the nearest one to its left.
    pub fn source_at(&self, column: usize) -> Option<usize> {
        let mut nearest = self.source()?.start;
        let mut used = 0;
        for run in &self.text.runs {
            for (index, grapheme) in self.text.text[run.range.clone()].grapheme_indices(true) {
                if let Some(source) = &run.source {
                    nearest = if run.is_exact() {
                        source.start + index
                    } else {
                        source.start
                    };
                }
                used += grapheme.width();
                if used > column {
                    return Some(nearest);
                }
            }
        }
        Some(nearest)
    }

    /// The row, with a style laid over each of these places of the document.
    pub fn line(&self, overlays: &[(Range<usize>, Style)]) -> Line<'_> {
        let mut spans = Vec::new();
        for run in &self.text.runs {
            let mut cuts = vec![run.range.start, run.range.end];
            if let (Some(source), true) = (&run.source, run.is_exact()) {
                let edges = overlays
                    .iter()
                    .flat_map(|(place, _)| [place.start, place.end]);
                cuts.extend(
                    edges
                        .filter(|edge| source.contains(edge))
                        .map(|edge| run.range.start + (edge - source.start)),
                );
            }
            cuts.retain(|cut| self.text.text.is_char_boundary(*cut));
            cuts.sort_unstable();
            cuts.dedup();
            for edges in cuts.windows(2) {
                let piece = run.cut(&(edges[0]..edges[1]));
                let mut style = piece.style;
                for (place, overlay) in overlays {
                    if piece
                        .source
                        .as_ref()
                        .is_some_and(|source| place.contains(&source.start))
                    {
                        style = style.patch(*overlay);
                    }
                }
                spans.push(Span::styled(&self.text.text[piece.range], style));
            }
        }
        Line::from(spans)
    }
}
