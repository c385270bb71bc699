//! The texts that programs wait for.

use anyhow::Result;
use rusqlite::params;

use super::{Attending, Store, Tx};
use crate::{base::id::Id, redact};

/// What the waiting program has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GateTerms {
    /// An accepted text is also saved in the library.
    pub keeps: bool,
    /// A correction goes to the program, and not to the model.
    pub sends_back: bool,
    /// It is an agent's answer that the person has opened for notes, so nothing depends on accepting it.
    pub is_answer: bool,
}

impl Store {
    /// None for a draft that has never been gated.
    pub fn gate_terms(&self, draft: Id) -> Result<Option<GateTerms>> {
        let sql = "SELECT keeps, sends_back, is_answer FROM gates WHERE draft = ?";
        self.one(sql, [draft], |row| {
            Ok(GateTerms {
                keeps: row.get(0)?,
                sends_back: row.get(1)?,
                is_answer: row.get(2)?,
            })
        })
    }

    /// What the person typed, if they sent the draft back.
    pub fn gate_correction(&self, draft: Id) -> Result<Option<String>> {
        let sql = "SELECT correction FROM gates WHERE draft = ? AND correction IS NOT NULL";
        self.one(sql, [draft], |row| row.get(0))
    }

    pub fn open_gates(&self) -> Result<Vec<Id>> {
        self.all("SELECT draft FROM gates WHERE is_open", [], |row| {
            row.get(0)
        })
    }

    /// The gates whose process ended without closing them.
    pub fn abandoned_gates(&self) -> Result<Vec<Id>> {
        let mut gates = self.open_gates()?;
        if !gates.is_empty() {
            let waited_for = self.attendance()?.waited_for;
            gates.retain(|draft| !waited_for.contains(draft));
        }
        Ok(gates)
    }

    /// The latest draft that began as this text in this project, and that nobody waits for.
    pub fn closed_gate(&self, masked_text: &str, project: &str) -> Result<Option<Id>> {
        let sql = "SELECT draft FROM gates JOIN drafts d ON d.id = draft JOIN sessions s ON s.id = session_id
            WHERE fingerprint = ? AND NOT is_open AND project = ? ORDER BY session_id DESC LIMIT 1";
        let values = params![fingerprint(masked_text), redact::text(project)];
        self.one(sql, values, |row| row.get(0))
    }
}

pub(super) fn fingerprint(masked_text: &str) -> [u8; 32] {
    blake3::hash(masked_text.as_bytes()).into()
}

impl Tx<'_> {
    pub fn open_gate(&self, draft: Id, masked_text: &str, terms: GateTerms) -> Result<Attending> {
        self.execute(
            "REPLACE INTO gates VALUES (?, ?, 1, ?, ?, ?, NULL)",
            params![
                draft,
                fingerprint(masked_text),
                terms.keeps,
                terms.sends_back,
                terms.is_answer
            ],
        )?;
        self.attend_as_waiting(&[draft])
    }

    pub fn close_gate(&self, draft: Id) -> Result<()> {
        self.execute("UPDATE gates SET is_open = 0 WHERE draft = ?", [draft])?;
        Ok(())
    }

    pub fn set_gate_correction(&self, draft: Id, correction: &str) -> Result<()> {
        let sql = "UPDATE gates SET correction = ? WHERE draft = ?";
        self.execute(sql, params![redact::text(correction), draft])?;
        Ok(())
    }

    pub fn move_to_session(&self, draft: Id, session: i64) -> Result<()> {
        let sql = "UPDATE drafts SET session_id = ? WHERE id = ?";
        self.execute(sql, params![session, draft])?;
        Ok(())
    }
}
