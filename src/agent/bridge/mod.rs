//! The long-lived child of the pi extension.
//!
//! What pi waits for before a model call is answered here, and only reads. All else goes to the [`worker`] in order.

mod protocol;
mod waiting;
mod worker;

use std::{io, path::Path, sync::mpsc, thread, time::Duration};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use self::protocol::{Bulletin, PiState, Reminder, Request};
use super::{
    news::NewsReader,
    old_extensions::OldExtension,
    slash,
    tools::{self, Tool},
};
use crate::{
    base::{config::Config, text},
    delta::Delta,
    present,
    review::{Receipt, Workspace},
    store::Store,
    top_of_mind::{
        TopOfMind,
        placement::{self, Placement},
    },
    transfer::capture,
};

/// pi waits for the greeting, so a Delta that is slower than this is taken to be absent.
const DELTA_TIME_LIMIT: Duration = Duration::from_millis(1200);

/// Serves until stdin closes and all that was received has been saved.
pub fn serve(config: Config) -> Result<()> {
    let (queue, queued) = mpsc::channel();
    let worker = thread::spawn({
        let config = config.clone();
        move || worker::run(config, &queued)
    });
    let mut old_extensions = Vec::new();
    let mut news_reader = NewsReader::new(config.clone());
    // The worker may be slow to record what pi has delivered, and that must not come again meanwhile.
    let mut delivered = Receipt::default();
    for (_, line) in text::lines(io::stdin()) {
        let Some(envelope) = protocol::read(line) else {
            continue;
        };
        let id = &envelope.id;
        match &envelope.request {
            Request::Ping => protocol::answer(id, ()),
            Request::Context { .. } if old_extensions.contains(&OldExtension::TopOfMind) => {
                protocol::answer(id, Reminder::default());
            }
            Request::Context { roles, placement } => {
                let placement = placement.clone().unwrap_or_default();
                // The worker reports a store that cannot be opened.
                let workspace = news_reader
                    .workspace_of(envelope.pi.agent())
                    .unwrap_or(None);
                let settings = top_of_mind(&config, workspace, &envelope.pi);
                protocol::answer(id, reminder(&settings, roles, &placement));
            }
            Request::News => {
                let bulletin = bulletin(&mut news_reader, &envelope.pi, &delivered);
                // The extension takes a refusal here for a sign that this process hangs.
                if let Err(error) = &bulletin {
                    protocol::notify(&present::explain(error));
                }
                protocol::answer(id, bulletin.unwrap_or(None));
            }
            Request::Told { receipt } => {
                delivered.merge(receipt);
                queue.send(envelope)?;
            }
            Request::Hello { taken } => {
                old_extensions = OldExtension::loaded(taken);
                protocol::answer(id, greeting(&config, &old_extensions, taken));
                queue.send(envelope)?;
            }
            _ => queue.send(envelope)?,
        }
    }
    drop(queue);
    worker
        .join()
        .map_err(|_| anyhow!("the bridge's worker stopped"))
}

/// Tells the extension what to register, and which tools' results to forward.
fn greeting(config: &Config, old_extensions: &[OldExtension], taken: &[String]) -> Value {
    let has_delta = Delta::find_within(config, DELTA_TIME_LIMIT).is_ok();
    let mut definitions = Vec::new();
    for tool in tools::offered(has_delta) {
        let is_taken = taken.iter().any(|name| name == tool.name);
        let is_inactive = tool
            .replaces
            .is_some_and(|old| old_extensions.contains(&old));
        if !is_taken && !is_inactive {
            definitions.push(definition(tool));
        }
    }
    json!({
        "tools": definitions,
        "commands": slash::offered(old_extensions),
        "captured": capture::tool_names(&config.capture),
    })
}

fn definition(tool: &Tool) -> Value {
    json!({
        "name": tool.name,
        "label": tool.name,
        "description": tool.description,
        "parameters": (tool.schema)(),
        "promptGuidelines": tool.guideline.as_slice(),
        "needsDelta": tool.needs_delta,
        "waits": tool.waits,
    })
}

fn bulletin(
    reader: &mut NewsReader,
    pi: &PiState,
    delivered: &Receipt,
) -> Result<Option<Bulletin>> {
    let Some(workspace) = reader.workspace_of(pi.agent())? else {
        return Ok(None);
    };
    let news = workspace.news(delivered)?;
    Ok(present::news_for_agent(&news).map(|text| Bulletin {
        text,
        receipt: news.receipt,
    }))
}

/// `ready` is the workspace, if its store could be opened without waiting.
fn top_of_mind(config: &Config, ready: Option<&Workspace>, pi: &PiState) -> TopOfMind {
    let folder = Path::new(&pi.cwd);
    let store = ready.map(|workspace| &workspace.store);
    let settings = TopOfMind::load(store, folder, pi.trust());
    // A store that is being upgraded is worth waiting for only if it may hold an approval.
    if store.is_none()
        && settings.unapproved.is_some()
        && let Ok(store) = Store::open(&config.data)
    {
        return TopOfMind::load(Some(&store), folder, pi.trust());
    }
    settings
}

fn reminder(settings: &TopOfMind, roles: &[String], placement: &Placement) -> Reminder {
    for problem in &settings.problems {
        protocol::notify(&format!("top of mind: {problem}"));
    }
    Reminder {
        placement: placement.next(settings, roles),
        text: settings
            .injected()
            .map(placement::reminder)
            .unwrap_or_default(),
    }
}
