//! `history`: what happened lately, or to one id.

use anyhow::Result;
use serde::Serialize;

use super::console::Console;
use crate::{
    base::{id::Id, origin, text, time},
    kind::{Fields, FieldsExt},
    review::Workspace,
    store::{Actor, Bodies, Event, Revision},
};

const RECENT_EVENTS: usize = 50;

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    event: Event,
    title: String,
    #[serde(flatten)]
    added: Option<AddedRevision>,
}

/// A revision that an event added to a draft.
#[derive(Serialize)]
struct AddedRevision {
    revision: u32,
    correction: Option<String>,
    input: Fields,
}

pub fn run(workspace: &Workspace, console: &mut Console, id: Option<Id>) -> Result<()> {
    let store = &workspace.store;
    let mut revisions = Vec::new();
    let events = match id {
        None => store.recent_history(RECENT_EVENTS)?,
        Some(id) => {
            let events = store.history(id)?;
            if events.is_empty() {
                return Err(store.why_missing(id)?.into());
            }
            if let Some(draft) = store.draft(id)? {
                revisions = store.revisions(&draft, Bodies::With)?;
            }
            events
        }
    };
    let mut rows = Vec::new();
    for event in events {
        let title = workspace.title_of(event.id)?;
        for added in revisions_added_by(&event, &revisions) {
            rows.push(Row {
                event: event.clone(),
                title: title.clone(),
                added,
            });
        }
    }
    console.list(&rows, "Nothing has happened yet.", |row| {
        line(row, &workspace.here.project)
    })
}

/// One entry for each of the event's rows: an import adds several revisions at once, and most events add none.
fn revisions_added_by(event: &Event, revisions: &[Revision]) -> Vec<Option<AddedRevision>> {
    let mut added = Vec::new();
    for revision in revisions {
        if revision.action_id == Some(event.action_id) {
            added.push(Some(AddedRevision {
                revision: revision.number,
                correction: revision.correction.clone(),
                input: revision.input.clone(),
            }));
        }
    }
    if added.is_empty() {
        added.push(None);
    }
    added
}

fn line(row: &Row, project: &str) -> String {
    let event = &row.event;
    let what = match &row.added {
        Some(added) => {
            let about = added.correction.as_deref().unwrap_or(added.input.title());
            format!("revision {}  {}", added.revision, text::clip(about, 60))
        }
        None => text::clip(&row.title, 60),
    };
    let action = match event.actor {
        Actor::Person => format!("{} by you", event.action),
        Actor::Agent => format!("{} by an agent", event.action),
        Actor::Import => event.action.clone(),
    };
    let mut line = format!(
        "{}  {action:<20} {:>5}  {what}",
        time::local(event.at),
        event.id
    );
    if event.project != project {
        line.push_str(&format!("  in {}", origin::tilde(&event.project)));
    }
    if event.undone {
        line.push_str("  (undone)");
    }
    line
}
