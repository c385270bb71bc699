//! A thread for reads that go stale: of the requests that wait, only the newest is done.

use std::{
    sync::mpsc::{self, Sender},
    thread,
};

use super::{runtime::Message, update::Then};

pub struct Worker<R>(Sender<R>);

impl<R: Send + 'static> Worker<R> {
    pub fn start(
        messages: Sender<Message>,
        mut work: impl FnMut(R) -> Then + Send + 'static,
    ) -> Self {
        let (sender, requests) = mpsc::channel();
        spawn(messages, move |messages| {
            while let Ok(request) = requests.recv() {
                let _ = messages.send(Message::Reply(work(
                    requests.try_iter().last().unwrap_or(request),
                )));
            }
        });
        Self(sender)
    }

    pub fn request(&self, request: R) {
        let _ = self.0.send(request);
    }
}

/// A panic on any thread has restored the terminal, so the screen must end with it.
pub fn spawn(messages: Sender<Message>, work: impl FnOnce(&Sender<Message>) + Send + 'static) {
    thread::spawn(move || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&messages))).is_err() {
            let _ = messages.send(Message::Panicked);
        }
    });
}
