//! The fields of the index, and what goes into them for an item or a pending draft.

use std::sync::LazyLock;

use serde_json::Value;
use tantivy::{
    TantivyDocument,
    schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{RawTokenizer, Token, TokenStream, Tokenizer, TokenizerManager},
};

use crate::{
    kind::{Fields, FieldsExt, Kind},
    search::{filter, findable::Findable, options, words::Words},
};

/// Raise it whenever the fields or the cutting of words change: an index of another format is rebuilt.
pub const FORMAT: u32 = 5;

// These are numbered in the order in which `SCHEMA` adds them.
pub const ID: Field = Field::from_field_id(0);
const CREATED: Field = Field::from_field_id(1);
/// Everything that can be searched, with positions.
pub const TEXT: Field = Field::from_field_id(2);
/// The title and tags once more, for their weight.
pub const TITLE: Field = Field::from_field_id(3);
/// What filters test, such as `kind:todo`, and the options of the commands in the text.
pub const LABEL: Field = Field::from_field_id(4);

pub const ID_COLUMN: &str = "id";
pub const CREATED_COLUMN: &str = "created";

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    use IndexRecordOption::{Basic, WithFreqs, WithFreqsAndPositions};
    let mut schema = Schema::builder();
    schema.add_i64_field(ID_COLUMN, INDEXED | FAST);
    schema.add_i64_field(CREATED_COLUMN, FAST);
    schema.add_text_field("text", text_options("words", WithFreqsAndPositions));
    schema.add_text_field("title", text_options("words", WithFreqs));
    schema.add_text_field("label", text_options("raw", Basic));
    schema.build()
});

fn text_options(tokenizer: &str, record: IndexRecordOption) -> TextOptions {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(tokenizer)
        .set_index_option(record)
        .set_fieldnorms(record.has_freq());
    TextOptions::default().set_indexing_options(indexing)
}

pub fn document(found: &Findable) -> TantivyDocument {
    let mut document = TantivyDocument::with_capacity(found.body().len() + 1024);
    document.add_i64(ID, found.id.0);
    document.add_i64(CREATED, found.created_at.as_millisecond());
    document.add_text(TITLE, found.fields.title());
    for tag in found.fields.tags() {
        document.add_text(TITLE, tag);
    }
    for label in filter::labels_of(found) {
        document.add_text(LABEL, label);
    }
    add_searchable_fields(&mut document, found.kind, &found.fields);
    document
}

fn add_searchable_fields(document: &mut TantivyDocument, kind: Kind, fields: &Fields) {
    for (name, value) in fields {
        if kind.field(name).is_some_and(|field| field.is_searchable) {
            add_value(document, kind, value);
        }
    }
}

fn add_value(document: &mut TantivyDocument, kind: Kind, value: &Value) {
    match value {
        Value::String(text) => {
            document.add_text(TEXT, text);
            for label in options::labels_in(text) {
                document.add_text(LABEL, label);
            }
        }
        Value::Array(values) => {
            for value in values {
                add_value(document, kind, value);
            }
        }
        Value::Object(child) => add_searchable_fields(document, kind, child),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

pub fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::new();
    // tantivy looks up "default" even for a field of numbers.
    tokenizers.register("default", RawTokenizer::default());
    tokenizers.register("raw", RawTokenizer::default());
    tokenizers.register("words", WordTokenizer::default());
    tokenizers
}

/// Lets tantivy cut text with [`Words`].
#[derive(Clone, Default)]
struct WordTokenizer {
    token: Token,
}

struct WordStream<'a> {
    words: Words<'a>,
    token: &'a mut Token,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        WordStream {
            words: Words::new(text),
            token: &mut self.token,
        }
    }
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        let Some(word) = self.words.next(&mut self.token.text) else {
            return false;
        };
        self.token.position = word.position;
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
