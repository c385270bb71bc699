//! The sample store that `demo` opens.

use std::{fs, path::Path};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::{Checked, Workspace, apply::apply, revise::advance};
use crate::{
    base::{caller::Caller, config::Config, origin::Origin},
    kind::{Fields, Operation},
    store::{Action, Author, Draft, NewRevision, NewSession, Store, Tx},
};

const TOP_OF_MIND: &str =
    r#"{"text": "Keep the public API stable. Prefer small commits.", "enabled": true}"#;

#[derive(Deserialize)]
struct Sample {
    library: Vec<Operation>,
    sessions: Vec<SampleSession>,
}

#[derive(Deserialize)]
struct SampleSession {
    prompt: String,
    minutes_ago: i64,
    #[serde(default)]
    skipped: bool,
    drafts: Vec<SampleDraft>,
}

#[derive(Deserialize)]
struct SampleDraft {
    operation: Operation,
    /// A correction, and the input after it.
    revised: Option<(String, Fields)>,
}

/// Fills a store in `folder`, which is also the home of the sample project.
pub fn workspace(config: Config, folder: &Path) -> Result<Workspace> {
    let project = folder.join("larder");
    fs::create_dir_all(project.join(".pi/extensions"))?;
    fs::write(project.join(".pi/extensions/top-of-mind.json"), TOP_OF_MIND)?;
    let data = folder.join("store");
    let workspace = Workspace {
        store: Store::open(&data)?,
        config: Config { data, ..config },
        here: Origin {
            project: "larder".to_owned(),
            folder: project.display().to_string(),
            ..Origin::default()
        },
        // Nothing that is done to a throwaway store needs guarding from an agent.
        caller: Caller::of_environment(|_| None),
    };
    let sample: Sample = toml::from_str(include_str!("../../assets/demo.toml"))?;
    let origin = Origin {
        model: Some("sample data".to_owned()),
        ..workspace.here.clone()
    };
    workspace
        .store
        .write(Action::import(&origin.project), |tx| {
            for operation in sample.library {
                apply(tx, &Checked::new(tx, operation)?, None, &origin)?;
            }
            for session in sample.sessions {
                add_session(tx, session, &origin)?;
            }
            Ok(())
        })?;
    Ok(workspace)
}

fn add_session(tx: &Tx, session: SampleSession, origin: &Origin) -> Result<()> {
    let at = tx.now - SignedDuration::from_mins(session.minutes_ago);
    let new_session = NewSession {
        prompt: &session.prompt,
        origin,
        run: None,
    };
    let session_id = tx.open_session(new_session, at)?;
    for sample in session.drafts {
        let id = tx.new_id()?;
        tx.set_subject(id);
        let checked = Checked::new(tx, sample.operation)?;
        let content = checked.content()?;
        let first = checked.as_revision(&content, Author::Proposer, at);
        tx.insert_draft(id, session_id, checked.op(), checked.target_id(), &first)?;
        let mut draft = tx.existing_draft(id)?;
        draft.state.skipped = session.skipped;
        tx.set_draft_state(id, draft.state)?;
        if let Some((correction, input)) = sample.revised {
            add_revision(tx, &draft, &correction, input, at)?;
        }
    }
    Ok(())
}

fn add_revision(
    tx: &Tx,
    draft: &Draft,
    correction: &str,
    input: Fields,
    at: Timestamp,
) -> Result<()> {
    let operation = Operation {
        input,
        ..draft.operation.clone()
    };
    let checked = Checked::new(tx, operation)?;
    let content = checked.content()?;
    let revision = NewRevision {
        correction: Some(correction),
        ..checked.as_revision(&content, Author::Model, at)
    };
    advance(tx, draft, revision)?;
    Ok(())
}
