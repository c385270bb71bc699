//! All the text that could be recovered from a folder's files.

use std::{io::Read, path::Path, process::Command};

use memchr::memmem;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The raw bytes, every zstd frame in them whether live or not, and the index's words, in lower case.
pub fn recoverable(folder: &Path) -> String {
    let mut all = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        // Another process reads it: closing a database file here would drop the locks of a store that a test holds open.
        let bytes = Command::new("cat")
            .arg(entry.path())
            .output()
            .unwrap()
            .stdout;
        for start in memmem::find_iter(&bytes, &ZSTD_MAGIC) {
            let _ = zstd::Decoder::new(&bytes[start..])
                .unwrap()
                .single_frame()
                .read_to_end(&mut all);
        }
        all.extend(bytes);
    }
    if folder.join("index/meta.json").exists() {
        all.extend(indexed_words(&folder.join("index")));
    }
    String::from_utf8_lossy(&all).to_lowercase()
}

fn indexed_words(folder: &Path) -> Vec<u8> {
    let (index, mut words) = (tantivy::Index::open_in_dir(folder).unwrap(), Vec::new());
    for segment in index.searchable_segments().unwrap() {
        let reader = tantivy::SegmentReader::open(&segment).unwrap();
        for (field, _) in index
            .schema()
            .fields()
            .filter(|(_, entry)| entry.is_indexed())
        {
            let inverted = reader.inverted_index(field).unwrap();
            let mut terms = inverted.terms().stream().unwrap();
            while terms.advance() {
                words.extend([terms.key(), b" "].concat());
            }
        }
    }
    words
}

/// Those of the words that can be recovered.
pub fn traces<'a>(folder: &Path, words: &[&'a str]) -> Vec<&'a str> {
    let all = recoverable(folder);
    words
        .iter()
        .copied()
        .filter(|word| all.contains(&word.to_lowercase()))
        .collect()
}
