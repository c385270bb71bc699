//! The line or two above the hints. A notice ends with the next key, or earlier if its cause does.

use super::{App, Phase};
use crate::{base::text, tui::message::Request};

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    until: Until,
}

/// What ends a notice before the next key.
#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    NextKey,
    /// Another process changes the queue.
    QueueChanges,
    CardChanges,
    WriteIsDone,
}

impl App {
    /// Reports what has just been done.
    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice {
            text: text.into(),
            is_error: false,
            until: Until::QueueChanges,
        });
    }

    /// Adds a line to the report.
    pub(super) fn say_too(&mut self, line: &str) {
        match &mut self.notice {
            Some(notice) => {
                notice.text.push_str(&format!("\n{line}"));
                notice.until = Until::QueueChanges;
            }
            None => self.say(line),
        }
    }

    /// Tells of a draft that somebody has just started to wait for. The selection stays where it is.
    pub(super) fn announce_waiting(&mut self) {
        let selected = self.drafts.selected();
        let Some(draft) = self.drafts.take_newly_waited_for() else {
            return;
        };
        if self.phase != Phase::Running || self.own_gate.is_some() {
            return;
        }
        let title = text::clip(&draft.title, 60);
        let message = format!("Waiting for your verdict: {} {title}", draft.id);
        if selected != Some(draft.id) {
            self.say_too(&message);
        }
        self.requests.push(Request::Notify(message));
    }

    /// Says why something was not done.
    pub(super) fn refuse(&mut self, text: impl Into<String>) {
        self.refuse_until(Until::NextKey, text);
    }

    pub(super) fn refuse_until(&mut self, until: Until, text: impl Into<String>) {
        self.notice = Some(Notice {
            text: text.into(),
            is_error: true,
            until,
        });
    }

    pub(super) fn end_notice(&mut self, happened: Until) {
        self.notice.take_if(|notice| notice.until == happened);
    }
}
