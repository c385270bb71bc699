//! A row of a Markdown table, fitted to the page by wrapping its widest columns.

use std::{collections::HashMap, ops::Range};

use unicode_width::UnicodeWidthStr;

use super::{
    paint::Painter,
    styled::{Row, Styled},
};
use crate::{
    document::{Change, Document, Shape},
    review::Comparison,
    tui::theme,
};

const SEPARATOR: &str = " │ ";
const NARROWEST: usize = 4;
/// Only this many rows are measured. A wider cell further down wraps.
const ROWS_MEASURED: usize = 200;

/// The widths of each table's columns. None for a table that does not fit, and is shown as it is written.
#[derive(Default)]
pub struct Widths(HashMap<TableKey, Option<Vec<usize>>>);

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct TableKey {
    is_old: bool,
    /// The block of its header.
    table: usize,
}

impl Widths {
    fn of(&mut self, document: &Document, key: TableKey, available: usize) -> Option<Vec<usize>> {
        self.0
            .entry(key)
            .or_insert_with(|| measure(document, key.table, available))
            .clone()
    }

    /// Gives a table of the old document the widths of the new one that it has become, so that their rows line up.
    pub fn align_old_rows_with(
        &mut self,
        comparison: &Comparison,
        change: &Change,
        available: usize,
    ) {
        let beside = |document: &Document, blocks: &Range<usize>| {
            let block = if blocks.is_empty() {
                blocks.start.checked_sub(1)?
            } else {
                blocks.start
            };
            table_of(document, block)
        };
        let (Some(old), Some(new)) = (
            beside(&comparison.old, &change.old_blocks),
            beside(&comparison.new, &change.new_blocks),
        ) else {
            return;
        };
        if cells_of(&comparison.old, old).len() == cells_of(&comparison.new, new).len() {
            let widths = self.of(
                &comparison.new,
                TableKey {
                    is_old: false,
                    table: new,
                },
                available,
            );
            self.0.insert(
                TableKey {
                    is_old: true,
                    table: old,
                },
                widths,
            );
        }
    }
}

fn table_of(document: &Document, block: usize) -> Option<usize> {
    match document.blocks().get(block)?.shape {
        Shape::TableRow { table, .. } | Shape::TableRule { table, .. } => Some(table),
        _ => None,
    }
}

/// Each without the spaces around its text.
fn cells_of(document: &Document, block: usize) -> Vec<Range<usize>> {
    let Some(Shape::TableRow { cells, .. }) =
        document.blocks().get(block).map(|block| &block.shape)
    else {
        return Vec::new();
    };
    let trim = |cell: &Range<usize>| {
        let text = &document.text()[cell.clone()];
        let start = cell.end - text.trim_start().len();
        start..start + text.trim().len()
    };
    document.cells(cells.clone()).iter().map(trim).collect()
}

fn paint_cells(painter: &mut Painter, is_header: bool) -> Vec<Styled> {
    let cells = cells_of(painter.document, painter.index);
    let mut painted = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        if is_header {
            painter.style(cell.clone(), theme::STRONG);
        }
        painter.mark_up(cell.clone());
        let mut text = Styled::default();
        painter.paint_to_end(cell.clone(), &mut text);
        // Words that were removed after the last cell have nowhere else to go.
        if index + 1 == cells.len() {
            let end = painter.block.range.end;
            painter.paint_to_end(end..end, &mut text);
        }
        painted.push(text);
    }
    painted
}

fn measure(document: &Document, table: usize, available: usize) -> Option<Vec<usize>> {
    let mut natural = vec![1; cells_of(document, table).len()];
    let rows = (table..document.blocks().len()).take(ROWS_MEASURED);
    for block in rows.take_while(|block| {
        document.blocks()[*block].range.start <= document.blocks()[table].extent.end
    }) {
        for (width, cell) in natural
            .iter_mut()
            .zip(paint_cells(&mut Painter::new(document, block), false))
        {
            *width = cell.width().max(*width);
        }
    }
    let room = available.checked_sub(SEPARATOR.width() * natural.len().checked_sub(1)?)?;
    let fits = |cap: &usize| natural.iter().map(|width| width.min(cap)).sum::<usize>() <= room;
    let cap = (NARROWEST..=room).rev().find(fits)?;
    Some(natural.into_iter().map(|width| width.min(cap)).collect())
}

/// None if the table cannot be drawn as one.
pub fn set(painter: &mut Painter, widths: &mut Widths, available: usize) -> Option<Vec<Row>> {
    let table = table_of(painter.document, painter.index)?;
    let key = TableKey {
        is_old: painter.is_old(),
        table,
    };
    let mut widths = widths.of(painter.document, key, available)?;
    if let Shape::TableRule { .. } = painter.block.shape {
        let rule: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
        return Some(vec![Styled::of(&rule.join("─┼─"), theme::FAINT).into()]);
    }
    let mut cells = paint_cells(painter, painter.index == table);
    cells.resize(widths.len(), Styled::default());
    // A cell with an edit in it is wider than its column, and takes what room the row has to spare.
    let mut spare = available
        .saturating_sub(widths.iter().sum::<usize>() + SEPARATOR.width() * (widths.len() - 1));
    for (width, cell) in widths.iter_mut().zip(&cells) {
        let extra = cell.width().saturating_sub(*width).min(spare);
        *width += extra;
        spare -= extra;
    }

    let wrapped: Vec<_> = cells
        .iter()
        .zip(&widths)
        .map(|(cell, width)| cell.rows(*width))
        .collect();
    let mut rows = Vec::new();
    for depth in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
        let mut row = Styled::default();
        for (column, cell) in cells.iter().enumerate() {
            let piece = wrapped[column].get(depth).cloned().unwrap_or_default();
            let padding =
                " ".repeat(widths[column].saturating_sub(cell.text()[piece.clone()].width()));
            if column > 0 {
                row.push(SEPARATOR, theme::FAINT);
            }
            if is_right_aligned(painter.document, table, column) {
                row.push(&padding, theme::PLAIN);
                row.append(cell, piece);
            } else {
                row.append(cell, piece);
                row.push(&padding, theme::PLAIN);
            }
        }
        rows.push(row.into());
    }
    Some(rows)
}

fn is_right_aligned(document: &Document, table: usize, column: usize) -> bool {
    match document.blocks().get(table + 1).map(|block| &block.shape) {
        Some(Shape::TableRule { right_aligned, .. }) => right_aligned.contains(&column),
        _ => false,
    }
}
