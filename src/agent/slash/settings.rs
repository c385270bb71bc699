//! `/top-of-mind:…` and `/delta`.

use std::{path::Path, time::Duration};

use anyhow::{Result, bail, ensure};

use super::{Invocation, Reply, split_word};
use crate::{
    delta::{self, Consent, Delta, Scope, Status},
    kind, present,
    store::Upkeep,
    top_of_mind::{self, Change, Field, Level, TopOfMind},
};

const GLOBAL_FLAG: &str = "--global";

/// The flag may stand before or after the value.
fn level_and_value(typed: &str) -> (Level, &str) {
    if let (GLOBAL_FLAG, value) = split_word(typed) {
        return (Level::Global, value);
    }
    match typed.rsplit_once(char::is_whitespace) {
        Some((value, GLOBAL_FLAG)) => (Level::Global, value.trim_end()),
        _ => (Level::Project, typed),
    }
}

/// The text without the quotes that a shell's user puts around it.
fn unquoted(text: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(inside) = text
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
            && !inside.contains(quote)
        {
            return inside;
        }
    }
    text
}

fn folder<'a>(invocation: &Invocation<'a>) -> &'a Path {
    Path::new(&invocation.workspace.here.folder)
}

fn load(invocation: &Invocation) -> TopOfMind {
    TopOfMind::load(
        Some(&invocation.workspace.store),
        folder(invocation),
        invocation.trust,
    )
}

fn change(invocation: &Invocation, change: &Change) -> Result<Reply> {
    let workspace = invocation.workspace;
    let person = workspace.person("top-of-mind")?;
    let changed = top_of_mind::change(
        &workspace.store,
        person,
        folder(invocation),
        invocation.trust,
        change,
    )?;
    Ok(Reply::text(changed))
}

pub fn set_or_show(invocation: &Invocation, field: Field, typed: &str) -> Result<Reply> {
    let (level, value) = level_and_value(typed);
    if value.is_empty() {
        let (value, _) = load(invocation).value(field);
        if value.is_null() {
            return Ok(Reply::text(TopOfMind::NOT_SET));
        }
        return Ok(Reply::text(kind::display(&value)));
    }
    let value = unquoted(value);
    // On the command line this stands for stdin, which pi does not have.
    ensure!(value != "-", "write the text itself after the command");
    let value = match field {
        Field::File => top_of_mind::path_to_save(value, folder(invocation), level),
        _ => value.to_owned(),
    };
    change(invocation, &Change::Set(level, field, value))
}

pub fn set_enabled(invocation: &Invocation, value: &str, typed: &str) -> Result<Reply> {
    let (level, rest) = level_and_value(typed);
    ensure!(
        rest.is_empty(),
        "this command takes nothing but {GLOBAL_FLAG}"
    );
    change(
        invocation,
        &Change::Set(level, Field::Enabled, value.to_owned()),
    )
}

pub fn status(invocation: &Invocation) -> Reply {
    let settings = load(invocation);
    let mut lines = settings.warnings();
    lines.push(settings.status_text());
    Reply::lines(&lines)
}

pub fn delta(invocation: &mut Invocation, typed: &str) -> Result<Reply> {
    let workspace = invocation.workspace;
    let store = &workspace.store;
    let scope = Scope::Session(invocation.session.to_owned());
    match split_word(typed).0 {
        "" | "status" => {
            let status = Status::load(store, Some(invocation.session))?;
            let found = Delta::find_within(&workspace.config, Duration::from_secs(2));
            Ok(Reply::text(present::delta_status(&status, &found)))
        }
        "on" => {
            let person = workspace.person("delta on")?;
            Ok(Reply::text(delta::turn_on(
                store,
                person,
                scope,
                Consent::Given,
            )?))
        }
        "off" => {
            let person = workspace.person("delta off")?;
            Ok(Reply::text(delta::turn_off(store, person, scope)?))
        }
        "flush" => {
            store.want_upkeep(Upkeep::SendAllRecords);
            Ok(Reply::text(present::SENDING_IN_BACKGROUND))
        }
        _ => bail!("try /delta, /delta on, /delta off or /delta flush"),
    }
}
