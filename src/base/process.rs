//! Running another program with a time limit, bounded output and a way to cancel it.

use std::{
    io::{self, Read, Write},
    os::unix::process::CommandExt,
    process::{Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};

use super::text;

const OUTPUT_LIMIT: u64 = 128 * text::MIB as u64;

/// Each child leads its own process group, so a signal sent to us does not reach it.
static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<(), GaveUp> {
        if self.is_cancelled() {
            Err(GaveUp::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Waits until `done`, and says why if it gave up.
    pub fn wait_for(&self, limit: Duration, mut done: impl FnMut() -> bool) -> Result<(), GaveUp> {
        let started = Instant::now();
        while !done() {
            self.check()?;
            if started.elapsed() > limit {
                return Err(GaveUp::TimedOut(limit.as_secs()));
            }
            thread::sleep(
                (started.elapsed() / 10)
                    .clamp(Duration::from_micros(200), Duration::from_millis(20)),
            );
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum GaveUp {
    #[error("cancelled")]
    Cancelled,
    #[error("timed out after {0} s")]
    TimedOut(u64),
}

pub struct Output {
    pub status: Result<ExitStatus, GaveUp>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status.is_ok_and(|status| status.success())
    }

    /// What it printed if it succeeded, else an error with the end of its complaint.
    pub fn into_stdout(self) -> Result<String> {
        let status = self.status?;
        if !status.success() {
            let complaint = if self.stderr.trim().is_empty() {
                &self.stdout
            } else {
                &self.stderr
            };
            let lines: Vec<&str> = complaint.trim().lines().collect();
            let last = lines[lines.len().saturating_sub(5)..].join(" ");
            bail!(
                "{}",
                format!("{status}: {}", text::clip(&crate::redact::text(&last), 400))
                    .trim_end_matches(": ")
            );
        }
        Ok(self.stdout)
    }
}

/// A command line from the user's own settings. Nothing else is ever given to a shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

/// Runs `command` with `input` on its stdin. Giving up kills it together with its own children.
pub fn run(
    command: &mut Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: &Cancel,
) -> Result<Output> {
    super::signals::watch();
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let group = Pid::from_child(&child);
    running().push(group);
    if let Some(mut stdin) = child.stdin.take() {
        // A program may exit without reading; its status tells the story.
        thread::spawn(move || stdin.write_all(&input));
    }
    let (stdout, stderr) = (
        Drain::new(child.stdout.take()),
        Drain::new(child.stderr.take()),
    );
    let waited = cancel.wait_for(limit, || !matches!(child.try_wait(), Ok(None)));
    if waited.is_err() {
        let _ = kill_process_group(group, Signal::KILL);
    }
    running().retain(|other| *other != group);
    let status = child.wait()?;
    // Something that it left running may hold the pipes open for good.
    let _ = Cancel::default().wait_for(Duration::from_secs(1), || {
        stdout.is_finished() && stderr.is_finished()
    });
    Ok(Output {
        status: waited.map(|()| status),
        stdout: stdout.text(),
        stderr: stderr.text(),
    })
}

/// Whether a process with this id exists.
pub fn is_alive(id: u32) -> bool {
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Kills every program that `run` is waiting for. Call it before exiting early.
pub fn kill_children() {
    for group in running().drain(..) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

fn running() -> std::sync::MutexGuard<'static, Vec<Pid>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Collects a pipe on a thread, in a way that lets the bytes so far be taken at any time.
struct Drain {
    bytes: Shared,
    thread: Option<JoinHandle<io::Result<u64>>>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drain {
    fn new(pipe: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Shared::default();
        let mut sink = bytes.clone();
        Self {
            bytes,
            thread: pipe.map(|pipe| {
                thread::spawn(move || io::copy(&mut pipe.take(OUTPUT_LIMIT), &mut sink))
            }),
        }
    }

    fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.0.lock().unwrap_or_else(PoisonError::into_inner))
            .into_owned()
    }
}
