//! An agent's session that exists only as the events which it sends to the hook.

use std::{
    io::Write,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use crate::support::{Sandbox, eventually};

pub const PLAN: &str = "# Make jam\n\nPick the plums.\n\nBoil for ten minutes.\n";
pub const PASSWORD: &str = "aB3dE5fG7hJ9kL1m";

pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub client: &'static str,
    pub id: &'static str,
}

/// A hook that has been given its event.
pub struct Running(Option<Child>);

impl<'a> Session<'a> {
    pub fn claude(sandbox: &'a Sandbox) -> Self {
        Self {
            sandbox,
            client: "claude",
            id: "s1",
        }
    }

    pub fn codex(sandbox: &'a Sandbox) -> Self {
        Self {
            client: "codex",
            ..Self::claude(sandbox)
        }
    }

    /// Both agents, each with a session of its own.
    pub fn both(sandbox: &'a Sandbox) -> [Self; 2] {
        let codex = Self {
            id: "s2",
            ..Self::codex(sandbox)
        };
        [Self::claude(sandbox), codex]
    }

    pub fn start(&self, name: &str, mut event: Value) -> Running {
        event["hook_event_name"] = name.into();
        event["session_id"] = self.id.into();
        event["cwd"] = json!(self.sandbox.project);
        event["model"] = "demo-1".into();
        if self.client == "codex" {
            event["turn_id"] = "t1".into();
            event["transcript_path"] = json!(self.sandbox.home.join("rollout.jsonl"));
        }
        Running::start(self.sandbox, self.client, &event)
    }

    #[track_caller]
    pub fn send(&self, name: &str, event: Value) -> Value {
        self.start(name, event).reply()
    }

    /// What the model is given with a prompt.
    #[track_caller]
    pub fn prompt(&self) -> String {
        context(&self.send("UserPromptSubmit", json!({"prompt": "Go on"})))
    }

    /// What the model is given after it has called a tool.
    #[track_caller]
    pub fn after_tools(&self) -> String {
        if self.client == "claude" {
            return context(&self.send("PostToolBatch", json!({"tool_calls": []})));
        }
        self.tool("Bash", json!({"command": "ls"}), "jars".into())
    }

    #[track_caller]
    pub fn tool(&self, name: &str, input: Value, response: Value) -> String {
        let event = json!({"tool_name": name, "tool_input": input, "tool_response": response});
        context(&self.send("PostToolUse", event))
    }

    #[track_caller]
    pub fn stop(&self) -> Value {
        self.send("Stop", json!({"stop_hook_active": false}))
    }

    /// Proposes from the agent's shell.
    #[track_caller]
    pub fn propose(&self, operations: &[Value]) -> Vec<String> {
        let mut command = self.sandbox.command(&["propose", "--json"]);
        command.env("CODEX_THREAD_ID", self.id);
        let mut command = assert_cmd::Command::from_std(command);
        let output = command.write_stdin(json!(operations).to_string()).unwrap();
        let drafts: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        drafts.iter().map(|draft| draft["id"].to_string()).collect()
    }
}

impl Running {
    pub fn start(sandbox: &Sandbox, client: &str, event: &Value) -> Self {
        let mut command = sandbox.command(&["hook", client]);
        let command = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        write!(child.stdin.take().unwrap(), "{event}").unwrap();
        Self(Some(child))
    }

    pub fn signal(&self, name: &str) {
        let id = self.0.as_ref().unwrap().id();
        let mut kill = Command::new("sh");
        kill.args(["-c", &format!("kill {name} {id}")]);
        assert!(kill.status().unwrap().success());
    }

    /// Null if it says nothing. It must end well, and without a complaint.
    #[track_caller]
    pub fn reply(mut self) -> Value {
        let child = self.0.as_mut().unwrap();
        assert!(eventually(|| child.try_wait().unwrap().is_some()));
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(output.status.success());
        if output.stdout.is_empty() {
            return Value::Null;
        }
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

pub fn context(reply: &Value) -> String {
    let text = reply["hookSpecificOutput"]["additionalContext"].as_str();
    text.unwrap_or_default().to_owned()
}

/// The files that the hooks have spooled.
pub fn spooled(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(sandbox.data.join("hooks/spool"));
    let entries = entries.into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// The library's titles, once the spool is empty.
#[track_caller]
pub fn saved_titles(sandbox: &Sandbox) -> Vec<Value> {
    assert!(eventually(|| spooled(sandbox).is_empty()));
    sandbox.column(&["list"], "title")
}

/// Waits until the one pending draft holds these words, and gives its id.
#[track_caller]
pub fn pending_plan(sandbox: &Sandbox, words: &str) -> String {
    let mut id = String::new();
    let has_come = eventually(|| {
        let ids = sandbox.column(&["drafts"], "id");
        let [only] = ids.as_slice() else {
            return false;
        };
        id = only.to_string();
        let draft = sandbox.json(&["show", &id]);
        draft["input"]["content"].to_string().contains(words)
    });
    assert!(has_come, "no plan came with {words:?}");
    id
}

pub fn with_secret(plan: &str) -> String {
    format!("{plan}\nConnect to postgres://jam:{PASSWORD}@db.internal/pantry first.\n")
}

/// Over 15 kB, with a secret.
pub fn long_plan() -> String {
    let steps = (1..=400).map(|number| format!("- Stir pot {number} until the jam is clear.\n"));
    with_secret(&format!("{PLAN}\n{}", steps.collect::<String>()))
}

pub fn lock(sandbox: &Sandbox, statements: &str) -> rusqlite::Connection {
    let connection = rusqlite::Connection::open(sandbox.data.join("drafts.db")).unwrap();
    connection.execute_batch(statements).unwrap();
    connection
}

/// Has the person replace some words of a draft in their editor.
pub fn edit(sandbox: &Sandbox, id: &str, old: &str, new: &str) {
    let script = format!("sed 's/{old}/{new}/' \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\"");
    let editor = format!("sh {}", sandbox.write("editor", script).display());
    let mut command = sandbox.command(&["edit", id]);
    let output = command.env("EDITOR", editor).output().unwrap();
    assert!(output.status.success());
}

#[track_caller]
pub fn assert_no_file_holds(sandbox: &Sandbox, secret: &str) {
    for entry in walkdir::WalkDir::new(&sandbox.data).into_iter().flatten() {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        let found = memchr::memmem::find(&bytes, secret.as_bytes());
        assert_eq!(found, None, "{}", entry.path().display());
    }
}
