//! Setting drafts-tui up in each agent, and taking it out again.

mod claude;
mod codex;
mod hooks;
pub mod pi;

use std::{
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::hook::Client;
use crate::base::{caller::Person, file, origin, text};

/// The name of our MCP server in both agents. Their names for our tools are made from it.
const SERVER_NAME: &str = "drafts";

/// How an agent's set-up stands.
#[derive(Debug, PartialEq)]
pub enum Status {
    NotInstalled,
    /// A part is missing, or another drafts-tui wrote it.
    Outdated,
    Installed(Vec<Obstacle>),
}

/// Something in the person's own settings that only they should change.
#[derive(Debug, PartialEq)]
pub enum Obstacle {
    /// Codex has no record that they trusted all our hooks.
    HooksNotTrusted,
    HooksOff {
        file: PathBuf,
        setting: &'static str,
    },
    ServerOff(PathBuf),
    /// Claude Code has our server from `claude mcp add` too, under this name.
    SecondServer(String),
}

/// What the person must know of a change that was just made, since nothing shows it later.
#[derive(Debug, PartialEq)]
pub enum Notice {
    /// Codex has a record of trust in these places, which may be for other definitions.
    HooksChanged,
    /// One of the person's own hooks is no longer in the place where Codex trusted it.
    HookMoved { event: String, command: String },
    /// Our server stays in this file, because the person wrote some of its entry.
    ServerKept(PathBuf),
}

pub struct Uninstalled {
    pub has_removed: bool,
    pub notices: Vec<Notice>,
}

/// The files that `install` writes.
pub fn files(client: Client) -> Vec<PathBuf> {
    match client {
        Client::Claude => vec![claude::plugin_folder()],
        Client::Codex => vec![codex::config_file(), codex::hooks_file()],
    }
}

pub fn install(client: Client) -> Result<Vec<Notice>> {
    match client {
        Client::Claude => claude::install().map(|()| Vec::new()),
        Client::Codex => codex::install(),
    }
}

/// It switches off plan review and rules, so no agent may do it.
pub fn uninstall(client: Client, _: Person) -> Result<Uninstalled> {
    match client {
        Client::Claude => Ok(Uninstalled {
            has_removed: claude::uninstall()?,
            notices: Vec::new(),
        }),
        Client::Codex => codex::uninstall(),
    }
}

pub fn status(client: Client) -> Result<Status> {
    match client {
        Client::Claude => claude::status(),
        Client::Codex => codex::status(),
    }
}

/// This program's path, since an agent's `PATH` may not lead here.
fn program() -> Result<String> {
    let path = env::current_exe()?;
    let program = path.to_str().with_context(|| {
        let path = path.display();
        format!("{path} is not valid UTF-8, so it cannot be written into an agent's settings")
    })?;
    Ok(program.to_owned())
}

/// Whether a command in someone's settings is this program, or another copy of it.
fn is_our_program(command: &str) -> bool {
    Path::new(command).ends_with(env!("CARGO_PKG_NAME"))
        || env::current_exe().is_ok_and(|own| own == Path::new(command))
}

/// The folder that a variable names, or else the usual one in the home folder.
fn settings_folder(variable: &str, usual: &str) -> PathBuf {
    match origin::variable(variable) {
        Some(folder) => std::path::absolute(&folder).unwrap_or_else(|_| folder.into()),
        None => origin::home().join(usual),
    }
}

/// A settings file exactly as it is written. One that is missing is empty.
fn read(path: &Path) -> Result<String> {
    if !path.exists() {
        return Ok(String::new());
    }
    text::read_verbatim(path, 64 * text::MIB)
}

/// Gives these files their contents, all or none. It writes only those that differ.
fn write_all(files: &[(PathBuf, String)]) -> Result<()> {
    let nothing_changed = "nothing was changed";
    let mut changes = Vec::new();
    for (path, content) in files {
        let before = read(path)?;
        if before != *content {
            ensure_writable(path).context(nothing_changed)?;
            changes.push((path, content, before));
        }
    }
    for (count, (path, content, _)) in changes.iter().enumerate() {
        let Err(error) = write(path, content) else {
            continue;
        };
        for (written, _, before) in &changes[..count] {
            if write(written, before).is_err() {
                let written = origin::tilde(written);
                return Err(
                    error.context(format!("{written} was changed and could not be put back"))
                );
            }
        }
        return Err(error.context(nothing_changed));
    }
    Ok(())
}

/// A file is replaced by renaming another over it, which its own mode would not stop.
fn ensure_writable(path: &Path) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let is_read_only =
        |path: &Path| fs::metadata(path).is_ok_and(|found| found.permissions().readonly());
    let name = origin::tilde(path);
    ensure!(!is_read_only(&target), "{name} is read-only");
    if let Some(folder) = target.parent() {
        ensure!(
            !is_read_only(folder),
            "{name} is kept in {}, which is read-only",
            origin::tilde(folder)
        );
    }
    Ok(())
}

/// A file with nothing left in it goes, unless it is a link that the person made.
fn write(path: &Path, content: &str) -> Result<()> {
    if content.is_empty() && !path.is_symlink() {
        return remove(path).map(drop);
    }
    file::replace(path, content)
}

/// Says whether the file was there.
fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot remove {}", path.display())),
    }
}
