//! Turns text into a model's tokens.
//!
//! Building a tokenizer for a whole vocabulary takes longer than all the rest of a search. A text can only be cut into
//! pieces that occur in it, so for a query one is built from those few, and gives the same tokens.

use std::{fs, path::Path};

use serde_json::{Map, Value};
use tokenizers::{EncodeOptions, TruncationParams, pipeline::normalize_all};
use unicode_normalization::char::is_combining_mark;

use super::Problem;

/// The most that BERT and its relatives can read.
const TOKEN_LIMIT: usize = 512;
/// A word that falls into pieces shorter than this is only being spelled out.
const BYTES_PER_KNOWN_PIECE: usize = 3;

pub struct Tokenizer(tokenizers::Tokenizer);

/// How well a model knows a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Familiarity {
    /// Keyboard noise, a hash, or a word in a script that it has not learnt.
    Unknown,
    /// A rarer word or a name, but also a typo or a word that is made up.
    InPieces,
    /// An everyday word, which is spelled right.
    Whole,
}

/// What gives a tokenizer for each query.
pub enum QueryTokenizer {
    WordPiece(WordPiece),
    Whole(Tokenizer),
}

pub struct WordPiece {
    /// `tokenizer.json`, with only the special tokens left in its vocabulary.
    description: Value,
    pieces: Map<String, Value>,
    /// What marks a piece that does not begin a word.
    prefix: String,
    /// Built from `description`, for its normalizers.
    bare: Tokenizer,
}

impl Tokenizer {
    pub fn load(file: &Path) -> Result<Self, Problem> {
        tokenizers::from_file(file)
            .map(Self)
            .map_err(Problem::unusable)
    }

    fn from_description(description: &Value) -> Result<Self, Problem> {
        let built = tokenizers::from_str(&description.to_string());
        built.map(Self).map_err(Problem::unusable)
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<u32>, Problem> {
        self.encode(text, EncodeOptions::default())
    }

    pub fn familiarity(&self, word: &str) -> Result<Familiarity, Problem> {
        let mut pieces = 0;
        for token in self.encode(word, EncodeOptions::no_specials())? {
            match self.0.id_to_token(token).as_deref() {
                Some("[UNK]" | "<unk>") => return Ok(Familiarity::Unknown),
                // SentencePiece's mark for the start of a word.
                Some("▁") => {}
                _ => pieces += 1,
            }
        }
        let has_long_pieces = word.len() >= pieces * BYTES_PER_KNOWN_PIECE;
        Ok(if pieces == 1 {
            Familiarity::Whole
        } else if has_long_pieces && !is_spelled_out(word, pieces) {
            Familiarity::InPieces
        } else {
            Familiarity::Unknown
        })
    }

    /// False if most of the text is in a script that the model has not learnt. It gives all such texts much the same vector.
    pub fn can_read(&self, text: &str) -> Result<bool, Problem> {
        let mut all_bytes = 0;
        let mut unknown_bytes = 0;
        for word in text.split(|it: char| !it.is_alphanumeric() && !is_combining_mark(it)) {
            all_bytes += word.len();
            if !word.is_ascii() && self.familiarity(word)? == Familiarity::Unknown {
                unknown_bytes += word.len();
            }
        }
        Ok(2 * unknown_bytes <= all_bytes)
    }

    fn encode(&self, text: &str, options: EncodeOptions) -> Result<Vec<u32>, Problem> {
        let options = options
            .without_padding()
            .with_truncation(TruncationParams::new(TOKEN_LIMIT));
        let encodings = self.0.encode(text, &options).wait();
        let encodings = encodings.map_err(Problem::unusable)?;
        Ok(encodings
            .iter()
            .flat_map(|one| one.ids())
            .copied()
            .collect())
    }
}

impl QueryTokenizer {
    pub fn load(file: &Path) -> Result<Self, Problem> {
        let source = fs::read_to_string(file).map_err(Problem::unusable)?;
        if !source.contains("\"WordPiece\"") {
            return Tokenizer::load(file).map(Self::Whole);
        }
        let description: Value = serde_json::from_str(&source).map_err(Problem::unusable)?;
        if description["model"]["vocab"].is_object() && description["model"]["merges"].is_null() {
            WordPiece::new(description).map(Self::WordPiece)
        } else {
            Tokenizer::load(file).map(Self::Whole)
        }
    }

    /// Lends `work` a tokenizer that is good for this text and for any part of it.
    pub fn with_tokenizer_for<T>(
        &self,
        text: &str,
        work: impl FnOnce(&Tokenizer) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        match self {
            Self::WordPiece(vocabulary) => work(&vocabulary.tokenizer_for(text)?),
            Self::Whole(tokenizer) => work(tokenizer),
        }
    }
}

impl WordPiece {
    fn new(mut description: Value) -> Result<Self, Problem> {
        let Value::Object(pieces) = description["model"]["vocab"].take() else {
            return Err(Problem::unusable("the tokenizer has no vocabulary"));
        };
        let added = description["added_tokens"].as_array().into_iter().flatten();
        let mut special: Vec<&Value> = added.map(|token| &token["content"]).collect();
        special.push(&description["model"]["unk_token"]);
        let mut kept = Map::new();
        for name in special.into_iter().filter_map(Value::as_str) {
            // An added token that the vocabulary lacks is numbered by the vocabulary's size, which is about to change.
            let id = pieces
                .get(name)
                .cloned()
                .or_else(|| added_id(&description, name));
            kept.extend(id.map(|id| (name.to_owned(), id)));
        }
        description["model"]["vocab"] = kept.into();
        let prefix = description["model"]["continuing_subword_prefix"].as_str();
        Ok(Self {
            prefix: prefix.unwrap_or("##").to_owned(),
            bare: Tokenizer::from_description(&description)?,
            description,
            pieces,
        })
    }

    fn tokenizer_for(&self, text: &str) -> Result<Tokenizer, Problem> {
        let normal = normalize_all(self.bare.0.get_normalizers(), text);
        let normal = normal.map_err(Problem::unusable)?;
        let mut description = self.description.clone();
        for (piece, id) in &self.pieces {
            if normal.contains(piece.strip_prefix(&self.prefix).unwrap_or(piece)) {
                description["model"]["vocab"][piece] = id.clone();
            }
        }
        Tokenizer::from_description(&description)
    }
}

/// One letter of Japanese or Hindi has the bytes of a known piece. Only Chinese characters and Korean syllables are
/// meant to be pieces by themselves.
fn is_spelled_out(word: &str, pieces: usize) -> bool {
    let stands_alone = |it: char| matches!(it, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    let letters = word.chars().filter(|it| !is_combining_mark(*it)).count();
    pieces >= letters && !word.contains(stands_alone)
}

fn added_id(description: &Value, name: &str) -> Option<Value> {
    let added = description["added_tokens"].as_array()?;
    let token = added.iter().find(|token| token["content"] == name)?;
    Some(token["id"].clone())
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::{
        Familiarity::{InPieces, Unknown, Whole},
        Tokenizer, WordPiece,
    };

    #[test]
    fn the_pieces_in_a_text_cut_it_as_the_whole_vocabulary_does() {
        let pieces =
            "[UNK] ship ##ping ##p ##ing cafe x ##q ##z ? 東 un ##used あ ##め ##めん ##あ";
        let vocabulary: Map<String, Value> = (pieces.split(' ').zip(0..))
            .map(|(piece, id)| (piece.to_owned(), json!(id)))
            .collect();
        let description = json!({
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
                "strip_accents": null, "lowercase": true},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": vocabulary},
        });
        let text = "SHIPPING Café? xqz 東京 shi\u{200b}p";
        let whole = Tokenizer::from_description(&description).unwrap();
        let few = WordPiece::new(description)
            .unwrap()
            .tokenizer_for(text)
            .unwrap();
        assert_eq!(few.tokens(text).unwrap(), [1, 2, 5, 9, 6, 7, 8, 10, 0, 1]);
        assert_eq!(few.tokens(text), whole.tokens(text));
        let known = ["ship", "SHIPPING", "xqz", "京"].map(|word| few.familiarity(word).unwrap());
        assert_eq!(known, [Whole, InPieces, Unknown, Unknown]);
        let readable = ["あめあ", "あめんあ", "東東", "xqz", "京京 ship"]
            .map(|text| whole.can_read(text).unwrap());
        assert_eq!(readable, [false, true, true, true, false]);
    }
}
