//! The loop: wait for a message, update the app, hand its requests to the threads, and draw.
//!
//! The loop itself never touches the store, so nothing that another process does can hold it up.

mod copier;
mod input;
mod notifier;
pub mod readers;
pub mod tasks;
pub mod terminal;
mod threads;
mod widths;
pub mod writer;

use std::{
    path::Path,
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use crossterm::event::Event;
use signal_hook::consts::{SIGHUP, SIGTSTP};
use url::Url;

use self::{
    copier::Copier, input::Input, readers::Readers, tasks::Tasks, terminal::Screen, writer::Writer,
};
use super::{
    app::{App, Setup, Start},
    message::{Message, Reply, Request, Write},
};
use crate::{
    base::{origin, process, signals, time},
    host::{editor, screen},
    review::Workspace,
    transfer,
};

/// How long a frame is put off for a reply that is about to come.
const FRAME_PATIENCE: Duration = Duration::from_millis(25);
/// How often an idle loop looks whether its terminal is still there.
const IDLE_INTERVAL: Duration = Duration::from_millis(250);
/// How long the last writes are waited for when nobody is there to give up.
const LAST_WRITES_PATIENCE: Duration = Duration::from_secs(60);

/// What the other threads send to the loop.
enum Incoming {
    /// Events that were read together, with the time of reading.
    Events(Vec<Event>, Instant),
    Reply(Box<Reply>),
    Signal(i32),
    TerminalClosed,
    Panicked,
}

struct Runtime {
    app: App,
    screen: Screen,
    input: Input,
    writes: Sender<Write>,
    readers: Readers,
    tasks: Tasks,
    copier: Copier,
    /// Since when the screen has been out of date.
    stale_since: Option<Instant>,
    /// When a signal or a closed terminal told us to end.
    ending_since: Option<Instant>,
    has_terminal: bool,
    may_notify: bool,
}

/// Reads all that the app needs for its first frame.
pub fn setup(workspace: &Workspace, writer: &mut Writer, start: Start) -> Result<Setup> {
    Ok(Setup {
        start,
        project: workspace.here.project.clone(),
        stopped_at: workspace.stopped_at()?,
        snapshot: writer.snapshot()?,
        surroundings: writer.surroundings(),
        has_own_editor: editor::chosen().is_some(),
        has_colour: origin::variable("NO_COLOR").is_none(),
    })
}

/// Runs the screen, and gives what to say on leaving it.
pub fn run(workspace: &Workspace, start: Start) -> Result<String> {
    let (sender, inbox) = mpsc::channel();
    let mut readers = Readers::start(workspace, &sender);
    // Whoever is opening it lets go once it attends.
    let is_summoned = screen::is_being_opened(workspace);
    // A screen on one session shows nothing else that arrives, and one on a read-only store can give no verdict.
    let _attending = match start.session {
        None => workspace.store.attend_as_screen().ok(),
        Some(_) => None,
    };
    let mut writer = Writer::new(workspace.reopen()?)?;
    let mut app = App::new(
        &workspace.config,
        setup(workspace, &mut writer, start)?,
        Instant::now(),
    )?;
    if is_summoned {
        app.expect_typing_for_another_window();
    }
    // The first card is made while this thread loads the time zone for it, and sets up the terminal.
    for read in app.take_first_reads() {
        readers.send(read, app.waits_for_card());
    }
    time::load_local_zone();
    let _listening = listen_for_signals(sender.clone());
    let screen = Screen::take()?;
    let mut runtime = Runtime {
        app,
        screen,
        input: Input::start(sender.clone()),
        writes: writer::start(writer, sender.clone()),
        readers,
        copier: Copier::start(sender.clone()),
        tasks: Tasks::new(workspace, sender),
        stale_since: None,
        ending_since: None,
        has_terminal: true,
        may_notify: workspace.config.screen.notify != Some(false),
    };
    let outcome = runtime.run(&inbox);
    process::kill_children();
    runtime.copier.finish();
    outcome?;
    Ok(runtime.app.farewell())
}

fn listen_for_signals(sender: Sender<Incoming>) -> signals::Listening {
    signals::listen(move |signal| {
        if signal != SIGTSTP || !terminal::is_own_stop() {
            let _ = sender.send(Incoming::Signal(signal));
        }
    })
}

impl Runtime {
    fn run(&mut self, inbox: &Receiver<Incoming>) -> Result<()> {
        self.measure_screen()?;
        let mut has_panicked = false;
        while !self.app.is_done() && !self.has_waited_too_long() {
            // Whatever has come is handled before a tick or a frame, since it may be the rest of a paste.
            let incoming = match inbox.try_recv() {
                Ok(incoming) => incoming,
                Err(_) => match self.wait(inbox)? {
                    Some(incoming) => incoming,
                    None => continue,
                },
            };
            match incoming {
                Incoming::Events(events, at) => {
                    for event in events {
                        self.update(Message::Input(event), at)?;
                    }
                }
                Incoming::Reply(reply) => {
                    if matches!(*reply, Reply::Written(..)) {
                        self.readers.hold_back();
                    }
                    self.update(Message::Reply(reply), Instant::now())?;
                }
                Incoming::Signal(SIGTSTP) => self.perform(Request::Suspend)?,
                Incoming::Signal(SIGHUP) | Incoming::TerminalClosed => self.lose_terminal()?,
                // Being told twice means now.
                Incoming::Signal(_) if self.ending_since.is_some() => break,
                Incoming::Signal(_) => self.end()?,
                // The panic's message is on the restored terminal. What waits to be written can still be saved.
                Incoming::Panicked => {
                    has_panicked = true;
                    self.lose_terminal()?;
                }
            }
        }
        if has_panicked {
            bail!(
                "an internal error stopped the screen. {}",
                self.app.farewell()
            );
        }
        Ok(())
    }

    /// Does whatever is due, and otherwise waits for the next thing to happen.
    fn wait(&mut self, inbox: &Receiver<Incoming>) -> Result<Option<Incoming>> {
        let now = Instant::now();
        let tick_at = self.app.wake_at();
        if tick_at.is_some_and(|at| at <= now) {
            self.update(Message::Tick, now)?;
            return Ok(None);
        }
        let frame_at = match self.stale_since {
            Some(since) if self.app.expects_reply() => Some(since + FRAME_PATIENCE),
            stale_since => stale_since,
        };
        if frame_at.is_some_and(|at| at <= now) {
            self.draw()?;
            return Ok(None);
        }
        let until = [tick_at, frame_at]
            .into_iter()
            .flatten()
            .fold(now + IDLE_INTERVAL, Instant::min);
        let incoming = inbox.recv_timeout(until - now).ok();
        if incoming.is_none() && self.has_terminal && terminal::is_gone() {
            return Ok(Some(Incoming::TerminalClosed));
        }
        Ok(incoming)
    }

    fn update(&mut self, message: Message, at: Instant) -> Result<()> {
        self.stale_since.get_or_insert(at);
        for request in self.app.update(message, at) {
            self.perform(request)?;
        }
        Ok(())
    }

    fn reply(&mut self, reply: Reply) -> Result<()> {
        self.update(Message::Reply(Box::new(reply)), Instant::now())
    }

    fn perform(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Write(write) => {
                if self.writes.send(write).is_err() {
                    bail!(
                        "an internal error stopped the screen's writer. {}",
                        self.app.farewell()
                    );
                }
            }
            Request::Read(read) => self.readers.send(read, self.app.waits_for_card()),
            Request::Start(id, task) => self.tasks.start(id, task),
            Request::Cancel(id) => self.tasks.cancel(id),
            _ if !self.has_terminal => {}
            Request::Copy(text, what) => {
                self.screen.copy(&text)?;
                self.copier.copy(text, what);
            }
            Request::Notify(message) => {
                if self.may_notify && self.screen.send(&notifier::sequence(&message)).is_err() {
                    self.lose_terminal()?;
                }
            }
            Request::Repaint => self.screen.forget_contents()?,
            Request::OpenInBrowser(url) => {
                if let Err(error) = open_in_browser(&url) {
                    let failure = Reply::Failed(format!("cannot start a browser: {error}"));
                    self.reply(failure)?;
                }
            }
            Request::OpenNote(path) => {
                if let Err(error) = open_note(&path) {
                    let failure = format!("cannot open {}: {error}", origin::tilde(&path));
                    self.reply(Reply::Failed(failure))?;
                }
            }
            Request::Suspend => self.lend_terminal(terminal::stop_process_group)?,
            Request::RunEditor(edit, text) => {
                let ended = self.lend_terminal(|| editor::edit(&text))?;
                self.reply(Reply::EditorEnded(edit, ended))?;
            }
        }
        Ok(())
    }

    /// Leaves the terminal to someone else while `work` runs. It may be gone, or another size, afterwards.
    fn lend_terminal<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        let paused = self.input.pause();
        terminal::restore();
        let result = work();
        let taken_back = self.screen.take_back();
        drop(paused);
        match taken_back {
            Ok(()) => self.measure_screen()?,
            Err(_) => self.lose_terminal()?,
        }
        Ok(result)
    }

    fn measure_screen(&mut self) -> Result<()> {
        let size = self.screen.size()?;
        self.update(
            Message::Input(Event::Resize(size.width, size.height)),
            Instant::now(),
        )
    }

    fn draw(&mut self) -> Result<()> {
        self.stale_since = None;
        if !self.has_terminal {
            return Ok(());
        }
        let app = &self.app;
        match self.screen.draw(|frame| app.draw(frame)) {
            Ok(sent_at) => self.app.note_drawn(sent_at),
            Err(_) => self.lose_terminal()?,
        }
        if !self.app.waits_for_card() {
            self.readers.stop_holding_back();
        }
        Ok(())
    }

    fn lose_terminal(&mut self) -> Result<()> {
        self.has_terminal = false;
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let now = Instant::now();
        self.ending_since.get_or_insert(now);
        self.update(Message::Terminate, now)
    }

    fn has_waited_too_long(&self) -> bool {
        self.ending_since
            .is_some_and(|since| since.elapsed() > LAST_WRITES_PATIENCE)
    }
}

fn open_in_browser(url: &Url) -> std::io::Result<()> {
    match origin::variable("BROWSER") {
        Some(browser) => open::with_detached(url.as_str(), browser),
        None => open::that_detached(url.as_str()),
    }
}

/// The path may have come in a backup, and the system's opener would run a file of another type.
fn open_note(path: &Path) -> Result<()> {
    let file = path.canonicalize()?;
    if !file.is_file() || !transfer::is_note(&file) {
        bail!("it is not a Markdown or text file");
    }
    Ok(open::that_detached(file)?)
}
