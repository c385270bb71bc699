//! The thread that runs the clipboard programs, one copy after another, so that the latest is the one that stays.

use std::{
    sync::mpsc::{self, Sender},
    thread::JoinHandle,
};

use super::{Incoming, threads};
use crate::{host::clipboard, tui::message::Reply};

pub(super) struct Copier {
    texts: Sender<(String, &'static str)>,
    thread: JoinHandle<()>,
}

impl Copier {
    pub fn start(sender: Sender<Incoming>) -> Self {
        let (texts, waiting) = mpsc::channel::<(String, &'static str)>();
        let thread = threads::spawn(sender, move |replies| {
            while let Ok(oldest) = waiting.recv() {
                let (text, what) = waiting.try_iter().last().unwrap_or(oldest);
                replies.send(Reply::Copied(what, clipboard::copy(&text)));
            }
        });
        Self { texts, thread }
    }

    /// `what` names the text for the notice.
    pub fn copy(&self, text: String, what: &'static str) {
        let _ = self.texts.send((text, what));
    }

    /// Lets a copy that was asked for just before quitting finish.
    pub fn finish(self) {
        drop(self.texts);
        let _ = self.thread.join();
    }
}
