//! What the tests share: a home folder of their own, and the real binary run inside it.

// Each test program uses a part of this, and helpers may unwrap as tests do.
#![allow(dead_code, clippy::unwrap_used, clippy::panic)]

pub mod pty;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_drafts-tui");

/// The system's programs, behind a fake `crontab`.
pub const PATH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/support/bin:/usr/bin:/bin"
);

/// An empty home with one project, `larder`, and nothing of the machine's environment.
pub struct Sandbox {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub data: PathBuf,
    pub env: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap();
        let (project, data) = (home.join("larder"), home.join("data"));
        fs::create_dir_all(project.join(".git")).unwrap();
        let env = [
            ("HOME", path(&home)),
            ("DRAFTS_TUI_HOME", path(&data)),
            ("PATH", PATH),
            ("TZ", "UTC"),
        ];
        let env = env
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect();
        Self {
            _root: root,
            home,
            project,
            data,
            env,
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.unset(name);
        self.env.push((name.into(), value.into()));
    }

    pub fn unset(&mut self, name: &str) {
        self.env.retain(|(own, _)| own != name);
    }

    /// Writes a file under the home folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.home.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(args)
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(&self.project);
        command
    }

    pub fn run_with(&self, args: &[&str], stdin: impl Into<Vec<u8>>) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(args));
        let output = command
            .write_stdin(stdin)
            .timeout(Duration::from_secs(300))
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(args, "")
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).ok()
    }

    /// The stderr of a command that must exit with 1.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        self.run(args).fails()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    /// One field of each row that a command lists.
    #[track_caller]
    pub fn column(&self, args: &[&str], field: &str) -> Vec<Value> {
        self.json(args)
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[field].clone())
            .collect()
    }

    /// Proposes one session, and gives the ids.
    #[track_caller]
    pub fn propose(&self, prompt: &str, operations: &[Value]) -> Vec<String> {
        let lines: String = operations
            .iter()
            .map(|operation| format!("{operation}\n"))
            .collect();
        let drafts: Value = serde_json::from_str(
            &self
                .run_with(&["propose", "--json", "--prompt", prompt], lines)
                .ok(),
        )
        .unwrap();
        drafts
            .as_array()
            .unwrap()
            .iter()
            .map(|draft| draft["id"].to_string())
            .collect()
    }

    /// Makes the model a script that gives these replies in turn. It waits while `~/model/hold` exists.
    pub fn script_model(&mut self, replies: &[&str]) {
        let _ = fs::remove_dir_all(self.home.join("model"));
        for (reply, number) in replies.iter().zip(1..) {
            self.write(&format!("model/reply-{number}"), reply);
        }
        let script = "cd ~/model; n=$(($(ls | grep -c prompt-) + 1)); cat > prompt-$n; while [ -e hold ]; do sleep 0.02; done; cat reply-$n";
        self.set(
            "DRAFTS_TUI_MODEL_COMMAND",
            &format!("sh {}", path(&self.write("model/script", script))),
        );
    }

    /// What the scripted model was sent in a call, counted from 1.
    pub fn prompt(&self, call: usize) -> String {
        fs::read_to_string(self.home.join(format!("model/prompt-{call}"))).unwrap()
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(
            self.code, 0,
            "stdout: {}\nstderr: {}",
            self.stdout, self.stderr
        );
        self.stdout
    }

    #[track_caller]
    pub fn fails(self) -> String {
        assert_eq!(
            self.code, 1,
            "stdout: {}\nstderr: {}",
            self.stdout, self.stderr
        );
        self.stderr
    }
}

pub fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn todo(title: &str) -> Value {
    json!({"kind": "todo", "input": {"title": title}})
}

pub fn source(title: &str, content: &str) -> Value {
    json!({"kind": "source", "input": {"title": title, "content": content}})
}

/// Waits for a condition. The deadline only keeps a broken test from hanging.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

/// Whether the process with this id is gone, or only waits to be reaped.
pub fn has_ended(id: &str) -> bool {
    let id: u32 = id.trim().parse().unwrap();
    let mut ps = Command::new("ps");
    let state = ps.args(["-o", "stat=", "-p", &id.to_string()]).output();
    matches!(
        state.unwrap().stdout.trim_ascii().first(),
        None | Some(b'Z')
    )
}

#[macro_export]
macro_rules! assert_has {
    ($text:expr, $($part:expr),+) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "{:?} is missing from:\n{text}", $part);)+
    }};
}
