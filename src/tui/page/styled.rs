//! Text with styles. Outside text enters a page only through [`Styled::push`], which makes it safe.

use std::ops::Range;

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::base::text;

const TAB: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Styled {
    pub text: String,
    /// Where each style ends.
    runs: Vec<(usize, Style)>,
    /// Where the last tab ended, which is at a tab stop.
    last_stop: usize,
}

impl Styled {
    pub fn of(text: &str, style: Style) -> Self {
        let mut styled = Self::default();
        styled.push(text, style);
        styled
    }

    pub fn push(&mut self, text: &str, style: Style) {
        for (index, piece) in text::safe(text).split('\t').enumerate() {
            if index > 0 {
                let column = self.text[self.last_stop..]
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default()
                    .width();
                self.push_safe(&"    "[column % TAB..], style);
                self.last_stop = self.text.len();
            }
            self.push_safe(piece, style);
        }
    }

    pub fn push_safe(&mut self, text: &str, style: Style) {
        self.text.push_str(text);
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((end, last)) if *last == style => *end = self.text.len(),
            _ => self.runs.push((self.text.len(), style)),
        }
    }

    pub fn append(&mut self, other: &Self, range: Range<usize>) {
        other
            .pieces(range)
            .for_each(|(piece, style)| self.push_safe(&other.text[piece], style));
    }

    pub fn append_all(&mut self, other: &Self) {
        self.append(other, 0..other.text.len());
    }

    /// A range cut where its style changes.
    pub fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Style)> {
        let mut start = range.start;
        self.runs[self.runs.partition_point(|(end, _)| *end <= range.start)..]
            .iter()
            .map_while(move |(end, style)| {
                let piece = start..range.end.min(*end);
                start = piece.end;
                (!piece.is_empty()).then_some((piece, *style))
            })
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    /// The rows of all its lines.
    pub fn rows(&self, width: usize) -> impl Iterator<Item = Range<usize>> {
        let mut next_line = 0;
        self.text.split('\n').flat_map(move |line| {
            let start = next_line;
            next_line += line.len() + 1;
            super::wrap::rows(line, width).map(move |row| start + row.start..start + row.end)
        })
    }
}
