//! The real pi with the extension installed, in print mode and over RPC.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    server::Server,
    support::{Ran, Sandbox, eventually, path},
};

/// Only keeps a broken test from hanging.
const DEADLINE: Duration = Duration::from_secs(180);

pub struct Pi {
    sandbox: Sandbox,
    pub model: Server,
}

pub fn beside_tests(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/pi")
        .join(name)
}

impl Pi {
    pub fn new() -> Self {
        let (mut sandbox, model) = (Sandbox::new(), Server::start());
        let programs = beside_tests("node_modules/.bin");
        assert!(
            programs.exists(),
            "pi is not installed; run: npm ci --ignore-scripts --prefix tests/pi"
        );
        let node = which::which("node").expect("Node 22 is on PATH");
        sandbox.set(
            "PATH",
            &format!(
                "{}:{}:/usr/bin:/bin",
                path(&programs),
                path(node.parent().unwrap())
            ),
        );
        sandbox.set("PI_OFFLINE", "1");
        // On a loaded machine a healthy child can be slow.
        sandbox.set("DRAFTS_TUI_WAIT_MS", "30000");
        let local = json!({"baseUrl": format!("{}/v1", model.url), "api": "openai-completions", "apiKey": "none", "models": [{"id": "demo-1"}]});
        sandbox.write(
            ".pi/agent/models.json",
            json!({"providers": {"local": local}}).to_string(),
        );
        let settings = json!({"defaultProvider": "local", "defaultModel": "demo-1", "compaction": {"keepRecentTokens": 1}});
        sandbox.write(".pi/agent/settings.json", settings.to_string());
        sandbox.ok(&["pi", "install"]);
        Self { sandbox, model }
    }

    pub fn program(&self, name: &str, args: &[&str]) -> Command {
        let mut command = Command::new(name);
        command
            .args(args)
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(&self.project);
        command
    }

    #[track_caller]
    pub fn finish(&self, command: Command) -> Ran {
        let output = assert_cmd::Command::from_std(command)
            .write_stdin("")
            .timeout(DEADLINE)
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        assert_eq!(
            ran.code, 0,
            "stdout: {}\nstderr: {}",
            ran.stdout, ran.stderr
        );
        ran
    }

    /// One `pi -p`, which must succeed. Each plain argument is a prompt.
    #[track_caller]
    pub fn print(&self, args: &[&str]) -> Ran {
        self.finish(self.program("pi", &[&["-p"], args].concat()))
    }

    /// Makes the extension start this shell script in place of the program, which it finds in `$program`.
    pub fn wrap_program(&self, script: &str) {
        let wrapper = self.write(
            "wrapper",
            format!(
                "#!/bin/sh\nprogram='{}'\n{script}\n",
                crate::support::PROGRAM
            ),
        );
        fs::set_permissions(
            &wrapper,
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        let extension = self.home.join(".pi/agent/extensions/drafts-tui.ts");
        let installed = fs::canonicalize(crate::support::PROGRAM).unwrap();
        let source = fs::read_to_string(&extension)
            .unwrap()
            .replace(path(&installed), path(&wrapper));
        fs::write(extension, source).unwrap();
    }

    pub fn rpc(&self, args: &[&str]) -> Rpc {
        let mut command = self.program("pi", &[&["--mode", "rpc"], args].concat());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, (sender, events)) = (
            BufReader::new(child.stdout.take().unwrap()).lines(),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|event| sender.send(event))
        });
        Rpc {
            child,
            events,
            seen: Vec::new(),
        }
    }
}

impl Deref for Pi {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Pi {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

pub struct Rpc {
    child: Child,
    events: Receiver<Value>,
    pub seen: Vec<Value>,
}

impl Rpc {
    pub fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    pub fn until(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(event) = self.events.recv_timeout(DEADLINE) else {
                panic!("pi fell silent after: {:#?}", self.seen.last())
            };
            self.seen.push(event.clone());
            if fits(&event) {
                return event;
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, kind: &str) -> Value {
        self.send(json!({"type": kind}));
        let response = self.until(|event| event["type"] == "response" && event["command"] == kind);
        assert_eq!(response["success"], true, "{response}");
        response["data"].clone()
    }

    #[track_caller]
    pub fn prompt(&mut self, text: &str) {
        self.send(json!({"type": "prompt", "message": text}));
        self.until(|event| event["type"] == "agent_settled");
    }

    /// Runs a slash command, and gives what it showed.
    #[track_caller]
    pub fn slash(&mut self, line: &str) -> String {
        self.send(json!({"type": "prompt", "message": line}));
        self.shown()
    }

    #[track_caller]
    pub fn shown(&mut self) -> String {
        let event = self.until(|event| {
            ["notify", "confirm"]
                .iter()
                .any(|method| event["method"] == *method)
                && event["notifyType"] != "warning"
        });
        event["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn status_becomes(&mut self, text: &str) {
        let fits = |event: &Value| {
            event["method"] == "setStatus"
                && event["statusText"].as_str().unwrap_or_default() == text
        };
        if !self
            .seen
            .iter()
            .rfind(|event| event["method"] == "setStatus")
            .is_some_and(fits)
        {
            self.until(fits);
        }
    }

    pub fn warnings(&self) -> Vec<&Value> {
        self.seen
            .iter()
            .filter(|event| event["notifyType"] == "warning" || event["type"] == "extension_error")
            .collect()
    }

    #[track_caller]
    pub fn quit(mut self) {
        drop(self.child.stdin.take());
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "pi did not exit"
        );
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
