//! The long-lived child of the pi extension. Both sides write one JSON object a line.
//!
//! What pi waits for before a model call is answered here, and only reads. All else goes to the [`worker`] in order.

mod worker;

use std::{
    io::Write,
    path::Path,
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::Duration,
};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::worker::{Outcome, RunCommand};
use super::{
    install::{OLD, Old, TOP_OF_MIND},
    pi_commands, tools,
};
use crate::{
    base::{config::Config, text},
    delta::Delta,
    kind::from_value,
    present,
    store::Store,
    top_of_mind::{
        TopOfMind, Trust,
        placement::{self, Placement},
    },
    transfer::capture::{self, ToolResult},
};

/// pi waits for the greeting, so a Delta that is slower than this is taken to be absent.
const DELTA_PATIENCE: Duration = Duration::from_millis(1200);

/// The pi session as it is at one event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scene {
    cwd: String,
    session: String,
    session_file: Option<String>,
    session_name: Option<String>,
    model: Option<String>,
    trusted: bool,
    run: String,
}

#[derive(Debug, Deserialize)]
struct Request {
    /// Unique among all bridges. Every request is answered under it.
    id: String,
    #[serde(default)]
    scene: Scene,
    #[serde(flatten)]
    body: Body,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Body {
    /// With the names of the tools and commands that other extensions have.
    Hello {
        taken: Vec<String>,
    },
    /// Asks only for a sign of life.
    Ping,
    Context {
        roles: Vec<String>,
        placement: Option<Placement>,
    },
    Capture {
        event: ToolResult,
    },
    Message {
        message: Value,
        at: i64,
    },
    Tool {
        name: String,
        arguments: Value,
        prompt: String,
    },
    Command {
        name: String,
        typed: String,
        confirmed: bool,
    },
}

/// The old extensions that pi has loaded, known from the greeting on.
type Remaining = Arc<OnceLock<Vec<&'static Old>>>;

fn is_active(remaining: &Remaining, replaced: &Old) -> bool {
    remaining
        .get()
        .is_none_or(|remaining| remaining.iter().all(|old| old.name != replaced.name))
}

impl Scene {
    fn trust(&self) -> Trust {
        Trust::in_pi(Path::new(&self.cwd), self.trusted)
    }
}

/// pi may be gone, and what it forwarded is still to be saved.
fn send(message: &Value) {
    let _ = writeln!(std::io::stdout().lock(), "{message}");
}

fn answer(id: &str, result: Result<Value>) {
    send(&match result {
        Ok(result) => json!({"id": id, "result": result}),
        Err(error) => json!({"id": id, "error": text::safe(&present::explain(&error))}),
    });
}

/// The extension shows each distinct notice once.
fn notify(notice: &str) {
    send(&json!({"notice": text::safe(notice)}));
}

/// Serves until stdin closes and all that was received has been saved.
pub fn serve(config: Config, run_command: RunCommand) -> Result<()> {
    let (remaining, (queue, requests)) = (Remaining::default(), mpsc::channel());
    let worker = thread::spawn({
        let (config, remaining) = (config.clone(), remaining.clone());
        move || worker::work(config, &remaining, run_command, &requests)
    });
    for (_, line) in text::lines(std::io::stdin()) {
        let value = line.and_then(|line| text::parse_json_line(&line));
        let id = value
            .as_ref()
            .ok()
            .and_then(|value| value["id"].as_str())
            .unwrap_or_default()
            .to_owned();
        match value.and_then(from_value::<Request>) {
            Ok(Request {
                scene,
                body: Body::Context { roles, placement },
                ..
            }) if is_active(&remaining, &TOP_OF_MIND) => {
                answer(
                    &id,
                    Ok(remind(
                        &config,
                        &scene,
                        &roles,
                        &placement.unwrap_or_default(),
                    )),
                );
            }
            Ok(Request {
                body: Body::Context { .. },
                ..
            }) => answer(
                &id,
                Ok(json!({"placement": Placement::default(), "text": ""})),
            ),
            Ok(Request {
                body: Body::Ping, ..
            }) => answer(&id, Ok(Value::Null)),
            Ok(request) => {
                if let Body::Hello { taken } = &request.body {
                    let old = remaining.get_or_init(|| {
                        OLD.into_iter()
                            .filter(|old| taken.iter().any(|name| name == old.sign))
                            .collect()
                    });
                    answer(&id, Ok(greeting(&config, old, taken)));
                }
                queue.send(request)?;
            }
            Err(error) => answer(&id, Err(error)),
        }
    }
    drop(queue);
    worker
        .join()
        .map_err(|_| anyhow::anyhow!("the bridge's worker stopped"))
}

fn greeting(config: &Config, remaining: &[&Old], taken: &[String]) -> Value {
    let is_free = |name: &str| {
        !taken.iter().any(|other| other == name)
            && !remaining.iter().any(|old| old.tools.contains(&name))
    };
    let describe = |tool: &tools::Tool| {
        let guidelines =
            Vec::from_iter((tool.name == "search_drafts").then_some(tools::INTRODUCTION));
        json!({"name": tool.name, "label": tool.name, "description": tool.description, "parameters": (tool.schema)(), "promptGuidelines": guidelines})
    };
    let has_delta = Delta::find_within(config, DELTA_PATIENCE).is_ok();
    let commands = pi_commands::offered(remaining)
        .map(|(name, description)| json!({"name": name, "description": description}));
    json!({
        "tools": tools::offered(has_delta).filter(|tool| is_free(tool.name)).map(describe).collect::<Vec<_>>(),
        "commands": commands.collect::<Vec<_>>(),
        "captured": capture::tool_names(&config.capture),
    })
}

fn remind(config: &Config, scene: &Scene, roles: &[String], placement: &Placement) -> Value {
    let load = |store: Option<&Store>| TopOfMind::load(store, Path::new(&scene.cwd), scene.trust());
    let mut settings = load(None);
    // Opening the store can wait for a lock, and only an approval needs it.
    if settings.unapproved.is_some() {
        settings = load(Store::open(&config.data).ok().as_ref());
    }
    settings
        .problems
        .iter()
        .for_each(|problem| notify(&format!("top of mind: {problem}")));
    json!({"placement": placement.next(&settings, roles), "text": settings.injected().map(placement::reminder).unwrap_or_default()})
}
