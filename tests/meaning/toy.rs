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
        Self::with_lookup(seed, |_| node("Identity", &["input_ids"], "rows"))
    }

    /// For its last token it divides the least integer by -1, which overflows.
    pub fn that_panics_on_zz() -> Self {
        Self::with_lookup(1, |tokens| {
            [
                integer("tokens", tokens as i32),
                integer("least", i32::MIN),
                node("Sub", &["input_ids", "tokens"], "divisor"),
                node("Div", &["least", "divisor"], "quotient"),
                node("Min", &["input_ids", "quotient"], "rows"),
            ]
            .concat()
        })
    }

    /// Given the number of tokens, `lookup` is the part of the graph that turns `input_ids` into `rows` of the table.
    fn with_lookup(seed: u64, lookup: fn(usize) -> Vec<u8>) -> Self {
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
        let network = network(vocabulary.len(), &table, lookup(vocabulary.len()));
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
fn network(tokens: usize, table: &[u8], lookup: Vec<u8>) -> Vec<u8> {
    const FLOAT: usize = 1;
    let tensor = [
        number(1, tokens),
        number(1, DIMENSIONS),
        number(2, FLOAT),
        bytes(8, b"table"),
        bytes(9, table),
    ];
    let graph = [
        lookup,
        node("Gather", &["table", "rows"], "vectors"),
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

fn node(operator: &str, inputs: &[&str], output: &str) -> Vec<u8> {
    let mut fields = Vec::from_iter(inputs.iter().map(|input| bytes(1, input.as_bytes())));
    fields.extend([bytes(2, output.as_bytes()), bytes(4, operator.as_bytes())]);
    bytes(1, &fields.concat())
}

fn integer(name: &str, value: i32) -> Vec<u8> {
    const INT32: usize = 6;
    let tensor = [
        number(2, INT32),
        bytes(8, name.as_bytes()),
        bytes(9, &value.to_le_bytes()),
    ];
    bytes(5, &tensor.concat())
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
