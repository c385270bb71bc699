//! The thread that reads the terminal. It stamps each event, so that a busy screen cannot change what counts as a held key.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::Sender,
    },
    thread,
    time::{Duration, Instant},
};

use crossterm::event;

use super::runtime::Message;

/// How long a pause may have to wait for the thread.
const POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Gate {
    /// Held by the thread while it reads.
    reading: Mutex<()>,
    paused: AtomicBool,
}

pub struct Input(Arc<Gate>);

impl Input {
    pub fn start(messages: Sender<Message>) -> Self {
        let gate = Arc::new(Gate::default());
        let input = Self(Arc::clone(&gate));
        thread::spawn(move || {
            while Arc::strong_count(&gate) > 1 {
                let reading = gate.reading.lock().unwrap_or_else(PoisonError::into_inner);
                if gate.paused.load(Ordering::SeqCst) {
                    drop(reading);
                    thread::sleep(POLL / 5);
                    continue;
                }
                match event::poll(POLL).and_then(|ready| ready.then(event::read).transpose()) {
                    Ok(event) => event.into_iter().for_each(|event| {
                        drop(messages.send(Message::Input(event, Instant::now())))
                    }),
                    Err(_) => return drop(messages.send(Message::End)),
                }
            }
        });
        input
    }

    /// Leaves the keyboard to another program while `work` runs.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.paused.store(true, Ordering::SeqCst);
        drop(self.0.reading.lock());
        let result = work();
        self.0.paused.store(false, Ordering::SeqCst);
        result
    }
}
