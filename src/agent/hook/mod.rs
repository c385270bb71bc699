//! Answering the hook events of Claude Code and Codex, each in a process of its own.
//!
//! An [`Adapter`] reads one agent's event as a [`Happening`], and the rules here are the same for both. Only plan review
//! ever waits. All else reads the store without waiting, and leaves what it cannot write at once in the [`spool`].

mod adapter;
mod briefing;
pub(super) mod calls;
pub(super) mod claude;
pub(super) mod codex;
mod files;
mod memory;
mod plan;
pub mod spool;

use std::path::Path;

use anyhow::{Context, Result, ensure};

pub(super) use self::adapter::Subscription;
use self::{
    adapter::{Adapter, Envelope, Happening, ModelCall, Reply},
    memory::Memory,
};
use crate::{
    base::{
        caller::{Agent, Caller, IDLE_VARIABLE, JOB_VARIABLE},
        config::Config,
        origin::{self, Origin},
        text,
    },
    present,
    review::Workspace,
    store::Store,
    transfer::capture::{self, Deferred, Returned},
};

/// An event holds whole tool results.
const EVENT_LIMIT: usize = 100 * text::MIB;

/// An agent that has hooks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    Claude,
    Codex,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// The name of its program, and of our commands for it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }
}

/// Reads one event from stdin, and writes the reply, if there is one, to stdout.
pub fn answer(client: Client) -> Result<()> {
    // It is read in any case, since the agent may take a closed pipe for a failure.
    let input = text::read_exactly(Path::new("-"), EVENT_LIMIT)?;
    if origin::variable(IDLE_VARIABLE).is_some() || origin::variable(JOB_VARIABLE).is_some() {
        return Ok(());
    }
    match client {
        Client::Claude => answer_with::<claude::Event>(&input),
        Client::Codex => answer_with::<codex::Event>(&input),
    }
}

fn answer_with<A: Adapter>(input: &str) -> Result<()> {
    let unreadable = "cannot read the event";
    let envelope: Envelope = text::parse_json(input).context(unreadable)?;
    ensure!(!envelope.session_id.is_empty(), "the event has no session");
    let event: A = text::parse_json(input).context(unreadable)?;
    let happening = event.happening().context(unreadable)?;
    let config = match Config::load() {
        Ok(config) => config,
        // Nothing works without the settings, and the person would not know why.
        Err(error) if matches!(happening, Happening::Prompted) => {
            return Reply::notice(&present::explain(&error)).send();
        }
        Err(error) => return Err(error),
    };
    let session = Session::new(A::CLIENT, envelope, config);
    let result = session.handle(&event, happening);
    spool::start_saving(&session.config.data);
    result
}

/// The agent's session, as it is at one event.
#[derive(Clone)]
struct Session {
    config: Config,
    agent: Agent,
    here: Origin,
    envelope: Envelope,
}

impl Session {
    fn new(client: Client, envelope: Envelope, config: Config) -> Self {
        let id = Some(envelope.session_id.clone());
        let agent = Agent::named(client.name(), id, envelope.model.clone());
        Self {
            config,
            here: Origin::of_call(&envelope.cwd, &Caller::Agent(agent.clone())),
            agent,
            envelope,
        }
    }

    fn handle(&self, event: &impl Adapter, happening: Happening) -> Result<()> {
        match happening {
            Happening::CallsTool { id } => calls::announce(&self.config.data, &id, &self.agent),
            Happening::ToolEnded { returned, call } => {
                let captured = returned.and_then(|returned| self.capture(returned));
                if let Some(call) = call
                    && !self.is_subagent()
                {
                    self.before_model_call(|memory| memory.count(call))?;
                }
                captured
            }
            // What a subagent was told would never reach the conversation that the person is in.
            _ if self.is_subagent() => Ok(()),
            Happening::Started => files::remove_old(&self.config.data),
            Happening::Compacted => self.before_model_call(Memory::forget_reminders),
            Happening::Prompted => self.before_model_call(|memory| memory.plans_to_repeat.clear()),
            Happening::Stopped { plan } => {
                self.remember(|memory| {
                    memory.count(ModelCall::New);
                    if plan.is_none() {
                        memory.plans_to_repeat.clear();
                    }
                })?;
                match plan {
                    Some(text) => plan::review(self, event, &text),
                    None => self.withdraw_plan(),
                }
            }
            Happening::PresentsPlan(text) => plan::review(self, event, &text),
            Happening::Ended => self.withdraw_plan(),
            Happening::Other => Ok(()),
        }
    }

    fn is_subagent(&self) -> bool {
        self.envelope.agent_id.is_some()
    }

    fn workspace_on(&self, store: Store) -> Workspace {
        Workspace {
            store,
            config: self.config.clone(),
            here: self.here.clone(),
            caller: Caller::Agent(self.agent.clone()),
        }
    }

    /// None while the store is still to be made or upgraded, or cannot be read. All that needs no store goes on without it.
    fn ready_workspace(&self) -> Option<Workspace> {
        let store = Store::open_without_waiting(&self.config.data).ok()??;
        store.never_wait_for_locks().ok()?;
        Some(self.workspace_on(store))
    }

    /// Runs `work` on what is remembered of this session. It gives None if another hook of the session is at work.
    fn remember<T>(&self, work: impl FnOnce(&mut Memory) -> T) -> Result<Option<T>> {
        memory::update(&self.config.data, &self.envelope.session_id, work)
    }

    /// Another hook that is at work speaks to the same model call, so this one may then stay silent.
    fn before_model_call(&self, update: impl FnOnce(&mut Memory)) -> Result<()> {
        let workspace = self.ready_workspace();
        // A failure here must not cost the agent its news.
        let withdrawn = workspace
            .as_ref()
            .map(|workspace| plan::withdraw(self, workspace));
        let briefed = self.remember(|memory| {
            update(memory);
            briefing::give(self, workspace.as_ref(), memory)
        })?;
        withdrawn.transpose()?;
        briefed.unwrap_or(Ok(()))
    }

    fn withdraw_plan(&self) -> Result<()> {
        if let Some(workspace) = self.ready_workspace() {
            plan::withdraw(self, &workspace)?;
        }
        Ok(())
    }

    /// One source that cannot be kept does not stop the others.
    fn capture(&self, returned: Option<Returned>) -> Result<()> {
        let Some(returned) = returned else {
            return Ok(());
        };
        let sources = Deferred::of(returned, &self.config.capture, &self.here)?;
        if sources.is_empty() || self.is_capture_known_to_be_off() {
            return Ok(());
        }
        let mut result = Ok(());
        for source in sources {
            let kept = source.and_then(|source| {
                spool::add(&self.config.data, &spool::Entry::Capture(Box::new(source)))
            });
            result = result.and(kept);
        }
        result
    }

    /// If the store cannot say now, it is asked again when the capture is saved.
    fn is_capture_known_to_be_off(&self) -> bool {
        let Some(workspace) = self.ready_workspace() else {
            return false;
        };
        matches!(
            capture::is_on(&workspace.store, &self.here.project),
            Ok(false)
        )
    }
}
