//! Copying with the system's own clipboard programs, for the terminals that ignore a request to copy.

use std::{
    io::Write,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};

use crate::base::{origin::variable, process::Cancel};

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// How copying with a program went.
#[derive(Clone, Debug, PartialEq)]
pub enum Copied {
    Done,
    /// There is no program that reaches the person's clipboard from here.
    NoProgram,
    /// The last program that was tried, and what went wrong with it.
    Failed(String),
}

struct Program {
    name: &'static str,
    arguments: &'static [&'static str],
    /// The variable that names the display which it needs. Without one it reaches only this machine's clipboard.
    display: Option<&'static str>,
}

const PROGRAMS: &[Program] = &[
    Program {
        name: "pbcopy",
        arguments: &[],
        display: None,
    },
    Program {
        name: "wl-copy",
        arguments: &["--type", "text/plain"],
        display: Some("WAYLAND_DISPLAY"),
    },
    Program {
        name: "xclip",
        arguments: &["-selection", "clipboard"],
        display: Some("DISPLAY"),
    },
    Program {
        name: "xsel",
        arguments: &["--clipboard", "--input"],
        display: Some("DISPLAY"),
    },
];

/// Tries each program in turn, until one has taken the text.
pub fn copy(text: &str) -> Copied {
    let mut outcome = Copied::NoProgram;
    for program in PROGRAMS {
        let Some(path) = program.find() else {
            continue;
        };
        match program.run(path, text) {
            Ok(()) => return Copied::Done,
            Err(error) => outcome = Copied::Failed(format!("{} failed: {error:#}", program.name)),
        }
    }
    outcome
}

impl Program {
    fn find(&self) -> Option<PathBuf> {
        let reaches_the_person = match self.display {
            Some(display) => variable(display).is_some(),
            None => variable("SSH_CONNECTION").is_none(),
        };
        if !reaches_the_person {
            return None;
        }
        which::which(self.name).ok()
    }

    /// Most of them leave a child behind to serve the clipboard. It must outlive us, so `process::run` will not do.
    fn run(&self, path: PathBuf, text: &str) -> Result<()> {
        let mut child = Command::new(path)
            .args(self.arguments)
            // pbcopy takes the text's encoding from the locale.
            .env("LC_ALL", "en_US.UTF-8")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            let text = text.to_owned();
            thread::spawn(move || stdin.write_all(text.as_bytes()));
        }
        let has_ended = || !matches!(child.try_wait(), Ok(None));
        let waited = Cancel::default().wait_for(TIME_LIMIT, has_ended);
        if waited.is_err() {
            child.kill()?;
        }
        let status = child.wait()?;
        waited?;
        ensure!(status.success(), "it ended with {status}");
        Ok(())
    }
}
