//! Changing the settings, keeping the keys that we do not know.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{
    Field, Level, TopOfMind, Trust, Unapproved, approval, files, project_root, rules, stop,
};
use crate::{
    base::{self, caller::Person, origin},
    store::Store,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Sets a field from what the user typed, at the project or the global level. Empty text unsets it.
    Set(Level, Field, String),
    /// Lets what was waiting count, if it is still as the person was shown it.
    Approve(Unapproved),
    /// The project is named, since a correction may be of a draft from another one.
    AddRule {
        project: String,
        text: String,
    },
    /// Lets a rule from a backup be sent.
    ApproveRule(i64),
    RemoveRule(i64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Changed {
    pub done: Done,
    /// What is in force afterwards.
    pub settings: TopOfMind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Done {
    Approved(Unapproved),
    RuleAdded {
        project: String,
    },
    RuleApproved(String),
    RuleRemoved(String),
    Saved {
        file: PathBuf,
        field: Field,
        /// The level whose value wins over the one that was saved.
        overridden_by: Option<Level>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChangeRefusal {
    NothingToApprove,
    ChangedMeanwhile,
    NothingToSend,
    EmptyRule,
    LongRule,
    NoSuchRule(i64),
    SettingsLeadOut(PathBuf),
}

pub fn change(
    store: &Store,
    _: Person,
    folder: &Path,
    trust: Trust,
    change: &Change,
) -> Result<Changed> {
    let editor = Editor {
        store,
        folder,
        root: project_root(folder),
        trust,
    };
    match change {
        Change::Set(level, field, typed) => editor.set(*level, *field, typed),
        Change::Approve(shown) => editor.approve(shown),
        Change::AddRule { project, text } => Ok(editor.after(rules::add(store, project, text)?)),
        Change::ApproveRule(number) => Ok(editor.after(rules::approve(store, folder, *number)?)),
        Change::RemoveRule(number) => Ok(editor.after(rules::remove(store, folder, *number)?)),
    }
}

/// A path that is typed starts from `folder`, and one that is saved from the project's root, whichever project that is.
pub fn path_to_save(typed: &str, folder: &Path, level: Level) -> String {
    if typed.is_empty() || origin::expand_tilde(typed).is_absolute() {
        return typed.to_owned();
    }
    let full = folder.join(typed);
    match full.strip_prefix(project_root(folder)) {
        Ok(inside) if level == Level::Project => inside.display().to_string(),
        _ => full.display().to_string(),
    }
}

struct Editor<'a> {
    store: &'a Store,
    folder: &'a Path,
    root: &'a Path,
    trust: Trust,
}

impl Editor<'_> {
    fn load(&self) -> TopOfMind {
        TopOfMind::load(Some(self.store), self.folder, self.trust)
    }

    fn after(&self, done: Done) -> Changed {
        Changed {
            done,
            settings: self.load(),
        }
    }

    fn approve(&self, shown: &Unapproved) -> Result<Changed> {
        let before = self.load();
        match &before.unapproved {
            None => bail!(ChangeRefusal::NothingToApprove),
            Some(waiting) if waiting != shown => bail!(ChangeRefusal::ChangedMeanwhile),
            Some(_) => {}
        }
        if !shown.settings.is_empty() {
            let all = &before.in_project_file;
            approval::approve_fields(self.store, self.root, all, &Field::ALL)?;
        }
        for setting in &shown.settings {
            if setting.field == Field::Enabled {
                stop::record(self.root, &setting.value)?;
            }
        }
        if let Some(file) = &shown.file {
            approval::approve_file(self.store, self.root, file)?;
        }
        Ok(Changed {
            done: Done::Approved(shown.clone()),
            settings: self.load(),
        })
    }

    fn set(&self, level: Level, field: Field, typed: &str) -> Result<Changed> {
        let level = if files::has_project_level(self.root) {
            level
        } else {
            Level::Global
        };
        let value = field.check(&typed.into())?;
        let is_set = value.is_some();
        let before = self.load();
        let has_content = [Field::Text, Field::File]
            .into_iter()
            .any(|field| before.levels(field).next().is_some());
        if value == Some(true.into()) && !has_content {
            bail!(ChangeRefusal::NothingToSend);
        }
        let file = files::settings_file(level, self.root);
        if level == Level::Project && files::project_settings_lead_out(self.root) {
            bail!(ChangeRefusal::SettingsLeadOut(file));
        }

        let mut written =
            files::read_object(&file).context("nothing was changed; mend or remove the file")?;
        let earlier = level.check(&written).settings;
        let mut own_fields = vec![field];
        if is_set && matches!(field, Field::Text | Field::File) {
            written.insert(Field::Enabled.name().into(), true.into());
            own_fields.push(Field::Enabled);
        }
        written.insert(field.name().into(), value.unwrap_or(Value::Null));
        let later = level.check(&written).settings;
        if level == Level::Project && own_fields.contains(&Field::Enabled) {
            stop::record(self.root, &written[Field::Enabled.name()])?;
        }
        base::file::replace(&file, &format!("{:#}\n", Value::Object(written)))?;
        if level == Level::Project {
            own_fields.extend(approval::approved_fields(self.store, self.root, &earlier));
            approval::approve_fields(self.store, self.root, &later, &own_fields)?;
        }
        if is_set && field == Field::File {
            approval::approve_file(self.store, self.root, &files::resolve(typed, self.root))?;
        }

        let settings = self.load();
        let (_, winner) = settings.value(field);
        let counts = settings.levels(field).any(|(own, _)| own == level);
        let overridden_by = (counts && winner != level).then_some(winner);
        let done = Done::Saved {
            file,
            field,
            overridden_by,
        };
        Ok(Changed { done, settings })
    }
}
