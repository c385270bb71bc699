//! The real Codex, with a throwaway home and the scripted model.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};

use crate::{
    assert_has,
    install::{finding, install_from},
    model::{MISSING_PAGE, Model, PAGE, Step, codex_says, unique_id},
    session::{PASSWORD, PLAN, edit, long_plan, pending_plan, saved_titles, with_secret},
    story::{self, Agent, ToolCall},
    support::{Sandbox, eventually, path, pty::Terminal, todo},
};

const PLAIN_MODEL: &str = "demo-1";
/// The default, which calls tools from JavaScript.
const SCRIPTING_MODEL: &str = "gpt-6.3-astra";

struct Codex {
    sandbox: Sandbox,
    model: Model,
    model_name: &'static str,
    /// The copy of our program that was installed.
    installed: PathBuf,
    has_session: bool,
}

fn program() -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let program = folder.join("tests/hooks/codex/node_modules/.bin/codex");
    assert!(
        program.exists(),
        "run: npm ci --ignore-scripts --prefix tests/hooks/codex"
    );
    program
}

impl Codex {
    /// Its folder and our program have awkward names, and the store is not in the usual place.
    fn new(model_name: &'static str) -> Self {
        let mut sandbox = Sandbox::new();
        let model = Model::start(&mut sandbox);
        let node = which::which("node").unwrap();
        let node_folder = path(node.parent().unwrap());
        sandbox.set("PATH", &format!("{node_folder}:/usr/bin:/bin"));
        let config = format!(
            "model = '{model_name}'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\nfeatures.plugins = false\n\
             model_providers.mock = {{ name = 'mock', base_url = '{}/v1', supports_standalone_web_search = true }}\n\
             projects.{:?}.trust_level = 'trusted'\n",
            model.url, sandbox.project
        );
        let config = sandbox.write("my codex/config.toml", config);
        sandbox.set("CODEX_HOME", path(config.parent().unwrap()));
        let installed = install_from(&sandbox, "it's \"my\" $bin", "codex");
        Self {
            sandbox,
            model,
            model_name,
            installed,
            has_session: false,
        }
    }

    /// One answer with all these calls. A script keeps their results to itself.
    fn calls(&self, namespace: &str, calls: &[(&str, Value)]) -> Step {
        let mut items = Vec::new();
        let mut script = String::new();
        for (name, arguments) in calls {
            script.push_str(&format!("await tools.{namespace}__{name}({arguments});"));
            items.push(json!({
                "type": "function_call", "call_id": unique_id("call"), "namespace": namespace,
                "name": name, "arguments": arguments.to_string(),
            }));
        }
        if self.model_name == SCRIPTING_MODEL {
            let id = unique_id("call");
            items = vec![
                json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}),
            ];
        }
        Step::Answer(items)
    }

    fn exec(&mut self, prompt: &str) -> Vec<String> {
        let first = self.model.requests().len();
        let mut command = assert_cmd::Command::new(program());
        command.args(["--no-daemon", "exec", "--skip-git-repo-check"]);
        command.arg("--dangerously-bypass-hook-trust");
        if self.has_session {
            command.args(["resume", "--last"]);
        }
        self.has_session = true;
        let output = command
            .arg(prompt)
            .env_clear()
            .envs(self.sandbox.env.iter().cloned())
            .current_dir(&self.sandbox.project)
            .timeout(Duration::from_secs(180))
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(!log.contains("Failed") && !log.contains("clamp"), "{log}");
        self.model.texts_from(first)
    }
}

impl Agent for Codex {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    fn turn(&mut self, prompt: &str, call: Option<ToolCall>) -> Vec<String> {
        let step = call.map(|call| self.calls("mcp__drafts", &[(call.name, call.arguments)]));
        self.model.will(step);
        self.exec(prompt)
    }
}

fn tell_the_story(model_name: &'static str) {
    let mut codex = Codex::new(model_name);
    let draft = story::notes_and_verdicts_reach(&mut codex);
    assert_eq!(draft["originalPrompt"], "proposed by Codex over MCP");
    assert_eq!(draft["model"], model_name);
    story::assert_each_is_a_prefix_of_the_next(&codex.model.requests());
    assert!(!codex.sandbox.home.join(".local/share/drafts-tui").exists());
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn the_story_with_plain_tool_calls() {
    tell_the_story(PLAIN_MODEL);
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn the_story_with_calls_from_javascript() {
    tell_the_story(SCRIPTING_MODEL);
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn within_a_turn_news_comes_once_and_reminders_go_by_model_calls() {
    for model_name in [PLAIN_MODEL, SCRIPTING_MODEL] {
        let mut codex = Codex::new(model_name);
        let sandbox = &codex.sandbox;
        sandbox.ok(&["top-of-mind", "prompt", "Wash your hands"]);
        sandbox.ok(&["top-of-mind", "frequency", "2"]);
        let propose = ("propose_drafts", json!({"drafts": [todo("Buy jars")]}));
        let search = ("search_drafts", json!({"query": "zebra"}));
        let searches = [search.clone(), search.clone(), search];
        codex.model.will([
            codex.calls("mcp__drafts", &[propose]),
            Step::Meanwhile(sandbox.command(&["accept", "1"]).into()),
            codex.calls("mcp__drafts", &searches),
            codex.calls("mcp__drafts", &searches),
            codex.calls("mcp__drafts", &searches),
        ]);
        let requests = codex.exec("Get jars");
        let counts = |words: &str| -> Vec<usize> {
            let counts = requests.iter().map(|text| text.matches(words).count());
            counts.collect()
        };
        assert_eq!(counts("Accepted #1"), [0, 0, 1, 1, 1], "{model_name}");
        assert_eq!(counts("Wash your hands"), [1, 1, 2, 2, 3], "{model_name}");
    }
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn the_longest_reminder_arrives_whole() {
    let mut codex = Codex::new(PLAIN_MODEL);
    let text = "Мойте руки. ".repeat(1000);
    codex.sandbox.ok(&["top-of-mind", "prompt", &text]);
    codex.sandbox.ok(&["top-of-mind", "rule", "Label each jar"]);
    let requests = codex.exec("Hello");
    assert_has!(requests[0], &"Мойте руки. ".repeat(445), "Label each jar");
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn web_results_are_captured_though_the_script_discards_them() {
    let mut codex = Codex::new(SCRIPTING_MODEL);
    let calls = [
        ("run", json!({"search_query": [{"q": "plum jam"}]})),
        ("run", json!({"open": [{"ref_id": MISSING_PAGE}]})),
        ("run", json!({"open": [{"ref_id": PAGE}]})),
    ];
    codex.model.will([codex.calls("web", &calls)]);
    codex.exec("Look it up");
    let titles = saved_titles(&codex.sandbox);
    assert_eq!(titles, ["Web search: plum jam", "All about jam"]);
    let page = codex.sandbox.json(&["show", "2"]);
    assert_eq!(page["content"], "Boil the plums.");
    assert_eq!(page["sourceUrl"], PAGE);
}

fn plan(text: &str) -> Step {
    let answer = format!("<proposed_plan>\n{text}</proposed_plan>");
    Step::Answer(vec![codex_says(&answer)])
}

/// Starts Codex on its own screen, trusts the hooks there, and enters plan mode.
fn start_planning(codex: &Codex) -> Terminal {
    let sandbox = &codex.sandbox;
    assert_has!(
        finding(sandbox, &codex.installed, "codex"),
        "until you trust them"
    );
    let mut terminal = sandbox.program_in_terminal(&program(), &["--no-daemon"], 120, 50);
    terminal.sees("Trust all and continue");
    terminal.write_until("2", |text| !text.contains("› 1. Review hooks"));
    terminal.write_until("\r", |text| !text.contains("Trust all and continue"));
    terminal.sees(match codex.model_name {
        SCRIPTING_MODEL => "GPT-6.3-Astra",
        name => name,
    });
    assert!(eventually(
        || finding(sandbox, &codex.installed, "codex").starts_with("ok")
    ));
    terminal.enter("/plan");
    terminal.sees("Plan mode");
    terminal
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn the_person_trusts_the_hooks_and_reviews_a_plan() {
    let codex = Codex::new(PLAIN_MODEL);
    let sandbox = &codex.sandbox;
    let mut terminal = start_planning(&codex);
    let first = with_secret(PLAN);
    let second = first.replace("ten", "twenty");
    let edited = second.replace("plums", "damsons");
    codex
        .model
        .will([plan(&first), plan(&second), plan(&edited)]);
    let mut screen = sandbox.terminal(&[], 100, 30);
    screen.sees("Drafts");
    terminal.enter("Plan the jam");

    let id = pending_plan(sandbox, "ten minutes");
    screen.sees("Make jam");
    sandbox.ok(&["note", &id, "--quote", "ten minutes", "far too short"]);
    sandbox.ok(&["revise", &id]);
    assert_eq!(pending_plan(sandbox, "twenty minutes"), id);
    assert_has!(codex.model.last_text(), "far too short");
    edit(sandbox, &id, "plums", "damsons");
    sandbox.ok(&["accept", &id]);
    terminal.sees("Implement this plan?").sees("damsons");
    let request = codex.model.last_text();
    let approval = request.split("approved your plan").nth(1).unwrap();
    assert_has!(approval, "damsons", PASSWORD);
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert_eq!(saved_titles(sandbox), ["Make jam"]);
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn the_verdicts_on_a_plan_of_15_kb_arrive_whole() {
    let codex = Codex::new(SCRIPTING_MODEL);
    let sandbox = &codex.sandbox;
    let mut terminal = start_planning(&codex);
    let first = long_plan();
    let second = first.replace("Stir", "Skim").replace("ten", "twenty");
    let edited = second.replace("pot 200 ", "pan 200 ");
    let script = "text(await tools.mcp__drafts__read_draft({id: '1'}))";
    let read =
        json!({"type": "custom_tool_call", "call_id": "read", "name": "exec", "input": script});
    codex.model.will([
        plan(&first),
        Step::Answer(vec![read]),
        plan(&second),
        plan(&edited),
    ]);
    let mut screen = sandbox.terminal(&[], 100, 30);
    screen.sees("Drafts");
    terminal.enter("Plan the jam");

    let id = pending_plan(sandbox, "ten minutes");
    edit(sandbox, &id, "Stir", "Skim");
    sandbox.ok(&["revise", &id, "boil it longer"]);
    assert_eq!(pending_plan(sandbox, "twenty minutes"), id);
    let request = codex.model.last_text();
    assert_has!(request, "boil it longer", "Call read_draft for #1");
    assert_eq!(request.matches("Skim pot").count(), 400);

    edit(sandbox, &id, "pot 200 ", "pan 200 ");
    sandbox.ok(&["accept", &id]);
    terminal.sees("Implement this plan?");
    assert_has!(codex.model.last_text(), "+- Skim pan 200 ");
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert!(!codex.model.last_text().contains("hook_outputs"));
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn our_own_model_call_is_offered_none_of_our_tools() {
    let mut codex = Codex::new(PLAIN_MODEL);
    codex.sandbox.set("DRAFTS_TUI_IDLE", "1");
    let arguments = json!({"drafts": [todo("Buy jars")]});
    codex
        .model
        .will([codex.calls("mcp__drafts", &[("propose_drafts", arguments)])]);
    assert_has!(codex.exec("Get jars")[1], "unsupported call");
    assert_eq!(codex.sandbox.json(&["drafts"]), json!([]));
}

#[test]
#[ignore = "needs Node 22 and Codex"]
fn a_wait_ends_before_codex_leaves_the_script_behind() {
    let mut codex = Codex::new(SCRIPTING_MODEL);
    let store = drafts_tui::store::Store::open(&codex.sandbox.data).unwrap();
    let _screen = store.attend_as_screen().unwrap();
    let script = format!(
        "text(await tools.mcp__drafts__submit_plan({}))",
        json!({"plan": PLAN})
    );
    let call = json!({"type": "custom_tool_call", "call_id": unique_id("call"), "name": "exec", "input": script});
    codex.model.will([Step::Answer(vec![call])]);
    codex.exec("Plan the jam");
    let messages = codex.model.requests().pop().unwrap();
    let is_result = |message: &&Value| message["type"] == "custom_tool_call_output";
    let result = messages.iter().find(is_result).unwrap();
    assert_has!(result, "Script completed", "Do not start on it");

    codex.sandbox.ok(&["accept", "1"]);
    assert_has!(codex.exec("Go on")[0], "Go ahead with it");
}
