//! The bridge's work on the store, in the order that pi sent it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::{
    protocol::{self, Envelope, Request},
    waiting::WaitingCalls,
};
use crate::{
    agent::{
        old_extensions::OldExtension,
        plan::PlanCall,
        slash,
        tools::{self, Call, Reply, Run},
    },
    base::{caller::Caller, config::Config, text, time},
    delta::{self, session::MessageEvent},
    host::upkeep,
    present,
    review::{WithoutScreen, Workspace},
    search::Engine,
    store,
    transfer::capture,
};

/// How soon a verdict given elsewhere shows in pi's status line.
const STATUS_INTERVAL: Duration = Duration::from_secs(1);

struct Worker {
    config: Config,
    /// It is opened by the first request, and again after one that failed to.
    workspace: Option<Workspace>,
    engine: Engine,
    old_extensions: Vec<OldExtension>,
    shown_status: Option<String>,
    waiting_calls: WaitingCalls,
}

enum Answer {
    Now(Value),
    /// The thread of a waiting call gives it.
    Later,
}

pub fn run(config: Config, queued: &Receiver<Envelope>) {
    let mut worker = Worker {
        config,
        workspace: None,
        engine: Engine::default(),
        old_extensions: Vec::new(),
        shown_status: None,
        waiting_calls: WaitingCalls::default(),
    };
    loop {
        match queued.recv_timeout(STATUS_INTERVAL) {
            Ok(envelope) => worker.serve(&envelope),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        worker.update_status();
    }
}

/// pi does not wait for an event, so saving one may wait for the lock for as long as that takes.
fn retry_while_busy<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        match work() {
            Err(error) if store::is_busy(&error) => {}
            result => return result,
        }
    }
}

/// A slash command is the person's, unless this pi was itself started by an agent. All else is the agent's.
fn caller_of(envelope: &Envelope) -> Caller {
    match envelope.request {
        Request::Command { .. } => Caller::of_process(),
        _ => Caller::Agent(envelope.pi.agent()),
    }
}

impl Worker {
    fn serve(&mut self, envelope: &Envelope) {
        if let Request::Hello { taken } = &envelope.request {
            self.old_extensions = OldExtension::loaded(taken);
        }
        // An unanswered event is sent to every new child, so one that panics would block all after it.
        let result = match catch_unwind(AssertUnwindSafe(|| self.open_and_handle(envelope))) {
            Ok(result) => result,
            Err(_) => {
                self.engine = Engine::default();
                Err(anyhow!("an internal error stopped one request"))
            }
        };
        match (&envelope.request, result) {
            // The greeting has been its answer.
            (Request::Hello { .. }, Ok(_)) => {}
            (Request::Hello { .. }, Err(error)) => protocol::notify(&present::explain(&error)),
            (_, Ok(Answer::Now(result))) => protocol::answer(&envelope.id, result),
            (_, Ok(Answer::Later)) => {}
            (_, Err(error)) => protocol::refuse(&envelope.id, &error),
        }
        if let Some(workspace) = &self.workspace {
            upkeep::start(&workspace.store);
        }
    }

    /// The workspace is taken out meanwhile, so that a panic closes it.
    fn open_and_handle(&mut self, envelope: &Envelope) -> Result<Answer> {
        let opened = match self.workspace.take() {
            Some(workspace) => workspace,
            None => retry_while_busy(|| Workspace::open(self.config.clone()))?,
        };
        let workspace = Workspace {
            caller: caller_of(envelope),
            here: envelope.pi.origin(),
            ..opened
        };
        let result = self.handle(&workspace, envelope);
        self.workspace = Some(workspace);
        result
    }

    fn handle(&mut self, workspace: &Workspace, envelope: &Envelope) -> Result<Answer> {
        let Workspace {
            store,
            config,
            here,
            ..
        } = workspace;
        let pi = &envelope.pi;
        match &envelope.request {
            Request::Hello { .. } => {
                retry_while_busy(|| delta::session::start(store, &pi.session))?
            }
            Request::Capture { event } if self.has_replaced(OldExtension::SourceDrafts) => {
                retry_while_busy(|| capture::save(store, &config.capture, event, here))?;
            }
            Request::Message { message, at } if self.has_replaced(OldExtension::DeltaDb) => {
                let event = MessageEvent {
                    id: &envelope.id,
                    session: &pi.session,
                    session_file: pi.session_file.as_deref(),
                    at: time::from_millis(*at),
                    message,
                };
                retry_while_busy(|| delta::session::record(store, &event))?;
            }
            Request::Told { receipt } => retry_while_busy(|| workspace.record_told(receipt))?,
            Request::Tool {
                name,
                arguments,
                prompt,
                is_watched,
            } => {
                let tool =
                    tools::named(name).with_context(|| format!("there is no tool `{name}`"))?;
                let run = Run {
                    id: pi.run.clone(),
                    prompt: prompt.clone(),
                };
                let mut call = Call {
                    workspace,
                    engine: &mut self.engine,
                    run: &run,
                };
                return match tool.call(&mut call, arguments.clone().unwrap_or_default())? {
                    Reply::Text(text) => Ok(Answer::Now(text.into())),
                    Reply::Verdicts(verdicts) => {
                        let text: String = verdicts.into_iter().map(|(_, words)| words).collect();
                        Ok(Answer::Now(text.into()))
                    }
                    Reply::Waiting(call) => {
                        let without_screen = if *is_watched {
                            WithoutScreen::KeepWaiting
                        } else {
                            WithoutScreen::StopWaiting
                        };
                        self.start_waiting(&envelope.id, *call, without_screen);
                        Ok(Answer::Later)
                    }
                };
            }
            Request::Ended {
                call,
                received: true,
            } => self.waiting_calls.hand_over(call),
            Request::Ended {
                call,
                received: false,
            } => self.waiting_calls.abandon(call),
            Request::Command {
                name,
                typed,
                confirmed,
            } => {
                let mut invocation = slash::Invocation {
                    workspace,
                    engine: &mut self.engine,
                    session: &pi.session,
                    trust: pi.trust(),
                    is_confirmed: *confirmed,
                };
                let reply = slash::run(&mut invocation, name, typed)?;
                return Ok(Answer::Now(reply.to_json()));
            }
            Request::Capture { .. }
            | Request::Message { .. }
            | Request::Context { .. }
            | Request::News
            | Request::Ping => {}
        }
        Ok(Answer::Now(Value::Null))
    }

    fn start_waiting(&mut self, id: &str, call: PlanCall, without_screen: WithoutScreen) {
        let command = slash::library_command(&self.old_extensions);
        let progress = format!("{} `/{command} review` opens it here.", call.progress());
        protocol::show_progress(id, &progress);
        self.waiting_calls.start(id, call, without_screen);
    }

    fn has_replaced(&self, old: OldExtension) -> bool {
        !self.old_extensions.contains(&old)
    }

    fn update_status(&mut self) {
        let Some(workspace) = &self.workspace else {
            return;
        };
        let status = self.status(workspace);
        if self.shown_status.as_ref() != Some(&status) {
            protocol::show_status(&status);
            self.shown_status = Some(status);
        }
    }

    /// For pi's status line. It is empty when there is nothing to say.
    fn status(&self, workspace: &Workspace) -> String {
        let mut parts = Vec::new();
        let pending = workspace.store.pending_ids().map_or(0, |ids| ids.len());
        if pending > 0 {
            parts.push(format!("{} to review", text::count(pending, "draft")));
        }
        if self.has_replaced(OldExtension::DeltaDb)
            && let Some(session) = &workspace.here.session
            && delta::is_recording(&workspace.store, session).unwrap_or(false)
        {
            parts.push("recording to Delta".to_owned());
        }
        for old in &self.old_extensions {
            parts.push(format!(
                "{} inactive: remove {}",
                old.counterpart(),
                old.name()
            ));
        }
        parts.join(" · ")
    }
}
