//! Undoing a person's action by appending its inverse.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::Desk;
use crate::{
    base::{id::Id, origin, text},
    kind::FieldsExt,
    store::{Actor, Bodies, Change, Event, Store, Tx},
};

/// An undo that has been worked out and not yet done.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Undo {
    #[serde(skip)]
    action_id: i64,
    /// The name of the action, such as `accept`.
    pub action: String,
    /// The drafts or items that come back, in order.
    pub ids: Vec<Id>,
    /// Such as `accept of #41 Replace the LRU`.
    pub description: String,
    /// Set when the action was taken in another project, which calls for asking first.
    #[serde(skip)]
    pub question: Option<String>,
}

impl Desk {
    /// Finds the person's latest action, or their latest on one id.
    pub fn plan_undo(&self, id: Option<Id>) -> Result<Undo> {
        self.require_person("undo")?;
        let store = &self.store;
        let event = match id {
            Some(id) => latest_on(store, id)?,
            None => store
                .latest_undoable()?
                .with_context(|| nothing_to_undo(store, ""))?,
        };
        let mut ids: Vec<Id> = match id {
            Some(_) => vec![event.id],
            None => store
                .undoable_changes(event.action_id)?
                .iter()
                .rev()
                .map(|change| change.subject)
                .collect(),
        };
        ids.dedup();
        let subject = match ids[..] {
            [id] => format!("{id} {}", text::clip(&self.title_of(id)?, 60)),
            _ => text::count(
                ids.len(),
                if store
                    .standing(event.id)?
                    .is_some_and(|_| concerns_drafts(&event))
                {
                    "draft"
                } else {
                    "item"
                },
            ),
        };
        let description = format!("{} of {subject}", event.action);
        let question = (event.project != self.here.project).then(|| {
            format!(
                "The {description} was in another project, {}. Undo it?",
                origin::tilde(&event.project)
            )
        });
        Ok(Undo {
            action_id: event.action_id,
            action: event.action,
            ids,
            description,
            question,
        })
    }

    /// The title that an id has, or last had.
    pub fn title_of(&self, id: Id) -> Result<String> {
        let item = self
            .store
            .item(id, Bodies::Without)?
            .map_or_else(|| self.store.earlier_states(id), |item| Ok(vec![item]))?
            .pop();
        match item {
            Some(item) => Ok(item.fields.title().to_owned()),
            None => Ok(self
                .store
                .draft(id)?
                .map(|draft| draft.title)
                .unwrap_or_default()),
        }
    }

    /// Undoes all of it or none.
    pub fn undo(&self, undo: &Undo) -> Result<String> {
        self.store
            .write(self.action("undo")?, |tx| revert(tx, undo))
            .with_context(|| format!("cannot undo the {}", undo.description))?;
        Ok(format!("Undid the {}", undo.description))
    }
}

fn concerns_drafts(event: &Event) -> bool {
    ["accept", "decline", "skip", "propose"].contains(&event.action.as_str())
}

fn latest_on(store: &Store, id: Id) -> Result<Event> {
    let history = store.history(id)?;
    if history.is_empty() {
        return Err(store.absence(id)?);
    }
    history
        .into_iter()
        .rfind(|event| event.undoable)
        .with_context(|| nothing_to_undo(store, &format!(" for {id}")))
}

fn nothing_to_undo(store: &Store, scope: &str) -> String {
    let compacted = store
        .setting("compacted")
        .ok()
        .flatten()
        .map_or("", |_| ", and it stops at the last compact");
    format!("nothing to undo{scope}: undo covers only what you did yourself{compacted}")
}

fn revert(tx: &Tx, undo: &Undo) -> Result<()> {
    let ids: std::collections::HashSet<&Id> = undo.ids.iter().collect();
    let mut changes = tx.undoable_changes(undo.action_id)?;
    changes.retain(|change| ids.contains(&change.subject));
    ensure!(!changes.is_empty(), "it was undone already");
    for change in &changes {
        if let Some(later) = tx.change_in_the_way(change)? {
            let by = ["you", "an agent", "an import"][later.actor as usize];
            let advice = if later.actor == Actor::Person {
                format!("; undo {} first", later.id.0)
            } else {
                String::new()
            };
            bail!(
                "{} was changed later, by {by} ({}){advice}",
                change.record,
                later.action
            );
        }
        tx.revert(change)?;
    }
    changes
        .iter()
        .filter(|change| !change.is_draft)
        .try_for_each(|change| ensure_tree_is_whole(tx, change))?;
    for change in changes.iter().filter(|change| change.is_draft) {
        let draft = tx.existing_draft(change.record)?;
        tx.record_review(
            &draft,
            format!("Undid the {} of {} {}", undo.action, draft.id, draft.title),
        )?;
    }
    Ok(())
}

/// Later work may have hung something under an item, removed its parent, or moved its parent under it.
fn ensure_tree_is_whole(tx: &Tx, change: &Change) -> Result<()> {
    let id = change.record;
    match tx
        .item(id, Bodies::Without)?
        .map(|item| item.fields.parent())
    {
        None => match tx.first_child(id)? {
            Some(child) => bail!("{child} was put under {id} later; move or delete it first"),
            None => Ok(()),
        },
        Some(None) => Ok(()),
        Some(Some(parent)) => {
            ensure!(
                tx.item(parent, Bodies::Without)?.is_some(),
                "its parent {parent} was deleted later; undo {} first",
                parent.0
            );
            ensure!(!tx.is_under(id, id)?, "{parent} was moved under {id} later");
            Ok(())
        }
    }
}
