//! The line that has cron call `job run-due`: writing it, finding it, adding it and taking it out.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, bail};

use super::{
    environment::{self, Needs, Variables},
    readiness::Calls,
};
use crate::base::{
    caller::Person,
    config::Config,
    origin::{self, variable},
    process::{self, Cancel},
    text, time,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrontabChange {
    Added,
    Updated,
    AlreadyThere,
    Removed,
    NotThere,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CrontabError {
    NotInstalled,
    /// What `crontab` said when it failed.
    Failed(String),
}

/// A line of the crontab that runs this store's jobs, and does nothing else.
pub(super) struct Entry {
    /// Its place among the lines.
    index: usize,
    pub program: String,
    /// What the line sets, and the lines above it.
    pub variables: Variables,
}

/// The person's crontab. It is kept as bytes, so that their own lines stay exactly as they are.
pub(super) struct Crontab {
    lines: Vec<Vec<u8>>,
}

/// The line carries the settings that the job's command needs, and no key.
pub fn crontab_line(config: &Config) -> String {
    let mut line = "* * * * *".to_owned();
    for (name, value) in variables_for_line(config) {
        line.push_str(&format!(" {name}={}", quote(&value)));
    }
    let program = own_program().display().to_string();
    format!("{line} {} job run-due", quote(&program))
}

pub(super) fn variables_for_line(config: &Config) -> Variables {
    let mut variables = Needs::of(config).settings;
    variables.insert("PATH".to_owned(), environment::search_path(config));
    variables
}

fn own_program() -> PathBuf {
    env::current_exe().unwrap_or_else(|_| env!("CARGO_PKG_NAME").into())
}

/// To cron a bare `%` ends the command.
fn quote(word: &str) -> String {
    shlex::try_quote(word)
        .unwrap_or_default()
        .replace('%', "\\%")
}

/// Adds our line, or puts it in the place of an earlier one.
pub fn install(config: &Config, _: Person) -> Result<CrontabChange> {
    let mut crontab = Crontab::read()?;
    let line = format!("{}\n", crontab_line(config)).into_bytes();
    let change = match crontab.entries(config).first() {
        Some(entry) if crontab.lines[entry.index] == line => {
            return Ok(CrontabChange::AlreadyThere);
        }
        Some(entry) => {
            crontab.lines[entry.index] = line;
            CrontabChange::Updated
        }
        None => {
            crontab.lines.push(line);
            CrontabChange::Added
        }
    };
    crontab.write()?;
    Calls::expect(config, time::now());
    Ok(change)
}

pub fn uninstall(config: &Config, _: Person) -> Result<CrontabChange> {
    let mut crontab = Crontab::read()?;
    let entries = crontab.entries(config);
    if entries.is_empty() {
        return Ok(CrontabChange::NotThere);
    }
    for entry in entries.iter().rev() {
        crontab.lines.remove(entry.index);
    }
    crontab.write()?;
    Calls::forget(config);
    Ok(CrontabChange::Removed)
}

impl Crontab {
    pub fn read() -> Result<Self, CrontabError> {
        let output = Command::new(crontab_program()?)
            .arg("-l")
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .output()
            .map_err(|error| CrontabError::Failed(error.to_string()))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // To take any other failure for an empty crontab would have us overwrite the real one.
        let has_none = complaint.contains("no crontab for") || complaint.contains("can't open");
        if !output.status.success() && !has_none {
            return Err(CrontabError::Failed(text::clip(&complaint, 300)));
        }
        let mut table = output.stdout;
        if !table.is_empty() && !table.ends_with(b"\n") {
            table.push(b'\n');
        }
        let lines = table.split_inclusive(|byte| *byte == b'\n');
        Ok(Self {
            lines: lines.map(<[u8]>::to_vec).collect(),
        })
    }

    fn write(&self) -> Result<()> {
        let mut command = Command::new(crontab_program()?);
        command.arg("-");
        let limit = Duration::from_secs(60);
        let output = process::run(&mut command, self.lines.concat(), limit, &Cancel::default())?;
        if !output.succeeded() {
            bail!(CrontabError::Failed(output.complaint()));
        }
        Ok(())
    }

    pub fn entries(&self, config: &Config) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut set_above = Variables::new();
        for (index, line) in self.lines.iter().enumerate() {
            let line = String::from_utf8_lossy(line).replace("\\%", "%");
            if let Some((name, value)) = assignment(line.trim()) {
                set_above.insert(name, value.trim().trim_matches(['"', '\'']).to_owned());
            } else if let Some(entry) = Entry::parse(index, &line, &set_above)
                && entry.is_for(config)
            {
                entries.push(entry);
            }
        }
        entries
    }
}

fn crontab_program() -> Result<PathBuf, CrontabError> {
    which::which("crontab").map_err(|_| CrontabError::NotInstalled)
}

fn assignment(text: &str) -> Option<(String, String)> {
    let (name, value) = text.split_once('=')?;
    let name = name.trim_end();
    let is_name = name
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || character == '_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

impl Entry {
    fn parse(index: usize, line: &str, set_above: &Variables) -> Option<Self> {
        let words = shlex::split(line)?;
        let schedule_words = if words.first()?.starts_with('@') {
            1
        } else {
            5
        };
        let mut command = words.get(schedule_words..)?;
        let mut variables = set_above.clone();
        while let Some((name, value)) = assignment(command.first()?) {
            variables.insert(name, value);
            command = &command[1..];
        }
        let [program, job, run_due, rest @ ..] = command else {
            return None;
        };
        let is_ours = origin::project_name(program) == env!("CARGO_PKG_NAME")
            || Path::new(program) == own_program();
        let does_more = rest
            .iter()
            .any(|word| word.contains([';', '|']) || word.contains("&&"));
        if !is_ours || job != "job" || run_due != "run-due" || does_more {
            return None;
        }
        Some(Self {
            index,
            program: program.clone(),
            variables,
        })
    }

    /// Another store has a line of its own.
    fn is_for(&self, config: &Config) -> bool {
        if let Some(home) = self.variables.get("DRAFTS_TUI_HOME") {
            return origin::expand_tilde(home) == config.data;
        }
        let usual = origin::home().join(".local/share");
        let data_home = |set: Option<String>| set.map_or(usual.clone(), PathBuf::from);
        variable("DRAFTS_TUI_HOME").is_none()
            && data_home(self.variables.get("XDG_DATA_HOME").cloned())
                == data_home(variable("XDG_DATA_HOME"))
    }
}
