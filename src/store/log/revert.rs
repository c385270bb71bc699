//! Undoing one change in the log, by appending its inverse.

use anyhow::{Context, Result};
use rusqlite::params;

use super::{Change, UndoState};
use crate::{
    base::id::Id,
    store::{DraftState, Status, Tx, item_row::ItemRow},
};

impl Tx<'_> {
    /// Appends the inverse of a change.
    pub fn revert(&self, change: &Change) -> Result<()> {
        self.set_subject(change.subject);
        self.mark_undone(change)?;
        if change.is_draft {
            return self.revert_draft(change);
        }
        let current = self.item_row(change.record)?;
        self.undo_write(
            change.record,
            change.earlier_row(current.as_ref())?.as_ref(),
        )
    }

    pub(in crate::store) fn mark_undone(&self, change: &Change) -> Result<()> {
        self.set_undo_state(change.seq, UndoState::Undone)
    }

    fn set_undo_state(&self, seq: i64, state: UndoState) -> Result<()> {
        let sql = "UPDATE changes SET undo_state = ? WHERE seq = ?";
        self.execute(sql, params![state, seq])?;
        Ok(())
    }

    fn revert_draft(&self, change: &Change) -> Result<()> {
        let id = change.record;
        let current = self
            .draft_state(id)?
            .with_context(|| format!("draft {id} is missing"))?;
        let earlier = match &change.before {
            Some(before) => serde_json::from_str(before)?,
            // The inverse of making a draft is declining it.
            None => DraftState {
                status: Status::Declined,
                ..current
            },
        };
        self.log_draft(id, Some(current))?;
        self.set_undo_state(self.last_change()?, UndoState::IsAnUndo)?;
        self.put_draft_state(id, earlier)
    }

    /// Writes or removes an item's row as part of an undo.
    pub(in crate::store) fn undo_write(&self, id: Id, row: Option<&ItemRow>) -> Result<()> {
        let before = match (self.item_row(id)?, row) {
            (Some(current), Some(next)) => Some(current.without_long_lists(next)),
            (current, _) => current,
        };
        self.log_item(id, before.as_ref())?;
        self.set_undo_state(self.last_change()?, UndoState::IsAnUndo)?;
        self.put_item_row(id, row)
    }
}
