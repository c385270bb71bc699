//! A Markdown file: a note, or an item that we exported.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{
    FILE_LIMIT,
    entry::{self, Entry},
    front_matter::{self, Fenced, yaml},
    full_name,
    note::Note,
    remark::{Remark, excerpt},
    tags,
};
use crate::{
    base::{origin::Origin, text},
    kind::{self, Fields, FieldsExt, Kind, source},
    redact,
    transfer::incoming::{Incoming, WrittenNote},
};

pub fn read(path: &Path, here: &Origin) -> Result<Vec<Entry>> {
    let exact = text::read_exactly(path, FILE_LIMIT)?;
    // Markdown counts a lone CR as the end of a line.
    let whole = exact.replace("\r\n", "\n").replace('\r', "\n");
    // An export's own lines end in LF. While they still do, a CR in its text was in the item.
    let as_exported = if exact.starts_with("---\n") {
        &exact
    } else {
        &whole
    };
    if let Some(record) = exported_record(as_exported)? {
        return Ok(vec![
            match (entry::read(record.into(), here, None)?, full_name(path)) {
                (Entry::Item(item), Some(file)) => Entry::Item(Box::new(item.found_in(&file))),
                (entry, _) => entry,
            },
        ]);
    }

    let note = Note::read(&whole, path);
    let fields = kind::to_fields(&note.source);
    let origin = Origin {
        project: here.project.clone(),
        folder: here.folder.clone(),
        ..Origin::default()
    };
    let mut incoming = Incoming::new(source::KIND, fields, origin, note.created_at)?;
    if let Some(file) = full_name(path) {
        incoming = incoming.found_in(&file);
    }
    incoming.updated_at = note.updated_at;
    incoming.note = Some(note.facts);
    incoming.written = Some(WrittenNote {
        text: exact,
        path: path.to_owned(),
    });

    let mut entries = vec![Entry::Item(Box::new(incoming))];
    for cause in note.remarks {
        let file = redact::text(&text::name_of(path)).into_owned();
        entries.push(Entry::Remark(Remark { file, cause }));
    }
    Ok(entries)
}

/// The record in a file that `export` wrote, which the person may have edited since.
fn exported_record(whole: &str) -> Result<Option<Fields>> {
    let Some(Fenced { block, body }) = front_matter::fenced(whole) else {
        return Ok(None);
    };
    if !block.contains("uid") {
        return Ok(None);
    }
    let entries = yaml::entries(block);
    let text_of = |key: &str| {
        let entry = entries.keyed.iter().find(|entry| entry.key == key)?;
        entry.property().text
    };
    let kind = text_of("kind").and_then(|name| name.parse::<Kind>().ok());
    let (Some(kind), Some(_)) = (kind, text_of("uid")) else {
        return Ok(None);
    };
    if let Some(line) = entries.stray.first() {
        bail!(
            "`{}` in its front matter is not `key: value`",
            excerpt(line)
        );
    }
    let mut record = Fields::new();
    for entry in &entries.keyed {
        add_field(&mut record, entry)
            .with_context(|| format!("the value of `{}` cannot be read", excerpt(entry.key)))?;
    }
    let body = body.strip_suffix('\n').unwrap_or(body);
    record.insert(kind.body.into(), body.into());
    Ok(Some(record))
}

/// `export` writes each value as JSON. One that was typed over is read as it would be in a note.
fn add_field(record: &mut Fields, entry: &yaml::Entry) -> Option<()> {
    let json = text::parse_json::<Value>(&entry.value).ok();
    let property = entry.property();
    if entry.key == "title" && !matches!(json, Some(Value::String(_))) {
        record.set_title(&property.text?);
    } else if entry.key == "tags" && json.is_none() {
        let tags = tags::of(&property)?;
        record.set_tags(&Vec::from_iter(tags.iter().map(String::as_str)));
    } else {
        let value = match (json, property.list) {
            (Some(json), _) => json,
            (None, Some(list)) => list.into(),
            (None, None) => property.text.filter(|text| !text.is_empty()).into(),
        };
        record.insert(entry.key.to_owned(), value);
    }
    Some(())
}
