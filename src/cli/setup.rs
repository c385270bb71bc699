//! The commands that need no store or open it in their own way, and the capture switch.

use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;
use serde_json::json;

use super::{
    args::Cli, console::Console, doctor, drafts, hook, install, meaning, transfer, with_workspace,
};
use crate::{
    agent::{bridge, hook::Client, install::pi, mcp, old_extensions},
    base::{caller::Caller, config::Config, origin},
    host::upkeep,
    present,
    review::{self, Workspace},
    transfer::{capture, pi_data},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Install or remove the pi extension
    #[command(subcommand)]
    Pi(PiCommand),
    /// Set drafts-tui up in Claude Code, or remove it
    #[command(subcommand)]
    Claude(install::Command),
    /// Set drafts-tui up in Codex, or remove it
    #[command(subcommand)]
    Codex(install::Command),
    /// Answer one hook event of an agent: JSON on stdin, and JSON or nothing on stdout
    #[command(subcommand)]
    Hook(hook::Command),
    /// Serve the agent's tools over MCP on stdio
    Mcp {
        /// The folder that drafts belong to, in place of the client's own
        #[arg(long, value_name = "DIR")]
        project: Option<std::path::PathBuf>,
    },
    /// Turn search by meaning on or off, or show how it stands
    #[command(subcommand)]
    Meaning(meaning::Command),
    /// Open the screen on sample data in a throwaway store
    Demo,
    /// Check the store, the model, the agents and Delta, and say how to mend each
    Doctor,
    /// Print a shell's completion script
    Completions {
        /// The shell that you use
        shell: clap_complete::Shell,
    },
    /// The pi extension's child
    #[command(hide = true)]
    Bridge,
}

#[derive(clap::Subcommand)]
pub enum PiCommand {
    /// Install the extension, or bring it up to date
    Install,
    /// Remove the extension. The library stays
    Uninstall,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub fn run(command: Command, console: &mut Console) -> Result<()> {
    match command {
        Command::Pi(PiCommand::Install) => with_workspace(console, install_in_pi),
        Command::Pi(PiCommand::Uninstall) => uninstall_from_pi(console),
        Command::Claude(command) => install::run(Client::Claude, command, console),
        Command::Codex(command) => install::run(Client::Codex, command, console),
        Command::Hook(command) => hook::run(command, console),
        Command::Meaning(command) => meaning::run(command, console),
        Command::Demo => demo(console),
        Command::Doctor => doctor::run(console),
        Command::Completions { shell } => completions(console, shell),
        Command::Mcp { project } => {
            mcp::restore_store_location()?;
            upkeep::allow();
            mcp::serve(Workspace::open(Config::load()?)?, project)
        }
        Command::Bridge => {
            upkeep::allow();
            bridge::serve(Config::load()?)
        }
    }
}

fn demo(console: &mut Console) -> Result<()> {
    let config = Config::load()?;
    let folder = tempfile::Builder::new()
        .prefix("drafts-tui-demo-")
        .tempdir()?;
    let workspace = review::demo::workspace(config, folder.path())?;
    // What remains of the sample review goes with its folder, so nothing is said of it.
    drafts::open_screen(&workspace, console, None, Vec::new())?;
    console
        .say("That was sample data, and none of it is kept.\nRun `drafts-tui` for your own drafts.")
}

fn completions(console: &mut Console, shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Cli::command(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    console.say(String::from_utf8(script)?.trim_end())
}

pub fn capture(workspace: &Workspace, console: &mut Console, switch: Option<Switch>) -> Result<()> {
    let project = &workspace.here.project;
    if let Some(switch) = switch {
        let person = workspace.person("capture")?;
        capture::turn(&workspace.store, person, project, switch == Switch::On)?;
    }
    let on = capture::is_on(&workspace.store, project)?;
    console.present(&json!({"project": project, "capture": on}), |console| {
        console.say(present::capture_state(project, on))
    })
}

fn install_in_pi(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let file = pi::install()?;
    console.present(&json!({"installed": file.to_string_lossy()}), |console| {
        let file = origin::tilde(&file);
        console.say(format!(
            "Installed {file}. Start pi, or type /reload in it."
        ))
    })?;
    for old in old_extensions::installed(Path::new(&workspace.here.folder)) {
        console.note(format!(
            "{} is installed too, and {} stays inactive here until you remove it: {}",
            old.name, old.inactive, old.removal
        ));
    }
    offer_import(workspace, console)?;
    meaning::offer(workspace, console)
}

fn offer_import(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let found = pi_data();
    if found.is_empty() {
        return Ok(());
    }
    let places: Vec<String> = found.iter().map(origin::tilde).collect();
    console.note(format!(
        "Your earlier findings are in {}.",
        places.join(" and ")
    ));
    let can_answer = !console.json && (console.yes || console.can_ask);
    if can_answer && console.read_yes("Import them now?")? {
        let arguments = transfer::Import {
            paths: found,
            restore_deleted: false,
        };
        return transfer::import(workspace, console, arguments);
    }
    console.end_with("`drafts-tui import` brings them into the library.")
}

/// It needs neither the store nor the config, so it works when they are broken.
fn uninstall_from_pi(console: &mut Console) -> Result<()> {
    let removed = pi::uninstall(Caller::of_process().person("uninstall")?)?;
    console.present(&json!({"removed": removed}), |console| {
        if !removed {
            return console.say("The extension is not installed.");
        }
        let file = origin::tilde(pi::extension_file());
        console.say(format!("Removed {file}. Your library stays."))
    })
}
