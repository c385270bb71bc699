//! Corrections that were kept as rules. They live in our store, so they need no switching on, and only one that came in a
//! backup needs approval.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{ChangeRefusal, Done};
use crate::{
    base::origin::Origin,
    store::{RULE_LIMIT, Rule, Store},
};

/// All the worktrees of a repository share their rules.
pub(super) fn of_folder(store: &Store, folder: &Path) -> Result<Vec<Rule>> {
    store.rules(&Origin::of_folder(folder).project)
}

pub(super) fn add(store: &Store, project: &str, text: &str) -> Result<Done> {
    let text = text.trim();
    ensure!(!text.is_empty(), ChangeRefusal::EmptyRule);
    ensure!(text.len() <= RULE_LIMIT, ChangeRefusal::LongRule);
    store.add_rule(project, text)?;
    Ok(Done::RuleAdded {
        project: project.to_owned(),
    })
}

pub(super) fn approve(store: &Store, folder: &Path, number: i64) -> Result<Done> {
    let project = Origin::of_folder(folder).project;
    let rule = store.rule(&project, number)?;
    let text = rule.ok_or(ChangeRefusal::NoSuchRule(number))?.text;
    store.add_rule(&project, &text)?;
    Ok(Done::RuleApproved(text))
}

pub(super) fn remove(store: &Store, folder: &Path, number: i64) -> Result<Done> {
    let removed = store.remove_rule(&Origin::of_folder(folder).project, number)?;
    let text = removed.ok_or(ChangeRefusal::NoSuchRule(number))?;
    Ok(Done::RuleRemoved(text))
}

/// The rules as the model reads them.
pub(super) fn as_text(rules: &[Rule]) -> Option<String> {
    let mut approved = rules.iter().filter(|rule| !rule.is_unapproved).peekable();
    approved.peek()?;
    let mut text = "Rules of this project:".to_owned();
    for rule in approved {
        text.push_str("\n- ");
        text.push_str(&rule.text.replace('\n', "\n  "));
    }
    Some(text)
}
