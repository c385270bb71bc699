//! A source: something found or noted.

use std::{collections::HashSet, fmt, str::FromStr};

use anyhow::{Result, bail, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Choice, Field, Fields, FieldsExt, Format, Kind, Role, Spec, View, fields,
    view::{Contents, Detail},
};
use crate::{base::text, redact};

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "source",
    purpose: "a note, finding or code snippet worth keeping",
    body: "content",
    is_markdown,
    long_body: true,
    fields: &[
        Field::TITLE,
        Field::prose("content", "content"),
        TYPE,
        Field::prose("sourceUrl", "url").with_role(Role::Address),
        Field::prose("otherUrls", "other urls").with_role(Role::Address),
        Field::TAGS,
    ],
    view: Some(View {
        tab: "Sources",
        title: "newest sources",
        rank: 4,
        when_empty: "No source has been saved yet.",
        contents: Contents::Newest,
        detail: Detail::Arrival,
        quick_add: None,
    }),
    schema: Source::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    identity: |fields| Some(identity(fields)),
    merge_key: FieldsExt::title,
    merge: |saved, new| Some(combine(saved, new)),
    unite: combine,
    explain,
    ..Spec::PLAIN
};

pub const TYPE: Field = Field::value("sourceType", "type")
    .with_role(Role::Subtype)
    .with_format(Format::Choice(&[
        Choice::new("web_search", "web search"),
        Choice::new("fetch_content", "page"),
        Choice::new("page_summary", "page summary"),
        Choice::new("user_source", "note"),
        Choice::new("user_news", "news"),
        Choice::new("code_snippet", "snippet"),
    ]))
    .filtered_by("type");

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
    PageSummary,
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
        match TYPE.choice(name) {
            Some(choice) => fields::from_value(choice.name.into()),
            None => bail!(
                "unknown source type `{}`; write {}",
                text::clip(&redact::text(name), 60),
                TYPE.choices_in_words()
            ),
        }
    }
}

/// A snippet with no fence in it is all code.
fn is_markdown(fields: &Fields) -> bool {
    let is_fence = |event| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    };
    fields.text("sourceType") != SourceType::CodeSnippet.to_string()
        || pulldown_cmark::Parser::new(fields.text("content")).any(is_fence)
}

/// Whether it is what a model said about a page, and not the page.
fn is_summary(fields: &Fields) -> bool {
    fields.text("sourceType") == "page_summary"
}

/// A summary is the same thing only as an equal summary of the same address, so it never merges with a page.
fn identity(fields: &Fields) -> blake3::Hash {
    let content = content_hash(fields.text("content"));
    if !is_summary(fields) {
        return content;
    }
    blake3::hash(format!("summary {content} {}", fields.text("sourceUrl")).as_bytes())
}

fn explain(fields: &Fields) -> Vec<(&'static str, String)> {
    if !is_summary(fields) {
        return Vec::new();
    }
    let caution = "A model wrote this about the page. It is not the page's own text.";
    vec![("caution", caution.to_owned())]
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
    for line in content.trim_end().lines() {
        let line = line.trim_end();
        if line.is_empty() && plain.is_empty() {
            continue;
        }
        plain.push_str(line);
        plain.push('\n');
    }
    blake3::hash(plain.as_bytes())
}

/// The first source, with the addresses and tags of both.
pub fn combine(first: &Fields, second: &Fields) -> Fields {
    let mut addresses = [KIND.addresses(first), KIND.addresses(second)].concat();
    let mut seen = HashSet::new();
    addresses.retain(|address| seen.insert(*address));
    let others = addresses.get(1..).unwrap_or_default();

    let mut combined = fields::with_tags_of_both(first, second);
    combined.insert("sourceUrl".into(), addresses.first().copied().into());
    combined.insert("otherUrls".into(), others.into());
    combined
}

/// Whether it is a fetched page that stands for a single address.
pub fn is_single_page(fields: &Fields) -> bool {
    fields.text("sourceType") == "fetch_content" && fields.list("otherUrls").is_empty()
}

/// A title for text that came without one: its first line. Redaction comes first, since a cut could hide a secret from it.
pub fn title_from(content: &str) -> String {
    let head = redact::text(text::head(content, 16 * 1024));
    for line in head.lines() {
        let line = line.trim_start_matches(['#', ' ']).trim();
        if line.contains(char::is_alphanumeric) && !line.starts_with("```") {
            return text::clip(line, 80);
        }
    }
    "Untitled".to_owned()
}
