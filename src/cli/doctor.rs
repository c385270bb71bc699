//! `doctor`: checks each thing that the program leans on, and says how to mend it.

use std::{path::Path, process::Command, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{
    console::{Console, Stop},
    install::{advice, files_in_words},
};
use crate::{
    agent::{
        hook::{Client, spool},
        install::{self, pi},
        old_extensions,
    },
    base::{
        config::Config,
        origin,
        process::{self, Cancel},
        text, time,
    },
    delta::{Delta, Status, old_extension},
    jobs,
    model::Model,
    present,
    review::Workspace,
    search,
    top_of_mind::{Problem, TopOfMind, Trust},
    tui,
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Ok,
    /// Something optional is missing.
    Note,
    Problem,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    state: State,
    detail: String,
}

impl Finding {
    fn required(check: &'static str, result: Result<String>) -> Self {
        Self::new(check, result, State::Problem)
    }

    fn optional(check: &'static str, result: Result<String>) -> Self {
        Self::new(check, result, State::Note)
    }

    fn new(check: &'static str, result: Result<String>, on_failure: State) -> Self {
        let (state, detail) = match result {
            Ok(detail) => (State::Ok, detail),
            Err(error) => (on_failure, present::explain(&error)),
        };
        Self {
            check,
            state,
            detail,
        }
    }

    fn line(&self) -> String {
        let state = match self.state {
            State::Ok => "ok",
            State::Note => "note",
            State::Problem => "problem",
        };
        let heading = format!("{state:<8} {:<12} ", self.check);
        let next_line = format!("\n{}", " ".repeat(heading.len()));
        heading + &self.detail.replace('\n', &next_line)
    }
}

pub fn run(console: &mut Console) -> Result<()> {
    let findings = match load_config() {
        Ok(config) => examine(&config),
        Err(error) => vec![Finding::required("config", Err(error))],
    };
    let printed = console.list(&findings, "", Finding::line);
    if findings.iter().any(|found| found.state == State::Problem) {
        bail!(Stop::Reported);
    }
    printed
}

fn load_config() -> Result<Config> {
    let config = Config::load()?;
    tui::check_keys(&config)?;
    Ok(config)
}

fn examine(config: &Config) -> Vec<Finding> {
    let mut settings = origin::tilde(&config.file);
    if !config.file.exists() {
        settings.push_str(" (none, so the defaults hold)");
    }
    let mut findings = vec![Finding::required("config", Ok(settings))];

    let (workspace, store) = match Workspace::open(config.clone()) {
        Ok(workspace) => {
            let store = check_store(&workspace);
            (store.is_ok().then_some(workspace), store)
        }
        Err(error) => (None, Err(error)),
    };
    findings.push(Finding::required("store", store));
    findings.push(match Model::find(config) {
        Ok(model) => Finding::required("model", model.check().map(|()| model.name())),
        Err(error) => Finding::optional("model", Err(error)),
    });
    findings.push(Finding::optional("pi", check_pi()));
    findings.push(Finding::optional("extension", check_extension()));
    for client in [Client::Claude, Client::Codex] {
        findings.push(Finding::optional(client.command(), check_client(client)));
    }
    findings.extend(examine_spool(config));
    findings.push(Finding::optional("delta", check_delta(config)));
    findings.extend(old_outbox());
    if let Some(workspace) = workspace {
        findings.push(examine_meaning(&workspace));
        findings.push(Finding::required("outbox", check_outbox(&workspace)));
        findings.push(examine_top_of_mind(&workspace));
        findings.push(Finding::required("jobs", check_jobs(&workspace)));
    }
    findings
}

fn old_outbox() -> Option<Finding> {
    let unsent = old_extension::unsent_records();
    if unsent == 0 {
        return None;
    }
    let records = text::count(unsent, "record");
    let folder = origin::tilde(old_extension::folder());
    Some(Finding {
        check: "pi-delta-db",
        state: State::Note,
        detail: format!(
            "{records} left unsent in {folder}/outbox; resume those sessions with pi-delta-db to send them, or delete the files"
        ),
    })
}

fn check_store(workspace: &Workspace) -> Result<String> {
    workspace.store.verify()?;
    search::verify(&workspace.store).context(
        "the search index cannot be written; check the folder's permissions and free space",
    )?;
    let stats = workspace.store.stats()?;
    Ok(format!(
        "{}, {} in {}",
        text::count(stats.items, "item"),
        text::size(stats.disk_bytes),
        origin::tilde(workspace.store.folder())
    ))
}

fn examine_meaning(workspace: &Workspace) -> Finding {
    let status = match search::meaning::status(&workspace.store, &workspace.config) {
        Ok(status) => status,
        Err(error) => return Finding::required("meaning", Err(error)),
    };
    let state = if status.problem.is_some() || status.failure.is_some() {
        State::Problem
    } else if status.model.is_none() || status.wanted_model.is_some() {
        State::Note
    } else {
        State::Ok
    };
    Finding {
        check: "meaning",
        state,
        detail: status.to_string(),
    }
}

fn check_pi() -> Result<String> {
    let program = which::which("pi").ok().context(
        "pi is not on PATH; install it with: npm install -g @earendil-works/pi-coding-agent",
    )?;
    let output = process::run(
        Command::new(&program).arg("--version"),
        Vec::new(),
        Duration::from_secs(20),
        &Cancel::default(),
    )?;
    let version = output
        .into_stdout()
        .context("pi does not start; it needs Node 22")?;
    Ok(format!("{} {}", origin::tilde(program), version.trim()))
}

fn check_extension() -> Result<String> {
    let is_current = pi::is_current().context("not installed; run: drafts-tui pi install")?;
    ensure!(
        is_current,
        "installed by another drafts-tui; run: drafts-tui pi install"
    );
    let old = old_extensions::installed(&std::env::current_dir()?);
    let advice: Vec<String> = old
        .iter()
        .map(|old| {
            format!(
                "{} is inactive while {} remains; {}",
                old.inactive, old.name, old.removal
            )
        })
        .collect();
    ensure!(advice.is_empty(), advice.join("\n"));
    Ok(origin::tilde(pi::extension_file()))
}

fn check_client(client: Client) -> Result<String> {
    let remedy = format!("run: drafts-tui {} install", client.command());
    let obstacles = match install::status(client)? {
        install::Status::NotInstalled => bail!("not installed; {remedy}"),
        install::Status::Outdated => {
            bail!("incomplete, or installed by another drafts-tui; {remedy}")
        }
        install::Status::Installed(obstacles) => obstacles,
    };
    let steps: Vec<String> = obstacles.iter().map(advice).collect();
    ensure!(steps.is_empty(), steps.join("\n"));
    Ok(files_in_words(client))
}

fn examine_spool(config: &Config) -> Option<Finding> {
    let backlog = spool::backlog(&config.data);
    let folder = origin::tilde(&backlog.folder);
    let mut lines = Vec::new();
    if backlog.waiting > 0 {
        let files = text::count(backlog.waiting, "file");
        lines.push(format!(
            "{files} in {folder} not saved yet; if that lasts, run: drafts-tui hook save-spool"
        ));
        lines.extend(backlog.failure);
    }
    if backlog.unreadable > 0 {
        let files = text::count(backlog.unreadable, "file");
        lines.push(format!(
            "{files} in {folder} could not be read, and can be deleted"
        ));
    }
    (!lines.is_empty()).then(|| Finding {
        check: "hooks",
        state: State::Note,
        detail: lines.join("\n"),
    })
}

fn check_delta(config: &Config) -> Result<String> {
    let delta = Delta::find(config).map_err(|absence| {
        anyhow::anyhow!("{absence}; it is optional, and DRAFTS_TUI_DELTA names its path")
    })?;
    let account = delta
        .account_status()
        .unwrap_or_else(|| "unknown".to_owned());
    ensure!(
        account == "signed_in",
        "the account is {account}; run: delta auth login"
    );
    Ok(format!("{}, signed in", origin::tilde(&delta.program)))
}

fn check_outbox(workspace: &Workspace) -> Result<String> {
    let status = Status::load(&workspace.store, None)?;
    if status.queued > 0
        && let Some(error) = status.last_error
    {
        bail!("{} queued: {error}", text::count(status.queued, "record"));
    }
    Ok(format!(
        "recording is {} by default; {} queued",
        if status.recording { "on" } else { "off" },
        status.queued
    ))
}

fn examine_top_of_mind(workspace: &Workspace) -> Finding {
    let folder = Path::new(&workspace.here.folder);
    let settings = TopOfMind::load(Some(&workspace.store), folder, Trust::Unknown);
    let problems: Vec<String> = settings.problems.iter().map(Problem::to_string).collect();
    // Nothing is broken when a clone's settings go unapproved.
    let (state, detail) = match settings.problems.as_slice() {
        [] => (State::Ok, settings.summary()),
        [Problem::NotApproved(..)] => (State::Note, problems.join("\n")),
        _ => (State::Problem, problems.join("\n")),
    };
    Finding {
        check: "top of mind",
        state,
        detail,
    }
}

fn check_jobs(workspace: &Workspace) -> Result<String> {
    let now = time::now();
    let mut problems = Vec::new();
    for obstacle in jobs::obstacles_to_scheduled(workspace, now)? {
        problems.push(obstacle.to_string());
    }
    if let Some(neglect) = jobs::neglect(workspace, now)? {
        problems.push(neglect.to_string());
    }
    for overview in jobs::list(&workspace.store)? {
        if overview.state() == jobs::State::Held {
            problems.push(overview.to_string().trim_start().to_owned());
        }
    }
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok("none overdue".to_owned())
}
