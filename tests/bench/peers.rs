//! The other tools, on the same text and the same queries.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use rusqlite::Connection;

use crate::{
    pieces::Piece,
    timing::{self, median, timed},
};

/// Writes the pieces to `folder/text`, for the tools that read files.
pub fn write_files(folder: &Path, pieces: &[Piece]) -> Result<()> {
    for (number, piece) in pieces.iter().enumerate() {
        let shelf = folder.join(format!("text/{}", number / 1000));
        fs::create_dir_all(&shelf)?;
        fs::write(
            shelf.join(format!("{number}.md")),
            format!("# {}\n\n{}", piece.title, piece.text),
        )?;
    }
    Ok(())
}

pub fn is_installed(program: &str) -> bool {
    which::which(program)
        .inspect_err(|_| eprintln!("{program} is not on the PATH, and is left out"))
        .is_ok()
}

pub fn rg(folder: &Path, queries: &[String]) -> Result<f64> {
    median(queries, |query| {
        timing::process(
            Command::new("rg")
                .args(["-il", query])
                .arg(folder.join("text")),
        )
    })
}

/// The time to index, and of a median search.
pub fn qmd(folder: &Path, queries: &[String]) -> Result<(f64, f64)> {
    let run = |args: &[&str]| {
        let mut command = Command::new("qmd");
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", folder.join("qmd"));
        timing::process(command.args(args).current_dir(folder))
    };
    let indexing = run(&["collection", "add", "text", "--name", "text"])?;
    Ok((
        indexing,
        median(queries, |query| run(&["search", query, "-n", "20"]))?,
    ))
}

/// The time of the bare query for each keystroke: porter stems, every word a prefix, the best 20 by BM25.
pub fn fts5(folder: &Path, pieces: &[Piece], queries: &[String]) -> Result<Vec<f64>> {
    let database = Connection::open(folder.join("fts5.db"))?;
    database.execute_batch(
        "PRAGMA synchronous = OFF; CREATE VIRTUAL TABLE pieces USING fts5(title, text, tokenize = porter); BEGIN",
    )?;
    let mut insert = database.prepare("INSERT INTO pieces VALUES (?, ?)")?;
    pieces
        .iter()
        .try_for_each(|piece| insert.execute([&piece.title, &piece.text]).map(drop))?;
    database.execute_batch("COMMIT")?;
    let mut select =
        database.prepare("SELECT rowid FROM pieces WHERE pieces MATCH ? ORDER BY rank LIMIT 20")?;
    let keystrokes = queries
        .iter()
        .flat_map(|query| (1..=query.len()).map(|typed| &query[..typed]));
    let time = |typed: &str| {
        let terms: Vec<String> = typed
            .split_whitespace()
            .map(|word| format!("\"{word}\"*"))
            .collect();
        timed(|| {
            Ok(select
                .query_map([terms.join(" ")], |row| row.get(0))?
                .collect::<Result<Vec<i64>, _>>()?)
        })
    };
    keystrokes.map(time).collect()
}

/// One row in a plain table, synced, after a pause like the one before a verdict.
pub fn bare_commit(folder: &Path) -> Result<f64> {
    let database = Connection::open(folder.join("bare.db"))?;
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE rows (number)",
    )?;
    median(0..30, |number| {
        std::thread::sleep(crate::screen::QUIET);
        timed(|| Ok(database.execute("INSERT INTO rows VALUES (?)", [number])?))
    })
}
