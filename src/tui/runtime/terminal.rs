//! The one owner of the terminal's modes: on exit, error, panic, signal, suspend and around the editor.

use std::{
    io::{self, BufWriter, Stdout},
    mem::ManuallyDrop,
    panic,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use anyhow::Result;
use crossterm::{
    clipboard::CopyToClipboard,
    cursor::Show,
    event::{
        DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, KeyboardEnhancementFlags,
        PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
    },
    execute, queue,
    style::Print,
    terminal::{
        self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap,
        EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    },
};
use ratatui::{Frame, Terminal, backend::CrosstermBackend, layout::Size};
use rustix::{
    process::{Signal, kill_current_process_group},
    termios,
};
use signal_hook::consts::SIGTSTP;

use super::widths::DoubtfulRows;
use crate::{base::signals, search};

/// Clicks, drags and the wheel only. crossterm's own command would also report every movement.
const ENABLE_MOUSE: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";

/// These tell Shift-Enter from Enter, and a repeat from a press. A terminal that lacks the protocol ignores the
/// request, so there is no need to ask first and wait for its answer.
const KEYBOARD_FLAGS: KeyboardEnhancementFlags =
    KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
        .union(KeyboardEnhancementFlags::REPORT_EVENT_TYPES);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Set while the stop signal that we sent to our own process group is on its way to us.
static OWN_STOP: AtomicBool = AtomicBool::new(false);

/// The terminal in full-screen mode, until this is dropped.
pub struct Screen {
    /// ratatui's own drop prints to stderr, which panics once the terminal has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    doubtful_rows: DoubtfulRows,
}

impl Screen {
    pub fn take() -> Result<Self> {
        restore_on_panic();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
            doubtful_rows: DoubtfulRows::default(),
        };
        enter()?;
        Ok(screen)
    }

    /// Goes on after [`restore`]. What was typed meanwhile was not meant for us.
    pub(super) fn take_back(&mut self) -> Result<()> {
        discard_typeahead();
        enter()?;
        self.forget_contents()
    }

    /// Makes the next frame a whole one.
    pub(super) fn forget_contents(&mut self) -> Result<()> {
        let size = self.size()?;
        self.doubtful_rows = DoubtfulRows::default();
        Ok(self.terminal.resize(size.into())?)
    }

    pub(super) fn size(&self) -> Result<Size> {
        Ok(self.terminal.size()?)
    }

    /// Gives the time at which the frame was ready to be sent. No key that answers it can be earlier.
    pub(super) fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> Result<Instant> {
        let mut ready_at = Instant::now();
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(|frame| {
            view(frame);
            self.doubtful_rows.note_frame(frame.buffer_mut());
            ready_at = Instant::now();
        })?;
        self.doubtful_rows.redraw(self.terminal.backend_mut())?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)?;
        Ok(ready_at)
    }

    /// Writes a sequence that draws nothing.
    pub(super) fn send(&mut self, sequence: &str) -> Result<()> {
        Ok(execute!(self.terminal.backend_mut(), Print(sequence))?)
    }

    /// The terminal does the copying, so it works over SSH too.
    pub(super) fn copy(&mut self, text: &str) -> Result<()> {
        Ok(execute!(
            self.terminal.backend_mut(),
            CopyToClipboard::to_clipboard_from(text)
        )?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    // The alternate screen has keyboard flags of its own, so they are set after it is entered.
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        // A row that the terminal draws too wide must not run into the next.
        DisableLineWrap,
        PushKeyboardEnhancementFlags(KEYBOARD_FLAGS),
        EnableBracketedPaste,
        Print(ENABLE_MOUSE)
    )?;
    Ok(())
}

/// Undoes every mode, even when one step fails. It does nothing if the screen is not up.
pub fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            DisableMouseCapture,
            DisableBracketedPaste,
            PopKeyboardEnhancementFlags,
            EnableLineWrap,
            LeaveAlternateScreen,
            Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic on any thread restores the terminal before its message is printed.
fn restore_on_panic() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !search::panic_is_expected() {
                restore();
            }
            report(panic);
        }));
    });
}

/// Keys that were typed before a draft was on screen must not decide it.
pub fn discard_typeahead() {
    let _ = termios::tcflush(io::stdin(), termios::QueueSelector::IFlush);
}

/// A terminal can close without any signal reaching us.
pub(super) fn is_gone() -> bool {
    termios::tcgetattr(io::stdin()).is_err()
}

/// As Ctrl-Z does outside raw mode: a parent such as pi or cargo stops too, so the shell takes over.
pub(super) fn stop_process_group() {
    OWN_STOP.store(true, Ordering::SeqCst);
    let _ = kill_current_process_group(Signal::TSTP);
    signals::obey(SIGTSTP);
}

/// Whether the stop signal that has just come is the one that [`stop_process_group`] sent.
pub(super) fn is_own_stop() -> bool {
    OWN_STOP.swap(false, Ordering::SeqCst)
}
