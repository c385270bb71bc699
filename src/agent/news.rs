//! Asking for an agent's news without ever holding up its turn.

use anyhow::Result;

use crate::{
    base::{
        caller::{Agent, Caller},
        config::Config,
        origin::Origin,
    },
    review::Workspace,
    store::Store,
};

/// A connection for what a turn waits for, which gives up on a lock at once. It is opened when it is first needed.
pub struct NewsReader {
    config: Config,
    workspace: Option<Workspace>,
}

impl NewsReader {
    pub fn new(config: Config) -> Self {
        Self {
            config,
            workspace: None,
        }
    }

    /// The workspace in which this agent's news is read. None while the store is still to be made or upgraded.
    pub fn workspace_of(&mut self, agent: Agent) -> Result<Option<&Workspace>> {
        let caller = Caller::Agent(agent);
        if let Some(workspace) = &mut self.workspace {
            workspace.caller = caller;
        } else if let Some(store) = Store::open_without_waiting(&self.config.data)? {
            self.workspace = Some(Workspace {
                store,
                config: self.config.clone(),
                here: Origin::default(),
                caller,
            });
        }
        Ok(self.workspace.as_ref())
    }
}
