//! How version 0.1.0 read a note.
//!
//! A store knows the notes that 0.1.0 imported only by a hash of what it made of them. Reading a file in the same way
//! finds that hash again, so that the note is not imported twice, nor brought back after it was deleted. Nothing that
//! is read here is stored, and none of it may be improved.

use std::path::Path;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::note::without_outer_blank_lines;
use crate::{
    base::time,
    kind::{self, Fields, source::Source},
    transfer::incoming::Incoming,
};

/// What version 0.1.0 made of a note, where that differs from today's reading.
pub fn reading_of(note: &Incoming) -> Option<Incoming> {
    let written = note.written.as_ref()?;
    let kind = note.content.kind();
    let fields = kind::to_fields(read(&written.text, &written.path));
    if fields == *note.content.fields() {
        return None;
    }
    let reading = Incoming::new(kind, fields, note.origin.clone(), note.created_at).ok()?;
    if reading.content.fields() == note.content.fields() {
        return None;
    }
    Some(reading.found_in(&note.file.as_ref()?.path))
}

fn read(exact: &str, path: &Path) -> Source {
    let whole = exact.replace("\r\n", "\n");
    let (mut front, body) = front_matter(&whole).unwrap_or((Fields::new(), &whole));
    let non_blank = |text: &str| Some(text.to_owned()).filter(|text| !text.trim().is_empty());
    let any_text = |text: &str| Some(non_blank(text));
    take(&mut front, &["createdAt", "created", "date"], |text| {
        time::parse(text, &TimeZone::UTC).ok()
    });
    let title = take(&mut front, &["title"], any_text).flatten();
    let tags = take(&mut front, &["tags"], any_text).flatten();
    let source_url = take(&mut front, &["sourceUrl", "source_url", "url"], any_text).flatten();
    let source_type = take(&mut front, &["sourceType", "source_type"], |text| {
        text.parse().ok()
    });
    let content = if front.is_empty() && !body.trim().is_empty() {
        body
    } else {
        &whole
    };
    Source {
        title: title.unwrap_or_else(|| fallback_title(body, path)),
        content: without_outer_blank_lines(content).to_owned(),
        source_type: source_type.unwrap_or_default(),
        source_url,
        tags: tags
            .iter()
            .flat_map(|tags| tags.split(','))
            .map(|tag| tag.trim().to_owned())
            .collect(),
        ..Source::default()
    }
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
    let first_line = body.lines().find(|line| !line.trim().is_empty());
    match first_line.and_then(|line| line.strip_prefix("# ")) {
        Some(heading) if !heading.trim().is_empty() && heading.len() <= 300 => heading.to_owned(),
        _ => path.file_stem().unwrap_or_default().display().to_string(),
    }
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
            if yaml.matches(['[', '{']).count() > 8192 {
                return None;
            }
            let Ok(Value::Object(front)) = serde_norway::from_str(yaml) else {
                return None;
            };
            return Some((front, &rest[length + line.len()..]));
        }
        length += line.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The titles are those that 0.1.0 stored.
    #[test]
    fn a_note_is_misread_as_it_was() {
        for (note, title, keeps_front_matter) in [
            ("---\ntitle: Fix #12\n---\ntext", "Fix", false),
            ("---\r\ntitle: 1.10\r\n---\r\ntext", "1.1", false),
            ("---\ntitle: a: b\n---\ntext", "name", true),
            ("---\ntitle: A\ndate: 2022/09/20\n---\ntext", "A", true),
            ("+++\ntitle = 'A'\n+++\ntext", "name", true),
            ("# Heading #\ntext", "Heading #", true),
        ] {
            let source = read(note, Path::new("name.md"));
            assert_eq!(source.title, title);
            assert_eq!(
                source.content,
                if keeps_front_matter { note } else { "text" }
            );
        }
    }
}
