//! The standing rules of each project.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::redact;

/// The most bytes of one rule. Each is repeated to the model all through a session.
pub const RULE_LIMIT: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// Never given to another rule.
    pub number: i64,
    pub text: String,
    /// It came in a backup, and is not sent until the person approves it.
    #[serde(rename = "unapproved", skip_serializing_if = "std::ops::Not::not")]
    pub is_unapproved: bool,
}

/// A rule apart from any one store, as a backup has it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ProjectRule {
    #[serde(rename = "rule")]
    pub text: String,
    pub project: String,
}

impl Store {
    /// Oldest first.
    pub fn rules(&self, project: &str) -> Result<Vec<Rule>> {
        let sql = "SELECT id, text, is_unapproved FROM rules WHERE project = ? ORDER BY id";
        self.all(sql, [redact::text(project)], |row| {
            Ok(Rule {
                number: row.get(0)?,
                text: row.get(1)?,
                is_unapproved: row.get(2)?,
            })
        })
    }

    pub fn rules_of_all_projects(&self) -> Result<Vec<ProjectRule>> {
        self.all("SELECT text, project FROM rules ORDER BY id", [], |row| {
            Ok(ProjectRule {
                text: row.get(0)?,
                project: row.get(1)?,
            })
        })
    }

    /// A rule that the project has already is not added again, and is approved from now on.
    pub fn add_rule(&self, project: &str, text: &str) -> Result<()> {
        let values = params![redact::text(project), redact::text(text)];
        let approve = "UPDATE rules SET is_unapproved = 0 WHERE project = ? AND text = ?";
        if self.execute(approve, values)? == 0 {
            self.execute("INSERT INTO rules (project, text) VALUES (?, ?)", values)?;
        }
        Ok(())
    }

    /// Says whether the project did not have it yet.
    pub fn add_unapproved_rule(&self, rule: &ProjectRule) -> Result<bool> {
        let sql = "INSERT INTO rules (project, text, is_unapproved) SELECT ?1, ?2, 1
            WHERE NOT EXISTS (SELECT 1 FROM rules WHERE project = ?1 AND text = ?2)";
        let values = [redact::text(&rule.project), redact::text(&rule.text)];
        Ok(self.execute(sql, values)? > 0)
    }

    pub fn rule(&self, project: &str, number: i64) -> Result<Option<Rule>> {
        let rules = self.rules(project)?;
        Ok(rules.into_iter().find(|rule| rule.number == number))
    }

    /// Gives the rule's text, if the project had it.
    pub fn remove_rule(&self, project: &str, number: i64) -> Result<Option<String>> {
        let rule = self.rule(project, number)?;
        let sql = "DELETE FROM rules WHERE project = ? AND id = ?";
        self.execute(sql, params![redact::text(project), number])?;
        Ok(rule.map(|rule| rule.text))
    }
}
