//! A plugin in Claude Code's folder of skills, from where it is loaded with no change to any settings file.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    Obstacle, SERVER_NAME, Status, hooks::Hooks, is_our_program, program, read, remove,
    settings_folder, write_all,
};
use crate::{
    agent::hook::Client,
    base::{origin, text},
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const HOOKS: &str = "hooks/hooks.json";
const SERVERS: &str = ".mcp.json";
const MANIFEST: &str = ".claude-plugin/plugin.json";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    disable_all_hooks: bool,
}

/// The file in which `claude mcp add --scope user` records a server.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UserState {
    mcp_servers: BTreeMap<String, Server>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Server {
    command: String,
}

fn folder() -> PathBuf {
    settings_folder(FOLDER_VARIABLE, ".claude")
}

pub fn plugin_folder() -> PathBuf {
    folder().join("skills/drafts-tui")
}

/// By their names in the plugin's folder.
fn contents() -> Result<BTreeMap<&'static str, String>> {
    let hooks = Hooks::parse(Client::Claude, "")?;
    hooks.add_ours()?;
    let servers = json!({"mcpServers": {SERVER_NAME: {"command": program()?, "args": ["mcp"]}}});
    let manifest = json!({
        "name": SERVER_NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
    });
    Ok(BTreeMap::from([
        (HOOKS, hooks.text()),
        (SERVERS, format!("{servers:#}\n")),
        (MANIFEST, format!("{manifest:#}\n")),
    ]))
}

pub fn install() -> Result<()> {
    let mut files = Vec::new();
    for (name, content) in contents()? {
        files.push((plugin_folder().join(name), content));
    }
    write_all(&files)
}

pub fn uninstall() -> Result<bool> {
    let plugin = plugin_folder();
    let mut has_removed = false;
    for name in [MANIFEST, SERVERS, HOOKS] {
        let file = plugin.join(name);
        has_removed |= remove(&file)?;
        // A folder in which the person has put something of their own stays.
        for folder in file.ancestors().skip(1) {
            if !folder.starts_with(&plugin) || fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
    Ok(has_removed)
}

pub fn status() -> Result<Status> {
    let plugin = plugin_folder();
    if !plugin.join(MANIFEST).exists() {
        return Ok(Status::NotInstalled);
    }
    for (name, content) in contents()? {
        if read(&plugin.join(name))? != content {
            return Ok(Status::Outdated);
        }
    }
    let mut obstacles = Vec::new();
    let file = folder().join("settings.json");
    if read_or_default::<Settings>(&file).disable_all_hooks {
        let setting = "disableAllHooks";
        obstacles.push(Obstacle::HooksOff { file, setting });
    }
    let state_folder = match origin::variable(FOLDER_VARIABLE) {
        Some(_) => folder(),
        None => origin::home(),
    };
    let state: UserState = read_or_default(&state_folder.join(".claude.json"));
    for (name, server) in state.mcp_servers {
        if is_our_program(&server.command) {
            obstacles.push(Obstacle::SecondServer(name));
        }
    }
    Ok(Status::Installed(obstacles))
}

/// We never write these files, and Claude Code itself reports one that is broken.
fn read_or_default<T: Default + DeserializeOwned>(file: &Path) -> T {
    text::parse_json(&read(file).unwrap_or_default()).unwrap_or_default()
}
