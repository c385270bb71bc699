//! The drafts that are an agent's plans.

use std::ops::Range;

use anyhow::Result;
use rusqlite::{Params, params};

use super::{Store, Tx, gates::fingerprint};
use crate::{base::id::Id, redact};

/// A plan, and the version of it that its author submitted last.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub draft: Id,
    /// How often it has been submitted.
    pub submissions: u32,
    pub version: PlanVersion,
    /// The agent is asking the person too, in a dialog of its own.
    pub is_in_dialog: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanVersion {
    pub revision: u32,
    /// The numbers of its masks.
    pub masks: Range<usize>,
    fingerprint: [u8; 32],
}

impl PlanVersion {
    pub fn new(revision: u32, masked_text: &str, masks: Range<usize>) -> Self {
        Self {
            revision,
            masks,
            fingerprint: fingerprint(masked_text),
        }
    }

    pub fn has_text(&self, masked_text: &str) -> bool {
        self.fingerprint == fingerprint(masked_text)
    }
}

impl Store {
    fn select_plans(&self, condition: &str, params: impl Params) -> Result<Vec<Plan>> {
        let sql = format!(
            "SELECT draft, submissions, revision, first_mask, next_mask, fingerprint, is_in_dialog
             FROM plans WHERE {condition}"
        );
        self.all(&sql, params, |row| {
            Ok(Plan {
                draft: row.get(0)?,
                submissions: row.get(1)?,
                version: PlanVersion {
                    revision: row.get(2)?,
                    masks: row.get(3)?..row.get(4)?,
                    fingerprint: row.get(5)?,
                },
                is_in_dialog: row.get(6)?,
            })
        })
    }

    /// None for a draft that is no plan.
    pub fn plan(&self, draft: Id) -> Result<Option<Plan>> {
        Ok(self.select_plans("draft = ?", [draft])?.pop())
    }

    pub fn latest_plan(&self, session: &str) -> Result<Option<Plan>> {
        let condition = "session = ? ORDER BY draft DESC LIMIT 1";
        Ok(self.select_plans(condition, [redact::text(session)])?.pop())
    }

    pub fn plans_in_dialog(&self, session: &str) -> Result<Vec<Plan>> {
        self.select_plans("session = ? AND is_in_dialog", [redact::text(session)])
    }
}

impl Tx<'_> {
    pub fn put_plan(&self, session: &str, plan: &Plan) -> Result<()> {
        let version = &plan.version;
        let values = params![
            plan.draft,
            redact::text(session),
            plan.submissions,
            version.revision,
            version.fingerprint,
            version.masks.start,
            version.masks.end,
            plan.is_in_dialog
        ];
        self.execute("REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    pub fn end_plan_dialog(&self, draft: Id) -> Result<()> {
        self.execute("UPDATE plans SET is_in_dialog = 0 WHERE draft = ?", [draft])?;
        Ok(())
    }
}
