//! `hook`: what Claude Code and Codex run for each of their events.

use std::panic;

use anyhow::Result;

use super::console::Console;
use crate::{
    agent::hook::{self, Client, spool},
    base::config::Config,
    host::upkeep,
    present, redact,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answer one event of Claude Code
    Claude,
    /// Answer one event of Codex
    Codex,
    /// Save what the hooks have put off
    #[command(hide = true)]
    SaveSpool,
}

pub fn run(command: Command, console: &mut Console) -> Result<()> {
    upkeep::allow();
    let client = match command {
        Command::Claude => Client::Claude,
        Command::Codex => Client::Codex,
        Command::SaveSpool => return spool::save(&Config::load()?),
    };
    // It always exits with 0, since an agent shows any other status as an error, or stops its turn for it.
    if let Ok(Err(error)) = panic::catch_unwind(|| hook::answer(client)) {
        console.note(format!(
            "warning: {}",
            redact::text(&present::explain(&error))
        ));
    }
    Ok(())
}
