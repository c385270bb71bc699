//! The screen in a pseudo-terminal, with the time at which each frame arrives.

use std::{
    fs,
    io::{Read, Write},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::{
    support::{PROGRAM, Sandbox},
    timing::between,
};

const FRAME_END: &[u8] = b"\x1b[?2026l";
/// A program that asks what the terminal is waits for the answer.
const DEVICE_QUERY: &[u8] = b"\x1b[c";
const DEVICE_ANSWER: &[u8] = b"\x1b[?62c";
const SIZE: PtySize = PtySize {
    rows: 45,
    cols: 160,
    pixel_width: 0,
    pixel_height: 0,
};
/// With no frame for this long, a key is taken to be dealt with.
pub const QUIET: Duration = Duration::from_millis(40);
/// How long the results may follow the frame that echoes their key.
const RESULTS_PATIENCE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(120);

/// How a program's output is cut into frames.
#[derive(Clone, Copy, PartialEq)]
pub enum Frames {
    /// At the end of each synchronized update.
    Marked,
    /// As it is read, for a program that does not mark them.
    AsRead,
}

/// The times from one key to its results.
pub struct Stages {
    pub by_words: f64,
    /// `None` if meaning left the list as it was.
    pub refined: Option<f64>,
}

pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    frames: Receiver<(Instant, Vec<u8>)>,
    parser: vt100::Parser,
    /// When the program was started, or the last key sent.
    since: Instant,
    /// The most anonymous memory seen after any key, in MB. Only Linux says.
    pub memory: Option<f64>,
}

impl Screen {
    pub fn open(sandbox: &Sandbox) -> Result<Self> {
        Self::run(sandbox, &[PROGRAM], Frames::Marked)
    }

    pub fn run(sandbox: &Sandbox, words: &[&str], framing: Frames) -> Result<Self> {
        let pair = portable_pty::native_pty_system().openpty(SIZE)?;
        // A shell waits to start it, which keeps the slow fork of this large process off the clock.
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", r#"printf '\033[?2026l'; read go; exec "$@""#, "sh"]);
        command.args(words);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        sandbox
            .env
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        command.cwd(&sandbox.project);
        let (mut reader, (sender, frames)) = (pair.master.try_clone_reader()?, mpsc::channel());
        std::thread::spawn(move || {
            let (mut buffer, mut unread) = ([0; 1 << 16], Vec::new());
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let at = Instant::now();
                if framing == Frames::AsRead {
                    let _ = sender.send((at, buffer[..count].to_vec()));
                    continue;
                }
                unread.extend(&buffer[..count]);
                while let Some(end) = memchr::memmem::find(&unread, FRAME_END) {
                    let _ = sender.send((at, unread.drain(..end + FRAME_END.len()).collect()));
                }
            }
        });
        let child = pair.slave.spawn_command(command)?;
        let (keys, parser) = (
            pair.master.take_writer()?,
            vt100::Parser::new(SIZE.rows.try_into()?, SIZE.cols.try_into()?, 0),
        );
        let mut screen = Self {
            child,
            _master: pair.master,
            keys,
            frames,
            parser,
            since: Instant::now(),
            memory: None,
        };
        screen.until("")?;
        screen.send("\n")?;
        Ok(screen)
    }

    pub fn send(&mut self, keys: &str) -> Result<&mut Self> {
        self.since = Instant::now();
        self.send_on(keys)
    }

    /// Sends keys, and leaves the clock running.
    pub fn send_on(&mut self, keys: &str) -> Result<&mut Self> {
        self.keys.write_all(keys.as_bytes())?;
        Ok(self)
    }

    fn frame(&mut self, patience: Duration) -> Option<f64> {
        let (at, bytes) = self.frames.recv_timeout(patience).ok()?;
        if memchr::memmem::find(&bytes, DEVICE_QUERY).is_some() {
            self.keys.write_all(DEVICE_ANSWER).ok()?;
        }
        self.parser.process(&bytes);
        Some(between(self.since, at))
    }

    /// The time to the first frame that shows the text.
    pub fn until(&mut self, text: &str) -> Result<f64> {
        loop {
            let time = self.frame(PATIENCE);
            let shown = self.parser.screen().contents();
            let time = time.with_context(|| format!("{text:?} never appeared on:\n{shown}"))?;
            if shown.contains(text) {
                return Ok(time);
            }
        }
    }

    pub fn settle(&mut self, quiet: Duration) {
        while self.frame(quiet).is_some() {}
        self.note_memory();
    }

    /// The time from a key to the next frame.
    pub fn press(&mut self, keys: &str) -> Result<f64> {
        self.send(keys)?
            .until("")
            .inspect(|_| self.settle(3 * QUIET))
    }

    /// Types a query into the open search field, and gives the time from each key to its drawn results.
    pub fn type_query(&mut self, query: &str) -> Result<Vec<f64>> {
        let times = (1..=query.len())
            .map(|typed| self.keystroke(&query[..typed]))
            .collect();
        self.press(&"\x7f".repeat(query.len()))?;
        times
    }

    /// The results are in the frame after the key's echo, or in a later one if that changes the list.
    fn keystroke(&mut self, typed: &str) -> Result<f64> {
        let echo = self
            .send(&typed[typed.len() - 1..])?
            .until(&format!("/ {typed}"))?;
        let mut time = self.frame(RESULTS_PATIENCE).unwrap_or(echo);
        let mut shown = self.list();
        while let Some(later) = self.frame(QUIET) {
            if std::mem::replace(&mut shown, self.list()) != shown {
                time = later;
            }
        }
        self.note_memory();
        Ok(time)
    }

    /// As [`Self::type_query`], with meaning on.
    pub fn type_in_two_stages(&mut self, query: &str) -> Result<Vec<Stages>> {
        let mut times = Vec::new();
        for typed in 1..=query.len() {
            let echo = self
                .send(&query[typed - 1..typed])?
                .until(format!("/ {}", &query[..typed]).trim_end())?;
            let by_words = self.frame(RESULTS_PATIENCE).unwrap_or(echo);
            let mut shown = self.list();
            let mut refined = None;
            while let Some(later) = self.frame(3 * QUIET) {
                if std::mem::replace(&mut shown, self.list()) != shown {
                    refined = Some(later);
                }
            }
            self.note_memory();
            times.push(Stages { by_words, refined });
        }
        self.press(&"\x7f".repeat(query.len()))?;
        Ok(times)
    }

    fn list(&self) -> Vec<String> {
        self.parser.screen().rows(0, SIZE.cols / 5).collect()
    }

    fn note_memory(&mut self) {
        let now = self.megabytes("RssAnon:");
        self.memory = now.map(|now| now.max(self.memory.unwrap_or(0.0)));
    }

    /// The most resident memory so far, mapped files included.
    pub fn peak_memory(&self) -> Option<f64> {
        self.megabytes("VmHWM:")
    }

    fn megabytes(&self, label: &str) -> Option<f64> {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.child.process_id()?)).ok()?;
        let (_, rest) = status.split_once(label)?;
        let kibibytes: f64 = rest.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024.0 / 1e6)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
