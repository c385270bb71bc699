//! Makes a source of a note: which property means what, and what stands in for one that is missing.

use std::path::Path;

use jiff::{Timestamp, tz::TimeZone};

use super::{
    front_matter::{FrontMatter, Property},
    remark::{Cause, excerpt},
    tags,
};
use crate::{
    base::{
        markdown,
        time::{self, DateError},
    },
    kind::{
        TAG_LIMIT, TITLE_LIMIT,
        source::{Source, SourceType},
    },
    transfer::incoming::NoteFacts,
};

// Keys are compared in lower case, by their letters and digits alone. An earlier one is preferred.
const TITLE_KEYS: &[&str] = &["title"];
const TAG_KEYS: &[&str] = &["tags", "tag", "taxonomiestags"];
const TYPE_KEYS: &[&str] = &["sourcetype"];
const URL_KEYS: &[&str] = &["sourceurl", "url"];
/// These may name a book or a person, so they count only when they hold a web address.
const LINK_KEYS: &[&str] = &["source", "link"];
const CREATED_KEYS: &[&str] = &[
    "createdat",
    "created",
    "date",
    "datecreated",
    "createddate",
    "creationdate",
    "createdon",
    "createdtime",
    "createdate",
    "createtime",
    "creationtime",
    "ctime",
    "datetime",
    "publishdate",
    "publisheddate",
    "datepublished",
    "publishedat",
    "publishedon",
    "published",
    "pubdate",
    "pubdatetime",
    "posted",
];
const UPDATED_KEYS: &[&str] = &[
    "updatedat",
    "updated",
    "dateupdated",
    "updateddate",
    "updatedon",
    "lastupdated",
    "modifiedat",
    "modified",
    "datemodified",
    "modifieddate",
    "modificationdate",
    "lastmodified",
    "lastmodifiedat",
    "lastmod",
    "mtime",
];

/// A longer heading is a paragraph that lost its line breaks, and makes a poor title.
const HEADING_LIMIT: usize = 300;

pub struct Note {
    pub source: Source,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub facts: NoteFacts,
    pub remarks: Vec<Cause>,
}

/// The properties that no field has taken yet, and what was wrong with the others.
struct Reading {
    unused: Vec<Keyed>,
    remarks: Vec<Cause>,
    keeps_front_matter: bool,
}

struct Keyed {
    plain_key: String,
    property: Property,
}

struct Taken<T> {
    key: String,
    value: T,
}

/// Why a field did not take a property that has one of its keys.
enum Unused {
    /// It has no value, so nothing is lost with it.
    Blank,
    /// It means something else, as `published: true` does.
    OtherMeaning,
    Unreadable(Cause),
}

impl Note {
    pub fn read(whole: &str, path: &Path) -> Self {
        let front_matter = FrontMatter::of(whole);
        let body = front_matter.body;
        let mut reading = Reading::new(front_matter);
        let title = reading.take(TITLE_KEYS, title_of);
        let mut tags = Vec::new();
        while let Some(more) = reading.take_next(TAG_KEYS, tags_of) {
            tags.extend(more.value);
        }
        let source_type = reading.take(TYPE_KEYS, source_type_of);
        let mut source_url = reading.take(URL_KEYS, url_of);
        if source_url.is_some() {
            reading.remark_on_further(LINK_KEYS, web_address_of);
        } else {
            source_url = reading.take(LINK_KEYS, web_address_of);
        }
        let created = reading.take(CREATED_KEYS, date_of);
        let updated = reading.take(UPDATED_KEYS, date_of);

        reading.remark_on_unused();
        let is_all_read = reading.remarks.is_empty() && !reading.keeps_front_matter;
        let content = if is_all_read && !body.trim().is_empty() {
            body
        } else {
            whole
        };
        let stated_date = created.or_else(|| date_in_path(path));
        let created_at = stated_date
            .or(updated)
            .or_else(|| modified(path))
            .unwrap_or_else(time::now);
        let title = title.or_else(|| heading_as_title(body));
        Self {
            facts: NoteFacts {
                is_named_after_file: title.is_none(),
                states_date: stated_date.is_some(),
            },
            source: Source {
                title: title.unwrap_or_else(|| name_as_title(path)),
                content: without_outer_blank_lines(content).to_owned(),
                source_type: source_type.unwrap_or_default(),
                source_url,
                tags,
                ..Source::default()
            },
            created_at,
            updated_at: updated.unwrap_or(created_at).max(created_at),
            remarks: reading.remarks,
        }
    }
}

impl Reading {
    fn new(front_matter: FrontMatter) -> Self {
        let mut unused = Vec::new();
        for property in front_matter.properties.read {
            let mut plain_key = property.key.to_lowercase();
            plain_key.retain(char::is_alphanumeric);
            unused.push(Keyed {
                plain_key,
                property,
            });
        }
        Self {
            unused,
            remarks: front_matter.properties.problems,
            keeps_front_matter: front_matter.must_be_kept,
        }
    }

    /// The value of a field that has room for only one.
    fn take<T>(&mut self, keys: &[&str], read: fn(&Property) -> Result<T, Unused>) -> Option<T> {
        let first = self.take_next(keys, read)?;
        self.remark_on_further(keys, read);
        Some(first.value)
    }

    fn remark_on_further<T>(&mut self, keys: &[&str], read: fn(&Property) -> Result<T, Unused>) {
        while let Some(further) = self.take_next(keys, read) {
            let key = excerpt(&further.key);
            self.remarks.push(Cause::SecondValue { key });
        }
    }

    /// The first value that `read` accepts under one of the keys.
    fn take_next<T>(
        &mut self,
        keys: &[&str],
        read: fn(&Property) -> Result<T, Unused>,
    ) -> Option<Taken<T>> {
        for key in keys {
            let mut index = 0;
            while let Some(Keyed {
                plain_key,
                property,
            }) = self.unused.get(index)
            {
                if plain_key != key {
                    index += 1;
                    continue;
                }
                let outcome = read(property);
                if matches!(outcome, Err(Unused::OtherMeaning)) {
                    index += 1;
                    continue;
                }
                // A title is taken whole, and other values leave their comment behind.
                self.keeps_front_matter |= keys != TITLE_KEYS && has_comment(property);
                let key = self.unused.remove(index).property.key;
                match outcome {
                    Ok(value) => return Some(Taken { key, value }),
                    Err(Unused::Unreadable(cause)) => self.remarks.push(cause),
                    Err(Unused::Blank | Unused::OtherMeaning) => {}
                }
            }
        }
        None
    }

    fn remark_on_unused(&mut self) {
        let mut keys = Vec::new();
        for Keyed { property, .. } in &self.unused {
            let outer_key = property.key.split('.').next().unwrap_or_default();
            keys.push(excerpt(outer_key));
        }
        keys.dedup();
        if !keys.is_empty() {
            self.remarks.push(Cause::OtherKeys { keys });
        }
    }
}

fn has_comment(property: &Property) -> bool {
    let mut texts = property.text.iter().chain(property.list.iter().flatten());
    texts.any(|text| tags::without_comment(text) != text)
}

fn unreadable(property: &Property) -> Unused {
    Unused::Unreadable(Cause::UnreadableValue {
        key: excerpt(&property.key),
    })
}

fn is_blank(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// The one value of a property that is not free text. Obsidian may write it as a list of one.
fn single_value(property: &Property) -> Result<&str, Unused> {
    let text = match (property.list.as_deref(), &property.text) {
        (Some([]), _) => return Err(Unused::Blank),
        (Some([only]), _) => only,
        (_, Some(text)) => text,
        (_, None) => return Err(unreadable(property)),
    };
    let value = tags::without_comment(text.trim());
    if is_blank(value) {
        return Err(Unused::Blank);
    }
    Ok(value)
}

fn title_of(property: &Property) -> Result<String, Unused> {
    match property.text.as_deref().map(str::trim) {
        Some("" | "~") => Err(Unused::Blank),
        Some(title) if title.len() <= TITLE_LIMIT => Ok(title.to_owned()),
        _ => Err(unreadable(property)),
    }
}

fn tags_of(property: &Property) -> Result<Vec<String>, Unused> {
    if property.text.as_deref().is_some_and(is_blank) {
        return Err(Unused::Blank);
    }
    match tags::of(property) {
        Some(tags) if tags.iter().all(|tag| tag.len() <= TAG_LIMIT) => Ok(tags),
        _ => Err(unreadable(property)),
    }
}

fn source_type_of(property: &Property) -> Result<SourceType, Unused> {
    let name = single_value(property)?;
    name.parse().map_err(|_| unreadable(property))
}

fn url_of(property: &Property) -> Result<String, Unused> {
    let url = single_value(property)?;
    // In Hugo, `url: /about/` is the page's place in its own site.
    if url.starts_with('/') && property.key.eq_ignore_ascii_case("url") {
        return Err(Unused::OtherMeaning);
    }
    Ok(url.to_owned())
}

fn web_address_of(property: &Property) -> Result<String, Unused> {
    match single_value(property) {
        Ok(url) if url.starts_with("https://") || url.starts_with("http://") => Ok(url.to_owned()),
        _ => Err(Unused::OtherMeaning),
    }
}

fn date_of(property: &Property) -> Result<Timestamp, Unused> {
    let written = single_value(property)?;
    if matches!(&*written.to_lowercase(), "true" | "false" | "yes" | "no") {
        return Err(Unused::OtherMeaning);
    }
    time::parse_written(written, &TimeZone::system()).map_err(|error| {
        let key = excerpt(&property.key);
        let value = excerpt(written);
        Unused::Unreadable(match error {
            DateError::Ambiguous => Cause::AmbiguousDate { key, value },
            DateError::Unreadable => Cause::UnreadableDate { key, value },
        })
    })
}

/// Hugo and Zola keep a post with its pictures as `2014-04-21-walk/index.md`.
fn date_in_path(path: &Path) -> Option<Timestamp> {
    let mut name = path.file_stem()?;
    if name == "index" {
        name = path.parent()?.file_name()?;
    }
    time::date_in_name(name.to_str()?, &TimeZone::system())
}

fn modified(path: &Path) -> Option<Timestamp> {
    let time = path.metadata().ok()?.modified().ok()?;
    Timestamp::try_from(time).ok()
}

fn heading_as_title(body: &str) -> Option<String> {
    let heading = markdown::opening_heading(body)?;
    (heading.len() <= HEADING_LIMIT).then(|| heading.to_owned())
}

fn name_as_title(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

pub(super) fn without_outer_blank_lines(text: &str) -> &str {
    let first_word = text.len() - text.trim_start().len();
    let start = text[..first_word].rfind('\n').map_or(0, |at| at + 1);
    let after_last_word = text.trim_end().len();
    let end = match text[after_last_word..].find('\n') {
        Some(at) => after_last_word + at + 1,
        None => text.len(),
    };
    text.get(start..end).unwrap_or_default()
}
