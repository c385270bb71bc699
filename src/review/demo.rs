//! The sample store that `demo` opens.

use std::path::Path;

use anyhow::Result;
use jiff::SignedDuration;
use serde::Deserialize;

use super::{Checked, Desk, apply::apply, revise::advance};
use crate::{
    base::{config::Config, origin::Origin},
    kind::{Fields, Operation},
    store::{Action, Actor, Author, NewRevision, NewSession, Standing, Store, Tx},
};

#[derive(Deserialize)]
struct Sample {
    library: Vec<Operation>,
    sessions: Vec<Session>,
}

#[derive(Deserialize)]
struct Session {
    prompt: String,
    minutes_ago: i64,
    #[serde(default)]
    skipped: bool,
    drafts: Vec<Proposed>,
}

#[derive(Deserialize)]
struct Proposed {
    operation: Operation,
    /// A correction, and the input after it.
    revised: Option<(String, Fields)>,
}

/// Fills a store in `folder`, which is also the home of the sample project.
pub fn desk(config: Config, folder: &Path) -> Result<Desk> {
    let project = folder.join("larder");
    std::fs::create_dir_all(project.join(".pi/extensions"))?;
    let settings =
        r#"{"text": "Keep the public API stable. Prefer small commits.", "enabled": true}"#;
    std::fs::write(project.join(".pi/extensions/top-of-mind.json"), settings)?;
    let (folder_name, data) = (project.display().to_string(), folder.join("store"));
    let here = Origin {
        project: "larder".to_owned(),
        folder: folder_name,
        ..Origin::default()
    };
    let desk = Desk {
        store: Store::open(&data)?,
        config: Config { data, ..config },
        here,
        is_agent: false,
    };
    let sample: Sample = toml::from_str(include_str!("../../assets/demo.toml"))?;
    let origin = Origin {
        model: Some("sample data".to_owned()),
        ..desk.here.clone()
    };
    desk.store.write(
        Action {
            actor: Actor::Import,
            name: "import",
            project: &origin.project,
        },
        |tx| {
            for operation in sample.library {
                apply(tx, &Checked::new(tx, operation)?, None, &origin)?;
            }
            sample
                .sessions
                .into_iter()
                .try_for_each(|session| add_session(tx, session, &origin))
        },
    )?;
    Ok(desk)
}

fn add_session(tx: &Tx, session: Session, origin: &Origin) -> Result<()> {
    let at = tx.now - SignedDuration::from_mins(session.minutes_ago);
    let session_id = tx.open_session(
        NewSession {
            prompt: &session.prompt,
            origin,
            run: None,
        },
        at,
    )?;
    for Proposed { operation, revised } in session.drafts {
        let (id, first) = (tx.new_id()?, Checked::new(tx, operation.clone())?);
        tx.concerning(id);
        tx.insert_draft(
            id,
            session_id,
            operation.op,
            operation.target,
            &first.as_revision(Author::Proposer, at),
        )?;
        let draft = tx.existing_draft(id)?;
        tx.set_standing(
            id,
            Standing {
                skipped: session.skipped,
                ..draft.standing
            },
        )?;
        if let Some((correction, input)) = revised {
            let second = Checked::new(tx, Operation { input, ..operation })?;
            advance(
                tx,
                &draft,
                NewRevision {
                    correction: Some(&correction),
                    ..second.as_revision(Author::Model, at)
                },
            )?;
        }
    }
    Ok(())
}
