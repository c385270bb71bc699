//! The screen that `gate` opens for itself: one text, for as long as that waits for its verdict.

use std::time::Instant;

use super::{App, Phase};
use crate::{
    base::id::Id,
    redact::{self, Secrets},
    top_of_mind::Change,
    tui::{
        dialog::{
            Dialog,
            picker::{Pick, Picker},
        },
        message::Write,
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
    /// When to look again whether the gate has ended.
    pub(super) fn gate_deadline(&self) -> Option<Instant> {
        let gate = self
            .own_gate
            .as_ref()
            .filter(|_| self.phase == Phase::Running)?;
        let settles_at = self
            .retractable
            .verdicts_settle_at()
            .filter(|at| *at > self.now);
        gate.deadline.into_iter().chain(settles_at).min()
    }

    /// The verdict may have come from any screen. One from this screen may still turn out to have begun a paste.
    pub(super) fn quit_if_gate_has_ended(&mut self) {
        let Some(gate) = &self.own_gate else {
            return;
        };
        let is_late = gate.deadline.is_some_and(|deadline| deadline <= self.now);
        let has_left =
            self.drafts.queue().find(gate.draft).is_none() || self.drafts.selected().is_none();
        let has_settled = self.writes.is_empty()
            && self
                .retractable
                .verdicts_settle_at()
                .is_none_or(|at| at <= self.now);
        if is_late || (has_left && has_settled) {
            self.quit();
        }
    }

    /// Masks the gate's secrets in whatever the person has typed, since they can read them on this screen.
    pub(super) fn mask_secrets_in(&self, write: &mut Write) {
        let Some(gate) = self
            .own_gate
            .as_ref()
            .filter(|gate| !gate.secrets.is_empty())
        else {
            return;
        };
        match write {
            Write::KeepText(_, typed, _) | Write::KeepEdit(_, typed) => {
                let masked = gate.secrets.mask_repeats(&typed.text);
                if masked != typed.text {
                    typed.cursor = typed.cursor.map(|_| masked.len());
                    typed.text = masked;
                }
            }
            Write::PinNote(_, _, text, _)
            | Write::Rewrite(_, _, text)
            | Write::DeclineBecause(_, text)
            | Write::SaveEdit(_, text)
            | Write::SendBack(_, text)
            | Write::StartRevision(_, text) => *text = gate.secrets.mask_repeats(text),
            // These outlive the gate, and with it the meaning of its masks.
            Write::ChangeTopOfMind(Change::AddRule { text, .. } | Change::Set(_, _, text)) => {
                *text = redact::masks_as_markers(&gate.secrets.mask_repeats(text));
            }
            _ => {}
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
