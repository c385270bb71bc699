//! The sample store that `demo` opens.

use std::{fs, ops::Range, path::Path};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::{
    Checked, Workspace, apply::apply, correction_with_notes, revise::advance, unsent_notes,
};
use crate::{
    base::{caller::Caller, config::Config, origin::Origin},
    document::Document,
    kind::Operation,
    store::{Action, Author, Draft, NewNote, NewRevision, NewSession, Store, Tx},
    top_of_mind::{self, Change, Field, Level, Trust},
};

const TOP_OF_MIND: &str = "Keep the public API stable. Prefer small commits.";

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
    revised: Option<SampleRevision>,
}

/// What the person said, and what the model made of it.
#[derive(Deserialize)]
struct SampleRevision {
    text: String,
    notes: Vec<SampleNote>,
    edits: Vec<SampleEdit>,
}

#[derive(Deserialize)]
struct SampleNote {
    quote: String,
    comment: String,
}

#[derive(Deserialize)]
struct SampleEdit {
    old: String,
    new: String,
}

/// Fills a store in `folder`, which is also the home of the sample project.
pub fn workspace(config: Config, folder: &Path) -> Result<Workspace> {
    let project = folder.join("larder");
    fs::create_dir_all(&project)?;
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
    let instructions = Change::Set(Level::Project, Field::Text, TOP_OF_MIND.to_owned());
    let person = workspace.person("demo")?;
    top_of_mind::change(
        &workspace.store,
        person,
        &project,
        Trust::Unknown,
        &instructions,
    )?;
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
        if let Some(revision) = sample.revised {
            add_revision(tx, &draft, &revision, at)?;
        }
    }
    Ok(())
}

fn add_revision(tx: &Tx, draft: &Draft, sample: &SampleRevision, at: Timestamp) -> Result<()> {
    let mut operation = draft.operation.clone();
    let original = Document::new(operation.kind, &operation.input, None);
    for note in &sample.notes {
        let new = NewNote {
            revision: draft.state.revision,
            place: place_of(&note.quote, &original)?,
            quote: &note.quote,
            comment: &note.comment,
        };
        tx.insert_note(draft.id, &new)?;
    }
    for edit in &sample.edits {
        let document = Document::new(operation.kind, &operation.input, None);
        operation.input = document.splice(&place_of(&edit.old, &document)?, &edit.new)?;
    }

    let noted = tx.existing_draft(draft.id)?;
    let correction = correction_with_notes(&sample.text, &unsent_notes(&noted));
    let checked = Checked::new(tx, operation)?;
    let content = checked.content()?;
    let revision = NewRevision {
        correction: Some(&correction),
        ..checked.as_revision(&content, Author::Model, at)
    };
    let revised = advance(tx, draft, revision)?;
    for note in &noted.notes {
        tx.mark_answered(note.id, revised.state.revision)?;
    }
    Ok(())
}

fn place_of(quote: &str, document: &Document) -> Result<Range<usize>> {
    document
        .find_all(quote)
        .pop()
        .with_context(|| format!("the sample lacks “{quote}”"))
}
