//! The fields of the index, and what goes into them for an item or a pending draft.

use std::sync::LazyLock;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;
use tantivy::{
    TantivyDocument,
    schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{RawTokenizer, Token, TokenStream, Tokenizer, TokenizerManager},
};

use super::{query, words::Words};
use crate::{
    base::{id::Id, origin::Origin},
    kind::{Fields, FieldsExt, Kind},
    store::{Bodies, Store},
};

/// Raise it whenever the fields or the cutting of words change: an index of another format is rebuilt.
pub const FORMAT: u32 = 2;

pub const ID: Field = Field::from_field_id(0);
const CREATED: Field = Field::from_field_id(1);
/// Everything that can be searched, with positions.
pub const TEXT: Field = Field::from_field_id(2);
/// The title and tags once more, for their weight.
pub const TITLE: Field = Field::from_field_id(3);
pub const LABEL: Field = Field::from_field_id(4);
/// The label of a pending draft.
pub const UNREVIEWED: &str = "unreviewed";

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let text = |tokenizer: &str, option: IndexRecordOption| {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(tokenizer)
            .set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(option.has_freq()))
    };
    let mut schema = Schema::builder();
    schema.add_i64_field("id", INDEXED | FAST);
    schema.add_i64_field("created", FAST);
    schema.add_text_field(
        "text",
        text("words", IndexRecordOption::WithFreqsAndPositions),
    );
    schema.add_text_field("title", text("words", IndexRecordOption::WithFreqs));
    schema.add_text_field("label", text("raw", IndexRecordOption::Basic));
    schema.build()
});

pub fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::new();
    // tantivy looks up "default" even for a field of numbers.
    ["raw", "default"]
        .into_iter()
        .for_each(|name| tokenizers.register(name, RawTokenizer::default()));
    tokenizers.register("words", WordTokenizer(Token::default()));
    tokenizers
}

/// An item or a pending draft: whatever search knows under an id.
pub struct Findable {
    pub id: Id,
    pub kind: Kind,
    pub fields: Fields,
    pub origin: Origin,
    pub created_at: Timestamp,
    pub unreviewed: bool,
}

impl Findable {
    pub fn load(store: &Store, id: Id) -> Result<Option<Self>> {
        store.read(|| {
            if let Some(item) = store.item(id, Bodies::With)? {
                let (kind, created_at) = (item.kind, item.created_at);
                return Ok(Some(Self {
                    id,
                    kind,
                    fields: item.fields,
                    origin: item.origin,
                    created_at,
                    unreviewed: false,
                }));
            }
            Ok(store
                .draft(id)?
                .filter(|draft| draft.is_pending())
                .map(|draft| {
                    let (kind, mut fields) = (draft.operation.kind, draft.operation.input);
                    fields.insert("title".into(), draft.title.into());
                    Self {
                        id,
                        kind,
                        fields,
                        origin: draft.origin,
                        created_at: draft.created_at,
                        unreviewed: true,
                    }
                }))
        })
    }

    pub fn body(&self) -> &str {
        self.fields.text(self.kind.body)
    }

    pub(super) fn document(&self) -> TantivyDocument {
        let mut document = TantivyDocument::with_capacity(self.body().len() + 1024);
        let tags = self.fields.list("tags");
        document.add_i64(ID, self.id.0);
        document.add_i64(CREATED, self.created_at.as_millisecond());
        std::iter::once(self.fields.title())
            .chain(tags.iter().copied())
            .for_each(|text| document.add_text(TITLE, text));
        for label in query::labels(
            self.kind,
            self.fields.text("sourceType"),
            tags,
            &self.origin,
        ) {
            document.add_text(LABEL, label);
        }
        if self.unreviewed {
            document.add_text(LABEL, UNREVIEWED);
        }
        add_prose(&mut document, &self.fields);
        document
    }
}

/// Adds every field that a person wrote, leaving out times and values from a fixed list.
fn add_prose(document: &mut TantivyDocument, fields: &Fields) {
    let is_prose = |name: &str| {
        !name.ends_with("At") && !["sourceType", "status", "schedule", "timeZone"].contains(&name)
    };
    for (_, value) in fields.iter().filter(|(name, _)| is_prose(name)) {
        for value in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            match value {
                Value::String(text) => document.add_text(TEXT, text),
                Value::Object(child) => add_prose(document, child),
                _ => {}
            }
        }
    }
}

#[derive(Clone)]
struct WordTokenizer(Token);

struct WordStream<'a> {
    words: Words<'a>,
    token: &'a mut Token,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        WordStream {
            words: Words::new(text),
            token: &mut self.0,
        }
    }
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        self.words
            .next(&mut self.token.text)
            .map(|word| self.token.position = word.position)
            .is_some()
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
