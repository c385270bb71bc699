//! A source: something found or noted.

use std::{fmt, str::FromStr};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Field, Fields, FieldsExt, Kind, Role, Spec, fields, from_value};
use crate::{base::text, redact};

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "source",
    purpose: "a note, finding or code snippet worth keeping",
    body: "content",
    long_body: true,
    fields: &[
        Field::TITLE,
        Field::prose("content", "content"),
        Field::value("sourceType", "type")
            .with_role(Role::Subtype)
            .with_choices(|name| SourceType::from_str(name).map(drop))
            .filtered_by("type"),
        Field::prose("sourceUrl", "url").with_role(Role::Address),
        Field::prose("otherUrls", "other urls").with_role(Role::Address),
        Field::TAGS,
    ],
    schema: Source::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    identity: |fields| Some(content_hash(fields.text("content"))),
    absorb: |saved, new| Some(absorb(saved, new)),
    ..Spec::PLAIN
};

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Source {
    pub title: String,
    /// Markdown.
    pub content: String,
    #[serde(default)]
    pub source_type: SourceType,
    pub source_url: Option<String>,
    /// Further addresses that gave the same content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub other_urls: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum SourceType {
    WebSearch,
    FetchContent,
    #[default]
    UserSource,
    UserNews,
    CodeSnippet,
}

impl fmt::Display for SourceType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for SourceType {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        from_value(name.to_lowercase().into())
            .map_err(|error| anyhow::anyhow!(error.to_string().replace("variant", "source type")))
    }
}

fn tidy(source: &mut Source) -> Result<()> {
    fields::tidy_heading(&mut source.title, &mut source.tags)?;
    fields::tidy_optional(&mut source.source_url);
    ensure!(
        !source.content.trim().is_empty(),
        "content: must not be empty"
    );
    Ok(())
}

/// A hash that is blind to line ends, to space at the end of a line and to blank lines around the text.
pub fn content_hash(content: &str) -> blake3::Hash {
    let mut plain = String::with_capacity(content.len() + 1);
    for line in content
        .trim_end()
        .lines()
        .map(str::trim_end)
        .skip_while(|line| line.is_empty())
    {
        plain.extend([line, "\n"]);
    }
    blake3::hash(plain.as_bytes())
}

/// The saved source with the addresses and tags of its duplicate.
pub fn absorb(saved: &Fields, new: &Fields) -> Fields {
    let mut urls: Vec<&str> = Vec::new();
    for url in [saved, new]
        .into_iter()
        .flat_map(|fields| [vec![fields.text("sourceUrl")], fields.list("otherUrls")])
        .flatten()
    {
        if !url.is_empty() && !urls.contains(&url) {
            urls.push(url);
        }
    }
    let mut merged = saved.clone();
    merged.insert(
        "tags".into(),
        [saved.list("tags"), new.list("tags")].concat().into(),
    );
    merged.insert("sourceUrl".into(), urls.first().copied().into());
    merged.insert("otherUrls".into(), urls.get(1..).unwrap_or_default().into());
    merged
}

/// A title for text that came without one: its first line. Redaction comes first, since a cut could hide a secret from it.
pub fn title_from(content: &str) -> String {
    let head = redact::text(text::head(content, 16 * 1024));
    let mut lines = head
        .lines()
        .map(|line| line.trim_start_matches(['#', ' ']).trim());
    let line = lines.find(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
    text::clip(line.unwrap_or("Untitled"), 80)
}
