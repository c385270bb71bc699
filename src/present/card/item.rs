//! The card of an item in the library.

use std::borrow::Cow;

use anyhow::Result;

use super::{Card, Part, Row, fields, job, made_by};
use crate::{
    base::{origin, time},
    review::{Comparison, Workspace},
    store::Item,
};

pub(super) fn card(workspace: &Workspace, current: &Item, revision: Option<u32>) -> Result<Card> {
    let earlier = revision.filter(|number| *number != current.revision);
    let past;
    let item = match earlier {
        Some(number) => {
            past = workspace.item_at(current.id, number)?;
            &past
        }
        None => current,
    };
    let (shown, mut rows) = match job::when_done(workspace, current)? {
        Some(done) if earlier.is_none() => (Cow::Owned(done.fields), done.rows),
        _ => {
            let rows = fields::explained(workspace, item.kind, &item.fields, &item.origin);
            (Cow::Borrowed(&item.fields), rows)
        }
    };
    let mut card = Card {
        header: format!("{} · {}", item.id, item.kind),
        parts: vec![Part::Title],
        comparison: Comparison::of(workspace.document_of(item.kind, &shown)?),
        earlier,
        revisions: current.revision,
        ..Card::default()
    };
    if current.revision > 1 {
        card.header
            .push_str(&format!(" · revision {}", item.revision));
    }

    rows.push(fields::outline_row(
        "under it",
        &workspace.store.descendants(item.id)?,
    ));
    if let Some(path) = &current.path {
        rows.push(Row::new("file", origin::tilde(path)));
    }
    let label = if item.captured { "captured" } else { "saved" };
    let saved = format!("{} {}", time::local(item.created_at), made_by(&item.origin));
    rows.push(Row::new(label, saved));

    card.push_text(rows);
    card.warn_of_redactions(&item.fields);
    Ok(card)
}
