//! `claude` and `codex`: setting drafts-tui up in those agents, and the words for how that stands.

use anyhow::Result;
use serde_json::json;

use super::console::Console;
use crate::{
    agent::{
        hook::Client,
        install::{self, Notice, Obstacle, Status},
    },
    base::{caller::Caller, origin, text},
    redact,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Set up the tools, capture, top of mind, verdicts and plan review, or bring them up to date
    Install,
    /// Remove them. The library stays
    Uninstall,
}

pub fn run(client: Client, command: Command, console: &mut Console) -> Result<()> {
    match command {
        // A hook never makes or upgrades the store, so that is done now.
        Command::Install => super::with_workspace(console, |workspace, console| {
            install_in(client, console)?;
            super::meaning::offer(workspace, console)
        }),
        Command::Uninstall => uninstall_from(client, console),
    }
}

fn install_in(client: Client, console: &mut Console) -> Result<()> {
    let notices = install::install(client)?;
    let mut steps: Vec<String> = notices.iter().map(notice_in_words).collect();
    if client == Client::Claude {
        steps.push(
            "Claude Code runs hooks only in a folder that you have trusted, and may ask before each of our tools. To allow \
             them all, add mcp__plugin_drafts_drafts under /permissions."
                .to_owned(),
        );
    }
    if let Status::Installed(obstacles) = install::status(client)? {
        steps.extend(obstacles.iter().map(advice));
    }
    let files = install::files(client);
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    console.present(&json!({"installed": files, "steps": steps}), |console| {
        let name = client.name();
        let files = files_in_words(client);
        console.say(format!("Installed in {files}. Start {name} afresh."))?;
        for step in &steps {
            console.say(step)?;
        }
        Ok(())
    })
}

/// It needs neither the store nor the config, so it works when they are broken.
fn uninstall_from(client: Client, console: &mut Console) -> Result<()> {
    let person = Caller::of_process().person("uninstall")?;
    let uninstalled = install::uninstall(client, person)?;
    let removed = uninstalled.has_removed;
    let steps: Vec<String> = uninstalled.notices.iter().map(notice_in_words).collect();
    console.present(&json!({"removed": removed, "steps": steps}), |console| {
        let name = client.name();
        if removed {
            console.say(format!("Removed from {name}. Your library stays."))?;
        } else {
            console.say(format!("It is not installed in {name}."))?;
        }
        steps.iter().try_for_each(|step| console.say(step))
    })
}

fn notice_in_words(notice: &Notice) -> String {
    let remedy = "Start codex and review it when it asks, or with /hooks.";
    match notice {
        Notice::HooksChanged => format!(
            "Our hooks were written anew. Codex skips each one that differs from what you trusted until you trust it \
             again, and `codex exec` does so in silence. {remedy}"
        ),
        Notice::HookMoved { event, command } => format!(
            "Your {event} hook `{}` shared a group with ours and has moved, so Codex skips it until you trust it again. {remedy}",
            text::clip(&redact::text(command), 80)
        ),
        Notice::ServerKept(file) => format!(
            "The server `drafts` stays in {}, since you wrote some of its entry, and Codex still has our tools. \
             Remove it with: codex mcp remove drafts",
            origin::tilde(file)
        ),
    }
}

pub fn files_in_words(client: Client) -> String {
    let files: Vec<String> = install::files(client).iter().map(origin::tilde).collect();
    files.join(" and ")
}

pub fn advice(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::HooksNotTrusted => {
            "Codex skips the hooks until you trust them, and `codex exec` does so in silence. \
             Start codex and review them when it asks, or with /hooks. Until then only the tools work."
                .to_owned()
        }
        Obstacle::HooksOff { file, setting } => format!(
            "`{setting}` in {} switches all hooks off, so only the tools work.",
            origin::tilde(file)
        ),
        Obstacle::ServerOff(file) => format!(
            "The server `drafts` has `enabled = false` in {}, so the agent has none of our tools.",
            origin::tilde(file)
        ),
        Obstacle::SecondServer(name) => format!(
            "The server that you added by hand is no longer needed. Remove it with: claude mcp remove --scope user {}",
            shlex::try_quote(&text::clip(name, 80)).unwrap_or_default()
        ),
    }
}
