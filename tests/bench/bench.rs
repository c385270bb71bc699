//! Measures the real binary as its users meet it. `docs/performance.md` has the method and the figures.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../fake_delta/handle.rs"]
mod fake_delta;
mod meaning;
mod opening;
mod peers;
mod pieces;
mod redaction;
mod relevance;
mod screen;
mod server;
mod speed;
#[path = "../support/mod.rs"]
mod support;
mod timing;
mod wide;

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::relevance::Ranking;

/// Benchmarks of drafts-tui. Stores are built in the temporary folder, and removed afterwards.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    /// Cargo adds this
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Benchmark {
    /// nDCG@10 over a folder with *docs.jsonl[.gz] and *queries.jsonl
    Relevance {
        folder: PathBuf,
        /// Then download the model, embed the folder and measure again
        #[arg(long)]
        meaning: bool,
    },
    /// Time search by meaning, on pieces of the text under the folders. It downloads the model
    Meaning {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
        #[arg(long, value_delimiter = ',', default_value = "10000,100000")]
        sizes: Vec<usize>,
    },
    /// Time us beside rg, SQLite FTS5 and qmd, on pieces of the text under the folders
    Speed {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
        #[arg(long, value_delimiter = ',', default_value = "1000,10000,100000")]
        sizes: Vec<usize>,
    },
    /// Time opening a long text beside plannotator-tui, on the Markdown under the folders
    Opening {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Time every command, pane, bridge call and MCP tool, on small inputs and on ones 100 times as large
    Wide {
        /// Text for the inputs. With none, made-up words
        folders: Vec<PathBuf>,
    },
    /// How often redaction changes the text under the folders
    Redaction {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Print the pieces that `speed` imports, to build a store for profiling
    Pieces {
        count: usize,
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Arguments::parse().benchmark {
        None => Ok(Arguments::command().print_help()?),
        Some(Benchmark::Relevance {
            folder,
            meaning: false,
        }) => relevance::run(&folder, Ranking::ByWords),
        Some(Benchmark::Relevance {
            folder,
            meaning: true,
        }) => relevance::run(&folder, Ranking::WithMeaning),
        Some(Benchmark::Meaning { folders, sizes }) => meaning::run(&folders, sizes),
        Some(Benchmark::Speed { folders, sizes }) => speed::run(&folders, sizes),
        Some(Benchmark::Opening { folders }) => opening::run(&folders),
        Some(Benchmark::Wide { folders }) => wide::run(&folders),
        Some(Benchmark::Redaction { folders }) => redaction::run(&folders),
        Some(Benchmark::Pieces { count, folders }) => Ok(std::io::stdout()
            .write_all(pieces::json_lines(&pieces::cut(&folders, count)?).as_bytes())?),
    }
}
