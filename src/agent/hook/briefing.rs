//! What goes with the next model call: the person's verdicts, and top of mind when it is due.

use std::path::Path;

use anyhow::Result;

use super::{
    Session,
    adapter::{CONTEXT_LIMIT, Reply},
    memory::Memory,
    spool,
};
use crate::{
    base::text,
    present,
    review::{News, Receipt, Workspace},
    top_of_mind::{Repetition, TopOfMind, Trust},
};

const GAP: &str = "\n\n";
const CUT_NEWS: &str =
    "\n[This is too long to give whole. Call draft_verdicts for the rest.]\n</draft_verdicts>";

struct Bulletin {
    text: String,
    receipt: Receipt,
}

/// News comes first. Whatever finds no room goes with a later call.
pub fn give(session: &Session, workspace: Option<&Workspace>, memory: &mut Memory) -> Result<()> {
    let mut warnings = Vec::new();
    let mut bulletin = None;
    if let Some(workspace) = workspace {
        match workspace.news(&memory.delivered) {
            Ok(news) => bulletin = fit(news),
            Err(error) => warnings.push(present::explain(&error)),
        }
    }
    let mut parts = Vec::new();
    let mut room = CONTEXT_LIMIT;
    if let Some(bulletin) = &bulletin {
        room = room.saturating_sub(bulletin.text.len() + GAP.len());
        parts.push(bulletin.text.clone());
    }

    let mut repetition = memory.repetition.clone();
    // Without the store, the rules and approvals that were sent before would seem to have been withdrawn.
    if workspace.is_some() || !repetition.has_sent() {
        // That the agent runs in a folder does not show that the person trusts it: a headless run never asks.
        let store = workspace.map(|workspace| &workspace.store);
        let settings = TopOfMind::load(store, Path::new(&session.here.folder), Trust::Unknown);
        parts.extend(repetition.take_due(&settings, room));
        warnings.extend(warnings_of(&settings));
    }

    let mut reply = warn_once(&warnings, memory);
    if !parts.is_empty() {
        reply.set_context(&session.envelope, &parts.join(GAP));
    }
    reply.send()?;
    memory.repetition = repetition;
    if let (Some(workspace), Some(bulletin)) = (workspace, bulletin)
        && workspace.record_told(&bulletin.receipt).is_err()
    {
        memory.delivered.merge(&bulletin.receipt);
        let entry = spool::Entry::told(&session.envelope.session_id, bulletin.receipt);
        spool::add(&session.config.data, &entry)?;
    }
    Ok(())
}

/// As many reports as fit in one reply.
fn fit(mut news: News) -> Option<Bulletin> {
    let mut words = present::news_for_agent(&news)?;
    while words.len() > CONTEXT_LIMIT && news.reports.len() > 1 {
        let share = news.reports.len() * CONTEXT_LIMIT / words.len();
        news.truncate(share.max(1));
        words = present::news_for_agent(&news)?;
    }
    if words.len() > CONTEXT_LIMIT {
        words = text::head(&words, CONTEXT_LIMIT - CUT_NEWS.len()).to_owned() + CUT_NEWS;
    }
    Some(Bulletin {
        text: words,
        receipt: news.receipt,
    })
}

fn warnings_of(settings: &TopOfMind) -> Vec<String> {
    let mut warnings = Vec::new();
    for problem in &settings.problems {
        warnings.push(format!("top of mind: {problem}"));
    }
    let limit = Repetition::TEXT_LIMIT;
    if settings.injected().is_some_and(|text| text.len() > limit) {
        warnings.push(format!(
            "top of mind: it is cut to {limit} bytes, which is all that this agent takes from a hook"
        ));
    }
    warnings
}

fn warn_once(warnings: &[String], memory: &mut Memory) -> Reply {
    if warnings.is_empty() {
        return Reply::default();
    }
    let words = warnings.join("\n");
    let digest = Some(blake3::hash(words.as_bytes()).to_string());
    if digest == memory.warned {
        return Reply::default();
    }
    memory.warned = digest;
    Reply::notice(&words)
}
