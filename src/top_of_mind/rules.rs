//! Corrections that were kept as rules. They live in our store, so they need no approval and no switching on.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{ChangeRefusal, Done};
use crate::{
    base::origin::Origin,
    store::{Rule, Store},
};

/// The most bytes of one rule. Each is repeated to the model all through a session.
pub const RULE_LIMIT: usize = 2000;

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

pub(super) fn remove(store: &Store, folder: &Path, number: i64) -> Result<Done> {
    let removed = store.remove_rule(&Origin::of_folder(folder).project, number)?;
    let text = removed.ok_or(ChangeRefusal::NoSuchRule(number))?;
    Ok(Done::RuleRemoved(text))
}

/// The rules as the model reads them.
pub(super) fn as_text(rules: &[Rule]) -> Option<String> {
    if rules.is_empty() {
        return None;
    }
    let mut text = "Rules of this project:".to_owned();
    for rule in rules {
        text.push_str("\n- ");
        text.push_str(&rule.text.replace('\n', "\n  "));
    }
    Some(text)
}
