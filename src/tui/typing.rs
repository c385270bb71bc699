//! Keeps what is being typed in the store.

use anyhow::Result;
use ratatui_textarea::{DataCursor, TextArea};

use super::state::{App, Dialog, Prompt, text_of};
use crate::{redact, review::Workspace};

/// A longer text is kept when typing pauses, not after each key.
const SMALL_TEXT: usize = 16 * 1024;

impl App {
    /// Stores the text being typed, so that a crash cannot lose it. The runtime calls this between keys.
    pub fn keep_typing(&mut self, workspace: &Workspace, is_idle: bool) -> Result<()> {
        let due = |area: &TextArea, is_dirty: &mut bool| {
            let is_due = *is_dirty
                && (is_idle || area.lines().iter().map(String::len).sum::<usize>() < SMALL_TEXT);
            *is_dirty &= !is_due;
            is_due.then(|| redact::unfinished(&text_of(area), cursor_offset(area)))
        };
        match &mut self.dialog {
            Some(Dialog::Prompt(Prompt {
                area,
                unsent: Some(unsent),
                is_dirty,
                ..
            })) => due(area, is_dirty)
                .map_or(Ok(()), |text| workspace.store.keep_unsent(*unsent, &text)),
            Some(Dialog::Editor(editor)) => due(&editor.area, &mut editor.is_dirty)
                .map_or(Ok(()), |text| editor.edit.keep(&workspace.store, &text)),
            _ => Ok(()),
        }
    }
}

fn cursor_offset(area: &TextArea) -> usize {
    let DataCursor(row, column) = area.cursor();
    let above: usize = area.lines()[..row].iter().map(|line| line.len() + 1).sum();
    above
        + area.lines()[row]
            .chars()
            .take(column)
            .map(char::len_utf8)
            .sum::<usize>()
}
