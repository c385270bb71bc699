//! The speed targets: us and the peers, on the same text in the same run.

mod hooks;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    peers,
    pieces::{self, Piece},
    screen::{QUIET, Screen},
    server::Server,
    support::{Sandbox, path, source},
    timing::{self, Table, median, percentile, short},
};

const QUERIES: usize = 21;
const LONG_DRAFT_BYTES: usize = 2_500_000;
const PENDING: usize = 1000;
/// No target compares with rg or qmd on more than this, and qmd would take minutes.
const FILE_PEERS_UP_TO: usize = 10_000;

const IMPORT: &str = "`import`, ms";
const QMD_IMPORT: &str = "qmd `collection add`, ms";
const DISK: &str = "disk, times the text";
const SEARCH: &str = "`search`, ms";
const RG: &str = "`rg -il`, ms";
const QMD: &str = "qmd `search`, ms";
const KEYSTROKE: &str = "keystroke to drawn results, p95, ms";
const FTS5: &str = "FTS5 query alone, p95, ms";
const MEMORY: &str = "memory of the screen while searching, MB";
const START: &str = "start to first frame, ms";
const VERDICT: &str = "accept to next draft drawn, ms";
const COMMIT: &str = "bare synced SQLite commit, ms";
const CURSOR: &str = "move the cursor in a long draft, slowest, ms";
const CHANGE: &str = "step to a change in it, slowest, ms";
const NOTE: &str = "add a note to it, slowest, ms";
const CAPTURE: &str = "capture handed to the bridge, ms";

pub fn run(folders: &[PathBuf], mut sizes: Vec<usize>) -> Result<()> {
    sizes.sort_unstable();
    sizes.dedup();
    anyhow::ensure!(sizes.first() >= Some(&100), "the smallest size is 100");
    let all = pieces::cut(folders, sizes[sizes.len() - 1])?;
    let queries = pieces::queries(&all[..sizes[0]], QUERIES);
    eprintln!("Queries: {}", queries.join(", "));
    let mut table = Table::default();
    for size in sizes {
        eprintln!("{size} sources");
        table.start_column(size, size);
        let (sandbox, pieces) = (Sandbox::new(), &all[..size]);
        library(&sandbox, pieces, &queries, &mut table)?;
        searching(&sandbox, &queries, &mut table)?;
        pointing(&sandbox, pieces, &mut table)?;
        reviewing(&sandbox, pieces, &mut table)?;
        capturing(&sandbox, pieces, &mut table)?;
        hooks::measure(&sandbox, pieces, &mut table)?;
        others(&sandbox.home, pieces, &queries, &mut table)?;
    }
    table.print();
    judge(&table);
    Ok(())
}

/// Waits for a merge in the background, and for the disk to take what was written.
pub fn come_to_rest(sandbox: &Sandbox) -> Result<()> {
    sandbox.ok(&["reindex", "--tidy"]);
    std::fs::File::open(sandbox.data.join("index.lock"))?.lock()?;
    timing::process(&mut std::process::Command::new("sync")).map(drop)
}

fn library(
    sandbox: &Sandbox,
    pieces: &[Piece],
    queries: &[String],
    table: &mut Table,
) -> Result<()> {
    let text: usize = pieces.iter().map(|piece| piece.text.len()).sum();
    table.add("text, MB", text as f64 / 1e6);
    let file = sandbox.write("pieces.jsonl", pieces::json_lines(pieces));
    std::fs::File::open(&file)?.sync_all()?;
    table.add(
        IMPORT,
        timing::process(&mut sandbox.command(&["import", path(&file)]))?,
    );
    come_to_rest(sandbox)?;
    let files = walkdir::WalkDir::new(&sandbox.data)
        .into_iter()
        .flatten()
        .flat_map(|entry| entry.metadata());
    table.add(
        DISK,
        files.map(|file| file.len()).sum::<u64>() as f64 / text as f64,
    );
    let search = |query: &String| timing::process(&mut sandbox.command(&["search", query]));
    table.add(
        SEARCH,
        median(queries.iter().cycle().take(3 * queries.len()), search)?,
    );
    Ok(())
}

fn searching(sandbox: &Sandbox, queries: &[String], table: &mut Table) -> Result<()> {
    let mut screen = Screen::open(sandbox)?;
    screen.until("newest")?;
    screen.press("/")?;
    let times = queries
        .iter()
        .map(|query| screen.type_query(query))
        .collect::<Result<Vec<_>>>()?
        .concat();
    table.add(
        "keystroke to drawn results, median, ms",
        percentile(times.clone(), 50),
    );
    table.add(KEYSTROKE, percentile(times, 95));
    screen
        .memory
        .into_iter()
        .for_each(|memory| table.add(MEMORY, memory));
    Ok(())
}

/// On an update that edits every 50th line of a long source.
fn pointing(sandbox: &Sandbox, pieces: &[Piece], table: &mut Table) -> Result<()> {
    let mut long = String::new();
    for piece in pieces.iter().cycle() {
        if long.len() >= LONG_DRAFT_BYTES {
            break;
        }
        long.push_str(&format!("## {}\n\n{}\n", piece.title, piece.text));
    }
    let added = sandbox
        .run_with(&["add", "--title", "Long", "--json"], long.clone())
        .ok();
    let target = &serde_json::from_str::<Value>(&added)?["id"];
    let edited = pieces::every_50th_line_edited(&long);
    let update =
        json!({"kind": "source", "op": "update", "target": target, "input": {"content": edited}});
    let draft = sandbox.propose("edit", &[update]);
    come_to_rest(sandbox)?;

    let mut screen = Screen::open(sandbox)?;
    screen.until("update source")?;
    screen.settle(10 * QUIET);
    for (name, key) in [(CURSOR, "J"), (CHANGE, ".")] {
        let times = (0..21)
            .map(|_| screen.press(key))
            .collect::<Result<Vec<_>>>()?;
        table.add(name, percentile(times, 100));
    }
    let mut times = Vec::new();
    for number in 0..5 {
        // A change may be a removal, which takes no note; a word always does.
        for key in [".", "w", "p"] {
            screen.settle(20 * QUIET);
            screen.press(key)?;
        }
        screen.press(&format!("remark {number}"))?;
        times.push(screen.send("\r")?.until(&format!("” remark {number}"))?);
    }
    table.add(NOTE, percentile(times, 100));
    drop(screen);
    sandbox.ok(&["decline", &draft[0]]);
    Ok(())
}

fn reviewing(sandbox: &Sandbox, pieces: &[Piece], table: &mut Table) -> Result<()> {
    let draft = |(number, piece): (usize, &Piece)| {
        source(&piece.title, &format!("Draft-{number}.\n\n{}", piece.text))
    };
    sandbox.propose(
        "review",
        &pieces
            .iter()
            .cycle()
            .take(PENDING)
            .enumerate()
            .map(draft)
            .collect::<Vec<_>>(),
    );
    come_to_rest(sandbox)?;
    table.add(
        START,
        median(0..15, |_| Screen::open(sandbox)?.until("Draft-0."))?,
    );
    let mut screen = Screen::open(sandbox)?;
    screen.until("Draft-0.")?;
    let accept = |next: usize| {
        // Any quicker, and the key could be the first repeat of a held one, which has to be waited out.
        screen.settle(21 * QUIET);
        screen.send("a")?.until(&format!("Draft-{next}."))
    };
    table.add(VERDICT, median(1..=30, accept)?);
    drop(screen);
    table.add(COMMIT, peers::bare_commit(&sandbox.home)?);
    Ok(())
}

fn capturing(sandbox: &Sandbox, pieces: &[Piece], table: &mut Table) -> Result<()> {
    let (mut bridge, _) = Server::bridge(sandbox)?;
    let calls = pieces
        .iter()
        .take(100)
        .map(|piece| bridge.capture(piece))
        .collect::<Result<Vec<_>>>()?;
    table.add(CAPTURE, median(&calls, |call| Ok(call.handed_over))?);
    table.add(
        "capture redacted and synced, ms",
        median(&calls, |call| Ok(call.answered))?,
    );
    Ok(())
}

fn others(folder: &Path, pieces: &[Piece], queries: &[String], table: &mut Table) -> Result<()> {
    if pieces.len() <= FILE_PEERS_UP_TO {
        peers::write_files(folder, pieces)?;
        if peers::is_installed("rg") {
            table.add(RG, peers::rg(folder, queries)?);
        }
        if peers::is_installed("qmd") {
            let (indexing, search) = peers::qmd(folder, queries)?;
            table.add(QMD_IMPORT, indexing);
            table.add(QMD, search);
        }
    }
    table.add(FTS5, percentile(peers::fts5(folder, pieces, queries)?, 95));
    Ok(())
}

/// A target whose size or peer was not measured is left out.
fn judge(table: &Table) {
    let (middle, large) = (
        |name| table.get(name, 10_000),
        |name| table.get(name, 100_000),
    );
    let ratio = |one: Option<f64>, other: Option<f64>| Some(one? / other?);
    let verdict_allowance = large(COMMIT).map(|commit| 3.0 * commit + 5.0);
    let targets = [
        (
            "`search` at 10,000: times faster than rg",
            ratio(middle(RG), middle(SEARCH)),
            "at least",
            8.0,
        ),
        (
            "`search` at 10,000: times faster than qmd",
            ratio(middle(QMD), middle(SEARCH)),
            "at least",
            30.0,
        ),
        (
            "keystroke at 100,000: times faster than FTS5",
            ratio(large(FTS5), large(KEYSTROKE)),
            "at least",
            20.0,
        ),
        (
            "start at 100,000: times faster than rg at 10,000",
            ratio(middle(RG), large(START)),
            "at least",
            1.0,
        ),
        (
            "start at 100,000: times that at 1,000",
            ratio(large(START), table.get(START, 1000)),
            "at most",
            1.5,
        ),
        (
            "verdict at 100,000: share of 3 commits + 5 ms",
            ratio(large(VERDICT), verdict_allowance),
            "at most",
            1.0,
        ),
        (
            "`import` of 10,000: times faster than qmd",
            ratio(middle(QMD_IMPORT), middle(IMPORT)),
            "at least",
            6.0,
        ),
        (
            "cursor, change or note in 2.5 MB, slowest, ms",
            [CURSOR, CHANGE, NOTE]
                .into_iter()
                .filter_map(large)
                .reduce(f64::max),
            "at most",
            16.0,
        ),
        ("memory at 100,000, MB", large(MEMORY), "at most", 100.0),
        (
            "disk at 100,000, times the text",
            large(DISK),
            "at most",
            1.25,
        ),
        (
            "delay of a capture at 100,000, ms",
            large(CAPTURE),
            "at most",
            2.0,
        ),
        (
            "a hook at 100,000, slowest of its medians, ms",
            hooks::ROWS.into_iter().filter_map(large).reduce(f64::max),
            "at most",
            10.0,
        ),
    ];
    println!("\n| Target | Wanted | Measured | |\n|---|--:|--:|---|");
    for (name, figure, side, bound) in targets {
        let Some(figure) = figure else { continue };
        let is_met = if side == "at least" {
            figure >= bound
        } else {
            figure <= bound
        };
        println!(
            "| {name} | {side} {bound} | {} | {} |",
            short(figure),
            if is_met { "met" } else { "**missed**" }
        );
    }
}
