//! pi's own screen, in a pseudo-terminal.

use std::{
    io::{Read, Write},
    sync::{Arc, Mutex},
};

use portable_pty::{Child, CommandBuilder, PtyPair, PtySize};

use crate::{
    harness::{Pi, beside_tests},
    support::eventually,
};

pub struct PiTerminal {
    child: Box<dyn Child + Send + Sync>,
    screen: Arc<Mutex<vt100::Parser>>,
    keyboard: Box<dyn Write + Send>,
    _pair: PtyPair,
}

impl PiTerminal {
    pub fn start(pi: &Pi) -> Self {
        let size = PtySize {
            rows: 40,
            cols: 120,
            ..PtySize::default()
        };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(beside_tests("node_modules/.bin/pi"));
        command.env_clear();
        command.env("TERM", "xterm-256color");
        for (name, value) in &pi.env {
            command.env(name, value);
        }
        command.cwd(&pi.project);
        let screen = Arc::new(Mutex::new(vt100::Parser::new(
            size.rows.try_into().unwrap(),
            size.cols.try_into().unwrap(),
            0,
        )));
        let mut reader = pair.master.try_clone_reader().unwrap();
        let shared = Arc::clone(&screen);
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                shared.lock().unwrap().process(&buffer[..count]);
            }
        });
        Self {
            child: pair.slave.spawn_command(command).unwrap(),
            screen,
            keyboard: pair.master.take_writer().unwrap(),
            _pair: pair,
        }
    }

    fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    /// Types the keys once the text is on screen.
    #[track_caller]
    pub fn after(&mut self, expected: &str, keys: &str) {
        assert!(
            eventually(|| self.text().contains(expected)),
            "{expected:?} never appeared on:\n{}",
            self.text()
        );
        // The screen ignores a verdict key that comes before a person could have read the draft.
        std::thread::sleep(std::time::Duration::from_millis(500));
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn has_ended(&mut self) {
        let has_ended = eventually(|| self.child.try_wait().unwrap().is_some());
        assert!(has_ended, "pi did not exit:\n{}", self.text());
    }
}

impl Drop for PiTerminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
