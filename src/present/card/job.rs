//! What a job's card says that its fields cannot: whether it will run, and with which command.

use std::path::Path;

use anyhow::Result;

use super::Row;
use crate::{
    base::{
        api_keys,
        origin::{self, Origin},
        time,
    },
    jobs::{self, Obstacle, Overview, State},
    kind::{
        Fields,
        job::{self, Job},
    },
    review::Workspace,
    store::Item,
};

/// The rows about the runs to come.
pub(super) fn rows(workspace: &Workspace, fields: &Fields, origin: &Origin) -> Vec<Row> {
    let Ok(job) = Job::of(fields) else {
        return Vec::new();
    };
    let config = &workspace.config;
    let now = time::now();
    let mut obstacles = Vec::new();
    if job.enabled {
        obstacles = jobs::obstacles(config, Path::new(&origin.folder), now);
    }
    let mut rows = Vec::new();
    for obstacle in &obstacles {
        rows.push(Row::new("warning", obstacle.to_string()));
    }
    let label = if obstacles.iter().any(Obstacle::is_certain) {
        "would run"
    } else {
        "next"
    };
    let upcoming = job.upcoming(now);
    let times: Vec<String> = upcoming.iter().map(|time| job.in_zone(*time)).collect();
    rows.push(Row::new(label, times.join("\n")));
    if let Ok(command) = jobs::command_line(config) {
        let command = api_keys::redact_with(command, &[]);
        let folder = origin::tilde(&origin.folder);
        rows.push(Row::new("runs", format!("{command} in {folder}")));
    }
    rows
}

/// What is shown of a job that has had all its runs.
pub(super) struct DoneJob {
    pub fields: Fields,
    pub rows: Vec<Row>,
}

pub(super) fn when_done(workspace: &Workspace, item: &Item) -> Result<Option<DoneJob>> {
    if item.kind != job::KIND {
        return Ok(None);
    }
    let overview = Overview::of(&workspace.store, item.clone())?;
    if overview.state() != State::Done {
        return Ok(None);
    }
    let last_run = overview.last_run.map(|run| run.to_string());
    Ok(Some(DoneJob {
        fields: job::without_switch(&item.fields),
        rows: vec![
            Row::new("when", overview.job.schedule_in_words()),
            Row::new("state", "done"),
            Row::new("last run", last_run.unwrap_or_default()),
        ],
    }))
}
