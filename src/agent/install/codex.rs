//! Our server in Codex's `config.toml`, and our hooks in its `hooks.json`. All else in both stays as it was written.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value, value};

use super::{
    Notice, Obstacle, SERVER_NAME, Status, Uninstalled,
    hooks::{Hooks, Place},
    is_our_program, program, read, settings_folder, write_all,
};
use crate::{
    agent::hook::Client,
    base::{
        caller::{IDLE_VARIABLE, JOB_VARIABLE},
        config::LOCATION_VARIABLES,
        origin, text,
    },
};

const SERVERS: &str = "mcp_servers";

/// Codex gives a server only the variables that are named. Beside those that locate the store, these mark a job and our own
/// model calls, say how to reach Delta, and let `screen.open_command` find the person's terminal.
const OTHER_VARIABLES: [&str; 14] = [
    JOB_VARIABLE,
    "DRAFTS_TUI_DELTA",
    "PI_DELTA_RECORD",
    "TMUX",
    "TMUX_PANE",
    "ZELLIJ",
    "ZELLIJ_SESSION_NAME",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "KITTY_LISTEN_ON",
    "KITTY_WINDOW_ID",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    IDLE_VARIABLE,
];

/// Both files, which are read before either is written.
struct Settings {
    config: DocumentMut,
    config_source: String,
    hooks: Hooks,
}

pub fn config_file() -> PathBuf {
    settings_folder("CODEX_HOME", ".codex").join("config.toml")
}

pub fn hooks_file() -> PathBuf {
    config_file().with_file_name("hooks.json")
}

pub fn install() -> Result<Vec<Notice>> {
    let before = Settings::read()?;
    let mut settings = Settings::read()?;
    settings.add_ours()?;
    write_all(&[
        (config_file(), settings.config_text()),
        (hooks_file(), settings.hooks.text()),
    ])?;
    let mut notices = settings.hooks.moved_since(&before.hooks);
    if settings.has_trusted_all() && !settings.hooks.has_ours_as_in(&before.hooks) {
        notices.push(Notice::HooksChanged);
    }
    Ok(notices)
}

pub fn uninstall() -> Result<Uninstalled> {
    let before = Settings::read()?;
    let mut settings = Settings::read()?;
    let mut files = Vec::new();
    if !settings.hooks.places().is_empty() {
        settings.hooks.remove_ours();
        // Codex would complain of an empty file behind a link.
        if settings.hooks.is_blank() && !hooks_file().is_symlink() {
            files.push((hooks_file(), String::new()));
        } else {
            files.push((hooks_file(), settings.hooks.text()));
        }
    }
    let mut notices = settings.hooks.moved_since(&before.hooks);
    if settings.is_server_all_ours() {
        settings.config = settings.config_without_server();
        files.push((config_file(), settings.config_text()));
    } else if settings.our_server().is_some() {
        notices.push(Notice::ServerKept(config_file()));
    }
    write_all(&files)?;
    Ok(Uninstalled {
        has_removed: !files.is_empty(),
        notices,
    })
}

pub fn status() -> Result<Status> {
    let settings = Settings::read()?;
    if settings.hooks.places().is_empty() {
        return Ok(Status::NotInstalled);
    }
    let mut wanted = Settings::read()?;
    wanted.add_ours()?;
    if wanted.config_text() != settings.config_text()
        || wanted.hooks.text() != settings.hooks.text()
    {
        return Ok(Status::Outdated);
    }
    let is_off = |path: &[&str]| settings.get(path).and_then(Item::as_bool) == Some(false);
    let mut obstacles = Vec::new();
    if is_off(&["features", "hooks"]) {
        obstacles.push(Obstacle::HooksOff {
            file: config_file(),
            setting: "features.hooks",
        });
    }
    if is_off(&[SERVERS, SERVER_NAME, "enabled"]) {
        obstacles.push(Obstacle::ServerOff(config_file()));
    }
    if !settings.has_trusted_all() {
        obstacles.push(Obstacle::HooksNotTrusted);
    }
    Ok(Status::Installed(obstacles))
}

impl Settings {
    fn read() -> Result<Self> {
        let config_source = read(&config_file())?;
        // The parser's own error shows the whole line, which may hold a key.
        let config = config_source
            .parse()
            .map_err(|error: toml_edit::TomlError| {
                let place = error.span().map_or(0, |span| span.start);
                let line = text::head(&config_source, place).matches('\n').count() + 1;
                anyhow!("line {line}: {}", error.message())
            })
            .with_context(|| format!("{} is not valid", origin::tilde(config_file())))?;
        let hooks = Hooks::parse(Client::Codex, &read(&hooks_file())?)
            .with_context(|| format!("{} is not valid", origin::tilde(hooks_file())))?;
        Ok(Self {
            config,
            config_source,
            hooks,
        })
    }

    /// toml_edit ends every line in LF, the last one too.
    fn config_text(&self) -> String {
        let source = &self.config_source;
        let mut text = self.config.to_string();
        if !source.is_empty() && !source.ends_with('\n') && text.ends_with('\n') {
            text.pop();
        }
        if source.contains("\r\n") && source.matches("\r\n").count() == source.matches('\n').count()
        {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        text
    }

    fn get(&self, path: &[&str]) -> Option<&Item> {
        let mut item = self.config.as_item();
        for key in path {
            item = item.get(key)?;
        }
        Some(item)
    }

    /// It may be one that the person added by hand.
    fn our_server(&self) -> Option<&Item> {
        let server = self.get(&[SERVERS, SERVER_NAME])?;
        is_our_program(server.get("command")?.as_str()?).then_some(server)
    }

    fn add_ours(&mut self) -> Result<()> {
        let cannot_add = |file| format!("cannot add to {}", origin::tilde(file));
        self.add_server()
            .with_context(|| cannot_add(config_file()))?;
        self.hooks
            .add_ours()
            .with_context(|| cannot_add(hooks_file()))
    }

    fn add_server(&mut self) -> Result<()> {
        ensure!(
            self.get(&[SERVERS, SERVER_NAME]).is_none() || self.our_server().is_some(),
            "it has another server called `{SERVER_NAME}`; rename or remove that one"
        );
        for name in LOCATION_VARIABLES {
            if self.get(&[SERVERS, SERVER_NAME, "env", name]).is_some() {
                bail!(
                    "it sets {name} for the server alone, so the hooks would use another store; set it in your shell instead"
                );
            }
        }
        let servers = table_in(self.config.as_table_mut(), SERVERS)?;
        let server = table_in(servers, SERVER_NAME)?;
        let program = program()?;
        let command = server.entry("command").or_insert(value(&program));
        if let Some(command) = command.as_value_mut()
            && command.as_str() != Some(&program)
        {
            let comments = command.decor().clone();
            *command = program.into();
            *command.decor_mut() = comments;
        }
        server
            .entry("args")
            .or_insert(value(Array::from_iter(["mcp"])));
        let passed = server
            .entry("env_vars")
            .or_insert(value(Array::new()))
            .as_array_mut()
            .context("`env_vars` is not a list")?;
        for name in LOCATION_VARIABLES.into_iter().chain(OTHER_VARIABLES) {
            if !passed.iter().any(|given| given.as_str() == Some(name)) {
                passed.push(name);
            }
        }
        Ok(())
    }

    /// Whether the server's entry holds just what `install` writes, with no setting or comment of the person's.
    fn is_server_all_ours(&self) -> bool {
        let Some(server) = self.our_server().and_then(Item::as_table_like) else {
            return false;
        };
        let holds = |key: &str, wanted: &[&str]| {
            let list = server.get(key).and_then(Item::as_array);
            list.is_some_and(|list| {
                list.iter()
                    .map(Value::as_str)
                    .eq(wanted.iter().copied().map(Some))
            })
        };
        let hashes = |text: &str| text.matches('#').count();
        let command = server.get("command").and_then(Item::as_str);
        let hashes_left = hashes(&self.config_without_server().to_string());
        let has_comment = hashes(&self.config_source) > hashes_left + command.map_or(0, hashes);
        server.len() == 3
            && holds("args", &["mcp"])
            && holds(
                "env_vars",
                &[&LOCATION_VARIABLES[..], &OTHER_VARIABLES].concat(),
            )
            && !has_comment
    }

    fn config_without_server(&self) -> DocumentMut {
        let mut config = self.config.clone();
        if let Some(servers) = config.get_mut(SERVERS).and_then(Item::as_table_like_mut) {
            servers.remove(SERVER_NAME);
        }
        config
    }

    fn has_trusted_all(&self) -> bool {
        let places = self.hooks.places();
        places.iter().all(|place| self.has_trusted(place))
    }

    /// Whether Codex has recorded trust for the hook in this place. Only Codex can tell whether it has changed since.
    fn has_trusted(&self, place: &Place) -> bool {
        let mut event = String::new();
        for letter in place.event.chars() {
            if letter.is_uppercase() && !event.is_empty() {
                event.push('_');
            }
            event.push(letter.to_ascii_lowercase());
        }
        let file = hooks_file();
        let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
        let real_file = folder.map(|folder| folder.join("hooks.json"));
        [Some(file), real_file].iter().flatten().any(|file| {
            let key = format!(
                "{}:{event}:{}:{}",
                file.display(),
                place.group,
                place.handler
            );
            let state = |name| self.get(&["hooks", "state", &key, name]);
            state("trusted_hash").is_some()
                && state("enabled").and_then(Item::as_bool) != Some(false)
        })
    }
}

/// A table that is made here gets a heading only once it has values of its own.
fn table_in<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    let table = parent.get_mut(name).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{name}` is not a table"))
}
