//! Changing the settings, keeping the keys that we do not know.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{
    Field, Level, TopOfMind, Trust, approval, leads_out, project_root, read_settings, resolve,
    settings_file,
};
use crate::{
    base::{self, origin},
    store::Store,
};

#[derive(Clone, Debug)]
pub enum Change {
    /// Sets a field from what the user typed, at the project or the global level. Empty text unsets it.
    Set(Level, Field, String),
    /// Lets the file that the project names be sent.
    Approve,
}

/// Makes the change, and says what is now in force.
pub fn change(
    store: &Store,
    _: crate::base::caller::Person,
    folder: &Path,
    trust: Trust,
    change: &Change,
) -> Result<String> {
    let root = project_root(folder);
    let load = || TopOfMind::load(Some(store), folder, trust);
    let Change::Set(level, field, typed) = change else {
        let file = load()
            .unapproved
            .context("no file is waiting for approval")?;
        store.set_setting(&approval(root, &file), "")?;
        return Ok(format!(
            "Approved {}. Top of mind is {}.",
            origin::tilde(file),
            load().summary()
        ));
    };
    let value = field.read(&typed.as_str().into())?;
    if value == Some(true.into()) {
        let has_content = [Field::Text, Field::File]
            .iter()
            .any(|field| !load().value(*field).0.is_null());
        ensure!(
            has_content,
            "there is nothing to send: set a prompt or a file first"
        );
    }
    let file = settings_file(*level, root);
    ensure!(
        !leads_out(*level, root),
        "{} leads out of the project; nothing was changed",
        origin::tilde(&file)
    );
    let mut settings =
        read_settings(&file).context("nothing was changed; mend or remove the file")?;
    if value.is_some() && matches!(field, Field::Text | Field::File) {
        settings.insert(Field::Enabled.name().into(), true.into());
    }
    settings.insert(field.name().into(), value.clone().unwrap_or(Value::Null));
    base::file::replace(&file, &format!("{:#}\n", Value::Object(settings)))?;
    if *field == Field::File && value.is_some() {
        store.set_setting(&approval(root, &resolve(typed, root)), "")?;
    }
    let now = load();
    let mut report = format!(
        "Saved in {}. Top of mind is {}.",
        origin::tilde(&file),
        now.summary()
    );
    let winner = now.value(*field).1;
    let is_ignored = trust == Trust::Untrusted && *level == Level::Project;
    if value.is_some() && winner != *level && !is_ignored && root != origin::home() {
        report.push_str(&format!(
            " The {winner} value of {} overrides it.",
            field.name()
        ));
    }
    Ok(now.problems.iter().fold(report, |report, problem| {
        format!("{report} Note: {problem}.")
    }))
}
