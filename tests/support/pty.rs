//! The real binary in a pseudo-terminal, read through a terminal emulator.

use std::{
    io::{Read, Write},
    num::NonZero,
    sync::{Arc, Mutex},
    time::Duration,
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, kill_process};

use super::{PROGRAM, Sandbox, eventually};

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    writer: Box<dyn Write + Send>,
    /// The screen, and every byte written to it.
    output: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Sandbox {
    pub fn terminal(&self, args: &[&str], columns: u16, rows: u16) -> Terminal {
        let pair = portable_pty::native_pty_system()
            .openpty(PtySize {
                rows,
                cols: columns,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(args);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        self.env
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        command.cwd(&self.project);
        let child = pair.slave.spawn_command(command).unwrap();
        let output = Arc::new(Mutex::new((
            vt100::Parser::new(cells(rows), cells(columns), 0),
            Vec::new(),
        )));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&output));
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let mut output = shared.lock().unwrap();
                output.1.extend(&buffer[..count]);
                output.0.process(&buffer[..count]);
            }
        });
        Terminal {
            child,
            writer: pair.master.take_writer().unwrap(),
            master: pair.master,
            output,
        }
    }
}

impl Terminal {
    /// Types keys, then pauses so that the next key is not taken for a held one or joined to an Esc.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.writer.write_all(keys.as_bytes()).unwrap();
        std::thread::sleep(Duration::from_millis(200));
        self
    }

    pub fn text(&self) -> String {
        let output = self.output.lock().unwrap();
        let screen = output.0.screen();
        screen
            .rows(0, screen.size().1.get())
            .map(|row| row.trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn bytes(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap().1).into_owned()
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
            .0
            .screen_mut()
            .set_size(cells(rows), cells(columns));
        self.master
            .resize(PtySize {
                rows,
                cols: columns,
                ..PtySize::default()
            })
            .unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(
            Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap(),
            signal,
        )
        .unwrap();
        self
    }

    /// Every mode is as a shell expects it.
    pub fn is_restored(&self) -> bool {
        let output = self.output.lock().unwrap();
        let screen = output.0.screen();
        let is_cooked =
            format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON");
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

/// The emulator cannot wrap in a row or two, and a larger one reads the same bytes.
fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count.max(4)).unwrap()
}
