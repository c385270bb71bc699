//! A capture that is read and redacted by one process, and saved by another.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Session, ToolResult, WebResult, admit_all, is_on, sources, with_text};
use crate::{
    base::{
        config::{CaptureAs, CaptureConfig},
        origin::Origin,
        time,
    },
    kind::{Fields, source},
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
        let now = time::now();
        let sources = match returned {
            Returned::Other(result) => sources(&result, config, origin, now, Session::Live)?,
            Returned::Web { tool, .. } if config.tools.get(&tool) == Some(&CaptureAs::Off) => {
                Vec::new()
            }
            Returned::Web { results, .. } => {
                let found = results.into_iter().map(WebResult::into_found).collect();
                with_text(found, None, origin, now)
            }
        };
        let deferred = sources.into_iter().map(|source| source.map(Self::new));
        Ok(deferred.collect())
    }

    fn new(incoming: Incoming) -> Self {
        Self {
            fields: incoming.content.fields().clone(),
            capture: incoming.capture,
            origin: store::redacted_origin(&incoming.origin),
            at: incoming.created_at,
        }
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
