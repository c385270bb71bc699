//! One item or draft as JSON: a plain source, or a record of one of our exports.

use anyhow::{Context, Result, bail, ensure};
use jiff::{Timestamp, tz::TimeZone};
use serde::Deserialize;
use serde_json::Value;

use super::remark::{Remark, excerpt};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{Fields, FieldsExt, Kind, from_value, source},
    store::{FileState, ProjectRule, Replaced},
    transfer::{
        backup::{DeletionRecord, DraftRecord, RevisionRecord},
        incoming::{Capture, ExportFacts, Incoming},
        restore::check_rule,
    },
};

pub enum Entry {
    Item(Box<Incoming>),
    Draft(Box<DraftRecord>),
    Revision(Box<RevisionRecord>),
    Deletion(DeletionRecord),
    Rule(ProjectRule),
    /// Something that was not understood in the item before it.
    Remark(Remark),
}

/// What stands beside an item's own fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    kind: Option<Kind>,
    uid: Option<String>,
    parent_uid: Option<String>,
    /// Another program's ids may be of any type.
    #[serde(default)]
    id: Value,
    created_at: Option<String>,
    updated_at: Option<String>,
    #[serde(default)]
    captured: bool,
    #[serde(default)]
    replaced: Replaced,
    path: Option<String>,
    file_state: Option<FileState>,
    #[serde(flatten)]
    origin: Origin,
}

const ENVELOPE: [&str; 13] = [
    "kind",
    "uid",
    "parentUid",
    "id",
    "createdAt",
    "updatedAt",
    "captured",
    "revision",
    "project",
    "folder",
    "session",
    "sessionName",
    "model",
];

/// Only our own output has these. In anything else they are unknown fields, and so not dropped in silence.
const OWN_ENVELOPE: [&str; 3] = ["replaced", "path", "fileState"];

pub fn is_rule(fields: &Fields) -> bool {
    fields.len() == 2 && fields.contains_key("rule") && fields.contains_key("project")
}

/// `file` is the full path of the file that holds it, if one does.
pub fn read(value: Value, here: &Origin, file: Option<&str>) -> Result<Entry> {
    let Value::Object(mut fields) = value else {
        bail!("expected a JSON object with a title and content")
    };
    if fields.contains_key("revisions") {
        return Ok(Entry::Draft(from_value(fields.into())?));
    }
    if fields.contains_key("revisionOf") {
        return Ok(Entry::Revision(from_value(fields.into())?));
    }
    if is_rule(&fields) {
        let rule = from_value(fields.into())?;
        check_rule(&rule)?;
        return Ok(Entry::Rule(rule));
    }
    if is_deletion(&fields) {
        return Ok(Entry::Deletion(from_value(fields.into())?));
    }
    ensure!(
        !fields.contains_key("input"),
        "this is an operation, which `drafts-tui propose` takes"
    );
    let envelope = Envelope::take_from(&mut fields)?;
    let created_at = parse_time(envelope.created_at.as_deref())
        .context("createdAt")?
        .unwrap_or_else(time::now);
    let updated_at = parse_time(envelope.updated_at.as_deref()).context("updatedAt")?;
    let has_children = fields.children().next().is_some();
    let has_unknown_parent = fields.parent().is_some() && envelope.uid.is_none();
    if has_children || has_unknown_parent {
        bail!("a tree comes in through an export or through `drafts-tui propose`");
    }

    let mut origin = envelope.origin;
    let names_project = !origin.project.is_empty();
    if !names_project {
        origin.project.clone_from(&here.project);
        origin.folder.clone_from(&here.folder);
    } else if origin.folder.is_empty() {
        origin.folder.clone_from(&origin.project);
    }

    let kind = envelope.kind.unwrap_or(source::KIND);
    let mut incoming = Incoming::new(kind, fields, origin, created_at)?;
    incoming.updated_at = updated_at.unwrap_or(created_at);
    if envelope.captured {
        incoming.capture = Capture::Result;
    }
    if let Some(uid) = envelope.uid {
        incoming.export = Some(ExportFacts {
            uid,
            id: envelope.id.as_i64().map(Id),
            parent_uid: envelope.parent_uid,
            replaced: envelope.replaced,
            path: envelope.path,
            file_state: envelope.file_state,
        });
    } else if !names_project && let Some(file) = file {
        incoming = incoming.found_in(file);
    }
    Ok(Entry::Item(Box::new(incoming)))
}

pub fn is_deletion(record: &Fields) -> bool {
    record.contains_key("deleted") && record.contains_key("uid") && record.title().is_empty()
}

impl Envelope {
    fn take_from(fields: &mut Fields) -> Result<Self> {
        let mut envelope = Fields::new();
        let mut names = ENVELOPE.to_vec();
        if fields.contains_key("uid") || fields.contains_key("revision") {
            names.extend(OWN_ENVELOPE);
        }
        for name in names {
            if let Some(value) = fields.shift_remove(name)
                && !value.is_null()
            {
                envelope.insert(name.to_owned(), value);
            }
        }
        from_value(envelope.into())
    }
}

fn parse_time(text: Option<&str>) -> Result<Option<Timestamp>> {
    let Some(text) = text else {
        return Ok(None);
    };
    match time::parse_written(text, &TimeZone::system()) {
        Ok(time) => Ok(Some(time)),
        Err(error) => bail!(
            "`{}` {error}; write it like 2027-03-01T09:00:00Z",
            excerpt(text)
        ),
    }
}
