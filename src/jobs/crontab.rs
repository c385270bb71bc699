//! The line that has cron call `job run-due`.

use std::{env, path::Path};

use crate::{
    base::{config::Config, origin::variable},
    redact,
};

/// cron starts with an almost empty environment, so the line carries what the job's command needs of ours.
pub fn crontab_line(config: &Config) -> String {
    let quote = |word: &str| {
        shlex::try_quote(word)
            .map(|word| word.replace('%', "\\%"))
            .unwrap_or_default()
    };
    // pi is a Node script.
    let programs = shlex::Shlex::new(config.job_command())
        .take(1)
        .chain(["node".to_owned()]);
    let found = programs
        .filter_map(|program| Some(which::which(program).ok()?.parent()?.display().to_string()));
    let mut folders: Vec<String> = found
        .filter(|folder| folder != "/usr/bin" && folder != "/bin")
        .collect();
    folders.dedup();
    let path =
        (!folders.is_empty()).then(|| ("PATH", format!("{}:/usr/bin:/bin", folders.join(":"))));
    let names = [
        "DRAFTS_TUI_HOME",
        "DRAFTS_TUI_MODEL_COMMAND",
        "XDG_DATA_HOME",
        "XDG_CONFIG_HOME",
    ];
    let carried = names.into_iter().filter_map(|name| match name {
        "DRAFTS_TUI_HOME" => variable(name).map(|_| (name, config.data.display().to_string())),
        _ => Some((name, variable(name)?)),
    });
    let settings: String = path
        .into_iter()
        .chain(carried)
        .map(|(name, value)| format!("{name}={} ", quote(&redact::text(&value))))
        .collect();
    let program = env::current_exe().unwrap_or_else(|_| Path::new("drafts-tui").to_owned());
    format!(
        "* * * * * {settings}{} job run-due",
        quote(&program.display().to_string())
    )
}
