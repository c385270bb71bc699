//! The tool calls that wait for the person, each on a thread of its own.

use std::{
    collections::HashMap,
    thread::{self, JoinHandle},
    time::Duration,
};

use super::protocol;
use crate::{
    agent::plan::{PlanCall, PlanReply},
    base::process::Cancel,
    review::WithoutScreen,
};

/// pi has no limit of its own, and the extension's is longer than this.
const LIMIT: Duration = Duration::from_secs(24 * 3600);

/// By the id of their request.
#[derive(Default)]
pub struct WaitingCalls(HashMap<String, WaitingCall>);

struct WaitingCall {
    cancel: Cancel,
    /// It gives the reply that it has sent to pi.
    thread: JoinHandle<Option<PlanReply>>,
}

impl WaitingCalls {
    /// The request is answered when the wait ends.
    pub fn start(&mut self, id: &str, call: PlanCall, without_screen: WithoutScreen) {
        let cancel = Cancel::default();
        let thread = thread::spawn({
            let id = id.to_owned();
            let cancel = cancel.clone();
            move || match call.wait(LIMIT, without_screen, &cancel) {
                Ok(reply) => {
                    protocol::answer(&id, reply.text());
                    Some(reply)
                }
                Err(error) => {
                    protocol::refuse(&id, &error);
                    None
                }
            }
        });
        self.0.insert(id.to_owned(), WaitingCall { cancel, thread });
    }

    /// Only pi knows whether the result came before the person pressed Esc.
    pub fn hand_over(&mut self, id: &str) {
        if let Some(reply) = self.end(id) {
            let _ = reply.record_handed_over();
        }
    }

    /// Its verdict will be news.
    pub fn abandon(&mut self, id: &str) {
        self.end(id);
    }

    fn end(&mut self, id: &str) -> Option<PlanReply> {
        let call = self.0.remove(id)?;
        call.cancel.cancel();
        call.thread.join().ok()?
    }
}
