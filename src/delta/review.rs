//! What a thread is told about the review of its drafts.

use anyhow::Result;

use super::record::{self, Entry, Role};
use crate::{
    base::text,
    kind::Op,
    store::{Draft, Status, Tx},
};

pub enum ReviewEvent<'a> {
    /// The draft's state holds the verdict.
    Decided,
    Revised {
        correction: &'a str,
    },
    Undone {
        action: &'a str,
    },
}

/// Queues the event for the thread of the agent session that proposed the draft, if that is being recorded.
pub fn record_review(tx: &Tx, draft: &Draft, event: ReviewEvent) -> Result<()> {
    let Some(key) = tx.thread_key_of(draft)? else {
        return Ok(());
    };
    let id = draft.id;
    let title = &draft.title;
    let message = match event {
        ReviewEvent::Decided => verdict_message(draft),
        ReviewEvent::Revised { correction } => format!("Revised {id} {title}: {correction}"),
        ReviewEvent::Undone { action } => format!("Undid the {action} of {id} {title}"),
    };
    let thread_title = format!("Review: {title}");
    record::queue(
        tx,
        &key,
        Some(&thread_title),
        Entry::Message(Role::User, message),
    )?;
    Ok(())
}

fn verdict_message(draft: &Draft) -> String {
    let verdict = match draft.state.status {
        Status::Accepted => "Accepted",
        Status::Declined => "Declined",
        Status::Withdrawn => "Sent back",
        Status::Pending => "Skipped",
    };
    let effect = match (draft.state.item_id, draft.operation.op) {
        (Some(item), Op::Update) => format!(" (updated {item})"),
        (Some(item), Op::Delete) => format!(" (deleted {item})"),
        _ => draft
            .reason
            .as_ref()
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default(),
    };
    format!(
        "{verdict} {} {}{effect}",
        draft.id,
        text::clip(&draft.title, 80)
    )
}
