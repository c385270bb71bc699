//! Running another program with a time limit, bounded output and a way to cancel it.

use std::{
    io::{self, Read, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{api_keys, text};

const OUTPUT_LIMIT: usize = 128 * text::MIB;
/// As much as one draft can hold.
const AGENT_OUTPUT_LIMIT: usize = 16 * text::MIB;

/// How long a program has to end its own children before it is killed.
const GRACE: Duration = Duration::from_secs(1);

/// Waits for its stdin to close, which it does however we end, and then ends its process group.
const WATCHDOG: &str = "trap '' HUP TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// Each child leads its own process group, so a signal sent to us does not reach it.
static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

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
            // Quick programs are noticed at once, and slow ones cost few wake-ups.
            let pause = started.elapsed() / 10;
            thread::sleep(pause.clamp(Duration::from_micros(200), Duration::from_millis(20)));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum GaveUp {
    #[error("cancelled")]
    Cancelled,
    #[error("timed out after {0} s")]
    TimedOut(u64),
    #[error("printed more than {}", text::size(*.0 as u64))]
    TooMuchOutput(usize),
}

pub struct Output<Stdout = String> {
    pub status: Result<ExitStatus, GaveUp>,
    pub stdout: Stdout,
    pub stderr: String,
}

impl Output<Vec<u8>> {
    pub fn into_text(self) -> Output {
        Output {
            status: self.status,
            stdout: String::from_utf8_lossy(&self.stdout).into_owned(),
            stderr: self.stderr,
        }
    }
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status.is_ok_and(|status| status.success())
    }

    /// The end of what it said about a failure, as one redacted line.
    pub fn complaint(&self) -> String {
        let said = match self.stderr.trim() {
            "" => self.stdout.trim(),
            stderr => stderr,
        };
        let mut last_lines: Vec<&str> = said.lines().rev().take(5).collect();
        last_lines.reverse();
        text::clip(&api_keys::redact_with(&last_lines.join("\n"), &[]), 400)
    }

    /// What it printed if it succeeded, else an error with its complaint.
    pub fn into_stdout(self) -> Result<String> {
        let status = self.status?;
        if status.success() {
            return Ok(self.stdout);
        }
        match self.complaint().as_str() {
            "" => bail!("{status}"),
            complaint => bail!("{status}: {complaint}"),
        }
    }
}

/// Whether the shell's status says that a program was not found, or is not one.
pub fn could_not_start(status: ExitStatus) -> bool {
    matches!(status.code(), Some(126 | 127))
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
    run_for_bytes(command, input, limit, cancel).map(Output::into_text)
}

/// As [`run`], for output that must stay exactly as it is.
pub fn run_for_bytes(
    command: &mut Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: &Cancel,
) -> Result<Output<Vec<u8>>> {
    super::signals::watch();
    let mut running = Running::start(command.process_group(0), input, OUTPUT_LIMIT)?;
    let group = Pid::from_child(&running.child);
    lock(&GROUPS).push(group);
    let waited = running.wait(limit, cancel);
    if waited.is_err() {
        let _ = kill_process_group(group, Signal::KILL);
    }
    lock(&GROUPS).retain(|other| *other != group);
    running.into_output(waited)
}

/// As [`run`], for a model or a job: nothing in its process group outlives it, or outlives us if we are killed.
pub fn run_contained(
    command: &mut Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: &Cancel,
) -> Result<Output> {
    let watchdog = Watchdog::start()?;
    let group = watchdog.group();
    command.process_group(group.as_raw_pid());
    let mut running = Running::start(command, input, AGENT_OUTPUT_LIMIT)?;
    let waited = running.wait(limit, cancel);
    if waited.is_err() {
        // Agents run their tools in other process groups, which only they can end.
        let _ = kill_process_group(group, Signal::TERM);
        running.wait_for_pipes();
        // It may have left the group.
        let _ = running.child.kill();
    }
    drop(watchdog);
    running.into_output(waited).map(Output::into_text)
}

/// Whether a process with this id exists.
pub fn is_alive(id: u32) -> bool {
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Kills every program that `run` is waiting for. Call it before exiting early.
pub fn kill_children() {
    for group in lock(&GROUPS).drain(..) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The leader of a process group that ends when this is dropped, or when we die.
struct Watchdog(Child);

impl Watchdog {
    fn start() -> Result<Self> {
        let child = shell(WATCHDOG)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start /bin/sh")?;
        Ok(Self(child))
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = kill_process_group(self.group(), Signal::KILL);
        let _ = self.0.wait();
    }
}

struct Running {
    child: Child,
    stdout: Drain,
    stderr: Drain,
}

impl Running {
    fn start(command: &mut Command, input: Vec<u8>, output_limit: usize) -> Result<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let mut stdin = child.stdin.take().context("it has no stdin")?;
        let stdout = child.stdout.take().context("it has no stdout")?;
        let stderr = child.stderr.take().context("it has no stderr")?;
        // A program may exit without reading; its status tells the story.
        thread::spawn(move || stdin.write_all(&input));
        Ok(Self {
            child,
            stdout: Drain::start(stdout, output_limit),
            stderr: Drain::start(stderr, output_limit),
        })
    }

    fn wait(&mut self, limit: Duration, cancel: &Cancel) -> Result<(), GaveUp> {
        cancel.wait_for(limit, || {
            let has_ended = !matches!(self.child.try_wait(), Ok(None));
            has_ended || self.check_size().is_err()
        })?;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), GaveUp> {
        self.stdout.check_size()?;
        self.stderr.check_size()
    }

    /// Something that it left running may hold the pipes open for good, so this does not wait long.
    fn wait_for_pipes(&self) {
        let _ = Cancel::default().wait_for(GRACE, || {
            self.stdout.thread.is_finished() && self.stderr.thread.is_finished()
        });
    }

    fn into_output(mut self, waited: Result<(), GaveUp>) -> Result<Output<Vec<u8>>> {
        let status = self.child.wait()?;
        self.wait_for_pipes();
        Ok(Output {
            status: waited.and(self.check_size()).and(Ok(status)),
            stdout: self.stdout.take(),
            stderr: String::from_utf8_lossy(&self.stderr.take()).into_owned(),
        })
    }
}

/// Collects a pipe on a thread, in a way that lets the bytes so far be taken at any time.
struct Drain {
    bytes: SharedBytes,
    limit: usize,
    thread: JoinHandle<io::Result<u64>>,
}

impl Drain {
    fn start(pipe: impl Read + Send + 'static, limit: usize) -> Self {
        let bytes = SharedBytes::default();
        let mut sink = bytes.clone();
        let thread = thread::spawn(move || io::copy(&mut pipe.take(limit as u64 + 1), &mut sink));
        Self {
            bytes,
            limit,
            thread,
        }
    }

    fn check_size(&self) -> Result<(), GaveUp> {
        if lock(&self.bytes.0).len() > self.limit {
            return Err(GaveUp::TooMuchOutput(self.limit));
        }
        Ok(())
    }

    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut lock(&self.bytes.0))
    }
}

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
