//! One item or draft as JSON: a plain source, or a record of one of our exports.

use anyhow::{Context, Result, bail, ensure};
use jiff::{Timestamp, tz::TimeZone};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{Fields, FieldsExt, Kind, from_value, source},
    store::Arrival,
    transfer::{
        admit::{Capture, Exported, Incoming},
        export::DraftRecord,
    },
};

pub enum Entry {
    Item(Box<Incoming>),
    Draft(Box<DraftRecord>),
}

/// What stands beside an item's own fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    kind: Option<Kind>,
    uid: Option<String>,
    parent_uid: Option<String>,
    id: Option<Value>,
    created_at: Option<String>,
    updated_at: Option<String>,
    #[serde(default)]
    captured: bool,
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

/// `file` is the full path of the file that holds it, if one does.
pub fn read(value: Value, here: &Origin, file: Option<&str>) -> Result<Entry> {
    let Value::Object(mut fields) = value else {
        bail!("expected one JSON object a line, with title and content")
    };
    if fields.contains_key("revisions") {
        return Ok(Entry::Draft(from_value(fields.into())?));
    }
    ensure!(
        !fields.contains_key("input"),
        "this is an operation, which `drafts-tui propose` takes"
    );
    let beside = ENVELOPE
        .iter()
        .filter_map(|name| fields.shift_remove_entry(*name))
        .filter(|(_, value)| !value.is_null());
    let envelope: Envelope = from_value(beside.collect::<Fields>().into())?;
    let moment = |text: Option<&String>, name: &'static str| -> Result<Option<Timestamp>> {
        text.map(|text| time::parse(text, &TimeZone::system()).context(name))
            .transpose()
    };
    let created_at = moment(envelope.created_at.as_ref(), "createdAt")?.unwrap_or_else(time::now);
    let updated_at = moment(envelope.updated_at.as_ref(), "updatedAt")?.unwrap_or(created_at);
    let is_loose_branch =
        fields.children().next().is_some() || (fields.parent().is_some() && envelope.uid.is_none());
    ensure!(
        !is_loose_branch,
        "a tree comes in through an export or through `drafts-tui propose`"
    );
    let mut origin = envelope.origin;
    let names_no_project = origin.project.is_empty();
    if names_no_project {
        (origin.project, origin.folder) = (here.project.clone(), here.folder.clone());
    } else if origin.folder.is_empty() {
        origin.folder = origin.project.clone();
    }
    let mut incoming = Incoming::new(
        envelope.kind.unwrap_or(source::KIND),
        fields,
        origin,
        created_at,
    )?;
    (incoming.updated_at, incoming.capture) = (
        updated_at,
        if envelope.captured {
            Capture::Result
        } else {
            Capture::No
        },
    );
    if let Some(uid) = envelope.uid {
        incoming.arrival = Arrival::of(&[&uid]);
        incoming.export = Some(Exported {
            uid,
            id: envelope.id.and_then(|id| id.as_i64()).map(Id),
            parent_uid: envelope.parent_uid,
        });
    } else if let Some(file) = file.filter(|_| names_no_project) {
        incoming = incoming.found_in(file);
    }
    Ok(Entry::Item(incoming.into()))
}
