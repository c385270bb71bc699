//! A capture that is read and redacted by one process, and saved by another.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Found, Session, ToolResult, WebResult, admit_all, found_in, is_on};
use crate::{
    base::{
        config::{CaptureAs, CaptureConfig},
        origin::Origin,
        time,
    },
    kind::{self, Fields, source},
    redact,
    store::{self, Store},
    transfer::incoming::{Capture, Incoming},
};

/// What one tool call returned.
pub enum Returned {
    /// From one of the agent's own web tools.
    Web {
        tool: String,
        results: Vec<WebResult>,
    },
    /// From any other tool. It is captured if a rule names it.
    Other(Box<ToolResult>),
}

/// One source. It holds only redacted text, so it may be written to a file.
#[derive(Deserialize, Serialize)]
pub struct Deferred {
    fields: Fields,
    capture: Capture,
    origin: Origin,
    at: Timestamp,
}

impl Deferred {
    /// The sources in what a tool has just returned. Each may be refused alone, for its size, say.
    pub fn of(
        returned: Returned,
        config: &CaptureConfig,
        origin: &Origin,
    ) -> Result<Vec<Result<Self>>> {
        let mut all_found = match returned {
            Returned::Other(result) => found_in(&result, config, origin, Session::Live)?,
            Returned::Web { tool, .. } if config.tools.get(&tool) == Some(&CaptureAs::Off) => {
                Vec::new()
            }
            Returned::Web { results, .. } => {
                results.into_iter().map(WebResult::into_found).collect()
            }
        };
        all_found.retain(Found::has_text);
        let now = time::now();
        let deferred = |found| Self::new(found, origin, now);
        Ok(all_found.into_iter().map(deferred).collect())
    }

    /// An agent's turn waits for this, so hashing and compressing are left to the process that saves it.
    fn new(found: Found, origin: &Origin, at: Timestamp) -> Result<Self> {
        let title = found.source.title.clone();
        let fields = (source::KIND.check)(kind::to_fields(found.source)).context(title)?;
        let mut fields = Value::Object(fields);
        redact::json(&mut fields);
        Ok(Self {
            fields: kind::from_value(fields)?,
            capture: found.capture,
            origin: store::redacted_origin(origin),
            at,
        })
    }

    /// Saving it twice adds nothing.
    pub fn save(&self, store: &Store) -> Result<()> {
        let project = &self.origin.project;
        if !is_on(store, project)? {
            return Ok(());
        }
        let fields = self.fields.clone();
        let mut incoming = Incoming::new(source::KIND, fields, self.origin.clone(), self.at)?;
        incoming.capture = self.capture;
        admit_all(store, project, vec![Ok(incoming)])
    }
}
