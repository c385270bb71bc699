//! What search by meaning costs: in time, in memory and on disk.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use drafts_tui::{
    base::{caller::Caller, config::Config},
    search::meaning::{self, Embedder, Installed, ModelEmbedder},
    store::Store,
};
use fastrand::Rng;

use crate::{
    peers,
    pieces::{self, Piece},
    screen::Screen,
    speed::come_to_rest,
    support::{Sandbox, path},
    timing::{self, Table, median, percentile},
};

const QUERIES: usize = 21;
const QUESTION_WORDS: usize = 7;
/// The model embeds this many passages, and the rest repeat their vectors.
const REAL_PASSAGES: usize = 2000;
const RG_UP_TO: usize = 10_000;

/// Embedding 100,000 sources takes hours, and a search takes as long whatever the vectors hold.
#[derive(Default)]
struct Repeater {
    model: ModelEmbedder,
    real: Vec<Vec<f32>>,
    real_bytes: usize,
    real_milliseconds: f64,
    passages: usize,
}

impl Embedder for Repeater {
    fn embed(&mut self, installed: &Installed, passage: &str) -> Result<Vec<f32>> {
        if self.real.len() < REAL_PASSAGES {
            self.real_bytes += passage.len();
            self.real_milliseconds += timing::timed(|| {
                self.real.push(self.model.embed(installed, passage)?);
                Ok(())
            })?;
            self.passages += 1;
            return Ok(self.real[self.real.len() - 1].clone());
        }
        self.passages += 1;
        Ok(self.real[self.passages % REAL_PASSAGES].clone())
    }
}

pub fn run(folders: &[PathBuf], mut sizes: Vec<usize>) -> Result<()> {
    sizes.sort_unstable();
    sizes.dedup();
    ensure!(sizes.first() >= Some(&100), "the smallest size is 100");
    let all = pieces::cut(folders, sizes[sizes.len() - 1])?;
    let queries = pieces::queries(&all[..sizes[0]], QUERIES);
    let questions = questions(&all[..sizes[0]]);
    ensure!(
        !questions.is_empty(),
        "the text has no prose to make questions of"
    );
    eprintln!("Questions: {}", questions.join(", "));

    let mut repeater = Repeater::default();
    let mut table = Table::default();
    for size in sizes {
        table.start_column(size, size);
        let sandbox = Sandbox::new();
        let pieces = &all[..size];
        let file = sandbox.write("pieces.jsonl", pieces::json_lines(pieces));
        sandbox.ok(&["import", path(&file)]);
        come_to_rest(&sandbox)?;
        table.add(
            "short query, meaning off, ms",
            one_shot(&sandbox, &queries)?,
        );
        table.add("question, meaning off, ms", one_shot(&sandbox, &questions)?);

        embed(&sandbox, pieces, &mut repeater, &mut table)?;
        come_to_rest(&sandbox)?;
        table.add("short query, meaning on, ms", one_shot(&sandbox, &queries)?);
        table.add("question, meaning on, ms", one_shot(&sandbox, &questions)?);
        if size <= RG_UP_TO && peers::is_installed("rg") {
            peers::write_files(&sandbox.home, pieces)?;
            table.add("`rg -il`, ms", peers::rg(&sandbox.home, &queries)?);
        }
        typing(&sandbox, &queries, &questions, &mut table)?;
    }
    table.print();
    let seconds = repeater.real_milliseconds / 1000.0;
    println!(
        "\nThe model embedded {:.0} passages, or {:.0} KB, a second.",
        repeater.real.len() as f64 / seconds,
        repeater.real_bytes as f64 / 1000.0 / seconds
    );
    Ok(())
}

/// Turns meaning on from this process, so that the model comes from the person's own cache and no worker is started.
pub fn turn_on(sandbox: &Sandbox) -> Result<Store> {
    let store = Store::open(&sandbox.data)?;
    let person = Caller::of_environment(|_| None).person("meaning on")?;
    meaning::turn_on(&store, &Config::default(), person, &mut |_| Ok(()))?;
    Ok(store)
}

fn embed(
    sandbox: &Sandbox,
    pieces: &[Piece],
    repeater: &mut Repeater,
    table: &mut Table,
) -> Result<()> {
    let store = turn_on(sandbox)?;
    repeater.passages = 0;
    meaning::embed_waiting(&store, repeater, &mut |_| {})?;
    table.add("passages", repeater.passages as f64);
    let text: usize = pieces.iter().map(|piece| piece.text.len()).sum();
    table.add(
        "disk, times the text",
        store.disk_bytes() as f64 / text as f64,
    );
    Ok(())
}

fn one_shot(sandbox: &Sandbox, queries: &[String]) -> Result<f64> {
    median(queries.iter().cycle().take(3 * queries.len()), |query| {
        timing::process(&mut sandbox.command(&["search", query]))
    })
}

fn typing(
    sandbox: &Sandbox,
    queries: &[String],
    questions: &[String],
    table: &mut Table,
) -> Result<()> {
    let mut screen = Screen::open(sandbox)?;
    screen.until("newest")?;
    screen.press("/")?;
    let mut refined = Vec::new();
    for (sort, typed) in [("a short query", queries), ("a question", questions)] {
        let mut by_words = Vec::new();
        for query in typed {
            for times in screen.type_in_two_stages(query)? {
                by_words.push(times.by_words);
                refined.extend(times.refined);
            }
        }
        table.add(
            &format!("keystroke in {sort} to results by words, p95, ms"),
            percentile(by_words, 95),
        );
    }
    table.add(
        "keystroke to results refined by meaning, p95, ms",
        percentile(refined, 95),
    );
    if let Some(memory) = screen.memory {
        table.add("memory of the screen while searching, MB", memory);
    }
    Ok(())
}

/// `how` and then neighbouring words of the text's prose.
fn questions(pieces: &[Piece]) -> Vec<String> {
    let is_word =
        |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let mut random = Rng::with_seed(4);
    let mut questions = Vec::new();
    for piece in pieces {
        let words: Vec<&str> = piece.text.split(' ').collect();
        let runs = words.windows(QUESTION_WORDS - 1);
        let prose: Vec<&[&str]> = runs.filter(|run| run.iter().all(is_word)).collect();
        questions.extend(
            random
                .choice(prose)
                .map(|run| format!("how {}", run.join(" "))),
        );
    }
    random.shuffle(&mut questions);
    questions.truncate(QUERIES);
    questions
}
