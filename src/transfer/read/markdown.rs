//! A Markdown file, with or without front matter.

use std::path::Path;

use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};

use super::{
    FILE_LIMIT,
    entry::{self, Entry},
    full_name,
};
use crate::{
    base::{markdown, origin::Origin, text, time},
    kind::{
        self, Fields, FieldsExt, Kind,
        source::{self, Source},
    },
    transfer::admit::Incoming,
};

/// The YAML parser takes quadratic time over nested brackets, so a block with more is taken as text.
const BRACKET_LIMIT: usize = 8192;

/// A longer heading is a paragraph that lost its line breaks, and makes a poor title.
const HEADING_LIMIT: usize = 300;

pub fn read(path: &Path, here: &Origin) -> Result<Entry> {
    let whole = text::read_file(path, FILE_LIMIT)?;
    let (mut front, body) = front_matter(&whole).unwrap_or((Fields::new(), &whole));
    if front.contains_key("uid")
        && let Ok(kind) = front.text("kind").parse::<Kind>()
    {
        let body = body.strip_suffix('\n').unwrap_or(body);
        front.insert(kind.body.into(), body.into());
        return entry::read(front.into(), here, None);
    }

    let as_text = |text: &str| Some(text.to_owned());
    let date = take(&mut front, &["createdAt", "created", "date"], |text| {
        time::parse(text, &TimeZone::system()).ok()
    });
    let title = take(&mut front, &["title"], as_text).filter(|title| !title.trim().is_empty());
    let tags = take(&mut front, &["tags"], as_text);
    let source_url = take(&mut front, &["sourceUrl", "source_url", "url"], as_text);
    let source_type = take(&mut front, &["sourceType", "source_type"], |text| {
        text.parse().ok()
    });
    // Front matter that we have no field for stays in the text.
    let content = if front.is_empty() && !body.trim().is_empty() {
        body
    } else {
        &whole
    };
    let source = Source {
        title: title.unwrap_or_else(|| fallback_title(body, path)),
        content: without_outer_blank_lines(content).to_owned(),
        source_type: source_type.unwrap_or_default(),
        source_url,
        tags: Vec::from_iter(tags),
        ..Source::default()
    };
    let origin = Origin {
        project: here.project.clone(),
        folder: here.folder.clone(),
        ..Origin::default()
    };
    let created_at = date.or_else(|| modified(path)).unwrap_or_else(time::now);
    let mut incoming = Incoming::new(source::KIND, kind::to_fields(source), origin, created_at)?;
    if let Some(file) = full_name(path) {
        incoming = incoming.found_in(&file);
    }
    Ok(Entry::Item(Box::new(incoming)))
}

/// Removes the first of the keys whose value can be read, and gives that value.
fn take<T>(front: &mut Fields, keys: &[&str], read: impl Fn(&str) -> Option<T>) -> Option<T> {
    for key in keys {
        if let Some(written) = front.get(*key)
            && let Some(value) = read(&kind::display(written))
        {
            front.shift_remove(*key);
            return Some(value);
        }
    }
    None
}

fn fallback_title(body: &str, path: &Path) -> String {
    match markdown::opening_heading(body) {
        Some(heading) if heading.len() <= HEADING_LIMIT => heading.to_owned(),
        _ => path.file_stem().unwrap_or_default().display().to_string(),
    }
}

fn modified(path: &Path) -> Option<Timestamp> {
    let time = path.metadata().ok()?.modified().ok()?;
    Timestamp::try_from(time).ok()
}

fn without_outer_blank_lines(text: &str) -> &str {
    let first_word = text.len() - text.trim_start().len();
    let start = text[..first_word].rfind('\n').map_or(0, |at| at + 1);
    let after_last_word = text.trim_end().len();
    let end = match text[after_last_word..].find('\n') {
        Some(at) => after_last_word + at + 1,
        None => text.len(),
    };
    text.get(start..end).unwrap_or_default()
}

/// The front matter's keys, and the text after it.
fn front_matter(text: &str) -> Option<(Fields, &str)> {
    let (opening, rest) = text.trim_start().split_once('\n')?;
    if opening.trim_end_matches(' ') != "---" {
        return None;
    }
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            let yaml = &rest[..length];
            if yaml.matches(['[', '{']).count() > BRACKET_LIMIT {
                return None;
            }
            let json: serde_json::Value = serde_norway::from_str(yaml).ok()?;
            return Some((json.as_object()?.clone(), &rest[length + line.len()..]));
        }
        length += line.len();
    }
    None
}
