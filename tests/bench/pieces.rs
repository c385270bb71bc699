//! Real text cut into sources, and queries drawn from it. The same folders always give the same ones.

use std::{
    collections::HashSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use flate2::read::GzDecoder;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

const PIECE_BYTES: usize = 4000;
/// Only the start of a file is used, so that a few huge generated ones do not make up the store.
const FILE_BYTES: u64 = 160_000;

pub struct Piece {
    pub title: String,
    pub text: String,
}

/// Distinct pieces of about 4 KB, cut at line ends, from the UTF-8 files in shuffled order.
pub fn cut(folders: &[PathBuf], count: usize) -> Result<Vec<Piece>> {
    let (mut pieces, mut seen) = (Vec::new(), HashSet::new());
    for file in shuffled_files(folders) {
        let (mut text, mut part) = (String::new(), 0);
        for line in read(file.path()).unwrap_or_default().split_inclusive('\n') {
            text.push_str(line);
            if text.len() < PIECE_BYTES {
                continue;
            }
            let text = std::mem::take(&mut text);
            part += 1;
            if text.len() < 2 * PIECE_BYTES && seen.insert(blake3::hash(text.as_bytes())) {
                pieces.push(Piece {
                    title: format!("{}, part {part}", file.file_name().display()),
                    text,
                });
            }
        }
        if pieces.len() >= count {
            break;
        }
    }
    ensure!(
        pieces.len() >= count,
        "the text gives {} pieces, and {count} are needed",
        pieces.len()
    );
    pieces.truncate(count);
    Ok(pieces)
}

fn shuffled_files(folders: &[PathBuf]) -> Vec<DirEntry> {
    let walk = folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
        .flatten();
    let mut files: Vec<_> = walk.filter(|entry| entry.file_type().is_file()).collect();
    Rng::with_seed(1).shuffle(&mut files);
    files
}

/// Whole Markdown files that have code, in shuffled order, to within a twentieth of `bytes`.
pub fn markdown(folders: &[PathBuf], bytes: usize) -> Result<String> {
    let mut joined = String::new();
    for file in shuffled_files(folders) {
        if file
            .path()
            .extension()
            .is_none_or(|extension| extension != "md")
        {
            continue;
        }
        let text = read(file.path()).unwrap_or_default();
        let fences = text.matches("\n```").count();
        if fences > 0 && fences.is_multiple_of(2) && joined.len() + text.len() <= bytes {
            joined.push_str(&text);
            joined.push_str("\n\n");
        }
        if joined.len() >= bytes - bytes / 20 {
            return Ok(joined);
        }
    }
    bail!("the folders have too little Markdown with code for {bytes} bytes")
}

fn read(path: &Path) -> Option<String> {
    let (file, mut bytes) = (File::open(path).ok()?, Vec::new());
    let is_packed = path.extension().is_some_and(|extension| extension == "gz");
    let reader: Box<dyn Read> = if is_packed {
        Box::new(GzDecoder::new(file))
    } else {
        Box::new(file)
    };
    reader.take(FILE_BYTES).read_to_end(&mut bytes).ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
}

/// Paragraphs of made-up words, a few of them common and most of them rare.
pub fn made_up(count: usize) -> Vec<Piece> {
    let mut random = Rng::with_seed(2);
    let vocabulary: Vec<String> = (0..50_000)
        .map(|_| {
            (0..random.usize(3..10))
                .map(|_| random.lowercase())
                .collect()
        })
        .collect();
    let mut line = || {
        let words = (0..10).map(|_| vocabulary[50_000f32.powf(random.f32()) as usize - 1].as_str());
        words.collect::<Vec<_>>().join(" ")
    };
    (0..count)
        .map(|_| Piece {
            title: line(),
            text: (0..56).map(|_| line() + "\n").collect(),
        })
        .collect()
}

pub fn json_lines(pieces: &[Piece]) -> String {
    pieces
        .iter()
        .map(|piece| format!("{}\n", json!({"title": piece.title, "content": piece.text})))
        .collect()
}

/// One, two and three neighbouring words in turn. Common words come up as often as they do in the text.
pub fn queries(pieces: &[Piece], count: usize) -> Vec<String> {
    let (mut random, mut queries) = (Rng::with_seed(3), Vec::new());
    let is_word = |word: &&str| {
        (3..=12).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    for _ in 0..1000 * count {
        let words: Vec<&str> = pieces[random.usize(..pieces.len())]
            .text
            .split(' ')
            .collect();
        let runs: Vec<_> = words
            .windows(queries.len() % 3 + 1)
            .filter(|run| run.iter().all(is_word))
            .collect();
        queries.extend(random.choice(runs).map(|run| run.join(" ")));
        if queries.len() == count {
            break;
        }
    }
    queries
}

pub fn every_50th_line_edited(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    for line in lines.iter_mut().step_by(50) {
        *line = "An edited line.";
    }
    lines.join("\n")
}
