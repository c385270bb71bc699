//! The loop: wait for a message, update, perform the effects, bring the state up to date, and draw if anything changed.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use crossterm::event::Event;
use signal_hook::consts::SIGTSTP;

use super::{
    Start,
    input::Input,
    keymap::Keymap,
    state::App,
    sync::Loader,
    terminal::{self, Screen},
    update::{Effect, Then},
    view, worker,
};
use crate::{
    base::{process, signals},
    host::{editor, upkeep},
    review::Workspace,
};

/// How often the store is asked whether another process has written, and a spinner turns.
const TICK: Duration = Duration::from_millis(100);

/// Set while the stop signal that we sent to our own process group is on its way to us.
static OWN_STOP: AtomicBool = AtomicBool::new(false);

pub enum Message {
    Input(Event, Instant),
    Reply(Then),
    Suspend,
    /// A signal, or the end of the terminal.
    End,
    Panicked,
}

struct Runtime<'a> {
    workspace: &'a Workspace,
    app: App,
    loader: Loader<'a>,
    screen: Screen,
    input: Input,
    messages: Sender<Message>,
}

/// Runs the screen, and gives what to say on leaving it.
pub fn run(workspace: &Workspace, start: Start) -> Result<String> {
    let keys = Keymap::new(&workspace.config)?;
    let (messages, inbox) = mpsc::channel();
    if start.session.is_some() {
        terminal::discard_typeahead();
    }
    let mut app = App::new(workspace.here.clone(), keys, start);
    let mut loader = Loader::new(workspace, &messages)?;
    loader.reload(&mut app)?;
    app.begin(workspace.stopped_at()?);
    let listening = hear_signals(messages.clone());
    let (screen, input) = (Screen::take()?, Input::start(messages.clone()));
    let mut runtime = Runtime {
        workspace,
        app,
        loader,
        screen,
        input,
        messages,
    };
    let outcome = runtime.run(&inbox);
    let Runtime {
        mut app, screen, ..
    } = runtime;
    drop(screen);
    app.tasks.iter().for_each(|task| task.cancel.cancel());
    process::kill_children();
    drop(listening);
    app.keep_typing(workspace, true)?;
    outcome?;
    workspace.stop_at(app.drafts.selected)?;
    app.drafts
        .queue
        .set_sessions(workspace.sessions(app.drafts.only)?);
    let cancelled: String = app
        .tasks
        .iter()
        .map(|task| {
            format!(
                "Cancelled {}; anything that you typed is kept.\n",
                task.label
            )
        })
        .collect();
    Ok(cancelled + &app.drafts.queue.remaining(None).to_string())
}

fn hear_signals(messages: Sender<Message>) -> signals::Listening {
    signals::listen(move |signal| match signal {
        SIGTSTP if OWN_STOP.swap(false, Ordering::SeqCst) => {}
        SIGTSTP => drop(messages.send(Message::Suspend)),
        _ => drop(messages.send(Message::End)),
    })
}

impl Runtime<'_> {
    fn run(&mut self, inbox: &Receiver<Message>) -> Result<()> {
        let (mut next, mut is_stale, mut last_tick) = (None, true, Instant::now());
        self.workspace
            .store
            .want_upkeep(crate::store::Upkeep::SendDueRecords);
        flush_records(self.workspace);
        loop {
            self.perform_effects()?;
            if self.app.is_done {
                return Ok(());
            }
            self.app.size = self.screen.area()?;
            self.loader.sync(&mut self.app);
            next = next.or_else(|| inbox.try_recv().ok());
            // Frames may be skipped in a burst of typing, but never one that shows another draft.
            if (is_stale && next.is_none()) || self.app.preview.is_undrawn() {
                self.screen.draw(|frame| view::draw(frame, &self.app))?;
                self.app.preview.note_drawn(Instant::now());
                is_stale = false;
                self.keep_typing(false);
            }
            match next.take().or_else(|| inbox.recv_timeout(TICK).ok()) {
                Some(Message::Input(event, at)) => self.app.on_input(event, at),
                Some(Message::Reply(then)) => then(&mut self.app),
                Some(Message::Suspend) => self.app.effects.push_back(Effect::Suspend),
                Some(Message::End) => return Ok(()),
                Some(Message::Panicked) => {
                    bail!("an internal error stopped the screen; your work is saved")
                }
                None if terminal::is_gone() => return Ok(()),
                None => {
                    self.keep_typing(true);
                    last_tick = Instant::now();
                    is_stale |= self.loader.tick(&mut self.app);
                    continue;
                }
            }
            is_stale = true;
            // Steady typing must not keep other processes' drafts from appearing.
            if last_tick.elapsed() > 5 * TICK && self.app.dialog.is_some() {
                last_tick = Instant::now();
                self.loader.tick(&mut self.app);
            }
        }
    }

    fn keep_typing(&mut self, is_idle: bool) {
        if let Err(error) = self.app.keep_typing(self.workspace, is_idle) {
            self.app.fail(&error);
        }
    }

    fn perform_effects(&mut self) -> Result<()> {
        while let Some(effect) = self.app.effects.pop_front() {
            match effect {
                Effect::Store(work) => {
                    let then = work(self.workspace);
                    self.loader.refresh(&mut self.app);
                    then(&mut self.app);
                    flush_records(self.workspace);
                }
                Effect::Background(work) => {
                    let workspace = self.workspace.reopen();
                    worker::spawn(self.messages.clone(), move |messages| {
                        let _ = messages.send(Message::Reply(work(&workspace)));
                        workspace.iter().for_each(flush_records);
                    });
                }
                Effect::Editor(edit, text) => {
                    let ended = self
                        .input
                        .paused(|| self.screen.lend(|| editor::edit(&text)));
                    let ended = ended?;
                    self.app.is_done |= ended.signal.is_some();
                    let edited = match ended.outcome {
                        editor::Outcome::Saved(text) => Ok(text),
                        editor::Outcome::Emptied => edit.discard(&self.workspace.store).and(Err(
                            anyhow::anyhow!("the file was emptied, so nothing was saved"),
                        )),
                        editor::Outcome::Failed { problem, rescued } => {
                            if let Some(text) = rescued {
                                edit.keep(&self.workspace.store, &text)?;
                            }
                            Err(anyhow::anyhow!(problem))
                        }
                    };
                    self.app.on_edited(edit, edited);
                }
                Effect::Copy(text) => self.screen.copy(&text)?,
                Effect::Repaint => self.screen.forget_contents()?,
                Effect::Suspend => self.input.paused(|| self.screen.lend(stop_process_group))?,
            }
        }
        Ok(())
    }
}

fn flush_records(workspace: &Workspace) {
    upkeep::start(&workspace.store);
}

/// As Ctrl-Z does outside raw mode: a parent such as pi or cargo stops too, so the shell takes over.
fn stop_process_group() {
    OWN_STOP.store(true, Ordering::SeqCst);
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
    signals::obey(SIGTSTP);
}
