//! The rules of review: proposing, deciding, revising, editing and undoing.
//!
//! Each operation is a method of [`Workspace`]. It returns a value or a typed refusal, and `present` has the words.

mod apply;
mod assess;
mod check;
mod compare;
mod conflict;
mod consult;
mod declined;
pub mod demo;
mod edit;
mod gate;
mod library;
mod news;
mod notes;
mod passage;
mod plan;
mod propose;
mod queue;
mod quick;
mod record;
mod refusal;
mod revise;
mod send_back;
mod undo;
mod verdict;

use anyhow::Result;

pub use self::{
    apply::{Follower, followers},
    assess::{Assessment, Concern, Duplicate, Likeness},
    check::Checked,
    compare::{Cause, Comparison, PlacedNote, Version},
    conflict::{Question, Reason},
    declined::DeclinedBefore,
    edit::{Edit, Edited},
    gate::{ClosedGate, Ending, Gate, GateRequest, MaskRefusal},
    library::{Bookmarked, Outcome, Submitted, TagChange},
    news::{Edits, News, Receipt, Replacement, Report},
    notes::{correction_with_notes, typed_part, unsent_notes},
    passage::Passage,
    plan::{
        EditedText, NoVerdict, PlanOutcome, PlanRequest, PlanVerdict, SubmittedPlan, WithoutScreen,
    },
    propose::{Asked, DraftRequest, NoDrafts, Proposal, propose_in},
    queue::{Advance, Position, Queue, Remaining},
    quick::{Caution, QuickChange},
    record::{Record, tree},
    refusal::Refusal,
    revise::{ModelRevision, Revising},
    send_back::{ReachableAuthor, Recipient, SentBack, correction_of},
    undo::{Obstacle, Undo, UndoRefusal, UndoSubject},
    verdict::{Consent, Decided, Seen, Verdict},
};
use crate::{
    base::{
        caller::{Caller, NotAllowed, Person},
        config::Config,
        origin::Origin,
    },
    store::{Action, Store},
};

/// All that an operation needs: the store, the settings, who is calling and from where.
pub struct Workspace {
    pub store: Store,
    pub config: Config,
    pub here: Origin,
    pub caller: Caller,
}

impl Workspace {
    /// The workspace of whoever started this process, in its folder.
    pub fn open(config: Config) -> Result<Self> {
        let caller = Caller::of_process();
        let folder = std::env::current_dir().unwrap_or_default();
        let workspace = Self {
            store: Store::open(&config.data)?,
            here: Origin::of_call(&folder, &caller),
            config,
            caller,
        };
        // A store that cannot be written to can still be read.
        let _ = workspace.close_abandoned_gates();
        Ok(workspace)
    }

    /// The same workspace with a connection of its own, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        Ok(Self {
            store: Store::open(self.store.folder())?,
            config: self.config.clone(),
            here: self.here.clone(),
            caller: self.caller.clone(),
        })
    }

    /// The person, or a refusal of `action` if an agent is calling.
    pub fn person(&self, action: &'static str) -> Result<Person, NotAllowed> {
        self.caller.person(action)
    }

    /// An entry for the log that only the person can make, and later undo.
    fn person_action(&self, name: &'static str) -> Result<Action<'_>, NotAllowed> {
        let person = self.person(name)?;
        Ok(Action::by_person(person, name, &self.here.project))
    }
}
