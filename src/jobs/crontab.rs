//! The line that has cron call `job run-due`: writing it, finding it, adding it and taking it out.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Result, bail};

use super::{
    environment::{self, Needs, Variables},
    readiness::Calls,
};
use crate::base::{
    caller::Person,
    command_line,
    config::Config,
    origin::{self, variable},
    process::{self, Cancel},
    text, time,
};

/// A card waits for this, so it is short.
pub(super) const TIME_TO_LOOK: Duration = Duration::from_secs(2);
const TIME_TO_CHANGE: Duration = Duration::from_secs(60);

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

/// An earlier line with our settings and program. Its schedule, other variables and redirection stay as they are written.
fn updated_line(config: &Config, earlier: &str) -> Option<String> {
    let words = command_line::simple_commands(earlier).into_iter().next()?;
    let (schedule, command) = words.split_at_checked(schedule_length(&words.first()?.text))?;
    let mut ours = variables_for_line(config);
    let mut assignments = Vec::new();
    let mut command = command.iter();
    let program = loop {
        let word = command.next()?;
        let Some((name, value)) = assignment(&word.text) else {
            break word;
        };
        let written = &earlier[word.start..word.end];
        assignments.push(match ours.remove(&name) {
            None => written.to_owned(),
            Some(path) if name == "PATH" => updated_path(&path, &value, written),
            Some(value) => format!("{name}={}", quote(&value)),
        });
    };
    for (name, value) in ours {
        let place = assignments.iter().position(|other| *other > name);
        let place = place.unwrap_or(assignments.len());
        assignments.insert(place, format!("{name}={}", quote(&value)));
    }
    Some(format!(
        "{} {} {}{}",
        &earlier[..schedule.last()?.end],
        assignments.join(" "),
        quote(&own_program().display().to_string()),
        &earlier[program.end..]
    ))
}

fn updated_path(ours: &str, earlier: &str, written: &str) -> String {
    if !written.contains(['$', '~', '%']) {
        return format!("PATH={}", quote(&environment::extended_path(ours, earlier)));
    }
    // Quoting it afresh would change what the shell makes of it.
    let start = format!("PATH={}", quote(ours));
    if written.starts_with(&start) {
        return written.to_owned();
    }
    format!("{start}:{}", written.trim_start_matches("PATH="))
}

/// How many words a schedule has that starts with this one.
fn schedule_length(first_word: &str) -> usize {
    if first_word.starts_with('@') { 1 } else { 5 }
}

/// Whether a line that is the person's own, and that we leave alone, calls `job run-due`.
pub fn has_own_runner() -> bool {
    let Ok(crontab) = Crontab::read(TIME_TO_LOOK) else {
        return false;
    };
    crontab.lines.iter().enumerate().any(|(index, line)| {
        let line = String::from_utf8_lossy(line);
        line.contains("job run-due")
            && !line.trim_start().starts_with('#')
            && Entry::parse(index, &line, &Variables::new()).is_none()
    })
}

/// Adds our line, or brings an earlier one up to date.
pub fn install(config: &Config, _: Person) -> Result<CrontabChange> {
    let mut crontab = Crontab::read(TIME_TO_CHANGE)?;
    let fresh = format!("{}\n", crontab_line(config));
    let change = match crontab.entries(config).first() {
        Some(entry) => {
            let earlier = String::from_utf8_lossy(&crontab.lines[entry.index]);
            let line = updated_line(config, &earlier).unwrap_or(fresh);
            if line == earlier {
                return Ok(CrontabChange::AlreadyThere);
            }
            crontab.lines[entry.index] = line.into_bytes();
            CrontabChange::Updated
        }
        None => {
            crontab.lines.push(fresh.into_bytes());
            CrontabChange::Added
        }
    };
    crontab.write()?;
    Calls::expect(config, time::now());
    Ok(change)
}

pub fn uninstall(config: &Config, _: Person) -> Result<CrontabChange> {
    let mut crontab = Crontab::read(TIME_TO_CHANGE)?;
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
    pub fn read(limit: Duration) -> Result<Self, CrontabError> {
        let mut command = Command::new(crontab_program()?);
        command.arg("-l").env("LC_ALL", "C");
        let output = process::run_for_bytes(&mut command, Vec::new(), limit, &Cancel::default())
            .map_err(|error| CrontabError::Failed(format!("{error:#}")))?;
        let status = output
            .status
            .map_err(|gave_up| CrontabError::Failed(gave_up.to_string()))?;
        let complaint = output.stderr.trim();
        // To take any other failure for an empty crontab would have us overwrite the real one.
        let has_none = complaint.contains("no crontab for")
            || (complaint.starts_with("crontab: can't open")
                && complaint.ends_with("No such file or directory"));
        if !status.success() && !has_none {
            return Err(CrontabError::Failed(text::clip(complaint, 300)));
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
        let output = process::run(
            &mut command,
            self.lines.concat(),
            TIME_TO_CHANGE,
            &Cancel::default(),
        )?;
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
        let mut command = words.get(schedule_length(words.first()?)..)?;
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
