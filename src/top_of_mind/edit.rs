//! Changing the settings, keeping the keys that we do not know.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Field, Level, TopOfMind, Trust, approval, project_root, read_settings, resolve, settings_file};
use crate::{
    base::{self, origin},
    store::Store,
};

#[derive(Clone, Debug)]
pub enum Change {
    /// Sets a field from what the user typed, at the project or the global level. Nothing unsets it.
    Set(Level, Field, String),
    /// Lets the file that the project names be sent.
    Approve,
}

/// Makes the change, and says what is now in force.
pub fn change(store: &Store, folder: &Path, trust: Trust, change: &Change) -> Result<String> {
    let root = project_root(folder);
    let load = || TopOfMind::load(Some(store), folder, trust);
    let Change::Set(level, field, typed) = change else {
        let file = load().unapproved.context("no file is waiting for approval")?;
        store.set_setting(&approval(root, &file), "")?;
        return Ok(format!("Approved {}. Top of mind is {}.", origin::tilde(file), load().summary()));
    };
    let value = field.read(&typed.as_str().into())?;
    if value == Some(true.into()) {
        let has_content = [Field::Text, Field::File].iter().any(|field| !load().value(*field).0.is_null());
        ensure!(has_content, "there is nothing to send: set a prompt or a file first");
    }
    let file = settings_file(*level, root);
    let mut settings = read_settings(&file).context("nothing was changed; mend or remove the file")?;
    if value.is_some() && matches!(field, Field::Text | Field::File) {
        settings.insert(Field::Enabled.name().into(), true.into());
    }
    settings.insert(field.name().into(), value.clone().unwrap_or(Value::Null));
    // A cloned project could link its settings to any file of the user's.
    let real = file.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    let stays_inside = *level == Level::Global || root == origin::home() || real.starts_with(root.canonicalize()?);
    ensure!(stays_inside, "{} leads out of the project; nothing was changed", origin::tilde(&file));
    base::file::replace(&file, &format!("{:#}\n", Value::Object(settings)))?;
    if *field == Field::File && value.is_some() {
        store.set_setting(&approval(root, &resolve(typed, root)), "")?;
    }
    let now = load();
    let mut report = format!("Saved in {}. Top of mind is {}.", origin::tilde(&file), now.summary());
    let winner = now.value(*field).1;
    if trust == Trust::Untrusted && *level == Level::Project {
        report.push_str(" pi does not trust this project, so its settings are ignored; use --global, or trust it.");
    } else if value.is_some() && winner != *level && root != origin::home() {
        report.push_str(&format!(" The {winner} value of {} overrides it.", field.name()));
    }
    Ok(now.problems.iter().fold(report, |report, problem| format!("{report} Note: {problem}.")))
}
