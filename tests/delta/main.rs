//! Delta threads, through the real binary and the fake Delta.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../fake_delta/handle.rs"]
mod fake;
#[path = "../support/mod.rs"]
mod support;

mod consent;
mod delivery;
mod finding;
mod formats;
mod pane;
mod reading;
mod recording;
mod stress;
mod upkeep;

use std::sync::atomic::{AtomicU64, Ordering};

use fake::FakeDelta;
use serde_json::{Value, json};
use support::{Sandbox, eventually};

/// Delta is installed, and recording is as a new user finds it.
fn installed() -> (Sandbox, FakeDelta) {
    let mut sandbox = Sandbox::new();
    let delta = FakeDelta::install(&mut sandbox);
    (sandbox, delta)
}

fn recording() -> (Sandbox, FakeDelta) {
    let (sandbox, delta) = installed();
    sandbox.ok(&["delta", "on"]);
    (sandbox, delta)
}

/// A request as the pi extension writes it, under an id of its own.
fn request(mut body: Value) -> Value {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    body["id"] = format!("event-{}", COUNT.fetch_add(1, Ordering::Relaxed)).into();
    body
}

fn hello() -> Value {
    request(json!({"type": "hello", "taken": []}))
}

fn message(message: Value) -> Value {
    request(
        json!({"type": "message", "message": message, "at": jiff::Timestamp::now().as_millisecond()}),
    )
}

fn user(text: &str) -> Value {
    message(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
}

fn tool(name: &str, arguments: Value) -> Value {
    request(json!({"type": "tool", "name": name, "arguments": arguments, "prompt": ""}))
}

impl Sandbox {
    /// Runs the bridge for one pi session, and gives its answers in the order of the requests.
    #[track_caller]
    fn pi(&self, session: &str, requests: &[Value]) -> Vec<Value> {
        let file = self.home.join(format!("{session}.jsonl"));
        let line = |request: &Value| {
            let mut request = request.clone();
            request["scene"] =
                json!({"cwd": self.project, "session": session, "sessionFile": file, "run": "run"});
            format!("{request}\n")
        };
        let printed = self
            .run_with(&["bridge"], requests.iter().map(line).collect::<String>())
            .ok();
        let lines: Vec<Value> = printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let answer = |request: &Value| {
            lines
                .iter()
                .find(|line| line["id"] == request["id"])
                .unwrap()
                .clone()
        };
        requests.iter().map(answer).collect()
    }

    /// Types `/delta …` in a pi session.
    #[track_caller]
    fn slash(&self, session: &str, typed: &str) -> String {
        let command = request(
            json!({"type": "command", "name": "delta", "typed": typed, "confirmed": false}),
        );
        let answer = self.pi(session, &[command]).remove(0);
        answer["result"]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{answer}"))
            .to_owned()
    }

    /// Runs `work` as pi's shell tool would.
    fn in_session<T>(&mut self, session: &str, work: impl FnOnce(&Self) -> T) -> T {
        self.set("PI_SESSION_ID", session);
        let result = work(self);
        self.unset("PI_SESSION_ID");
        result
    }

    fn status(&self) -> Value {
        self.json(&["delta", "status"])
    }

    #[track_caller]
    fn flush(&self) {
        self.ok(&["delta", "flush"]);
    }

    /// Waits for the background flush to fail.
    #[track_caller]
    fn last_error(&self) -> String {
        assert!(
            eventually(|| self.status()["lastError"].is_string()),
            "no error in {}",
            self.status()
        );
        self.status()["lastError"].as_str().unwrap().to_owned()
    }

    /// Stands in for the passing of time.
    fn sql(&self, statement: &str) {
        rusqlite::Connection::open(self.data.join("drafts.db"))
            .unwrap()
            .execute_batch(statement)
            .unwrap();
    }

    /// Runs `work` while no flush can send, so that what it queues goes in one batch.
    fn while_sending_waits(&self, work: impl FnOnce()) {
        let lock = std::fs::File::create(self.data.join("delta.lock")).unwrap();
        lock.lock().unwrap();
        work();
        lock.unlock().unwrap();
    }
}
