//! Making one item of two that are the same, and taking one of them out again.
//!
//! A merge is logged even when it changes no field, together with what the newcomer brought. Undoing something older
//! then plays the later merges again without it, so it removes only what it brought itself.

use anyhow::{Context, Result};
use rusqlite::params;

use super::{Bodies, Change, Content, Item, NewItem, Store, Tx, content, item_row::ItemRow};
use crate::{
    base::id::Id,
    kind::{Fields, Kind},
    redact,
};

/// Something about to be saved, which the library may have already.
#[derive(Clone, Copy)]
pub struct Newcomer<'a> {
    pub kind: Kind,
    pub fields: &'a Fields,
    pub identity: Option<blake3::Hash>,
    pub project: &'a str,
    pub captured: bool,
}

/// A saved item that can take a newcomer without losing anything of either.
pub struct Merge {
    pub saved: Item,
    fields: Fields,
}

/// A merge in the log.
struct LoggedMerge {
    seq: i64,
    subject: Id,
    brought: Item,
}

impl<'a> Newcomer<'a> {
    pub fn of(content: &'a Content, project: &'a str) -> Self {
        Self {
            kind: content.kind,
            fields: content.fields(),
            identity: content.identity(),
            project,
            captured: false,
        }
    }

    /// The saved item's fields with this merged in, unless both must be kept. It is known to have the same identity.
    fn merged_into(&self, saved: &Item) -> Option<Fields> {
        let kind = self.kind;
        let are_captures = saved.captured && self.captured;
        if !are_captures && (kind.merge_key)(&saved.fields) != (kind.merge_key)(self.fields) {
            return None;
        }
        // The two together may pass a limit.
        (kind.check)((kind.merge)(&saved.fields, self.fields)?).ok()
    }
}

impl Store {
    /// The oldest few items that are the same thing, whether or not they could be merged.
    pub fn duplicates(
        &self,
        kind: Kind,
        identity: Option<blake3::Hash>,
        project: &str,
    ) -> Result<Vec<Item>> {
        let Some(identity) = identity else {
            return Ok(Vec::new());
        };
        let condition = "items.id IN (SELECT id FROM items
            WHERE identity = ? AND +kind = ? AND (? OR project = ?) ORDER BY id LIMIT 8) ORDER BY items.id";
        let values = params![
            content::short(identity),
            kind,
            kind.spans_projects,
            redact::text(project)
        ];
        let mut items = self.select_items(Bodies::With, condition, values)?;
        items.retain(|item| (kind.identity)(&item.fields) == Some(identity));
        Ok(items)
    }

    pub fn find_merge(&self, newcomer: Newcomer) -> Result<Option<Merge>> {
        let Some(identity) = newcomer.identity else {
            return Ok(None);
        };
        let short = content::short(identity);
        if !self.exists("SELECT 1 FROM items WHERE identity = ?", [short])? {
            return Ok(None);
        }
        let kind = newcomer.kind;
        let project = redact::text(newcomer.project);
        let condition = "identity = ? AND merge_key IS ? AND +kind = ? AND (? OR project = ?) ORDER BY items.id";
        let own_key = content::digest_of((kind.merge_key)(newcomer.fields));
        // Captures and early items have no key.
        for key in [Some(own_key), None] {
            let values = params![short, key, kind, kind.spans_projects, project];
            for saved in self.select_items(Bodies::With, condition, values)? {
                if (kind.identity)(&saved.fields) == Some(identity)
                    && let Some(fields) = newcomer.merged_into(&saved)
                {
                    return Ok(Some(Merge { saved, fields }));
                }
            }
        }
        Ok(None)
    }
}

impl Tx<'_> {
    /// `new` is the newcomer as it would have been saved by itself.
    pub fn merge(&self, merge: Merge, new: &NewItem) -> Result<()> {
        let id = merge.saved.id;
        let before = self
            .item_row(id)?
            .with_context(|| format!("{id} is not in the library"))?;
        let is_repeated_capture =
            merge.saved.captured && new.captured && merge.fields == merge.saved.fields;
        let after = self.merged_row(merge, new)?;
        // No action can undo a capture, so one that only makes it younger needs no entry.
        if !is_repeated_capture {
            let logged = before.without_long_lists(&after);
            if logged.is_incomplete() {
                self.count_change(id, &before, &after)?;
            }
            self.log_merge(id, &logged, &self.row_for(new, 1)?)?;
        }
        self.put_item_row(id, Some(&after))
    }

    fn merged_row(&self, merge: Merge, new: &NewItem) -> Result<ItemRow> {
        let saved = &merge.saved;
        let has_changed = merge.fields != saved.fields;
        let captured = saved.captured && new.captured;
        let updated_at = if captured {
            // `prune` goes by this time, and must not take a young capture with an old one.
            saved.updated_at.max(new.updated_at)
        } else if has_changed {
            self.now
        } else {
            saved.updated_at
        };
        let merged = NewItem {
            id: saved.id,
            content: &Content::of_redacted(saved.kind, merge.fields)?,
            origin: &saved.origin,
            created_at: saved.created_at,
            updated_at,
            captured,
        };
        self.row_for(&merged, saved.revision + u32::from(has_changed))
    }

    /// Undoes a write to an item that only merges have followed, and keeps what those brought. If anything else
    /// followed, or a merge no longer fits, it gives false, and the transaction must not be committed.
    pub fn revert_under_merges(&self, change: &Change) -> Result<bool> {
        let id = change.record;
        let (Some(merges), Some(current)) = (self.merges_after(change)?, self.item_row(id)?) else {
            return Ok(false);
        };
        let mut row = change.earlier_row(Some(&current))?;
        let heir = match merges.first() {
            // The draft that made the item is pending again, and needs its id back.
            Some(first) if row.is_none() && self.draft_state(id)?.is_some() => {
                if first.subject == id {
                    self.new_id()?
                } else {
                    first.subject
                }
            }
            _ => id,
        };
        for logged in &merges {
            let Some(next) = self.replay(heir, row.as_ref(), &logged.brought)? else {
                return Ok(false);
            };
            let before = row.map(|row| row.without_long_lists(&next));
            self.rewrite_merge(logged, id, heir, before.as_ref())?;
            row = Some(next);
        }

        self.set_subject(change.subject);
        self.mark_undone(change)?;
        if heir == id {
            self.undo_write(id, row.as_ref())?;
        } else {
            self.undo_write(id, None)?;
            self.put_item_row(heir, row.as_ref())?;
            // The search index learns of the heir from this entry.
            self.undo_write(heir, row.as_ref())?;
            self.execute("UPDATE imported SET id = ? WHERE id = ?", [heir, id])?;
            self.execute("UPDATE files SET item = ? WHERE item = ?", [heir, id])?;
        }
        Ok(true)
    }

    /// The later writes to the same item, oldest first, if they are all merges.
    fn merges_after(&self, change: &Change) -> Result<Option<Vec<LoggedMerge>>> {
        let sql = "SELECT seq, subject, coalesce(merged, '') FROM changes
            WHERE record = ? AND NOT is_draft AND seq > ? AND undo_state < 2 ORDER BY seq";
        let later: Vec<(i64, Id, String)> =
            self.all(sql, params![change.record, change.seq], |row| {
                row.try_into()
            })?;
        let mut merges = Vec::new();
        for (seq, subject, merged) in later {
            let Ok(row) = serde_json::from_str(&merged) else {
                return Ok(None);
            };
            let Some(brought) = self.item_from_row(change.record, &row)? else {
                return Ok(None);
            };
            merges.push(LoggedMerge {
                seq,
                subject,
                brought,
            });
        }
        Ok(Some(merges))
    }

    /// The row that `brought` makes when it is merged into `row`, or by itself.
    fn replay(&self, id: Id, row: Option<&ItemRow>, brought: &Item) -> Result<Option<ItemRow>> {
        let content = Content::of_redacted(brought.kind, brought.fields.clone())?;
        let new = NewItem {
            id,
            content: &content,
            origin: &brought.origin,
            created_at: brought.created_at,
            updated_at: brought.updated_at,
            captured: brought.captured,
        };
        let Some(row) = row else {
            return Ok(Some(self.row_for(&new, 1)?));
        };
        let Some(saved) = self.item_from_row(id, row)? else {
            return Ok(None);
        };
        let newcomer = Newcomer {
            captured: brought.captured,
            ..Newcomer::of(&content, &brought.origin.project)
        };
        if (saved.kind.identity)(&saved.fields) != newcomer.identity {
            return Ok(None);
        }
        match newcomer.merged_into(&saved) {
            Some(fields) => Ok(Some(self.merged_row(Merge { saved, fields }, &new)?)),
            None => Ok(None),
        }
    }

    /// Makes a merge's entry say what it would have, had the undone write never been. With no row before it, it made the item.
    fn rewrite_merge(
        &self,
        merge: &LoggedMerge,
        id: Id,
        heir: Id,
        before: Option<&ItemRow>,
    ) -> Result<()> {
        let before = before.map(serde_json::to_string).transpose()?;
        let subject = if merge.subject == id {
            heir
        } else {
            merge.subject
        };
        let sql = "UPDATE changes SET record = ?1, subject = ?2, before = ?3, merged = iif(?3 IS NULL, NULL, merged)
            WHERE seq = ?4";
        self.execute(sql, params![heir, subject, before, merge.seq])?;
        self.execute("UPDATE drafts SET item = ? WHERE id = ?", [heir, subject])?;
        Ok(())
    }
}
