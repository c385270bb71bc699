//! A Markdown file, with or without front matter.

use std::path::Path;

use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::{
    entry::{self, Entry},
    full_name,
};
use crate::{
    base::{origin::Origin, text, time},
    kind::{self, Fields, FieldsExt, Kind, SIZE_LIMIT, source::SourceType},
};

/// The YAML parser takes quadratic time over nested brackets, so a block with more is taken as text.
const BRACKET_LIMIT: usize = 8192;

pub fn read(path: &Path, here: &Origin) -> Result<Entry> {
    let whole = text::read_file(path, SIZE_LIMIT + 64 * 1024)?;
    let (mut front, body) = front_matter(&whole).unwrap_or((Fields::new(), &whole));
    if let Some(kind) = front
        .text("kind")
        .parse::<Kind>()
        .ok()
        .filter(|_| front.contains_key("uid"))
    {
        front.insert(
            kind.body.into(),
            body.strip_suffix('\n').unwrap_or(body).into(),
        );
        return entry::read(front.into(), here, None);
    }
    let mut take = |names: &[&str], fits: fn(&str) -> bool| {
        let name = names.iter().find(|name| {
            front
                .get(**name)
                .is_some_and(|value| fits(&kind::display(value)))
        })?;
        front
            .shift_remove(*name)
            .as_ref()
            .map(kind::display)
            .filter(|text| !text.trim().is_empty())
    };
    let heading = body
        .lines()
        .find(|line| !line.trim().is_empty())
        .and_then(|line| line.strip_prefix("# "));
    let heading = heading
        .filter(|heading| !heading.trim().is_empty() && heading.len() <= 300)
        .map(str::to_owned);
    let modified = path
        .metadata()
        .and_then(|file| file.modified())
        .ok()
        .and_then(|time| Timestamp::try_from(time).ok());
    let created = take(&["createdAt", "created", "date"], |date| {
        time::parse(date, &TimeZone::UTC).is_ok()
    });
    let mut source = json!({
        "title": take(&["title"], |_| true).or(heading).or(path.file_stem().map(|stem| stem.to_string_lossy().into())),
        "tags": Vec::from_iter(take(&["tags"], |_| true)),
        "sourceUrl": take(&["sourceUrl", "source_url", "url"], |_| true),
        "sourceType": take(&["sourceType", "source_type"], |name| name.parse::<SourceType>().is_ok()).map(|name| name.to_lowercase()),
        "createdAt": created.or(modified.map(|time| time.to_string())),
    });
    // Front matter that we have no field for stays in the text.
    let content = if front.is_empty() && !body.trim().is_empty() {
        body
    } else {
        &whole
    };
    source["content"] = without_outer_blank_lines(content).into();
    entry::read(source, here, full_name(path).as_deref())
}

fn without_outer_blank_lines(text: &str) -> &str {
    let (first, last) = (text.len() - text.trim_start().len(), text.trim_end().len());
    let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..]
        .find('\n')
        .map_or(text.len(), |at| last + at + 1);
    text.get(start..end).unwrap_or_default()
}

fn front_matter(text: &str) -> Option<(Fields, &str)> {
    let rest = text
        .trim_start()
        .strip_prefix("---")?
        .trim_start_matches(' ')
        .strip_prefix('\n')?;
    let mut at = 0;
    let closing = rest
        .split_inclusive('\n')
        .inspect(|line| at += line.len())
        .find(|line| line.trim_end() == "---")?;
    let yaml = Some(&rest[..at - closing.len()])
        .filter(|yaml| yaml.matches(['[', '{']).count() <= BRACKET_LIMIT)?;
    match serde_norway::from_str(yaml).ok()? {
        Value::Object(front) => Some((front, &rest[at..])),
        _ => None,
    }
}
