//! The real Claude Code, with a throwaway home, a made-up key and the scripted model.
//!
//! It is proprietary, so `.ci/run` neither installs it nor runs these. With `RECORD_HOOK_EVENTS=1` they write the files
//! in `events/`, which `replay.rs` plays back.

use std::{
    fs,
    io::{self, Read, Write},
    net::TcpListener,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use serde_json::{Value, json};

use crate::{
    assert_has,
    model::{Model, PAGE, SIDE_ANSWER, Step, unique_id},
    replay::RECORDED_HOME,
    session::{PASSWORD, PLAN, edit, pending_plan, saved_titles, with_secret},
    story::{self, Agent, ToolCall},
    support::{Sandbox, eventually, path, pty::Terminal, todo},
};

const SERVER: &str = "mcp__plugin_drafts_drafts";
const DIALOG: &str = "Would you like to proceed?";

struct Claude {
    sandbox: Sandbox,
    model: Model,
    has_session: bool,
}

fn tests_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The program is in a package for this platform. npm may install the one for musl as well, whose name is longer.
fn program() -> PathBuf {
    let packages = fs::read_dir(tests_folder().join("hooks/claude/node_modules/@anthropic-ai"));
    let packages = packages.into_iter().flatten().flatten();
    packages
        .map(|package| package.path().join("claude"))
        .filter(|program| program.is_file())
        .min_by_key(|program| program.as_os_str().len())
        .expect("run: npm ci --ignore-scripts --prefix tests/hooks/claude")
}

fn call(name: &str, input: Value) -> Step {
    let id = unique_id("toolu");
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    Step::Answer(vec![block])
}

/// A tool must be asked for by name before it can be called.
fn load(names: &str) -> Step {
    call("ToolSearch", json!({"query": format!("select:{names}")}))
}

impl Claude {
    fn new() -> Self {
        let mut sandbox = Sandbox::new();
        let model = Model::start(&mut sandbox);
        sandbox.set("ANTHROPIC_BASE_URL", &model.url);
        sandbox.set("ANTHROPIC_API_KEY", "made-up-key");
        sandbox.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        sandbox.set("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1");
        let root = tests_folder().join("model/tls/root.pem");
        sandbox.set("NODE_EXTRA_CA_CERTS", path(&root));
        let state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": ["made-up-key"]},
            "projects": {path(&sandbox.project): {"hasTrustDialogAccepted": true}},
        });
        let state = sandbox.write("my claude/.claude.json", state.to_string());
        sandbox.set("CLAUDE_CONFIG_DIR", path(state.parent().unwrap()));
        crate::install::install_from(&sandbox, "it's \"my\" $bin", "claude");
        let settings = json!({
            "permissions": {"allow": [SERVER, "WebFetch", "WebSearch"]},
            "skipWebFetchPreflight": true,
            "hooks": recording_hooks(&sandbox),
        });
        sandbox.write("my claude/settings.json", settings.to_string());
        Self {
            sandbox,
            model,
            has_session: false,
        }
    }

    fn print(&mut self, prompt: &str) -> Vec<String> {
        let first = self.model.requests().len();
        let mut command = assert_cmd::Command::new(program());
        command.args(["-p", "--permission-mode", "manual"]);
        if self.has_session {
            command.arg("--continue");
        }
        self.has_session = true;
        command
            .arg(prompt)
            .env_clear()
            .envs(self.sandbox.env.iter().cloned())
            .current_dir(&self.sandbox.project)
            .timeout(Duration::from_secs(180))
            .unwrap();
        self.model.texts_from(first)
    }

    fn screen(&self, mode: &str) -> Terminal {
        let arguments = ["--permission-mode", mode];
        let mut terminal = self
            .sandbox
            .program_in_terminal(&program(), &arguments, 120, 60);
        terminal.sees("❯");
        terminal
    }

    /// Has the model present this plan, by way of the file that Claude Code has named for it.
    fn will_present(&self, plan: &str) {
        let file = self.plan_file();
        let mut write = std::process::Command::new("sh");
        let script = "mkdir -p \"$(dirname \"$0\")\" && printf %s \"$1\" > \"$0\"";
        write.args(["-c", script, &file, plan]);
        self.model.will([
            Step::Meanwhile(write.into()),
            call("ExitPlanMode", json!({})),
        ]);
    }

    fn plan_file(&self) -> String {
        let request = self.model.last_text();
        let folder = format!("{}/my claude/plans/", path(&self.sandbox.home));
        let name = request.split(&folder).nth(1).unwrap();
        format!("{folder}{}.md", name.split(".md").next().unwrap())
    }

    /// A screen in plan mode, whose model has learnt where its plan goes.
    fn in_plan_mode(&self) -> Terminal {
        self.model.will([load("ExitPlanMode")]);
        let mut terminal = self.screen("plan");
        terminal.enter("Look around");
        terminal.sees("Done.");
        terminal
    }

    fn save_events(&self, name: &str, changing: &[(&str, &str)]) {
        if std::env::var_os("RECORD_HOOK_EVENTS").is_none() {
            return;
        }
        let mut lines = String::new();
        let log = fs::read_to_string(self.sandbox.home.join("events.jsonl")).unwrap();
        for event in serde_json::Deserializer::from_str(&log).into_iter::<Value>() {
            let mut event = event.unwrap();
            event["transcript_path"] = format!("{RECORDED_HOME}/transcript.jsonl").into();
            let fields = event.as_object_mut().unwrap();
            fields.shift_remove("scratchpad_dir");
            // These are in the vendor's words, and the hook does not read them.
            let calls = fields.get_mut("tool_calls").and_then(Value::as_array_mut);
            for call in calls.into_iter().flatten() {
                call["tool_response"] = "[cut]".into();
            }
            if event["tool_response"]["code"] == 404 {
                event["tool_response"]["result"] = "[cut]".into();
            }
            lines.push_str(&format!("{event}\n"));
        }
        lines = lines.replace(path(&self.sandbox.home), RECORDED_HOME);
        for (old, new) in changing {
            lines = lines.replace(old, new);
        }
        fs::write(tests_folder().join("hooks/events").join(name), lines).unwrap();
    }
}

/// A second hook for each of ours, which writes the event to a file.
fn recording_hooks(sandbox: &Sandbox) -> Value {
    let installed = sandbox
        .home
        .join("my claude/skills/drafts-tui/hooks/hooks.json");
    let mut installed: Value = serde_json::from_slice(&fs::read(installed).unwrap()).unwrap();
    for groups in installed["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0]["command"] = "cat >> \"$HOME/events.jsonl\"".into();
    }
    installed["hooks"].take()
}

impl Agent for Claude {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    fn turn(&mut self, prompt: &str, tool: Option<ToolCall>) -> Vec<String> {
        if let Some(tool) = tool {
            let name = format!("{SERVER}__{}", tool.name);
            self.model.will([load(&name), call(&name, tool.arguments)]);
        }
        self.print(prompt)
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn the_story_and_a_compaction() {
    let mut claude = Claude::new();
    let draft = story::notes_and_verdicts_reach(&mut claude);
    assert_eq!(draft["originalPrompt"], "proposed by Claude Code over MCP");
    assert_has!(draft["model"], "claude-");
    story::assert_each_is_a_prefix_of_the_next(&claude.model.requests());

    claude.sandbox.ok(&["top-of-mind", "frequency", "50"]);
    claude.print("/compact");
    let requests = claude.print("Go on");
    assert_eq!(requests[0].matches("Give every duration").count(), 1);
    claude.save_events("claude-story.jsonl", &[]);
}

#[test]
#[ignore = "needs Claude Code"]
fn after_clear_news_reaches_the_new_session_within_its_turn() {
    let claude = Claude::new();
    let mut terminal = claude.screen("manual");
    terminal.enter("Hello");
    terminal.sees("Done.");
    terminal.enter("/clear");
    terminal.loses("Done.");
    let propose = format!("{SERVER}__propose_drafts");
    claude.model.will([
        load(&propose),
        call(&propose, json!({"drafts": [todo("Buy jars")]})),
        Step::Meanwhile(claude.sandbox.command(&["accept", "1"]).into()),
        load("WebFetch"),
    ]);
    terminal.enter("Get jars");
    terminal.sees("Done.");
    assert_eq!(claude.model.last_text().matches("Accepted #1").count(), 1);
}

/// It has one page. The certificates are for 127.0.0.1, and guard nothing.
fn start_site() -> String {
    let certificate = include_bytes!("../model/tls/server.der").to_vec().into();
    let key = PrivateKeyDer::try_from(include_bytes!("../model/tls/server-key.der").to_vec());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key.unwrap());
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = StreamOwned::new(connection, socket.unwrap());
            let mut start = [0; 8];
            let _ = stream.read_exact(&mut start);
            let status = if &start == b"GET /jam" {
                "200 OK"
            } else {
                "404 Not Found"
            };
            let headers = "Content-Type: text/html\r\nContent-Length: 15\r\nConnection: close";
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\n{headers}\r\n\r\nBoil the plums."
            );
            let _ = io::copy(&mut stream, &mut io::sink());
        }
    });
    address
}

#[test]
#[ignore = "needs Claude Code"]
fn web_results_are_captured() {
    let mut claude = Claude::new();
    let site = start_site();
    let fetch = |page: &str| {
        let input = json!({"url": format!("{site}/{page}"), "prompt": "When does it set?"});
        call("WebFetch", input)
    };
    claude.model.will([
        load("WebFetch,WebSearch"),
        call("WebSearch", json!({"query": "plum jam"})),
        fetch("gone"),
        fetch("jam"),
    ]);
    claude.print("Look it up");
    let summary = format!("A model's summary of {site}/jam");
    let titles = saved_titles(&claude.sandbox);
    assert_eq!(titles, ["Web search: plum jam", &summary]);
    assert_has!(claude.sandbox.ok(&["show", "1"]), PAGE);
    assert_has!(claude.sandbox.ok(&["show", "2"]), SIDE_ANSWER);
    claude.save_events("claude-web.jsonl", &[(&site, "https://example.com")]);
}

#[test]
#[ignore = "needs Claude Code"]
fn a_plan_is_sent_back_and_then_approved_as_edited() {
    let claude = Claude::new();
    let sandbox = &claude.sandbox;
    let mut terminal = claude.in_plan_mode();
    let first = with_secret(PLAN);
    claude.will_present(&first);
    claude.will_present(&first.replace("ten", "twenty"));
    terminal.enter("Plan the jam");

    let id = pending_plan(sandbox, "ten minutes");
    terminal.sees(DIALOG);
    sandbox.ok(&["note", &id, "--quote", "ten minutes", "far too short"]);
    sandbox.ok(&["revise", &id]);
    assert_eq!(pending_plan(sandbox, "twenty minutes"), id);
    assert_eq!(claude.model.last_text().matches("far too short").count(), 1);
    edit(sandbox, &id, "plums", "damsons");
    let calls = claude.model.requests().len();
    sandbox.ok(&["accept", &id]);
    assert!(eventually(|| claude.model.requests().len() > calls));
    terminal.loses(DIALOG);

    let request = claude.model.last_text();
    assert_has!(request.rsplit("Pick the damsons").next().unwrap(), PASSWORD);
    assert_has!(request, "Pick the damsons");
    assert!(!request.contains("<draft_verdicts>"));
    let approved = first.replace("ten", "twenty").replace("plums", "damsons");
    assert_eq!(fs::read_to_string(claude.plan_file()).unwrap(), approved);
    assert_eq!(saved_titles(sandbox), ["Make jam"]);
    claude.save_events("claude-plan.jsonl", &[]);
}

#[test]
#[ignore = "needs Claude Code"]
fn an_answer_in_its_own_dialog_takes_our_draft_away() {
    let claude = Claude::new();
    let mut terminal = claude.in_plan_mode();
    claude.will_present(PLAN);
    terminal.enter("Plan the jam");
    pending_plan(&claude.sandbox, "ten minutes");
    terminal
        .sees(DIALOG)
        .write_until("\r", |text| !text.contains(DIALOG));
    assert!(eventually(|| claude.sandbox.json(&["drafts"]) == json!([])));
    assert_eq!(claude.sandbox.json(&["list"]), json!([]));
}

#[test]
#[ignore = "needs Claude Code"]
fn notes_that_are_sent_after_its_dialog_was_dismissed_come_with_the_next_prompt() {
    let claude = Claude::new();
    let mut terminal = claude.in_plan_mode();
    claude.will_present(PLAN);
    terminal.enter("Plan the jam");
    let id = pending_plan(&claude.sandbox, "ten minutes");
    terminal
        .sees(DIALOG)
        .write_until("\x1b", |text| !text.contains(DIALOG));
    claude.sandbox.ok(&["revise", &id, "use less sugar"]);
    // A hook that outlived the dialog would now answer, and nobody would hear it.
    let store = drafts_tui::store::Store::open(&claude.sandbox.data).unwrap();
    assert!(eventually(|| store
        .attendance()
        .unwrap()
        .waited_for
        .is_empty()));
    let calls = claude.model.requests().len();
    terminal.enter("Go on");
    assert!(eventually(|| claude.model.requests().len() > calls));
    assert_has!(claude.model.last_text(), "use less sugar");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_wait_ends_before_claude_moves_the_call_to_the_background() {
    let claude = Claude::new();
    let store = drafts_tui::store::Store::open(&claude.sandbox.data).unwrap();
    let _screen = store.attend_as_screen().unwrap();
    let tool = format!("{SERVER}__submit_plan");
    claude
        .model
        .will([load(&tool), call(&tool, json!({"plan": PLAN}))]);
    let mut terminal = claude.screen("manual");
    terminal.enter("Plan the jam");
    pending_plan(&claude.sandbox, "ten minutes");
    let calls = claude.model.requests().len();
    let has_gone_on = || claude.model.requests().len() > calls;
    // The wait is longer than one `eventually`.
    assert!(eventually(has_gone_on) || eventually(has_gone_on));
    assert_has!(claude.model.last_text(), "Do not start on it");
    assert!(
        !claude
            .model
            .last_text()
            .contains("keep working in the meantime")
    );

    terminal.sees("Done.");
    claude.sandbox.ok(&["accept", "1"]);
    terminal.enter("Go on");
    assert!(eventually(|| claude
        .model
        .last_text()
        .contains("Go ahead with it")));
}
