//! What the extension and the bridge say to each other: one JSON object a line.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    base::{caller::Agent, origin::Origin, text},
    present,
    review::Receipt,
    top_of_mind::{Trust, placement::Placement},
    transfer::capture::ToolResult,
};

#[derive(Debug, Deserialize)]
pub struct Envelope {
    /// Unique among all bridges. The answer carries it.
    pub id: String,
    #[serde(rename = "scene")]
    pub pi: PiState,
    #[serde(flatten)]
    pub request: Request,
}

/// pi's session as it is at one request.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PiState {
    pub cwd: String,
    pub session: String,
    pub session_file: Option<String>,
    pub session_name: Option<String>,
    pub model: Option<String>,
    #[serde(default)]
    pub trusted: bool,
    pub run: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// With the names of the tools and commands that other extensions have.
    Hello {
        taken: Vec<String>,
    },
    /// Asks only for a sign of life.
    Ping,
    /// Asks for top of mind before a model call.
    Context {
        roles: Vec<String>,
        placement: Option<Placement>,
    },
    /// Asks what the person has decided, when a model call is about to follow.
    News,
    /// Says that this news is now part of pi's session.
    Told {
        receipt: Receipt,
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
        arguments: Option<Map<String, Value>>,
        prompt: String,
        /// The person is at pi's own screen, where they see that a call waits, and can open ours.
        #[serde(default, rename = "isWatched")]
        is_watched: bool,
    },
    /// Says that pi is done with a call that waits for the person, with its result or without.
    Ended {
        call: String,
        received: bool,
    },
    Command {
        name: String,
        typed: String,
        confirmed: bool,
    },
}

/// The answer to [`Request::Context`].
#[derive(Default, Serialize)]
pub struct Reminder {
    pub placement: Placement,
    pub text: String,
}

/// The answer to [`Request::News`], if there is any.
#[derive(Serialize)]
pub struct Bulletin {
    pub text: String,
    pub receipt: Receipt,
}

impl PiState {
    pub fn agent(&self) -> Agent {
        Agent::named("pi", Some(self.session.clone()), self.model.clone())
    }

    pub fn trust(&self) -> Trust {
        Trust::in_pi(Path::new(&self.cwd), self.trusted)
    }

    pub fn origin(&self) -> Origin {
        Origin {
            session: Some(self.session.clone()),
            session_name: self.session_name.clone(),
            model: self.model.clone(),
            ..Origin::of_folder(Path::new(&self.cwd))
        }
    }
}

pub fn answer(id: &str, result: impl Serialize) {
    send(&json!({"id": id, "result": result}));
}

pub fn refuse(id: &str, error: &anyhow::Error) {
    send(&json!({"id": id, "error": text::safe(&present::explain(error))}));
}

/// The extension shows each distinct notice once.
pub fn notify(notice: &str) {
    send(&json!({"notice": text::safe(notice)}));
}

/// What pi shows in the place of a call's result until that comes.
pub fn show_progress(id: &str, progress: &str) {
    send(&json!({"id": id, "progress": progress}));
}

pub fn show_status(status: &str) {
    send(&json!({"status": status}));
}

/// A failure is ignored: pi may be gone, and what it forwarded is still to be saved.
fn send(message: &Value) {
    let _ = writeln!(io::stdout().lock(), "{message}");
}

/// A line that is no request is answered here, under its id if it has one.
pub fn read(line: Result<String>) -> Option<Envelope> {
    let value = match line.and_then(|line| text::parse_json_line(&line)) {
        Ok(value) => value,
        Err(error) => {
            refuse("", &error);
            return None;
        }
    };
    let id = value["id"].as_str().unwrap_or_default().to_owned();
    match crate::kind::from_value(value) {
        Ok(envelope) => Some(envelope),
        Err(error) => {
            refuse(&id, &error);
            None
        }
    }
}
