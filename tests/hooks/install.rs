//! `claude install` and `codex install`, and what `doctor` says of them.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{PROGRAM, Sandbox, path},
};

const OWN_CONFIG: &str = "# My settings\nmodel   = 'demo-1'  # for now\nfeatures.plugins = false\n\n\
    [mcp_servers.mail]\ncommand = \"mail-server\"\n\n# Trusted\n[projects.\"/srv/jam\"]\ntrust_level = \"trusted\"\n";

const OWN_HOOKS: &str = "{\n\t\"description\": \"caf\\u00e9\",\n\t\"hooks\": {\n\t\t\"Stop\": [\n\
    \t\t\t{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\", \"timeout\": 1.50 }] }\n\t\t]\n\t}\n}";

fn run(sandbox: &Sandbox, program: &Path, args: &[&str]) -> std::process::Output {
    let mut command = Command::new(program);
    let command = command.args(args).env_clear();
    let command = command.envs(sandbox.env.iter().cloned());
    command.current_dir(&sandbox.project).output().unwrap()
}

/// Installs a copy of the program that lies in this folder, and gives that copy.
pub fn install_from(sandbox: &Sandbox, folder: &str, client: &str) -> PathBuf {
    let copy = sandbox.write(&format!("{folder}/README"), "");
    let copy = copy.with_file_name("drafts-tui");
    // A file that this process had open for writing could not be run while another test's child still held it.
    let copied = Command::new("cp").arg(PROGRAM).arg(&copy).status();
    assert!(copied.unwrap().success());
    assert!(run(sandbox, &copy, &[client, "install"]).status.success());
    copy
}

/// What that program's `doctor` says, as `STATE: DETAIL`.
pub fn finding(sandbox: &Sandbox, program: &Path, check: &str) -> String {
    let output = run(sandbox, program, &["doctor", "--json"]);
    let findings: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let found = findings
        .iter()
        .find(|found| found["check"] == check)
        .unwrap();
    let [state, detail] = ["state", "detail"].map(|name| found[name].as_str().unwrap());
    format!("{state}: {detail}")
}

fn doctor(sandbox: &Sandbox, check: &str) -> String {
    finding(sandbox, Path::new(PROGRAM), check)
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

fn read_json(file: &Path) -> Value {
    serde_json::from_str(&read(file)).unwrap()
}

#[test]
fn claude_gets_a_plugin_and_no_settings_file_is_touched() {
    let mut sandbox = Sandbox::new();
    let settings = sandbox.write("my claude/settings.json", OWN_HOOKS);
    let folder = settings.parent().unwrap();
    sandbox.set("CLAUDE_CONFIG_DIR", path(folder));
    assert_has!(
        doctor(&sandbox, "claude"),
        "note: ",
        "drafts-tui claude install"
    );
    for _ in 0..2 {
        let said = sandbox.ok(&["claude", "install"]);
        assert_has!(
            said,
            "~/my claude/skills/drafts-tui",
            "trusted",
            "/permissions"
        );
    }
    assert_has!(doctor(&sandbox, "claude"), "ok: ");
    let plugin = folder.join("skills/drafts-tui");
    let servers = read_json(&plugin.join(".mcp.json"));
    assert_eq!(servers["mcpServers"]["drafts"]["command"], PROGRAM);
    fs::remove_file(plugin.join("hooks/hooks.json")).unwrap();
    assert_has!(doctor(&sandbox, "claude"), "incomplete");

    assert_has!(sandbox.ok(&["claude", "uninstall"]), "Removed");
    assert_has!(sandbox.ok(&["claude", "uninstall"]), "not installed");
    assert!(!plugin.exists() && !sandbox.home.join(".claude").exists());
    assert_eq!(read(&settings), OWN_HOOKS);
}

#[test]
fn what_stands_in_claudes_way_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    let servers =
        json!({"drafts": {"command": "drafts-tui", "args": ["mcp"]}, "mail": {"url": "x"}});
    sandbox.write(".claude.json", json!({"mcpServers": servers}).to_string());
    for said in [
        sandbox.ok(&["claude", "install"]),
        doctor(&sandbox, "claude"),
    ] {
        assert_has!(
            said,
            "disableAllHooks",
            "claude mcp remove --scope user drafts"
        );
    }
}

#[test]
fn codex_settings_keep_their_bytes() {
    let configs = [
        OWN_CONFIG.to_owned(),
        OWN_CONFIG.replace('\n', "\r\n"),
        OWN_CONFIG.trim_end().to_owned(),
        "mcp_servers.mail.command = 'mail-server'\n".to_owned(),
        "mcp_servers = { mail = { command = 'mail-server' } }\n".to_owned(),
    ];
    for own_config in configs {
        let mut sandbox = Sandbox::new();
        let config = sandbox.write("my codex/config.toml", &own_config);
        let hooks = sandbox.write("my codex/hooks.json", OWN_HOOKS);
        sandbox.set("CODEX_HOME", path(config.parent().unwrap()));
        assert_has!(sandbox.ok(&["codex", "install"]), "until you trust them");
        let installed = [read(&config), read(&hooks)];
        let settings: Value = toml::from_str(&installed[0]).unwrap();
        assert_eq!(settings["mcp_servers"]["mail"]["command"], "mail-server");
        let server = &settings["mcp_servers"]["drafts"];
        assert_eq!(server["command"], PROGRAM);
        assert_has!(
            server["env_vars"],
            "DRAFTS_TUI_HOME",
            "XDG_DATA_HOME",
            "XDG_CONFIG_HOME",
            "DRAFTS_TUI_IDLE"
        );
        let stop = &read_json(&hooks)["hooks"]["Stop"];
        assert_eq!(stop[0]["hooks"][0]["command"], "say done");
        assert_has!(stop[1], "hook codex");

        sandbox.ok(&["codex", "install"]);
        assert_eq!([read(&config), read(&hooks)], installed);
        assert_has!(sandbox.ok(&["codex", "uninstall"]), "Removed");
        assert_eq!(read(&config), own_config);
        assert_eq!(read(&hooks), OWN_HOOKS);
    }
}

#[test]
fn uninstalling_from_codex_leaves_no_file_of_ours() {
    let sandbox = Sandbox::new();
    assert_has!(sandbox.ok(&["codex", "uninstall"]), "not installed");
    sandbox.ok(&["codex", "install"]);
    assert_has!(doctor(&sandbox, "codex"), "note: ", "until you trust them");
    sandbox.ok(&["codex", "uninstall"]);
    assert_eq!(
        fs::read_dir(sandbox.home.join(".codex")).unwrap().count(),
        0
    );
}

#[test]
fn a_moved_program_takes_its_hooks_places_and_an_awkward_path_runs() {
    let sandbox = Sandbox::new();
    install_from(&sandbox, "it's \"my\" $bin `x`", "codex");
    let file = sandbox.home.join(".codex/hooks.json");
    let mut hooks = read_json(&file);
    let command = hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str();
    let ran = run(&sandbox, Path::new("/bin/sh"), &["-c", command.unwrap()]);
    assert!(ran.status.success());
    assert_has!(
        String::from_utf8_lossy(&ran.stderr),
        "cannot read the event"
    );

    let own = json!({"hooks": [{"type": "command", "command": "say done"}]});
    hooks["hooks"]["Stop"]
        .as_array_mut()
        .unwrap()
        .push(own.clone());
    fs::write(&file, hooks.to_string()).unwrap();
    assert_has!(doctor(&sandbox, "codex"), "another drafts-tui");
    sandbox.ok(&["codex", "install"]);
    assert!(!read(&file).contains("$bin"));
    assert_eq!(read_json(&file)["hooks"]["Stop"][1], own);
    sandbox.ok(&["codex", "uninstall"]);
    let left = json!({"hooks": {"Stop": [{"hooks": []}, own]}});
    assert_eq!(read_json(&file), left, "Codex trusts a hook in its place");
    sandbox.ok(&["codex", "install"]);
    assert_has!(read_json(&file)["hooks"]["Stop"][0], "hook codex");
    sandbox.ok(&["codex", "uninstall"]);
    assert_eq!(read_json(&file), left);
}

#[test]
fn a_server_that_was_added_to_codex_by_hand_keeps_its_own_settings() {
    let sandbox = Sandbox::new();
    let by_hand = "[mcp_servers.drafts]\ncommand = 'drafts-tui'\nargs = ['mcp']\nenv_vars = ['TZ']\nenabled = false\n";
    let config = sandbox.write(".codex/config.toml", by_hand);
    assert_has!(sandbox.ok(&["codex", "install"]), "enabled = false");
    assert_has!(
        read(&config),
        PROGRAM,
        "['TZ', \"DRAFTS_TUI_HOME\"",
        "enabled = false"
    );
}

#[test]
fn codex_settings_that_cannot_be_used_are_left_alone() {
    let cases = [
        ("config.toml", "key = 'sk-not-shown", "line 1"),
        ("config.toml", "mcp_servers = 3", "not a table"),
        (
            "config.toml",
            "mcp_servers.drafts.command = 'other'",
            "another server",
        ),
        (
            "config.toml",
            "mcp_servers.drafts = { command = 'drafts-tui', env.DRAFTS_TUI_HOME = '/x' }",
            "another store",
        ),
        ("hooks.json", "{\"hooks\": {", "hooks.json is not valid"),
        (
            "hooks.json",
            "{\"hooks\": {\"Stop\": 1}}",
            "`hooks.Stop` is not a list",
        ),
    ];
    for (name, content, cause) in cases {
        let sandbox = Sandbox::new();
        let file = sandbox.write(&format!(".codex/{name}"), content);
        let said = sandbox.fails(&["codex", "install"]);
        assert_has!(said, cause);
        assert!(!said.contains("sk-not-shown"));
        assert_eq!(read(&file), content);
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn a_hook_that_must_move_is_named() {
    for command in ["install", "uninstall"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&["codex", "install"]);
        let file = sandbox.home.join(".codex/hooks.json");
        let mut hooks = read_json(&file);
        let group = hooks["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap();
        group.insert(0, json!({"type": "command", "command": "say first"}));
        group.push(json!({"type": "command", "command": "say done"}));
        fs::write(&file, hooks.to_string()).unwrap();
        let said = sandbox.ok(&["codex", command]);
        assert_has!(said, "Stop hook `say done`", "trust it again");
        assert!(!said.contains("say first"));
    }
}

#[test]
fn installing_from_a_new_path_asks_for_trust_again() {
    let sandbox = Sandbox::new();
    let old = install_from(&sandbox, "old", "codex");
    let file = sandbox.home.join(".codex/hooks.json");
    let mut config = read(&file.with_file_name("config.toml"));
    let events = "session_start user_prompt_submit pre_tool_use post_tool_use stop session_end";
    for event in events.split(' ') {
        let key = format!("{}:{event}:0:0", path(&file));
        config.push_str(&format!("[hooks.state.'{key}']\ntrusted_hash = 'old'\n"));
    }
    sandbox.write(".codex/config.toml", config);
    assert_has!(finding(&sandbox, &old, "codex"), "ok: ");
    assert_has!(sandbox.ok(&["codex", "install"]), "trust it again");
    assert!(!sandbox.ok(&["codex", "install"]).contains("trust"));
}

#[test]
fn uninstalling_from_codex_loses_nothing_that_the_person_wrote() {
    let plain = "[mcp_servers.drafts]\ncommand = 'drafts-tui'\nargs = ['mcp']\n";
    let sandbox = Sandbox::new();
    let config = sandbox.write(".codex/config.toml", plain);
    assert_has!(
        sandbox.ok(&["codex", "uninstall"]),
        "codex mcp remove drafts"
    );
    assert_eq!(read(&config), plain);

    let cases = [
        ("['mcp']\n", "['mcp']\ntool_timeout_sec = 900\n", "= 900"),
        ("['mcp']\n", "['mcp']\nenv_vars = ['TZ']\n", "'TZ'"),
        ("['mcp']", "['mcp', '--project', '/srv']", "'/srv'"),
        ("[mcp_", "# For jam\n[mcp_", "# For jam"),
        ("'drafts-tui'", "'drafts-tui' # For jam", "# For jam"),
    ];
    for (old, new, kept) in cases {
        fs::write(&config, plain.replace(old, new)).unwrap();
        sandbox.ok(&["codex", "install"]);
        assert_has!(
            sandbox.ok(&["codex", "uninstall"]),
            "codex mcp remove drafts"
        );
        assert_has!(read(&config), kept);
        assert!(!config.with_file_name("hooks.json").exists());
    }
}

#[test]
fn an_agent_can_install_and_cannot_uninstall() {
    for agent in ["claude", "codex", "pi"] {
        let mut sandbox = Sandbox::new();
        sandbox.set("CODEX_THREAD_ID", "s1");
        sandbox.ok(&[agent, "install"]);
        assert_has!(sandbox.fails(&[agent, "uninstall"]), "is for the person");
        sandbox.unset("CODEX_THREAD_ID");
        assert_eq!(sandbox.json(&[agent, "uninstall"])["removed"], true);
    }
}

fn set_mode(file: &Path, mode: u32) {
    fs::set_permissions(file, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_read_only_file_or_folder_leaves_both_of_codexs_files_as_they_were() {
    let sandbox = Sandbox::new();
    let config = sandbox.write(".codex/config.toml", OWN_CONFIG);
    let hooks = sandbox.write("dotfiles/hooks.json", OWN_HOOKS);
    symlink(&hooks, config.with_file_name("hooks.json")).unwrap();
    let cases = [
        (config.as_path(), "~/.codex/config.toml is read-only"),
        (hooks.as_path(), "~/.codex/hooks.json is read-only"),
        (hooks.parent().unwrap(), "~/dotfiles, which is read-only"),
    ];
    for command in ["install", "uninstall"] {
        let before = [read(&config), read(&hooks)];
        for (read_only, cause) in cases {
            set_mode(read_only, 0o500);
            let said = sandbox.fails(&["codex", command]);
            set_mode(read_only, 0o700);
            assert_has!(said, "nothing was changed", cause);
            assert_eq!([read(&config), read(&hooks)], before);
        }
        sandbox.ok(&["codex", command]);
    }
}

#[test]
fn an_install_that_fails_midway_takes_back_what_it_wrote() {
    let sandbox = Sandbox::new();
    let in_the_way = sandbox.write(".claude/skills/drafts-tui/hooks", "not a folder");
    let servers = sandbox.write(".claude/skills/drafts-tui/.mcp.json", "{}");
    assert_has!(
        sandbox.fails(&["claude", "install"]),
        "nothing was changed",
        "hooks.json"
    );
    assert_eq!(read(&servers), "{}");
    assert!(
        !in_the_way
            .with_file_name(".claude-plugin/plugin.json")
            .exists()
    );
}
