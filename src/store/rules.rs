//! The standing rules of each project.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;

use super::Store;
use crate::redact;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// Never given to another rule.
    pub number: i64,
    pub text: String,
}

impl Store {
    /// Oldest first.
    pub fn rules(&self, project: &str) -> Result<Vec<Rule>> {
        let sql = "SELECT id, text FROM rules WHERE project = ? ORDER BY id";
        self.all(sql, [redact::text(project)], |row| {
            Ok(Rule {
                number: row.get(0)?,
                text: row.get(1)?,
            })
        })
    }

    /// A rule that the project has already is not added again.
    pub fn add_rule(&self, project: &str, text: &str) -> Result<()> {
        let sql = "INSERT INTO rules (project, text) SELECT ?1, ?2
            WHERE NOT EXISTS (SELECT 1 FROM rules WHERE project = ?1 AND text = ?2)";
        self.execute(sql, [redact::text(project), redact::text(text)])?;
        Ok(())
    }

    /// Gives the rule's text, if the project had it.
    pub fn remove_rule(&self, project: &str, number: i64) -> Result<Option<String>> {
        let rule = self
            .rules(project)?
            .into_iter()
            .find(|rule| rule.number == number);
        let sql = "DELETE FROM rules WHERE project = ? AND id = ?";
        self.execute(sql, params![redact::text(project), number])?;
        Ok(rule.map(|rule| rule.text))
    }
}
