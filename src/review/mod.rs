//! The rules of review: proposing, deciding, revising, editing and undoing. Only `edit` knows of a terminal.

mod apply;
pub mod card;
mod check;
pub mod demo;
pub mod diff;
mod edit;
mod library;
mod propose;
mod queue;
mod revise;
mod undo;
mod verdict;

use anyhow::{Result, ensure};

pub use self::{
    check::{Checked, Concern},
    edit::Edit,
    library::{Submitted, tree},
    propose::{Asked, Request, propose_in},
    queue::Queue,
    undo::Undo,
    verdict::{Consent, Decided, Seen, Verdict},
};
use crate::{
    base::{
        config::Config,
        origin::{self, Origin},
    },
    store::{Action, Actor, Store},
};

/// Someone at work on the store: where they are, and whether they are a person or an agent.
pub struct Desk {
    pub store: Store,
    pub config: Config,
    pub here: Origin,
    /// An agent may propose, and nothing more.
    pub is_agent: bool,
}

impl Desk {
    /// The desk of this process. pi sets `PI_SESSION_ID` in the shell that it gives its model.
    pub fn open(config: Config) -> Result<Self> {
        let is_agent = origin::variable("PI_SESSION_ID").is_some();
        Ok(Self {
            store: Store::open(&config.data)?,
            config,
            here: Origin::of_process(),
            is_agent,
        })
    }

    /// The same desk with a connection of its own, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        let (config, here) = (self.config.clone(), self.here.clone());
        Ok(Self {
            store: Store::open(self.store.folder())?,
            config,
            here,
            is_agent: self.is_agent,
        })
    }

    /// Refuses an agent what only a person may do.
    pub fn require_person(&self, what: &str) -> Result<()> {
        ensure!(
            !self.is_agent,
            "`{what}` is for the person, and this is an agent's shell (PI_SESSION_ID is set); an agent can only propose"
        );
        Ok(())
    }

    fn action<'a>(&'a self, name: &'a str) -> Result<Action<'a>> {
        self.require_person(name)?;
        Ok(Action {
            actor: Actor::Person,
            name,
            project: &self.here.project,
        })
    }
}
