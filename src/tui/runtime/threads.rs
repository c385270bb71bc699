//! What the runtime's threads have in common.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::mpsc::Sender,
    thread::{self, JoinHandle},
};

use anyhow::Result;

use super::Incoming;
use crate::{
    base::{caller::Caller, config::Config, origin::Origin},
    review::Workspace,
    store::Store,
    tui::message::Reply,
};

/// A thread's way back to the loop.
pub struct Replies(Sender<Incoming>);

impl Replies {
    pub fn send(&self, reply: Reply) {
        // The loop may have ended, and then nobody wants the reply.
        let _ = self.0.send(Incoming::Reply(Box::new(reply)));
    }
}

/// Runs `work` on a new thread. If it panics, the loop is told, so that it can end in order.
pub fn spawn(
    sender: Sender<Incoming>,
    work: impl FnOnce(&Replies) + Send + 'static,
) -> JoinHandle<()> {
    thread::spawn(move || {
        let replies = Replies(sender);
        if catch_unwind(AssertUnwindSafe(|| work(&replies))).is_err() {
            let _ = replies.0.send(Incoming::Panicked);
        }
    })
}

/// All that a thread needs to open a workspace of its own. Opening it there keeps that work off the loop.
#[derive(Clone)]
pub struct WorkspaceOpener {
    folder: PathBuf,
    config: Config,
    here: Origin,
    caller: Caller,
}

impl WorkspaceOpener {
    pub fn like(workspace: &Workspace) -> Self {
        Self {
            folder: workspace.store.folder().to_owned(),
            config: workspace.config.clone(),
            here: workspace.here.clone(),
            caller: workspace.caller.clone(),
        }
    }

    pub fn open(self) -> Result<Workspace> {
        Ok(Workspace {
            store: Store::open(&self.folder)?,
            config: self.config,
            here: self.here,
            caller: self.caller,
        })
    }
}
