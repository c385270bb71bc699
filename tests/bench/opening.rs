//! Opening a text and going to its end, beside the nearest rival.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    peers, pieces,
    screen::{Frames, QUIET, Screen},
    speed::come_to_rest,
    support::{PROGRAM, Sandbox, path, source},
    timing::{Table, percentile},
};

const RIVAL: &str = "plannotator-tui";
const SIZES: [(usize, &str); 3] = [
    (16_000, "16 KB"),
    (200_000, "200 KB"),
    (2_500_000, "2.5 MB"),
];
const RUNS: usize = 15;
const FIRST_WORDS: &str = "Opening-words";
const LAST_WORDS: &str = "Closing-words";

#[derive(Default)]
struct Runs {
    times: Vec<f64>,
    memory: Vec<f64>,
}

impl Runs {
    /// From starting the process until the end of the text is drawn. `G` is pressed as soon as its start is.
    fn add(&mut self, sandbox: &Sandbox, words: &[&str]) -> Result<()> {
        let mut screen = Screen::run(sandbox, words, Frames::AsRead)?;
        screen.until(FIRST_WORDS)?;
        self.times.push(screen.send_on("G")?.until(LAST_WORDS)?);
        screen.settle(5 * QUIET);
        self.memory.extend(screen.peak_memory());
        drop(screen);
        come_to_rest(sandbox)
    }

    fn report(self, name: &str, table: &mut Table) -> f64 {
        let time = percentile(self.times, 50);
        table.add(&format!("{name}, ms"), time);
        table.add(&format!("{name}, peak MB"), percentile(self.memory, 50));
        time
    }
}

pub fn run(folders: &[PathBuf]) -> Result<()> {
    let rival = peers::is_installed(RIVAL)
        .then(|| which::which(RIVAL))
        .transpose()?;
    let mut table = Table::default();
    for (bytes, heading) in SIZES {
        table.start_column(bytes, heading);
        let body = pieces::markdown(folders, bytes)?;
        let text_of = |run: usize| format!("{FIRST_WORDS} {run}\n\n{body}{LAST_WORDS}\n");
        let with_draft = Sandbox::new();
        with_draft.propose("read", &[source("A long text", &text_of(0))]);
        come_to_rest(&with_draft)?;
        let for_gates = Sandbox::new();
        come_to_rest(&for_gates)?;

        let (mut pending, mut gate, mut theirs) =
            (Runs::default(), Runs::default(), Runs::default());
        for run in 0..RUNS {
            // A text that was gated before would be found in the store, which is less work.
            let file = for_gates.write(&format!("text-{run}.md"), text_of(run));
            pending.add(&with_draft, &[PROGRAM])?;
            gate.add(&for_gates, &[PROGRAM, "gate", path(&file)])?;
            if let Some(rival) = &rival {
                theirs.add(&for_gates, &[path(rival), path(&file), "--gate"])?;
            }
        }
        let pending = pending.report("a pending draft", &mut table);
        let gate = gate.report("`gate FILE`", &mut table);
        if rival.is_some() {
            let theirs = theirs.report(RIVAL, &mut table);
            table.add("a pending draft, times faster", theirs / pending);
            table.add("`gate FILE`, times faster", theirs / gate);
        }
    }
    table.print();
    Ok(())
}
