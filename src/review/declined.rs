//! Finding the declined draft that a new one is much like.

use anyhow::Result;
use serde_json::Value;

use super::Workspace;
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, Op},
    search,
    store::{DeclinedSummary, Draft},
};

/// This is done for every card, so it looks only so far back, and reads only so many texts.
const MOST_TITLES: usize = 200;
const MOST_TEXTS: usize = 10;

/// A draft that the person declined.
#[derive(Clone, Debug, PartialEq)]
pub struct DeclinedBefore {
    pub id: Id,
    pub title: String,
    pub reason: Option<String>,
}

impl Workspace {
    /// The latest declined draft of the same project that this one is much like.
    pub fn declined_like(&self, draft: &Draft) -> Result<Option<DeclinedBefore>> {
        // Gated texts often share a title that their caller gives to all of them.
        if self.store.gate_terms(draft.id)?.is_some() {
            return Ok(None);
        }
        let mut texts_read = 0;
        for summary in self.store.declined_before(draft, MOST_TITLES)? {
            if !may_be_alike(draft, &summary) {
                continue;
            }
            if texts_read == MOST_TEXTS && !has_like_title(draft, &summary.title) {
                continue;
            }
            texts_read = MOST_TEXTS.min(texts_read + 1);
            if let Some(declined) = self.store.draft(summary.id)?
                && are_alike(draft, &declined)
            {
                return Ok(Some(DeclinedBefore {
                    id: declined.id,
                    title: declined.title,
                    reason: declined.reason,
                }));
            }
        }
        Ok(None)
    }
}

fn body(draft: &Draft) -> &str {
    draft.operation.input.text(draft.operation.kind.body)
}

/// Only for creates. The title of an update or a delete is its target's, and so tells nothing.
fn has_like_title(draft: &Draft, other: &str) -> bool {
    draft.operation.op == Op::Create && search::titles_are_alike(&draft.title, other)
}

fn may_be_alike(draft: &Draft, other: &DeclinedSummary) -> bool {
    let shorter = body(draft).len().min(other.body_bytes);
    let longer = body(draft).len().max(other.body_bytes);
    let has_like_length = shorter > 0 && longer <= 2 * shorter;
    draft.operation.op != Op::Create || has_like_length || has_like_title(draft, &other.title)
}

/// The two have the same kind, operation and target.
fn are_alike(draft: &Draft, other: &Draft) -> bool {
    match draft.operation.op {
        Op::Create => {
            has_like_title(draft, &other.title)
                || search::bodies_are_alike(body(draft), body(other))
        }
        Op::Update => repeats_changes(&draft.operation.input, &other.operation.input),
        Op::Delete => true,
    }
}

/// Whether an update makes all the changes of a declined one again.
fn repeats_changes(update: &Fields, declined: &Fields) -> bool {
    declined
        .iter()
        .all(|(name, old)| match (update.get(name), old) {
            (Some(Value::String(new)), Value::String(old)) => {
                new == old || search::bodies_are_alike(new, old)
            }
            (new, old) => new == Some(old),
        })
}
