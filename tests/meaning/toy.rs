//! A model that knows a few synonyms. Its network is one table, with a vector for each token.

use serde_json::{Map, json};

use crate::support::Sandbox;

const DIMENSIONS: usize = 256;
const SYNONYMS: [&[&str]; 5] = [
    &["release", "ship", "deploy"],
    &["car", "automobile", "vehicle"],
    &["holiday", "vacation"],
    &["password", "credential"],
    &["repair", "mend"],
];
/// So that a synonym outweighs the words around it.
const SYNONYM_LENGTH: f32 = 6.0;

pub struct Toy {
    pub network: Vec<u8>,
    pub tokenizer: String,
}

impl Toy {
    /// Another seed gives a model whose vectors have nothing to do with this one's.
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut vector = |length: f32| -> Vec<u8> {
            let values = (0..DIMENSIONS).map(|_| (random.f32() - 0.5) * length);
            values.flat_map(f32::to_le_bytes).collect()
        };
        let mut vocabulary = Map::new();
        let mut table: Vec<u8> = Vec::new();
        let mut define = |token: &str, vector: &[u8]| {
            vocabulary.insert(token.to_owned(), json!(vocabulary.len()));
            table.extend(vector);
        };
        for empty in ["[UNK]", "the", "a"] {
            define(empty, &vector(0.0));
        }
        for words in SYNONYMS {
            let shared = vector(SYNONYM_LENGTH);
            for word in words {
                define(word, &shared);
            }
        }
        // Any other word is known by its first two letters.
        for first in 'a'..='z' {
            define(&format!("##{first}"), &vector(0.0));
            for second in 'a'..='z' {
                define(&format!("{first}{second}"), &vector(1.0));
            }
        }
        let network = network(vocabulary.len(), &table);
        let tokenizer = json!({
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "Lowercase"},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": vocabulary},
        });
        Self {
            network,
            tokenizer: tokenizer.to_string(),
        }
    }

    /// Writes it to a folder, and names that in the settings.
    pub fn configure(&self, home: &Sandbox, folder: &str) {
        home.write(&format!("{folder}/model.onnx"), &self.network);
        home.write(&format!("{folder}/tokenizer.json"), &self.tokenizer);
        home.write(
            "data/config.toml",
            format!("[meaning]\nmodel = '~/{folder}'\n"),
        );
    }
}

/// A home whose settings name the toy. Meaning is still off.
pub fn home() -> Sandbox {
    let home = Sandbox::new();
    Toy::new(1).configure(&home, "toy");
    home
}

/// ONNX is Protocol Buffers, and these are the numbers of its fields.
fn network(tokens: usize, table: &[u8]) -> Vec<u8> {
    const FLOAT: usize = 1;
    let node = [
        bytes(1, b"table"),
        bytes(1, b"input_ids"),
        bytes(2, b"vectors"),
        bytes(4, b"Gather"),
    ];
    let tensor = [
        number(1, tokens),
        number(1, DIMENSIONS),
        number(2, FLOAT),
        bytes(8, b"table"),
        bytes(9, table),
    ];
    let graph = [
        bytes(1, &node.concat()),
        bytes(5, &tensor.concat()),
        bytes(11, &bytes(1, b"input_ids")),
        bytes(12, &bytes(1, b"vectors")),
    ];
    [
        number(1, 8),
        bytes(7, &graph.concat()),
        bytes(8, &number(2, 13)),
    ]
    .concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.len()), value].concat()
}

fn varint(mut value: usize) -> Vec<u8> {
    let mut encoded = Vec::new();
    while value >= 0x80 {
        encoded.push(value as u8 | 0x80);
        value >>= 7;
    }
    encoded.push(value as u8);
    encoded
}
