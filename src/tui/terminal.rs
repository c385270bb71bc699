//! The one owner of the terminal's modes: on exit, error, panic, signal, suspend and around the editor.

use std::{
    io::{self, BufWriter, Stdout},
    mem::ManuallyDrop,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use crossterm::{
    clipboard::CopyToClipboard,
    cursor::Show,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste},
    execute, queue,
    style::Print,
    terminal::{
        self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate,
        EnterAlternateScreen, LeaveAlternateScreen,
    },
};
use ratatui::{Frame, Terminal, backend::CrosstermBackend, layout::Rect};
use rustix::termios;

/// Clicks and the wheel only. crossterm's own command would also report every movement.
const ENABLE_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal in full-screen mode, until this is dropped.
pub struct Screen {
    /// ratatui's own drop prints to stderr, which panics once the terminal has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
}

impl Screen {
    pub fn take() -> Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
        };
        screen.enter()?;
        Ok(screen)
    }

    fn enter(&self) -> Result<()> {
        IS_TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        Ok(execute!(
            io::stdout(),
            EnterAlternateScreen,
            Clear(ClearType::All),
            EnableBracketedPaste,
            Print(ENABLE_MOUSE)
        )?)
    }

    /// Gives the terminal back while `work` runs. What was typed meanwhile was not meant for us.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        restore();
        let result = work();
        discard_typeahead();
        self.enter()?;
        self.forget_contents()?;
        Ok(result)
    }

    /// Makes the next frame a whole one.
    pub fn forget_contents(&mut self) -> Result<()> {
        let area = self.area()?;
        Ok(self.terminal.resize(area)?)
    }

    pub fn area(&self) -> Result<Rect> {
        Ok(self.terminal.size()?.into())
    }

    pub fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(view)?;
        Ok(execute!(
            self.terminal.backend_mut(),
            EndSynchronizedUpdate
        )?)
    }

    /// The terminal does the copying, so it works over SSH too.
    pub fn copy(&mut self, text: &str) -> Result<()> {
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

/// Undoes every mode, even when one step fails. It does nothing if the screen is not up.
pub fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            DisableMouseCapture,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// Keys that were typed before a draft was on screen must not decide it.
pub fn discard_typeahead() {
    let _ = termios::tcflush(io::stdin(), termios::QueueSelector::IFlush);
}

/// A terminal can close without any signal reaching us.
pub fn is_gone() -> bool {
    termios::tcgetattr(io::stdin()).is_err()
}
