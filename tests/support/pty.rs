//! The real binary in a pseudo-terminal, read through a terminal emulator.

use std::{
    io::{Read, Write},
    num::NonZero,
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, kill_process};

use super::{PROGRAM, Sandbox, eventually};

const FRAME_START: &[u8] = b"\x1b[?2026h";
const FRAME_END: &[u8] = b"\x1b[?2026l";

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    /// None once the terminal has been closed.
    master: Option<(Box<dyn MasterPty + Send>, Box<dyn Write + Send>)>,
    output: Arc<Mutex<Output>>,
    /// The last thing typed, and when.
    last_key: (String, Instant),
}

struct Output {
    parser: vt100::Parser,
    bytes: Vec<u8>,
    /// How many of the bytes the parser has had. As a real terminal does, it gets each frame whole.
    shown: usize,
    frames: usize,
    is_closed: bool,
}

impl Output {
    fn take(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let unshown = &self.bytes[self.shown..];
        let end = match (
            memchr::memmem::rfind(unshown, FRAME_START),
            memchr::memmem::rfind(unshown, FRAME_END),
        ) {
            (Some(start), end) if end.is_none_or(|end| end < start) => start,
            _ => unshown.len(),
        };
        self.parser.process(&unshown[..end]);
        self.frames += memchr::memmem::find_iter(&unshown[..end], FRAME_END).count();
        self.shown += end;
    }
}

impl Sandbox {
    pub fn terminal(&self, args: &[&str], columns: u16, rows: u16) -> Terminal {
        self.program_in_terminal(Path::new(PROGRAM), args, columns, rows)
    }

    pub fn program_in_terminal(
        &self,
        program: &Path,
        args: &[&str],
        columns: u16,
        rows: u16,
    ) -> Terminal {
        let pair = portable_pty::native_pty_system()
            .openpty(size(columns, rows))
            .unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        for (name, value) in &self.env {
            command.env(name, value);
        }
        command.cwd(&self.project);
        let child = pair.slave.spawn_command(command).unwrap();
        let output = Arc::new(Mutex::new(Output {
            parser: vt100::Parser::new(cells(rows), cells(columns), 0),
            bytes: Vec::new(),
            shown: 0,
            frames: 0,
            is_closed: false,
        }));
        let mut reader = pair.master.try_clone_reader().unwrap();
        let shared = Arc::clone(&output);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let mut output = shared.lock().unwrap();
                output.take(&buffer[..count]);
                if output.is_closed {
                    return;
                }
            }
        });
        let writer = pair.master.take_writer().unwrap();
        Terminal {
            child,
            master: Some((pair.master, writer)),
            output,
            last_key: (String::new(), Instant::now()),
        }
    }
}

impl Terminal {
    /// Presses each key as a person would, and waits for the screen to answer it.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.send(&key.to_string());
        }
        self
    }

    /// Writes the bytes all at once, and waits for the screen to answer if it is up.
    pub fn send(&mut self, bytes: &str) -> &mut Self {
        self.keep_a_persons_rhythm(bytes);
        let frames = self.output.lock().unwrap().frames;
        self.write(bytes);
        let is_answered = eventually(|| {
            let has_exited = self.child.try_wait().unwrap().is_some();
            let output = self.output.lock().unwrap();
            has_exited || output.frames > frames || !output.parser.screen().alternate_screen()
        });
        assert!(
            is_answered,
            "{bytes:?} was never answered on:\n{}",
            self.text()
        );
        self.last_key = (bytes.to_owned(), Instant::now());
        self
    }

    /// Writes the bytes and waits for nothing, for a program that does not mark its frames.
    pub fn write(&mut self, bytes: &str) -> &mut Self {
        let (_, writer) = self.master.as_mut().unwrap();
        writer.write_all(bytes.as_bytes()).unwrap();
        self
    }

    /// Presses a key every second until the screen's text shows its effect. A dialog ignores keys that come too early.
    #[track_caller]
    pub fn write_until(&mut self, key: &str, has_worked: impl Fn(&str) -> bool) -> &mut Self {
        let mut next_press = Instant::now();
        let worked = eventually(|| {
            if has_worked(&self.text()) {
                return true;
            }
            if Instant::now() >= next_press {
                self.write(key);
                next_press = Instant::now() + Duration::from_secs(1);
            }
            false
        });
        assert!(worked, "{key:?} had no effect on:\n{}", self.text());
        self
    }

    /// Types a line into another program, and presses Enter once it shows.
    #[track_caller]
    pub fn enter(&mut self, line: &str) -> &mut Self {
        self.write(line).sees(line);
        // Enter that follows text at once is taken for part of a paste.
        self.last_key = (line.to_owned(), Instant::now());
        self.keep_a_persons_rhythm("\r");
        self.write("\r")
    }

    /// The time between keys is part of the input: any less, and they are a paste, a repeat or typing that ran on.
    fn keep_a_persons_rhythm(&self, next: &str) {
        let (last, at) = &self.last_key;
        let gap = match last.as_str() {
            "\r" => 650,
            _ if last == next || last.chars().count() > 1 => 210,
            _ => 30,
        };
        thread::sleep(Duration::from_millis(gap).saturating_sub(at.elapsed()));
    }

    pub fn text(&self) -> String {
        let output = self.output.lock().unwrap();
        let screen = output.parser.screen();
        let rows = screen.rows(0, screen.size().1.get());
        rows.map(|row| row.trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn bytes(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap().bytes).into_owned()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(
            eventually(|| self.text().contains(text)),
            "{text:?} never appeared on:\n{}",
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        assert!(
            eventually(|| !self.text().contains(text)),
            "{text:?} stayed on:\n{}",
            self.text()
        );
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.output
            .lock()
            .unwrap()
            .parser
            .screen_mut()
            .set_size(cells(rows), cells(columns));
        self.master().resize(size(columns, rows)).unwrap();
        self
    }

    /// Closes the terminal, as closing its window does.
    pub fn close(&mut self) -> &mut Self {
        self.output.lock().unwrap().is_closed = true;
        // The reading thread holds the terminal open until its next read returns, and a resize brings a frame.
        self.master().resize(size(90, 20)).unwrap();
        self.master = None;
        self
    }

    fn master(&self) -> &dyn MasterPty {
        self.master.as_ref().unwrap().0.as_ref()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        let id = self.child.process_id().unwrap();
        kill_process(Pid::from_raw(id as i32).unwrap(), signal).unwrap();
        self
    }

    /// Every mode is as a shell expects it.
    pub fn is_restored(&self) -> bool {
        let output = self.output.lock().unwrap();
        let screen = output.parser.screen();
        let is_cooked =
            format!("{:?}", self.master().get_termios().unwrap().local_flags).contains("ICANON");
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        is_cooked
            && !has_mouse
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "it did not exit:\n{}",
            self.text()
        );
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols: columns,
        ..PtySize::default()
    }
}

/// The emulator cannot wrap in a row or two, and a larger one reads the same bytes.
fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count.max(4)).unwrap()
}
