//! `gate`, on the real binary: waiting for another screen, and on a terminal of its own.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod endings;
mod exact;
mod masks;
mod terminal;

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
    process::{Child, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use support::{Ran, Sandbox, eventually, path};

/// A `gate` that is waiting for another screen.
struct Waiter {
    child: Child,
    id: String,
    output: tempfile::TempDir,
}

impl Sandbox {
    /// Pipes the text into `gate`, as an agent's shell would, and returns once it is in the queue.
    fn gate(&self, flags: &[&str], text: &str) -> Waiter {
        let before = self.column(&["drafts"], "id");
        let output = tempfile::tempdir().unwrap();
        let mut child = self
            .command(&[&["gate"], flags].concat())
            .env("PI_SESSION_ID", "s1")
            .stdin(Stdio::piped())
            .stdout(File::create(output.path().join("out")).unwrap())
            .stderr(File::create(output.path().join("err")).unwrap())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
        drop(stdin);
        let mut id = None;
        let has_started = eventually(|| {
            let mut pending = self.column(&["drafts"], "id").into_iter();
            id = pending.find(|id| !before.contains(id));
            id.is_some() || child.try_wait().unwrap().is_some()
        });
        let complaint = fs::read_to_string(output.path().join("err")).unwrap();
        assert!(has_started && id.is_some(), "{complaint}");
        let id = id.unwrap().to_string();
        Waiter { child, id, output }
    }

    /// Accepts the text, and gives what `gate` printed.
    #[track_caller]
    fn approve(&self, waiter: Waiter) -> String {
        self.ok(&["accept", &waiter.id]);
        waiter.end().ok()
    }

    fn content_of(&self, id: &str) -> String {
        let draft = self.json(&["show", id]);
        draft["input"]["content"].as_str().unwrap().to_owned()
    }

    /// Makes the editor a `sed` script.
    fn edit_with(&mut self, script: &str) -> PathBuf {
        let file = self.write("edit.sed", script);
        self.set("EDITOR", &format!("sed -i -f {}", path(&file)));
        file
    }
}

impl Waiter {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn end(mut self) -> Ran {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()));
        let read = |name| fs::read_to_string(self.output.path().join(name)).unwrap();
        Ran {
            stdout: read("out"),
            stderr: read("err"),
            code: self.child.wait().unwrap().code().unwrap_or(-1),
        }
    }

    /// The stderr of a gate that must exit with this code and print nothing.
    #[track_caller]
    fn ends_with(self, code: i32) -> String {
        let ran = self.end();
        assert_eq!(
            (ran.code, ran.stdout.as_str()),
            (code, ""),
            "{}",
            ran.stderr
        );
        ran.stderr
    }

    fn json(self) -> Value {
        serde_json::from_str(&self.end().stdout).unwrap()
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A model's reply that holds this text.
fn reply(content: &str) -> String {
    json!({"drafts": [{"kind": "text", "input": {"title": "T", "content": content}}]}).to_string()
}

/// A made-up key, put together here so that no scanner takes this file for a leak.
fn secret() -> String {
    format!("ghp_{}", "x7Kq2mVb9RtL4nZc8WdY3hFs6JpA1uGe5TiO")
}
