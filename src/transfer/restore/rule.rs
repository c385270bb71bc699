//! Restores a project's rule. An agent obeys its rules, so one from a backup waits for the person's approval.

use anyhow::{Result, ensure};

use crate::{
    base::id::Id,
    redact,
    store::{Fingerprint, ProjectRule, RULE_LIMIT, Tx},
    transfer::Report,
};

pub fn check_rule(rule: &ProjectRule) -> Result<()> {
    ensure!(!rule.text.trim().is_empty(), "rule: must not be empty");
    ensure!(
        rule.text.len() <= RULE_LIMIT,
        "rule: the limit for one is {RULE_LIMIT} bytes"
    );
    Ok(())
}

/// Each is offered once, so one that the person has removed does not come back with the next backup.
pub fn offer_rule(tx: &Tx, rule: &ProjectRule, report: &mut Report) -> Result<()> {
    let project = redact::text(&rule.project);
    let fingerprint = Fingerprint::of(&["rule", &project, &redact::text(&rule.text)]);
    if tx.imported_as(fingerprint)?.is_none() && tx.add_unapproved_rule(rule)? {
        *report
            .unapproved_rules
            .entry(project.into_owned())
            .or_default() += 1;
    }
    // A rule is neither an item nor a draft, and no record has this id.
    tx.note_imported(fingerprint, Id(0))
}
