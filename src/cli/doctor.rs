//! `doctor`: checks each thing that the program leans on, and says how to mend it.

use std::{path::Path, process::Command, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::console::{Console, Stop};
use crate::{
    agent::install,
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
    top_of_mind::{TopOfMind, Trust},
    tui,
};

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    /// `ok`; `note` for something optional that is missing; or `problem`.
    state: &'static str,
    detail: String,
}

fn finding(check: &'static str, failure: &'static str, result: Result<String>) -> Finding {
    let (state, detail) = result.map_or_else(
        |error| (failure, present::explain(&error)),
        |detail| ("ok", detail),
    );
    Finding {
        check,
        state,
        detail,
    }
}

pub fn run(console: &mut Console) -> Result<()> {
    let findings = match Config::load().and_then(|config| tui::check_keys(&config).map(|()| config))
    {
        Ok(config) => examine(&config),
        Err(error) => vec![finding("config", "problem", Err(error))],
    };
    let line = |found: &Finding| {
        format!(
            "{:<8} {:<12} {}",
            found.state,
            found.check,
            found.detail.replace('\n', &format!("\n{:22}", ""))
        )
    };
    let printed = console.list(&findings, "", line);
    ensure!(
        findings.iter().all(|found| found.state != "problem"),
        Stop::Reported
    );
    printed
}

fn examine(config: &Config) -> Vec<Finding> {
    let settings = format!(
        "{}{}",
        origin::tilde(&config.file),
        if config.file.exists() {
            ""
        } else {
            " (none, so the defaults hold)"
        }
    );
    let mut findings = vec![finding("config", "problem", Ok(settings))];
    let (workspace, opened) = match Workspace::open(config.clone())
        .and_then(|workspace| Ok((check_store(&workspace)?, workspace)))
    {
        Ok((detail, workspace)) => (Some(workspace), Ok(detail)),
        Err(error) => (None, Err(error)),
    };
    findings.push(finding("store", "problem", opened));
    findings.push(match Model::find(config) {
        Ok(model) => finding("model", "problem", model.check().map(|()| model.name())),
        Err(error) => finding("model", "note", Err(error)),
    });
    findings.push(finding("pi", "note", check_pi()));
    findings.push(finding("extension", "note", check_extension()));
    findings.push(finding("delta", "note", check_delta(config)));
    let unsent = old_extension::unsent_records();
    if unsent > 0 {
        let (records, folder) = (
            text::count(unsent, "record"),
            origin::tilde(old_extension::folder()),
        );
        let detail = format!(
            "{records} left unsent in {folder}/outbox; resume those sessions with pi-delta-db to send them, or delete the files"
        );
        findings.push(Finding {
            check: "pi-delta-db",
            state: "note",
            detail,
        });
    }
    if let Some(workspace) = workspace {
        findings.push(finding("outbox", "problem", check_outbox(&workspace)));
        findings.push(finding(
            "top of mind",
            "problem",
            check_top_of_mind(&workspace),
        ));
        findings.push(finding(
            "jobs",
            "problem",
            jobs::neglect(&workspace, time::now()).and_then(|advice| {
                advice.map_or(Ok("none overdue".to_owned()), |advice| bail!(advice))
            }),
        ));
    }
    findings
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
    Ok(format!(
        "{} {}",
        origin::tilde(program),
        output
            .into_stdout()
            .context("pi does not start; it needs Node 22")?
            .trim()
    ))
}

fn check_extension() -> Result<String> {
    let is_current = install::is_current().context("not installed; run: drafts-tui pi install")?;
    ensure!(
        is_current,
        "installed by another drafts-tui; run: drafts-tui pi install"
    );
    let old = install::old_extensions(&std::env::current_dir()?);
    let advice: Vec<String> = old
        .iter()
        .map(|(old, removal)| {
            format!(
                "{} is inactive while {} remains; {removal}",
                old.inactive, old.name
            )
        })
        .collect();
    ensure!(advice.is_empty(), advice.join("\n"));
    Ok(origin::tilde(install::extension_file()))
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
    if let Some(error) = status.last_error.filter(|_| status.queued > 0) {
        bail!("{} queued: {error}", text::count(status.queued, "record"));
    }
    Ok(format!(
        "recording is {} by default; {} queued",
        if status.recording { "on" } else { "off" },
        status.queued
    ))
}

fn check_top_of_mind(workspace: &Workspace) -> Result<String> {
    let settings = TopOfMind::load(
        Some(&workspace.store),
        Path::new(&workspace.here.folder),
        Trust::Unknown,
    );
    ensure!(settings.problems.is_empty(), settings.problems.join("\n"));
    Ok(settings.summary())
}
