//! The demo, and setting up pi.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{console::Console, drafts, transfer};
use crate::{
    agent::install,
    base::{config::Config, origin},
    review::{self, Workspace},
    transfer::{capture, pi_data},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(clap::Subcommand)]
pub enum PiCommand {
    /// Install the extension, or bring it up to date
    Install,
    /// Remove the extension. The library stays
    Uninstall,
}

pub fn demo(config: Config, console: &mut Console) -> Result<()> {
    let folder = tempfile::Builder::new()
        .prefix("drafts-tui-demo-")
        .tempdir()?;
    let workspace = review::demo::workspace(config, folder.path())?;
    drafts::review(&workspace, console, false, None, Vec::new())
}

pub fn capture(workspace: &Workspace, console: &mut Console, switch: Option<Switch>) -> Result<()> {
    let project = &workspace.here.project;
    if let Some(switch) = switch {
        let person = workspace.person("capture")?;
        capture::turn(&workspace.store, person, project, switch == Switch::On)?;
    }
    let on = capture::is_on(&workspace.store, project)?;
    let line = format!(
        "Capture is {} in {}.",
        if on { "on" } else { "off" },
        origin::tilde(project)
    );
    console.present(&json!({"project": project, "capture": on}), |console| {
        console.say(line)
    })
}

/// It needs neither the store nor the config, so it works when they are broken.
pub fn uninstall(console: &mut Console) -> Result<()> {
    let removed = install::uninstall()?;
    let line = if removed {
        format!(
            "Removed {}. Your library stays.",
            origin::tilde(install::extension_file())
        )
    } else {
        "The extension is not installed.".to_owned()
    };
    console.present(&json!({"removed": removed}), |console| console.say(line))
}

pub fn pi(workspace: &Workspace, console: &mut Console, command: PiCommand) -> Result<()> {
    if let PiCommand::Uninstall = command {
        return uninstall(console);
    }
    let file = install::install()?;
    let line = format!(
        "Installed {}. Start pi, or type /reload in it.",
        origin::tilde(&file)
    );
    console.present(&json!({"installed": file.to_string_lossy()}), |console| {
        console.say(line)
    })?;
    for (old, removal) in install::old_extensions(Path::new(&workspace.here.folder)) {
        console.note(format!(
            "{} is installed too, and {} stays inactive here until you remove it: {removal}",
            old.name, old.inactive
        ));
    }
    let found = pi_data();
    if found.is_empty() {
        return Ok(());
    }
    let places: Vec<String> = found.iter().map(origin::tilde).collect();
    console.note(format!(
        "Your earlier findings are in {}.",
        places.join(" and ")
    ));
    if !console.json && (console.yes || console.can_ask) && console.read_yes("Import them now?")? {
        return transfer::import(workspace, console, found, false);
    }
    console.end_with("`drafts-tui import` brings them into the library.")
}
