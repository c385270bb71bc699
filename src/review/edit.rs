//! Editing a draft or an item by hand, or filling in a blank draft.

use std::{
    fs::Permissions,
    io::{self, IsTerminal, Write},
    os::unix::{fs::PermissionsExt, process::ExitStatusExt},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Checked, Desk, Seen, card::Record, revise::advance_by_hand};
use crate::{
    base::{id::Id, origin::variable, process, signals, text},
    kind::{Fields, FieldsExt, Kind, Op, Operation, SIZE_LIMIT, form},
    redact,
    store::{Actor, NewSession, Store, Unsent},
};

const KEPT_BOUNDARY: &str = "\n\u{1c}edited\u{1c}\n";

/// An edit in progress. Only the fields that the person changes are written.
#[derive(Clone, Debug)]
pub struct Edit {
    /// None for a blank draft.
    pub id: Option<Id>,
    pub kind: Kind,
    /// The text as it was opened.
    pub original: String,
    /// The stored fields that the person has been shown or told about.
    known: Fields,
}

impl Edit {
    pub fn blank(kind: Kind) -> Self {
        Self {
            id: None,
            kind,
            original: form::write(kind, &Fields::new(), true),
            known: Fields::new(),
        }
    }

    pub fn open(store: &Store, id: Id) -> Result<Self> {
        let (record, known) = editable(store, id)?;
        let is_create = matches!(&record, Record::Draft(draft) if draft.operation.op == Op::Create);
        Ok(Self {
            id: Some(record.id()),
            kind: record.kind(),
            original: form::write(record.kind(), &known, is_create),
            known,
        })
    }

    fn unsent(&self) -> Unsent {
        self.id.map_or(Unsent::Blank(self.kind.name), Unsent::Edit)
    }

    /// Keeps text that is not saved yet, with the text that it was made from.
    pub fn keep(&self, store: &Store, text: &str) -> Result<()> {
        let kept = if text == self.original {
            String::new()
        } else {
            format!("{}{KEPT_BOUNDARY}{text}", self.original)
        };
        store.keep_unsent(self.unsent(), &kept)
    }

    /// The text to show: what the person left unsaved, else the original.
    /// Unsaved text is compared with what it was made from, so it cannot take back a change made since.
    pub fn resume(&mut self, store: &Store) -> Result<String> {
        let kept = store.unsent(self.unsent())?.unwrap_or_default();
        let Some((original, text)) = kept.split_once(KEPT_BOUNDARY) else {
            return Ok(self.original.clone());
        };
        for name in changes(
            &form::read(self.kind, original)?,
            &form::read(self.kind, &self.original)?,
        )
        .keys()
        {
            self.known
                .insert(name.clone(), Value::Object(Fields::new()));
        }
        self.original = original.to_owned();
        Ok(text.to_owned())
    }

    /// The values that saving this text would redact.
    pub fn secrets(text: &str) -> Vec<String> {
        redact::find(text)
            .into_iter()
            .map(|range| text::clip(&text[range], 48))
            .collect()
    }

    /// Saves the text, and says what was done. An error explains itself, and the edit can go on.
    pub fn save(&mut self, desk: &Desk, text: &str) -> Result<(Id, String)> {
        let (before, after) = (
            form::read(self.kind, &self.original)?,
            form::read(self.kind, text)?,
        );
        let saved = match self.id {
            Some(id) => self.save_changes(desk, id, changes(&before, &after))?,
            None => {
                let checked = Checked::new(&desk.store, Operation::create(self.kind, after))?;
                let session = NewSession {
                    prompt: "written by hand",
                    origin: &desk.here,
                    run: None,
                };
                let id = desk
                    .propose_as(Actor::Person, session, &[checked])?
                    .remove(0)
                    .id;
                (id, format!("Drafted {id}"))
            }
        };
        desk.store.keep_unsent(self.unsent(), "")?;
        Ok(saved)
    }

    fn save_changes(&mut self, desk: &Desk, id: Id, changes: Fields) -> Result<(Id, String)> {
        if changes.is_empty() {
            return Ok((id, format!("Nothing changed in {id}")));
        }
        let (record, current) = editable(&desk.store, id)?;
        let known = std::mem::replace(&mut self.known, current);
        if let Some(name) = changes
            .keys()
            .find(|name| known.get(*name) != self.known.get(*name))
        {
            bail!(
                "the {name} of {id} was changed while you edited it; save again to replace that change"
            );
        }
        let Record::Draft(draft) = record else {
            return Ok((
                id,
                desk.submit("edit", Operation::update(self.kind, id, changes))?
                    .to_string(),
            ));
        };
        desk.store.write(desk.action("edit")?, |tx| {
            let draft = Seen::at(id, draft.standing.revision).confirm(tx)?;
            let checked = Checked::new(
                tx,
                Operation {
                    input: draft.operation.input.patched(&changes),
                    ..draft.operation.clone()
                },
            )?;
            let revision = advance_by_hand(tx, &draft, &checked, "edited by hand")?
                .standing
                .revision;
            Ok((id, format!("Edited {id}, now at revision {revision}")))
        })
    }

    /// Opens the text in `$VISUAL` or `$EDITOR`, which gets the terminal, and gives what was saved.
    /// Emptying the file gives up the edit, as it does in git.
    pub fn in_editor(&self, store: &Store, text: &str) -> Result<String> {
        let edited = signals::deferring(|| self.run_editor(store, text))?;
        if edited.trim().is_empty() {
            self.keep(store, &self.original)?;
            bail!("the file was emptied, so nothing was saved");
        }
        Ok(edited)
    }

    fn run_editor(&self, store: &Store, text: &str) -> Result<String> {
        let had_terminal = io::stdin().is_terminal();
        let editor = variable("VISUAL")
            .or(variable("EDITOR"))
            .unwrap_or_else(|| "vi".to_owned());
        // A private folder, since editors leave swap and backup files beside the text.
        let folder = tempfile::Builder::new()
            .prefix("drafts-tui-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let mut file = tempfile::Builder::new()
            .prefix("draft-")
            .suffix(".md")
            .tempfile_in(&folder)?;
        file.write_all(text.as_bytes())?;
        let mut command = process::shell(&format!("{editor} \"$1\""));
        let status = command
            .arg("sh")
            .arg(file.path())
            .status()
            .context("cannot start the editor")?;
        let edited = text::read_file(file.path(), 2 * SIZE_LIMIT)?;
        // An editor that fails by itself means "give up". One that lost its terminal does not.
        if !status.success()
            && (status.signal().is_some() || had_terminal != io::stdin().is_terminal())
        {
            self.keep(store, &edited)?;
        }
        ensure!(
            status.success(),
            "the editor `{editor}` ended with {status}, so nothing was saved"
        );
        Ok(edited)
    }
}

/// What an id names, with the fields to edit: for an update, the target as the draft would leave it.
fn editable(store: &Store, id: Id) -> Result<(Record, Fields)> {
    let record = Record::load(store, id)?;
    let fields = match &record {
        Record::Item(item) => item.fields.clone(),
        Record::Draft(draft) => {
            ensure!(
                draft.is_pending(),
                "{id} was already {}",
                draft.standing.status
            );
            match (draft.operation.op, draft.operation.target) {
                (Op::Update, Some(target)) => store
                    .existing_item(target)?
                    .fields
                    .patched(&draft.operation.input),
                (Op::Create, _) => draft.operation.input.clone(),
                _ => bail!("a delete has nothing to edit"),
            }
        }
    };
    Ok((record, fields))
}

fn changes(before: &Fields, after: &Fields) -> Fields {
    let changed = before
        .keys()
        .chain(after.keys())
        .filter(|name| before.get(*name) != after.get(*name));
    changed
        .map(|name| {
            (
                name.clone(),
                after.get(name).cloned().unwrap_or(Value::Null),
            )
        })
        .collect()
}
