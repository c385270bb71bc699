//! How often redaction changes real documentation and source code. It prints each hit, for a reader to judge.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use drafts_tui::redact;

const EXTENSIONS: &str =
    "md rst txt html rs py js ts mjs c h go rb sh toml yaml yml json ini cfg conf xml gz";
/// The most text taken from one folder, and from one file.
const FOLDER_BYTES: usize = 25_000_000;
const FILE_BYTES: u64 = 300_000;

pub fn run(folders: &[PathBuf]) -> Result<()> {
    ensure!(!folders.is_empty(), "name at least one folder of text");
    println!(
        "| Folder | Files | MB | Lines | Values redacted | Per million lines | MB/s |\n|---|---|---|---|---|---|---|"
    );
    for folder in folders {
        let (mut files, mut bytes, mut lines, mut hits, mut seconds) = (0, 0, 0, 0, 0.0);
        for (path, text) in sample(folder) {
            let start = Instant::now();
            let found = redact::find(&text);
            seconds += start.elapsed().as_secs_f64();
            for secret in &found {
                let line = text[..secret.start]
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default()
                    .trim_start();
                let before: String = line
                    .chars()
                    .skip(line.chars().count().saturating_sub(50))
                    .collect();
                let value: String = text[secret.clone()].chars().take(50).collect();
                eprintln!("{}: {before}«{}»", path.display(), value.escape_debug());
            }
            (files, bytes, lines, hits) = (
                files + 1,
                bytes + text.len(),
                lines + text.lines().count(),
                hits + found.len(),
            );
            if bytes >= FOLDER_BYTES {
                break;
            }
        }
        ensure!(files > 0, "{} holds no text", folder.display());
        let (megabytes, rate) = (bytes as f64 / 1e6, hits as f64 * 1e6 / lines as f64);
        let speed = megabytes / seconds;
        println!(
            "| {} | {files} | {megabytes:.1} | {lines} | {hits} | {rate:.0} | {speed:.0} |",
            folder.display()
        );
    }
    Ok(())
}

/// The folder's text files in a seeded random order, so that no one package fills the sample.
fn sample(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let is_text = |path: &PathBuf| {
        path.extension()
            .is_some_and(|own| EXTENSIONS.split(' ').any(|one| own == one))
    };
    let found = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let mut paths: Vec<PathBuf> = found
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .filter(is_text)
        .collect();
    fastrand::Rng::with_seed(3).shuffle(&mut paths);
    paths.into_iter().filter_map(|path| {
        let file = fs::File::open(&path).ok()?;
        let source: Box<dyn Read> = if path.extension()? == "gz" {
            Box::new(flate2::read::GzDecoder::new(file))
        } else {
            Box::new(file)
        };
        let mut text = String::new();
        source.take(FILE_BYTES).read_to_string(&mut text).ok()?;
        Some((path, text))
    })
}
