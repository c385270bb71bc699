//! A text that a program has put up for review and is waiting for. It is only ever a draft, and only `gate` makes one.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Field, Fields, FieldsExt, Kind, Operation, Spec, fields,
    source::{self, Source},
    to_fields,
};
use crate::redact;

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "text",
    purpose: "a text that another program will use exactly as written. A mask such as [REDACTED-1] stands for a secret: leave each as it is, and never copy one",
    body: "content",
    is_markdown,
    long_body: true,
    fields: &[
        Field::TITLE,
        Field::prose("content", "content"),
        Field::value("markdown", "markdown").hidden(),
        Field::TAGS,
    ],
    schema: Text::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    ..Spec::PLAIN
};

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    pub title: String,
    /// The whole text.
    pub content: String,
    /// It is shown rendered. The caller says so, and no revision can.
    #[serde(default)]
    #[schemars(skip)]
    pub markdown: bool,
    #[serde(default)]
    pub tags: Vec<String>,
}

fn tidy(text: &mut Text) -> Result<()> {
    fields::tidy_heading(&mut text.title, &mut text.tags)?;
    ensure!(
        !text.content.trim().is_empty(),
        "content: must not be empty"
    );
    Ok(())
}

pub fn is_markdown(fields: &Fields) -> bool {
    fields.get("markdown").is_some_and(|value| value == true)
}

pub fn set_markdown(fields: &mut Fields, is_markdown: bool) {
    fields.insert("markdown".into(), is_markdown.into());
}

pub fn content(fields: &Fields) -> &str {
    fields.text("content")
}

pub fn set_content(fields: &mut Fields, content: String) {
    fields.insert("content".into(), content.into());
}

/// The source that keeps an accepted text in the library. Nobody can put its secrets back there.
pub fn to_source(fields: &Fields) -> Operation {
    let source = Source {
        title: redact::masks_as_markers(fields.title()),
        content: redact::masks_as_markers(content(fields)),
        tags: fields.tags().into_iter().map(str::to_owned).collect(),
        ..Source::default()
    };
    Operation::create(source::KIND, to_fields(source))
}
