//! Editing a text in `$VISUAL` or `$EDITOR`. However the editor ends, what it saved is handed back.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Child, ExitStatus},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};
use rustix::{
    process::{Pid, Signal, kill_process},
    termios::{self, OptionalActions},
};
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTSTP};
use tempfile::TempDir;

use crate::{
    base::{origin::variable, process, signals, text},
    kind::SIZE_LIMIT,
};

/// How long the editor has to tidy up after we are told to end.
const GRACE: Duration = Duration::from_secs(2);
const SIGNAL_DELAY: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(5);
/// The shell's exit code for a command that is not there.
const NOT_FOUND: i32 = 127;
const FILE_NAME: &str = "draft.md";

#[derive(Clone, Debug, PartialEq)]
pub struct Ended {
    pub outcome: Outcome,
    /// A signal that came meanwhile. The caller obeys it once the text is safe.
    pub signal: Option<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Saved(String),
    /// The editor ended well without writing the file, as after `:q!`.
    NotWritten(String),
    /// Emptying the file gives up the edit, as it does in git.
    Emptied,
    Failed {
        /// What went wrong, and where any files were left.
        problem: String,
        /// What the editor had saved, which must be kept and offered again.
        rescued: Option<String>,
    },
}

/// The editor that the person has chosen, if any.
pub fn chosen() -> Option<String> {
    variable("VISUAL").or(variable("EDITOR"))
}

/// Gives the editor the terminal, and waits for it.
pub fn edit(text: &str) -> Ended {
    match run(text) {
        Ok(ended) => ended,
        Err(error) => Ended {
            outcome: Outcome::Failed {
                problem: format!("{error:#}"),
                rescued: None,
            },
            signal: None,
        },
    }
}

fn run(text: &str) -> Result<Ended> {
    let editor = chosen().unwrap_or_else(|| "vi".to_owned());
    // The folder is private, since editors leave swap and backup files beside the text.
    let folder = tempfile::Builder::new()
        .prefix("drafts-tui-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .context("cannot make a folder for the editor")?;
    let file = folder.path().join(FILE_NAME);
    fs::write(&file, text).context("cannot write the text for the editor")?;
    // Dated back, so that even a write within the same tick of the clock shows.
    let written_at = SystemTime::now() - Duration::from_secs(2);
    File::options()
        .write(true)
        .open(&file)?
        .set_modified(written_at)?;
    let written_at = file.metadata()?.modified()?;
    let terminal_modes = termios::tcgetattr(io::stdin());

    let (sender, ending_signals) = mpsc::channel();
    let _listening = signals::listen(move |signal| match signal {
        // These keys are the editor's while it has the terminal.
        SIGINT | SIGQUIT => {}
        SIGTSTP => signals::obey(signal),
        _ => {
            let _ = sender.send(signal);
        }
    });
    let mut child = process::shell(&format!("{editor} \"$1\""))
        .arg("sh")
        .arg(&file)
        .spawn()
        .context("cannot start the editor")?;
    let (status, mut signal) = wait(&mut child, &ending_signals)?;
    // A hang-up reaches the editor and us together, and the editor can be gone before we have heard of it.
    if signal.is_none() && status.is_some_and(|status| !status.success()) {
        signal = ending_signals.recv_timeout(SIGNAL_DELAY).ok();
    }

    // An editor that crashes leaves the terminal in its own modes.
    if let Ok(modes) = terminal_modes {
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &modes);
    }

    let was_written = file.metadata().and_then(|file| file.modified()).ok() != Some(written_at);
    let problem = match status {
        Some(status) if status.success() && signal.is_none() => None,
        Some(status) if status.code() == Some(NOT_FOUND) => {
            Some(format!("the editor `{editor}` was not found"))
        }
        Some(status) if signal.is_none() => {
            Some(format!("the editor `{editor}` ended with {status}"))
        }
        _ => Some("the edit was interrupted".to_owned()),
    };
    let outcome = match collect(folder, text, problem) {
        Outcome::Saved(saved) if saved == text && !was_written => Outcome::NotWritten(saved),
        outcome => outcome,
    };
    Ok(Ended {
        outcome,
        signal: signal.or(ending_signals.try_recv().ok()),
    })
}

/// Waits for the editor. A signal that ends us is passed on to it, and then it is not waited for long.
fn wait(child: &mut Child, signals: &Receiver<i32>) -> Result<(Option<ExitStatus>, Option<i32>)> {
    let mut ending: Option<(i32, Instant)> = None;
    loop {
        let status = child.try_wait()?;
        let has_waited_enough = ending.is_some_and(|(_, since)| since.elapsed() > GRACE);
        if status.is_some() || has_waited_enough {
            return Ok((status, ending.map(|(signal, _)| signal)));
        }
        if let Ok(signal) = signals.recv_timeout(POLL)
            && ending.is_none()
        {
            let _ = kill_process(Pid::from_child(child), Signal::TERM);
            ending = Some((signal, Instant::now()));
        }
    }
}

/// Reads what the editor left. The folder is removed unless it holds something that would be lost with it.
fn collect(folder: TempDir, original: &str, editor_problem: Option<String>) -> Outcome {
    let file = folder.path().join(FILE_NAME);
    let (mut problem, saved) = match (text::read_file(&file, 2 * SIZE_LIMIT), editor_problem) {
        (Ok(saved), None) if saved.trim().is_empty() => return Outcome::Emptied,
        (Ok(saved), None) => return Outcome::Saved(saved),
        (Ok(saved), Some(problem)) => (problem, Some(saved)),
        (Err(error), _) => (
            format!("the edited text cannot be read: {}", error.root_cause()),
            read_what_can_be_read(&file),
        ),
    };
    let has_other_files = fs::read_dir(&folder).is_ok_and(|mut entries| {
        entries.any(|entry| entry.is_ok_and(|entry| entry.path() != file))
    });
    if has_other_files || (saved.is_none() && file.exists()) {
        problem.push_str(&format!(
            "; the editor's files are in {}",
            folder.keep().display()
        ));
    }
    Outcome::Failed {
        problem,
        rescued: saved.filter(|saved| saved != original && !saved.trim().is_empty()),
    }
}

/// The file with `�` for each byte that is not UTF-8, so that one wrong letter does not cost the whole text.
fn read_what_can_be_read(file: &Path) -> Option<String> {
    if file.metadata().ok()?.len() > 2 * SIZE_LIMIT as u64 {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}
