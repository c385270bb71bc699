//! Keeps the screen whole where a terminal disagrees with us about the width of a character.
//!
//! Terminals differ on emoji sequences, on conjuncts and on whatever is newer than their tables. ratatui sends only the
//! cells that changed, and trusts the cursor to have moved as it expects, so one such character would shift its row and
//! leave letters behind. A row that has one is drawn afresh whenever it changes, with the cursor placed after each.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use crossterm::{
    cursor::{MoveTo, RestorePosition, SavePosition},
    queue,
    terminal::{Clear, ClearType},
};
use ratatui::{
    backend::{Backend, CrosstermBackend},
    buffer::{Buffer, Cell, CellWidth},
    layout::Rect,
};

#[derive(Default)]
pub struct DoubtfulRows {
    area: Rect,
    /// The rows of the latest frame that hold a doubtful character.
    on_screen: BTreeMap<u16, Vec<Cell>>,
    to_redraw: BTreeMap<u16, Vec<Cell>>,
}

impl DoubtfulRows {
    pub fn note_frame(&mut self, frame: &Buffer) {
        if frame.area != self.area {
            self.area = frame.area;
            self.on_screen.clear();
        }
        let rows = frame.content.chunks(usize::from(frame.area.width.max(1)));
        for (y, row) in (0..).zip(rows) {
            let earlier = self.on_screen.get(&y);
            if earlier.is_some_and(|earlier| earlier == row) {
                continue;
            }
            if row.iter().any(is_doubtful) {
                self.on_screen.insert(y, row.to_vec());
                self.to_redraw.insert(y, row.to_vec());
            } else if self.on_screen.remove(&y).is_some() {
                self.to_redraw.insert(y, row.to_vec());
            }
        }
    }

    /// Call it after the frame has been drawn in the usual way.
    pub fn redraw(&mut self, backend: &mut CrosstermBackend<impl Write>) -> io::Result<()> {
        if self.to_redraw.is_empty() {
            return Ok(());
        }
        queue!(backend, SavePosition)?;
        for (y, row) in std::mem::take(&mut self.to_redraw) {
            queue!(backend, MoveTo(0, y), Clear(ClearType::CurrentLine))?;
            let mut cells = Vec::new();
            let mut x: u16 = 0;
            while let Some(cell) = row.get(usize::from(x)) {
                cells.push((x, y, cell));
                x = x.saturating_add(cell.cell_width().max(1));
            }
            // Each call starts by placing the cursor.
            for run in cells.split_inclusive(|(_, _, cell)| is_doubtful(cell)) {
                backend.draw(run.iter().copied())?;
            }
        }
        queue!(backend, RestorePosition)
    }
}

fn is_doubtful(cell: &Cell) -> bool {
    let mut characters = cell.symbol().chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) => !has_agreed_width(only),
        _ => true,
    }
}

fn has_agreed_width(character: char) -> bool {
    match character {
        // Latin, Greek and Cyrillic.
        ' '..='\u{2ff}' | '\u{391}'..='\u{3c9}' | '\u{400}'..='\u{482}' => true,
        // Punctuation, arrows, mathematics, boxes, shapes, ticks and braille.
        '\u{2010}'..='\u{203a}' | '\u{2190}'..='\u{22ff}' | '\u{2500}'..='\u{25fc}' => true,
        '✓' | '✗' | '\u{2800}'..='\u{28ff}' => true,
        // Kana, Han and Hangul.
        '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fc}' => true,
        '\u{4e00}'..='\u{9fa5}' | '\u{ac00}'..='\u{d7a3}' => true,
        _ => false,
    }
}
