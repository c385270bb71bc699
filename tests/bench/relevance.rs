//! How well `search` ranks a collection whose relevant documents are known.

use std::{fs, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde::Deserialize;

use crate::support::Sandbox;

const DEPTH: usize = 10;

#[derive(Deserialize)]
struct Question {
    query: String,
    /// The `sourceUrl` of each.
    relevant: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ranking {
    ByWords,
    /// By words first, and then with the model too.
    WithMeaning,
}

pub fn run(folder: &Path, ranking: Ranking) -> Result<()> {
    let sandbox = Sandbox::new();
    print!(
        "{}",
        sandbox
            .run_with(&["import", "-"], read(folder, "docs.jsonl")?)
            .ok()
    );
    let questions = read(folder, "queries.jsonl")?;
    judge(&sandbox, &questions, "by words")?;
    if ranking == Ranking::WithMeaning {
        crate::meaning::turn_on(&sandbox)?;
        let embedded = sandbox.command(&["meaning", "on", "--wait"]).status()?;
        ensure!(embedded.success(), "the collection could not be embedded");
        judge(&sandbox, &questions, "with the model")?;
    }
    Ok(())
}

fn judge(sandbox: &Sandbox, questions: &[u8], how: &str) -> Result<()> {
    let discount = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let mut gains = Vec::new();
    for question in serde_json::Deserializer::from_slice(questions).into_iter() {
        let Question { query, relevant } = question?;
        let urls = sandbox.column(
            &["search", "--limit", &DEPTH.to_string(), "--", &query],
            "sourceUrl",
        );
        let found = (0..urls.len()).filter(|rank| relevant.iter().any(|url| urls[*rank] == *url));
        let ideal: f64 = (0..relevant.len().min(DEPTH)).map(discount).sum();
        gains.extend((ideal > 0.0).then(|| found.map(discount).sum::<f64>() / ideal));
    }
    ensure!(!gains.is_empty(), "no query has a relevant document");
    println!(
        "nDCG@{DEPTH} {:.4} over {} queries, {how}",
        gains.iter().sum::<f64>() / gains.len() as f64,
        gains.len()
    );
    Ok(())
}

fn read(folder: &Path, ending: &str) -> Result<Vec<u8>> {
    let mut paths = fs::read_dir(folder)
        .context(folder.display().to_string())?
        .flatten()
        .map(|entry| entry.path());
    let path = paths
        .find(|path| {
            path.to_string_lossy()
                .trim_end_matches(".gz")
                .ends_with(ending)
        })
        .with_context(|| format!("{} has no file named *{ending}", folder.display()))?;
    if path.extension().is_some_and(|extension| extension == "gz") {
        let mut bytes = Vec::new();
        GzDecoder::new(fs::File::open(path)?).read_to_end(&mut bytes)?;
        return Ok(bytes);
    }
    Ok(fs::read(path)?)
}
