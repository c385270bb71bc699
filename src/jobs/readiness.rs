//! Finding out, before a job's time comes, what would keep it from running.
//!
//! The person's shell is where the job's command is known to work, so its environment is compared with what cron will
//! give the command.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    CrontabError, command,
    crontab::{self, Crontab, Entry},
    env_file,
    environment::{self, CRON_PATH, Needs, Variables},
    schedule,
};
use crate::{
    base::{command_line, config::Config, origin},
    model::agents,
    review::Workspace,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    NoCrontab(CrontabError),
    NoLine,
    /// The line names a drafts-tui that is no longer there.
    ProgramMoved(String),
    /// The line is there, and nothing has called it since this time.
    CronIsSilent(Timestamp),
    FolderGone(PathBuf),
    NoCommand,
    MissingProgram(String),
    /// The command is Codex, and this folder lies in no Git repository.
    NoRepository(PathBuf),
    BadEnvFile(PathBuf),
    /// These variables of the line are missing or out of date.
    LineLacks(Vec<String>),
    MissingSecrets {
        variables: Vec<String>,
        env_file: PathBuf,
    },
}

impl Obstacle {
    /// No job runs at all, where otherwise one might only fail.
    pub fn is_certain(&self) -> bool {
        !matches!(
            self,
            Self::NoRepository(_) | Self::LineLacks(_) | Self::MissingSecrets { .. }
        )
    }
}

/// What stands in the way of a job that runs in `folder`.
pub fn obstacles(config: &Config, folder: &Path, now: Timestamp) -> Vec<Obstacle> {
    let calls = Calls::load(config);
    let mut obstacles = Vec::new();
    let given = match find_entry(config) {
        Ok(entry) => {
            let program = origin::expand_tilde(&entry.program);
            if program.is_absolute() && !program.exists() {
                obstacles.push(Obstacle::ProgramMoved(entry.program));
            } else if let Some(calls) = calls
                && !calls.are_recent(now)
            {
                obstacles.push(Obstacle::CronIsSilent(calls.last));
            }
            Some(entry.variables)
        }
        // Something else calls us, such as a systemd timer, and we cannot see its environment.
        Err(_) if calls.is_some_and(|calls| calls.are_regular() && calls.are_recent(now)) => None,
        Err(obstacle) => {
            obstacles.push(obstacle);
            // With no line yet, the person still hears what it would lack.
            Some(crontab::variables_for_line(config))
        }
    };
    obstacles.extend(command_obstacle(config, folder));
    if let Some(given) = given {
        obstacles.extend(environment_obstacles(config, &given));
    }
    obstacles
}

/// What would still stand in the way if the line were added as it is printed.
pub fn obstacles_with_line(config: &Config, folder: &Path) -> Vec<Obstacle> {
    let mut obstacles = environment_obstacles(config, &crontab::variables_for_line(config));
    obstacles.extend(command_obstacle(config, folder));
    obstacles
}

/// What stands in the way of any job that has a run to come.
pub fn obstacles_to_scheduled(
    workspace: &Workspace,
    now: Timestamp,
) -> anyhow::Result<Vec<Obstacle>> {
    let mut folders = BTreeSet::new();
    for overview in schedule::list(&workspace.store)? {
        if overview.next_run.is_some() {
            folders.insert(PathBuf::from(overview.item.origin.folder));
        }
    }
    let mut all = Vec::new();
    for folder in folders {
        for obstacle in obstacles(&workspace.config, &folder, now) {
            if !all.contains(&obstacle) {
                all.push(obstacle);
            }
        }
    }
    Ok(all)
}

fn find_entry(config: &Config) -> Result<Entry, Obstacle> {
    let crontab = Crontab::read(crontab::TIME_TO_LOOK).map_err(Obstacle::NoCrontab)?;
    let first = crontab.entries(config).into_iter().next();
    first.ok_or(Obstacle::NoLine)
}

pub(super) fn command_obstacle(config: &Config, folder: &Path) -> Option<Obstacle> {
    let Ok(line) = command::command_line(config) else {
        return Some(Obstacle::NoCommand);
    };
    if !folder.is_dir() {
        return Some(Obstacle::FolderGone(folder.to_owned()));
    }
    if env_file::is_malformed(config) {
        return Some(Obstacle::BadEnvFile(env_file::path(config)));
    }
    let path = origin::variable("PATH").unwrap_or_default();
    if !env_file::mentions(config, "PATH")
        && let Some(program) = command_line::missing_program(line, &path, folder)
    {
        return Some(Obstacle::MissingProgram(program));
    }
    if agents::needs_a_repository(line) && origin::worktree(folder).is_none() {
        return Some(Obstacle::NoRepository(folder.to_owned()));
    }
    None
}

fn environment_obstacles(config: &Config, given: &Variables) -> Vec<Obstacle> {
    let needs = Needs::of(config);
    let mut lacking = Vec::new();
    if !finds_programs(config, given.get("PATH").map_or(CRON_PATH, String::as_str)) {
        lacking.push("PATH".to_owned());
    }
    for (name, value) in needs.settings {
        if given.get(&name) != Some(&value) {
            lacking.push(name);
        }
    }
    lacking.retain(|name| !env_file::mentions(config, name));
    let mut secrets = needs.secrets;
    secrets.retain(|name| !given.contains_key(name) && !env_file::mentions(config, name));

    let mut obstacles = Vec::new();
    if !lacking.is_empty() {
        obstacles.push(Obstacle::LineLacks(lacking));
    }
    if !secrets.is_empty() {
        obstacles.push(Obstacle::MissingSecrets {
            variables: secrets,
            env_file: env_file::path(config),
        });
    }
    obstacles
}

fn finds_programs(config: &Config, path: &str) -> bool {
    environment::programs(config)
        .iter()
        .filter_map(|program| program.file_name())
        .all(|name| which::which_in(name, Some(path), "/").is_ok())
}

/// When `job run-due` was last called. It is only a hint, so a failure to keep it stops nothing.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Calls {
    last: Timestamp,
    /// The seconds between the last two calls.
    interval: Option<i64>,
}

impl Calls {
    fn file(config: &Config) -> PathBuf {
        config.data.join("scheduler.json")
    }

    fn load(config: &Config) -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::file(config)).ok()?).ok()
    }

    fn save(self, config: &Config) {
        let _ = fs::write(Self::file(config), serde_json::json!(self).to_string());
    }

    pub fn record(config: &Config, now: Timestamp) {
        let previous = Self::load(config);
        let calls = Self {
            last: now,
            interval: previous.map(|previous| now.as_second() - previous.last.as_second()),
        };
        calls.save(config);
    }

    /// Starts the clock for a line that has just been added.
    pub fn expect(config: &Config, now: Timestamp) {
        let calls = Self {
            last: now,
            interval: None,
        };
        calls.save(config);
    }

    pub fn forget(config: &Config) {
        let _ = fs::remove_file(Self::file(config));
    }

    /// They come from a scheduler, and not from someone trying the command.
    fn are_regular(self) -> bool {
        matches!(self.interval, Some(45..=3700))
    }

    /// No two calls in a row have been missed.
    fn are_recent(self, now: Timestamp) -> bool {
        let interval = self.interval.unwrap_or(60).clamp(60, 3600);
        now.as_second() - self.last.as_second() <= 2 * interval + 30
    }
}
