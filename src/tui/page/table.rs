//! A Markdown table, fitted to the page by wrapping its widest columns.

use pulldown_cmark::Alignment;
use unicode_width::UnicodeWidthStr;

use super::styled::Styled;
use crate::tui::theme;

const SEPARATOR: &str = " │ ";
const NARROWEST: usize = 4;

pub struct Table {
    alignments: Vec<Alignment>,
    rows: Vec<Vec<Styled>>,
    open_row: Vec<Styled>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self {
            alignments,
            rows: Vec::new(),
            open_row: Vec::new(),
        }
    }

    pub fn add_cell(&mut self, cell: Styled) {
        self.open_row.push(cell);
    }

    pub fn end_row(&mut self, surplus: Option<&Styled>) {
        self.open_row
            .resize(self.alignments.len(), Styled::default());
        self.open_row
            .last_mut()
            .zip(surplus)
            .into_iter()
            .for_each(|(last, surplus)| last.append_all(surplus));
        self.rows.push(std::mem::take(&mut self.open_row));
    }

    fn widths(&self, available: usize) -> Vec<usize> {
        let widest = |column: usize| {
            self.rows
                .iter()
                .map(|row| row[column].width())
                .max()
                .unwrap_or(0)
        };
        let natural: Vec<usize> = (0..self.alignments.len()).map(widest).collect();
        let room = available.saturating_sub(SEPARATOR.width() * natural.len().saturating_sub(1));
        let fits = |cap: &usize| natural.iter().map(|width| width.min(cap)).sum::<usize>() <= room;
        // With too many columns no cap fits, and the page wraps each row whole.
        let cap = (NARROWEST..=room)
            .rev()
            .find(fits)
            .unwrap_or(available.max(1));
        natural.into_iter().map(|width| width.min(cap)).collect()
    }

    pub fn lines(&self, available: usize) -> Vec<Styled> {
        let (widths, mut lines) = (self.widths(available), Vec::new());
        for (index, row) in self.rows.iter().enumerate() {
            let wrapped: Vec<Vec<_>> = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| cell.rows(*width).collect())
                .collect();
            for depth in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = Styled::default();
                for (column, cell) in row.iter().enumerate() {
                    let piece = wrapped[column].get(depth).cloned().unwrap_or(0..0);
                    let slack = widths[column].saturating_sub(cell.text[piece.clone()].width());
                    let before = match self.alignments[column] {
                        Alignment::Right => slack,
                        Alignment::Center => slack / 2,
                        Alignment::Left | Alignment::None => 0,
                    };
                    line.push_safe(if column == 0 { "" } else { SEPARATOR }, theme::FAINT);
                    line.push_safe(&" ".repeat(before), theme::PLAIN);
                    line.append(cell, piece);
                    line.push_safe(&" ".repeat(slack - before), theme::PLAIN);
                }
                lines.push(line);
            }
            if index == 0 {
                lines.push(Styled::of(
                    &widths
                        .iter()
                        .map(|width| "─".repeat(*width))
                        .collect::<Vec<_>>()
                        .join("─┼─"),
                    theme::FAINT,
                ));
            }
        }
        lines
    }
}
