//! What the person has decided on an agent session's drafts, and that session has not been told.
//!
//! The store keeps how each draft stood when its author last heard of it. News is the difference from how it stands now,
//! so an undo is news too, and a verdict that was undone before it was told is none.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Workspace, correction_with_notes, send_back::correction_of, unsent_notes};
use crate::{
    document::{self, Shape, Zone},
    store::{self, Action, Author, Bodies, Draft, ReviewState, Status, Untold},
};

#[derive(Debug, Default)]
pub struct News {
    pub reports: Vec<Report>,
    pub receipt: Receipt,
}

/// What some news told, to be recorded once it has been delivered.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Receipt(pub(super) Vec<ReviewState>);

/// The news of one draft.
#[derive(Debug)]
pub struct Report {
    pub draft: Draft,
    pub is_plan: bool,
    /// The verdict that the agent was told before, if the person has taken it back.
    pub undone: Option<Status>,
    /// The person has taken back a correction that the agent was given.
    pub is_correction_withdrawn: bool,
    /// What the person wants changed, with their notes, if they have sent it back since.
    pub correction: Option<String>,
    /// See [`Workspace::notes_left_on_plan`].
    pub notes: String,
    /// What the person had the model change since the revision that the agent knows.
    pub model_corrections: Vec<String>,
    pub edits: Edits,
}

/// How a draft differs from the revision that its author knows.
#[derive(Debug, PartialEq)]
pub enum Edits {
    None,
    Known(Vec<Replacement>),
    /// It differs, and one of the two texts has been erased or damaged.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub struct Replacement {
    /// The part of the draft, such as `title`.
    pub label: &'static str,
    pub before: String,
    pub after: String,
}

impl News {
    /// Keeps the first `count` reports. The others stay untold, and so come with the next news.
    pub fn truncate(&mut self, count: usize) {
        self.reports.truncate(count);
        self.receipt.0.truncate(count);
    }
}

impl Receipt {
    /// Adds a later receipt, which takes the place of this one for the drafts that it names.
    pub fn merge(&mut self, later: &Self) {
        self.0
            .retain(|old| !later.0.iter().any(|new| new.draft == old.draft));
        self.0.extend(&later.0);
    }
}

impl Workspace {
    /// The calling agent's news, recorded as told. If the store is locked there is none, and it comes at the next call.
    pub fn take_news(&self) -> Result<News> {
        let news = self.news(&Receipt::default())?;
        match self.record_told(&news.receipt) {
            Ok(()) => Ok(news),
            Err(error) if store::is_busy(&error) => Ok(News::default()),
            Err(error) => Err(error),
        }
    }

    /// The calling agent's news, without what was `delivered` and may not be on record yet. It only reads.
    pub fn news(&self, delivered: &Receipt) -> Result<News> {
        let mut news = News::default();
        let Some(session) = self.agent_session() else {
            return Ok(news);
        };
        // A call may hand its verdict over and end during the read, which would still see that verdict as untold.
        let waited_for = self.store.attendance().unwrap_or_default().waited_for;
        self.store.read(|| {
            for mut untold in self.store.untold(session)? {
                untold.current = untold.current.once_told(&untold.told);
                if delivered.0.contains(&untold.current) {
                    continue;
                }
                // The call that waits for a plan is about to hand its verdict over.
                let id = untold.current.draft;
                if self.store.plan(id)?.is_some()
                    && (waited_for.contains(&id) || self.store.is_waited_for(id)?)
                {
                    continue;
                }
                if let Some(draft) = self.store.draft(id)? {
                    news.reports.push(self.report(draft, &untold)?);
                    news.receipt.0.push(untold.current);
                }
            }
            Ok(news)
        })
    }

    pub fn record_told(&self, receipt: &Receipt) -> Result<()> {
        let Some(session) = self.agent_session() else {
            return Ok(());
        };
        if receipt.0.is_empty() {
            return Ok(());
        }
        self.store.write(Action::UNLOGGED, |tx| {
            for state in &receipt.0 {
                tx.set_told(session, state)?;
            }
            Ok(())
        })
    }

    pub(super) fn agent_session(&self) -> Option<&str> {
        self.caller.agent()?.session.as_deref()
    }

    fn report(&self, mut draft: Draft, untold: &Untold) -> Result<Report> {
        let Untold { told, current } = untold;
        let is_plan = self.store.plan(draft.id)?.is_some();
        let is_sent_back = current.send_back > told.send_back;
        if is_sent_back || is_plan {
            self.locate_notes_if_readable(&mut draft);
        }
        let is_verdict_undone = told.status != Status::Pending && told.status != current.status;
        let is_correction_withdrawn = draft.is_pending()
            && told.send_back.is_some_and(|told| {
                let mut open = draft.send_backs.iter();
                !open.any(|send_back| send_back.id == told)
            });
        let mut report = Report {
            is_plan,
            undone: is_verdict_undone.then_some(told.status),
            is_correction_withdrawn,
            correction: None,
            notes: self.notes_left_on_plan(&draft)?,
            model_corrections: Vec::new(),
            edits: Edits::None,
            draft,
        };
        if is_sent_back {
            let correction = correction_of(&report.draft, |id| Some(id) > told.send_back);
            report.correction = Some(correction);
        }
        if current.revision != told.revision {
            report.edits = self.edits_since(&report.draft, told.revision)?;
            report.model_corrections =
                self.model_corrections_since(&report.draft, told.revision)?;
        }
        Ok(report)
    }

    /// A text that cannot be read must not keep its notes, or any other news, from the agent.
    pub fn locate_notes_if_readable(&self, draft: &mut Draft) {
        let _ = self.locate_notes(draft);
    }

    /// The notes that the person pinned to a plan and had not sent when they decided it. It is empty for any other draft.
    pub fn notes_left_on_plan(&self, draft: &Draft) -> Result<String> {
        if draft.is_pending() || self.store.plan(draft.id)?.is_none() {
            return Ok(String::new());
        }
        Ok(correction_with_notes("", &unsent_notes(draft)))
    }

    fn model_corrections_since(&self, draft: &Draft, known: u32) -> Result<Vec<String>> {
        let standing = self.store.corrections(draft)?;
        let mut corrections = Vec::new();
        for revision in self.store.revisions(draft, Bodies::Without)? {
            if revision.number > known
                && revision.author == Author::Model
                && let Some(correction) = revision.correction
                && standing.contains(&correction)
            {
                corrections.push(correction);
            }
        }
        Ok(corrections)
    }

    /// The inputs are compared by themselves, since an update's target holds its changes once it is accepted.
    fn edits_since(&self, draft: &Draft, known: u32) -> Result<Edits> {
        let Some(earlier) = self.store.revision(draft, known)? else {
            return Ok(Edits::Unknown);
        };
        if earlier.is_damaged || draft.is_damaged {
            return Ok(Edits::Unknown);
        }
        if earlier.input == draft.operation.input {
            return Ok(Edits::None);
        }
        let kind = draft.operation.kind;
        let old = self.document_of(kind, &earlier.input)?;
        let new = self.document_of(kind, &draft.operation.input)?;
        let mut replacements = Vec::new();
        for change in document::changes(&old, &new) {
            let block = if change.new_blocks.is_empty() {
                old.blocks().get(change.old_blocks.start)
            } else {
                new.blocks().get(change.new_blocks.start)
            };
            let label = match (change.zone, block.map(|block| &block.shape)) {
                (Zone::Fields, Some(Shape::Field { name, .. })) => name,
                (Zone::Title, _) => "title",
                (Zone::Steps, _) => "steps",
                _ => kind.body,
            };
            replacements.push(Replacement {
                label,
                before: old.text()[change.old].to_owned(),
                after: new.text()[change.new].to_owned(),
            });
        }
        // An update that now empties a field differs in a way that neither document shows.
        if replacements.is_empty() {
            return Ok(Edits::Unknown);
        }
        Ok(Edits::Known(replacements))
    }
}
