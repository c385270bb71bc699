//! The bridge's work on the store, in the order that pi sent it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::{Body, Remaining, Request, Scene, answer, is_active, notify, send};
use crate::{
    agent::{
        install::{DELTA_DB, SOURCE_DRAFTS},
        pi_commands::{self, Invocation},
        tools::Toolbox,
    },
    base::{config::Config, origin::Origin, text, time},
    delta::session::{self, MessageEvent},
    present,
    review::Workspace,
    store,
    top_of_mind::Trust,
    transfer::capture,
};

/// How soon a verdict given elsewhere shows in pi's status line.
const STATUS_INTERVAL: Duration = Duration::from_secs(1);

/// Runs one of our own command lines and collects what it prints.
pub type RunCommand = fn(&Workspace, Trust, Vec<String>, bool) -> Result<Outcome>;

pub enum Outcome {
    Printed(String),
    /// It wants this question answered first.
    Asks(String),
}

struct Worker<'a> {
    toolbox: Toolbox,
    remaining: &'a Remaining,
    run_command: RunCommand,
}

pub(super) fn work(
    config: Config,
    remaining: &Remaining,
    run_command: RunCommand,
    requests: &Receiver<Request>,
) {
    let (mut worker, mut shown) = (None, None);
    loop {
        let request = match requests.recv_timeout(STATUS_INTERVAL) {
            Err(RecvTimeoutError::Disconnected) => return,
            request => request.ok(),
        };
        if let Some(request) = request {
            let open = || {
                let workspace = patiently(|| Workspace::open(config.clone()))?;
                Ok(Worker {
                    toolbox: Toolbox::new(workspace, "pi"),
                    remaining,
                    run_command,
                })
            };
            let handle = || {
                worker
                    .take()
                    .map_or_else(open, Ok)
                    .and_then(|opened| worker.insert(opened).handle(&request))
            };
            // An unanswered event is sent to every new child, so one that panics would block all after it.
            let result = catch_unwind(AssertUnwindSafe(handle)).unwrap_or_else(|_| {
                worker = None;
                Err(anyhow!("an internal error stopped one request"))
            });
            match (&request.body, result) {
                (Body::Hello { .. }, Err(error)) => notify(&present::explain(&error)),
                (Body::Hello { .. }, Ok(_)) => {}
                (_, result) => answer(&request.id, result),
            }
        }
        if let Some(worker) = &worker {
            crate::host::upkeep::start(&worker.toolbox.workspace.store);
        }
        let status = worker.as_ref().map(Worker::status);
        if status != shown {
            send(&json!({"status": status}));
            shown = status;
        }
    }
}

/// Nobody waits for an event, so it waits for the lock for as long as that takes.
fn patiently<T>(save: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        match save() {
            Err(error) if store::is_busy(&error) => {}
            saved => return saved,
        }
    }
}

impl Worker<'_> {
    fn handle(&mut self, request: &Request) -> Result<Value> {
        let Scene {
            cwd,
            session,
            session_name,
            model,
            run,
            ..
        } = &request.scene;
        let (session_name, model) = (session_name.clone(), model.clone());
        self.toolbox.workspace.here = Origin {
            session: Some(session.clone()),
            session_name,
            model,
            ..Origin::of_folder(Path::new(cwd))
        };
        let Workspace {
            store,
            config,
            here,
            ..
        } = &self.toolbox.workspace;
        match &request.body {
            Body::Hello { .. } => patiently(|| session::start(store, session)).map(Value::from),
            Body::Capture { event } if is_active(self.remaining, &SOURCE_DRAFTS) => {
                patiently(|| capture::save(store, &config.capture, event, here)).map(Value::from)
            }
            Body::Message { message, at } if is_active(self.remaining, &DELTA_DB) => {
                let (session_file, at) = (
                    request.scene.session_file.as_deref(),
                    time::from_millis(*at),
                );
                patiently(|| {
                    session::record(
                        store,
                        &MessageEvent {
                            session,
                            session_file,
                            id: &request.id,
                            at,
                            message,
                        },
                    )
                })
                .map(Value::from)
            }
            Body::Tool {
                name,
                arguments,
                prompt,
            } => {
                (self.toolbox.run, self.toolbox.prompt) = (run.clone(), prompt.clone());
                self.toolbox.call(name, arguments.clone()).map(Value::from)
            }
            Body::Command {
                name,
                typed,
                confirmed,
            } => {
                // A slash command is the person's, unless this pi was itself started by an agent.
                let agent = std::mem::replace(
                    &mut self.toolbox.workspace.caller,
                    crate::base::caller::Caller::of_process(),
                );
                let result = self.command(name, typed, *confirmed, &request.scene);
                self.toolbox.workspace.caller = agent;
                result
            }
            Body::Capture { .. } | Body::Message { .. } | Body::Context { .. } | Body::Ping => {
                Ok(Value::Null)
            }
        }
    }

    fn command(&self, name: &str, typed: &str, confirmed: bool, scene: &Scene) -> Result<Value> {
        let Invocation::Run(lines) = pi_commands::translate(name, typed, &scene.session)? else {
            return Ok(json!({"review": true}));
        };
        let mut printed = String::new();
        for line in lines {
            match (self.run_command)(&self.toolbox.workspace, scene.trust(), line, confirmed)? {
                Outcome::Printed(text) => printed.push_str(&text),
                Outcome::Asks(question) => return Ok(json!({"question": question})),
            }
        }
        Ok(json!({"text": printed.trim_end()}))
    }

    /// For pi's status line. Empty when there is nothing to say.
    fn status(&self) -> String {
        let Workspace { store, here, .. } = &self.toolbox.workspace;
        let waiting = store.pending_ids().map_or(0, |ids| ids.len());
        let is_recording = is_active(self.remaining, &DELTA_DB)
            && here
                .session
                .iter()
                .any(|key| crate::delta::is_recording(store, key).unwrap_or(false));
        let mut parts = Vec::from_iter(
            (waiting > 0).then(|| format!("{} to review", text::count(waiting, "draft"))),
        );
        parts.extend(is_recording.then(|| "recording to Delta".to_owned()));
        parts.extend(
            self.remaining
                .get()
                .into_iter()
                .flatten()
                .map(|old| format!("{} inactive: remove {}", old.inactive, old.name)),
        );
        parts.join(" · ")
    }
}
