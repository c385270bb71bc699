//! The thread that reads the terminal. It stamps the events, so that a busy screen cannot change what counts as a
//! paste or a held key.

use std::{
    io,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::Sender,
    },
    thread,
    time::{Duration, Instant},
};

use crossterm::event;

use super::Incoming;

/// How long a pause may have to wait for the thread.
const POLL: Duration = Duration::from_millis(50);
/// An endless paste is still handed over in pieces.
const MOST_EVENTS_AT_ONCE: usize = 4096;

#[derive(Default)]
struct Shared {
    /// Held by the thread while it reads.
    reading: Mutex<()>,
    is_paused: AtomicBool,
}

pub struct Input(Arc<Shared>);

/// While this lives, the keyboard is left to another program.
pub struct Paused(Arc<Shared>);

impl Input {
    pub fn start(sender: Sender<Incoming>) -> Self {
        // What was typed ahead is read now, so that its stamp is sure to be earlier than the first frame.
        let _ = forward_events(Duration::ZERO, &sender);
        let shared = Arc::new(Shared::default());
        let input = Self(Arc::clone(&shared));
        thread::spawn(move || {
            while Arc::strong_count(&shared) > 1 {
                let reading = shared
                    .reading
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner);
                if shared.is_paused.load(Ordering::SeqCst) {
                    drop(reading);
                    thread::sleep(POLL / 5);
                } else if forward_events(POLL, &sender).is_err() {
                    let _ = sender.send(Incoming::TerminalClosed);
                    return;
                }
            }
        });
        input
    }

    pub fn pause(&self) -> Paused {
        self.0.is_paused.store(true, Ordering::SeqCst);
        drop(self.0.reading.lock());
        Paused(Arc::clone(&self.0))
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        self.0.is_paused.store(false, Ordering::SeqCst);
    }
}

/// Waits for an event, and sends it on together with all that came with it.
fn forward_events(patience: Duration, sender: &Sender<Incoming>) -> io::Result<()> {
    if !event::poll(patience)? {
        return Ok(());
    }
    let at = Instant::now();
    let mut events = vec![event::read()?];
    while events.len() < MOST_EVENTS_AT_ONCE && event::poll(Duration::ZERO)? {
        events.push(event::read()?);
    }
    let _ = sender.send(Incoming::Events(events, at));
    Ok(())
}
