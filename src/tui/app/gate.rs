//! The screen that `gate` opens for itself: one text, for as long as that waits for its verdict.

use std::time::Instant;

use super::{App, Phase};
use crate::{
    base::id::Id,
    redact::{self, Secrets},
    tui::{
        dialog::{
            Dialog,
            picker::{Pick, Picker},
        },
        widget,
    },
};

/// The text that this process waits for.
#[derive(Debug)]
pub struct OwnGate {
    pub draft: Id,
    pub secrets: Secrets,
    /// When to give up.
    pub deadline: Option<Instant>,
}

impl App {
    pub(super) fn gate_deadline(&self) -> Option<Instant> {
        match &self.own_gate {
            Some(gate) if self.phase == Phase::Running => gate.deadline,
            _ => None,
        }
    }

    /// The verdict may have come from any screen.
    pub(super) fn quit_if_gate_has_ended(&mut self) {
        let Some(gate) = &self.own_gate else {
            return;
        };
        let is_late = gate.deadline.is_some_and(|deadline| deadline <= self.now);
        if is_late || self.drafts.queue().find(gate.draft).is_none() {
            self.quit();
        }
    }

    /// Lists what the masks in the preview stand for. Choosing one goes to it.
    pub(super) fn show_secrets(&mut self) {
        let Some(gate) = &self.own_gate else {
            return;
        };
        let document = &self.preview.last_card().comparison.new;
        let body = document.body();
        let width = Picker::text_width(self.size.width);
        let mut choices = Vec::new();
        for mask in redact::masks(&document.text()[body.clone()]) {
            let Some(secret) = gate.secrets.get(mask.as_str()) else {
                continue;
            };
            let pick = Pick::Place(body.start + mask.start());
            choices.push((mask.as_str().to_owned(), pick));
            for row in widget::wrapped(secret, width.saturating_sub(2)) {
                choices.push((format!("  {row}"), pick));
            }
        }
        if choices.is_empty() {
            return self.refuse("No secret is left in this text");
        }
        self.dialog = Some(Dialog::Picker(Picker::new("Secrets", choices, 0)));
    }
}
